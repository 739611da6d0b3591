"""The members of a dense `Tensor` that concern sparse ones. `paddle.sparse` is loaded when one is first made."""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn

import paddle
from oarlock.core.tensor import Tensor
from paddle.tensor._publish import method

if TYPE_CHECKING:
    from paddle.sparse.tensor import SparseTensor


class Sparse:
    """The base of `paddle.sparse.SparseTensor`, by which one is known without loading that module."""


@method
def to_sparse_coo(self: Tensor, sparse_dim: int) -> SparseTensor:
    """The slices behind the first `sparse_dim` axes that are not all zero, as a COO tensor."""
    return paddle.sparse.creation.from_dense(self, sparse_dim)  # type: ignore[attr-defined]


@method
def to_sparse_csr(self: Tensor) -> SparseTensor:
    """The elements of a matrix or a batch of them that are not zero, as a CSR tensor."""
    return to_sparse_coo(self, self.ndim).to_sparse_csr()


class _DenseError(TypeError, NotImplementedError):
    """Paddle raises one base or the other, depending on the member."""


def _refuse(member: str) -> NoReturn:
    raise _DenseError(f"{member} needs a sparse tensor, and this one is dense; see to_sparse_coo and to_sparse_csr")


@method
def values(self: Tensor) -> Tensor:
    """A sparse tensor's stored values."""
    _refuse("values")


@method
def indices(self: Tensor) -> Tensor:
    """A COO tensor's coordinates."""
    _refuse("indices")


@method
def crows(self: Tensor) -> Tensor:
    """Where each row of a CSR tensor starts."""
    _refuse("crows")


@method
def cols(self: Tensor) -> Tensor:
    """A CSR tensor's columns."""
    _refuse("cols")


@method
def nnz(self: Tensor) -> int:
    """The number of a sparse tensor's entries."""
    _refuse("nnz")


@method
def coalesce(self: Tensor, name: str | None = None) -> Tensor:
    """A COO tensor with its entries sorted, and repeated ones summed."""
    _refuse("coalesce")


@method
def is_coalesced(self: Tensor) -> bool:
    """Whether a COO tensor's entries are known to be sorted, without repeats."""
    _refuse("is_coalesced")
