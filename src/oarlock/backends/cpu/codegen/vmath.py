"""Elementary functions on scalars and vectors.

The float32 ones are inline, within a few units in the last place, and right for NaN and the infinities; their
coefficients are minimax fits. For float64, `exp` and `log` are inline too, and the others call the C library.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence

from oarlock.backends.cpu.codegen.values import Value, f32, f64, i32, i64, u64

_LN2_HIGH = 0.693359375  # few bits, so that its multiples are exact
_LN2_LOW = math.log(2) - _LN2_HIGH
_DOUBLE_LN2_HIGH = round(math.log(2) * 2**32) / 2**32
_DOUBLE_LN2_LOW = math.log(2) - _DOUBLE_LN2_HIGH + 2.3190468138462996e-17  # what `math.log(2)` falls short by
_DOUBLE_ROUNDER = 1.5 * 2**52
_PI_HIGH = round(math.pi * 2**28) / 2**28
_PI_LOW = math.pi - _PI_HIGH + math.sin(math.pi)  # the sine is what `math.pi` falls short by
_ROUNDER = 1.5 * 2**23  # adding it leaves the nearest integer in the low bits
_BIAS = 127  # of a float32's exponent

# (exp(x) - 1 - x) / x² for |x| <= log(2) / 2
_EXP = (0.499999934, 0.166665205, 0.0416683899, 0.0083687356, 0.00138145595)
# (log(1 + x) - x) / x² for sqrt(1/2) <= 1 + x <= sqrt(2)
_LOG = (-0.499999891, 0.333333081, -0.250015248, 0.200030289, -0.166110849, 0.141631576, -0.132090831, 0.130070479,
        -0.0782536175)  # fmt: skip
# (sin(x) - x) / x³ in x², for |x| <= pi / 2
_SIN = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(1, 7))
_DOUBLE_EXP = tuple(1 / math.factorial(n) for n in range(2, 14))
_DOUBLE_LOG = tuple(2 / (2 * n + 1) for n in range(1, 12))  # (log((1 + x) / (1 - x)) - 2x) / x³ in x²
# log2((1 + x) / (1 - x)) / x in x², and 2 ** x for |x| <= 1/2: series that suffice for float32 powers
_LOG2_BY_RATIO = tuple(2 / math.log(2) / (2 * n + 1) for n in range(7))
_EXP2 = tuple(math.log(2) ** n / math.factorial(n) for n in range(9))
# f(x) / x as a ratio of polynomials in x², and the x beyond which f(x) rounds to one
_TANH = (
    (1.0, 0.13379701, 0.0034940143, 2.05831491e-05, 1.3318623e-08),
    (1.0, 0.467130162, 0.0258709963, 0.000328305969, 7.76183288e-07),
    9.0,
)
_ERF = (
    (1.12837915, 0.190404358, 0.0527484065, 0.00376551673, 0.000284878907, 2.05008294e-06),
    (1.0, 0.502074211, 0.114108206, 0.0149690163, 0.00116250832, 3.80914702e-05),
    3.9,
)


def library(name: str, *operands: Value) -> Value:
    """A function of the C library, named as for float64, on each lane."""
    k = operands[0].k
    operands = tuple(k.unify(*operands))
    type = operands[0].type
    name += "f" if type.bits == 32 else ""
    result = k.variable(operands[0])
    with k.loop(type.lanes) as lane:
        result.set(result.with_lane(lane, k.call(name, type.scalar, *(x.lane(lane).typed for x in operands))))
    return result.get()


def inline_for_float32(inline: Callable[..., Value]) -> Callable[..., Value]:
    @functools.wraps(inline)
    def function(*xs: Value) -> Value:
        return inline(*xs) if xs[0].type.scalar == f32 else library(inline.__name__, *xs)

    return function


def polynomial(x: Value, coefficients: Sequence[float]) -> Value:
    """The constant term comes first."""
    result = x.k.value(coefficients[-1], x.type)
    for coefficient in reversed(coefficients[:-1]):
        result = x.k.fma(result, x, coefficient)
    return result


def _exp_of_double(x: Value) -> Value:
    k = x.k
    x = k.clamp(x, -746.0, 710.0)
    power = k.fma(x, 1 / math.log(2), _DOUBLE_ROUNDER) - _DOUBLE_ROUNDER
    rest = k.fma(power, -_DOUBLE_LN2_LOW, k.fma(power, -_DOUBLE_LN2_HIGH, x))
    out, half = k.fma(rest * rest, polynomial(rest, _DOUBLE_EXP), rest) + 1.0, k.fma(power, 0.5, _DOUBLE_ROUNDER)
    for shifted in (half, power - (half - _DOUBLE_ROUNDER) + _DOUBLE_ROUNDER):
        out = out * ((shifted.view(i64) + 1023) << 52).view(f64)
    return out


def exp(x: Value) -> Value:
    if x.type.scalar == f64:
        return _exp_of_double(x)
    mantissa, power, shifted = _exponential_parts(x.k.clamp(x, -104.0, 89.0))
    if (scaled := _scaled(mantissa, power)) is not None:
        return scaled
    # Two factors, since one cannot reach the subnormal numbers or infinity.
    biased = shifted.view(i32) - x.k.value(_ROUNDER).view(i32) + _BIAS
    half = biased >> 1
    return mantissa * (half << 23).view(f32) * ((biased - half) << 23).view(f32)


def exp_in_range(x: Value) -> Value:
    """For a float32 from -87 to 88, or NaN. From 88.4 to 89 it may give infinity too soon."""
    mantissa, power, shifted = _exponential_parts(x)
    scaled = _scaled(mantissa, power)
    return mantissa * (shifted.view(i32) << 23).view(f32) if scaled is None else scaled


def _exponential_parts(x: Value) -> tuple[Value, Value, Value]:
    """A mantissa, the power of two that scales it, and a float whose low bits are that power's biased exponent."""
    k = x.k
    shifted = k.fma(x, 1 / math.log(2), _ROUNDER + _BIAS)
    power = shifted - (_ROUNDER + _BIAS)
    rest = k.fma(power, -_LN2_LOW, k.fma(power, -_LN2_HIGH, x))
    return polynomial(rest, (1.0, 1.0, *_EXP)), power, shifted


