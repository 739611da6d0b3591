"""Questions about NVIDIA GPUs, of which there are none."""

from __future__ import annotations

from typing import Any

from paddle.base.places import absent_device


def device_count() -> int:
    """The number of GPUs that can be used."""
    return 0


def empty_cache() -> None:
    """Give memory that is kept for reuse back to the system."""
    from oarlock.backends.cpu import memory

    memory.release_unused()


def _needs_a_gpu(device: Any = None) -> Any:
    """Refused, since there is no GPU."""
    raise absent_device("gpu")


get_device_capability = get_device_name = get_device_properties = synchronize = current_stream = _needs_a_gpu
max_memory_allocated = max_memory_reserved = memory_allocated = memory_reserved = _needs_a_gpu
reset_max_memory_allocated = reset_max_memory_reserved = reset_peak_memory_stats = _needs_a_gpu
