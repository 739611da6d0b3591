# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.nn.quant import format as format
from paddle.nn.quant import layers as layers
from paddle.nn.quant import qat as qat
from paddle.nn.quant import quantized_linear as quantized_linear
from paddle.nn.quant import stub as stub
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.nn as _paddle_nn
import typing as _t

class Stub(_paddle_nn.Layer):
    """Does nothing until the model is quantised. Then it applies `observer`, or else the config's `activation`."""
    def __init__(self, observer: _t.Any = None) -> None: ...
    def forward(self, input: _paddle.Tensor) -> _paddle.Tensor: ...
class WeightOnlyLinear(_paddle_nn.Layer):
    """What `quantize_linear_layers` makes of a `Linear`. It has the buffers `quant_weight` and `quant_scale`."""
    def __init__(self) -> None: ...
    def forward(self, input: _paddle.Tensor) -> _paddle.Tensor: ...
    def extra_repr(self) -> _b.str: ...
    group_size: _t.Any
    weight_dtype: _t.Any
def llm_int8_linear(x: _paddle.Tensor, weight: _paddle.Tensor, bias: _paddle.Tensor | None = None, weight_scale: _paddle.Tensor | None = None, threshold: _b.float = ...) -> _paddle.Tensor:
    """The LLM.int8() product: as `weight_only_linear` with int8 weights, but each row of `x` is rounded to 8 bits too.

    An input feature whose magnitude exceeds `threshold` in any row is an outlier, and is not rounded."""
def quantize_linear_layers(model: _paddle_nn.Layer, algo: _b.str = 'weight_only_int8', group_size: _b.int = -1, skip: _abc.Iterable[_b.str] = ...) -> _paddle_nn.Layer:
    """Makes each `Linear` in `model` a `WeightOnlyLinear`, in place. After an error the model is as it was.

    Args:
        model: A layer whose weights have been loaded.
        algo: "weight_only_int8" or "weight_only_int4".
        group_size: As for `weight_quantize`. int4 loses much less with 64.
        skip: Names of sublayers to leave as they are, with all inside them: "lm_head", or "layers.0.mlp".

    Returns:
        `model`."""
def weight_dequantize(x: _paddle.Tensor, scale: _paddle.Tensor, algo: _b.str = 'weight_only_int8', out_dtype: _t.Any = 'float16', group_size: _b.int = -1) -> _paddle.Tensor:
    """The floats of shape (inputs, outputs) that the results of `weight_quantize` stand for."""
def weight_only_linear(x: _paddle.Tensor, weight: _paddle.Tensor, bias: _paddle.Tensor | None = None, weight_scale: _paddle.Tensor | None = None, weight_dtype: _t.Any = 'int8', arch: _b.int | None = None, group_size: _b.int = -1) -> _paddle.Tensor:
    """`x` times a quantised weight, plus `bias`. `x` is not rounded, and the weight is never expanded in memory.

    Args:
        x: Floats of any type, of shape (..., inputs).
        weight: The first result of `weight_quantize`.
        bias: Floats of shape (outputs,).
        weight_scale: The second result of `weight_quantize`. It is required.
        weight_dtype: "int8" or "int4", as the weight was quantised.
        arch: Must be None.
        group_size: As the weight was quantised.

    Returns:
        A tensor of shape (..., outputs), in the type of `x`."""
def weight_quantize(x: _paddle.Tensor, algo: _b.str = 'weight_only_int8', arch: _b.int | None = None, group_size: _b.int = -1) -> _b.tuple[_paddle.Tensor, _paddle.Tensor]:
    """Rounds a linear layer's weight to integers, with a scale for each output.

    Args:
        x: Finite floats of shape (inputs, outputs).
        algo: "weight_only_int8", "weight_only_int4" or "llm.int8".
        arch: Must be None.
        group_size: 64 or 128 gives each run of so many inputs its own scale, and -1 gives all of them one.

    Returns:
        The int8 weight, of shape (outputs, inputs), or with half as many rows for int4; and the scales, in the type of
        `x`, of shape (outputs,) or (groups, outputs).

    >>> weight, scale = paddle.nn.quant.weight_quantize(paddle.to_tensor([[127.0], [-50.2]]))
    >>> weight.tolist(), scale.tolist()
    ([[127, -50]], [1.0])"""
