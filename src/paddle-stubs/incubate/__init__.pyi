# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.incubate import nn as nn
from paddle.incubate import optimizer as optimizer
import builtins as _b
import paddle as _paddle
import typing as _t

def softmax_mask_fuse(x: _paddle.Tensor, mask: _paddle.Tensor, name: _b.str | None = None) -> _paddle.Tensor:
    """The softmax of `x + mask` along the last axis."""
def softmax_mask_fuse_upper_triangle(x: _paddle.Tensor) -> _paddle.Tensor:
    """The softmax of each row of scores over the columns up to its own."""
