"""Rewrites attention for a few queries into two products that stream the keys and the values once."""

from __future__ import annotations

from oarlock import ops
from oarlock.backends.cpu.kernels.attention import FEWEST_QUERIES
from oarlock.backends.cpu.narrow_products import narrow_product
from oarlock.compiler import inlining
from oarlock.compiler.programs import HALVES
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ir.graph import Graph, Node
from oarlock.ops.decoding import whole_masks
from oarlock.ops.group_norms import widen


def as_products(node: Node) -> Graph | None:
    """All the queries that share a head of keys are the rows of one product."""
    if node.primitive not in (ops.attention, ops.grouped_attention):
        return None
    (batch, heads, queries, width), dtype = node.inputs[0].spec
    if dtypes.widened(dtype) is not dtypes.float32 or queries >= FEWEST_QUERIES:
        return None
    if any(0 in value.spec.dims for value in node.inputs):
        return None
    product = narrow_product if dtype in HALVES else ops.matmul

    def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        _, groups, keys, _ = key.dims
        rows = (batch, groups, heads // groups * queries)
        scores = product(ops.reshape(widen(query), (*rows, width)), ops.swap_last(key)) * node.attrs["scale"]
        scores = ops.reshape(scores, (batch, heads, queries, keys))
        scores = sum(map(widen, whole_masks(query, key, mask, node.attrs.get("causal", False))), scores)
        weights = ops.softmax(scores, axis=3)
        out = ops.cast(product(ops.reshape(weights, (*rows, keys)), value), dtype)
        log_total = ops.reduce_max(scores, 3) - ops.log(ops.reduce_max(weights, 3))
        return ops.reshape(out, node.outputs[0].spec.dims), log_total

    return inlining.traced(node, attend)
