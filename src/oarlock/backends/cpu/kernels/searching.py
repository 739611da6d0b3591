"""Binary searches in sorted rows, and the counts of equal bins."""

from __future__ import annotations

from math import prod

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Type, Value, f64, i64, type_of, u64
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.symbolic.integers import ceil_div

_TOGETHER = 4  # searches that run side by side, with no branch, so that their loads overlap


def _is_before(a: Value, b: Value) -> Value:
    """NaN is above every number."""
    return ~(a >= b) & (a == a)


@kernel
def search_sorted(k: Builder, element: Type, right: bool) -> None:
    length, count = k.integers("length count")
    groups = k.ceil_div(count, _TOGETHER)
    first, last = k.share(k.integer("rows") * groups)
    with k.loop(first // groups, k.ceil_div(last, groups)) as row:
        bounds = k.pointer("sorted", element) + row * length

        def passes(value: Value, at: Value) -> Value:
            return (~_is_before(value, bounds[at]) if right else _is_before(bounds[at], value)).to(i64)

        with k.loop(k.max(first - row * groups, 0), k.min(last - row * groups, groups)) as group:
            places = [row * count + k.min(group * _TOGETHER + number, count - 1) for number in range(_TOGETHER)]
            values = [k.pointer("values", element)[place] for place in places]
            starts, rest = [k.variable(0) for _ in places], k.variable(length)
            with k.loop_while(lambda: rest > 1):
                half = rest >> 1
                for start, value in zip(starts, values):
                    start += half * passes(value, start + half - 1)
                rest -= half
            for place, start, value in zip(places, starts, values):
                k.pointer("out", i64)[place] = start + passes(value, start.get())


@lowering("searchsorted")
def lower(plan: Context, rows: Buffer, values: Buffer, *, right: bool) -> Buffer | None:
    if type_of(rows.dtype) is None or not rows.size or not values.size:
        return None
    out, count = plan.empty(values.dims, np.int64), values.size if rows.ndim == 1 else values.dims[-1]
    sizes = {"rows": prod(rows.dims[:-1]), "length": rows.dims[-1], "count": count}
    tasks = plan.tasks(20 * out.size, ceil_div(out.size, _TOGETHER))
    code = search_sorted(rows.element, bool(right))
    plan.launch(code, tasks, sizes, sorted=plan.arrange(rows), values=plan.arrange(values), out=out)
    return out


@kernel
def bin_counts(k: Builder, element: Type) -> None:
    """Each task fills a row of `counts`. Arithmetic guesses an element's bin, and near an edge the edges settle it."""
    bins, edges = k.integer("bins"), k.pointer("edges", f64)
    counts, low, high = k.pointer("counts", i64) + k.task * bins, edges[0], edges[bins]
    scale = bins.to(f64) / (high - low)
    sure = 0.5 - 1e-14 * scale * k.max(abs(low), abs(high))  # this near the middle of a bin, rounding can't matter
    with k.loop(bins) as at:
        counts[at] = 0
    with k.loop(*k.share(k.integer("size"))) as at:
        value = k.pointer("x", element)[at].to(f64)
        position = (value - low) * scale
        place = k.variable(position.to(i64))
        is_inside = (value >= low) & (value <= high)
        with k.when(~(abs(position - place.to(f64) - 0.5) < sure) | (place.to(u64) >= bins.to(u64))):
            place.set(k.clamp(place, 0, bins - 1))
            with k.loop_while(lambda: is_inside & (place > 0) & (value < edges[place])):
                place -= 1
            with k.loop_while(lambda: is_inside & (place < bins - 1) & (value >= edges[place + 1])):
                place += 1
        counts[place] += is_inside.to(i64)


@lowering("bin_counts")
def lower_bin_counts(plan: Context, x: Buffer, edges: Buffer) -> Buffer | None:
    if type_of(x.dtype) is None or not x.size:
        return None
    bins = edges.dims[0] - 1
    tasks = plan.tasks(5 * x.size, x.size // (8 * bins))
    counts, given = plan.empty((tasks, bins), np.int64), {"x": plan.arrange(x), "edges": plan.arrange(edges)}
    plan.launch(bin_counts(x.element), tasks, given, counts=counts, bins=bins, size=x.size)
    return plan.lower("reduce_sum", counts, axes=(0,), keepdims=False)  # type: ignore[no-any-return]
