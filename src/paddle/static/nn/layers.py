"""Layers as functions. Each call makes new parameters, unless a `ParamAttr` names earlier ones."""

from __future__ import annotations

import math
from typing import Any

import paddle
from oarlock import ops
from oarlock.core.tensor import Tensor
from paddle import nn
from paddle.base.param_attr import ParamAttr
from paddle.base.parameters import make_parameter
from paddle.nn import functional as F
from paddle.nn.initializer import Constant
from paddle.utils import unique_name


def _activated(x: Tensor, name: str | None) -> Tensor:
    if name is not None and not hasattr(F, name) and not hasattr(paddle, name):
        raise ValueError(f"there is no activation named {name!r}")
    return x if name is None else (getattr(F, name, None) or getattr(paddle, name))(x)


def _channels(x: Tensor, data_format: str) -> int:
    channels = x.shape[-1 if data_format.endswith("C") and x.ndim > 2 else 1]
    if channels < 0:
        raise ValueError(f"the number of channels must be known, and the shape is {x.shape}")
    return channels


def fc(
    x: Any,
    size: int,
    num_flatten_dims: int = 1,
    weight_attr: Any = None,
    bias_attr: Any = None,
    activation: str | None = None,
    name: str | None = None,
) -> Tensor:
    """A linear layer over the axes from `num_flatten_dims` on. Several inputs have a weight each, and are summed."""
    inputs, owner = x if isinstance(x, list | tuple) else [x], name or unique_name.generate("fc")
    attrs = weight_attr if isinstance(weight_attr, list | tuple) else [weight_attr] * len(inputs)
    products = []
    for each, attr in zip(inputs, attrs, strict=True):
        first = num_flatten_dims % each.ndim
        if -1 in each.shape[first:]:
            raise ValueError(f"fc: the sizes from axis {first} on must be known, and the shape is {each.shape}")
        width = math.prod(each.shape[first:])
        weight = make_parameter(owner, [width, size], attr, each.dtype, False, None)
        products.append(paddle.matmul(ops.reshape(each, (*each.dims[:first], width)), weight))
    bias = make_parameter(owner, [size], bias_attr, inputs[0].dtype, True, None)
    total = sum(products[1:], products[0])
    return _activated(total if bias is None else total + bias, activation)


def embedding(
    input: Tensor,
    size: Any,
    is_sparse: bool = False,
    is_distributed: bool = False,
    padding_idx: int | None = None,
    param_attr: Any = None,
    dtype: Any = "float32",
) -> Tensor:
    """The rows of a new table."""
    if is_distributed:
        raise NotImplementedError("embedding: tables that are spread over parameter servers are not supported")
    table = make_parameter(unique_name.generate("embedding"), size, param_attr, dtype, False, None)
    return F.embedding(input, table, padding_idx=padding_idx, sparse=is_sparse)


def _convolution(
    kind: Any, x: Tensor, channels: int, size: Any, act: Any, output_size: Any = None, **options: Any
) -> Any:
    if size is None:
        raise ValueError("a convolution needs its filter_size")
    layer = kind(_channels(x, options["data_format"]), channels, size, **options | {"groups": options["groups"] or 1})
    layer = layer if x.dtype is layer.weight.dtype else layer.to(dtype=x.dtype)
    return _activated(layer(x) if output_size is None else layer(x, output_size), act)


def _plain(name: str, kind: Any, layout: str) -> Any:
    def convolve(
        input: Tensor,
        num_filters: int,
        filter_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int | None = None,
        param_attr: Any = None,
        bias_attr: Any = None,
        use_cudnn: bool = True,
        act: str | None = None,
        name: str | None = None,
        data_format: str = layout,
    ) -> Tensor:
        """A convolution with new weights."""
        options = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
        options |= {"weight_attr": param_attr, "bias_attr": bias_attr, "data_format": data_format}
        return _convolution(kind, input, num_filters, filter_size, act, **options)

    convolve.__name__ = name
    return convolve


def _transposed(name: str, kind: Any, layout: str) -> Any:
    def convolve(
        input: Tensor,
        num_filters: int,
        output_size: Any = None,
        filter_size: Any = None,
        padding: Any = 0,
        stride: Any = 1,
        dilation: Any = 1,
        groups: int | None = None,
        param_attr: Any = None,
        bias_attr: Any = None,
        use_cudnn: bool = True,
        act: str | None = None,
        name: str | None = None,
        data_format: str = layout,
    ) -> Tensor:
        """A transposed convolution with new weights. Without a `filter_size`, the `output_size` decides it."""
        if filter_size is None and output_size is not None:
            space = input.shape[1:-1] if data_format.endswith("C") else input.shape[2:]
            each = [[x] * len(space) if isinstance(x, int) else x for x in (output_size, stride, padding, dilation)]
            filter_size = [
                (out - (n - 1) * s + 2 * p - 1) // d + 1 for n, out, s, p, d in zip(space, *each, strict=True)
            ]
        options = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
        options |= {"weight_attr": param_attr, "bias_attr": bias_attr, "data_format": data_format}
        return _convolution(kind, input, num_filters, filter_size, act, output_size, **options)

    convolve.__name__ = name
    return convolve


conv2d, conv3d = _plain("conv2d", nn.Conv2D, "NCHW"), _plain("conv3d", nn.Conv3D, "NCDHW")
conv2d_transpose = _transposed("conv2d_transpose", nn.Conv2DTranspose, "NCHW")
conv3d_transpose = _transposed("conv3d_transpose", nn.Conv3DTranspose, "NCDHW")


