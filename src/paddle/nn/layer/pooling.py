"""Pooling as layers."""

from __future__ import annotations

from typing import Any

from oarlock.core.tensor import Tensor
from paddle._arguments import aliases
from paddle.nn import functional as F
from paddle.nn.functional._options import padding_and_ceil_mode
from paddle.nn.layer._function_layer import FunctionLayer, TakesInput


class _Pool(FunctionLayer):
    _shown = ("norm_type", "kernel_size", "stride", "padding")


class _PoolToSize(TakesInput):
    _shown = ("output_size", "return_mask")


class _Unpool(_PoolToSize):
    @aliases(input="x")
    def forward(self, x: Tensor, indices: Tensor, output_size: Any = None) -> Tensor:  # type: ignore[override]
        size = self.output_size if output_size is None else output_size
        return self._function(x, indices, **self._options() | {"output_size": size})


class MaxPool1D(_Pool):
    """Applies `functional.max_pool1d`."""

    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        return_mask: bool = False,
        ceil_mode: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.max_pool1d,
            kernel_size=kernel_size,
            stride=stride,
            padding=padding,
            return_mask=return_mask,
            ceil_mode=ceil_mode,
            name=name,
        )


class AvgPool1D(_Pool):
    """Applies `functional.avg_pool1d`."""

    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        exclusive: bool = True,
        ceil_mode: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.avg_pool1d,
            kernel_size=kernel_size,
            stride=stride,
            padding=padding,
            exclusive=exclusive,
            ceil_mode=ceil_mode,
            name=name,
        )


class AdaptiveAvgPool1D(_PoolToSize):
    """Applies `functional.adaptive_avg_pool1d`."""

    def __init__(self, output_size: Any, name: str | None = None) -> None:
        super().__init__(F.adaptive_avg_pool1d, output_size=output_size, name=name)


class AdaptiveMaxPool1D(_PoolToSize):
    """Applies `functional.adaptive_max_pool1d`."""

    @aliases(return_indices="return_mask")
    def __init__(self, output_size: Any, return_mask: bool = False, name: str | None = None) -> None:
        super().__init__(F.adaptive_max_pool1d, output_size=output_size, return_mask=return_mask, name=name)


class MaxUnPool1D(_Unpool):
    """Applies `functional.max_unpool1d`."""

    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        data_format: str = "NCL",
        output_size: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.max_unpool1d,
            ksize=kernel_size,
            stride=stride,
            padding=padding,
            data_format=data_format,
            output_size=output_size,
            name=name,
        )


class LPPool1D(_Pool, TakesInput):
    """Applies `functional.lp_pool1d`."""

    def __init__(
        self,
        norm_type: float,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        ceil_mode: bool = False,
        data_format: str = "NCL",
        name: str | None = None,
    ) -> None:
        padding, ceil_mode = padding_and_ceil_mode(padding, ceil_mode)
        super().__init__(
            F.lp_pool1d,
            norm_type=norm_type,
            ksize=kernel_size,
            stride=stride,
            padding=padding,
            ceil_mode=ceil_mode,
            data_format=data_format,
            name=name,
        )


class MaxPool2D(_Pool):
    """Applies `functional.max_pool2d`.

    Args:
        kernel_size: The window: one size, or one for each axis of space.
        stride: The step between windows. By default, their size.
        padding: Added at both ends of each axis of space: a number, a list, "SAME" or "VALID".
        return_mask: Whether the result is a pair, with the place of each maximum.
        ceil_mode: Whether a last window that hangs over the edge counts.
        data_format: "NCHW" for (batch, channels, height, width), or "NHWC".

    >>> paddle.nn.MaxPool2D(2)(paddle.ones([1, 3, 8, 8])).shape
    paddle.Size([1, 3, 4, 4])
    """

    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        return_mask: bool = False,
        ceil_mode: bool = False,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.max_pool2d,
            ksize=kernel_size,
            stride=stride,
            padding=padding,
            return_mask=return_mask,
            ceil_mode=ceil_mode,
            data_format=data_format,
            name=name,
        )


class AvgPool2D(_Pool):
    """Applies `functional.avg_pool2d`.

    Args:
        kernel_size: The window: one size, or one for each axis of space.
        stride: The step between windows. By default, their size.
        padding: Added at both ends of each axis of space: a number, a list, "SAME" or "VALID".
        ceil_mode: Whether a last window that hangs over the edge counts.
        exclusive: Whether the divisor leaves the padding out.
        divisor_override: A divisor in the place of the window's size.
        data_format: "NCHW" for (batch, channels, height, width), or "NHWC".

    >>> paddle.nn.AvgPool2D(3, stride=2, padding=1)(paddle.ones([1, 3, 8, 8])).shape
    paddle.Size([1, 3, 4, 4])
    """

    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        ceil_mode: bool = False,
        exclusive: bool = True,
        divisor_override: Any = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.avg_pool2d,
            ksize=kernel_size,
            stride=stride,
            padding=padding,
            ceil_mode=ceil_mode,
            exclusive=exclusive,
            divisor=divisor_override,
            data_format=data_format,
            name=name,
        )


