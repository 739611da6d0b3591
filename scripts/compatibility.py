"""Rewrites the table of coverage in docs/compatibility.md from the public names of an installed PaddlePaddle.

python scripts/compatibility.py PYTHON_WITH_PADDLEPADDLE [--missing]
"""

import argparse
import importlib
import json
import re
import subprocess
import sys
from pathlib import Path

import paddle

PAGE = Path(__file__).parents[1] / "docs" / "compatibility.md"
GROUPS = {
    "paddle": [""],
    "Tensor": ["Tensor"],
    "linalg, fft, signal": ["linalg", "fft", "signal"],
    "nn": ["nn", "nn.initializer", "nn.utils"],
    "nn.functional": ["nn.functional"],
    "optimizer, regularizer": ["optimizer", "optimizer.lr", "regularizer"],
    "autograd, amp": ["autograd", "amp"],
    "io": ["io"],
    "metric, callbacks": ["metric", "callbacks"],
    "vision": ["vision", "vision.datasets", "vision.models", "vision.ops", "vision.transforms"],
    "jit, inference": ["jit", "inference"],
    "static": ["static", "static.nn"],
    "device, utils, profiler": ["device", "utils", "profiler"],
    **{name: [name] for name in ("distributed", "distribution", "geometric", "incubate", "text", "quantization")},
    "audio, sparse": ["audio", "sparse"],
}


def find(path):
    return paddle.to_tensor([[1.0]]) if path == "Tensor" else importlib.import_module(f"paddle.{path}".rstrip("."))


def public_names(path):
    names = dir(paddle.Tensor) if path == "Tensor" else find(path).__all__
    return sorted({name for name in names if not name.startswith("_")})


def provided(path, name):
    try:
        owner = find(path)
        return hasattr(type(owner), name) or not hasattr(getattr(owner, name), "refusal")
    except (ImportError, AttributeError):
        return False


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("peer", help="a Python that has PaddlePaddle")
    parser.add_argument("--missing", action="store_true", help="also print the names that Oarlock lacks")
    given = parser.parse_args()
    answer = subprocess.run([given.peer, __file__, "--list"], check=True, stdout=subprocess.PIPE, text=True)
    version, names = json.loads(answer.stdout.splitlines()[-1])
    lines = [f"| module | in PaddlePaddle {version} | in Oarlock |", "| --- | ---: | ---: |"]
    for group, paths in GROUPS.items():
        wanted = [(path, name) for path in paths for name in names[path]]
        missing = [f"{path}.{name}".lstrip(".") for path, name in wanted if not provided(path, name)]
        label = ", ".join(f"`{part}`" for part in group.split(", "))
        lines.append(f"| {label} | {len(wanted)} | {len(wanted) - len(missing)} |")
        if given.missing and missing:
            print(*missing)
    table = "\n".join(lines) + "\n"
    PAGE.write_text(re.sub(r"(?m)^\| module \|.*\n(\|.*\n)*", table, PAGE.read_text("utf-8"), count=1), "utf-8")


if __name__ == "__main__":
    if sys.argv[1:] == ["--list"]:
        listed = {path: public_names(path) for paths in GROUPS.values() for path in paths}
        print(json.dumps([paddle.__version__, listed]))
    else:
        main()
