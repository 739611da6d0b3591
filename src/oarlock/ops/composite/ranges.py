"""Evenly spaced numbers, and the matrices that follow from comparing rows with columns."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.dtypes import DType
from oarlock.core.tensor import Tensor


def as_scalar(value: Any, dtype: DType) -> Tensor:
    """A number, a size or a tensor of one element, as a 0-d operand."""
    return ops.cast(ops.reshape(value, ()), dtype) if isinstance(value, Tensor) else ops.scalar(value, dtype)


def _is_whole(value: Any) -> bool:
    return value.dtype.is_integer if isinstance(value, Tensor) else sym.is_dim(value)


def arange(start: Any, stop: Any, step: Any, dtype: DType) -> Tensor:
    """From `start` up to `stop`. Each bound is a number, a size or a tensor of one element."""
    bounds = start, stop, step
    if any(isinstance(bound, Tensor) and bound.dtype.is_complex for bound in bounds):
        raise TypeError("arange: the bounds must be real")
    whole = all(map(_is_whole, bounds))
    if whole:
        start, stop, step = map(ops.as_dim, bounds)
    if not isinstance(step, Tensor) and step == 0:
        raise ValueError("arange: the step cannot be zero")
    if whole and start == 0 and step == 1 and not sym.all_known(stop):
        return ops.iota(stop, dtype)  # left simple, so that it is seen to equal the size that it came from
    if whole:
        count = -((start - stop) // step)
    elif any(isinstance(bound, Tensor | sym.Expr) for bound in bounds):
        low, high, stride = (as_scalar(bound, dtypes.float64) for bound in bounds)
        count = ops.as_dim(ops.cast(ops.ceil((high - low) / stride), dtypes.int64))
    elif not all(map(math.isfinite, bounds)):
        raise ValueError(f"arange: the bounds must be finite, not {bounds}")
    else:
        rounded: Any = np.float32 if dtype is dtypes.float32 else float  # as in Paddle, the type decides a near miss
        count = math.ceil((rounded(stop) - rounded(start)) / rounded(step))
    if whole and start == 0 and step == 1:
        return ops.iota(sym.maximum(count, 0), dtype)
    exact = dtypes.int64 if whole else dtypes.float64
    return ops.cast(ops.iota(sym.maximum(count, 0), exact) * as_scalar(step, exact) + as_scalar(start, exact), dtype)


def linspace(start: Any, stop: Any, count: Dim, dtype: DType) -> Tensor:
    """`count` numbers, of which the first and the last are exactly the bounds."""
    low, high = as_scalar(start, dtypes.float64), as_scalar(stop, dtypes.float64)
    steps, last = ops.iota(count, dtypes.float64), sym.maximum(count - 1, 1)
    return ops.cast(ops.where(ops.equal(steps, last), high, steps * ((high - low) / last) + low), dtype)


def _places_against(rows: Dim, columns: Dim, diagonal: Dim) -> tuple[Tensor, Tensor]:
    """Each column's number, and for each row the column in which it meets a diagonal."""
    return ops.iota(columns, dtypes.int64), ops.unsqueeze(ops.iota(rows, dtypes.int64) + diagonal, 1)


def eye(rows: Dim, columns: Dim, dtype: DType) -> Tensor:
    return ops.cast(ops.equal(*_places_against(rows, columns, 0)), dtype)


def _sides(x: Tensor) -> tuple[Dim, Dim]:
    if x.ndim < 2:
        raise ValueError(f"a triangle needs at least two axes (given {x.spec})")
    return x.dims[-2], x.dims[-1]


def tril(x: Tensor, diagonal: Dim = 0) -> Tensor:
    """Zeroes what is above a diagonal of the last two axes."""
    return ops.where(ops.less_equal(*_places_against(*_sides(x), diagonal)), x, 0)


def triu(x: Tensor, diagonal: Dim = 0) -> Tensor:
    """Zeroes what is below a diagonal of the last two axes."""
    return ops.where(ops.greater_equal(*_places_against(*_sides(x), diagonal)), x, 0)


def closed_range(start: Any, stop: Any, step: Any, dtype: DType) -> Tensor:
    """`arange`, with `stop` too if a step lands on it."""
    return ops.cast(arange(start, stop + step * 1e-6, step, dtypes.float64), dtype)


def logspace(start: Any, stop: Any, count: Dim, base: Any, dtype: DType) -> Tensor:
    return ops.cast(ops.power(as_scalar(base, dtypes.float64), linspace(start, stop, count, dtypes.float64)), dtype)


def triangle_indices(rows: int, columns: int, diagonal: int, upper: bool, dtype: DType) -> Tensor:
    """The rows and the columns of the elements that `triu` or `tril` keeps."""
    kept = ~np.tri(rows, columns, diagonal - 1, bool) if upper else np.tri(rows, columns, diagonal, bool)
    return ops.constant(np.array(np.nonzero(kept), dtype.numpy))
