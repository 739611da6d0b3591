"""Tests of whether values lie in a set."""

from __future__ import annotations

from typing import Any

from oarlock.core.tensor import Tensor


class Constraint:
    """A set of values. Calling it says which of the given ones belong."""

    def __call__(self, value: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} does not say which values it holds")

    def check(self, value: Tensor) -> Tensor:
        """Which values belong."""
        return self(value)


class Real(Constraint):
    """Every number but NaN."""

    def __call__(self, value: Tensor) -> Tensor:
        return ~value.isnan()


class Range(Constraint):
    """The numbers from `lower` to `upper`."""

    def __init__(self, lower: Any, upper: Any) -> None:
        self._lower, self._upper = lower, upper

    def __call__(self, value: Tensor) -> Tensor:
        return (value >= self._lower) & (value <= self._upper)


class Positive(Constraint):
    """Zero and above."""

    def __call__(self, value: Tensor) -> Tensor:
        return value >= 0


class Simplex(Constraint):
    """Shares that sum to one along the last axis."""

    def __call__(self, value: Tensor) -> Tensor:
        return (value >= 0).all(-1) & ((value.sum(-1) - 1).abs() < 1e-6)


real, positive, simplex = Real(), Positive(), Simplex()
