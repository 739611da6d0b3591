"""Tapes: a trace's guards and expressions as a flat list of integer instructions, which can be stored."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from oarlock.core.symbolic.integers import CHECK, FUNCTIONS, Integer, SizeTrace, SymInt, mapped

_FIELD = re.compile(r"\{(\d+)\}")


class Register(int):
    """Stands for the value that a tape leaves at this place."""

    __slots__ = ()


class Tape:
    """A list of integer instructions that checks guards and computes sizes.

    The registers begin with the trace's inputs. An instruction is an operation, its target, and two operands.
    """

    def __init__(self, input_count: int) -> None:
        self.input_count = input_count
        self.registers = [0] * input_count  # as they are at the start
        self.instructions: list[tuple[int, int, int, int]] = []

    def run(self, inputs: Sequence[int]) -> list[int] | None:
        """The registers, or None if a guard fails."""
        registers = [*inputs, *self.registers[self.input_count :]]
        try:
            for operation, target, a, b in self.instructions:
                registers[target] = FUNCTIONS[operation](registers[a], registers[b])
        except ArithmeticError:
            return None
        return registers


class TapeWriter:
    """Writes a trace's guards, and then the expressions that are asked for."""

    def __init__(self, trace: SizeTrace) -> None:
        trace.is_closed = True
        self.trace, self.tape = trace, Tape(len(trace.inputs))
        self._places: dict[Any, int] = {x: x.number for x in trace.inputs}
        for guard in trace.guards:
            place = self._place(guard)
            self.tape.instructions.append((CHECK, place, place, self._place(guard.value)))

    def _place(self, x: Integer) -> int:
        places, tape, pending = self._places, self.tape, [x]
        while pending:  # a chain of offsets can be too long for recursion
            top = pending[-1]
            if top in places:
                pending.pop()
            elif top.__class__ is int:
                places[top] = len(tape.registers)
                tape.registers.append(top)
            elif top.a in places and top.b in places:
                places[top] = len(tape.registers)
                tape.registers.append(0)
                tape.instructions.append((top.operation, places[top], places[top.a], places[top.b]))
            else:
                pending += (top.a, top.b)
        return places[x]

    def operand(self, x: SymInt) -> int:
        return x.value if x.low == x.high else Register(self._place(x))

    def operands(self, thing: Any) -> Any:
        """`thing` with a `Register` for each integer in it that varies."""
        return mapped(thing, self.operand)

    def text(self, label: str) -> str:
        """A label in which sizes were formatted, for `filled_text`."""
        return _FIELD.sub(lambda field: f"{{{self._place(self.trace.nodes[int(field[1])])}}}", label)


def filled(thing: Any, registers: Sequence[int]) -> Any:
    """`thing` with the value of each `Register` in it."""
    return mapped(thing, registers.__getitem__, Register)


def filled_text(label: str, registers: Sequence[int]) -> str:
    return _FIELD.sub(lambda field: str(registers[int(field[1])]), label)
