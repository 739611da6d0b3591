"""The tangent, the inverse circular functions and the hyperbolic ones, made of those in `vmath` and as exact."""

from __future__ import annotations

import math

from oarlock.backends.cpu.codegen.values import Value, i32
from oarlock.backends.cpu.codegen.vmath import cos, exp, expm1, inline_for_float32, log1p, polynomial, sin

_ATAN = tuple((-1) ** n / (2 * n + 1) for n in range(1, 10))  # (atan(x) - x) / x³ in x², for |x| <= tan(pi / 8)
_HUGE = 1e9  # from here on, x² + 1 is x²


def _signed(size: Value, like: Value) -> Value:
    return size.k.intrinsic("copysign", size, like)


@inline_for_float32
def tan(x: Value) -> Value:
    return sin(x) / cos(x)


@inline_for_float32
def atan2(y: Value, x: Value) -> Value:
    k = x.k
    low, high = k.min(abs(x), abs(y)), k.maximum(abs(x), abs(y))
    slope = k.select(high == 0.0, 0.0, k.select(low == high, 1.0, low / high))
    is_steep = slope > math.tan(math.pi / 8)
    rest = k.select(is_steep, (slope - 1.0) / (slope + 1.0), slope)
    angle = k.fma(rest * rest * rest, polynomial(rest * rest, _ATAN), rest) + k.select(is_steep, math.pi / 4, 0.0)
    angle = k.select(abs(y) > abs(x), math.pi / 2 - angle, angle)
    return _signed(k.select(x.view(i32) < 0, math.pi - angle, angle), y)


@inline_for_float32
def atan(x: Value) -> Value:
    return atan2(x, x.k.value(1.0, x.type))


@inline_for_float32
def asin(x: Value) -> Value:
    return atan2(x, x.k.sqrt((1.0 - x) * (1.0 + x)))


@inline_for_float32
def acos(x: Value) -> Value:
    return atan2(x.k.sqrt((1.0 - x) * (1.0 + x)), x)


@inline_for_float32
def sinh(x: Value) -> Value:
    """A large one is a product of two exponentials, since a single one would overflow too soon."""
    k, is_large = x.k, abs(x) > 20.0
    growth = expm1(k.select(is_large, 0.5 * abs(x), abs(x)))
    whole = growth + 1.0
    return _signed(k.select(is_large, 0.5 * whole * whole, 0.5 * (growth + growth / whole)), x)


@inline_for_float32
def cosh(x: Value) -> Value:
    k, is_large = x.k, abs(x) > 20.0
    whole = exp(k.select(is_large, 0.5 * abs(x), abs(x)))
    return k.select(is_large, 0.5 * whole * whole, 0.5 * (whole + 1.0 / whole))


def _logarithm_of_sum(size: Value, excess: Value) -> Value:
    """`log1p(excess)`, which for a huge `size` is the logarithm of twice that."""
    k = size.k
    return log1p(k.select(size > _HUGE, size, excess)) + k.select(size > _HUGE, math.log(2), 0.0)


@inline_for_float32
def asinh(x: Value) -> Value:
    return _signed(_logarithm_of_sum(abs(x), abs(x) + x * x / (1.0 + x.k.sqrt(1.0 + x * x))), x)


@inline_for_float32
def acosh(x: Value) -> Value:
    return x.k.select(x < 1.0, math.nan, _logarithm_of_sum(x, x - 1.0 + x.k.sqrt((x - 1.0) * (x + 1.0))))


@inline_for_float32
def atanh(x: Value) -> Value:
    return _signed(0.5 * log1p(2.0 * abs(x) / (1.0 - abs(x))), x)
