"""Turns what users pass into what the engine takes, and refuses the rest in the function's name."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Collection
from typing import Any, TypeVar, cast

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dtypes import DType
from oarlock.core.tensor import Tensor

Function = TypeVar("Function", bound=Callable[..., Any])

_SPELLINGS = {**dtypes.BY_LABEL, "uint16": dtypes.bfloat16, "float": dtypes.float64, "double": dtypes.float64}
_SPELLINGS |= {"half": dtypes.float16, "int": dtypes.int64, "long": dtypes.int64}


class AxisError(ValueError, IndexError):
    """Paddle raises one base or the other, depending on the function."""


class ArgumentError(ValueError, TypeError, AssertionError):
    """Paddle refuses a bad argument with any of these bases, depending on the function."""


def aliases(**names: str) -> Callable[[Function], Function]:
    """Lets a function take other keywords for its parameters, as in `@aliases(input="x", dim="axis")`."""

    has_none = frozenset(names).isdisjoint

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            if not kwargs:
                return function(*args)
            for alias in () if has_none(kwargs) else names.keys() & kwargs.keys():
                if names[alias] in kwargs:
                    raise ValueError(f"{function.__name__} got both {names[alias]} and its alias {alias}")
                kwargs[names[alias]] = kwargs.pop(alias)
            return function(*args, **kwargs)

        return cast(Function, call)

    return decorate


def as_dtype(dtype: Any) -> DType:
    """An element type from any of its spellings. As in Paddle, NumPy's uint16 means bfloat16."""
    if isinstance(dtype, DType):
        return dtype
    if isinstance(dtype, str):
        if dtype in _SPELLINGS:
            return _SPELLINGS[dtype]
        label = dtype.removeprefix("paddle.")
        return _SPELLINGS.get(label) or as_dtype(np.dtype(label))
    if dtype is None:
        raise TypeError("None is not an element type")
    return _SPELLINGS.get(np.dtype(dtype).name) or dtypes.from_numpy(np.dtype(dtype))


def checked_choice(function: str, argument: str, value: Any, choices: Collection[Any]) -> Any:
    if value not in choices:
        raise ArgumentError(f"{function}: {argument} must be one of {list(choices)}, not {value!r}")
    return value


def refuse_given(function: str, **given: bool) -> None:
    """Refuses the arguments that we can't honour. Each keyword says whether one differs from its default."""
    for argument, differs in given.items():
        if differs:
            raise NotImplementedError(f"{function}: {argument} is not supported; leave it at its default")


def checked_tensor(function: str, x: Any, argument: str = "x") -> Tensor:
    if not isinstance(x, Tensor):
        raise ArgumentError(f"{function}: {argument} must be a Tensor, not a {type(x).__name__}")
    return x


def checked_axis(function: str, axis: Any, ndim: int) -> int:
    """An axis counted from the front. A 0-d tensor takes 0 and -1."""
    if axis.__class__ is not int:
        axis = operator.index(ops.as_dim(axis))
    rank = ndim or 1
    if not -rank <= axis < rank:
        raise AxisError(f"{function}: axis {axis} is outside the range [{-rank}, {rank})")
    return axis % rank


def checked_axes(function: str, axes: Any, ndim: int) -> tuple[int, ...]:
    """The axes to reduce: all of them for None or an empty list, and none for a 0-d tensor."""
    if axes is None:
        return tuple(range(ndim))
    if axes.__class__ is bool:  # a flag such as `keepdim` in the wrong place
        raise ArgumentError(f"{function}: an axis must be an integer, not {axes}")
    listed = ops.as_dims(axes) if isinstance(axes, list | tuple | range | Tensor | np.ndarray) else (axes,)
    found = tuple([checked_axis(function, axis, ndim) for axis in listed])
    if len(set(found)) != len(found):
        raise ValueError(f"{function}: the axes {list(listed)} name one twice")
    return (found or tuple(range(ndim))) if ndim else ()


def deliver(result: Tensor, out: Tensor | None) -> Tensor:
    """Honours an `out=` argument."""
    if out is None:
        return result
    if out.spec == result.spec:
        ops.write(out, result)
    else:
        ops.rebind(out, result)
    return out


def deliver_all(result: Any, out: Any) -> Any:
    """`deliver` for one tensor or several."""
    if isinstance(result, Tensor) or out is None:
        return deliver(result, out)
    for part, target in zip(result, out, strict=True):
        deliver(part, target)
    return result
