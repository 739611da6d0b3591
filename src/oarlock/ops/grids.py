"""Sampling images at arbitrary points. Coordinates run from -1 to 1, and name the last axis first."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim, Dims
from oarlock.core.dtypes import DType
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, replaced, require, require_float, same_dims, same_dtype
from oarlock.core.tensor import Tensor
from oarlock.ops.group_norms import widen


def _pixel_coordinate(unit: Tensor, length: Dim, padding: str, align_corners: bool) -> Tensor:
    last = ops.scalar(length - 1, unit.dtype)
    span, low = (last, 0.0) if align_corners else (last + 1, -0.5)
    place = (unit + 1) * 0.5 * span + low
    if padding == "reflection":
        period = ops.maximum(2 * span, 1)
        within = ops.absolute(place - low) % period
        place = ops.minimum(within, period - within) + low
    return place if padding == "zeros" else ops.where(place <= 0, 0, ops.where(place >= last, last, place))


def _neighbours(place: Tensor, length: Dim, nearest: bool) -> list[tuple[Tensor, Tensor, Any]]:
    """For each pixel that is read along one axis: a safe index, whether it lies in the image, and its weight."""
    if nearest:
        pixels: Any = [(ops.rint(ops.detach(place)), 1)]
    else:
        below = ops.floor(ops.detach(place))
        pixels = [(below, below + 1 - place), (below + 1, place - below)]
    found = []
    for pixel, weight in pixels:
        inside = (pixel >= 0) & (pixel < length)
        found.append((ops.cast(ops.where(inside, pixel, 0), dtypes.int64), inside, weight))
    return found


def _corners(dims: Dims, places: Sequence[Tensor], nearest: bool) -> Iterator[tuple[Tensor, Tensor, Sequence[Any]]]:
    """For each corner: its row of `_pixels`, whether it lies in the image, and its weight along each axis.

    The last two have a further axis, for the channels.
    """
    last = places[0].ndim
    axes = [_neighbours(ops.unsqueeze(place, last), length, nearest) for place, length in zip(places, dims[2:])]
    for corner in itertools.product(*axes):
        row = ops.reshape(ops.iota(dims[0], dtypes.int64), (dims[0], *[1] * last))
        for (index, _, _), length in zip(corner, dims[2:]):
            row = row * length + index
        _, insides, weights = zip(*corner)
        yield ops.squeeze(row, last), math.prod(insides[1:], start=insides[0]), weights


def _channels_last(x: Tensor) -> Tensor:
    return ops.move_axis(x, 1, x.ndim - 1)


def _pixels(x: Tensor) -> Tensor:
    return ops.reshape(_channels_last(x), (x.dims[0] * math.prod(x.dims[2:]), x.dims[1]))


def _sampled(x: Spec, places: Sequence[Spec]) -> Spec:
    require(require_float(x).ndim - 2 == len(places) > 0, "a point needs a coordinate for each axis of space")
    fits = all(same_dims(place.dims, (x.dims[0], *places[0].dims[1:])) for place in places)
    require(fits and 0 not in x.dims[2:], "each image needs pixels, and points of its own")
    return Spec((*x.dims[:2], *places[0].dims[1:]), same_dtype(x, *places))


@primitive
class sample_points:
    """`x` at points whose `places` count pixels, interpolated or `nearest`. Outside the image there are zeros.

    There is a (batch, *points) tensor of places for each axis of space. The result is (batch, channels, *points).
    """

    first_order = True

    def infer(x: Spec, *places: Spec, nearest: bool) -> Spec:
        return _sampled(x, places)

    def decompose(x: Tensor, *places: Tensor, nearest: bool) -> Tensor:
        pixels = _pixels(x)
        first, *others = [
            ops.where(inside, ops.gather(pixels, row, axis=0) * math.prod(weights), 0)
            for row, inside, weights in _corners(x.dims, places, nearest)
        ]
        return ops.move_axis(sum(others, first), first.ndim - 1, 1)

    def vjp(grad: Tensor, x: Tensor, places: Sequence[Tensor], needs: Sequence[bool], nearest: bool) -> Any:
        slopes = point_slopes(grad, x, *places) if any(needs[1:]) and not nearest else [None] * len(places)
        return spread_points(grad, *places, dims=x.dims, nearest=nearest) if needs[0] else None, *slopes


@primitive
class spread_points:
    """The gradient of `sample_points` for images of `dims`."""

    def infer(y: Spec, *places: Spec, dims: Dims, nearest: bool) -> Spec:
        require(same_dims(_sampled(Spec(dims, y.dtype), places).dims, y.dims), "the gradient does not fit the points")
        return Spec(dims, y.dtype)

    def decompose(y: Tensor, *places: Tensor, dims: Dims, nearest: bool) -> Tensor:
        out, y = ops.filled((dims[0] * math.prod(dims[2:]), dims[1]), 0, y.dtype), _channels_last(y)
        for row, inside, weights in _corners(dims, places, nearest):
            out = ops.scatter(out, row, ops.where(inside, y * math.prod(weights), 0), axis=0, add=True)
        return ops.move_axis(ops.reshape(out, (dims[0], *dims[2:], dims[1])), len(dims) - 1, 1)


@primitive
class point_slopes:
    """The gradient of an interpolating `sample_points` for each of its places."""

    def infer(y: Spec, x: Spec, *places: Spec) -> tuple[Spec, ...]:
        require(same_dims(_sampled(x, places).dims, y.dims), "the gradient does not fit the points")
        return places

    def decompose(y: Tensor, x: Tensor, *places: Tensor) -> tuple[Tensor, ...]:
        pixels, y, slopes = _pixels(x), _channels_last(y), list[Any]([0] * len(places))
        signs = itertools.product((-1, 1), repeat=len(places))
        for (row, inside, weights), own in zip(_corners(x.dims, places, False), signs):
            dot = ops.reduce_sum(ops.gather(pixels, row, axis=0) * y, y.ndim - 1, True)
            for axis, sign in enumerate(own):
                slope = dot * math.prod(replaced(tuple(weights), axis, sign))
                slopes[axis] = ops.where(inside, slope, 0) + slopes[axis]
        return tuple([ops.squeeze(slope, y.ndim - 1) for slope in slopes])


@primitive
class grid_sample:
    """`x` at the points of `grid`, which is (batch, *places, axes of space).

    `mode` is "bilinear" or "nearest", and `padding` is "zeros", "border" or "reflection".
    """

    def infer(x: Spec, grid: Spec, *, mode: str, padding: str, align_corners: bool) -> Spec:
        require(mode in ("bilinear", "nearest") and padding in ("zeros", "border", "reflection"), "unknown mode")
        require(require_float(x).ndim == require_float(grid).ndim > 2, "the input and the grid need as many axes")
        require(not sym.differ(grid.dims[-1], x.ndim - 2), "a point needs a coordinate for each axis of space")
        require(not sym.differ(x.dims[0], grid.dims[0]), "each image needs its own grid")
        require(0 not in x.dims[2:], "an empty image cannot be sampled")
        return Spec((*x.dims[:2], *grid.dims[1:-1]), x.dtype)

    def decompose(x: Tensor, grid: Tensor, *, mode: str, padding: str, align_corners: bool) -> Tensor:
        wide, last = widen(x), x.ndim - 1
        grid, places = ops.cast(grid, wide.dtype), []
        for axis, length in enumerate(x.dims[2:]):
            unit = ops.squeeze(ops.narrow(grid, last, last - 2 - axis, 1), last)
            places.append(_pixel_coordinate(unit, length, padding, align_corners))
        return ops.cast(sample_points(wide, *places, nearest=mode == "nearest"), x.dtype)


def _unit_places(length: Dim, dtype: DType, align_corners: bool) -> Tensor:
    places, size = ops.iota(length, dtype), ops.scalar(length, dtype)
    return places * 2 / ops.maximum(size - 1, 1) - 1 if align_corners else (places * 2 + 1) / size - 1


def affine_grid(theta: Tensor, size: Dims, align_corners: bool) -> Tensor:
    """The grid of the space `size` under each of the affine maps in `theta`."""
    rank = len(size)
    require(
        same_dims(theta.dims[1:], (rank, rank + 1)),
        f"affine_grid: theta must be (batch, {rank}, {rank + 1}), not {theta.spec}",
    )
    columns = ops.reshape(widen(theta), (theta.dims[0], *[1] * rank, rank, rank + 1))
    grid = ops.squeeze(ops.narrow(columns, rank + 2, rank, 1), rank + 2)
    for axis, length in enumerate(size):
        places = ops.reshape(_unit_places(length, grid.dtype, align_corners), (length, *[1] * (rank - axis)))
        grid = grid + places * ops.squeeze(ops.narrow(columns, rank + 2, rank - 1 - axis, 1), rank + 2)
    return ops.cast(grid, theta.dtype)
