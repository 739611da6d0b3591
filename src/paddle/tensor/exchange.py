"""Sharing memory with other libraries, and the raw storage that older programs reach for."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import aliases
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from paddle.tensor._publish import api, method
from paddle.tensor.creation import to_tensor, zeros
from paddle.tensor.placing import moved

_CPU = (1, 0)  # DLPack's kind of device, and its number


def _lent(x: Tensor) -> np.ndarray:
    """The tensor's own memory, for another library to keep; or a read-only copy of a device's."""
    return aliases.lend(x, for_good=True) if isinstance(x.resident(), np.ndarray) else x.array()


@method
def __dlpack__(self: Tensor, **options: Any) -> Any:
    if self.tracked:
        raise BufferError("a tensor that needs a gradient cannot be exported; detach it first")
    return _lent(self).__dlpack__(**options)


@method
def __dlpack_device__(self: Tensor) -> tuple[int, int]:
    return _CPU


@api(method=False)
def to_dlpack(x: Tensor) -> Any:
    """A DLPack capsule for the memory of `x`."""
    return _lent(x).__dlpack__()


class _Capsule:
    """A bare capsule, as the object that NumPy asks for."""

    def __init__(self, capsule: Any) -> None:
        self.capsule = capsule

    def __dlpack__(self, **options: Any) -> Any:
        return self.capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CPU


class _Writable:
    """NumPy takes the memory of a capsule without a version as read-only, though the protocol lets it be written."""

    def __init__(self, array: np.ndarray) -> None:
        self.owner = array
        self.__array_interface__ = {**array.__array_interface__, "data": (array.ctypes.data, False)}


@api(method=False)
def from_dlpack(dlpack: Any, *, device: Any = None, copy: bool | None = None) -> Tensor:
    """A tensor over the memory of a DLPack capsule, or of an object that gives one."""
    if hasattr(dlpack, "__dlpack__"):
        array = np.from_dlpack(dlpack)
        if not array.flags.writeable:  # as it always is in older NumPy
            with contextlib.suppress(BufferError):  # read-only memory has no capsule without a version
                return from_dlpack(dlpack.__dlpack__(), device=device, copy=copy)
    elif type(dlpack).__name__ == "PyCapsule":
        array = np.asarray(_Writable(np.from_dlpack(_Capsule(dlpack))))
    else:
        raise TypeError(f"from_dlpack takes a capsule or an object with __dlpack__, not a {type(dlpack).__name__}")
    return moved(Tensor.wrap(array.copy()) if copy else aliases.borrow(array), device or "cpu")


class DenseTensor:
    """The data of a tensor, apart from its name and gradient."""

    def __init__(self, tensor: Tensor | None = None) -> None:
        self.tensor = zeros([0]) if tensor is None else tensor

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return self.tensor.__array__(dtype)

    def set(self, array: Any, place: Any = None) -> None:
        """Replaces the data with an array of any shape and type."""
        value = to_tensor(array, place=place)
        with grad_mode(False):
            (ops.write if value.spec == self.tensor.spec else ops.rebind)(self.tensor, value)

    def shape(self) -> list[int]:
        """The sizes of the axes."""
        return list(self.tensor.dims)

    def _dtype(self) -> Any:
        return self.tensor.dtype

    def _is_initialized(self) -> bool:
        return True

    def _share_data_with(self, other: DenseTensor) -> None:
        self.tensor.data = other.tensor

    def _clear(self) -> None:
        self.set(np.zeros(0, self.tensor.dtype.numpy))


@method
def get_tensor(self: Tensor) -> DenseTensor:
    """The data, apart from the name and the gradient."""
    return DenseTensor(self)
