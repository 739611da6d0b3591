"""The state of one trace of converted code, and the things that it refuses."""

from __future__ import annotations

import contextlib
import os
import types
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NoReturn

from oarlock import ops
from oarlock.capture.runtime.aliases import Aliases
from oarlock.capture.statistics import users_line
from oarlock.core import views
from oarlock.core.state import state
from oarlock.core.tensor import Tensor

if TYPE_CHECKING:
    from oarlock.capture.guards.reads import Reads
    from oarlock.capture.runtime.slots import Journal

_ALLOW_VIEW_UPDATES = "stride_in_no_check_dy2st_diff"


class ConversionError(TypeError, ValueError):
    """Code that one graph cannot stand for. The message has the user's line, and a way out."""

    def __init__(self, problem: str, line: str | None = None) -> None:
        super().__init__(f"{line or users_line()}: {problem} (to_static's default mode runs this as it is)")


class _ChangedView:
    """The recorder of a view whose base was changed by an in-place operator."""

    def flush(self, reason: str) -> NoReturn:
        raise ConversionError("this is a view of a tensor that was changed in place; take a copy with paddle.assign")


class Conversion:
    """`callee` gives what to call in the place of a function, for unconverted code that calls a user's. It asks
    `adapt`, which knows the API's own functions, and gives None for the others."""

    def __init__(self, callee: Callable[[Any], Any], adapt: Callable[[Any], Any]) -> None:
        self.callee, self.adapt = callee, adapt
        self.journals: list[Journal] = []  # the whole trace's, and one for each open region
        self.reads: Reads | None = None  # the Python state that the graph relies on, if it is to be called again
        self.new_objects: dict[int, Any] = {}
        self.handlers = 0  # the `try` statements that the code is in
        self.escaped: str | None = None  # the line of a region that an exception has left
        self.aliases = Aliases()

    def check_write(self, target: Tensor) -> None:
        if self.aliases.has_another_name(target):
            raise ConversionError(
                "this changes a tensor in place that has another name on some paths through a branch or a loop, and "
                "not on others; give the variable a clone() there"
            )

    def check_update(self, target: Tensor) -> None:
        """Paddle refuses in-place operators across views, unless an environment variable says not to."""
        if os.environ.get(_ALLOW_VIEW_UPDATES, "0") != "0":
            return
        if target.origin is not None and target.origin.primitive is not ops.detach:
            raise ConversionError("an in-place operator cannot change a view; take a copy with paddle.assign first")
        for view in views.live_views(target):
            if view.buffer is None and view.origin is not None and view.origin.primitive is not ops.detach:
                view.recorder = _ChangedView()  # type: ignore[assignment]


@contextlib.contextmanager
def handling() -> Iterator[None]:
    """The body of a `try` that has handlers."""
    conversion = state.conversion or types.SimpleNamespace(handlers=0)
    conversion.handlers += 1
    try:
        yield
    finally:
        conversion.handlers -= 1
