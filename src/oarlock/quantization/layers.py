"""Finds the layers of a graph that could be integers, and the values at which their error can be measured."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from oarlock.backends.cpu.kernels.products.byte_layout import Runs
from oarlock.core import dtypes
from oarlock.ir.graph import Graph, Node, Value
from oarlock.ops.integer_layers import MAX_DEPTH
from oarlock.passes.integers import CHANNEL_AXES


class Source(NamedTuple):
    """A layer's input, with the axis of its channels. Layers that share one are quantised together."""

    value: Value
    axis: int


class Layer(NamedTuple):
    node: Node
    source: Source
    weight: np.ndarray  # (outputs, inputs of one group, *window)
    groups: int

    @property
    def is_depthwise(self) -> bool:
        return self.groups > 1 and self.weight.shape[:2] == (self.groups, 1)

    @property
    def depth(self) -> int:
        return int(self.weight[0].size)

    @property
    def runs(self) -> Runs:
        return Runs.of(self.weight.shape, self.groups, self.node.attrs.get("dilations", (1,)))

    @property
    def filters(self) -> np.ndarray:
        """The weight as (groups, outputs, inputs, taps)."""
        return self.weight.reshape(self.groups, len(self.weight) // self.groups, self.weight.shape[1], -1)

    def describe(self) -> str:
        outputs, inputs, *window = self.weight.shape
        kind = "depthwise" if self.is_depthwise else "conv" if window else "linear"
        return " ".join(filter(None, [kind, "x".join(map(str, window)), f"{inputs * self.groups}>{outputs}"]))


def _as_layer(node: Node) -> Layer | None:
    axis = CHANNEL_AXES.get(node.primitive)
    if axis is None or node.inputs[0].constant is not None or node.inputs[0].spec.dtype is not dtypes.float32:
        return None
    x, weight = node.inputs[0], node.inputs[1].constant
    if weight is None or any(bias.constant is None for bias in node.inputs[2:]) or (axis == -1 and weight.ndim != 2):
        return None
    layer = Layer(node, Source(x, axis % x.spec.ndim), weight if axis == 1 else weight.T, node.attrs.get("groups", 1))
    return layer if weight.size and layer.depth <= MAX_DEPTH and np.isfinite(weight).all() else None


def layers_and_probes(graph: Graph) -> tuple[list[Layer], list[Value]]:
    """The probes are the outputs, or else the last floats before a discrete choice, such as an argmax or a loop.

    The error of a layer after such a choice could not be measured, so it is not listed.
    """
    layers, probes = [], []
    affected, chosen = set[Value](), set[Value]()
    for node in graph.nodes:
        read = [value for value in node.inputs if value in affected]
        is_discrete = node.binds or node.primitive.interpreted or not all(x.spec.dtype.is_float for x in node.outputs)
        if not chosen.isdisjoint(node.inputs) or (read and is_discrete):
            chosen.update(node.outputs)
            probes += read
        elif (layer := _as_layer(node)) or read:
            affected.update(node.outputs)
            layers += [layer] if layer else []
    return layers, list(dict.fromkeys([*[value for value in graph.outputs if value in affected], *probes]))
