"""Moves constant scales and shifts, such as a frozen batch norm's, into the constant weights of a layer beside them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.primitive import Primitive
from oarlock.ir.graph import Graph, Node, Value
from oarlock.passes.simplify import Rewrite

_CHANNEL_AXES: dict[Primitive, int] = {ops.conv: 1, ops.conv_transpose: 1, ops.linear: -1, ops.matmul: -1}
_MAX_WEIGHTS = 1 << 18  # a larger layer hardly notices a scale, and is not worth a second copy
_MAX_INPUT_SHIFT = 8.0  # a larger one may be there to cancel most of the input, which takes every digit


class Affine(NamedTuple):
    """`x * scale + shift`. Each is a number, or has one for each channel."""

    x: Value
    scale: np.ndarray
    shift: np.ndarray


def _per_channel(constant: np.ndarray, rank: int, axis: int) -> np.ndarray | None:
    dims = (1,) * (rank - constant.ndim) + constant.shape
    return constant.astype(np.float64).ravel() if constant.size == dims[axis] else None


def as_affine(node: Node, axis: int) -> Affine | None:
    primitive, one, zero = node.primitive, np.ones(1), np.zeros(1)
    unknown = [x for x in node.inputs if x.constant is None]
    if len(unknown) != 1 or len(node.outputs) != 1 or unknown[0].spec != node.outputs[0].spec:
        return None
    x, constants = unknown[0], [x.constant for x in node.inputs if x.constant is not None]
    is_first = x is node.inputs[0]
    if primitive is ops.batch_norm_inference and is_first and axis % x.spec.ndim == 1:
        weight, bias, mean, variance = (constant.astype(np.float64) for constant in constants)
        scale = weight / np.sqrt(variance + node.attrs["epsilon"])
        return Affine(x, scale, bias - mean * scale)
    if primitive not in (ops.add, ops.multiply) and not (primitive in (ops.subtract, ops.divide) and is_first):
        return None
    other = _per_channel(constants[0], x.spec.ndim, axis)
    if other is None:
        return None
    terms = {
        ops.add: (one, other),
        ops.subtract: (one, -other),
        ops.multiply: (other, zero),
        ops.divide: (1 / other, zero),
    }
    return Affine(x, *terms[primitive])


def _channel_axis(node: Node, max_weights: float) -> int | None:
    """The output's channel axis, if the node is a layer whose weights may take a scale."""
    if node.primitive not in _CHANNEL_AXES or node.outputs[0].spec.dtype is not dtypes.float32:
        return None
    x, weight, *_ = node.inputs
    if x.constant is not None or any(other.constant is None for other in node.inputs[1:]):
        return None
    if not 0 < weight.spec.size <= max_weights or (node.primitive is ops.matmul and weight.spec.ndim != 2):
        return None
    return _CHANNEL_AXES[node.primitive]


class Folding(Rewrite):
    def __init__(self, graph: Graph, max_weights: float = _MAX_WEIGHTS) -> None:
        super().__init__(graph, dropped=())
        self.max_weights = max_weights
        self.users = graph.users()
        self.makers = {value: node for node in graph.nodes for value in node.outputs}
        self.folded: dict[Node, Value] = {}  # the layer that stands for each node after it

    def before(self, x: Value, axis: int, max_shift: float = _MAX_INPUT_SHIFT) -> Affine:
        """The scales and shifts that make `x`, and that nothing else reads, as one."""
        found = Affine(x, np.ones(1), np.zeros(1))
        while len(self.users[found.x]) == 1 and (node := self.makers.get(found.x)) and node not in self.folded:
            step = as_affine(node, axis)
            if step is None:
                break
            shift = step.shift * found.scale + found.shift
            if not np.abs(shift).max() <= max_shift:
                break
            found = Affine(step.x, step.scale * found.scale, shift)
        return found

    def after(self, out: Value, axis: int) -> tuple[Affine, list[Node]]:
        """The scales and shifts that alone read `out`, as one, and their nodes."""
        found, nodes = Affine(out, np.ones(1), np.zeros(1)), []
        while len(self.users[out]) == 1 and (node := self.users[out][0]) and (step := as_affine(node, axis)):
            found = Affine(found.x, found.scale * step.scale, found.shift * step.scale + step.shift)
            nodes.append(node)
            out = node.outputs[0]
        return found, nodes

    def replacement(self, node: Node) -> Sequence[Value] | None:
        if node in self.folded:
            return [self.folded[node]]
        axis = _channel_axis(node, self.max_weights)
        if axis is None:
            return None
        x, layer = node.inputs[0], node.primitive
        # Padding is not shifted, so a layer that pads cannot take over a shift of its input.
        is_unpadded = layer is not ops.conv_transpose and all(pair == (0, 0) for pair in node.attrs.get("pads", ()))
        before = self.before(x, axis) if is_unpadded else Affine(x, np.ones(1), np.zeros(1))
        after, absorbed = self.after(node.outputs[0], axis)
        if before.x is x and not absorbed:
            return None
        arrays = _folded_weights(node, before, after)
        if not all(np.isfinite(array).all() for array in arrays):
            return None
        inputs = [self.new(before.x), *map(self.builder.array, arrays)]
        (out,) = self.builder.add(ops.linear if layer is ops.matmul else layer, inputs, self.attrs(node))
        self.folded.update(dict.fromkeys(absorbed, out))
        return [out]


def _folded_weights(node: Node, before: Affine, after: Affine) -> list[np.ndarray]:
    original, *biases = [x.constant for x in node.inputs[1:] if x.constant is not None]
    groups = node.attrs.get("groups", 1)
    weight = np.array(original, np.float32, order="C")
    view = weight.reshape(groups, weight.shape[0] // groups, weight.shape[1], -1)
    view = view if node.primitive is ops.conv else view.swapaxes(1, 2)  # groups, outputs, inputs, taps

    def grouped(numbers: np.ndarray, axis: int) -> np.ndarray:
        dims = [groups, 1, 1, 1]
        dims[axis] = view.shape[axis]
        return np.broadcast_to(numbers, groups * dims[axis]).reshape(dims)

    bias = (view * grouped(before.shift, 2)).sum((2, 3)).ravel() + (biases[0] if biases else 0)
    view *= grouped(after.scale, 1) * grouped(before.scale, 2)
    return [weight, (bias * after.scale + after.shift).astype(np.float32)]


def fold(graph: Graph, max_weights: float = _MAX_WEIGHTS) -> Graph:
    if all(_channel_axis(node, max_weights) is None for node in graph.nodes):
        return graph
    with np.errstate(all="ignore"):
        return Folding(graph, max_weights).run()
