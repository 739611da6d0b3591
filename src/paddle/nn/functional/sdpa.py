"""Scaled dot-product attention."""

from __future__ import annotations

import math
from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dim, all_known, differ
from oarlock.core.memo import memoized
from oarlock.core.tensor import Tensor
from oarlock.ops.decoding import causal_mask, repeated_heads
from paddle._arguments import checked_tensor
from paddle.nn.functional.dropouts import dropout

__all__ = ["scaled_dot_product_attention"]


@memoized
def swap_heads(x: Tensor) -> Tensor:
    """A view with the axes of heads and of length exchanged."""
    return ops.transpose(x, (0, 2, 1, 3))


def attend(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, scale: float, rate: float, with_weights: bool
) -> tuple[Tensor, Any]:
    """Attention over (batch, heads, length, width) with an additive mask, and its weights if they are asked for."""
    if mask is not None and mask.dtype.is_complex:
        raise TypeError(f"attention: the mask must be real, not {mask.spec}")
    masks = () if mask is None else (ops.cast(mask, query.dtype),)
    if not rate and not with_weights:
        if differ(query.dims[1], key.dims[1]):
            return ops.grouped_attention(query, key, value, *masks, scale=scale, causal=False)[0], None
        return ops.attention(query, key, value, *masks, scale=scale)[0], None
    key, value = [repeated_heads(x, query.dims[1]) for x in (key, value)]
    scores = sum(masks, ops.matmul(query * scale, ops.swap_last(key)))
    weights = dropout(ops.softmax(scores, axis=3), rate)
    return ops.matmul(weights, value), weights


def attend_by_length(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    visible: Tensor | None,
    bias: Tensor | None,
    scale: float | None,
    rate: float,
    with_weights: bool = False,
    reach: Dim | None = None,
) -> tuple[Tensor, Any]:
    """`attend` over (batch, length, heads, width). Keys may have fewer heads.

    With a `reach`, a query sees the keys up to so many places after its own.
    A query whose keys are all masked gives zeros, not NaN.
    """
    if any(checked_tensor("attention", x, "each input").ndim != 4 for x in (query, key, value)):
        raise ValueError(f"attention needs (batch, length, heads, width), not {query.spec}, {key.spec}, {value.spec}")
    query, key, value = map(swap_heads, (query, key, value))
    (_, heads, queries, width), keys = query.dims, key.dims[2]
    for own in (key.dims[1], value.dims[1]):
        if differ(own, heads) and (own == 0 or heads % own):
            raise ValueError(f"attention: {own} heads of keys or values do not divide the query's {heads}")
    if differ(key.dims[1], value.dims[1]):
        key, value = [repeated_heads(x, heads) for x in (key, value)]
    scale = float(width or 1) ** -0.5 if scale is None else float(scale)
    if reach is not None:
        is_plain = visible is None and bias is None and not rate and not with_weights
        if is_plain and all_known(reach) and reach >= 0 and reach == keys - queries:
            return swap_heads(ops.grouped_attention(query, key, value, scale=scale, causal=True)[0]), None
        earlier = causal_mask(queries, keys, reach)
        visible = earlier if visible is None else visible & earlier
    if visible is not None:
        bias = ops.where(visible, ops.scalar(0, query.dtype) if bias is None else bias, -math.inf)
    blind = None
    if bias is not None and bias.ndim:
        blind = ops.reduce_all(bias == -math.inf, bias.ndim - 1, True)
        bias = ops.where(blind, 0, bias)
    out, weights = attend(query, key, value, bias, scale, rate, with_weights)
    if blind is not None:
        out, weights = ops.where(blind, 0, out), ops.where(blind, 0, weights) if with_weights else None
    return swap_heads(out), weights


def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    training: bool = True,
    backend: str | None = None,
    scale: float | None = None,
    enable_gqa: bool = True,
    name: str | None = None,
) -> Tensor:
    """Attention over ([batch,] length, heads, width). A boolean mask says what is seen, and another is added.

    Args:
        query, key, value: Keys and values have one length.
        attn_mask: It broadcasts to (batch, heads, queries, keys).
        dropout_p: The share of weights to drop, if `training`.
        is_causal: Whether a query sees no later key.
        scale: The factor on the scores. By default, one over the root of the width.
        enable_gqa: Whether keys and values may have fewer heads, which queries share.

    Returns:
        A tensor like `query`, with the width of `value`.

    >>> import paddle.nn.functional as F
    >>> x = paddle.ones([2, 5, 4, 8])
    >>> F.scaled_dot_product_attention(x, x, x, is_causal=True).shape
    paddle.Size([2, 5, 4, 8])
    """
    if checked_tensor("scaled_dot_product_attention", query, "query").ndim == 3:
        query, key, value = [ops.unsqueeze(x, 0) for x in (query, key, value)]
        options = (attn_mask, dropout_p, is_causal, training, backend, scale, enable_gqa)
        return ops.squeeze(scaled_dot_product_attention(query, key, value, *options), 0)
    if not enable_gqa and differ(query.dims[-2], key.dims[-2]):
        raise ValueError(f"without enable_gqa, the query {query.spec} and the key {key.spec} need as many heads")
    is_boolean = attn_mask is not None and attn_mask.dtype is dtypes.bool_
    visible, bias = (attn_mask, None) if is_boolean else (None, attn_mask)
    rate = dropout_p if training else 0.0
    return attend_by_length(query, key, value, visible, bias, scale, rate, reach=0 if is_causal else None)[0]
