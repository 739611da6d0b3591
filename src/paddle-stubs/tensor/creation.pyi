# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import numpy as _np
import paddle as _paddle
import typing as _t

from paddle import arange as arange
def as_operand(data: _t.Any, dtype: _paddle.dtype | None = None) -> _paddle.Tensor:
    """A tensor as it is, or other data as a tensor; in `dtype`, if one is given."""
def as_shape(shape: _t.Any) -> _t.Any:
    """The sizes of a shape, which may be one bare size."""
from paddle import as_tensor as as_tensor
from paddle import asarray as asarray
from paddle import assign as assign
from paddle import clone as clone
from paddle import create_tensor as create_tensor
from paddle.tensor.attribute import default_float as default_float
from paddle.fft import dtype_or as dtype_or
from paddle import empty as empty
from paddle import empty_like as empty_like
from paddle import eye as eye
def from_array(array: _np.ndarray) -> _np.ndarray:
    """An array as tensors hold it. Paddle's arrays of uint16 are the bits of bfloat16."""
from paddle import from_numpy as from_numpy
from paddle import full as full
from paddle import full_like as full_like
from paddle import linspace as linspace
from paddle import logspace as logspace
from paddle import meshgrid as meshgrid
def moved(x: _paddle.Tensor, device: _t.Any) -> _paddle.Tensor:
    """`x` itself if it is on `device` already, or else a copy that gradients flow through."""
def new_full(x: _paddle.Tensor, size: _t.Any, fill_value: _t.Any, name: _t.Any = None, *, dtype: _t.Any = None, device: _t.Any = None, requires_grad: _b.bool = False, pin_memory: _b.bool = False) -> _paddle.Tensor:
    """`full`, in this tensor's type."""
from paddle import ones as ones
from paddle import ones_like as ones_like
from paddle.fft import placed as placed
from paddle import range as range
from paddle import to_tensor as to_tensor
from paddle import tril as tril
from paddle import tril_indices as tril_indices
from paddle import triu as triu
from paddle import triu_indices as triu_indices
from paddle import vander as vander
from paddle import zeros as zeros
from paddle import zeros_like as zeros_like
