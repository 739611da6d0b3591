"""Streams and events, for any device. On the CPU a call has finished when it returns."""

from __future__ import annotations

import contextlib
import operator
import threading
from collections.abc import Iterator
from typing import Any

from oarlock.core.state import state
from paddle.base.places import Place, as_place, backend_at


def _run_pending() -> None:
    if state.recorder is not None:
        state.recorder.flush("a stream or an event was used")


def synchronize(device: Any = None) -> None:
    """Return once all work that was asked of the device is done."""
    backend = backend_at(device)
    _run_pending()
    backend.synchronize()


class Event:
    """A moment in a stream. It belongs to the device on which it is recorded."""

    event_base: Any = None

    def __init__(self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False) -> None:
        if interprocess:
            raise NotImplementedError("an event can't be shared between processes")
        self.enable_timing, self._blocking, self.device = bool(enable_timing), blocking, as_place(None)

    def record(self, stream: Stream | None = None) -> None:
        """Mark the end of the work that `stream`, or the current one, has been given so far."""
        stream = stream or current_stream(self.device)
        _run_pending()
        self.device, self.event_base = stream.device, backend_at(stream.device).new_event(True, self._blocking)
        self.event_base.record(stream.stream_base)

    def query(self) -> bool:
        """Whether the work before the event is done."""
        return self.event_base is None or bool(self.event_base.query())

    def synchronize(self) -> None:
        """Wait for the work before the event."""
        if self.event_base is not None:
            self.event_base.synchronize()

    def elapsed_time(self, end_event: Event) -> float:
        """The milliseconds from this event to another."""
        if self.event_base is None or end_event.event_base is None or self.device != end_event.device:
            raise RuntimeError("both events must have been recorded, and on one device")
        self.synchronize()
        end_event.synchronize()
        return 1000 * float(self.event_base.seconds_until(end_event.event_base))


class Stream:
    """A queue of work on a device. `priority` is 1 for high and 2 for normal."""

    def __init__(self, device: Any = None, priority: int = 2, stream_base: Any = None) -> None:
        if priority not in (1, 2):
            raise ValueError(f"a stream's priority is 1 (high) or 2 (normal), not {priority!r}")
        self.device = as_place(device)
        self.stream_base = stream_base or backend_at(self.device).new_stream(priority == 1)

    def __repr__(self) -> str:
        return f"<paddle.device.Stream on {self.device}>"

    def query(self) -> bool:
        """Whether the work is done."""
        _run_pending()
        return bool(self.stream_base.query())

    def synchronize(self) -> None:
        """Wait for the work."""
        _run_pending()
        self.stream_base.synchronize()

    def record_event(self, event: Event | None = None) -> Event:
        """Mark the end of the work so far in `event`, or in a new one."""
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        """Hold later work back until the event has passed."""
        if event.event_base is not None and event.device == self.device:
            self.stream_base.wait(event.event_base)
        else:
            event.synchronize()

    def wait_stream(self, stream: Stream) -> None:
        """Hold later work back until the other stream's is done."""
        self.wait_event(stream.record_event())


def get_stream_from_external(data_ptr: int, device: Any = None) -> Stream:
    """The CUDA stream that has this handle. The library that made it must keep it alive."""
    place = as_place(f"gpu:{device}" if isinstance(device, int) else device)
    return Stream(place, stream_base=backend_at(place).external_stream(operator.index(data_ptr)))


class _Current(threading.local):
    def __init__(self) -> None:
        self.streams: dict[Place, Stream] = {}


_current = _Current()


def current_stream(device: Any = None) -> Stream:
    """This thread's stream on a device."""
    place = as_place(device)
    if place not in _current.streams:
        _current.streams[place] = Stream(place, stream_base=backend_at(place).default_stream())
    return _current.streams[place]


def set_stream(stream: Stream) -> Stream:
    """Change this thread's stream on the device of `stream`, and return the one before."""
    before = current_stream(stream.device)
    _run_pending()
    stream.stream_base.activate()
    _current.streams[stream.device] = stream
    return before


@contextlib.contextmanager
def stream_guard(stream: Stream | None = None) -> Iterator[None]:
    """Use `stream` inside the block."""
    before = set_stream(stream or current_stream())
    try:
        yield
    finally:
        set_stream(before)
