"""Normalisation."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import channels_first, checked_axis
from oarlock.formats.operators.table import operator
from oarlock.ops.composite import norms
from oarlock.ops.windows import per_channel

BATCH_NORMS = "batch_norm sync_batch_norm"


def uses_stored_statistics(
    is_test: bool = False, use_global_stats: bool = False, trainable_statistics: bool = False, **others: Any
) -> bool:
    return use_global_stats or (is_test and not trainable_statistics)


@operator(
    BATCH_NORMS,
    f"{BATCH_NORMS}(X, Mean, Variance, Scale, Bias, momentum=MomentumTensor|momentum, data_format=data_layout) "
    "Y MeanOut VarianceOut",
)
def batch_norm(
    x: Tensor,
    mean: Tensor,
    variance: Tensor,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
    data_format: str = "NCHW",
    is_test: bool = False,
    use_global_stats: bool = False,
    trainable_statistics: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    """Gives the running statistics too, which have moved if the batch's own were used."""
    stored = uses_stored_statistics(is_test, use_global_stats, trainable_statistics)
    mean, variance = (ops.detach(part) if stored else ops.copy(ops.detach(part)) for part in (mean, variance))
    rate = None if stored else float(momentum)
    out = channels_first(lambda x: norms.batch_norm(x, mean, variance, scale, bias, epsilon, rate), x, data_format)
    return out, mean, variance


@operator("layer_norm", "layer_norm(X, Scale, Bias) Y")
def layer_norm(
    x: Tensor,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    epsilon: float = 1e-5,
    begin_norm_axis: int = 1,
) -> Tensor:
    return norms.layer_norm(x, scale, bias, checked_axis(begin_norm_axis, x.ndim), epsilon)


@operator("group_norm", "group_norm(X, Scale, Bias, data_format=data_layout) Y")
def group_norm(
    x: Tensor,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    groups: int,
    epsilon: float = 1e-5,
    data_format: str = "NCHW",
) -> Tensor:
    return channels_first(lambda x: norms.group_norm(x, scale, bias, groups, epsilon), x, data_format)


@operator("instance_norm", "instance_norm(X, Scale, Bias) Y")
def instance_norm(
    x: Tensor, scale: Tensor | None = None, bias: Tensor | None = None, *, epsilon: float = 1e-5
) -> Tensor:
    return norms.group_norm(x, scale, bias, x.dims[1], epsilon)


@operator("lrn", "lrn")
def local_response_norm(
    x: Tensor, *, n: int = 5, k: float = 2.0, alpha: float = 1e-4, beta: float = 0.75, data_format: str = "NCHW"
) -> Tensor:
    return channels_first(lambda x: norms.local_response_norm(x, n, alpha, beta, k), x, data_format)


@operator("affine_channel", "affine_channel(X, Scale, Bias)")
def affine_channel(x: Tensor, scale: Tensor, bias: Tensor, *, data_layout: str = "NCHW") -> Tensor:
    return channels_first(lambda x: x * per_channel(scale, x.ndim) + per_channel(bias, x.ndim), x, data_layout)


@operator("spectral_norm", "spectral_norm(Weight, U, V)")
def spectral_norm(
    weight: Tensor, u: Tensor, v: Tensor, *, dim: int = 0, power_iters: int = 1, eps: float = 1e-12
) -> Tensor:
    if power_iters > 1000:
        raise ValueError(f"it asks for {power_iters} iterations, and the limit is 1000")
    matrix = ops.reshape(ops.move_axis(weight, checked_axis(dim, weight.ndim), 0), (u.spec.size, v.spec.size))
    u, v = ops.reshape(u, (1, -1)), ops.reshape(v, (1, -1))

    def unit(vector: Tensor) -> Tensor:
        return vector / (ops.sqrt(ops.reduce_sum(vector * vector)) + eps)

    for _ in range(power_iters):
        v = unit(ops.matmul(u, matrix))
        u = unit(ops.matmul(v, ops.swap_last(matrix)))
    return weight / ops.reduce_sum(ops.matmul(u, matrix) * v)
