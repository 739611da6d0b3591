"""The operators of quantized exports. They round as the integers would, and the arithmetic stays in floats."""

from __future__ import annotations

from oarlock import ops
from oarlock.eager.tensor import Tensor
from oarlock.formats.operators.arguments import checked_axis
from oarlock.formats.operators.table import operator
from oarlock.spec import replaced

_SMALLEST_SCALE = 1e-30


def _along(scale: Tensor, x: Tensor, axis: int) -> Tensor:
    """One scale for the tensor, or one for each slice along `axis`."""
    if scale.spec.size == 1:
        return ops.reshape(scale, ())
    return ops.reshape(scale, replaced((1,) * x.ndim, checked_axis(axis, x.ndim), scale.spec.size))


def _top(bits: int) -> int:
    if not 1 <= bits <= 16:
        raise ValueError(f"{bits} bits are not from 1 to 16")
    return 2 ** (bits - 1) - 1


def _levels(x: Tensor, scale: Tensor, top: int, round_type: int) -> Tensor:
    scaled = x * (top / ops.maximum(scale, _SMALLEST_SCALE))
    if round_type == 0:  # halves go to the even neighbour, and the lowest integer is used
        return ops.hardtanh(ops.rint(scaled), low=-top - 1.0, high=float(top))
    scaled = ops.hardtanh(scaled, low=-float(top), high=float(top))
    return ops.trunc(scaled + ops.sign(scaled) * 0.5)


@operator("quantize_linear", "quantize_linear(X, Scale) Y")
def quantize(
    x: Tensor,
    scale: Tensor,
    *,
    quant_axis: int = 0,
    bit_length: int = 8,
    round_type: int = 0,
    only_observer: bool = False,
) -> Tensor:
    return x if only_observer else _levels(x, _along(scale, x, quant_axis), _top(bit_length), round_type)


@operator("dequantize_linear", "dequantize_linear(X, Scale) Y")
def dequantize(
    x: Tensor, scale: Tensor, *, quant_axis: int = 0, bit_length: int = 8, only_observer: bool = False
) -> Tensor:
    return x if only_observer else ops.cast(x, scale.dtype) * (_along(scale, x, quant_axis) / _top(bit_length))


@operator(
    "fake_quantize_dequantize_moving_average_abs_max", "fake_quantize_dequantize_moving_average_abs_max(X, InScale)"
)
def rounded(x: Tensor, scale: Tensor, *, bit_length: int = 8, round_type: int = 1, quant_axis: int = 0) -> Tensor:
    scale, top = _along(scale, x, quant_axis), _top(bit_length)
    return _levels(x, scale, top, round_type) * (scale / top)


@operator("fake_quantize_dequantize_abs_max", "fake_quantize_dequantize_abs_max")
def rounded_to_range(x: Tensor, *, bit_length: int = 8, round_type: int = 1) -> Tensor:
    return rounded(x, ops.reduce_max(ops.absolute(x)), bit_length=bit_length, round_type=round_type)


@operator("fake_channel_wise_quantize_dequantize_abs_max", "fake_channel_wise_quantize_dequantize_abs_max")
def rounded_by_channel(x: Tensor, *, bit_length: int = 8, round_type: int = 1, quant_axis: int = 0) -> Tensor:
    others = set(range(x.ndim)) - {checked_axis(quant_axis, x.ndim)}
    scale = ops.reduce_max(ops.absolute(x), others)
    return rounded(x, scale, bit_length=bit_length, round_type=round_type, quant_axis=quant_axis)


@operator("moving_average_abs_max_scale", "moving_average_abs_max_scale")
def observed(x: Tensor) -> Tensor:
    return x
