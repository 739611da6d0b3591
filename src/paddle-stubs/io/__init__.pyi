# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.io import dataloader as dataloader
from paddle.io import reader as reader
import builtins as _b
import collections.abc as _abc
import paddle.io as _paddle_io
import typing as _t

class BatchSampler(_paddle_io.Sampler):
    """Groups the indices of `sampler`, or those of `dataset` in order or shuffled, into batches.

    Args:
        dataset, sampler: Give one of the two.
        shuffle: Whether each epoch has a new random order.
        batch_size: The samples in a batch.
        drop_last: Whether a last batch that is too small is left out.

    >>> list(paddle.io.BatchSampler(paddle.io.TensorDataset([paddle.arange(3)]), batch_size=2))
    [[0, 1], [2]]"""
    def __init__(self, dataset: _t.Any = None, sampler: _t.Any = None, shuffle: _b.bool = False, batch_size: _b.int = 1, drop_last: _b.bool = False) -> None: ...
    def __iter__(self) -> _abc.Iterator[_b.list[_b.int]]: ...
    def __len__(self) -> _b.int: ...
    batch_size: _t.Any
    drop_last: _t.Any
    sampler: _t.Any
    shuffle: _t.Any
class ChainDataset(_paddle_io.IterableDataset):
    """The samples of several iterable datasets, one dataset after another."""
    def __init__(self, datasets: _abc.Iterable[_paddle_io.IterableDataset[_t.Any]]) -> None: ...
    def __iter__(self) -> _abc.Iterator[_t.Any]: ...
    datasets: _t.Any
class ComposeDataset(_paddle_io.Dataset):
    """Sample `i` has the fields of sample `i` of each dataset, side by side."""
    def __init__(self, datasets: _abc.Iterable[_paddle_io.Dataset[_t.Any]]) -> None: ...
    def __getitem__(self, idx: _b.int) -> _b.tuple[_t.Any, ...]: ...
    def __len__(self) -> _b.int: ...
    datasets: _t.Any
