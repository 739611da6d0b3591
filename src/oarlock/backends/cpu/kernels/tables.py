"""The tables that window and resize kernels read. NumPy works one out for each new size, so they must be quick.

Each function gives a table and its form: what the kernel that reads it may assume. A stored template imports this
module, so it imports no kernel.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock.backends.cpu.kernels.reaches import Axis, across, listed, reach, runs, sources_and_taps, with_width
from oarlock.ops.resize import axis_taps, transposed_taps

MOST_UNROLLED = 4
# A form is a count of sources to unroll, or one of these. A run is consecutive sources with one weight.
LISTED, RUN = 0, -1


def reach_table(axes: tuple[Axis, ...], transposed: bool) -> tuple[np.ndarray, None]:
    return with_width(sources_and_taps(axes, transposed)), None


def _weighted_table(sources: np.ndarray, valid: np.ndarray | None, weights: Any) -> tuple[np.ndarray, int]:
    entries = listed(valid, sources, np.asarray(weights, np.float32).view(np.int32))
    count = entries.shape[1] // 2
    is_unrolled = count <= MOST_UNROLLED and (valid is None or entries[:, 0].min() == count)
    return with_width(entries), count if is_unrolled else LISTED


def _is_run(axes: tuple[Axis, ...]) -> bool:
    """Whether this is a long window along one axis, whose sources would make a vast list."""
    return len(axes) == 1 and axes[0].window > MOST_UNROLLED and axes[0].dilation == 1


def _run_entries(axis: Axis, transposed: bool, weight: float) -> np.ndarray:
    counts, firsts = runs(axis, transposed)
    return np.stack([counts, firsts, np.full(len(counts), np.float32(weight).view(np.int32))], 1)


def sum_table(axes: tuple[Axis, ...], transposed: bool, scale: float) -> tuple[np.ndarray, int]:
    if _is_run(axes):
        return with_width(_run_entries(axes[0], transposed, scale)), RUN
    return _weighted_table(*reach(axes, transposed), scale)


def max_table(axes: tuple[Axis, ...]) -> tuple[np.ndarray, int | None]:
    """Repeating a source changes no maximum, so a window at the border is unrolled like any other.

    No form serves a window that sees only padding.
    """
    entries = _run_entries(axes[0], False, 1) if _is_run(axes) else sources_and_taps(axes)
    form = RUN if _is_run(axes) else count if (count := entries.shape[1] // 2) <= MOST_UNROLLED else LISTED
    return with_width(entries), form if entries[:, 0].all() else None


def resize_table(
    axes: tuple[tuple[int, int, float | None], ...], rank: int, settings: tuple[tuple[str, Any], ...], transposed: bool
) -> tuple[np.ndarray, int]:
    """For some of an image's `rank` axes together. Each is its old length, its new length and its factor."""
    sources, weights = np.zeros((1, 1), np.int64), np.ones((1, 1))
    for number, (length, count, factor) in enumerate(axes):
        index, shares = axis_taps(length, count, factor, rank, **dict(settings))
        if transposed:
            (index, shares), length = transposed_taps((index, shares), length), count
        if len(index) > 1 and (used := shares.any(1)).any():
            index, shares = index[used], shares[used]
        sources = across(np.add, sources * length, index.T) if number else index.T
        weights = across(np.multiply, weights, shares.T) if number else shares.T
    return _weighted_table(sources, None, weights)
