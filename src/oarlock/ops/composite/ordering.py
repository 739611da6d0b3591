"""Sorted elements and order statistics, with gradients."""

from __future__ import annotations

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.tensor import Tensor
from oarlock.ops.composite.indexing import elements_at
from oarlock.ops.scans import running_extreme
from oarlock.ops.sorting import count_numbers, ranked_indices, top_indices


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
    last, count = x.ndim - 1, fractions.dims[0]
    top = ops.cast(count_numbers(x, axis=last), dtypes.float64) - 1
    place = ops.where(top < 0, 0, top * fractions)
    if not skip_nan:  # NaN is sorted last
        place = ops.where(top < x.dims[last] - 1, top + 1, place)
    rounding = {"lower": ops.floor, "higher": ops.ceil, "nearest": ops.rint}.get(interpolation)
    ranks = ops.concat([ops.floor(place), ops.ceil(place)], last) if rounding is None else rounding(place)
    indices = ranked_indices(x, ops.cast(ranks, dtypes.int64), axis=last)
    found = elements_at(x, indices, last)
    if rounding is not None:
        return found, indices
    below, above = (ops.narrow(found, last, start, count) for start in (0, count))
    share = ops.cast(place - ops.floor(place), x.dtype)
    share = ops.where(share > 0, 0.5, share) if interpolation == "midpoint" else share
    return ops.where(share > 0, below * (1 - share) + above * share, below), ops.narrow(indices, last, 0, count)
