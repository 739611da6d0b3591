"""Batch norm and layer norm."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from oarlock.core import dtypes
from oarlock.core.primitive import PRIMITIVES, Primitive, primitive
from oarlock.core.spec import Spec, require, require_float, same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import cast
from oarlock.ops.functions import rsqrt
from oarlock.ops.reductions import reduce_mean, reduce_sum, reduced_dims
from oarlock.ops.shapes import reshape
from oarlock.ops.windows import per_channel

Settings = tuple[tuple[str, Any], ...]


def _wide(x: Tensor) -> Tensor:
    return cast(x, dtypes.widened(x.dtype))


def _norm(
    name: str, channel_axis: Callable[[int], int], statistics_axes: Callable[[int], tuple[int, ...]], **traits: bool
) -> Any:
    """Defines `name(x, scale, bias, epsilon=) -> (out, mean, variance)` and `name_grad`.

    The variance is the biased one. `name_grad(y, x, scale, mean, variance, epsilon=)` gives the gradients of `x`,
    `scale` and `bias` from that of `out`. Statistics, scale and bias are float32 for a narrow `x`.
    """

    def infer(x: Spec, scale: Spec, bias: Spec, *, epsilon: float) -> tuple[Spec, Spec, Spec]:
        require(require_float(x).ndim >= 2, "the input needs at least two axes")
        wide, channels = dtypes.widened(x.dtype), (x.dims[channel_axis(x.ndim)],)
        for part in (scale, bias):
            require(
                same_dims(part.dims, channels) and part.dtype is wide, f"scale and bias must be {wide.label}{channels}"
            )
        statistics = Spec(reduced_dims(x.dims, statistics_axes(x.ndim), False), wide)
        return x, statistics, statistics

    def along_channels(vector: Tensor, rank: int) -> Tensor:
        return reshape(vector, (*vector.dims, *[1] * (rank - 1 - channel_axis(rank))))

    def decompose(x: Tensor, scale: Tensor, bias: Tensor, *, epsilon: float) -> tuple[Tensor, Tensor, Tensor]:
        axes = statistics_axes(x.ndim)
        mean = reduce_mean(_wide(x), axes, True)
        centred = _wide(x) - mean
        variance = reduce_mean(centred * centred, axes, True)
        out = centred * rsqrt(variance + epsilon) * along_channels(scale, x.ndim) + along_channels(bias, x.ndim)
        dims = reduced_dims(x.dims, axes, False)
        return cast(out, x.dtype), reshape(mean, dims), reshape(variance, dims)

    def infer_grad(y: Spec, x: Spec, scale: Spec, mean: Spec, variance: Spec, *, epsilon: float) -> tuple[Spec, ...]:
        statistics = infer(x, scale, scale, epsilon=epsilon)[1]
        fits = same_dims(y.dims, x.dims) and all(same_dims(part.dims, statistics.dims) for part in (mean, variance))
        require(fits, "the gradient and the statistics do not fit the input")
        return x, scale, scale

    def decompose_grad(y: Tensor, x: Tensor, scale: Tensor, mean: Tensor, variance: Tensor, *, epsilon: float) -> Any:
        axes, y = statistics_axes(x.ndim), _wide(y)
        kept = reduced_dims(x.dims, axes, True)
        spread = reshape(rsqrt(variance + epsilon), kept)
        normal = (_wide(x) - reshape(mean, kept)) * spread
        scaled = y * along_channels(scale, x.ndim)
        x_grad = (scaled - reduce_mean(scaled, axes, True) - normal * reduce_mean(scaled * normal, axes, True)) * spread
        others = [axis for axis in range(x.ndim) if axis != channel_axis(x.ndim)]
        return cast(x_grad, x.dtype), reduce_sum(y * normal, others), reduce_sum(y, others)

    gradient = Primitive(f"{name}_grad", infer=infer_grad, decompose=decompose_grad)
    return Primitive(
        name,
        infer=infer,
        decompose=decompose,
        vjp=lambda grad, x, scale, mean, variance, epsilon: gradient(grad, x, scale, mean, variance, epsilon=epsilon),
        outputs=("out", "mean", "variance"),
        auxiliary=True,
        first_order=True,
        **traits,
    )


batch_norm = _norm("batch_norm", lambda rank: 1, lambda rank: (0, *range(2, rank)))
layer_norm = _norm("layer_norm", lambda rank: rank - 1, lambda rank: (rank - 1,), cheap=True)


@primitive
class batch_norm_inference:
    """Batch norm with statistics that are given, all vectors along axis 1."""

    cheap = True

    def infer(x: Spec, scale: Spec, bias: Spec, mean: Spec, variance: Spec, *, epsilon: float) -> Spec:
        batch_norm.infer(x, mean, variance, epsilon=epsilon)
        return batch_norm.infer(x, scale, bias, epsilon=epsilon)[0]

    def decompose(x: Tensor, scale: Tensor, bias: Tensor, mean: Tensor, variance: Tensor, *, epsilon: float) -> Tensor:
        factor = scale * rsqrt(variance + epsilon)
        return cast(_wide(x) * per_channel(factor, x.ndim) + per_channel(bias - mean * factor, x.ndim), x.dtype)


def activation_grad(grad: Tensor, x: Tensor, activation: Primitive, settings: Settings) -> Tensor:
    """The gradient of an activation's input `x`, from that of its output."""
    rule, given = activation.vjp[0], {"grad": grad, "x": x, **dict(settings)}
    given["out"] = activation(x, **dict(settings))
    return rule(**{name: given[name] for name in inspect.signature(rule).parameters})


@primitive
class activated_batch_norm:
    """Batch norm and then an `activation` with the attributes `settings`. Its gradient computes the norm again."""

    outputs = batch_norm.outputs
    auxiliary = first_order = True

    def infer(x: Spec, scale: Spec, bias: Spec, *, epsilon: float, **_: Any) -> tuple[Spec, ...]:
        return batch_norm.infer(x, scale, bias, epsilon=epsilon)

    def decompose(
        x: Tensor, scale: Tensor, bias: Tensor, *, activation: Any, settings: Settings, epsilon: float
    ) -> Any:
        out, *statistics = batch_norm(x, scale, bias, epsilon=epsilon)
        return activation(out, **dict(settings)), *statistics

    def vjp(grad: Tensor, x: Tensor, scale: Tensor, bias: Tensor, mean: Tensor, variance: Tensor, **attrs: Any) -> Any:
        return activated_batch_norm_grad(grad, x, scale, bias, mean, variance, **attrs)


@primitive
class activated_batch_norm_grad:
    def infer(y: Spec, x: Spec, scale: Spec, bias: Spec, *statistics: Spec, epsilon: float, **_: Any) -> Any:
        return PRIMITIVES["batch_norm_grad"].infer(y, x, scale, *statistics, epsilon=epsilon)

    def decompose(
        y: Tensor, x: Tensor, scale: Tensor, bias: Tensor, *statistics: Tensor, epsilon: float, **gate: Any
    ) -> Any:
        y = activation_grad(y, batch_norm_inference(x, scale, bias, *statistics, epsilon=epsilon), **gate)
        return PRIMITIVES["batch_norm_grad"](y, x, scale, *statistics, epsilon=epsilon)
