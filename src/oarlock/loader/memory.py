"""Shared memory for batches: the parent lends a segment with each request, and the worker fills it."""

from __future__ import annotations

import math
import mmap
import os
import weakref
from typing import Any, NamedTuple

import numpy as np

from oarlock import system
from oarlock.core.tensor import Tensor
from oarlock.formats.checkpoint_arrays import as_tensor
from oarlock.loader import forks
from oarlock.loader.collate import map_arrays

# Smaller arrays travel in the message, so keeping a batch's labels doesn't hold on to its images.
SMALLEST_SHARED = 32 << 10
# A segment costs two descriptors. Beyond these counts, batches are copied instead of viewed or travel in the message.
MOST_VIEWED = 16
MOST_SEGMENTS = 160
ALIGNMENT = 64


class Placed(NamedTuple):
    """Stands in a message for an array that lies in the request's segment."""

    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype

    def view(self, memory: np.ndarray) -> np.ndarray:
        size = math.prod(self.shape) * self.dtype.itemsize
        return memory[self.offset : self.offset + size].view(self.dtype).reshape(self.shape)


class Segment:
    """One batch's shared memory, as the parent sees it."""

    def __init__(self, slot: int) -> None:
        self.slot = slot  # its place in the pool, which a later segment can take
        self.shared = system.SharedMemory(f"oarlock-batch-{os.urandom(16).hex()}")
        self.mapping: mmap.mmap | None = None
        self.lent = False
        self.views: weakref.ref[np.ndarray] | None = None
        self.forks_when_viewed = 0

    @property
    def viewed(self) -> bool:
        return self.views is not None and self.views() is not None

    def view(self) -> np.ndarray:
        """Return all its bytes. Every view of that array keeps it alive, and the segment out of use."""
        if self.mapping is None or len(self.mapping) < self.shared.size:
            self.mapping = self.shared.map()
        memory = np.frombuffer(self.mapping, np.uint8)
        self.views, self.forks_when_viewed = weakref.ref(memory), forks.count
        return memory


class Pool:
    """The segments of one set of workers. It outlives them, since new pages cost several times what a copy does."""

    def __init__(self) -> None:
        self.segments: dict[int, Segment] = {}
        forks.private(self)

    def lend(self) -> Segment | None:
        """Return a segment that nothing uses, if one can be had."""
        self.note_released()
        segment = next((s for s in self.segments.values() if not s.lent and s.views is None), None)
        if segment is None and len(self.segments) < MOST_SEGMENTS:
            slot = min(set(range(MOST_SEGMENTS)) - set(self.segments))
            segment = self.segments[slot] = Segment(slot)
        if segment is not None:
            segment.lent = True
        return segment

    def note_released(self) -> None:
        for segment in list(self.segments.values()):
            if segment.views is not None and not segment.viewed:
                segment.views = None
                if segment.forks_when_viewed != forks.count:  # a child may still hold the batch
                    self._drop(segment)

    def unpack(self, batch: Any, segment: Segment | None) -> Any:
        """Turn the arrays of a received batch into tensors, and take its segment back."""
        memory, copy = None, False

        def tensor(leaf: Placed | np.ndarray) -> np.ndarray | Tensor:
            nonlocal memory, copy
            if not isinstance(leaf, Placed):
                return as_tensor(leaf)
            if memory is None:
                assert segment is not None
                copy = sum(other.viewed for other in self.segments.values()) >= MOST_VIEWED
                memory = segment.view()
            return as_tensor(leaf.view(memory).copy() if copy else leaf.view(memory))

        batch = map_arrays(batch, tensor, (Placed, np.ndarray))
        if segment is not None:
            segment.lent = False
        return batch

    def rest(self, budget: int) -> None:
        """With no worker left, keep segments for the next epoch, up to `budget` bytes."""
        for segment in list(self.segments.values()):
            segment.lent = False
            budget -= segment.shared.size
            if budget < 0:
                self._drop(segment)
        self.note_released()

    def _drop(self, segment: Segment) -> None:
        del self.segments[segment.slot]
        segment.shared.close()  # the views of a kept batch hold the mapping

    def close(self) -> None:
        for segment in list(self.segments.values()):
            self._drop(segment)

    __del__ = close


class Canvas:
    """A segment as a worker sees it."""

    def __init__(self, shared: system.SharedMemory) -> None:
        self.shared = shared
        self.mapping: mmap.mmap | None = None
        self.mappings: set[mmap.mmap] = set()  # keeps the addresses below from being given to other arrays
        self.used = self.paged_in = 0
        self.offsets: dict[int, int] = {}  # of the arrays allocated since `clear`, by their address

    def allocate(self, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
        """Like `np.empty`, in the segment if the array is worth it and the system has room."""
        size = math.prod(shape) * dtype.itemsize
        if size < SMALLEST_SHARED or dtype.hasobject:
            return np.empty(shape, dtype)
        start = -(-self.used // ALIGNMENT) * ALIGNMENT
        try:
            mapping = self._reach(start + size)
        except OSError:
            return np.empty(shape, dtype)
        self.used = start + size
        array = Placed(start, shape, dtype).view(np.frombuffer(mapping, np.uint8))
        self.offsets[array.ctypes.data] = start
        self.mappings.add(mapping)
        return array

    def _reach(self, end: int) -> mmap.mmap:
        if self.mapping is None or len(self.mapping) < end:
            if self.shared.size < end:
                self.shared.grow(end + end // 8)  # pages cost nothing until they are touched
            # Earlier arrays keep the earlier mapping, which shows the same pages.
            self.mapping, self.paged_in = self.shared.map(), self.used
        if self.paged_in < end:
            system.map_pages_now(self.mapping, self.paged_in, end)
            self.paged_in = end
        return self.mapping

    def place(self, array: np.ndarray) -> Placed | np.ndarray:
        """Return where `array` lies in the segment, copying it there if need be, or an array for the message."""
        if array.nbytes < SMALLEST_SHARED:
            return array
        if array.ctypes.data not in self.offsets:
            original, array = array, self.allocate(array.shape, array.dtype)
            array[...] = original
        offset = self.offsets.get(array.ctypes.data)
        return array if offset is None else Placed(offset, array.shape, array.dtype)

    def clear(self) -> None:
        self.used = 0
        self.offsets.clear()
        self.mappings.clear()
