"""Resizing, padding, sampling and rearranging images."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dims, Expr
from oarlock.core.tensor import NoDataError, Tensor
from oarlock.ops import grids
from oarlock.ops.composite import images, padding, pooling
from oarlock.runtime.resizing import ResizeStep
from paddle._arguments import aliases, checked_choice, checked_tensor
from paddle.nn.functional._options import (
    FORMATS,
    channels_first,
    in_format,
    is_channels_last,
    is_listed,
    per_axis,
)

__all__ = [
    "affine_grid",
    "channel_shuffle",
    "fold",
    "grid_sample",
    "interpolate",
    "pad",
    "pixel_shuffle",
    "pixel_unshuffle",
    "temporal_shift",
    "unfold",
    "upsample",
    "zeropad2d",
]

# The engine's name of each mode, and the axes of space that it is for.
_RESIZE_MODES = {"nearest": ("nearest", (1, 2, 3)), "area": ("area", (1, 2, 3)), "bicubic": ("cubic", (2,))}
_RESIZE_MODES |= {"linear": ("linear", (1,)), "bilinear": ("linear", (2,)), "trilinear": ("linear", (3,))}


def _for_each_axis(argument: str, given: Any, rank: int) -> list[Any]:
    if isinstance(given, Tensor) and given.ndim:
        given = [ops.narrow(given, 0, at, 1) for at in range(given.dims[0])]
    values = list(given) if is_listed(given) else [given] * rank
    if len(values) != rank:
        raise ValueError(f"interpolate: {argument} needs {rank} elements, not {len(values)}")
    return values


def _computed_factors(factors: list[Any]) -> Tensor | None:
    """The factors as a vector, if one of them is known only when a graph runs."""
    try:
        for factor in factors:
            float(factor)
    except NoDataError:
        each = [x if isinstance(x, Tensor) else ops.scalar(x, dtypes.float32) for x in factors]
        return ops.stack([ops.cast(ops.reshape(ops.detach(x), ()), dtypes.float32) for x in each], 0)
    return None


def _whole(size: Any) -> Any:
    """Sizes are often the result of a division."""
    if isinstance(size, Tensor) and size.dtype.is_float:
        return ops.as_dim(size.astype("int64"))
    return int(size) if isinstance(size, float | np.floating) else ops.as_dim(size)


@aliases(input="x")
def interpolate(
    x: Tensor,
    size: Any = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool = False,
    align_mode: int = 0,
    data_format: str | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resizes sequences, images or volumes to `size`, or by `scale_factor`.

    Args:
        x: A batch with channels, and one to three axes of space.
        size: The new sizes of space.
        scale_factor: A factor, or one for each axis of space, in the place of `size`.
        mode: "nearest", "linear", "bilinear", "trilinear", "bicubic" or "area".
        align_corners: Whether the centres of the outer pixels keep their places.
        align_mode: With 1 and no `align_corners`, linear modes measure from the first pixel and not from its edge.
        data_format: Where the channels are. By default they follow the batch.
        antialias: Whether shrinking averages over all the pixels that it passes.

    >>> import paddle.nn.functional as F
    >>> F.interpolate(paddle.to_tensor([[[[1.0, 2.0]]]]), size=[1, 4]).tolist()
    [[[[1.0, 1.0, 2.0, 2.0]]]]
    """
    kind, ranks = _RESIZE_MODES[checked_choice("interpolate", "mode", mode.lower(), _RESIZE_MODES)]
    rank = checked_tensor("interpolate", x).ndim - 2
    if rank not in ranks:
        raise ValueError(f"interpolate: the mode {mode!r} is not for an input of {x.spec}")
    if (size is None) == (scale_factor is None) or (recompute_scale_factor and size is not None):
        raise ValueError("interpolate needs either size or scale_factor, and can recompute only the latter")
    if align_corners and kind in ("nearest", "area"):
        raise ValueError(f"interpolate: the mode {mode!r} cannot align corners")
    if antialias and (rank != 2 or kind in ("nearest", "area")):
        raise ValueError(f"interpolate: antialias is for the modes 'bilinear' and 'bicubic', not {mode!r}")
    checked_choice("interpolate", "align_mode", align_mode, (0, 1))
    layout = (data_format or FORMATS[rank][0]).upper().replace("NCW", "NCL").replace("NWC", "NLC")
    x, factors = channels_first("interpolate", x, layout, rank), None
    if size is not None:
        size = tuple(map(_whole, _for_each_axis("size", size, rank)))
    elif any(isinstance(factor, Expr) for factor in _for_each_axis("scale_factor", scale_factor, rank)):
        size = tuple(
            [n * factor for n, factor in zip(x.dims[2:], per_axis("interpolate", "scale_factor", scale_factor, rank))]
        )
    elif (computed := _computed_factors(_for_each_axis("scale_factor", scale_factor, rank))) is not None:
        if not (recompute_scale_factor or kind == "area"):
            return in_format(ResizeStep(kind, align_corners, align_mode, antialias).recorded(x, computed), layout)
        size = tuple([_whole(computed[at] * n) for at, n in enumerate(x.dims[2:])])
    else:
        factors = [float(factor) for factor in _for_each_axis("scale_factor", scale_factor, rank)]
        if recompute_scale_factor or kind == "area":
            size, factors = tuple(map(images.scaled_size, x.dims[2:], factors)), None
    if kind == "area":
        return in_format(pooling.adaptive_avg_pool(x, size), layout)
    return in_format(images.interpolate(x, kind, size, factors, align_corners, align_mode, antialias), layout)


