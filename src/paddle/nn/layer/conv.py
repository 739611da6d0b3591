"""Convolution as layers."""

from __future__ import annotations

import math
from typing import Any

from oarlock.core.tensor import Tensor
from oarlock.ops.composite.padding import pad
from paddle._arguments import aliases, checked_choice
from paddle.nn.functional._options import (
    channels_first,
    explicit_pads,
    in_format,
    is_channels_last,
    per_axis,
    window_pads,
)
from paddle.nn.functional.conv import convolve
from paddle.nn.initializer import Normal
from paddle.nn.layer._function_layer import settings
from paddle.nn.layer.layers import Layer


class _ConvNd(Layer):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        transposed: bool,
        dims: int,
        stride: Any = 1,
        padding: Any = 0,
        padding_mode: str = "zeros",
        output_padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCHW",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        layer = type(self).__name__
        if weight_attr is False:
            raise AssertionError(f"{layer} needs its weight, so weight_attr cannot be False")
        if groups < 1 or in_channels % groups or out_channels % groups:
            raise ValueError(f"{layer}: {groups} groups do not divide {in_channels} and {out_channels} channels")
        self._in_channels, self._out_channels, self._groups = in_channels, out_channels, groups
        self._param_attr, self._bias_attr, self._data_format = weight_attr, bias_attr, data_format
        self._channel_dim = dims + 1 if is_channels_last(layer, data_format, dims) else 1
        self._kernel_size = list(per_axis(layer, "kernel_size", kernel_size, dims))
        self._stride = list(per_axis(layer, "stride", stride, dims))
        self._dilation = list(per_axis(layer, "dilation", dilation, dims))
        self._padding, self.output_padding = padding, output_padding
        self._padding_mode = checked_choice(
            layer, "padding_mode", padding_mode, ("zeros", "reflect", "replicate", "circular")
        )
        pads = explicit_pads(layer, padding, dims, data_format)
        is_even = all(before == after for before, after in pads)
        self._updated_padding = [pad for pair in pads for pad in pair[: 1 if is_even else 2]]
        self._padding_algorithm = padding.upper() if isinstance(padding, str) else "EXPLICIT"
        channels = [in_channels, out_channels // groups] if transposed else [out_channels, in_channels // groups]
        spread = math.sqrt(2 / (math.prod(self._kernel_size) * in_channels or 1))
        default = None if transposed else Normal(0.0, spread)
        self.weight = self.create_parameter(channels + self._kernel_size, weight_attr, dtype, False, default, device)
        self.bias = self.create_parameter([out_channels], bias_attr, dtype, True, None, device)

    def _convolve(self, x: Tensor, growth: Any = None, weight: Tensor | None = None) -> Tensor:
        weight = self.weight if weight is None else weight
        rank, padding, layout = len(self._kernel_size), self._padding, self._data_format
        if self._padding_mode != "zeros":
            x = channels_first(layer := type(self).__name__, x, layout, rank)
            pads = window_pads(layer, padding, x, tuple(self._kernel_size), tuple(self._stride), layout)
            x, padding = in_format(pad(x, ((0, 0), (0, 0), *pads), self._padding_mode), layout), 0
        return convolve(rank, x, weight, self.bias, self._stride, padding, self._dilation, self._groups, layout, growth)

    @aliases(input="x")
    def forward(self, x: Tensor) -> Tensor:
        return self._convolve(x)

    def extra_repr(self) -> str:
        ones = [1] * len(self._kernel_size)
        defaults = {"_stride": ones, "_padding": 0, "_padding_mode": "zeros", "output_padding": 0}
        defaults |= {"_dilation": ones, "_groups": 1}
        shown = {key.lstrip("_"): getattr(self, key) for key, value in defaults.items() if getattr(self, key) != value}
        channels = self._in_channels, self._out_channels
        return settings(*channels, kernel_size=self._kernel_size, **shown, data_format=self._data_format)


class _TransposedConvNd(_ConvNd):
    def forward(self, x: Tensor, output_size: Any = None) -> Tensor:
        return self._convolve(x, (self.output_padding if output_size is None else 0, output_size))


class Conv1D(_ConvNd):
    """A learned convolution of sequences.

    Args:
        in_channels: Those of the input.
        out_channels: Those of the output.
        kernel_size: The window: one size, or one for each axis of space.
        stride: The step between windows.
        padding: Added at both ends of each axis of space: a number, a list, "SAME" or "VALID".
        dilation: The step between a window's taps.
        groups: The channels are split into so many groups, which don't meet.
        bias: If false, there is no bias.
        padding_mode: "zeros", "reflect", "replicate" or "circular".
        device: Where it is made. By default, on the current device.
        dtype: The type of the parameters.
        weight_attr: A `ParamAttr` or an initializer for the weight.
        bias_attr: The same for the bias, or False for none.
        data_format: "NCL" for (batch, channels, length), or "NLC".

    >>> paddle.nn.Conv1D(3, 8, 5, padding=2)(paddle.ones([2, 3, 20])).shape
    paddle.Size([2, 8, 20])
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        *,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCL",
    ) -> None:
        geometry = (kernel_size, False, 1, stride, padding, padding_mode, 0, dilation, groups)
        attrs = weight_attr, bias_attr if bias else False
        super().__init__(in_channels, out_channels, *geometry, *attrs, data_format, device, dtype)


class Conv2D(_ConvNd):
    """A learned convolution of images.

    An output side is `(side + 2 * padding - dilation * (kernel_size - 1) - 1) // stride + 1`.

    Args:
        in_channels: Those of the input.
        out_channels: Those of the output.
        kernel_size: The window: one size, or one for each axis of space.
        stride: The step between windows.
        padding: Added at both ends of each axis of space: a number, a list, "SAME" or "VALID".
        dilation: The step between a window's taps.
        groups: The channels are split into so many groups, which don't meet.
        bias: If false, there is no bias.
        padding_mode: "zeros", "reflect", "replicate" or "circular".
        device: Where it is made. By default, on the current device.
        dtype: The type of the parameters.
        weight_attr: A `ParamAttr` or an initializer for the weight.
        bias_attr: The same for the bias, or False for none.
        data_format: "NCHW" for (batch, channels, height, width), or "NHWC".

    >>> paddle.nn.Conv2D(3, 8, 3, stride=2, padding=1)(paddle.ones([2, 3, 32, 32])).shape
    paddle.Size([2, 8, 16, 16])
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        *,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCHW",
    ) -> None:
        geometry = (kernel_size, False, 2, stride, padding, padding_mode, 0, dilation, groups)
        attrs = weight_attr, bias_attr if bias else False
        super().__init__(in_channels, out_channels, *geometry, *attrs, data_format, device, dtype)


