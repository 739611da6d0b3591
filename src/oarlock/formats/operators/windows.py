"""Convolution and pooling."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core.dims import Dims
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import channels_first, integers, sizes
from oarlock.formats.operators.table import operator
from oarlock.ops.composite import pooling
from oarlock.ops.shapes import Pads


def _per_axis(values: Any, rank: int) -> tuple[int, ...]:
    return integers(values) or (1,) * rank


def _pads(paddings: Any, algorithm: str, size: Dims, window: Dims, strides: Dims) -> Pads:
    if algorithm == "SAME":
        return pooling.same_pads(size, window, strides)
    listed = () if algorithm == "VALID" else integers(paddings)
    if len(listed) == 2 * len(size):
        return tuple(zip(listed[::2], listed[1::2]))
    return tuple((pad, pad) for pad in listed or (0,) * len(size))


def _geometry(
    x: Tensor, weight: Tensor, strides: Dims, paddings: Dims, algorithm: str, dilations: Dims
) -> dict[str, Any]:
    strides = _per_axis(strides, x.ndim - 2)
    return {
        "strides": strides,
        "pads": _pads(paddings, algorithm, x.dims[2:], weight.dims[2:], strides),
        "dilations": _per_axis(() if algorithm == "SAME" else dilations, x.ndim - 2),
    }


@operator(
    "conv2d conv3d depthwise_conv2d", "conv2d conv3d depthwise_conv2d(Input, Filter, bias=Bias) Output", optional="bias"
)
def conv(
    x: Tensor,
    weight: Tensor,
    *,
    bias: Tensor | None = None,
    strides: Dims = (),
    paddings: Dims = (),
    padding_algorithm: str = "EXPLICIT",
    dilations: Dims = (),
    groups: int = 1,
    data_format: str = "NCHW",
) -> Tensor:
    def convolve(x: Tensor) -> Tensor:
        geometry = _geometry(x, weight, strides, paddings, padding_algorithm, dilations)
        return ops.conv(x, weight, *([] if bias is None else [bias]), groups=int(groups), **geometry)

    return channels_first(convolve, x, data_format)


_TRANSPOSED = "conv2d_transpose conv3d_transpose depthwise_conv2d_transpose"


@operator(_TRANSPOSED, f"{_TRANSPOSED}(Input, Filter, bias=Bias) Output", optional="bias")
def conv_transpose(
    x: Tensor,
    weight: Tensor,
    output_size: Any = (),
    *,
    bias: Tensor | None = None,
    strides: Dims = (),
    paddings: Dims = (),
    output_padding: Dims = (),
    padding_algorithm: str = "EXPLICIT",
    dilations: Dims = (),
    groups: int = 1,
    data_format: str = "NCHW",
) -> Tensor:
    def spread(x: Tensor) -> Tensor:
        geometry = _geometry(x, weight, strides, paddings, padding_algorithm, dilations)
        least = pooling.transposed_size(x.dims[2:], weight.dims[2:], **geometry)
        size = sizes(output_size) or tuple(map(sum, zip(least, integers(output_padding) or [0] * len(least))))
        inputs = (x, weight) if bias is None else (x, weight, bias)
        return ops.conv_transpose(*inputs, size=size, groups=int(groups), **geometry)

    return channels_first(spread, x, data_format)


@operator("pool2d pool3d", "pool2d pool3d(X, ksize)")
def pool(
    x: Tensor,
    kernel_size: Any,
    *,
    pooling_type: str,
    strides: Dims = (),
    paddings: Dims = (),
    padding_algorithm: str = "EXPLICIT",
    ceil_mode: bool = False,
    exclusive: bool = True,
    global_pooling: bool = False,
    adaptive: bool = False,
    data_format: str = "NCHW",
) -> Tensor:
    if pooling_type not in ("max", "avg"):
        raise ValueError(f"the pooling type {pooling_type!r} is unknown")

    def pooled(x: Tensor) -> Tensor:
        window = sizes(kernel_size)
        if global_pooling or (adaptive and set(window) == {1}):
            reduce = ops.reduce_max if pooling_type == "max" else ops.reduce_mean
            return reduce(x, range(2, x.ndim), True)
        if adaptive:
            size = tuple(length if count == -1 else count for count, length in zip(window, x.dims[2:], strict=True))
            return (pooling.adaptive_max_pool if pooling_type == "max" else pooling.adaptive_avg_pool)(x, size)
        steps = _per_axis(strides, len(window))
        geometry = window, steps, _pads(paddings, padding_algorithm, x.dims[2:], window, steps), bool(ceil_mode)
        return pooling.max_pool(x, *geometry) if pooling_type == "max" else pooling.avg_pool(x, *geometry, exclusive)

    return channels_first(pooled, x, data_format)


_WITH_INDEX = "max_pool2d_with_index max_pool3d_with_index"


@operator(_WITH_INDEX, f"{_WITH_INDEX}(X, ksize) Out Mask")
def max_pool_with_index(
    x: Tensor,
    kernel_size: Any,
    *,
    strides: Dims = (),
    paddings: Dims = (),
    global_pooling: bool = False,
    adaptive: bool = False,
    ceil_mode: bool = False,
) -> tuple[Tensor, Tensor]:
    window = (1,) * (x.ndim - 2) if global_pooling else sizes(kernel_size)
    steps = _per_axis(strides, len(window))
    # The maxima have a faster kernel of their own, and the places are dropped if nothing reads them.
    if adaptive or global_pooling:
        largest = pool(x, window, pooling_type="max", adaptive=True)
        return largest, pooling.adaptive_max_pool_with_index(x, largest.dims[2:])[1]
    geometry = window, steps, _pads(paddings, "EXPLICIT", x.dims[2:], window, steps), bool(ceil_mode)
    return pooling.max_pool(x, *geometry), pooling.max_pool_with_index(x, *geometry)[1]


@operator("unpool unpool3d", "unpool unpool3d(X, Indices, padding=paddings)", only={"unpooling_type": "max"})
def unpool(
    x: Tensor,
    indices: Tensor,
    output_size: Any = (),
    *,
    ksize: Dims,
    strides: Dims = (),
    padding: Dims = (),
    data_format: str = "NCHW",
) -> Tensor:
    if data_format not in ("NCHW", "NCDHW"):
        raise NotImplementedError(f"the data_format {data_format!r} is not supported")
    size = sizes(output_size)
    if not size or 0 in size:
        rank = x.ndim - 2
        pads = _pads(padding, "EXPLICIT", x.dims[2:], ksize, strides)
        size = pooling.transposed_size(x.dims[2:], ksize, _per_axis(strides, rank), pads, (1,) * rank)
    return pooling.max_unpool(x, indices, size)


@operator("lp_pool2d", only={"pooling_type": "lp", "global_pooling": False, "adaptive": False}, harmless="exclusive")
def lp_pool(
    x: Tensor,
    kernel_size: Any,
    *,
    strides: Dims,
    paddings: Dims,
    ceil_mode: bool,
    data_format: str,
    padding_algorithm: str,
    norm_type: float,
) -> Tensor:
    def pooled(x: Tensor) -> Tensor:
        window, steps = sizes(kernel_size), _per_axis(strides, 2)
        pads = _pads(paddings, padding_algorithm, x.dims[2:], window, steps)
        return pooling.lp_pool(x, window, steps, pads, bool(ceil_mode), order=norm_type)

    return channels_first(pooled, x, data_format)


@operator("fractional_max_pool2d fractional_max_pool3d", harmless="return_mask")
def fractional_max_pool(x: Tensor, *, output_size: Dims, kernel_size: Dims, random_u: float) -> tuple[Tensor, Tensor]:
    return pooling.fractional_max_pool(x, integers(output_size), integers(kernel_size), random_u)
