"""Entries for quantising and dequantising."""

from __future__ import annotations

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.formats.export.pir.writer import PirWriter, entry


@entry("quantize_linear")
def quantize(
    writer: PirWriter, out: Spec, x: Tensor, scale: Tensor, *, axis: int | None, top: int, ties: str
) -> Tensor | None:
    return _operator(writer, "quantize_linear", out, x, scale, axis, top, ties)


@entry("dequantize_linear")
def dequantize(
    writer: PirWriter, out: Spec, levels: Tensor, scale: Tensor, *, axis: int | None, top: int
) -> Tensor | None:
    levels = levels if levels.dtype is dtypes.int8 else ops.cast(levels, out.dtype)
    return _operator(writer, "dequantize_linear", out, levels, scale, axis, top, "even")


def _operator(
    writer: PirWriter, kind: str, out: Spec, x: Tensor, scale: Tensor, axis: int | None, top: int, ties: str
) -> Tensor | None:
    if out.dtype is not dtypes.float32 or (axis or 0) > 1 or not 0 < top < 2**15 or top & (top + 1):
        return None  # more than Paddle's operators take
    scale = ops.reshape(scale, (scale.spec.size,))
    number = Spec((1,), out.dtype)
    return writer.operator(  # type: ignore[no-any-return]
        kind,
        [x, scale, writer.filled(scale.spec, 0), None, None],
        (out, number, number, scale.spec),
        quant_axis=-1 if axis is None else axis,
        bit_length=top.bit_length() + 1,
        qmin=-top - 1,
        qmax=top,
        round_type=int(ties == "away"),
        is_test=True,
        only_observer=False,
    )[0]
