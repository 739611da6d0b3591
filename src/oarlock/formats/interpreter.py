"""Carries out a program's operators by calling the engine's: on data, or into the graph that is being built."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import UnknownSizeError
from oarlock.core.state import state
from oarlock.core.tensor import NoDataError, Tensor
from oarlock.formats import regions
from oarlock.formats.operators import LEGACY, PIR
from oarlock.formats.operators.arguments import known_array
from oarlock.formats.operators.table import read
from oarlock.formats.program import Operator, StoredBlock, StoredProgram
from oarlock.ir.builder import Builder
from oarlock.runtime.extensions.calls import results_of
from oarlock.runtime.extensions.definitions import loaded

Values = dict[str, Any]  # by key: a tensor, a list or an array of them, or None

NEEDS_DATA = (NoDataError, UnknownSizeError)  # what an operator raises if it can run, but not go into a graph
# What operators raise when a file gives them arguments that make no sense.
FAULTS = (ValueError, TypeError, LookupError, ArithmeticError, AttributeError, MemoryError, NotImplementedError)
_STRUCTURAL = frozenset(["if", "while", "pack", "unpack", "custom"])
_MAX_COMPILED_LOOP_DEPTH = 3  # a loop's body is traced several times, so the work is exponential in the depth


class OperatorError(ValueError):
    """One of a model's operators can't be carried out. The message names it."""


def unsupported_operators(program: StoredProgram) -> list[str]:
    """The kinds that have no entry, and the others with each thing that their entry objects to."""
    table, found = LEGACY if program.legacy else PIR, set[str]()
    for operator in program.body.walk():
        if operator.kind in table:
            found.update(f"{operator.kind} {objection}" for objection in table[operator.kind].objections(operator))
        elif operator.kind not in _STRUCTURAL:
            found.add(operator.kind)
    return sorted(found)


def state_keys(program: StoredProgram) -> list[str]:
    """The weights that the program assigns to."""
    table = LEGACY if program.legacy else PIR
    written = {key for each in program.body.walk() if each.kind in table for key in table[each.kind].written(each)}
    written.update(key for each in program.body.walk() if each.kind == "custom" for key in each.writes())
    return [key for key in program.weights if key in written]


class Interpreter:
    def __init__(self, program: StoredProgram) -> None:
        self.program = program
        self.table = LEGACY if program.legacy else PIR

    def run(self, block: StoredBlock, arguments: Sequence[Any], values: Values) -> list[Any]:
        """Carry out a block, which reads and writes `values`, and return its results."""
        if len(arguments) != len(block.arguments):
            raise ValueError(f"a block takes {len(block.arguments)} values, and is given {len(arguments)}")
        values.update(zip(block.arguments, arguments))
        for operator in block.operators:
            self.step(operator, values)
        return [read(values, key) for key in block.results]

    def step(self, operator: Operator, values: Values) -> None:
        """Carry out one operator. If it raises one of `NEEDS_DATA`, `values` are as they were."""
        try:
            if operator.kind in _STRUCTURAL:
                results = getattr(self, f"_{operator.kind}")(operator, values)
                values.update(zip(operator.writes(), results, strict=True))
            else:
                self.table[operator.kind].apply(operator, values, self.program.variables)
        except (*NEEDS_DATA, OperatorError):
            raise
        except FAULTS as error:
            place = f" (which makes {keys[0]!r})" if (keys := operator.writes()) else ""
            raise OperatorError(f"its operator {operator.kind}{place} fails: {error}") from error

    def _pack(self, operator: Operator, values: Values) -> list[Any]:
        return [[read(values, key) for key in operator.reads()]]

    def _unpack(self, operator: Operator, values: Values) -> list[Any]:
        return list(read(values, operator.reads()[0]))

    def _custom(self, operator: Operator, values: Values) -> list[Any]:
        given = [read(values, keys[0]) if keys else None for keys in operator.inputs.values()]
        return results_of(loaded(operator.attrs["name"]), given, operator.attrs["given"])

    def _if(self, operator: Operator, values: Values) -> list[Any]:
        then, otherwise = operator.blocks
        condition = _as_condition(read(values, operator.reads()[0]))
        if (known := known_array(condition)) is not None:
            inner = dict(values) if isinstance(state.recorder, Builder) else values
            results = self.run(then if known else otherwise, (), inner)
            values.update(() if inner is values else inner)
            return results
        changed = _overwritten(operator, values)

        def branch(block: StoredBlock) -> list[Any]:
            inner = dict(values)
            return [*self.run(block, (), inner), *(inner[key] for key in changed)]

        results = _as_region(regions.branch, condition, lambda: branch(then), lambda: branch(otherwise))
        return _split_off(results, changed, values)

    def _while(self, operator: Operator, values: Values) -> list[Any]:
        (body,) = operator.blocks
        condition = _as_condition(read(values, operator.reads()[0]))
        carried = [values.get(key) for key in operator.inputs["1"]]  # a `.pdmodel` may carry what only the body sets
        if not isinstance(state.recorder, Builder):
            while _as_condition(condition).array():
                condition, *carried = self.run(body, carried, values)
            return carried
        if _loop_depth(operator) > _MAX_COMPILED_LOOP_DEPTH:
            raise NoDataError("the model's loops are nested too deeply to compile")
        changed = _overwritten(operator, values)

        def turn(_: Tensor, *current: Any) -> list[Any]:
            inner = values | dict(zip(changed, current[len(carried) :]))
            again, *results = self.run(body, current[: len(carried)], inner)
            return [_as_condition(again), *results, *(inner[key] for key in changed)]

        start = [condition, *carried, *(values[key] for key in changed)]
        placeholders = {at for at, key in enumerate(body.arguments, 1) if not _is_read_first(key, body)}
        return _split_off(_as_region(regions.loop, turn, start, placeholders)[1:], changed, values)


def _is_read_first(key: str, block: StoredBlock) -> bool:
    for operator in block.operators:
        if operator.kind == "while" and key in operator.blocks[0].arguments and key not in operator.inputs["0"]:
            return _is_read_first(key, operator.blocks[0])
        if key in StoredBlock([operator]).reads():
            return True
        if key in operator.writes():
            return False
    return key in block.results


def _loop_depth(operator: Operator) -> int:
    inner = (_loop_depth(each) for block in operator.blocks for each in block.operators)
    return (operator.kind == "while") + max(inner, default=0)


def _as_condition(x: Tensor) -> Tensor:
    return x if x.spec == ((), dtypes.bool_) else ops.cast(ops.reshape(x, ()), dtypes.bool_)


def _overwritten(operator: Operator, values: Values) -> list[str]:
    """The outer values that the operator's blocks change, beside its results."""
    written = (key for block in operator.blocks for inner in block.walk() for key in inner.writes())
    return [key for key in dict.fromkeys(written) if key in values and key not in operator.writes()]


def _split_off(results: Sequence[Any], changed: list[str], values: Values) -> list[Any]:
    own = len(results) - len(changed)
    values.update(zip(changed, results[own:]))
    return list(results[:own])


def _as_region(construct: Any, *arguments: Any) -> list[Any]:
    """Files let a value change its rank and dtype, and a branch be nonsense where it is not taken. A graph does not."""
    try:
        return list(construct(*arguments))
    except FAULTS as error:
        raise NoDataError(f"a branch or a loop of the model does not fit in a graph: {error}") from error
