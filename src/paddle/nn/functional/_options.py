"""The options that convolution, pooling and normalisation share: formats, sizes for each axis, and padding."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core.dims import Dims
from oarlock.core.tensor import Tensor
from oarlock.ops.composite.images import unlinked
from oarlock.ops.composite.pooling import same_pads
from oarlock.ops.shapes import Pads
from paddle._arguments import ArgumentError, checked_choice, checked_tensor

FORMATS = {1: ("NCL", "NLC"), 2: ("NCHW", "NHWC"), 3: ("NCDHW", "NDHWC")}
_CHANNELS_LAST = {name: bool(last) for pair in FORMATS.values() for last, name in enumerate(pair)}
_CHANNELS_LAST |= {"NC": False, "NCW": False, "NWC": True}


def is_channels_last(function: str, data_format: str, rank: int | None = None) -> bool:
    """With a `rank`, the format must be one for that many axes of space."""
    return _CHANNELS_LAST[
        checked_choice(function, "data_format", data_format, FORMATS[rank] if rank else _CHANNELS_LAST)
    ]


def channels_first(function: str, x: Tensor, data_format: str, rank: int | None = None) -> Tensor:
    """`x`, or a view of it, with the channels on axis 1."""
    if checked_tensor(function, x).ndim - 2 != rank and rank is not None:
        raise ValueError(f"{function}: the input needs {rank + 2} axes, but is {x.spec}")
    return ops.move_axis(x, x.ndim - 1, 1) if is_channels_last(function, data_format, rank) and x.ndim > 2 else x


def in_format(x: Tensor, data_format: str) -> Tensor:
    """Undoes `channels_first`, for a new result."""
    return unlinked(ops.move_axis(x, 1, x.ndim - 1)) if _CHANNELS_LAST[data_format] and x.ndim > 2 else x


def is_listed(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, Tensor | np.ndarray) and value.ndim > 0)


def per_axis(function: str, argument: str, value: Any, rank: int) -> Dims:
    """One integer for all axes, or one for each."""
    if value.__class__ is int:
        return (value,) * rank
    if value.__class__ is bool:  # a flag in the wrong place
        raise ArgumentError(f"{function}: {argument} must be an integer or {rank} integers, not {value}")
    try:
        found = ops.as_dims(value) if is_listed(value) else (ops.as_dim(value),) * rank
    except TypeError:
        found = ()
    if len(found) != rank:
        raise ValueError(f"{function}: {argument} must be an integer or {rank} integers, not {value!r}")
    return found


def explicit_pads(function: str, padding: Any, rank: int, data_format: str) -> Pads:
    """Pairs from one number, one or two for each axis of space, or a pair for each axis of the tensor."""
    if padding.__class__ is int:
        return ((padding, padding),) * rank
    if isinstance(padding, str):
        checked_choice(function, "padding", padding.upper(), ("SAME", "VALID"))
        return ((0, 0),) * rank
    if is_listed(padding) and len(padding) == rank + 2 and is_listed(padding[0]):
        pairs = [per_axis(function, "padding", pair, 2) for pair in padding]
        if not pairs.pop(-1 if _CHANNELS_LAST[data_format] else 1) == pairs.pop(0) == (0, 0):
            raise ValueError(f"{function}: the batch and the channels cannot be padded (given {padding})")
        return tuple(pairs)
    if is_listed(padding) and len(padding) == 2 * rank:
        flat = per_axis(function, "padding", padding, 2 * rank)
        return tuple(zip(flat[::2], flat[1::2]))
    return tuple([(pad, pad) for pad in per_axis(function, "padding", padding, rank)])


def is_same(padding: Any) -> bool:
    return isinstance(padding, str) and padding.upper() == "SAME"


def padding_and_ceil_mode(padding: Any, ceil_mode: bool) -> tuple[Any, bool]:
    """Pooling by a norm also takes PyTorch's order of arguments, in which `ceil_mode` follows the stride."""
    return (0, padding) if isinstance(padding, bool) else (padding, ceil_mode)


def window_pads(function: str, padding: Any, x: Tensor, window: Dims, strides: Dims, data_format: str) -> Pads:
    """The padding of a channels-first `x`, in any of its spellings."""
    if is_same(padding):
        return same_pads(x.dims[2:], window, strides)
    return explicit_pads(function, padding, len(strides), data_format)
