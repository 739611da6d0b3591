"""Streams and events. On the CPU a call has finished when it returns, so there is nothing to wait for."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Iterator
from typing import Any

from oarlock.eager.state import state
from paddle.base.places import as_place


def synchronize(device: Any = None) -> None:
    """Return once all work that was asked for is done."""
    as_place(device)
    if state.recorder is not None:
        state.recorder.flush("the device was synchronized")


class _AlwaysDone:
    def query(self) -> bool:
        """Whether the work is done."""
        return True

    def synchronize(self) -> None:
        """Wait for the work."""
        synchronize()


class Event(_AlwaysDone):
    """A moment in a stream."""

    _time: float | None = None

    def __init__(self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False) -> None:
        self.enable_timing = enable_timing

    def record(self, stream: Stream | None = None) -> None:
        """Mark the present moment."""
        synchronize()
        self._time = time.perf_counter()

    def elapsed_time(self, end_event: Event) -> float:
        """The milliseconds from this event to another."""
        if self._time is None or end_event._time is None:
            raise RuntimeError("both events must have been recorded")
        return 1000 * (end_event._time - self._time)


class Stream(_AlwaysDone):
    """A queue of work."""

    def __init__(self, device: Any = None, priority: int = 2, stream_base: Any = None) -> None:
        self.device = as_place(device)

    def record_event(self, event: Event | None = None) -> Event:
        """Mark the present moment in `event`, or in a new one."""
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        """Hold later work back until the event has passed."""

    def wait_stream(self, stream: Stream) -> None:
        """Hold later work back until the other stream's is done."""


class _Current(threading.local):
    stream = Stream()


_current = _Current()


def current_stream(device: Any = None) -> Stream:
    """This thread's stream."""
    as_place(device)
    return _current.stream


def set_stream(stream: Stream) -> Stream:
    """Change this thread's stream, and return the one before."""
    before, _current.stream = _current.stream, stream
    return before


@contextlib.contextmanager
def stream_guard(stream: Stream | None = None) -> Iterator[None]:
    """Use `stream` inside the block."""
    before = set_stream(stream or _current.stream)
    try:
        yield
    finally:
        set_stream(before)
