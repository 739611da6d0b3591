"""One epoch of a DataLoader."""

from __future__ import annotations

import os
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from oarlock.capture import trees
from oarlock.core import devices
from oarlock.core.tensor import Tensor
from oarlock.loader.source import Source, read_here
from oarlock.ops.transfer import transfer
from paddle.base.places import backend_at
from paddle.io.dataloader.dataset import IterableDataset
from paddle.tensor.attribute import get_default_dtype, set_default_dtype

if TYPE_CHECKING:
    from paddle.io.reader import DataLoader


class _DataLoaderIterBase:
    """Yields the batches of one epoch. Dropping it releases the workers."""

    def __init__(self, loader: DataLoader) -> None:
        self._loader = loader
        self._lock = threading.Lock()
        self._failure: str | None = None
        self._dataset = loader.dataset
        self._batch_sampler = self._index_sampler = loader.batch_sampler
        streamed = isinstance(loader.dataset, IterableDataset)
        if loader.batch_sampler is None:
            self._index_sampler = loader._unbatched_sampler
        source = Source(loader.dataset, streamed, loader.auto_collate_batch, loader.drop_last, loader.collate_fn)
        requests = iter(self._index_sampler)
        if loader.auto_collate_batch and not streamed:  # a sampler may yield generators, or reuse one list
            requests = (list(indices) for indices in requests)
        if loader.num_workers:
            self._batches = _read_in_workers(loader, source, requests)
            next(self._batches)  # starts them
        else:
            self._batches = read_here(source, requests)
        places = loader.places if isinstance(loader.places, list | tuple) else [loader.places]
        device = backend_at(places[0] if places else None)
        if device is not devices.cpu_backend():
            ahead = loader.reader_buffer_size if loader.use_buffer_reader else 0
            self._batches = _copied_ahead(self._batches, device, ahead)

    def __iter__(self) -> _DataLoaderIterBase:
        return self

    def __len__(self) -> int:
        return len(self._index_sampler)

    def __next__(self) -> Any:
        with self._lock:
            if self._failure is not None:
                raise RuntimeError(f"this epoch has already failed with {self._failure}; start a new one")
            try:
                batch = next(self._batches)
            except StopIteration:
                raise
            except BaseException as error:
                self._failure = type(error).__name__
                raise
        feed_list = self._loader.feed_list
        return batch if self._loader.return_list or feed_list is None else [_feed(feed_list, batch)]

    next = __next__


def _copied_ahead(batches: Generator[Any, None, None], device: Any, ahead: int) -> Generator[Any, None, None]:
    def send(leaf: Any) -> Any:
        return transfer(leaf, device) if isinstance(leaf, Tensor) else leaf

    waiting: deque[Any] = deque()
    try:
        for batch in batches:
            waiting.append(trees.mapped(send, batch))
            if len(waiting) > ahead:
                yield waiting.popleft()
    except Exception:
        yield from waiting  # the batches before a faulty one still arrive
        raise
    yield from waiting


def _feed(feed_list: list[Any], batch: Any) -> dict[str, Any]:
    fields = list(batch.values()) if isinstance(batch, dict) else batch if isinstance(batch, list) else [batch]
    if len(fields) != len(feed_list):
        raise ValueError(f"feed_list has {len(feed_list)} variables, but a batch has {len(fields)} fields")
    return {variable.name: field for variable, field in zip(feed_list, fields)}


def _settings() -> list[Callable[[], object]]:
    calls: list[Callable[[], object]] = [partial(set_default_dtype, get_default_dtype())]
    if images := sys.modules.get("paddle.vision.image"):
        calls.append(partial(images.set_image_backend, images.get_image_backend()))
    return calls


def _read_in_workers(loader: DataLoader, source: Source, requests: Iterator[Any]) -> Generator[Any, None, None]:
    from oarlock.loader.handover import Unsendable
    from oarlock.loader.worker import Job
    from oarlock.loader.worker_pool import WorkerPool  # it loads multiprocessing

    # An epoch that overlaps another of the same loader gets a worker pool of its own.
    pool, loader._idle_pool = loader._idle_pool, None
    if pool is None or pool.owner != os.getpid():
        pool = WorkerPool()
    try:
        yield from pool.epoch(
            Job(source, loader.num_workers, loader.worker_init_fn, _settings()),
            requests,
            prefetch=loader.prefetch_factor,
            timeout=loader.timeout,
            shared=loader.use_shared_memory,
            persistent=loader._persistent_workers,
        )
        return
    except Unsendable as error:
        reason = f"the dataset or its functions can't be pickled ({error.__cause__})"
    finally:
        loader._idle_pool = pool
    warnings.warn(f"{reason}, so this process makes the batches, and no DataLoader worker", stacklevel=4)
    yield None
    yield from read_here(source, requests)
