"""Times each kernel that runs, whether eagerly, in a compiled graph or in a predictor."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from oarlock.backends import device_plan
from oarlock.backends.cpu import plan
from oarlock.core import primitive


class Event(NamedTuple):
    """One timed step. `kind` is "kernel", "numpy" (a reference), "detour" (a host fallback) or "range" (a user's)."""

    name: str
    kind: str
    start: float
    end: float
    thread: int
    flops: int = 0
    traffic: int = 0


@dataclasses.dataclass
class Row:
    """All the events of one name."""

    name: str
    kind: str
    durations: list[float] = dataclasses.field(default_factory=list)
    flops: int = 0
    traffic: int = 0

    @property
    def seconds(self) -> float:
        return sum(self.durations)


class Recording:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self.seconds = 0.0  # for which it has been on

    def add(self, name: str, kind: str, start: float, end: float, flops: int = 0, traffic: int = 0) -> None:
        self.events.append(Event(name, kind, start, end, threading.get_ident(), flops, traffic))

    def _add_step(self, step: plan.Step, start: float, end: float) -> None:
        self.add(step.label, "numpy" if step.host else "kernel", start, end, step.flops, step.traffic)

    def _timed(self, called: primitive.Primitive, launch: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arrays: Any) -> Any:
            start, results = time.perf_counter(), launch(*arrays)
            self.add(called.name, "numpy", start, time.perf_counter())
            return results

        reports_steps = isinstance(launch, plan.Plan) or getattr(launch, "reports_steps", False)
        return launch if reports_steps or called.restride is not None else timed

    @contextlib.contextmanager
    def active(self) -> Iterator[Recording]:
        """Records all threads. Compiled graphs run a step at a time meanwhile, which costs some microseconds each."""
        start = time.perf_counter()
        try:
            with (
                plan.observed(self._add_step),
                device_plan.observed(self.add),
                primitive.wrapping_launchers(self._timed),
            ):
                yield self
        finally:
            self.seconds += time.perf_counter() - start

    def rows(self) -> list[Row]:
        """The slowest first."""
        rows: dict[tuple[str, str], Row] = {}
        for event in self.events:
            row = rows.setdefault((event.name, event.kind), Row(event.name, event.kind))
            row.durations.append(event.end - event.start)
            row.flops, row.traffic = row.flops + event.flops, row.traffic + event.traffic
        return sorted(rows.values(), key=lambda row: -row.seconds)

    def kernel_share(self) -> float:
        """Of the time for which it has been on, the part spent in generated code."""
        return sum(event.end - event.start for event in self.events if event.kind == "kernel") / (self.seconds or 1)

    def table(self, rows: Sequence[Row] | None = None, unit: str = "ms") -> str:
        from oarlock.backends.cpu import isa, peak, threads  # these load LLVM

        scale, best = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[unit], peak.measure()
        lines = [
            f"{self.seconds * scale:.3f} {unit} in all, {self.kernel_share():.0%} of it in generated code "
            f"({isa.current().name}, {threads.get_num_threads()} threads)",
            f"measured peak: {best.gigaflops:.0f} GFLOP/s in float32, {best.gigabytes:.0f} GB/s beyond the caches",
            f"{'step':44} {'kind':6} {'calls':>6} {unit:>10} {'share':>6} {'GFLOP/s':>8} {'of peak':>7} {'GB/s':>6}",
        ]
        for row in self.rows() if rows is None else rows:
            flops, traffic = (amount / (row.seconds or 1) / 1e9 for amount in (row.flops, row.traffic))
            rates = f"{flops:8.1f} {flops / best.gigaflops:7.0%} {traffic:6.1f}" if row.traffic or row.flops else ""
            times = f"{row.seconds * scale:10.3f} {row.seconds / (self.seconds or 1):6.1%}"
            lines.append(f"{printable(row.name)[:44]:44} {row.kind:6} {len(row.durations):6} {times} {rates}".rstrip())
        return "\n".join(lines)

    def chrome_trace(self) -> str:
        """JSON for chrome://tracing and Perfetto."""
        events = [
            {"name": event.name, "cat": event.kind, "ph": "X", "pid": os.getpid(), "tid": event.thread}
            | {"ts": event.start * 1e6, "dur": (event.end - event.start) * 1e6}
            | {"args": {"flops": event.flops, "bytes": event.traffic}}
            for event in self.events
        ]
        return json.dumps({"traceEvents": events, "displayTimeUnit": "ms"})


def printable(text: str) -> str:
    """A name from a file or a user, with nothing in it that a terminal would obey."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
