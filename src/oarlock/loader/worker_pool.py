"""The parent's side: start workers, keep them supplied, watch them, and hand out their batches in order."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import pickle
import selectors
import signal
import sys
import time
import weakref
from collections import deque
from collections.abc import Generator, Iterator
from typing import Any

from oarlock import system
from oarlock.core import rng
from oarlock.loader import forks
from oarlock.loader.channel import Mailbox
from oarlock.loader.failures import Failure
from oarlock.loader.handover import Handover, Unsendable
from oarlock.loader.memory import Pool, Segment
from oarlock.loader.source import Exhausted
from oarlock.loader.worker import Job, Request, serve

CHECK_INTERVAL = 0.5  # seconds between looks at workers that are silent
GRACE = 1.0  # seconds for workers to finish their batch and leave, before they are killed
IDLE_MEMORY = 256 << 20  # bytes that a loader without workers keeps for its next epoch


def _context() -> Any:
    """The start method that the program chose. Otherwise Linux forks, since Paddle's programs count on it."""
    chosen = multiprocessing.get_start_method(allow_none=True)
    return multiprocessing.get_context(chosen or ("fork" if sys.platform == "linux" else "spawn"))


class _Member:
    """One worker process."""

    def __init__(self, number: int, job: Job) -> None:
        if getattr(sys, "frozen", False) and sys.argv[1:2] == ["--multiprocessing-fork"]:  # or workers would multiply
            raise RuntimeError("a frozen program with DataLoader workers must call multiprocessing.freeze_support()")
        with forks.lock:
            handover, context = Handover(job), _context()
            (line, far_line), (lifeline, far_lifeline) = system.socket_pair(), system.socket_pair()
            with far_line, far_lifeline, contextlib.ExitStack() as on_failure:
                self.mailbox = Mailbox(on_failure.enter_context(forks.private(line)))
                self.lifeline = on_failure.enter_context(forks.private(lifeline))
                self.process = context.Process(
                    target=serve,
                    args=(number, handover, far_line, far_lifeline),
                    name=f"DataLoader worker {number}",
                    daemon=True,
                )
                with handover.starting(context.get_start_method()):
                    self.process.start()
                on_failure.pop_all()
        system.end_with_this_process(self.process.pid)
        if handover.error is not None:
            self.process.kill()
            _dismiss([self], os.getpid())
            raise Unsendable from handover.error
        self.name = f"DataLoader worker {number} (pid {self.process.pid})"
        self.lent: deque[Segment | None] = deque()  # one entry for each request that awaits its reply
        self.epoch_seed: int | None = None
        if handover.message:
            self.mailbox.post(handover.message)

    def ask(self, content: Any, segment: Segment | None) -> None:
        request = Request(content, self.epoch_seed, None if segment is None else (segment.slot, segment.shared.name))
        self.mailbox.post(pickle.dumps(request), None if segment is None else segment.shared.descriptor)
        self.lent.append(segment)
        self.epoch_seed = None

    def wait_for_exit(self, deadline: float) -> int | None:
        # Not `join`: it waits without limit on a worker that has closed its descriptors but lives.
        while self.process.exitcode is None and time.monotonic() < deadline:
            time.sleep(0.001)
        return self.process.exitcode

    def obituary(self) -> RuntimeError:
        status = self.wait_for_exit(time.monotonic() + GRACE)
        if status is None:
            cause = "closed its connection"
        elif status >= 0:
            cause = f"exited with status {status if status < 256 else hex(status)}"  # as Windows writes its faults
        else:
            names = {known.value: known.name for known in signal.Signals}
            cause = f"was killed by {names.get(-status, f'signal {-status}')}"
            if names.get(-status) == "SIGKILL":
                cause += ", perhaps for lack of memory,"
        return RuntimeError(f"{self.name} {cause} before the epoch ended")


