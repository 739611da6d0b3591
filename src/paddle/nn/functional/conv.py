"""Convolution and transposed convolution over one to three axes."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core.tensor import Tensor
from oarlock.ops.composite.pooling import transposed_size
from paddle._arguments import aliases, checked_tensor
from paddle.nn.functional._options import channels_first, in_format, is_same, per_axis, window_pads

__all__ = ["conv1d", "conv1d_transpose", "conv2d", "conv2d_transpose", "conv3d", "conv3d_transpose"]


def convolve(
    rank: int,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Any,
    padding: Any,
    dilation: Any,
    groups: int,
    data_format: str,
    growth: tuple[Any, Any] | None = None,
) -> Tensor:
    """A convolution, which is transposed if `growth`, its output padding and output size, is given."""
    function = f"conv{rank}d_transpose" if growth else f"conv{rank}d"
    x = channels_first(function, x, data_format, rank)
    if checked_tensor(function, weight, "weight").ndim != x.ndim:
        raise ValueError(f"{function}: the weight needs {x.ndim} axes, but is {weight.spec}")
    strides, window = per_axis(function, "stride", stride, rank), weight.dims[2:]
    pads = window_pads(function, padding, x, window, strides, data_format)
    # Paddle ignores the dilation under "SAME", and trained weights depend on that.
    dilations = per_axis(function, "dilation", 1 if is_same(padding) else dilation, rank)
    inputs: tuple[Tensor, ...] = (x, weight)
    if bias is not None:
        inputs += (bias if checked_tensor(function, bias, "bias").ndim == 1 else ops.reshape(bias, (-1,)),)
    if growth is None:
        return in_format(ops.conv(*inputs, strides=strides, pads=pads, dilations=dilations, groups=groups), data_format)
    size = _grown(function, transposed_size(x.dims[2:], window, strides, pads, dilations), strides, *growth)
    out = ops.conv_transpose(*inputs, size=size, strides=strides, pads=pads, dilations=dilations, groups=groups)
    return in_format(out, data_format)


def _grown(function: str, least: sym.Dims, strides: sym.Dims, output_padding: Any, output_size: Any) -> sym.Dims:
    extra = per_axis(function, "output_padding", output_padding, len(least))
    if output_size is not None:
        if any(extra):
            raise ValueError(f"{function}: give output_padding or output_size, not both")
        size = per_axis(function, "output_size", output_size, len(least))
    else:
        size = tuple([length + more for length, more in zip(least, extra)])
    if any(sym.less(n, 1) or sym.less(n, low) or sym.less(low + s - 1, n) for n, low, s in zip(size, least, strides)):
        raise ValueError(
            f"{function}: the output's size {list(size)} must be positive, and less than a stride above {list(least)}"
        )
    return size


@aliases(input="x")
def conv1d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    data_format: str = "NCL",
    name: str | None = None,
) -> Tensor:
    """Convolves `x` with a weight of shape (outputs, inputs of a group, length)."""
    return convolve(1, x, weight, bias, stride, padding, dilation, groups, data_format)


@aliases(input="x")
def conv2d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Convolves `x` with a weight of shape (outputs, inputs of a group, height, width).

    An output side is `(side + 2 * padding - dilation * (window - 1) - 1) // stride + 1`.

    Args:
        x: A batch of images.
        weight: The filters.
        bias: A number for each output channel.
        stride: The step between windows.
        padding: Added at both ends of each axis of space: a number, a list, "SAME" or "VALID".
        dilation: The step between a window's taps.
        groups: The channels are split into so many groups, which don't meet.
        data_format: "NCHW" for (batch, channels, height, width), or "NHWC".

    >>> import paddle.nn.functional as F
    >>> F.conv2d(paddle.ones([1, 1, 3, 3]), paddle.ones([1, 1, 3, 3])).tolist()
    [[[[9.0]]]]
    """
    return convolve(2, x, weight, bias, stride, padding, dilation, groups, data_format)


@aliases(input="x")
def conv3d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Tensor:
    """Convolves `x` with a weight of shape (outputs, inputs of a group, depth, height, width)."""
    return convolve(3, x, weight, bias, stride, padding, dilation, groups, data_format)


def conv1d_transpose(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: int = 1,
    dilation: Any = 1,
    output_size: Any = None,
    data_format: str = "NCL",
    name: str | None = None,
) -> Tensor:
    """Spreads `x` with a weight of shape (inputs, outputs of a group, length)."""
    return convolve(1, x, weight, bias, stride, padding, dilation, groups, data_format, (output_padding, output_size))


def conv2d_transpose(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    output_size: Any = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Spreads `x` with a weight of shape (inputs, outputs of a group, height, width)."""
    return convolve(2, x, weight, bias, stride, padding, dilation, groups, data_format, (output_padding, output_size))


def conv3d_transpose(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: int = 1,
    dilation: Any = 1,
    output_size: Any = None,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Tensor:
    """Spreads `x` with a weight of shape (inputs, outputs of a group, depth, height, width)."""
    return convolve(3, x, weight, bias, stride, padding, dilation, groups, data_format, (output_padding, output_size))
