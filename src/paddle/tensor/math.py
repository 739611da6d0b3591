"""Arithmetic on two or more tensors, element by element."""

from __future__ import annotations

import functools
import importlib
import operator
from collections.abc import Callable
from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.spec import same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import arrays, steps
from oarlock.ops.composite.ranges import as_scalar
from oarlock.ops.elementwise import fused, fused_rule
from paddle._arguments import checked_choice, checked_tensor
from paddle.tensor._publish import api, named
from paddle.tensor.attribute import iinfo
from paddle.tensor.unary import floated, is_negative


def binary(names: str, doc: str, function: Callable[[Tensor, Tensor], Tensor], floats: bool = False) -> Any:
    """Publishes a function of two operands of one type. With `floats`, integers are taken as float32."""

    def call(x: Tensor, y: Any) -> Tensor:
        x, y = (
            ops.promote(floated(x), floated(y) if isinstance(y, Tensor) else y) if floats else ops.promote(x, y, True)
        )
        return function(x, y)

    title, *synonyms = names.split()
    return api(*synonyms, out=True)(named(title, doc, call))


@api(out=True)
def add(x: Tensor, y: Any, *, alpha: Any = 1) -> Tensor:
    """`x + alpha * y`."""
    return x + (y if alpha == 1 else y * alpha)


@api("sub", out=True)
def subtract(x: Tensor, y: Any, *, alpha: Any = 1) -> Tensor:
    """`x - alpha * y`."""
    return x - (y if alpha == 1 else y * alpha)


@api("mul", out=True)
def multiply(x: Tensor, y: Any) -> Tensor:
    """`x * y`."""
    return x * y


@api("div", out=True)
def divide(x: Tensor, y: Any, *, rounding_mode: str | None = None) -> Tensor:
    """`x / y`, rounded towards zero for "trunc" and down for "floor"."""
    if checked_choice("divide", "rounding_mode", rounding_mode, (None, "trunc", "floor")) is None:
        return x / y
    x, y = ops.promote(x, y, True)
    if rounding_mode == "floor":
        return x // y
    return ops.trunc(x / y) if x.dtype.is_inexact else ops.absolute(x) // ops.absolute(y) * ops.sign(x) * ops.sign(y)


@api(out=True)
def true_divide(input: Tensor, other: Any) -> Tensor:
    """`input / other`."""
    return input / other


@api(out=True, memo=True)
def pow(x: Tensor, y: Any) -> Tensor:
    """`x` to the power of `y`."""
    return x ** (int(y) if x.dtype.is_integer and isinstance(y, float) and y.is_integer() else y)


