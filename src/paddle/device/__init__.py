"""Choosing and asking about the device. The module can be called, as in `paddle.device("cpu")`."""

from __future__ import annotations

import contextlib
import sys
import types
from collections.abc import Iterator
from typing import Any

import paddle
from paddle._lazy import lazy_names
from paddle.base.places import Place, as_place

__getattr__ = lazy_names(
    __name__,
    {
        "base.builds": " ".join(
            f"is_compiled_with_{what}" for what in ("cinn", "cuda", "custom_device", "distribute", "ipu", "rocm", "xpu")
        ),
        "base.places": "IPUPlace XPUPlace",
        "device.cuda": "device_count empty_cache get_device_capability get_device_name get_device_properties "
        "max_memory_allocated max_memory_reserved memory_allocated memory_reserved reset_max_memory_allocated "
        "reset_max_memory_reserved reset_peak_memory_stats",
        "device.streams": "Event Stream current_stream set_stream stream_guard StreamContext=stream_guard synchronize",
        "tensor": "BFloat16Tensor BoolTensor ByteTensor CharTensor DoubleTensor FloatTensor HalfTensor IntTensor "
        "LongTensor ShortTensor",
    },
)


class Device(str):
    """A device's name, with its `type` and `index` apart."""

    type: str
    index: Any

    def __new__(cls, type: Any = None, index: int | None = None) -> Device:
        kind, _, number = ("cpu" if type is None or isinstance(type, Place) else str(type)).lower().partition(":")
        if kind not in ("cpu", "gpu", "cuda", "xpu") or (number and not number.isdecimal()):
            raise ValueError(f"{type!r} is not the name of a device")
        index = int(number) if number else index
        self = super().__new__(cls, kind if index is None else f"{kind}:{index}")
        self.type, self.index = kind, index
        return self


class _CallableModule(types.ModuleType):
    def __call__(self, *args: Any, **kwargs: Any) -> Device:
        return Device(*args, **kwargs)


sys.modules[__name__].__class__ = _CallableModule


def set_device(device: Any) -> Place:
    """Choose where new tensors go. Any device but "cpu" is refused."""
    return as_place(device)


def get_device(input: Any = None) -> Any:
    """The current device's name; or, for a tensor, its device's number, which is -1 on the CPU."""
    return "cpu" if input is None else -1


@contextlib.contextmanager
def device_guard(device: Any) -> Iterator[None]:
    """Use `device` inside the block."""
    as_place(device)
    yield


def device(device: Any = None) -> Any:
    """Use `device` inside the block."""
    return device_guard(device)


def _no_accelerators() -> list[str]:
    """An empty list, since the CPU does not count."""
    return []


get_all_device_type = get_all_custom_device_type = _no_accelerators
get_available_device = get_available_custom_device = _no_accelerators


def is_available() -> bool:
    """Whether there is an accelerator."""
    return False


def is_bf16_supported(including_emulation: bool = True) -> bool:
    """bfloat16 works, by way of float32."""
    return including_emulation


def get_cudnn_version() -> None:
    """None, since cuDNN is not used."""


def is_current_stream_capturing() -> bool:
    """False: the CPU has no graph capture."""
    return False


def manual_seed(seed: int) -> None:
    """Seed the device's generator."""
    paddle.seed(seed)


def get_rng_state(device: Any = None) -> Any:
    """The state of the device's generator."""
    return paddle.get_rng_state(device)[0]


def set_rng_state(new_state: Any, device: Any = None) -> None:
    """Return the device's generator to a state from `get_rng_state`."""
    paddle.set_rng_state([new_state], device)
