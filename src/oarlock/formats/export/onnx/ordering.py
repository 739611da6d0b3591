"""Entries for scans, sorting, searching and counting."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.spec import Spec, replaced
from oarlock.core.tensor import Tensor
from oarlock.formats.export.onnx.writer import OnnxWriter, entry, on_common_types, without_halves
from oarlock.ops import scans, sorting
from oarlock.ops.composite.indexing import positions
from oarlock.ops.gathering import gather_along

Tensors = Sequence[Tensor]


def _bit_length(writer: OnnxWriter, size: Dim) -> Dim:
    reached = writer.size(size) >= ops.constant(2 ** np.arange(62, dtype=np.int64))
    return writer.name_size(ops.reduce_sum(ops.cast(reached, dtypes.int64)))


def _scan(writer: OnnxWriter, axis: int, combine: Callable[[Tensors, Tensors], Tensors], *parts: Tensor) -> Tensors:
    """Running `combine(earlier, later)`. In each round an element takes in the one twice as far before it."""
    length = parts[0].dims[axis]

    def step(_: Tensor, span: Tensor, *later: Tensor) -> list[Tensor]:
        sources = ops.maximum(ops.iota(length, dtypes.int64) - span, 0)
        joined = combine([ops.gather(x, sources, axis=axis) for x in later], later)
        has_earlier = positions(parts[0].dims, axis) >= span
        return [span * 2, *[ops.where(has_earlier, new, old) for new, old in zip(joined, later)]]

    return writer.repeated(_bit_length(writer, length), step, writer.size(1), *parts)[1:]


@entry("cumsum")
@without_halves
def cumsum(writer: OnnxWriter, out: Spec, x: Tensor, *, axis: int) -> Tensor:
    return writer.operator("CumSum", [x, writer.size(axis)], out)


@entry("cumprod")
@without_halves
def cumprod(writer: OnnxWriter, out: Spec, x: Tensor, *, axis: int) -> Tensor:
    if writer.opset >= 26:
        return writer.operator("CumProd", [x, writer.size(axis)], out)
    return _scan(writer, axis, lambda earlier, later: [earlier[0] * later[0]], x)[0]


@entry("logcumsumexp")
@without_halves
def logcumsumexp(writer: OnnxWriter, out: Spec, x: Tensor, *, axis: int) -> Tensor:
    def combine(earlier: Tensors, later: Tensors) -> list[Tensor]:
        (a,), (b,) = earlier, later
        return [ops.maximum(a, b) + ops.log1p(ops.exp(ops.where(a == b, 0, -ops.absolute(a - b))))]

    return _scan(writer, axis, combine, x)[0]


@entry("running_extreme")
@without_halves
def running_extreme(writer: OnnxWriter, out: Spec, x: Tensor, *, axis: int, largest: bool) -> Tensor:
    def combine(earlier: Tensors, later: Tensors) -> list[Tensor]:
        wins = (ops.greater_equal if largest else ops.less_equal)(later[0], earlier[0]) | ops.isnan(later[0])
        return [ops.where(wins, new, old) for old, new in zip(earlier, later)]

    return _scan(writer, axis, combine, x, ops.broadcast_to(positions(x.dims, axis), x.dims))[1]


@entry("top_indices")
@without_halves
def top_indices(writer: OnnxWriter, out: Spec, x: Tensor, *, axis: int, count: Dim, descending: bool) -> Tensor:
    """ONNX gives NaN no place in the order, so it counts as infinity here."""
    operands = [ops.where(ops.isnan(x), math.inf, x) if x.dtype.is_float else x, writer.integers([count])]
    return writer.operator("TopK", operands, (Spec(out.dims, x.dtype), out), axis=axis, largest=int(descending))[1]


@entry("searchsorted")
@on_common_types
def searchsorted(writer: OnnxWriter, out: Spec, rows: Tensor, values: Tensor, *, right: bool) -> Tensor:
    """Bisection for all the values at once. NaN is above every number."""
    last, length = rows.ndim - 1, rows.dims[-1]

    def step(_: Tensor, low: Tensor, high: Tensor) -> list[Tensor]:
        middle = (low + high) // 2
        index = ops.minimum(middle, writer.size(length - 1))
        seen = gather_along(rows, index, axis=last) if last else ops.gather(rows, index, axis=0)
        is_before = (seen <= values) | ops.isnan(values) if right else ~((seen >= values) | ops.isnan(seen))
        return [ops.where(is_before & (low < high), middle + 1, low), ops.where(is_before, high, middle)]

    low = ops.filled(out.dims, 0, out.dtype)
    return low if length == 0 else writer.repeated(_bit_length(writer, length), step, low, low + writer.size(length))[0]


def _opens_run(x: Tensor, axis: int) -> Tensor:
    """Where an element differs from the one before it."""
    earlier = ops.gather(x, ops.maximum(ops.iota(x.dims[axis], dtypes.int64) - 1, 0), axis=axis)
    return (x != earlier) | (positions(x.dims, axis) == 0)


@entry("most_common")
@on_common_types
def most_common(writer: OnnxWriter, out: Spec, x: Tensor, *, axis: int) -> Tensor:
    order, places = sorting.argsort(x, axis), positions(x.dims, axis)
    opens = ops.where(_opens_run(gather_along(x, order, axis=axis), axis), places, 0)
    (starts,) = _scan(writer, axis, lambda earlier, later: [ops.maximum(earlier[0], later[0])], opens)
    return gather_along(order, ops.unsqueeze(ops.argmax(places - starts, axis=axis), axis), axis=axis)


def true_places(flags: Tensor) -> Tensor:
    """The indices at which a vector is true."""
    return ops.squeeze(ops.nonzero(flags), 1)


@entry("unique")
def unique(writer: OnnxWriter, out: tuple[Spec, ...], x: Tensor, *, axis: int, consecutive: bool) -> Tensors:
    x = ops.cast(x, dtypes.widened(x.dtype) if x.dtype.is_float else dtypes.int64)
    if not consecutive:
        distinct = Spec(replaced(x.dims, axis, out[0].dims[0]), x.dtype)
        return writer.operator("Unique", [x], (distinct, *out), **({"axis": axis} if x.ndim > 1 else {}))[1:]
    opens = ops.reduce_any(_opens_run(x, axis), [other for other in range(x.ndim) if other != axis])
    first = true_places(opens)
    ends = ops.narrow(ops.concat([first, writer.integers([x.dims[axis]])], 0), 0, 1, first.dims[0])
    return first, scans.cumsum(ops.cast(opens, dtypes.int64), axis=0) - 1, ends - first


@entry("bincount")
def bincount(writer: OnnxWriter, out: Spec, x: Tensor, weights: Tensor | None = None, *, least: Dim) -> Tensor:
    x = ops.cast(x, dtypes.int64)
    bins = writer.name_size(ops.reduce_max(ops.concat([x + 1, writer.integers([least])], 0)))
    weights = ops.filled(x.dims, 1, out.dtype) if weights is None else ops.cast(weights, out.dtype)
    return ops.scatter(ops.filled((bins,), 0, out.dtype), x, weights, axis=0, add=True)


@entry("repeated_indices")
def repeated_indices(writer: OnnxWriter, out: Spec, counts: Tensor) -> Tensor:
    counts = ops.cast(counts, dtypes.int64)
    places = ops.iota(writer.name_size(ops.reduce_sum(counts)), dtypes.int64)
    return sorting.searchsorted(scans.cumsum(counts, axis=0), places, right=True)
