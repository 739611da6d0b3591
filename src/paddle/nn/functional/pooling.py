"""Pooling over one to three axes: plain, adaptive, fractional, by a norm, and its inverse."""

from __future__ import annotations

import math
from typing import Any

from oarlock.core import dims as sym
from oarlock.core.dims import Dims
from oarlock.core.spec import same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import pooling
from paddle._arguments import aliases
from paddle.nn.functional._options import (
    FORMATS,
    channels_first,
    explicit_pads,
    in_format,
    is_listed,
    padding_and_ceil_mode,
    per_axis,
    window_pads,
)

__all__ = [
    "adaptive_avg_pool1d", "adaptive_avg_pool2d", "adaptive_avg_pool3d", "adaptive_max_pool1d", "adaptive_max_pool2d",
    "adaptive_max_pool3d", "avg_pool1d", "avg_pool2d", "avg_pool3d", "fractional_max_pool2d", "fractional_max_pool3d",
    "lp_pool1d", "lp_pool2d", "max_pool1d", "max_pool2d", "max_pool3d", "max_unpool1d", "max_unpool2d", "max_unpool3d",
]  # fmt: skip


def _windows(
    kind: str, rank: int, x: Tensor, size: Any, stride: Any, padding: Any, ceil_mode: bool, layout: str
) -> Any:
    """The arguments of the engine's pooling."""
    function = f"{kind}_pool{rank}d"
    x = channels_first(function, x, layout, rank)
    window = per_axis(function, "kernel_size", size, rank)
    strides = window if stride is None else per_axis(function, "stride", stride, rank)
    if ceil_mode and isinstance(padding, str) and padding.upper() == "VALID":
        raise ValueError(f"{function}: ceil_mode needs padding, which 'VALID' rules out")
    return x, window, strides, window_pads(function, padding, x, window, strides, layout), bool(ceil_mode)


def _max_pool(windows: Any, return_mask: bool, layout: str) -> Any:
    if return_mask:
        return tuple([in_format(part, layout) for part in pooling.max_pool_with_index(*windows)])
    return in_format(pooling.max_pool(*windows), layout)


def _avg_pool(windows: Any, exclusive: bool, divisor: float | None, layout: str) -> Tensor:
    if divisor is not None and divisor <= 0:
        raise ValueError(f"divisor_override must be positive, not {divisor}")
    mean = pooling.avg_pool(*windows, exclusive=exclusive)  # type: ignore[misc]
    # As in Paddle, the divisor stands for a whole window: one that is cut short is scaled up first.
    return in_format(mean if divisor is None else mean * (math.prod(windows[1]) / divisor), layout)


def _lp_pool(windows: Any, order: float, layout: str) -> Tensor:
    return in_format(pooling.lp_pool(*windows, order=order), layout)


def _output_size(function: str, x: Tensor, size: Any) -> Dims:
    """None keeps an axis as it is."""
    if isinstance(size, list | tuple) and len(size) == x.ndim - 2:
        size = [old if new is None else new for new, old in zip(size, x.dims[2:])]
    return per_axis(function, "output_size", size, x.ndim - 2)


def _adaptive_avg_pool(rank: int, x: Tensor, size: Any, layout: str) -> Tensor:
    x = channels_first(function := f"adaptive_avg_pool{rank}d", x, layout, rank)
    return in_format(pooling.adaptive_avg_pool(x, _output_size(function, x, size)), layout)


def _adaptive_max_pool(rank: int, x: Tensor, size: Any, return_mask: bool) -> Any:
    x = channels_first(function := f"adaptive_max_pool{rank}d", x, FORMATS[rank][0], rank)
    pool = pooling.adaptive_max_pool_with_index if return_mask else pooling.adaptive_max_pool
    return pool(x, _output_size(function, x, size))


def _fractional_max_pool(rank: int, x: Tensor, size: Any, window: Any, offset: float | None, return_mask: bool) -> Any:
    x = channels_first(function := f"fractional_max_pool{rank}d", x, FORMATS[rank][0], rank)
    if offset and not 0 < offset < 1:
        raise ValueError(f"{function}: random_u must lie between 0 and 1, not {offset}")
    taps = per_axis(function, "kernel_size", window or 0, rank)
    found = pooling.fractional_max_pool(x, _output_size(function, x, size), taps, offset)
    return found if return_mask else found[0]


