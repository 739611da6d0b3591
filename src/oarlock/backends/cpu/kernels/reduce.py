"""Reductions over any axes, of values that an elementwise program computes on the way.

Sums add a few hundred terms in their own type and then go on in float64. The order depends only on the plan.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from math import prod
from typing import Any

import numpy as np

from oarlock.backends.cpu.buffers import Buffer, memory_order
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.nests import locate, nest_table
from oarlock.backends.cpu.codegen.operations import cycles_of, elements, evaluate, lanes_of
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, f64
from oarlock.backends.cpu.kernels.elementwise import CONTIGUOUS, Row, access_modes, operand_pointers
from oarlock.backends.cpu.schedule import Schedule
from oarlock.compiler.fusion import REDUCTIONS
from oarlock.compiler.programs import ElementwiseProgram
from oarlock.core import dtypes
from oarlock.core.strides import collapse
from oarlock.core.symbolic.integers import Integer, ceil_div, minimum

_RUN = 1024  # elements of a row that are folded before the total is touched; also the width of a block of columns
_ROWS = 16  # rows that are folded in registers


class _Fold:
    """The pieces that both kernels share."""

    def __init__(self, k: Builder, program: ElementwiseProgram, modes: str, how: str, result: Type) -> None:
        self.k, self.program, self.modes, self.how, self.result = k, program, modes, how, result
        self.lanes = lanes_of(program, k.isa)
        self.element = elements(program.output_dtypes)[0]
        self.total_type = f64 if how == "sum" and self.element.kind == "f" else self.element
        self.starts = operand_pointers(k, elements(program.inputs), modes)
        ways: dict[str, Callable[[Value, Value], Value]] = {"largest": k.maximum, "smallest": k.minimum}
        self.combine = {"sum": lambda a, b: a + b, "product": lambda a, b: a * b, **ways}[how]

    def identity(self, element: Type) -> Value:
        if element.kind == "f":
            low, high = -math.inf, math.inf
        else:
            low = -(1 << element.bits - 1) if element.kind == "i" else 0
            high = low + (1 << element.bits) - 1
        number = {"sum": 0, "product": 1, "largest": low, "smallest": high}[self.how]
        return self.k.full(number, element, self.lanes)

    def moved(self, starts: Sequence[Pointer], table: str, index: Value) -> list[Pointer]:
        return [start + offset for start, offset in zip(starts, locate(self.k.table(table), index, len(starts)))]

    def rows(self, starts: Sequence[Pointer]) -> list[Row]:
        return [Row(start, self.modes[n], f"stride{n}", self.lanes) for n, start in enumerate(starts)]

    def value(self, rows: Sequence[Row], column: Value, mask: Value | None) -> Value:
        return evaluate(self.k, self.program, [row.load(column, mask) for row in rows], self.lanes)[0]

    def part(self, count: Value) -> tuple[Value, Value, Value]:
        """This task's part of the reduced loops: its number, start and stop."""
        parts = self.k.integer("parts")
        part = self.k.task % parts
        return part, count * part // parts, count * (part + 1) // parts

    def outputs(self, count: Value) -> tuple[Value, Value]:
        """This task's start and stop among the kept loops."""
        parts = self.k.integer("parts")
        group, groups = self.k.task // parts, self.k.tasks // parts
        return count * group // groups, count * (group + 1) // groups

    def store(self, offset: Value, total: Value, mask: Value | None = None) -> None:
        if self.how == "sum" and total.type.kind == "f":
            total = total / self.k.integer("divisor").to(f64)
        self.k.pointer("out", self.result).store(offset, total.to(self.result), mask)


@kernel
def reduce_rows(k: Builder, program: ElementwiseProgram, modes: str, how: str, result: Type) -> None:
    """For when the innermost loop is reduced."""
    fold = _Fold(k, program, modes, how, result)
    columns, kept = k.integers("columns kept")
    runs = k.ceil_div(columns, _RUN)
    part, first, last = fold.part(k.integer("reduced") * runs)
    with k.loop(*fold.outputs(kept)) as place:
        starts = fold.moved(fold.starts, "kept_nest", place)
        total = k.variable(fold.identity(fold.total_type))
        with k.loop(first, last) as unit:
            outer, run = divmod(unit, runs)
            rows = fold.rows(fold.moved(starts, "reduced_nest", outer))
            partial = k.variable(fold.identity(fold.element))
            for column, mask in k.vectors(run * _RUN, k.min(run * _RUN + _RUN, columns), lanes=fold.lanes):
                combined = fold.combine(partial, fold.value(rows, column, mask))
                partial.set(combined if mask is None else k.select(mask, combined, partial))
            total.set(fold.combine(total, partial.to(fold.total_type)))
        fold.store(part * kept + place, k.reduce(total.get(), fold.combine))


