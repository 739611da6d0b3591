# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.incubate.nn import blocks as blocks
from paddle.incubate.nn import functional as functional
from paddle.incubate.nn import layer as layer
from paddle.incubate.nn import loss as loss
from paddle.incubate.nn import transformer as transformer
import builtins as _b
import paddle as _paddle
import paddle.nn as _paddle_nn
import typing as _t

class FusedBiasDropoutResidualLayerNorm(_paddle_nn.Layer):
    """`layer_norm(residual + dropout(x + bias))`."""
    def __init__(self, embed_dim: _b.int, dropout_rate: _b.float = ..., weight_attr: _t.Any = None, bias_attr: _t.Any = None, epsilon: _b.float = ..., name: _b.str | None = None) -> None: ...
    def forward(self, x: _paddle.Tensor, residual: _paddle.Tensor) -> _paddle.Tensor: ...
    dropout_rate: _t.Any
    linear_bias: _t.Any
    ln_bias: _t.Any
    ln_scale: _t.Any
    name: _t.Any
class FusedDropoutAdd(_paddle_nn.Layer):
    """`dropout(x) + y`."""
    def __init__(self, p: _b.float = ..., mode: _b.str = 'upscale_in_train', name: _b.str | None = None) -> None: ...
    def forward(self, x: _paddle.Tensor, y: _paddle.Tensor) -> _paddle.Tensor: ...
    mode: _t.Any
    name: _t.Any
    p: _t.Any
class FusedFeedForward(_paddle_nn.Layer):
    """Applies `functional.fused_feedforward`."""
    def __init__(self, d_model: _b.int, dim_feedforward: _b.int, dropout_rate: _b.float = ..., epsilon: _b.float = ..., activation: _b.str = 'relu', act_dropout_rate: _b.float | None = None, normalize_before: _b.bool = False, linear1_weight_attr: _t.Any = None, linear1_bias_attr: _t.Any = None, linear2_weight_attr: _t.Any = None, linear2_bias_attr: _t.Any = None, ln1_scale_attr: _t.Any = None, ln1_bias_attr: _t.Any = None, ln2_scale_attr: _t.Any = None, ln2_bias_attr: _t.Any = None, nranks: _b.int = 1, ring_id: _b.int = -1, name: _b.str | None = None) -> None: ...
    def forward(self, src: _paddle.Tensor, cache: _t.Any = None) -> _paddle.Tensor: ...
    name: _t.Any
class FusedLinear(_paddle_nn.Layer):
    """`Linear`, with a weight of shape (out_features, in_features) if `transpose_weight`."""
    def __init__(self, in_features: _b.int, out_features: _b.int, weight_attr: _t.Any = None, bias_attr: _t.Any = None, transpose_weight: _b.bool = False, name: _b.str | None = None) -> None: ...
    def forward(self, input: _paddle.Tensor) -> _paddle.Tensor: ...
    bias: _t.Any
    name: _t.Any
    transpose_weight: _t.Any
    weight: _t.Any
class FusedMultiHeadAttention(_paddle_nn.Layer):
    """Applies `functional.fused_multi_head_attention`."""
    def __init__(self, embed_dim: _b.int, num_heads: _b.int, dropout_rate: _b.float = ..., attn_dropout_rate: _b.float = ..., kdim: _b.int | None = None, vdim: _b.int | None = None, normalize_before: _b.bool = False, need_weights: _b.bool = False, qkv_weight_attr: _t.Any = None, qkv_bias_attr: _t.Any = None, linear_weight_attr: _t.Any = None, linear_bias_attr: _t.Any = None, pre_ln_scale_attr: _t.Any = None, pre_ln_bias_attr: _t.Any = None, ln_scale_attr: _t.Any = None, ln_bias_attr: _t.Any = None, epsilon: _b.float = ..., nranks: _b.int = 1, ring_id: _b.int = -1, transpose_qkv_wb: _b.bool = False, name: _b.str | None = None) -> None: ...
    def forward(self, query: _paddle.Tensor, key: _t.Any = None, value: _t.Any = None, attn_mask: _t.Any = None, cache: _t.Any = None) -> _t.Any:
        """Attends from `query` to itself. An integer mask, like a boolean one, says what is seen."""
    attn_dropout_rate: _t.Any
    dropout_rate: _t.Any
    embed_dim: _t.Any
    head_dim: _t.Any
    linear_bias: _t.Any
    linear_weight: _t.Any
    ln_bias: _t.Any
    ln_scale: _t.Any
    name: _t.Any
    normalize_before: _t.Any
    num_heads: _t.Any
    pre_ln_bias: _t.Any
    pre_ln_scale: _t.Any
    qkv_bias: _t.Any
    qkv_weight: _t.Any
    transpose_qkv_wb: _t.Any
class FusedTransformerEncoderLayer(_paddle_nn.Layer):
    """Self-attention, and then a feed-forward block. Each `_attr` is one for both, or a pair."""
    def __init__(self, d_model: _b.int, nhead: _b.int, dim_feedforward: _b.int, dropout_rate: _b.float = ..., activation: _b.str = 'relu', attn_dropout_rate: _b.float | None = None, act_dropout_rate: _b.float | None = None, normalize_before: _b.bool = False, weight_attr: _t.Any = None, bias_attr: _t.Any = None) -> None: ...
    def forward(self, src: _paddle.Tensor, src_mask: _paddle.Tensor | None = None, cache: _paddle.Tensor | None = None) -> _t.Any:
        """The output, and with a `cache` the longer cache too."""
    ffn: _t.Any
    fused_attn: _t.Any
    normalize_before: _t.Any
