"""Epilogues: elementwise programs that a heavier kernel applies to its results before it stores them."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.epilogue import CHANNEL, FULL, POSITION, SCALAR, EpilogueCode
from oarlock.compiler.programs import ElementwiseProgram, Operation
from oarlock.core import dtypes

if TYPE_CHECKING:
    from oarlock.backends.cpu.lowering import Context


class FusedOutput(NamedTuple):
    """A kernel's dense output, with the epilogue that each element must pass through once, just before it is stored.

    A lowering returns this in the place of its first output, which tells the planner that the epilogue has been done.
    """

    buffer: Buffer
    code: EpilogueCode = EpilogueCode()  # the kernel's parameter
    operands: Mapping[str, Buffer] = {}  # the further arguments that the code reads and writes
    results: Sequence[Buffer] | None = None  # the outputs of the program that was offered, if it was taken
    label: str = ""

    @property
    def arguments(self) -> dict[str, Any]:
        """For `launch`."""
        return {"out": self.buffer, "fused": self.label, **self.operands}


class Epilogue(NamedTuple):
    """The program that follows a node, offered to its lowering. Its first input is the node's first output."""

    program: ElementwiseProgram | None = None
    operands: Sequence[Buffer] = ()  # the other inputs, which broadcast to that output
    keeps_input: bool = False  # something else reads that output too
    label: str = ""

    def attach(
        self, plan: Context, out: Buffer, axis: int, bias: Buffer | None = None, repeats: int = 1
    ) -> FusedOutput:
        """Fuses the program, if its operands allow that, into the kernel that fills `out`.

        `out` is dense, with the node's own dims. `axis` is the one that the kernel counts as its channels: the
        innermost in memory, or one of size one. `bias`, a vector along it, is added first. A kernel that counts the
        channels of several pixels in a row gives their number as `repeats`.
        """
        program, results, others, own = self.program, None, [], dtypes.from_numpy(out.dtype)
        operands = self._classified(plan, out, axis % out.ndim)
        if program is None or operands is None:
            program, operands = None, []
        else:
            results = [plan.empty(out.dims, dtype.numpy, out.order) for dtype in program.output_dtypes]
            if self.keeps_input or own not in program.output_dtypes:
                program, others = program._replace(outputs=(0, *program.outputs)), results
            else:
                main = program.output_dtypes.index(own)
                numbers = list(program.outputs)
                program = program._replace(outputs=(numbers.pop(main), *numbers))
                results[main], others = out, results[:main] + results[main + 1 :]
        if bias is not None:
            program = _with_bias(program or ElementwiseProgram.identity(own))
            operands.insert(0, (CHANNEL, plan.arrange(bias)))
        arguments = {f"epilogue_output{number}": other for number, other in enumerate(others)}
        for number, (kind, operand) in enumerate(operands):
            if kind == CHANNEL and repeats > 1:
                operand = plan.arrange(operand.view((repeats, out.dims[axis]), (0, 1)))
            if kind != POSITION:
                arguments[f"epilogue_input{number}"] = operand
        code = EpilogueCode(program, tuple([kind for kind, _ in operands]))
        return FusedOutput(out, code, arguments, results, self.label if results else "")

    def _classified(self, plan: Context, out: Buffer, axis: int) -> list[tuple[str, Buffer]] | None:
        """The operands, each with how it varies over `out`, or None if the program had better run by itself."""
        operands = [operand.broadcast(out.dims) for operand in self.operands]
        kinds = [kind for operand in operands if (kind := _kind(operand, out, axis))]
        if len(kinds) < len(operands):
            return None
        return [(kind, plan.arrange(x, out.order) if kind == FULL else x) for kind, x in zip(kinds, operands)]


def _kind(operand: Buffer, out: Buffer, axis: int) -> str | None:
    if operand.is_virtual:
        return POSITION if operand.matches(out) else None
    varying = [at for at, (dim, stride) in enumerate(zip(operand.dims, operand.strides)) if stride and dim != 1]
    if not varying:
        return SCALAR
    if varying == [axis] and operand.strides[axis] == 1:
        return CHANNEL
    # What lies across the output has to be transposed first in any case. A mere slice would be copied for nothing.
    is_full = len(varying) == out.ndim - out.dims.count(1)
    return FULL if operand.matches(out) or (is_full and operand.strides[axis] != 1) else None


@functools.lru_cache(maxsize=1024)
def _with_bias(program: ElementwiseProgram) -> ElementwiseProgram:
    """`program` with a new second input, which is added to the first before anything else."""
    count = len(program.inputs)

    def moved(number: int) -> int:
        return count + 1 if number == 0 else number + 1 if number < count else number + 2

    dtype = program.inputs[0]
    operations = [op._replace(operands=tuple(map(moved, op.operands))) for op in program.operations]
    addition = Operation("add", (0, 1), dtype)
    return ElementwiseProgram((dtype, *program.inputs), (addition, *operations), tuple(map(moved, program.outputs)))
