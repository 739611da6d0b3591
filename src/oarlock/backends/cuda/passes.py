"""Rewrites a graph into what the CUDA kernels take."""

from __future__ import annotations

from functools import partial

from oarlock import ops
from oarlock.compiler import inlining
from oarlock.core import dtypes
from oarlock.core.dims import all_known
from oarlock.core.spec import replaced
from oarlock.core.tensor import Tensor
from oarlock.ir.graph import Graph, Node
from oarlock.ops import prims
from oarlock.ops.windows import per_channel


def _bias_apart(node: Node, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return node.primitive(x, weight, **node.attrs) + per_channel(bias, x.ndim)  # type: ignore[no-any-return]


def _first_extreme(node: Node, x: Tensor) -> Tensor:
    axis, size = node.attrs["axis"], x.dims[node.attrs["axis"]]
    extreme = (ops.reduce_max if node.primitive is prims.argmax else ops.reduce_min)(x, axis, True)
    places = ops.reshape(ops.iota(size, dtypes.int64), replaced((1,) * x.ndim, axis, size))
    return ops.reduce_min(ops.where(ops.equal(x, extreme) | ops.isnan(x), places, size), axis)  # type: ignore[no-any-return]


def rewritten(node: Node) -> Graph | None:
    primitive = node.primitive
    if not node.outputs or not all_known(*node.outputs[0].spec.dims):
        return None
    is_sum = primitive.reduces or (primitive is ops.scatter and node.attrs["add"])
    if inlining.is_arithmetic_on_halves(node) or (is_sum and inlining.reads_halves(node)):
        return inlining.widened(node)
    if primitive in (ops.conv, ops.conv_transpose) and len(node.inputs) == 3:
        return inlining.traced(node, partial(_bias_apart, node))
    if primitive in (prims.argmax, prims.argmin):
        return inlining.traced(node, partial(_first_extreme, node))
    return inlining.from_positions(node)
