"""The procedures for `nonzero` and `unique`."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Type, Value, i64, type_of, u64
from oarlock.backends.cpu.kernels.lines import bits_of, set_bits
from oarlock.backends.cpu.launching import launch_now
from oarlock.core import memory
from oarlock.core.tensor import Tensor
from oarlock.ops.counting import groups_of
from oarlock.ops.sorting import top_indices

_CHUNK = 1 << 14  # elements whose results have their place worked out in advance


def _words(k: Builder, element: Type, chunk: Value) -> Iterator[tuple[Value, Value]]:
    """Loops over a chunk by 64 elements. Gives where they start, and a bit for each that is not zero."""
    x, stop = k.pointer("x", element), k.min((chunk + 1) * _CHUNK, k.integer("size"))
    with k.loop(chunk * _CHUNK, stop, 64) as start:
        word = k.variable(k.value(0, u64))
        for is_whole in k.branches(start + 64 <= stop):
            if is_whole:
                word.set(bits_of(x.load(start, lanes=64) != 0))
                continue
            with k.loop(start, stop) as at:
                word.set(word | (x[at] != 0).to(u64) << (at - start).to(u64))
        yield start, word.get()


@kernel
def count_nonzero(k: Builder, element: Type) -> None:
    with k.loop(*k.share(k.integer("chunks"))) as chunk:
        total = k.variable(0)
        for _, word in _words(k, element, chunk):
            total += k.intrinsic("ctpop", word).to(i64)
        k.pointer("bounds", i64)[chunk + 1] = total


@kernel
def list_nonzero(k: Builder, element: Type, rank: int) -> None:
    """The coordinates before the last are worked out once for each row."""
    dims, bounds, out = k.table("dims"), k.pointer("bounds", i64), k.pointer("out", i64)
    width = dims[rank - 1]
    with k.loop(*k.share(k.integer("chunks"))) as chunk:
        found, limit = k.variable(bounds[chunk]), bounds[chunk + 1]
        row_start, leading = k.variable(-width), [k.variable(0) for _ in range(rank - 1)]
        for start, word in _words(k, element, chunk):
            for bit in set_bits(word):
                with k.when(start + bit >= row_start + width):
                    rest = (start + bit) // width
                    row_start.set(rest * width)
                    for axis in reversed(range(rank - 1)):
                        rest, coordinate = divmod(rest, dims[axis]) if axis else (rest, rest)
                        leading[axis].set(coordinate)
                with k.when(found < limit):  # another thread may have written to `x` since it was counted
                    for axis, coordinate in enumerate([*leading, start + bit - row_start]):
                        out[found * rank + axis] = coordinate
                found += 1


def nonzero(x: np.ndarray) -> tuple[np.ndarray] | None:
    element, chunks = type_of(x.dtype), -(-x.size // _CHUNK)
    if element is None or not x.ndim:
        return None
    bounds = np.zeros(chunks + 1, np.int64)
    shared = {"x": np.ascontiguousarray(x), "size": x.size, "chunks": chunks, "bounds": bounds}
    launch_now(count_nonzero(element), x.nbytes // 16, chunks, **shared)
    out = memory.empty((int(np.cumsum(bounds, out=bounds)[-1]), x.ndim), np.int64)
    launch_now(list_nonzero(element, x.ndim), x.nbytes // 16 + 4 * out.size, chunks, dims=x.shape, out=out, **shared)
    return (out,)


def _bin(k: Builder, element: Type, at: Value) -> Value:
    return k.clamp(k.pointer("x", element)[at].to(i64) - k.integer("low"), 0, k.integer("bins") - 1)


@kernel
def tally(k: Builder, element: Type) -> None:
    """Each integer's count and first index. It goes backwards, so that the first is written last."""
    size = k.integer("size")
    with k.loop(size) as step:
        entry = k.pointer("table", i64) + 2 * _bin(k, element, size - 1 - step)
        entry[0], entry[1] = entry[0] + 1, size - 1 - step


@kernel
def look_up(k: Builder, element: Type) -> None:
    with k.loop(*k.share(k.integer("size"))) as at:
        k.pointer("out", i64)[at] = k.pointer("table", i64)[_bin(k, element, at)]


def _counted(x: np.ndarray, element: Type, low: int, bins: int) -> tuple[np.ndarray, ...]:
    table, inverse = np.zeros((bins, 2), np.int64), memory.empty(x.shape, np.int64)
    shared = {"x": np.ascontiguousarray(x), "size": x.size, "low": low, "bins": bins}
    launch_now(tally(element), 0, 1, table=table, **shared)
    occurs = table[:, 0] > 0
    launch_now(look_up(element), 2 * x.size, x.size, table=np.cumsum(occurs) - 1, out=inverse, **shared)
    present = np.flatnonzero(occurs)
    return table[present, 1], inverse, table[present, 0]


def unique(x: np.ndarray, *, axis: int, consecutive: bool) -> tuple[np.ndarray, ...] | None:
    """Integers from a range no longer than the vector are counted, and all else is sorted."""
    element = type_of(x.dtype)
    if element is None or consecutive or x.ndim != 1:
        return None
    if x.dtype.kind != "f" and (high := int(x.max())) < 2**63 and high - (low := int(x.min())) < x.size:
        return _counted(x, element, low, high - low + 1)
    order = top_indices.run((Tensor.wrap(x),), {"axis": 0, "count": x.size, "descending": False})
    return groups_of(x[:, None], order.array())
