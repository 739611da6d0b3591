"""What the joins share: following values back to their makers, and writing the nodes that replace a chain."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from oarlock import ops
from oarlock.core.primitive import Primitive
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import trace
from oarlock.ir.graph import Graph, Node, Value

Joined: TypeAlias = tuple[Node, list[Node]]  # a node, and those that take its place


class Chains:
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

    def origin(self, value: Value, *passed: Primitive) -> Value:
        """`value` before any copies and nodes of `passed`, whoever else reads them."""
        while (node := self.makers.get(value)) and (node.primitive is ops.copy or node.primitive in passed):
            value = node.inputs[0]
        return value


def number_in(value: Value) -> float | None:
    """That of a constant with one element."""
    return value.constant.item() if value.constant is not None and value.constant.size == 1 else None


def either_way(node: Node | None) -> list[Sequence[Value]]:
    """The two operands of a node, if there is one, in both orders."""
    return [node.inputs, node.inputs[::-1]] if node else []


def factors(node: Node | None) -> list[Sequence[Value]]:
    """`either_way` for a multiplication, and the one order of a division."""
    return [node.inputs] if node and node.primitive is ops.divide else either_way(node)


def replaced_by(node: Node, function: Callable[..., Tensor | Sequence[Tensor]], inputs: Sequence[Value]) -> Joined:
    """`function` of `inputs` makes the outputs of `node`."""
    body = trace(function, [x.spec for x in inputs])
    outer = dict(zip([*body.inputs, *body.outputs], [*inputs, *node.outputs]))

    def renamed(values: Sequence[Value]) -> list[Value]:
        return [outer.get(x, x) for x in values]

    return node, [Node(part.primitive, renamed(part.inputs), part.attrs, renamed(part.outputs)) for part in body.nodes]
