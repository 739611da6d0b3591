"""Fused functions."""

from __future__ import annotations

import math

from oarlock import ops
from oarlock.core.tensor import Tensor
from paddle.nn.functional import linear, softmax, swiglu
from paddle.nn.functional.sdpa import causal_mask

__all__ = ["fused_linear", "softmax_mask_fuse", "softmax_mask_fuse_upper_triangle", "swiglu"]


def fused_linear(
    x: Tensor, weight: Tensor, bias: Tensor | None = None, transpose_weight: bool = False, name: str | None = None
) -> Tensor:
    """`linear`, with a weight of shape (outputs, inputs) if `transpose_weight`."""
    return linear(x, ops.swap_last(weight) if transpose_weight else weight, bias)


def softmax_mask_fuse(x: Tensor, mask: Tensor, name: str | None = None) -> Tensor:
    """The softmax of `x + mask` along the last axis."""
    return softmax(x + mask)


def softmax_mask_fuse_upper_triangle(x: Tensor) -> Tensor:
    """The softmax of each row of scores over the columns up to its own."""
    return softmax(ops.where(causal_mask(*x.dims[-2:]), x, -math.inf))
