"""Keeps Python's cycle collector out of compilation."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Iterator

from oarlock import system

_pauses: list[object] = []  # one for each block that has turned the collector off


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Passes make many objects, and each full collection that those set off walks every graph again."""
    if not gc.isenabled():
        yield
        return
    try:
        _pauses.append(None)
        gc.disable()
        yield
    finally:
        gc.enable()
        del _pauses[-1:]


def _resume_in_child() -> None:
    """A forked child lacks the thread that would have turned the collector on again."""
    if _pauses:
        _pauses.clear()
        gc.enable()


system.around_fork(in_child=_resume_in_child)
