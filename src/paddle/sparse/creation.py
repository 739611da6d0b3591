"""Making sparse tensors. Indices are checked and copied here, so nothing later has to trust them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import paddle
from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dims
from oarlock.core.spec import same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.composite.sparse import coordinates_of, places, take
from oarlock.ops.sparse import compressed_rows
from paddle._arguments import ArgumentError, checked_tensor
from paddle.sparse.tensor import SparseTensor, checked_sparse


def _as_indices(function: str, argument: str, given: Any, rank: int) -> Tensor:
    indices = given if isinstance(given, Tensor) else paddle.to_tensor(given)
    indices = ops.cast(indices, dtypes.int64) if 0 in indices.dims and indices.dtype.is_float else indices
    if indices.ndim != rank or indices.dtype not in (dtypes.int32, dtypes.int64):
        raise ArgumentError(f"{function}: {argument} must be int32 or int64 with {rank} axes, not {indices.spec}")
    return indices


def _as_values(function: str, given: Any, count: sym.Dim, dtype: Any, place: Any, stop_gradient: bool) -> Tensor:
    values = given if isinstance(given, Tensor) else paddle.to_tensor(given, dtype, place)
    values = values if dtype is None else values.astype(dtype)
    values = values if place is None else values.to(place)
    if not values.ndim or sym.differ(values.dims[0], count):
        raise ValueError(f"{function}: the indices name {count} entries, but the values are {values.spec}")
    if stop_gradient:
        return values.detach()
    values.stop_gradient = False
    return values


def _extent(indices: Tensor) -> sym.Dim:
    return ops.as_dim(ops.reduce_max(ops.pad(ops.cast(indices, dtypes.int64), ((0, 1),), -1)) + 1)


def _checked_shape(function: str, shape: Any) -> Dims:
    dims = ops.as_dims(shape)
    if any(sym.less(size, 0) for size in dims):
        raise ValueError(f"{function}: the shape {list(dims)} has a negative size")
    return dims


def sparse_coo_tensor(
    indices: Any,
    values: Any,
    shape: Sequence[int] | None = None,
    dtype: Any = None,
    place: Any = None,
    stop_gradient: bool = True,
) -> SparseTensor:
    """A tensor that holds `values[i]` at the coordinates `indices[:, i]`, and zeros elsewhere.

    Args:
        indices: Integers, with a row for each sparse axis. They may be in any order, and repeated entries add up.
        values: A number for each entry, or a slice of the dense axes that follow the sparse ones.
        shape: By default, the smallest that holds the entries.
        stop_gradient: If False, gradients reach `values`.
    """
    function = "sparse_coo_tensor"
    indices = _as_indices(function, "indices", indices, 2)
    values, rows = _as_values(function, values, indices.dims[1], dtype, place, stop_gradient), indices.unbind()
    dims = (*map(_extent, rows), *values.dims[1:]) if shape is None else _checked_shape(function, shape)
    if not 1 <= len(rows) <= len(dims) or not same_dims(dims[len(rows) :], values.dims[1:]):
        raise ValueError(
            f"{function}: {indices.spec} indices and {values.spec} values do not fit the shape {list(dims)}"
        )
    coordinates = [
        ops.wrap_index(row, size=size, user=f"{function}, axis {axis}", negative=False)
        for axis, (row, size) in enumerate(zip(rows, dims))
    ]
    return SparseTensor._of(coordinates, values, dims[: len(rows)], indices.dtype.label, False)._beside_values()


def sparse_csr_tensor(
    crows: Any,
    cols: Any,
    values: Any,
    shape: Sequence[int] | None = None,
    dtype: Any = None,
    place: Any = None,
    stop_gradient: bool = True,
) -> SparseTensor:
    """A matrix, or a batch of them, whose row `i` holds the entries from `crows[i]` up to `crows[i + 1]`.

    Args:
        crows: One more offset than there are rows. For a batch, each matrix's follow the last one's, and start from 0.
        cols: The column of each entry. They must rise within each row.
        values: A number for each entry.
        shape: By default, the smallest single matrix that holds the entries.
        stop_gradient: If False, gradients reach `values`.
    """
    function = "sparse_csr_tensor"
    crows, cols = _as_indices(function, "crows", crows, 1), _as_indices(function, "cols", cols, 1)
    values = _as_values(function, values, cols.dims[0], dtype, place, stop_gradient)
    dims = _checked_shape(function, (crows.dims[0] - 1, _extent(cols)) if shape is None else shape)
    if len(dims) not in (2, 3) or values.ndim != 1:
        raise ValueError(f"{function} needs a shape of 2 or 3 axes and a vector of values: {list(dims)}, {values.spec}")
    layout = math.prod(dims[:-2]), dims[-2] + 1
    if sym.differ(crows.dims[0], math.prod(layout)):
        raise ValueError(f"{function}: the shape {list(dims)} needs {math.prod(layout)} crows, not {crows.dims[0]}")
    rows = compressed_rows(ops.reshape(crows, layout), cols, width=dims[-1])
    coordinates = [*coordinates_of(rows, dims[:-1]), cols]
    return SparseTensor._of(coordinates, values, dims, cols.dtype.label, True).to_sparse_csr()._beside_values()


def from_dense(x: Tensor, sparse_dim: int) -> SparseTensor:
    """The COO form of a dense tensor."""
    if not 1 <= sparse_dim <= x.ndim:
        raise ValueError(f"to_sparse_coo: sparse_dim must be from 1 to {x.ndim}, not {sparse_dim}")
    dims, inner = x.dims[:sparse_dim], x.dims[sparse_dim:]
    slices = ops.reshape(x, (math.prod(dims), *inner))
    keys = places(ops.reshape(slices != 0, (slices.dims[0], math.prod(inner))).any(1))
    return SparseTensor._of(coordinates_of(keys, dims), take(slices, keys), dims, "int64", True)


def mask_as(x: Tensor, mask: SparseTensor, name: str | None = None) -> SparseTensor:
    """The elements of the dense `x` at the entries of `mask`, in its form."""
    mask = checked_sparse("mask_as", mask, "mask")._distinct()
    return mask._with_values(mask._read("mask_as", checked_tensor("mask_as", x)))
