"""Products of many rows with weights that are never packed whole.

A thread widens one *piece* of the weights at a time into panels that stay in its cache, and runs a block of rows over
them. A piece is a band of columns by a chunk of the depth.
"""

from __future__ import annotations

from oarlock.backends.cpu import isa
from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.epilogue import EpilogueCode
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Pointer, Value, f32, u8
from oarlock.backends.cpu.epilogue import FusedOutput
from oarlock.backends.cpu.kernels.products.gemm import even_piece
from oarlock.backends.cpu.kernels.products.readers import opaque
from oarlock.backends.cpu.kernels.products.tiles import LINE, Output, Sums, Tile, choose_tile
from oarlock.backends.cpu.kernels.products.weights import Storage, WeightReader, Weights
from oarlock.backends.cpu.lowering import Context
from oarlock.core.symbolic.integers import Integer, ceil_div, minimum, round_up

_BAND = 128  # columns
_BLOCK = 256  # rows
_LONGEST_CHUNK = 512


def _widen_rows(
    right: WeightReader, tile: Tile, target: Pointer, first: Value, width: Value, start: Value, length: Value
) -> None:
    k, whole = right.k, width // tile.columns
    with k.loop(length) as step:
        with k.loop(whole) as panel:
            for at in tile.starts:
                vector = right.across(start + step, first + panel * tile.columns + at, k.lanes)
                target.store((panel * length + step) * tile.columns + at, vector)
        with k.when(whole * tile.columns < width):
            row = target + (whole * length + step) * tile.columns
            for at in tile.starts:
                row.store(at, k.zeros())
            with k.loop(width - whole * tile.columns) as rest:
                row[rest] = right.across(start + step, first + whole * tile.columns + rest, 1)


def _widen_columns(
    right: WeightReader, tile: Tile, target: Pointer, first: Value, width: Value, start: Value, length: Value
) -> None:
    """Transposes squares. Columns beyond the last repeat it."""
    k, lanes = right.k, right.k.lanes
    with k.loop(k.ceil_div(width, tile.columns)) as panel, k.loop(0, tile.columns, lanes) as within:
        columns = [first + panel * tile.columns + within + lane for lane in range(lanes)]
        lines = right.column_lines(columns)
        place = target + ((panel * length - start) * tile.columns + within)
        step, stop = k.variable(start), start + length
        with k.loop_while(lambda: step < stop):
            end, scale = stop, None
            if right.storage.is_grouped:
                group = step // k.integer("group")
                end, scale = k.min((group + 1) * k.integer("group"), stop), _vector(k, right.scales(group, columns))
            elif right.storage.scale is not None:
                scale = _vector(k, right.scales(k.value(0), columns))
            whole = end - ((end - step) & (lanes - 1))
            with k.loop(step.get(), whole, lanes) as at:
                square = k.transpose([vector for line in lines for vector in right.down(line, at, lanes)])
                for row, vector in enumerate(square):
                    place.store((at + row) * tile.columns, vector if scale is None else vector * scale)
            with k.loop(whole, end) as at:
                vector = _vector(k, [scalar for line in lines for scalar in right.down(line, at, 1)])
                place.store(at * tile.columns, vector if scale is None else vector * scale)
            step.set(end)


def _vector(k: Builder, scalars: list[Value]) -> Value:
    vector = k.zeros()
    for lane, scalar in enumerate(scalars):
        vector = vector.with_lane(lane, scalar)
    return vector


