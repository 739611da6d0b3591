"""PyTorch's `cuda` module. Its questions are about NVIDIA GPUs; its streams and seeds are the current device's."""

from __future__ import annotations

from typing import Any

import paddle
from oarlock.core import devices
from paddle._lazy import lazy_names
from paddle.device.cuda import device_count

__getattr__ = lazy_names(
    __name__,
    {
        "device": "BFloat16Tensor BoolTensor ByteTensor CharTensor DoubleTensor Event FloatTensor HalfTensor IntTensor "
        "LongTensor ShortTensor Stream StreamContext current_device get_rng_state ipc_collect is_bf16_supported "
        "get_stream_from_external is_current_stream_capturing manual_seed manual_seed_all set_rng_state "
        "set_stream stream",
        "device.cuda": "current_stream empty_cache get_device_capability get_device_name get_device_properties "
        "max_memory_allocated max_memory_reserved memory_allocated memory_reserved reset_max_memory_allocated "
        "reset_max_memory_reserved reset_peak_memory_stats synchronize",
    },
)


def _named(device: Any) -> Any:
    return f"gpu:{device}" if isinstance(device, int) else device


def is_available() -> bool:
    """Whether there is a GPU to use."""
    return device_count() > 0


def is_initialized() -> bool:
    """Whether this process has used a GPU."""
    return any(backend.kind == "gpu" for backend in devices.opened.values())


def set_device(device: Any) -> None:
    """Chooses where new tensors go. A number means that GPU."""
    paddle.set_device(_named(device))


def device(device: Any = None) -> Any:
    """Uses `device` inside the block. A number means that GPU."""
    return paddle.device_guard(_named(device))
