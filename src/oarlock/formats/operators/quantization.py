"""The operators of quantized exports."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import checked_axis
from oarlock.formats.operators.table import operator
from oarlock.ops.quantization import dequantize_linear, fake_quantize, quantize_linear

_OBSERVER = "moving_rate InAccum InState 2 3"  # what moves a scale during training
_LINEAR: dict[str, Any] = {
    "harmless": f"ZeroPoint {_OBSERVER} 4 round_type",  # Paddle's operators read no zero point
    "only": {"is_test": True},
    "optional": "qmin qmax",
}


def _along(scale: Tensor, x: Tensor, axis: int) -> tuple[Tensor, int | None]:
    """One scale for the tensor, or one for each slice along an axis, with that axis."""
    if scale.spec.size == 1:
        return ops.reshape(scale, ()), None
    return ops.reshape(scale, (scale.spec.size,)), checked_axis(axis, x.ndim)


def _top(bits: int, qmin: int | None = None, qmax: int | None = None) -> int:
    """The highest level. Newer files give the range, which then overrides the number of bits."""
    if qmax is not None:
        if not 0 < qmax < 2**15 or qmax & (qmax + 1) or qmin not in (None, -qmax, -qmax - 1):
            raise NotImplementedError(f"its range, qmin={qmin} to qmax={qmax}, is not that of a signed integer")
        return qmax
    if not 1 <= bits <= 16:
        raise ValueError(f"{bits} bits are not from 1 to 16")
    return 2 ** (bits - 1) - 1


def _ties(round_type: int) -> str:
    if round_type not in (0, 1):
        raise NotImplementedError(f"the round_type {round_type} is not supported")
    return "away" if round_type else "even"


@operator("quantize_linear", "quantize_linear(X, Scale) Y", **_LINEAR)
def quantize(
    x: Tensor,
    scale: Tensor,
    *,
    quant_axis: int = 0,
    bit_length: int = 8,
    round_type: int = 0,
    only_observer: bool = False,
    qmin: int | None = None,
    qmax: int | None = None,
) -> Tensor:
    if only_observer:
        return x
    scale, axis = _along(scale, x, quant_axis)
    return quantize_linear(x, scale, axis=axis, top=_top(bit_length, qmin, qmax), ties=_ties(round_type))


@operator("dequantize_linear", "dequantize_linear(X, Scale) Y", **_LINEAR)
def dequantize(
    x: Tensor,
    scale: Tensor,
    *,
    quant_axis: int = 0,
    bit_length: int = 8,
    only_observer: bool = False,
    qmin: int | None = None,
    qmax: int | None = None,
) -> Tensor:
    if only_observer:
        return x
    scale, axis = _along(scale, x, quant_axis)
    return dequantize_linear(x, scale, axis=axis, top=_top(bit_length, qmin, qmax))


@operator(
    "fake_quantize_range_abs_max fake_quantize_moving_average_abs_max",
    "fake_quantize_range_abs_max fake_quantize_moving_average_abs_max(X, InScale)",
    harmless=f"{_OBSERVER} Iter window_size",
    only={"is_test": True},
)
def levels(x: Tensor, scale: Tensor, *, bit_length: int = 8, round_type: int = 1) -> Tensor:
    return quantize(x, scale, bit_length=bit_length, round_type=round_type)


@operator("fake_dequantize_max_abs", "fake_dequantize_max_abs(X, Scale)")
def scaled_sums(x: Tensor, scale: Tensor, *, max_range: float) -> Tensor:
    """`max_range` is a tensor's highest level, or for a layer's sums it has the weight's scale in it."""
    if max_range >= 1 and float(max_range).is_integer():
        return dequantize_linear(x, ops.reshape(scale, ()), axis=None, top=int(max_range))
    return x * ops.reshape(scale / max_range, ())


@operator("fake_channel_wise_dequantize_max_abs", "fake_channel_wise_dequantize_max_abs(X, Scales*)")
def scaled_by_channel(
    x: Tensor, scales: list[Tensor], *, quant_bits: list[int] = [8], quant_axis: int = 0, x_num_col_dims: int = 1
) -> Tensor:
    """One scale is a weight's. Two are those of a layer's weight and input, and `x` is then its sums."""
    if len(scales) not in (1, 2) or len(quant_bits) < len(scales):
        raise ValueError(f"it has {len(scales)} scales and {len(quant_bits)} counts of bits")
    if len(scales) == 1:
        return dequantize(x, scales[0], quant_axis=quant_axis, bit_length=quant_bits[0])
    scale = scales[0] / _top(quant_bits[0]) * ops.reshape(scales[1] / _top(quant_bits[1]), ())
    return x * ops.reshape(scale, (scale.spec.size, *[1] * (x.ndim - 1 - checked_axis(x_num_col_dims, x.ndim))))


@operator(
    "fake_quantize_dequantize_moving_average_abs_max",
    "fake_quantize_dequantize_moving_average_abs_max(X, InScale)",
    harmless=_OBSERVER,
    only={"is_test": True},
    optional="quant_axis",
)
def rounded(x: Tensor, scale: Tensor, *, bit_length: int = 8, round_type: int = 1, quant_axis: int = 0) -> Tensor:
    return fake_quantize(x, *_along(ops.detach(scale), x, quant_axis), _top(bit_length), _ties(round_type))


@operator("fake_quantize_dequantize_abs_max", "fake_quantize_dequantize_abs_max", harmless="moving_rate")
def rounded_to_range(x: Tensor, *, bit_length: int = 8, round_type: int = 1) -> Tensor:
    return rounded(x, ops.reduce_max(ops.absolute(x)), bit_length=bit_length, round_type=round_type)


@operator(
    "fake_channel_wise_quantize_dequantize_abs_max",
    "fake_channel_wise_quantize_dequantize_abs_max",
    harmless="moving_rate",
)
def rounded_by_channel(x: Tensor, *, bit_length: int = 8, round_type: int = 1, quant_axis: int = 0) -> Tensor:
    others = set(range(x.ndim)) - {checked_axis(quant_axis, x.ndim)}
    scale = ops.reduce_max(ops.absolute(x), others)
    return rounded(x, scale, bit_length=bit_length, round_type=round_type, quant_axis=quant_axis)


@operator("moving_average_abs_max_scale", "moving_average_abs_max_scale", harmless=f"1 {_OBSERVER}")
def observed(x: Tensor) -> Tensor:
    return x
