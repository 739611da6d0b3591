"""Finds the backend that owns an array, and loads it on first use."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oarlock.backends.interface import Backend


@functools.cache
def cpu_backend() -> Backend:
    from oarlock.backends.cpu.backend import CpuBackend

    return CpuBackend()


def backend_for(arrays: Sequence[Any]) -> Backend:
    """The backend that runs an operator or a graph on `arrays`."""
    return cpu_backend()
