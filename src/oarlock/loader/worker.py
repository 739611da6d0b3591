"""What a worker process does: it answers each request with a batch, the end of its stream, or a failure."""

from __future__ import annotations

import contextlib
import gc
import os
import pickle
import queue
import random
import signal
import socket
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from oarlock import system
from oarlock.backends.cpu.threads import set_num_threads
from oarlock.core import devices, rng
from oarlock.core.tensor import Tensor
from oarlock.loader import channel, forks, identity
from oarlock.loader.collate import map_arrays
from oarlock.loader.failures import Failure
from oarlock.loader.handover import Handover, unpacked
from oarlock.loader.memory import Canvas, Placed
from oarlock.loader.source import Exhausted, Reader, Source, batch_array


@dataclass
class Job:
    """What all the workers of a loader are given."""

    source: Source
    workers: int
    init_fn: Callable[[int], object] | None
    settings: Sequence[Callable[[], object]] = ()  # calls that give a new interpreter what a fork would have kept


class Request(NamedTuple):
    content: Any
    epoch_seed: int | None  # given with the first request of an epoch
    segment: tuple[int, str] | None  # its slot and its name. Its descriptor, if it has one, comes with the request


def serve(number: int, handover: Handover, line: socket.socket, lifeline: socket.socket) -> None:
    """Run worker `number` until the parent hangs up or dies."""
    gc.freeze()  # a collection would copy the parent's pages and finalize its garbage
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then stops its workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # the parent's handler might save a checkpoint
    system.die_when_closed(lifeline)
    devices.choose(devices.cpu_backend())  # a device's connection is the parent's
    set_num_threads(1)  # the workers are the parallelism
    line.setblocking(True)
    forks.private(line)
    worker = _Worker(number, handover.job)
    replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    hung_up = threading.Event()

    def send_replies() -> None:  # in a thread, so that a large reply doesn't stop the reading ahead
        with contextlib.suppress(OSError):
            while True:
                channel.send(line, replies.get())
        hung_up.set()

    threading.Thread(target=send_replies, daemon=True).start()
    with contextlib.suppress(EOFError, ConnectionError):
        if worker.job is None:
            worker.load_job(channel.receive(line)[0])
        while not hung_up.is_set():
            reply = worker.answer(*channel.receive(line))
            for stream in (sys.stdout, sys.stderr):  # what the dataset printed would be lost with a kill
                with contextlib.suppress(AttributeError, OSError, ValueError):
                    stream.flush()
            replies.put(reply)


class _Worker:
    def __init__(self, number: int, job: Job | None) -> None:
        self.number, self.job = number, job
        self.name = f"DataLoader worker {number} (pid {os.getpid()})"
        self.reader: Reader | None = None
        self.canvases: dict[int, Canvas] = {}
        self.failure: Failure | None = None  # once there is one, it answers every request

    def load_job(self, message: bytearray) -> None:
        try:
            self.job = job = unpacked(message)
            for apply in job.settings:
                apply()
        except Exception as error:
            self.failure = Failure(error, f"{self.name}, while it unpickled the dataset and its functions")

    def answer(self, message: bytearray, descriptor: int | None) -> bytes:
        if self.failure is None:
            where = self.name
            try:
                batch = self._read(pickle.loads(message), descriptor)
                where += ", which could not send its batch"
                return pickle.dumps(batch, pickle.HIGHEST_PROTOCOL)
            except Exhausted:
                return pickle.dumps(Exhausted)
            except SystemExit:
                raise
            except BaseException as error:
                self.failure = Failure(error, where)
        return pickle.dumps(self.failure)

    def _read(self, request: Request, descriptor: int | None) -> Any:
        canvas = None if request.segment is None else self._canvas(*request.segment, descriptor)
        if request.epoch_seed is not None:
            self._start_epoch(request.epoch_seed)
        assert self.reader is not None

        def pack(leaf: np.ndarray | Tensor) -> Placed | np.ndarray:
            array = np.asarray(batch_array(leaf))
            return array if canvas is None else canvas.place(array)

        return map_arrays(self.reader.read(request.content, np.empty if canvas is None else canvas.allocate), pack)

    def _canvas(self, slot: int, name: str, descriptor: int | None) -> Canvas | None:
        canvas = self.canvases.get(slot)
        if canvas is None or canvas.shared.name != name:
            if canvas is not None:
                self.canvases.pop(slot).shared.close()
            try:
                canvas = self.canvases[slot] = Canvas(system.SharedMemory.open(name, descriptor))
            except OSError:  # the batch travels in the message
                return None
        elif descriptor is not None:
            os.close(descriptor)
        canvas.clear()
        return canvas

    def _start_epoch(self, epoch_seed: int) -> None:
        job = self.job
        assert job is not None
        # Separate words for each generator: Python's and NumPy's are the same algorithm.
        words = np.random.SeedSequence(epoch_seed, spawn_key=(self.number,)).generate_state(7).tolist()
        random.seed(words[1] << 32 | words[2])
        np.random.seed(words[3:5])
        rng.default_generator.seed(words[5] << 31 ^ words[6])
        identity.current = identity.WorkerInfo(self.number, job.workers, job.source.dataset, words[0])
        if self.reader is None and job.init_fn is not None:
            job.init_fn(self.number)
        self.reader = Reader(job.source)
