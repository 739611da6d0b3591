"""DLPack for what NumPy's own lacks: bfloat16, float8, and memory on a device.

NumPy still makes and consumes each capsule, and so sees to who frees what. It is shown unsigned integers on the host,
which it never reads, and the capsule's type and device are rewritten.
"""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np

from oarlock.core import dtypes

Device = tuple[int, int]  # DLPack's kind of device, and its number
HOST: Device = (1, 0)
CUDA = 2
_UNSIGNED = 1
_CODES = {dtypes.bfloat16.numpy: 4, dtypes.float8_e4m3fn.numpy: 10, dtypes.float8_e5m2.numpy: 12}
_OFFSETS = {b"dltensor": 0, b"dltensor_versioned": 32}  # of the DLTensor, by the capsule's name

_name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Head(ctypes.Structure):
    """The start of a DLTensor."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        *[(name, ctypes.c_int32) for name in ("kind", "index", "ndim")],
        *[(name, ctypes.c_uint8) for name in ("code", "bits")],
    )


def _head(capsule: Any) -> _Head:
    if (name := _name_of(capsule)) not in _OFFSETS:
        raise ValueError("this capsule holds no DLPack tensor, or has been used already")
    return _Head.from_address(_pointer_of(capsule, name) + _OFFSETS[name])


class _Described:
    """Memory that `owner` keeps alive, as NumPy takes it."""

    def __init__(self, owner: Any, address: int, like: Any, writable: bool) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "shape": like.shape,
            "strides": like.strides,
            "typestr": f"u{like.itemsize}" if like.dtype in _CODES else like.dtype.str,
            "data": (address, not writable),
        }


def capsule_of(array: Any, address: int, device: Device, **options: Any) -> Any:
    """The capsule of an array of any device. `options` are for NumPy, and must ask for no copy of a device's memory."""
    capsule = np.asarray(_Described(array, address, array, array.flags.writeable)).__dlpack__(**options)
    head = _head(capsule)
    head.kind, head.index, head.code = *device, _CODES.get(array.dtype, head.code)
    return capsule


class _Offered:
    """A bare capsule, as the object that NumPy asks for."""

    def __init__(self, capsule: Any) -> None:
        self.capsule = capsule

    def __dlpack__(self, **options: Any) -> Any:
        return self.capsule

    def __dlpack_device__(self) -> Device:
        return HOST


def consume(capsule: Any) -> tuple[np.ndarray, Device]:
    """An array that owns a capsule's memory, and the device of that. Nothing may read it if that is not the host."""
    head, is_versioned = _head(capsule), _name_of(capsule) != b"dltensor"
    kind, index, code = head.kind, head.index, head.code
    dtype = next((dtype for dtype, own in _CODES.items() if (own, 8 * dtype.itemsize) == (code, head.bits)), None)
    is_cuda = kind == CUDA
    head.kind, head.index = HOST if is_cuda else (kind, index)  # NumPy takes pinned memory, and refuses other devices
    head.code = code if dtype is None else _UNSIGNED
    try:
        array = np.from_dlpack(_Offered(capsule))
    finally:
        head.kind, head.index, head.code = kind, index, code
    if not is_versioned:  # NumPy takes such memory as read-only, though the protocol lets it be written
        array = np.asarray(_Described(array, array.ctypes.data, array, True)) if array.size else array.copy()
    return array if dtype is None else array.view(dtype), (kind, index) if is_cuda else HOST
