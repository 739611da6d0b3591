"""Factorisations, solvers and other functions of matrices. This file is loaded on first use."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops import complexes, matrices
from oarlock.ops.composite import arranging, ranges, solving
from oarlock.ops.matrices import adjoint
from paddle._arguments import ArgumentError, checked_choice
from paddle.tensor._publish import FUNCTIONS, api
from paddle.tensor.norms import matrix_norm
from paddle.tensor.random import randn


def _require_matrix(function: str, x: Tensor, square: bool = False) -> None:
    if x.ndim < 2 or (square and sym.differ(*x.dims[-2:])):
        raise ArgumentError(f"{function} takes {'square ' * square}matrices, not {x.spec}")


@api()
def inverse(x: Tensor) -> Tensor:
    """The inverse of each matrix."""
    return matrices.inverse(x)


@api(method=False)
def det(x: Tensor) -> Tensor:
    """The determinant."""
    return matrices.det(x)


@api()
def slogdet(x: Tensor) -> Tensor:
    """The determinant's sign and the logarithm of its absolute value, stacked along a new first axis."""
    logarithm, sign = matrices.slogdet(x)
    return ops.stack([sign, ops.cast(logarithm, sign.dtype)], 0)


@api(out=True)
def solve(x: Tensor, y: Tensor, left: bool = True) -> Tensor:
    """The solution of `x @ out = y`, or without `left` of `out @ x = y`."""
    if y.ndim == 1 or (y.ndim == x.ndim - 1 and y.dims == x.dims[:-1]):
        return matrices.solve(x if left else x.mT, y.unsqueeze(-1)).squeeze(-1)
    return matrices.solve(x, y) if left else matrices.solve(x.mT, y.mT).mT


@api(method=False)
def triangular_solve(
    x: Tensor, y: Tensor, upper: bool = True, transpose: bool = False, unitriangular: bool = False
) -> Tensor:
    """The solution of `x @ out = y`, from one triangle of `x`, transposed or with ones on its diagonal if asked."""
    return solving.triangular_solve(x, y, upper, transpose, unitriangular)


@api()
def cholesky(x: Tensor, upper: bool = False) -> Tensor:
    """The lower, or upper, triangular factor of a positive definite matrix."""
    _require_matrix("cholesky", x)
    return adjoint(matrices.cholesky(adjoint(x))) if upper else matrices.cholesky(x)


@api()
def cholesky_solve(x: Tensor, y: Tensor, upper: bool = False) -> Tensor:
    """The solution of `a @ out = x`, given the Cholesky factor `y` of `a`."""
    return solving.cholesky_solve(x, y, upper)


@api()
def cholesky_inverse(x: Tensor, upper: bool = False) -> Tensor:
    """The inverse of a matrix, given its Cholesky factor."""
    _require_matrix("cholesky_inverse", x, square=True)
    undo = matrices.inverse(x)
    return undo @ adjoint(undo) if upper else adjoint(undo) @ undo


@api(out=True, method=False)
def svd(x: Tensor, full_matrices: bool = False) -> tuple[Tensor, Tensor, Tensor]:
    """`u`, `s` and `vh`, with `x = u @ diag(s) @ vh`."""
    return matrices.svd(x, full=bool(full_matrices))


@api(method=False)
def svdvals(x: Tensor) -> Tensor:
    """The singular values, largest first."""
    return svd(x)[1]


@api()
def qr(x: Tensor, mode: str = "reduced") -> Any:
    """`q` with orthonormal columns and a triangular `r`; `q` is square for "complete", and left out for "r"."""
    q, r = matrices.qr(x, full=checked_choice("qr", "mode", mode, ("reduced", "complete", "r")) == "complete")
    return r if mode == "r" else (q, r)


@api(method=False)
def eigh(x: Tensor, UPLO: str = "L") -> tuple[Tensor, Tensor]:
    """The rising eigenvalues and the eigenvectors of a Hermitian matrix, from its lower or upper triangle."""
    return matrices.eigh(x, upper=checked_choice("eigh", "UPLO", UPLO, ("L", "U")) == "U")


@api()
def eigvalsh(x: Tensor, UPLO: str = "L") -> Tensor:
    """The eigenvalues that `eigh` gives."""
    return eigh(x, UPLO)[0]


@api()
def eig(x: Tensor) -> tuple[Tensor, Tensor]:
    """The complex eigenvalues and right eigenvectors."""
    return matrices.eig(x)


@api()
def eigvals(x: Tensor) -> Tensor:
    """The complex eigenvalues."""
    return eig(x)[0]


