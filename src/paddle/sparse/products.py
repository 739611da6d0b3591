"""Matrix products with sparse operands."""

from __future__ import annotations

import math
from typing import Any

import paddle
from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core.dims import Dims
from oarlock.core.spec import same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.composite.sparse import keys_of, ranges, take
from oarlock.ops.sorting import searchsorted
from oarlock.ops.sparse import sampled_product, sparse_product
from paddle._arguments import checked_tensor
from paddle.sparse.binary import add
from paddle.sparse.manipulation import transpose
from paddle.sparse.tensor import SparseTensor, checked_sparse


def _product_dims(function: str, x: Dims, y: Dims, may_share: bool = False) -> Dims:
    """With `may_share`, one matrix `y` may serve a whole batch."""
    has_batch = same_dims(x[:-2], y[:-2]) or (may_share and len(y) == 2)
    if min(len(x), len(y)) < 2 or not has_batch or sym.differ(x[-1], y[-2]):
        raise ValueError(f"sparse.{function}: matrices of the shapes {list(x)} and {list(y)} can't be multiplied")
    return (*x[:-1], y[-1])


def _entries(x: SparseTensor, is_shared: bool = False) -> tuple[Tensor, Tensor]:
    """The rows and columns of a batch's matrices when they are laid along a diagonal, or if `is_shared` stacked."""
    if x.ndim == 2:
        return x._indices[0], x._indices[1]
    *batch, rows, columns = x._coordinates()
    columns = columns if is_shared else keys_of([*batch, columns], (*x._dims[:-2], x._dims[-1]))
    return keys_of([*batch, rows], x._dims[:-1]), columns


def _stacked(matrices: Tensor) -> Tensor:
    return ops.reshape(matrices, (math.prod(matrices.dims[:-1]), matrices.dims[-1]))


def _swapped(x: SparseTensor) -> SparseTensor:
    """The transposed matrices, as COO, which needs no sorting."""
    return transpose(x.to_sparse_coo(x.ndim), [*range(x.ndim - 2), -1, -2])


def _times_dense(x: SparseTensor, y: Tensor) -> Tensor:
    dims, x = _product_dims("matmul", x._dims, y.dims, may_share=True), x._spread(x.ndim)
    offsets = () if x._offsets is None else (x._offsets,)
    operands = *_entries(x, y.ndim == 2), x._values, _stacked(y), *offsets
    return ops.reshape(sparse_product(*operands, count=math.prod(dims[:-1])), dims)


def _times_sparse(x: SparseTensor, y: SparseTensor) -> SparseTensor:
    """Pairs each entry of `x` with the row of `y` that its column names, and sums the pairs that meet."""
    dims, x, y = _product_dims("matmul", x._dims, y._dims), x._spread(x.ndim), y._spread(y.ndim).coalesce()
    (*outer, inner), (*rows, columns) = x._coordinates(), y._coordinates()
    known, wanted = keys_of(rows, y._dims[:-1]), keys_of([*outer[:-1], inner], y._dims[:-1])
    starts, stops = (searchsorted(known, wanted, right=right) for right in (False, True))
    left, right = ranges(starts, stops - starts)
    coordinates = [*[take(each, left) for each in outer], take(columns, right)]
    terms = take(x._values, left) * take(y._values, right)
    return x._of(coordinates, terms, dims, x._index_dtype, False).coalesce()._in_form_of(x)


def matmul(x: SparseTensor | Tensor, y: SparseTensor | Tensor, name: str | None = None) -> Any:
    """`x @ y` for matrices or batches of them. The result is sparse, in the form of `x`, if both are, and else dense.

    A CSR `x` with a dense `y` is the quickest. Gradients reach the stored values and the dense operand.
    """
    if isinstance(x, SparseTensor):
        is_sparse = isinstance(y, SparseTensor)
        return _times_sparse(x, y) if is_sparse else _times_dense(x, checked_tensor("sparse.matmul", y, "y"))  # type: ignore[arg-type]
    y = checked_sparse("matmul", y, "x or y")
    dims = _product_dims("matmul", checked_tensor("sparse.matmul", x).dims, y._dims, may_share=True)
    return ops.reshape(_times_dense(_swapped(y), (_stacked(x) if y.ndim == 2 else x).mT).mT, dims).contiguous()


def mv(x: SparseTensor, vec: Tensor, name: str | None = None) -> Tensor:
    """The product of a sparse matrix with a dense vector."""
    if checked_sparse("mv", x).ndim != 2 or checked_tensor("sparse.mv", vec, "vec").ndim != 1:
        raise ValueError(f"sparse.mv takes a matrix and a vector, not the shapes {list(x.shape)} and {list(vec.shape)}")
    return ops.squeeze(_times_dense(x, ops.unsqueeze(vec, 1)), 1)


def addmm(
    input: SparseTensor | Tensor,
    x: SparseTensor,
    y: SparseTensor | Tensor,
    beta: float = 1.0,
    alpha: float = 1.0,
    name: str | None = None,
) -> Any:
    """`beta * input + alpha * (x @ y)`, which is sparse if all three are."""
    first, second = input * beta, matmul(x, y) * alpha
    if isinstance(first, SparseTensor):
        return add(first, second)
    return first + second.to_dense()


def masked_matmul(x: Tensor, y: Tensor, mask: SparseTensor, name: str | None = None) -> SparseTensor:
    """The product of two dense matrices or batches, computed only at the entries of `mask`."""
    dims = _product_dims(
        "masked_matmul", checked_tensor("masked_matmul", x).dims, checked_tensor("masked_matmul", y, "y").dims
    )
    if not same_dims(dims, checked_sparse("masked_matmul", mask, "mask")._dims):
        raise ValueError(
            f"sparse.masked_matmul: the product's shape is {list(dims)}, and the mask's {list(mask.shape)}"
        )
    mask = mask._spread(mask.ndim)._distinct()
    return mask._with_values(sampled_product(*_entries(mask), _stacked(x), _stacked(y.mT)))


def pca_lowrank(
    x: SparseTensor, q: int | None = None, center: bool = True, niter: int = 2, name: str | None = None
) -> tuple[Tensor, Tensor, Tensor]:
    """Dense `u`, `s` and `v` of rank `q` that approximate a sparse matrix, less its mean row with `center`.

    They are found from a random projection, refined in `niter` rounds. The centred matrix is never made.
    """
    if checked_sparse("pca_lowrank", x).ndim != 2:
        raise ValueError(f"sparse.pca_lowrank takes a matrix, not the shape {list(x.shape)}")
    (rows, columns), swapped = x.shape, _swapped(x)
    rank = min(6, rows, columns) if q is None else q
    if not 0 <= rank <= min(rows, columns) or niter < 0:
        raise ValueError(
            f"sparse.pca_lowrank: a rank of {rank} in {niter} rounds does not fit the shape {list(x.shape)}"
        )
    mean = _times_dense(swapped, paddle.full([rows, 1], 1 / rows if center else 0, x.dtype))

    def range_of(directions: Tensor) -> Tensor:
        return paddle.linalg.qr(_times_dense(x, directions) - mean.T @ directions)[0]

    def projected(basis: Tensor) -> Tensor:
        return _times_dense(swapped, basis) - mean * basis.sum(0)

    basis = range_of(paddle.randn([columns, rank], x.dtype))
    for _ in range(niter):
        basis = range_of(paddle.linalg.qr(projected(basis))[0])
    right, values, left = paddle.linalg.svd(projected(basis))
    return basis @ left.T, values, right
