"""Finding and counting equal elements. The size of most results depends on the data."""

from __future__ import annotations

import math

import numpy as np

from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, require_kind, same_dims


def groups_of(rows: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, ...]:
    """What `unique` gives, from an order that puts equal rows together."""
    rows, opens = rows.take(order, 0), np.ones(len(rows), bool)
    opens[1:] = (rows[1:] != rows[:-1]).any(1)
    inverse, starts = np.empty(len(rows), np.int64), np.flatnonzero(opens)
    inverse[order] = np.cumsum(opens) - 1
    return order[starts], inverse, np.diff(starts, append=len(rows))


@primitive
class unique:
    """Groups equal slices along `axis`: all of them, in sorted order, or only those that are `consecutive`.

    Gives the first index in each group, the group of each slice, and the size of each group.
    """

    outputs = ("first", "inverse", "counts")
    differentiable = False

    def infer(x: Spec, *, axis: int, consecutive: bool) -> tuple[Spec, ...]:
        require(0 <= axis < require_kind(x, "biuf").ndim, "there is no such axis")
        groups = Spec((sym.unknown(),), dtypes.int64)
        return groups, Spec((x.dims[axis],), dtypes.int64), groups

    def reference(x: np.ndarray, *, axis: int, consecutive: bool) -> tuple[np.ndarray, ...]:
        slices = np.moveaxis(x, axis, 0)
        rows = slices.reshape(len(slices), math.prod(slices.shape[1:]))
        order = np.arange(len(rows)) if consecutive or not rows.size else np.lexsort(rows.T[::-1])
        return groups_of(rows, order)


@primitive
class bincount:
    """How often each integer from zero occurs, or the sum of its `weights`."""

    differentiable = False
    checks_values = True

    def infer(x: Spec, weights: Spec | None = None, *, least: Dim) -> Spec:
        require(
            require_kind(x, "iu").ndim == 1 and not sym.less(least, 0), "a vector is counted into zero or more bins"
        )
        require(weights is None or same_dims(weights.dims, x.dims), "each element needs one weight")
        narrow = weights is not None and weights.dtype is dtypes.float32
        return Spec((sym.unknown(),), dtypes.int64 if weights is None else dtypes.float32 if narrow else dtypes.float64)

    def reference(x: np.ndarray, weights: np.ndarray | None = None, *, least: int) -> np.ndarray:
        if x.size and x.min() < 0:
            raise ValueError(f"bincount: {x.min()} is negative, and has no bin")
        return np.bincount(x.astype(np.int64, copy=False), weights, least)


@primitive
class repeated_indices:
    """Each index of a vector of counts, that many times."""

    differentiable = False
    checks_values = True

    def infer(counts: Spec) -> Spec:
        require(require_kind(counts, "iu").ndim == 1, "the counts must be a vector")
        return Spec((sym.unknown(),), dtypes.int64)

    def reference(counts: np.ndarray) -> np.ndarray:
        if counts.size and counts.min() < 0:
            raise ValueError(f"an element cannot be repeated {counts.min()} times")
        return np.repeat(np.arange(len(counts)), counts.astype(np.int64))


@primitive
class isin:
    """Which elements of `x` are among `candidates`."""

    differentiable = False

    def infer(x: Spec, candidates: Spec) -> Spec:
        return Spec(x.dims, dtypes.bool_)

    def reference(x: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        return np.isin(x, candidates)
