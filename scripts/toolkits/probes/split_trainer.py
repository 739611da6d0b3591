"""Fine-tunes a tiny Llama with the `Trainer` of PaddleNLP or PaddleFormers. The log has the losses.

split_trainer.py PACKAGE [TRAINER'S FLAG ...]
"""

import importlib
import sys
from pathlib import Path

import numpy as np

import paddle

package = sys.argv.pop(1)
models, trainers = (importlib.import_module(f"{package}.{part}") for part in ("transformers", "trainer"))
(arguments,) = trainers.PdArgumentParser(trainers.TrainingArguments).parse_args_into_dataclasses()
LENGTH = 12
SIZES = {
    **{"vocab_size": 64, "hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "head_dim": 8},
    **{"num_attention_heads": 4, "num_key_value_heads": 2, "fuse_rms_norm": False},
    **dict.fromkeys(("max_position_embeddings", "seq_length", "max_sequence_length"), LENGTH),
}
ROWS = [{"input_ids": row[:-1], "labels": row[1:]} for row in np.random.default_rng(0).integers(3, 64, (4, LENGTH + 1))]

if not Path("start").exists():
    paddle.seed(0)
    models.LlamaForCausalLM(models.LlamaConfig(**SIZES)).save_pretrained("start")
degree = "tensor_parallel_degree" if package == "paddlenlp" else "tensor_model_parallel_size"
layout = {degree: getattr(arguments, degree), "tensor_parallel_rank": arguments.tensor_parallel_rank}
splits_sequences = arguments.output_dir == "sequence"
config = models.LlamaConfig.from_pretrained(
    "start", tensor_parallel_output=True, sequence_parallel=splits_sequences, **layout
)
model = models.LlamaForCausalLM.from_pretrained("start", config=config, dtype="float32")
if splits_sequences and package == "paddlenlp":  # PaddleFormers' trainer does this itself
    models.register_sequence_parallel_allreduce_hooks(model, arguments.gradient_accumulation_steps, False)
trainers.Trainer(model=model, args=arguments, train_dataset=ROWS).train(arguments.resume_from_checkpoint)
