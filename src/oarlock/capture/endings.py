"""A finished lazy trace as a compiled graph."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from oarlock.capture.calls import Form
from oarlock.capture.statistics import Statistics
from oarlock.core.spec import Spec
from oarlock.core.state import state
from oarlock.core.symbolic.calls import resized_attrs
from oarlock.core.symbolic.integers import Integer
from oarlock.core.tensor import Tensor, as_sequence
from oarlock.ir.builder import Builder, building
from oarlock.ir.graph import Graph
from oarlock.passes import prepare
from oarlock.runtime.compiled import Compiled

# Each form is followed by its operands, which are numbers: results count up from 0, and inputs down from -1.
Steps = Sequence[Form | int]


class Ending(Compiled):
    """A trace with its `wanted` results, of which the last are written into the inputs numbered in `targets`."""

    def __init__(self, steps: Steps, wanted: Sequence[int], targets: Sequence[int], statistics: Statistics) -> None:
        super().__init__(dict(enumerate(targets, len(wanted) - len(targets))))
        self.steps, self.wanted, self.statistics = steps, wanted, statistics

    def recorded(self, specs: Sequence[Spec], numbers: Iterator[Integer]) -> Graph:
        with building(Builder()) as builder:
            given = [builder.input(spec) for spec in specs]
            results: list[Tensor] = []
            rest: Iterator[Any] = iter(self.steps)
            for form in rest:
                inputs = [results[n] if n >= 0 else given[~n] for n in islice(rest, form.input_count)]
                state.grad_enabled = form.grad_enabled
                results += as_sequence(form.primitive(*inputs, **resized_attrs(form.attrs, numbers)))
            graph = builder.finish([results[number] for number in self.wanted])
        return Graph(graph.inputs, graph.nodes, graph.outputs, self.writes)

    def graph_for(self, specs: Sequence[Spec], numbers: Iterator[Integer]) -> Graph:
        self.statistics.graphs_compiled += 1
        return prepare(self.recorded(specs, numbers))


def varying(before: Sequence[int], now: Sequence[int]) -> list[int | None]:
    """A family's names for the numbers of two calls: None for those that stayed the same."""
    return [None if old == new else old for old, new in zip(before, now)]
