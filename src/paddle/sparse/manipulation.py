"""Rearranging, cutting and summing sparse tensors."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.spec import same_dims
from oarlock.ops.composite.sparse import places, take
from paddle._arguments import as_dtype, checked_axes, checked_axis
from paddle.sparse.tensor import SparseTensor, checked_sparse


def coalesce(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """The tensor with its entries sorted, and repeated ones summed."""
    return checked_sparse("coalesce", x).coalesce()


def transpose(x: SparseTensor, perm: Sequence[int], name: str | None = None) -> SparseTensor:
    """The tensor whose axis i is axis `perm[i]` of `x`. A COO tensor's entries keep their order."""
    order = [checked_axis("sparse.transpose", axis, checked_sparse("transpose", x).ndim) for axis in perm]
    if sorted(order) != list(range(x.ndim)):
        raise ValueError(f"sparse.transpose: {list(perm)} does not name each of the {x.ndim} axes once")
    count = next(n for n in range(x.sparse_dim(), x.ndim + 1) if max(order[:n]) < n)
    x = x._spread(count)
    coordinates, dims = x._coordinates(), tuple([x._dims[axis] for axis in order[:count]])
    values = ops.transpose(x._values, (0, *[axis - count + 1 for axis in order[count:]]))
    return x._of([coordinates[axis] for axis in order[:count]], values, dims, x._index_dtype, False)._in_form_of(x)


def reshape(x: SparseTensor, shape: Sequence[int], name: str | None = None) -> SparseTensor:
    """The same elements in another shape. One size may be -1, and 0 copies the size of that axis."""
    old, given = checked_sparse("reshape", x)._dims, ops.as_dims(shape)
    dims = [old[axis] if size == 0 and axis < len(old) else size for axis, size in enumerate(given)]
    if dims.count(-1) == 1:
        dims[dims.index(-1)] = math.prod(old) // sym.maximum(-math.prod(dims), 1)
    if not dims or any(sym.less(size, 0) for size in dims) or sym.differ(math.prod(dims), math.prod(old)):
        raise ValueError(f"sparse.reshape: the shape {list(old)} does not fit {list(given)}")
    count = len(dims) - x.dense_dim()
    if count < 1 or not same_dims(tuple(dims[count:]), x._values.dims[1:]):
        x, count = x._spread(x.ndim), len(dims)
    return x._at_keys(x._keys(), x._values, tuple(dims[:count]), x._is_sorted)._in_form_of(x)


def slice(x: SparseTensor, axes: Any, starts: Any, ends: Any, name: str | None = None) -> SparseTensor:
    """`start:end` along each of `axes`, with Python's rules for the bounds."""
    coordinates, dims, values = checked_sparse("slice", x)._coordinates(), list(x._sparse_dims), x._values
    bounds = [ops.as_dims(each) for each in (axes, starts, ends)]
    if len({len(each) for each in bounds}) > 1:
        raise ValueError("sparse.slice: each axis needs one start and one end")
    is_kept = ops.filled((x.nnz(),), True, dtypes.bool_)
    for axis, start, end in zip(checked_axes("sparse.slice", list(bounds[0]), x.ndim), *bounds[1:]):
        first, size = ops.slice_bounds(start, end, 1, x._dims[axis])
        if axis < len(dims):
            coordinates[axis], dims[axis] = coordinates[axis] - first, size
            is_kept = is_kept & (coordinates[axis] >= 0) & (coordinates[axis] < size)
        else:
            values = ops.narrow(values, axis - len(dims) + 1, first, size)
    kept = places(is_kept)
    coordinates = [take(each, kept) for each in coordinates]
    return x._of(coordinates, take(values, kept), tuple(dims), x._index_dtype, x._is_sorted)._in_form_of(x)


def sum(
    x: SparseTensor, axis: Any = None, dtype: Any = None, keepdim: bool = False, name: str | None = None
) -> SparseTensor:
    """The sum along some axes, or all. Integers are summed as int64.

    The result is sparse, so it keeps one sparse axis at least. A CSR tensor keeps two: a vector becomes a column.
    """
    axes, count = checked_axes("sparse.sum", axis, checked_sparse("sum", x).ndim), x.sparse_dim()
    values = ops.cast(x._values, as_dtype(dtype) if dtype else dtypes.int64 if x.dtype.kind in "biu" else x.dtype)
    if inner := [each - count + 1 for each in axes if each >= count]:
        values = values.sum(inner, values.dtype, keepdim)
    unit = ops.filled((x.nnz(),), 0, dtypes.int64), 1
    kept = [
        unit if at in axes else pair
        for at, pair in enumerate(zip(x._coordinates(), x._sparse_dims))
        if keepdim or at not in axes
    ]
    kept += [unit] * ((2 if x.is_sparse_csr() else 1) - len(kept))
    coordinates, dims = zip(*kept)
    return x._of(coordinates, values, dims, x._index_dtype, False).coalesce()._in_form_of(x)
