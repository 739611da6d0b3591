"""Order. NaN is above every number, and equal elements keep their order."""

from __future__ import annotations

import numpy as np

from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, replaced, require, require_kind, same_dims, same_dtype
from oarlock.core.tensor import Tensor


def _ordered_bits(x: np.ndarray) -> np.ndarray:
    """Signed integers in the order of the elements."""
    if x.dtype.kind != "f":
        return x.astype(np.int32) if x.itemsize < 4 else x.astype(np.int64) if x.dtype == np.uint32 else x
    bits = np.where(np.isnan(x), np.nan, x + 0).astype(x.dtype, copy=False).view(f"i{x.itemsize}")  # + 0 mends -0
    return bits ^ ((bits >> (8 * x.itemsize - 1)) & np.iinfo(bits.dtype).max)


@primitive
class top_indices:
    """The indices of the first `count` elements along `axis`, in sorted order."""

    differentiable = False

    def infer(x: Spec, *, axis: int, count: Dim, descending: bool) -> Spec:
        require(0 <= axis < require_kind(x, "biuf").ndim, "there is no such axis")
        require(not (sym.less(count, 0) or sym.less(x.dims[axis], count)), "the axis does not have that many elements")
        return Spec(replaced(x.dims, axis, count), dtypes.int64)

    def reference(x: np.ndarray, *, axis: int, count: int, descending: bool) -> np.ndarray:
        keys = _ordered_bits(np.ascontiguousarray(np.moveaxis(x, axis, -1)))
        keys = ~keys if descending else keys
        length = keys.shape[-1]
        if keys.itemsize == 4 and length < 2**32:  # with its index in it, each key is unique, and any sort is stable
            keys = keys.astype(np.int64) << 32 | np.arange(length)
            if 0 < count < length:
                keys.partition(count - 1)
            order = np.sort(keys[..., :count]) & 0xFFFFFFFF
        else:
            order = np.argsort(keys, kind="stable")[..., :count]
        return np.ascontiguousarray(np.moveaxis(order, -1, axis))


def argsort(x: Tensor, axis: int, descending: bool = False) -> Tensor:
    return top_indices(x, axis=axis, count=x.dims[axis], descending=bool(descending))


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

    def reference(x: np.ndarray, *, axis: int) -> np.ndarray:
        rows = np.moveaxis(x, axis, -1)
        order = np.argsort(rows, kind="stable")
        ordered, places = np.take_along_axis(rows, order, -1), np.arange(rows.shape[-1])
        starts = np.maximum.accumulate(np.where(ordered != np.roll(ordered, 1, -1), places, 0), -1)
        return np.moveaxis(np.take_along_axis(order, np.argmax(places - starts, -1, keepdims=True), -1), -1, axis)
