"""Linear maps."""

from __future__ import annotations

import paddle
from oarlock import ops
from oarlock.core.spec import same_dims
from oarlock.core.tensor import Tensor
from paddle._arguments import aliases, checked_tensor

__all__ = ["bilinear", "linear"]


@aliases(input="x")
def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None, name: str | None = None) -> Tensor:
    """`x @ weight + bias`, for a weight of shape (inputs, outputs).

    Args:
        x: Of shape (..., inputs).
        weight: A matrix.
        bias: A vector of the outputs' size.

    Returns:
        A tensor of shape (..., outputs).

    >>> import paddle.nn.functional as F
    >>> F.linear(paddle.ones([1, 3]), paddle.ones([3, 2]), paddle.ones([2])).tolist()
    [[4.0, 4.0]]
    """
    if bias is None:
        if isinstance(x, Tensor) and isinstance(weight, Tensor):
            (dims, dtype), (weight_dims, weight_dtype) = x.spec, weight.spec
            if len(dims) >= 2 and len(weight_dims) == 2 and dtype is weight_dtype:
                return ops.matmul(x, weight)
        return paddle.matmul(x, weight)
    is_plain = checked_tensor("linear", x).ndim >= 2 and checked_tensor("linear", weight, "weight").ndim == 2
    if is_plain and isinstance(bias, Tensor) and bias.dims == weight.dims[1:] and bias.dtype is weight.dtype:
        return ops.linear(x, weight, bias)
    return paddle.matmul(x, weight) + bias


def bilinear(x1: Tensor, x2: Tensor, weight: Tensor, bias: Tensor | None = None, name: str | None = None) -> Tensor:
    """For each pair of rows and each matrix of `weight`, `x1 @ matrix @ x2`, plus the bias."""
    if (x1.ndim, x2.ndim, weight.ndim) != (2, 2, 3) or not same_dims(x2.dims, (x1.dims[0], weight.dims[2])):
        raise ValueError(f"bilinear: the rows {x1.spec} and {x2.spec} do not fit the weight {weight.spec}")
    out = ops.swap_last(ops.reduce_sum(ops.matmul(x1, weight) * x2, 2))
    return out if bias is None else out + bias
