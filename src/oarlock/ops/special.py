"""Special functions, element by element. The references work in float64, by series and asymptotic expansions."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock.core import dtypes
from oarlock.core.spec import require_float
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import FLOAT, Elementwise, binary, cast, equal, fused, unary, where
from oarlock.ops.functions import absolute, erf, exp, log, log1p, sign, sqrt

_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6)  # B(2), B(4), ...
_SHIFT = 16  # from here up the expansions are exact to float64
_TINY = 1e-300


def _in_doubles(function: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    return lambda *xs, **attrs: function(*[x.astype(np.float64) for x in xs], **attrs)


def _is_pole(x: np.ndarray) -> np.ndarray:
    return (x <= 0) & (x == np.floor(x))


def _lgamma(x: np.ndarray) -> np.ndarray:
    z = np.where(x < 0, 1 - x, x)
    small = z < _SHIFT
    rising = np.where(small, math.prod(z + step for step in range(_SHIFT)), 1)
    z = np.where(small, z + _SHIFT, z)
    tail = sum(b / (2 * k * (2 * k - 1)) * z ** (1 - 2 * k) for k, b in enumerate(_BERNOULLI, 1))
    out = (z - 0.5) * np.log(z) - z + 0.5 * math.log(2 * math.pi) + tail - np.log(rising)
    out = np.where(x < 0, np.log(np.pi / np.abs(np.sin(np.pi * (x - np.rint(x))))) - out, out)
    return np.where(_is_pole(x) | np.isinf(x), np.inf, np.where((x == 1) | (x == 2), 0, out))


def _polygamma(x: np.ndarray, *, order: int) -> np.ndarray:
    n, start = order, np.where(x < 0, 1 - x, x)
    z = start + _SHIFT
    total = sum((start + step) ** (-n - 1) for step in range(_SHIFT)) + 0.5 * z ** (-n - 1)
    total += z**-n / n if n else -np.log(z)
    total += sum(b * math.comb(2 * k + n - 1, n) / (2 * k) * z ** (-2 * k - n) for k, b in enumerate(_BERNOULLI, 1))
    out = (-1) ** (n + 1) * float(math.factorial(n)) * total
    derivative = np.polynomial.Polynomial([0, 1])  # of the cotangent, as a polynomial in it
    for _ in range(n):
        derivative = derivative.deriv() * np.polynomial.Polynomial([-1, 0, -1])
    mirrored = (-1) ** n * out - np.pi ** (n + 1) * derivative(1 / np.tan(np.pi * (x - np.rint(x))))
    return np.where(x < 0, np.where(_is_pole(x), np.inf if n % 2 else np.nan, mirrored), out)


polygamma: Any = Elementwise(
    "polygamma",
    infer=lambda x, *, order: require_float(x),
    reference=_in_doubles(_polygamma),
    vjp=(lambda grad, x, order: grad * polygamma(x, order=order + 1),),
)


def digamma(x: Tensor) -> Tensor:
    return polygamma(x, order=0)


lgamma = unary("lgamma", _in_doubles(_lgamma), FLOAT, vjp=(lambda grad, x: grad * digamma(x),))


def _scaled_bessel(x: np.ndarray, order: int) -> np.ndarray:
    """The modified Bessel function of the first kind, over `exp(abs(x))`."""
    near, far = np.minimum(np.abs(x), 20), np.maximum(np.abs(x), 20)
    term = series = (near / 2) ** order
    part = expansion = np.ones_like(far)
    for k in range(1, 40):
        term = term * near * near / (4 * k * (k + order))
        part = part * ((2 * k - 1) ** 2 - 4 * order) / (8 * k * far)
        series, expansion = series + term, expansion + part
    return np.where(near < 20, series * np.exp(-near), expansion / np.sqrt(2 * np.pi * far)) * np.sign(x) ** order


def _i1e_rule(grad: Tensor, x: Tensor, out: Tensor) -> Tensor:
    return grad * where(equal(x, 0), 0.5, i0e(x) - out * (sign(x) + 1 / where(equal(x, 0), 1, x)))


i0e: Any = unary(
    "i0e",
    _in_doubles(lambda x: _scaled_bessel(x, 0)),
    FLOAT,
    vjp=(lambda grad, x, out: grad * (i1e(x) - sign(x) * out),),
)
i1e: Any = unary("i1e", _in_doubles(lambda x: _scaled_bessel(x, 1)), FLOAT, vjp=(_i1e_rule,))


def _unscaled(scaled: Tensor, x: Tensor) -> Tensor:
    half = exp(absolute(x) * 0.5)  # in two steps, since the whole may overflow where the result does not
    return where(equal(absolute(x), math.inf), where(equal(1 / scaled, -math.inf), -half, half), scaled * half * half)


def i0(x: Tensor) -> Tensor:
    return _unscaled(i0e(x), x)


def i1(x: Tensor) -> Tensor:
    return _unscaled(i1e(x), x)


def _upper_gamma(a: np.ndarray, x: np.ndarray) -> np.ndarray:
    """A series below the mean, and Lentz's continued fraction above it."""
    valid, by_series = (a > 0) & (x >= 0), x < a + 1
    usable = valid & np.isfinite(a) & np.isfinite(x)
    shape, point = np.where(usable, a, 1), np.where(usable, x, 0)
    near, far = np.where(by_series, point, 0), np.maximum(point, shape + 1)
    term = series = 1 / shape
    c, d = np.full_like(far, 1 / _TINY), 1 / (far + 1 - shape)
    fraction = d
    for k in range(1, 100_000):
        term = term * near / (shape + k)
        numerator, denominator = k * (shape - k), far + 1 - shape + 2 * k
        c, d = denominator + numerator / c, 1 / (denominator + numerator * d)
        series, fraction = series + term, fraction * c * d
        if np.all(np.where(by_series, term <= series * 1e-16, np.abs(c * d - 1) < 1e-15)):
            break
    factor = np.exp(shape * np.log(point) - point - _lgamma(shape))
    out = np.where(usable, np.where(by_series, 1 - factor * series, factor * fraction), by_series)
    return np.where(valid, out, np.where((a == 0) & (x > 0), 0, np.nan))


def _no_shape_gradient(grad: Tensor) -> Tensor:
    raise NotImplementedError("the incomplete gamma functions have a gradient for their second argument only")


gammaincc = binary(
    "gammaincc",
    _in_doubles(_upper_gamma),
    FLOAT,
    vjp=(_no_shape_gradient, lambda grad, x, y: -grad * exp(where(equal(x, 1), 0, (x - 1) * log(y)) - y - lgamma(x))),
)


def _erfinv(x: Tensor) -> Tensor:
    """Winitzki's approximation, refined by Halley's method."""
    y = cast(x, dtypes.float64)
    spread = log1p(-y * y)
    centre = 2 / (math.pi * 0.147) + spread * 0.5
    out = sign(y) * sqrt(absolute(sqrt(centre * centre - spread / 0.147) - centre))
    for _ in range(2):
        step = (erf(out) - y) * exp(out * out) * (math.sqrt(math.pi) / 2)
        out = out - step / (1 + out * step)
    return cast(where(equal(y, 1), math.inf, where(equal(y, -1), -math.inf, out)), x.dtype)


erfinv = fused(_erfinv, "erfinv", vjp=(lambda grad, out: grad * (math.sqrt(math.pi) / 2) * exp(out * out),))
