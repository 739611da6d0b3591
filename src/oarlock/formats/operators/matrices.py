"""Factorisations of matrices, and solvers."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import number
from oarlock.formats.operators.table import operator
from oarlock.ops import matrices
from oarlock.ops.composite import products, solving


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


operator("eigvals", "eigvals")(lambda x: matrices.eig(x)[0])
operator("svdvals")(lambda x: matrices.svd(x, full=False)[1])
operator("multi_dot", "multi_dot(X*)")(products.chain_product)


@operator("slogdet_v2")
def sign_and_logarithm(x: Tensor) -> Any:
    return matrices.slogdet(x)[::-1]


@operator("eigvalsh", "eigvalsh(X, uplo=UPLO) Eigenvalues Eigenvectors")
def eigvalsh(x: Tensor, *, uplo: str = "L") -> Any:
    return eigh(x, UPLO=uplo)


@operator("triangular_solve", "triangular_solve(X, Y)")
def triangular_solve(
    x: Tensor, y: Tensor, *, upper: bool = True, transpose: bool = False, unitriangular: bool = False
) -> Tensor:
    return solving.triangular_solve(x, y, upper, transpose, unitriangular)


@operator("cholesky_solve", "cholesky_solve(X, Y)")
def cholesky_solve(x: Tensor, y: Tensor, *, upper: bool = False) -> Tensor:
    return solving.cholesky_solve(x, y, upper)


@operator("lu_unpack", "lu_unpack(X, Pivots) Pmat L U", harmless="unpack_ludata unpack_pivots")
def lu_unpack(x: Tensor, pivots: Tensor) -> Any:
    return solving.lu_permutation(x, pivots), *solving.lu_factors(x)


@operator("lu_solve")
def lu_solve(b: Tensor, lu: Tensor, pivots: Tensor, *, trans: str) -> Tensor:
    return solving.lu_solve(b, lu, pivots, trans)


@operator("lstsq", "lstsq(X, Y, rcond) Solution Residuals Rank SingularValues")
def lstsq(x: Tensor, y: Tensor, rcond: Any = 0.0, *, driver: str = "gels") -> Any:
    return solving.least_squares(x, y, number(rcond), driver)


@operator("matrix_power", "matrix_power")
def matrix_power(x: Tensor, *, n: int) -> Tensor:
    return solving.matrix_power(x, n)


@operator("matrix_rank matrix_rank_tol")
def matrix_rank(x: Tensor, tol: Any = 0.0, *, use_default_tol: bool = True, hermitian: bool = False) -> Tensor:
    return solving.matrix_rank(x, hermitian, None if use_default_tol else tol)


@operator("", "matrix_rank(X, TolTensor|tol)")
def narrow_rank(x: Tensor, tol: Any = 0.0, *, use_default_tol: bool = True, hermitian: bool = False) -> Tensor:
    return ops.cast(matrix_rank(x, tol, use_default_tol=use_default_tol, hermitian=hermitian), dtypes.int32)


@operator("matrix_rank_atol_rtol")
def rank_within(x: Tensor, atol: Tensor, rtol: Tensor | None = None, *, hermitian: bool) -> Tensor:
    """Without `rtol`, a matrix whose `atol` is zero has the default tolerance."""
    rank = solving.matrix_rank(x, hermitian, atol, rtol)
    return rank if rtol is not None else ops.where(atol > 0, rank, solving.matrix_rank(x, hermitian))
