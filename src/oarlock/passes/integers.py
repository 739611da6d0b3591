"""Turns layers between `quantize_linear` and `dequantize_linear`, with constant weights, into integer steps.

The levels that a layer reads are stored as bytes, `level + 128`. Its result is `float32(sum) * scale + bias`, in which
the constants have taken in the scales and shifts that follow. All else is elementwise, and fuses into the layer.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import all_known
from oarlock.core.primitive import Primitive
from oarlock.core.tensor import Tensor
from oarlock.ir.graph import Graph, Node, Value
from oarlock.ops import evaluator, prims
from oarlock.ops.integer_layers import (
    MAX_DEPTH,
    integer_conv,
    integer_matmul,
    integer_max_pool,
    integer_sum_pool,
    to_byte,
)
from oarlock.ops.quantization import SMALLEST_SCALE, dequantize_linear, nearest_level, quantize_linear
from oarlock.passes.fold import Affine, Folding, as_affine
from oarlock.passes.simplify import Rewrite

MIDDLE = 128  # the byte of the level 0
CHANNEL_AXES: dict[Primitive, int] = {ops.conv: 1, ops.linear: -1, ops.matmul: -1}  # of a layer's input and output
_LONGEST_VECTOR = 1 << 16
_VIEWS = (prims.reshape, prims.transpose, ops.copy, ops.detach)


class _Input(NamedTuple):
    """A value that equals `(views(bytes) - zero) * step`. The last two are single numbers, or one for each channel."""

    levels: Value
    views: list[Node]
    zero: np.ndarray
    step: np.ndarray


class _Layer(NamedTuple):
    input: _Input
    weight: np.ndarray
    scale: np.ndarray  # of each output channel's sums


def _dequantizing_step(node: Node) -> np.ndarray | None:
    """What one level stands for, if the node dequantises to float32 by constants."""
    scale = node.inputs[1].constant if node.primitive is dequantize_linear else None
    return (
        None if scale is None or scale.dtype != np.float32 else (scale / node.attrs["top"]).astype(np.float64).ravel()
    )


def _shaped(numbers: np.ndarray, rank: int, axis: int) -> np.ndarray:
    """Float32 numbers that broadcast along one axis."""
    dims = () if numbers.size == 1 else (-1, *[1] * (rank - 1 - axis % rank))
    return numbers.astype(np.float32).reshape(dims)


def _is_storable(node: Node) -> bool:
    if node.primitive is not quantize_linear or not 0 < node.attrs["top"] < MIDDLE:
        return False
    x, scale = node.inputs
    return x.spec.dtype is dtypes.float32 and x.spec.ndim > 1 and scale.constant is not None


class _FilledVectors(Rewrite):
    """A file holds equal scales or shifts as one number that is repeated. This makes constants of them again."""

    def replacement(self, node: Node) -> Sequence[Value] | None:
        number = self.new(node.inputs[0]).constant if node.primitive is prims.broadcast_to else None
        if number is None or not all_known(*(dims := node.outputs[0].spec.dims)) or math.prod(dims) > _LONGEST_VECTOR:
            return None
        return [self.builder.array(np.broadcast_to(number, dims).copy())]


class _Integers(Folding):
    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self.layers = {node: layer for node in graph.nodes if (layer := self._layer(node))}
        self.pools = {node: source for node in graph.nodes if (source := self._pooled(node))}
        self.stored = {layer.input.levels for layer in self.layers.values()} | {x.levels for x in self.pools.values()}
        self.bytes: dict[Value, Value] = {}  # the new value that holds each of those

    # Finding the patterns

    def _input(self, x: Value, axis: int) -> _Input | None:
        step, shift, views = np.ones(1), np.zeros(1), list[Node]()
        while (node := self.makers.get(x)) and x.spec.ndim > 1 and not _is_storable(node):
            if node.primitive in _VIEWS:
                x, views = node.inputs[0], [node, *views] if node.primitive.restride else views
                continue
            affine = as_affine(node, axis)
            if (own := _dequantizing_step(node)) is not None and node.attrs["axis"] in (None, axis % x.spec.ndim):
                affine = Affine(node.inputs[0], own, np.zeros(1))
            if affine is None or (views and max(affine.scale.size, affine.shift.size) > 1):
                return None
            x, step, shift = affine.x, affine.scale * step, affine.shift * step + shift
        zero = MIDDLE - shift / step
        is_byte = (np.abs(zero - np.rint(zero).clip(0, 255)) < 1e-3).all() and np.isfinite(step).all()
        return (
            _Input(x, views, np.rint(zero).astype(np.uint8), step) if node and _is_storable(node) and is_byte else None
        )

    def _weights(self, weight: Value) -> tuple[np.ndarray, np.ndarray] | None:
        """The levels, and what one level stands for in each element."""
        node = self.makers.get(weight)
        if node is None:
            return None if weight.constant is None else (weight.constant, np.broadcast_to(1.0, weight.spec.dims))
        if node.primitive in _VIEWS and all_known(*weight.spec.dims) and (found := self._weights(node.inputs[0])):
            order, dims = node.attrs.get("order"), weight.spec.dims
            return tuple([x.reshape(dims) if order is None else x.transpose(order) for x in found])  # type: ignore[return-value]
        step = _dequantizing_step(node)
        if step is None or (levels := node.inputs[0].constant) is None or not levels.ndim:
            return None
        return levels, np.broadcast_to(_shaped(step, levels.ndim, node.attrs["axis"] or 0), levels.shape)

    def _layer(self, node: Node) -> _Layer | None:
        axis = CHANNEL_AXES.get(node.primitive)
        source = None if axis is None else self._input(node.inputs[0], axis)
        found = source and self._weights(node.inputs[1])
        if not source or not found or not found[0].size or (axis == -1 and found[0].ndim != 2):
            return None
        levels, steps = found
        weight, steps = levels.astype(np.int8, copy=False), steps if axis == 1 else steps.T
        first = steps[(slice(None), *[slice(1)] * (steps.ndim - 1))]
        if levels.size > MAX_DEPTH * len(steps) or not (np.array_equal(weight, levels) and (steps == first).all()):
            return None
        groups = node.attrs.get("groups", 1) if source.step.size > 1 else 1
        by_group = source.step.reshape(groups, -1)
        if (by_group != by_group[:, :1]).any():  # the terms of one sum must share their scale
            return None
        return _Layer(source, weight, first.ravel() * np.repeat(by_group[:, 0], len(steps) // groups))

    def _pooled(self, node: Node) -> _Input | None:
        source = self._input(node.inputs[0], 1) if node.primitive is ops.sum_pool else None
        return source if source and source.zero.size == 1 else None

    # Replacing them

    def replacement(self, node: Node) -> Sequence[Value] | None:
        if node in self.folded:
            return [self.folded[node]]
        if node in self.layers:
            return [self._integer_layer(node, self.layers[node])]
        if node in self.pools:
            source, geometry = self.pools[node], dict(self.attrs(node))
            step = source.step * geometry.pop("scale")
            sums = self.builder.add(integer_sum_pool, [self._read(source)], {"zero": source.zero.item(), **geometry})
            return [self._scaled(Affine(sums[0], step, np.zeros(1)), 1)]
        if node.primitive is ops.add and (centred := self._centred(node)):
            return [centred]
        if node.primitive is quantize_linear and node.outputs[0] in self.stored:
            stored = self.bytes[node.outputs[0]] = self._quantized(node)
            return self.builder.compose(lambda x: ops.cast(x, dtypes.float32) - float(MIDDLE), stored)
        return self._dequantized(node) if node.primitive is dequantize_linear else None

    def _centred(self, node: Node) -> Value | None:
        """For a sum that only moves the zero of some bytes: one subtraction in the place of two steps."""
        source = self._input(node.outputs[0], 1)
        if source is None or source.levels not in self.bytes or source.views or (source.step != 1).any():
            return None
        (x,) = self.builder.add(prims.cast, [self.bytes[source.levels]], {"dtype": dtypes.float32})
        return self._scaled(Affine(x, source.step, -source.zero.astype(np.float64)), 1)

    def _dequantized(self, node: Node) -> Sequence[Value] | None:
        inputs = [self.new(value) for value in node.inputs]
        arrays = [value.constant for value in inputs if value.constant is not None]
        is_weight = all(
            user in self.layers and user.inputs[1] is node.outputs[0] for user in self.users[node.outputs[0]]
        )  # type: ignore[union-attr]
        if len(arrays) == 2 and not is_weight:
            return [self.builder.array(evaluator.evaluate(dequantize_linear, arrays, node.attrs)[0])]
        step = _dequantizing_step(node)
        return inputs[:1] if node.inputs[0] in self.stored and step is not None and (step == 1).all() else None

    def _scaled(self, affine: Affine, axis: int) -> Value:
        x = affine.x
        for primitive, numbers, neutral in ((ops.multiply, affine.scale, 1), (ops.add, affine.shift, 0)):
            if (numbers != neutral).any():
                (x,) = self.builder.add(primitive, [x, self.builder.array(_shaped(numbers, x.spec.ndim, axis))], {})
        return x

    def _read(self, source: _Input) -> Value:
        x = self.bytes[source.levels]
        for view in source.views:
            (x,) = self.builder.add(view.primitive, [x], self.attrs(view))
        return x

    def _integer_layer(self, node: Node, layer: _Layer) -> Value:
        axis, builder, x = CHANNEL_AXES[node.primitive], self.builder, self._read(layer.input)
        channels = layer.weight.shape[1] * node.attrs["groups"] if axis == 1 else len(layer.weight)
        constants = map(builder.array, (layer.weight, np.broadcast_to(layer.input.zero, channels).copy()))
        (sums,) = builder.add(integer_conv if axis == 1 else integer_matmul, [x, *constants], self.attrs(node))
        (sums,) = builder.add(prims.cast, [sums], {"dtype": dtypes.float32})
        bias = self.new(node.inputs[2]) if node.inputs[2:] else builder.array(np.zeros(1, np.float32))
        if bias.constant is None:
            out = self._scaled(Affine(sums, layer.scale, np.zeros(1)), axis)
            trailing = [1] * (out.spec.ndim - 2) if axis == 1 else []
            return builder.compose(lambda x, bias: x + ops.reshape(bias, (*bias.dims, *trailing)), out, bias)[0]
        after, absorbed = self.after(node.outputs[0], axis)
        out = self._scaled(Affine(sums, layer.scale * after.scale, bias.constant * after.scale + after.shift), axis)
        self.folded.update(dict.fromkeys(absorbed, out))
        return out

    def _quantized(self, node: Node) -> Value:
        """The bytes. The scales and shifts that come before the node become one of each."""
        x, scale = node.inputs
        assert scale.constant is not None
        top, ties, given = node.attrs["top"], node.attrs["ties"], node.attrs["axis"]
        axes = (1, x.spec.ndim - 1) if given is None else (given,)
        chains = [(self.before(x, axis, np.inf), axis) for axis in axes]
        chain, axis = max(chains, key=lambda found: found[0].scale.size + found[0].shift.size)
        gain = top / np.maximum(scale.constant.astype(np.float64).ravel(), SMALLEST_SCALE)
        affine = Affine(chain.x, chain.scale * gain, chain.shift * gain)
        if (top, ties) == (MIDDLE - 1, "even") and chain.x is not x:
            return self._as_bytes(affine._replace(shift=affine.shift + MIDDLE), axis, to_byte)
        return self._as_bytes(affine, axis, functools.partial(_byte_of_level, top=top, ties=ties))

    def _as_bytes(self, affine: Affine, axis: int, rounding: functools.partial[Tensor] | Primitive) -> Value:
        """Rounds before any `max_pool` or `concat` that makes the value, so that those work on bytes too."""
        node = self.makers.get(affine.x) if len(self.users[affine.x]) == 1 else None
        is_uniform = affine.scale.size == affine.shift.size == 1
        if (
            node
            and node.primitive is ops.relu
            and rounding is to_byte
            and (affine.scale > 0).all()
            and not affine.shift.any()
        ):
            return self._as_bytes(affine._replace(x=node.inputs[0]), axis, rounding)  # saturating does its work
        if node and node.primitive is ops.max_pool and (affine.scale > 0).all() and (is_uniform or axis == 1):
            image = self._as_bytes(affine._replace(x=node.inputs[0]), axis, rounding)
            return self.builder.add(integer_max_pool, [image], self.attrs(node))[0]
        if node and node.primitive is prims.concat and all_known(*(sizes := [x.spec.dims[axis] for x in node.inputs])):
            parts = []
            for x, size, start in zip(node.inputs, sizes, itertools.accumulate(sizes, initial=0)):
                own = slice(start, start + size) if node.attrs["axis"] == axis else slice(None)
                numbers = [each if each.size == 1 else each[own] for each in (affine.scale, affine.shift)]
                parts.append(self._as_bytes(Affine(x, *numbers), axis, rounding))
            return self.builder.add(prims.concat, parts, self.attrs(node))[0]
        return self.builder.compose(rounding, self._scaled(affine._replace(x=self.new(affine.x)), axis))[0]


def _byte_of_level(x: Tensor, top: int, ties: str) -> Tensor:
    is_whole_range = (top, ties) == (MIDDLE - 1, "even")
    return to_byte((ops.rint(x) if is_whole_range else nearest_level(x, top, ties)) + float(MIDDLE))


def as_integers(graph: Graph) -> Graph:
    """It also folds the dequantised constants that no integer layer takes."""
    if not any(node.primitive in (quantize_linear, dequantize_linear) for node in graph.nodes):
        return graph
    with np.errstate(all="ignore"):
        return _Integers(_FilledVectors(graph, dropped=()).run()).run()
