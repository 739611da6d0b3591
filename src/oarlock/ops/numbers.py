"""Python numbers whose values only the running graph knows: loop counters, `float(x)`, fractions of a size."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock.core import dtypes
from oarlock.core.dims import Expr, register_other_arithmetic
from oarlock.core.dtypes import DType
from oarlock.core.tensor import Tensor
from oarlock.ops.constants import scalar
from oarlock.ops.elementwise import cast, copy
from oarlock.ops.gathering import wrap_index
from oarlock.ops.operators import promoted_with_number

_EXACT_TYPES = {"b": dtypes.bool_, "i": dtypes.int64, "u": dtypes.int64, "f": dtypes.float64}
_PLAIN = (int, float, Expr, np.integer, np.floating, np.bool_)


class Number(Tensor):
    """A 0-d tensor that computes as Python does with other numbers, and takes the type of a tensor that it meets.

    To the API a float is a float32 tensor, as `to_tensor` would make it. Its float64 value travels with it.
    """

    _precise: tuple[Any, Tensor] | None = None  # the graph value that this was made with, and the same in float64


def is_number(thing: Any) -> bool:
    return isinstance(thing, (Number, *_PLAIN))


def exact_type(dtype: DType) -> DType:
    """The type that holds what Python makes of an element."""
    return _EXACT_TYPES.get(dtype.kind, dtype)


def exact(thing: Any) -> Tensor:
    """A number, a size or a tensor as a plain tensor of Python's precision."""
    if isinstance(thing, Number):
        is_current = thing._precise is not None and thing._precise[0] is thing.ssa  # or else it has been written to
        thing = thing._precise[1] if is_current else thing.alias()  # type: ignore[index]
    if isinstance(thing, Tensor):
        return cast(thing, exact_type(thing.dtype))
    if isinstance(thing, bool | np.bool_):
        return scalar(bool(thing), dtypes.bool_)
    return scalar(thing, dtypes.float64 if isinstance(thing, float | np.floating) else dtypes.int64)


def any_wide(*things: Any) -> bool:
    return any(isinstance(thing, Tensor) and thing.dtype is dtypes.float64 for thing in things)


def number(thing: Any, is_wide: bool = False) -> Number:
    """What `exact` takes, as a `Number`. `is_wide` is for a float that came from a float64 tensor, and shows as one."""
    value = exact(thing)
    result = copy(cast(value, dtypes.float32) if value.dtype.is_float and not is_wide else value)
    result.__class__ = Number
    assert isinstance(result, Number)
    result._precise = result.ssa, value
    return result


def _is_negative(thing: Any) -> bool:
    """Whether a number, or a size such as `-n`, is sure not to be above zero."""
    if isinstance(thing, Expr):
        return not thing.depth and all(factor < 0 for factor in thing.terms.values())
    return isinstance(thing, int | np.integer) and bool(thing < 0)


def between_numbers(name: str, left: Any, right: Any) -> Tensor:
    """What the function of that name in `operator` gives."""
    x, y = exact(left), exact(right)
    is_real = x.dtype.is_float or y.dtype.is_float or name == "truediv" or (name == "pow" and _is_negative(right))
    dtype = dtypes.float64 if is_real else dtypes.int64
    if name == "pow" and not is_real and isinstance(right, Expr | Tensor):  # Python's result might be a float
        y = wrap_index(cast(y, dtype), size=2**31 - 1, user="the exponent of an integer", negative=False)
    result = getattr(operator, name)(cast(x, dtype), cast(y, dtype))
    return result if result.dtype is dtypes.bool_ else number(result, any_wide(left, right))


def _with_size(name: str, left: Any, right: Any) -> Any:
    """Arithmetic on a symbolic size whose result is a `Number`. A tensor's own operators take a size themselves."""
    is_plain = isinstance(left, _PLAIN) and isinstance(right, _PLAIN)
    return between_numbers(name, left, right) if is_plain else NotImplemented


register_other_arithmetic(_with_size)


def _method(name: str, order: int) -> Callable[[Number, Any], Any]:
    def method(own: Number, other: Any) -> Any:
        if is_number(other):
            return between_numbers(name, *(own, other)[::order])
        if isinstance(other, Tensor) and other.dtype.is_narrow and name in ("add", "sub", "mul", "truediv"):
            return cast(method(own, cast(other, dtypes.float32)), other.dtype)  # as with a Python number
        operand = own.alias()
        if isinstance(other, Tensor):
            operand = cast(exact(own), promoted_with_number(other.dtype, own.dtype.kind))
        return getattr(operator, name)(*(operand, other)[::order])

    return method


ARITHMETIC = ("add", "sub", "mul", "floordiv", "mod", "truediv", "pow")
for _name in ARITHMETIC:
    for _prefix, _order in (("", 1), ("i", 1), ("r", -1)):
        setattr(Number, f"__{_prefix}{_name}__", _method(_name, _order))
for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    setattr(Number, f"__{_name}__", _method(_name, 1))
Number.__neg__ = lambda own: own * -1  # type: ignore[assignment,method-assign]