class AdaptiveAvgPool2D(_PoolToSize):
    """Applies `functional.adaptive_avg_pool2d`.

    Args:
        output_size: One size, or a height and a width. None keeps that side.
        data_format: "NCHW" for (batch, channels, height, width), or "NHWC".

    >>> paddle.nn.AdaptiveAvgPool2D(1)(paddle.ones([2, 3, 7, 9])).shape
    paddle.Size([2, 3, 1, 1])
    """

    def __init__(self, output_size: Any, data_format: str = "NCHW", name: str | None = None) -> None:
        super().__init__(F.adaptive_avg_pool2d, _output_size=output_size, _data_format=data_format, _name=name)


class AdaptiveMaxPool2D(_PoolToSize):
    """Applies `functional.adaptive_max_pool2d`."""

    @aliases(return_indices="return_mask")
    def __init__(self, output_size: Any, return_mask: bool = False, name: str | None = None) -> None:
        super().__init__(F.adaptive_max_pool2d, _output_size=output_size, _return_mask=return_mask, _name=name)


class MaxUnPool2D(_Unpool):
    """Applies `functional.max_unpool2d`."""

    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        data_format: str = "NCHW",
        output_size: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.max_unpool2d,
            ksize=kernel_size,
            stride=stride,
            padding=padding,
            data_format=data_format,
            output_size=output_size,
            name=name,
        )


class LPPool2D(_Pool, TakesInput):
    """Applies `functional.lp_pool2d`."""

    def __init__(
        self,
        norm_type: float,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        ceil_mode: bool = False,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        padding, ceil_mode = padding_and_ceil_mode(padding, ceil_mode)
        super().__init__(
            F.lp_pool2d,
            norm_type=norm_type,
            ksize=kernel_size,
            stride=stride,
            padding=padding,
            ceil_mode=ceil_mode,
            data_format=data_format,
            name=name,
        )


class FractionalMaxPool2D(_PoolToSize):
    """Applies `functional.fractional_max_pool2d`."""

    def __init__(
        self,
        output_size: Any,
        kernel_size: Any = None,
        random_u: Any = None,
        return_mask: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.fractional_max_pool2d,
            _output_size=output_size,
            _kernel_size=kernel_size,
            _random_u=random_u,
            _return_mask=return_mask,
            _name=name,
        )


class MaxPool3D(_Pool):
    """Applies `functional.max_pool3d`."""

    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        return_mask: bool = False,
        ceil_mode: bool = False,
        data_format: str = "NCDHW",
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.max_pool3d,
            ksize=kernel_size,
            stride=stride,
            padding=padding,
            return_mask=return_mask,
            ceil_mode=ceil_mode,
            data_format=data_format,
            name=name,
        )


class AvgPool3D(_Pool):
    """Applies `functional.avg_pool3d`."""

    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        ceil_mode: bool = False,
        exclusive: bool = True,
        divisor_override: Any = None,
        data_format: str = "NCDHW",
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.avg_pool3d,
            ksize=kernel_size,
            stride=stride,
            padding=padding,
            ceil_mode=ceil_mode,
            exclusive=exclusive,
            divisor=divisor_override,
            data_format=data_format,
            name=name,
        )


class AdaptiveAvgPool3D(_PoolToSize):
    """Applies `functional.adaptive_avg_pool3d`."""

    def __init__(self, output_size: Any, data_format: str = "NCDHW", name: str | None = None) -> None:
        super().__init__(F.adaptive_avg_pool3d, _output_size=output_size, _data_format=data_format, _name=name)


class AdaptiveMaxPool3D(_PoolToSize):
    """Applies `functional.adaptive_max_pool3d`."""

    @aliases(return_indices="return_mask")
    def __init__(self, output_size: Any, return_mask: bool = False, name: str | None = None) -> None:
        super().__init__(F.adaptive_max_pool3d, _output_size=output_size, _return_mask=return_mask, _name=name)


class MaxUnPool3D(_Unpool):
    """Applies `functional.max_unpool3d`."""

    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        data_format: str = "NCDHW",
        output_size: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.max_unpool3d,
            ksize=kernel_size,
            stride=stride,
            padding=padding,
            data_format=data_format,
            output_size=output_size,
            name=name,
        )


class FractionalMaxPool3D(_PoolToSize):
    """Applies `functional.fractional_max_pool3d`."""

    def __init__(
        self,
        output_size: Any,
        kernel_size: Any = None,
        random_u: Any = None,
        return_mask: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.fractional_max_pool3d,
            _output_size=output_size,
            _kernel_size=kernel_size,
            _random_u=random_u,
            _return_mask=return_mask,
            _name=name,
        )
