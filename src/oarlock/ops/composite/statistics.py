"""Norms and other reductions that take care not to overflow."""

from __future__ import annotations

import math
from collections.abc import Sequence

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops.reductions import reduced_dims


def _peak(x: Tensor, axes: Sequence[int]) -> Tensor:
    return ops.reduce_max(ops.detach(x), axes, True)


def logsumexp(x: Tensor, axes: Sequence[int], keepdims: bool = False) -> Tensor:
    """`log(sum(exp(x)))`."""
    dims = reduced_dims(x.dims, tuple(axes), keepdims)
    if 0 in x.dims:
        return ops.log(ops.reduce_sum(x, axes, keepdims))
    wide = ops.cast(x, dtypes.widened(x.dtype))
    peak = _peak(wide, axes)
    shift = ops.where(ops.isfinite(peak), peak, 0)
    total = ops.reduce_sum(ops.exp(wide - shift), axes, True)
    logarithm = ops.where(total == 0, -math.inf, ops.log(ops.where(total == 0, 1, total)))
    return ops.cast(ops.reshape(logarithm + shift, dims), x.dtype)


def root(x: Tensor, degree: float = 2) -> Tensor:
    """A root whose gradient at zero is zero, not infinite."""
    is_zero = x == 0
    return ops.where(is_zero, 0, ops.where(is_zero, 1, x) ** (1 / degree))


def p_norm(x: Tensor, p: float, axes: Sequence[int], keepdims: bool = False) -> Tensor:
    """The p-norm over `axes`, for any p: 0 counts what is not zero, and the infinities give the extremes."""
    dtype = dtypes.real_part(x.dtype)
    size = ops.absolute(ops.cast(x, dtypes.widened(x.dtype)))
    if p == 0:
        out = ops.reduce_sum(ops.cast(size != 0, size.dtype), axes, keepdims)
    elif p == 1 or 0 in x.dims:
        out = ops.reduce_sum(size, axes, keepdims)
    elif math.isinf(p):
        out = (ops.reduce_max if p > 0 else ops.reduce_min)(size, axes, keepdims)
    else:  # scaled by the element that counts most, so that no power overflows or vanishes
        peak = _peak(size, axes) if p > 0 else -_peak(-size, axes)
        unit = ops.where((peak > 0) & ops.isfinite(peak), peak, 1)
        size = size if p > 0 else ops.where(size == 0, 1, size)  # a zero decides the result, and has no slope
        powers = root(size / unit, 1 / p) if 0 < p < 1 else (size / unit) ** p
        out = root(ops.reduce_sum(powers, axes, True), p) * unit
        out = out if p > 0 else ops.where(peak == 0, 0, out)
        out = ops.reshape(out, reduced_dims(x.dims, tuple(axes), keepdims))
    return ops.cast(out, dtype)


def renorm(x: Tensor, p: float, axis: int, max_norm: float) -> Tensor:
    """Scales down each slice along `axis` whose p-norm is above `max_norm`."""
    lengths = p_norm(x, p, [each for each in range(x.ndim) if each != axis], True)
    too_long = lengths > max_norm
    return x * ops.where(too_long, max_norm / ops.where(too_long, lengths, 1), 1)
