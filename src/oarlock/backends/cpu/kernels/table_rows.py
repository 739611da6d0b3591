"""A table's gradient as a list of rows: summing the repeats, and an optimizer's step of those rows alone."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.operations import elements, lanes_of
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, i32, i64
from oarlock.backends.cpu.kernels.movement import overwritable_copy
from oarlock.backends.cpu.kernels.optimizers import extend, formula, launch_updates
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.compiler.formulas import program_of
from oarlock.compiler.programs import ElementwiseProgram
from oarlock.core.symbolic.integers import round_up
from oarlock.ir.graph import needed_nodes

_GOLDEN = 0x61C8864680B583EB  # 2**64 over the golden ratio, negated: its multiples spread any run of ids evenly
_BLOCK = 64  # rows; the tasks take blocks in turn, since the rows that count are all at the front
_AHEAD = 12  # rows that are prefetched, since each lies anywhere in the table
_FLOATS = (np.float32, np.float64)


@kernel
def link_rows(k: Builder) -> None:
    """One task lists the `distinct` indices, and chains each one's positions from its `heads` through `earlier`.

    `latest` is a hash table with linear probing, of positions. Whether an index is new is too hard to predict for a
    branch, and no store that is read back has an address that must wait for a load.
    """
    index, distinct = k.pointers("index distinct", i64)
    latest, heads, earlier = k.pointers("latest heads earlier", i32)
    count, size = k.integers("count size")
    for at, mask in k.vectors(size):
        latest.store(at, k.zeros(i32) - 1, mask)
    found = k.variable(0)
    with k.loop(count) as n:
        row = index[n]
        bucket = k.variable(((((row * _GOLDEN) >> 33) & 0x7FFFFFFF) * size) >> 31)

        def is_taken() -> Any:
            held = latest[bucket.get()].to(i64)
            return ((index[held & ~(held >> 63)] ^ row) & ~(held >> 63)) != 0

        with k.loop_while(is_taken):
            bucket.set(k.select(bucket + 1 < size, bucket + 1, 0))
        earlier[n] = held = latest[bucket.get()]
        latest[bucket.get()], heads[found.get()] = n.to(i32), bucket.get().to(i32)
        found += (held.to(i64) >> 63) & 1
    with k.loop(found.get()) as n:
        heads[n] = head = latest[heads[n].to(i64)]
        distinct[n] = index[head.to(i64)]
    with k.loop(found.get(), count) as n:
        distinct[n], heads[n] = -1, -1


def _linked(plan: Context, index: Buffer, values: Buffer) -> dict[str, Any]:
    """Adds the step that finds the repeats, and gives what `_sum_chain` reads."""
    count = index.size
    chains = {name: plan.empty((count,), np.int32) for name in ("heads", "earlier")}
    given = {**chains, "distinct": plan.empty((count,), np.int64), "count": count}
    latest = plan.empty((4 * count,), np.int32)
    plan.launch(link_rows(), 1, given, index=plan.arrange(index), latest=latest, size=latest.size)
    return {**given, "values": plan.arrange(values), "width": values.dims[1]}


def _sum_chain(k: Builder, n: Value, target: Pointer, lanes: int, is_padded: bool) -> None:
    """Writes the sum of the rows that have the `n`th distinct index. A target that `is_padded` takes whole vectors."""
    values, (heads, earlier) = k.pointer("values", target.element), k.pointers("heads earlier", i32)
    width = k.integer("width")
    values.prefetch(heads[_ahead(k, n)].to(i64) * width)
    head = heads[n].to(i64)
    for column, mask in k.vectors(width, lanes=lanes):
        target.store(column, values.load(head * width + column, mask, lanes=lanes), None if is_padded else mask)
    at = k.variable(earlier[head].to(i64))
    with k.loop_while(lambda: at >= 0):
        for column, mask in k.vectors(width, lanes=lanes):
            own = None if is_padded else mask
            total = target.load(column, own, lanes=lanes) + values.load(at * width + column, mask, lanes=lanes)
            target.store(column, total, own)
        at.set(earlier[at.get()].to(i64))


@contextmanager
def _own_places(k: Builder) -> Iterator[Value]:
    count = k.integer("count")
    with k.loop(k.task * _BLOCK, count, k.tasks * _BLOCK) as first, k.loop(first, k.min(first + _BLOCK, count)) as n:
        yield n


def _ahead(k: Builder, n: Value) -> Value:
    """The place that this task comes to some turns after `n`."""
    skipped = k.select((n & (_BLOCK - 1)) + _AHEAD < _BLOCK, 0, (k.tasks - 1) * _BLOCK)
    return k.min(n + _AHEAD + skipped, k.integer("count") - 1)


def _fits(index: Buffer, values: Buffer) -> bool:
    return values.dtype in _FLOATS and bool(0 < index.size < 1 << 29)


@kernel
def sum_rows(k: Builder, element: Type) -> None:
    width, lanes = k.integer("width"), k.lanes_of(element)
    with _own_places(k) as n:
        target = k.pointer("sums", element) + n * width
        for is_listed in k.branches(k.pointer("heads", i32)[n] >= 0):
            if is_listed:
                _sum_chain(k, n, target, lanes, False)
                continue
            for column, mask in k.vectors(width, lanes=lanes):
                target.store(column, k.zeros(element), mask)


@lowering("sum_rows")
def lower_sum(plan: Context, index: Buffer, values: Buffer) -> tuple[Buffer, Buffer] | None:
    if not _fits(index, values):
        return None
    chains, sums = _linked(plan, index, values), plan.empty(values.dims, values.dtype)
    plan.launch(sum_rows(values.element), plan.tasks(20 * index.size + values.size // 4), chains, sums=sums)
    return chains["distinct"], sums


@kernel
def step_rows(k: Builder, program: ElementwiseProgram, kinds: tuple[str, ...]) -> None:
    """Runs a program on the `distinct` rows. An input is a "table", the "sum" of a row's chain, or one "number"."""
    lanes, types = lanes_of(program, k.isa), elements(program.inputs + program.output_dtypes)
    inputs = [k.pointer(f"input{n}", element) for n, element in enumerate(types[: len(kinds)])]
    outputs = [k.pointer(f"output{n}", element) for n, element in enumerate(types[len(kinds) :])]
    distinct, (width, height) = k.pointer("distinct", i64), k.integers("width height")
    total = inputs[kinds.index("sum")] + k.thread * k.integer("sum_stride")
    steady = {n: inputs[n].broadcast(0, lanes) for n, kind in enumerate(kinds) if kind == "number"}
    extend(k, program, steady, lanes)
    with _own_places(k) as n:
        row = distinct[n]
        with k.when((row >= 0) & (row < height)):
            coming = distinct[_ahead(k, n)] * width
            for out in outputs:
                out.prefetch(coming, write=True)
                out.prefetch(coming + width - 1, write=True)
            _sum_chain(k, n, total, lanes, True)
            for column, mask in k.vectors(width, lanes=lanes):
                values = steady | {kinds.index("sum"): total.load(column, lanes=lanes)}
                for at in [at for at, kind in enumerate(kinds) if kind == "table"]:
                    values[at] = inputs[at].load(row * width + column, mask, lanes=lanes)
                extend(k, program, values, lanes)
                for out, number in zip(outputs, program.outputs):
                    out.store(row * width + column, values[number], mask)


