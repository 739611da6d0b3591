"""What Paddle keeps in its compiled module."""

from __future__ import annotations

from oarlock.backends.cpu.threads import get_num_threads, set_num_threads
from paddle.base.places import CPUPlace, CUDAPinnedPlace, CUDAPlace, CustomPlace, IPUPlace, Place, XPUPlace

__all__ = [
    "CPUPlace",
    "CUDAPinnedPlace",
    "CUDAPlace",
    "CustomPlace",
    "IPUPlace",
    "Place",
    "XPUPlace",
    "get_num_threads",
    "set_num_threads",
]