def _dismiss(members: list[_Member], owner: int) -> None:
    if os.getpid() != owner:
        return
    try:
        for member in members:
            member.mailbox.channel.close()
        deadline = time.monotonic() + GRACE
        for member in members:
            member.wait_for_exit(deadline)
    finally:
        for member in members:
            member.process.kill()
            member.lifeline.close()
        deadline = time.monotonic() + GRACE
        for member in members:
            if member.wait_for_exit(deadline) is not None:
                member.process.close()
        members.clear()


class WorkerPool:
    """The workers of a loader and their shared memory. It serves one epoch at a time."""

    def __init__(self) -> None:
        self.members: list[_Member] = []
        self.pool = Pool()
        self.owner = os.getpid()
        weakref.finalize(self, _dismiss, self.members, self.owner)

    def dismiss(self) -> None:
        """End the workers. The next epoch starts new ones."""
        _dismiss(self.members, self.owner)
        self.pool.rest(IDLE_MEMORY)

    def epoch(
        self, job: Job, requests: Iterator[Any], *, prefetch: int, timeout: float, shared: bool, persistent: bool
    ) -> Generator[Any, None, None]:
        """Yield None once the workers are under way, and then the batches."""
        turns: deque[_Member] = deque()

        def ask(member: _Member) -> None:
            for content in requests:
                member.ask(content, self.pool.lend() if shared else None)
                turns.append(member)
                return

        healthy = False
        try:
            self._discard_replies(timeout)
            self.pool.note_released()  # before the forks, after which a child might hold these batches
            seed = rng.default_generator.next_seed()
            for number in range(job.workers):
                if number == len(self.members):
                    self.members.append(_Member(number, job))
                self.members[number].epoch_seed = seed
                ask(self.members[number])
            for member in self.members * (prefetch - 1):
                ask(member)
            yield None
            while turns:
                member = turns.popleft()
                ready = [self._next_batch(member, timeout)]
                if ready[0] is not Exhausted:
                    ask(member)
                    yield ready.pop()  # a name would keep the batch, and so its segment, in use
            healthy = True
        except GeneratorExit:
            healthy = True
            raise
        finally:
            if not (persistent and healthy):
                self.dismiss()

    def _discard_replies(self, timeout: float) -> None:
        """Persistent workers may still owe replies to an epoch that was left early."""
        for member in self.members:
            while member.lent:
                if isinstance(self._next_reply(member, timeout), Failure):
                    return self.dismiss()
                self.pool.unpack(None, member.lent.popleft())

    def _next_batch(self, member: _Member, timeout: float) -> Any:
        reply = self._next_reply(member, timeout)
        if isinstance(reply, Failure):
            raise reply.exception()
        return self.pool.unpack(reply, member.lent.popleft())

    def _next_reply(self, member: _Member, timeout: float) -> Any:
        deadline = time.monotonic() + (timeout or float("inf"))
        member.mailbox.collect()
        while not member.mailbox.received:
            left = deadline - time.monotonic()
            if left <= 0:
                member.process.kill()
                raise WorkerTimeout(f"{member.name} sent no batch within the timeout of {timeout} seconds")
            self._exchange(min(left, CHECK_INTERVAL))
        try:
            return pickle.loads(member.mailbox.received.popleft())
        except Exception as error:
            error.add_note(f"Raised while unpickling a batch from {member.name}")
            raise

    def _exchange(self, seconds: float) -> None:
        """Wait for any worker, move messages both ways, and raise if a worker is gone."""
        with selectors.DefaultSelector() as selector:
            for member in self.members:
                if member.mailbox.hung_up:
                    raise member.obituary()
                events = selectors.EVENT_READ | (selectors.EVENT_WRITE if member.mailbox.unsent else 0)
                selector.register(member.mailbox.channel, events, member.mailbox)
            ready = selector.select(seconds)
        for key, _ in ready:
            key.data.flush()
            key.data.collect()
        if not ready:
            for member in self.members:
                if member.process.exitcode is not None:
                    raise member.obituary()


class WorkerTimeout(TimeoutError, RuntimeError):
    """A worker took longer over a batch than the loader's `timeout` allows."""
