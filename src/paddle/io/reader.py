"""The DataLoader."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from paddle.io.dataloader.batch_sampler import BatchSampler, _InfiniteIterableSampler
from paddle.io.dataloader.checks import require, require_count
from paddle.io.dataloader.dataloader_iter import _DataLoaderIterBase
from paddle.io.dataloader.dataset import IterableDataset
from paddle.io.dataloader.sampler import RandomSampler, SequenceSampler

if TYPE_CHECKING:
    from oarlock.loader.worker_pool import WorkerPool


class _NoLength(ValueError, TypeError):
    """Paddle raises ValueError; `list(loader)` needs TypeError to learn that there is no length."""


class DataLoader:
    """Iterates over a dataset in batches of tensors.

    With `num_workers` above 0, that many processes make the batches, each up to `prefetch_factor` ahead, and the order
    stays the same. `timeout` is the most seconds to wait for one batch; 0 sets no limit. `batch_size=None` yields
    single samples. Batches go to the device in `places`, or the current one; with `use_buffer_reader`,
    `reader_buffer_size` of them are copied there ahead of their use.

    Args:
        dataset: A `Dataset` or an `IterableDataset`.
        batch_sampler: It gives each batch's indices, in the place of the next three.
        batch_size: The samples in a batch.
        shuffle: Whether each epoch has a new random order.
        drop_last: Whether a last batch that is too small is left out.
        collate_fn: It makes a batch of a list of samples. By default their fields are stacked.
        worker_init_fn: Each worker calls it first, with its number.
        persistent_workers: Whether the workers stay from epoch to epoch.

    >>> data = paddle.io.TensorDataset([paddle.arange(5)])
    >>> [batch.tolist() for (batch,) in paddle.io.DataLoader(data, batch_size=2, drop_last=True)]
    [[0, 1], [2, 3]]
    """

    _idle_pool: WorkerPool | None = None

    def __init__(
        self,
        dataset: Any,
        feed_list: Sequence[Any] | None = None,
        places: Any = None,
        return_list: bool = True,
        batch_sampler: Any = None,
        batch_size: int | None = 1,
        shuffle: bool = False,
        drop_last: bool = False,
        collate_fn: Callable[[Any], Any] | None = None,
        num_workers: int = 0,
        use_buffer_reader: bool = True,
        reader_buffer_size: int = 2,
        prefetch_factor: int = 2,
        use_shared_memory: bool = True,
        timeout: float = 0,
        worker_init_fn: Callable[[int], object] | None = None,
        persistent_workers: bool = False,
    ) -> None:
        require_count("num_workers", num_workers, least=0)
        require_count("prefetch_factor", prefetch_factor)
        require(isinstance(timeout, numbers.Real) and timeout >= 0, f"timeout must be 0 or more, not {timeout!r}")
        streamed = isinstance(dataset, IterableDataset)
        require(not (streamed and shuffle), "shuffle must be False for an IterableDataset, which has its own order")
        require(not streamed or batch_sampler is None, "an IterableDataset has no indices for a batch_sampler")
        self._unbatched_sampler: Any = None
        if batch_sampler is not None:
            require(
                batch_size == 1 and not shuffle and not drop_last,
                "a batch_sampler decides batch_size, shuffle and drop_last, so leave them unset",
            )
            batch_size = None
        elif batch_size is None and streamed:
            self._unbatched_sampler = _InfiniteIterableSampler(dataset)
        elif batch_size is None:
            self._unbatched_sampler = RandomSampler(dataset) if shuffle else SequenceSampler(dataset)
        elif streamed:
            require_count("batch_size", batch_size)
            batch_sampler = _InfiniteIterableSampler(dataset, batch_size)
        else:
            batch_sampler = BatchSampler(dataset, shuffle=shuffle, batch_size=batch_size, drop_last=drop_last)

        self.dataset = dataset
        self.feed_list = None if feed_list is None else list(feed_list)
        self.places = places
        self.return_list = return_list
        self.batch_sampler = batch_sampler
        self.batch_size = batch_size
        self.auto_collate_batch = batch_sampler is not None
        self.drop_last = drop_last
        self.collate_fn = collate_fn
        self.num_workers = num_workers
        self.use_buffer_reader = use_buffer_reader
        self.reader_buffer_size = reader_buffer_size
        self.prefetch_factor = prefetch_factor
        self.use_shared_memory = use_shared_memory and num_workers > 0
        self.timeout = timeout
        self.worker_init_fn = worker_init_fn
        self.dataset_kind = int(streamed)
        self.pin_memory = False
        self._persistent_workers = persistent_workers

    @staticmethod
    def from_generator(
        feed_list: Sequence[Any] | None = None,
        capacity: int | None = None,
        use_double_buffer: bool = True,
        iterable: bool = True,
        return_list: bool = False,
        use_multiprocess: bool = False,
        drop_last: bool = True,
    ) -> Any:
        """A loader of feeds for a Program. It makes each batch when that is asked for, so it has no buffers to size."""
        from paddle.static.generators import GeneratorLoader  # Programs are slow to import

        return GeneratorLoader(feed_list, iterable, return_list)

    def __len__(self) -> int:
        if isinstance(self.dataset, IterableDataset):
            raise _NoLength("a DataLoader over an IterableDataset has no length")
        return len(self.batch_sampler if self.auto_collate_batch else self.dataset)

    def __iter__(self) -> _DataLoaderIterBase:
        return _DataLoaderIterBase(self)

    def __call__(self) -> _DataLoaderIterBase:
        return self.__iter__()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_idle_pool": None}
