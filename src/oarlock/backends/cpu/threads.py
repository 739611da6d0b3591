"""How many threads kernels use."""

from __future__ import annotations

import operator
import os
import threading

from oarlock import system
from oarlock.core import settings

MAX_THREADS = 1024

_count = 0


class _OfThread(threading.local):
    limit: int | None = None  # in the place of the process's number
    granted = 0  # the most that the pool has made room for


own = _OfThread()


class limited:
    """Inside the block, this thread's work gets `count` threads, or with None the process's number."""

    def __init__(self, count: int | None) -> None:
        self.count = count

    def __enter__(self) -> None:
        self.previous, own.limit = own.limit, self.count

    def __exit__(self, *_: object) -> None:
        own.limit = self.previous


def get_num_threads() -> int:
    """This thread's limit, else the number set by `set_num_threads`, else `OMP_NUM_THREADS`, else the usable cores."""
    global _count
    if not _count:
        setting = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
        _count = min(int(setting) if setting.isdecimal() and int(setting) else system.usable_cores(), MAX_THREADS)
    return own.limit or _count


def set_num_threads(count: int) -> None:
    """Run kernels on `count` threads, the calling one included."""
    global _count
    count = operator.index(count)
    if not 1 <= count <= MAX_THREADS:
        raise ValueError(f"the number of threads must be between 1 and {MAX_THREADS}, not {count}")
    if count != _count:
        _count = count
        settings.changed()
