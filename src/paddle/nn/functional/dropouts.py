"""Dropout of elements and of channels."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dims
from oarlock.core.tensor import Tensor
from oarlock.ops.modes import unless_testing
from paddle._arguments import aliases, checked_axes, checked_choice, checked_tensor
from paddle.nn.functional._options import is_channels_last

__all__ = ["alpha_dropout", "dropout", "dropout1d", "dropout2d", "dropout3d", "feature_alpha_dropout"]

_SELU_FLOOR = -1.0507009873554805 * 1.6732632423543772


def _rate(function: str, p: Any) -> float:
    if isinstance(p, str | None):
        raise TypeError(f"{function}: p must be a number, not {p!r}")
    if not 0 <= (rate := float(p)) <= 1:
        raise ValueError(f"{function}: p must lie between 0 and 1, not {p}")
    return rate


def _draws(function: str, x: Tensor, axes: Any) -> Dims:
    if axes is None:
        return x.dims
    axes = checked_axes(function, axes, x.ndim)
    return tuple([size if axis in axes else 1 for axis, size in enumerate(x.dims)])


@aliases(input="x")
def dropout(
    x: Tensor,
    p: Any = 0.5,
    axis: Any = None,
    training: bool = True,
    inplace: bool = False,
    mode: str = "upscale_in_train",
    name: str | None = None,
) -> Tensor:
    """Zeroes elements with probability `p`, or with `axis` whole slices along those axes.

    The mean is kept by scaling up in training, or in the mode "downscale_in_infer" by scaling down afterwards.

    Args:
        x: Floats of any shape.
        p: The chance that an element is dropped.
        axis: If given, there is one draw for each place along these axes.
        training: If false, nothing is dropped.
        inplace: Whether the result is left in the input.
        mode: "upscale_in_train" or "downscale_in_infer".

    >>> import paddle.nn.functional as F
    >>> F.dropout(paddle.ones([2]), 0.5, training=False).tolist()
    [1.0, 1.0]
    """
    rate = _rate("dropout", p)
    upscale = checked_choice("dropout", "mode", mode, ("upscale_in_train", "downscale_in_infer")) == "upscale_in_train"
    if rate == 0 or (upscale and not training):
        return x
    if training:
        scale = 1 / (1 - rate) if upscale and rate < 1 else 1.0
        out = ops.dropout(
            x, ops.next_key(), dims=_draws("dropout", checked_tensor("dropout", x), axis), rate=rate, scale=scale
        )
        if rate == 1 and not upscale:  # the one case in which the attributes don't tell the mode
            out = unless_testing(out, lambda: x * 0)
    else:
        out = x * (1 - rate)
    if not inplace:
        return out
    ops.write(x, out)
    return x


def _drop_channels(rank: int, x: Tensor, p: float, training: bool, data_format: str) -> Tensor:
    function = f"dropout{rank}d"
    if checked_tensor(function, x).ndim != rank + 2:
        raise ValueError(f"{function}: the input needs {rank + 2} axes, but is {x.spec}")
    return dropout(x, p, (0, -1 if is_channels_last(function, data_format, rank) else 1), training)


def dropout1d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Zeroes whole channels of a sequence, or of a batch of them."""
    if checked_tensor("dropout1d", input).ndim not in (2, 3):
        raise RuntimeError(f"dropout1d: the input needs two or three axes, but is {input.spec}")
    return dropout(input, p, range(input.ndim - 1), training, inplace)


@aliases(input="x")
def dropout2d(
    x: Tensor, p: float = 0.5, training: bool = True, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """Zeroes whole channels of images."""
    return _drop_channels(2, x, p, training, data_format)


@aliases(input="x")
def dropout3d(
    x: Tensor, p: float = 0.5, training: bool = True, data_format: str = "NCDHW", name: str | None = None
) -> Tensor:
    """Zeroes whole channels of volumes."""
    return _drop_channels(3, x, p, training, data_format)


def _alpha_dropout(function: str, x: Tensor, p: float, training: bool, axes: Any) -> Tensor:
    rate, dims = _rate(function, p), _draws(function, checked_tensor(function, x), axes)
    if not training or rate == 0:
        return x
    scale = ((1 - rate) * (1 + rate * _SELU_FLOOR**2)) ** -0.5 if rate < 1 else 0.0
    dropped = ops.where(ops.uniform(dims, dtypes.float32) >= rate, x, _SELU_FLOOR)
    return unless_testing((dropped - rate * _SELU_FLOOR) * scale, lambda: x)


@aliases(input="x")
def alpha_dropout(x: Tensor, p: float = 0.5, training: bool = True, name: str | None = None) -> Tensor:
    """Sets elements to the floor of SELU, and rescales so that a mean of 0 and a variance of 1 stay."""
    return _alpha_dropout("alpha_dropout", x, p, training, None)


@aliases(input="x")
def feature_alpha_dropout(x: Tensor, p: float = 0.5, training: bool = True, name: str | None = None) -> Tensor:
    """`alpha_dropout` of whole channels."""
    return _alpha_dropout("feature_alpha_dropout", x, p, training, (0, 1))
