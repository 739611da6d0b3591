"""Repeating, reversing and rotating elements; diagonals and sliding frames. Each result is a new tensor."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.spec import replaced
from oarlock.core.tensor import Tensor
from oarlock.ops import borders
from oarlock.ops.counting import repeated_indices
from oarlock.ops.diagonals import diagonal_dims, put_diagonal, take_diagonal


def flat(x: Tensor) -> Tensor:
    """A view, where possible, with one axis."""
    return ops.reshape(x, (x.spec.size,))


def expand(x: Tensor, dims: Sequence[Dim]) -> Tensor:
    return ops.copy(ops.broadcast_to(x, dims))


def tile(x: Tensor, repeats: Sequence[Dim]) -> Tensor:
    """Whole copies of `x` side by side. The shorter of its shape and `repeats` is filled with ones in front."""
    rank = max(x.ndim, len(repeats))
    pairs = list(zip((1,) * (rank - len(repeats)) + tuple(repeats), (1,) * (rank - x.ndim) + x.dims))
    spread: list[Dim] = []
    copies: list[Dim] = []
    for count, size in pairs:
        needs_axis = count != 1 and size != 1
        spread += (1, size) if needs_axis else (size,)
        copies += (count, size) if needs_axis else (count * size,)
    out = expand(x if tuple(spread) == x.dims else ops.reshape(x, spread), copies)
    return out if len(copies) == rank else ops.reshape(out, [count * size for count, size in pairs])


def repeat_interleave(x: Tensor, repeats: Dim | Tensor, axis: int) -> Tensor:
    """Each slice along `axis` several times in a row: one count for all, or a tensor with a count for each."""
    if isinstance(repeats, Tensor):
        return ops.gather(x, repeated_indices(ops.broadcast_to(flat(repeats), (x.dims[axis],))), axis=axis)
    copies = expand(ops.unsqueeze(x, axis + 1), replaced(x.dims, axis, x.dims[axis], repeats))
    return ops.reshape(copies, replaced(x.dims, axis, x.dims[axis] * repeats))


def flip(x: Tensor, axes: Sequence[int]) -> Tensor:
    starts = tuple([size - 1 if axis in axes else 0 for axis, size in enumerate(x.dims)])
    steps = tuple([-1 if axis in axes else 1 for axis in range(x.ndim)])
    return ops.copy(ops.slice(x, starts=starts, sizes=x.dims, steps=steps))


def roll(x: Tensor, shifts: Sequence[Dim], axes: Sequence[int]) -> Tensor:
    """Moves elements towards the end, and those that fall off to the start."""
    if not axes or 0 in x.dims:
        return ops.copy(x)
    totals: dict[int, Dim] = {}
    for shift, axis in zip(shifts, axes, strict=True):
        totals[axis] = totals.get(axis, 0) + shift
    starts = [size - totals[axis] % size if axis in totals else 0 for axis, size in enumerate(x.dims)]
    return borders.roll(x, starts=tuple(starts))


def diagonal(x: Tensor, offset: int = 0, first: int = 0, second: int = 1) -> Tensor:
    """A diagonal of two axes, which give way to one at the end."""
    return take_diagonal(x, offset=offset, first=first, second=second)


def diagonal_scatter(x: Tensor, values: Tensor, offset: int, first: int, second: int) -> Tensor:
    """`x` with `values` in the place of what `diagonal` would read."""
    values = ops.broadcast_to(values, diagonal_dims(x.dims, offset, first, second))
    return put_diagonal(x, values, offset=offset, first=first, second=second)


def diag_embed(x: Tensor, offset: int = 0, axes: tuple[int, int] | None = None, padding: Any = 0) -> Tensor:
    """Square matrices, in `axes` or the last two, that have the last axis of `x` on a diagonal."""
    axes, dims = axes or (x.ndim - 1, x.ndim), list(x.dims[:-1])
    for axis in sorted(axes):
        dims.insert(axis, x.dims[-1] + abs(offset))
    return diagonal_scatter(ops.filled(dims, padding, x.dtype), x, offset, *axes)


def _frame_indices(count: Dim, size: Dim, hop: Dim) -> Tensor:
    return ops.unsqueeze(ops.iota(count, dtypes.int64) * hop, 1) + ops.iota(size, dtypes.int64)


def frames(x: Tensor, axis: int, size: Dim, hop: Dim) -> Tensor:
    """Windows that start `hop` apart. `axis` becomes two: the window's number, and the place in it."""
    if sym.less(size, 1) or sym.less(hop, 1) or sym.less(x.dims[axis], size):
        raise ValueError(f"windows of {size} elements, {hop} apart, do not fit axis {axis} of {x.spec}")
    return ops.gather(x, _frame_indices((x.dims[axis] - size) // hop + 1, size, hop), axis=axis)


def overlap_add(x: Tensor, axis: int, hop: Dim) -> Tensor:
    """Sums windows, laid out as `frames` gives them, back into one axis."""
    if sym.less(hop, 1):
        raise ValueError(f"windows must be at least one element apart, not {hop}")
    count, size = x.dims[axis : axis + 2]
    zeros = ops.filled((*x.dims[:axis], (count - 1) * hop + size, *x.dims[axis + 2 :]), 0, x.dtype)
    return ops.scatter(zeros, _frame_indices(count, size, hop), x, axis=axis, add=True)


def merge_last(x: Tensor, axes: Sequence[int]) -> Tensor:
    """`x` with `axes` merged into one at the end."""
    kept = [axis for axis in range(x.ndim) if axis not in axes]
    dims = (*[x.dims[axis] for axis in kept], math.prod(x.dims[axis] for axis in axes))
    return ops.reshape(ops.transpose(x, [*kept, *axes]), dims)
