"""What is known of a tensor without its data, and the checks that shape rules share."""

from __future__ import annotations

import math
from itertools import zip_longest
from typing import Any, NamedTuple

from oarlock.core.dims import Dims, all_known, broadcast, differ
from oarlock.core.dtypes import DType

MAX_RANK = 32


class Spec(NamedTuple):
    dims: Dims
    dtype: DType

    @property
    def ndim(self) -> int:
        return len(self.dims)

    @property
    def size(self) -> Any:
        return math.prod(self.dims)

    def __repr__(self) -> str:
        return f"{self.dtype.label}{list(self.dims)}"


class UnsupportedTypeError(TypeError, RuntimeError):
    """An operator has no meaning for an element type. Paddle's users catch either base."""


def require(condition: bool, message: str) -> None:
    """Refuses a shape or an attribute. The primitive adds its name and its inputs to the message."""
    if not condition:
        raise ValueError(message)


def require_kind(x: Spec, kinds: str) -> Spec:
    if x.dtype.kind not in kinds:
        raise UnsupportedTypeError(f"elements of type {x.dtype.label} are not supported")
    return x


def require_float(x: Spec) -> Spec:
    return require_kind(x, "f")


def same_dtype(*specs: Spec | None) -> DType:
    first, *others = {spec.dtype: None for spec in specs if spec is not None}
    require(not others, "the inputs must have one element type")
    return first


def same_dims(left: Dims, right: Dims) -> bool:
    """Whether two shapes can be equal."""
    return len(left) == len(right) and not any(map(differ, left, right))


def broadcast_dims(*shapes: Dims) -> Dims:
    result = shapes[0]
    for shape in shapes[1:]:
        if shape != result:
            pairs = list(zip_longest(reversed(result), reversed(shape), fillvalue=1))
            if any(a != 1 and b != 1 and all_known(a) and differ(a, b) for a, b in pairs):
                raise ValueError(f"shapes {list(result)} and {list(shape)} do not broadcast")
            result = tuple(broadcast(a, b) for a, b in reversed(pairs))
    return result


def replaced(dims: Dims, axis: int, *sizes: Any) -> Dims:
    """`dims` with `sizes` in the place of one axis."""
    return (*dims[:axis], *sizes, *dims[axis + 1 :])
