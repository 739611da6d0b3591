# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle import conv1d as conv1d
from paddle.nn.functional import conv1d_transpose as conv1d_transpose
from paddle import conv2d as conv2d
from paddle.nn.functional import conv2d_transpose as conv2d_transpose
from paddle import conv3d as conv3d
from paddle.nn.functional import conv3d_transpose as conv3d_transpose
