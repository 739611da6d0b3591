"""Entries for quantising and dequantising.

They write Paddle's older operators. Its predictor deletes `quantize_linear` and `dequantize_linear` from a `.json`,
and then gives wrong results.
"""

from __future__ import annotations

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.formats.export.pir.writer import PirWriter, entry


def _bits(out: Spec, top: int) -> int | None:
    """None for what Paddle's operators do not take."""
    return top.bit_length() + 1 if out.dtype is dtypes.float32 and 0 < top < 2**15 and not top & (top + 1) else None


def _is_weight(writer: PirWriter, x: Tensor) -> bool:
    """Paddle's predictor fails to fold its quantising operator on one, so that is left to plain arithmetic."""
    while len(x.ssa.inputs) == 1:
        (x,) = x.ssa.inputs
    weights = [operator.results[0] for operator in writer.body.operators if operator.kind == "p"]
    return x.ssa.constant is not None or x.ssa.result in weights


@entry("quantize_linear")
def quantize(
    writer: PirWriter, out: Spec, x: Tensor, scale: Tensor, *, axis: int | None, top: int, ties: str
) -> Tensor | None:
    if axis is not None or not (bits := _bits(out, top)) or _is_weight(writer, x):
        return None
    return writer.operator(  # type: ignore[no-any-return]
        "fake_quantize_moving_average_abs_max",
        [x, ops.reshape(scale, (1,)), None, None],
        (out, *[Spec((1,), out.dtype)] * 3),
        moving_rate=0.9,
        bit_length=bits,
        is_test=True,
        round_type=int(ties == "away"),
    )[0]


@entry("dequantize_linear")
def dequantize(
    writer: PirWriter, out: Spec, levels: Tensor, scale: Tensor, *, axis: int | None, top: int
) -> Tensor | None:
    if (axis or 0) > 1 or not (bits := _bits(out, top)):
        return None
    levels = ops.cast(levels, out.dtype)
    if axis is None:
        operands = [levels, ops.reshape(scale, (1,))]
        return writer.operator("fake_dequantize_max_abs", operands, out, max_range=float(top))  # type: ignore[no-any-return]
    attrs = {"quant_bits": [bits], "quant_axis": axis, "x_num_col_dims": 1}
    return writer.operator("fake_channel_wise_dequantize_max_abs", [levels, [scale]], out, **attrs)  # type: ignore[no-any-return]
