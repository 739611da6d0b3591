# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle as _paddle
import typing as _t

from paddle import Size as Size
class Sparse:
    """The base of `paddle.sparse.SparseTensor`, by which one is known without loading that module."""
from paddle import broadcast_shape as broadcast_shape
from paddle import broadcast_shapes as broadcast_shapes
from paddle import check_shape as check_shape
def default_float() -> _paddle.dtype: ...
from paddle.fft import dtype_or as dtype_or
from paddle import finfo as finfo
from paddle import get_default_dtype as get_default_dtype
from paddle import iinfo as iinfo
from paddle import is_complex as is_complex
from paddle import is_empty as is_empty
from paddle import is_floating_point as is_floating_point
from paddle import is_integer as is_integer
from paddle import is_tensor as is_tensor
from paddle import numel as numel
from paddle import rank as rank
from paddle import set_default_dtype as set_default_dtype
from paddle import shape as shape
