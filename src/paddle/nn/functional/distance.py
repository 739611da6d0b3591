"""Distances and similarities between vectors."""

from __future__ import annotations

import math

from oarlock import ops
from oarlock.core.tensor import Tensor
from oarlock.ops.group_norms import widen
from paddle._arguments import aliases, checked_axis

__all__ = ["cosine_similarity", "pairwise_distance"]


def vector_norm(x: Tensor, p: float, axis: int, keepdims: bool = False) -> Tensor:
    """The `p`-norm along an axis. It overflows only if the result does, and its gradient is zero at zero."""
    size = ops.absolute(x)
    if p == 0:
        return ops.reduce_sum(ops.cast(x != 0, x.dtype), axis, keepdims)
    if p == 1 or x.dims[axis] == 0:
        return ops.reduce_sum(size, axis, keepdims)
    peak = (ops.reduce_max if p > 0 else ops.reduce_min)(size, axis, True)
    if not math.isinf(p):
        unit = ops.detach(ops.where((peak > 0) & (peak < math.inf), peak, 1))
        ratio = size / unit
        total = ops.reduce_sum(
            ratio * ratio if p == 2 else ops.where(ratio == 0, ops.detach(ratio), ratio) ** p, axis, True
        )
        safe = ops.where(total == 0, 1, total)
        peak = ops.where(total == 0, 0, ops.sqrt(safe) if p == 2 else safe ** (1 / p)) * unit
    return peak if keepdims else ops.squeeze(peak, axis)


@aliases(dim="axis")
def cosine_similarity(x1: Tensor, x2: Tensor, axis: int = 1, eps: float = 1e-08) -> Tensor:
    """The cosine of the angle between vectors along `axis`. The product of their lengths counts as at least `eps`.

    Args:
        x1, x2: Floats that broadcast together.
        axis: The axis of the vectors, which the result lacks.

    >>> import paddle.nn.functional as F
    >>> F.cosine_similarity(paddle.to_tensor([[2.0, 0.0]]), paddle.to_tensor([[0.0, 3.0]])).tolist()
    [0.0]
    """
    x1, x2 = ops.promote(x1, x2)
    products = widen(x1) * widen(x2)
    axis = checked_axis("cosine_similarity", axis, products.ndim)
    first, second = [vector_norm(ops.broadcast_to(widen(x), products.dims), 2, axis) for x in (x1, x2)]
    return ops.cast(ops.reduce_sum(products, axis) / ops.maximum(first * second, eps), x1.dtype)


@aliases(x1="x", x2="y", eps="epsilon")
def pairwise_distance(
    x: Tensor, y: Tensor, p: float = 2.0, epsilon: float = 1e-06, keepdim: bool = False, name: str | None = None
) -> Tensor:
    """The `p`-norm of `x - y + epsilon` along the last axis."""
    gap = x - y + epsilon
    return vector_norm(gap, p, gap.ndim - 1, keepdim) if gap.ndim else ops.absolute(gap)
