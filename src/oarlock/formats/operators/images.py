"""Operators that resize, resample and rearrange images."""

from __future__ import annotations

from typing import Any

from oarlock.core.dims import Dims
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import channels_first, integers, items, number, sizes
from oarlock.formats.operators.table import operator
from oarlock.ops import grids
from oarlock.ops.composite import images

_MODES = {"nearest": "nearest", "linear": "linear", "bilinear": "linear", "trilinear": "linear", "bicubic": "cubic"}


def _resize(pir: str, legacy: str, scale_is_exact: bool, antialias: bool = False) -> None:
    @operator(pir, *[f"{legacy}(X, OutSize, SizeTensor*, Scale, data_format=data_layout)"] * bool(legacy))
    def resize(
        x: Tensor,
        out_size: Tensor | None = None,
        size_list: list[Tensor] | None = None,
        scale_tensor: Tensor | None = None,
        *,
        data_format: str = "NCHW",
        out_d: int = 0,
        out_h: int = 0,
        out_w: int = 0,
        scale: Any = (),
        align_corners: bool = True,
        align_mode: int = 1,
        interp_method: str = "bilinear",
    ) -> Tensor:
        if interp_method not in _MODES:
            raise ValueError(f"the method {interp_method!r} is unknown")
        mode = _MODES[interp_method]
        rank, given = x.ndim - 2, size_list or out_size
        size, factors = (
            None,
            [float(number(item)) for item in items(scale if scale_tensor is None else scale_tensor)],
        )
        factors = factors * rank if len(factors) == 1 else factors
        if given is not None:
            size = sizes(given)
        elif not factors or min(factors) <= 0:
            size = (out_d, out_h, out_w)[3 - rank :]

        def resized(x: Tensor) -> Tensor:
            wanted = size
            if wanted is None and not scale_is_exact:
                wanted = tuple(map(images.scaled_size, x.dims[2:], factors))
            scales = factors if wanted is None else None
            return images.interpolate(x, mode, wanted, scales, bool(align_corners), align_mode, antialias)

        return channels_first(resized, x, data_format)


# In the first version of these operators a scale only sets the size, and the samples follow from the sizes.
for _method in _MODES:
    _resize(f"{_method}_interp", f"{_method}_interp_v2", scale_is_exact=True)
    _resize("", f"{_method}_interp", scale_is_exact=False)
_resize("interp_antialias", "", scale_is_exact=True, antialias=True)


@operator("grid_sample", "grid_sampler(X, Grid) Output")
def grid_sample(
    x: Tensor, grid: Tensor, *, mode: str = "bilinear", padding_mode: str = "zeros", align_corners: bool = True
) -> Tensor:
    return grids.grid_sample(x, grid, mode=mode, padding=padding_mode, align_corners=bool(align_corners))


@operator("affine_grid", "affine_grid(Theta, OutputShape|output_shape) Output")
def affine_grid(theta: Tensor, output_shape: Any, *, align_corners: bool = True) -> Tensor:
    return grids.affine_grid(theta, sizes(output_shape)[2:], bool(align_corners))


@operator("pixel_shuffle", "pixel_shuffle")
def pixel_shuffle(x: Tensor, *, upscale_factor: int = 1, data_format: str = "NCHW") -> Tensor:
    return channels_first(lambda x: images.pixel_shuffle(x, upscale_factor), x, data_format)


@operator("pixel_unshuffle", "pixel_unshuffle")
def pixel_unshuffle(x: Tensor, *, downscale_factor: int = 1, data_format: str = "NCHW") -> Tensor:
    return channels_first(lambda x: images.pixel_unshuffle(x, downscale_factor), x, data_format)


@operator("channel_shuffle", "channel_shuffle", "shuffle_channel(X, groups=group)", required="groups")
def channel_shuffle(x: Tensor, *, groups: int = 1, data_format: str = "NCHW") -> Tensor:
    return channels_first(lambda x: images.channel_shuffle(x, groups), x, data_format)


@operator("temporal_shift", "temporal_shift")
def temporal_shift(x: Tensor, *, seg_num: int, shift_ratio: float = 0.25, data_format: str = "NCHW") -> Tensor:
    return channels_first(lambda x: images.temporal_shift(x, seg_num, shift_ratio), x, data_format)


def _windows(kernel_sizes: Dims, strides: Dims, paddings: Dims, dilations: Dims) -> tuple[Any, ...]:
    top, left, bottom, right = integers(paddings)
    return integers(kernel_sizes), integers(strides), ((top, bottom), (left, right)), integers(dilations)


@operator("unfold", "unfold(X) Y")
def unfold(x: Tensor, *, kernel_sizes: Dims, strides: Dims, paddings: Dims, dilations: Dims) -> Tensor:
    return images.unfold(x, *_windows(kernel_sizes, strides, paddings, dilations))


@operator("fold", "fold(X) Y")
def fold(
    x: Tensor, *, output_sizes: Dims, kernel_sizes: Dims, strides: Dims, paddings: Dims, dilations: Dims
) -> Tensor:
    return images.fold(x, integers(output_sizes), *_windows(kernel_sizes, strides, paddings, dilations))
