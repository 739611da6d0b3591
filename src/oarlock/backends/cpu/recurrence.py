"""Keeps the small recurrent layers of a frozen model inside its plans, for sequences of any length."""

from __future__ import annotations

from oarlock.backends.cpu.kernels.recurrent import has_kernel
from oarlock.core import dtypes
from oarlock.ir.builder import replay, trace
from oarlock.ir.graph import Graph, Node
from oarlock.passes.chains import replaced_by
from oarlock.runtime.recurrent import in_one_run, rnn


def _replaced(node: Node) -> list[Node]:
    if node.primitive is not rnn or node.inputs[0].spec.dtype is not dtypes.float32:
        return [node]
    weight = node.inputs[3]
    if weight.constant is None or not has_kernel(*weight.constant.shape):
        return [node]
    return replaced_by(node, lambda *operands: in_one_run(*operands, **node.attrs), node.inputs)[1]


def with_compiled_recurrence(graph: Graph) -> Graph:
    """The result has no gradient."""
    nodes = [new for node in graph.nodes for new in _replaced(node)]
    if nodes == list(graph.nodes):
        return graph
    changed = Graph(graph.inputs, nodes, graph.outputs, graph.writes)
    return trace(lambda *inputs: replay(changed, inputs), [value.spec for value in graph.inputs])
