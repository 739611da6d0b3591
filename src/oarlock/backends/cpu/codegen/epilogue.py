"""Elementwise work that a heavier kernel applies to its results while they are still in registers."""

from __future__ import annotations

from typing import NamedTuple

from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.operations import elements, evaluate
from oarlock.backends.cpu.codegen.values import Value, u32
from oarlock.compiler.programs import ElementwiseProgram

SCALAR, CHANNEL, FULL, POSITION = "scalar", "channel", "full", "position"


class EpilogueCode(NamedTuple):
    """A kernel's parameter, from `Epilogue.attach`.

    The program's first input is the kernel's result, and `kinds` says how each further one varies. Its first output is
    for the kernel to store; the others go to arrays of their own, laid out like the kernel's.
    """

    program: ElementwiseProgram | None = None
    kinds: tuple[str, ...] = ()

    @property
    def is_empty(self) -> bool:
        return self.program is None

    def apply(
        self, k: Builder, value: Value, offset: Value | int, channel: Value | int, mask: Value | None = None
    ) -> Value:
        """What to store in place of `value`, whose lanes are consecutive channels (or which is one scalar).

        `offset` counts elements from the start of the output, and `channel` is that of the first lane.
        """
        if self.program is None:
            return value
        lanes, inputs = value.type.lanes, [value]
        for number, (kind, element) in enumerate(zip(self.kinds, elements(self.program.inputs[1:]))):
            if kind == POSITION:
                inputs.append(k.iota(u32, lanes) + k.value(offset).to(u32))
                continue
            source = k.pointer(f"epilogue_input{number}", element)
            if kind == SCALAR:
                inputs.append(source.broadcast(0, lanes))
            else:
                inputs.append(source.load(channel if kind == CHANNEL else offset, mask, lanes=lanes))
        result, *others = evaluate(k, self.program, inputs, lanes)
        for number, other in enumerate(others):
            k.pointer(f"epilogue_output{number}", other.type.scalar).store(offset, other, mask)
        return result
