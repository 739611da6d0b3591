# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle.nn.functional import affine_grid as affine_grid
from paddle.nn.functional import channel_shuffle as channel_shuffle
from paddle.nn.functional import fold as fold
from paddle.nn.functional import grid_sample as grid_sample
from paddle.nn.functional import interpolate as interpolate
from paddle.nn.functional import pad as pad
from paddle.nn.functional import pixel_shuffle as pixel_shuffle
from paddle.nn.functional import pixel_unshuffle as pixel_unshuffle
from paddle.nn.functional import temporal_shift as temporal_shift
from paddle.nn.functional import unfold as unfold
from paddle.nn.functional import upsample as upsample
from paddle.nn.functional import zeropad2d as zeropad2d
