"""Turns a training graph into the one for testing: batch norm uses its running statistics, and nothing is dropped."""

from __future__ import annotations

from collections.abc import Sequence

from oarlock import ops
from oarlock.core.tensor import Tensor
from oarlock.ir.graph import Graph, Node, Value, memory_root
from oarlock.ops.group_norms import running_statistics
from oarlock.ops.modes import in_training
from oarlock.passes.simplify import Rewrite


class _ForTesting(Rewrite):
    def __init__(self, graph: Graph) -> None:
        super().__init__(graph, dropped=())
        self.running = {
            memory_root(node.inputs[2]).producer: [self._first_value(value) for value in node.inputs[:2]]
            for node in graph.nodes
            if node.primitive is running_statistics
        }

    def _first_value(self, statistic: Value) -> Value:
        """A layer that is called twice has updated its statistics once before the second call."""
        statistic = memory_root(statistic)
        while (node := statistic.producer) is not None and node.primitive is running_statistics:
            statistic = memory_root(node.inputs[node.outputs.index(statistic)])
        return statistic

    def replacement(self, node: Node) -> Sequence[Value] | None:
        inputs = [self.new(value) for value in node.inputs]
        if node.primitive is running_statistics:
            return inputs[:2]
        if node.primitive is in_training:
            return inputs[1:]
        if node.primitive is ops.dropout:
            factor = 1 - node.attrs["rate"] if node.attrs["scale"] == 1 and node.attrs["rate"] < 1 else 1
            return self.builder.compose(lambda x: x * factor, inputs[0])
        if node in self.running:

            def normalise(x: Tensor, scale: Tensor, *others: Tensor) -> tuple[Tensor, ...]:
                others = tuple([ops.cast(other, scale.dtype) for other in others])
                return ops.batch_norm_inference(x, scale, *others, **node.attrs), *others[1:]

            return self.builder.compose(normalise, *inputs, *map(self.new, self.running[node]))
        if node.regions:
            regions = {name: for_testing(region) for name, region in node.regions.items()}
            return self.builder.add(node.primitive, inputs, self.attrs(node) | regions)
        return None


def for_testing(graph: Graph) -> Graph:
    return _ForTesting(graph).run()
