"""Operators that pass values on, and tensor arrays, which are Python lists that are never changed in place."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import checked_axis, number
from oarlock.formats.operators.table import operator
from oarlock.formats.py_layers import PY_LAYER

MAX_ARRAY_GAP = 2**20  # how far past its end an array may be written


class TensorArray(list):
    """An element that was skipped is None."""


@operator("share_data")
def detached(x: Any) -> Any:
    return ops.detach(x) if isinstance(x, Tensor) else x


@operator("assign memcpy memcpy_d2h memcpy_h2d shadow_feed", "assign share_data memcpy", harmless=PY_LAYER)
def identity(x: Any) -> Any:
    return x


_PRINTED = " ".join(f"print_tensor_{part}" for part in ("name", "type", "shape", "layout", "lod"))
operator("print", "print(In)", harmless=f"first_n message summarize print_phase is_forward {_PRINTED}")(identity)


@operator("assign_out")
def assign_out(x: Any, output: Any) -> Any:
    return x


@operator("nothing shadow_output", harmless="0")
def nothing() -> None:
    return None


@operator("assert", "assert(Cond)", harmless="1 Data summarize")
def check(condition: Tensor) -> None:
    if not number(ops.reduce_all(condition)):
        raise ValueError("an assertion in the model does not hold")


@operator("", "select_input(X*, Mask)")
def select_input(choices: list[Any], mask: Tensor) -> Any:
    if len(choices) == 2 and all(isinstance(x, Tensor) for x in choices) and choices[0].spec == choices[1].spec:
        return ops.where(ops.reshape(mask, ()) != 0, choices[1], choices[0])
    return choices[int(number(mask))]


@operator("slice_list")
def element(values: Sequence[Any], *, index: int) -> Any:
    return values[index]


@operator("create_array", "create_array()", harmless="dtype")
def create_array() -> TensorArray:
    return TensorArray()


@operator("array_length", "lod_array_length")
def array_length(array: TensorArray) -> Tensor:
    return ops.sizes([len(_checked(array))])


@operator("array_write", "write_to_array(Array, X, I)")
def array_write(array: TensorArray, x: Tensor, i: Tensor) -> TensorArray:
    at = int(number(i))
    if not 0 <= at <= len(_checked(array)) + MAX_ARRAY_GAP:
        raise IndexError(f"an array of {len(array)} tensors can't be written at {at}")
    return TensorArray([*array[:at], *[None] * (at - len(array)), x, *array[at + 1 :]])


@operator("array_read slice_array_dense", "read_from_array(X, I)", harmless="X_W")
def array_read(array: TensorArray, i: Any) -> Tensor:
    at = int(number(i))
    if not -len(_checked(array)) <= at < len(array) or array[at] is None:
        raise IndexError(f"an array of {len(array)} tensors has none at {at}")
    return array[at]


@operator("slice_array")
def array_slice(array: TensorArray, starts: Any, ends: Any) -> TensorArray:
    return TensorArray(_checked(array)[int(number(starts)) : int(number(ends))])


@operator("array_pop")
def array_pop(array: TensorArray, *, index: int) -> tuple[TensorArray, Tensor]:
    rest = TensorArray(_checked(array))
    return rest, rest.pop(index)


@operator("array_to_tensor", "tensor_array_to_tensor(X) Out OutIndex")
def array_to_tensor(array: TensorArray, *, axis: int = 0, use_stack: bool = False) -> tuple[Tensor, Tensor]:
    parts = [array_read(array, at) for at in range(max(len(array), 1))]
    axis = checked_axis(axis, parts[0].ndim + use_stack)
    parts = [ops.unsqueeze(part, axis) for part in parts] if use_stack else parts
    return ops.concat(parts, axis), ops.cast(ops.sizes([part.dims[axis] for part in parts]), dtypes.int32)


def _checked(array: Any) -> TensorArray:
    if not isinstance(array, TensorArray):
        raise TypeError("its input is not a tensor array")
    return array
