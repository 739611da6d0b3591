"""Runs models of published packages forward and backward, here and on PaddlePaddle, and compares them.

    python scripts/check_libraries.py PYTHON_WITH_PADDLEPADDLE [NAME ...]

Both interpreters need paddleseg 2.8.0 and paddlenlp 2.8.1, unmodified: install them with --no-deps, then their imports.
PaddlePaddle initialises each model, and its checkpoint carries the weights over.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import paddle

OUTPUT_TOLERANCE, GRADIENT_TOLERANCE = 1e-4, 1e-2  # of their norms
SMALL_TRANSFORMER = {"vocab_size": 100, "hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}


def segmenter(name: str, backbone: str | None = None, **options: Any) -> Callable[[], tuple[Any, np.ndarray]]:
    def build() -> tuple[Any, np.ndarray]:
        from paddleseg import models

        backbones = {"backbone": getattr(models.backbones, backbone)()} if backbone else {}
        images = np.random.default_rng(0).standard_normal((2, 3, 128, 128), "float32")
        return getattr(models, name)(num_classes=5, **backbones, **options), images

    return build


def language_model(family: str, head: str) -> Callable[[], tuple[Any, np.ndarray]]:
    def build() -> tuple[Any, np.ndarray]:
        from paddlenlp import transformers

        config = getattr(transformers, f"{family}Config")(**SMALL_TRANSFORMER, intermediate_size=128)
        return getattr(transformers, family + head)(config), np.random.default_rng(0).integers(3, 100, (2, 16))

    return build


MODELS = {
    "UNet": segmenter("UNet"),
    "BiSeNetV2": segmenter("BiSeNetV2"),
    "PPLiteSeg": segmenter("PPLiteSeg", "STDC1"),
    "DeepLabV3P": segmenter("DeepLabV3P", "ResNet18_vd"),
    "SegFormer": segmenter("SegFormer", "MixVisionTransformer_B0", embedding_dim=64),
    "BERT": language_model("Bert", "ForMaskedLM"),
    "ERNIE": language_model("Ernie", "ForSequenceClassification"),
    "GPT": language_model("GPT", "ForCausalLM"),
    "Llama": language_model("Llama", "ForCausalLM"),
}


def results(name: str, checkpoint: Path) -> dict[str, np.ndarray]:
    paddle.seed(0)
    model, given = MODELS[name]()
    if not checkpoint.exists():
        paddle.save(model.state_dict(), str(checkpoint))
    model.set_state_dict(paddle.load(str(checkpoint)))
    model.eval()
    output = model(paddle.to_tensor(given))
    output = output[0] if isinstance(output, list | tuple) else output
    (output * paddle.to_tensor(np.random.default_rng(1).standard_normal(output.shape, "float32"))).sum().backward()
    gradients = {key: each.grad.numpy() for key, each in model.named_parameters() if each.grad is not None}
    return {
        "output": output.numpy(),
        "gradients": np.concatenate([gradients[key].ravel() for key in sorted(gradients)]),
    }


def agrees(name: str, folder: Path) -> bool:
    ours, theirs = results(name, folder / f"{name}.pdparams"), np.load(folder / f"{name}.npz")
    output, gradients = (np.linalg.norm(ours[key] - theirs[key]) / np.linalg.norm(theirs[key]) for key in ours)
    print(f"{name}: the output differs by {output:.0e} of its norm, and the gradients by {gradients:.0e}")
    return bool(output < OUTPUT_TOLERANCE and gradients < GRADIENT_TOLERANCE)


if __name__ == "__main__":
    if sys.argv[1] == "--record":
        for each in sys.argv[3:]:
            np.savez(Path(sys.argv[2], f"{each}.npz"), **results(each, Path(sys.argv[2], f"{each}.pdparams")))
        sys.exit()
    names = sys.argv[2:] or list(MODELS)
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([sys.argv[1], __file__, "--record", scratch, *names], check=True)
        failed = [each for each in names if not agrees(each, Path(scratch))]
    sys.exit(f"These differ: {', '.join(failed)}" if failed else 0)
