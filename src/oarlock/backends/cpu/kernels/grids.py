"""Reading images at arbitrary points, and the two gradients of that.

Each kernel first works out the pixels and weights for a block of points. Its vectors then run along the channels of a
channels-last image, or along the points for a row-major one.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from oarlock.backends.cpu.buffers import Buffer, Dims
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import Kernel, kernel
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, i32, i64
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.strides import channels_last
from oarlock.core.symbolic.integers import Integer, ceil_div

_BLOCK = 256  # points
_FLOATS = (np.dtype(np.float32), np.dtype(np.float64))


class Sampling(NamedTuple):
    element: Type
    rank: int
    nearest: bool
    by_channel: bool


class _Block:
    """Some points of one image. For each corner it has their pixels, or -1 outside the image, and their weights."""

    def __init__(self, k: Builder, how: Sampling, image: Value, first: Value) -> None:
        self.k, self.how, self.image, self.first, self.lanes = k, how, image, first, k.lanes_of(how.element)
        self.count = k.min(k.integer("points") - first, _BLOCK)
        self.sides = list(itertools.product((0,) if how.nearest else (0, 1), repeat=how.rank))
        self.pixels, self.weights = ([k.stack(_BLOCK, type) for _ in self.sides] for type in (i32, how.element))
        for at, mask in self.vectors():
            for (pixel, shares), pixels, weights in zip(self.corners(at, mask), self.pixels, self.weights):
                pixels.store(at, pixel)
                weights.store(at, math.prod(shares[1:], start=shares[0]))

    def vectors(self) -> Iterator[tuple[Value, Value | None]]:
        return self.k.vectors(self.count, lanes=self.lanes)

    def of_points(self, name: str) -> Pointer:
        """This block's part of an array with one number for each point."""
        return self.k.pointer(name, self.how.element) + (self.image * self.k.integer("points") + self.first)

    def corners(self, at: Value, mask: Value | None) -> Iterator[tuple[Value, list[Value]]]:
        """For a vector of points: each corner's pixel, and its weight along each axis."""
        k, axes = self.k, []
        for axis in range(self.how.rank):
            place, length = self.of_points(f"place{axis}").load(at, mask), k.table("space")[axis]
            below = k.intrinsic("rint" if self.how.nearest else "floor", place)
            shares = [k.value(1.0, place.type)] if self.how.nearest else [below + 1.0 - place, place - below]
            index = k.select((below >= -1.0) & (below < 2.0**30), below, -2.0).to(i32)
            axes.append([(index + side, length.to(i32), share) for side, share in enumerate(shares)])
        for corner in itertools.product(*axes):
            pixel, is_inside = k.zeros(i32, self.lanes), k.value(True)
            for index, length, _ in corner:
                pixel, is_inside = pixel * length + index, is_inside & (index >= 0) & (index < length)
            yield k.select(is_inside, pixel, -1), [share for _, _, share in corner]

    def in_image(self, name: str, channel: Value | int) -> Pointer:
        return self._start(name, self.k.integer("pixels"), channel)

    def plane(self, channel: Value) -> Pointer:
        """One channel of a row-major image. The next is prefetched, if the points are likely to touch most of it."""
        k, plane, line = self.k, self.in_image("x", channel), 64 // self.how.element.itemsize
        size = k.integer("pixels")
        with k.when(size <= 2 * line * self.count), k.loop(size, 2 * size, line) as at:
            plane.prefetch(at, level=2)
        return plane

    def in_samples(self, name: str, channel: Value | int) -> Pointer:
        step = self.k.integer("channels") if self.how.by_channel else 1
        return self._start(name, self.k.integer("points"), channel) + self.first * step

    def _start(self, name: str, size: Value, channel: Value | int) -> Pointer:
        offset = self.image * self.k.integer("channels") * size + channel * (1 if self.how.by_channel else size)
        return self.k.pointer(name, self.how.element) + offset

    def inside(self, point: Value) -> Iterator[tuple[int, Value]]:
        """The number and the offset of each of a point's corners that lies in a channels-last image."""
        for number, pixels in enumerate(self.pixels):
            with self.k.when(pixels[point] >= 0):
                yield number, pixels[point].to(i64) * self.k.integer("channels")

    def seen(self, plane: Pointer, at: Value) -> Iterator[tuple[Value, Value]]:
        """For a vector of points: whether each corner is inside, and what one channel holds there."""
        for pixels in self.pixels:
            pixel = pixels.load(at, lanes=self.lanes)
            yield pixel >= 0, plane.gather(self.k.max(pixel, 0))


