"""Swaps a 1x1 convolution with an upsampling or a mean over the pixels. All are linear, so they commute.

The results are only fit to be copied by another pass, since values keep the producers that they had.
"""

from __future__ import annotations

import functools
import operator
from itertools import accumulate
from math import prod

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.symbolic.integers import varies
from oarlock.core.tensor import Tensor
from oarlock.ir.graph import Graph, Node, Value, needed_nodes
from oarlock.ir.verifier import graph_pass
from oarlock.ops import prims
from oarlock.ops.resize import resize
from oarlock.passes.chains import replaced_by

_FEWEST_CHANNELS = 32  # with fewer, resizing the outputs costs what the convolution saves


def _is_pointwise(node: Node) -> bool:
    if node.primitive is not ops.conv or node.outputs[0].spec.dtype is not dtypes.float32:
        return False
    weight, attrs = node.inputs[1].spec.dims, node.attrs
    if varies((weight, *attrs.values())):
        return False
    return prod(weight[2:]) == prod(attrs["strides"]) == attrs["groups"] == 1 and not any(map(any, attrs["pads"]))


def _is_upsampling(node: Node | None) -> bool:
    if node is None or node.primitive is not resize:
        return False
    _, channels, *space = node.inputs[0].spec.dims
    return bool(channels >= _FEWEST_CHANNELS and prod(node.attrs["size"]) >= 2 * prod(space))


def _commuted(conv: Node, parts: list[Value], resizes: list[Node | None]) -> list[Node]:
    """The convolution of `parts` side by side, as a sum with a term for each part."""
    starts = list(accumulate([part.spec.dims[1] for part in parts], initial=0))

    def summed(*tensors: Tensor) -> Tensor:
        (weight, *bias), terms = tensors[len(parts) :], []
        for x, start, step in zip(tensors, starts, resizes):
            term = ops.conv(x, ops.narrow(weight, 1, start, x.dims[1]), **conv.attrs)
            terms.append(resize(term, **step.attrs) if step else term)
        total: Tensor = functools.reduce(operator.add, terms)
        return total + ops.reshape(bias[0], (-1, *[1] * (total.ndim - 2))) if bias else total

    sources = [step.inputs[0] if step else part for part, step in zip(parts, resizes)]
    return replaced_by(conv, summed, [*sources, *conv.inputs[1:]])[1]


@graph_pass
def convolve_before_upsampling(graph: Graph) -> Graph:
    """The convolution then has fewer pixels."""
    if not any(node.primitive is resize for node in graph.nodes):
        return graph
    makers, nodes = {value: node for node in graph.nodes for value in node.outputs}, []
    for node in graph.nodes:
        maker = makers.get(node.inputs[0]) if _is_pointwise(node) else None
        is_joined = maker is not None and maker.primitive is prims.concat and maker.attrs["axis"] == 1
        parts = list(maker.inputs if maker and is_joined else node.inputs[:1] if maker else ())
        resizes = [step if _is_upsampling(step := makers.get(part)) else None for part in parts]
        nodes += _commuted(node, parts, resizes) if any(resizes) and resizes.count(None) <= 2 else [node]
    return Graph(graph.inputs, needed_nodes(nodes, graph.outputs), graph.outputs, graph.writes)


def _mean_of_inputs(mean: Node, conv: Node) -> list[Node]:
    def squeezed(x: Tensor, *weights: Tensor) -> Tensor:
        return ops.conv(prims.reduce_mean(x, **mean.attrs), *weights, **conv.attrs)  # type: ignore[no-any-return]

    return replaced_by(mean, squeezed, conv.inputs)[1]


@graph_pass
def average_before_widening(graph: Graph) -> Graph:
    """The squeeze of a squeeze-excite block then reads fewer channels, and its gate can be the layer's epilogue."""
    if not any(node.primitive is prims.reduce_mean for node in graph.nodes):
        return graph
    makers, nodes = {value: node for node in graph.nodes for value in node.outputs}, []
    for node in graph.nodes:
        conv = makers.get(node.inputs[0]) if node.primitive is prims.reduce_mean else None
        if conv is not None and _is_pointwise(conv):
            (outputs, inputs, *window), pixels = conv.inputs[1].spec.dims, conv.outputs[0].spec.dims[2:]
            is_squeeze = node.attrs["keepdims"] and node.attrs["axes"] == tuple(range(2, 2 + len(window)))
            if is_squeeze and outputs >= 2 * inputs > 0 and 0 not in pixels:
                nodes += _mean_of_inputs(node, conv)
                continue
        nodes.append(node)
    return Graph(graph.inputs, needed_nodes(nodes, graph.outputs), graph.outputs, graph.writes)
