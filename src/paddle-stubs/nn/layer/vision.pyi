# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle.nn import ChannelShuffle as ChannelShuffle
from paddle.nn import PixelShuffle as PixelShuffle
from paddle.nn import PixelUnshuffle as PixelUnshuffle
