"""Batch norm whose batch is spread over ranks."""

from __future__ import annotations

import math

from oarlock import ops
from oarlock.collectives.primitives import all_reduce
from oarlock.collectives.team import Team
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops import group_norms
from oarlock.ops.windows import per_channel
from oarlock.ops.writing import apply_in_place


def batch_norm(
    team: Team,
    x: Tensor,
    running: tuple[Tensor, Tensor],
    scale: Tensor | None,
    bias: Tensor | None,
    epsilon: float,
    momentum: float,
) -> Tensor:
    """Normalises axis 1 by the statistics of all the ranks' batches, of any sizes, and moves the `running` ones."""
    wide, axes = dtypes.widened(x.dtype), (0, *range(2, x.ndim))
    values, size = ops.cast(x, wide), math.prod([x.dims[axis] for axis in axes])
    # Sums about this rank's own mean lose no digits, and float64 has enough to move them to a common origin.
    origin = ops.detach(ops.reduce_sum(values, axes) / ops.maximum(ops.scalar(size, wide), 1))
    centred = values - per_channel(origin, x.ndim)
    parts = (origin, ops.reduce_sum(centred, axes), ops.reduce_sum(centred * centred, axes))
    shift, first, second = [ops.cast(part, dtypes.float64) for part in parts]
    count = ops.broadcast_to(ops.scalar(size, dtypes.float64), shift.dims)
    own = [count, first + count * shift, second + shift * (first * 2 + count * shift)]
    totals = all_reduce(ops.stack(own, 0), team=team, how="sum")
    count, first, second = [ops.reshape(ops.narrow(totals, 0, row, 1), shift.dims) for row in range(3)]
    mean = first / count
    variance = ops.maximum(second / count - mean * mean, 0)
    factor = ops.cast(ops.rsqrt(variance + epsilon), wide)
    factor = factor if scale is None else factor * ops.cast(scale, wide)
    offset = ops.cast(shift - mean, wide) * factor
    offset = offset if bias is None else offset + ops.cast(bias, wide)
    statistics = [ops.detach(ops.cast(part, wide)) for part in (mean, variance)]
    apply_in_place(group_norms.running_statistics, (*running, *statistics), (0, 1), momentum=momentum)
    return ops.cast(centred * per_channel(factor, x.ndim) + per_channel(offset, x.ndim), x.dtype)
