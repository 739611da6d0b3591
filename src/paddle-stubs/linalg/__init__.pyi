# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle as _paddle
import typing as _t

from paddle import cholesky as cholesky
def cholesky_inverse(x: _paddle.Tensor, upper: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
    """The inverse of a matrix, given its Cholesky factor."""
def cholesky_solve(x: _paddle.Tensor, y: _paddle.Tensor, upper: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
    """The solution of `a @ out = x`, given the Cholesky factor `y` of `a`."""
def cond(x: _paddle.Tensor, p: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
    """The condition number in a matrix norm; by default in the 2-norm."""
def corrcoef(x: _paddle.Tensor, rowvar: _b.bool = True, name: _t.Any = None) -> _paddle.Tensor:
    """The correlation coefficients of variables in rows, or in columns."""
def cov(x: _paddle.Tensor, rowvar: _b.bool = True, ddof: _b.bool = True, fweights: _t.Any = None, aweights: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
    """The covariances of variables in rows, or in columns, with counts and weights for the observations."""
from paddle import cross as cross
def det(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The determinant."""
from paddle import diagonal as diagonal
def eig(x: _paddle.Tensor, name: _t.Any = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
    """The complex eigenvalues and right eigenvectors."""
def eigh(x: _paddle.Tensor, UPLO: _b.str = 'L', name: _t.Any = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
    """The rising eigenvalues and the eigenvectors of a Hermitian matrix, from its lower or upper triangle."""
def eigvals(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The complex eigenvalues."""
from paddle import eigvalsh as eigvalsh
def fp8_fp8_half_gemm_fused(x: _paddle.Tensor, y: _paddle.Tensor, transpose_x: _b.bool = False, transpose_y: _b.bool = False, bias: _paddle.Tensor | None = None, scale: _b.float = ..., output_dtype: _b.str = 'float16', act: _b.str = 'identity', name: _t.Any = None) -> _paddle.Tensor:
    """`act(scale * x @ y + bias)` for 8-bit floats, summed in float32 and given in a 16-bit type."""
def householder_product(x: _paddle.Tensor, tau: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The `q` that the reflections in `x`, with the factors `tau`, stand for."""
inv = _paddle.inverse
def lstsq(x: _paddle.Tensor, y: _paddle.Tensor, rcond: _b.float | None = None, driver: _b.str | None = None, name: _t.Any = None) -> _b.tuple[_paddle.Tensor, ...]:
    """The least-squares solution of least norm; and the residuals, rank and singular values that `driver` gives."""
def lu(x: _paddle.Tensor, pivot: _b.bool = True, get_infos: _b.bool = False, name: _t.Any = None) -> _b.tuple[_paddle.Tensor, ...]:
    """Both LU factors in one matrix, the row swaps counted from one, and if asked the first zero pivot."""
def lu_solve(b: _paddle.Tensor, lu: _paddle.Tensor, pivots: _paddle.Tensor, trans: _b.str = 'N', name: _t.Any = None) -> _paddle.Tensor:
    """The solution of `a @ out = b` from the LU factors of `a`, which "T" transposes and "C" conjugates too."""
def lu_unpack(x: _paddle.Tensor, y: _paddle.Tensor, unpack_ludata: _b.bool = True, unpack_pivots: _b.bool = True, name: _t.Any = None) -> _b.tuple[_t.Any, _t.Any, _t.Any]:
    """`p`, `l` and `u` from what `lu` gave, such that their product is the matrix. What is not asked for is None."""
from paddle import matmul as matmul
def matrix_exp(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The matrix exponential."""
def matrix_norm(x: _paddle.Tensor, p: _t.Any = 'fro', axis: _t.Any = ..., keepdim: _b.bool = False, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """A norm of the matrices in two axes: "fro", "nuc", or that induced by the 1-, 2- or infinity-norm.

    A negative order takes the minimum where the positive one takes the maximum."""
def matrix_power(x: _paddle.Tensor, n: _b.int, name: _t.Any = None) -> _paddle.Tensor:
    """A square matrix multiplied by itself `n` times, or its inverse for a negative `n`."""
def matrix_rank(x: _paddle.Tensor, tol: _t.Any = None, hermitian: _b.bool = False, atol: _t.Any = None, rtol: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
    """The number of singular values above `tol`, or above both `atol` and `rtol` times the largest."""
from paddle import matrix_transpose as matrix_transpose
from paddle import multi_dot as multi_dot
from paddle import norm as norm
def ormqr(x: _paddle.Tensor, tau: _paddle.Tensor, y: _paddle.Tensor, left: _b.bool = True, transpose: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
    """`y` multiplied, from the left or the right, by the square `q` of `householder_product` or by its adjoint."""
def pca_lowrank(x: _paddle.Tensor, q: _b.int | None = None, center: _b.bool = True, niter: _b.int = 2, name: _t.Any = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor, _paddle.Tensor]:
    """`svd_lowrank` of rows from which, with `center`, their mean is taken."""
def pinv(x: _paddle.Tensor, rcond: _t.Any = ..., hermitian: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
    """The pseudo-inverse. Singular values below `rcond` times the largest count as zero."""
def qr(x: _paddle.Tensor, mode: _b.str = 'reduced', name: _t.Any = None) -> _t.Any:
    """`q` with orthonormal columns and a triangular `r`; `q` is square for "complete", and left out for "r"."""
def slogdet(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The determinant's sign and the logarithm of its absolute value, stacked along a new first axis."""
def solve(x: _paddle.Tensor, y: _paddle.Tensor, left: _b.bool = True, name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The solution of `x @ out = y`, or without `left` of `out @ x = y`."""
def svd(x: _paddle.Tensor, full_matrices: _b.bool = False, name: _t.Any = None, *, out: _t.Any = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor, _paddle.Tensor]:
    """`u`, `s` and `vh`, with `x = u @ diag(s) @ vh`."""
def svd_lowrank(x: _paddle.Tensor, q: _b.int | None = None, niter: _b.int = 2, M: _t.Any = None, name: _t.Any = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor, _paddle.Tensor]:
    """`u`, `s` and `v` of rank `q` that approximate `x - M`, found from a random projection."""
def svdvals(x: _paddle.Tensor, name: _t.Any = None) -> _paddle.Tensor:
    """The singular values, largest first."""
def triangular_solve(x: _paddle.Tensor, y: _paddle.Tensor, upper: _b.bool = True, transpose: _b.bool = False, unitriangular: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
    """The solution of `x @ out = y`, from one triangle of `x`, transposed or with ones on its diagonal if asked."""
from paddle import vecdot as vecdot
def vector_norm(x: _paddle.Tensor, p: _b.float = ..., axis: _t.Any = None, keepdim: _b.bool = False, name: _t.Any = None, *, dtype: _t.Any = None, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The p-norm of the elements along the axes, or of all of them."""
