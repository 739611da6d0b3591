"""Sorted elements and order statistics, with gradients."""

from __future__ import annotations

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import indexing
from oarlock.ops.scans import running_extreme
from oarlock.ops.sorting import top_indices


def elements_at(x: Tensor, indices: Tensor, axis: int) -> Tensor:
    """`take_along_axis`, for indices that are known to be in range."""
    return indexing.pick(x, indexing.along(x, indices, axis))


def top_k(x: Tensor, k: Dim, axis: int, largest: bool = True) -> tuple[Tensor, Tensor]:
    """The `k` largest or smallest elements along `axis`, the most extreme first, and their indices."""
    indices = top_indices(x, axis=axis, count=k, descending=bool(largest))
    return elements_at(x, indices, axis), indices


def sort(x: Tensor, axis: int, descending: bool = False) -> tuple[Tensor, Tensor]:
    """The sorted elements and their indices."""
    return top_k(x, x.dims[axis], axis, descending)


def cumulative_extreme(x: Tensor, axis: int, largest: bool) -> tuple[Tensor, Tensor]:
    """The largest or smallest element so far, and its index."""
    indices = running_extreme(x, axis=axis, largest=largest)
    return elements_at(x, indices, axis), indices


def quantiles(x: Tensor, fractions: Tensor, interpolation: str, skip_nan: bool) -> tuple[Tensor, Tensor]:
    """Puts a float64 vector of `fractions` in the place of the last axis. Gives the lower neighbours' indices too."""
    last = x.ndim - 1
    ordered, order = sort(x, last)
    top = ops.reduce_sum(ops.cast(~ops.isnan(x), dtypes.float64), last, True) - 1
    place = ops.where(top < 0, 0, top * fractions)
    if not skip_nan:  # NaN is sorted last
        place = ops.where(top < x.dims[last] - 1, top + 1, place)
    rounding = {"lower": ops.floor, "higher": ops.ceil, "nearest": ops.rint}.get(interpolation)
    below = ops.cast((rounding or ops.floor)(place), dtypes.int64)
    out = elements_at(ordered, below, last)
    if rounding is None:
        above = elements_at(ordered, ops.cast(ops.ceil(place), dtypes.int64), last)
        share = ops.cast(place - ops.floor(place), x.dtype)
        share = ops.where(share > 0, 0.5, share) if interpolation == "midpoint" else share
        out = ops.where(share > 0, out * (1 - share) + above * share, out)
    return out, elements_at(order, below, last)