class _Prefetcher:
    """Fetches the lines of the next piece, an equal share before each tile of this one."""

    def __init__(self, right: WeightReader, first: Value, start: Value, tiles: Value) -> None:
        k, storage = right.k, right.storage
        steps = k.min(k.integer("chunk"), k.integer("depth") - start) * storage.steps_per_word
        start, width = start * storage.steps_per_word, k.min(k.integer("columns") - first, _BAND)
        each = storage.columns_per_line
        line, lines, at, run = (
            (first // each, width // each, start, steps) if storage.by_column else (start, steps, first, width)
        )
        self.right, self.line, self.stop, self.at = right, k.variable(line), line + lines, at
        self.share, self.nbytes = k.ceil_div(lines, tiles), run * storage.element.itemsize

    def fetch(self) -> None:
        k = self.right.k
        stop = k.min(self.line + self.share, self.stop)
        with k.loop(self.line.get(), stop) as line, k.loop(0, self.nbytes + LINE - 1, LINE) as offset:
            (self.right.line(line) + self.at).cast(u8).prefetch(offset, level=2)
        self.line.set(stop)


@kernel
def multiply_widened(k: Builder, tile: Tile, storage: Storage, epilogue: EpilogueCode) -> None:
    """A unit of work is one block of rows times one panel. Tiles wait in `waiting` between chunks of the depth."""
    rows, columns, depth, block, chunk = k.integers("rows columns depth block chunk")
    piece, waiting = k.scratch("piece"), k.scratch("waiting")
    right, panels = WeightReader(k, storage), k.ceil_div(columns, tile.columns)
    first_unit, last_unit = k.share(k.ceil_div(rows, block) * panels)
    with k.loop(first_unit // panels, k.ceil_div(last_unit, panels)) as number:
        top, bottom = number * block, k.min(number * block + block, rows)
        leftmost = k.max(first_unit - number * panels, 0) * tile.columns
        rightmost = k.min((last_unit - number * panels) * tile.columns, columns)
        band = _BAND // tile.columns * tile.columns
        with k.loop(leftmost, rightmost, band) as first, k.loop(0, depth, chunk) as start:
            width, length = k.min(rightmost - first, band), k.min(depth - start, chunk)
            (_widen_columns if storage.by_column else _widen_rows)(right, tile, piece, first, width, start, length)
            is_last, place = start + chunk >= depth, k.variable(0)
            following = k.select(is_last, first + width, first), k.select(is_last, 0, start + chunk)
            tiles = k.ceil_div(bottom - top, tile.rows) * k.ceil_div(width, tile.columns)
            prefetcher = _Prefetcher(right, *following, tiles)
            with k.loop(top, bottom, tile.rows) as row, k.loop(0, width, tile.columns) as within:
                sums, count, column = Sums(k, tile), k.min(bottom - row, tile.rows), first + within
                prefetcher.fetch()
                with k.when(start > 0):
                    sums.read(waiting + place)
                for height in sums.heights(count):
                    offsets = [k.min(row + below, rows - 1) * depth + start for below in range(height)]
                    left, panel = [opaque(k.pointer("left") + offset) for offset in offsets], piece + within * length
                    with k.loop(length) as step:
                        sums.add([source + step for source in left], panel + step * tile.columns)
                for is_done in k.branches(is_last):
                    if is_done:
                        output = Output(k, tile, epilogue, column, k.min(columns - column, tile.columns))
                        output.store(sums, count, lambda below: (row + below) * columns + column)
                    else:
                        sums.write(waiting + place)
                place += tile.size


def widen_and_multiply(
    plan: Context, x: Buffer, weights: Weights, rows: Integer, result: FusedOutput, label: str
) -> None:
    """Add the step that fills `result`, from a dense `x` and one matrix of weights."""
    tile = choose_tile(plan.isa, f32, _BAND)._replace(operand=weights.storage.operand)
    depth, columns = weights.arguments["depth"], weights.columns
    longest = min(isa.caches().l2 // 4 // (_BAND * f32.itemsize), _LONGEST_CHUNK)
    chunk, block = round_up(even_piece(depth, longest), 16), round_up(even_piece(rows, _BLOCK), tile.rows)
    piece, waiting = plan.thread_scratch(chunk * _BAND), plan.thread_scratch(block * _BAND)
    bands = ceil_div(rows, block) * ceil_div(columns, _BAND)
    most = minimum(ceil_div(rows, block) * tile.panels(columns), round_up(bands // 2 + 1, plan.threads))
    plan.launch(
        multiply_widened(tile, weights.storage, result.code),
        plan.tasks(tile.cycles(rows, depth, columns), most),
        label=label,
        flops=2 * rows * weights.depth * columns,
        left=x,
        rows=rows,
        block=block,
        chunk=chunk,
        piece=piece,
        piece_stride=piece.strides[0],
        waiting=waiting,
        waiting_stride=waiting.strides[0],
        **weights.arguments,
        **result.arguments,
    )
