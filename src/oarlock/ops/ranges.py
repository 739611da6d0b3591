"""Checks of values that work in every mode."""

from __future__ import annotations

import numpy as np

from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec


@primitive
class within:
    """A copy of `x`, which is refused if an element lies outside [low, high]. NaN passes."""

    checks_values = True
    vjp = (lambda grad: grad,)

    def infer(x: Spec, *, low: float, high: float, what: str) -> Spec:
        return x

    def reference(x: np.ndarray, *, low: float, high: float, what: str) -> np.ndarray:
        if (wrong := (x < low) | (x > high)).any():
            raise ValueError(f"{what} must lie in [{low:g}, {high:g}], but one is {x[wrong].flat[0]}")
        return x.copy(order="K")


@primitive
class checked_divisor:
    """A copy of integers, which is refused if one is zero."""

    differentiable = False
    checks_values = True

    def infer(x: Spec) -> Spec:
        return x

    def reference(x: np.ndarray) -> np.ndarray:
        if not x.all():
            raise ZeroDivisionError("an integer tensor cannot be divided by zero")
        return x.copy(order="K")