class Conv3D(_ConvNd):
    """A learned convolution of volumes."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        *,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCDHW",
    ) -> None:
        geometry = (kernel_size, False, 3, stride, padding, padding_mode, 0, dilation, groups)
        attrs = weight_attr, bias_attr if bias else False
        super().__init__(in_channels, out_channels, *geometry, *attrs, data_format, device, dtype)


class Conv1DTranspose(_TransposedConvNd):
    """A learned transposed convolution of sequences."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        output_padding: Any = 0,
        groups: int = 1,
        dilation: Any = 1,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCL",
    ) -> None:
        geometry = (kernel_size, True, 1, stride, padding, "zeros", output_padding, dilation, groups)
        super().__init__(in_channels, out_channels, *geometry, weight_attr, bias_attr, data_format)


class Conv2DTranspose(_TransposedConvNd):
    """A learned transposed convolution of images.

    Args:
        in_channels: Those of the input.
        out_channels: Those of the output.
        kernel_size: The window: one size, or one for each axis of space.
        stride: The factor by which the image grows.
        padding: What is cut from each edge of the result.
        output_padding: Extra size at the end of each axis, less than the stride.
        dilation: The step between a window's taps.
        groups: The channels are split into so many groups, which don't meet.
        weight_attr: A `ParamAttr` or an initializer for the weight.
        bias_attr: The same for the bias, or False for none.
        data_format: "NCHW" for (batch, channels, height, width), or "NHWC".

    >>> paddle.nn.Conv2DTranspose(8, 3, 2, stride=2)(paddle.ones([1, 8, 5, 5])).shape
    paddle.Size([1, 3, 10, 10])
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        output_padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCHW",
    ) -> None:
        geometry = (kernel_size, True, 2, stride, padding, "zeros", output_padding, dilation, groups)
        super().__init__(in_channels, out_channels, *geometry, weight_attr, bias_attr, data_format)


class Conv3DTranspose(_TransposedConvNd):
    """A learned transposed convolution of volumes."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        output_padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCDHW",
    ) -> None:
        geometry = (kernel_size, True, 3, stride, padding, "zeros", output_padding, dilation, groups)
        super().__init__(in_channels, out_channels, *geometry, weight_attr, bias_attr, data_format)
