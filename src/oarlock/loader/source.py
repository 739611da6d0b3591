"""How batches are made from a dataset, in the calling process or in a worker."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from oarlock.core.tensor import Tensor
from oarlock.formats.checkpoint_arrays import as_tensor, plain_array
from oarlock.loader.collate import Allocator, collate, map_arrays


class Exhausted(Exception):
    """An iterable dataset has no more batches."""


@dataclass
class Source:
    """A dataset and the way to batch it.

    A request is a list of indices for an indexed dataset (one index if `batched` is false). For a streamed dataset it
    is a list of anything, whose length is the batch size.
    """

    dataset: Any
    streamed: bool
    batched: bool
    drop_last: bool
    collate_fn: Callable[[Any], Any] | None

    @property
    def stacks(self) -> bool:
        """Whether the arrays of a batch are new, and so can't be the dataset's own."""
        return self.batched and self.collate_fn is None


class Reader:
    """One pass over a source."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.stream: Iterator[Any] | None = None

    def read(self, request: Any, allocate: Allocator = np.empty) -> Any:
        """Return the batch for one request, or raise Exhausted."""
        try:
            return self._read(request, allocate)
        except StopIteration as error:  # it would pass for the end of the epoch
            raise RuntimeError("the dataset or collate_fn raised StopIteration") from error

    def _read(self, request: Any, allocate: Allocator) -> Any:
        source = self.source
        samples: Iterable[Any]
        if source.streamed:
            samples = self._take(len(request) if source.batched else 1)
            count = len(samples)
        else:
            indices = request if source.batched else [request]
            samples, count = (source.dataset[index] for index in indices), len(indices)
        if source.stacks:
            return collate(samples, count, allocate)
        batch = list(samples) if source.batched else next(iter(samples))
        return batch if source.collate_fn is None else source.collate_fn(batch)

    def _take(self, count: int) -> list[Any]:
        if self.stream is None:
            # The generator stays finished, whatever the dataset's iterator does when asked again.
            self.stream = (sample for sample in self.source.dataset)
        samples = list(itertools.islice(self.stream, count))
        if not samples or (self.source.drop_last and len(samples) < count):
            raise Exhausted
        return samples


def batch_array(leaf: np.ndarray | Tensor) -> np.ndarray:
    """A batch's array or tensor in the form that `as_tensor` reads."""
    if isinstance(leaf, np.ndarray) and leaf.dtype.type is np.uint16:
        raise TypeError(
            "a batch holds an array of uint16, which may be numbers or the bits of bfloat16: "
            'return array.astype("int32") for the first, or paddle.to_tensor(array) for the second'
        )
    return plain_array(leaf)


def read_here(source: Source, requests: Iterator[Any]) -> Generator[Any, None, None]:
    """Yield the batches of one epoch without workers."""

    def own_tensor(leaf: np.ndarray | Tensor) -> np.ndarray | Tensor:
        array = batch_array(leaf)
        return as_tensor(array if source.stacks else np.array(array, order="C"))

    reader = Reader(source)
    for request in requests:
        try:
            batch = map_arrays(reader.read(request), own_tensor)
        except Exhausted:
            return
        yield batch
