"""Views, and the primitives that move elements: copy, concat, update_slice, gather and scatter."""

from __future__ import annotations

from itertools import accumulate
from math import prod
from typing import Any

import numpy as np

from oarlock.backends.cpu.buffers import Buffer, Dims, memory_order
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Type, i64, type_of
from oarlock.backends.cpu.kernels.copy import as_bits
from oarlock.backends.cpu.kernels.reaches import channel_lanes
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.strides import dense_strides, sliced_strides
from oarlock.core.symbolic.integers import hint, maximum, minimum, select
from oarlock.ops.diagonals import diagonal_dims, diagonal_strides

_ROWS_AHEAD = 12  # that a gather prefetches, since each may lie anywhere in a large table
_JOINED_BYTES = 8 << 10  # of a concat's result, which stay in the first cache until every part has been written


@lowering("detach")
def lower_detach(plan: Context, x: Buffer) -> Buffer:
    return x


@lowering("reshape")
def lower_reshape(plan: Context, x: Buffer, *, dims: Dims) -> Buffer:
    return x.reshaped(dims) or plan.arrange(x).view(dims, dense_strides(dims))


@lowering("transpose")
def lower_transpose(plan: Context, x: Buffer, *, order: Dims) -> Buffer:
    return x.transposed(order)


@lowering("slice")
def lower_slice(plan: Context, x: Buffer, *, starts: Dims, sizes: Dims, steps: Dims) -> Buffer:
    return x.view(sizes, *sliced_strides(x.strides, starts, sizes, steps))


@lowering("broadcast_to")
def lower_broadcast_to(plan: Context, x: Buffer, *, dims: Dims) -> Buffer:
    return x.broadcast(dims)


def overwritable_copy(plan: Context, x: Buffer, order: Dims | None) -> Buffer:
    """A copy that costs nothing if `x` is not needed afterwards."""
    out = plan.empty(x.dims, x.dtype, order)
    plan.may_overwrite(out, x)
    return plan.copy(x, out)


@lowering("copy")
def lower_copy(plan: Context, x: Buffer) -> Buffer:
    return overwritable_copy(plan, x, x.order)


@kernel
def join_rows(k: Builder, element: Type, piece: int) -> None:
    """Lays matrices side by side, a few rows at a time. The table has each one's buffer, width and first column.

    Bytes have no masked moves, so they go in overlapping pieces, which no width is less than.
    """
    out, width, block = k.pointer("out", element), k.integer("width"), k.integer("block")
    first, last = k.share(k.integer("rows"))
    with k.loop(first, last, block) as top, k.loop(k.integer("count")) as number:
        entry = k.table("parts") + 4 * number
        part, columns, left = k.buffer_at(entry, element), entry[2], entry[3]
        with k.loop(top, k.min(top + block, last)) as row:
            source, target = part + row * columns, out + (row * width + left)
            if piece:
                with k.loop(0, columns, piece) as start:
                    column = k.min(start, columns - piece)
                    target.store(column, source.load(column, lanes=piece))
            else:
                with k.when(columns == 1):  # a masked store of one element takes many times as long
                    target[0] = source[0]
                with k.when(columns != 1):
                    for column, mask in k.vectors(columns, lanes=k.lanes_of(element)):
                        target.store(column, source.load(column, mask), mask)


