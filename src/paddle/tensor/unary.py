"""Functions of one tensor, element by element."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.primitive import Primitive
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import fused
from paddle._arguments import checked_tensor, deliver
from paddle.tensor._publish import api, method, named, publish
from paddle.tensor.attribute import finfo


def is_negative(x: Tensor) -> Tensor:
    """Minus zero counts too."""
    return (x < 0) | ((x == 0) & (1 / x < 0))


def floated(x: Tensor) -> Tensor:
    """Integers and booleans as float32, which is how Paddle's functions of real numbers take them."""
    return x if x.spec[1].is_inexact else ops.cast(x, dtypes.float32)


def unary(names: str, doc: str, function: Any, integers: Callable[[Tensor], Tensor] | None = None) -> Any:
    """Publishes a function of floats. `integers` serves the other types, which are otherwise taken as float32."""
    title = names.split()[0]
    direct = isinstance(function, Primitive)

    def call(x: Any = None, name: str | None = None, *, out: Tensor | None = None, input: Any = None) -> Tensor:
        if not isinstance(x, Tensor):
            x = checked_tensor(title, input if x is None else x)
        if not x.spec[1].is_inexact:
            result = integers(x) if integers else function(floated(x))
        elif direct and state.route is None:
            result = function.run((x,), {})
        else:
            result = function(x)
        return result if out is None else deliver(result, out)

    return publish(named(title, doc, call), *names.split())


_REAL_FUNCTIONS = {
    "exp": "e to the power of each element.",
    "expm1": "`exp(x) - 1`, exact near zero.",
    "log": "The natural logarithm.",
    "log1p": "`log(1 + x)`, exact near zero.",
    "log2": "The logarithm to base 2.",
    "log10": "The logarithm to base 10.",
    "sqrt": "The square root.",
    "rsqrt": "One over the square root.",
    "sin": "The sine.",
    "cos": "The cosine.",
    "tan": "The tangent.",
    "asin": "The inverse sine.",
    "acos": "The inverse cosine.",
    "atan": "The inverse tangent.",
    "sinh": "The hyperbolic sine.",
    "cosh": "The hyperbolic cosine.",
    "tanh": "The hyperbolic tangent.",
    "asinh": "The inverse hyperbolic sine.",
    "acosh": "The inverse hyperbolic cosine.",
    "atanh": "The inverse hyperbolic tangent.",
    "erf": "The error function.",
    "sigmoid": "`1 / (1 + exp(-x))`.",
}
for _name, _doc in _REAL_FUNCTIONS.items():
    unary(_name, _doc, getattr(ops, _name))


def _any_type(names: str, doc: str, function: Callable[[Tensor], Tensor]) -> Any:
    return unary(names, doc, function, function)


def _direction(x: Tensor) -> Tensor:
    if not x.dtype.is_complex:
        return ops.sign(x)
    length = ops.absolute(x)
    return x / ops.where(length == 0, 1, length)


def _sinc(x: Tensor) -> Tensor:
    angle = ops.where(x == 0, 1, x) * math.pi
    return ops.where(x == 0, 1, ops.sin(angle) / angle)


unary("floor", "Rounds down.", ops.floor, ops.copy)
unary("ceil", "Rounds up.", ops.ceil, ops.copy)
unary("frac", "What is left after rounding towards zero.", lambda x: x - ops.trunc(x), lambda x: x - x)
unary("reciprocal", "One over each element.", lambda x: 1 / x)
unary("deg2rad", "Degrees as radians.", lambda x: x * (math.pi / 180))
unary("rad2deg", "Radians as degrees.", lambda x: x * (180 / math.pi))
unary("sinc", "`sin(pi x) / (pi x)`, and 1 at zero.", _sinc)
Tensor.__abs__ = _any_type("abs", "The absolute value.", ops.absolute)  # type: ignore[attr-defined]
_any_type("neg negative", "Each element with the opposite sign.", ops.negative)
_any_type("positive", "The tensor itself.", lambda x: x)
_any_type("square", "Each element times itself.", lambda x: ops.multiply(x, x))
_any_type("sign sgn", "Each element over its absolute value, and 0 for 0.", _direction)
_any_type("isnan", "Which elements are NaN.", ops.isnan)
_any_type("isinf", "Which elements are infinite.", ops.isinf)
_any_type("isfinite", "Which elements are neither infinite nor NaN.", ops.isfinite)
_any_type("isposinf", "Which elements are plus infinity.", lambda x: ops.isinf(x) & (x > 0))
_any_type("isneginf", "Which elements are minus infinity.", lambda x: ops.isinf(x) & (x < 0))
_any_type("signbit", "Which elements are negative, or minus zero.", fused(is_negative, "signbit"))
_any_type("conj", "The complex conjugate.", lambda x: ops.conj(x) if x.dtype.is_complex else ops.copy(x))


@api()
def trunc(input: Tensor) -> Tensor:
    """Rounds towards zero."""
    return ops.trunc(input) if input.dtype.is_inexact else ops.copy(input)


@api(out=True)
def round(x: Tensor, decimals: int = 0) -> Tensor:
    """Rounds to `decimals` places. A half goes to the even neighbour."""
    if not x.dtype.is_inexact and decimals >= 0:
        return ops.copy(x)
    if not decimals:
        return ops.rint(x)
    wide, factor = ops.cast(x, dtypes.widened(x.dtype) if x.dtype.is_inexact else dtypes.float64), 10.0 ** abs(decimals)
    rounded = ops.rint(wide * factor) / factor if decimals > 0 else ops.rint(wide / factor) * factor
    return ops.cast(ops.where(ops.isfinite(rounded), rounded, ops.detach(wide)), x.dtype)


@method
def __round__(self: Tensor, ndigits: int | None = None) -> Tensor:
    return round(self, ndigits or 0)


@api()
def stanh(x: Tensor, scale_a: float = 0.67, scale_b: float = 1.7159) -> Tensor:
    """`scale_b * tanh(scale_a * x)`."""
    return ops.tanh(floated(x) * scale_a) * scale_b


def _log_odds(x: Tensor, *, eps: float) -> Tensor:
    if eps:
        x = ops.where(x < eps, eps, ops.where(x > 1 - eps, 1 - eps, x))
    return ops.log(x / (1 - x))


_logit = fused(_log_odds, "log_odds")


@api()
def logit(x: Tensor, eps: float | None = None) -> Tensor:
    """The inverse of `sigmoid`, of `x` clipped to [eps, 1 - eps]."""
    return _logit(floated(x), eps=float(eps or 0))


@api()
def nan_to_num(x: Tensor, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None) -> Tensor:
    """Replaces NaN and the infinities; these by the largest numbers of the type unless told otherwise."""
    if not x.dtype.is_float:
        return ops.copy(x)
    largest = finfo(x.dtype).max
    out = ops.where(x == math.inf, largest if posinf is None else posinf, x)
    out = ops.where(x == -math.inf, -largest if neginf is None else neginf, out)
    return ops.where(ops.isnan(x), nan, out)


@api()
def cast(x: Tensor, dtype: Any) -> Tensor:
    """A copy in another type.

    Args:
        x: Any tensor.
        dtype: A type or its name. Floats become integers by rounding towards zero.

    >>> paddle.to_tensor([1.7, -1.7]).cast("int32").tolist()
    [1, -1]
    """
    converted = x.astype(dtype)
    return ops.copy(x) if converted is x else converted