def _scaled(mantissa: Value, power: Value) -> Value | None:
    """`mantissa * 2**power`, if the processor has an instruction for it."""
    if "avx512f" not in mantissa.k.isa.features or mantissa.type.lanes != 16:
        return None
    arguments = (mantissa.typed, power.typed, mantissa.typed, "i16 -1", "i32 4")
    return mantissa.k.call("llvm.x86.avx512.mask.scalef.ps.512", mantissa.type, *arguments)  # type: ignore[no-any-return]


@inline_for_float32
def expm1(x: Value) -> Value:
    small = x.k.fma(x * x, polynomial(x, _EXP), x)
    return x.k.select(abs(x) < math.log(2) / 2, small, exp(x) - 1.0)


def _split_logarithm(x: Value) -> tuple[Value, Value]:
    """For a positive finite `x`: the nearest power of two, and the logarithm of the factor that remains."""
    k = x.k
    subnormal = x < 2.0**-126
    lowest = k.value(math.sqrt(0.5)).view(i32)
    bits = k.select(subnormal, x * 2.0**23, x).view(i32) - lowest
    power = (bits >> 23).to(f32) - k.select(subnormal, 23.0, 0.0)
    rest = ((bits & 0x7FFFFF) + lowest).view(f32) - 1.0
    return power, k.fma(rest * rest, polynomial(rest, _LOG), rest)


def _split_double(x: Value) -> tuple[Value, Value]:
    """For a positive normal float64: the nearest power of two, and the factor that remains."""
    lowest = x.k.value(math.sqrt(0.5), f64).view(i64)
    bits = x.view(i64) - lowest
    return ((bits.view(u64) >> 32).to(i32) >> 20).to(f64), ((bits & (1 << 52) - 1) + lowest).view(f64)


def _log_of_double(x: Value) -> Value:
    k, is_subnormal = x.k, x < 2.0**-1022
    power, factor = _split_double(k.select(is_subnormal, x * 2.0**54, x))
    power, excess = k.select(is_subnormal, power - 54.0, power), factor - 1.0
    ratio = excess / (factor + 1.0)
    correction = ratio * k.fma(ratio * ratio, polynomial(ratio * ratio, _DOUBLE_LOG), -excess)
    return _logarithm_edges(x, k.fma(power, _DOUBLE_LN2_HIGH, k.fma(power, _DOUBLE_LN2_LOW, correction) + excess))


def log(x: Value) -> Value:
    if x.type.scalar == f64:
        return _log_of_double(x)
    power, rest = _split_logarithm(x)
    return _logarithm_edges(x, x.k.fma(power, _LN2_HIGH, x.k.fma(power, _LN2_LOW, rest)))


def _logarithm_edges(x: Value, result: Value) -> Value:
    k = x.k
    special = k.select(x == 0.0, -math.inf, k.select(x < 0.0, math.nan, x))
    return k.select((x > 0.0) & (x < math.inf), result, special)


@inline_for_float32
def log1p(x: Value) -> Value:
    total = x + 1.0
    corrected = log(total) * (x / (total - 1.0))  # undoes the rounding of the sum
    return x.k.select((total == 1.0) | (x == math.inf), x, corrected)


