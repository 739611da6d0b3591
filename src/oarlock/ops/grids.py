"""Sampling images at arbitrary points. Coordinates run from -1 to 1, and name the last axis first."""

from __future__ import annotations

import itertools
import math
from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim, Dims
from oarlock.core.dtypes import DType
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, require_float, same_dims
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


def _neighbours(place: Tensor, length: Dim, mode: str) -> list[tuple[Tensor, Tensor, Any]]:
    """For each pixel that is read along one axis: a safe index, whether it lies in the image, and its weight."""
    if mode == "nearest":
        pixels: Any = [(ops.rint(ops.detach(place)), 1)]
    else:
        below = ops.floor(ops.detach(place))
        pixels = [(below, below + 1 - place), (below + 1, place - below)]
    found = []
    for pixel, weight in pixels:
        inside = (pixel >= 0) & (pixel < length)
        found.append((ops.cast(ops.where(inside, pixel, 0), dtypes.int64), inside, weight))
    return found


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
        batch, channels, *space = x.dims
        last = x.ndim - 1
        pixels = ops.reshape(ops.move_axis(widen(x), 1, last), (batch * math.prod(space), channels))
        grid = ops.cast(grid, pixels.dtype)
        axes = []
        for axis, length in enumerate(space):
            unit = ops.narrow(grid, last, len(space) - 1 - axis, 1)
            axes.append(_neighbours(_pixel_coordinate(unit, length, padding, align_corners), length, mode))
        terms = []
        for corner in itertools.product(*axes):
            row = ops.reshape(ops.iota(batch, dtypes.int64), (batch, *[1] * last))
            for (index, _, _), length in zip(corner, space):
                row = row * length + index
            _, insides, weights = zip(*corner)
            seen = ops.gather(pixels, ops.squeeze(row, last), axis=0)
            terms.append(ops.where(math.prod(insides[1:], start=insides[0]), seen * math.prod(weights), 0))
        return ops.move_axis(ops.cast(sum(terms[1:], terms[0]), x.dtype), last, 1)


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
