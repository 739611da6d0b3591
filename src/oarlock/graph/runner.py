"""Runs any graph, for inputs of any size: the stretches between steps that read data are compiled by shape."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from oarlock import ops
from oarlock.dims import Dim, Symbol
from oarlock.eager.state import outside_lazy_trace, routed, state
from oarlock.eager.tensor import Tensor
from oarlock.graph.builder import Replay, replay
from oarlock.graph.compiled import Compiled, finish_write
from oarlock.graph.ir import Graph, Node, Value
from oarlock.graph.passes import prepare
from oarlock.graph.passes.simplify import Rewrite
from oarlock.graph.pausing import collector_paused
from oarlock.ops.writing import record_write
from oarlock.spec import Spec

MAX_SHAPES = 64  # for each stretch; the one that was used longest ago goes first


class _Stretch:
    """Nodes whose sizes all follow from those of their inputs."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        bound = {symbol for node in graph.nodes for symbol in node.binds}
        self.symbols = tuple({symbol for node in graph.nodes for symbol in node.used_symbols()} - bound)
        self.compiled = functools.lru_cache(MAX_SHAPES)(functools.partial(_specialise, graph, self.symbols))

    def run(self, run: Replay) -> None:
        inputs = [run.tensors[value] for value in self.graph.inputs]
        sizes = tuple([run.bindings[symbol] for symbol in self.symbols])
        compiled, bindings = self.compiled(tuple([tensor.spec for tensor in inputs]), sizes)
        run.tensors.update(zip(self.graph.outputs, compiled(inputs)))
        run.bindings.update(bindings)


@collector_paused()
def _specialise(
    graph: Graph, symbols: Sequence[Symbol], specs: Sequence[Spec], sizes: Sequence[int]
) -> tuple[Compiled, dict[Symbol, Dim]]:
    """The graph for these sizes, and the values of the symbols that it binds."""
    rewrite = Rewrite(graph, (), specs, dict(zip(symbols, sizes)))
    compiled = Compiled(rewrite.run())
    return compiled, {symbol: rewrite.bindings[symbol] for node in graph.nodes for symbol in node.binds}


def _cut(graph: Graph) -> list[Node | list[Node]]:
    """The nodes that Python must run, and the lists of those between them."""
    parts: list[Node | list[Node]] = []
    from_shapes: set[Value] = set()  # in the current stretch, what specialising can work out without any data
    for node in graph.nodes:
        primitive = node.primitive
        derived = all(value.constant is not None or value in from_shapes for value in node.inputs)
        reads_data = node.binds and not (derived and primitive.name == "read_size")
        if reads_data or primitive.interpreted or (primitive.stateful and primitive is not ops.next_key):
            parts.append(node)
            from_shapes.clear()
            continue
        if not parts or isinstance(parts[-1], Node):
            parts.append([])
        parts[-1].append(node)  # type: ignore[union-attr]
        if derived and not primitive.stateful:
            from_shapes.update(node.outputs)
    return parts


def _steps(graph: Graph, parts: list[Node | list[Node]]) -> list[tuple[Node | _Stretch, list[Value]]]:
    """Each step, with the values that nothing needs after it."""
    steps: list[tuple[Node | _Stretch, list[Value]]] = []
    later = set(graph.outputs)
    for part in reversed(parts):
        nodes = [part] if isinstance(part, Node) else part
        made = [value for node in nodes for value in node.outputs]
        read = dict.fromkeys(value for node in nodes for value in node.inputs if value.constant is None)
        inner = set(made)
        inputs = [value for value in read if value not in inner]
        step = part if isinstance(part, Node) else _Stretch(Graph(inputs, nodes, [v for v in made if v in later]))
        steps.append((step, [value for value in inputs if value not in later]))
        later.update(inputs)
    return steps[::-1]


class Runner:
    """A graph as a function of tensors. It is differentiable and safe across threads, and a builder inlines it."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._ready: tuple[Graph, _Stretch | None, list[tuple[Node | _Stretch, list[Value]]]] | None = None

    def _prepared(self) -> tuple[Graph, _Stretch | None, list[tuple[Node | _Stretch, list[Value]]]]:
        if self._ready is None:
            with collector_paused():
                graph = prepare(self.graph)
            parts = _cut(graph)
            whole = not any(isinstance(part, Node) for part in parts)
            self._ready = (graph, _Stretch(graph), []) if whole else (graph, None, _steps(graph, parts))
        return self._ready

    def __call__(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        """The outputs, each in memory of its own, but for the graph's `writes`, which are made."""
        self._check(inputs)
        with outside_lazy_trace("a graph was called"), routed(state.recorder):
            if state.recorder is not None:
                outputs = replay(self.graph, inputs)
                for at, target in self.graph.writes.items():
                    record_write(inputs[target], outputs[at])
                return outputs
            graph, whole, steps = self._prepared()
            run = Replay(graph, inputs)
            if whole is not None:
                sizes = tuple([run.bindings[symbol] for symbol in whole.symbols])
                return whole.compiled(tuple([tensor.spec for tensor in inputs]), sizes)[0](inputs)
            for step, dead in steps:
                if isinstance(step, Node):
                    run.step(step)
                else:
                    step.run(run)
                for value in dead:
                    del run.tensors[value]
            outputs = _unshared([run.tensor(value) for value in graph.outputs], graph, inputs)
            for at, target in graph.writes.items():
                finish_write(inputs[target], outputs[at])
            return outputs

    def _check(self, inputs: Sequence[Tensor]) -> None:
        if len(inputs) != len(self.graph.inputs):
            raise ValueError(f"the graph takes {len(self.graph.inputs)} inputs, and got {len(inputs)}")
        for at, (value, tensor) in enumerate(zip(self.graph.inputs, inputs)):
            if tensor.spec[1] is not value.spec[1] or len(tensor.spec[0]) != len(value.spec[0]):
                raise ValueError(f"input {at} of the graph must be like {value.spec}, and is {tensor.spec}")

    def cached_shapes(self) -> int:
        """How many compiled stretches are held."""
        _, whole, steps = self._prepared()
        stretches = [whole] if whole else [step for step, _ in steps if isinstance(step, _Stretch)]
        return sum(stretch.compiled.cache_info().currsize for stretch in stretches)


def _unshared(outputs: list[Tensor], graph: Graph, inputs: Sequence[Tensor]) -> list[Tensor]:
    taken: set[Any] = {tensor.storage for tensor in inputs}
    for at, (value, tensor) in enumerate(zip(graph.outputs, outputs)):
        if value.constant is not None or tensor.storage in taken:
            outputs[at] = ops.copy(tensor)
        taken.add(tensor.storage)
    return outputs


def runner_of(region: Graph) -> Runner:
    """The one runner of a region, which lives as long as the region does."""
    if region.runner is None:
        region.runner = Runner(region)
    return region.runner
