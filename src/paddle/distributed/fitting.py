"""What `paddle.Model` does differently as one of several ranks."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from oarlock.collectives.tensors import copy_from_first, like, on_host
from oarlock.core.tensor import Tensor
from paddle.distributed.collective import world_team
from paddle.distributed.parallel import DataParallel, shared_state
from paddle.io import DistributedBatchSampler


class Replica:
    """One rank's copy of a network."""

    def __init__(self, network: Any) -> None:
        self.team = world_team()
        self.parallel = network if isinstance(network, DataParallel) else DataParallel(network)
        self._samples_left: int | None = None

    @contextlib.contextmanager
    def testing(self, loader: Any) -> Iterator[None]:
        """Inside, all ranks have the first one's running statistics, and `whole` joins the loader's shares."""
        copy_from_first(self.team, shared_state(self.parallel))
        sampler: Any = getattr(loader, "batch_sampler", None)
        is_shared = isinstance(sampler, DistributedBatchSampler) and sampler.nranks == self.team.size
        self._samples_left = (sampler.total_size if sampler.shuffle else len(sampler.dataset)) if is_shared else None
        try:
            yield
        finally:
            self._samples_left = None

    def whole(self, *lists: list[Tensor]) -> Any:
        """The batch of all ranks, without the samples that the sampler repeats to even them out."""
        if self._samples_left is None:
            return lists
        tensors = [tensor for each in lists for tensor in each]
        shares = self.team.gather_objects("gather a batch's results", [on_host(tensor) for tensor in tensors])
        arrays = [
            np.concatenate(parts)[: self._samples_left] if parts[0].ndim else np.array(np.mean(parts), parts[0].dtype)
            for parts in zip(*shares)
        ]
        self._samples_left -= next((len(array) for array in arrays if array.ndim), 0)
        joined = map(like, arrays, tensors)
        return [[next(joined) for _ in each] for each in lists]
