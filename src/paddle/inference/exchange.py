"""What a predictor's handles hold, kept apart for the threads that share them.

A thread runs on the inputs that it set, and reads the outputs of its own last run. One that has none gets the latest
ones, so that work can be handed from thread to thread. Where either could be meant, that is an error.
"""

from __future__ import annotations

import itertools
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field

from oarlock.core.tensor import Tensor

_ticks = itertools.count()  # orders the events of all threads


@dataclass(eq=False)
class Run:
    began: int  # when its first input was set
    ended: int | None = None
    outputs: dict[str, Tensor] = field(default_factory=dict)  # none if it failed
    collected: bool = False  # whether the thread that ran it has read an output


class _OfThread(threading.local):
    def __init__(self) -> None:
        self.inputs: dict[str, Tensor] = {}
        self.unused: dict[str, int] = {}  # when each input was set that this thread has not run on yet
        self.run: Run | None = None


class Exchange:
    def __init__(self) -> None:
        self.own = _OfThread()
        self._inputs: dict[str, Tensor] = {}
        self._run = Run(next(_ticks))  # the last one to end

    def set_input(self, name: str, data: Tensor) -> None:
        self.own.inputs[name] = self._inputs[name] = data
        self.own.unused[name], self.own.run = next(_ticks), None

    def input(self, name: str) -> Tensor | None:
        own, latest = self.own.inputs.get(name), self._inputs.get(name)
        if name in self.own.unused:
            return own
        if own is not None and own is not latest:
            raise _ambiguity(f"set the input {name!r}")
        return latest

    def begin(self, names: Iterable[str]) -> tuple[Run, dict[str, Tensor | None]]:
        """A new run, and its inputs."""
        inputs = {name: self.input(name) for name in names}
        return Run(min(self.own.unused.values(), default=next(_ticks))), inputs

    def end(self, run: Run) -> None:
        run.ended = next(_ticks)
        self.own.unused.clear()
        self.own.run = self._run = run

    def output(self, name: str) -> Tensor | None:
        own, latest = self.own.run, self._run
        if own is None:
            return latest.outputs.get(name)
        if latest.began > (own.ended or 0) and not latest.collected:  # it may have run on this thread's behalf
            raise _ambiguity(f"run it, and so made another {name!r}")
        own.collected = True
        return own.outputs.get(name)


def _ambiguity(what: str) -> RuntimeError:
    return RuntimeError(
        f"Another thread that shares this predictor has since {what}, so it is unclear whose is meant. "
        "Give each thread its own predictor.clone()"
    )