def _saturating(x: Value, numerator: Sequence[float], denominator: Sequence[float], limit: float) -> Value:
    k = x.k
    square = x * x
    ratio = k.clamp(x * polynomial(square, numerator) / polynomial(square, denominator), -1.0, 1.0)
    return k.select(abs(x) >= limit, k.intrinsic("copysign", k.value(1.0, x.type), x), ratio)


@inline_for_float32
def tanh(x: Value) -> Value:
    return _saturating(x, *_TANH)


@inline_for_float32
def erf(x: Value) -> Value:
    return _saturating(x, *_ERF)


def sigmoid(x: Value) -> Value:
    if x.type.scalar == f32:  # what would be subnormal is zero
        return 1.0 / (1.0 + exp_in_range(x.k.clamp(-x, -87.0, 89.0)))
    decay = exp(-abs(x))
    return x.k.select(x < 0.0, decay, 1.0) / (1.0 + decay)


@inline_for_float32
def log2(x: Value) -> Value:
    power, rest = _split_logarithm(x)
    return _logarithm_edges(x, x.k.fma(rest, 1 / math.log(2), power))


@inline_for_float32
def log10(x: Value) -> Value:
    power, rest = _split_logarithm(x)
    # In float64, so that powers of ten give whole numbers.
    return _logarithm_edges(x, (power.to(f64) * math.log10(2) + rest.to(f64) * math.log10(math.e)).to(f32))


def _wave(x: Value, name: str, half_turns: float) -> Value:
    """`sin(x + half_turns * pi)`. The argument is reduced in float64, which is exact enough up to a million."""
    k, wide = x.k, x.to(f64)
    shifted = k.fma(wide, 1 / math.pi, half_turns) + 1.5 * 2**52
    turns = shifted - 1.5 * 2**52 - half_turns
    rest = k.fma(turns, -_PI_LOW, k.fma(turns, -_PI_HIGH, wide)).to(f32)
    square = rest * rest
    sine = k.fma(rest * square, polynomial(square, _SIN), rest)
    result = k.variable((sine.view(i32) ^ shifted.view(i64).to(i32) << 31).view(f32))
    with k.when(k.any(huge := abs(x) > 1e6)):
        result.set(k.select(huge, library(name, x), result))
    return result.get()


@inline_for_float32
def sin(x: Value) -> Value:
    return _wave(x, "sin", 0.0)


@inline_for_float32
def cos(x: Value) -> Value:
    return _wave(x, "cos", 0.5)


def power(x: Value, y: Value) -> Value:
    """A float32 power is worked out in float64, so that it is rounded once, and exact where it can be."""
    k = x.k
    if x.type.scalar != f32:
        return library("pow", x, y)
    whole, factor = _split_double(abs(x).to(f64))
    ratio = (factor - 1.0) / (factor + 1.0)
    exponent = y.to(f64) * k.fma(ratio, polynomial(ratio * ratio, _LOG2_BY_RATIO), whole)
    exponent = k.clamp(exponent, -160.0, 160.0)
    shifted = exponent + _DOUBLE_ROUNDER
    fraction = polynomial(exponent - (shifted - _DOUBLE_ROUNDER), _EXP2)
    size = (fraction.view(i64) + (shifted.view(i64) << 52)).view(f64).to(f32)
    size = k.select((x == 0.0) & (y != 0.0), k.select(y < 0.0, math.inf, 0.0), size)
    result = k.variable(size)
    with k.when(k.any(is_signed := x.view(i32) < 0)):
        is_whole, half = k.intrinsic("floor", y) == y, y * 0.5
        signed = k.select(is_whole & (k.intrinsic("floor", half) != half), -size, size)
        result.set(k.select((x < 0.0) & ~is_whole, math.nan, k.select(is_signed, signed, size)))
    with k.when(k.any(is_wild := ~((abs(x) < math.inf) & (abs(y) < math.inf)))):
        result.set(k.select(is_wild, library("pow", x, y), result))
    return result.get()


@inline_for_float32
def fmod(x: Value, y: Value) -> Value:
    """Float64 holds the product of the divisor and a moderate quotient exactly."""
    k, quotient = x.k, x.to(f64) / y.to(f64)
    rest = (x.to(f64) - k.intrinsic("trunc", quotient) * y.to(f64)).to(f32)
    result = k.variable(k.intrinsic("copysign", rest, x))
    with k.when(k.any(is_wild := ~((abs(quotient) < 2.0**27) & (abs(y) < math.inf)))):
        result.set(k.select(is_wild, library("fmod", x, y), result))
    return result.get()
