"""Gives a graph whose sizes are symbolic integers other values for them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from oarlock.core.symbolic.integers import Integer, SymInt, mapped
from oarlock.ir.graph import Graph, Node, Value
from oarlock.ir.verifier import graph_pass


def sizer(sizes: Sequence[Integer]) -> Callable[[Any], Any]:
    """A function that rewrites specs and attributes for these values of their trace's inputs."""
    results: list[Integer] = []

    def result(x: SymInt) -> Integer:
        if x.number >= len(results):
            results[:] = x.trace.replay(sizes)
        return results[x.number]

    return lambda thing: mapped(thing, result)


@graph_pass
def with_sizes(graph: Graph, sizes: Sequence[Integer]) -> Graph:
    """The graph for these values of its trace's inputs: numbers, or the symbols of another trace."""
    if not sizes:
        return graph
    sized = sizer(sizes)
    values = {value: Value(sized(value.spec)) for value in graph.inputs}
    nodes = []
    for old in graph.nodes:
        nodes.append(new := Node(old.primitive, [values.get(value, value) for value in old.inputs], sized(old.attrs)))
        new.outputs = [Value(sized(value.spec), new) for value in old.outputs]
        values.update(zip(old.outputs, new.outputs))
    inputs, outputs = ([values.get(value, value) for value in own] for own in (graph.inputs, graph.outputs))
    return Graph(inputs, nodes, outputs, graph.writes)
