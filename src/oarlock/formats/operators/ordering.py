"""Sorting, searching, counting and running totals."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dims
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import checked_axes, checked_axis, dtype_of, flattened, size
from oarlock.formats.operators.table import operator
from oarlock.ops import counting, scans, sorting
from oarlock.ops.composite import arranging, histograms, ordering
from oarlock.ops.reductions import reduced_dims

Pair = tuple[Tensor, Tensor]


def _of_numbers_too(function: Callable[..., Any]) -> Callable[..., Any]:
    """Lets a function along an axis take a 0-d tensor, whose results are 0-d as well."""

    @functools.wraps(function)
    def wrapped(x: Tensor, **arguments: Any) -> Any:
        if x.ndim:
            return function(x, **arguments)
        return tuple(ops.reshape(part, ()) for part in function(flattened(x), **arguments))

    return wrapped


@operator("topk", "top_k top_k_v2(X, K|k) Out Indices", harmless="sorted")
@_of_numbers_too
def top_k(x: Tensor, k: Any = 1, *, axis: int = -1, largest: bool = True) -> Pair:
    return ordering.top_k(x, size(k), checked_axis(axis, x.ndim), bool(largest))


@operator("argsort", "argsort(X) Out Indices", harmless="stable")
@_of_numbers_too
def sort(x: Tensor, *, axis: int = -1, descending: bool = False) -> Pair:
    return ordering.sort(x, checked_axis(axis, x.ndim), bool(descending))


@operator("kthvalue", "kthvalue(X) Out Indices")
@_of_numbers_too
def kthvalue(x: Tensor, *, k: int = 1, axis: int = -1, keepdim: bool = False) -> tuple[Tensor, ...]:
    axis = checked_axis(axis, x.ndim)
    last = [ops.narrow(part, axis, k - 1, 1) for part in ordering.top_k(x, k, axis, largest=False)]
    return tuple(part if keepdim else ops.squeeze(part, axis) for part in last)


@operator("mode", "mode(X) Out Indices")
@_of_numbers_too
def commonest(x: Tensor, *, axis: int = -1, keepdim: bool = False) -> tuple[Tensor, ...]:
    axis = checked_axis(axis, x.ndim)
    index = sorting.most_common(x, axis=axis)
    return tuple(part if keepdim else ops.squeeze(part, axis) for part in (ordering.elements_at(x, index, axis), index))


def _median(pir: str, legacy: list[str], skip_nan: bool) -> None:
    @operator(pir, *legacy)
    def median(x: Tensor, *, axis: Dims = (), keepdim: bool = False, mode: str = "avg") -> tuple[Tensor, ...]:
        axes = tuple(sorted(checked_axes(axis, x.ndim))) or tuple(range(x.ndim))
        half = ops.reshape(ops.scalar(0.5, dtypes.float64), (1,))
        rows, is_averaged = arranging.merge_last(x, axes), mode == "avg"
        rows = ops.cast(rows, dtypes.float32) if is_averaged and not x.dtype.is_inexact else rows
        out, index = ordering.quantiles(rows, half, "midpoint" if is_averaged else "lower", skip_nan)
        found = ops.cast(out, x.dtype) if skip_nan else out, index
        return tuple(ops.reshape(part, reduced_dims(x.dims, axes, keepdim)) for part in found)


_median("median", [], skip_nan=False)
_median("nanmedian", ["nanmedian"], skip_nan=True)


@operator("histogram", "histogram(X, Weight)")
def histogram(
    x: Tensor, weight: Tensor | None = None, *, bins: int = 100, min: float = 0, max: float = 0, density: bool = False
) -> Tensor:
    return histograms.histogram(x, weight, bins, min, max, density)


@operator("searchsorted", "searchsorted(SortedSequence, Values)")
def searchsorted(rows: Tensor, values: Tensor, *, out_int32: bool = False, right: bool = False) -> Tensor:
    places = sorting.searchsorted(*ops.promote(rows, values), right=bool(right))
    return ops.cast(places, dtypes.int32) if out_int32 else places


def _groups(x: Tensor, axis: Dims, dtype: Any, consecutive: bool) -> tuple[Tensor, ...]:
    """The distinct slices, the first place of each, each slice's group, and each group's size."""
    x, along = (x, checked_axis(axis, x.ndim)) if axis else (flattened(x), 0)
    numbers = counting.unique(x, axis=along, consecutive=consecutive)
    return ops.gather(x, numbers[0], axis=along), *(ops.cast(part, dtype_of(dtype)) for part in numbers)


@operator("unique", "unique(X) Out Indices Index Counts", harmless="return_index return_inverse return_counts")
def unique(x: Tensor, *, axis: Dims = (), dtype: Any = "int64", is_sorted: bool = False) -> tuple[Tensor, ...]:
    if not is_sorted:
        raise NotImplementedError("its old form, which keeps the order of first appearance, is not supported")
    return _groups(x, axis, dtype, consecutive=False)


@operator("unique_consecutive", "unique_consecutive(X) Out Index Counts", harmless="return_inverse return_counts")
def unique_consecutive(x: Tensor, *, axis: Dims = (), dtype: Any = "int64") -> tuple[Tensor, ...]:
    distinct, _, groups, counts = _groups(x, axis, dtype, consecutive=True)
    return distinct, groups, counts


@operator("bincount", "bincount(X, Weights)")
def bincount(x: Tensor, weights: Tensor | None = None, minlength: Any = 0) -> Tensor:
    return counting.bincount(x, *([] if weights is None else [weights]), least=size(minlength))


def _scan(kind: str, function: Callable[..., Tensor], nothing: float, **terms: str) -> None:
    @operator(kind, kind, **terms)
    def scan(
        x: Tensor,
        axis: Any = -1,
        *,
        dim: int | None = None,
        flatten: bool = False,
        exclusive: bool = False,
        reverse: bool = False,
    ) -> Tensor:
        shape = (x.spec.size,) if flatten else x.dims
        x = flattened(x) if flatten or not x.ndim else x
        axis = 0 if flatten else checked_axis(axis if dim is None else dim, x.ndim)
        out = function(arranging.flip(x, (axis,)) if reverse else x, axis=axis)
        if exclusive:
            pads = tuple((int(at == axis), 0) for at in range(x.ndim))
            out = ops.narrow(ops.pad(out, pads, nothing), axis, 0, x.dims[axis])
        return ops.reshape(arranging.flip(out, (axis,)) if reverse else out, shape)


_scan("cumsum", scans.cumsum, 0, optional="dim")
_scan("cumprod", scans.cumprod, 1, optional="axis flatten", required="dim")
_scan("logcumsumexp", scans.logcumsumexp, float("-inf"), optional="dim")


def _running_extreme(kind: str, largest: bool) -> None:
    @operator(kind, f"{kind}(x) out indices")
    @_of_numbers_too
    def extreme(x: Tensor, *, axis: int = -1, dtype: Any = "int64") -> Pair:
        values, indices = ordering.cumulative_extreme(x, checked_axis(axis, x.ndim), largest)
        return values, ops.cast(indices, dtype_of(dtype))


_running_extreme("cummax", True)
_running_extreme("cummin", False)