def _max_unpool(
    rank: int, x: Tensor, indices: Tensor, window: Any, stride: Any, padding: Any, layout: str, size: Any
) -> Tensor:
    function = f"max_unpool{rank}d"
    x, indices = channels_first(function, x, layout, rank), channels_first(function, indices, layout, rank)
    if not same_dims(x.dims, indices.dims):
        raise ValueError(f"{function}: the indices {indices.spec} must have the shape of the input {x.spec}")
    if size is None:
        window = per_axis(function, "kernel_size", window, rank)
        strides = window if stride is None else per_axis(function, "stride", stride, rank)
        pads = explicit_pads(function, padding, rank, layout)
        size = pooling.transposed_size(x.dims[2:], window, strides, pads, (1,) * rank)
    elif is_listed(size) and len(size) == rank + 2:
        size = size[2:]
    size = per_axis(function, "output_size", size, rank)
    if any(sym.less(length, 1) for length in size):
        raise ValueError(f"{function}: the output's size {list(size)} must be positive")
    return in_format(pooling.max_unpool(x, indices, size), layout)


@aliases(input="x", return_indices="return_mask")
def max_pool1d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    return_mask: bool = False,
    ceil_mode: bool = False,
    name: str | None = None,
) -> Any:
    """The maximum of each window of a sequence, and with `return_mask` its flat place too."""
    return _max_pool(_windows("max", 1, x, kernel_size, stride, padding, ceil_mode, "NCL"), return_mask, "NCL")


@aliases(input="x")
def avg_pool1d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    exclusive: bool = True,
    ceil_mode: bool = False,
    name: str | None = None,
) -> Tensor:
    """The mean of each window of a sequence. Padding counts towards it unless `exclusive`."""
    windows = _windows("avg", 1, x, kernel_size, stride, padding, ceil_mode, "NCL")
    return _avg_pool(windows, exclusive, None, "NCL")


@aliases(input="x")
def adaptive_avg_pool1d(x: Tensor, output_size: Any, name: str | None = None) -> Tensor:
    """Averages a sequence down to `output_size`."""
    return _adaptive_avg_pool(1, x, output_size, "NCL")


@aliases(input="x", return_indices="return_mask")
def adaptive_max_pool1d(x: Tensor, output_size: Any, return_mask: bool = False, name: str | None = None) -> Any:
    """The maxima of windows that bring a sequence to `output_size`."""
    return _adaptive_max_pool(1, x, output_size, return_mask)


@aliases(input="x")
def max_unpool1d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    data_format: str = "NCL",
    output_size: Any = None,
    name: str | None = None,
) -> Tensor:
    """Puts maxima back at their places in a sequence of zeros."""
    return _max_unpool(1, x, indices, kernel_size, stride, padding, data_format, output_size)


@aliases(input="x")
def lp_pool1d(
    x: Tensor,
    norm_type: float,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    data_format: str = "NCL",
    name: str | None = None,
) -> Tensor:
    """The root of the sum of powers over each window of a sequence."""
    padding, ceil_mode = padding_and_ceil_mode(padding, ceil_mode)
    return _lp_pool(_windows("lp", 1, x, kernel_size, stride, padding, ceil_mode, data_format), norm_type, data_format)


@aliases(input="x", return_indices="return_mask")
def max_pool2d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    return_mask: bool = False,
    ceil_mode: bool = False,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Any:
    """The maximum of each window of an image, and with `return_mask` its flat place too.

    Args:
        x: A batch of images.
        kernel_size: The window: one size, or one for each axis of space.
        stride: The step between windows. By default, their size.
        padding: Added at both ends of each axis of space: a number, a list, "SAME" or "VALID".
        return_mask: Whether the result is a pair, with the place of each maximum.
        ceil_mode: Whether a last window that hangs over the edge counts.
        data_format: "NCHW" for (batch, channels, height, width), or "NHWC".

    >>> import paddle.nn.functional as F
    >>> F.max_pool2d(paddle.to_tensor([[[[1.0, 4.0], [3.0, 2.0]]]]), 2).item()
    4.0
    """
    return _max_pool(
        _windows("max", 2, x, kernel_size, stride, padding, ceil_mode, data_format), return_mask, data_format
    )


@aliases(input="x")
def avg_pool2d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    exclusive: bool = True,
    divisor_override: float | None = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """The mean of each window of an image. Padding counts towards it unless `exclusive`.

    Args:
        x: A batch of images.
        kernel_size: The window: one size, or one for each axis of space.
        stride: The step between windows. By default, their size.
        padding: Added at both ends of each axis of space: a number, a list, "SAME" or "VALID".
        ceil_mode: Whether a last window that hangs over the edge counts.
        exclusive: Whether the divisor leaves the padding out.
        divisor_override: A divisor in the place of the window's size.
        data_format: "NCHW" for (batch, channels, height, width), or "NHWC".

    >>> import paddle.nn.functional as F
    >>> F.avg_pool2d(paddle.to_tensor([[[[1.0, 4.0], [3.0, 2.0]]]]), 2).item()
    2.5
    """
    windows = _windows("avg", 2, x, kernel_size, stride, padding, ceil_mode, data_format)
    return _avg_pool(windows, exclusive, divisor_override, data_format)


