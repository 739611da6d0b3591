"""Tensor arrays. One stays a Python list for as long as its length and the indices into it are known."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import checked_axis, operand, single, size
from oarlock.formats.operators.table import operator
from oarlock.formats.regions import TensorArray
from oarlock.ops.composite import arrays

MAX_ARRAY_GAP = 2**20  # how far past its end an array may be written


def _checked(array: Any) -> TensorArray:
    if not isinstance(array, TensorArray):
        raise TypeError("its input is not a tensor array")
    return array


def _is_plain(array: Any, *indices: Any) -> bool:
    return not arrays.has_rows(_checked(array)) and not any(isinstance(at, Tensor | sym.Expr) for at in indices)


@operator("create_array", "create_array()", harmless="dtype")
def create_array() -> TensorArray:
    return TensorArray()


@operator("array_length", "lod_array_length")
def array_length(array: TensorArray) -> Tensor:
    return ops.sizes([arrays.length(_checked(array))])


@operator("array_write", "write_to_array(Array, X, I)")
def array_write(array: TensorArray, x: Tensor, i: Tensor) -> TensorArray:
    at = single(i)
    if not isinstance(at, Tensor) and at == arrays.length(_checked(array)):
        return TensorArray([*array, x])
    if not _is_plain(array, at):
        rows = array.rows() if array else arrays.Rows(ops.full((0, *x.dims), 0, x.dtype))
        return TensorArray([rows.with_element(operand(at, dtypes.int64), x, gap=MAX_ARRAY_GAP)])
    at = int(at)
    if not 0 <= at <= len(array) + MAX_ARRAY_GAP:
        raise IndexError(f"an array of {len(array)} tensors can't be written at {at}")
    return TensorArray([*array[:at], *[None] * (at - len(array)), x, *array[at + 1 :]])


@operator("array_read slice_array_dense", "read_from_array(X, I)", harmless="X_W")
def array_read(array: TensorArray, i: Any) -> Tensor:
    at = single(i)
    if not _is_plain(array, at):
        return array.rows().element(operand(at, dtypes.int64))
    at = int(at)
    if not -len(array) <= at < len(array) or array[at] is None:
        raise IndexError(f"an array of {len(array)} tensors has none at {at}")
    return array[at]


@operator("slice_array")
def array_slice(array: TensorArray, starts: Any, ends: Any) -> TensorArray:
    start, end = size(starts), size(ends)
    if _is_plain(array, start, end):
        return TensorArray(array[start:end])
    return TensorArray([array.rows().sliced(slice(start, end))])


@operator("array_pop")
def array_pop(array: TensorArray, *, index: int) -> tuple[TensorArray, Tensor]:
    if _is_plain(array) or (index == -1 and isinstance(array[-1], Tensor)):
        rest = TensorArray(array)
        return rest, rest.pop(index)
    rows = array.rows()
    after = [rows.sliced(slice(index + 1, None))] if index != -1 else []
    return TensorArray([rows.sliced(slice(None, index)), *after]), rows.element(index)


@operator("array_to_tensor", "tensor_array_to_tensor(X) Out OutIndex")
def array_to_tensor(array: TensorArray, *, axis: int = 0, use_stack: bool = False) -> tuple[Tensor, Tensor]:
    """The elements joined, and the size of each along the axis."""
    if _is_plain(array):
        parts = [array_read(array, at) for at in range(max(len(array), 1))]
        axis = checked_axis(axis, parts[0].ndim + use_stack)
        parts = [ops.unsqueeze(part, axis) for part in parts] if use_stack else parts
        return ops.concat(parts, axis), ops.cast(ops.sizes([part.dims[axis] for part in parts]), dtypes.int32)
    rows = array.rows()
    axis = checked_axis(axis, arrays.rank([rows]) + use_stack)
    if use_stack:
        return ops.move_axis(arrays.stacked([rows]), 0, axis), ops.full(rows.stacked.dims[:1], 1, dtypes.int32)
    lengths = ops.squeeze(ops.narrow(rows.all_shapes(), 1, axis, 1), 1)
    return arrays.joined([rows], axis), ops.cast(lengths, dtypes.int32)
