"""Replaces primitives that have no lowering with their decompositions, so that the parts can fuse."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from oarlock import dtypes
from oarlock.backends.cpu.formulas import is_expressible
from oarlock.backends.cpu.kernels.reduce import REDUCTIONS
from oarlock.backends.cpu.lowering import LOWERINGS
from oarlock.dims import Dims
from oarlock.eager.primitive import Primitive
from oarlock.eager.tensor import Tensor, as_sequence
from oarlock.graph.builder import decomposition, trace, with_fresh_outputs
from oarlock.graph.ir import Graph, Node, Value, aliases_input
from oarlock.graph.passes.simplify import INERT, simplify
from oarlock.ops.elementwise import cast
from oarlock.spec import Spec

_HALVES = (dtypes.float16, dtypes.bfloat16)
_TAKE_HALVES = ("concat", "update_slice", "gather", "cpu_update")

# A float32 draw is an elementwise function of the key and of each element's position, which takes no memory.
# Positions count as stateful only so that nothing folds them into a constant.
positions = Primitive("cpu_positions", infer=lambda *, dims: Spec(dims, dtypes.uint32), stateful=True)
uniform_at = Primitive("uniform_at", infer=lambda key, place: Spec(place.dims, dtypes.float32), elementwise=True)
# Any optimizer's step, so that one lowering serves them all.
update = Primitive(
    "cpu_update",
    infer=lambda *specs, step, **attrs: step.infer(*specs, **attrs),
    decompose=lambda *inputs, step, **attrs: step.decompose(*inputs, **attrs),
)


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


def _widened(node: Node) -> Graph:
    """The node on float32, as its reference would compute it."""

    def call(*inputs: Tensor) -> list[Tensor]:
        wide = [cast(x, dtypes.float32) if x.dtype in _HALVES else x for x in inputs]
        results = as_sequence(node.primitive(*wide, **node.attrs))
        return [cast(result, value.spec.dtype) for result, value in zip(results, node.outputs)]

    return trace(call, [value.spec for value in node.inputs])


def _computes_on_halves(node: Node) -> bool:
    primitive = node.primitive
    if not any(value.spec.dtype in _HALVES for value in node.inputs) or primitive.exact_types or aliases_input(node):
        return False
    if primitive.elementwise:
        return primitive.reference is not None and primitive.name != "cast" and not is_expressible(node)
    return (primitive.name in LOWERINGS or primitive.name in REDUCTIONS) and primitive.name not in _TAKE_HALVES


def _expansion(node: Node) -> Graph | None:
    if hasattr(node.primitive, "group_size"):
        inputs = [Value(value.spec) for value in node.inputs]
        general = Node.calling(update, inputs, {"step": node.primitive, **node.attrs})
        return Graph(inputs, [general], general.outputs)
    if _computes_on_halves(node):
        return _widened(node)
    if node.primitive.name == "random_uniform" and node.attrs["dtype"] is dtypes.float32:
        return _draw(node.attrs["dims"])
    name = node.primitive.name
    if name in LOWERINGS or name in REDUCTIONS or is_expressible(node) or not prefers_decomposition(node):
        return None
    parts = decomposition(node)
    # Gradients taken inside a decomposition leave copies behind.
    return with_fresh_outputs(simplify(parts)) if any(part.primitive.name in INERT for part in parts.nodes) else parts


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
