"""The `Backend` protocol: what the engine asks of a device."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from oarlock.core import memory
from oarlock.core.state import Attrs

Graph = Any  # an `ir.graph.Graph`, which this layer only passes on

# Takes arrays with the dims, dtypes and strides that it was made for, and gives one array for each output.
# To save time on tiny tensors, callers may run a launcher's `numpy_function`, or its `ufunc` (which gives the one
# output itself), if it has one. Those take any strides, and must be run in `oarlock.core.quiet`.
Launcher = Callable[..., Sequence[Any]]


class Event:
    """A moment in a stream. This one serves a device whose work is done when the call returns."""

    moment: float | None = None

    def record(self, stream: Stream) -> None:
        stream.synchronize()
        self.moment = time.perf_counter()

    def query(self) -> bool:
        """Whether the work before the event is done."""
        return True

    def synchronize(self) -> None:
        """Waits for the work before the event."""

    def seconds_until(self, later: Any) -> float:
        return later.moment - self.moment  # type: ignore[no-any-return]


class Stream:
    """A queue of work. This one serves a device that runs all its work in order."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend

    def activate(self) -> None:
        """Sends this thread's later work for the device here."""

    def query(self) -> bool:
        self.synchronize()
        return True

    def synchronize(self) -> None:
        self.backend.synchronize()

    def wait(self, event: Any) -> None:
        """Holds later work back until `event` has passed."""


class MemoryUse(NamedTuple):
    """The bytes that arrays hold, and those that the backend has taken from the device."""

    allocated: int
    reserved: int


class Properties(NamedTuple):
    name: str
    total_memory: int
    major: int = 0
    minor: int = 0
    multi_processor_count: int = 1


class Backend(ABC):
    """A device, which turns graphs and eager calls into launchers.

    Outputs are new, writable memory, but for those of views and `broadcast_to`, and for `graph.writes`, which are the
    very input arrays. Outputs may have any strides. Launchers are called from several threads at once.
    """

    kind, index = "cpu", 0

    @property
    def name(self) -> str:
        return "cpu" if self.kind == "cpu" else f"{self.kind}:{self.index}"

    def __repr__(self) -> str:
        return self.name

    def take(self, array: Any) -> Any:
        """An array of any device as one of this device: the same memory if it is here already, or else a copy."""
        return np.asarray(array)

    def synchronize(self) -> None:  # noqa: B027
        """Returns once all work is done."""

    def default_stream(self) -> Stream:
        return Stream(self)

    def new_stream(self, urgent: bool) -> Stream:
        return Stream(self)

    def external_stream(self, handle: int) -> Stream:
        raise ValueError(f"{self.name} has no CUDA streams")

    def new_event(self, timed: bool, blocking: bool) -> Event:
        return Event()

    def release_memory(self) -> None:
        """Gives back the memory that is kept for reuse."""
        memory.release_unused()

    def optimize(self, graph: Graph) -> Graph:
        """This backend's own passes, for a graph whose sizes are all known. It must keep each `copy`."""
        return graph

    @abstractmethod
    def plan(self, graph: Graph, arrays: Sequence[Any]) -> Launcher:
        """Prepares an optimized graph for inputs laid out as `arrays` are. It has no regions and no unknown sizes.

        Constants never change, and all the graphs that come from one model hold the very same constant arrays.
        """

    @abstractmethod
    def planner(self, graph: Graph) -> Any:
        """An `ir.planning.Planner` for a graph whose sizes may be symbolic integers."""

    @abstractmethod
    def launcher(self, primitive: Any, arrays: Sequence[Any], attrs: Attrs) -> Launcher:
        """Prepares an eager call of a `Primitive`. Its output's size may depend on the data."""
