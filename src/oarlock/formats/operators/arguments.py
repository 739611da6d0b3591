"""Reads an operator's arguments, which a file may give as attributes, as tensors or as lists of tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim, Dims
from oarlock.core.dtypes import DType
from oarlock.core.primitive import Primitive
from oarlock.core.tensor import Tensor, promise
from oarlock.formats.tensor_records import DTYPE_OF_CODE
from oarlock.ir.builder import current
from oarlock.ir.graph import Value
from oarlock.ops import prims

MAX_LIST = 4096  # of sizes or axes


def known_array(x: Tensor) -> np.ndarray | None:
    """The elements of `x`, unless they are known only when a graph runs. Integers may be symbolic."""
    x = current(x)
    if not isinstance(x.ssa, Value):
        return x.array()
    return x.ssa.known if x.ssa.constant is None else x.ssa.constant


def items(x: Any) -> list[Any]:
    """A number, a tensor or a list of them as a flat list, in which only what is not known yet is a 0-d tensor."""
    if isinstance(x, list | tuple):
        return [item for part in x for item in items(_as_one(part))]
    if not isinstance(x, Tensor):
        return [x]
    if x.spec.size > MAX_LIST:
        raise ValueError(f"an argument has {x.spec.size} elements, and the limit is {MAX_LIST}")
    if (array := known_array(x)) is not None:
        return array.reshape(-1).tolist()
    node = x.ssa.producer
    is_countable = node is not None and sym.all_known(*[value.spec.size for value in node.inputs])
    if is_countable and x.ndim <= 1 and _only_gathers(node.primitive, x, node.inputs):
        assert x.recorder is not None
        return items([promise(x.recorder, value, value.spec) for value in node.inputs])
    flat = ops.reshape(x, (x.spec.size,))
    return [ops.reshape(ops.narrow(flat, 0, at, 1), ()) for at in range(x.spec.size)] if x.ndim else [x]


def _as_one(x: Any) -> Any:
    """Where one number is due, a tensor of unknown size must hold just that, which the running graph checks."""
    return ops.reshape(x, ()) if isinstance(x, Tensor) and not sym.all_known(x.spec.size) else x


def _only_gathers(primitive: Primitive, x: Tensor, inputs: Any) -> bool:
    """A list of sizes often mixes known ones with computed ones, and the known ones are worth keeping."""
    is_integer_cast = primitive is prims.cast and x.dtype.kind == inputs[0].spec.dtype.kind == "i"
    return is_integer_cast or primitive in (prims.concat, prims.reshape)


def as_size(item: Any) -> Dim:
    if isinstance(item, Tensor):
        item = item if item.dtype.is_integer else ops.cast(item, dtypes.int64)
    return ops.as_dim(int(item) if isinstance(item, float) else item)


def sizes(x: Any) -> Dims:
    """Integers that may be symbolic."""
    return tuple(map(as_size, items(x)))


def size(x: Any) -> Dim:
    return as_size(single(x))


def integers(x: Any) -> tuple[int, ...]:
    """Integers that must be known now."""
    return tuple(map(int, sizes(x)))


def single(x: Any) -> Any:
    """One number: a Python number or a symbolic size if it is known, else a 0-d tensor."""
    found = items(_as_one(x))
    if len(found) != 1:
        raise ValueError(f"an argument has {len(found)} elements in place of one")
    return found[0]


def number(x: Any) -> Any:
    """One number that must be known now. A `.pdmodel` may spell it as text."""
    item = single(x)
    if isinstance(item, str):
        return int(item) if item.lstrip("-").isdecimal() else float(item)
    return item.array().item() if isinstance(item, Tensor) else int(item) if isinstance(item, sym.Expr) else item


def operand(x: Any, dtype: DType) -> Tensor:
    """One number as a 0-d tensor of `dtype`, through which a gradient can flow."""
    if isinstance(x, Tensor) and x.tracked:
        return ops.cast(ops.reshape(x, ()), dtype)
    item = single(x)
    if isinstance(item, Tensor):
        return ops.cast(item, dtype)
    if isinstance(item, float) and dtype.is_integer:  # an open bound is spelled as the largest float
        limits = np.iinfo(dtype.numpy)
        item = int(min(max(item, limits.min), limits.max))
    return ops.scalar(item, dtype)


def checked_axis(axis: Any, rank: int) -> int:
    """`axis` counted from the start."""
    axis = int(number(axis))
    if not -max(rank, 1) <= axis < max(rank, 1):
        raise ValueError(f"a tensor with {rank} axes has no axis {axis}")
    return axis % max(rank, 1)


def checked_axes(axes: Any, rank: int) -> tuple[int, ...]:
    return tuple(checked_axis(axis, rank) for axis in integers(axes))


def dtype_of(spelling: int | str, default: DType | None = None) -> DType:
    """A `.pdmodel` numbers its dtypes and a `.json` names them; both have a spelling for none."""
    if default is not None and spelling in (-1, "Undefined(ALL_DTYPE)"):
        return default
    if isinstance(spelling, str):
        return dtypes.named(spelling)
    if spelling not in DTYPE_OF_CODE:
        raise ValueError(f"the element type {spelling} is unknown")
    return dtypes.from_numpy(DTYPE_OF_CODE[spelling])


def flattened(x: Tensor) -> Tensor:
    return ops.reshape(x, (x.spec.size,))


def channels_first(function: Callable[[Tensor], Tensor], x: Tensor, data_format: str) -> Tensor:
    """Apply a function of channels-first images to `x`, which is laid out as `data_format` says."""
    if data_format not in ("NHWC", "NDHWC", "NLC", "NWC") or x.ndim < 3:
        return function(x)
    return ops.move_axis(function(ops.move_axis(x, x.ndim - 1, 1)), 1, x.ndim - 1)
