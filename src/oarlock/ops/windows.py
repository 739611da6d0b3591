"""The geometry of a window that slides over the axes after batch and channel, as convolution and pooling share it."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

from oarlock.core import dims as sym
from oarlock.core.dims import Dims
from oarlock.core.spec import require
from oarlock.core.tensor import Tensor
from oarlock.ops import shapes
from oarlock.ops.shapes import Pads

Ints = tuple[int, ...]


def output_size(size: Dims, window: Dims, strides: Dims, pads: Pads, dilations: Ints) -> Dims:
    """How many places the window takes along each axis."""
    rank = len(size)
    require(rank > 0, "the input needs axes for batch, channels and space")
    require(len(window) == len(strides) == len(pads) == len(dilations) == rank, f"the window must have {rank} axes")
    require(not any(sym.less(n, 1) for n in (*window, *strides, *dilations)), "sizes and steps must be positive")
    require(not any(sym.less(n, 0) for pair in pads for n in pair), "padding cannot be negative")
    places = []
    for length, taps, stride, (before, after), dilation in zip(size, window, strides, pads, dilations):
        room = length + before + after - (taps - 1) * dilation - 1
        require(not sym.less(room, 0), "the window is larger than the padded input")
        places.append(room // stride + 1)
    return tuple(places)


def taps(window: Ints) -> Iterator[Ints]:
    """Each position in the window, in row-major order."""
    return itertools.product(*map(range, window))


def tap_region(tap: Ints, strides: Ints, dilations: Ints) -> dict[str, Any]:
    """The `starts` and `steps` of the padded input's elements that one position in the window meets."""
    return {"starts": (0, 0, *[at * dilation for at, dilation in zip(tap, dilations)]), "steps": (1, 1, *strides)}


def padded(x: Tensor, pads: Pads, value: float = 0) -> Tensor:
    return shapes.pad(x, ((0, 0), (0, 0), *pads), value) if any(n != 0 for pair in pads for n in pair) else x


def tap_views(x: Tensor, window: Ints, strides: Ints, pads: Pads, dilations: Ints, fill: float = 0) -> list[Tensor]:
    """For each position in the window, the element that it meets at each of the window's places."""
    sizes = (*x.dims[:2], *output_size(x.dims[2:], window, strides, pads, dilations))
    x = padded(x, pads, fill)
    return [shapes.slice(x, sizes=sizes, **tap_region(tap, strides, dilations)) for tap in taps(window)]


def sum_taps(parts: list[Tensor], size: Dims, window: Ints, strides: Ints, pads: Pads, dilations: Ints) -> Tensor:
    """The transpose of `tap_views`: adds each part back to where it was read from, in an input of `size`."""
    lead = parts[0].dims[:2]
    total = shapes.filled((*lead, *[a + length + b for length, (a, b) in zip(size, pads)]), 0, parts[0].dtype)
    for tap, part in zip(taps(window), parts):
        region = tap_region(tap, strides, dilations)
        total = shapes.update_slice(total, shapes.slice(total, sizes=part.dims, **region) + part, **region)
    starts = (0, 0, *[before for before, _ in pads])
    return shapes.slice(total, starts=starts, sizes=(*lead, *size), steps=(1,) * total.ndim)


def per_channel(vector: Tensor, rank: int) -> Tensor:
    """A vector shaped to broadcast along axis 1 of a tensor with `rank` axes."""
    return shapes.reshape(vector, (*vector.dims, *[1] * (rank - 2)))
