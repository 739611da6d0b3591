# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.incubate.nn import functional as functional
from paddle.incubate.nn import layer as layer
import builtins as _b
import paddle as _paddle
import paddle.nn as _paddle_nn
import typing as _t

class FusedDropoutAdd(_paddle_nn.Layer):
    """`dropout(x) + y`."""
    def __init__(self, p: _b.float = ..., mode: _b.str = 'upscale_in_train', name: _b.str | None = None) -> None: ...
    def forward(self, x: _paddle.Tensor, y: _paddle.Tensor) -> _paddle.Tensor: ...
    mode: _t.Any
    name: _t.Any
    p: _t.Any
class FusedLinear(_paddle_nn.Layer):
    """`Linear`, with a weight of shape (out_features, in_features) if `transpose_weight`."""
    def __init__(self, in_features: _b.int, out_features: _b.int, weight_attr: _t.Any = None, bias_attr: _t.Any = None, transpose_weight: _b.bool = False, name: _b.str | None = None) -> None: ...
    def forward(self, input: _paddle.Tensor) -> _paddle.Tensor: ...
    bias: _t.Any
    name: _t.Any
    transpose_weight: _t.Any
    weight: _t.Any
