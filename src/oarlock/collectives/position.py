"""Where this process stands in its job, as far as the launcher's variables tell."""

from __future__ import annotations

import os
from typing import NamedTuple

# For MPICH and its relatives, Open MPI, and `srun --mpi=pmix`: the names of the fields of a `Position`.
_LAUNCHERS = (
    ("PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"),
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"),
    ("PMIX_RANK", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"),
)


class Position(NamedTuple):
    rank: int = 0
    size: int = 1
    local_rank: int = 0  # among the ranks on this host


def read(rank: str, size: str, local_rank: str) -> Position | None:
    """The position in the variables of these names, if the first two are set."""
    texts = [os.environ.get(rank), os.environ.get(size)]
    if not all(texts):
        return None
    texts.append(os.environ.get(local_rank) or os.environ.get("SLURM_LOCALID") or texts[0])
    numbers = [int(text) for text in texts if text and text.strip().isdecimal()]
    if len(numbers) < 3 or numbers[0] >= numbers[1]:
        raise ValueError(f"{rank}={texts[0]!r}, {size}={texts[1]!r} and {local_rank}={texts[2]!r} describe no rank")
    return Position(*numbers)


def from_srun() -> Position | None:
    """The position among the tasks that `srun` started, unless the user has said that they are separate jobs."""
    if os.environ.get("PADDLE_TRAINERS_NUM") or "SLURM_PTY_PORT" in os.environ:  # the second is a shell from --pty
        return None
    return read("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID")


def from_launcher() -> Position | None:
    """The position that an MPI launcher gave this process."""
    return next((position for names in _LAUNCHERS if (position := read(*names)) is not None), None)
