"""Step functions."""

from __future__ import annotations

from oarlock import ops
from oarlock.core.tensor import Tensor


def heaviside(x: Tensor, y: Tensor) -> Tensor:
    """0 below zero, `y` at zero and 1 above. NaN stays NaN."""
    return ops.where(x == 0, y, ops.where(ops.isnan(x), ops.detach(x), ops.cast(x > 0, x.dtype)))
