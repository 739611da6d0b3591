"""Where a tensor's memory is. Oarlock computes on the CPU, and the place of any other device is refused."""

from __future__ import annotations

import os
from typing import Any


class Place:
    """A kind of device and its number."""

    _kind = "cpu"
    _index = 0

    def __repr__(self) -> str:
        return "Place(cpu)" if self._kind == "cpu" else f"Place({self._kind}:{self._index})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Place) and (self._kind, self._index) == (other._kind, other._index)

    def __hash__(self) -> int:
        return hash((self._kind, self._index))

    _equals = __eq__

    def set_place(self, place: Place) -> None:
        self._kind, self._index = place._kind, place._index

    def is_cpu_place(self) -> bool:
        return self._kind == "cpu"

    def is_gpu_place(self) -> bool:
        return self._kind == "gpu"

    def is_custom_place(self) -> bool:
        return False

    is_cuda_pinned_place = is_ipu_place = is_xpu_pinned_place = is_xpu_place = is_custom_place

    def gpu_device_id(self) -> int:
        return self._index

    custom_device_id = ipu_device_id = xpu_device_id = gpu_device_id

    def custom_device_type(self) -> str:
        return self._kind


class CPUPlace(Place):
    """The host's memory."""


class AbsentDeviceError(ValueError, RuntimeError):
    """Paddle raises one base or the other, depending on the device."""


def absent_device(device: Any) -> AbsentDeviceError:
    return AbsentDeviceError(f"the device {device} is not available: this Oarlock computes on the CPU, so use 'cpu'")


class _AbsentPlace(Place):
    def __init__(self, *which: Any) -> None:
        raise absent_device(f"{type(self).__name__}({', '.join(map(repr, which))})")


class CUDAPlace(_AbsentPlace):
    """An NVIDIA GPU."""


class CUDAPinnedPlace(_AbsentPlace):
    """Host memory that is locked for a GPU."""


class XPUPlace(_AbsentPlace):
    """A Kunlun accelerator."""

    def __init__(self, dev_id: int) -> None:
        super().__init__(dev_id)


class XPUPinnedPlace(_AbsentPlace):
    """Host memory that is locked for a Kunlun accelerator."""


class IPUPlace(_AbsentPlace):
    """A Graphcore accelerator."""


class CustomPlace(_AbsentPlace):
    """A device that a plug-in provides."""


def as_place(place: Any) -> Place:
    """A place from a place, a device's name such as "cpu", or None for the current one."""
    if isinstance(place, Place):
        return place
    if place is None or (isinstance(place, str) and place.lower().partition(":")[0] == "cpu"):
        return CPUPlace()
    if isinstance(place, str | int):
        raise absent_device(repr(place))
    raise ValueError(f"a place must be a Place or a device's name, not a {type(place).__name__}")


def cpu_places(device_count: int | None = None) -> list[CPUPlace]:
    """`device_count` CPU places; by default as many as the variable CPU_NUM says, or one."""
    return [CPUPlace()] * (int(os.environ.get("CPU_NUM", "1")) if device_count is None else device_count)


def cuda_places(device_ids: Any = None) -> list[Place]:
    """Refused, since there is no GPU."""
    raise absent_device("gpu")


def cuda_pinned_places(device_count: int | None = None) -> list[Place]:
    """Refused, since there is no GPU."""
    raise absent_device("gpu_pinned")


def xpu_places(device_ids: Any = None) -> list[Place]:
    """Refused, since there is no XPU."""
    raise absent_device("xpu")
