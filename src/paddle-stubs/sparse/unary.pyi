# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.sparse as _paddle_sparse
import typing as _t

from paddle.sparse import SparseTensor as SparseTensor
from paddle.sparse import abs as abs
from paddle.sparse import asin as asin
from paddle.sparse import asinh as asinh
from paddle.sparse import atan as atan
from paddle.sparse import atanh as atanh
from paddle.sparse import cast as cast
from paddle.sparse.binary import checked_sparse as checked_sparse
from paddle.sparse import deg2rad as deg2rad
from paddle.sparse import expm1 as expm1
from paddle.sparse import isnan as isnan
from paddle.sparse import log1p as log1p
def mapped(function: _abc.Callable[..., _paddle.Tensor], x: _paddle_sparse.SparseTensor, *args: _t.Any) -> _paddle_sparse.SparseTensor:
    """`function` of the stored values. Repeated entries are summed first, since they stand for one element."""
from paddle.sparse import neg as neg
from paddle.sparse import pow as pow
from paddle.sparse import rad2deg as rad2deg
from paddle.sparse import sin as sin
from paddle.sparse import sinh as sinh
from paddle.sparse import sqrt as sqrt
from paddle.sparse import square as square
from paddle.sparse import tan as tan
from paddle.sparse import tanh as tanh
