# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import typing as _t

from paddle import atleast_1d as atleast_1d
from paddle import atleast_2d as atleast_2d
from paddle import atleast_3d as atleast_3d
from paddle import broadcast_shapes as broadcast_shapes
from paddle import einsum as einsum
from paddle import meshgrid as meshgrid
from paddle import norm as norm
from paddle.compat import split as split
from paddle import unique_consecutive as unique_consecutive
