"""Turns elementwise nodes into programs. A primitive that has no code of its own is spelled out by its formula."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from oarlock import ops
from oarlock.compiler.programs import STORED_TYPES, ElementwiseProgram, Operation, supports
from oarlock.core.caches import BoundedCache
from oarlock.core.dtypes import DType
from oarlock.core.primitive import Primitive
from oarlock.core.spec import Spec
from oarlock.ir.builder import trace
from oarlock.ir.graph import Graph, Node, Value

_MAX_KEPT = 4096
# By the structure of the nodes, since each new input shape brings the same ones. Inputs are numbers or constants.
_programs: BoundedCache[Any, tuple[ElementwiseProgram, list[int | Value]]] = BoundedCache(_MAX_KEPT)


def is_expressible(node: Node) -> bool:
    """Whether `node` is elementwise and a program can compute it."""
    return node.primitive.elementwise and _spelling(*_signature(node)) is not None


def _signature(node: Node) -> tuple[Any, ...]:
    types = tuple([value.spec[1] for value in (*node.inputs, *node.outputs)])
    return node.primitive, types, *node.attrs.items()


@functools.lru_cache(maxsize=_MAX_KEPT)
def _spelling(primitive: Primitive, dtypes: tuple[DType, ...], *attrs: tuple[str, Any]) -> Graph | bool | None:
    """True for an operation that has code, else its formula on scalars, or None if neither serves."""
    if not STORED_TYPES.issuperset(dtypes):
        return None
    if supports(primitive.name, dtypes[:-1], dtypes[-1]):
        return True
    formula = primitive.decompose
    if formula is None:
        return None
    graph = trace(lambda *xs: formula(*xs, **dict(attrs)), [Spec((), dtype) for dtype in dtypes[:-1]])
    return graph if all(map(is_expressible, graph.nodes)) else None


def program_of(
    nodes: Sequence[Node], outputs: Sequence[Value], first: Sequence[Value] = ()
) -> tuple[ElementwiseProgram, list[Value]]:
    """The program that computes `outputs`, and the values that it takes, which begin with `first`.

    Numbers that come from attributes or from the graph are inputs, so that changing them compiles nothing.
    """
    numbers = {value: number for number, value in enumerate(first)}
    shape = []
    for node in nodes:
        shape.append((_signature(node), *[numbers.setdefault(value, len(numbers)) for value in node.inputs]))
        numbers[node.outputs[0]] = len(numbers)
    results = [numbers.setdefault(value, len(numbers)) for value in outputs]
    key = (len(first), tuple(shape), tuple(results), *[value.spec.dtype for value in (*first, *outputs)])
    known = _programs.get(key)
    if known is None:
        program, inputs = _spelled_out(nodes, outputs, first)
        known = _programs.put(key, (program, [numbers.get(value, value) for value in inputs]))
    values = list(numbers)
    return known[0], [values[source] if isinstance(source, int) else source for source in known[1]]


def _spelled_out(
    nodes: Sequence[Node], outputs: Sequence[Value], first: Sequence[Value]
) -> tuple[ElementwiseProgram, list[Value]]:
    inputs = {value: number for number, value in enumerate(first)}
    operations: dict[Operation, int] = {}  # numbered -1, -2, ... until the inputs have been counted

    def emit(operation: Operation) -> int:
        return operations.setdefault(operation, ~len(operations))

    def spell(nodes: Sequence[Node], outputs: Sequence[Value], known: dict[Value, int], literal: bool) -> list[int]:
        def number(value: Value) -> int:
            if value in known:
                return known[value]
            if literal and value.constant is not None and not value.spec.dtype.is_narrow:
                return emit(Operation("constant", (), value.spec.dtype, repr(value.constant.item() * 1)))
            return inputs.setdefault(value, len(inputs))

        for node in nodes:
            operands, out = [number(value) for value in node.inputs], node.outputs[0]
            spelling = _spelling(*_signature(node)) if node.primitive.elementwise else None
            if isinstance(spelling, Graph):
                fixed = (literal or nodes is top) and not any(isinstance(attr, float) for attr in node.attrs.values())
                known[out] = spell(spelling.nodes, spelling.outputs, dict(zip(spelling.inputs, operands)), fixed)[0]
            elif spelling is None or node.primitive is ops.copy:  # the former is a view of a single element
                known[out] = operands[0]
            else:
                known[out] = emit(Operation(node.primitive.name, tuple(operands), out.spec.dtype))
        return [number(value) for value in outputs]

    top = nodes
    results = spell(nodes, outputs, {}, False)

    def final(numbers: Sequence[int]) -> tuple[int, ...]:
        return tuple([number if number >= 0 else len(inputs) + ~number for number in numbers])

    listed = tuple([Operation(name, final(operands), dtype, text) for name, operands, dtype, text in operations])
    return ElementwiseProgram(tuple([value.spec.dtype for value in inputs]), listed, final(results)), list(inputs)
