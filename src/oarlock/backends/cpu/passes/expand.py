"""Replaces primitives that have no lowering with their decompositions, so that the parts can fuse."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from oarlock import dtypes
from oarlock.backends.cpu.formulas import is_expressible
from oarlock.backends.cpu.lowering import LOWERINGS
from oarlock.dims import Dims
from oarlock.eager.primitive import Primitive
from oarlock.graph.builder import decomposition
from oarlock.graph.ir import Graph, Node, Value
from oarlock.spec import Spec

# A float32 draw is an elementwise function of the key and of each element's position, which takes no memory.
positions = Primitive("cpu_positions", infer=lambda *, dims: Spec(dims, dtypes.uint32))
uniform_at = Primitive("uniform_at", infer=lambda key, place: Spec(place.dims, dtypes.float32), elementwise=True)


def _draw(dims: Dims) -> Graph:
    key = Value(Spec((), dtypes.int64))
    places = Node.calling(positions, [], {"dims": dims})
    draw = Node.calling(uniform_at, [key, *places.outputs], {})
    return Graph([key], [places, draw], draw.outputs)


def prefers_decomposition(node: Node) -> bool:
    """For a node that no kernel takes: whether its parts will do better than its NumPy reference."""
    if node.primitive.decompose is None:
        return False
    is_float32 = any(value.spec.dtype.numpy == np.float32 for value in (*node.inputs, *node.outputs))
    return node.primitive.reference is None or is_float32


def _expansion(node: Node) -> Graph | None:
    if node.primitive.name == "random_uniform" and node.attrs["dtype"] is dtypes.float32:
        return _draw(node.attrs["dims"])
    if node.primitive.name in LOWERINGS or is_expressible(node) or not prefers_decomposition(node):
        return None
    return decomposition(node)


def expand(graph: Graph) -> Graph:
    nodes: list[Node] = []

    def inline(body: Graph, renamed: dict[Value, Value]) -> Sequence[Value]:
        for node in body.nodes:
            inputs = [renamed.get(value, value) for value in node.inputs]
            parts = _expansion(node)
            if parts is not None:
                renamed.update(zip(node.outputs, inline(parts, dict(zip(parts.inputs, inputs)))))
            elif renamed:
                nodes.append(Node(node.primitive, inputs, node.attrs))
                nodes[-1].outputs = [Value(value.spec, nodes[-1]) for value in node.outputs]
                renamed.update(zip(node.outputs, nodes[-1].outputs))
            else:
                nodes.append(node)
        return [renamed.get(value, value) for value in body.outputs]

    outputs = inline(graph, {})
    return Graph(graph.inputs, nodes, outputs, graph.writes)
