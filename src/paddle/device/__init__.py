"""Choosing and asking about the device. The module can be called, as in `paddle.device("cpu")`."""

from __future__ import annotations

import sys
import types
from typing import Any

import paddle
from oarlock.core import devices
from paddle._lazy import lazy_names
from paddle.base.places import Place, as_place, backend_at, split_name

__getattr__ = lazy_names(
    __name__,
    {
        "base.builds": " ".join(
            f"is_compiled_with_{what}" for what in ("cinn", "cuda", "custom_device", "distribute", "ipu", "rocm", "xpu")
        ),
        "base.places": "IPUPlace XPUPlace",
        "device.queries": "device_count empty_cache get_all_custom_device_type get_all_device_type "
        "get_available_custom_device get_available_device get_cudnn_version get_device_capability get_device_name "
        "get_device_properties is_available max_memory_allocated max_memory_reserved memory_allocated memory_reserved "
        "reset_max_memory_allocated reset_max_memory_reserved reset_peak_memory_stats",
        "device.streams": "Event Stream current_stream set_stream stream_guard StreamContext=stream_guard "
        "get_stream_from_external stream=stream_guard synchronize",
        "tensor": "BFloat16Tensor BoolTensor ByteTensor CharTensor DoubleTensor FloatTensor HalfTensor IntTensor "
        "LongTensor ShortTensor",
    },
)


class Device(str):
    """A device's name, with its `type` and `index` apart."""

    type: str
    index: Any

    def __new__(cls, type: Any = None, index: int | None = None) -> Device:
        kind, number = split_name(type if isinstance(type, str) else as_place(type)._name())
        if kind not in ("cpu", "gpu", "cuda", "xpu") and not paddle.is_compiled_with_custom_device(kind):
            raise ValueError(f"{type!r} is not the name of a device")
        index = index if number is None else number
        self = super().__new__(cls, kind if index is None else f"{kind}:{index}")
        self.type, self.index = kind, index
        return self


class _CallableModule(types.ModuleType):
    def __call__(self, *args: Any, **kwargs: Any) -> Device:
        return Device(*args, **kwargs)


sys.modules[__name__].__class__ = _CallableModule


def set_device(device: Any) -> Place:
    """Choose where new tensors go, in all threads: "cpu", "gpu:0", or a plug-in's name and a number.

    Args:
        device: Its name. One that is missing raises an error.

    Returns:
        Its place.

    >>> paddle.set_device("cpu")
    Place(cpu)
    """
    place = as_place(device)
    devices.choose(backend_at(place))
    return place


def get_device(input: Any = None) -> Any:
    """The current device's name; or, for a tensor, its device's number, which is -1 on the CPU."""
    return devices.current().name if input is None else input.get_device()


def get_default_device() -> Device:
    """The device where new tensors go."""
    return Device(get_device())


def set_default_device(device: Any) -> None:
    """`set_device`, by PyTorch's name."""
    set_device(device)


def current_device() -> int:
    """The current device's number, which is 0 on the CPU."""
    return Device(get_device()).index or 0


def get_device_module(device: Any = None) -> types.ModuleType:
    """`paddle.cuda` for a GPU, and this module for any other device. By default it is for the current one."""
    return paddle.cuda if Device(device).type in ("gpu", "cuda") else sys.modules[__name__]


def ipc_collect() -> None:
    """Has no effect: a device's memory is never shared with another process."""


def device_guard(device: Any) -> Any:
    """Use `device` inside the block."""
    return devices.chosen(backend_at(device))


def device(device: Any = None) -> Any:
    """Use `device` inside the block."""
    return device_guard(device)


def is_bf16_supported(including_emulation: bool = True) -> bool:
    """bfloat16 works everywhere by way of float32, and has hardware in GPUs from version 8 on."""
    return including_emulation or (devices.current().kind == "gpu" and paddle.device.get_device_capability()[0] >= 8)


def is_current_stream_capturing() -> bool:
    """False: a user's code never runs while a graph is being captured."""
    return False


def manual_seed(seed: int) -> None:
    """Seed the device's generator."""
    paddle.seed(seed)


manual_seed_all = manual_seed


def get_rng_state(device: Any = None) -> Any:
    """The state of the device's generator."""
    return paddle.get_rng_state(device)[0]


def set_rng_state(new_state: Any, device: Any = None) -> None:
    """Return the device's generator to a state from `get_rng_state`."""
    paddle.set_rng_state([new_state], device)
