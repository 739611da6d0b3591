"""Opens devices on first use, and finds the backend that runs an operator.

Until a second device is opened, every array is NumPy's and none of this costs anything.
"""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from oarlock.core import drivers
from oarlock.core.arrays import DeviceArray, LooseArray
from oarlock.core.backend import Backend


class DeviceError(ValueError, RuntimeError):
    """A device is missing or broken, or tensors are on different ones. Paddle's users catch either base."""


class OutOfDeviceMemoryError(MemoryError, RuntimeError):
    """A device has no room for an array."""


opened: dict[tuple[str, int], Backend] = {}  # all but the CPU
on_change: list[Callable[[], None]] = []  # each empties a cache when a device is opened or chosen
_chosen: Backend | None = None
_opening = threading.RLock()


@functools.cache
def cpu_backend() -> Backend:
    return drivers.start("cpu", 0)


def open_device(kind: str, index: int = 0) -> Backend:
    """The backend of one device: "cpu", "gpu", or the name of a plug-in."""
    if kind == "cpu":
        return cpu_backend()
    with _opening:
        if (kind, index) not in opened:
            opened[kind, index] = drivers.start(kind, index)
            _forget_choices()
        return opened[kind, index]


def current() -> Backend:
    """Where new tensors go."""
    return _chosen or cpu_backend()


def choose(backend: Backend) -> None:
    """Sends the new tensors of all threads to `backend`."""
    global _chosen
    if backend is not current():
        _chosen = backend
        _forget_choices()


@contextlib.contextmanager
def chosen(backend: Backend) -> Iterator[None]:
    before = current()
    choose(backend)
    try:
        yield
    finally:
        choose(before)


def _forget_choices() -> None:
    for forget in on_change:
        forget()


def backend_of(array: Any) -> Backend:
    """The backend that holds an array's memory."""
    return array.backend if isinstance(array, DeviceArray) else cpu_backend()


def backend_for(arrays: Sequence[Any]) -> Backend:
    """The backend that runs an operator or a graph on `arrays`."""
    return drivers.place(arrays) if opened else cpu_backend()


def loose(array: Any) -> Any:
    """The same memory as an array that may meet those of any device."""
    if isinstance(array, DeviceArray):
        return array.recast(array.backend.loose_array)
    return array.view(LooseArray) if opened else array


def readable(array: Any) -> np.ndarray:
    """An array as NumPy's. One from a device is a copy, and is read-only so that no write to it gets lost."""
    host = np.asarray(array)
    if isinstance(array, DeviceArray):
        host.flags.writeable = False
    return host
