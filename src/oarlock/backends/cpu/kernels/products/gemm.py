"""The kernel behind matrix products and direct convolutions, and how its work is cut up for caches and threads."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from oarlock.backends.cpu import isa
from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.epilogue import EpilogueCode
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.nests import locate, nest_table
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, u8
from oarlock.backends.cpu.epilogue import FusedOutput
from oarlock.backends.cpu.kernels.products.byte_tiles import BurstSums
from oarlock.backends.cpu.kernels.products.readers import READERS, SPARE_ADDRESSES, Chunk, RowBlock, Rows
from oarlock.backends.cpu.kernels.products.tiles import LINE, Output, Sums, Tile, fills_panels
from oarlock.backends.cpu.lowering import Context
from oarlock.core.symbolic.integers import Integer, ceil_div, gcd, maximum, minimum, round_up, select, varies

_SHORT_BLOCK, _TALL_BLOCK = 96, 256  # rows
_SHORTEST_PART = 256
_WIDEST_PANEL = 4  # vectors
_LONGEST_TRANSPOSED_CHUNK = 64  # each step of the depth takes a cache line of the left operand


def _fetching(k: Builder, tile: Tile, chunk: Chunk, tiles: Value) -> tuple[Callable[[Value], Value], Value]:
    """Splits the prefetch of the next weight chunk between tiles. Gives a tile's start, and its bytes per step."""
    width = tile.width * max(tile.burst, 1) * tile.element.itemsize
    step, panel_stride = (k.integer(name) * tile.element.itemsize for name in ("right_step", "panel_stride"))
    following = k.select(chunk.is_last, panel_stride, (chunk.start + chunk.length) * step)
    share = k.min(k.ceil_div(width, k.max(tiles, 1)), LINE)
    is_packed = step == width  # otherwise each tile takes some of the columns
    apart = k.select(is_packed, share * chunk.length, share)
    return lambda number: following + number * apart, k.select(is_packed, share, step)


