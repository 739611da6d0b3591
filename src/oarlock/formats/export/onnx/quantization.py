"""Entries for quantising and dequantising, as the pairs of operators from which runtimes make integer layers.

On x86 processors without VNNI, ONNX Runtime's products of unsigned and signed bytes overflow unless the signed ones
fit in seven bits. So levels are stored unsigned, around a zero of 128, but for such weights. TensorRT takes signed
bytes alone, which the writer's `signed_bytes` asks for.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.spec import Spec, replaced
from oarlock.core.tensor import Tensor
from oarlock.formats.export.onnx.writer import OnnxWriter, entry
from oarlock.ops.quantization import SMALLEST_SCALE, quantize_linear

_TOP, _MIDDLE = 127, 128  # the highest level, and the unsigned byte for zero
_SAFE = 64  # two products of such a level and an unsigned byte fit in int16


def _operator(writer: OnnxWriter, kind: str, x: Tensor, step: Tensor, axis: int | None, dtype: dtypes.DType) -> Tensor:
    byte = dtype if dtype.is_integer else x.dtype
    operands = [x, step, ops.filled(step.dims, _MIDDLE * (byte is dtypes.uint8), byte)]
    attrs: dict[str, Any] = {} if axis is None else {"axis": axis}
    return writer.operator(kind, operands, Spec(x.dims, dtype), **attrs)


def _step(scale: Tensor, top: int) -> Tensor:
    return ops.maximum(scale, SMALLEST_SCALE) / top


def _bytes(writer: OnnxWriter, x: Tensor, scale: Tensor, *, axis: int | None, top: int, ties: str) -> Tensor | None:
    """ONNX takes each tie to the even level, and clips to the range of int8. A narrower range is clipped first."""
    if x.dtype is not dtypes.float32 or not 0 < top <= _TOP:
        return None
    step, lowest = _step(scale, top), -top - (ties == "even")
    steps = step if axis is None else ops.reshape(step, replaced((1,) * x.ndim, axis, *step.dims))
    x = x if lowest == -_MIDDLE else ops.maximum(x, steps * lowest)  # after a Clip, OpenVINO's integer layers go wrong
    x = x if top == _TOP else ops.minimum(x, steps * top)
    return _operator(writer, "QuantizeLinear", x, step, axis, dtypes.int8 if writer.signed_bytes else dtypes.uint8)


@entry("quantize_linear")
def quantize(writer: OnnxWriter, out: Spec, x: Tensor, scale: Tensor, **attrs: Any) -> Tensor | None:
    levels = _bytes(writer, x, scale, **attrs)
    if levels is None:
        return None
    return ops.cast(levels, out.dtype) if writer.signed_bytes else ops.cast(levels, out.dtype) - _MIDDLE


def _stored(writer: OnnxWriter, levels: np.ndarray) -> Tensor | None:
    signed = levels.astype(np.int8)
    if not np.array_equal(signed, levels):
        return None
    is_safe = writer.signed_bytes or -_SAFE <= signed.min() <= signed.max() <= _SAFE
    return ops.constant(signed if is_safe else np.asarray(signed.view(np.uint8) ^ np.uint8(_MIDDLE)))


def _as_bytes(writer: OnnxWriter, levels: Tensor) -> Tensor | None:
    origin = levels.ssa
    if origin.constant is not None:
        return _stored(writer, origin.constant)
    if origin.primitive is quantize_linear:
        return _bytes(writer, *origin.inputs, **origin.attrs)
    return levels if levels.dtype is dtypes.int8 else None


@entry("dequantize_linear")
def dequantize(
    writer: OnnxWriter, out: Spec, levels: Tensor, scale: Tensor, *, axis: int | None, top: int
) -> Tensor | None:
    narrow = _as_bytes(writer, levels) if out.dtype is dtypes.float32 and top else None
    return None if narrow is None else _operator(writer, "DequantizeLinear", narrow, scale / top, axis, out.dtype)
