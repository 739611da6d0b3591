# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

FUNCTIONS: _t.Any
from paddle import cholesky as cholesky
from paddle.linalg import cholesky_inverse as cholesky_inverse
from paddle.linalg import cholesky_solve as cholesky_solve
from paddle.linalg import cond as cond
from paddle.linalg import corrcoef as corrcoef
from paddle.linalg import cov as cov
from paddle.linalg import det as det
from paddle.linalg import eig as eig
from paddle.linalg import eigh as eigh
from paddle.linalg import eigvals as eigvals
from paddle import eigvalsh as eigvalsh
from paddle.linalg import fp8_fp8_half_gemm_fused as fp8_fp8_half_gemm_fused
from paddle.linalg import householder_product as householder_product
from paddle import inverse as inverse
from paddle.linalg import lstsq as lstsq
from paddle.linalg import lu as lu
from paddle.linalg import lu_solve as lu_solve
from paddle.linalg import lu_unpack as lu_unpack
from paddle.linalg import matrix_exp as matrix_exp
from paddle.linalg import matrix_norm as matrix_norm
from paddle.linalg import matrix_power as matrix_power
from paddle.linalg import matrix_rank as matrix_rank
from paddle.linalg import ormqr as ormqr
from paddle.linalg import pca_lowrank as pca_lowrank
from paddle.linalg import pinv as pinv
from paddle.linalg import qr as qr
from paddle import randn as randn
from paddle.linalg import slogdet as slogdet
from paddle.linalg import solve as solve
from paddle.linalg import svd as svd
from paddle.linalg import svd_lowrank as svd_lowrank
from paddle.linalg import svdvals as svdvals
from paddle.linalg import triangular_solve as triangular_solve