def upsample(
    x: Tensor,
    size: Any = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool = False,
    align_mode: int = 0,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """An older name of `interpolate`."""
    return interpolate(x, size, scale_factor, mode, align_corners, align_mode, data_format)


@aliases(input="x")
def pad(
    x: Tensor,
    pad: Any,
    mode: str = "constant",
    value: Any = 0.0,
    data_format: str | None = None,
    pad_from_left_axis: bool = True,
    name: str | None = None,
) -> Tensor:
    """Pads `x` by pairs of amounts, which start at the last axis of space and go left.

    In constant mode, a pair for every axis starts at the first one if `pad_from_left_axis`.

    Args:
        x: Any tensor.
        pad: Amounts before and after, as in [left, right, top, bottom] for images.
        mode: "constant", "reflect", "replicate" or "circular".
        value: What constant mode fills in.
        data_format: Where the channels are. By default they follow the batch.

    >>> import paddle.nn.functional as F
    >>> F.pad(paddle.ones([1, 1, 2, 2]), [1, 1, 0, 3]).shape
    paddle.Size([1, 1, 5, 4])
    """
    if mode not in padding.MODES:
        raise AssertionError(f"pad: the mode must be one of {padding.MODES}, not {mode!r}")
    amounts, rank = ops.as_dims(pad), checked_tensor("pad", x).ndim
    pairs = list(zip(amounts[::2], amounts[1::2]))
    if len(amounts) % 2 or len(pairs) > rank:
        raise ValueError(f"pad: {list(amounts)} are not pairs for the axes of {x.spec}")
    if mode == "constant" and len(pairs) == rank and pad_from_left_axis:
        pairs.reverse()
    elif data_format and rank > 2 and (len(pairs) == rank - 2 or (mode != "constant" and len(pairs) < rank)):
        pairs = [(0, 0)] * is_channels_last("pad", data_format.upper()) + pairs
    pads = ((0, 0),) * (rank - len(pairs)) + tuple(reversed(pairs))
    return padding.pad(x, pads, mode, 0 if value is None else value)


def zeropad2d(x: Tensor, padding: Any, data_format: str = "NCHW", name: str | None = None) -> Tensor:
    """Pads images with zeros at the left, right, top and bottom."""
    return pad(x, per_axis("zeropad2d", "padding", padding, 4), data_format=data_format)


def _patches(function: str, window: Any, strides: Any, paddings: Any, dilations: Any) -> tuple[Dims, ...]:
    """Four paddings are top, left, bottom and right."""
    if is_listed(paddings) and len(paddings) == 4:
        amounts = ops.as_dims(paddings)
    else:
        amounts = per_axis(function, "paddings", paddings, 2) * 2
    window, strides = per_axis(function, "kernel_sizes", window, 2), per_axis(function, "strides", strides, 2)
    return window, strides, (amounts[::2], amounts[1::2]), per_axis(function, "dilations", dilations, 2)


@aliases(input="x", kernel_size="kernel_sizes", stride="strides", padding="paddings", dilation="dilations")
def unfold(
    x: Tensor, kernel_sizes: Any, strides: Any = 1, paddings: Any = 0, dilations: Any = 1, name: str | None = None
) -> Tensor:
    """The patches of images as columns: (batch, channels * pixels of a patch, patches)."""
    return images.unfold(
        channels_first("unfold", x, "NCHW", 2), *_patches("unfold", kernel_sizes, strides, paddings, dilations)
    )


@aliases(
    input="x",
    output_size="output_sizes",
    kernel_size="kernel_sizes",
    stride="strides",
    padding="paddings",
    dilation="dilations",
)
def fold(
    x: Tensor,
    output_sizes: Any,
    kernel_sizes: Any,
    strides: Any = 1,
    paddings: Any = 0,
    dilations: Any = 1,
    name: str | None = None,
) -> Tensor:
    """Adds up columns, as `unfold` makes them, into images."""
    size = per_axis("fold", "output_sizes", output_sizes, 2)
    return images.fold(checked_tensor("fold", x), size, *_patches("fold", kernel_sizes, strides, paddings, dilations))


def _rearrange(function: Any, x: Tensor, data_format: str, count: Any, *options: Any) -> Tensor:
    x = channels_first(function.__name__, x, data_format, 2)
    return in_format(function(x, ops.as_dim(count), *options), data_format)


@aliases(input="x")
def pixel_shuffle(x: Tensor, upscale_factor: int, data_format: str = "NCHW", name: str | None = None) -> Tensor:
    """Turns each run of `upscale_factor ** 2` channels into a square of pixels."""
    return _rearrange(images.pixel_shuffle, x, data_format, upscale_factor)


@aliases(input="x")
def pixel_unshuffle(x: Tensor, downscale_factor: int, data_format: str = "NCHW", name: str | None = None) -> Tensor:
    """The inverse of `pixel_shuffle`."""
    return _rearrange(images.pixel_unshuffle, x, data_format, downscale_factor)


@aliases(input="x")
def channel_shuffle(x: Tensor, groups: int, data_format: str = "NCHW", name: str | None = None) -> Tensor:
    """Interleaves `groups` runs of channels."""
    return _rearrange(images.channel_shuffle, x, data_format, groups)


def temporal_shift(
    x: Tensor, seg_num: int, shift_ratio: float = 0.25, name: str | None = None, data_format: str = "NCHW"
) -> Tensor:
    """In clips of `seg_num` frames, takes one share of the channels from the frame before, and one from the next."""
    return _rearrange(images.temporal_shift, x, data_format, seg_num, shift_ratio)


@aliases(input="x")
def grid_sample(
    x: Tensor,
    grid: Tensor,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool = True,
    name: str | None = None,
) -> Tensor:
    """Images or volumes at the points of `grid`, whose coordinates run from -1 to 1 and name the last axis first.

    Args:
        x: Of shape (batch, channels, height, width), or with a depth too.
        grid: Of shape (batch, rows, columns, 2), or with a depth and 3.
        mode: "bilinear" or "nearest".
        padding_mode: What lies outside: "zeros", "border" or "reflection".
        align_corners: Whether -1 and 1 are the centres of the outer pixels, and not their edges.

    Returns:
        A tensor of shape (batch, channels, rows, columns).

    >>> import paddle.nn.functional as F
    >>> F.grid_sample(paddle.to_tensor([[[[1.0, 3.0]]]]), paddle.zeros([1, 1, 1, 2])).item()
    2.0
    """
    inputs = checked_tensor("grid_sample", x), checked_tensor("grid_sample", grid, "grid")
    return grids.grid_sample(*inputs, mode=mode, padding=padding_mode, align_corners=bool(align_corners))


@aliases(size="out_shape")
def affine_grid(theta: Tensor, out_shape: Any, align_corners: bool = True, name: str | None = None) -> Tensor:
    """The grid for `grid_sample` that applies the affine maps `theta` and gives images of `out_shape`."""
    return grids.affine_grid(checked_tensor("affine_grid", theta, "theta"), ops.as_dims(out_shape)[2:], align_corners)
