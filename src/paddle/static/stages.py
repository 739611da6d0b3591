"""Cuts a Program into the segments that each micro-batch passes through, and the update that follows them."""

from __future__ import annotations

import collections
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from oarlock import ops
from oarlock.core import dims
from oarlock.core.tensor import Tensor
from oarlock.ir.graph import Graph, Node, Value, needed_nodes
from oarlock.passes.simplify import simplify
from oarlock.runtime.runner import Runner
from paddle.static.parallel_optimizers import average_over_ranks
from paddle.static.program import Program, first_value


def devices_of(program: Program) -> list[str]:
    """The device of each stage, in the order in which the forward pass first names them."""
    contexts = [program.builder.contexts[node] for node in program.builder.nodes]
    named = [each.device for each in contexts if each.role == "forward" and each.device]
    return [device for device in dict.fromkeys(named) if not device.endswith(":all")]


@dataclass(eq=False)
class Segment:
    """Steps that one stage runs without a break."""

    stage: int
    inputs: list[Value]
    nodes: list[Node]
    outputs: list[Value]

    def runner(self, writes: dict[int, int] | None = None) -> Runner:
        graph = simplify(Graph(self.inputs, self.nodes, self.outputs))
        changes = {at: target for at, target in (writes or {}).items() if graph.outputs[at] is not graph.inputs[target]}
        return Runner(Graph(graph.inputs, graph.nodes, graph.outputs, changes))


