"""Opens devices on first use, and finds the backend that runs an operator.

Until a second device is opened, every array is NumPy's and none of this costs anything.
"""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from oarlock.core.arrays import DeviceArray, LooseArray

if TYPE_CHECKING:
    from oarlock.backends.interface import Backend


class DeviceError(ValueError, RuntimeError):
    """A device is missing or broken, or tensors are on different ones. Paddle's users catch either base."""


class OutOfDeviceMemoryError(MemoryError, RuntimeError):
    """A device has no room for an array."""


opened: dict[tuple[str, int], Backend] = {}  # all but the CPU
_chosen: Backend | None = None
_opening = threading.RLock()


@functools.cache
def cpu_backend() -> Backend:
    from oarlock.backends.cpu.backend import CpuBackend

    return CpuBackend()


def open_device(kind: str, index: int = 0) -> Backend:
    """The backend of one device: "cpu", "gpu", or the name of a plug-in."""
    if kind == "cpu":
        return cpu_backend()
    with _opening:
        if (kind, index) not in opened:
            from oarlock.backends import plugins

            opened[kind, index] = plugins.start(kind, index)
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
    from oarlock.core.primitive import forget_launchers
    from oarlock.ops.constants import forget_scalars

    forget_launchers()
    forget_scalars()


def backend_of(array: Any) -> Backend:
    """The backend that holds an array's memory."""
    return array.backend if isinstance(array, DeviceArray) else cpu_backend()


def backend_for(arrays: Sequence[Any]) -> Backend:
    """The backend that runs an operator or a graph on `arrays`."""
    if not opened:
        return cpu_backend()
    from oarlock.backends.placement import place

    return place(arrays)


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