def _join(plan: Context, parts: list[Buffer], out: Buffer, rows: int) -> None:
    entries: list[Buffer | int] = []
    width = 0
    for part in parts:
        entries += (part, part.size // rows, width)
        width += part.size // rows
    piece = channel_lanes(16, minimum(*entries[1::3], 16)) if out.dtype.itemsize == 1 else 0
    plan.launch(
        join_rows(as_bits(out).element, piece),
        plan.tasks(out.nbytes // 8, rows),
        label="concat",
        out=out,
        width=width,
        rows=rows,
        block=maximum(1, _JOINED_BYTES * rows // out.nbytes),
        count=len(parts),
        parts=entries,
    )


@lowering("concat")
def lower_concat(plan: Context, *parts: Buffer, axis: int) -> Buffer:
    dims = list(parts[0].dims)
    dims[axis] = sum([part.dims[axis] for part in parts])
    model = max(parts, key=lambda part: hint(part.nbytes))  # any layout is right
    order = model.order
    out = plan.empty(dims, model.dtype, order)
    rows = prod([dims[outer] for outer in order[: order.index(axis)]])
    is_movable = out.dtype.itemsize in (4, 8) or (out.dtype == np.uint8 and all(part.size for part in parts))
    can_join = out.size > 0 and is_movable and all(part.is_dense(order) for part in parts)
    has_runs = out.size > len(parts) * rows  # single elements are quicker by strided copies
    for joins in plan.branches(can_join and (rows >= 4 * plan.threads) & has_runs | (out.nbytes < 16 * _JOINED_BYTES)):
        if joins:
            _join(plan, list(parts), out, rows)
            continue
        for part, start in zip(parts, accumulate([part.dims[axis] for part in parts], initial=0)):
            plan.copy(part, out.sliced(axis, start, part.dims[axis]), "concat")
    return out


@lowering("update_slice")
def lower_update_slice(plan: Context, x: Buffer, update: Buffer, *, starts: Dims, steps: Dims) -> Buffer:
    out = overwritable_copy(plan, x, x.order if any(x.strides) else memory_order(update.dims, [update]))
    plan.copy(update, lower_slice(plan, out, starts=starts, sizes=update.dims, steps=steps), "update_slice")
    return out


def _diagonal(x: Buffer, **which: Any) -> Buffer:
    placement: tuple[Dims, Any] = diagonal_strides(x.strides, **which)
    return x.view(diagonal_dims(x.dims, **which), *placement)


@lowering("take_diagonal")
def lower_take_diagonal(plan: Context, x: Buffer, **which: Any) -> Buffer:
    diagonal = _diagonal(x, **which)
    return plan.copy(diagonal, plan.empty(diagonal.dims, x.dtype), "diagonal")


@lowering("put_diagonal")
def lower_put_diagonal(plan: Context, x: Buffer, values: Buffer, **which: Any) -> Buffer:
    out = overwritable_copy(plan, x, x.order)
    plan.copy(values, _diagonal(out, **which), "diagonal")
    return out


def _pairs(z: Buffer, part: np.dtype) -> Buffer:
    return Buffer(z.block, (*z.dims, 2), (*[2 * stride for stride in z.strides], 1), part, z.offset)


@lowering("to_pairs")
def lower_to_pairs(plan: Context, z: Buffer) -> Buffer:
    return lower_copy(plan, _pairs(z, np.finfo(z.dtype).dtype))


@lowering("from_pairs")
def lower_from_pairs(plan: Context, x: Buffer) -> Buffer:
    out = plan.empty(x.dims[:-1], np.result_type(x.dtype, np.complex64))
    plan.copy(x, _pairs(out, x.dtype))
    return out


@lowering("fill_end")
def lower_fill_end(plan: Context, x: Buffer, part: Buffer, *, axis: int) -> Buffer:
    plan.copy(part, x.sliced(axis, x.dims[axis] - part.dims[axis], part.dims[axis]), "concat")
    return x


@kernel
def gather(k: Builder, element: Type, single: bool) -> None:
    """`out[outer, n, :] = x[outer, index[n], :]`, with each index clamped. `single` rows hold one element."""
    x, out = k.pointers("x out", element)
    size, count, width = k.integers("size count width")
    first, last = k.share(k.integer("outer") * count)
    with k.loop(first // count, k.ceil_div(last, count)) as outer:
        start, stop = k.max(first - outer * count, 0), k.min(last - outer * count, count)
        with k.loop(start, stop) as n:
            source, target = outer * size + k.clamp(k.pointer("index", i64)[n], 0, size - 1), outer * count + n
            if single:
                out[target] = x[source]
            else:
                coming = (outer * size + k.pointer("index", i64)[k.min(n + _ROWS_AHEAD, count - 1)]) * width
                x.prefetch(coming)
                x.prefetch(coming + width - 1)
                for column, mask in k.vectors(width, lanes=k.lanes_of(element)):
                    out.store(target * width + column, x.load(source * width + column, mask), mask)


@kernel
def scatter(k: Builder, element: Type, single: bool, add: bool) -> None:
    """The reverse of `gather`. A task owns some rows of `out` and passes over all indices, so repeats keep order."""
    updates, out = k.pointers("updates out", element)
    size, count, width = k.integers("size count width")
    first, last = k.share(k.integer("outer") * size)
    lanes = 1 if single else k.lanes_of(element)
    with k.loop(first // size, k.ceil_div(last, size)) as outer, k.loop(count) as n:
        source, target = outer * count + n, outer * size + k.clamp(k.pointer("index", i64)[n], 0, size - 1)
        with k.when((first <= target) & (target < last)):
            for column, mask in [(k.value(0), None)] if single else k.vectors(width, lanes=lanes):
                value = updates.load(source * width + column, mask, lanes=lanes)
                if add:
                    value += out.load(target * width + column, mask, lanes=lanes)
                out.store(target * width + column, value, mask)


def _extents(x: Buffer, index: Buffer, axis: int) -> dict[str, Any]:
    return {"outer": prod(x.dims[:axis]), "size": x.dims[axis], "count": index.size, "width": prod(x.dims[axis + 1 :])}


@lowering("gather")
def lower_gather(plan: Context, x: Buffer, index: Buffer, *, axis: int) -> Buffer | None:
    if not x.size or not index.size or x.dtype.itemsize > 8:
        return None
    if not x.is_constant and not x.is_dense() and 16 * index.size < x.dims[axis]:
        return None  # NumPy reads the few slices where they are
    out = plan.empty((*x.dims[:axis], *index.dims, *x.dims[axis + 1 :]), x.dtype)
    extents = _extents(x, index, axis)
    rows = extents["outer"] * index.size
    plan.launch(
        gather(as_bits(x).element, extents["width"] == 1),
        plan.tasks(4 * rows + out.nbytes // 16, rows),
        label="gather",
        flops=0,
        traffic=2 * out.nbytes,
        x=plan.arrange(x),
        index=plan.arrange(index),
        out=out,
        **extents,
    )
    return out


@lowering("scatter")
def lower_scatter(plan: Context, x: Buffer, index: Buffer, updates: Buffer, *, axis: int, add: bool) -> Buffer | None:
    if not x.size or not index.size or type_of(x.dtype) is None or (add and x.dtype == np.bool_):
        return None
    index, updates = plan.arrange(index), plan.arrange(updates)
    out, extents = overwritable_copy(plan, x, None), _extents(x, index, axis)
    limit = maximum(extents["outer"], select(extents["width"] < 16, 1, plan.threads))
    plan.launch(
        scatter((out if add else as_bits(out)).element, extents["width"] == 1, add),
        plan.tasks(updates.nbytes // 8, limit),
        label="scatter",
        flops=0,
        traffic=3 * updates.nbytes,
        index=index,
        updates=updates,
        out=out,
        **extents,
    )
    return out
