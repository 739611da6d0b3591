"""Multiplies the constant weights of two 1x1 convolutions in a row, where one layer is less work than the two."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.ir.graph import Graph, Node, Value
from oarlock.passes.simplify import Rewrite

_MAX_PRODUCT = 1 << 28  # multiplications; more would slow the start


def _matrix(node: Node) -> np.ndarray | None:
    """The weight as (outputs, inputs), if the node is a plain 1x1 convolution with constant weights."""
    if node.primitive is not ops.conv or node.outputs[0].spec.dtype is not dtypes.float32:
        return None
    weight, attrs = node.inputs[1].constant, node.attrs
    if weight is None or node.inputs[-1].constant is None or any(pair != (0, 0) for pair in attrs["pads"]):
        return None
    is_plain = prod(weight.shape[2:]) == prod(attrs["strides"]) == attrs["groups"] == 1
    return weight.reshape(weight.shape[:2]) if is_plain else None


def _pairs(graph: Graph) -> dict[Node, Node]:
    """The first layer of each pair, by the second."""
    users, pairs = graph.users(), dict[Node, Node]()
    for node in graph.nodes:
        if node in pairs or (first := _matrix(node)) is None or len(readers := users[node.outputs[0]]) != 1:
            continue
        if readers[0] is not None and (second := _matrix(readers[0])) is not None:
            size = len(second) * first.shape[1]
            if size < first.size + second.size and size * len(first) <= _MAX_PRODUCT:
                pairs[readers[0]] = node
    return pairs


class _Composing(Rewrite):
    def __init__(self, graph: Graph, pairs: dict[Node, Node]) -> None:
        super().__init__(graph, dropped=())
        self.pairs = pairs

    def replacement(self, node: Node) -> Sequence[Value] | None:
        if (inner := self.pairs.get(node)) is None:
            return None
        first, second = (np.asarray(_matrix(each), np.float64) for each in (inner, node))
        shifts: list[Any] = [
            each.inputs[2].constant if each.inputs[2:] else np.zeros(each.inputs[1].spec.dims[0])
            for each in (inner, node)
        ]
        weight = (second @ first).reshape(len(second), *inner.inputs[1].spec.dims[1:])
        arrays = [array.astype(np.float32) for array in (weight, second @ shifts[0] + shifts[1])]
        if not all(np.isfinite(array).all() for array in arrays):
            return None
        return self.builder.add(
            ops.conv, [self.new(inner.inputs[0]), *map(self.builder.array, arrays)], self.attrs(node)
        )


def compose_layers(graph: Graph) -> Graph:
    pairs = _pairs(graph)
    with np.errstate(all="ignore"):
        return _Composing(graph, pairs).run() if pairs else graph
