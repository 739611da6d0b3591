"""Describes a tensor argument without its data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from oarlock.core import dims
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from paddle._arguments import as_dtype


class InputSpec:
    """The shape, element type and name of an input. A size of None or -1 may differ from call to call.

    Args:
        shape: A size for each axis.
        dtype: The type of the elements.
        stop_gradient: If true, the input needs no gradient.

    >>> paddle.static.InputSpec([None, 3], "float32", "image").shape
    (-1, 3)
    """

    def __init__(
        self, shape: Sequence[int | None], dtype: Any = "float32", name: str | None = None, stop_gradient: bool = False
    ) -> None:
        if not isinstance(shape, list | tuple):
            raise TypeError(f"InputSpec: shape must be a list or a tuple, not a {type(shape).__name__}")
        if not all(size is None or isinstance(size, int | np.integer) for size in shape):
            raise ValueError(f"InputSpec: each size must be an integer or None, and the shape is {shape}")
        self.shape = tuple([-1 if size is None or size < 0 else int(size) for size in shape])
        self.dtype = None if dtype is None else as_dtype(dtype)
        self.name = name
        self.stop_gradient = stop_gradient

    @classmethod
    def from_tensor(cls, tensor: Tensor, name: str | None = None) -> InputSpec:
        """The description of a tensor."""
        if not isinstance(tensor, Tensor):
            raise ValueError(f"InputSpec.from_tensor needs a Tensor, not a {type(tensor).__name__}")
        return cls([size if isinstance(size, int) else -1 for size in tensor.dims], tensor.dtype, name or tensor.name)

    @classmethod
    def from_numpy(cls, ndarray: np.ndarray, name: str | None = None) -> InputSpec:
        """The description of an array."""
        return cls(ndarray.shape, ndarray.dtype, name)

    def batch(self, batch_size: int | Sequence[int]) -> InputSpec:
        """Puts a size in front of the shape."""
        if isinstance(batch_size, list | tuple):
            if len(batch_size) != 1:
                raise ValueError(f"InputSpec.batch takes one size, not {batch_size}")
            (batch_size,) = batch_size
        if not isinstance(batch_size, int):
            raise TypeError(f"InputSpec.batch takes an integer, not a {type(batch_size).__name__}")
        self.shape = (batch_size, *self.shape)
        return self

    def unbatch(self) -> InputSpec:
        """Removes the first size."""
        if not self.shape:
            raise ValueError("InputSpec.unbatch: the shape has no size to remove")
        self.shape = self.shape[1:]
        return self

    def symbolic(self) -> Spec:
        """The engine's description, with a new symbol for each size that may vary."""
        return Spec(
            tuple([dims.unknown() if size < 0 else size for size in self.shape]), self.dtype or as_dtype("float32")
        )

    def admits(self, shape: Sequence[Any], dtype: Any) -> bool:
        """Whether a tensor of this shape and type fits the description."""
        fits = len(shape) == len(self.shape) and all(own in (-1, size) for own, size in zip(self.shape, shape))
        return fits and self.dtype in (None, dtype)

    def __repr__(self) -> str:
        return (
            f"InputSpec(shape={self.shape}, dtype={self.dtype}, name={self.name}, stop_gradient={self.stop_gradient})"
        )

    def __hash__(self) -> int:
        return hash((self.shape, self.dtype))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, InputSpec) and vars(self) == vars(other)
