"""The index of the first largest or smallest element along any axis. NaN is the most extreme."""

from __future__ import annotations

from functools import partial

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Type, Value, i32, i64, type_of
from oarlock.backends.cpu.kernels.lines import lines_of
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.spec import replaced
from oarlock.core.symbolic.integers import ceil_div

_BLOCK = 256  # elements of a row that are searched a second time; also the columns that are followed together
_CHAINS = 4


def beats(new: Value, best: Value, largest: bool) -> Value:
    return ~(new <= best if largest else new >= best) & (best == best)


@kernel
def find_in_rows(k: Builder, element: Type, largest: bool) -> None:
    """Finds the block that holds the extreme, and then its place in that block."""
    length, lanes, extreme = k.integer("length"), k.lanes_of(element), k.maximum if largest else k.minimum
    with k.loop(*k.share(k.integer("outer"))) as row:
        line = k.pointer("x", element) + row * length
        best, block = k.variable(line[0]), k.variable(0)
        with k.loop(0, length, _BLOCK) as start:
            count = k.min(length - start, _BLOCK)
            whole = start + (count & -_CHAINS * lanes)
            a, b, c, d = chains = [k.variable(line.broadcast(start)) for _ in range(_CHAINS)]
            with k.loop(start, whole, _CHAINS * lanes) as at:
                for number, chain in enumerate(chains):
                    chain.set(extreme(chain, line.load(at + number * lanes)))
            for at, mask in k.vectors(whole, start + count, lanes=lanes):
                a.set(extreme(a, line.load(at, mask, fill=b.get())))
            peak = k.reduce(extreme(extreme(a, b), extreme(c, d)), extreme)
            wins = beats(peak, best, largest)
            best.set(k.select(wins, peak, best))
            block.set(k.select(wins, start, block))
        count = k.min(length - block, _BLOCK)
        places = k.variable(k.full((count - 1).to(i32), i32, lanes))
        for at, mask in k.vectors(count, lanes=lanes):
            seen = line.load(block + at, mask)
            is_it = (seen == best) | (seen != seen)
            places.set(k.select(is_it, k.min(places, k.iota(i32, lanes) + at.to(i32)), places))
        k.pointer("out", i64)[row] = block + k.reduce(places.get(), k.min).to(i64)


@kernel
def find_in_columns(k: Builder, element: Type, largest: bool) -> None:
    outer, length, inner = k.integers("outer length inner")
    lanes, index, blocks = k.lanes_of(element), Type("i", element.bits), k.ceil_div(inner, _BLOCK)
    bests, places = k.stack(_BLOCK, element), k.stack(_BLOCK, index)
    with k.loop(*k.share(outer * blocks)) as unit:
        matrix, block = divmod(unit, blocks)
        x, count = (
            k.pointer("x", element) + (matrix * length * inner + block * _BLOCK),
            k.min(inner - block * _BLOCK, _BLOCK),
        )
        for at, mask in k.vectors(count, lanes=lanes):
            bests.store(at, x.load(at, mask))
            places.store(at, k.zeros(index))
        with k.loop(1, length) as row:
            for at, mask in k.vectors(count, lanes=lanes):
                x.prefetch(row * inner + at + _BLOCK)
                seen, best = x.load(row * inner + at, mask), bests.load(at)
                wins = beats(seen, best, largest)
                bests.store(at, k.select(wins, seen, best))
                places.store(at, k.select(wins, row.to(index), places.load(at)))
        for at, mask in k.vectors(count, lanes=lanes):
            k.pointer("out", i64).store(matrix * inner + block * _BLOCK + at, places.load(at).to(i64), mask)


def _lower(name: str, plan: Context, x: Buffer, *, axis: int) -> Buffer | None:
    if type_of(x.dtype) is None or x.dtype.itemsize < 4 or not x.size or x.dims[axis] >= 2**31:
        return None
    x, order, outer, length, inner = lines_of(plan, x, axis)
    out = plan.empty(replaced(x.dims, axis, 1), np.int64, order)
    code, units = (find_in_rows, outer) if inner == 1 else (find_in_columns, outer * ceil_div(inner, _BLOCK))
    tasks = plan.tasks(x.size // 4 + 30 * units, units)
    sizes = {"outer": outer, "length": length, "inner": inner}
    plan.launch(code(x.element, name == "argmax"), tasks, sizes, label=name, x=x, out=out)
    return out.transposed([other for other in range(x.ndim) if other != axis])


for _name in ("argmax", "argmin"):
    lowering(_name)(partial(_lower, _name))
