"""Fused functions. They are written with the plain ones, which `to_static` fuses."""

from __future__ import annotations

import math

import paddle
from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dim, differ
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import norms
from oarlock.ops.decoding import causal_mask
from oarlock.ops.group_norms import widen
from paddle._arguments import checked_axis, checked_choice, checked_tensor, refuse_given
from paddle.incubate.nn.blocks import (
    fused_bias_dropout_residual_layer_norm,
    fused_dot_product_attention,
    fused_feedforward,
    fused_multi_head_attention,
    variable_length_memory_efficient_attention,
)
from paddle.nn.functional import dropout, embedding, gelu, linear, relu, rms_norm, softmax, swiglu

__all__ = [
    "fused_bias_dropout_residual_layer_norm",
    "fused_dot_product_attention",
    "fused_dropout_add",
    "fused_feedforward",
    "fused_layer_norm",
    "fused_linear",
    "fused_linear_activation",
    "fused_matmul_bias",
    "fused_multi_head_attention",
    "fused_rms_norm",
    "fused_rms_norm_ext",
    "fused_rotary_position_embedding",
    "softmax_mask_fuse",
    "softmax_mask_fuse_upper_triangle",
    "swiglu",
    "variable_length_memory_efficient_attention",
]


def fused_linear(
    x: Tensor, weight: Tensor, bias: Tensor | None = None, transpose_weight: bool = False, name: str | None = None
) -> Tensor:
    """`linear`, with a weight of shape (outputs, inputs) if `transpose_weight`."""
    return linear(x, ops.swap_last(weight) if transpose_weight else weight, bias)


def fused_matmul_bias(
    x: Tensor,
    y: Tensor,
    bias: Tensor | None = None,
    transpose_x: bool = False,
    transpose_y: bool = False,
    name: str | None = None,
) -> Tensor:
    """`matmul`, plus `bias`."""
    product = paddle.matmul(x, y, transpose_x, transpose_y)
    return product if bias is None else product + bias


def fused_linear_activation(
    x: Tensor, y: Tensor, bias: Tensor, trans_x: bool = False, trans_y: bool = False, activation: str | None = None
) -> Tensor:
    """`matmul`, plus `bias`, and then "relu", "gelu" (by its tanh form) or nothing."""
    checked_choice("fused_linear_activation", "activation", activation, (None, "none", "relu", "gelu"))
    out = fused_matmul_bias(x, y, bias, trans_x, trans_y)
    return relu(out) if activation == "relu" else gelu(out, approximate=True) if activation == "gelu" else out


def fused_dropout_add(
    x: Tensor, y: Tensor, p: float = 0.5, training: bool = True, mode: str = "upscale_in_train", name: str | None = None
) -> Tensor:
    """`dropout(x) + y`."""
    return dropout(x, p, training=training, mode=mode) + y


def _summed(x: Tensor, bias: Tensor | None, residual: Tensor | None) -> Tensor:
    x = x if bias is None else x + bias
    return x if residual is None else x + residual


def fused_rms_norm(
    x: Tensor,
    norm_weight: Tensor,
    norm_bias: Tensor | None,
    epsilon: float,
    begin_norm_axis: int = 1,
    bias: Tensor | None = None,
    residual: Tensor | None = None,
    quant_scale: float = -1,
    quant_round_type: int = 0,
    quant_max_bound: float = 0,
    quant_min_bound: float = 0,
) -> tuple[Tensor, Tensor | None]:
    """The RMS norm of `x + bias + residual` over the axes from `begin_norm_axis`, and with a `residual`, that sum."""
    quantized = quant_scale > 0 or any((quant_round_type, quant_max_bound, quant_min_bound))
    refuse_given("fused_rms_norm", quant_scale=quantized)
    first = checked_axis("fused_rms_norm", begin_norm_axis, checked_tensor("fused_rms_norm", x).ndim)
    total = _summed(x, bias, residual)
    out = norms.rms_norm(total, norm_weight, first, epsilon)
    if norm_bias is not None:
        out = out + ops.cast(ops.reshape(norm_bias, x.dims[first:]), out.dtype)
    return out, None if residual is None else total