@aliases(input="x")
def adaptive_avg_pool2d(x: Tensor, output_size: Any, data_format: str = "NCHW", name: str | None = None) -> Tensor:
    """Averages an image down to `output_size`.

    Args:
        x: A batch of images.
        output_size: One size, or a height and a width. None keeps that side.
        data_format: "NCHW" for (batch, channels, height, width), or "NHWC".

    >>> import paddle.nn.functional as F
    >>> F.adaptive_avg_pool2d(paddle.ones([2, 3, 7, 9]), [2, 3]).shape
    paddle.Size([2, 3, 2, 3])
    """
    return _adaptive_avg_pool(2, x, output_size, data_format)


@aliases(input="x", return_indices="return_mask")
def adaptive_max_pool2d(x: Tensor, output_size: Any, return_mask: bool = False, name: str | None = None) -> Any:
    """The maxima of windows that bring an image to `output_size`."""
    return _adaptive_max_pool(2, x, output_size, return_mask)


@aliases(input="x")
def max_unpool2d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    data_format: str = "NCHW",
    output_size: Any = None,
    name: str | None = None,
) -> Tensor:
    """Puts maxima back at their places in an image of zeros."""
    return _max_unpool(2, x, indices, kernel_size, stride, padding, data_format, output_size)


@aliases(input="x")
def lp_pool2d(
    x: Tensor,
    norm_type: float,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """The root of the sum of powers over each window of an image."""
    padding, ceil_mode = padding_and_ceil_mode(padding, ceil_mode)
    return _lp_pool(_windows("lp", 2, x, kernel_size, stride, padding, ceil_mode, data_format), norm_type, data_format)


def fractional_max_pool2d(
    x: Tensor,
    output_size: Any,
    kernel_size: Any = None,
    random_u: float | None = None,
    return_mask: bool = False,
    name: str | None = None,
) -> Any:
    """The maxima of unevenly placed windows of an image. `random_u` fixes their places."""
    return _fractional_max_pool(2, x, output_size, kernel_size, random_u, return_mask)


@aliases(input="x", return_indices="return_mask")
def max_pool3d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    return_mask: bool = False,
    ceil_mode: bool = False,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Any:
    """The maximum of each window of a volume, and with `return_mask` its flat place too."""
    return _max_pool(
        _windows("max", 3, x, kernel_size, stride, padding, ceil_mode, data_format), return_mask, data_format
    )


@aliases(input="x")
def avg_pool3d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    exclusive: bool = True,
    divisor_override: float | None = None,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Tensor:
    """The mean of each window of a volume. Padding counts towards it unless `exclusive`."""
    windows = _windows("avg", 3, x, kernel_size, stride, padding, ceil_mode, data_format)
    return _avg_pool(windows, exclusive, divisor_override, data_format)


@aliases(input="x")
def adaptive_avg_pool3d(x: Tensor, output_size: Any, data_format: str = "NCDHW", name: str | None = None) -> Tensor:
    """Averages a volume down to `output_size`."""
    return _adaptive_avg_pool(3, x, output_size, data_format)


@aliases(input="x", return_indices="return_mask")
def adaptive_max_pool3d(x: Tensor, output_size: Any, return_mask: bool = False, name: str | None = None) -> Any:
    """The maxima of windows that bring a volume to `output_size`."""
    return _adaptive_max_pool(3, x, output_size, return_mask)


@aliases(input="x")
def max_unpool3d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    data_format: str = "NCDHW",
    output_size: Any = None,
    name: str | None = None,
) -> Tensor:
    """Puts maxima back at their places in a volume of zeros."""
    return _max_unpool(3, x, indices, kernel_size, stride, padding, data_format, output_size)


def fractional_max_pool3d(
    x: Tensor,
    output_size: Any,
    kernel_size: Any = None,
    random_u: float | None = None,
    return_mask: bool = False,
    name: str | None = None,
) -> Any:
    """The maxima of unevenly placed windows of a volume. `random_u` fixes their places."""
    return _fractional_max_pool(3, x, output_size, kernel_size, random_u, return_mask)
