"""Orders in which to visit a dataset.

As in Paddle, RandomSampler and WeightedRandomSampler follow `numpy.random.seed`, and the others `paddle.seed`.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from oarlock.core import rng
from paddle.io.dataloader.checks import require, require_count

Index = TypeVar("Index")


def seeded_permutation(count: int, generator: Any = None) -> list[int]:
    """A random order of `range(count)`, drawn from one of Paddle's generators or NumPy's."""
    generator = rng.default_generator if generator is None else generator
    if hasattr(generator, "next_seed"):
        generator = np.random.default_rng(generator.next_seed())
    if not isinstance(generator, (np.random.Generator, np.random.RandomState)):
        raise TypeError(f"generator must be one of Paddle's or NumPy's generators, not a {type(generator).__name__}")
    return generator.permutation(count).tolist()


class Sampler(Generic[Index]):
    """Yields indices. A subclass defines `__iter__`, and `__len__` if it can."""

    def __init__(self, data_source: Any = None) -> None:
        self.data_source = data_source

    def __iter__(self) -> Iterator[Index]:
        raise NotImplementedError(f"{type(self).__name__} must define __iter__")


class SequenceSampler(Sampler[int]):
    """Every index, in order."""

    def __init__(self, data_source: Any) -> None:
        self.data_source = data_source

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self.data_source)))

    def __len__(self) -> int:
        return len(self.data_source)


class RandomSampler(Sampler[int]):
    """`num_samples` random indices (all, by default). A `generator` is an iterator that supplies them instead."""

    def __init__(
        self, data_source: Any, replacement: bool = False, num_samples: int | None = None, generator: Any = None
    ) -> None:
        if not isinstance(replacement, bool):
            raise TypeError(f"replacement must be True or False, not {replacement!r}")
        self.data_source = data_source
        self.replacement = replacement
        self._num_samples = num_samples
        self.generator = generator
        require_count("num_samples (by default the dataset's length)", self.num_samples)
        require(
            replacement or self.num_samples <= len(data_source),
            f"num_samples can exceed the dataset's length only with replacement, but is {num_samples}",
        )

    @property
    def num_samples(self) -> int:
        return len(self.data_source) if self._num_samples is None else self._num_samples

    def __iter__(self) -> Iterator[int]:
        if self.generator is not None:
            return itertools.islice(self.generator, self.num_samples)
        return iter(np.random.choice(len(self.data_source), self.num_samples, self.replacement).tolist())

    def __len__(self) -> int:
        return self.num_samples


class WeightedRandomSampler(Sampler[int]):
    """`num_samples` indices, each drawn with a chance in proportion to its weight."""

    def __init__(self, weights: Any, num_samples: int, replacement: bool = True) -> None:
        require_count("num_samples", num_samples)
        require(isinstance(replacement, bool), f"replacement must be True or False, not {replacement!r}")
        self.weights = weights
        self.num_samples = num_samples
        self.replacement = replacement

    def __iter__(self) -> Iterator[int]:
        weights = np.asarray(self.weights, np.float64)
        weights = weights[0] if weights.ndim == 2 and len(weights) == 1 else weights
        require(weights.ndim == 1, f"weights must be one row of numbers, not of shape {list(weights.shape)}")
        require(bool(np.all(np.isfinite(weights) & (weights >= 0))), "weights must be finite and not negative")
        needed, positive = 1 if self.replacement else self.num_samples, np.count_nonzero(weights)
        require(bool(positive >= needed), f"at least {needed} of the weights must be positive, but {positive} are")
        chances = weights / weights.sum()
        return iter(np.random.choice(len(weights), self.num_samples, self.replacement, chances).tolist())

    def __len__(self) -> int:
        return self.num_samples


class SubsetRandomSampler(Sampler[int]):
    """The given indices, in a random order."""

    def __init__(self, indices: Sequence[int]) -> None:
        require(len(indices) > 0, "indices must not be empty")
        self.indices = indices

    def __iter__(self) -> Iterator[int]:
        return (self.indices[position] for position in seeded_permutation(len(self.indices)))

    def __len__(self) -> int:
        return len(self.indices)
