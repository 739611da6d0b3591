"""The distance between each pair of rows, from their differences, so that nothing cancels for close rows."""

from __future__ import annotations

import math
from collections.abc import Sequence

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, f32, f64
from oarlock.backends.cpu.kernels.rows import is_work
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.spec import broadcast_dims
from oarlock.core.symbolic.integers import ceil_div

_TILE_ROWS, _TILE_VECTORS = 4, 2
_BLOCK = 256  # rows of `x` that share one packed panel of `y`
_FAINT = 1e-30  # a smaller sum of squares may have lost terms to underflow


def _totals(k: Builder, p: float, lines: Sequence[Pointer], panels: Sequence[Pointer], type: Type) -> list[list[Value]]:
    totals = [[k.variable(k.zeros(type, k.lanes)) for _ in panels] for _ in lines]
    with k.loop(k.integer("depth")) as at:
        others = [panel.load(at * _TILE_VECTORS * k.lanes).to(type) for panel in panels]
        for line, own in zip(lines, totals):
            point = line.broadcast(at).to(type)
            for other, total in zip(others, own):
                gap = point - other
                total.set(
                    k.fma(gap, gap, total) if p == 2 else total + abs(gap) if p == 1 else k.maximum(total, abs(gap))
                )
    return [[total.get() for total in own] for own in totals]


def _root(k: Builder, squares: Value, line: Pointer, panel: Pointer) -> Value:
    """Squares beyond float32's range are summed again in float64."""
    out = k.variable(k.sqrt(squares))
    with k.when(k.any((squares < _FAINT) | (squares == math.inf))):
        out.set(k.sqrt(_totals(k, 2, [line], [panel], f64)[0][0]).to(f32))
    return out.get()


@kernel
def distances(k: Builder, p: float) -> None:
    count, rows, columns, depth = k.integers("count rows columns depth")
    width, packed = _TILE_VECTORS * k.lanes, k.pointer("scratch") + k.thread * k.integer("room")
    blocks, strips = k.ceil_div(rows, _BLOCK), k.ceil_div(columns, width)
    panels, tile = [packed + number * k.lanes for number in range(_TILE_VECTORS)], k.stack(_TILE_ROWS * width)
    with k.loop(*k.share(count * blocks * strips)) as unit:
        (matrix, block), left = divmod(unit // strips, blocks), unit % strips * width
        x, y = k.pointer("x") + matrix * rows * depth, k.pointer("y") + matrix * columns * depth
        with k.loop(width) as column, k.loop(depth) as at:
            packed[at * width + column] = y[k.min(left + column, columns - 1) * depth + at]
        with k.loop(block * _BLOCK, k.min(block * _BLOCK + _BLOCK, rows), _TILE_ROWS) as top:
            lines = [x + k.min(top + row, rows - 1) * depth for row in range(_TILE_ROWS)]
            for number, total in enumerate(total for own in _totals(k, p, lines, panels, f32) for total in own):
                tile.store(number * k.lanes, total)
            with k.loop(top, k.min(top + _TILE_ROWS, rows)) as row:
                for at, mask in k.vectors(k.min(columns - left, width)):
                    total = tile.load((row - top) * width + at)
                    distance = _root(k, total, x + row * depth, packed + at) if p == 2 else total
                    k.pointer("out").store((matrix * rows + row) * columns + left + at, distance, mask)


@lowering("distances")
def lower(plan: Context, x: Buffer, y: Buffer, *, p: float, by_products: bool) -> Buffer | None:
    if p not in (1, 2, math.inf) or not (is_work(x) and is_work(y)):
        return None
    batch, (rows, depth), columns = broadcast_dims(x.dims[:-2], y.dims[:-2]), x.dims[-2:], y.dims[-2]
    x, y = (plan.arrange(each.broadcast((*batch, *each.dims[-2:]))) for each in (x, y))
    out, width = plan.empty((*batch, rows, columns)), _TILE_VECTORS * plan.isa.lanes
    scratch = plan.thread_scratch(depth * width)
    units = math.prod(batch) * ceil_div(rows, _BLOCK) * ceil_div(columns, width)
    tasks = plan.tasks(out.size * (depth + 8) // plan.isa.lanes, units)
    sizes = {"count": math.prod(batch), "rows": rows, "columns": columns, "depth": depth, "room": scratch.dims[1]}
    plan.launch(distances(float(p)), tasks, sizes, flops=3 * out.size * depth, x=x, y=y, out=out, scratch=scratch)
    return out
