"""Finds chains of nodes that one coarser primitive does better. It runs before the gradient is taken."""

from __future__ import annotations

import inspect

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.primitive import Primitive
from oarlock.ir.graph import Graph, Node, needed_nodes
from oarlock.ir.verifier import graph_pass
from oarlock.ops.norms import activated_batch_norm
from oarlock.passes import transformer_joins
from oarlock.passes.chains import Chains, Joined


def _is_activation(primitive: Primitive) -> bool:
    """Whether it is an elementwise function of one input, whose gradient needs only that input or the output."""
    if not primitive.elementwise or not isinstance(primitive.vjp, tuple) or len(primitive.vjp) != 1:
        return False
    parameters = inspect.signature(primitive.vjp[0]).parameters.values()
    saved = {parameter.name for parameter in parameters if parameter.kind != parameter.KEYWORD_ONLY}
    return saved in ({"grad", "x"}, {"grad", "out"})


def _activated_norm(chains: Chains, node: Node) -> Joined | None:
    """Batch norm and then an activation. Joined, the tensor between them is never stored."""
    is_unary = len(node.inputs) == 1 and node.inputs[0].spec.dtype is dtypes.float32
    norm = chains.maker(node.inputs[0], ops.batch_norm) if is_unary else None
    if norm is None or not _is_activation(node.primitive) or node.outputs[0].spec != node.inputs[0].spec:
        return None
    attrs = {**norm.attrs, "activation": node.primitive, "settings": tuple(node.attrs.items())}
    return norm, [Node(activated_batch_norm, norm.inputs, attrs, [*node.outputs, *norm.outputs[1:]])]


# By the primitive that ends the chain.
_JOINS = {
    ops.matmul: transformer_joins.attention,
    ops.attention: transformer_joins.repeated_heads,
    ops.grouped_attention: transformer_joins.repeated_heads,
    ops.multiply: transformer_joins.root_mean_square,
    ops.divide: transformer_joins.root_mean_square,
    ops.add: transformer_joins.rotary,
}


@graph_pass
def join(graph: Graph) -> Graph:
    """Replaces each chain that has a coarser primitive.

    The result is only fit to be copied by another pass, since values keep the producers that they had.
    """
    chains = Chains(graph)
    replacements: dict[Node, list[Node]] = {}
    for node in graph.nodes:
        if node.inputs and dtypes.widened(node.inputs[0].spec.dtype) is dtypes.float32:
            found = _JOINS.get(node.primitive, _activated_norm)(chains, node)
            if found is not None:
                replacements.update({node: [], found[0]: found[1]})
    if not replacements:
        return graph
    nodes = [new for node in graph.nodes for new in replacements.get(node, (node,))]
    return Graph(graph.inputs, needed_nodes(nodes, graph.outputs), graph.outputs, graph.writes)
