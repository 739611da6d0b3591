"""Runs a tiny language model of PaddleNLP or PaddleFormers, and saves what it gave as STAGE.npz.

    language.py PACKAGE FAMILY STAGE,... ORACLE_FOLDER

The stage `create` writes a seeded model in several shards to ORACLE_FOLDER/start, which the other stages load.
"""

import importlib
import shutil
import sys
import zlib
from pathlib import Path
from typing import Any

import numpy as np

import paddle

package, family, stages, oracle = sys.argv[1], sys.argv[2], sys.argv[3].split(","), Path(sys.argv[4])
del sys.argv[1:]
models, trainers, peft = (importlib.import_module(f"{package}.{part}") for part in ("transformers", "trainer", "peft"))
SIZES = {
    **{"vocab_size": 96, "hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2},
    **{"num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 64},
    **{"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2, "head_dim": 8, "fuse_rms_norm": False},
}
ROWS = [{"input_ids": row[:-1], "labels": row[1:]} for row in np.random.default_rng(0).integers(3, 96, (2, 9))]
IDS = paddle.to_tensor(np.stack([row["input_ids"] for row in ROWS]))


def fill(model: Any, only: str = "") -> None:
    for name, parameter in model.named_parameters():
        if only in name:
            noise = np.random.default_rng(zlib.crc32(name.encode())).normal(0, 0.2, parameter.shape)
            parameter.set_value((noise + ("norm" in name)).astype("float32"))


def loaded(folder: Path = oracle / "start") -> Any:
    model = models.AutoModelForCausalLM.from_pretrained(str(folder), dtype="float32")
    model.eval()
    return model


def logits(model: Any) -> np.ndarray:
    return model(IDS, return_dict=True).logits.numpy()


def tokens(model: Any, **options: Any) -> np.ndarray:
    inputs = {"attention_mask": paddle.ones_like(IDS), "position_ids": paddle.arange(IDS.shape[1]).tile([len(IDS), 1])}
    return model.generate(IDS, **inputs, max_new_tokens=6, use_cache=True, **options)[0].numpy()


def create() -> dict[str, Any]:
    config = getattr(models, f"{family}Config")(**SIZES)
    model = getattr(models, f"{family}ForCausalLM")(config)
    fill(model)
    model.save_pretrained(str(oracle / "start"), max_shard_size="30KB", safe_serialization=True)
    assert len(list((oracle / "start").glob("*.safetensors"))) > 1
    return {}


def generate() -> dict[str, Any]:
    model = loaded()
    model.save_pretrained("saved", max_shard_size="30KB", safe_serialization=True)
    results = {
        "logits": logits(model),
        "greedy": tokens(model, decode_strategy="greedy_search"),
        "sampled": tokens(model, decode_strategy="sampling", top_k=5, top_p=1e-6, repetition_penalty=1.2),
    }
    if package == "paddlenlp":
        results["beams"] = tokens(model, decode_strategy="beam_search", num_beams=3)
    return results


def trained(lora: bool, output: str, resume: Path | None = None) -> list[float]:
    """The losses of each step, and then of the evaluation."""
    with paddle.utils.unique_name.guard():  # as in a new process
        model = loaded()
        if lora:
            config = peft.LoRAConfig(target_modules=[".*q.*_proj.*", ".*o_proj.*"], r=4, lora_alpha=8, dtype="float32")
            model = peft.LoRAModel(model, config)
            model.mark_only_lora_as_trainable()
            fill(model, "lora_A")
        arguments = trainers.TrainingArguments(
            **{"output_dir": output, "device": "cpu", "do_train": True, "report_to": "none", "disable_tqdm": True},
            **{"max_steps": 4, "save_steps": 2, "logging_steps": 1, "per_device_train_batch_size": len(ROWS)},
            **{"learning_rate": 3e-3, "amp_master_grad": False},
        )
        trainer = trainers.Trainer(model=model, args=arguments, train_dataset=ROWS, eval_dataset=ROWS)
        trainer.train(resume_from_checkpoint=resume and str(resume))
        losses = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
        if lora and package == "paddleformers":  # its evaluation of LoRA needs the package paddlefleet
            return losses
        return [*losses, trainer.evaluate()["eval_loss"]]


def train() -> dict[str, Any]:
    results = {}
    for lora, name in enumerate(("full", "lora")):
        results[name] = trained(bool(lora), name)
        results[f"{name}, resumed"] = trained(bool(lora), "resumed", Path(name, "checkpoint-2"))
        results[f"{name}, resumed from the oracle"] = trained(bool(lora), "resumed", oracle / name / "checkpoint-2")
    return results


def export() -> dict[str, Any]:
    """The whole loop of generation as one model, and the inputs with which it is greedy."""
    for name in ("top_k", "top_p"):
        loaded().to_static(f"{name}/model", {"use_top_p": name == "top_p", "pad_token_id": 0})
    positions = np.tile(np.arange(IDS.shape[1]), (len(IDS), 1))
    inputs = {"input_ids": IDS.numpy(), "attention_mask": np.ones_like(positions), "position_ids": positions}
    choices = {"top_k": [1], "top_p": np.float32([1e-6]), "temperature": np.float32([1])}
    return inputs | choices | {"max_new_tokens": [6]}


def reload() -> dict[str, Any]:
    """What the oracle makes of Oarlock's files."""
    ours = oracle.parent / "oarlock"
    random_states = shutil.ignore_patterns("rng_state*")  # the two generators differ
    copy = shutil.copytree(ours / "full/checkpoint-2", "ours/checkpoint-2", ignore=random_states, dirs_exist_ok=True)
    return {"logits": logits(loaded(ours / "saved")), "full": trained(False, "resumed", Path(copy))}


if package == "paddleformers":
    importlib.import_module("paddle.distributed.fleet").init(is_collective=True)  # or PaddlePaddle can't resume
for stage in stages:
    np.savez(f"{stage}.npz", **globals()[stage]())
