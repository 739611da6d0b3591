"""Fused operators that PaddlePaddle runs only on a GPU."""

from __future__ import annotations

import math

from oarlock import ops
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import checked_axis
from oarlock.formats.operators.table import operator
from oarlock.ops.composite import norms, products
from oarlock.ops.decoding import causal_mask
from oarlock.ops.group_norms import widen

_UNQUANTIZED = {"only": {"quant_scale": -1.0}, "harmless": "quant_round_type quant_max_bound quant_min_bound"}


@operator("fused_gemm_epilogue")
def product_and_activation(
    x: Tensor, y: Tensor, bias: Tensor, *, trans_x: bool, trans_y: bool, activation: str
) -> Tensor:
    activations = {"none": lambda out: out, "relu": ops.relu, "gelu": lambda out: ops.gelu(out, approximate=True)}
    return activations[activation](products.matmul(x, y, trans_x, trans_y) + bias)


def _summed(x: Tensor, *others: Tensor | None) -> Tensor:
    return sum((each for each in others if each is not None), x)


@operator("fused_rms_norm_quant", **_UNQUANTIZED)
def rms_norm_of_a_sum(
    x: Tensor,
    bias: Tensor | None = None,
    residual: Tensor | None = None,
    scale: Tensor | None = None,
    shift: Tensor | None = None,
    *,
    epsilon: float,
    begin_norm_axis: int,
) -> tuple[Tensor, Tensor]:
    total, first = _summed(x, bias, residual), checked_axis(begin_norm_axis, x.ndim)
    out = norms.rms_norm(total, scale, first, epsilon)
    return out if shift is None else out + ops.cast(ops.reshape(shift, x.dims[first:]), out.dtype), total


@operator("fused_bias_residual_layernorm", **_UNQUANTIZED)
def layer_norm_of_a_sum(
    x: Tensor,
    bias: Tensor | None = None,
    residual: Tensor | None = None,
    scale: Tensor | None = None,
    shift: Tensor | None = None,
    *,
    epsilon: float,
    residual_alpha: float,
    begin_norm_axis: int,
) -> tuple[Tensor, ...]:
    """The norm, which is left out without a scale or a shift; the sum; and each row's mean and variance."""
    total = _summed(x, bias, None if residual is None else residual * residual_alpha)
    first = checked_axis(begin_norm_axis, x.ndim)
    out = total if scale is None and shift is None else norms.layer_norm(total, scale, shift, first, epsilon)
    rows = ops.reshape(widen(ops.detach(total)), (math.prod(x.dims[:first]), math.prod(x.dims[first:])))
    centred = rows - ops.reduce_mean(rows, 1, True)
    return out, total, ops.reduce_mean(rows, 1), ops.reduce_mean(centred * centred, 1)


@operator("fused_softmax_mask")
def masked_softmax(x: Tensor, mask: Tensor) -> Tensor:
    return ops.softmax(x + mask, axis=x.ndim - 1)


@operator("fused_softmax_mask_upper_triangle")
def causal_softmax(x: Tensor) -> Tensor:
    return ops.softmax(ops.where(causal_mask(*x.dims[-2:]), x, -math.inf), axis=x.ndim - 1)
