"""Sharing memory with other libraries, and the raw storage that older programs reach for."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import aliases, devices, dlpack, dtypes
from oarlock.core.spec import Spec
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor, new_tensor
from paddle.tensor._publish import api, method
from paddle.tensor.creation import to_tensor, zeros
from paddle.tensor.placing import moved


def _dlpack_device(array: Any) -> dlpack.Device:
    kind = None if isinstance(array, np.ndarray) else array.backend.dlpack_kind
    return dlpack.HOST if kind is None else (kind, array.backend.index)


def _exported(x: Tensor, stream: Any = None, dl_device: Any = None, copy: bool | None = None, **options: Any) -> Any:
    """The tensor's own memory, for another library to keep; or a copy on the host, where that can't be reached."""
    device = _dlpack_device(array := x.resident())
    wanted = device if dl_device is None else tuple(dl_device)
    if wanted not in (device, dlpack.HOST):
        raise BufferError(f"a tensor on DLPack's device {device} can't be exported to {wanted}")
    if wanted == dlpack.HOST:
        if not isinstance(array, np.ndarray) and copy is False:
            raise BufferError("a tensor on a device reaches the host only as a copy")
        array = aliases.lend(x, for_good=True) if isinstance(array, np.ndarray) and not copy else np.array(x.array())
        return dlpack.capsule_of(array, array.ctypes.data, wanted, **options)
    array = array.backend.copy(array) if copy else aliases.lend(x, for_good=True)
    if stream != -1:  # which is how a consumer says that it needs no wait
        array.backend.synchronize()
    return dlpack.capsule_of(array, array.backend.address(array), device, **options)


@method
def __dlpack__(self: Tensor, **options: Any) -> Any:
    if self.tracked:
        raise BufferError("a tensor that needs a gradient cannot be exported; detach it first")
    return _exported(self, **options)


@method
def __dlpack_device__(self: Tensor) -> tuple[int, int]:
    return _dlpack_device(self.resident())


@api(method=False)
def to_dlpack(x: Tensor) -> Any:
    """A DLPack capsule for the memory of `x`."""
    return _exported(x)


def _capsule_from(source: Any) -> Any:
    if type(source).__name__ == "PyCapsule":
        return source
    if not hasattr(source, "__dlpack__"):
        raise TypeError(f"from_dlpack takes a capsule or an object with __dlpack__, not a {type(source).__name__}")
    kind, index = source.__dlpack_device__() if hasattr(source, "__dlpack_device__") else dlpack.HOST
    options = {"stream": _gpu(index).stream().ptr or 1} if kind == dlpack.CUDA else {}  # 1 is the default stream
    try:
        return source.__dlpack__(**options)
    except BufferError:  # read-only memory has no capsule without a version, which NumPy 1 can't read
        return source.__dlpack__(**options, max_version=(1, 0))


def _gpu(index: int) -> Any:
    return devices.open_device("gpu", index)


@api(method=False)
def from_dlpack(dlpack: Any, *, device: Any = None, copy: bool | None = None) -> Tensor:
    """A tensor over the memory of a DLPack capsule, or of an object with one. A GPU's is copied if not row-major."""
    tensor = _imported(_capsule_from(dlpack), copy)
    return tensor if device is None else moved(tensor, device)


def _imported(capsule: Any, copy: bool | None) -> Tensor:
    array, device = dlpack.consume(capsule)
    if device == dlpack.HOST:
        return Tensor.wrap(array.copy()) if copy else aliases.borrow(array)
    gpu, is_shared = _gpu(device[1]), array.flags.c_contiguous and array.flags.writeable and not copy
    if copy is False and not is_shared:
        raise BufferError("memory on a GPU is shared only if it is writable and row-major")
    there = gpu.adopt(array) if is_shared else gpu.copy(gpu.adopt(array))
    if not is_shared:
        gpu.synchronize()  # before the producer has its memory back
    tensor = new_tensor(there, Spec(array.shape, dtypes.from_numpy(array.dtype)))
    tensor.storage.exposed = is_shared
    return tensor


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
