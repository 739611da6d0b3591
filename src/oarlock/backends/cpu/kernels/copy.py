"""Copies between any two layouts. Those that change the innermost axis transpose tiles in registers."""

from __future__ import annotations

from math import prod

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.nests import locate, nest_table
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value
from oarlock.backends.cpu.kernels.elementwise import run_program
from oarlock.backends.cpu.schedule import Schedule
from oarlock.compiler.programs import ElementwiseProgram
from oarlock.core import dtypes
from oarlock.core.strides import collapse
from oarlock.core.symbolic.integers import Integer, ceil_div, varies

_BLOCK = 64  # a task's unit is a square of this side, which stays in the first cache
_RUN = 1024  # and this many pixels, where there are too few channels for a square


def _transpose_edge(k: Builder, source: Pointer, target: Pointer, rows: Value, columns: Value) -> None:
    source_stride, target_stride = k.integers("source_stride target_stride")
    lanes = k.lanes_of(source.element)
    if not k.isa.masks:
        with k.loop(columns) as column, k.loop(rows) as row:
            target[column * target_stride + row] = source[row * source_stride + column]
        return
    column_mask, row_mask = k.mask(columns, lanes), k.mask(rows, lanes)
    tile = k.transpose([source.load(k.min(row, rows - 1) * source_stride, column_mask) for row in range(lanes)])
    for at, vector in enumerate(tile):
        with k.when(at < columns):
            target.store(at * target_stride, vector, row_mask)


@kernel
def transpose(k: Builder, element: Type) -> None:
    """`target[column, row] = source[row, column]` for each matrix of a nest."""
    lanes = k.lanes_of(element)
    rows, columns, source_stride, target_stride = k.integers("rows columns source_stride target_stride")
    row_blocks, column_blocks = k.ceil_div(rows, _BLOCK), k.ceil_div(columns, _BLOCK)

    def in_order(a: Value, b: Value) -> list[Value]:
        """Tiles follow the lines that lie further apart. Those crowd a few cache sets, and would not last."""
        return [k.select(abs(source_stride) > abs(target_stride), *pair) for pair in ((a, b), (b, a))]

    with k.loop(*k.share(k.integer("matrices") * row_blocks * column_blocks)) as unit:
        matrix, block = divmod(unit, row_blocks * column_blocks)
        first_column, first_row = (index * _BLOCK for index in divmod(block, row_blocks))
        source_offset, target_offset = locate(k.table("nest"), matrix, 2)
        outer_start, inner_start = in_order(first_row, first_column)
        outer_end, inner_end = in_order(k.min(first_row + _BLOCK, rows), k.min(first_column + _BLOCK, columns))
        with k.loop(outer_start, outer_end, lanes) as outer, k.loop(inner_start, inner_end, lanes) as inner:
            row, column = in_order(outer, inner)
            source = k.pointer("source", element) + (source_offset + row * source_stride + column)
            target = k.pointer("target", element) + (target_offset + column * target_stride + row)
            for whole in k.branches((row + lanes <= rows) & (column + lanes <= columns)):
                if whole:
                    for at, vector in enumerate(k.transpose([source.load(at * source_stride) for at in range(lanes)])):
                        target.store(at * target_stride, vector)
                else:
                    _transpose_edge(k, source, target, k.min(rows - row, lanes), k.min(columns - column, lanes))


@kernel
def interleave(k: Builder, element: Type, count: int, apart: bool) -> None:
    """Weaves `count` planes into one run of pixels, or takes such a run `apart`."""
    lanes, pixels, plane = k.lanes_of(element), k.integer("pixels"), k.integer("plane")
    runs = k.ceil_div(pixels, _RUN)
    with k.loop(*k.share(k.integer("matrices") * runs)) as unit:
        matrix, run = divmod(unit, runs)
        source_offset, target_offset = locate(k.table("nest"), matrix, 2)
        source, target = k.pointer("source", element) + source_offset, k.pointer("target", element) + target_offset
        stop = k.min(run * _RUN + _RUN, pixels)
        whole = stop & -lanes
        with k.loop(run * _RUN, whole, lanes) as pixel:
            woven = [pixel * count + n * lanes for n in range(count)]
            planes = [pixel + n * plane for n in range(count)]
            vectors = [source.load(offset) for offset in (woven if apart else planes)]
            low, high = (k.shuffle(vectors[n % count], vectors[(n + 1) % count], range(2 * lanes)) for n in (0, 2))
            for n, offset in enumerate(planes if apart else woven):
                places = range(n * lanes, (n + 1) * lanes)
                chosen = range(n, count * lanes, count) if apart else [p % count * lanes + p // count for p in places]
                target.store(offset, k.shuffle(low, high, chosen))
        with k.loop(whole, stop) as pixel, k.loop(count) as channel:
            offsets = pixel * count + channel, pixel + channel * plane
            target[offsets[apart]] = source[offsets[not apart]]


def as_bits(buffer: Buffer) -> Buffer:
    """The same memory as unsigned integers, so that one kernel moves every type of a size."""
    if buffer.dtype.itemsize <= 8:
        return buffer._replace(dtype=np.dtype(f"u{buffer.dtype.itemsize}"))
    strides = (*[2 * stride for stride in buffer.strides], 1)
    return Buffer(buffer.block, (*buffer.dims, 2), strides, np.dtype(np.uint64), buffer.offset)


def copy(plan: Schedule, source: Buffer, target: Buffer, label: str = "copy") -> None:
    """Add the step that fills `target` from `source`, which broadcasts to it and has its dtype."""
    source, target = as_bits(source.broadcast(target.dims)), as_bits(target)
    element = target.element
    lengths, strides = collapse(target.dims, [source.strides, target.strides], target.order)
    if 0 in lengths or element.bits < 32 or 1 not in strides[0][:-1] or strides[1][-1] != 1 or strides[0][-1] in (0, 1):
        run_program(plan, ElementwiseProgram.identity(dtypes.from_numpy(target.dtype)), [source], [target], label)
        return
    across = strides[0].index(1)
    rows, source_stride, columns, target_stride = lengths[-1], strides[0][-1], lengths[across], strides[1][across]
    for own in (lengths, *strides):
        del own[-1], own[across]
    apart = not varies(columns) and columns <= 4 and source_stride == columns
    if apart or (not varies(rows) and rows <= 4 and target_stride == rows):
        count, pixels, plane = (columns, rows, target_stride) if apart else (rows, columns, source_stride)
        code, units = interleave(element, count, apart), ceil_div(pixels, _RUN)
        arguments: dict[str, Integer] = {"pixels": pixels, "plane": plane}
    else:
        code, units = transpose(element), ceil_div(rows, _BLOCK) * ceil_div(columns, _BLOCK)
        arguments = {"rows": rows, "columns": columns, "source_stride": source_stride, "target_stride": target_stride}
    plan.launch(
        code,
        plan.tasks(3 * target.size // 2, units * prod(lengths)),
        label=f"{label} (transposing)",
        source=source,
        target=target,
        matrices=prod(lengths),
        nest=nest_table(lengths, strides),
        **arguments,
    )
