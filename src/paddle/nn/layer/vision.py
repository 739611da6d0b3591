"""Rearrangements of pixels and channels as layers."""

from __future__ import annotations

from paddle.nn import functional as F
from paddle.nn.layer._function_layer import FunctionLayer


class _Shuffle(FunctionLayer):
    _shown = ("upscale_factor", "downscale_factor", "groups")


class PixelShuffle(_Shuffle):
    """Applies `functional.pixel_shuffle`."""

    def __init__(self, upscale_factor: int, data_format: str = "NCHW", name: str | None = None) -> None:
        super().__init__(F.pixel_shuffle, _upscale_factor=upscale_factor, _data_format=data_format, _name=name)


class PixelUnshuffle(_Shuffle):
    """Applies `functional.pixel_unshuffle`."""

    def __init__(self, downscale_factor: int, data_format: str = "NCHW", name: str | None = None) -> None:
        super().__init__(F.pixel_unshuffle, _downscale_factor=downscale_factor, _data_format=data_format, _name=name)


class ChannelShuffle(_Shuffle):
    """Applies `functional.channel_shuffle`."""

    def __init__(self, groups: int, data_format: str = "NCHW", name: str | None = None) -> None:
        super().__init__(F.channel_shuffle, _groups=groups, _data_format=data_format, _name=name)
