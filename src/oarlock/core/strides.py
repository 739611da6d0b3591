"""The algebra of strides. They count elements, unless a caller gives bytes, and may be zero or negative."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from oarlock.core.dims import Dims
from oarlock.core.symbolic.integers import same

Order = Sequence[int]  # axes, from the outermost in memory to the innermost


def dense_strides(dims: Sequence[Any], order: Order | None = None, itemsize: int = 1) -> Dims:
    """The strides of memory without gaps whose axes lie in `order`, by default row-major."""
    strides: list[Any] = [0] * len(dims)
    stride: Any = itemsize
    for axis in reversed(range(len(dims)) if order is None else order):
        strides[axis] = stride
        stride = stride * dims[axis]
    return tuple(strides)


def channels_last(ndim: int) -> tuple[int, ...]:
    """The order that puts axis 1 innermost."""
    return (0, *range(2, ndim), 1)[:ndim]


def axis_order(dims: Dims, strides: Dims) -> tuple[int, ...]:
    """The order in which the axes lie. One of size one, or that repeats an element, keeps its row-major place."""
    order = list(range(len(dims)))
    moving = [axis for axis in order if dims[axis] != 1 and strides[axis]]
    for place, axis in zip(moving, sorted(moving, key=lambda axis: abs(strides[axis]), reverse=True)):
        order[place] = axis
    return tuple(order)


def broadcast_strides(dims: Dims, strides: Dims, ndim: int) -> Dims:
    """The strides that repeat the elements over a shape of `ndim` axes."""
    return (*[0] * (ndim - len(dims)), *[0 if size == 1 else stride for size, stride in zip(dims, strides)])


def sliced_strides(strides: Dims, starts: Dims, sizes: Dims, steps: Dims) -> tuple[Dims, Any]:
    """The strides of a slice, and how far on it starts."""
    start = 0 if 0 in sizes else sum([at * stride for at, stride in zip(starts, strides)])
    return tuple([stride * step for stride, step in zip(strides, steps)]), start


def collapse(
    dims: Sequence[Any], strides: Sequence[Sequence[Any]], order: Order | None = None
) -> tuple[list[Any], list[list[Any]]]:
    """The fewest loops that visit the axes in `order`: their lengths, and each operand's strides along them."""
    lengths: list[Any] = []
    axes: list[int] = []
    for axis in range(len(dims)) if order is None else order:
        size = dims[axis]
        if size == 1:
            continue
        if axes and all(same(own[axes[-1]], own[axis] * size) for own in strides):
            lengths[-1] *= size
            axes[-1] = axis
        else:
            lengths.append(size)
            axes.append(axis)
    return lengths, [[own[axis] for axis in axes] for own in strides]


def reshaped_strides(dims: Dims, strides: Dims, new_dims: Sequence[Any]) -> Dims | None:
    """Strides that read the same memory as `new_dims`, or None where that takes a copy."""
    if 0 in dims:
        return dense_strides(new_dims)
    lengths, (steps,) = collapse(dims, [strides])
    if not lengths or (len(lengths) == 1 and steps[0] == 1):
        return dense_strides(new_dims)
    result: list[Any] = []
    covered: Any = 1
    for size in reversed(new_dims):
        result.append(steps[-1] * covered if steps else 1)
        covered *= size
        if steps and covered == lengths[-1]:
            del lengths[-1], steps[-1]
            covered = 1
    return None if steps else tuple(reversed(result))
