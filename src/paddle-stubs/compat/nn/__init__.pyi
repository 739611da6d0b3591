# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.compat.nn import functional as functional
from paddle.compat.nn import layers as layers
from paddle.compat.nn import transformer as transformer
import builtins as _b
import paddle as _paddle
import paddle.compat.nn as _paddle_compat_nn
import paddle.nn as _paddle_nn
import typing as _t

class AvgPool1D(_paddle_nn.Layer):
    """The mean of each window of a sequence. By default, padding counts towards it."""
    def __init__(self, kernel_size: _t.Any, stride: _t.Any = None, padding: _t.Any = 0, ceil_mode: _b.bool = False, count_include_pad: _b.bool = True, divisor_override: _b.int | None = None) -> None: ...
    def forward(self, input: _paddle.Tensor) -> _paddle.Tensor: ...
    ceil_mode: _t.Any
    count_include_pad: _t.Any
    divisor_override: _t.Any
    kernel_size: _t.Any
    padding: _t.Any
    stride: _t.Any
AvgPool1d = _paddle_compat_nn.AvgPool1D
class AvgPool2D(_paddle_nn.Layer):
    """The mean of each window of an image. By default, padding counts towards it."""
    def __init__(self, kernel_size: _t.Any, stride: _t.Any = None, padding: _t.Any = 0, ceil_mode: _b.bool = False, count_include_pad: _b.bool = True, divisor_override: _b.int | None = None) -> None: ...
    def forward(self, input: _paddle.Tensor) -> _paddle.Tensor: ...
    ceil_mode: _t.Any
    count_include_pad: _t.Any
    divisor_override: _t.Any
    kernel_size: _t.Any
    padding: _t.Any
    stride: _t.Any
AvgPool2d = _paddle_compat_nn.AvgPool2D
class AvgPool3D(_paddle_nn.Layer):
    """The mean of each window of a volume. By default, padding counts towards it."""
    def __init__(self, kernel_size: _t.Any, stride: _t.Any = None, padding: _t.Any = 0, ceil_mode: _b.bool = False, count_include_pad: _b.bool = True, divisor_override: _b.int | None = None) -> None: ...
    def forward(self, input: _paddle.Tensor) -> _paddle.Tensor: ...
    ceil_mode: _t.Any
    count_include_pad: _t.Any
    divisor_override: _t.Any
    kernel_size: _t.Any
    padding: _t.Any
    stride: _t.Any
AvgPool3d = _paddle_compat_nn.AvgPool3D
class Linear(_paddle_nn.Layer):
    """`input @ weight.T + bias`. Both start uniform within `1 / sqrt(in_features)`."""
    def __init__(self, in_features: _b.int, out_features: _b.int, bias: _b.bool = True, device: _t.Any = None, dtype: _t.Any = None) -> None: ...
    def reset_parameters(self) -> None:
        """Draws the weight and the bias again."""
    def forward(self, input: _paddle.Tensor) -> _paddle.Tensor: ...
    def extra_repr(self) -> _b.str: ...
    bias: _t.Any
    in_features: _t.Any
    out_features: _t.Any
    weight: _t.Any
class MultiheadAttention(_paddle_nn.Layer):
    """Attention over (length, batch, width), or (batch, length, width) if `batch_first`, or (length, width)."""
    def __init__(self, embed_dim: _b.int, num_heads: _b.int, dropout: _b.float = ..., bias: _b.bool = True, add_bias_kv: _b.bool = False, add_zero_attn: _b.bool = False, kdim: _b.int | None = None, vdim: _b.int | None = None, batch_first: _b.bool = False, device: _t.Any = None, dtype: _t.Any = None) -> None: ...
    def forward(self, query: _paddle.Tensor, key: _paddle.Tensor, value: _paddle.Tensor, key_padding_mask: _paddle.Tensor | None = None, need_weights: _b.bool = True, attn_mask: _paddle.Tensor | None = None, average_attn_weights: _b.bool = True, is_causal: _b.bool = False) -> _b.tuple[_paddle.Tensor, _paddle.Tensor | None]:
        """The output, and the weights if they are needed. A boolean mask says what is hidden; another is added."""
    add_zero_attn: _t.Any
    batch_first: _t.Any
    bias_k: _t.Any
    bias_v: _t.Any
    dropout: _t.Any
    embed_dim: _t.Any
    head_dim: _t.Any
    kdim: _t.Any
    num_heads: _t.Any
    out_proj: _t.Any
    vdim: _t.Any
class Softmax(_paddle_nn.Layer):
    """Applies `paddle.softmax`."""
    def __init__(self, dim: _b.int | None = None) -> None: ...
    def forward(self, input: _paddle.Tensor) -> _paddle.Tensor: ...
    dim: _t.Any
class Unfold(_paddle_nn.Layer):
    """Applies `functional.unfold`."""
    def __init__(self, kernel_size: _t.Any, dilation: _t.Any = 1, padding: _t.Any = 0, stride: _t.Any = 1) -> None: ...
    def forward(self, input: _paddle.Tensor) -> _paddle.Tensor: ...
    dilation: _t.Any
    kernel_size: _t.Any
    padding: _t.Any
    stride: _t.Any
