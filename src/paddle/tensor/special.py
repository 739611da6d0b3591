"""Special functions, complex numbers, and operators on bits."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops import complexes, integers, special
from oarlock.ops.composite import strided
from paddle._arguments import as_dtype, checked_axis, deliver
from paddle.tensor._publish import api, named
from paddle.tensor.math import binary
from paddle.tensor.search import along_axis
from paddle.tensor.unary import floated, unary


def _is_real(x: Tensor) -> Tensor:
    return complexes.imag(x) == 0 if x.dtype.is_complex else ops.full(x.dims, True, dtypes.bool_)


unary("erfinv", "The inverse of `erf`.", special.erfinv)
unary("lgamma gammaln", "The logarithm of the gamma function's absolute value.", special.lgamma)
unary("digamma", "The derivative of `lgamma`.", special.digamma)
unary("i0", "The modified Bessel function of the first kind and order 0.", special.i0)
unary("i1", "The modified Bessel function of the first kind and order 1.", special.i1)
unary("i0e", "`i0(x) / exp(abs(x))`.", special.i0e)
unary("i1e", "`i1(x) / exp(abs(x))`.", special.i1e)
unary("angle", "The argument of each complex number, in radians.", complexes.angle)
unary("real", "A view of the real part.", lambda x: strided.real(x) if x.dtype.is_complex else ops.copy(x), ops.copy)
unary("imag", "A view of the imaginary part.", strided.imag)
unary("isreal", "Which elements have no imaginary part.", _is_real)
binary("gammaincc", "The regularised upper incomplete gamma function of shape `x`.", special.gammaincc, floats=True)
binary("gammainc", "`1 - gammaincc(x, y)`.", lambda x, y: 1 - special.gammaincc(x, y), floats=True)
binary("gcd", "The greatest common divisor.", integers.gcd)
binary("lcm", "The least common multiple.", integers.lcm)
binary("nextafter", "The next float after `x`, towards `y`.", integers.nextafter)


@api()
def polygamma(x: Tensor, n: int) -> Tensor:
    """The `n`-th derivative of `digamma`."""
    if not isinstance(n, int):
        raise TypeError(f"polygamma: n must be an integer, not a {type(n).__name__}")
    if not 0 <= n <= 170:
        raise ValueError(f"polygamma: n must be from 0 to 170, not {n}")
    return special.polygamma(floated(x), order=n)


@api()
def multigammaln(x: Tensor, p: int) -> Tensor:
    """The logarithm of the multivariate gamma function of dimension `p`."""
    if p < 1:
        raise ValueError(f"multigammaln: p must be at least 1, not {p}")
    x = floated(x)
    terms = special.lgamma(ops.unsqueeze(x, x.ndim) - ops.iota(p, x.dtype) * 0.5)
    return ops.reduce_sum(terms, x.ndim) + p * (p - 1) / 4 * math.log(math.pi)


@api()
def frexp(x: Tensor) -> tuple[Tensor, Tensor]:
    """A mantissa of size in [0.5, 1) and an exponent of two, both in the type of `x`."""
    wide = ops.cast(x, dtypes.float64)
    size = ops.absolute(ops.detach(wide))
    size = ops.where(ops.isfinite(size) & (size > 0), size, 0.5)
    exponent = ops.floor(ops.log2(size))
    exponent = exponent + ops.cast(size >= 2.0**exponent, dtypes.float64)  # the logarithm may have rounded up
    return ops.cast(wide / 2.0 ** (exponent - 1) * 0.5, x.dtype), ops.cast(exponent, x.dtype)


def _shift(side: str, arithmetic: Callable[..., Tensor], logical: Callable[..., Tensor]) -> None:
    def call(x: Tensor, y: Any, is_arithmetic: bool = True, out: Tensor | None = None) -> Tensor:
        return deliver((arithmetic if is_arithmetic else logical)(*ops.promote(x, y, True)), out)

    api()(named(f"bitwise_{side}_shift", f"Shifts the bits of `x` to the {side} by `y` places.", call))
    setattr(Tensor, f"__{side[0]}shift__", lambda x, y: arithmetic(*ops.promote(x, y, True)))
    setattr(Tensor, f"__r{side[0]}shift__", lambda y, x: arithmetic(*ops.promote(x, y, True)))


_shift("left", integers.shift_left, integers.shift_left)
_shift("right", integers.shift_right, integers.shift_right_logical)


@api(out=True, method=False)
def complex(real: Tensor, imag: Tensor) -> Tensor:
    """Complex numbers from their parts."""
    return complexes.make_complex(real, imag)


@api(out=True)
def polar(abs: Tensor, angle: Tensor) -> Tensor:
    """Complex numbers from their lengths and angles."""
    return complexes.make_complex(abs * ops.cos(angle), abs * ops.sin(angle))


@api()
def as_complex(x: Tensor) -> Tensor:
    """Complex numbers from the pairs in the last axis."""
    if x.ndim == 0 or sym.differ(x.dims[-1], 2):
        raise ValueError(f"as_complex: the last axis must hold pairs (given {x.spec})")
    return strided.as_complex(x)


@api()
def as_real(x: Tensor) -> Tensor:
    """The parts of complex numbers, as pairs in a new last axis."""
    return strided.as_real(x)


@api()
def view_as_complex(input: Tensor) -> Tensor:
    """The same as `as_complex`."""
    return as_complex(input)


@api()
def view_as_real(input: Tensor) -> Tensor:
    """The same as `as_real`."""
    return as_real(input)


@api(out=True)
def softmax(input: Tensor, dim: int | None = None, dtype: Any = None) -> Tensor:
    """Exponentials that sum to one along `dim`: by default the second of two or of four and more axes, or the first."""
    axis = checked_axis("softmax", int(input.ndim not in (0, 1, 3)) if dim is None else dim, input.ndim)
    x = input if dtype is None else ops.cast(input, as_dtype(dtype))
    return along_axis("softmax", x, axis, lambda x, axis: ops.softmax(x, axis=axis))
