"""A table's gradient as a list of rows: summing the repeats, and an optimizer's step of those rows alone."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.operations import elements, lanes_of
from oarlock.backends.cpu.codegen.values import Type, i32, i64
from oarlock.backends.cpu.kernels.movement import overwritable_copy
from oarlock.backends.cpu.kernels.optimizers import extend, formula, launch_updates
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.compiler.formulas import program_of
from oarlock.compiler.programs import ElementwiseProgram
from oarlock.ir.graph import needed_nodes

_GOLDEN = 0x61C8864680B583EB  # 2**64 over the golden ratio, negated: its multiples spread any run of ids evenly
_BLOCK = 64  # rows; the tasks take blocks in turn, since the rows that count are all at the front
_AHEAD = 8  # rows that are prefetched, since each lies anywhere in the table
_FLOATS = (np.float32, np.float64)


@kernel
def sum_rows(k: Builder, element: Type) -> None:
    """One task. `places` is a hash table with linear probing, of positions in `distinct`."""
    index, distinct = k.pointers("index distinct", i64)
    values, sums = k.pointers("values sums", element)
    places, lanes = k.pointer("places", i32), k.lanes_of(element)
    count, width, size = k.integers("count width size")
    found = k.variable(0)
    with k.loop(count) as n:
        row = index[n]
        bucket = k.variable(((((row * _GOLDEN) >> 33) & 0x7FFFFFFF) * size) >> 31)

        def is_taken() -> Any:
            place = places[bucket.get()].to(i64)
            return (place >= 0) & (distinct[k.max(place, 0)] != row)

        with k.loop_while(is_taken):
            bucket.set(k.select(bucket + 1 < size, bucket + 1, 0))
        place = places[bucket.get()].to(i64)
        for is_new in k.branches(place < 0):
            target = sums + (found.get() if is_new else place) * width
            for column, mask in k.vectors(width, lanes=lanes):
                value = values.load(n * width + column, mask, lanes=lanes)
                target.store(column, value if is_new else value + target.load(column, mask, lanes=lanes), mask)
            if is_new:
                places[bucket.get()], distinct[found.get()] = found.get().to(i32), row
                found += 1
    with k.loop(found.get(), count) as n:
        distinct[n] = -1
    for at, mask in k.vectors(found * width, count * width, lanes=lanes):
        sums.store(at, k.zeros(element), mask)


@lowering("sum_rows")
def lower_sum(plan: Context, index: Buffer, values: Buffer) -> tuple[Buffer, Buffer] | None:
    if values.dtype not in _FLOATS or not 0 < index.size < 1 << 29:
        return None
    distinct, sums = plan.empty(index.dims, np.int64), plan.empty(values.dims, values.dtype)
    places = plan.fill(plan.empty((3 * index.size,), np.int32), -1)
    sizes = {"count": index.size, "width": values.dims[1], "size": places.size}
    given = {"index": plan.arrange(index), "values": plan.arrange(values)}
    plan.launch(sum_rows(values.element), 1, sizes | given, places=places, distinct=distinct, sums=sums)
    return distinct, sums


@kernel
def step_rows(k: Builder, program: ElementwiseProgram, kinds: tuple[str, ...]) -> None:
    """Runs a program on the rows at `index`. An input is a "table", the "listed" rows, or one "number"."""
    lanes, types = lanes_of(program, k.isa), elements(program.inputs + program.output_dtypes)
    inputs = [k.pointer(f"input{n}", element) for n, element in enumerate(types[: len(kinds)])]
    outputs = [k.pointer(f"output{n}", element) for n, element in enumerate(types[len(kinds) :])]
    index, (count, width, height) = k.pointer("index", i64), k.integers("count width height")
    steady = {n: inputs[n].broadcast(0, lanes) for n, kind in enumerate(kinds) if kind == "number"}
    extend(k, program, steady, lanes)
    with k.loop(k.task * _BLOCK, count, k.tasks * _BLOCK) as first, k.loop(first, k.min(first + _BLOCK, count)) as n:
        row = index[n]
        with k.when((row >= 0) & (row < height)):
            coming = index[k.min(n + _AHEAD, count - 1)] * width
            for out in outputs:
                out.prefetch(coming, write=True)
                out.prefetch(coming + width - 1, write=True)
            for column, mask in k.vectors(width, lanes=lanes):
                places = {"table": row * width + column, "listed": n * width + column}
                loaded = [at for at, kind in enumerate(kinds) if kind in places]
                values = steady | {at: inputs[at].load(places[kinds[at]], mask, lanes=lanes) for at in loaded}
                extend(k, program, values, lanes)
                for out, number in zip(outputs, program.outputs):
                    out.store(places["table"], values[number], mask)


@lowering("step_rows")
def lower_step(
    plan: Context, rate: Buffer, index: Buffer, values: Buffer, *members: Buffer, step: Any, **attrs: Any
) -> tuple[Buffer, ...] | None:
    group = [x._replace(dims=(2, 2)) if x.ndim == 2 else x for x in (*members, values)]
    if values.dtype not in _FLOATS or (graph := formula(step, rate, group, attrs)) is None:
        return None
    tables = [at for at, member in enumerate(members) if member.ndim == 2]
    counters = [at for at in range(len(members)) if at not in tables]
    results = {at: overwritable_copy(plan, members[at], None) for at in tables}
    given = dict(zip(graph.inputs, [rate, *(results.get(at, x) for at, x in enumerate(members)), plan.arrange(values)]))
    outputs = [graph.outputs[at] for at in tables]
    program, inputs = program_of(needed_nodes(graph.nodes, outputs), outputs)
    kinds = ["listed" if x is graph.inputs[-1] else "table" if x.spec.ndim == 2 else "number" for x in inputs]
    buffers = {f"input{n}": given.get(x) or plan.constant(x.constant) for n, x in enumerate(inputs)}  # type: ignore[arg-type]
    buffers |= {f"output{n}": results[at] for n, at in enumerate(tables)}
    plan.launch(
        step_rows(program, tuple(kinds)),
        plan.tasks(len(tables) * (20 * index.size + values.size // 4)),
        buffers,
        label=f"{step.name} (rows)",
        traffic=(1 + 2 * len(tables)) * values.nbytes,
        index=plan.arrange(index),
        count=index.size,
        width=values.dims[1],
        height=members[0].dims[0],
    )
    if counters:
        results.update(zip(counters, *launch_updates(plan, step.name, graph, counters, [[rate, *members, values]])))
    return tuple([results[at] for at in range(len(members))])
