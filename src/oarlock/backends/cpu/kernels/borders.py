"""Rolling, shuffling, and padding with a tensor's own elements, each straight into the result."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np

from oarlock.backends.cpu.buffers import Buffer, Dims
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Type, Value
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


@kernel
def pad_planes(k: Builder, element: Type, transposed: bool) -> None:
    """Fills `large` planes from `small` ones, or adds them back, in one pass. The tables have the `borders`."""
    height, width, large_height, large_width, top, left = k.integers("height width large_height large_width top left")

    def repeats(name: str) -> Iterator[tuple[Value, Value]]:
        with k.loop(0, 8, 4) as entry:
            place, count, source, step = (k.table(name)[entry + field] for field in range(4))
            with k.loop(count) as at:
                yield place + at, source + at * step

    with k.loop(*k.share(k.integer("planes"))) as plane:

        def do_row(place: Value, source: Value, adds: bool) -> None:
            large = k.pointer("large", element) + (plane * large_height + place) * large_width
            small = k.pointer("small", element) + (plane * height + source) * width
            origin, target = (large + left, small) if transposed else (small, large + left)
            for at, mask in k.vectors(width, lanes=k.lanes_of(element)):
                target.store(at, origin.load(at, mask) + target.load(at, mask) if adds else origin.load(at, mask), mask)
            for outer, inner in repeats("columns"):
                if transposed:
                    small[inner] += large[outer]
                else:
                    large[outer] = small[inner]

        with k.loop(height) as row:
            do_row(top + row, row, False)
        for place, source in repeats("rows"):
            do_row(place, source, transposed)


def _by_planes(plan: Context, given: Buffer, starts: Dims, dims: Dims, mode: str, transposed: bool) -> Buffer | None:
    """For padding of the innermost axis, whose borders are too narrow for copies of their own, and perhaps the next."""
    if given.ndim < 3 or given.dtype not in (np.float32, np.float64) or 0 in dims:
        return None
    *outer, row, column = order = given.order
    planes = prod(dims[axis] for axis in outer)
    if dims[column] == given.dims[column] or any(dims[axis] != given.dims[axis] for axis in outer) or planes < 2:
        return None
    given, out = plan.arrange(given, order), plan.empty(dims, given.dtype, order)
    small, large = (out, given) if transposed else (given, out)
    arguments: dict[str, Any] = {"small": small, "large": large, "planes": planes, "label": "pad"}
    for axis, (size, before, table) in ((row, ("height", "top", "rows")), (column, ("width", "left", "columns"))):
        head, tail = borders(starts[axis], small.dims[axis], large.dims[axis], mode)
        arguments |= {size: small.dims[axis], f"large_{size}": large.dims[axis], before: starts[axis]}
        arguments[table] = [*head, *tail]
    plan.launch(pad_planes(out.element, transposed), plan.tasks(large.size // 4, planes), **arguments)
    return out


@lowering("extend_edges_grad")
def lower_extend_edges_grad(plan: Context, y: Buffer, *, starts: Dims, dims: Dims, mode: str) -> Buffer | None:
    return _by_planes(plan, y, starts, dims, mode, True)


@lowering("extend_edges")
def lower_extend_edges(plan: Context, x: Buffer, *, starts: Dims, dims: Dims, mode: str) -> Buffer:
    """Fills the middle, and then the borders of one axis after the other from what the result already has."""
    if (out := _by_planes(plan, x, starts, dims, mode, False)) is not None:
        return out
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
