"""Finds chains of nodes that one coarser primitive does better. It runs before the gradient is taken."""

from __future__ import annotations

import inspect

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.primitive import Primitive
from oarlock.core.symbolic.integers import same
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import trace
from oarlock.ir.graph import Graph, Node, Value, needed_nodes
from oarlock.ir.verifier import graph_pass
from oarlock.ops.norms import activated_batch_norm


class _Chains:
    def __init__(self, graph: Graph) -> None:
        self.users = graph.users()
        self.makers = {value: node for node in graph.nodes for value in node.outputs}

    def maker(self, value: Value, *primitives: Primitive) -> Node | None:
        """The node of one of `primitives` that makes `value`, perhaps by way of copies, for one reader alone."""
        node = self.makers.get(value)
        if node is None or len(self.users[value]) != 1 or value is not node.outputs[0]:
            return None
        if node.primitive is ops.copy:
            return self.maker(node.inputs[0], *primitives)
        return node if node.primitive in primitives else None


def _is_activation(primitive: Primitive) -> bool:
    """Whether it is an elementwise function of one input, whose gradient needs only that input or the output."""
    if not primitive.elementwise or not isinstance(primitive.vjp, tuple) or len(primitive.vjp) != 1:
        return False
    parameters = inspect.signature(primitive.vjp[0]).parameters.values()
    saved = {parameter.name for parameter in parameters if parameter.kind != parameter.KEYWORD_ONLY}
    return saved in ({"grad", "x"}, {"grad", "out"})


def _activated_norm(chains: _Chains, node: Node) -> tuple[Node, list[Node]] | None:
    """Batch norm and then an activation. Joined, the tensor between them is never stored."""
    norm = chains.maker(node.inputs[0], ops.batch_norm) if len(node.inputs) == 1 else None
    if norm is None or not _is_activation(node.primitive) or node.outputs[0].spec != node.inputs[0].spec:
        return None
    attrs = {**norm.attrs, "activation": node.primitive, "settings": tuple(node.attrs.items())}
    return norm, [Node(activated_batch_norm, norm.inputs, attrs, [*node.outputs, *norm.outputs[1:]])]


def _unscaled(chains: _Chains, value: Value) -> tuple[Value, float]:
    """A value and a constant factor whose product is `value`."""
    node = chains.maker(value, ops.multiply, ops.divide)
    if node is not None:
        is_product = node.primitive is ops.multiply
        for x, other in (node.inputs, node.inputs[::-1])[: 1 + is_product]:
            number = other.constant.item() if other.constant is not None and other.constant.size == 1 else 0
            if same(x.spec, value.spec) and 1e-9 < abs(number) < 1e9:
                return x, number if is_product else 1 / number
    return value, 1.0


def _product_and_masks(chains: _Chains, scores: Value) -> tuple[Node, float, list[Value]] | None:
    """The product that `scores` are, its factor, and the mask that is added, if there is one."""
    addition = chains.maker(scores, ops.add)
    for unmasked, *masks in (addition.inputs, addition.inputs[::-1]) if addition else [[scores]]:
        unscaled, scale = _unscaled(chains, unmasked)
        product = chains.maker(unscaled, ops.matmul)
        if product is not None and unscaled.spec == scores.spec:
            return product, scale, masks
    return None


def _attention(chains: _Chains, node: Node) -> tuple[Node, list[Node]] | None:
    """A product, which may be scaled and masked, its softmax, and a second product."""
    softmax = chains.maker(node.inputs[0], ops.softmax) if node.primitive is ops.matmul else None
    if softmax is None or softmax.attrs["axis"] != node.inputs[0].spec.ndim - 1:
        return None
    scores = softmax.inputs[0]
    found = _product_and_masks(chains, scores)
    if found is None:
        return None
    product, scale, masks = found
    query, factor = _unscaled(chains, product.inputs[0])
    inputs = [query, product.inputs[1], node.inputs[1], *masks]
    lead = scores.spec.dims[:-2]
    if len(lead) > 2 or any(x.spec.dims[:-2] != lead for x in inputs[:3]):
        return None

    def attend(*tensors: Tensor) -> Tensor:
        query, key, value, *masks = [ops.reshape(x, (1,) * (4 - x.ndim) + x.dims) for x in tensors]
        out = ops.attention(query, ops.swap_last(key), value, *masks, scale=scale * factor)[0]
        return ops.reshape(out, node.outputs[0].spec.dims)

    body = trace(attend, [x.spec for x in inputs])
    outer = dict(zip([*body.inputs, *body.outputs], [*inputs, *node.outputs]))
    return node, [
        Node(
            part.primitive, [outer.get(x, x) for x in part.inputs], part.attrs, [outer.get(x, x) for x in part.outputs]
        )
        for part in body.nodes
    ]


@graph_pass
def join(graph: Graph) -> Graph:
    """Replaces each chain that has a coarser primitive.

    The result is only fit to be copied by another pass, since values keep the producers that they had.
    """
    chains = _Chains(graph)
    replacements: dict[Node, list[Node]] = {}
    for node in graph.nodes:
        if node.inputs and node.inputs[0].spec.dtype is dtypes.float32:
            found = _activated_norm(chains, node) or _attention(chains, node)
            if found is not None:
                replacements.update({node: [], found[0]: found[1]})
    if not replacements:
        return graph
    nodes = [new for node in graph.nodes for new in replacements.get(node, (node,))]
    return Graph(graph.inputs, needed_nodes(nodes, graph.outputs), graph.outputs, graph.writes)
