"""Convolution over any number of axes, and its two gradients, of which the first is also transposed convolution.

Images are shaped (batch, channels, *space) and weights (outputs, inputs of one group, *window), whatever their
layout in memory. The geometry is `strides`, `pads` (a pair for each axis), `dilations` and `groups`.
"""

from __future__ import annotations

import math
from typing import Any

from oarlock.core.dims import Dims, differ
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, require_float, same_dims, same_dtype
from oarlock.core.tensor import Tensor
from oarlock.ops import windows
from oarlock.ops.products import matmul
from oarlock.ops.reductions import reduce_sum
from oarlock.ops.shapes import narrow, reshape, stack, swap_last


def _convolved(x: Dims, weight: Dims, *, groups: int, **geometry: Any) -> Dims:
    require(len(x) == len(weight) > 2, "the input and the weight need the same number of axes, at least three")
    require(groups > 0 and weight[0] % groups == 0, "the groups must divide the output channels")
    require(not differ(x[1], weight[1] * groups), f"the weight is for {weight[1] * groups} input channels")
    return (x[0], weight[0], *windows.output_size(x[2:], weight[2:], **geometry))


def _with_bias(dims: Dims, x: Spec, weight: Spec, bias: Spec | None) -> Spec:
    require(bias is None or same_dims(bias.dims, dims[1:2]), "the bias needs one element for each output channel")
    return Spec(dims, same_dtype(require_float(x), weight, bias))


def _bias_rule(grad: Tensor) -> Tensor:
    return reduce_sum(grad, (0, *range(2, grad.ndim)))


def _add_bias(out: Tensor, bias: Tensor | None) -> Tensor:
    return out if bias is None else out + windows.per_channel(bias, out.ndim)


def _by_group(x: Tensor, groups: int) -> Tensor:
    """An image as (batch, groups, channels of a group, places)."""
    return reshape(x, (x.dims[0], groups, x.dims[1] // groups, math.prod(x.dims[2:])))


def _columns(x: Tensor, window: Dims, groups: int, **geometry: Any) -> Tensor:
    """What the window sees, as (batch, groups, channels of a group * taps, places)."""
    seen = stack(windows.tap_views(x, window, **geometry), 2)
    return _by_group(reshape(seen, (seen.dims[0], seen.dims[1] * seen.dims[2], *seen.dims[3:])), groups)


def _filters(weight: Tensor, groups: int) -> Tensor:
    return reshape(weight, (groups, weight.dims[0] // groups, math.prod(weight.dims[1:])))


@primitive
class conv:
    vjp = (
        lambda grad, weight, x_spec, **geometry: conv_transpose(grad, weight, size=x_spec.dims[2:], **geometry),
        lambda grad, x, weight_spec, **geometry: conv_weight_grad(x, grad, window=weight_spec.dims[2:], **geometry),
        _bias_rule,
    )

    def infer(x: Spec, weight: Spec, bias: Spec | None = None, **geometry: Any) -> Spec:
        return _with_bias(_convolved(x.dims, weight.dims, **geometry), x, weight, bias)

    def decompose(x: Tensor, weight: Tensor, bias: Tensor | None = None, **geometry: Any) -> Tensor:
        out = matmul(_filters(weight, geometry["groups"]), _columns(x, weight.dims[2:], **geometry))
        return _add_bias(reshape(out, _convolved(x.dims, weight.dims, **geometry)), bias)


def _without(attrs: dict[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in attrs.items() if key != name}


@primitive
class conv_transpose:
    """The gradient of `conv` for an input whose space is `size`, from that of its output, `x`."""

    vjp = (
        lambda grad, weight, **attrs: conv(grad, weight, **_without(attrs, "size")),
        lambda grad, x, weight_spec, **attrs: conv_weight_grad(
            grad, x, window=weight_spec.dims[2:], **_without(attrs, "size")
        ),
        _bias_rule,
    )

    def infer(x: Spec, weight: Spec, bias: Spec | None = None, *, size: Dims, **geometry: Any) -> Spec:
        require(x.ndim == weight.ndim > 2, "the input and the weight need the same number of axes, at least three")
        dims = (x.dims[0], weight.dims[1] * geometry["groups"], *size)
        require(same_dims(_convolved(dims, weight.dims, **geometry), x.dims), "the weight and sizes do not fit")
        return _with_bias(dims, x, weight, bias)

    def decompose(
        x: Tensor, weight: Tensor, bias: Tensor | None = None, *, size: Dims, groups: int, **geometry: Any
    ) -> Tensor:
        window, lead = weight.dims[2:], (x.dims[0], weight.dims[1] * groups)
        columns: Tensor = matmul(swap_last(_filters(weight, groups)), _by_group(x, groups))
        columns = reshape(columns, (*lead, count := math.prod(window), *x.dims[2:]))
        parts = [reshape(narrow(columns, 2, tap, 1), (*lead, *x.dims[2:])) for tap in range(count)]
        return _add_bias(windows.sum_taps(parts, size, window, **geometry), bias)


@primitive
class conv_weight_grad:
    """The gradient of `conv` for its weight, from its input `x` and the gradient `y` of its output."""

    vjp = (
        lambda grad, y, x_spec, **attrs: conv_transpose(y, grad, size=x_spec.dims[2:], **_without(attrs, "window")),
        lambda grad, x, **attrs: conv(x, grad, **_without(attrs, "window")),
    )

    def infer(x: Spec, y: Spec, *, window: Dims, **geometry: Any) -> Spec:
        dims = (y.dims[1], x.dims[1] // geometry["groups"], *window)
        require(same_dims(_convolved(x.dims, dims, **geometry), y.dims), "the gradient does not fit the input")
        return Spec(dims, same_dtype(require_float(x), y))

    def decompose(x: Tensor, y: Tensor, *, window: Dims, **geometry: Any) -> Tensor:
        groups = geometry["groups"]
        each_image = matmul(_by_group(y, groups), swap_last(_columns(x, window, **geometry)))
        return reshape(reduce_sum(each_image, 0), (y.dims[1], x.dims[1] // groups, *window))
