# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import typing as _t

from paddle.tensor.creation import as_operand as as_operand
from paddle.tensor.creation import as_shape as as_shape
from paddle import broadcast_tensors as broadcast_tensors
from paddle import chunk as chunk
from paddle import column_stack as column_stack
from paddle import concat as concat
from paddle import crop as crop
from paddle import dsplit as dsplit
from paddle import dstack as dstack
from paddle import expand as expand
from paddle import expand_as as expand_as
from paddle import flatten as flatten
from paddle import flip as flip
from paddle import hsplit as hsplit
from paddle import hstack as hstack
from paddle.fft import listed_axes as listed_axes
from paddle import matrix_transpose as matrix_transpose
from paddle import moveaxis as moveaxis
from paddle import narrow as narrow
from paddle import permute as permute
from paddle import ravel as ravel
def region(function: _b.str, x: _paddle.Tensor, axes: _t.Any, *bounds: _t.Any) -> _t.Any:
    """The subscript for starts, ends and perhaps strides along some axes."""
def repeat(x: _paddle.Tensor, repeats: _t.Any) -> _paddle.Tensor:
    """Whole copies of this tensor side by side, so many along each axis."""
from paddle import repeat_interleave as repeat_interleave
from paddle import reshape as reshape
from paddle import roll as roll
from paddle import rot90 as rot90
from paddle import slice as slice
from paddle import split as split
def split_with_sizes(x: _paddle.Tensor, split_sizes: _t.Any, dim: _b.int = 0, name: _t.Any = None) -> _b.list[_paddle.Tensor]:
    """Pieces of the given sizes along an axis."""
from paddle import squeeze as squeeze
from paddle import stack as stack
from paddle import strided_slice as strided_slice
from paddle import t as t
from paddle import tensor_split as tensor_split
def tensors_in(function: _b.str, xs: _t.Any) -> _abc.Sequence[_paddle.Tensor]: ...
from paddle import tile as tile
from paddle import transpose as transpose
from paddle import unbind as unbind
from paddle import unflatten as unflatten
from paddle import unsqueeze as unsqueeze
from paddle import unstack as unstack
from paddle import vsplit as vsplit
from paddle import vstack as vstack
