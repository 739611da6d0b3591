"""Zeroes the constant weights that are too small to matter, since subnormal sums are slow on many processors."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.ir.graph import Graph, Node, Value
from oarlock.passes.simplify import Rewrite

_LAYERS = (ops.conv, ops.conv_transpose, ops.linear, ops.matmul)
_MAX_WEIGHTS = 1 << 22  # looking through a larger layer would slow the start
_TINY, _TINY_SHARE = 2.0**-100, 2.0**-70  # the second is of the layer's largest weight


def _flushed(node: Node) -> np.ndarray | None:
    """The layer's weight, if some of it is negligible."""
    weight = node.inputs[1].constant if node.primitive in _LAYERS else None
    if weight is None or node.inputs[1].spec.dtype is not dtypes.float32 or not 0 < weight.size <= _MAX_WEIGHTS:
        return None
    sizes = np.abs(weight)
    negligible = sizes < _TINY
    if not sizes[negligible].any():
        return None
    negligible &= sizes < float(sizes.max()) * _TINY_SHARE
    return np.where(negligible, np.float32(0), weight)


class _Flushing(Rewrite):
    def __init__(self, graph: Graph, weights: dict[Node, np.ndarray]) -> None:
        super().__init__(graph, dropped=())
        self.weights = weights

    def replacement(self, node: Node) -> Sequence[Value] | None:
        if node not in self.weights:
            return None
        x, _, *others = node.inputs
        inputs = [self.new(x), self.builder.array(self.weights[node]), *map(self.new, others)]
        return self.builder.add(node.primitive, inputs, self.attrs(node))


def flush_weights(graph: Graph) -> Graph:
    weights = {node: weight for node in graph.nodes if (weight := _flushed(node)) is not None}
    return _Flushing(graph, weights).run() if weights else graph
