"""How operators run on this thread: with or without the tape, at once or into a recording."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from oarlock.core.primitive import Primitive
    from oarlock.core.tensor import Tensor

Attrs = dict[str, Any]
Route = Callable[["Primitive", tuple["Tensor", ...], Attrs], Any]
# A filter sees each call first, and passes it on through the route that it gets as `proceed`.
Filter = Callable[[Route, "Primitive", tuple["Tensor", ...], Attrs], Any]

# These give the filters for a backward pass. Those of the forward pass, such as mixed precision, are off in it.
backward_filters: list[Callable[[], Sequence[Filter]]] = []


class KeptAttrs(Attrs):
    """Attributes that serve many calls and never change, so a cache can know them by their identity."""

    __slots__ = ()
    __hash__ = object.__hash__  # type: ignore[assignment]


class Recorder(Protocol):
    """Takes operators in the place of running them: a graph builder, or a lazy trace."""

    def apply(self, primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any: ...

    def constant(self, tensor: Tensor) -> Tensor:
        """The stand-in for a new tensor whose data nobody else can reach."""

    def write(self, target: Tensor, value: Tensor) -> None:
        """Notes that `target`, which is no view, holds `value` from here on."""

    def flush(self, reason: str) -> bool:
        """Runs what has been recorded, and says whether this recorder is one that can."""


class State(threading.local):
    grad_enabled = True
    recorder: Recorder | None = None
    filters: tuple[Filter, ...] = ()
    conversion: Any = None  # the `capture.runtime.conversion.Conversion` of a function that is being traced whole
    route: Route | None = None  # the two above composed, and None on the plain eager path

    def reroute(self, recorder: Recorder | None, filters: tuple[Filter, ...]) -> None:
        self.recorder, self.filters = recorder, filters
        route = recorder.apply if recorder is not None else _run if filters else None
        for outer in filters:
            route = functools.partial(outer, route)  # type: ignore[arg-type]
        self.route = route


def _run(primitive: Primitive, inputs: tuple[Tensor, ...], attrs: Attrs) -> Any:
    return primitive.run(inputs, attrs)


state = State()


# These two are classes, which cost a third of what `contextmanager` does.
class grad_mode:
    """Turns the tape on or off."""

    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled

    def __enter__(self) -> None:
        self.before, state.grad_enabled = state.grad_enabled, self.enabled

    def __exit__(self, *error: object) -> None:
        state.grad_enabled = self.before


class routed:
    """Sends operators through `filters`, the last one first, and then to `recorder`, or runs them if it is None."""

    def __init__(self, recorder: Recorder | None, filters: tuple[Filter, ...] = ()) -> None:
        self.recorder, self.filters = recorder, filters

    def __enter__(self) -> None:
        self.before = state.recorder, state.filters, state.route
        state.reroute(self.recorder, self.filters)

    def __exit__(self, *error: object) -> None:
        state.recorder, state.filters, state.route = self.before


def recording(recorder: Recorder | None) -> Any:
    """Changes the recorder and keeps the filters."""
    return routed(recorder, state.filters)


def filtered(extra: Filter) -> Any:
    """Puts one more filter in front."""
    return routed(state.recorder, (*state.filters, extra))


def outside_lazy_trace(reason: str) -> Any:
    """For work that needs real tensors: runs a pending lazy trace and pauses it. A graph builder stays on."""
    recorder = state.recorder
    return recording(None if recorder is None or recorder.flush(reason) else recorder)
