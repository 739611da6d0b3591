"""Operators that read or write by index."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.spec import replaced
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import checked_axis, dtype_of, single, size
from oarlock.formats.operators.table import operator
from oarlock.ops.composite import indexing


def _as_vector(index: Tensor) -> Tensor:
    """A column of indices counts as a vector."""
    return ops.squeeze(index, 1) if index.ndim == 2 else index


@operator("gather index_select", "gather(X, Index, Axis|axis)", "index_select(X, Index, dim)", harmless="overwrite")
def gather(x: Tensor, index: Tensor, axis: Any = 0) -> Tensor:
    return indexing.index_select(x, _as_vector(index), checked_axis(axis, x.ndim), "gather")


operator("gather_nd", "gather_nd(X, Index)")(indexing.gather_nd)
operator("masked_select", "masked_select(X, Mask) Y")(indexing.masked_select)


@operator("nonzero", "where_index(Condition)")
def nonzero(x: Tensor) -> Tensor:
    return ops.nonzero(x)


@operator("index_sample", "index_sample(X, Index)")
def index_sample(x: Tensor, index: Tensor) -> Tensor:
    return take_along_axis(x, index, axis=1)


@operator("take_along_axis", "take_along_axis(Input, Index, axis=Axis) Result")
def take_along_axis(x: Tensor, index: Tensor, *, axis: int) -> Tensor:
    return indexing.take_along_axis(x, index, checked_axis(axis, x.ndim))


@operator(
    "put_along_axis", "put_along_axis(Input, Index, Value, axis=Axis, reduce=Reduce, include_self=Include_self) Result"
)
def put_along_axis(
    x: Tensor, index: Tensor, values: Tensor, *, axis: int, reduce: str = "assign", include_self: bool = True
) -> Tensor:
    reduce = "mul" if reduce == "multiply" else reduce
    if values.ndim == index.ndim:  # there may be more values than places
        lengths = tuple(map(sym.minimum, values.dims, index.dims))
        values = ops.slice(values, starts=(0,) * index.ndim, sizes=lengths, steps=(1,) * index.ndim)
    return indexing.put_along_axis(x, index, values, checked_axis(axis, x.ndim), reduce, include_self)


@operator("scatter", "scatter(X, Ids, Updates)")
def scatter(x: Tensor, index: Tensor, updates: Tensor, *, overwrite: bool = True) -> Tensor:
    index = indexing.checked(_as_vector(index), x.dims[0], "scatter")
    if index.ndim:
        updates = ops.narrow(updates, 0, 0, index.dims[0])
    if not overwrite:  # the updates of one row are summed, and its old contents are not among them
        x = ops.scatter(x, index, ops.filled(updates.dims, 0, x.dtype), axis=0, add=False)
    return ops.scatter(x, index, updates, axis=0, add=not overwrite)


@operator("scatter_nd_add", "scatter_nd_add(X, Index, Updates)")
def scatter_nd_add(x: Tensor, index: Tensor, updates: Tensor) -> Tensor:
    return indexing.scatter_nd(x, index, updates)


@operator("index_add", "index_add(X, Index, AddValue)")
def index_add(x: Tensor, index: Tensor, values: Tensor, *, axis: int = 0) -> Tensor:
    axis = checked_axis(axis, x.ndim)
    return ops.scatter(x, indexing.checked(index, x.dims[axis], "index_add"), values, axis=axis, add=True)


@operator("index_put", "index_put(x, indices*, value) out")
def index_put(x: Tensor, indices: list[Tensor], value: Tensor, *, accumulate: bool = False) -> Tensor:
    return indexing.index_put(x, indices, value, accumulate)


@operator("multiplex", "multiplex(X*, Ids)")
def multiplex(xs: list[Tensor], index: Tensor) -> Tensor:
    rows = ops.iota(index.dims[0], dtypes.int64)
    return indexing.gather_nd(ops.stack(xs, 0), ops.stack([ops.cast(_as_vector(index), dtypes.int64), rows], 1))


@operator("one_hot", "one_hot_v2(X, depth_tensor|depth)", only={"dtype": 5}, optional="allow_out_of_range")
def one_hot(x: Tensor, classes: Any, *, allow_out_of_range: bool = False) -> Tensor:
    if allow_out_of_range:
        return ops.cast(ops.unsqueeze(x, x.ndim) == ops.iota(size(classes), x.dtype), dtypes.float32)
    return indexing.one_hot(x, size(classes))


@operator("", "one_hot(X, depth_tensor|depth)", only={"dtype": 5})
def one_hot_of_column(x: Tensor, classes: Any, *, allow_out_of_range: bool = False) -> Tensor:
    return one_hot(ops.reshape(x, replaced(x.dims, x.ndim - 1)), classes, allow_out_of_range=allow_out_of_range)


@operator("sequence_mask", "sequence_mask(X, MaxLenTensor|maxlen) Y", required="out_dtype")
def sequence_mask(lengths: Tensor, longest: Any = -1, *, out_dtype: Any = "int64") -> Tensor:
    longest = single(longest)
    if not isinstance(longest, Tensor) and sym.less(size(longest), 0):
        longest = ops.reduce_max(lengths)
    return ops.cast(ops.iota(size(longest), lengths.dtype) < ops.unsqueeze(lengths, lengths.ndim), dtype_of(out_dtype))


@operator("shard_index", "shard_index")
def shard_index(x: Tensor, *, index_num: int, nshards: int, shard_id: int, ignore_value: int = -1) -> Tensor:
    return indexing.shard_index(x, index_num, nshards, shard_id, ignore_value)
