"""Python's operators on tensors, with Paddle's rules for mixing element types."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock.core import dtypes
from oarlock.core.dims import Expr
from oarlock.core.dtypes import DType
from oarlock.core.state import state
from oarlock.core.symbolic.integers import SymInt
from oarlock.core.tensor import Tensor, define_operators
from oarlock.ops import elementwise as ew
from oarlock.ops.constants import constant, kept_scalar, scalar
from oarlock.ops.functions import power, sqrt
from oarlock.ops.ranges import checked_divisor

_KIND_ORDER = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3}
_NUMBER_KINDS = {bool: "b", int: "i", Expr: "i", SymInt: "i", float: "f", complex: "c"}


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


def _meeting_type(x: Tensor, y: Tensor, strict: bool) -> DType:
    left, right = x.dtype, y.dtype
    if (x.ndim == 0) != (y.ndim == 0) and _KIND_ORDER[left.kind] == _KIND_ORDER[right.kind]:
        return left if x.ndim else right  # a 0-d tensor counts as a number
    mixes = (left.is_float and right.is_float) or left.is_complex or right.is_complex or not (x.ndim and y.ndim)
    if strict and not mixes:
        raise TypeError(f"a {x.spec} and a {y.spec} tensor do not mix; cast one of them to the other's type")
    return promoted(left, right)


def promote(x: Any, y: Any, strict: bool = False) -> tuple[Tensor, Tensor]:
    """Two operands as tensors of one type. One of them may be a number or an array.

    With `strict`, as in Paddle, an integer or boolean tensor mixes only with its own type, complex types and scalars.
    """
    if not isinstance(x, Tensor):
        return promote(y, x)[::-1] if isinstance(y, Tensor) else _refuse(x)
    dtype = x.spec[1]
    if isinstance(y, Tensor):
        if y.spec[1] is dtype:
            return x, y
        dtype = _meeting_type(x, y, strict)
        return ew.cast(x, dtype), ew.cast(y, dtype)
    if isinstance(y, np.generic):
        y = y.item()
    kind = _NUMBER_KINDS.get(y.__class__)
    if kind is None:
        if isinstance(y, int | float):  # a subclass, such as an enum
            return promote(x, int(y) if isinstance(y, int) else float(y))
        return promote(x, constant(np.array(y))) if isinstance(y, np.ndarray) else _refuse(y)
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


def checked_division(divide: Callable[[Tensor, Tensor], Tensor], x: Tensor, y: Tensor) -> Tensor:
    """`floor_divide` or `remainder`, which raises for an integer divisor of zero."""
    if y.dtype.is_integer:
        known = y.buffer if state.recorder is None else getattr(y.ssa, "constant", None)
        if not isinstance(known, np.ndarray) or not known.all():
            y = checked_divisor(y)
    return divide(x, y)


_OPERANDS = (Tensor, int, float, complex, Expr, SymInt, np.generic, np.ndarray)


def _operator(function: Any, reflected: bool = False, arithmetic: bool = False) -> Callable[[Tensor, Any], Any]:
    direct = ew.divide if function is true_divide else function
    if function in (ew.floor_divide, ew.remainder):
        function = functools.partial(checked_division, function)

    def mixed(x: Tensor, y: Any) -> Any:
        if not isinstance(y, _OPERANDS):
            return NotImplemented
        if (
            arithmetic and x.dtype.is_narrow and isinstance(y, int | float | SymInt)
        ):  # the number may not fit the narrow type
            return ew.cast(method(ew.cast(x, dtypes.float32), y), x.dtype)
        x, y = promote(x, y, True)
        return function(y, x) if reflected else function(x, y)

    def method(x: Tensor, y: Any) -> Any:
        dtype, route = x.spec[1], state.route
        if isinstance(y, Tensor):
            if y.spec[1] is not dtype or not dtype.is_float:
                return mixed(x, y)
        elif route is None and type(y) is float and y and dtype is dtypes.float32:
            y = kept_scalar(y, dtype)
        elif dtype is dtypes.float32 and (type(y) is float or type(y) is int):
            y = scalar(y, dtype)
        else:
            return mixed(x, y)
        inputs = (y, x) if reflected else (x, y)
        return direct.run(inputs, {}) if route is None else route(direct, inputs, {})

    return method


def _negative(x: Tensor) -> Tensor:
    route = state.route
    return ew.negative.run((x,), {}) if route is None else route(ew.negative, (x,), {})  # type: ignore[no-any-return]


_any_power = _operator(power)


def _power(x: Tensor, y: Any) -> Tensor:
    """The commonest exponents need no logarithm."""
    if isinstance(y, int | float) and x.dtype.is_float:
        if y == 2:
            return ew.multiply(x, x)
        if y == 3 and not x.dtype.is_narrow:
            return ew.multiply(ew.multiply(x, x), x)
        if y == 0.5:
            return sqrt(x)
    return _any_power(x, y)


_ARITHMETIC = {"add": ew.add, "sub": ew.subtract, "mul": ew.multiply, "truediv": true_divide}
_REFLECTED = _ARITHMETIC | {"pow": power, "floordiv": ew.floor_divide, "mod": ew.remainder}
_REFLECTED |= {"and": ew.bitwise_and, "or": ew.bitwise_or, "xor": ew.bitwise_xor}
_COMPARISONS = {"eq": ew.equal, "ne": ew.not_equal, "lt": ew.less, "le": ew.less_equal}
_COMPARISONS |= {"gt": ew.greater, "ge": ew.greater_equal}
define_operators(
    {name: _operator(function, False, name in _ARITHMETIC) for name, function in (_REFLECTED | _COMPARISONS).items()}
    | {f"r{name}": _operator(function, True, name in _ARITHMETIC) for name, function in _REFLECTED.items()}
    | {"pow": _power, "neg": _negative, "invert": lambda x: ew.bitwise_not(x)}
)
