"""Pooling over the axes after batch and channel. The geometry is `window`, `strides`, `pads` and `dilations`.

Rounding the output's size up is more padding at the end. A mean is `sum_pool` times a weight for each place.
"""

from __future__ import annotations

import math
from typing import Any

from oarlock.core.dims import Dims
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, require_float, same_dims, same_dtype
from oarlock.core.tensor import Tensor
from oarlock.ops import windows
from oarlock.ops.elementwise import copy, equal, isnan, where


def _pooled(x: Spec, **geometry: Any) -> Spec:
    return Spec((*x.dims[:2], *windows.output_size(require_float(x).dims[2:], **geometry)), x.dtype)


@primitive
class max_pool:
    """Padding never wins, NaN always does, and the first of equals gets the gradient."""

    first_order = True
    vjp = (lambda grad, x, **geometry: max_pool_grad(grad, x, **geometry),)

    def infer(x: Spec, **geometry: Any) -> Spec:
        return _pooled(x, **geometry)

    def decompose(x: Tensor, **geometry: Any) -> Tensor:
        best, *others = windows.tap_views(x, fill=-math.inf, **geometry)
        for seen in others:
            best = where((best >= seen) | isnan(best), best, seen)
        return best if others else copy(best)


@primitive
class max_pool_grad:
    def infer(y: Spec, x: Spec, **geometry: Any) -> Spec:
        require(same_dims(_pooled(x, **geometry).dims, y.dims), "the gradient does not fit the input")
        return Spec(x.dims, same_dtype(x, y))

    def decompose(y: Tensor, x: Tensor, **geometry: Any) -> Tensor:
        best, parts = max_pool(x, **geometry), []
        for seen in windows.tap_views(x, fill=-math.inf, **geometry):
            wins = equal(seen, best) | isnan(seen)
            parts.append(where(wins, y, 0))
            y = where(wins, 0, y)
        return windows.sum_taps(parts, x.dims[2:], **geometry)


@primitive
class sum_pool:
    """The sum over each window, times `scale`."""

    vjp = (lambda grad, x_spec, **attrs: sum_pool_grad(grad, size=x_spec.dims[2:], **attrs),)

    def infer(x: Spec, *, scale: float, **geometry: Any) -> Spec:
        return _pooled(x, **geometry)

    def decompose(x: Tensor, *, scale: float, **geometry: Any) -> Tensor:
        first, *others = windows.tap_views(x, **geometry)
        return sum(others, first) * scale


@primitive
class sum_pool_grad:
    vjp = (lambda grad, **attrs: sum_pool(grad, **{name: value for name, value in attrs.items() if name != "size"}),)

    def infer(y: Spec, *, size: Dims, scale: float, **geometry: Any) -> Spec:
        x = Spec((*y.dims[:2], *size), y.dtype)
        require(same_dims(_pooled(x, **geometry).dims, y.dims), "the gradient does not fit the input")
        return x

    def decompose(y: Tensor, *, size: Dims, scale: float, **geometry: Any) -> Tensor:
        return windows.sum_taps([y * scale] * math.prod(geometry["window"]), size, **geometry)
