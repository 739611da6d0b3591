"""Replays a plan's launches as one CUDA graph.

A graph has its addresses built in. Outputs are allocated before each run, as ever, and a graph is kept for each set of
input and output addresses that comes twice; in a training loop the memory pool soon repeats itself. What lies between
is in memory that the plan keeps.
"""

from __future__ import annotations

import itertools
import threading
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from oarlock.backends import device_plan
from oarlock.core.arrays import DeviceArray

if TYPE_CHECKING:
    from oarlock.backends.cuda.backend import CudaBackend

_MAX_GRAPHS = 8
_MAX_SEEN = 64


class _Lease:
    """A block of a plan's own memory, which may be used again once this is dropped."""

    def __init__(self, block: Any, free: list[Any]) -> None:
        self.ptr, self.block, self.free = block.ptr, block, free

    def __del__(self) -> None:
        self.free.append(self.block)


class Replay:
    reports_steps = True

    def __init__(self, gpu: CudaBackend, plan: device_plan.DevicePlan) -> None:
        self.gpu, self.plan, self.lock = gpu, plan, threading.Lock()
        self.runs, self.can_capture = 0, True
        self.layout: list[Any] = []  # of the inputs of the run that was studied
        self.sizes: dict[int, int] = {}  # of the allocations that end up as outputs, by their number in a run
        self.outputs: list[Any] = []  # for each, the number of its allocation and its layout
        self.numbers: dict[int, int] = {}  # the addresses of 0-d inputs
        self.slots: dict[int, DeviceArray] = {}  # for those that keep moving, such as random keys
        self.scratch: dict[int, list[Any]] = defaultdict(list)
        self.seen: set[Any] = set()
        self.graphs: dict[Any, Any] = {}

    def __call__(self, *arrays: DeviceArray) -> Sequence[Any]:
        if not self.can_capture or device_plan.observers or self.gpu.stream().ptr:  # scratch is for one stream
            return self.plan(*arrays)
        with self.lock:
            self.runs += 1
            if self.runs == 1:  # it compiles, and allocates things that last
                return self.plan(*arrays)
            layout = [(array.offset % 16, array.strides) for array in arrays]
            if not self.outputs:
                self.layout = layout
                return self._study(arrays)
            return self._replay(self._steadied(arrays)) if layout == self.layout else self.plan(*arrays)

    def _study(self, arrays: Sequence[DeviceArray]) -> Sequence[Any]:
        gpu, made, counter = self.gpu, {}, itertools.count()

        def noting(size: int) -> Any:
            memory = gpu.from_pool(size)
            made[id(memory)] = next(counter), size
            return memory

        transfers = gpu.local.transfers
        with gpu.allocating(noting):
            results = self.plan(*arrays)
        fresh = [out for at, out in enumerate(results) if at not in self.plan.writes]
        self.can_capture = gpu.local.transfers == transfers and all(id(out.memory) in made for out in fresh)
        if self.can_capture:
            self.sizes = dict(made[id(out.memory)] for out in fresh)
            self.outputs = [
                None if at in self.plan.writes else (made[id(x.memory)][0], x.offset, x.shape, x.strides, x.dtype)
                for at, x in enumerate(results)
            ]
            written = set(self.plan.writes.values())
            self.numbers = {at: gpu.address(x) for at, x in enumerate(arrays) if not x.shape and at not in written}
        return results

    def _steadied(self, arrays: Sequence[DeviceArray]) -> list[DeviceArray]:
        steady = list(arrays)
        for at, address in self.numbers.items():
            if at not in self.slots and self.gpu.address(arrays[at]) != address:
                self.slots[at] = self.gpu.empty((), arrays[at].dtype)
            if at in self.slots:
                self.gpu.copy_into(self.slots[at], arrays[at])
                steady[at] = self.slots[at]
        return steady

    def _replay(self, arrays: list[DeviceArray]) -> Sequence[Any]:
        gpu = self.gpu
        blocks = {number: gpu.new_memory(size) for number, size in self.sizes.items()}
        key = (*map(gpu.address, arrays), *[block.ptr for block in blocks.values()])
        if key not in self.graphs:
            if key not in self.seen or len(self.graphs) >= _MAX_GRAPHS:
                self.seen = self.seen | {key} if len(self.seen) < _MAX_SEEN else {key}
                return self._run_into(blocks, arrays, gpu.from_pool)
            self.graphs[key] = gpu.capture(lambda: self._run_into(blocks, arrays, self._lease))
        self.graphs[key].launch(gpu.stream())
        return [
            arrays[self.plan.writes[at]] if out is None else gpu.array(blocks[out[0]], *out[1:])
            for at, out in enumerate(self.outputs)
        ]

    def _lease(self, size: int) -> _Lease:
        free = self.scratch[size]
        return _Lease(free.pop() if free else self.gpu.from_pool(size), free)

    def _run_into(self, blocks: dict[int, Any], arrays: Sequence[DeviceArray], otherwise: Any) -> Sequence[Any]:
        number = 0

        def allocate(size: int) -> Any:
            nonlocal number
            memory = blocks[number] if number in blocks else otherwise(size)
            number += 1  # only now, since an allocation that fails is tried again
            return memory

        with self.gpu.allocating(allocate):
            return self.plan(*arrays)
