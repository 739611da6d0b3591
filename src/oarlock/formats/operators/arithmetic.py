"""Operators that work element by element."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import dtype_of, known_array, operand
from oarlock.formats.operators.table import operator
from oarlock.formats.program import Variable
from oarlock.ops.composite.steps import heaviside
from oarlock.ops.operators import checked_division


def unary(pir: str, function: Callable[[Tensor], Tensor], legacy: str | None = None, **terms: Any) -> None:
    operator(pir, legacy or pir, **terms)(lambda x: function(x))


def of_floats(function: Callable[[Tensor], Tensor]) -> Callable[[Tensor], Tensor]:
    return lambda x: function(x if x.dtype.is_inexact else ops.cast(x, dtypes.float32))


def _unless_integer(function: Callable[[Tensor], Tensor]) -> Callable[[Tensor], Tensor]:
    return lambda x: function(x) if x.dtype.is_inexact else x


def _truth(x: Tensor) -> Tensor:
    return ops.cast(x, dtypes.bool_)


_FUNCTIONS = "exp expm1 log log1p log2 log10 sqrt rsqrt erf sigmoid"
_FUNCTIONS += " sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"
for _name in _FUNCTIONS.split():
    unary(_name, of_floats(getattr(ops, _name)))
for _name in ("floor", "ceil", "trunc"):
    unary(_name, _unless_integer(getattr(ops, _name)))
for _name in ("isnan", "isinf", "isfinite"):
    unary(_name, getattr(ops, _name), f"{_name}_v2")
unary("abs", ops.absolute)
unary("sign", ops.sign)
unary("conj", ops.conj)
unary("bitwise_not", ops.bitwise_not)
unary("logical_not", lambda x: ~_truth(x))
unary("square", lambda x: x * x)
unary("reciprocal", of_floats(lambda x: 1 / x))


def _aligned(x: Tensor, rank: int, axis: int) -> Tensor:
    """A `.pdmodel` lines the operand of lower rank up with the other one from `axis` on."""
    if axis == -1 or x.ndim in (0, rank):
        return x
    dims = list(x.dims)
    while axis + len(dims) > rank and dims and dims[-1] == 1:
        dims.pop()
    if not 0 <= axis <= rank - len(dims):
        raise ValueError(f"{x.spec} does not fit into {rank} axes from axis {axis} on")
    return ops.reshape(x, (*dims, *[1] * (rank - axis - len(dims))))


def binary(pir: str, function: Callable[[Tensor, Tensor], Tensor], legacy: str | None = None, **terms: Any) -> None:
    @operator(pir, f"{legacy or pir}(X, Y)", optional="axis", **terms)
    def apply(x: Tensor, y: Tensor, *, axis: int = -1) -> Tensor:
        rank = max(x.ndim, y.ndim)
        return function(*ops.promote(_aligned(x, rank, axis), _aligned(y, rank, axis)))


def _ignoring_nan(function: Callable[[Tensor, Tensor], Tensor]) -> Callable[[Tensor, Tensor], Tensor]:
    return lambda x, y: ops.where(ops.isnan(x), y, ops.where(ops.isnan(y), x, function(x, y)))


binary("add", ops.add, "elementwise_add")
binary("subtract", ops.subtract, "elementwise_sub")
binary("multiply", ops.multiply, "elementwise_mul")
binary("floor_divide", functools.partial(checked_division, ops.floor_divide), "elementwise_floordiv")
binary("remainder", functools.partial(checked_division, ops.remainder), "elementwise_mod")
binary("elementwise_pow", ops.power)
binary("maximum", ops.maximum, "elementwise_max")
binary("minimum", ops.minimum, "elementwise_min")
binary("fmax", _ignoring_nan(ops.maximum), "elementwise_fmax")
binary("fmin", _ignoring_nan(ops.minimum), "elementwise_fmin")
binary("heaviside", heaviside, "elementwise_heaviside")
binary("less_than", ops.less)
binary("greater_than", ops.greater)
for _name in ("equal", "not_equal", "less_equal", "greater_equal", "bitwise_and", "bitwise_or", "bitwise_xor"):
    binary(_name, getattr(ops, _name))
binary("logical_and", lambda x, y: _truth(x) & _truth(y))
binary("logical_or", lambda x, y: _truth(x) | _truth(y))
binary("logical_xor", lambda x, y: _truth(x) ^ _truth(y))


@operator("divide", "elementwise_div(X, Y)", optional="axis")
def divide(x: Tensor, y: Tensor, *, declared: Variable | None, axis: int = -1) -> Tensor:
    rank = max(x.ndim, y.ndim)
    x, y = ops.promote(_aligned(x, rank, axis), _aligned(y, rank, axis))
    if not x.dtype.is_integer or (declared is not None and declared.dtype.kind == "f"):
        return ops.true_divide(x, y)
    if all(known_array(part) is not None and _is_size(part) for part in (x, y)):
        return x // y  # which keeps symbolic sizes exact
    return _towards_zero(x, y)


def _towards_zero(x: Tensor, y: Tensor) -> Tensor:
    return ops.trunc(x / y) if x.dtype.is_inexact else ops.absolute(x) // ops.absolute(y) * ops.sign(x) * ops.sign(y)


binary("trunc_divide", _towards_zero)


def _is_size(x: Tensor) -> bool:
    return not any(isinstance(item, int) and item < 0 for item in known_array(x).reshape(-1).tolist())  # type: ignore[union-attr]


@operator("atan2", "atan2(X1, X2)")
def atan2(x: Tensor, y: Tensor) -> Tensor:
    return ops.atan2(*(part if part.dtype.is_float else ops.cast(part, dtypes.float64) for part in ops.promote(x, y)))


@operator("cast", "cast(X, dtype=out_dtype)", harmless="in_dtype")
def cast(x: Tensor, *, dtype: Any) -> Tensor:
    return ops.cast(x, dtype_of(dtype))


@operator("scale", "scale(X, ScaleTensor|scale)")
def scale(x: Tensor, scale: Any = 1.0, *, bias: float = 0.0, bias_after_scale: bool = True) -> Tensor:
    factor = operand(scale, x.dtype)
    if bias and not bias_after_scale:
        x = x + operand(bias, x.dtype)
    if (known := known_array(factor)) is None or known != 1 or factor.tracked:
        x = x * factor
    return x + operand(bias, x.dtype) if bias and bias_after_scale else x


@operator("increment", "increment(X, value=step)")
def increment(x: Tensor, *, value: float = 1.0) -> Tensor:
    return x + operand(value, x.dtype)


@operator("pow", "pow(X, FactorTensor|factor)")
def power(x: Tensor, y: Any = 1.0) -> Tensor:
    if not isinstance(y, Tensor) and y in (2, 3):
        return x * x if y == 2 else x * x * x
    return ops.power(x, operand(y, x.dtype))


@operator("clip", "clip(X, Min|min, Max|max)")
def clip(x: Tensor, min: Any, max: Any) -> Tensor:
    return ops.clip(x, operand(min, x.dtype), operand(max, x.dtype))


@operator("where", "where(Condition, X, Y)")
def where(condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    return ops.where(_truth(condition), *ops.promote(x, y))


@operator("masked_fill")
def masked_fill(x: Tensor, mask: Tensor, value: Tensor) -> Tensor:
    return ops.where(_truth(mask), ops.cast(value, x.dtype), x)


@operator("add_n", "sum(X*)")
def add_n(xs: list[Tensor]) -> Tensor:
    return functools.reduce(ops.add, xs)


@operator("lerp", "lerp(X, Y, Weight)")
def lerp(x: Tensor, y: Tensor, weight: Tensor) -> Tensor:
    return x + weight * (y - x)


@operator("stanh", "stanh")
def stanh(x: Tensor, *, scale_a: float = 0.67, scale_b: float = 1.7159) -> Tensor:
    return ops.tanh(x * scale_a) * scale_b


@operator("logit", "logit")
def logit(x: Tensor, *, eps: float = 1e-6) -> Tensor:
    x = clip(x, eps, 1 - eps) if eps else x
    return ops.log(x / (1 - x))
