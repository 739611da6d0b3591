"""Samples as columns: for each slot, one array of all its values, and the offsets at which each sample's begin."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np


class Column(NamedTuple):
    """`values` has a row for each sample; or, for a slot of any length, it is flat, and there are `offsets`."""

    values: np.ndarray
    offsets: np.ndarray | None = None

    def take(self, index: np.ndarray) -> Column:
        if self.offsets is None:
            return Column(self.values.take(index, 0))
        starts = self.offsets[index]
        counts = self.offsets[index + 1] - starts
        return Column(self.values[spans(starts, counts)], offsets_of(counts))


def offsets_of(counts: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(counts)], dtype=np.int64)


def spans(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The integers of each `range(start, start + count)`, end to end."""
    offsets = offsets_of(counts)
    return np.repeat(starts - offsets[:-1], counts) + np.arange(offsets[-1])


class Samples:
    """Some of the columns' samples, in any `order`. Indexing and shuffling move no values."""

    def __init__(self, columns: Sequence[Column], order: np.ndarray) -> None:
        self._columns, self._order = columns, order

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, index: slice | np.ndarray) -> Samples:
        return Samples(self._columns, self._order[index])

    def __reduce__(self) -> tuple[object, ...]:
        """Only the chosen samples travel to another rank."""
        return Samples, (list(self.columns()), np.arange(len(self)))

    def columns(self) -> Iterator[Column]:
        """New columns, of these samples alone."""
        return (column.take(self._order) for column in self._columns)


def joined(parts: Iterable[Samples]) -> Samples:
    """The parts end to end. Each column grows in place, so that the samples are never held twice."""
    count = 0
    models: list[Column] = []
    grown: list[tuple[bytearray, bytearray]] = []  # values and offsets
    for part in filter(len, parts):
        count, models = count + len(part), list(part.columns())
        grown = grown or [(bytearray(), bytearray(8)) for _ in models]
        for column, (values, offsets) in zip(models, grown):
            if column.offsets is not None:
                offsets.extend((column.offsets[1:] + len(values) // column.values.itemsize).tobytes())
            values.extend(column.values.tobytes())
    columns = [
        Column(
            np.frombuffer(values, model.values.dtype).reshape(-1, *model.values.shape[1:]),
            None if model.offsets is None else np.frombuffer(offsets, np.int64),
        )
        for model, (values, offsets) in zip(models, grown)
    ]
    return Samples(columns, np.arange(count))


def in_batches(parts: Iterable[Samples], size: int) -> Iterator[Samples]:
    """The parts' samples, `size` at a time, and then the rest."""
    waiting: list[Samples] = []
    for part in parts:
        waiting.append(part)
        if sum(map(len, waiting)) >= size:
            samples = part if len(waiting) == 1 else joined(waiting)
            whole = len(samples) // size * size
            yield from (samples[start : start + size] for start in range(0, whole, size))
            waiting = [samples[whole:]] if whole < len(samples) else []
    if any(map(len, waiting)):
        yield joined(waiting)
