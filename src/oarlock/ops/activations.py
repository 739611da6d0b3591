"""Activations. Each is a formula, which backends fuse into one kernel or into the tail of another."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from oarlock.core.spec import require_float
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import fused, fused_rule, maximum, minimum, where
from oarlock.ops.functions import absolute, erf, exp, expm1, log1p, sigmoid, tanh


def activation(rule: Callable[..., Tensor]) -> Callable[[Callable[..., Tensor]], Any]:
    """Decorates a formula of `x`, a float tensor, with its gradient rule."""

    def define(formula: Callable[..., Tensor]) -> Any:
        result = fused(formula, vjp=(fused_rule(f"{formula.__name__}_grad", rule),))
        infer = result.infer
        result.input_slots = {"x": 0}
        result.infer = lambda x, **attrs: infer(require_float(x), **attrs)
        return result

    return define


def _clamped(x: Tensor, low: float, high: float) -> Tensor:
    return minimum(maximum(x, low), high)


@activation(lambda grad, out: where(out > 0, grad, 0))
def relu(x: Tensor) -> Tensor:
    return maximum(x, 0)


@activation(lambda grad, x, *, slope: where(x < 0, grad * slope, grad))
def leaky_relu(x: Tensor, *, slope: float) -> Tensor:
    return where(x > 0, x, x * slope)


@activation(lambda grad, x, *, low, high: where((x > low) & (x < high), grad, 0))
def hardtanh(x: Tensor, *, low: float, high: float) -> Tensor:
    return _clamped(x, low, high)


@activation(lambda grad, out, *, slope, offset: where((out > 0) & (out < 1), grad * slope, 0))
def hardsigmoid(x: Tensor, *, slope: float, offset: float) -> Tensor:
    return _clamped(x * slope + offset, 0, 1)


@activation(lambda grad, x: where(x <= -3, 0, where(x >= 3, grad, grad * (x * (1 / 3) + 0.5))))
def hardswish(x: Tensor) -> Tensor:
    return x * _clamped(x * (1 / 6) + 0.5, 0, 1)


def _silu_rule(grad: Tensor, x: Tensor) -> Tensor:
    gate = sigmoid(x)
    return grad * gate * (1 + x * (1 - gate))


@activation(_silu_rule)
def silu(x: Tensor) -> Tensor:
    return x * sigmoid(x)


_CUBIC, _SLOPE = 0.044715, math.sqrt(2 / math.pi)


def _normal_cdf(x: Tensor, approximate: bool) -> Tensor:
    return 0.5 + 0.5 * (tanh(_SLOPE * x * (1 + _CUBIC * x * x)) if approximate else erf(x * math.sqrt(0.5)))


def _gelu_rule(grad: Tensor, x: Tensor, *, approximate: bool) -> Tensor:
    x = _clamped(x, -40, 40)  # the slope is flat beyond, and the cube could overflow
    cdf = _normal_cdf(x, approximate)
    if approximate:
        return grad * (cdf + x * cdf * (1 - cdf) * (2 * _SLOPE + 6 * _SLOPE * _CUBIC * x * x))
    return grad * (cdf + x * (_SLOPE / 2) * exp(-0.5 * x * x))


@activation(_gelu_rule)
def gelu(x: Tensor, *, approximate: bool) -> Tensor:
    return x * _normal_cdf(x, approximate)


def _below_zero(x: Tensor) -> Tensor:
    return where(x > 0, 0, x)


@activation(
    lambda grad, x, *, scale, alpha, rate: grad * where(x > 0, scale, alpha * rate * exp(_below_zero(x) * rate))
)
def elu(x: Tensor, *, scale: float, alpha: float, rate: float) -> Tensor:
    """`scale * x` above zero and `alpha * expm1(rate * x)` below, which covers ELU, SELU and CELU."""
    return where(x > 0, x * scale, alpha * expm1(_below_zero(x) * rate))


def soft_ramp(x: Tensor) -> Tensor:
    """log(1 + exp(x)), with no overflow."""
    return where(x < 0, 0, x) + log1p(exp(where(x < 0, x, -x)))


@activation(lambda grad, x, *, beta, threshold: where(x * beta > threshold, grad, grad * sigmoid(x * beta)))
def softplus(x: Tensor, *, beta: float, threshold: float) -> Tensor:
    return where(x * beta > threshold, x, soft_ramp(x * beta) / beta)


@activation(lambda grad, x: grad * sigmoid(-x))
def log_sigmoid(x: Tensor) -> Tensor:
    return -soft_ramp(-x)


def _mish_gate(x: Tensor) -> Tensor:
    """tanh(softplus(x)) from one exponential."""
    growth = exp(minimum(x, 20))
    product = growth * (growth + 2)
    return product / (product + 2)


def _mish_rule(grad: Tensor, x: Tensor) -> Tensor:
    x = _clamped(x, -750, 20)  # the slope is flat beyond
    gate = _mish_gate(x)
    return grad * (gate + x * (1 - gate * gate) * sigmoid(x))


@activation(_mish_rule)
def mish(x: Tensor) -> Tensor:
    return x * _mish_gate(x)


@activation(lambda grad, x: grad / (1 + absolute(x)) / (1 + absolute(x)))
def softsign(x: Tensor) -> Tensor:
    return x / (1 + absolute(x))


@activation(lambda grad, x: grad * tanh(x) * tanh(x))
def tanhshrink(x: Tensor) -> Tensor:
    return x - tanh(x)


@activation(lambda grad, x, *, threshold: where(absolute(x) <= threshold, 0, grad))
def hardshrink(x: Tensor, *, threshold: float) -> Tensor:
    return where(absolute(x) <= threshold, 0, x)


@activation(lambda grad, x, *, threshold: where(absolute(x) <= threshold, 0, grad))
def softshrink(x: Tensor, *, threshold: float) -> Tensor:
    return x - _clamped(x, -threshold, threshold)


@activation(lambda grad, x, *, threshold, value: where(x <= threshold, 0, grad))
def thresholded_relu(x: Tensor, *, threshold: float, value: float) -> Tensor:
    return where(x <= threshold, value, x)


prelu = fused(
    lambda x, slope: where(x > 0, x, x * slope),
    "prelu",
    vjp=(
        fused_rule("prelu_grad", lambda grad, x, slope: where(x > 0, grad, grad * slope)),
        fused_rule("prelu_slope_grad", lambda grad, x: grad * _below_zero(x)),
    ),
)
