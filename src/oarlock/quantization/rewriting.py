"""Writes a graph again with some layers quantised, in operators that PaddlePaddle has.

Paddle's levels are signed and have one scale and no zero. So a multiplication and an addition bring each channel into
their range first, and `passes/integers.py` takes those into its own arithmetic.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import Replay, trace
from oarlock.ir.graph import Graph, Node
from oarlock.ops.quantization import dequantize_linear, quantize_linear
from oarlock.passes.integers import MIDDLE
from oarlock.quantization.encoding import Encoding, Weights
from oarlock.quantization.layers import Source

_TOP = MIDDLE - 1


class Group(NamedTuple):
    """The layers that read one source, quantised."""

    encoding: Encoding
    weights: dict[Node, Weights]


def _per_channel(numbers: np.ndarray, source: Source) -> Tensor:
    trailing = [1] * (source.value.spec.ndim - 1 - source.axis)
    return ops.constant(numbers.astype(np.float32).reshape(-1, *trailing))


def _centred_bytes(x: Tensor, source: Source, encoding: Encoding) -> Tensor:
    """`byte - zero`, as floats."""
    scale = ops.scalar(float(_TOP), dtypes.float32)
    x = x * _per_channel(1 / encoding.step, source) + _per_channel(encoding.zero - MIDDLE, source)
    x = dequantize_linear(quantize_linear(x, scale, axis=None, top=_TOP, ties="even"), scale, axis=None, top=_TOP)
    return x + _per_channel(MIDDLE - encoding.zero, source)


def _weight(node: Node, weights: Weights) -> Tensor:
    levels, axis = (weights.levels, 0) if node.primitive is ops.conv else (weights.levels.T, 1)
    stored, scale = ops.constant(np.ascontiguousarray(levels)), ops.constant(weights.step * np.float32(_TOP))
    return dequantize_linear(stored, scale, axis=axis, top=_TOP)  # type: ignore[no-any-return]


class _Quantising(Replay):
    def __init__(
        self, graph: Graph, inputs: Sequence[Tensor], groups: Mapping[Source, Group], switches: Sequence[Tensor]
    ) -> None:
        super().__init__(graph, inputs)
        self.groups, self.switches = groups, dict(zip(groups, switches))
        self.sources = {node: source for source, group in groups.items() for node in group.weights}
        self.centred: dict[Source, Tensor] = {}
        # An image that only residual sums read beside the layers is never stored in floats.
        users = graph.users()
        self.in_bytes = {
            source.value: source
            for source, group in groups.items()
            if source.value.spec.ndim > 3
            and all(user in group.weights or (user and user.primitive is ops.add) for user in users[source.value])
        }

    def _centred(self, source: Source) -> Tensor:
        if source not in self.centred:
            self.centred[source] = _centred_bytes(self.tensor(source.value), source, self.groups[source].encoding)
        return self.centred[source]

    def _switched(self, source: Source, quantised: Tensor, plain: Tensor) -> Tensor:
        return ops.where(self.switches[source], quantised, plain) if self.switches else quantised

    def call(self, node: Node) -> Any:
        inputs = [self.tensor(value) for value in node.inputs]
        if source := self.sources.get(node):
            weights = self.groups[source].weights[node]
            quantised = self._centred(source), _weight(node, weights), ops.constant(weights.bias)
            plain = [*inputs, ops.constant(np.zeros_like(weights.bias))]
            operands = [self._switched(source, *pair) for pair in zip(quantised, plain)]
            return (ops.conv if node.primitive is ops.conv else ops.linear)(*operands, **self.attrs(node))
        if self.in_bytes.keys().isdisjoint(node.inputs):
            return super().call(node)
        for at, source in enumerate(map(self.in_bytes.get, node.inputs)):
            if source:
                decoded = self._centred(source) * _per_channel(self.groups[source].encoding.step, source)
                inputs[at] = self._switched(source, decoded, inputs[at])
        return ops.add(*inputs)


def quantised(graph: Graph, groups: Mapping[Source, Group], switched: bool = False) -> Graph:
    """If `switched`, it takes a further boolean for each group, and leaves in floats those whose boolean is false."""
    count = len(graph.inputs)
    specs = [value.spec for value in graph.inputs] + [Spec((), dtypes.bool_)] * (len(groups) * switched)
    return trace(lambda *inputs: _Quantising(graph, inputs[:count], groups, inputs[count:]).run(), specs)
