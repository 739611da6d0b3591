"""Penalties on the size of weights, which an optimizer adds to their gradients."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core.tensor import Tensor

__all__ = ["L1Decay", "L2Decay"]


class WeightDecayRegularizer:
    """Called with a parameter, gives the term to add to its gradient."""

    def __call__(self, param: Tensor, grad: Tensor, block: Any = None) -> Tensor:
        raise NotImplementedError


class _ScaledDecay(WeightDecayRegularizer):
    def __init__(self, coeff: float = 0.0) -> None:
        self._coeff = float(coeff)

    def __str__(self) -> str:
        return f"{type(self).__name__}, coeff={self._coeff:f}"


class L1Decay(_ScaledDecay):
    """The penalty `coeff * sum(abs(w))`."""

    def __call__(self, param: Tensor, grad: Tensor, block: Any = None) -> Tensor:
        return ops.sign(param) * self._coeff


class L2Decay(_ScaledDecay):
    """The penalty `coeff / 2 * sum(w ** 2)`.

    Args:
        coeff: A step adds this times the parameter to its gradient.

    >>> decay = paddle.regularizer.L2Decay(1e-4)
    >>> optimizer = paddle.optimizer.SGD(0.1, paddle.nn.Linear(3, 1).parameters(), weight_decay=decay)
    """

    def __call__(self, param: Tensor, grad: Tensor, block: Any = None) -> Tensor:
        return param * self._coeff
