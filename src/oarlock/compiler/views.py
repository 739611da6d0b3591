"""Moves an activation ahead of the reshapes and transposes before it, so that it can be its producer's epilogue."""

from __future__ import annotations

from collections.abc import Callable

from oarlock.core.primitive import Primitive
from oarlock.ir.graph import Graph, Node, Value
from oarlock.ir.verifier import graph_pass
from oarlock.ops import prims


@graph_pass
def activate_before_views(graph: Graph, takes_epilogue: Callable[[Primitive], bool]) -> Graph:
    """The result is only fit to be copied by another pass, since values keep the producers that they had."""
    users, makers = graph.users(), {node.outputs[0]: node for node in graph.nodes if node.outputs}
    replacements: dict[Node, list[Node]] = {}
    for node in graph.nodes:
        if not node.primitive.elementwise or len(node.inputs) != 1 or len(node.outputs) != 1:
            continue
        x, views = node.inputs[0], list[Node]()
        while len(users[x]) == 1 and x in makers and makers[x].primitive in (prims.reshape, prims.transpose):
            views.insert(0, makers[x])
            x = makers[x].inputs[0]
        is_fused = views and len(users[x]) == 1 and x in makers and takes_epilogue(makers[x].primitive)
        if not is_fused or node.outputs[0].spec.dtype is not x.spec.dtype:
            continue
        values = [x, Value(x.spec), *[Value(view.outputs[0].spec) for view in views[:-1]], node.outputs[0]]
        replacements |= {view: [] for view in views}
        replacements[node] = [
            Node(step.primitive, [before], step.attrs, [after])
            for step, before, after in zip([node, *views], values, values[1:])
        ]
    if not replacements:
        return graph
    nodes = [new for node in graph.nodes for new in replacements.get(node, (node,))]
    return Graph(graph.inputs, nodes, graph.outputs, graph.writes)
