"""Samplers that yield the indices of one batch at a time."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from paddle.io.dataloader.checks import require, require_bool, require_count
from paddle.io.dataloader.dataset import IterableDataset
from paddle.io.dataloader.sampler import RandomSampler, Sampler, SequenceSampler


class BatchSampler(Sampler[list[int]]):
    """Groups the indices of `sampler`, or those of `dataset` in order or shuffled, into batches.

    Args:
        dataset, sampler: Give one of the two.
        shuffle: Whether each epoch has a new random order.
        batch_size: The samples in a batch.
        drop_last: Whether a last batch that is too small is left out.

    >>> list(paddle.io.BatchSampler(paddle.io.TensorDataset([paddle.arange(3)]), batch_size=2))
    [[0, 1], [2]]
    """

    _acc_steps = 1  # trainers read it: the steps of gradient accumulation that one batch spans

    def __init__(
        self,
        dataset: Any = None,
        sampler: Any = None,
        shuffle: bool = False,
        batch_size: int = 1,
        drop_last: bool = False,
    ) -> None:
        require((dataset is None) != (sampler is None), "give either a dataset or a sampler, and not both")
        require(sampler is None or not shuffle, "shuffle must be False when a sampler gives the order")
        require(not isinstance(dataset, IterableDataset), "an IterableDataset has no indices to sample")
        self._set_batching(batch_size, shuffle, drop_last)
        if sampler is None:
            sampler = RandomSampler(dataset) if shuffle else SequenceSampler(dataset)
        self.sampler = sampler

    def _set_batching(self, batch_size: int, shuffle: bool, drop_last: bool) -> None:
        require_count("batch_size", batch_size)
        require_bool("shuffle", shuffle)
        require_bool("drop_last", drop_last)
        self.batch_size = batch_size
        self.shuffle = shuffle
        self.drop_last = drop_last

    def _batches(self, indices: Iterable[int]) -> Iterator[list[int]]:
        remaining = iter(indices)
        while batch := list(itertools.islice(remaining, self.batch_size)):
            if len(batch) == self.batch_size or not self.drop_last:
                yield batch

    def _batch_count(self, samples: int) -> int:
        return samples // self.batch_size if self.drop_last else -(-samples // self.batch_size)

    def __iter__(self) -> Iterator[list[int]]:
        return self._batches(self.sampler)

    def __len__(self) -> int:
        return self._batch_count(len(self.sampler))


class DistributedBatchSampler(BatchSampler):
    """One rank's share of the batches. The dataset is padded from its start, so that all ranks get equally many.

    Args:
        dataset: It needs a length.
        batch_size: That of one rank.
        num_replicas, rank: By default, those of the job.
        shuffle: Whether the order is random. It follows from `set_epoch`, so all ranks agree.
        drop_last: Whether a last batch that is too small is left out.

    >>> data = paddle.io.TensorDataset([paddle.arange(4)])
    >>> list(paddle.io.DistributedBatchSampler(data, 2, num_replicas=2, rank=1))
    [[2, 3]]
    """

    def __init__(
        self,
        dataset: Any,
        batch_size: int,
        num_replicas: int | None = None,
        rank: int | None = None,
        shuffle: bool = False,
        drop_last: bool = False,
    ) -> None:
        self._set_batching(batch_size, shuffle, drop_last)
        if num_replicas is None or rank is None:
            from paddle import distributed

            num_replicas = distributed.get_world_size() if num_replicas is None else num_replicas
            rank = distributed.get_rank() if rank is None else rank
        require_count("num_replicas", num_replicas)
        require_count("rank", rank, least=0)
        require(rank < num_replicas, f"rank must be below num_replicas ({num_replicas}), not {rank}")
        self.dataset = dataset
        self.nranks = num_replicas
        self.local_rank = rank
        self.epoch = 0
        self.num_samples = -(-len(dataset) // num_replicas)
        self.total_size = self.num_samples * num_replicas

    def set_epoch(self, epoch: int) -> None:
        """Choose the shuffle of the next pass, which is the same on every rank. Each pass then adds one."""
        self.epoch = epoch

    def __iter__(self) -> Iterator[list[int]]:
        indices = np.resize(np.arange(len(self.dataset)), self.total_size)
        if self.shuffle:
            np.random.RandomState(self.epoch).shuffle(indices)
            self.epoch += 1
        # Whole batches are dealt to the ranks in turn, and what is left is split evenly.
        rounds = self.num_samples // self.batch_size
        dealt, left = np.split(indices, [rounds * self.nranks * self.batch_size])
        own = dealt.reshape(rounds, self.nranks, self.batch_size)[:, self.local_rank].ravel().tolist()
        yield from self._batches(own + np.split(left, self.nranks)[self.local_rank].tolist())

    def __len__(self) -> int:
        return self._batch_count(self.num_samples)


class _InfiniteIterableSampler:
    """The batch sampler of an iterable dataset: only the length of each batch means anything."""

    def __init__(self, dataset: Any, batch_size: int = 1) -> None:
        self.dataset = dataset
        self.batch_size = batch_size

    def __iter__(self) -> Iterator[range]:
        return itertools.repeat(range(self.batch_size))
