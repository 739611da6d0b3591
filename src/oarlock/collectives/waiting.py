"""Waiting for other ranks without keeping a core busy, and without waiting for one that has left."""

from __future__ import annotations

import collections
import threading
import time
from collections.abc import Callable, Hashable, Iterable
from typing import Any

_SPIN_SECONDS = 2e-4
_LONGEST_NAP = 0.01
UNEVEN_HINT = "All ranks must make the same calls in the same order, so they need the same number of batches."


class CommunicationError(RuntimeError):
    """Other ranks did not do their part."""


def poll(is_done: Callable[[], Any], check: Callable[[float], None] = lambda waited: None) -> Any:
    """The first true result of `is_done`. Naps grow with the wait, so they add a few percent to it at most."""
    started = time.monotonic()
    while not (result := is_done()):
        waited = time.monotonic() - started
        if waited > _SPIN_SECONDS:
            check(waited)
            time.sleep(min(waited / 32, _LONGEST_NAP))
    return result


class Ledger:
    """Counts this rank's calls of each kind. A rank that leaves sends its counts, which tell what it never did."""

    def __init__(self, comm: Any) -> None:
        self._comm, self._lock = comm, threading.Lock()
        self._counts: collections.Counter[Hashable] = collections.Counter()
        self._departed: dict[int, collections.Counter[Hashable]] = {}
        self.failure: str | None = None  # of a wait that was given up, which leaves MPI with unfinished work

    def count(self, kind: Hashable) -> int:
        """Notes one more call, and gives its number."""
        with self._lock:
            self._counts[kind] += 1
            return self._counts[kind]

    def _read_departures(self) -> dict[int, collections.Counter[Hashable]]:
        with self._lock:
            while (message := self._comm.improbe()) is not None:
                rank, counts = message.recv()
                self._departed[rank] = counts
            return dict(self._departed)

    def wait(
        self, is_done: Callable[[], Any], label: str, peers: Iterable[int], kind: Hashable, number: int, timeout: float
    ) -> Any:
        """Waits for what needs each of `peers` to make its call of this kind and number."""

        def check(waited: float) -> None:
            departed = self._read_departures()
            if gone := [rank for rank in peers if rank in departed and departed[rank][kind] < number]:
                self.failure = f"rank {gone[0]} exited while this one waited for it to {label}. {UNEVEN_HINT}"
            elif waited > timeout:
                self.failure = f"waited {timeout:g} s in vain for other ranks to {label}. {UNEVEN_HINT}"
            if self.failure is not None:
                raise CommunicationError(self.failure)

        return poll(is_done, check)

    def leave(self) -> None:
        """Tells the others, and waits until they have all left too."""
        rank, size = self._comm.rank, self._comm.size
        sent = [self._comm.isend((rank, self._counts), other) for other in range(size) if other != rank]
        poll(lambda: len(self._read_departures()) == size - 1 and all(request.Test() for request in sent))