@kernel
def reduce_columns(k: Builder, program: ElementwiseProgram, modes: str, how: str, result: Type) -> None:
    """For when the innermost loop is kept."""
    fold = _Fold(k, program, modes, how, result)
    columns, rows, kept, width = k.integers("columns rows kept width")
    blocks, runs = k.ceil_div(columns, width), k.ceil_div(rows, _ROWS)
    part, first, last = fold.part(k.integer("reduced") * runs)
    totals = k.stack(_RUN, fold.total_type)
    with k.loop(*fold.outputs(kept * blocks)) as place:
        outer_place, block = divmod(place, blocks)
        starts = fold.moved(fold.starts, "kept_nest", outer_place)
        left = block * width
        count = k.min(width, columns - left)
        with k.loop(0, count, fold.lanes) as column:
            totals.store(column, fold.identity(fold.total_type))
        with k.loop(first, last) as unit:
            outer, run = divmod(unit, runs)
            here = fold.moved(starts, "reduced_nest", outer)
            for column, mask in k.vectors(count, lanes=fold.lanes):
                partial = k.variable(fold.identity(fold.element))
                with k.loop(run * _ROWS, k.min(run * _ROWS + _ROWS, rows)) as row:
                    operands = fold.rows([start + row * k.integer(f"row_stride{n}") for n, start in enumerate(here)])
                    partial.set(fold.combine(partial, fold.value(operands, left + column, mask)))
                totals.store(column, fold.combine(totals.load(column, lanes=fold.lanes), partial.to(fold.total_type)))
        with k.loop(0, count, fold.lanes) as column:
            offset = (part * kept + outer_place) * columns + left + column
            fold.store(offset, totals.load(column, lanes=fold.lanes), k.mask(count - column, fold.lanes))


def run_reduction(
    plan: Schedule,
    name: str,
    program: ElementwiseProgram,
    inputs: Sequence[Buffer],
    dims: tuple[int, ...],
    axes: Sequence[int],
    label: str = "",
) -> Buffer:
    """Reduce the program's one output, over `inputs` broadcast to `dims`, which hold elements. `axes` keep size one."""
    inputs = [buffer.broadcast(dims) for buffer in inputs]
    order, how, dtype = memory_order(dims, inputs), REDUCTIONS[name], program.output_dtypes[0].numpy
    out = plan.empty([1 if axis in axes else dim for axis, dim in enumerate(dims)], dtype, order)
    divisor = prod([dims[axis] for axis in axes]) if name == "reduce_mean" else 1
    _fold(plan, how, program, inputs, axes, order, out, divisor, label or name)
    return out


def _fold(
    plan: Schedule,
    how: str,
    program: ElementwiseProgram,
    inputs: Sequence[Buffer],
    axes: Sequence[int],
    order: Sequence[int],
    out: Buffer,
    divisor: Integer,
    label: str,
) -> None:
    """Add the step that fills `out`. Where that has too few elements for the threads, they share the reduced loops."""
    dims, strides = inputs[0].dims, [buffer.strides for buffer in inputs]
    kept, kept_strides = collapse(dims, strides, [axis for axis in order if axis not in axes])
    reduced, reduced_strides = collapse(dims, strides, [axis for axis in order if axis in axes])
    if not reduced:
        reduced, reduced_strides = [1], [[0] for _ in inputs]
    innermost = next((axis for axis in reversed(order) if dims[axis] != 1), None)
    by_rows = innermost is None or innermost in axes
    inner = [own.pop() for own in (reduced_strides if by_rows else kept_strides)]
    columns = (reduced if by_rows else kept).pop()
    rows = 1 if by_rows else reduced.pop()
    arguments: dict[str, Any] = {}
    for n, buffer in enumerate(inputs):
        arguments[f"operand{n}"], arguments[f"stride{n}"] = buffer, inner[n]
        arguments[f"row_stride{n}"] = 0 if by_rows else reduced_strides[n].pop()
    size = prod(dims)
    tasks = plan.tasks((size // plan.isa.lanes) * (cycles_of(program) + 3 * len(inputs)) + size // columns * 20)
    places = prod(kept) * (1 if by_rows else ceil_div(columns, _RUN))
    units = prod(reduced) * (ceil_div(columns, _RUN) if by_rows else ceil_div(rows, _ROWS))
    modes = access_modes(inputs, [[1, stride] for stride in inner])
    arguments.update(columns=columns, rows=rows, width=_RUN, kept=prod(kept), reduced=prod(reduced))
    arguments.update(kept_nest=nest_table(kept, kept_strides), reduced_nest=nest_table(reduced, reduced_strides))
    arguments.update(label=label, flops=size * (1 + len(program.operations)))
    generator = reduce_rows if by_rows else reduce_columns
    for splits in plan.branches((places < 2 * tasks) & (units > places) & (tasks > 1)):
        if not splits:
            code = generator(program, modes, how, out.element)
            plan.launch(code, minimum(tasks, places), arguments | {"divisor": divisor}, out=out, parts=1)
            continue
        parts, is_wide = minimum(tasks, units), how == "sum" and out.dtype.kind == "f"
        partials = plan.empty((parts, out.size), np.float64 if is_wide else out.dtype)
        code = generator(program, modes, how, partials.element)
        plan.launch(code, parts, arguments | {"divisor": 1}, out=partials, parts=parts)
        _fold_parts(plan, how, partials, out, divisor, f"{label} (parts)")


def _fold_parts(plan: Schedule, how: str, partials: Buffer, out: Buffer, divisor: Integer, label: str) -> None:
    """Add the step that folds the rows of `partials` into `out`."""
    (parts, columns), width = partials.dims, 64
    code = reduce_columns(ElementwiseProgram.identity(dtypes.from_numpy(partials.dtype)), CONTIGUOUS, how, out.element)
    tasks = plan.tasks(partials.size // 4, ceil_div(columns, width))
    loops = {"rows": parts, "columns": columns, "row_stride0": columns, "width": width, "kept": 1, "reduced": 1}
    nests = {"kept_nest": nest_table([], [[]]), "reduced_nest": nest_table([], [[]]), "divisor": divisor}
    plan.launch(code, tasks, nests, label=label, operand0=partials, out=out, parts=1, **loops)
