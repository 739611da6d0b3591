"""If-conversion: a branch that only works out flags and counters becomes a `where`, and so no longer ends a segment."""

from __future__ import annotations

from collections.abc import Sequence

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ir.graph import Graph, Node, Value
from oarlock.ops import prims
from oarlock.passes.simplify import Rewrite

_MAX_NODES = 16
# None of these can fail, so it does no harm to run them on the path that is not taken.
_HARMLESS = {ops.copy, ops.detach, prims.reshape, ops.cast, ops.where, ops.add, ops.subtract, ops.multiply}
_HARMLESS |= {ops.equal, ops.not_equal, ops.less, ops.less_equal, ops.greater, ops.greater_equal}
_HARMLESS |= {ops.bitwise_and, ops.bitwise_or, ops.bitwise_not}


def _is_trivial(region: Graph) -> bool:
    """Floats may carry gradients, which must not reach the path that is not taken."""
    values = [*region.outputs, *(value for node in region.nodes for value in node.inputs)]
    return (
        len(region.nodes) <= _MAX_NODES
        and all(node.primitive in _HARMLESS for node in region.nodes)
        and all(size == 1 for value in values for size in value.spec.dims)
        and not any(value.spec.dtype.is_inexact for value in region.outputs)
    )


def _is_selectable(node: Node) -> bool:
    regions = node.regions
    return regions.keys() == {"then", "otherwise"} and all(map(_is_trivial, regions.values()))


def _chosen(test: Tensor, then: Tensor, otherwise: Tensor) -> Tensor:
    return ops.where(ops.cast(ops.reshape(test, ()), dtypes.bool_), then, otherwise)


class _Selecting(Rewrite):
    def replacement(self, node: Node) -> Sequence[Value] | None:
        if not _is_selectable(node):
            return None
        test, *operands = map(self.new, node.inputs)
        sides = [self._inlined(node.attrs[name], operands) for name in ("then", "otherwise")]
        return [self.builder.compose(_chosen, test, *pair)[0] for pair in zip(*sides)]

    def _inlined(self, region: Graph, operands: Sequence[Value]) -> list[Value]:
        self.values.update(zip(region.inputs, operands, strict=True))
        for node in region.nodes:
            outputs = self.builder.add(node.primitive, [self.new(value) for value in node.inputs], node.attrs)
            self.values.update(zip(node.outputs, outputs))
        return [self.new(value) for value in region.outputs]


def select(graph: Graph) -> Graph:
    return _Selecting(graph, dropped=()).run() if any(map(_is_selectable, graph.nodes)) else graph
