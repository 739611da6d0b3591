# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle.nn import Conv1D as Conv1D
from paddle.nn import Conv1DTranspose as Conv1DTranspose
from paddle.nn import Conv2D as Conv2D
from paddle.nn import Conv2DTranspose as Conv2DTranspose
from paddle.nn import Conv3D as Conv3D
from paddle.nn import Conv3DTranspose as Conv3DTranspose
from paddle.nn import Layer as Layer
from paddle.nn.initializer import Normal as Normal
from paddle.nn.functional.conv import convolve as convolve
