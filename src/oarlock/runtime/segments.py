"""Segments: the parts of a graph that need no Python in between, compiled once for all their sizes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from oarlock.core import dims
from oarlock.core.caches import BoundedCache
from oarlock.core.dims import Dim, Symbol
from oarlock.core.spec import Spec
from oarlock.core.symbolic.integers import Integer
from oarlock.core.tensor import Tensor
from oarlock.ir.graph import Graph, needed_nodes
from oarlock.passes.simplify import Rewrite
from oarlock.runtime.compiled import MAX_SHAPES, Compiled


class Segment(Compiled):
    """Nodes whose sizes all follow from those of their inputs, and from symbols that earlier steps have bound."""

    def __init__(self, graph: Graph) -> None:
        # A size that is read from arithmetic on other sizes is worked out first, and then is a symbol like any other.
        reads = [node for node in graph.nodes if node.binds]
        self.graph = Graph(graph.inputs, [node for node in graph.nodes if not node.binds], graph.outputs, graph.writes)
        self.symbols = tuple(dict.fromkeys([symbol for node in self.graph.nodes for symbol in node.used_symbols()]))
        needed = {*reads, *needed_nodes(graph.nodes, [node.inputs[0] for node in reads], effects=False)}
        self._arithmetic = Graph([], [node for node in graph.nodes if node in needed], [])
        self._read = [symbol for node in reads for symbol in node.binds]
        self._operands = list({symbol for node in needed for symbol in node.used_symbols()}.difference(self._read))
        self._results: BoundedCache[Any, list[Dim]] = BoundedCache(MAX_SHAPES)
        sizes = [size for value in graph.inputs for size in value.spec.dims] + [*map(dims.of_symbol, self.symbols)]
        super().__init__(graph.writes, [None if dims.all_known(size) else size for size in sizes])

    def run(self, inputs: Sequence[Tensor], bindings: dict[Symbol, Dim]) -> list[Tensor]:
        """The outputs. The symbols that it binds join `bindings`."""
        if self._read:
            bindings.update(zip(self._read, self._read_sizes(bindings)))
        return self(inputs, tuple([bindings[symbol] for symbol in self.symbols]))  # type: ignore[misc]

    def _read_sizes(self, bindings: Mapping[Symbol, Dim]) -> list[Dim]:
        given = tuple([bindings[symbol] for symbol in self._operands])
        found = self._results.get(given)
        if found is None:
            rewrite = Rewrite(self._arithmetic, (), [], dict(zip(self._operands, given)))
            rewrite.run()
            found = self._results.put(given, [rewrite.bindings[symbol] for symbol in self._read])
        return found

    def graph_for(self, specs: Sequence[Spec], numbers: Iterator[Integer]) -> Graph:
        return Rewrite(self.graph, (), specs, dict(zip(self.symbols, numbers))).run()
