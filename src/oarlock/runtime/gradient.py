"""The gradient of a graph: the ordinary backward pass, recorded, and cut from the forward pass at saved values."""

from __future__ import annotations

import threading
from collections.abc import Collection, Sequence
from typing import NamedTuple

from oarlock import ops
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import building, replay
from oarlock.ir.graph import Graph, Node, Value, aliases_input, needed_nodes
from oarlock.ops.rows import scattered_rows
from oarlock.passes import recompute
from oarlock.passes.simplify import Simplifier
from oarlock.runtime import autograd


class Backward(NamedTuple):
    """A backward graph, and how it connects to the forward one.

    `graph` takes the saved values numbered in `saved`, and then a gradient for each output that has one.
    """

    graph: Graph
    saved: list[int]  # counting the forward graph's inputs, and then its outputs
    reached: list[int]  # the forward inputs whose gradients it gives
    rows: Sequence[tuple[int, int, int]] = ()  # other inputs, each with a span of outputs: indices and rows in turn

    def with_rows(self, tables: Collection[int]) -> Backward:
        """The same, but that it gives the rows of the gradients of `tables`, where lookups alone have made those."""
        grads = dict(zip(self.reached, self.graph.outputs))
        listed = {at: parts for at in tables if at in grads and (parts := scattered_rows(grads[at]))}
        if not listed:
            return self
        reached = [at for at in self.reached if at not in listed]
        outputs, rows = [grads[at] for at in reached], []
        for at, parts in listed.items():
            rows.append((at, len(outputs), len(outputs) + 2 * len(parts)))
            outputs += [value for part in parts for value in part]
        graph = Graph(self.graph.inputs, needed_nodes(self.graph.nodes, outputs), outputs)
        return Backward(graph, self.saved, reached, rows)


class Differentiated:
    """A graph split into a forward graph and its backward graphs.

    `forward` gives a graph's outputs, and after them the residuals: the inner values that the gradient needs.
    """

    def __init__(self, graph: Graph, needs: Sequence[bool], silent: Collection[int] = ()) -> None:
        """`needs` tells the inputs that want a gradient. No gradient comes in through the `silent` outputs."""
        self.lock = threading.RLock()  # for recording, and for work on the sizes of what was recorded
        # Copies stay, since they are what lets a user change the original before the backward pass.
        self._builder = builder = Simplifier(dropped=(ops.detach,))
        with building(builder):
            self._inputs = [builder.input(value.spec, needed) for value, needed in zip(graph.inputs, needs)]
            self._outputs = replay(graph, self._inputs)
        self.carries = tuple([out.tracked and at not in silent for at, out in enumerate(self._outputs)])
        inputs, outputs = list(builder.inputs), [out.ssa for out in self._outputs]
        forward_nodes = list(builder.nodes)
        self._forward_count, self._repeatable = len(forward_nodes), recompute.with_norms_split(forward_nodes)
        seeds, grads = self._record_backward(self.carries)
        free = {value for at, value in enumerate(inputs) if at not in graph.writes.values()} | set(outputs)
        wanted = [grad for grad in grads if grad is not None]
        self.looked_up = [at for at, grad in enumerate(grads) if grad is not None and scattered_rows(grad)]
        residuals = choose_residuals(builder.nodes, forward_nodes, inputs, free, seeds, wanted)
        nodes = needed_nodes(forward_nodes, [*outputs, *residuals])
        self.forward = Graph(inputs, nodes, [*outputs, *residuals], graph.writes)
        self._available = {value: at for at, value in enumerate([*inputs, *outputs]) if value in free}
        self._available |= {value: len(inputs) + len(outputs) + at for at, value in enumerate(residuals)}
        self._backwards = {self.carries: self._cut(seeds, grads)}

    def _record_backward(self, present: Sequence[bool]) -> tuple[list[Value], list[Value | None]]:
        with building(self._builder) as builder:
            outputs = [out for out, has_gradient in zip(self._outputs, present) if has_gradient]
            seeds: list[Tensor] = [builder.input(out.spec) for out in outputs]
            grads = autograd.gradients(outputs, seeds, self._inputs, retain=True)
        return [seed.ssa for seed in seeds], [None if grad is None else grad.ssa for grad in grads]

    def _cut(self, seeds: list[Value], grads: list[Value | None]) -> Backward:
        outputs = [grad for grad in grads if grad is not None]
        nodes = needed_nodes(
            [*self._repeatable, *self._builder.nodes[self._forward_count :]], outputs, self._available, effects=False
        )
        nodes = recompute.as_late_as_possible(nodes, {node.outputs[0] for node in self._repeatable})
        read = dict.fromkeys([*(value for node in nodes for value in node.inputs), *outputs])
        saved = [value for value in read if value in self._available]
        reached = [at for at, grad in enumerate(grads) if grad is not None]
        return Backward(Graph([*saved, *seeds], nodes, outputs), [self._available[value] for value in saved], reached)

    def backward(self, present: tuple[bool, ...]) -> Backward:
        """The backward graph for gradients of some outputs only. Zeros for the others could turn into NaN."""
        with self.lock:
            if present not in self._backwards:
                self._backwards[present] = self._cut(*self._record_backward(present))
            return self._backwards[present]


def choose_residuals(
    nodes: Sequence[Node],
    forward_nodes: Sequence[Node],
    inputs: Sequence[Value],
    free: Collection[Value],
    seeds: Sequence[Value],
    grads: Sequence[Value],
) -> list[Value]:
    """The forward values to keep for computing `grads`, beside the `free` ones, which are kept anyway.

    The backward graph computes again whatever else it needs. Unless recompute is on, that is views and what is
    `never_saved`.
    """
    kept = [node for node in forward_nodes if not (aliases_input(node) or node.primitive.never_saved)]
    computed = {value for node in kept for value in node.outputs}
    computed.update(inputs)
    backward_nodes = needed_nodes(nodes, grads, {*computed, *free}, effects=False)
    read = dict.fromkeys([*(value for node in backward_nodes for value in node.inputs), *grads])
    needed = [value for value in read if value in computed and value not in free]
    return recompute.fewest_bytes(forward_nodes, inputs, free, needed) if recompute.is_enabled() else needed
