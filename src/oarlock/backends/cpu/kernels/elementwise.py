"""One pass over memory for a whole program of elementwise operations, with any strides and broadcasting."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.nests import locate, nest_table
from oarlock.backends.cpu.codegen.operations import cycles_of, elements, evaluate, lanes_of
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, i64, u8, u32
from oarlock.backends.cpu.schedule import Schedule
from oarlock.compiler.programs import ElementwiseProgram
from oarlock.core.strides import collapse
from oarlock.core.symbolic.integers import maximum, minimum, select

# How an operand moves along the innermost loop. A fixed one is the same element in every loop.
FIXED, REPEATED, CONTIGUOUS, STRIDED, POSITION = "f", "r", "c", "s", "p"


def access_modes(operands: Sequence[Buffer], strides: Sequence[Sequence[int]]) -> str:
    """The mode of each operand, from its strides along the loops."""
    modes = [CONTIGUOUS if own[-1] == 1 else STRIDED if own[-1] else REPEATED if any(own) else FIXED for own in strides]
    return "".join([POSITION if operand.is_virtual else mode for operand, mode in zip(operands, modes)])


def operand_pointers(k: Builder, elements: Sequence[Type], modes: str) -> list[Pointer]:
    """A position is the address of a byte, counted from zero."""
    return [k.pointer(f"operand{n}", u8 if modes[n] == POSITION else element) for n, element in enumerate(elements)]


class Row:
    """One operand along the innermost loop."""

    def __init__(self, start: Pointer, mode: str, stride: str, lanes: int) -> None:
        k = start.k
        self.start, self.mode, self.lanes = start, mode, lanes
        if mode in (STRIDED, POSITION):
            self.stride = k.integer(stride)
            self.offsets = k.iota(i64, lanes) * self.stride
        elif mode != CONTIGUOUS:
            self.repeated = start.broadcast(0, lanes)

    def load(self, index: Value, mask: Value | None) -> Value:
        if self.mode == POSITION:
            return self.offsets.to(u32) + (self.start + index * self.stride).address.to(u32)
        if self.mode == STRIDED:
            return (self.start + index * self.stride).gather(self.offsets, mask)
        return self.start.load(index, mask, lanes=self.lanes) if self.mode == CONTIGUOUS else self.repeated

    def store(self, index: Value, value: Value, mask: Value | None) -> None:
        if self.mode == STRIDED:
            (self.start + index * self.stride).scatter(self.offsets, value, mask)
        else:
            self.start.store(index, value, mask)


@kernel
def elementwise(k: Builder, program: ElementwiseProgram, modes: str) -> None:
    """The loops are: a nest of any depth, rows, columns. Tasks split the first two together, and then the columns."""
    lanes = lanes_of(program, k.isa)
    starts = operand_pointers(k, elements(program.inputs + program.output_dtypes), modes)
    if len(starts) == 2 and not program.operations:
        with k.when(starts[0].address == starts[1].address):  # a copy that was given its source's memory
            k.leave()
    moving = [n for n, mode in enumerate(modes) if mode != FIXED]
    columns, rows, all_rows, column_parts = k.integers("columns rows all_rows column_parts")
    row_part, column_part = divmod(k.task, column_parts)
    row_parts, groups = k.tasks // column_parts, k.ceil_div(columns, k.lanes)
    first_column = groups * column_part // column_parts * k.lanes
    last_column = k.min(groups * (column_part + 1) // column_parts * k.lanes, columns)
    position, end = k.variable(all_rows * row_part // row_parts), all_rows * (row_part + 1) // row_parts
    with k.loop_while(lambda: position < end):
        outer, first_row = divmod(position, rows)
        count = k.min(rows - first_row, end - position)
        offsets = dict(zip(moving, locate(k.table("nest"), outer, len(moving))))
        with k.loop(first_row, first_row + count) as row:
            here = [
                start + offsets[n] + row * k.integer(f"row_stride{n}") if n in offsets else start
                for n, start in enumerate(starts)
            ]
            operands = [Row(start, modes[n], f"stride{n}", lanes) for n, start in enumerate(here)]
            inputs, outputs = operands[: len(program.inputs)], operands[len(program.inputs) :]
            for column, mask in k.vectors(first_column, last_column, lanes=lanes):
                results = evaluate(k, program, [operand.load(column, mask) for operand in inputs], lanes)
                for output, result in zip(outputs, results):
                    output.store(column, result, mask)
        position += count


def run_program(
    plan: Schedule, program: ElementwiseProgram, inputs: Sequence[Buffer], outputs: Sequence[Buffer], label: str = ""
) -> None:
    """Add the step that fills `outputs`, which have equal dims, from `inputs`, which broadcast to them."""
    dims = outputs[0].dims
    size = prod(dims)
    if not size:
        return
    operands = [*[buffer.broadcast(dims) for buffer in inputs], *outputs]
    lengths, strides = collapse(dims, [buffer.strides for buffer in operands], outputs[0].order)
    if not lengths:
        lengths, strides = [1], [[0]] * len(inputs) + [[1]] * len(outputs)
    if len(lengths) == 1:
        lengths, strides = [1, *lengths], [[0, *own] for own in strides]
    modes = access_modes(operands, strides)
    columns = lengths[-1]
    all_rows = size // columns
    cycles = (size // plan.isa.lanes + all_rows) * (cycles_of(program) + 3 * len(modes) + 24 * modes.count(STRIDED))
    tasks = plan.tasks(cycles)
    column_parts = select((all_rows < 4 * tasks) & (columns >= 64 * tasks), tasks, 1)
    arguments: dict[str, object] = {}
    for n, (buffer, own) in enumerate(zip(operands, strides)):
        arguments[f"operand{n}"], arguments[f"row_stride{n}"], arguments[f"stride{n}"] = buffer, own[-2], own[-1]
    plan.launch(
        elementwise(program, modes),
        maximum(column_parts, minimum(tasks, all_rows)),
        arguments,
        label=label or "elementwise",
        flops=size * len(program.operations),
        columns=columns,
        rows=lengths[-2],
        all_rows=all_rows,
        column_parts=column_parts,
        nest=nest_table(lengths[:-2], [own for own, mode in zip(strides, modes) if mode != FIXED]),
    )