@api()
def lu(x: Tensor, pivot: bool = True, get_infos: bool = False) -> tuple[Tensor, ...]:
    """Both LU factors in one matrix, the row swaps counted from one, and if asked the first zero pivot."""
    return matrices.lu(x, pivot=bool(pivot))[: 3 if get_infos else 2]


@api()
def lu_unpack(x: Tensor, y: Tensor, unpack_ludata: bool = True, unpack_pivots: bool = True) -> tuple[Any, Any, Any]:
    """`p`, `l` and `u` from what `lu` gave, such that their product is the matrix. What is not asked for is None."""
    _require_matrix("lu_unpack", x)
    permutation = solving.lu_permutation(x, y) if unpack_pivots else None
    return (permutation, *solving.lu_factors(x)) if unpack_ludata else (permutation, None, None)


@api(method=False)
def lu_solve(b: Tensor, lu: Tensor, pivots: Tensor, trans: str = "N") -> Tensor:
    """The solution of `a @ out = b` from the LU factors of `a`, which "T" transposes and "C" conjugates too."""
    _require_matrix("lu_solve", lu)
    return solving.lu_solve(b, lu, pivots, checked_choice("lu_solve", "trans", trans, ("N", "T", "C")))


@api(method=False)
def matrix_rank(x: Tensor, tol: Any = None, hermitian: bool = False, atol: Any = None, rtol: Any = None) -> Tensor:
    """The number of singular values above `tol`, or above both `atol` and `rtol` times the largest."""
    if tol is not None and (atol is not None or rtol is not None):
        raise ValueError("matrix_rank takes tol, or atol and rtol, not both")
    return solving.matrix_rank(x, hermitian, atol if tol is None else tol, rtol)


@api()
def pinv(x: Tensor, rcond: Any = 1e-15, hermitian: bool = False) -> Tensor:
    """The pseudo-inverse. Singular values below `rcond` times the largest count as zero."""
    if hermitian:
        values, left = eigh(x)
        right = left
    else:
        left, values, vh = svd(x)
        right = adjoint(vh)
    return (right * solving.inverted(values, solving.largest(values) * solving.per_matrix(rcond))) @ adjoint(left)


@api()
def lstsq(x: Tensor, y: Tensor, rcond: float | None = None, driver: str | None = None) -> tuple[Tensor, ...]:
    """The least-squares solution of least norm; and the residuals, rank and singular values that `driver` gives."""
    checked_choice("lstsq", "driver", driver, (None, "gels", "gelsy", "gelsd", "gelss"))
    _require_matrix("lstsq", y)
    return solving.least_squares(x, y, rcond, driver)


@api()
def cond(x: Tensor, p: Any = None) -> Tensor:
    """The condition number in a matrix norm; by default in the 2-norm."""
    if p not in (None, 2, -2):
        return matrix_norm(x, p) * matrix_norm(inverse(x), p)
    values = svdvals(x)
    return values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]


@api()
def matrix_power(x: Tensor, n: int) -> Tensor:
    """A square matrix multiplied by itself `n` times, or its inverse for a negative `n`."""
    _require_matrix("matrix_power", x, square=True)
    return solving.matrix_power(x, n)


@api(method=False)
def matrix_exp(x: Tensor) -> Tensor:
    """The matrix exponential."""
    return ops.exp(x) if x.ndim == 0 else matrices.matrix_exp(x)


def _reflected(function: str, x: Tensor, tau: Tensor, columns: Any) -> Tensor:
    """The first columns of the product of the Householder reflections below the diagonal of `x`."""
    _require_matrix(function, x)
    if tau.ndim != x.ndim - 1 or any(sym.less(side, tau.dims[-1]) for side in x.dims[-2:]):
        raise ArgumentError(f"{function}: {tau.spec} factors do not fit the reflections in {x.spec}")
    vectors = solving.triangle(x, False, True)
    out = arranging.expand(ranges.eye(x.dims[-2], columns, x.dtype), (*x.dims[:-1], columns))
    for at in reversed(range(tau.dims[-1])):
        vector = vectors[..., at : at + 1]
        out = out - (vector * tau[..., at, None, None]) @ (adjoint(vector) @ out)
    return out


@api()
def householder_product(x: Tensor, tau: Tensor) -> Tensor:
    """The `q` that the reflections in `x`, with the factors `tau`, stand for."""
    if x.ndim > 1 and sym.less(*x.dims[-2:]):
        raise ArgumentError(f"householder_product needs at least as many rows as columns, not {x.spec}")
    return _reflected("householder_product", x, tau, x.dims[-1] if x.ndim else 0)


