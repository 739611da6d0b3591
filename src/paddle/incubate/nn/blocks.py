"""The blocks of a transformer, as fused functions."""

from __future__ import annotations

from typing import Any

import paddle
from oarlock.core.tensor import Tensor
from paddle._arguments import checked_choice, checked_tensor, refuse_given
from paddle.nn import functional as F
from paddle.nn.functional.sdpa import attend_by_length, swap_heads

_MODES = ("upscale_in_train", "downscale_in_infer")


def _normed(x: Tensor, scale: Tensor | None, bias: Tensor | None, epsilon: float) -> Tensor:
    return F.layer_norm(x, x.dims[-1], scale, bias, epsilon)


def fused_bias_dropout_residual_layer_norm(
    x: Tensor,
    residual: Tensor,
    bias: Tensor | None = None,
    ln_scale: Tensor | None = None,
    ln_bias: Tensor | None = None,
    dropout_rate: float = 0.5,
    ln_epsilon: float = 1e-05,
    training: bool = True,
    mode: str = "upscale_in_train",
    name: str | None = None,
) -> Tensor:
    """`layer_norm(residual + dropout(x + bias))`."""
    dropped = F.dropout(x if bias is None else x + bias, dropout_rate, training=training, mode=mode)
    return _normed(residual + dropped, ln_scale, ln_bias, ln_epsilon)


def fused_feedforward(
    x: Tensor,
    linear1_weight: Tensor,
    linear2_weight: Tensor,
    linear1_bias: Tensor | None = None,
    linear2_bias: Tensor | None = None,
    ln1_scale: Tensor | None = None,
    ln1_bias: Tensor | None = None,
    ln2_scale: Tensor | None = None,
    ln2_bias: Tensor | None = None,
    dropout1_rate: float = 0.5,
    dropout2_rate: float = 0.5,
    activation: str = "relu",
    ln1_epsilon: float = 1e-05,
    ln2_epsilon: float = 1e-05,
    pre_layer_norm: bool = False,
    training: bool = True,
    mode: str = "upscale_in_train",
    ring_id: int = -1,
    add_residual: bool = True,
    name: str | None = None,
) -> Tensor:
    """Two linear layers, each with its dropout, added to `x`. Either the first norm is before, or the second after."""
    refuse_given("fused_feedforward", ring_id=ring_id != -1)
    act = getattr(F, checked_choice("fused_feedforward", "activation", activation, ("relu", "gelu")))
    out = _normed(x, ln1_scale, ln1_bias, ln1_epsilon) if pre_layer_norm else x
    out = F.dropout(act(F.linear(out, linear1_weight, linear1_bias)), dropout1_rate, training=training, mode=mode)
    out = F.dropout(F.linear(out, linear2_weight, linear2_bias), dropout2_rate, training=training, mode=mode)
    out = x + out if add_residual else out
    return out if pre_layer_norm else _normed(out, ln2_scale, ln2_bias, ln2_epsilon)


def fused_multi_head_attention(
    x: Tensor,
    qkv_weight: Tensor,
    linear_weight: Tensor,
    pre_layer_norm: bool = False,
    pre_ln_scale: Tensor | None = None,
    pre_ln_bias: Tensor | None = None,
    ln_scale: Tensor | None = None,
    ln_bias: Tensor | None = None,
    pre_ln_epsilon: float = 1e-05,
    qkv_bias: Tensor | None = None,
    linear_bias: Tensor | None = None,
    cache_kv: Tensor | None = None,
    attn_mask: Tensor | None = None,
    dropout_rate: float = 0.5,
    attn_dropout_rate: float = 0.5,
    ln_epsilon: float = 1e-05,
    training: bool = True,
    mode: str = "upscale_in_train",
    ring_id: int = -1,
    add_residual: bool = True,
    num_heads: int = -1,
    transpose_qkv_wb: bool = False,
    name: str | None = None,
) -> Any:
    """Self-attention and its projection, added to `x`, with a norm before or after.

    Args:
        x: Of shape (batch, length, width).
        qkv_weight: Of shape (3, heads, size, width); or with `transpose_qkv_wb` and `num_heads`, (width, 3 * width).
        cache_kv: The earlier keys and values, of shape (2, batch, heads, length, size).

    Returns:
        The output, and with `cache_kv` the longer cache too.
    """
    function = "fused_multi_head_attention"
    refuse_given(function, ring_id=ring_id != -1)
    rank = 2 if transpose_qkv_wb else 4
    if checked_tensor(function, x).ndim != 3 or qkv_weight.ndim != rank or (transpose_qkv_wb and num_heads < 1):
        raise ValueError(f"{function}: {x.spec} and {qkv_weight.spec} do not fit, with num_heads={num_heads}")
    heads = num_heads if transpose_qkv_wb else qkv_weight.dims[1]
    weight = qkv_weight if transpose_qkv_wb else qkv_weight.flatten(0, 2).t()
    out = _normed(x, pre_ln_scale, pre_ln_bias, pre_ln_epsilon) if pre_layer_norm else x
    out = F.linear(out, weight, None if qkv_bias is None else qkv_bias.flatten())
    query, key, value = out.unflatten(2, [3, heads, weight.dims[1] // (3 * heads)]).unbind(2)
    if cache_kv is not None:
        key, value = (paddle.concat([swap_heads(old), new], 1) for old, new in zip(cache_kv.unbind(0), (key, value)))
    visible = attn_mask if attn_mask is not None and attn_mask.dtype is paddle.bool else None
    bias = attn_mask if visible is None else None
    out = attend_by_length(query, key, value, visible, bias, None, attn_dropout_rate if training else 0.0)[0]
    if checked_choice(function, "mode", mode, _MODES) == "downscale_in_infer":
        out = out * (1 - attn_dropout_rate)
    out = F.dropout(F.linear(out.flatten(2), linear_weight, linear_bias), dropout_rate, training=training, mode=mode)
    out = x + out if add_residual else out
    out = out if pre_layer_norm else _normed(out, ln_scale, ln_bias, ln_epsilon)
    return out if cache_kv is None else (out, paddle.stack([swap_heads(key), swap_heads(value)]))


def fused_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scaling_factor: float | None = None,
    training: bool = True,
    name: str | None = None,
) -> Tensor:
    """`scaled_dot_product_attention`."""
    return F.scaled_dot_product_attention(
        query, key, value, attn_mask, dropout_p, is_causal, training, scale=scaling_factor
    )


def variable_length_memory_efficient_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    seq_lens: Tensor,
    kv_seq_lens: Tensor,
    mask: Tensor | None = None,
    scale: float | None = None,
    causal: bool = False,
    pre_cache_length: int = 0,
) -> Tensor:
    """Attention over padded (batch, heads, length, width), with an added `mask`. Padding queries give zeros."""
    refuse_given("variable_length_memory_efficient_attention", pre_cache_length=bool(pre_cache_length))
    queries, keys = paddle.arange(query.dims[2]).unsqueeze(1), paddle.arange(key.dims[2])
    own, other = (x.astype("int64").reshape([-1, 1, 1, 1]) for x in (seq_lens, kv_seq_lens))
    visible = (queries < own) & (keys < other)
    query, key, value = map(swap_heads, (query, key, value))
    return swap_heads(attend_by_length(query, key, value, visible, mask, scale, 0.0, reach=0 if causal else None)[0])
