"""Arrays whose memory is on a device, and arrays that have no device of their own."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from oarlock.backends.device import DeviceBackend

Ints = tuple[int, ...]


class Flags(NamedTuple):
    writeable: bool


WRITABLE, READ_ONLY = Flags(True), Flags(False)


class LooseArray(np.ndarray):
    """Host memory that the engine made for itself, such as a mask or a range. It goes wherever it is needed."""

    is_loose = True

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array  # what NumPy computes from it is an ordinary array

    def __reduce_ex__(self, protocol: Any) -> Any:
        return np.asarray(self).__reduce_ex__(protocol)


class PinnedArray(LooseArray):
    """Host memory that is locked, so that a device can read it by itself."""


class DeviceArray:
    """A strided view of `memory`, which only its backend can read. `offset` and `strides` count bytes.

    Each device has subclasses of its own, so that a cache keyed on an array's class tells devices apart.
    """

    __slots__ = ("__weakref__", "dtype", "flags", "memory", "offset", "shape", "strides")
    backend: ClassVar[DeviceBackend]
    is_loose: ClassVar[bool] = False

    def __init__(
        self, memory: Any, offset: int, shape: Ints, strides: Ints, dtype: np.dtype, flags: Flags = WRITABLE
    ) -> None:
        self.memory, self.offset, self.shape, self.strides = memory, offset, shape, strides
        self.dtype, self.flags = dtype, flags

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def steps(self) -> Ints:
        """The strides in elements."""
        size = self.dtype.itemsize
        return tuple([stride // size for stride in self.strides])

    def span(self) -> tuple[int, int]:
        """The first byte of `memory` that the array covers, and the one after its last."""
        reaches = [(size - 1) * stride for size, stride in zip(self.shape, self.strides)]
        low, high = sum(min(reach, 0) for reach in reaches), sum(max(reach, 0) for reach in reaches)
        return self.offset + low, self.offset + high + self.itemsize

    def view(self, shape: Ints, strides: Ints, shift: int = 0) -> DeviceArray:
        return self.__class__(self.memory, self.offset + shift, shape, strides, self.dtype, self.flags)

    def recast(self, kind: type[DeviceArray]) -> DeviceArray:
        return kind(self.memory, self.offset, self.shape, self.strides, self.dtype, self.flags)

    def region(self, starts: Ints, sizes: Ints, steps: Ints) -> DeviceArray:
        shift = 0 if 0 in sizes else sum(start * stride for start, stride in zip(starts, self.strides))
        return self.view(sizes, tuple([stride * step for stride, step in zip(self.strides, steps)]), shift)

    def broadcast(self, shape: Ints) -> DeviceArray:
        own = [0 if size == 1 else stride for size, stride in zip(self.shape, self.strides)]
        strides = (*[0] * (len(shape) - len(own)), *own)
        return self.__class__(self.memory, self.offset, shape, strides, self.dtype, READ_ONLY)

    def __setitem__(self, everything: Any, value: Any) -> None:
        assert everything is Ellipsis
        backend = self.backend
        source = backend.take(value)
        backend.copy_into(self, backend.copy(source) if source.memory is self.memory else source)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.backend.download(self), dtype)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function is not np.may_share_memory:
            return NotImplemented
        return getattr(args[0], "memory", None) is getattr(args[1], "memory", None)

    def __reduce__(self) -> Any:
        return np.asarray(self).__reduce__()

    def __repr__(self) -> str:
        return f"<{self.dtype}{list(self.shape)} on {self.backend.name}>"


def strides_in_order(shape: Ints, order: Sequence[int], itemsize: int) -> Ints:
    """The strides of dense memory whose axes lie in `order`, the outermost first."""
    strides = [0] * len(shape)
    for axis in reversed(order):
        strides[axis], itemsize = itemsize, itemsize * max(shape[axis], 1)
    return tuple(strides)


def memory_order(array: Any) -> Ints:
    """An array's axes from the outermost in memory to the innermost. Row-major, if it repeats elements."""
    long = [axis for axis, size in enumerate(array.shape) if size > 1]
    if any(array.strides[axis] == 0 for axis in long):
        return tuple(range(array.ndim))
    ordered = iter(sorted(long, key=lambda axis: -abs(array.strides[axis])))
    return tuple([next(ordered) if axis in long else axis for axis in range(array.ndim)])
