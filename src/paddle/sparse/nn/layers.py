"""Layers for sparse tensors."""

from __future__ import annotations

import math
from typing import Any

from paddle import nn
from paddle._arguments import checked_choice, refuse_given
from paddle.nn.functional._options import FORMATS, per_axis
from paddle.sparse.nn import functional as F
from paddle.sparse.tensor import SparseTensor, checked_sparse


class ReLU(nn.Layer):
    """`max(x, 0)`."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__()

    def forward(self, x: SparseTensor) -> SparseTensor:
        return F.relu(x)


class ReLU6(nn.Layer):
    """`x` clipped to lie from 0 to 6."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__()

    def forward(self, x: SparseTensor) -> SparseTensor:
        return F.relu6(x)


class LeakyReLU(nn.Layer):
    """`x`, with its negative values multiplied by `negative_slope`."""

    def __init__(self, negative_slope: float = 0.01, name: str | None = None) -> None:
        super().__init__()
        self._negative_slope = negative_slope

    def forward(self, x: SparseTensor) -> SparseTensor:
        return F.leaky_relu(x, self._negative_slope)


class Softmax(nn.Layer):
    """The softmax of the stored values along `axis`."""

    def __init__(self, axis: int = -1, name: str | None = None) -> None:
        super().__init__()
        self._axis = axis

    def forward(self, x: SparseTensor) -> SparseTensor:
        return F.softmax(x, self._axis)


class MaxPool3D(nn.Layer):
    """The largest stored value of each channel, for each window that meets a site."""

    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        return_mask: bool = False,
        ceil_mode: bool = False,
        data_format: str = "NDHWC",
        name: str | None = None,
    ) -> None:
        super().__init__()
        refuse_given("sparse.nn.MaxPool3D", return_mask=return_mask)
        self._options = kernel_size, stride, padding, ceil_mode, data_format

    def forward(self, x: SparseTensor) -> SparseTensor:
        return F.max_pool3d(x, *self._options)


class BatchNorm(nn.BatchNorm1D):
    """Batch norm of the channels, which are the last axis, over the stored sites alone."""

    def __init__(
        self,
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-05,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NDHWC",
        use_global_stats: bool | None = None,
        name: str | None = None,
    ) -> None:
        checked_choice("sparse.nn.BatchNorm", "data_format", data_format, ("NDHWC", "NHWC"))
        super().__init__(num_features, momentum, epsilon, weight_attr, bias_attr, "NC", use_global_stats, name)

    def forward(self, input: Any) -> Any:
        x = checked_sparse("nn.BatchNorm", input).to_sparse_coo(input.ndim - 1)._distinct()
        return x._with_values(super().forward(x.values()))


class SyncBatchNorm(nn.SyncBatchNorm):
    """`BatchNorm` that, in training, takes its statistics from the sites of all ranks."""

    def forward(self, input: Any) -> Any:
        x = checked_sparse("nn.SyncBatchNorm", input).to_sparse_coo(input.ndim - 1)._distinct()
        return x._with_values(super().forward(x.values()))

    @classmethod
    def convert_sync_batchnorm(cls, layer: nn.Layer) -> nn.Layer:
        """`layer` with each batch norm in it replaced by a synchronised one, sparse or dense as it was."""
        if isinstance(layer, BatchNorm | SyncBatchNorm):
            return super().convert_sync_batchnorm(layer)
        children = list(layer.named_children())
        for name, child in children:
            layer.add_sublayer(name, cls.convert_sync_batchnorm(child))
        return layer if children else nn.SyncBatchNorm.convert_sync_batchnorm(layer)


class _Conv(nn.Layer):
    def _create(
        self, rank: int, channels: tuple[int, int], kernel_size: Any, padding_mode: str, attrs: tuple[Any, Any]
    ) -> None:
        layer = f"sparse.nn.{type(self).__name__}"
        refuse_given(layer, padding_mode=padding_mode != "zeros", groups=self._groups != 1)
        checked_choice(layer, "data_format", self._data_format, FORMATS[rank][1:])
        window = per_axis(layer, "kernel_size", kernel_size, rank)
        default = nn.initializer.Normal(0.0, math.sqrt(2 / (math.prod(window) * channels[0])))
        self.weight = self.create_parameter([*window, *channels], attrs[0], default_initializer=default)
        self.bias = self.create_parameter([channels[1]], attrs[1], is_bias=True)


class Conv2D(_Conv):
    """Convolution of sparse images. The result is stored wherever a window meets a site."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        padding_mode: str = "zeros",
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NHWC",
    ) -> None:
        super().__init__()
        self._window, self._groups, self._data_format = (stride, padding, dilation), groups, data_format
        self._create(2, (in_channels, out_channels), kernel_size, padding_mode, (weight_attr, bias_attr))

    def forward(self, x: SparseTensor) -> SparseTensor:
        return F.conv2d(x, self.weight, self.bias, *self._window, self._groups, self._data_format)


class SubmConv2D(_Conv):
    """Convolution of sparse images at their own sites. `stride`, `padding`, `key` and `backend` have no effect."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        padding_mode: str = "zeros",
        key: str | None = None,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NHWC",
        backend: str | None = None,
    ) -> None:
        super().__init__()
        checked_choice("sparse.nn.SubmConv2D", "backend", backend, (None, "igemm"))
        self._window, self._groups, self._data_format = (stride, padding, dilation), groups, data_format
        self._create(2, (in_channels, out_channels), kernel_size, padding_mode, (weight_attr, bias_attr))

    def forward(self, x: SparseTensor) -> SparseTensor:
        return F.subm_conv2d(x, self.weight, self.bias, *self._window, self._groups, self._data_format)


class Conv3D(_Conv):
    """Convolution of sparse volumes. The result is stored wherever a window meets a site."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        padding_mode: str = "zeros",
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NDHWC",
    ) -> None:
        super().__init__()
        self._window, self._groups, self._data_format = (stride, padding, dilation), groups, data_format
        self._create(3, (in_channels, out_channels), kernel_size, padding_mode, (weight_attr, bias_attr))

    def forward(self, x: SparseTensor) -> SparseTensor:
        return F.conv3d(x, self.weight, self.bias, *self._window, self._groups, self._data_format)


class SubmConv3D(_Conv):
    """Convolution of sparse volumes at their own sites. `stride`, `padding`, `key` and `backend` have no effect."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int = 1,
        padding_mode: str = "zeros",
        key: str | None = None,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NDHWC",
        backend: str | None = None,
    ) -> None:
        super().__init__()
        checked_choice("sparse.nn.SubmConv3D", "backend", backend, (None, "igemm"))
        self._window, self._groups, self._data_format = (stride, padding, dilation), groups, data_format
        self._create(3, (in_channels, out_channels), kernel_size, padding_mode, (weight_attr, bias_attr))

    def forward(self, x: SparseTensor) -> SparseTensor:
        return F.subm_conv3d(x, self.weight, self.bias, *self._window, self._groups, self._data_format)
