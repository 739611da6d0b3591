"""Sparse tensors, in COO and CSR form. Time and memory follow the stored values, and not the dense size."""

from paddle._lazy import lazy_names
from paddle.sparse.binary import add, divide, is_same_shape, multiply, subtract
from paddle.sparse.creation import mask_as, sparse_coo_tensor, sparse_csr_tensor
from paddle.sparse.manipulation import coalesce, reshape, slice, sum, transpose
from paddle.sparse.products import addmm, masked_matmul, matmul, mv, pca_lowrank
from paddle.sparse.tensor import SparseTensor
from paddle.sparse.unary import (
    abs,
    asin,
    asinh,
    atan,
    atanh,
    cast,
    deg2rad,
    expm1,
    isnan,
    log1p,
    neg,
    pow,
    rad2deg,
    sin,
    sinh,
    sqrt,
    square,
    tan,
    tanh,
)

__all__ = [
    "SparseTensor",
    "abs",
    "add",
    "addmm",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "cast",
    "coalesce",
    "deg2rad",
    "divide",
    "expm1",
    "is_same_shape",
    "isnan",
    "log1p",
    "mask_as",
    "masked_matmul",
    "matmul",
    "multiply",
    "mv",
    "neg",
    "pca_lowrank",
    "pow",
    "rad2deg",
    "reshape",
    "sin",
    "sinh",
    "slice",
    "sparse_coo_tensor",
    "sparse_csr_tensor",
    "sqrt",
    "square",
    "subtract",
    "sum",
    "tan",
    "tanh",
    "transpose",
]
__getattr__ = lazy_names(__name__, {})