def fused_rms_norm_ext(
    x: Tensor, scale: Tensor, epsilon: float = 1e-05, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """The RMS norm along the last axis in the type of `scale`, and the factor that each row was multiplied by."""
    out, factors = rms_norm(x, [checked_tensor("fused_rms_norm_ext", x).dims[-1]], scale, epsilon)
    return ops.cast(out, scale.dtype), factors


def fused_layer_norm(
    x: Tensor,
    norm_weight: Tensor | None,
    norm_bias: Tensor | None,
    epsilon: float,
    residual_alpha: float = 1.0,
    begin_norm_axis: int = 1,
    bias: Tensor | None = None,
    residual: Tensor | None = None,
    quant_scale: float = -1,
    quant_round_type: int = 0,
    quant_max_bound: float = 0,
    quant_min_bound: float = 0,
) -> tuple[Tensor, Tensor | None, Tensor, Tensor]:
    """The layer norm of `x + bias + residual_alpha * residual` over the axes from `begin_norm_axis`.

    Returns:
        The norm, or the sum itself if `norm_weight` and `norm_bias` are both None; with a `residual`, the sum; and the
        mean and the variance of each row.
    """
    quantized = quant_scale > 0 or any((quant_round_type, quant_max_bound, quant_min_bound))
    refuse_given("fused_layer_norm", quant_scale=quantized)
    first = checked_axis("fused_layer_norm", begin_norm_axis, checked_tensor("fused_layer_norm", x).ndim)
    out = total = _summed(x, bias, None if residual is None else residual * residual_alpha)
    if norm_weight is not None or norm_bias is not None:
        out = norms.layer_norm(total, norm_weight, norm_bias, first, epsilon)
    rows = ops.reshape(widen(ops.detach(total)), (math.prod(x.dims[:first]), math.prod(x.dims[first:])))
    return out, None if residual is None else total, rows.mean(1), rows.var(1, unbiased=False)


def _is_table(x: Tensor, size: Dim) -> bool:
    """Whether the shape is (positions, size) or (1, positions, 1, size)."""
    return (
        x.ndim in (2, 4)
        and not differ(x.dims[-1], size)
        and not any(differ(n, 1) for n in x.dims[:-1:2] if x.ndim == 4)
    )


def fused_rotary_position_embedding(
    q: Tensor,
    k: Tensor | None = None,
    v: Tensor | None = None,
    sin: Tensor | None = None,
    cos: Tensor | None = None,
    position_ids: Tensor | None = None,
    use_neox_rotary_style: bool = True,
    time_major: bool = False,
    rotary_emb_base: float = 10000.0,
) -> tuple[Tensor | None, ...]:
    """Turns pairs of elements of each head by angles that grow with the position.

    Args:
        q: Of shape (batch, length, heads, size), or (length, batch, heads, size) if `time_major`. So are `k` and `v`.
        sin: Of shape (positions, size) or (1, positions, 1, size), as is `cos`. Without the two, the pair `i` turns by
            `position / rotary_emb_base ** (2 * i / size)`.
        position_ids: Integers of shape (batch, length). By default the positions count from 0.
        use_neox_rotary_style: A pair is two neighbours. If False, it has one element from each half.

    Returns:
        The turned `q`, `k` and `v`, with None for those that were not given.
    """
    function = "fused_rotary_position_embedding"
    if checked_tensor(function, q, "q").ndim != 4 or differ(q.dims[3] % 2, 0):
        raise ValueError(f"{function}: q needs four axes and heads of an even size, and is {q.spec}")
    if (sin is None) != (cos is None):
        raise ValueError(f"{function}: give both sin and cos, or neither")
    length, size = q.dims[0 if time_major else 1], q.dims[3]
    positions = ops.unsqueeze(ops.iota(length, dtypes.int64), 0) if position_ids is None else position_ids
    if sin is None or cos is None:
        wide = dtypes.widened(q.dtype)
        rates = rotary_emb_base ** (ops.iota(size // 2, wide) * -2 / size)
        rates = paddle.stack([rates, rates], int(use_neox_rotary_style)).flatten()
        angles = ops.unsqueeze(ops.cast(positions, wide), 2) * rates
        tables = [angles.sin(), angles.cos()]
    else:
        if not (_is_table(sin, size) and _is_table(cos, size)):
            raise ValueError(f"{function}: sin and cos need a row of {size} for each position, and sin is {sin.spec}")
        tables = [embedding(positions, widen(table).reshape([-1, size])) for table in (sin, cos)]
    sines, cosines = (ops.unsqueeze(each.transpose([1, 0, 2]) if time_major else each, 2) for each in tables)

    def turned(x: Tensor) -> Tensor:
        wide = widen(x)
        if use_neox_rotary_style:
            partners = ops.reshape(paddle.stack([-wide[..., 1::2], wide[..., ::2]], -1), x.dims)
        else:
            partners = paddle.concat([-wide[..., size // 2 :], wide[..., : size // 2]], -1)
        return ops.cast(wide * cosines + partners * sines, x.dtype)

    return tuple(None if x is None else turned(x) for x in (q, k, v))


def softmax_mask_fuse(x: Tensor, mask: Tensor, name: str | None = None) -> Tensor:
    """The softmax of `x + mask` along the last axis."""
    return softmax(x + mask)


def softmax_mask_fuse_upper_triangle(x: Tensor) -> Tensor:
    """The softmax of each row of scores over the columns up to its own."""
    return softmax(ops.where(causal_mask(*x.dims[-2:]), x, -math.inf))
