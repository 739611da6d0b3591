"""The functions of `paddle.device`, for NVIDIA GPUs. A device may be a number, and is the current GPU by default."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from oarlock.backends import plugins
from paddle.base.places import Place, as_place
from paddle.device import queries, streams
from paddle.device.queries import empty_cache as empty_cache
from paddle.device.streams import Event as Event
from paddle.device.streams import stream_guard as stream_guard


def _gpu(device: Any) -> Place:
    place = as_place("gpu" if device is None else f"gpu:{device}" if isinstance(device, int) else device)
    if not place.is_gpu_place():
        raise ValueError(f"{place} is not a GPU")
    return place


def _of_gpu(function: Callable[[Any], Any]) -> Callable[..., Any]:
    return functools.wraps(function)(lambda device=None: function(_gpu(device)))


def device_count() -> int:
    """The number of GPUs that can be used."""
    return plugins.device_count("gpu")


class Stream(streams.Stream):
    """A queue of work on a GPU."""

    def __init__(self, device: Any = None, priority: int = 2) -> None:
        super().__init__(_gpu(device), priority)


synchronize = _of_gpu(streams.synchronize)
current_stream = _of_gpu(streams.current_stream)
get_device_capability = _of_gpu(queries.get_device_capability)
get_device_name = _of_gpu(queries.get_device_name)
get_device_properties = _of_gpu(queries.get_device_properties)
memory_allocated = _of_gpu(queries.memory_allocated)
memory_reserved = _of_gpu(queries.memory_reserved)
max_memory_allocated = _of_gpu(queries.max_memory_allocated)
max_memory_reserved = _of_gpu(queries.max_memory_reserved)
reset_max_memory_allocated = _of_gpu(queries.reset_max_memory_allocated)
reset_max_memory_reserved = _of_gpu(queries.reset_max_memory_reserved)
reset_peak_memory_stats = _of_gpu(queries.reset_peak_memory_stats)
