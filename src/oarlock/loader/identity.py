"""Which worker this process is, if it is one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class WorkerInfo:
    """A worker's number, the count of workers, its own copy of the dataset, and its seed for this epoch."""

    id: int
    num_workers: int
    dataset: Any
    seed: int


current: WorkerInfo | None = None


def get_worker_info() -> WorkerInfo | None:
    """Describe the DataLoader worker that calls this; outside a worker, return None."""
    return current
