"""Products whose operands both have a row for each step of the depth, as that of a weight's gradient has.

Read in place, such rows crowd a few cache sets. So a task copies a chunk of both into its own cache, where all the
tiles of its block use it. A convolution's left rows are gathered from the taps of each window.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.epilogue import EpilogueCode
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Pointer, Value
from oarlock.backends.cpu.epilogue import FusedOutput
from oarlock.backends.cpu.kernels.products.gemm import even_piece, shared_evenly, sum_parts
from oarlock.backends.cpu.kernels.products.readers import SPARE_ADDRESSES, Grid
from oarlock.backends.cpu.kernels.products.tiles import LINE, Output, Sums, Tile, fills_panels
from oarlock.backends.cpu.lowering import Context
from oarlock.core.symbolic.integers import Integer, ceil_div, maximum, minimum, select, varies

_CHUNK = 192  # steps of the depth
_TALLEST, _WIDEST = 288, 256  # of a block
_SHORTEST_PART = 256
_COMPACT = 256  # bytes from row to row


class _Panels(NamedTuple):
    start: Pointer
    pitch: Value | int
    step: Value | int


def _copy_run(source: Pointer, count: Value, target: Pointer) -> None:
    """It may write up to a vector beyond `count`."""
    for at, mask in source.k.vectors(count, lanes=source.k.lanes_of(source.element)):
        target.store(at, source.load(at, mask))


def _copy_left(
    k: Builder, left: Pointer, rank: int, top: Value, bottom: Value, start: Value, length: Value, copy: Pointer
) -> None:
    """The rows from `top` to `bottom`. With a `rank`, each tap of a window has a `run` of them."""
    pitch = k.integer("copy_pitch")
    if not rank:
        with k.loop(length) as at:
            _copy_run(left + ((start + at) * k.integer("left_step") + top), bottom - top, copy + at * pitch)
        return
    run, lanes, grid = k.integer("run"), k.lanes_of(left.element), Grid(k, left, k.value(0), rank)
    first_tap, stop_tap = top // run, k.ceil_div(bottom, run)
    grid.fill(start, length, first_tap, stop_tap)
    with k.loop(first_tap, stop_tap) as tap:
        low, high = k.max(tap * run, top), k.min(tap * run + run, bottom)
        target, pixels = copy + (low - top), grid.addresses + tap * grid.pitch

        def source(at: Value) -> Pointer:
            return k.pointer_at(pixels[at], left.element) + (low - tap * run)

        for is_short in k.branches(high - low <= 2 * lanes):
            if is_short:  # an image's few channels, for which a loop at each pixel would cost more than the copy
                with k.loop(0, high - low, lanes) as within:
                    mask = k.mask(high - low - within, lanes)
                    with k.loop(length) as at:
                        target.store(at * pitch + within, source(at).load(within, mask))
            else:
                with k.loop(length) as at:
                    _copy_run(source(at), high - low, target + at * pitch)


def _copy_right(k: Builder, tile: Tile, right: Pointer, width: Value, length: Value, panels: Pointer) -> None:
    step, pitch = k.integers("right_step panel_pitch")
    whole = width // tile.columns
    with k.loop(length) as at:
        source, target = right + at * step, panels + at * tile.columns
        with k.loop(whole) as panel:
            for lane in tile.starts:
                target.store(panel * pitch + lane, source.load(panel * tile.columns + lane))
        with k.when(whole * tile.columns < width):
            for lane in tile.starts:
                column = whole * tile.columns + lane
                target.store(whole * pitch + lane, source.load(column, k.mask(width - column, tile.lanes)))


def _prefetch_rows(start: Pointer, step: Value, width: Value, count: Value) -> None:
    k = start.k
    together = k.select(width >= step, count, 1)  # rows with no gaps between them are one run
    with k.loop(0, count, together) as row, k.loop(0, together * width, LINE // start.element.itemsize) as at:
        start.prefetch(row * step + at, level=2)


@kernel
def multiply_transposed(
    k: Builder, tile: Tile, rank: int, copies: tuple[bool, bool], ragged: bool, epilogue: EpilogueCode
) -> None:
    """A unit is a block of rows and a band of panels, for one part of one group's depth."""
    rows, columns, depth, run = k.integers("rows columns depth run")
    blocks, bands, parts, part_depth, chunk = k.integers("blocks bands parts part_depth chunk")
    (left_step, right_step), waiting = k.integers("left_step right_step"), k.scratch("waiting", tile.element)
    with k.loop(*k.share(k.integer("groups") * parts * blocks * bands)) as unit:
        rest, band = divmod(unit, bands)
        rest, block = divmod(rest, blocks)
        group, part = divmod(rest, parts)
        top, bottom = (k.min(k.ceil_div(rows, tile.rows) * at // blocks * tile.rows, rows) for at in (block, block + 1))
        first, last = (k.ceil_div(columns, tile.columns) * at // bands * tile.columns for at in (band, band + 1))
        width, stop = k.min(last, columns) - first, k.min((part + 1) * part_depth, depth)
        corner, panels = (part * k.integer("groups") + group) * rows * columns, k.ceil_div(width, tile.columns)
        share = k.ceil_div(chunk, k.max(k.ceil_div(bottom - top, tile.rows) * panels, 1))
        with k.loop(part * part_depth, stop, chunk) as start:
            length, image = k.min(chunk, stop - start), k.pointer("left", tile.element) + group * run
            left = image + (start * left_step + (0 if rank else top))
            right = k.pointer("right", tile.element) + (start * right_step + group * columns + first)
            lines, line_pitch = left, left_step
            if copies[0]:
                lines, line_pitch = k.scratch("copy", tile.element), k.integer("copy_pitch")
                _copy_left(k, image, rank, top, bottom, start, length, lines)
            packed = _Panels(right, tile.columns, right_step)
            if copies[1]:
                packed = _Panels(k.scratch("panels", tile.element), k.integer("panel_pitch"), tile.columns)
                _copy_right(k, tile, right, width, length, packed.start)
            number = k.variable(0)
            with k.loop(top, bottom, tile.rows) as row, k.loop(panels) as panel:
                sums, count, column = Sums(k, tile), k.min(bottom - row, tile.rows), first + panel * tile.columns

                def offset_of(within: Value | int) -> Value:
                    tap, channel = divmod(row + within, run) if rank else (0, row + within)
                    return corner + column + tap * k.integer("out_tap_stride") + channel * k.integer("out_stride")

                with k.when(number * share < chunk):  # each tile prefetches its share of the next chunk
                    ahead, reach = chunk + number * share, left_step if rank else bottom - top
                    _prefetch_rows(left + ahead * left_step, left_step, reach, share)
                    _prefetch_rows(right + ahead * right_step, right_step, width, share)
                with k.when(start > part * part_depth):
                    sums.read(waiting + number * tile.size)
                for height in sums.heights(count):
                    with k.loop(length) as at:
                        line = lines + (at * line_pitch + row - top)
                        sums.add(
                            [line + n for n in range(height)], packed.start + (panel * packed.pitch + at * packed.step)
                        )
                for is_last in k.branches(start + chunk >= stop):
                    if is_last:
                        present = k.min(columns - column, tile.columns) if ragged else None
                        Output(k, tile, epilogue, column, present).store(sums, count, offset_of)
                    else:
                        sums.write(waiting + number * tile.size)
                number += 1


def _is_compact(matrix: Buffer) -> bool:
    """Whether a chunk of its rows lies so close together that it can be read where it is."""
    step = matrix.strides[0]
    return not varies(step) and 0 < step * matrix.dtype.itemsize <= _COMPACT


def run_transposed(
    plan: Context,
    tile: Tile,
    left: Buffer,
    right: Buffer,
    result: FusedOutput,
    run: Integer,
    taps: int = 1,
    groups: int = 1,
    rank: int = 0,
    /,
    **arguments: Any,
) -> None:
    """`right` is (depth, groups * columns). `left` is (depth, run), or with a `rank` an image that `Grid` can read."""
    (depth, all_columns), out, dtype = right.dims, result.buffer, tile.element.dtype
    rows, columns, line = run * taps, all_columns // groups, LINE // tile.element.itemsize
    tiles, cycles = ceil_div(rows, tile.rows), tile.cycles(groups * rows, depth, columns)
    bands = ceil_div(tile.panels(columns), (_WIDEST if plan.threads <= 4 else _WIDEST // 2) // tile.columns)
    fewest = ceil_div(rows, _TALLEST)
    pieces = groups * fewest * bands
    # Where the result is small beside the operands, threads share the depth: each then reads only its part.
    most = minimum(depth // _SHORTEST_PART, depth * (rows + columns) // (4 * rows * columns))
    wanted = select(pieces < 2 * plan.threads, ceil_div(plan.tasks(cycles, most * pieces), pieces), 1)
    part_depth = ceil_div(depth, wanted)
    parts = ceil_div(depth, part_depth)
    others, chunk = groups * parts * bands, even_piece(part_depth, _CHUNK)
    blocks = shared_evenly(fewest, others, minimum(plan.tasks(cycles), plan.threads), maximum(tiles // 2, 1))
    height, panels = ceil_div(tiles, blocks) * tile.rows, ceil_div(tile.panels(columns), bands)
    # Pitches of an odd count of lines spread over all the cache's sets.
    copy_pitch = (ceil_div(height + tile.lanes, line) // 2 * 2 + 1) * line
    panel_pitch = (ceil_div(chunk * tile.columns, line) // 2 * 2 + 1) * line
    sizes = {"copy": chunk * copy_pitch, "panels": panels * panel_pitch, "waiting": height * panels * tile.columns}
    offered = {"out_stride": columns, "out_tap_stride": 0, "left_step": left.strides[0], **arguments}
    for name, size in sizes.items():
        offered[name] = plan.thread_scratch(size, dtype)
        offered[f"{name}_stride"] = offered[name].strides[0]
    if rank:
        addresses = plan.thread_scratch((taps + 1) * (chunk + SPARE_ADDRESSES), np.int64)
        offered.update(pitch=chunk + SPARE_ADDRESSES, addresses=addresses, addresses_stride=addresses.strides[0])
    offered.update(
        left=left, right=right, right_step=right.strides[0], rows=rows, columns=columns, depth=depth, run=run
    )
    offered.update(groups=groups, blocks=blocks, bands=bands, parts=parts, part_depth=part_depth, chunk=chunk)
    offered.update(copy_pitch=copy_pitch, panel_pitch=panel_pitch)
    is_ragged = not fills_panels(tile, columns)
    fills_tiles = not varies(rows) and rows % tile.rows in (0, 2, 4)  # the heights that `Sums` has
    copies = bool(rank) or not (fills_tiles and _is_compact(left)), is_ragged or not _is_compact(right)
    for is_split in plan.branches(parts > 1):
        target = FusedOutput(plan.empty((parts, out.size), dtype)) if is_split else result
        code = multiply_transposed(tile, rank, copies, is_ragged, target.code)
        plan.launch(code, plan.tasks(cycles, blocks * others), offered, **target.arguments)
        if is_split:
            sum_parts(plan, target.buffer, result, columns)
