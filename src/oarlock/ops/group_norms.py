"""Group norm, RMS norm, and the update of batch norm's running statistics."""

from __future__ import annotations

from typing import Any

from oarlock.core import dtypes
from oarlock.core.dims import Dim, differ
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, require_float, same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import cast
from oarlock.ops.functions import rsqrt
from oarlock.ops.reductions import reduce_mean, reduce_sum
from oarlock.ops.shapes import reshape


def widen(x: Tensor) -> Tensor:
    """`x` in the type in which it is computed."""
    return cast(x, dtypes.widened(x.dtype))


def _require_vectors(x: Spec, length: Dim, *vectors: Spec) -> Spec:
    wanted = Spec((length,), dtypes.widened(require_float(x).dtype))
    fits = all(same_dims(vector.dims, wanted.dims) and vector.dtype is wanted.dtype for vector in vectors)
    require(fits, f"scale and bias must be {wanted}")
    return x


def _in_groups(x: Tensor, groups: Dim) -> Tensor:
    """Splitting the channel axis alone is a view in any layout."""
    return reshape(widen(x), (x.dims[0], groups, x.dims[1] // groups, *x.dims[2:]))


def _along_groups(vector: Tensor, grouped: Tensor) -> Tensor:
    return reshape(vector, (*grouped.dims[1:3], *[1] * (grouped.ndim - 3)))


@primitive
class group_norm:
    """Normalises each group of channels of each sample, and gives the mean and biased variance of each."""

    outputs = ("out", "mean", "variance")
    auxiliary = first_order = True

    def infer(x: Spec, scale: Spec, bias: Spec, *, groups: Dim, epsilon: float) -> tuple[Spec, Spec, Spec]:
        require(x.ndim >= 2, "the input needs at least two axes")
        require(groups != 0 and not differ(x.dims[1] % groups, 0), "the groups must divide the channels")
        statistics = Spec((x.dims[0], groups), scale.dtype)
        return _require_vectors(x, x.dims[1], scale, bias), statistics, statistics

    def decompose(x: Tensor, scale: Tensor, bias: Tensor, *, groups: Dim, epsilon: float) -> Any:
        parts = _in_groups(x, groups)
        axes = range(2, parts.ndim)
        mean = reduce_mean(parts, axes, True)
        centred = parts - mean
        variance = reduce_mean(centred * centred, axes, True)
        out = centred * rsqrt(variance + epsilon) * _along_groups(scale, parts) + _along_groups(bias, parts)
        return reshape(cast(out, x.dtype), x.dims), reshape(mean, parts.dims[:2]), reshape(variance, parts.dims[:2])

    def vjp(grad: Tensor, x: Tensor, scale: Tensor, mean: Tensor, variance: Tensor, epsilon: float) -> Any:
        return group_norm_grad(grad, x, scale, mean, variance, epsilon=epsilon)


@primitive
class group_norm_grad:
    """The gradients of `x`, the scale and the bias."""

    def infer(y: Spec, x: Spec, scale: Spec, mean: Spec, variance: Spec, *, epsilon: float) -> tuple[Spec, ...]:
        require(same_dims(y.dims, x.dims), "the gradient does not fit the input")
        return x, scale, scale

    def decompose(y: Tensor, x: Tensor, scale: Tensor, mean: Tensor, variance: Tensor, *, epsilon: float) -> Any:
        parts, y = _in_groups(x, mean.dims[1]), _in_groups(y, mean.dims[1])
        axes, kept = range(2, parts.ndim), (*mean.dims, *[1] * (parts.ndim - 2))
        spread = reshape(rsqrt(variance + epsilon), kept)
        normal = (parts - reshape(mean, kept)) * spread
        scaled = y * _along_groups(scale, parts)
        x_grad = (scaled - reduce_mean(scaled, axes, True) - normal * reduce_mean(scaled * normal, axes, True)) * spread
        sums = [reshape(reduce_sum(part, (0, *axes[1:])), scale.dims) for part in (y * normal, y)]
        return reshape(cast(x_grad, x.dtype), x.dims), *sums


def inverse_rms(x: Tensor, epsilon: float) -> Tensor:
    """One over the root mean square along the last axis, which is kept."""
    return rsqrt(reduce_mean(widen(x) * widen(x), x.ndim - 1, True) + epsilon)


@primitive
class rms_norm:
    """`x` over its root mean square along the last axis, times `scale`."""

    first_order = True
    vjp = lambda grad, x, scale, epsilon: rms_norm_grad(grad, x, scale, epsilon=epsilon)  # noqa: E731

    def infer(x: Spec, scale: Spec, *, epsilon: float) -> Spec:
        require(x.ndim >= 1, "the input needs an axis")
        return _require_vectors(x, x.dims[-1], scale)

    def decompose(x: Tensor, scale: Tensor, *, epsilon: float) -> Tensor:
        return cast(widen(x) * inverse_rms(x, epsilon) * scale, x.dtype)


@primitive
class rms_norm_grad:
    def infer(y: Spec, x: Spec, scale: Spec, *, epsilon: float) -> tuple[Spec, Spec]:
        require(same_dims(y.dims, x.dims), "the gradient does not fit the input")
        return x, scale

    def decompose(y: Tensor, x: Tensor, scale: Tensor, *, epsilon: float) -> tuple[Tensor, Tensor]:
        spread, last = inverse_rms(x, epsilon), x.ndim - 1
        normal, scaled = widen(x) * spread, widen(y) * scale
        x_grad = (scaled - normal * reduce_mean(scaled * normal, last, True)) * spread
        return cast(x_grad, x.dtype), reduce_sum(widen(y) * normal, range(last))


@primitive
class running_statistics:
    """The running mean and variance, moved towards a batch's."""

    differentiable = False

    def infer(mean: Spec, variance: Spec, new_mean: Spec, new_variance: Spec, *, momentum: float) -> tuple[Spec, Spec]:
        fits = same_dims(mean.dims, new_mean.dims) and same_dims(variance.dims, new_variance.dims)
        require(fits, "the running statistics need one element for each channel")
        return mean, variance

    def decompose(mean: Tensor, variance: Tensor, new_mean: Tensor, new_variance: Tensor, *, momentum: float) -> Any:
        pairs = (mean, new_mean), (variance, new_variance)
        return tuple(cast(cast(old, new.dtype) * momentum + new * (1 - momentum), old.dtype) for old, new in pairs)