@kernel
def multiply(k: Builder, tile: Tile, reader: str, rank: int, ragged: bool, epilogue: EpilogueCode) -> None:
    """A unit of work is one block of rows times one panel. Tiles wait in `waiting` between chunks of the depth."""
    panels = k.integer("panels")
    waiting = k.scratch("waiting", tile.element)
    start, stop = k.share(k.integer("units"))
    with k.loop(start // panels, k.ceil_div(stop, panels)) as index:
        block = RowBlock(*locate(k.table("nest"), index, len(RowBlock._fields)))
        left = READERS[reader](k, tile, block, rank)
        with k.loop(k.max(start - index * panels, 0), k.min(stop - index * panels, panels)) as panel:
            column, width = left.start_panel(panel)
            output = Output(k, tile, epilogue, column, k.min(width, tile.columns) if ragged else None)
            panel_start = k.pointer("right", tile.element) + (block.right + panel * k.integer("panel_stride"))
            with left.chunks() as chunk:
                fetch_start, fetch_step = _fetching(k, tile, chunk, left.stop - left.first)
                with k.loop(left.first, left.stop) as number:
                    rows, place = left.rows(number), waiting + (number - left.first) * tile.size
                    fetching = fetch_start(number - left.first), fetch_step
                    # A whole tile has code of its own: with a short depth, tests of its rows would take a fifth.
                    for is_whole in k.branches(rows.height >= tile.rows):
                        count = tile.rows if is_whole else rows.height
                        _multiply_tile(output, rows, count, block.out + column, panel_start, chunk, place, fetching)


def _multiply_tile(
    output: Output,
    rows: Rows,
    count: Value | int,
    corner: Value,
    panel: Pointer,
    chunk: Chunk,
    waiting: Pointer,
    fetching: tuple[Value, Value],
) -> None:
    """One chunk of the depth for `count` rows, whose offsets in the output count from `corner`."""
    k, tile, right_step = output.k, output.tile, output.k.integer("right_step")
    right, fetched = k.variable(chunk.start * right_step), k.variable(fetching[0])
    sums = BurstSums(k, tile) if tile.burst else Sums(k, tile)

    def offset_of(row: Value | int) -> Value:
        return corner + rows.offset_of(row)

    def step(elements: list[Pointer]) -> None:
        panel.cast(u8).prefetch(fetched, level=2)
        sums.add(elements, panel + right)
        right.set(right + right_step)
        fetched.set(fetched + fetching[1])

    if isinstance(count, int):
        with k.when(chunk.is_last):
            for row in range(count):
                output.prefetch(offset_of(row))
    with k.when(~chunk.is_first):
        sums.read(waiting)
    for height in sums.heights(count):
        rows.run(height, step, isinstance(count, int))
    for is_last in k.branches(chunk.is_last):
        if is_last:
            output.store(sums, count, offset_of)
        else:
            sums.write(waiting)


@kernel
def add_parts(k: Builder, element: Type, epilogue: EpilogueCode) -> None:
    """Sums the results for the parts of a depth, in a fixed order."""
    source = k.pointer("source", element)
    rows, columns, parts = k.integers("rows columns parts")
    with k.loop(*k.share(rows)) as row:
        for column, mask in k.vectors(columns, lanes=k.lanes_of(element)):
            offset = row * columns + column
            total = k.variable(source.load(offset, mask))
            with k.loop(1, parts) as part:
                total += source.load(part * rows * columns + offset, mask)
            epilogue.store(k, total.get(), offset, column, mask)


def sum_parts(plan: Context, parts: Buffer, out: FusedOutput, columns: int) -> None:
    """Add the step that sums the first axis of `parts` into `out`, both being dense rows of `columns`."""
    rows = out.buffer.size // columns
    code, tasks = add_parts(parts.element, out.code), plan.tasks(parts.size // 4, rows)
    plan.launch(code, tasks, source=parts, rows=rows, columns=columns, parts=parts.dims[0], **out.arguments)


class Right(NamedTuple):
    """A right operand whose columns are consecutive and fill whole panels."""

    buffer: Buffer
    panel_stride: int
    step: int

    @classmethod
    def packed(cls, panels: Buffer) -> Right:
        return cls(panels, panels.strides[-3], panels.strides[-2])


class Loop(NamedTuple):
    """Repeats a product, with these strides for the fields of `RowBlock`."""

    length: int
    left: int = 0
    right: int = 0
    out: int = 0
    part: int = 0
    number: int = 0
    phase: int = 0


class Product(NamedTuple):
    """What to multiply. For `Windows` the depth comes once for each of the `taps`."""

    reader: str
    tile: Tile
    rows: int
    depth: int
    columns: int
    taps: int = 1  # of the phase that has most
    rank: int = 0
    groups: int = 1  # of `Windows`, each with its own depth and columns
    outer: Sequence[Loop] = ()  # loops around the blocks of rows
    inner: Sequence[Loop] = ()  # and within them

    @property
    def matrices(self) -> int:
        return prod([loop.length for loop in (*self.outer, *self.inner)])


def even_piece(total: Integer, most: Integer) -> Integer:
    """The size of the fewest equal pieces of at most `most`."""
    return ceil_div(total, ceil_div(total, maximum(most, 1)))


def shared_evenly(count: Integer, each: Integer, threads: Integer, most: Integer) -> Integer:
    """The first number from `count` on whose product with `each` the threads can share evenly, or else `most`."""
    return maximum(count, minimum(round_up(count, threads // gcd(threads, each)), most))


def _depth_parts(plan: Context, product: Product) -> Integer:
    """Threads share the depth where the result is small beside the operands: each then reads only its part.

    This decides the order of the sums, so it does not depend on which of the tiles that don't fold was chosen.
    """
    reader, tile, rows, depth, columns, taps, *_ = product
    if reader == "Windows":
        return 1
    panels = ceil_div(columns * tile.fold, _WIDEST_PANEL * tile.lanes)
    pieces = product.matrices * (panels * ceil_div(rows, _SHORT_BLOCK) if reader == "Matrix" else 1)
    most = minimum(depth // _SHORTEST_PART, depth * (rows + columns) // (4 * rows * taps * columns))
    cycles = product.matrices * rows * taps * depth * round_up(columns, tile.lanes) // (2 * tile.lanes)
    return select(pieces < plan.threads, plan.tasks(cycles, most), 1)


def _blocks_and_tasks(
    plan: Context, tiles: Integer, block_tiles: Integer, others: Integer, cycles: Integer
) -> tuple[Integer, Integer]:
    """How many blocks the tiles make, and how many tasks share evenly the `others` units that each block has."""
    tasks = plan.tasks(cycles, tiles * others)
    most = minimum(tiles, ceil_div(8 * tasks, others))
    blocks = shared_evenly(ceil_div(tiles, block_tiles), others, minimum(tasks, plan.threads), most)
    units = blocks * others
    tasks = plan.tasks(cycles, units)
    for _ in range(3 * (plan.threads > 1)):
        is_uneven = (units < 4 * tasks) & (units % tasks != 0) & (tasks > plan.threads)
        tasks = maximum(tasks - is_uneven * plan.threads, 1)
    return blocks, tasks


def run_product(
    plan: Context, product: Product, left: Buffer, right: Right, result: FusedOutput, **arguments: Any
) -> None:
    """Add the steps that fill `result`. `arguments` are those of the step and the reader."""
    depth, out = product.depth // product.tile.stride, result.buffer
    parts = _depth_parts(plan, product)
    for is_split in plan.branches(parts > 1):
        if is_split:
            part_depth = ceil_div(depth, maximum(parts, 2))
            partials = plan.empty((ceil_div(depth, part_depth), out.size), product.tile.element.dtype)
            _launch_product(plan, product, left, right, FusedOutput(partials), part_depth, arguments)
            sum_parts(plan, partials, result, product.columns)
        else:
            _launch_product(plan, product, left, right, result, depth, arguments)


def _launch_product(
    plan: Context,
    product: Product,
    left: Buffer,
    right: Right,
    result: FusedOutput,
    part_depth: Integer,
    arguments: dict[str, Any],
) -> None:
    """`result` has a row for each part of the depth."""
    reader, tile, rows, depth, columns, taps, *_ = product
    out = result.buffer
    l2, itemsize, panels = isa.caches().l2, tile.element.itemsize, tile.panels(columns) * product.groups
    cycles = tile.cycles(rows * product.matrices * product.groups, depth * taps, columns)
    depth //= tile.stride
    parts = ceil_div(depth, part_depth)

    is_transposed = reader == "Columns"
    longest = _LONGEST_TRANSPOSED_CHUNK if is_transposed else l2 // 8 // (tile.width * max(tile.burst, 1) * itemsize)
    chunk_depth, chunk_taps = even_piece(part_depth, longest), even_piece(taps, longest // depth)

    # Each block reads the whole right operand. If that stays in the cache, short blocks keep the left one close too.
    stays = not is_transposed and (depth * max(tile.burst, 1) * taps * columns * itemsize <= l2 // 3) & (
        columns <= rows
    )
    tallest = select(stays, ceil_div(_SHORT_BLOCK, tile.rows), ceil_div(_TALL_BLOCK, tile.rows))
    tiles, others = ceil_div(rows, tile.rows), product.matrices * parts * panels
    blocks, tasks = _blocks_and_tasks(plan, tiles, tallest, others, cycles)
    block_tiles = ceil_div(tiles, blocks)

    loops = [*product.outer, Loop(parts, out=out.size // parts, part=1), Loop(blocks, number=1), *product.inner]
    lengths, *strides = zip(*[loop for loop in loops if varies(loop.length) or loop.length > 1] or [Loop(1)])
    waiting = plan.thread_scratch(block_tiles * tile.size, tile.element.dtype)
    offered = {"left_ahead": chunk_depth * arguments.get("depth_stride", 0), **arguments}
    offered.update(rows=rows, part_depth=part_depth, chunk_taps=chunk_taps)
    if reader == "Windows":
        pitch = block_tiles * tile.rows + SPARE_ADDRESSES
        addresses = plan.thread_scratch((taps + 1) * pitch, np.int64)
        offered.update(pitch=pitch, addresses=addresses, addresses_stride=addresses.strides[0])
    is_ragged = tile.fold > 1 or not fills_panels(tile, columns)
    plan.launch(
        multiply(tile, reader, product.rank, is_ragged, result.code),
        tasks,
        offered,
        left=left,
        right=right.buffer,
        nest=nest_table(lengths, strides),
        units=blocks * others,
        blocks=blocks,
        panels=panels,
        depth=depth,
        columns=columns,
        chunk_depth=chunk_depth,
        panel_stride=right.panel_stride,
        right_step=right.step,
        waiting=waiting,
        waiting_stride=waiting.strides[0],
        **result.arguments,
    )