class Stages:
    """A program in parts. With no `devices` it has one stage.

    `gradients` and `handed_on` are what the segments give to the `update` and to the fetches.
    """

    def __init__(self, program: Program, fetches: Sequence[Tensor], devices: Sequence[str]) -> None:
        builder = self._builder = program.builder
        self.fetched = [
            builder.written[id(x)][1].ssa if id(x) in builder.written else first_value(program, x) for x in fetches
        ]
        self.feeds = {x.fed_as: x for x in program.feeds.values()}
        self.sources = self.feeds | {value: x for x, value in builder.captures.values()}
        self.next_state = {  # from each persistable variable's value before a run to that after it
            builder.captures[id(target)][1]: value.ssa
            for target, value in builder.written.values()
            if target.buffer is not None
        }
        self._nodes = needed_nodes(builder.nodes, [*self.fetched, *self.next_state.values()])
        names = {f"{name}@GRAD" for name in program.state}
        early, gradients = self._per_micro_batch({x.ssa for x in builder.variables if vars(x).get("_name") in names})
        made = {*self.feeds, *(value for node in early for value in node.outputs)}

        in_segments = set(early)
        late = [each for node in self._nodes if node not in in_segments for each in _without_averaging(node)]
        results = [value for value in self.fetched if value not in made or value in gradients]
        self.update = self._segment(0, late, [*results, *self.next_state.values()], list(self.next_state))
        self.update_writes = {len(results) + at: at for at in range(len(self.next_state))}

        wanted = [value for value in dict.fromkeys([*self.update.inputs, *self.fetched]) if value in made]
        self.gradients = [value for value in wanted if value in gradients]
        self.handed_on = [value for value in wanted if value not in gradients]
        self.segments = self._cut(early, self._stage_of_each(early, devices), wanted)

    def _role(self, node: Node) -> str:
        return self._builder.contexts[node].role

    def _per_micro_batch(self, named: set[Value]) -> tuple[list[Node], set[Value]]:
        """The nodes that depend on the data and come before any step, with what they need; and the gradients."""
        nodes = self._nodes
        backward = [value for node in nodes if self._role(node) == "backward" for value in node.outputs]
        before = set(needed_nodes(nodes, backward, effects=False))
        if any(self._role(node) == "optimize" for node in before):
            raise NotImplementedError("this trainer cannot run a backward pass that depends on an optimizer's step")
        gradients = named.difference(value for node in before for value in node.inputs)
        after, from_data, chosen = set(gradients), set(self.feeds), set()
        for node in nodes:
            if self._role(node) == "optimize" or not after.isdisjoint(node.inputs):
                after.update(node.outputs)
            elif node.used_symbols() or node.primitive is ops.next_key or not from_data.isdisjoint(node.inputs):
                from_data.update(node.outputs)
                chosen.add(node)
        reads = [value for node in chosen for value in node.inputs]
        symbols = {symbol for node in chosen for symbol in node.used_symbols()}
        reads += [value for node in nodes if symbols.intersection(node.binds) for value in node.inputs]
        chosen.update(needed_nodes(nodes, reads, effects=False))
        return [node for node in nodes if node in chosen or symbols.intersection(node.binds)], gradients

    def _stage_of_each(self, nodes: Sequence[Node], devices: Sequence[str]) -> dict[Node, int]:
        """An unguarded step stays on the stage before it. A step of the backward pass goes where its operands are."""
        stages: dict[Node, int] = {}
        where: dict[Value, int] = {}
        stage = 0
        for node in nodes:
            role, device, _ = self._builder.contexts[node]
            if role == "forward":
                stage = stages[node] = devices.index(device) if device in devices else stage
                where.update(dict.fromkeys([*node.inputs, *node.outputs], stage))
                continue
            operands = [value for value in node.inputs if value in where and value.constant is None]
            saved = [value for value in operands if value.producer is None or self._role(value.producer) == "forward"]
            stages[node] = min((where[value] for value in saved or operands), default=stage)
            where.update(dict.fromkeys(node.outputs, stages[node]))
        return stages

    def _cut(self, nodes: Sequence[Node], stages: dict[Node, int], wanted: Collection[Value]) -> list[Segment]:
        """Each node joins the first segment of its stage that comes after all that it depends on."""
        places: dict[object, tuple[int, int]] = {}  # of each value, symbol and the latest effect: a round and a stage
        groups: dict[tuple[int, int], list[Node]] = collections.defaultdict(list)
        for node in nodes:
            effect = ["effect"] * (node.has_effect and node.primitive is not ops.next_key)
            earlier = [places[key] for key in (*node.inputs, *node.used_symbols(), *effect) if key in places]
            place = max((round + (stage != stages[node]) for round, stage in earlier), default=0), stages[node]
            groups[place].append(node)
            places.update(dict.fromkeys((*node.outputs, *node.binds, *effect), place))
        segments: list[Segment] = []
        later = set(wanted)
        for (_, stage), group in sorted(groups.items(), reverse=True):
            segments.append(self._segment(stage, group, [x for node in group for x in node.outputs if x in later]))
            later.update(segments[-1].inputs)
        return segments[::-1]

    def _segment(self, stage: int, nodes: list[Node], outputs: list[Value], first: Sequence[Value] = ()) -> Segment:
        """Its inputs are the `first` ones, all else that it reads, and what tells it the sizes that it uses."""
        made = {value for node in nodes for value in node.outputs}
        read = [*first, *(value for node in nodes for value in node.inputs), *outputs]
        inputs = [value for value in dict.fromkeys(read) if value not in made and value.constant is None]
        unknown = {symbol for node in nodes for symbol in node.used_symbols()}
        unknown -= {symbol for node in nodes for symbol in node.binds}.union(*map(_sizes, inputs))
        for value in [*self.feeds, *(value for node in self._nodes if node.binds for value in node.outputs)]:
            if unknown & _sizes(value):
                inputs.append(value)
                unknown -= _sizes(value)
        readers = [node for node in self._nodes if unknown.intersection(node.binds)]
        inputs += [value for node in readers for value in node.inputs if value not in inputs]
        return Segment(stage, inputs, readers + nodes, outputs)


def _sizes(value: Value) -> set[dims.Symbol | None]:
    return {dims.as_symbol(size) for size in value.spec.dims if not isinstance(size, int)}


def _without_averaging(node: Node) -> list[Node]:
    """The trainer averages the gradients itself."""
    if node.attrs.get("function") is not average_over_ranks:
        return [node]
    return [Node(ops.copy, [given], {}, [result]) for given, result in zip(node.inputs, node.outputs)]
