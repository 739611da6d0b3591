"""Tables of a network's layers, made by running it once."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Sequence
from typing import Any

import paddle
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from paddle import nn
from paddle.utils.layers_utils import flatten


def _size(tensor: Tensor) -> int:
    return math.prod(tensor.dims)


def _shapes(nest: Any) -> list[list[int]]:
    return [list(leaf.dims) for leaf in flatten(nest) if isinstance(leaf, Tensor)]


def _own_parameters(layer: nn.Layer) -> int:
    return sum(map(_size, layer.parameters(include_sublayers=False)))


def _calls(net: nn.Layer, args: Sequence[Any], watch: Callable[..., None]) -> None:
    """Runs the network in evaluation mode, and calls `watch` after each layer that has parameters or no sublayers."""
    layers = net.sublayers(include_self=True)
    modes = [layer.training for layer in layers]
    watched = [layer for layer in layers if not layer._sub_layers or layer._parameters]
    handles = [layer.register_forward_post_hook(watch) for layer in watched]
    try:
        net.eval()
        with grad_mode(False):
            net(*args)
    finally:
        for handle in handles:
            handle.remove()
        for layer, mode in zip(layers, modes):
            layer.training = mode


def _print_table(rows: list[tuple[Any, ...]]) -> None:
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    for row in (cells[0], ["-" * width for width in widths], *cells[1:]):
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip())


def _examples(input_size: Any, dtypes: Any) -> list[Tensor]:
    single = hasattr(input_size, "shape") or all(isinstance(size, numbers.Integral | None) for size in input_size)
    examples = []
    for number, entry in enumerate([input_size] if single else input_size):
        dtype = dtypes[number] if isinstance(dtypes, list | tuple) else dtypes or getattr(entry, "dtype", "float32")
        sizes = [1 if size is None or size == -1 else size for size in getattr(entry, "shape", entry)]
        if min(sizes, default=1) <= 0:
            raise ValueError(f"the sizes of an input must be positive, None or -1, unlike those in {sizes}")
        examples.append(paddle.zeros(sizes, dtype))
    return examples


def summary(net: nn.Layer, input_size: Any = None, dtypes: Any = None, input: Any = None) -> dict[str, int]:
    """Print each layer's shapes and parameters, for inputs of `input_size` or for `input`, and return the totals."""
    if input_size is None and input is None:
        raise ValueError("summary needs input_size or input")
    rows: list[tuple[Any, ...]] = [("Layer", "Input shape", "Output shape", "Parameters")]
    given = _examples(input_size, dtypes) if input is None else [input]
    _calls(
        net, given, lambda layer, x, y: rows.append((layer.full_name(), _shapes(x), _shapes(y), _own_parameters(layer)))
    )
    total = sum(map(_size, net.parameters()))
    trainable = sum(_size(parameter) for parameter in net.parameters() if parameter.trainable)
    _print_table(rows)
    print(f"Total params: {total:,}\nTrainable params: {trainable:,}\nNon-trainable params: {total - trainable:,}")
    return {"total_params": total, "trainable_params": trainable}


def _operations(layer: nn.Layer, x: Tensor, y: Tensor) -> int:
    """Multiply-adds, counted as Paddle counts them: only for these kinds of layer."""
    kind = type(layer).__name__ if type(layer).__module__.startswith("paddle.nn") else ""
    if kind.startswith("Conv"):
        inputs = x.dims[1 if layer._data_format.startswith("NC") else -1] // layer._groups
        return _size(y) * (inputs * math.prod(layer.weight.dims[2:]) + (layer.bias is not None))
    if kind.startswith("AdaptiveAvgPool"):
        return _size(y) * (math.prod(a // b for a, b in zip(x.dims[2:], y.dims[2:])) + 1)
    if kind == "Linear":
        return _size(y) * layer.weight.dims[0]
    if kind in ("BatchNorm", "BatchNorm2D"):
        return 2 * _size(x)
    return _size(y) if kind == "LeakyReLU" or kind.startswith("AvgPool") else 0


def flops(net: nn.Layer, input_size: Any, custom_ops: Any = None, print_detail: bool = False) -> int:
    """Print and return the multiply-adds of one call.

    `custom_ops` maps a class of layer to a function `(layer, inputs, output)` that adds to `layer.total_ops`.
    """
    rows: list[tuple[Any, ...]] = [("Layer", "Input shape", "Output shape", "Parameters", "Flops")]

    def watch(layer: nn.Layer, inputs: Any, output: Any) -> None:
        if type(layer) in (custom_ops or ()):
            layer.total_ops = paddle.zeros([1], "int64")
            custom_ops[type(layer)](layer, inputs, output)
            count = int(layer.total_ops)
            del layer.total_ops
        else:
            count = _operations(layer, inputs[0], output) if inputs and isinstance(output, Tensor) else 0
        rows.append((layer.full_name(), _shapes(inputs), _shapes(output), _own_parameters(layer), count))

    _calls(net, _examples(input_size, None), watch)
    total = sum(row[-1] for row in rows[1:])
    if print_detail:
        _print_table(rows)
    print(f"Total Flops: {total}     Total Params: {sum(map(_size, net.parameters()))}")
    return total
