"""How many threads kernels use."""

from __future__ import annotations

import math
import operator
import os
import threading
import time

from oarlock import system
from oarlock.core import settings

MAX_THREADS = 1024

_REST_SECONDS = 0.008

_count = 0
_last_request = [math.inf]  # when it ended, by `_idle_seconds`


class _OfThread(threading.local):
    limit: int | None = None  # in the place of the process's number
    granted = 0  # the most that the pool has made room for
    has_rested = False  # its request has come to an idle process, and has run no plan yet


own = _OfThread()


class limited:
    """Inside the block, this thread's work gets `count` threads, or with None the process's number."""

    def __init__(self, count: int | None) -> None:
        self.count = count

    def __enter__(self) -> None:
        self.previous, own.limit = own.limit, self.count

    def __exit__(self, *_: object) -> None:
        own.limit = self.previous


class request(limited):
    """The same for one request to a model. If the process was idle before it, a brief plan wakes no worker."""

    def __enter__(self) -> None:
        super().__enter__()
        own.has_rested = _idle_seconds() - _last_request[0] > _REST_SECONDS

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        own.has_rested, _last_request[0] = False, _idle_seconds()


def _idle_seconds() -> float:
    """A clock that runs only while the process does not."""
    return time.perf_counter() - time.process_time()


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
