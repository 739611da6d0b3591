"""Rolling, shuffling, and padding with a tensor's own elements: a copy for each region, straight into the result."""

from __future__ import annotations

import itertools

from oarlock.backends.cpu.buffers import Buffer, Dims
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.ops.borders import borders

_MOST_ROLLED = 3  # axes, each of which doubles the regions


@lowering("roll")
def lower_roll(plan: Context, x: Buffer, *, starts: Dims) -> Buffer | None:
    pieces = [
        [(axis, start, 0, length - start), (axis, 0, length - start, start)]
        for axis, (start, length) in enumerate(zip(starts, x.dims))
        if start != 0 and start != length
    ]
    if len(pieces) > _MOST_ROLLED:
        return None
    out = plan.empty_like(x)
    for region in itertools.product(*pieces):
        source, target = x, out
        for axis, start, place, count in region:
            source, target = source.sliced(axis, start, count), target.sliced(axis, place, count)
        plan.copy(source, target, "roll")
    return out


@lowering("extend_edges")
def lower_extend_edges(plan: Context, x: Buffer, *, starts: Dims, dims: Dims, mode: str) -> Buffer:
    """Fills the middle, and then the borders of one axis after the other from what the result already has."""
    out = plan.empty(dims, x.dtype, x.order)
    start = sum([before * stride for before, stride in zip(starts, out.strides)])
    done = plan.copy(x, out.view(x.dims, out.strides, start), "pad")
    for axis in reversed(x.order):
        before = starts[axis]
        for place, count, source, step in borders(before, x.dims[axis], dims[axis], mode):
            if count:
                plan.copy(done.sliced(axis, source, count, step), done.sliced(axis, place - before, count), "pad")
        done = done.sliced(axis, -before, dims[axis])
    return out


@lowering("shuffle")
def lower_shuffle(plan: Context, x: Buffer, *, sizes: Dims, order: Dims, dims: Dims, channels: Dims) -> Buffer | None:
    """The result has the input's layout."""
    out = plan.empty(dims, x.dtype, x.order)
    source, target = x.reshaped(sizes), out.reshaped([sizes[axis] for axis in order])
    if source is None or target is None:
        return None
    plan.copy(source.transposed(order), target, "shuffle")
    return out
