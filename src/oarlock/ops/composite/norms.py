"""Normalisation with optional scales and biases of any float type. Channels are axis 1."""

from __future__ import annotations

import math

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.tensor import Tensor
from oarlock.ops import group_norms
from oarlock.ops.writing import apply_in_place


def _vector(given: Tensor | None, default: float, length: Dim, x: Tensor) -> Tensor:
    dtype = dtypes.widened(x.dtype)
    if given is None:
        return ops.full((length,), default, dtype)
    return ops.cast(given if given.ndim == 1 else ops.reshape(given, (-1,)), dtype)


def _affine(x: Tensor, axis: int, scale: Tensor | None, bias: Tensor | None) -> tuple[Tensor, Tensor]:
    if x.ndim < 2:
        raise ValueError(f"normalisation needs axes for batch and channels (given {x.spec})")
    return _vector(scale, 1, x.dims[axis], x), _vector(bias, 0, x.dims[axis], x)


def batch_norm(
    x: Tensor,
    mean: Tensor,
    variance: Tensor,
    scale: Tensor | None,
    bias: Tensor | None,
    epsilon: float,
    momentum: float | None = None,
) -> Tensor:
    """With a `momentum`, uses the batch's statistics and moves `mean` and `variance` towards them in place."""
    scale, bias = _affine(x, 1, scale, bias)
    if momentum is None:
        statistics = [ops.cast(ops.detach(part) if part.tracked else part, scale.dtype) for part in (mean, variance)]
        return ops.batch_norm_inference(x, scale, bias, *statistics, epsilon=epsilon)
    out, *statistics = ops.batch_norm(x, scale, bias, epsilon=epsilon)
    if 0 not in x.dims:
        apply_in_place(group_norms.running_statistics, (mean, variance, *statistics), (0, 1), momentum=momentum)
    return out


def _as_rows(x: Tensor, first_axis: int) -> Tensor:
    if first_axis == x.ndim - 1 > 0:
        return x
    return ops.reshape(x, (math.prod(x.dims[:first_axis]), math.prod(x.dims[first_axis:])))


def layer_norm(x: Tensor, scale: Tensor | None, bias: Tensor | None, first_axis: int, epsilon: float) -> Tensor:
    """Normalises over the axes from `first_axis` on."""
    rows = _as_rows(x, first_axis)
    out = ops.layer_norm(rows, *_affine(rows, -1, scale, bias), epsilon=epsilon)[0]
    return out if rows is x else ops.reshape(out, x.dims)


def rms_norm(x: Tensor, scale: Tensor | None, first_axis: int, epsilon: float) -> Tensor:
    """Divides by the root mean square over the axes from `first_axis` on."""
    rows = _as_rows(x, first_axis)
    out = group_norms.rms_norm(rows, _vector(scale, 1, rows.dims[-1], x), epsilon=epsilon)
    return out if rows is x else ops.reshape(out, x.dims)


def group_norm(x: Tensor, scale: Tensor | None, bias: Tensor | None, groups: Dim, epsilon: float) -> Tensor:
    """Instance norm is this with a group for each channel."""
    return group_norms.group_norm(x, *_affine(x, 1, scale, bias), groups=groups, epsilon=epsilon)[0]


def local_response_norm(x: Tensor, size: int, alpha: float, beta: float, k: float) -> Tensor:
    """`x / (k + alpha * the sum of squares over size neighbouring channels) ** beta`."""
    pads = ((0, 0), (size // 2, (size - 1) // 2), *[(0, 0)] * (x.ndim - 2))
    squares = ops.pad(x * x, pads)
    first, *others = [ops.narrow(squares, 1, start, x.dims[1]) for start in range(size)]
    return x * (sum(others, first) * alpha + k) ** -beta
