"""The IR: a graph is a list of primitive calls on values that never change.

A region (a branch, or a loop's body) is a graph in a node's attributes, and gets all that it needs as inputs.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from oarlock.core.dims import Symbol, symbols_in
from oarlock.core.primitive import Primitive
from oarlock.core.spec import Spec
from oarlock.core.state import Attrs


@dataclass(eq=False, slots=True)
class Value:
    """A graph's input, a constant, or a node's output."""

    spec: Spec
    producer: Node | None = None
    constant: np.ndarray | None = None
    known: np.ndarray | None = None  # the elements as `Dim`s, for a few integers that came from shapes
    detached: bool = False  # no gradient can flow through it

    def __repr__(self) -> str:
        return f"Value({self.spec})"


@dataclass(eq=False, slots=True)
class Node:
    primitive: Primitive
    inputs: Sequence[Value]
    attrs: Attrs
    outputs: Sequence[Value] = ()
    binds: tuple[Symbol, ...] = ()  # the symbols whose values the data decides here

    @classmethod
    def calling(cls, primitive: Primitive, inputs: Sequence[Value], attrs: Attrs) -> Node:
        """A node with new output values."""
        node = cls(primitive, inputs, attrs)
        specs = primitive.output_specs([value.spec for value in inputs], attrs)
        node.outputs = [Value(spec, node) for spec in ((specs,) if isinstance(specs, Spec) else specs)]
        return node

    def __repr__(self) -> str:
        return f"Node({self.primitive.name})"

    @property
    def regions(self) -> dict[str, Graph]:
        return {name: region for name, region in self.attrs.items() if isinstance(region, Graph)}

    @property
    def has_effect(self) -> bool:
        if self.primitive.interpreted and not self.primitive.stateful:
            return any(node.has_effect for region in self.regions.values() for node in region.nodes)
        return self.primitive.stateful

    def used_symbols(self) -> set[Symbol]:
        return set(symbols_in(tuple(self.attrs.values()))).difference(self.binds)


@dataclass(eq=False)
class Graph:
    """A function from input values to output values.

    Nodes are in an order that can run. Passes make new graphs, and leave the old one's nodes as they are.

    `writes` maps the number of an output to that of the input whose memory must hold it at the end.
    """

    inputs: Sequence[Value]
    nodes: Sequence[Node]
    outputs: Sequence[Value]
    writes: Mapping[int, int] = field(default_factory=dict)
    runner: Any = field(default=None, init=False)  # a region's, with all that it has compiled

    def users(self) -> dict[Value, list[Node | None]]:
        """The nodes that read each value, with None for a use as an output."""
        users: dict[Value, list[Node | None]] = defaultdict(list)
        for node in self.nodes:
            for value in node.inputs:
                users[value].append(node)
        for value in self.outputs:
            users[value].append(None)
        return users

    def __repr__(self) -> str:
        return f"Graph({len(self.nodes)} nodes)"

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterable[str]:
        numbers: dict[Value, int] = {}

        def name(value: Value) -> str:
            if value.constant is not None:
                return str(value.constant.tolist()) if value.constant.size <= 4 else f"constant {value.spec}"
            return f"%{numbers.setdefault(value, len(numbers))}"

        def declare(values: Sequence[Value]) -> str:
            return ", ".join(f"{name(value)}: {value.spec}" for value in values)

        yield f"graph({declare(self.inputs)}):"
        for node in self.nodes:
            regions = node.regions
            attrs = [f"{key}={value!r}" for key, value in node.attrs.items() if key not in regions]
            yield f"  {declare(node.outputs)} = {node.primitive.name}({', '.join([*map(name, node.inputs), *attrs])})"
            for key, region in regions.items():
                first, *rest = region._lines()
                yield f"    {key} = {first}"
                yield from (f"    {line}" for line in rest)
        yield f"  return {', '.join(map(name, self.outputs))}" + (f" writing {dict(self.writes)}" * bool(self.writes))


def needed_nodes(
    nodes: Sequence[Node], outputs: Iterable[Value], given: Iterable[Value] = (), *, effects: bool = True
) -> list[Node]:
    """Those of `nodes` that it takes to get `outputs` from the `given` values, and those with `effects`."""
    given = set(given)
    wanted = set(outputs) - given
    symbols: set[Symbol] = set()
    has_symbols = any(node.binds for node in nodes)
    kept = []
    for node in reversed(nodes):
        if (effects and node.has_effect) or not wanted.isdisjoint(node.outputs) or not symbols.isdisjoint(node.binds):
            kept.append(node)
            wanted.update(value for value in node.inputs if value not in given)
            if has_symbols:
                symbols |= node.used_symbols()
    return kept[::-1]


def aliases_input(node: Node) -> bool:
    """Whether a node's output may be its first input's memory, read another way."""
    return node.primitive.restride is not None or node.primitive.repeats


def memory_root(value: Value) -> Value:
    """The value whose memory `value` may be a view of."""
    while value.producer is not None and aliases_input(value.producer):
        value = value.producer.inputs[0]
    return value
