"""A group of ranks, and what they do together with contiguous arrays and with objects."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import pickle
import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from oarlock.collectives import reductions
from oarlock.collectives.messages import as_bytes, message
from oarlock.collectives.waiting import UNEVEN_HINT, CommunicationError, Ledger
from oarlock.core.state import state

DEFAULT_TIMEOUT = 1800.0
_TAGS = 32768  # the number that every MPI has


class Task:
    """Work that may still be going on."""

    def __init__(self, future: Future[Any] | None = None) -> None:
        self.future, self.was_awaited = future, False

    def wait(self, timeout: Any = None) -> bool:
        """Returns when the work is done, or raises its error. The group's own timeout applies."""
        self.was_awaited = True
        if self.future is not None:
            self.future.result()
        return True

    synchronize = wait

    def is_completed(self) -> bool:
        return self.future is None or (self.future.done() and self.wait())


@functools.lru_cache(4096)
def _digest(label: str) -> int:
    return int.from_bytes(hashlib.blake2b(label.encode(errors="replace"), digest_size=7).digest(), "little")


class Team:
    """`members` are ranks of the world; every other rank here counts within the team. A team of one needs no MPI.

    A collective is a function that `perform` or `start` runs once all members are known to have called the same one.
    So MPI never sees calls that do not match, and never waits for a rank that is not coming.
    """

    def __init__(
        self,
        members: Sequence[int] = (0,),
        comm: Any = None,
        ledger: Any = None,
        number: int = 0,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        self.members, self.size, self.rank = tuple(members), len(members), 0 if comm is None else comm.rank
        self.timeout, self._number, self._splits = timeout, number, 0
        self._comm, self._pairs = comm, None if comm is None else comm.Dup()
        self._ledger: Ledger = ledger
        self._process, self._turn = os.getpid(), threading.Lock()
        self._in_order = ThreadPoolExecutor(1, "oarlock-collective")  # which starts its thread on first use
        self._transfers = ThreadPoolExecutor(64, "oarlock-transfer")
        self._latest = Task()
        self._open: set[Task] = set()  # those that are running, or have failed

    def __deepcopy__(self, memo: Any) -> Team:
        return self

    def _count(self, *kind: Hashable) -> int:
        if os.getpid() != self._process:
            raise CommunicationError("a process forked from a rank, such as a DataLoader worker, cannot communicate")
        if state.recorder is not None:  # a lazy trace may hold collectives that come before this one
            state.recorder.flush("ranks communicated")
        return self._ledger.count((self._number, *kind))

    def _agree_and(self, label: str, number: int, work: Callable[[], Any]) -> Any:
        from mpi4py import MPI

        with self._turn:
            bounds = np.array([1, -1], np.int64) * _digest(label)
            request = self._comm.Iallreduce(MPI.IN_PLACE, bounds, MPI.MAX)
            self._ledger.wait(request.Test, label, self.members, (self._number,), number, self.timeout)
            if bounds[0] != -bounds[1]:
                calls = dict(zip(reversed(self._comm.allgather(label)), reversed(self.members)))
                said = "; ".join(f"rank {rank} is to {call}" for call, rank in reversed(calls.items()))
                raise CommunicationError(f"the ranks disagree: {said}. {UNEVEN_HINT}")
            try:
                return work()
            except (ValueError, TypeError, MemoryError) as error:  # which the others have not heard of
                self._ledger.failure = f"it failed to {label}: {error}"
                raise

    def perform(self, label: str, work: Callable[[], Any] = lambda: None) -> Any:
        """The result of `work`. The label says all that must be alike on the ranks, as in "broadcast float32[3]"."""
        if self._comm is None:
            return work()
        if not self._latest.was_awaited:
            self._latest.wait()
        return self._agree_and(label, self._count(), work)

    def start(self, label: str, work: Callable[[], Any]) -> Task:
        """Performs `work` on the team's thread, after all that was started before."""
        if self._comm is None:
            work()
            return Task()
        self._latest = self._track(self._in_order.submit(self._agree_and, label, self._count(), work))
        return self._latest

    def _track(self, future: Future[Any]) -> Task:
        self._open.add(task := Task(future))
        future.add_done_callback(lambda done: None if done.exception() else self._open.discard(task))
        return task

    def finish(self) -> None:
        """Waits for all that has been started."""
        for task in list(self._open):
            self._open.discard(task)
            if not task.was_awaited:
                task.wait()

    def split(self, ranks: Sequence[int], timeout: float | None = None) -> Team | None:
        """The team of these sorted ranks, or None on the others. All call it; they may name teams that share none."""

        def work() -> Team | None:
            from mpi4py import MPI

            asked = self._comm.allgather(list(ranks))
            if any(asked[other] != own for rank, own in enumerate(asked) if rank in own for other in own):
                raise CommunicationError(f"the ranks ask for groups that overlap: {asked}")
            comm = self._comm.Split(ranks[0] if self.rank in ranks else MPI.UNDEFINED, self.rank)
            if self.rank not in ranks:
                return None
            members, number = [self.members[rank] for rank in ranks], hash((self._number, self._splits))
            return Team(members, comm, self._ledger, number, timeout or self.timeout)

        self._splits += 1
        return Team(self.members) if self._comm is None else self.perform("make a group", work)

    # These are the parts that the work of a collective is made of.

    def reduce(self, array: np.ndarray, how: str, root: int | None = None) -> None:
        """Combines the ranks' arrays in place: on `root`, or on all for None."""
        if self._comm is not None:
            reductions.combine_over(self._comm, array, how, root)

    def broadcast(self, array: np.ndarray, root: int) -> None:
        if self._comm is not None:
            self._comm.Bcast(message(array), root)

    def deliver(self, sends: Mapping[int, np.ndarray], receives: Mapping[int, np.ndarray]) -> None:
        """Sends an array to each of some ranks, and fills one from each of some. Both or neither name this rank."""
        # An array may be sent and filled in the same call, as when a list is exchanged in place.
        filled = {id(array) for array in receives.values()}
        sends = {rank: array.copy() if id(array) in filled else array for rank, array in sends.items()}
        if self._comm is not None:
            others = [(self.rank + step) % self.size for step in range(1, self.size)]
            requests = [self._comm.Irecv(message(receives[rank]), rank, 0) for rank in others if rank in receives]
            requests += [self._comm.Isend(message(sends[rank]), rank, 0) for rank in others if rank in sends]
            for request in requests:
                request.Wait()
        if self.rank in receives:
            as_bytes(receives[self.rank])[...] = as_bytes(sends[self.rank])

    def swap(self, objects: Sequence[Any]) -> list[Any]:
        """Gives each rank its one of `objects`."""
        return list(objects) if self._comm is None else self._comm.alltoall(objects)

    # These are whole collectives. Pickling comes first, so that no rank fails inside one.

    def gather_objects(self, label: str, own: Any) -> list[Any]:
        """Every rank's object."""
        packed = pickle.dumps(own, 5)
        gathered = [packed] if self._comm is None else self.perform(label, lambda: self._comm.allgather(packed))
        return [pickle.loads(each) for each in gathered]

    def broadcast_object(self, label: str, own: Any, root: int) -> Any:
        """The object of `root`."""
        packed = pickle.dumps(own, 5) if self.rank == root and self._comm is not None else b""

        def work() -> np.ndarray:
            self.broadcast(length := np.array([len(packed)], np.int64), root)
            self.broadcast(data := np.frombuffer(packed, np.uint8) if packed else np.empty(length, np.uint8), root)
            return data

        received = self.perform(label, work)
        return own if self.rank == root else pickle.loads(received)

    def swap_objects(self, label: str, objects: Sequence[Any]) -> list[Any]:
        """Gives each rank its one of `objects`, and returns what each had for this one."""
        packed = [pickle.dumps(each, 5) for each in objects]
        return [pickle.loads(each) for each in self.perform(label, lambda: self.swap(packed))]

    # Between two ranks. Messages of one kind arrive in the order in which they were sent.

    def _waiter(self, sends: bool, peer: int, channel: int) -> Callable[[Callable[[], Any]], Any]:
        if peer == self.rank:
            raise ValueError(f"rank {self.members[peer]} cannot send to itself, or receive from itself")
        number, theirs = self._count(sends, peer, channel), (self._number, not sends, self.rank, channel)
        label = "receive what it was sent" if sends else "send something"
        return lambda is_done: self._ledger.wait(is_done, label, [self.members[peer]], theirs, number, self.timeout)

    def _transfer(self, finish: Callable[[], Any], wait: bool) -> Task:
        if not wait:  # MPI moves data only while somebody polls
            return self._track(self._transfers.submit(finish))
        finish()
        return Task()

    def send(self, array: np.ndarray, peer: int, kind: str, wait: bool) -> Task:
        """Sends an array, whose `kind` the receiver must expect."""
        waiter = self._waiter(True, peer, 0)
        request = self._pairs.Isend(message(array), peer, _digest(kind) % _TAGS)  # type: ignore[union-attr]
        return self._transfer(lambda: waiter(request.Test), wait)

    def receive(self, array: np.ndarray, peer: int, kind: str, wait: bool, then: Callable[[], None]) -> Task:
        """Fills an array, and calls `then`."""
        waiter = self._waiter(False, peer, 0)
        from mpi4py import MPI

        request, status = self._pairs.Irecv(message(array), peer, MPI.ANY_TAG), MPI.Status()  # type: ignore[union-attr]

        def finish() -> None:
            with contextlib.suppress(MPI.Exception):  # which is how a message that is too long shows
                waiter(lambda: request.Test(status))
                if (status.tag, status.Get_elements(MPI.BYTE)) == (_digest(kind) % _TAGS, array.nbytes):
                    return then()
            raise CommunicationError(f"what rank {self.members[peer]} sent is not the {kind} that was to be received")

        return self._transfer(finish, wait)

    def send_object(self, own: Any, peer: int, channel: int = 1, wait: bool = True) -> Task:
        """Sends an object on one of the channels from 1 to 32767."""
        packed = pickle.dumps(own, 5)
        waiter, request = self._waiter(True, peer, channel), self._comm.Isend(packed, peer, channel)
        return self._transfer(lambda: waiter(request.Test), wait)

    def receive_object(self, peer: int, channel: int = 1) -> Any:
        return self._waiter(False, peer, channel)(lambda: self._comm.improbe(peer, channel)).recv()
