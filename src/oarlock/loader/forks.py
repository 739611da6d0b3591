"""Keep a loader's channels and memory out of forked children, where they would outlive or corrupt it."""

from __future__ import annotations

import threading
import weakref
from typing import Protocol, TypeVar

from oarlock import system


class _Closable(Protocol):
    def close(self) -> None: ...


_Resource = TypeVar("_Resource", bound=_Closable)
_private: weakref.WeakSet[_Closable] = weakref.WeakSet()
count = 0  # of this process's forks
lock = threading.Lock()  # held while a worker starts, so that no other worker inherits a channel that is half set up


def private(resource: _Resource) -> _Resource:
    """Have every forked child close its copy of `resource`."""
    _private.add(resource)
    return resource


def _note_fork() -> None:
    global count
    count += 1


def _close_private() -> None:
    global lock
    lock = threading.Lock()
    for resource in list(_private):
        resource.close()
    _private.clear()


system.around_fork(before=_note_fork, in_child=_close_private)
