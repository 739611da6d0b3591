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
from oarlock.ops.decoding import whole_masks
from oarlock.ops.windows import per_channel

_FEW_QUERIES = 4


def _bias_apart(node: Node, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return node.primitive(x, weight, **node.attrs) + per_channel(bias, x.ndim)  # type: ignore[no-any-return]


def _first_extreme(node: Node, x: Tensor) -> Tensor:
    axis, size = node.attrs["axis"], x.dims[node.attrs["axis"]]
    extreme = (ops.reduce_max if node.primitive is prims.argmax else ops.reduce_min)(x, axis, True)
    places = ops.reshape(ops.iota(size, dtypes.int64), replaced((1,) * x.ndim, axis, size))
    return ops.reduce_min(ops.where(ops.equal(x, extreme) | ops.isnan(x), places, size), axis)  # type: ignore[no-any-return]


def _decoding(node: Node, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None = None) -> list[Tensor]:
    """Attention of a few queries, as two reductions that read the cache where it lies.

    Shared heads are views, halves are widened in registers, and a long cache is split between blocks. cuDNN would plan
    anew for each length.
    """
    (batch, heads, queries, _), (own, keys), wide = query.dims, key.dims[1:3], dtypes.widened(query.dtype)
    grouped = (batch, own, heads // own, queries)

    def products(rows: Tensor, cache: Tensor) -> Tensor:
        spread = ops.unsqueeze(ops.unsqueeze(cache, 2), 2)
        a, b = (ops.cast(ops.broadcast_to(x, (*grouped, *cache.dims[2:])), wide) for x in (rows, spread))
        return a * b

    scores = ops.reduce_sum(products(ops.reshape(query, (*grouped, 1, query.dims[3])), key), 5)
    scores = ops.reshape(scores, (batch, heads, queries, keys)) * node.attrs["scale"]
    for whole in whole_masks(query, key, mask, node.attrs.get("causal", False)):
        scores = scores + ops.cast(whole, wide)
    peak = ops.reduce_max(scores, 3, True)
    total = ops.reduce_sum(weights := ops.exp(scores - peak), 3, True)
    out = ops.reduce_sum(products(ops.reshape(weights, (*grouped, keys, 1)), value), 4)
    out = ops.cast(ops.reshape(out, node.outputs[0].spec.dims) / total, query.dtype)
    return [out, ops.reshape(peak + ops.log(total), (batch, heads, queries))]


def _is_decoding(node: Node) -> bool:
    if node.primitive not in (ops.attention, ops.grouped_attention):
        return False
    return bool(node.inputs[0].spec.dims[2] <= _FEW_QUERIES) and all(value.spec.size > 0 for value in node.inputs)


def rewritten(node: Node) -> Graph | None:
    primitive = node.primitive
    if not node.outputs or not all_known(*node.outputs[0].spec.dims):
        return None
    if _is_decoding(node):
        return inlining.traced(node, partial(_decoding, node))
    is_sum = primitive.reduces or (primitive is ops.scatter and node.attrs["add"])
    if inlining.is_arithmetic_on_halves(node) or (is_sum and inlining.reads_halves(node)):
        return inlining.widened(node)
    if primitive in (ops.conv, ops.conv_transpose) and len(node.inputs) == 3:
        return inlining.traced(node, partial(_bias_apart, node))
    if primitive in (prims.argmax, prims.argmin):
        return inlining.traced(node, partial(_first_extreme, node))
    return inlining.from_positions(node)
