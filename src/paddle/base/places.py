"""Where a tensor's memory is. Making a place opens its device, and is refused if there is no such device."""

from __future__ import annotations

import operator
import os
from typing import TYPE_CHECKING, Any

from oarlock.core import devices
from oarlock.core.devices import DeviceError

if TYPE_CHECKING:
    from oarlock.core.backend import Backend

_PINNED = "_pinned"


class Place:
    """A kind of device and its number."""

    _kind = "cpu"
    _index = 0

    def _open(self, kind: str, index: Any) -> None:
        if not isinstance(kind, str):
            raise TypeError(f"a kind of device is a string, not a {type(kind).__name__}")
        self._kind, self._index = kind.lower(), operator.index(index)
        devices.open_device(self._kind.removesuffix(_PINNED), self._index)

    def _name(self) -> str:
        return self._kind if self._is_on_host() else f"{self._kind}:{self._index}"

    def _is_on_host(self) -> bool:
        return self._kind == "cpu" or self._kind.endswith(_PINNED)

    def __repr__(self) -> str:
        return f"Place({self._name()})"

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

    def is_cuda_pinned_place(self) -> bool:
        return self._kind == "gpu_pinned"

    def is_xpu_place(self) -> bool:
        return self._kind == "xpu"

    def is_xpu_pinned_place(self) -> bool:
        return self._kind == "xpu_pinned"

    def is_ipu_place(self) -> bool:
        return self._kind == "ipu"

    def is_custom_place(self) -> bool:
        return self._kind not in _CLASSES

    def get_device_id(self) -> int:
        return self._index

    gpu_device_id = custom_device_id = ipu_device_id = xpu_device_id = get_device_id

    def get_device_type(self) -> str:
        return self._kind

    custom_device_type = get_device_type


class CPUPlace(Place):
    """The host's memory."""


class CUDAPlace(Place):
    """An NVIDIA GPU."""

    def __init__(self, dev_id: int = 0, /) -> None:
        self._open("gpu", dev_id)


class CUDAPinnedPlace(Place):
    """Host memory that is locked for a GPU."""

    def __init__(self) -> None:
        self._open("gpu_pinned", 0)


class XPUPlace(Place):
    """A device of the plug-in named xpu."""

    def __init__(self, dev_id: int) -> None:
        self._open("xpu", dev_id)


class XPUPinnedPlace(Place):
    """Host memory that is locked for the plug-in named xpu."""

    def __init__(self) -> None:
        self._open("xpu_pinned", 0)


class IPUPlace(Place):
    """The device of the plug-in named ipu."""

    def __init__(self) -> None:
        self._open("ipu", 0)


class CustomPlace(Place):
    """A device that a plug-in provides."""

    def __init__(self, device_type: str, device_id: int = 0, /) -> None:
        self._open(device_type, device_id)


_CLASSES = {"cpu": CPUPlace, "gpu": CUDAPlace, "gpu_pinned": CUDAPinnedPlace, "xpu": XPUPlace, "ipu": IPUPlace}
_CLASSES |= {"xpu_pinned": XPUPinnedPlace}


def split_name(name: str) -> tuple[str, int | None]:
    """The kind and the number in a name such as "gpu:1"."""
    kind, colon, number = name.lower().partition(":")
    if not kind.isidentifier() or (colon and not number.isdecimal()):
        raise DeviceError(f"{name!r} is not the name of a device, such as 'cpu' or 'gpu:0'")
    return kind, int(number) if colon else None


def _selected(kind: str) -> list[int]:
    """The devices that a launcher has set aside for this process."""
    return [int(part) for part in os.environ.get(f"FLAGS_selected_{kind}s", "").split(",") if part.strip()]


def _place(kind: str, index: int | None) -> Place:
    place: Place = object.__new__(_CLASSES.get(kind, CustomPlace))
    if kind != "cpu":
        now = devices.current()
        place._open(kind, index if index is not None else now.index if now.kind == kind else [*_selected(kind), 0][0])
    return place


def place_of(backend: Backend) -> Place:
    return _place(backend.kind, backend.index)


def as_place(place: Any) -> Place:
    """A place from a place, a device's name, a GPU's number, or None for the current one."""
    if isinstance(place, Place):
        return place
    if place is None:
        return place_of(devices.current())
    if isinstance(place, int):
        kind = devices.current().kind
        return _place("gpu" if kind == "cpu" else kind, place)
    if not isinstance(place, str):
        raise ValueError(f"a place must be a Place or a device's name, not a {type(place).__name__}")
    kind, index = split_name(place)
    return _place({"cuda": "gpu", "cuda_pinned": "gpu_pinned"}.get(kind, kind), index)


def backend_at(place: Any) -> Backend:
    """The backend that holds the memory of whatever `as_place` takes."""
    place = as_place(place)
    return devices.cpu_backend() if place._is_on_host() else devices.open_device(place._kind, place._index)


def cpu_places(device_count: int | None = None) -> list[CPUPlace]:
    """`device_count` CPU places; by default as many as the variable CPU_NUM says, or one."""
    return [CPUPlace()] * (int(os.environ.get("CPU_NUM", "1")) if device_count is None else device_count)


def _places(kind: str, device_ids: Any) -> list[Place]:
    from oarlock.backends import plugins

    if device_ids is None:
        device_ids = _selected(kind) or range(plugins.device_count(kind) or 1)  # with none, the first says why
    return [_place(kind, index) for index in ([device_ids] if isinstance(device_ids, int) else device_ids)]


def cuda_places(device_ids: Any = None) -> list[Place]:
    """The GPUs of the given numbers; by default those in FLAGS_selected_gpus, or all."""
    return _places("gpu", device_ids)


def xpu_places(device_ids: Any = None) -> list[Place]:
    """The XPUs of the given numbers; by default those in FLAGS_selected_xpus, or all."""
    return _places("xpu", device_ids)


def cuda_pinned_places(device_count: int | None = None) -> list[Place]:
    """As many places in pinned memory as `cpu_places` gives."""
    return [CUDAPinnedPlace()] * len(cpu_places(device_count))