def _scaled_sides(x: Tensor, y: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The longer side, whether it can serve as a unit, and both sides in that unit, so that no square overflows."""
    longer = ops.maximum(ops.absolute(x), ops.absolute(y))
    usable = (longer > 0) & ops.isfinite(longer)
    unit = ops.where(usable, longer, 1)
    return longer, usable, ops.where(usable, x, 1) / unit, ops.where(usable, y, 1) / unit


def _hypot_formula(x: Tensor, y: Tensor) -> Tensor:
    longer, _, a, b = _scaled_sides(x, y)
    return ops.where(ops.isinf(x) | ops.isinf(y), float("inf"), ops.sqrt(a * a + b * b) * longer)


def _cosine(grad: Tensor, x: Tensor, y: Tensor) -> Tensor:
    _, usable, a, b = _scaled_sides(x, y)
    return ops.where(usable, grad * a / ops.sqrt(a * a + b * b), 0)


_hypot_rule = fused_rule("hypot_grad", _cosine)
_hypot = fused(_hypot_formula, "hypot", vjp=(_hypot_rule, lambda grad, x, y: _hypot_rule(grad=grad, x=y, y=x)))


def _gap(x: Tensor, y: Tensor) -> Tensor:
    return ops.where(x == y, 0, x - y)  # equal infinities have none


_share = fused_rule("logaddexp_grad", lambda grad, x, y: grad * ops.sigmoid(_gap(x, y)))
_logaddexp = fused(
    lambda x, y: ops.maximum(x, y) + ops.log1p(ops.exp(-ops.absolute(_gap(x, y)))),
    "logaddexp",
    vjp=(_share, lambda grad, x, y: _share(grad=grad, x=y, y=x)),
)


_copysign = fused(lambda x, y: ops.where(is_negative(x) == is_negative(y), x, -x), "copysign")


def _times(x: Tensor, factor: Tensor, *, dtype: dtypes.DType) -> Tensor:
    return ops.cast(ops.cast(x, dtypes.float64) * factor, dtype)


_product_in_doubles = fused(_times, "product_in_doubles")


binary("floor_divide", "`x / y`, rounded down.", operator.floordiv)
binary("remainder mod floor_mod", "What `floor_divide` leaves, with the sign of `y`.", operator.mod)
binary("maximum", "The larger of each pair, or NaN if either is.", ops.maximum)
binary("minimum", "The smaller of each pair, or NaN if either is.", ops.minimum)
binary("fmax", "The larger of each pair, ignoring NaN.", lambda x, y: ops.where((x >= y) | ops.isnan(y), x, y))
binary("fmin", "The smaller of each pair, ignoring NaN.", lambda x, y: ops.where((x <= y) | ops.isnan(y), x, y))
binary("atan2", "The angle of the point (y, x).", lambda x, y: ops.atan2(*_as_doubles(x, y)))
binary("hypot", "The length of the hypotenuse.", _hypot, floats=True)
binary("logaddexp", "`log(exp(x) + exp(y))`, without overflow.", _logaddexp, floats=True)
binary("copysign", "`x` with the sign of `y`.", _copysign)
binary(
    "heaviside",
    "0 where `x` is negative, `y` where it is zero, and 1 where positive. NaN stays.",
    steps.heaviside,
)


def _as_doubles(*xs: Tensor) -> list[Tensor]:
    return [x if x.dtype.is_inexact else ops.cast(x, dtypes.float64) for x in xs]


@api()
def ldexp(x: Tensor, y: Tensor) -> Tensor:
    """`x * 2 ** y`."""
    dtype = dtypes.float64 if dtypes.float64 in (x.dtype, y.dtype) else dtypes.float32
    return _product_in_doubles(ops.cast(x, dtypes.widened(x.dtype)), 2.0 ** ops.cast(y, dtypes.float64), dtype=dtype)


@api()
def add_n(inputs: Any) -> Tensor:
    """The sum of tensors of one shape."""
    if arrays.has_rows(inputs):
        return ops.reduce_sum(arrays.stacked(inputs), 0)
    first, *others = [inputs] if isinstance(inputs, Tensor) else [checked_tensor("add_n", x) for x in inputs]
    if not all(same_dims(x.dims, first.dims) for x in others):
        raise ValueError(f"add_n: the shapes differ (given {[x.spec for x in inputs]})")
    return functools.reduce(operator.add, others, first) if others else ops.copy(first)


@api()
def scale(
    x: Tensor, scale: Any = 1.0, bias: Any = 0.0, bias_after_scale: bool = True, act: str | None = None
) -> Tensor:
    """`x * scale + bias`, or `(x + bias) * scale`, in the type of `x`; then the activation named `act`."""
    dtype = dtypes.widened(x.dtype)
    out, factor = ops.cast(x, dtype), as_scalar(scale, dtype)
    if not isinstance(bias, Tensor) and bias == 0:
        out = out * factor
    else:
        out = out * factor + as_scalar(bias, dtype) if bias_after_scale else (out + as_scalar(bias, dtype)) * factor
    out = ops.cast(out, x.dtype)
    return out if act is None else getattr(importlib.import_module("paddle.nn.functional"), act)(out)


@api()
def increment(x: Tensor, value: float = 1.0) -> Tensor:
    """Adds `value` to a tensor of one element, in place."""
    ops.write(x, ops.reshape(ops.add(ops.reshape(x, ()), value), x.dims))
    return x


@api("clamp", out=True)
def clip(x: Tensor, min: Any = None, max: Any = None) -> Tensor:
    """Limits the elements to [min, max]. A bound is a number or a tensor.

    Args:
        x: Real numbers.
        min, max: None leaves that side open.

    >>> paddle.to_tensor([-2, 0, 7]).clip(0, 5).tolist()
    [0, 0, 5]
    """
    if isinstance(min, int | float) and isinstance(max, int | float) and min > max:
        raise ValueError(f"clip: min {min} is above max {max}")
    if any(each.dtype.is_float if isinstance(each, Tensor) else isinstance(each, float) for each in (min, max)):
        x = floated(x)
    lowest, highest = (iinfo(x.dtype).min, iinfo(x.dtype).max) if x.dtype.is_integer else (-float("inf"), float("inf"))

    def bound(given: Any, otherwise: Any) -> Tensor:
        if isinstance(given, Tensor) and given.spec.size != 1:
            return ops.cast(given, x.dtype)
        if isinstance(given, int):
            given = sorted((lowest, given, highest))[1]
        return as_scalar(otherwise if given is None else given, x.dtype)

    return ops.clip(x, bound(min, lowest), bound(max, highest))


@api()
def lerp(x: Tensor, y: Tensor, weight: Any) -> Tensor:
    """The point at the fraction `weight` of the way from `x` to `y`."""
    return x + (y - x) * weight
