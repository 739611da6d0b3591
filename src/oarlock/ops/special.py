"""Special functions, element by element. They work in float64, by series and asymptotic expansions."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from oarlock.core import dtypes
from oarlock.core.spec import require_float
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import FLOAT, binary, cast, equal, fused, where
from oarlock.ops.functions import absolute, erf, exp, floor, log, log1p, rint, sign, sqrt

_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6)  # B(2), B(4), ...
_SHIFT = 16  # from here up the expansions are exact to float64
_TINY = 1e-300
# erfinv(x) / x for float32, interpolated in w = -log(1 - x²): in w - 2.5 while w < 5, and then in sqrt(w) - 3
_ERFINV_NEAR = (1.50140936, 0.246640279, -0.00417739288, -0.00125272639, 0.000218349386,
    -4.97241969e-06, -3.46398527e-06, 4.68131348e-07, 2.33359673e-08, -8.93192594e-09)  # fmt: skip
_ERFINV_FAR = (2.83297679, 1.00167507, 0.00944574381, -0.00763913985, 0.00568267831,
    -0.00358781138, 0.00149722388, -7.60562311e-05, -0.000319928279, 0.000129247018)  # fmt: skip


def _in_doubles(function: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    return lambda *xs, **attrs: function(*[x.astype(np.float64) for x in xs], **attrs)


def _of_doubles(name: str, formula: Callable[..., Tensor], rule: Callable[..., Tensor]) -> Any:
    """`formula` gets its argument as float64, and whether the result needs all those digits."""

    def whole(x: Tensor, **attrs: Any) -> Tensor:
        is_exact = require_float(x.spec).dtype is dtypes.float64
        return cast(formula(cast(x, dtypes.float64), is_exact, **attrs), x.dtype)

    return fused(whole, name, vjp=(rule,))


def _polynomial(x: Tensor, coefficients: Sequence[Any]) -> Any:
    """The constant term comes first."""
    total: Any = float(coefficients[-1])
    for term in coefficients[-2::-1]:
        total = total * x + float(term)
    return total


def _raised(x: Tensor, power: int) -> Tensor:
    if power == 1:
        return x
    half = _raised(x, power // 2)
    return half * half * x if power % 2 else half * half


def _sine(half_turns: Tensor) -> Tensor:
    """From -1/2 to 1/2."""
    angle = half_turns * math.pi
    return angle * _polynomial(angle * angle, [(-1) ** n / math.factorial(2 * n + 1) for n in range(12)])


def _reflected(x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """An argument that is not negative, the distance of a negative `x` from an integer, and whether it is a pole."""
    is_pole = (x <= 0) & equal(x, floor(x))
    return where(x < 0, 1 - x, x), where((x < 0) & ~is_pole, x - rint(x), 0.5), is_pole


def _lgamma(x: Tensor, is_exact: bool) -> Tensor:
    (z, fraction, is_pole), shift = _reflected(x), _SHIFT if is_exact else _SHIFT // 2
    is_small = z < shift
    small = where(is_small, z, 1)
    rising = where(is_small, math.prod((small + step for step in range(1, shift)), start=small), 1)
    z = where(is_small, z + shift, z)
    tail = _polynomial(1 / (z * z), [b / (2 * k * (2 * k - 1)) for k, b in enumerate(_BERNOULLI, 1)]) / z
    stirling = (z - 0.5) * log(z) - z + 0.5 * math.log(2 * math.pi) + tail
    out = stirling - log(where(x < 0, rising * math.pi / absolute(_sine(fraction)), rising))
    tangents = where(equal(x, 1), (1 - x) * np.euler_gamma, (x - 2) * (1 - np.euler_gamma))  # at its two exact zeros
    out = where(equal(x, 1) | equal(x, 2), tangents, where(x < 0, -out, out))
    return where(is_pole | equal(x, math.inf), math.inf, out)


def _polygamma(x: Tensor, is_exact: bool, *, order: int) -> Tensor:
    (start, fraction, is_pole), n = _reflected(x), order
    shift = _SHIFT if is_exact or n > 2 else _SHIFT // 2
    inverse = 1 / (start + shift)
    series = [b * math.comb(2 * k + n - 1, n) / (2 * k) for k, b in enumerate(_BERNOULLI, 1)]
    total = _raised(inverse, n + 1) * (_polynomial(inverse * inverse, series) * inverse + 0.5)
    total = total + (_raised(inverse, n) / n if n else -log(start + shift))
    total = sum((_raised(1 / (start + step), n + 1) for step in range(shift)), total)
    out = total * ((-1) ** (n + 1) * float(math.factorial(n)))
    derivative = np.polynomial.Polynomial([0, 1])  # of the cotangent, as a polynomial in it
    for _ in range(n):
        derivative = derivative.deriv() * np.polynomial.Polynomial([-1, 0, -1])
    cotangent = _sine(0.5 - absolute(fraction)) / _sine(fraction)
    mirrored = out * (-1) ** n - _polynomial(cotangent, derivative.coef.tolist()) * math.pi ** (n + 1)
    return where(x < 0, where(is_pole, math.inf if n % 2 else math.nan, mirrored), out)


polygamma: Any = _of_doubles("polygamma", _polygamma, lambda grad, x, order: grad * polygamma(x, order=order + 1))


def digamma(x: Tensor) -> Tensor:
    return polygamma(x, order=0)


lgamma = _of_doubles("lgamma", _lgamma, lambda grad, x: grad * digamma(x))


def _scaled_bessel(order: int, x: Tensor, is_exact: bool) -> Tensor:
    """The modified Bessel function of the first kind, over `exp(abs(x))`."""
    border, terms = (20, range(1, 40)) if is_exact else (10, range(1, 21))
    is_near = absolute(x) < border
    near, far = where(is_near, x, 0), where(is_near, border, absolute(x))
    series = _polynomial(near * near, np.cumprod([1, *[1 / (4 * k * (k + order)) for k in terms]]).tolist())
    parts = np.cumprod([1, *[((2 * k - 1) ** 2 - 4 * order) / (8 * k) for k in terms]]).tolist()
    series, expansion = series * exp(-absolute(near)), _polynomial(1 / far, parts) / sqrt(far * (2 * math.pi))
    return where(is_near, series * near * 0.5, expansion * sign(x)) if order else where(is_near, series, expansion)


def _i1e_rule(grad: Tensor, x: Tensor, out: Tensor) -> Tensor:
    return grad * where(equal(x, 0), 0.5, i0e(x) - out * (sign(x) + 1 / where(equal(x, 0), 1, x)))


def _i0e_rule(grad: Tensor, x: Tensor, out: Tensor) -> Tensor:
    return grad * (i1e(x) - sign(x) * out)


i0e: Any = _of_doubles("i0e", functools.partial(_scaled_bessel, 0), _i0e_rule)
i1e: Any = _of_doubles("i1e", functools.partial(_scaled_bessel, 1), _i1e_rule)


def _times_exp(scaled: Tensor, x: Tensor) -> Tensor:
    half = exp(absolute(x) * 0.5)  # in two steps, since the whole may overflow where the result does not
    return where(equal(absolute(x), math.inf), where(equal(1 / scaled, -math.inf), -half, half), scaled * half * half)


_unscaled = fused(_times_exp, "unscaled_bessel")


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
    factor = np.exp(shape * np.log(point) - point - np.vectorize(math.lgamma, otypes="d")(np.minimum(shape, 1 / _TINY)))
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
    """For other types than float32: Winitzki's approximation, refined by Halley's method."""
    if x.dtype is dtypes.float32:
        w = -log((1 - x) * (1 + x))
        far = _polynomial(sqrt(where(w < 5, 5, w)) - 3, _ERFINV_FAR)
        return x * where(w < 5, _polynomial(w - 2.5, _ERFINV_NEAR), where(equal(w, math.inf), w, far))
    y = cast(x, dtypes.float64)
    spread = log1p(-y * y)
    centre = 2 / (math.pi * 0.147) + spread * 0.5
    out = sign(y) * sqrt(absolute(sqrt(centre * centre - spread / 0.147) - centre))
    for _ in range(2):
        step = (erf(out) - y) * exp(out * out) * (math.sqrt(math.pi) / 2)
        out = out - step / (1 + out * step)
    return cast(where(equal(y, 1), math.inf, where(equal(y, -1), -math.inf, out)), x.dtype)


erfinv = fused(_erfinv, "erfinv", vjp=(lambda grad, out: grad * (math.sqrt(math.pi) / 2) * exp(out * out),))