def _blocks(k: Builder, how: Sampling) -> Iterator[_Block]:
    blocks = k.ceil_div(k.integer("points"), _BLOCK)
    with k.loop(*k.share(k.integer("images") * blocks)) as unit:
        yield _Block(k, how, unit // blocks, unit % blocks * _BLOCK)


@kernel
def sample_points(k: Builder, how: Sampling) -> None:
    channels = k.integer("channels")
    for block in _blocks(k, how):
        if how.by_channel:
            x, y = block.in_image("x", 0), block.in_samples("y", 0)
            with k.loop(block.count) as point:
                for at, mask in k.vectors(channels, lanes=block.lanes):
                    total = k.variable(k.zeros(how.element))
                    for number, offset in block.inside(point):
                        total.set(k.fma(x.load(offset + at, mask), block.weights[number][point], total))
                    y.store(point * channels + at, total.get(), mask)
            continue
        with k.loop(channels) as channel:
            x, y = block.plane(channel), block.in_samples("y", channel)
            for at, mask in block.vectors():
                pairs = zip(block.seen(x, at), block.weights)
                terms = [k.select(is_inside, seen * weights.load(at), 0.0) for (is_inside, seen), weights in pairs]
                y.store(at, sum(terms[1:], terms[0]), mask)


@kernel
def spread_points(k: Builder, how: Sampling) -> None:
    """Adds the samples `y` to `x`. A task owns some channels of an image."""
    channels, parts, group = k.integers("channels parts group")
    with k.loop(*k.share(k.integer("images") * parts)) as unit, k.loop(0, k.integer("points"), _BLOCK) as first:
        block, start = _Block(k, how, unit // parts, first), unit % parts * group
        stop = k.min(start + group, channels)
        if how.by_channel:
            x, y = block.in_image("x", 0), block.in_samples("y", 0)
            with k.loop(block.count) as point:
                for number, offset in block.inside(point):
                    weight, pixel = block.weights[number][point], x + offset
                    for at, mask in k.vectors(start, stop, lanes=block.lanes):
                        pixel.store(at, k.fma(y.load(point * channels + at, mask), weight, pixel.load(at, mask)), mask)
        else:
            with k.loop(start, stop) as channel:
                x, y, nowhere = block.plane(channel), block.in_samples("y", channel), k.stack(_BLOCK, how.element)
                with k.loop(block.count) as point:
                    corners = [(pixels[point], weights[point]) for pixels, weights in zip(block.pixels, block.weights)]
                    for at, weight in corners:  # with no branch, which would be random
                        address = k.select(at >= 0, (x + at).address, (nowhere + point).address)
                        target = k.pointer_at(address, how.element)
                        target[0] = k.fma(y[point], weight, target[0])


@kernel
def find_slopes(k: Builder, how: Sampling) -> None:
    """The gradient of each coordinate, from the products of the samples' gradient `y` with each corner's pixel."""
    channels = k.integer("channels")
    for block in _blocks(k, how):
        dots = [k.stack(_BLOCK, how.element) for _ in block.sides]
        with k.loop(0, block.count, block.lanes) as at:
            for dot in dots:
                dot.store(at, k.zeros(how.element))
        if how.by_channel:
            x, y = block.in_image("x", 0), block.in_samples("y", 0)
            with k.loop(block.count) as point:
                for number, offset in block.inside(point):
                    total = k.variable(k.zeros(how.element))
                    for at, mask in k.vectors(channels, lanes=block.lanes):
                        total.set(k.fma(x.load(offset + at, mask), y.load(point * channels + at, mask), total))
                    dots[number][point] = k.sum(total.get())
        else:
            with k.loop(channels) as channel:
                x, y = block.plane(channel), block.in_samples("y", channel)
                for at, mask in block.vectors():
                    for (_, seen), dot in zip(block.seen(x, at), dots):
                        dot.store(at, k.fma(seen, y.load(at, mask), dot.load(at)))
        for at, mask in block.vectors():
            slopes = [k.zeros(how.element)] * how.rank
            for (pixel, shares), sides, dot in zip(block.corners(at, mask), block.sides, dots):
                for axis, side in enumerate(sides):
                    term = math.prod(shares[:axis] + shares[axis + 1 :], start=dot.load(at))
                    slopes[axis] = slopes[axis] + k.select(pixel >= 0, term if side else -term, 0.0)
            for axis, slope in enumerate(slopes):
                block.of_points(f"slope{axis}").store(at, slope, mask)


def _sampling(plan: Context, model: Buffer, dims: Dims, places: Sequence[Buffer], nearest: bool) -> Sampling | None:
    """The layout follows that of `model`. `dims` are the images'."""
    if model.dtype not in _FLOATS or 0 in (*dims, *places[0].dims) or len(places) > 3 or math.prod(dims[2:]) >= 2**30:
        return None
    by_channel = model.strides[1] == 1 and dims[1] >= plan.isa.vector_bytes // model.dtype.itemsize
    return Sampling(model.element, len(places), bool(nearest), bool(by_channel))


def _order(how: Sampling, ndim: int) -> Dims | None:
    return channels_last(ndim) if how.by_channel else None


def _launch(
    plan: Context,
    code: Kernel,
    how: Sampling,
    x: Buffer,
    y: Buffer,
    places: Sequence[Buffer],
    units: Integer = None,
    **more: Any,
) -> None:
    """`units` are an image's independent parts, by default its blocks of points."""
    points = math.prod(y.dims[2:])
    arguments: dict[str, Any] = {f"place{axis}": plan.arrange(place) for axis, place in enumerate(places)}
    arguments.update(x=plan.arrange(x, _order(how, x.ndim)), y=plan.arrange(y, _order(how, y.ndim)), space=x.dims[2:])
    arguments.update(images=x.dims[0], channels=x.dims[1], pixels=math.prod(x.dims[2:]), points=points)
    units = x.dims[0] * (ceil_div(points, _BLOCK) if units is None else units)
    plan.launch(code, plan.tasks(y.size * (1 if how.by_channel else 8), units), arguments, flops=8 * y.size, **more)


@lowering("sample_points")
def lower_sample(plan: Context, x: Buffer, *places: Buffer, nearest: bool) -> Buffer | None:
    if (how := _sampling(plan, x, x.dims, places, nearest)) is None:
        return None
    out = plan.empty((*x.dims[:2], *places[0].dims[1:]), x.dtype, _order(how, places[0].ndim + 1))
    _launch(plan, sample_points(how), how, x, out, places)
    return out


@lowering("spread_points")
def lower_spread(plan: Context, y: Buffer, *places: Buffer, dims: Dims, nearest: bool) -> Buffer | None:
    if (how := _sampling(plan, y, dims, places, nearest)) is None:
        return None
    out, least = plan.fill(plan.empty(dims, y.dtype, _order(how, len(dims)))), 16 if how.by_channel else 1
    group = ceil_div(dims[1], least * ceil_div(2 * plan.threads - 1, dims[0])) * least
    parts = ceil_div(dims[1], group)
    _launch(plan, spread_points(how), how, out, y, places, parts, parts=parts, group=group)
    return out


@lowering("point_slopes")
def lower_slopes(plan: Context, y: Buffer, x: Buffer, *places: Buffer) -> tuple[Buffer, ...] | None:
    if (how := _sampling(plan, x, x.dims, places, False)) is None:
        return None
    slopes = {f"slope{axis}": plan.empty(place.dims, x.dtype) for axis, place in enumerate(places)}
    _launch(plan, find_slopes(how), how, x, y, places, **slopes)
    return tuple(slopes.values())
