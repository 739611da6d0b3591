"""What the kernels that work along contiguous rows share."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.values import Pointer, Value, f32

_CHAINS = 4  # independent totals, which hide the latency of adding
_LEAD = 512  # elements by which prefetching is ahead, at least
_PARTIAL_SUM = 1024  # vectors whose total is taken apart from the others', so that long rows lose no digits


def is_work(x: Buffer) -> bool:
    return x.dtype == np.float32 and x.size > 0


def prefetch_next_row(k: Builder, at: Value, *arrays: Pointer) -> None:
    """During a pass that works from the cache, keep memory busy with the row to come."""
    for array in arrays:
        array.prefetch(at + k.max(k.integer("columns"), _LEAD))


def fold_row(
    k: Builder,
    count: Value,
    terms: Callable[[Value, Value | None], Sequence[Value]],
    combine: Callable[[Value, Value], Value] = lambda a, b: a + b,
    neutral: float = 0.0,
    results: int = 1,
) -> list[Value]:
    """The sums (or other folds) over a row of the `results` vectors that `terms(index, mask)` gives."""
    totals = [k.variable(k.full(neutral, f32)) for _ in range(results)]
    step = _CHAINS * k.lanes
    whole = count & -step
    with k.loop(0, whole, _PARTIAL_SUM * k.lanes) as start:
        chains = [[k.variable(k.full(neutral, f32)) for _ in totals] for _ in range(_CHAINS)]
        with k.loop(start, k.min(start + _PARTIAL_SUM * k.lanes, whole), step) as index:
            for number, chain in enumerate(chains):
                for total, term in zip(chain, terms(index + number * k.lanes, None)):
                    total.set(combine(total, term))
        for total, (a, b, c, d) in zip(totals, zip(*chains)):
            total.set(combine(total, combine(combine(a, b), combine(c, d))))
    for index, mask in k.vectors(whole, count):
        for total, term in zip(totals, terms(index, mask)):
            total.set(combine(total, term if mask is None else k.select(mask, term, neutral)))
    return [k.reduce(total.get(), combine) for total in totals]


def lane_sums(k: Builder, vectors: Sequence[Value]) -> Value:
    """A vector with the sum of each one's lanes. Their count is a power of two, and at most that of the lanes."""
    count, lanes = len(vectors), vectors[0].type.lanes
    even, odd = (range(first, 2 * lanes, 2) for first in (0, 1))
    for _ in range(lanes.bit_length() - 1):
        pairs = zip(vectors[::2], vectors[1::2] or vectors)
        vectors = [k.shuffle(a, b, even) + k.shuffle(a, b, odd) for a, b in pairs]
    return k.shuffle(vectors[0], None, range(count))
