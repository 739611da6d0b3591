"""Finds a part of a view in the array that the view was taken from, at the cost of the part."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core.strides import reshaped_strides
from oarlock.core.tape import Call
from oarlock.ops import prims
from oarlock.ops.shapes import inverse_order


def viewed(array: np.ndarray, calls: Sequence[Call]) -> np.ndarray | None:
    """What the view primitives make of an array, the last of `calls` first; or None if a reshape would copy."""
    for call in reversed(calls):
        if call.primitive is prims.reshape:
            strides = tuple([stride // array.itemsize for stride in array.strides])
            if reshaped_strides(array.shape, strides, call.attrs["dims"]) is None:
                return None
        array = call.primitive.reference(array, **call.attrs)  # type: ignore[misc]
    return array


def coordinates(axes: Sequence[np.ndarray], calls: Sequence[Call]) -> tuple[np.ndarray, ...]:
    """Where elements of such a view lie in the array. The elements are the grid of the indices in `axes`."""
    places: Any = np.ix_(*axes)
    for call in calls:
        attrs = call.attrs
        if call.primitive is ops.slice:
            places = [start + at * step for at, start, step in zip(places, attrs["starts"], attrs["steps"])]
        elif call.primitive is prims.transpose:
            places = [places[axis] for axis in inverse_order(attrs["order"])]
        else:
            places = np.unravel_index(np.ravel_multi_index(places, attrs["dims"]), call.input_specs[0].dims)
    return tuple(places)
