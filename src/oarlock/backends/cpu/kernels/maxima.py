"""Where the maxima of windows lie, for windows that are listed axis by axis. It reads an image in any layout."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from oarlock.backends.cpu.buffers import Buffer, Dims
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Type, Value, i32, i64
from oarlock.backends.cpu.kernels.extremes import beats
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.strides import channels_last
from oarlock.core.symbolic.integers import ceil_div

_FLOATS = (np.dtype(np.float32), np.dtype(np.float64))


def _spans(k: Builder, rank: int) -> Iterator[list[tuple[Value, Value]]]:
    """Loops over the windows, and gives the first and the last index of each along each axis."""
    if not rank:
        yield []
        return
    axis = rank - 1
    starts, ends = k.pointers(f"starts{axis} ends{axis}", i64)
    length, count, taps = k.integers(f"length{axis} count{axis} taps{axis}")
    for outer in _spans(k, axis):
        with k.loop(count) as window:
            first, last = (k.min(starts[window] + reach, ends[window] - 1) for reach in (0, taps - 1))
            yield [*outer, (k.clamp(first, 0, length - 1), k.clamp(last, 0, length - 1))]


def _places(k: Builder, spans: list[tuple[Value, Value]]) -> Iterator[Value]:
    """Loops over one window, and gives each place in the flattened space."""
    if not spans:
        yield k.value(0)
        return
    for outer in _places(k, spans[:-1]):
        with k.loop(spans[-1][0], spans[-1][1] + 1) as at:
            yield outer * k.integer(f"length{len(spans) - 1}") + at


@kernel
def max_places(k: Builder, element: Type, rank: int, is_planar: bool) -> None:
    """A unit is a vector of channels of one image. If it `is_planar`, all planes count as the channels of one."""
    channels, pixels, windows = k.integers("channels pixels windows")
    lanes = k.lanes_of(element)
    groups = k.ceil_div(channels, lanes)
    with k.loop(*k.share(k.integer("images") * groups)) as unit:
        image, channel = unit // groups, unit % groups * lanes
        x, out = k.pointer("x", element) + image * pixels * channels, k.pointer("out", i64) + image * windows * channels
        planes = [k.min(channel + lane, channels - 1) for lane in range(lanes)]
        mask, number = k.mask(channels - channel, lanes), k.variable(0)

        def load(place: Value) -> Value:
            if not is_planar:
                return x.load(place * channels + channel, mask)
            vector = k.zeros(element)
            for lane, plane in enumerate(planes):
                vector = vector.with_lane(lane, (x + plane * pixels)[place])
            return vector

        for spans in _spans(k, rank):
            corner = k.value(0)
            for axis, (first, _) in enumerate(spans):
                corner = corner * k.integer(f"length{axis}") + first
            best, winner = k.variable(k.full(-math.inf, element)), k.variable(k.full(corner.to(i32), i32, lanes))
            for place in _places(k, spans):
                seen = load(place)
                wins = beats(seen, best, True)
                best.set(k.select(wins, seen, best))
                winner.set(k.select(wins, place.to(i32), winner))
            with k.loop(k.min(channels - channel, lanes)) as lane:
                plane = channel + lane
                out[plane * windows + number if is_planar else number * channels + plane] = winner.lane(lane).to(i64)
            number += 1


@lowering("max_places")
def lower(plan: Context, x: Buffer, *bounds: Buffer, taps: Dims) -> Buffer | None:
    counts, pixels = [starts.dims[0] for starts in bounds[::2]], math.prod(x.dims[2:])
    if x.dtype not in _FLOATS or not x.size or 0 in counts or pixels >= 2**31:
        return None
    is_planar = x.strides[1] != 1 or x.dims[1] == 1
    order = None if is_planar else channels_last(x.ndim)
    out = plan.empty((*x.dims[:2], *counts), np.int64, order)
    images, channels = (1, x.dims[0] * x.dims[1]) if is_planar else x.dims[:2]
    arguments: dict[str, Any] = {"images": images, "channels": channels, "pixels": pixels, "windows": math.prod(counts)}
    for axis, values in enumerate(zip(bounds[::2], bounds[1::2], x.dims[2:], counts, taps)):
        starts, ends, *sizes = values
        given = plan.arrange(starts), plan.arrange(ends), *sizes
        arguments |= {
            f"{name}{axis}": value for name, value in zip(("starts", "ends", "length", "count", "taps"), given)
        }
    tasks = plan.tasks(
        out.size * math.prod(taps), images * ceil_div(channels, plan.isa.vector_bytes // x.dtype.itemsize)
    )
    plan.launch(
        max_places(x.element, len(counts), bool(is_planar)), tasks, arguments, x=plan.arrange(x, order), out=out
    )
    return out
