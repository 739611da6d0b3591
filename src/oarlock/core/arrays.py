"""Arrays whose memory is on a device, and arrays that have no device of their own."""

from __future__ import annotations

import math
from typing import Any, ClassVar, NamedTuple

import numpy as np

from oarlock.core.strides import axis_order, broadcast_strides, sliced_strides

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
    backend: ClassVar[Any]  # its `backends.device.DeviceBackend`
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
        return self.view(sizes, *sliced_strides(self.strides, starts, sizes, steps))

    def broadcast(self, shape: Ints) -> DeviceArray:
        strides = broadcast_strides(self.shape, self.strides, len(shape))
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


def memory_order(array: Any) -> Ints:
    """An array's axes from the outermost in memory to the innermost. Row-major, if it repeats elements."""
    repeats = any(size > 1 and not stride for size, stride in zip(array.shape, array.strides))
    return tuple(range(array.ndim)) if repeats else axis_order(array.shape, array.strides)
