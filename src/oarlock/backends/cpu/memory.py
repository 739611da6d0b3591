"""Memory for results. Blocks are reused, so that a steady training step causes no page faults."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from math import prod
from typing import Any

import numpy as np

from oarlock import system
from oarlock.backends import cpu

ALIGNMENT = 64
_SMALLEST_POOLED = 8 << 10  # below this the C library's own free lists do as well, and sooner
_LARGEST_POOLED = 512 << 20
_SPARE_BYTES = 64 << 20
# NumPy asks for huge pages for arrays of 4 MiB and more, so smaller blocks are cut from such a slab.
_HUGE_PAGE = 2 << 20
_SLAB_BYTES = 8 << 20
_slabs: list[np.ndarray] = []  # what is left of the latest

guard_side: str | None = None  # see `guard_pages`


class _Lease(weakref.ref):  # type: ignore[type-arg]
    """Watches an array. NumPy's views keep it alive, since its base is not itself an array."""

    __slots__ = ("block", "shelf")
    block: Any
    shelf: _Shelf


class _Shelf:
    """The blocks of one size."""

    def __init__(self, nbytes: int) -> None:
        self.nbytes = nbytes
        self.free: list[Any] = []
        self.leases: dict[int, _Lease] = {}
        self.last_used = 0

    def take(self, dims: tuple[int, ...], dtype: np.dtype, strides: tuple[int, ...] | None) -> np.ndarray:
        try:
            block = self.free.pop()
        except IndexError:
            _make_room(self.nbytes)
            block = (ctypes.c_char * self.nbytes).from_buffer(aligned_bytes(self.nbytes).data)
        array = np.ndarray(dims, dtype, block, 0, strides)
        lease = _Lease(array, _give_back)
        lease.block, lease.shelf = block, self
        self.leases[id(lease)] = lease
        self.last_used = _misses
        return array


def _give_back(lease: _Lease) -> None:
    del lease.shelf.leases[id(lease)]
    lease.shelf.free.append(lease.block)


_shelves: dict[int, _Shelf] = {}
_misses = 0
_peak_bytes = 0


def _make_room(nbytes: int) -> None:
    """Before the pool grows, drop the longest-unused blocks: it stays within twice the most that was in use."""
    global _misses, _peak_bytes
    _misses += 1
    used, spare = usage()
    _peak_bytes = max(_peak_bytes, used + nbytes)
    excess = used + spare + nbytes - 2 * _peak_bytes - _SPARE_BYTES
    for shelf in sorted(_shelves.values(), key=lambda shelf: shelf.last_used) if excess > 0 else ():
        count = min(len(shelf.free), max(0, -(-excess // shelf.nbytes)))
        del shelf.free[:count]
        excess -= count * shelf.nbytes


def usage() -> tuple[int, int]:
    """Bytes of pooled memory that arrays use, and bytes kept for reuse."""
    shelves = list(_shelves.values())
    return sum(len(s.leases) * s.nbytes for s in shelves), sum(len(s.free) * s.nbytes for s in shelves)


def release_unused() -> None:
    """Return the blocks kept for reuse to the system."""
    global _peak_bytes
    _peak_bytes = 0
    _slabs.clear()
    for shelf in list(_shelves.values()):
        shelf.free.clear()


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
        rest = _allocate(_SLAB_BYTES, _HUGE_PAGE)
    _slabs.append(rest[-(-nbytes // ALIGNMENT) * ALIGNMENT :])
    return rest[:nbytes]


def _allocate(nbytes: int, alignment: int) -> np.ndarray:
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
    step = 1 << (nbytes.bit_length() - 4)  # eight sizes to each doubling
    size = -(-nbytes // step) * step
    shelf = _shelves.get(size) or _shelves.setdefault(size, _Shelf(size))
    return partial(shelf.take, dims, dtype, strides)


def empty(dims: tuple[int, ...], dtype: Any, strides: tuple[int, ...] | None = None) -> np.ndarray:
    """An uninitialised dense array from the pool."""
    return allocator(dims, np.dtype(dtype), strides)()


@contextmanager
def guard_pages(side: str = "end") -> Iterator[None]:
    """For tests: plans put the "start" or "end" of every buffer against a page that faults when touched."""
    global guard_side
    previous, guard_side = guard_side, side
    cpu.settings_changed()
    try:
        yield
    finally:
        guard_side = previous
        cpu.settings_changed()
