"""Datasets, and ways to combine and split them."""

from __future__ import annotations

import bisect
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

from paddle.io.dataloader.checks import require
from paddle.io.dataloader.sampler import seeded_permutation

Sample = TypeVar("Sample")


class Dataset(Generic[Sample]):
    """Samples by index. A subclass defines `__getitem__` and `__len__`.

    >>> class Squares(paddle.io.Dataset):
    ...     def __len__(self):
    ...         return 4
    ...     def __getitem__(self, index):
    ...         return index**2
    >>> [batch.tolist() for batch in paddle.io.DataLoader(Squares(), batch_size=2)]
    [[0, 1], [4, 9]]
    """

    def __init__(self) -> None:
        pass

    def __getitem__(self, idx: int) -> Sample:
        raise NotImplementedError(f"{type(self).__name__} must define __getitem__")

    def __len__(self) -> int:
        raise NotImplementedError(f"{type(self).__name__} must define __len__")


class _NotIndexed(RuntimeError, TypeError):
    """Paddle raises RuntimeError; `list(dataset)` needs TypeError to learn that there is no length."""


class IterableDataset(Dataset[Sample]):
    """A stream of samples. A subclass defines `__iter__`; each worker iterates over its own copy."""

    def __iter__(self) -> Iterator[Sample]:
        raise NotImplementedError(f"{type(self).__name__} must define __iter__")

    def __getitem__(self, idx: int) -> Sample:
        raise _NotIndexed(f"{type(self).__name__} is an IterableDataset, which can't be indexed")

    def __len__(self) -> int:
        raise _NotIndexed(f"{type(self).__name__} is an IterableDataset, which has no length")


class TensorDataset(Dataset[tuple[Any, ...]]):
    """Sample `i` is the tuple of row `i` of each tensor.

    Args:
        tensors: A list of tensors whose first axes have one size.

    >>> len(paddle.io.TensorDataset([paddle.ones([5, 3]), paddle.arange(5)]))
    5
    """

    def __init__(self, tensors: Sequence[Any]) -> None:
        lengths = [tensor.shape[0] for tensor in tensors]
        require(len(set(lengths)) == 1, f"tensors must agree in their first dimension, but have {lengths}")
        self.tensors = tensors

    def __getitem__(self, index: int) -> tuple[Any, ...]:
        return tuple(tensor[index] for tensor in self.tensors)

    def __len__(self) -> int:
        return self.tensors[0].shape[0]


def _parts(datasets: Iterable[Any], owner: str, streamed: bool) -> list[Any]:
    parts = list(datasets)
    require(bool(parts), f"{owner} needs at least one dataset")
    for part in parts:
        require(
            isinstance(part, IterableDataset) == streamed,
            f"{owner} takes {'only' if streamed else 'no'} IterableDatasets, but got a {type(part).__name__}",
        )
    return parts


class ComposeDataset(Dataset[tuple[Any, ...]]):
    """Sample `i` has the fields of sample `i` of each dataset, side by side."""

    def __init__(self, datasets: Iterable[Dataset[Any]]) -> None:
        self.datasets = _parts(datasets, "ComposeDataset", streamed=False)
        lengths = [len(dataset) for dataset in self.datasets]
        require(len(set(lengths)) == 1, f"datasets must have the same length, but have {lengths}")

    def __getitem__(self, idx: int) -> tuple[Any, ...]:
        fields: list[Any] = []
        for dataset in self.datasets:
            sample = dataset[idx]
            fields.extend(sample if isinstance(sample, (list, tuple)) else [sample])
        return tuple(fields)

    def __len__(self) -> int:
        return len(self.datasets[0])


class ChainDataset(IterableDataset[Any]):
    """The samples of several iterable datasets, one dataset after another."""

    def __init__(self, datasets: Iterable[IterableDataset[Any]]) -> None:
        self.datasets = _parts(datasets, "ChainDataset", streamed=True)

    def __iter__(self) -> Iterator[Any]:
        return itertools.chain.from_iterable(self.datasets)


class ConcatDataset(Dataset[Sample]):
    """The samples of several indexed datasets, one dataset after another."""

    def __init__(self, datasets: Iterable[Dataset[Sample]]) -> None:
        self.datasets = _parts(datasets, "ConcatDataset", streamed=False)
        self.cumulative_sizes = self.cumsum(self.datasets)

    @staticmethod
    def cumsum(sequence: Iterable[Any]) -> list[int]:
        """The running total of the lengths."""
        return list(itertools.accumulate(map(len, sequence)))

    def __getitem__(self, idx: int) -> Sample:
        if not -len(self) <= idx < len(self):
            raise (ValueError if idx < 0 else IndexError)(f"index {idx} is outside a dataset of {len(self)} samples")
        idx %= len(self)
        part = bisect.bisect_right(self.cumulative_sizes, idx)
        return self.datasets[part][idx - (self.cumulative_sizes[part - 1] if part else 0)]

    def __len__(self) -> int:
        return self.cumulative_sizes[-1]


class Subset(Dataset[Sample]):
    """The samples of `dataset` at `indices`."""

    def __init__(self, dataset: Dataset[Sample], indices: Sequence[int]) -> None:
        self.dataset = dataset
        self.indices = indices

    def __getitem__(self, idx: int) -> Sample:
        return self.dataset[self.indices[idx]]

    def __len__(self) -> int:
        return len(self.indices)


def random_split(dataset: Dataset[Sample], lengths: Sequence[float], generator: Any = None) -> list[Subset[Sample]]:
    """Deal the samples at random into subsets. `lengths` are counts, or fractions that add up to one.

    Args:
        dataset: It needs a length.
        lengths: One for each subset.

    Returns:
        A list of `Subset`s.

    >>> [len(part) for part in paddle.io.random_split(paddle.io.TensorDataset([paddle.arange(10)]), [0.8, 0.2])]
    [8, 2]
    """
    total = len(dataset)
    if math.isclose(sum(lengths), 1) and all(0 <= fraction <= 1 for fraction in lengths):
        counts = [math.floor(fraction * total) for fraction in lengths]
        for extra in range(total - sum(counts)):
            counts[extra % len(counts)] += 1
    else:
        counts = [int(length) for length in lengths]
        if counts != list(lengths) or sum(counts) != total or min(counts, default=0) < 0:
            raise ValueError(f"lengths must be counts that add up to {total} or fractions of one, not {list(lengths)}")
    order = seeded_permutation(total, generator)
    return [Subset(dataset, order[stop - count : stop]) for count, stop in zip(counts, itertools.accumulate(counts))]
