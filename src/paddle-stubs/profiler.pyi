# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import paddle.profiler as _paddle_profiler
import typing as _t

class Profiler:
    """Records between `start` and `stop`, or in a `with` block; with a `scheduler`, only some of the steps.

    Every row has its FLOP count, so `with_flops` and `record_shapes` have no effect. Without an `on_trace_ready`
    nothing is written until `export` is called."""
    def __init__(self, *, targets: _t.Any = None, scheduler: _t.Any = None, on_trace_ready: _abc.Callable[[_paddle_profiler.Profiler], None] | None = None, record_shapes: _b.bool = False, profile_memory: _b.bool = False, timer_only: _b.bool = False, emit_nvtx: _b.bool = False, custom_device_types: _t.Any = ..., with_flops: _b.bool = False) -> None: ...
    def __enter__(self) -> _t.Any: ...
    def __exit__(self, *exception: _b.object) -> None: ...
    def start(self) -> None: ...
    def stop(self) -> None: ...
    def step(self, num_samples: _b.int | None = None) -> None:
        """Tells the profiler that a step has ended."""
    def step_info(self, unit: _b.str | None = None) -> _b.str:
        """The mean time of the steps since this was last asked, and their rate."""
    def export(self, path: _t.Any = '', format: _b.str = 'json') -> None:
        """Writes the last recording as a Chrome trace."""
    def summary(self, sorted_by: _t.Any = ..., op_detail: _b.bool = True, thread_sep: _b.bool = False, time_unit: _b.str = 'ms', views: _t.Any = None) -> None:
        """Prints a row for each kernel of the last recording. There is one view, with all threads in it."""
    current_state: _t.Any
    on_trace_ready: _t.Any
    recording: _t.Any
    scheduler: _t.Any
    step_num: _t.Any
class ProfilerState:
    ...
    CLOSED: _t.Any
    READY: _t.Any
    RECORD: _t.Any
    RECORD_AND_RETURN: _t.Any
    def __init__(self, *args: _t.Any, **kwargs: _t.Any) -> None: ...
class ProfilerTarget:
    ...
    CPU: _t.Any
    GPU: _t.Any
    XPU: _t.Any
    CUSTOM_DEVICE: _t.Any
    def __init__(self, *args: _t.Any, **kwargs: _t.Any) -> None: ...
class RecordEvent:
    """A named range of the user's own, as a block, as a decorator, or from `begin` to `end`."""
    def __init__(self, name: _b.str, event_type: _t.Any = None) -> None: ...
    def begin(self) -> None: ...
    def end(self) -> None: ...
    def __enter__(self) -> _t.Any: ...
    def __exit__(self, *exception: _b.object) -> None: ...
    name: _t.Any
class SortedKeys:
    ...
    CPUTotal: _t.Any
    CPUAvg: _t.Any
    CPUMax: _t.Any
    CPUMin: _t.Any
    GPUTotal: _t.Any
    GPUAvg: _t.Any
    GPUMax: _t.Any
    GPUMin: _t.Any
    def __init__(self, *args: _t.Any, **kwargs: _t.Any) -> None: ...
class SummaryView:
    ...
    DeviceView: _t.Any
    OverView: _t.Any
    ModelView: _t.Any
    DistributedView: _t.Any
    KernelView: _t.Any
    OperatorView: _t.Any
    MemoryView: _t.Any
    MemoryManipulationView: _t.Any
    UDFView: _t.Any
    def __init__(self, *args: _t.Any, **kwargs: _t.Any) -> None: ...
def export_chrome_tracing(dir_name: _t.Any, worker_name: _b.str | None = None) -> _abc.Callable[[_paddle_profiler.Profiler], None]:
    """An `on_trace_ready` that writes each trace into a folder."""
def make_scheduler(*, closed: _b.int, ready: _b.int, record: _b.int, repeat: _b.int = 0, skip_first: _b.int = 0) -> _abc.Callable[[_b.int], _t.Any]:
    """For each step, its state in cycles of so many closed, ready and recorded steps. A `repeat` of 0 never ends."""
