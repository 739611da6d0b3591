# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle as _paddle
import typing as _t

from paddle.nn import Conv1D as Conv1D
from paddle.nn import Conv1DTranspose as Conv1DTranspose
from paddle.nn import Conv2D as Conv2D
from paddle.nn import Conv2DTranspose as Conv2DTranspose
from paddle.nn import Conv3D as Conv3D
from paddle.nn import Conv3DTranspose as Conv3DTranspose
from paddle.nn import Layer as Layer
from paddle.nn.initializer import Normal as Normal
def convolve(rank: _b.int, x: _paddle.Tensor, weight: _paddle.Tensor, bias: _paddle.Tensor | None, stride: _t.Any, padding: _t.Any, dilation: _t.Any, groups: _b.int, data_format: _b.str, growth: _b.tuple[_t.Any, _t.Any] | None = None) -> _paddle.Tensor:
    """A convolution, which is transposed if `growth`, its output padding and output size, is given."""
