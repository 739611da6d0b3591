"""Checks of values, made for their errors alone."""

from __future__ import annotations

import numpy as np

from oarlock.core import dtypes
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec


@primitive
class require_within:
    """Raises `message` unless each element lies between the bounds. `ends` is "()", "(]", "[)" or "[]".

    Nothing uses the result, so a graph drops the call: only values that are at hand are checked.
    """

    differentiable = False
    checks_values = True

    def infer(x: Spec, *, low: float, high: float, ends: str, message: str) -> Spec:
        return Spec((), dtypes.bool_)

    def reference(x: np.ndarray, *, low: float, high: float, ends: str, message: str) -> np.ndarray:
        inside = (x >= low if ends[0] == "[" else x > low) & (x <= high if ends[1] == "]" else x < high)
        if not inside.all():
            raise ValueError(f"{message}, not {x[~inside].flat[0]:g}")
        return np.array(True)
