# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle as _paddle
import typing as _t

from paddle import conv1d as conv1d
from paddle.nn.functional import conv1d_transpose as conv1d_transpose
from paddle import conv2d as conv2d
from paddle.nn.functional import conv2d_transpose as conv2d_transpose
from paddle import conv3d as conv3d
from paddle.nn.functional import conv3d_transpose as conv3d_transpose
def convolve(rank: _b.int, x: _paddle.Tensor, weight: _paddle.Tensor, bias: _paddle.Tensor | None, stride: _t.Any, padding: _t.Any, dilation: _t.Any, groups: _b.int, data_format: _b.str, growth: _b.tuple[_t.Any, _t.Any] | None = None) -> _paddle.Tensor:
    """A convolution, which is transposed if `growth`, its output padding and output size, is given."""
