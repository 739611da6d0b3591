"""Shows where the time goes: a table of kernels, or a trace for Chrome and Perfetto."""

from __future__ import annotations

import contextlib
import enum
import os
import socket
import statistics
import time
from collections.abc import Callable
from typing import Any, Self

from oarlock.formats.atomic import replacing
from oarlock.profiling import Recording

ProfilerState = enum.Enum("ProfilerState", "CLOSED READY RECORD RECORD_AND_RETURN", start=0)
ProfilerTarget = enum.Enum("ProfilerTarget", "CPU GPU XPU CUSTOM_DEVICE", start=0)
SortedKeys = enum.Enum("SortedKeys", "CPUTotal CPUAvg CPUMax CPUMin GPUTotal GPUAvg GPUMax GPUMin", start=0)
SummaryView = enum.Enum(
    "SummaryView",
    "DeviceView OverView ModelView DistributedView KernelView OperatorView MemoryView MemoryManipulationView UDFView",
    start=0,
)
_ORDERS: dict[str, Callable[..., float]] = {"Total": sum, "Avg": statistics.mean, "Max": max, "Min": min}
_recordings: list[Recording] = []


def make_scheduler(
    *, closed: int, ready: int, record: int, repeat: int = 0, skip_first: int = 0
) -> Callable[[int], Any]:
    """For each step, its state in cycles of so many closed, ready and recorded steps. A `repeat` of 0 never ends."""
    if min(closed, ready, record - 1, repeat, skip_first) < 0:
        raise AssertionError("a scheduler records at least one step, and none of its counts is negative")
    cycle = [ProfilerState.CLOSED] * closed + [ProfilerState.READY] * ready + [ProfilerState.RECORD] * (record - 1)
    cycle.append(ProfilerState.RECORD_AND_RETURN)

    def state_at(step: int) -> Any:
        cycles, at = divmod(step - skip_first, len(cycle))
        return ProfilerState.CLOSED if cycles < 0 or 0 < repeat <= cycles else cycle[at]

    return state_at


def export_chrome_tracing(dir_name: Any, worker_name: str | None = None) -> Callable[[Profiler], None]:
    """An `on_trace_ready` that writes each trace into a folder."""

    def export(profiler: Profiler) -> None:
        worker = worker_name or f"host_{socket.gethostname()}pid_{os.getpid()}"
        profiler.export(os.path.join(dir_name, f"{worker}_time_{time.time_ns()}.paddle_trace.json"))

    return export


class Profiler:
    """Records between `start` and `stop`, or in a `with` block; with a `scheduler`, only some of the steps.

    Every row has its FLOP count, so `with_flops` and `record_shapes` have no effect. Without an `on_trace_ready`
    nothing is written until `export` is called.
    """

    def __init__(
        self,
        *,
        targets: Any = None,
        scheduler: Any = None,
        on_trace_ready: Callable[[Profiler], None] | None = None,
        record_shapes: bool = False,
        profile_memory: bool = False,
        timer_only: bool = False,
        emit_nvtx: bool = False,
        custom_device_types: Any = [],
        with_flops: bool = False,
    ) -> None:
        if profile_memory or emit_nvtx:
            raise NotImplementedError("the profiler supports neither profile_memory nor emit_nvtx")
        if isinstance(scheduler, tuple | list):
            start, end = scheduler
            scheduler = make_scheduler(closed=start, ready=0, record=end - start, repeat=1)
        always = ProfilerState.CLOSED if timer_only else ProfilerState.RECORD
        self.scheduler = scheduler if scheduler and not timer_only else lambda step: always
        self.on_trace_ready, self.step_num, self.current_state = on_trace_ready, 0, ProfilerState.CLOSED
        self.recording = Recording()
        self._active: contextlib.ExitStack | None = None
        self._steps: list[tuple[float, int | None]] = []  # seconds and samples, since the last `step_info`

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def start(self) -> None:
        self.current_state, self._step_began = self.scheduler(self.step_num), time.perf_counter()
        if self.current_state not in (ProfilerState.RECORD, ProfilerState.RECORD_AND_RETURN):
            self.stop()
        elif self._active is None:
            self._active, self.recording = contextlib.ExitStack(), Recording()
            _recordings.append(self._active.enter_context(self.recording.active()))

    def stop(self) -> None:
        if self._active is not None:
            self._active.close()
            self._active = None
            _recordings.remove(self.recording)
            if self.on_trace_ready is not None:
                self.on_trace_ready(self)

    def step(self, num_samples: int | None = None) -> None:
        """Tells the profiler that a step has ended."""
        self._steps.append((time.perf_counter() - self._step_began, num_samples))
        if self.current_state is ProfilerState.RECORD_AND_RETURN:
            self.stop()
        self.step_num += 1
        self.start()

    def step_info(self, unit: str | None = None) -> str:
        """The mean time of the steps since this was last asked, and their rate."""
        steps, self._steps = self._steps, []
        seconds, samples = sum(taken for taken, _ in steps), sum(count or 0 for _, count in steps)
        rate = f"{(samples or len(steps)) / (seconds or 1):.3f} {unit or 'samples' if samples else 'steps'}/s"
        return f" batch_cost: {seconds / len(steps):.5f} s ips: {rate}" if steps else ""

    def export(self, path: Any = "", format: str = "json") -> None:
        """Writes the last recording as a Chrome trace."""
        if format != "json":
            raise NotImplementedError(f"traces are written as 'json', not as {format!r}")
        with replacing(path) as file:
            file.write(self.recording.chrome_trace().encode())

    def summary(
        self,
        sorted_by: Any = SortedKeys.CPUTotal,
        op_detail: bool = True,
        thread_sep: bool = False,
        time_unit: str = "ms",
        views: Any = None,
    ) -> None:
        """Prints a row for each kernel of the last recording. There is one view, with all threads in it."""
        order = _ORDERS[sorted_by.name[3:]]
        print(self.recording.table(sorted(self.recording.rows(), key=lambda row: -order(row.durations)), time_unit))


class RecordEvent(contextlib.ContextDecorator):
    """A named range of the user's own, as a block, as a decorator, or from `begin` to `end`."""

    def __init__(self, name: str, event_type: Any = None) -> None:
        self.name = name
        self._starts: list[float] = []

    def begin(self) -> None:
        self._starts.append(time.perf_counter())

    def end(self) -> None:
        start = self._starts.pop()
        for recording in _recordings:
            recording.add(self.name, "range", start, time.perf_counter())

    def __enter__(self) -> Self:
        self.begin()
        return self

    def __exit__(self, *exception: object) -> None:
        self.end()
