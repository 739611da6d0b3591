"""Reading and clearing the gradient that a tensor has accumulated."""

from __future__ import annotations

import numpy as np

from oarlock.core.tape import Edge, Leaf
from oarlock.core.tensor import Tensor
from oarlock.ops.rows import RowGradient, keeps_rows
from oarlock.ops.transfer import beside


def clear_gradient(tensor: Tensor, to_zero: bool) -> None:
    """Drops the gradient. With `to_zero` it reads as zeros, which are made only if no backward pass comes first."""
    tensor.cleared = to_zero and (tensor.accumulated is not None or tensor.cleared)
    tensor.accumulated = None


def takes_rows(edge: Edge | None) -> bool:
    """Whether an edge leads straight to a table that keeps its gradient as rows."""
    keepers = edge[0].keepers if edge is not None and isinstance(edge[0], Leaf) else None
    return keepers is not None and (table := keepers[0]()) is not None and keeps_rows(table)


def gradient_of(tensor: Tensor) -> Tensor | None:
    if tensor.accumulated is None and tensor.cleared:
        if keeps_rows(tensor):
            tensor.accumulated = RowGradient(tensor.spec)
        else:
            tensor.accumulated = beside(Tensor.wrap(np.zeros(tensor.dims, tensor.dtype.numpy)), tensor)
        tensor.cleared = False
    return tensor.accumulated
