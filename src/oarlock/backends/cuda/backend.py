"""One NVIDIA GPU. CuPy gives the memory pool, the streams and the driver's calls."""

from __future__ import annotations

import contextlib
import ctypes
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from cupy import cuda

from oarlock import ops
from oarlock.backends import interface
from oarlock.backends.cuda import compiler, dnn, kernels, nccl, passes, rows
from oarlock.backends.cuda.blas import Blas
from oarlock.backends.cuda.geometry import Launch
from oarlock.backends.cuda.replay import Replay
from oarlock.backends.cuda.source import THREADS
from oarlock.backends.device import DeviceBackend
from oarlock.backends.device_plan import DevicePlan
from oarlock.compiler.formulas import is_expressible
from oarlock.compiler.fusion import Target, fuse, fused_map
from oarlock.core import dlpack
from oarlock.core.arrays import DeviceArray
from oarlock.core.backend import Launcher, MemoryUse, Properties
from oarlock.core.caches import BoundedCache
from oarlock.core.devices import DeviceError
from oarlock.core.primitive import Primitive
from oarlock.core.state import Attrs
from oarlock.core.symbolic.families import Family, Sizes
from oarlock.ir.graph import Graph, Node
from oarlock.ir.planning import Planner, single_call
from oarlock.ir.sizing import with_sizes

_MAX_LAUNCHES = 4096
_LEAST_REPLAYED = 16  # steps; a shorter plan does not repay the memory that a CUDA graph holds


class _Event(interface.Event):
    def __init__(self, event: Any) -> None:
        self.event = event

    def record(self, stream: Any) -> None:
        stream.backend.stream()
        self.event.record(stream.stream)

    def query(self) -> bool:
        return bool(self.event.done)

    def synchronize(self) -> None:
        self.event.synchronize()

    def seconds_until(self, later: Any) -> float:
        return float(cuda.get_elapsed_time(self.event, later.event)) / 1000


class _Stream(interface.Stream):
    backend: CudaBackend

    def __init__(self, backend: CudaBackend, stream: Any) -> None:
        self.backend, self.stream = backend, stream

    def _here(self) -> Any:
        self.backend.stream()  # the null stream is that of whichever device is current
        return self.stream

    def activate(self) -> None:
        self._here().use()

    def query(self) -> bool:
        return bool(self._here().done)

    def synchronize(self) -> None:
        self._here().synchronize()

    def wait(self, event: Any) -> None:
        self._here().wait_event(event.event)


class _Local(threading.local):
    allocator: Callable[[int], Any] | None = None
    transfers = 0  # counts copies to and from the host


class _Foreign(NamedTuple):
    """Another library's memory, which `owner` keeps."""

    ptr: int
    owner: Any


class _Planner(Planner):
    """Decomposes and fuses a graph once for all the sizes that pass the guards. Its kernels take any sizes."""

    def __init__(self, backend: CudaBackend, graph: Graph) -> None:
        super().__init__(backend, graph)
        self.optimized: Family[Graph] | None = None

    def plan(self, sizes: Sizes, arrays: Sequence[Any]) -> Launcher:
        family = self.optimized = self.optimized or Family(range(len(sizes)))
        graph, _ = family.find(sizes, lambda symbols: self.backend.optimize(with_sizes(self.graph, list(symbols))))
        return self.backend.plan(with_sizes(graph, sizes), arrays)


