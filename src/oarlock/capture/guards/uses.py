"""Finds in a function's bytecode which globals, closure variables and attributes it reads, and how much of each.

A pattern that is not recognised counts as a read of the whole value, which can only cost a trace.
"""

from __future__ import annotations

import dataclasses
import dis
import functools
import types
from collections.abc import Sequence
from typing import Any, NamedTuple

_ADDERS = {"append", "appendleft", "extend", "add", "update", "clear"}  # methods that tell nothing of their container
_CONSTANTS = ("LOAD_CONST", "LOAD_SMALL_INT")
_OPERANDS = (*_CONSTANTS, "LOAD_FAST", "LOAD_DEREF", "LOAD_GLOBAL")
_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR")
_PADDING = ("EXTENDED_ARG", "NOP", "PUSH_NULL")


class Use(NamedTuple):
    """The value is indexed by the constants in `path`. Unless `deep`, the result is only written to."""

    path: tuple[Any, ...] = ()
    deep: bool = True


WHOLE = Use()


@dataclasses.dataclass
class Uses:
    """By name. A name that only `+=` and its like touch is among the `counters`, and has no use."""

    variables: dict[str, set[Use]] = dataclasses.field(default_factory=dict)
    attributes: dict[str, set[Use]] = dataclasses.field(default_factory=dict)
    foreign: set[str] = dataclasses.field(default_factory=set)  # the attributes of other objects than `self`
    counters: set[str] = dataclasses.field(default_factory=set)
    strings: set[str] = dataclasses.field(default_factory=set)


def _is_subscript(step: dis.Instruction) -> bool:
    return step.opname == "BINARY_SUBSCR" or (step.opname == "BINARY_OP" and step.argrepr == "[]")


def _use(steps: Sequence[dis.Instruction], at: int) -> Use:
    """What the instructions from `at` on do with the value that has just been loaded."""
    path = []
    while steps[at].opname in _CONSTANTS and isinstance(steps[at].argval, int | str) and _is_subscript(steps[at + 1]):
        path.append(steps[at].argval)
        at += 2
    first = steps[at]
    if first.opname.startswith(_OPERANDS):
        second = steps[at + 1]
        return Use(tuple(path), not (second.opname == "STORE_SUBSCR" or (second.opname, second.arg) == ("COPY", 2)))
    return Use(tuple(path), not (first.opname in _ATTRIBUTES and first.argval in _ADDERS))


def _is_counted(steps: Sequence[dis.Instruction], at: int) -> bool:
    """Whether the load at `at` is that of an augmented assignment."""
    if steps[at].opname in _ATTRIBUTES:
        return (steps[at - 1].opname, steps[at - 1].arg) == ("COPY", 1)
    if len(following := steps[at + 1 : at + 4]) < 3:
        return False
    operand, operation, store = following
    is_update = operand.opname.startswith(_OPERANDS) and operation.opname == "BINARY_OP" and "=" in operation.argrepr
    return is_update and store.opname.startswith("STORE_") and store.argval == steps[at].argval


def _scan(code: types.CodeType, free: set[str], uses: Uses) -> None:
    steps = [step for step in dis.get_instructions(code) if step.opname not in _PADDING]
    for at, step in enumerate(steps):
        is_variable = step.opname in ("LOAD_GLOBAL", "LOAD_NAME") or (
            step.opname == "LOAD_DEREF" and step.argval in free
        )
        if is_variable or step.opname in _ATTRIBUTES:
            found = (uses.variables if is_variable else uses.attributes).setdefault(step.argval, set())
            if not is_variable and not (steps[at - 1].opname.startswith(_OPERANDS) and steps[at - 1].argval == "self"):
                uses.foreign.add(step.argval)
            if _is_counted(steps, at):
                uses.counters.add(step.argval)
            else:
                found.add(_use(steps, at + 1))
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            _scan(constant, free.intersection(constant.co_freevars), uses)
        members = constant if isinstance(constant, tuple | frozenset) else (constant,)
        uses.strings.update(member for member in members if isinstance(member, str) and member.isidentifier())


@functools.lru_cache(maxsize=4096)
def uses_of(code: types.CodeType) -> Uses:
    """Those of the function's own code, and of the functions that are defined in it."""
    uses = Uses()
    _scan(code, set(code.co_freevars), uses)
    return uses
