"""Replaces nodes with graphs: their decompositions, or the forms that a backend has kernels for."""

from __future__ import annotations

from collections.abc import Callable
from math import prod

from oarlock import ops
from oarlock.compiler.formulas import is_expressible
from oarlock.compiler.programs import HALVES
from oarlock.core import dtypes
from oarlock.core.dims import Dims, all_known
from oarlock.core.primitive import Primitive
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor, as_sequence
from oarlock.ir.builder import trace
from oarlock.ir.graph import Graph, Node, Value, needed_nodes
from oarlock.ir.verifier import graph_pass
from oarlock.ops import prims

# The row-major index of each element, which takes no memory. It counts as stateful so that nothing folds it.
positions = Primitive("positions", infer=lambda *, dims: Spec(dims, dtypes.uint32), stateful=True)
uniform_at = Primitive("uniform_at", infer=lambda key, place: Spec(place.dims, dtypes.float32), elementwise=True)


@graph_pass
def inline(graph: Graph, expansion: Callable[[Node], Graph | None]) -> Graph:
    """The graph with each node replaced by its expansion, until none has one."""
    nodes: list[Node] = []

    def copy(body: Graph, renamed: dict[Value, Value]) -> list[Value]:
        for node in body.nodes:
            inputs, parts = [renamed.get(value, value) for value in node.inputs], expansion(node)
            if parts is not None:
                renamed.update(zip(node.outputs, copy(parts, dict(zip(parts.inputs, inputs)))))
                continue
            nodes.append(fresh := Node(node.primitive, inputs, node.attrs))
            fresh.outputs = [Value(value.spec, fresh) for value in node.outputs]
            renamed.update(zip(node.outputs, fresh.outputs))
        return [renamed.get(value, value) for value in body.outputs]

    outputs = copy(graph, {})
    return Graph(graph.inputs, needed_nodes(nodes, outputs), outputs, graph.writes)


def traced(node: Node, function: Callable[..., object]) -> Graph:
    """The graph of `function`, which takes the node's inputs."""
    return trace(function, [value.spec for value in node.inputs])


def reads_halves(node: Node) -> bool:
    return any(value.spec.dtype in HALVES for value in node.inputs)


def is_arithmetic_on_halves(node: Node) -> bool:
    """Whether a program could hold this elementwise node, were its inputs float32."""
    primitive = node.primitive
    is_arithmetic = primitive.elementwise and primitive.reference is not None and primitive is not prims.cast
    return is_arithmetic and reads_halves(node) and not is_expressible(node)


def widened(node: Node) -> Graph:
    """The node on float32, as its reference would compute it."""

    def call(*inputs: Tensor) -> list[Tensor]:
        wide = [ops.cast(x, dtypes.float32) if x.dtype in HALVES else x for x in inputs]
        results = as_sequence(node.primitive(*wide, **node.attrs))
        return [ops.cast(result, value.spec.dtype) for result, value in zip(results, node.outputs)]

    return traced(node, call)


def from_positions(node: Node) -> Graph | None:
    """A float32 draw, or a range, as an elementwise function of each element's position."""
    if node.primitive not in (prims.random_uniform, prims.iota):
        return None
    dims, dtype = node.outputs[0].spec
    if not _fits_positions(dims):
        return None
    if node.primitive is prims.random_uniform:
        return traced(node, lambda key: uniform_at(key, positions(dims=dims))) if dtype is dtypes.float32 else None
    if dtype.is_narrow or dtype.is_complex:
        return None
    return traced(node, lambda: ops.copy(ops.cast(positions(dims=dims), dtype)))


def _fits_positions(dims: Dims) -> bool:
    return all_known(*dims) and prod(dims) < 2**31