class CudaBackend(DeviceBackend):
    dlpack_kind = dlpack.CUDA

    def __init__(self, kind: str, index: int) -> None:
        super().__init__(kind, index)
        self.local, self.pool = _Local(), cuda.MemoryPool()
        self.stream()
        self.blas, self.dnn = Blas(self), dnn.Dnn(self)
        properties = self.properties()
        self.architecture = 10 * properties.major + properties.minor
        self.functions: dict[str, int] = {}  # by their source
        self.launches: BoundedCache[Any, Launch] = BoundedCache(_MAX_LAUNCHES)
        self._uploads: deque[tuple[Any, Any]] = deque()  # an event, and the pinned memory in use until it
        self._uploading, self._capturing = threading.Lock(), threading.Lock()
        self._capture_stream = cuda.Stream(non_blocking=True)

    @classmethod
    def count(cls) -> int:
        try:
            return int(cuda.runtime.getDeviceCount())
        except cuda.runtime.CUDARuntimeError as error:
            raise DeviceError(f"the device gpu is not available: no usable NVIDIA driver or GPU ({error})") from error

    def properties(self) -> Properties:
        found = cuda.runtime.getDeviceProperties(self.index)
        numbers = [found[name] for name in ("totalGlobalMem", "major", "minor", "multiProcessorCount")]
        return Properties(found["name"].decode(), *numbers)

    def stream(self) -> Any:
        """Makes this GPU the thread's current one, and gives the thread's stream on it."""
        cuda.runtime.setDevice(self.index)
        return cuda.get_current_stream()

    def synchronize(self) -> None:
        self.stream()
        cuda.runtime.deviceSynchronize()

    def default_stream(self) -> _Stream:
        return _Stream(self, cuda.Stream.null)

    def new_stream(self, urgent: bool) -> _Stream:
        self.stream()
        return _Stream(self, cuda.Stream(priority=-1 if urgent else 0))

    def external_stream(self, handle: int) -> _Stream:
        self.stream()
        return _Stream(self, cuda.Stream.from_external(SimpleNamespace(__cuda_stream__=lambda: (0, handle))))

    def new_event(self, timed: bool, blocking: bool) -> _Event:
        self.stream()
        return _Event(cuda.Event(block=blocking, disable_timing=not timed))

    def from_pool(self, size: int) -> Any:
        if self.stream() is not self._capture_stream:
            return self.pool.malloc(size)
        with cuda.Stream.null:  # CuPy gives a block back to its stream's pool, and graphs run on this stream
            return self.pool.malloc(size)

    def allocate(self, size: int) -> Any:
        return (self.local.allocator or self.from_pool)(max(size, 1))

    @contextlib.contextmanager
    def allocating(self, allocator: Callable[[int], Any]) -> Iterator[None]:
        self.local.allocator = allocator
        try:
            yield
        finally:
            self.local.allocator = None

    def memory_use(self) -> MemoryUse:
        self.stream()
        return MemoryUse(self.pool.used_bytes(), self.pool.total_bytes())

    def release_memory(self) -> None:
        super().release_memory()
        self.stream()
        self.pool.free_all_blocks()

    def address(self, array: DeviceArray) -> int:
        return 0 if array.memory is None else array.memory.ptr + array.offset  # type: ignore[no-any-return]

    def adopt(self, array: np.ndarray) -> DeviceArray:
        """The device memory that `dlpack.consume` gave. Launchers tell alignment from the offset."""
        offset = array.ctypes.data % 256
        return self.array(_Foreign(array.ctypes.data - offset, array), offset, array.shape, array.strides, array.dtype)

    def pinned(self, size: int) -> Any:
        self.stream()
        return cuda.alloc_pinned_memory(size)

    def write(self, memory: Any, offset: int, data: np.ndarray) -> None:
        """By way of pinned memory, so that the host does not wait for the stream."""
        self.local.transfers += 1
        staging, stream = self.pinned(data.size), self.stream()
        np.frombuffer(staging, np.uint8, data.size)[:] = data
        cuda.runtime.memcpyAsync(
            memory.ptr + offset, staging.ptr, data.size, cuda.runtime.memcpyHostToDevice, stream.ptr
        )
        with self._uploading:
            while self._uploads and self._uploads[0][0].done:
                self._uploads.popleft()
            self._uploads.append((stream.record(), staging))

    def read(self, memory: Any, offset: int, out: np.ndarray) -> None:
        self.local.transfers += 1
        stream, direction = self.stream(), cuda.runtime.memcpyDeviceToHost
        cuda.runtime.memcpyAsync(out.ctypes.data, memory.ptr + offset, out.size, direction, stream.ptr)
        stream.synchronize()

    def copy_into(self, target: DeviceArray, source: DeviceArray) -> None:
        kernels.run_body(self, kernels.copy_body(target.itemsize), [source, target])

    def launch(self, launch: Launch, operands: Sequence[DeviceArray]) -> None:
        stream, function = self.stream(), self.functions.get(launch.source)
        if function is None:
            module = cuda.driver.moduleLoadData(compiler.compiled(launch.source, self.architecture))
            function = self.functions[launch.source] = cuda.driver.moduleGetFunction(module, "run")
        words = (ctypes.c_int64 * (len(operands) + len(launch.words)))(*map(self.address, operands), *launch.words)
        parameters = ctypes.c_void_p(ctypes.addressof(words))  # a list of one: the struct, which the driver copies
        grid, block = (launch.blocks, 1, 1), (THREADS, 1, 1)
        cuda.driver.launchKernel(function, *grid, *block, 0, stream.ptr, ctypes.addressof(parameters), 0)

    def capture(self, work: Callable[[], Any]) -> Any:
        """The CUDA graph of what `work` launches, none of which runs now."""
        self.stream()
        with self._capturing, self._capture_stream as stream:
            stream.begin_capture(cuda.runtime.streamCaptureModeRelaxed)
            try:
                work()
            finally:
                graph = stream.end_capture()
        return graph

    def kernel(self, node: Node) -> Launcher | None:
        name = node.primitive.name
        if node.primitive.communicates:
            return nccl.kernel(self, node)
        if name in dnn.CALLS:
            return self.dnn.kernel(node)
        if node.primitive is ops.matmul:
            return self.blas.matmul(node)
        if name in rows.KERNELS:
            return rows.kernel(self, node)
        return kernels.GENERATED[name](self, node) if name in kernels.GENERATED else None

    def has_kernel(self, node: Node) -> bool:
        return self.dnn.takes(node) if node.primitive.name in dnn.CALLS else is_expressible(node)

    def writes_in_place(self, node: Node) -> bool:
        return node.primitive is fused_map

    def expansion(self, node: Node) -> Graph | None:
        return passes.rewritten(node) or super().expansion(node)

    def optimize(self, graph: Graph) -> Graph:
        return fuse(super().optimize(graph), Target())

    def plain(self, graph: Graph) -> DevicePlan:
        """The launcher of a graph that has yet to be optimized, and is never replayed by itself."""
        return DevicePlan(self, self.optimize(graph))

    def plan(self, graph: Graph, arrays: Sequence[Any]) -> Launcher:
        plan = DevicePlan(self, graph)
        if any(node.primitive.communicates for node in graph.nodes):  # ranks agree on each call in Python
            return plan
        kinds = [step.kind for step in plan.steps]
        return Replay(self, plan) if kinds.count("kernel") >= _LEAST_REPLAYED and "detour" not in kinds else plan

    def planner(self, graph: Graph) -> Planner:
        return _Planner(self, graph)

    def launcher(self, primitive: Primitive, arrays: Sequence[Any], attrs: Attrs) -> Launcher:
        return self.plain(single_call(primitive, arrays, attrs))
