"""The host's memory for results and temporaries.

Blocks are reused, so that a steady training step causes no page faults. What has gone unused for a few seconds returns
to the system, beyond a small reserve.
"""

from __future__ import annotations

import contextlib
import ctypes
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from functools import partial
from math import prod
from typing import Any

import numpy as np

from oarlock import system
from oarlock.core import settings

ALIGNMENT = 64
_SMALLEST_POOLED = 8 << 10  # below this the C library's own free lists do as well, and sooner
_LARGEST_POOLED = 512 << 20
_SIZES_PER_DOUBLING = 8
_SPARE_BYTES = 64 << 20
_SWEEP_SECONDS = 2
# NumPy asks for huge pages for arrays of 4 MiB and more, so smaller blocks are cut from such a slab.
_HUGE_PAGE = 2 << 20
_SLAB_BYTES = 8 << 20
_slabs: list[np.ndarray] = []  # what is left of the latest

guard_side: str | None = None  # see `guard_pages`


class _Lease(weakref.ref):  # type: ignore[type-arg]
    """A weak reference that frees an array's block. Views keep the array alive, since its base is no array."""

    __slots__ = ("block", "size_class")
    block: Any
    size_class: _SizeClass


def _class_size(nbytes: int) -> int:
    step = (1 << nbytes.bit_length()) // (2 * _SIZES_PER_DOUBLING)
    return -(-nbytes // step) * step


class _SizeClass:
    """The blocks of one size."""

    def __init__(self, nbytes: int) -> None:
        self.nbytes = nbytes
        self.free: list[Any] = []
        self.larger = [nbytes]  # the sizes up to twice this one, whose blocks may serve too
        for _ in range(_SIZES_PER_DOUBLING):
            self.larger.append(_class_size(self.larger[-1] + 1))
        del self.larger[0]
        self.leases: dict[int, _Lease] = {}
        self.last_used = 0
        self.idle = 0  # the free blocks that nobody has taken since the last sweep

    def take(self, dims: tuple[int, ...], dtype: np.dtype, strides: tuple[int, ...] | None) -> np.ndarray:
        try:
            block = self.free.pop()
        except IndexError:
            for size in self.larger if _has_many_spares else ():
                if (other := _size_classes.get(size)) is not None and other.free:
                    return other.take(dims, dtype, strides)
            _make_room(self.nbytes)
            block = (ctypes.c_char * self.nbytes).from_buffer(aligned_bytes(self.nbytes).data)
        array = np.ndarray(dims, dtype, block, 0, strides)
        lease = _Lease(array, _give_back)
        lease.block, lease.size_class = block, self
        self.leases[id(lease)] = lease
        self.last_used = _misses
        if self.idle:
            self.idle = min(self.idle, len(self.free))
        return array

    def drop(self, count: int, excess: int) -> int:
        """Frees at most `count` blocks, until `excess` bytes are gone. Returns what is left of the excess."""
        count = min(count, len(self.free), max(0, -(-excess // self.nbytes)))
        del self.free[:count]
        return excess - count * self.nbytes


def _give_back(lease: _Lease) -> None:
    del lease.size_class.leases[id(lease)]
    lease.size_class.free.append(lease.block)


_size_classes: dict[int, _SizeClass] = {}
_misses = 0
_peak_bytes = 0
_has_many_spares = False  # as when shapes keep changing; a larger block is then better than new pages


def _longest_unused() -> list[_SizeClass]:
    return sorted(_size_classes.copy().values(), key=lambda size_class: size_class.last_used)


def _make_room(nbytes: int) -> None:
    """Before the pool grows, drop the longest-unused blocks: it stays within twice the most that was in use."""
    global _has_many_spares, _misses, _peak_bytes
    _misses += 1
    used, spare = usage()
    _peak_bytes = max(_peak_bytes, used + nbytes)
    _has_many_spares = used + spare > _peak_bytes + _peak_bytes // 4
    excess = used + spare + nbytes - 2 * _peak_bytes - _SPARE_BYTES
    for size_class in _longest_unused() if excess > 0 else ():
        excess = size_class.drop(len(size_class.free), excess)
    if used + spare + nbytes > _SPARE_BYTES:
        _sweep_soon()


def usage() -> tuple[int, int]:
    """Bytes of pooled memory that arrays use, and bytes kept for reuse."""
    classes = list(_size_classes.values())
    return sum(len(c.leases) * c.nbytes for c in classes), sum(len(c.free) * c.nbytes for c in classes)


class Arena:
    """The memory for a plan's temporaries. Plans take turns in one, which so stays in the processor's caches."""

    __slots__ = ("__weakref__", "array", "is_needed", "nbytes")

    def __init__(self, nbytes: int) -> None:
        self.array, self.nbytes = aligned_bytes(nbytes), nbytes
        self.is_needed = True  # since the last sweep, a plan has used more than half of it
        if nbytes > _SPARE_BYTES:
            _large_arenas.add(self)
            _sweep_soon()


free_arenas: list[Arena] = []  # one for each plan that has run at the same time as others
_large_arenas: weakref.WeakSet[Arena] = weakref.WeakSet()


def take_arena(nbytes: int) -> Arena:
    """An arena of at least that size, which the caller appends to `free_arenas` when it has done."""
    try:
        arena = free_arenas.pop()
    except IndexError:
        pass
    else:
        if arena.nbytes >= nbytes:
            arena.is_needed |= 2 * nbytes > arena.nbytes
            return arena
        del arena
    return Arena(nbytes + nbytes // 8)


_sweeper: threading.Thread | None = None


def _sweep_soon() -> None:
    global _sweeper
    if _sweeper is None or not _sweeper.is_alive():  # a forked child has lost its parent's
        _sweeper = threading.Thread(target=_keep_sweeping, name="oarlock memory", daemon=True)
        with contextlib.suppress(RuntimeError):  # the interpreter is exiting
            _sweeper.start()


def _keep_sweeping() -> None:
    """Runs for as long as much memory is held."""
    while True:
        time.sleep(_SWEEP_SECONDS)
        sweep()
        if sum(usage()) <= _SPARE_BYTES and not _large_arenas:
            return


def sweep() -> None:
    """Frees the large arenas and the spare blocks that have gone unused since the last sweep."""
    global _peak_bytes
    for arena in list(free_arenas):
        if arena.nbytes > _SPARE_BYTES and not arena.is_needed:
            with contextlib.suppress(ValueError):  # a plan has just taken it
                free_arenas.remove(arena)
        arena.is_needed = False
    excess = usage()[1] - _SPARE_BYTES
    for size_class in _longest_unused():
        excess = size_class.drop(size_class.idle, excess)
        size_class.idle = len(size_class.free)
    _peak_bytes = min(_peak_bytes, sum(usage()))


def release_unused() -> None:
    """Return all that is kept for reuse to the system."""
    global _peak_bytes
    _peak_bytes = 0
    _slabs.clear()
    free_arenas.clear()
    for size_class in list(_size_classes.values()):
        size_class.free.clear()


def aligned_bytes(nbytes: int) -> np.ndarray:
    """Uninitialised bytes outside the pool, starting on a cache line."""
    if guard_side:
        raw = np.frombuffer(system.guarded_bytes(nbytes, at_end=guard_side == "end"), np.uint8)
        raw[:] = 0xFF  # NaN, so that reading what was never written shows
        return raw
    if nbytes < _SMALLEST_POOLED:
        return _allocate(nbytes, ALIGNMENT)
    if nbytes >= _SLAB_BYTES // 2:
        return _allocate(nbytes, _HUGE_PAGE)
    try:
        rest = _slabs.pop()
    except IndexError:
        rest = None
    if rest is None or len(rest) < nbytes:
        sizes = range(_SLAB_BYTES, 2 * _SLAB_BYTES, _HUGE_PAGE)  # what blocks of this size leave over is resident too
        rest = _allocate(min(sizes, key=lambda size: size % nbytes // (size // 64)), _HUGE_PAGE)
    _slabs.append(rest[-(-nbytes // ALIGNMENT) * ALIGNMENT :])
    return rest[:nbytes]


def aligned_zeros(dims: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Zeros outside the pool. They start on a cache line, so that a table's short rows do not straddle two."""
    nbytes = prod(dims) * dtype.itemsize
    raw = np.zeros(nbytes + ALIGNMENT, np.uint8)
    return np.ndarray(dims, dtype, raw.data, -raw.ctypes.data % ALIGNMENT)


def _allocate(nbytes: int, alignment: int) -> np.ndarray:
    try:
        raw = np.empty(nbytes + alignment, np.uint8)
    except MemoryError:
        release_unused()
        raw = np.empty(nbytes + alignment, np.uint8)
    start = -raw.ctypes.data % alignment
    return raw[start : start + nbytes]


def allocator(
    dims: tuple[int, ...], dtype: np.dtype, strides: tuple[int, ...] | None = None
) -> Callable[[], np.ndarray]:
    """A quick function that returns a new uninitialised dense array on each call. `strides` are in bytes."""
    nbytes = prod(dims) * dtype.itemsize
    if not nbytes:
        return partial(np.empty, dims, dtype)
    if guard_side or nbytes > _LARGEST_POOLED:
        return lambda: np.ndarray(dims, dtype, aligned_bytes(nbytes), 0, strides)
    if nbytes < _SMALLEST_POOLED:
        return partial(np.ndarray, dims, dtype, None, 0, strides)  # type: ignore[arg-type]
    size = _class_size(nbytes)
    size_class = _size_classes.get(size) or _size_classes.setdefault(size, _SizeClass(size))
    return partial(size_class.take, dims, dtype, strides)


def empty(dims: tuple[int, ...], dtype: Any, strides: tuple[int, ...] | None = None) -> np.ndarray:
    """An uninitialised dense array from the pool."""
    return allocator(dims, np.dtype(dtype), strides)()


@contextlib.contextmanager
def guard_pages(side: str = "end") -> Iterator[None]:
    """For tests: plans put the "start" or "end" of every buffer against a page that faults when touched."""
    global guard_side
    previous, guard_side = guard_side, side
    settings.changed()
    try:
        yield
    finally:
        guard_side = previous
        settings.changed()
