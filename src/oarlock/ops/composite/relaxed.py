"""Random choices through which a gradient flows."""

from __future__ import annotations

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops.windows import per_channel


def gumbel_softmax(x: Tensor, temperature: float, hard: bool, axis: int) -> Tensor:
    """A relaxed sample of the categories with logits `x`. A `hard` one is one-hot, with the relaxed one's gradient."""
    if not x.ndim:
        return ops.reshape(gumbel_softmax(ops.reshape(x, (1,)), temperature, hard, 0), ())
    noise = -ops.log(-ops.log(ops.maximum(ops.uniform(x.dims, x.dtype), 1e-20)))
    soft = ops.softmax((x + ops.cast(noise, x.dtype)) / temperature, axis=axis)
    if not hard:
        return soft
    classes = per_channel(ops.iota(x.dims[axis], dtypes.int64), x.ndim - axis + 1)
    return ops.cast(ops.unsqueeze(ops.argmax(soft, axis=axis), axis) == classes, x.dtype) + (soft - ops.detach(soft))
