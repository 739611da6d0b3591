"""Python numbers, arrays and symbolic sizes as tensors."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from oarlock.core import devices, dtypes
from oarlock.core.dims import Dim, Expr, all_known
from oarlock.core.dtypes import DType
from oarlock.core.primitive import PRIMITIVES
from oarlock.core.spec import require_kind
from oarlock.core.state import state
from oarlock.core.symbolic.integers import SymInt, plain_if_fixed, varies
from oarlock.core.tensor import Tensor
from oarlock.ir import intrinsics
from oarlock.ir.builder import size_in


def constant(array: np.ndarray) -> Tensor:
    """A tensor that takes `array` for its own. A graph holds it as a constant, so nobody else may change it."""
    tensor = Tensor.wrap(array)
    recorder = state.recorder
    tensor = tensor if recorder is None else recorder.constant(tensor)
    if devices.opened and tensor.buffer is not None:
        tensor.buffer = devices.loose(tensor.buffer)
    return tensor


def _new_scalar(value: Any, dtype: DType) -> Tensor:
    with np.errstate(all="ignore"):
        array = np.array(value).astype(dtype.numpy)
    array.flags.writeable = False
    return Tensor.wrap(devices.loose(array))


kept_scalar = functools.lru_cache(maxsize=1024, typed=True)(_new_scalar)
devices.on_change.append(kept_scalar.cache_clear)


def scalar(value: Any, dtype: DType) -> Tensor:
    """A number or a symbolic size as a 0-d operand. It may be shared, so it must not be handed to a user."""
    if (type(value) is float and value) or type(value) is int:
        tensor, recorder = kept_scalar(value, dtype), state.recorder
        return tensor if recorder is None else recorder.constant(tensor)
    if value.__class__ is SymInt:
        value = plain_if_fixed(value)
    if value.__class__ is Expr or value.__class__ is SymInt:
        size = PRIMITIVES["reshape"](sizes((value,)), dims=())  # type: ignore[arg-type]
        return size if dtype is dtypes.int64 else PRIMITIVES["cast"](size, dtype=dtype)
    # The two zeros are equal as keys.
    negative_zero = not value and math.copysign(1, value.real) < 0
    tensor = _new_scalar(value, dtype) if negative_zero else kept_scalar(value, dtype)
    recorder = state.recorder
    return tensor if recorder is None else recorder.constant(tensor)


def sizes(dims: Sequence[Dim]) -> Tensor:
    """A 1-D int64 tensor of sizes, which may be symbolic."""
    if all_known(*dims) and not varies(dims):
        return constant(np.array(dims, np.int64))
    return intrinsics.sizes(dims=tuple(dims))


def as_dim(size: Any) -> Dim:
    """An integer, a symbolic size or a tensor of one integer, as a size."""
    if isinstance(size, Tensor):
        require_kind(size.spec, "iu")
        return size_in(size)
    return size if isinstance(size, Expr) else size.__index__() if hasattr(size, "__index__") else _refuse(size)


def _refuse(size: Any) -> Dim:
    raise TypeError(f"a size must be an integer, not the {type(size).__name__} {size!r}")
