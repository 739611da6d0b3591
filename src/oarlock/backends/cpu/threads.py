"""How many threads kernels use."""

from __future__ import annotations

import operator
import os

from oarlock import system
from oarlock.core import settings

MAX_THREADS = 1024

_count = 0


def get_num_threads() -> int:
    """The number set by `set_num_threads`, else `OMP_NUM_THREADS`, else the cores that this process may use."""
    global _count
    if not _count:
        setting = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
        _count = min(int(setting) if setting.isdecimal() and int(setting) else system.usable_cores(), MAX_THREADS)
    return _count


def set_num_threads(count: int) -> None:
    """Run kernels on `count` threads, the calling one included."""
    global _count
    count = operator.index(count)
    if not 1 <= count <= MAX_THREADS:
        raise ValueError(f"the number of threads must be between 1 and {MAX_THREADS}, not {count}")
    if count != _count:
        _count = count
        settings.changed()
