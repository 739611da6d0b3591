"""Other ways to do convolutions and pooling with large windows, on which direct kernels would work far more."""

from __future__ import annotations

import itertools
import math

from oarlock import ops
from oarlock.compiler import inlining
from oarlock.core import dtypes
from oarlock.core.symbolic.integers import fixed, varies
from oarlock.core.tensor import Tensor
from oarlock.ir.graph import Graph, Node
from oarlock.ops.patches import fold

_SIDE = 3
_FEWEST_CHANNELS, _MOST_SQUARES = 16, 25
_LANES, _FEWEST_TAPS, _LEAST_WASTE = 8, 16, 6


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
    """3x3 squares of taps, for Winograd's method, and then the strips that are left at two edges."""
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


def as_folded_product(node: Node) -> Graph | None:
    """A transposed convolution as a product that gives each input's patch, and a sum of the patches.

    The direct kernel runs every tap for each output, with the output's channels in its lanes. Most of that is wasted
    if there are few channels, or if the window is as wide as the output, as in the gradient of a text's convolution.
    """
    if node.primitive is not ops.conv_transpose or node.outputs[0].spec.dtype not in (dtypes.float32, dtypes.float64):
        return None
    (x, weight, *_), attrs = [value.spec for value in node.inputs], dict(node.attrs)
    if attrs.pop("groups") != 1 or 0 in weight.dims:
        return None
    inputs, outputs, *window = fixed(weight.dims)
    reaches = [-(-taps // stride) for taps, stride in zip(window, fixed(attrs["strides"]))]
    if math.prod(reaches) < _FEWEST_TAPS or inputs < _FEWEST_CHANNELS or 0 in x.dims:
        return None
    idle = math.prod([reach for reach, length in zip(reaches, x.dims[2:]) if length == 1])
    if idle * max(_LANES / outputs, 1) < _LEAST_WASTE:
        return None

    def spread(x: Tensor, weight: Tensor, *bias: Tensor) -> Tensor:
        filters = ops.swap_last(ops.reshape(weight, (inputs, outputs * math.prod(window))))
        patches = ops.matmul(filters, ops.reshape(x, (x.dims[0], inputs, math.prod(x.dims[2:]))))
        image: Tensor = fold(patches, window=tuple(window), **attrs)
        return image + ops.reshape(bias[0], (outputs, *[1] * len(window))) if bias else image

    return inlining.traced(node, spread)


def as_two_poolings(node: Node) -> Graph | None:
    """The largest of a wide window that moves by one, as that of its rows' largest."""
    if node.primitive is not ops.max_pool or varies(tuple(node.attrs.values())):
        return None
    window, strides, pads, dilations = fixed([node.attrs[name] for name in ("window", "strides", "pads", "dilations")])
    if strides != (1, 1) or min(window) < 5:
        return None

    def pool(x: Tensor) -> Tensor:
        x = ops.max_pool(x, window=(1, window[1]), strides=strides, pads=((0, 0), pads[1]), dilations=dilations)
        return ops.max_pool(x, window=(window[0], 1), strides=strides, pads=(pads[0], (0, 0)), dilations=dilations)  # type: ignore[no-any-return]

    return inlining.traced(node, pool)
