"""Activations. Each is a formula, which backends fuse into one kernel or into the tail of another."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from oarlock.eager.tensor import Tensor
from oarlock.ops.elementwise import fused, fused_rule, maximum, minimum, where
from oarlock.ops.functions import erf, exp, sigmoid, tanh
from oarlock.spec import require_float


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


@activation(lambda grad, x, *, slope: where(x > 0, grad, grad * slope))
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
