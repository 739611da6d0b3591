"""Products of vectors, matrices and blocks."""

from __future__ import annotations

from collections.abc import Sequence

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core.tensor import Tensor
from oarlock.ops.composite.indexing import select


def matmul(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    """NumPy's product, in which a vector is a row on the left and a column on the right."""
    left, right = len(x.spec[0]), len(y.spec[0])
    if not (left and right):
        raise ValueError(f"matmul: both operands need at least one axis (given {x.spec}, {y.spec})")
    x = ops.unsqueeze(x, 0) if left == 1 else ops.swap_last(x) if transpose_x else x
    y = ops.unsqueeze(y, 1) if right == 1 else ops.swap_last(y) if transpose_y else y
    out = ops.matmul(x, y)
    if left > 1 and right > 1:
        return out
    *batch, rows, columns = out.dims
    return ops.reshape(out, batch + [rows] * (left > 1) + [columns] * (right > 1))


def kron(x: Tensor, y: Tensor) -> Tensor:
    """A copy of `y` for each element of `x`, scaled by it."""
    rank = max(x.ndim, y.ndim)
    left, right = ((1,) * (rank - each.ndim) + each.dims for each in (x, y))
    blocks = ops.reshape(x, [part for size in left for part in (size, 1)])
    within = ops.reshape(y, [part for size in right for part in (1, size)])
    return ops.reshape(blocks * within, [a * b for a, b in zip(left, right)])


def cross(x: Tensor, y: Tensor, axis: int) -> Tensor:
    """The cross product of the vectors along `axis`."""
    if x.ndim != y.ndim or sym.differ(x.dims[axis], 3) or sym.differ(y.dims[axis], 3):
        raise ValueError(f"cross: axis {axis} must have three elements (given {x.spec}, {y.spec})")
    a, b = ([select(each, axis, at) for at in range(3)] for each in (x, y))
    return ops.stack([a[at - 2] * b[at - 1] - a[at - 1] * b[at - 2] for at in range(3)], axis)


def chain_product(factors: Sequence[Tensor]) -> Tensor:
    """The product of a chain of matrices, of which the ends may be vectors, taken in a cheap order."""
    chain = list(factors)
    while len(chain) > 1:
        shared = [left.dims[-1] for left in chain[:-1]]
        at = shared.index(max(shared)) if sym.all_known(*shared) else 0  # the longest sum removes the most
        chain[at : at + 2] = [matmul(chain[at], chain[at + 1])]
    return chain[0]
