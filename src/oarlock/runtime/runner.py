"""Runs any graph, for inputs of any size: the segments between steps that read data are compiled."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from oarlock import ops
from oarlock.core import dims
from oarlock.core.dims import Dim, Symbol
from oarlock.core.spec import Spec
from oarlock.core.state import outside_lazy_trace, routed, state
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import Replay, bind_symbols, replay
from oarlock.ir.graph import Graph, Node, Value, memory_root
from oarlock.ir.intrinsics import read_size, sizes
from oarlock.ops.rows import step_rows
from oarlock.ops.stacks import LazyStack, append_rows, read_row, realised, write_row
from oarlock.ops.writing import record_write
from oarlock.passes import prepare
from oarlock.runtime.compiled import finish_write
from oarlock.runtime.pausing import collector_paused
from oarlock.runtime.segments import Segment

_MOVES = (ops.copy, ops.detach)


class _Run(Replay):
    """One run of a graph. A value may be a `LazyStack` until a step needs its elements."""

    def realise(self, values: Sequence[Value]) -> None:
        for value in values:
            if isinstance(stack := self.tensors.get(value), LazyStack):
                self.tensors[value] = stack.joined()

    def call(self, node: Node) -> Any:
        if (rule := node.primitive.on_stacks) is not None:
            return rule(*map(self.tensor, node.inputs), **node.attrs)
        if node.primitive in _MOVES and isinstance(stack := self.tensor(node.inputs[0]), LazyStack):
            return (stack.detached() if node.primitive is ops.detach else stack,)
        self.realise(node.inputs)
        return super().call(node)

    def segment(self, segment: Segment) -> None:
        self.realise(segment.graph.inputs)
        inputs = [self.tensors[value] for value in segment.graph.inputs]
        self.tensors.update(zip(segment.graph.outputs, segment.run(inputs, self.bindings)))


def _changes_each_round(node: Node, read: set[Symbol], lengths: set[Symbol]) -> bool:
    """Whether a node takes a position that was `read` from data, or an array's length, for which it would compile anew.

    Such a slice runs as a view on the tape, where its gradient costs as much as the slice, and not as the whole.
    """
    if node.primitive in (ops.slice, ops.update_slice):
        return not read.isdisjoint(dims.symbols_in(node.attrs["starts"]))
    return node.primitive is sizes and not lengths.isdisjoint(node.used_symbols())


def _passing_on(graph: Graph) -> set[Node]:
    """The copies and detaches that only hand what may be a tensor array, or what a slice reads, to a step in Python."""
    users, found = graph.users(), set()
    for node in reversed(graph.nodes):
        if node.primitive not in _MOVES or not node.inputs[0].spec.ndim:
            continue
        is_free = node.primitive is ops.detach
        if (is_free or not dims.all_known(node.inputs[0].spec.dims[0])) and all(
            user is None or user in found or user.primitive.interpreted or (is_free and user.primitive is ops.slice)
            for user in users[node.outputs[0]]
        ):
            found.add(node)
    return found


def _picks(graph: Graph) -> list[Node]:
    """The gathers of one slice of an input. Compiled, each would make a gradient as large as that input."""
    gathers = [node for node in graph.nodes if node.primitive is ops.gather and node.inputs[1].spec.size == 1]
    return [node for node in gathers if node.inputs[0] in graph.inputs]


def _cut(graph: Graph, apart: Collection[Node]) -> list[Node | list[Node]]:
    """The nodes that Python must run, with those that are to run `apart`, and the lists of those between them."""
    parts: list[Node | list[Node]] = []
    from_shapes: set[Value] = set()  # in the current segment, what specialising can work out without any data
    made: set[Value | Symbol] = set()  # by the current segment
    read: set[Symbol] = set()
    arrays = [node.inputs[0] for node in graph.nodes if node.primitive in (append_rows, read_row, write_row)]
    lengths = set(dims.symbols_in(tuple([value.spec.dims[0] for value in arrays])))
    passing = _passing_on(graph)
    for node in graph.nodes:
        primitive = node.primitive
        is_apart = node in apart or _changes_each_round(node, read, lengths)
        if (is_apart or node in passing) and made.isdisjoint([*node.inputs, *node.used_symbols()]):
            parts.insert(len(parts) - bool(parts and isinstance(parts[-1], list)), node)
            continue
        derived = all(value.constant is not None or value in from_shapes for value in node.inputs)
        reads_data = node.binds and not (derived and primitive is read_size)
        if reads_data and primitive is read_size:
            read.update(node.binds)
        needs_python = primitive.stateful and not (primitive is ops.next_key or primitive.communicates)
        if is_apart or reads_data or primitive.interpreted or needs_python:
            parts.append(node)
            from_shapes.clear()
            made.clear()
            continue
        if not parts or isinstance(parts[-1], Node):
            parts.append([])
        parts[-1].append(node)  # type: ignore[union-attr]
        made.update(node.outputs, node.binds)
        if derived and not primitive.stateful:
            from_shapes.update(node.outputs)
    return parts


def _row_writes(graph: Graph) -> dict[int, int]:
    """The writes that a last segment makes in place, since a copy of a table would cost far more than its rows do."""
    shown = {memory_root(value) for value in graph.outputs}
    return {
        at: target
        for at, target in graph.writes.items()
        if (node := graph.outputs[at].producer) is not None and node.primitive is step_rows
        if graph.inputs[target] not in shown
    }


def _steps(graph: Graph, parts: list[Node | list[Node]]) -> list[tuple[Node | Segment, list[Value]]]:
    """Each step, with the values that nothing needs after it."""
    steps: list[tuple[Node | Segment, list[Value]]] = []
    later = set(graph.outputs)
    tables = [(graph.outputs[at], graph.inputs[target]) for at, target in _row_writes(graph).items()]
    for part in reversed(parts):
        nodes = [part] if isinstance(part, Node) else part
        made = [value for node in nodes for value in node.outputs]
        read = dict.fromkeys(value for node in nodes for value in node.inputs if value.constant is None)
        inner = set(made)
        inputs = [value for value in read if value not in inner]
        outputs = [value for value in made if value in later]
        writes = {outputs.index(new): inputs.index(old) for new, old in tables if new in outputs and old in inputs}
        step = part if isinstance(part, Node) else Segment(Graph(inputs, nodes, outputs, {} if steps else writes))
        steps.append((step, [value for value in inputs if value not in later]))
        later.update(inputs)
    return steps[::-1]


class Runner:
    """A graph as a function of tensors. It is differentiable and safe across threads, and a builder inlines it."""

    _last_call: tuple[list[Spec] | None, dict[Symbol, Dim]] = None, {}  # specs that fit, and the sizes that they give

    def __init__(self, graph: Graph, is_region: bool = False) -> None:
        self.graph = graph
        self._picked = {graph.inputs.index(node.inputs[0]) for node in _picks(graph)} if is_region else ()
        self._ready: dict[bool, tuple[Graph, Segment | None, list[tuple[Node | Segment, list[Value]]]]] = {}

    def _prepared(
        self, picks_apart: bool = False
    ) -> tuple[Graph, Segment | None, list[tuple[Node | Segment, list[Value]]]]:
        if (ready := self._ready.get(picks_apart)) is None:
            with collector_paused():
                graph = prepare(self.graph)
            parts = _cut(graph, _picks(graph) if picks_apart else ())
            whole = not any(isinstance(part, Node) and part.primitive not in _MOVES for part in parts)
            ready = self._ready[picks_apart] = graph, Segment(graph) if whole else None, _steps(graph, parts)
        return ready

    def __call__(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        """The outputs, each in memory of its own, but for the graph's `writes`, which are made."""
        return list(map(realised, self.on_stacks(inputs)))

    def on_stacks(self, inputs: Sequence[Any]) -> list[Any]:
        """The same call for a region, which may take and give a `LazyStack` in the place of a tensor."""
        specs, (last_specs, bindings) = [tensor.spec for tensor in inputs], self._last_call
        if specs != last_specs:
            self._check(inputs)
            bind_symbols(self.graph.inputs, [spec[0] for spec in specs], bindings := {})
            self._last_call = specs, bindings
        with outside_lazy_trace("a graph was called"), routed(state.recorder):
            if state.recorder is not None:
                outputs = replay(self.graph, inputs)
                for at, target in self.graph.writes.items():
                    record_write(inputs[target], outputs[at])
                return outputs
            trains_picked = bool(self._picked) and state.grad_enabled and any(inputs[at].tracked for at in self._picked)
            graph, whole, steps = self._prepared(trains_picked)
            if whole is not None and LazyStack not in map(type, inputs):
                return whole.run(inputs, dict(bindings))
            run = _Run(graph, inputs)
            for step, dead in steps:
                if isinstance(step, Node):
                    run.step(step)
                else:
                    run.segment(step)
                for value in dead:
                    del run.tensors[value]
            run.realise(graph.outputs if graph.writes else ())
            outputs = _unshared([run.tensor(value) for value in graph.outputs], graph, inputs)
            for at, target in graph.writes.items():
                finish_write(inputs[target], outputs[at])
            return outputs

    def essentials(self) -> dict[str, Any]:
        """Its state for storing, in which the prepared graph stands in for the larger one that it was given."""
        ready = self._ready.get(False)
        kept = {name: value for name, value in vars(self).items() if name != "_last_call"}
        return {**kept, "graph": ready[0]} if ready and not self._picked else kept

    def forget(self) -> None:
        """Lets go of all that was compiled."""
        self._ready = {}

    def _check(self, inputs: Sequence[Tensor]) -> None:
        if len(inputs) != len(self.graph.inputs):
            raise ValueError(f"the graph takes {len(self.graph.inputs)} inputs, and got {len(inputs)}")
        for at, (value, tensor) in enumerate(zip(self.graph.inputs, inputs)):
            if tensor.spec[1] is not value.spec[1] or len(tensor.spec[0]) != len(value.spec[0]):
                raise ValueError(f"input {at} of the graph must be like {value.spec}, and is {tensor.spec}")

    @property
    def segments(self) -> list[Segment]:
        _, whole, steps = self._prepared()
        return [whole] if whole else [step for step, _ in steps if isinstance(step, Segment)]


def _unshared(outputs: list[Tensor], graph: Graph, inputs: Sequence[Tensor]) -> list[Tensor]:
    taken: set[Any] = {tensor.storage for tensor in inputs if isinstance(tensor, Tensor)}
    in_place = _row_writes(graph) if graph.writes else ()
    for at, (value, tensor) in enumerate(zip(graph.outputs, outputs)):
        if not isinstance(tensor, Tensor) or at in in_place:
            continue
        if value.constant is not None or tensor.storage in taken:
            outputs[at] = ops.copy(tensor)
        taken.add(tensor.storage)
    return outputs


def runner_of(region: Graph) -> Runner:
    """The one runner of a region, which lives as long as the region does."""
    if region.runner is None:
        region.runner = Runner(region, is_region=True)
    return region.runner