def deform_conv2d(
    x: Tensor,
    offset: Tensor,
    mask: Tensor | None,
    num_filters: int,
    filter_size: Any,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    deformable_groups: int = 1,
    im2col_step: int = 1,
    weight_attr: Any = None,
    bias_attr: Any = None,
    name: str | None = None,
) -> Tensor:
    """A convolution whose taps are moved by `offset` and weighted by `mask`."""
    geometry = (filter_size, stride, padding, dilation, deformable_groups, groups)
    return paddle.vision.ops.DeformConv2D(x.shape[1], num_filters, *geometry, weight_attr, bias_attr)(x, offset, mask)


def _affine(owner: str, size: int, x: Tensor, weight_attr: Any, bias_attr: Any) -> tuple[Any, Any]:
    weight = make_parameter(owner, [size], weight_attr, x.dtype, False, Constant(1.0))
    return weight, make_parameter(owner, [size], bias_attr, x.dtype, True, None)


def batch_norm(
    input: Tensor,
    act: str | None = None,
    is_test: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-05,
    param_attr: Any = None,
    bias_attr: Any = None,
    data_layout: str = "NCHW",
    in_place: bool = False,
    name: str | None = None,
    moving_mean_name: str | None = None,
    moving_variance_name: str | None = None,
    do_model_average_for_mean_and_var: bool = True,
    use_global_stats: bool = False,
) -> Tensor:
    """Batch norm with new weights and running statistics."""
    owner, channels = name or unique_name.generate("batch_norm"), _channels(input, data_layout)
    affine = _affine(owner, channels, input, param_attr, bias_attr)
    options: dict[str, Any] = {"trainable": False, "do_model_average": do_model_average_for_mean_and_var}
    running = [
        make_parameter(owner, [channels], ParamAttr(given, Constant(first), **options), input.dtype, False, None)
        for given, first in ((moving_mean_name, 0.0), (moving_variance_name, 1.0))
    ]
    training = not (is_test or use_global_stats)
    return _activated(
        F.batch_norm(input, running[0], running[1], *affine, training, momentum, epsilon, data_layout), act
    )


def layer_norm(
    input: Tensor,
    scale: bool = True,
    shift: bool = True,
    begin_norm_axis: int = 1,
    epsilon: float = 1e-05,
    param_attr: Any = None,
    bias_attr: Any = None,
    act: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Normalises over the axes from `begin_norm_axis` on."""
    shape, owner = input.shape[begin_norm_axis:], name or unique_name.generate("layer_norm")
    affine = _affine(owner, math.prod(shape), input, scale and param_attr, shift and bias_attr)
    return _activated(F.layer_norm(input, shape, *affine, epsilon), act)


def group_norm(
    input: Tensor,
    groups: int,
    epsilon: float = 1e-05,
    param_attr: Any = None,
    bias_attr: Any = None,
    act: str | None = None,
    data_layout: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Normalises each group of channels of each sample."""
    owner = name or unique_name.generate("group_norm")
    affine = _affine(owner, _channels(input, data_layout), input, param_attr, bias_attr)
    return _activated(F.group_norm(input, groups, epsilon, *affine, data_layout), act)


def instance_norm(
    input: Tensor, epsilon: float = 1e-05, param_attr: Any = None, bias_attr: Any = None, name: str | None = None
) -> Tensor:
    """Normalises each channel of each sample."""
    weight, bias = _affine(name or unique_name.generate("instance_norm"), input.shape[1], input, param_attr, bias_attr)
    return F.instance_norm(input, weight=weight, bias=bias, eps=epsilon)


def spectral_norm(weight: Tensor, dim: int = 0, power_iters: int = 1, eps: float = 1e-12, name: Any = None) -> Tensor:
    """`weight` over an estimate of its largest singular value."""
    return nn.SpectralNorm(weight.shape, dim, power_iters, eps, weight.dtype)(weight)


def prelu(x: Tensor, mode: str, param_attr: Any = None, data_format: str = "NCHW", name: str | None = None) -> Tensor:
    """A leaky ReLU that learns one slope in "all", or one for each "channel" or "element"."""
    if mode not in ("all", "channel", "element"):
        raise ValueError(f"prelu: the mode must be 'all', 'channel' or 'element', not {mode!r}")
    shape = [1, *x.shape[1:]] if mode == "element" else [1 if mode == "all" else _channels(x, data_format)]
    slope = make_parameter(name or unique_name.generate("prelu"), shape, param_attr, x.dtype, False, Constant(0.25))
    return paddle.where(x > 0, x, x * slope) if mode == "element" else F.prelu(x, slope, data_format)


def bilinear_tensor_product(
    x: Tensor, y: Tensor, size: int, act: Any = None, name: Any = None, param_attr: Any = None, bias_attr: Any = None
) -> Tensor:
    """x W y for each of `size` new matrices W."""
    return _activated(nn.Bilinear(x.shape[1], y.shape[1], size, param_attr, bias_attr)(x, y), act)


def row_conv(input: Tensor, future_context_size: int, param_attr: Any = None, act: str | None = None) -> Tensor:
    """Each feature of a (batch, time, features) input as a weighted sum of its present and next values."""
    shape = [future_context_size + 1, input.shape[-1]]
    weight = make_parameter(unique_name.generate("row_conv"), shape, param_attr, input.dtype, False, None)
    padded = ops.pad(input, ((0, 0), (0, future_context_size), (0, 0)))
    return _activated(sum(ops.narrow(padded, 1, at, input.dims[1]) * weight[at] for at in range(shape[0])), act)  # type: ignore[arg-type]