@api()
def ormqr(x: Tensor, tau: Tensor, y: Tensor, left: bool = True, transpose: bool = False) -> Tensor:
    """`y` multiplied, from the left or the right, by the square `q` of `householder_product` or by its adjoint."""
    _require_matrix("ormqr", x)
    q = _reflected("ormqr", x, tau, x.dims[-2])
    q = adjoint(q) if transpose else q
    return q @ y if left else y @ q


@api()
def cov(x: Tensor, rowvar: bool = True, ddof: bool = True, fweights: Any = None, aweights: Any = None) -> Tensor:
    """The covariances of variables in rows, or in columns, with counts and weights for the observations."""
    if x.ndim not in (1, 2):
        raise ValueError(f"cov takes a vector or a matrix, not {x.spec}")
    rows = x.unsqueeze(0) if x.ndim == 1 else x if rowvar else x.T
    real = dtypes.real_part(x.dtype)
    counts, shares = (ops.full(rows.dims[1:], 1, real) if w is None else w.astype(real) for w in (fweights, aweights))
    if counts.ndim != 1 or shares.ndim != 1 or any(sym.differ(w.dims[0], rows.dims[1]) for w in (counts, shares)):
        raise ValueError(f"cov needs one weight for each of the {rows.dims[1]} observations")
    weights = counts * shares
    total = weights.sum()
    centred = rows - (rows * weights).sum(1, keepdim=True) / total
    divisor = total - (weights * shares).sum() / total * int(ddof)
    return ((centred * weights) @ adjoint(centred) / ops.maximum(divisor, 0)).squeeze()


@api()
def corrcoef(x: Tensor, rowvar: bool = True) -> Tensor:
    """The correlation coefficients of variables in rows, or in columns."""
    table = cov(x, rowvar)
    if table.ndim == 0:
        return table / table
    spread = ops.sqrt(complexes.real(table.diagonal()))
    out = table / spread / spread.unsqueeze(1)
    return out if out.dtype.is_complex else out.clip(-1, 1)


@api()
def svd_lowrank(x: Tensor, q: int | None = None, niter: int = 2, M: Any = None) -> tuple[Tensor, Tensor, Tensor]:
    """`u`, `s` and `v` of rank `q` that approximate `x - M`, found from a random projection."""
    _require_matrix("svd_lowrank", x)
    rank = min(6, *x.dims[-2:]) if q is None else q
    if not 0 <= rank <= min(x.dims[-2:]) or niter < 0:
        raise ValueError(f"svd_lowrank: a rank of {rank} in {niter} rounds does not fit {x.spec}")
    x = x if M is None else x - M
    basis = qr(x @ randn([x.dims[-1], rank], x.dtype))[0]
    for _ in range(niter):
        basis = qr(x @ qr(adjoint(x) @ basis)[0])[0]
    left, values, vh = svd(adjoint(basis) @ x)
    return basis @ left, values, adjoint(vh)


@api()
def pca_lowrank(x: Tensor, q: int | None = None, center: bool = True, niter: int = 2) -> tuple[Tensor, Tensor, Tensor]:
    """`svd_lowrank` of rows from which, with `center`, their mean is taken."""
    return svd_lowrank(x, q, niter, x.mean(-2, keepdim=True) if center else None)


@api(method=False)
def fp8_fp8_half_gemm_fused(
    x: Tensor,
    y: Tensor,
    transpose_x: bool = False,
    transpose_y: bool = False,
    bias: Tensor | None = None,
    scale: float = 1.0,
    output_dtype: str = "float16",
    act: str = "identity",
) -> Tensor:
    """`act(scale * x @ y + bias)` for 8-bit floats, summed in float32 and given in a 16-bit type."""
    checked_choice("fp8_fp8_half_gemm_fused", "output_dtype", output_dtype, ("float16", "bfloat16"))
    checked_choice("fp8_fp8_half_gemm_fused", "act", act, ("identity", "relu", "gelu"))
    out = x.float().matmul(y.float(), transpose_x, transpose_y) * scale
    out = out if bias is None else out + bias.float()
    return (ops.relu(out) if act == "relu" else ops.gelu(out, approximate=True) if act == "gelu" else out).astype(
        output_dtype
    )


def __getattr__(name: str) -> Any:
    """Paddle keeps its products and norms in this file too."""
    if name not in FUNCTIONS:
        raise AttributeError(f"Oarlock does not provide paddle.tensor.linalg.{name}")
    return FUNCTIONS[name]
