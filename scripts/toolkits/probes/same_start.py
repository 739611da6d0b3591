"""Runs a training script so that its first step is the same on both frameworks, and writes down its first loss.

    same_start.py record|replay START LOSS SCRIPT [ARGUMENT ...]

START keeps the weights of the first layer that is called, and the first batch of each DataLoader. The frameworks'
random streams differ, so dropout is off and random tensors come from NumPy, and PaddlePaddle's `topk` breaks ties as
Oarlock's does. All of that ends at the first `backward`.
"""

import pickle
import random
import runpy
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np

import paddle

mode, start_file, loss_file, *sys.argv = sys.argv[1:]
start: dict[str, Any] = pickle.loads(Path(start_file).read_bytes()) if mode == "replay" else {}
first_step = ExitStack()
draws = np.random.default_rng(0)
call_layer, iterate, backward = paddle.nn.Layer.__call__, paddle.io.DataLoader.__iter__, paddle.Tensor.backward
shared_keys: list[str] = []


def mapped(value: Any, kind: type, function: Callable[[Any], Any]) -> Any:
    if isinstance(value, kind):
        return function(value)
    if isinstance(value, dict):
        return {key: mapped(each, kind, function) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(mapped(each, kind, function) for each in value)
    return value


def shared(key: str, value: Any) -> Any:
    """The value that the recording run had at this point."""
    shared_keys.append(key)
    key = f"{key} {shared_keys.count(key)}"
    if mode == "record":
        start[key] = mapped(value, paddle.Tensor, lambda tensor: SimpleNamespace(values=np.array(tensor.numpy())))
        return value
    return mapped(start[key], SimpleNamespace, lambda stored: paddle.to_tensor(stored.values))


def call_with_shared_weights(layer: paddle.nn.Layer, *args: Any, **kwargs: Any) -> Any:
    if layer.parameters():
        paddle.nn.Layer.__call__ = call_layer
        layer.set_state_dict(shared("weights", layer.state_dict()))
    return call_layer(layer, *args, **kwargs)


def iterate_from_a_shared_batch(loader: paddle.io.DataLoader) -> Iterator[Any]:
    for index, batch in enumerate(iterate(loader)):
        yield shared("batch", batch) if index == 0 and not Path(loss_file).exists() else batch


def first_backward(loss: paddle.Tensor, *args: Any, **kwargs: Any) -> None:
    first_step.close()
    Path(loss_file).write_text(repr(float(loss.sum())))
    if mode == "record":
        Path(start_file).write_bytes(pickle.dumps(start))
    backward(loss, *args, **kwargs)


def drawn(values: np.ndarray, dtype: Any) -> paddle.Tensor:
    return paddle.to_tensor(values).astype(dtype or "float32")


def sizes(shape: Any) -> list[int]:
    return [int(size) for size in shape]


def topk_by_first_place(
    x: paddle.Tensor, k: Any, axis: int | None = None, largest: bool = True, sorted: bool = True
) -> tuple[paddle.Tensor, paddle.Tensor]:
    """Of equal values PaddlePaddle takes any, and Oarlock the first. Anchors are often equally far from a box."""
    axis = -1 if axis is None else axis
    order = np.argsort(-x.numpy() if largest else x.numpy(), axis, kind="stable")
    indices = paddle.to_tensor(order.take(range(int(k)), axis))
    return paddle.take_along_axis(x, indices, axis), indices


REPLACEMENTS = [
    (paddle.nn.Layer, "__call__", call_with_shared_weights),
    (paddle.io.DataLoader, "__iter__", iterate_from_a_shared_batch),
    (paddle.Tensor, "backward", first_backward),
    (paddle.nn.Dropout, "forward", lambda self, x: x),
    (paddle.nn.Dropout2D, "forward", lambda self, x: x),
    (paddle.nn.functional, "dropout", lambda x, *args, **kwargs: x),
    (paddle, "rand", lambda shape, dtype=None: drawn(draws.random(sizes(shape)), dtype)),
    (
        paddle,
        "randint_like",
        lambda x, low, high, dtype=None: drawn(draws.integers(low, high, x.shape), dtype or x.dtype),
    ),
    (paddle, "randperm", lambda n, dtype="int64": drawn(draws.permutation(int(n)), dtype)),
]
if mode == "record":
    REPLACEMENTS.append((paddle, "topk", topk_by_first_place))
for replacement in REPLACEMENTS:
    first_step.enter_context(patch.object(*replacement))
Path(loss_file).unlink(missing_ok=True)
random.seed(0)
np.random.seed(0)
sys.path[0] = str(Path(sys.argv[0]).resolve().parent)
runpy.run_path(sys.argv[0], run_name="__main__")
