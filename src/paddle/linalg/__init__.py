"""Linear algebra."""

from paddle.tensor.linalg import (
    cholesky,
    cholesky_inverse,
    cholesky_solve,
    cond,
    corrcoef,
    cov,
    det,
    eig,
    eigh,
    eigvals,
    eigvalsh,
    fp8_fp8_half_gemm_fused,
    householder_product,
    lstsq,
    lu,
    lu_solve,
    lu_unpack,
    matrix_exp,
    matrix_power,
    matrix_rank,
    ormqr,
    pca_lowrank,
    pinv,
    qr,
    slogdet,
    solve,
    svd,
    svd_lowrank,
    svdvals,
    triangular_solve,
)
from paddle.tensor.linalg import inverse as inv
from paddle.tensor.manipulation import matrix_transpose
from paddle.tensor.norms import matrix_norm, norm, vector_norm
from paddle.tensor.patterns import diagonal
from paddle.tensor.products import cross, matmul, multi_dot, vecdot
