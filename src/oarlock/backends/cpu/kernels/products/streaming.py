"""Products of a few rows, whose time is that of reading the right operand once.

The lines that a thread works on together lie far apart, and each goes on where its last ended. Processors fetch such
long streams a third faster than neighbouring lines, and faster than with prefetch instructions (measured on Zen 3).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.dots import dot
from oarlock.backends.cpu.codegen.epilogue import EpilogueCode
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.narrow import as_float32
from oarlock.backends.cpu.codegen.nests import locate, nest_table
from oarlock.backends.cpu.codegen.values import Pointer, Value, Variable
from oarlock.backends.cpu.epilogue import FusedOutput
from oarlock.backends.cpu.kernels.products.gemm import sum_parts
from oarlock.backends.cpu.kernels.products.tiles import LINE
from oarlock.backends.cpu.kernels.products.weights import Storage, WeightReader, Weights
from oarlock.backends.cpu.kernels.rows import lane_sums
from oarlock.backends.cpu.lowering import Context
from oarlock.core.symbolic.integers import Integer, ceil_div, maximum, minimum, round_up

MOST_ROWS = 8
_HEIGHT = 4  # rows that take each pass together, where there is more than one
_STRIP = 512  # columns whose results `dot_lines` collects for the epilogue
_SUMS = 4096  # that `add_lines` keeps in the first cache
_SHORTEST_PART = 32  # steps of the depth
_BYTES_PER_CYCLE = 4  # that one core gets from memory
_LONG_TASK = 256 << 10  # bytes; a thread gets several tasks only if each has this many
_STREAMS, _INTEGER_COLUMNS = 8, 4  # integers take more registers


def _runs(k: Builder, start: Value, stop: Value, step: int) -> Iterator[tuple[Value, int]]:
    """Generates its body for whole steps, and then for single elements. Narrow types have no quick masked loads."""
    whole = stop - ((stop - start) & (step - 1))
    with k.loop(start, whole, step) as at:
        yield at, step
    with k.loop(whole, stop) as at:
        yield at, 1


def _dot_block(right: WeightReader, left: Sequence[Pointer], columns: Sequence[Value]) -> list[list[Variable]]:
    """For each row and each column, a vector whose lanes add up to their product."""
    k, storage, lines = right.k, right.storage, right.column_lines(columns)

    def zeros() -> list[list[Variable]]:
        return [[k.variable(k.zeros()) for _ in columns] for _ in left]

    def padded(x: Value) -> Value:
        return x if x.type.lanes > 1 else k.zeros().with_lane(0, x)

    def add(totals: list[list[Variable]], at: Value, lanes: int) -> None:
        factors = [padded(row.load(at, lanes=lanes)) for row in left]
        vectors = (padded(vector) for line in lines for vector in right.down(line, at, lanes))
        for number, vector in enumerate(vectors):
            for factor, own in zip(factors, totals):
                own[number].set(dot(storage.operand, factor, vector, own[number]))

    def sums(start: Value, stop: Value) -> list[list[Variable]]:
        totals = zeros()
        if len(left) == 1:  # a line of the cache at a time
            run = LINE // storage.element.itemsize // storage.steps_per_word
            first, start = start, stop - ((stop - start) & (run - 1))
            with k.loop(first, start, run) as at:
                for offset in range(0, run, k.lanes):
                    add(totals, at + offset, k.lanes)
        for at, lanes in _runs(k, start, stop, k.lanes):
            add(totals, at, lanes)
        return totals

    depth = k.integer("depth")
    if not storage.is_grouped:
        return sums(k.value(0), depth)
    totals, group, size = zeros(), k.variable(0), k.integer("group")
    with k.loop(0, depth, size) as start:
        parts, scales = sums(start, k.min(start + size, depth)), right.scales(group.get(), columns)
        for own, own_parts in zip(totals, parts):
            for total, part, scale in zip(own, own_parts, scales):
                total.set(k.fma(part, scale, total))
        group += 1
    return totals


@kernel
def dot_lines(k: Builder, storage: Storage, height: int, epilogue: EpilogueCode) -> None:
    """For lines that are columns: each result is the dot product of a row and a line."""
    rows, columns, depth = k.integers("rows columns depth")
    most = _STREAMS if storage.scale is None else _INTEGER_COLUMNS
    count, each = min(most, k.lanes, k.isa.registers // 2 // height), storage.columns_per_line
    results, padded = k.stack(MOST_ROWS * _STRIP), k.ceil_div(columns, k.lanes) * k.lanes
    start, stop = k.share(k.integer("matrices") * padded, k.lanes)
    with k.loop(start // padded, k.ceil_div(stop, padded)) as matrix:
        left_offset, right_offset = locate(k.table("nest"), matrix, 2)
        left, right = k.pointer("left") + left_offset, WeightReader(k, storage, right_offset)
        last = k.min(stop - matrix * padded, columns)
        with k.loop(k.max(start - matrix * padded, 0), last, _STRIP) as first:
            width = k.min(last - first, _STRIP)
            apart = k.ceil_div(width, count) * each
            if storage.scale is not None:
                with k.loop(0, width, LINE // storage.scale.itemsize) as at:
                    k.pointer("scale", storage.scale).prefetch(first + at)
            with k.loop(0, apart, each) as within, k.loop(0, rows, height) as top:
                factors = [left + k.min(top + row, rows - 1) * depth for row in range(height)]
                places = [within + number // each * apart + number % each for number in range(count)]
                for below, totals in enumerate(_dot_block(right, factors, [first + place for place in places])):
                    sums = lane_sums(k, [total.get() for total in totals])
                    for lane, place in enumerate(places):
                        results[(top + below) * _STRIP + place] = sums.lane(lane)
            with k.loop(rows) as row:
                for at, mask in k.vectors(width):
                    offset, value = (matrix * rows + row) * columns + first + at, results.load(row * _STRIP + at)
                    if storage.scale is not None and not storage.is_grouped:
                        value *= as_float32(k.pointer("scale", storage.scale).load(first + at, mask, lanes=k.lanes))
                    k.pointer("out").store(offset, epilogue.apply(k, value, offset, first + at, mask), mask)


def _add_steps(
    right: WeightReader, left: Pointer, steps: Sequence[Value], height: int, sums: Pointer, width: Value
) -> None:
    k = right.k
    rows, depth, strip = k.integers("rows depth strip")
    with k.loop(0, rows, height) as top:
        sources = [left + k.min(top + row, rows - 1) * depth for row in range(height)]
        factors = [[source.broadcast(step) for step in steps] for source in sources]
        for at, lanes in _runs(k, k.value(0), width, k.lanes):
            vectors = [right.across(step, at, lanes) for step in steps]
            for row, own in enumerate(factors):
                place = sums + ((top + row) * strip + at)
                total = place.load(lanes=lanes)
                for factor, vector in zip(own, vectors):
                    total = k.fma(factor if lanes > 1 else factor.lane(0), vector, total)
                place.store(0, total)


@kernel
def add_lines(k: Builder, storage: Storage, height: int) -> None:
    """For lines that are steps of the depth: adds multiples of them to sums, which `out` has for each part of it."""
    matrices, rows, columns, depth = k.integers("matrices rows columns depth")
    parts, part_depth, strips, strip = k.integers("parts part_depth strips strip")
    sums = k.stack(_SUMS)
    with k.loop(*k.share(matrices * parts * strips)) as unit:
        matrix, part, first = unit // strips // parts, unit // strips % parts, unit % strips * strip
        left_offset, right_offset = locate(k.table("nest"), matrix, 2)
        left, right = k.pointer("left") + left_offset, WeightReader(k, storage, right_offset + first)
        width, start = k.min(columns - first, strip), part * part_depth
        with k.loop(0, k.ceil_div(rows, height) * height * strip, k.lanes) as at:
            sums.store(at, k.zeros())
        stop = k.min(start + part_depth, depth)
        apart = (stop - start) // _STREAMS
        with k.loop(start, start + apart) as step:
            _add_steps(right, left, [step + number * apart for number in range(_STREAMS)], height, sums, width)
        with k.loop(start + _STREAMS * apart, stop) as step:
            _add_steps(right, left, [step], height, sums, width)
        with k.loop(rows) as row:
            target = k.pointer("out") + (((part * matrices + matrix) * rows + row) * columns + first)
            for at, mask in k.vectors(width):
                target.store(at, sums.load(row * strip + at), mask)


def stream(
    plan: Context,
    x: Buffer,
    weights: Weights,
    rows: Integer,
    nest: tuple[Sequence[Integer], Sequence[Sequence[Integer]]],
    result: FusedOutput,
    label: str,
) -> None:
    """Add the steps that fill `result`. `x` has dense matrices, and `nest` the loops over them and the weights'."""
    depth, columns, matrices = weights.depth, weights.columns, prod(nest[0])
    height = 1 if rows == 1 else _HEIGHT
    cycles = matrices * maximum(weights.nbytes // _BYTES_PER_CYCLE, rows * depth * columns // plan.isa.lanes)
    tasks = plan.tasks(cycles, maximum(cycles * _BYTES_PER_CYCLE // _LONG_TASK, plan.threads))
    arguments = {"left": x, "rows": rows, "matrices": matrices, "nest": nest_table(*nest), **weights.arguments}
    arguments.update(label=label, flops=2 * result.buffer.size * depth)
    if weights.storage.by_column:
        plan.launch(dot_lines(weights.storage, height, result.code), tasks, arguments, **result.arguments)
        return
    # Threads share the depth before they share the columns, so that each reads long runs of memory.
    strips = ceil_div(columns, _SUMS // (1 if height == 1 else MOST_ROWS))
    strip = round_up(ceil_div(columns, strips), LINE)
    strips = ceil_div(columns, strip)
    parts = maximum(minimum(ceil_div(tasks, matrices * strips), depth // _SHORTEST_PART), 1)
    part_depth = round_up(ceil_div(depth, parts), 8)
    parts = ceil_div(depth, part_depth)
    partials = plan.empty((parts, result.buffer.size))
    arguments.update(parts=parts, part_depth=part_depth, strips=strips, strip=strip, out=partials)
    plan.launch(add_lines(weights.storage, height), minimum(tasks, matrices * parts * strips), arguments)
    sum_parts(plan, partials, result, columns)