@lowering("step_rows")
def lower_step(
    plan: Context, rate: Buffer, index: Buffer, values: Buffer, *members: Buffer, step: Any, **attrs: Any
) -> tuple[Buffer, ...] | None:
    group = [x._replace(dims=(2, 2)) if x.ndim == 2 else x for x in (*members, values)]
    if not _fits(index, values) or (graph := formula(step, rate, group, attrs)) is None:
        return None
    tables = [at for at, member in enumerate(members) if member.ndim == 2]
    counters = [at for at in range(len(members)) if at not in tables]
    results = {at: overwritable_copy(plan, members[at], None) for at in tables}
    total = plan.thread_scratch(round_up(values.dims[1], plan.isa.lanes), values.dtype)
    given = dict(zip(graph.inputs, [rate, *(results.get(at, x) for at, x in enumerate(members)), total]))
    outputs = [graph.outputs[at] for at in tables]
    program, inputs = program_of(needed_nodes(graph.nodes, outputs), outputs)
    kinds = ["sum" if x is graph.inputs[-1] else "table" if x.spec.ndim == 2 else "number" for x in inputs]
    buffers = {f"input{n}": given.get(x) or plan.constant(x.constant) for n, x in enumerate(inputs)}  # type: ignore[arg-type]
    buffers |= {f"output{n}": results[at] for n, at in enumerate(tables)}
    plan.launch(
        step_rows(program, tuple(kinds)),
        plan.tasks(len(tables) * (20 * index.size + values.size // 4)),
        buffers | _linked(plan, index, values),
        label=f"{step.name} (rows)",
        traffic=(1 + 2 * len(tables)) * values.nbytes,
        sum_stride=total.strides[0],
        height=members[0].dims[0],
    )
    if counters:
        results.update(zip(counters, *launch_updates(plan, step.name, graph, counters, [[rate, *members, values]])))
    return tuple([results[at] for at in range(len(members))])
