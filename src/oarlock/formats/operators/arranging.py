"""Operators that repeat, reverse, pad, and take diagonals or frames."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core.dims import Dims
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import channels_first, checked_axes, checked_axis, operand, size, sizes
from oarlock.formats.operators.table import operator
from oarlock.ops.composite import arranging, padding, ranges


@operator(
    "tile",
    "tile(X, RepeatTimes|repeat_times_tensor*|repeat_times)",
    "expand(X, ExpandTimes|expand_times_tensor*|expand_times)",
)
def tile(x: Tensor, repeat_times: Any) -> Tensor:
    return arranging.tile(x, sizes(repeat_times))


@operator(
    "repeat_interleave repeat_interleave_with_tensor_index",
    "repeat_interleave(X, RepeatsTensor|Repeats, axis=dim)",
    harmless="output_size",
)
def repeat_interleave(x: Tensor, repeats: Any, *, axis: int = 0) -> Tensor:
    one_for_all = not isinstance(repeats, Tensor) or repeats.spec.size == 1
    return arranging.repeat_interleave(x, size(repeats) if one_for_all else repeats, checked_axis(axis, x.ndim))


@operator("flip reverse", "flip reverse(X, axis|dims)", required="axis")
def flip(x: Tensor, axis: Any = ()) -> Tensor:
    return arranging.flip(x, checked_axes(axis, x.ndim))


@operator("roll", "roll(X, ShiftsTensor|shifts)")
def roll(x: Tensor, shifts: Any, *, axis: Dims = ()) -> Tensor:
    if not axis:
        return ops.reshape(arranging.roll(arranging.flat(x), sizes(shifts), (0,)), x.dims)
    return arranging.roll(x, sizes(shifts), checked_axes(axis, x.ndim))


def _pairs(paddings: Any) -> list[tuple[Any, Any]]:
    listed = sizes(paddings)
    return list(zip(listed[::2], listed[1::2], strict=True))


def _fill(value: Any, x: Tensor) -> Any:
    return operand(value, x.dtype) if isinstance(value, Tensor) else value


@operator("pad", "pad(X, pad_value)")
def pad(x: Tensor, pad_value: Any = 0.0, *, paddings: Dims) -> Tensor:
    return padding.pad(x, tuple(_pairs(paddings)), "constant", _fill(pad_value, x))


def _pad_space(x: Tensor, pairs: list[tuple[Any, Any]], mode: str, value: float, data_format: str) -> Tensor:
    mode = "replicate" if mode == "edge" else mode
    return channels_first(lambda x: padding.pad(x, ((0, 0), (0, 0), *pairs), mode, value), x, data_format)


@operator("pad3d", "pad3d(X, Paddings|paddings, pad_value=value)")
def pad3d(
    x: Tensor, paddings: Any, *, mode: str = "constant", pad_value: float = 0.0, data_format: str = "NCDHW"
) -> Tensor:
    return _pad_space(x, _pairs(paddings)[::-1], mode, pad_value, data_format)


@operator("", "pad2d(X, Paddings|paddings)")
def pad2d(
    x: Tensor, paddings: Any, *, mode: str = "constant", pad_value: float = 0.0, data_format: str = "NCHW"
) -> Tensor:
    return _pad_space(x, _pairs(paddings), mode, pad_value, data_format)


@operator("tril")
def tril(x: Tensor, *, diagonal: int = 0) -> Tensor:
    return ranges.tril(x, diagonal)


@operator("", "tril_triu")
def triangle(x: Tensor, *, diagonal: int = 0, lower: bool = False) -> Tensor:
    return (ranges.tril if lower else ranges.triu)(x, diagonal)


@operator("triu")
def triu(x: Tensor, *, diagonal: int = 0) -> Tensor:
    return ranges.triu(x, diagonal)


@operator("diagonal", "diagonal(Input)")
def diagonal(x: Tensor, *, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    return arranging.diagonal(x, offset, *checked_axes([axis1, axis2], x.ndim))


@operator("trace", "trace(Input)")
def trace(x: Tensor, *, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    return ops.reduce_sum(diagonal(x, offset=offset, axis1=axis1, axis2=axis2), x.ndim - 2)


@operator("diag", "diag_v2")
def diag(x: Tensor, *, offset: int = 0, padding_value: float = 0.0) -> Tensor:
    if x.ndim == 2:
        return diagonal(x, offset=offset)
    return arranging.diag_embed(arranging.flat(x), offset, padding=padding_value)


@operator("diag_embed", "diag_embed(Input)")
def diag_embed(x: Tensor, *, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    return arranging.diag_embed(x, offset, (checked_axis(dim1, x.ndim + 1), checked_axis(dim2, x.ndim + 1)))


@operator("frame", "frame")
def frame(x: Tensor, *, frame_length: int, hop_length: int, axis: int = -1) -> Tensor:
    if axis == 0:
        return arranging.frames(x, 0, frame_length, hop_length)
    return ops.swap_last(arranging.frames(x, x.ndim - 1, frame_length, hop_length))


@operator("overlap_add", "overlap_add")
def overlap_add(x: Tensor, *, hop_length: int, axis: int = -1) -> Tensor:
    if axis == 0:
        return arranging.overlap_add(x, 0, hop_length)
    return arranging.overlap_add(ops.swap_last(x), x.ndim - 2, hop_length)


@operator("fill_diagonal_tensor", "fill_diagonal_tensor(X, Y)")
def diagonal_scatter(x: Tensor, y: Tensor, *, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    return arranging.diagonal_scatter(x, y, offset, *checked_axes([dim1, dim2], x.ndim))
