"""Mathematical functions, element by element."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock.core import dtypes
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import (
    FLOAT,
    INEXACT,
    NUMBERS,
    Elementwise,
    binary,
    cast,
    conj,
    equal,
    fused,
    fused_rule,
    unary,
    where,
)


def smooth(name: str, reference: Callable[..., Any], rule: Callable[..., Tensor], kinds: str = INEXACT) -> Any:
    """A function of one argument, whose gradient rule runs fused."""
    return unary(name, reference, kinds, vjp=(fused_rule(f"{name}_grad", rule),))


def _squashing(name: str, reference: Callable[..., Any], slope: Callable[..., Any], bend: Callable[..., Any]) -> Any:
    """A function whose `slope` follows from its result; `bend` is the slope's derivative by that result.

    Networks that solve differential equations differentiate these twice, so the gradient has rules of its own.
    """
    second = fused(lambda grad, first, y: conj(grad) * first * conj(bend(y)), f"{name}_second_grad")
    rules = (lambda grad, y: conj(kernel(conj(grad), y)), lambda grad, first, y: second(grad, first, y))
    kernel: Any = fused(lambda first, y: first * conj(slope(y)), f"{name}_grad", vjp=rules)
    return unary(name, reference, INEXACT, vjp=(lambda grad, out: kernel(grad, out),))


def _stepwise(name: str, reference: Callable[..., Any], kinds: str = FLOAT) -> Any:
    return unary(name, reference, kinds, vjp=(lambda grad: where(equal(grad, grad), 0, grad),))


def _erf(x: np.ndarray) -> np.ndarray:
    return np.asarray(np.frompyfunc(math.erf, 1, 1)(x), x.dtype)


def _reciprocal(x: np.ndarray) -> np.ndarray:
    return np.reciprocal(x) if x.dtype.kind == "f" else 1 / x


def _sigmoid(x: np.ndarray) -> np.ndarray:
    return _reciprocal(np.exp(-x) + 1)


def _power(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    if x.dtype.kind != "i":
        return np.power(x, y)
    # A negative power of an integer is a fraction, which truncates to zero unless the base is 1 or -1.
    return np.where((y < 0) & (np.abs(x) != 1), 0, np.power(x, np.abs(y)))


exp = smooth("exp", np.exp, lambda grad, out: grad * conj(out))
expm1 = smooth("expm1", np.expm1, lambda grad, out: grad * conj(out + 1))
log = smooth("log", np.log, lambda grad, x: grad / conj(x))
log1p = smooth("log1p", np.log1p, lambda grad, x: grad / conj(x + 1))
log2 = smooth("log2", np.log2, lambda grad, x: grad / conj(x * math.log(2)))
log10 = smooth("log10", np.log10, lambda grad, x: grad / conj(x * math.log(10)))
sqrt = smooth("sqrt", np.sqrt, lambda grad, out: grad * 0.5 / conj(out))
rsqrt = smooth(
    "rsqrt",
    lambda x: _reciprocal(np.sqrt(x)),
    lambda grad, out: grad * -0.5 * conj(out * out * out),
)
sin: Any = smooth("sin", np.sin, lambda grad, x: grad * conj(cos(x)))
cos: Any = smooth("cos", np.cos, lambda grad, x: -grad * conj(sin(x)))
tan = smooth("tan", np.tan, lambda grad, out: grad * conj(1 + out * out))
asin = smooth("asin", np.arcsin, lambda grad, x: grad * conj(rsqrt(1 - x * x)))
acos = smooth("acos", np.arccos, lambda grad, x: -grad * conj(rsqrt(1 - x * x)))
atan = smooth("atan", np.arctan, lambda grad, x: grad / conj(1 + x * x))
sinh: Any = smooth("sinh", np.sinh, lambda grad, x: grad * conj(cosh(x)))
cosh: Any = smooth("cosh", np.cosh, lambda grad, x: grad * conj(sinh(x)))
tanh = _squashing("tanh", np.tanh, lambda y: 1 - y * y, lambda y: -2 * y)
asinh = smooth("asinh", np.arcsinh, lambda grad, out: grad / conj(cosh(out)))
acosh = smooth("acosh", np.arccosh, lambda grad, out: grad / conj(sinh(out)))
atanh = smooth("atanh", np.arctanh, lambda grad, x: grad / conj(1 - x * x))
erf = smooth("erf", _erf, lambda grad, x: grad * (2 / math.sqrt(math.pi)) * exp(-x * x), FLOAT)
sigmoid = _squashing("sigmoid", _sigmoid, lambda y: y * (1 - y), lambda y: 1 - 2 * y)

floor = _stepwise("floor", np.floor)
ceil = _stepwise("ceil", np.ceil)
trunc = _stepwise("trunc", np.trunc)
rint = _stepwise("rint", np.rint, INEXACT)  # halves go to the even neighbour
sign = _stepwise("sign", np.sign, "iuf")


def _absolute_rule(grad: Tensor, x: Tensor) -> Tensor:
    if not x.dtype.is_complex:
        return grad * sign(x)
    length = absolute(x)
    return x * cast(where(equal(length, 0), 0, grad / length), x.dtype)


absolute: Any = Elementwise(
    "absolute",
    infer=lambda x: Spec(x.dims, dtypes.real_part(x.dtype)),
    reference=np.absolute,
    vjp=(fused_rule("absolute_grad", _absolute_rule),),
)

# The `where`s keep 0 * infinity out of the gradients at a base or an exponent of zero.
power: Any = binary(
    "power",
    _power,
    NUMBERS,
    vjp=(
        fused_rule("power_base_grad", lambda grad, x, y: grad * conj(y * power(x, where(equal(y, 0), 1, y - 1)))),
        fused_rule("power_exponent_grad", lambda grad, x, out: grad * conj(out * log(where(equal(x, 0), 1, x)))),
    ),
)
atan2 = binary(
    "atan2",
    np.arctan2,
    FLOAT,
    vjp=(lambda grad, x, y: grad * y / (x * x + y * y), lambda grad, x, y: -grad * x / (x * x + y * y)),
)
