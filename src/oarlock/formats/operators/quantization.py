"""The operators of quantized exports. They round as the integers would, and the arithmetic stays in floats."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core.spec import replaced
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import checked_axis
from oarlock.formats.operators.table import operator

_SMALLEST_SCALE = 1e-30
_OBSERVER = "moving_rate InAccum InState 2 3"  # what moves a scale during training
_LINEAR: dict[str, Any] = {
    "harmless": f"ZeroPoint {_OBSERVER} 4 round_type",  # Paddle's operators read no zero point
    "only": {"is_test": True},
    "optional": "qmin qmax",
}


def _along(scale: Tensor, x: Tensor, axis: int) -> Tensor:
    """One scale for the tensor, or one for each slice along `axis`."""
    if scale.spec.size == 1:
        return ops.reshape(scale, ())
    return ops.reshape(scale, replaced((1,) * x.ndim, checked_axis(axis, x.ndim), scale.spec.size))


def _top(bits: int, qmin: int | None = None, qmax: int | None = None) -> int:
    """The highest level. Newer files give the range, which then overrides the number of bits."""
    if qmax is not None:
        if not 0 < qmax < 2**15 or qmax & (qmax + 1) or qmin not in (None, -qmax, -qmax - 1):
            raise NotImplementedError(f"its range, qmin={qmin} to qmax={qmax}, is not that of a signed integer")
        return qmax
    if not 1 <= bits <= 16:
        raise ValueError(f"{bits} bits are not from 1 to 16")
    return 2 ** (bits - 1) - 1


def _levels(x: Tensor, scale: Tensor, top: int, round_type: int) -> Tensor:
    if round_type not in (0, 1):
        raise NotImplementedError(f"the round_type {round_type} is not supported")
    scaled = x * (top / ops.maximum(scale, _SMALLEST_SCALE))
    if round_type == 0:  # halves go to the even neighbour, and the lowest integer is used
        return ops.hardtanh(ops.rint(scaled), low=-top - 1.0, high=float(top))
    scaled = ops.hardtanh(scaled, low=-float(top), high=float(top))
    return ops.trunc(scaled + ops.sign(scaled) * 0.5)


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
    return x if only_observer else _levels(x, _along(scale, x, quant_axis), _top(bit_length, qmin, qmax), round_type)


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
    return ops.cast(x, scale.dtype) * (_along(scale, x, quant_axis) / _top(bit_length, qmin, qmax))


@operator(
    "fake_quantize_dequantize_moving_average_abs_max",
    "fake_quantize_dequantize_moving_average_abs_max(X, InScale)",
    harmless=_OBSERVER,
    only={"is_test": True},
    optional="quant_axis",
)
def rounded(x: Tensor, scale: Tensor, *, bit_length: int = 8, round_type: int = 1, quant_axis: int = 0) -> Tensor:
    scale, top = _along(scale, x, quant_axis), _top(bit_length)
    return _levels(x, scale, top, round_type) * (scale / top)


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
