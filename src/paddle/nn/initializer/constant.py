"""Initializers that draw nothing."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock.core.dims import Dims
from oarlock.core.tensor import Tensor
from paddle.nn.initializer.initializer import Initializer


class ConstantInitializer(Initializer):
    def __init__(self, value: float = 0.0, force_cpu: bool = False) -> None:
        if value is None:
            raise ValueError("Constant needs a value, not None")
        self._value = value

    def _values(self, dims: Dims, dtype: np.dtype) -> np.ndarray:
        return np.full(dims, self._value.array().item() if isinstance(self._value, Tensor) else self._value, dtype)


class Constant(ConstantInitializer):
    """Every element is `value`.

    Args:
        value: A number.

    >>> paddle.nn.Linear(1, 2, bias_attr=paddle.nn.initializer.Constant(0.5)).bias.tolist()
    [0.5, 0.5]
    """

    def __init__(self, value: float = 0.0) -> None:
        super().__init__(value)


class Assign(Initializer):
    """A copy of `value`, an array, list or tensor, whose shape the parameter takes.

    Args:
        value: The elements.

    >>> paddle.nn.Linear(1, 2, bias_attr=paddle.nn.initializer.Assign([1.0, 2.0])).bias.tolist()
    [1.0, 2.0]
    """

    def __init__(self, value: Any, name: str | None = None) -> None:
        if not isinstance(value, np.ndarray | list | tuple | Tensor):
            raise TypeError(f"Assign takes an array, a list or a Tensor, not a {type(value).__name__}")
        self._value = np.array(value.array()) if isinstance(value, Tensor) else np.asarray(value)

    def _values(self, dims: Dims, dtype: np.dtype) -> np.ndarray:
        return self._value.copy()


class Dirac(Initializer):
    """Filters that pass each input channel through unchanged, in each of `groups` groups."""

    def __init__(self, groups: int = 1, name: str | None = None) -> None:
        if not isinstance(groups, int) or groups <= 0:
            raise AssertionError(f"Dirac: groups must be a positive integer, not {groups!r}")
        self._groups = groups

    def _values(self, dims: Dims, dtype: np.dtype) -> np.ndarray:
        if len(dims) not in (3, 4, 5) or dims[0] % self._groups:
            raise AssertionError(f"Dirac needs 3 to 5 axes, the first a multiple of {self._groups}, not {list(dims)}")
        values = np.zeros((self._groups, dims[0] // self._groups, *dims[1:]), dtype)
        channels = np.arange(min(values.shape[1:3]))
        middle: Any = (slice(None), channels, channels, *[size // 2 for size in dims[2:]])
        values[middle] = 1
        return values.reshape(dims)


class Bilinear(Initializer):
    """Filters with which a transposed convolution enlarges an image by bilinear interpolation."""

    def __init__(self) -> None:
        pass

    def _values(self, dims: Dims, dtype: np.dtype) -> np.ndarray:
        if len(dims) != 4 or dims[2] != dims[3]:
            raise ValueError(f"Bilinear needs four axes, the last two equal, not {list(dims)}")
        size = dims[3]
        ramp = 1 - abs(np.arange(size) - (size - 1) / 2) / ((size + 1) // 2)
        return np.broadcast_to(np.outer(ramp, ramp), dims).astype(dtype)
