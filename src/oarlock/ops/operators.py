"""Python's operators on tensors, with Paddle's rules for mixing element types."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock import dtypes
from oarlock.dims import Expr
from oarlock.dtypes import DType
from oarlock.eager.tensor import Tensor
from oarlock.ops import elementwise as ew
from oarlock.ops.constants import constant, scalar
from oarlock.ops.functions import power

_KIND_ORDER = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3}
_NUMBER_KINDS = {bool: "b", int: "i", Expr: "i", float: "f", complex: "c"}


def promoted(left: DType, right: DType) -> DType:
    """The type in which two tensors meet."""
    if left is right:
        return left
    low, high = sorted((left, right), key=lambda dtype: (_KIND_ORDER[dtype.kind], dtype.itemsize))
    if high.is_complex:
        return dtypes.complex128 if low is dtypes.float64 else high
    if high.is_float:
        return dtypes.float32 if low.is_float and low.itemsize == high.itemsize else high
    return dtypes.from_numpy(np.promote_types(low.numpy, high.numpy))


def promoted_with_number(dtype: DType, kind: str) -> DType:
    """A Python number changes a tensor's type only if it is of a higher kind."""
    if _KIND_ORDER[kind] <= _KIND_ORDER[dtype.kind]:
        return dtype
    return promoted(dtype, {"i": dtypes.int64, "f": dtypes.float32, "c": dtypes.complex64}[kind])


def promote(x: Any, y: Any) -> tuple[Tensor, Tensor]:
    """Two operands as tensors of one type. One of them may be a number or an array."""
    if not isinstance(x, Tensor):
        return promote(y, x)[::-1] if isinstance(y, Tensor) else _refuse(x)
    dtype = x.spec[1]
    if isinstance(y, Tensor):
        if y.spec[1] is dtype:
            return x, y
        if (x.ndim == 0) != (y.ndim == 0) and _KIND_ORDER[dtype.kind] == _KIND_ORDER[y.dtype.kind]:
            dtype = dtype if x.ndim else y.dtype  # a 0-d tensor counts as a number
        else:
            dtype = promoted(dtype, y.dtype)
        return ew.cast(x, dtype), ew.cast(y, dtype)
    if isinstance(y, np.generic):
        y = y.item()
    kind = _NUMBER_KINDS.get(y.__class__)
    if kind is None:
        return (
            promote(x, constant(np.array(y))) if isinstance(y, np.ndarray | list | tuple | int | float) else _refuse(y)
        )
    if kind != dtype.kind:
        dtype = promoted_with_number(dtype, kind)
        x = ew.cast(x, dtype)
    return x, scalar(y, dtype)


def _refuse(operand: Any) -> Any:
    raise TypeError(f"a tensor cannot be combined with a {type(operand).__name__}")


def true_divide(x: Tensor, y: Tensor) -> Tensor:
    """Integers are divided as float32."""
    if not x.spec[1].is_inexact:
        x, y = ew.cast(x, dtypes.float32), ew.cast(y, dtypes.float32)
    return ew.divide(x, y)


def _install(name: str, function: Callable[[Tensor, Tensor], Tensor], reflected: bool = True) -> None:
    setattr(Tensor, f"__{name}__", lambda x, y: function(*promote(x, y)))
    if reflected:
        setattr(Tensor, f"__r{name}__", lambda y, x: function(*promote(x, y)))


_ARITHMETIC = {"add": ew.add, "sub": ew.subtract, "mul": ew.multiply, "truediv": true_divide, "pow": power}
_ARITHMETIC |= {"floordiv": ew.floor_divide, "mod": ew.remainder}
_ARITHMETIC |= {"and": ew.bitwise_and, "or": ew.bitwise_or, "xor": ew.bitwise_xor}
_COMPARISONS = {"eq": ew.equal, "ne": ew.not_equal, "lt": ew.less, "le": ew.less_equal}
_COMPARISONS |= {"gt": ew.greater, "ge": ew.greater_equal}
for _name, _function in (_ARITHMETIC | _COMPARISONS).items():
    _install(_name, _function, reflected=_name in _ARITHMETIC)
Tensor.__neg__ = lambda x: ew.negative(x)  # type: ignore[assignment,method-assign]
Tensor.__invert__ = lambda x: ew.bitwise_not(x)  # type: ignore[assignment,method-assign]
