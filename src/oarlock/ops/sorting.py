"""Order. NaN is above every number, and equal elements keep their order."""

from __future__ import annotations

import numpy as np

from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, replaced, require, require_kind, same_dims, same_dtype
from oarlock.core.tensor import Tensor
from oarlock.ops.borders import roll
from oarlock.ops.elementwise import cast, isnan, not_equal, where
from oarlock.ops.gathering import gather_along
from oarlock.ops.reductions import argmax, reduce_sum
from oarlock.ops.scans import running_extreme
from oarlock.ops.shapes import iota, reshape, unsqueeze

_LONG_ROW = 16384  # from this length, it pays to treat each row by itself


def _ordered_bits(x: np.ndarray) -> np.ndarray:
    """Signed integers in the order of the elements."""
    if x.dtype.kind != "f":
        return x.astype(np.int32) if x.itemsize < 4 else x.astype(np.int64) if x.dtype == np.uint32 else x
    bits = np.where(np.isnan(x), np.nan, x + 0).astype(x.dtype, copy=False).view(f"i{x.itemsize}")  # + 0 mends -0
    return bits ^ ((bits >> (8 * x.itemsize - 1)) & np.iinfo(bits.dtype).max)


def _first_of_rows(rows: np.ndarray, count: int, descending: bool) -> np.ndarray:
    keys = ~_ordered_bits(rows) if descending else _ordered_bits(rows)
    length = keys.shape[-1]
    if keys.itemsize != 4 or length >= 2**32:
        return np.argsort(keys, kind="stable")[..., :count]
    keys = keys.astype(np.int64) << 32 | np.arange(length)  # each key is now unique, so any sort is stable
    if 0 < count < length:
        keys.partition(count - 1)
    return np.sort(keys[..., :count]) & 0xFFFFFFFF


def _first_of_long_row(row: np.ndarray, count: int, descending: bool) -> np.ndarray:
    """Finds a value that `count` elements reach, and sorts only those that come before it. Its equals follow in order.

    For a small count, that value is among the extremes of the row's columns when it is folded into a matrix. Otherwise
    it is the last value of all, which most elements have once a filter has set them to zero or to -inf.
    """
    columns = max(8 * count, 2048)
    if 4 * columns <= row.size:
        folded = row[: row.size - row.size % columns].reshape(-1, columns)
        bound = np.sort(folded.max(0))[-count] if descending else np.sort(folded.min(0))[count - 1]
    else:
        bound = row.min() if descending else row.max()
    is_before = ~(row <= bound) if descending else row < bound
    if np.isnan(bound) or 2 * np.count_nonzero(is_before) > row.size:
        return _first_of_rows(row, count, descending)
    before = np.flatnonzero(is_before)
    order = before[_first_of_rows(row[before], count, descending)]
    return order if order.size == count else np.concatenate([order, np.flatnonzero(row == bound)[: count - order.size]])


def first_indices(rows: np.ndarray, count: int, descending: bool) -> np.ndarray:
    """The indices of the first `count` elements of each row, in sorted order."""
    if rows.dtype.kind != "f" or rows.shape[-1] < _LONG_ROW or not count:
        return _first_of_rows(rows, count, descending)
    order = np.empty((*rows.shape[:-1], count), np.int64)
    for row in np.ndindex(rows.shape[:-1]):
        order[row] = _first_of_long_row(rows[row], count, descending)
    return order


@primitive
class top_indices:
    """The indices of the first `count` elements along `axis`, in sorted order."""

    differentiable = False

    def infer(x: Spec, *, axis: int, count: Dim, descending: bool) -> Spec:
        require(0 <= axis < require_kind(x, "biuf").ndim, "there is no such axis")
        require(not (sym.less(count, 0) or sym.less(x.dims[axis], count)), "the axis does not have that many elements")
        return Spec(replaced(x.dims, axis, count), dtypes.int64)

    def reference(x: np.ndarray, *, axis: int, count: int, descending: bool) -> np.ndarray:
        order = first_indices(np.ascontiguousarray(np.moveaxis(x, axis, -1)), count, descending)
        return np.ascontiguousarray(np.moveaxis(order, -1, axis))


def argsort(x: Tensor, axis: int, descending: bool = False) -> Tensor:
    return top_indices(x, axis=axis, count=x.dims[axis], descending=bool(descending))


@primitive
class ranked_indices:
    """The indices of the elements that sorting along `axis` would put at `ranks`, which are in range."""

    differentiable = False

    def infer(x: Spec, ranks: Spec, *, axis: int) -> Spec:
        order = top_indices.infer(x, axis=axis, count=0, descending=False)
        require(same_dims(replaced(x.dims, axis), replaced(ranks.dims, axis)), "each row needs its own ranks")
        return gather_along.infer(order, ranks, axis=axis)

    def decompose(x: Tensor, ranks: Tensor, *, axis: int) -> Tensor:
        return gather_along(argsort(x, axis), ranks, axis=axis)


@primitive
class count_numbers:
    """How many elements along `axis`, which keeps size one, are not NaN."""

    differentiable = False

    def infer(x: Spec, *, axis: int) -> Spec:
        return Spec(replaced(x.dims, axis, 1), dtypes.int64)

    def decompose(x: Tensor, *, axis: int) -> Tensor:
        return reduce_sum(cast(~isnan(x), dtypes.int64), axis, True)


@primitive
class searchsorted:
    """Where each value would go in one sorted vector, or in its own row of sorted rows; with `right`, after equals."""

    differentiable = False

    def infer(rows: Spec, values: Spec, *, right: bool) -> Spec:
        fits = rows.ndim == 1 or (rows.ndim > 1 and same_dims(rows.dims[:-1], values.dims[:-1]))
        require(fits, "there must be one sorted vector, or one for each row of values")
        same_dtype(require_kind(rows, "iuf"), values)
        return Spec(values.dims, dtypes.int64)

    def reference(rows: np.ndarray, values: np.ndarray, *, right: bool) -> np.ndarray:
        out = np.empty(values.shape, np.int64)
        for at in np.ndindex(rows.shape[:-1]):
            out[at] = np.searchsorted(rows[at], values[at], "right" if right else "left")
        return out


@primitive
class most_common:
    """The index of the last of the commonest elements along `axis`, which keeps size one. The smallest wins a tie."""

    differentiable = False

    def infer(x: Spec, *, axis: int) -> Spec:
        return top_indices.infer(x, axis=axis, count=1, descending=False)

    def decompose(x: Tensor, *, axis: int) -> Tensor:
        order, length = argsort(x, axis), x.dims[axis]
        ordered = gather_along(x, order, axis=axis)
        places = reshape(iota(length, dtypes.int64), replaced((1,) * x.ndim, axis, length))
        opens = not_equal(ordered, roll(ordered, starts=replaced((0,) * x.ndim, axis, length - 1)))
        starts = running_extreme(where(opens, places, -places), axis=axis, largest=True)
        return gather_along(order, unsqueeze(argmax(places - starts, axis=axis), axis), axis=axis)
