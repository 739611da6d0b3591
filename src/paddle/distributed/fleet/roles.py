"""Fleet's views of the job, in which every rank is a worker."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from oarlock.collectives import reductions
from oarlock.collectives.team import Team
from paddle._arguments import checked_choice
from paddle.distributed.collective import world_team
from paddle.distributed.parallel import get_rank, get_world_size


def file_share(files: Sequence[Any], rank: int, ranks: int) -> list[Any]:
    """A run of the files. The first ranks get one more where they do not divide evenly."""
    each, extra = divmod(len(files), ranks)
    start = rank * each + min(rank, extra)
    return list(files[start : start + each + (rank < extra)])


def _workers(comm_world: str) -> Team:
    checked_choice("UtilBase", "comm_world", comm_world, ("worker", "all"))
    return world_team()


class UtilBase:
    """Collectives of numbers and arrays. All ranks are workers."""

    def get_file_shard(self, files: Sequence[Any]) -> list[Any]:
        """This rank's share of the files."""
        if not isinstance(files, list | tuple):
            raise TypeError(f"get_file_shard takes a list of files, not a {type(files).__name__}")
        return file_share(files, get_rank(), get_world_size())

    def barrier(self, comm_world: str = "worker") -> None:
        _workers(comm_world).perform("wait at a barrier")

    def all_gather(self, input: Any, comm_world: str = "worker") -> list[Any]:
        return _workers(comm_world).gather_objects("all_gather_object", input)

    def all_reduce(self, input: Any, mode: str = "sum", comm_world: str = "worker") -> np.ndarray:
        if mode not in ("sum", "min", "max"):
            raise ValueError(f"all_reduce: mode must be 'sum', 'min' or 'max', not {mode!r}")
        return reductions.UFUNCS[mode].reduce(self.all_gather(np.asarray(input), comm_world))

    def print_on_rank(self, message: str, rank_id: int) -> None:
        if get_rank() == rank_id:
            print(message)
