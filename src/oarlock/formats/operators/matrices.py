"""Factorisations of matrices."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.table import operator
from oarlock.ops import matrices


@operator("cholesky", "cholesky")
def cholesky(x: Tensor, *, upper: bool = False) -> Tensor:
    lower = matrices.cholesky(x)
    return ops.conj(ops.swap_last(lower)) if upper else lower


@operator("slogdet", "slogdeterminant(Input)")
def slogdet(x: Tensor) -> Tensor:
    logarithm, sign = matrices.slogdet(x)
    return ops.stack([sign, ops.cast(logarithm, sign.dtype)], 0)


@operator("eig", "eig(X) Eigenvalues Eigenvectors")
def eig(x: Tensor) -> Any:
    return matrices.eig(x)


@operator("eigh", "eigh(X) Eigenvalues Eigenvectors")
def eigh(x: Tensor, *, UPLO: str = "L") -> Any:
    return matrices.eigh(x, upper=UPLO == "U")


@operator("svd", "svd(X) U S VH")
def svd(x: Tensor, *, full_matrices: bool = False) -> Any:
    return matrices.svd(x, full=bool(full_matrices))


@operator("qr", "qr(X) Q R")
def qr(x: Tensor, *, mode: str = "reduced") -> Any:
    return matrices.qr(x, full=mode == "complete")


@operator("lu", "lu(X, pivot=pivots) Out Pivots Infos")
def lu(x: Tensor, *, pivot: bool = True) -> Any:
    return matrices.lu(x, pivot=bool(pivot))
