"""Splits a convolution with a large window into 3x3 ones, which Winograd's method does with a quarter of the work."""

from __future__ import annotations

import itertools

from oarlock import ops
from oarlock.compiler import inlining
from oarlock.core import dtypes
from oarlock.core.symbolic.integers import fixed, varies
from oarlock.core.tensor import Tensor
from oarlock.ir.graph import Graph, Node

_SIDE = 3
_FEWEST_CHANNELS, _MOST_SQUARES = 16, 25


def _part(
    x: Tensor, weight: Tensor, bias: list[Tensor], spans: list[range], pads: tuple[tuple[int, int], ...]
) -> Tensor:
    """What the taps in `spans` add to the result."""
    own = []
    for axis, span, (before, after) in zip((2, 3), spans, pads):
        before, after = before - span.start, after - (weight.dims[axis] - span.stop)
        start, cut = max(-before, 0), max(-before, 0) + max(-after, 0)
        x, weight = ops.narrow(x, axis, start, x.dims[axis] - cut), ops.narrow(weight, axis, span.start, len(span))
        own.append((max(before, 0), max(after, 0)))
    return ops.conv(x, weight, *bias, strides=(1, 1), pads=tuple(own), dilations=(1, 1), groups=1)  # type: ignore[no-any-return]


def as_small_windows(node: Node) -> Graph | None:
    """Squares of taps, and then the strips that are left at two edges."""
    if node.primitive is not ops.conv or node.outputs[0].spec.dtype is not dtypes.float32:
        return None
    (x, weight, *_), attrs = [value.spec for value in node.inputs], node.attrs
    if weight.ndim != 4 or varies(weight.dims) or (attrs["strides"], attrs["dilations"]) != ((1, 1), (1, 1)):
        return None
    outputs, inputs, height, width = fixed(weight.dims)
    squares = (height // _SIDE) * (width // _SIDE)
    if attrs["groups"] != 1 or min(outputs, inputs) < _FEWEST_CHANNELS or not 4 <= squares <= _MOST_SQUARES:
        return None
    if x.dims[2] < height or x.dims[3] < width:  # some parts would see only padding
        return None
    rows, columns = ([range(at, at + _SIDE) for at in range(0, side - _SIDE + 1, _SIDE)] for side in (height, width))
    strips = [[range(rows[-1].stop, height), range(width)], [range(rows[-1].stop), range(columns[-1].stop, width)]]
    parts = [*map(list, itertools.product(rows, columns)), *[spans for spans in strips if all(spans)]]

    def convolve(x: Tensor, weight: Tensor, *bias: Tensor) -> Tensor:
        terms = [_part(x, weight, list(bias[: at == 0]), spans, fixed(attrs["pads"])) for at, spans in enumerate(parts)]
        return sum(terms[1:], terms[0])

    return inlining.traced(node, convolve)
