"""Lays the right operand of a product out in panels, each one tile wide, in the order in which a kernel reads it."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from oarlock.backends.cpu.buffers import Buffer, collapse
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.nests import locate, nest_table
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value
from oarlock.backends.cpu.kernels.products.tiles import Tile
from oarlock.backends.cpu.lowering import Context

_STRIP = 16  # steps of the depth in a unit of work


@kernel
def pack_panels(k: Builder, element: Type, transposing: bool) -> None:
    """Tap `t` at depth `d` goes to row `rows[t] + d * row_step` of each panel. Missing columns become zeros."""
    lanes = k.lanes_of(element)
    depth, taps, columns, width, padded = k.integers("depth taps columns width padded")
    depth_stride, tap_stride, column_stride = k.integers("depth_stride tap_stride column_stride")
    rows, strips = k.table("rows"), k.ceil_div(depth, _STRIP)
    with k.loop(*k.share(k.integer("matrices") * strips)) as unit:
        matrix, strip = divmod(unit, strips)
        first, stop = strip * _STRIP, k.min(strip * _STRIP + _STRIP, depth)
        (start,) = locate(k.table("nest"), matrix, 1)
        with k.loop(0, padded, width) as panel, k.loop(0, width, lanes) as within:
            column = panel + within
            source = k.pointer("source", element) + (start + column * column_stride)
            target = k.pointer("target", element) + ((matrix * padded + panel) * depth * taps + within)
            if not transposing:
                present = k.mask(columns - column, lanes)
                for whole in k.branches(column + lanes <= columns):
                    with k.loop(taps) as tap, k.loop(first, stop) as at:
                        vector = source.load(at * depth_stride + tap * tap_stride, None if whole else present)
                        target.store((rows[tap] + at * k.integer("row_step")) * width, vector)
            else:
                _transpose_strip(k, source, target, first, stop, columns - column)


def _transpose_strip(k: Builder, source: Pointer, target: Pointer, first: Value, stop: Value, columns: Value) -> None:
    """The taps are consecutive in memory. So is the whole strip, if the depth follows on from them."""
    lanes = k.lanes_of(source.element)
    taps, width, depth_stride, column_stride = k.integers("taps width depth_stride column_stride")
    together = k.select(depth_stride == taps, stop - first, 1)
    square, present = k.stack(lanes * lanes, source.element), k.mask(columns, lanes)
    starts = [k.min(lane, columns - 1) * column_stride for lane in range(lanes)]
    with k.loop(first, stop, together) as start:
        at, tap = k.variable(start), k.variable(0)
        with k.loop(0, together * taps, lanes) as done:
            left, run = together * taps - done, source + (start * depth_stride + done)
            loaded = [k.variable(k.zeros(source.element)) for _ in starts]
            for whole in k.branches(left >= lanes):
                mask = None if whole else k.mask(left, lanes)
                for vector, offset in zip(loaded, starts):
                    vector.set(run.load(offset, mask))
            for lane, turned in enumerate(k.transpose([vector.get() for vector in loaded])):
                square.store(lane * lanes, turned)
            with k.loop(k.min(left, lanes)) as row:
                place = k.table("rows")[tap] + at * k.integer("row_step")
                target.store(place * width, k.select(present, square.load(row * lanes), 0))
                wraps = tap + 1 == taps
                at += wraps.to(at.type)
                tap.set(k.select(wraps, 0, tap + 1))


def pack(plan: Context, right: Buffer, tile: Tile, order: Sequence[int] = (0,), taps_inside: bool = False) -> Buffer:
    """From (*matrices, taps, depth, columns) make (*matrices, panels, taps * depth, tile's columns).

    `order` lists the taps as they are wanted. Each tap has its whole depth together, unless `taps_inside`.
    """

    def build(plan: Context) -> Buffer:
        *lead, taps, depth, columns = right.dims
        source = right
        if not (columns == 1 or right.strides[-1] == 1 or right.strides[-3 if taps > 1 else -2] == 1):
            source = plan.arrange(right)
        tap_stride, depth_stride, column_stride = source.strides[-3:]
        target = plan.empty((*lead, tile.panels(columns), taps * depth, tile.columns), right.dtype)
        rows = [0] * taps
        for place, tap in enumerate(order):
            rows[tap] = place if taps_inside else place * depth
        plan.launch(
            pack_panels(tile.element, columns > 1 and column_stride != 1),
            plan.tasks(target.size // 4, prod(lead) * -(-depth // _STRIP)),
            label="pack",
            source=source,
            target=target,
            matrices=prod(lead),
            nest=nest_table(*collapse(lead, [source.strides[:-3]])),
            rows=rows,
            row_step=taps if taps_inside else 1,
            depth=depth,
            taps=taps,
            columns=columns,
            width=tile.columns,
            padded=tile.panels(columns) * tile.columns,
            tap_stride=tap_stride,
            depth_stride=depth_stride,
            column_stride=column_stride,
        )
        return target

    return plan.derived(("panels", tile.columns, tuple(order), taps_inside), [right], build)
