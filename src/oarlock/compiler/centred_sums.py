"""Drops the sums of batch norm's gradient that are known to be zero."""

from __future__ import annotations

from oarlock import ops
from oarlock.ir.graph import Graph, Node, Value
from oarlock.ir.verifier import graph_pass
from oarlock.ops import prims

_CENTRED = (prims.batch_norm_grad, prims.activated_batch_norm_grad)


def _sums_each_channel(node: Node, scale: Value) -> bool:
    return node.outputs[0].spec == scale.spec and node.attrs["axes"] == (0, *range(2, node.inputs[0].spec.ndim))


@graph_pass
def drop_centred_sums(graph: Graph) -> Graph:
    """Batch norm ignores a shift of a channel, so the gradient of the bias of the layer before it is zero.

    Summing would take a pass over memory, and give only rounding errors.
    """
    grads = {node.outputs[0]: node for node in graph.nodes if node.primitive in _CENTRED}
    if not grads:
        return graph
    nodes = []
    for node in graph.nodes:
        source = grads.get(node.inputs[0]) if node.primitive is prims.reduce_sum else None
        if source is None or not _sums_each_channel(node, source.inputs[2]):
            nodes.append(node)
            continue
        # Zero, or NaN in the channels in which the sum would be.
        zero = Node.calling(ops.subtract, [source.outputs[1]] * 2, {})
        nodes += [zero, Node(ops.multiply, [zero.outputs[0], source.inputs[2]], {}, node.outputs)]
    return Graph(graph.inputs, nodes, graph.outputs, graph.writes)
