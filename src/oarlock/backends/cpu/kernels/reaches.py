"""Which inputs each output of a sliding window reaches, as tables that spare kernels all borders and ranks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oarlock.backends.cpu.buffers import Dims
from oarlock.backends.cpu.codegen.values import Pointer, Value
from oarlock.core.symbolic.integers import Integer


class Axis(NamedTuple):
    """A window that takes `places` places along `length` elements, starting `before` the first."""

    length: int
    places: int
    window: int
    stride: int
    before: int
    dilation: int


def axes_of(
    size: Dims, places: Dims, window: Dims, strides: Dims, pads: Sequence[Dims], dilations: Dims
) -> tuple[Axis, ...]:
    return tuple(map(Axis, size, places, window, strides, [before for before, _ in pads], dilations))


class Reach(NamedTuple):
    """Arrays with a row for each output and a column for each tap. Taps that are not `valid` lie in the padding."""

    sources: np.ndarray
    valid: np.ndarray


def across(combine: np.ufunc, outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """The array of outputs and taps for two axes together, from that of each."""
    return combine(outer[:, None, :, None], inner[:, None]).reshape(len(outer) * len(inner), -1)


def reach(axes: Sequence[Axis], transposed: bool = False) -> Reach:
    """For several axes, with their outputs, taps and sources each counted in row-major order."""
    sources, valid = np.zeros((1, 1), np.int64), np.ones((1, 1), bool)
    for number, axis in enumerate(axes):
        offsets = np.arange(-axis.before, axis.window * axis.dilation - axis.before, axis.dilation, dtype=np.int64)
        count = axis.places if transposed else axis.length
        if transposed:
            own, rest = np.divmod(np.arange(axis.length)[:, None] - offsets, axis.stride)
            inside = (rest == 0) & (own.view(np.uint64) < count)
        else:
            own = np.arange(0, axis.places * axis.stride, axis.stride)[:, None] + offsets
            inside = own.view(np.uint64) < count
        sources = across(np.add, sources * count, own) if number else own
        valid = across(np.logical_and, valid, inside) if number else inside
    return Reach(sources, valid)


def listed(valid: np.ndarray | None, *fields: np.ndarray) -> np.ndarray:
    """A row for each output: the count of valid taps, then the fields of each. The last is repeated to fill the row.

    The other fields broadcast to the first. Without `valid`, all taps are.
    """
    rows, taps = fields[0].shape
    entries = np.empty((rows, 1 + taps * len(fields)), np.int64)
    entries[:, 0] = counts = taps if valid is None else valid.sum(1)
    for number, field in enumerate(fields, 1):
        entries[:, number :: len(fields)] = field
    if valid is None:
        return entries
    (cut,) = (counts < taps).nonzero()  # the rows at the borders
    slots = np.minimum(np.arange(taps), np.maximum(counts[cut, None] - 1, 0))
    chosen = (~valid[cut]).argsort(axis=1, kind="stable")[np.arange(len(cut))[:, None], slots]
    by_tap = entries[:, 1:].reshape(rows, taps, len(fields))
    entries[cut, 1:] = by_tap[cut[:, None], chosen].reshape(len(cut), taps * len(fields))
    return entries[:, : 1 + max(counts.max(), 1) * len(fields)]


def with_width(entries: np.ndarray) -> np.ndarray:
    """A table as kernels read it: the length of its rows, and then the rows."""
    return np.concatenate([entries.shape[1:], entries.ravel()], dtype=np.int64)


def table_row(table: Pointer, number: Value) -> Pointer:
    return table + (1 + number * table[0])


def sources_and_taps(axes: tuple[Axis, ...], transposed: bool = False) -> np.ndarray:
    sources, valid = reach(axes, transposed)
    return listed(valid, sources, np.arange(valid.shape[1]))


def runs(axis: Axis, transposed: bool) -> tuple[np.ndarray, np.ndarray]:
    """For a window with no gaps: each output's count of sources, which are consecutive, and the first of them."""
    if transposed:
        padded = np.arange(axis.length) + axis.before
        first, end, count = (padded - axis.window) // axis.stride + 1, padded // axis.stride + 1, axis.places
    else:
        first = np.arange(axis.places) * axis.stride - axis.before
        end, count = first + axis.window, axis.length
    first = first.clip(0, count)
    return end.clip(0, count) - first, first


def channel_lanes(lanes: int, channels: Integer) -> int:
    """The widest vector within the channels. The last one of a pixel overlaps the one before, so none needs a mask."""
    return next(width for width in (16, 8, 4, 2, 1) if width <= lanes and channels >= width)