class ConcatDataset(_paddle_io.Dataset):
    """The samples of several indexed datasets, one dataset after another."""
    def __init__(self, datasets: _t.Any) -> None: ...
    @_b.staticmethod
    def cumsum(sequence: _abc.Iterable[_t.Any]) -> _b.list[_b.int]:
        """The running total of the lengths."""
    def __getitem__(self, idx: _b.int) -> _t.Any: ...
    def __len__(self) -> _b.int: ...
    cumulative_sizes: _t.Any
    datasets: _t.Any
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
    [[0, 1], [2, 3]]"""
    def __init__(self, dataset: _t.Any, feed_list: _abc.Sequence[_t.Any] | None = None, places: _t.Any = None, return_list: _b.bool = True, batch_sampler: _t.Any = None, batch_size: _b.int | None = 1, shuffle: _b.bool = False, drop_last: _b.bool = False, collate_fn: _abc.Callable[[_t.Any], _t.Any] | None = None, num_workers: _b.int = 0, use_buffer_reader: _b.bool = True, reader_buffer_size: _b.int = 2, prefetch_factor: _b.int = 2, use_shared_memory: _b.bool = True, timeout: _b.float = 0, worker_init_fn: _abc.Callable[[_b.int], _b.object] | None = None, persistent_workers: _b.bool = False) -> None: ...
    @_b.staticmethod
    def from_generator(feed_list: _abc.Sequence[_t.Any] | None = None, capacity: _b.int | None = None, use_double_buffer: _b.bool = True, iterable: _b.bool = True, return_list: _b.bool = False, use_multiprocess: _b.bool = False, drop_last: _b.bool = True) -> _t.Any:
        """A loader of feeds for a Program. It makes each batch when that is asked for, so it has no buffers to size."""
    def __len__(self) -> _b.int: ...
    def __iter__(self) -> _t.Any: ...
    def __call__(self) -> _t.Any: ...
    def __getstate__(self) -> _b.dict[_b.str, _t.Any]: ...
    auto_collate_batch: _t.Any
    batch_sampler: _t.Any
    batch_size: _t.Any
    collate_fn: _t.Any
    dataset: _t.Any
    dataset_kind: _t.Any
    drop_last: _t.Any
    feed_list: _t.Any
    num_workers: _t.Any
    pin_memory: _t.Any
    places: _t.Any
    prefetch_factor: _t.Any
    reader_buffer_size: _t.Any
    return_list: _t.Any
    timeout: _t.Any
    use_buffer_reader: _t.Any
    use_shared_memory: _t.Any
    worker_init_fn: _t.Any
class Dataset:
    """Samples by index. A subclass defines `__getitem__` and `__len__`.

    >>> class Squares(paddle.io.Dataset):
    ...     def __len__(self):
    ...         return 4
    ...     def __getitem__(self, index):
    ...         return index**2
    >>> [batch.tolist() for batch in paddle.io.DataLoader(Squares(), batch_size=2)]
    [[0, 1], [4, 9]]"""
    def __init__(self) -> None: ...
    def __getitem__(self, idx: _b.int) -> _t.Any: ...
    def __len__(self) -> _b.int: ...
class DistributedBatchSampler(_paddle_io.BatchSampler):
    """One rank's share of the batches. The dataset is padded from its start, so that all ranks get equally many.

    Args:
        dataset: It needs a length.
        batch_size: That of one rank.
        num_replicas, rank: By default, those of the job.
        shuffle: Whether the order is random. It follows from `set_epoch`, so all ranks agree.
        drop_last: Whether a last batch that is too small is left out.

    >>> data = paddle.io.TensorDataset([paddle.arange(4)])
    >>> list(paddle.io.DistributedBatchSampler(data, 2, num_replicas=2, rank=1))
    [[2, 3]]"""
    def __init__(self, dataset: _t.Any, batch_size: _b.int, num_replicas: _b.int | None = None, rank: _b.int | None = None, shuffle: _b.bool = False, drop_last: _b.bool = False) -> None: ...
    def set_epoch(self, epoch: _b.int) -> None:
        """Choose the shuffle of the next pass, which is the same on every rank. Each pass then adds one."""
    def __iter__(self) -> _abc.Iterator[_b.list[_b.int]]: ...
    def __len__(self) -> _b.int: ...
    dataset: _t.Any
    epoch: _t.Any
    local_rank: _t.Any
    nranks: _t.Any
    num_samples: _t.Any
    total_size: _t.Any
class IterableDataset(_paddle_io.Dataset):
    """A stream of samples. A subclass defines `__iter__`; each worker iterates over its own copy."""
    def __iter__(self) -> _t.Any: ...
    def __getitem__(self, idx: _b.int) -> _t.Any: ...
    def __len__(self) -> _b.int: ...
class RandomSampler(_paddle_io.Sampler):
    """`num_samples` random indices (all, by default). A `generator` is an iterator that supplies them instead."""
    def __init__(self, data_source: _t.Any, replacement: _b.bool = False, num_samples: _b.int | None = None, generator: _t.Any = None) -> None: ...
    @_b.property
    def num_samples(self) -> _b.int: ...
    def __iter__(self) -> _abc.Iterator[_b.int]: ...
    def __len__(self) -> _b.int: ...
    data_source: _t.Any
    generator: _t.Any
    replacement: _t.Any
class Sampler:
    """Yields indices. A subclass defines `__iter__`, and `__len__` if it can."""
    def __init__(self, data_source: _t.Any = None) -> None: ...
    def __iter__(self) -> _t.Any: ...
    data_source: _t.Any
class SequenceSampler(_paddle_io.Sampler):
    """Every index, in order."""
    def __init__(self, data_source: _t.Any) -> None: ...
    def __iter__(self) -> _abc.Iterator[_b.int]: ...
    def __len__(self) -> _b.int: ...
    data_source: _t.Any
class Subset(_paddle_io.Dataset):
    """The samples of `dataset` at `indices`."""
    def __init__(self, dataset: _t.Any, indices: _abc.Sequence[_b.int]) -> None: ...
    def __getitem__(self, idx: _b.int) -> _t.Any: ...
    def __len__(self) -> _b.int: ...
    dataset: _t.Any
    indices: _t.Any
class SubsetRandomSampler(_paddle_io.Sampler):
    """The given indices, in a random order."""
    def __init__(self, indices: _abc.Sequence[_b.int]) -> None: ...
    def __iter__(self) -> _abc.Iterator[_b.int]: ...
    def __len__(self) -> _b.int: ...
    indices: _t.Any
class TensorDataset(_paddle_io.Dataset):
    """Sample `i` is the tuple of row `i` of each tensor.

    Args:
        tensors: A list of tensors whose first axes have one size.

    >>> len(paddle.io.TensorDataset([paddle.ones([5, 3]), paddle.arange(5)]))
    5"""
    def __init__(self, tensors: _abc.Sequence[_t.Any]) -> None: ...
    def __getitem__(self, index: _b.int) -> _b.tuple[_t.Any, ...]: ...
    def __len__(self) -> _b.int: ...
    tensors: _t.Any
class WeightedRandomSampler(_paddle_io.Sampler):
    """`num_samples` indices, each drawn with a chance in proportion to its weight."""
    def __init__(self, weights: _t.Any, num_samples: _b.int, replacement: _b.bool = True) -> None: ...
    def __iter__(self) -> _abc.Iterator[_b.int]: ...
    def __len__(self) -> _b.int: ...
    num_samples: _t.Any
    replacement: _t.Any
    weights: _t.Any
def get_worker_info() -> _t.Any:
    """Describe the DataLoader worker that calls this; outside a worker, return None."""
def random_split(dataset: _t.Any, lengths: _abc.Sequence[_b.float], generator: _t.Any = None) -> _t.Any:
    """Deal the samples at random into subsets. `lengths` are counts, or fractions that add up to one.

    Args:
        dataset: It needs a length.
        lengths: One for each subset.

    Returns:
        A list of `Subset`s.

    >>> [len(part) for part in paddle.io.random_split(paddle.io.TensorDataset([paddle.arange(10)]), [0.8, 0.2])]
    [8, 2]"""
