"""The few of Paddle's internal operators that published libraries call directly. Their arguments go by position."""

from __future__ import annotations

import paddle
from oarlock.core.tensor import Tensor
from paddle._lazy import lazy_names

__getattr__ = lazy_names(__name__, {})


def argsort(x: Tensor, axis: int, descending: bool, stable: bool = False, /) -> tuple[Tensor, Tensor]:
    """The sorted values and their places."""
    places = paddle.argsort(x, axis, descending, stable)
    return paddle.take_along_axis(x, places, axis) if x.ndim else x.clone(), places
