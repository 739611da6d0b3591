"""Lays the right operand of a product out in panels, each one tile wide, in the order in which a kernel reads it."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.nests import locate, nest_table
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value
from oarlock.backends.cpu.kernels.products.tiles import Tile
from oarlock.backends.cpu.lowering import Context
from oarlock.core.strides import collapse
from oarlock.core.symbolic.integers import ceil_div

_STRIP, _RUN = 16, 1024  # a unit of work reads about this many runs of this many elements


@kernel
def pack_panels(k: Builder, element: Type, transposing: bool) -> None:
    """Tap `t` at depth `d` goes to row `rows[t] + d * row_step` of each panel. Missing columns become zeros."""
    lanes = k.lanes_of(element)
    depth, taps, columns, width, padded = k.integers("depth taps columns width padded")
    depth_stride, tap_stride, column_stride = k.integers("depth_stride tap_stride column_stride")
    rows, (strip, band) = k.table("rows"), k.integers("strip band")
    strips, bands = k.ceil_div(depth, strip), k.ceil_div(padded, band)
    with k.loop(*k.share(k.integer("matrices") * bands * strips)) as unit:
        matrix, piece = divmod(unit, bands * strips)
        leftmost, first = piece // strips * band, piece % strips * strip
        stop = k.min(first + strip, depth)
        (start,) = locate(k.table("nest"), matrix, 1)
        with k.loop(leftmost, k.min(leftmost + band, padded), width) as panel, k.loop(0, width, lanes) as within:
            column = panel + within
            source = k.pointer("source", element) + (start + column * column_stride)
            target = k.pointer("target", element) + ((matrix * padded + panel) * depth * taps + within)
            if not transposing:
                present = k.mask(columns - column, lanes)
                for whole in k.branches(column + lanes <= columns):
                    with k.loop(taps) as tap, k.loop(first, stop) as at:
                        vector = source.load(at * depth_stride + tap * tap_stride, None if whole else present)
                        place = target + (rows[tap] + at * k.integer("row_step")) * width
                        place.store(0, vector)
                        source.prefetch(at * depth_stride + tap * tap_stride + 3 * lanes)
                        place.prefetch(_STRIP * width)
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
            for offset in starts:
                run.prefetch(offset + lanes * 3)
            for lane, turned in enumerate(k.transpose([vector.get() for vector in loaded])):
                square.store(lane * lanes, turned)
            with k.loop(k.min(left, lanes)) as row:
                place = k.table("rows")[tap] + at * k.integer("row_step")
                target.store(place * width, k.select(present, square.load(row * lanes), 0))
                wraps = tap + 1 == taps
                at += wraps.to(at.type)
                tap.set(k.select(wraps, 0, tap + 1))


def pack(plan: Context, right: Buffer, tile: Tile, order: Sequence[int] = (0,), taps_inside: bool = False) -> Buffer:
    """From (*matrices, taps, depth, columns) make (*matrices, panels, taps * depth, tile's width).

    `order` lists the taps as they are wanted. Each tap has its whole depth together, unless `taps_inside`.
    """

    if tile.fold > 1:
        *lead, depth, columns = right.dims
        *outer, depth_stride, column_stride = right.strides
        dims, strides = (
            (depth // tile.fold, columns, tile.fold),
            (depth_stride * tile.fold, column_stride, depth_stride),
        )
        folded = plan.arrange(right.view((*lead, *dims), (*outer, *strides)))
        folded = folded.view((*lead, dims[0], columns * tile.fold), (*folded.strides[:-3], columns * tile.fold, 1))
        return pack(plan, folded, tile._replace(fold=1), order)

    def build(plan: Context, right: Buffer) -> Buffer:
        *lead, taps, depth, columns = right.dims
        source, taps = right, int(taps)
        if not (columns == 1 or right.strides[-1] == 1 or right.strides[-3 if taps > 1 else -2] == 1):
            source = plan.arrange(right)
        tap_stride, depth_stride, column_stride = source.strides[-3:]
        target = plan.empty((*lead, tile.panels(columns), taps * depth, tile.columns), right.dtype)
        rows = [0] * taps
        for place, tap in enumerate(order):
            rows[tap] = place if taps_inside else place * depth
        transposing = bool(columns > 1) and bool(column_stride != 1)
        strip = max(_RUN // taps // _STRIP, 1) * _STRIP if transposing else _STRIP
        band = tile.columns * (1 if transposing else _RUN // tile.columns)
        plan.launch(
            pack_panels(tile.element, transposing),
            plan.tasks(2 * target.size, prod(lead) * ceil_div(depth, strip) * ceil_div(columns, band)),
            strip=strip,
            band=band,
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
