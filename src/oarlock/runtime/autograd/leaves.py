"""Reading and clearing the gradient that a tensor has accumulated."""

from __future__ import annotations

import numpy as np

from oarlock.core.tensor import Tensor
from oarlock.ops.transfer import beside


def clear_gradient(tensor: Tensor, to_zero: bool) -> None:
    """Drops the gradient. With `to_zero` it reads as zeros, which are made only if no backward pass comes first."""
    tensor.cleared = to_zero and (tensor.accumulated is not None or tensor.cleared)
    tensor.accumulated = None


def gradient_of(tensor: Tensor) -> Tensor | None:
    if tensor.accumulated is None and tensor.cleared:
        tensor.accumulated = beside(Tensor.wrap(np.zeros(tensor.dims, tensor.dtype.numpy)), tensor)
        tensor.cleared = False
    return tensor.accumulated
