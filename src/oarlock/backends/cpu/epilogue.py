"""Epilogues: elementwise programs that a heavier kernel applies to its results before it stores them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from oarlock.backends.cpu.buffers import Buffer, pixel_pitch
from oarlock.backends.cpu.codegen.epilogue import CHANNEL, FULL, POSITION, SCALAR, SLICE, EpilogueCode, slice_arguments
from oarlock.compiler.programs import ElementwiseProgram, Operation
from oarlock.core import dtypes
from oarlock.core.strides import channels_last

if TYPE_CHECKING:
    from oarlock.backends.cpu.lowering import Context

# Given an output's number, its dense buffer and the order of its axes: a slice of a larger array to use instead.
Home = Callable[[int, Buffer, Sequence[int]], Buffer | None]
OWN = -1  # the number of the node's own first output, beside those of its epilogue


class FusedOutput(NamedTuple):
    """A kernel's dense output, with the epilogue that each element must pass through once, just before it is stored.

    A lowering returns this in the place of its first output, which tells the planner that the epilogue has been done.
    """

    buffer: Buffer
    code: EpilogueCode = EpilogueCode()  # the kernel's parameter
    operands: Mapping[str, Any] = {}  # the further arguments that the code reads and writes
    results: Sequence[Buffer] | None = None  # the outputs of the program that was offered, if it was taken
    label: str = ""

    @property
    def stored(self) -> Buffer:
        """Where the output really is: `buffer`, or a slice of a larger array."""
        return self.operands.get("out", self.buffer)  # type: ignore[no-any-return]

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
    home: Home | None = None

    def attach(
        self,
        plan: Context,
        out: Buffer,
        axis: int,
        bias: Buffer | None = None,
        repeats: int = 1,
        slices: bool = False,
        converts: bool = False,
    ) -> FusedOutput:
        """Fuses the program, if its operands allow that, into the kernel that fills `out`.

        `out` is dense, with the node's own dims. `axis` is the one that the kernel counts as its channels: the
        innermost in memory, or one of size one. `bias`, a vector along it, is added first. A kernel that counts the
        channels of several pixels in a row gives their number as `repeats`. One that makes a channels-last image
        through `EpilogueCode.store` allows `slices` of wider images, as operands and in the place of `out`. One that
        stores that way and never looks at the buffer's type `converts`: `out` may give way to one of another type.
        """
        program, results, others, own = self.program, None, [], dtypes.from_numpy(out.dtype)
        operands, main = self._classified(plan, out, axis % out.ndim, slices), OWN
        if program is None or operands is None:
            program, operands = None, []
        else:
            results = [plan.empty(out.dims, dtype.numpy, out.order) for dtype in program.output_dtypes]
            if self.keeps_input or not (converts or own in program.output_dtypes):
                program, others = program._replace(outputs=(0, *program.outputs)), results
            else:
                main = program.output_dtypes.index(own) if own in program.output_dtypes else 0
                out = out if own in program.output_dtypes else results[main]
                numbers = list(program.outputs)
                program = program._replace(outputs=(numbers.pop(main), *numbers))
                results[main], others = out, results[:main] + results[main + 1 :]
        if bias is not None:
            program = _with_bias(program or ElementwiseProgram.identity(own))
            operands.insert(0, (CHANNEL, plan.arrange(bias)))
        arguments: dict[str, Any] = {f"epilogue_output{number}": other for number, other in enumerate(others)}
        home = self.home(main, out, channels_last(out.ndim)) if slices and self.home else None
        if home is not None and (pitch := pixel_pitch(home)):
            arguments |= {"out": home, **slice_arguments("out", int(out.dims[1]), pitch)}
            if results and main != OWN:
                results[main] = home
        for number, (kind, operand) in enumerate(operands):
            if kind == SLICE:
                arguments |= slice_arguments(f"epilogue_input{number}", int(out.dims[1]), pixel_pitch(operand))
            if kind == CHANNEL and repeats > 1:
                operand = plan.arrange(operand.view((repeats, out.dims[axis]), (0, 1)))
            if kind != POSITION:
                arguments[f"epilogue_input{number}"] = operand
        code = EpilogueCode(program, tuple([kind for kind, _ in operands]), "out" in arguments)
        return FusedOutput(out, code, arguments, results, self.label if results else "")

    def _classified(self, plan: Context, out: Buffer, axis: int, slices: bool) -> list[tuple[str, Buffer]] | None:
        """The operands, each with how it varies over `out`, or None if the program had better run by itself."""
        operands = [operand.broadcast(out.dims) for operand in self.operands]
        kinds = [kind for operand in operands if (kind := _kind(operand, out, axis, slices))]
        if len(kinds) < len(operands):
            return None
        return [(kind, plan.arrange(x, out.order) if kind == FULL else x) for kind, x in zip(kinds, operands)]


def _kind(operand: Buffer, out: Buffer, axis: int, slices: bool) -> str | None:
    if operand.is_virtual:
        return POSITION if operand.matches(out) else None
    varying = [at for at, (dim, stride) in enumerate(zip(operand.dims, operand.strides)) if stride and dim != 1]
    if not varying:
        return SCALAR
    if varying == [axis] and operand.strides[axis] == 1:
        return CHANNEL
    # What lies across the output has to be transposed first in any case. A mere slice would be copied for nothing.
    is_full = len(varying) == out.ndim - out.dims.count(1)
    if operand.matches(out) or (is_full and operand.strides[axis] != 1):
        return FULL
    return SLICE if slices and is_full and pixel_pitch(operand) else None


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
