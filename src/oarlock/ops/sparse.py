"""Products with a matrix that is given by its entries: a row, a column and a value for each."""

from __future__ import annotations

import numpy as np

from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, require_kind, same_dims, same_dtype
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import cast, conj
from oarlock.ops.gathering import IndexOutOfRangeError, gather, scatter
from oarlock.ops.reductions import reduce_sum
from oarlock.ops.shapes import filled, unsqueeze


def _require_entries(rows: Spec, columns: Spec) -> None:
    require(rows.ndim == 1 and same_dims(rows.dims, columns.dims), "each entry needs one row and one column")
    require(same_dtype(rows, columns) in (dtypes.int32, dtypes.int64), "indices must be int32 or int64")


def _rows_of(x: Tensor, index: Tensor) -> Tensor:
    return gather(x, cast(index, dtypes.int64), axis=0)


def _conjugate(x: Tensor) -> Tensor:
    return conj(x) if x.dtype.is_complex else x


@primitive
class sparse_product:
    """The product of a matrix of `count` rows with `x`. Its entries are in range, in any order, and may repeat.

    If they are in the order of their rows, `offsets` may say where each row starts, and where the last one ends.
    """

    vjp = (
        None,
        None,
        lambda grad, rows, columns, x: sampled_product(rows, columns, grad, _conjugate(x)),
        lambda grad, rows, columns, values, x_spec: sparse_product(
            columns, rows, _conjugate(values), grad, count=x_spec.dims[0]
        ),
        None,
    )

    def infer(rows: Spec, columns: Spec, values: Spec, x: Spec, offsets: Spec | None = None, *, count: Dim) -> Spec:
        _require_entries(rows, columns)
        require(same_dims(values.dims, rows.dims) and x.ndim == 2, "there must be a value for each entry, and a matrix")
        require(offsets is None or same_dims(require_kind(offsets, "i").dims, (count + 1,)), "each row needs an offset")
        return Spec((count, x.dims[1]), same_dtype(require_kind(values, "iufc"), x))

    def decompose(
        rows: Tensor, columns: Tensor, values: Tensor, x: Tensor, offsets: Tensor | None = None, *, count: Dim
    ) -> Tensor:
        wide = dtypes.widened(x.dtype)
        terms = cast(_rows_of(x, columns), wide) * unsqueeze(cast(values, wide), 1)
        sums = scatter(filled((count, x.dims[1]), 0, wide), cast(rows, dtypes.int64), terms, axis=0, add=True)
        return cast(sums, x.dtype)


@primitive
class sampled_product:
    """The elements of `x @ y.T` at the entries, which are in range."""

    vjp = (
        None,
        None,
        lambda grad, rows, columns, x_spec, y: sparse_product(rows, columns, grad, _conjugate(y), count=x_spec.dims[0]),
        lambda grad, rows, columns, x, y_spec: sparse_product(columns, rows, grad, _conjugate(x), count=y_spec.dims[0]),
    )

    def infer(rows: Spec, columns: Spec, x: Spec, y: Spec) -> Spec:
        _require_entries(rows, columns)
        require(x.ndim == 2 and same_dims(x.dims[1:], y.dims[1:]), "the matrices must have rows of one length")
        return Spec(rows.dims, same_dtype(require_kind(x, "iufc"), y))

    def decompose(rows: Tensor, columns: Tensor, x: Tensor, y: Tensor) -> Tensor:
        return reduce_sum(_rows_of(x, rows) * _rows_of(y, columns), 1)


@primitive
class compressed_rows:
    """Checks the offsets and the columns of CSR matrices, and gives each entry's row, counted through all of them.

    `offsets` has a row for each matrix, which starts from zero. Within a matrix's row the columns must rise.
    """

    differentiable = False
    checks_values = True

    def infer(offsets: Spec, columns: Spec, *, width: Dim) -> Spec:
        fits = require_kind(offsets, "iu").ndim == 2 and not sym.less(offsets.dims[1], 1)
        require(
            fits and require_kind(columns, "iu").ndim == 1, "there must be rows of offsets, and a vector of columns"
        )
        return Spec(columns.dims, dtypes.int64)

    def reference(offsets: np.ndarray, columns: np.ndarray, *, width: int) -> np.ndarray:
        offsets = offsets.astype(np.int64)
        counts = np.diff(offsets).ravel()
        if offsets[:, 0].any() or (counts < 0).any() or (offsets < 0).any():
            raise ValueError("sparse_csr_tensor: crows must start at 0 for each matrix, and be sorted")
        if (total := sum(offsets[:, -1].tolist())) != columns.size:
            raise ValueError(f"sparse_csr_tensor: crows counts {total} entries, but cols has {columns.size}")
        if columns.size and not 0 <= columns.min() <= columns.max() < width:
            wrong = columns[(columns < 0) | (columns >= width)][0]
            raise IndexOutOfRangeError(f"sparse_csr_tensor: column {wrong} is outside the range [0, {width})")
        rows = np.repeat(np.arange(counts.size, dtype=np.int64), counts)
        unsorted = (columns[1:] <= columns[:-1]) & (rows[1:] == rows[:-1])
        if unsorted.any():
            row = rows[unsorted.argmax()] % (offsets.shape[1] - 1)
            raise ValueError(f"sparse_csr_tensor: the cols of row {row} must be sorted, and must not repeat")
        return rows
