"""Runs plans in order on another thread while Python goes on. That thread is generated code, so it needs no GIL."""

from __future__ import annotations

import ctypes
import functools
from array import array as word_array
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from oarlock import system
from oarlock.backends.cpu import pool
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Pointer, Value, i32, i64
from oarlock.backends.cpu.plan import Plan
from oarlock.core import memory
from oarlock.core.backend import Launcher

# A queue's words: functions, two locks that serve as bells, two counts of jobs, and a ring of the driver's arguments.
_DRIVE, _ARRAY_TYPE, _ACQUIRE, _RELEASE, _WORK_BELL, _DONE_BELL, _ADDED, _FINISHED, _RING = range(9)
_MOST_JOBS, _JOB_WORDS = 64, 3


def _job(queue: Pointer, number: Value) -> Pointer:
    return queue + _RING + number % _MOST_JOBS * _JOB_WORDS


def _has_jobs(queue: Pointer) -> Value:
    return pool.read(queue + _FINISHED) != pool.read(queue + _ADDED)


def _ring(queue: Pointer, bell: int) -> None:
    pool.invoke(queue[_ACQUIRE], queue[bell], queue.k.value(0, i32))  # a lock that is free must not be released
    pool.invoke(queue[_RELEASE], queue[bell])


def _sleep(queue: Pointer, bell: int) -> None:
    pool.invoke(queue[_ACQUIRE], queue[bell], queue.k.value(1, i32))


@kernel
def work_off(k: Builder) -> None:
    """The life of a queue's thread. Its one argument is the queue."""
    queue = k.words
    with k.loop_while(lambda: k.value(True)):
        _sleep(queue, _WORK_BELL)
        with k.loop_while(lambda: _has_jobs(queue)):
            job = _job(queue, queue[_FINISHED])
            step = k.variable(job[0])
            with k.loop_while(lambda: step != 0):
                arguments = ", ".join(x.typed for x in (step.get(), job[1], job[2], queue[_ARRAY_TYPE]))
                step.set(k.emit(i64, f"call i64 {k.pointer_at(queue[_DRIVE]).ref}({arguments})"))
            pool.update("add", queue + _FINISHED, 1)
        _ring(queue, _DONE_BELL)


@kernel
def add_job(k: Builder) -> None:
    """`add_job(queue, step, arrays, request)`, with the last three as the driver takes them."""
    queue = k.words
    job = _job(queue, queue[_ADDED])
    job[0], job[1], job[2] = k.bases.address, k.task, k.thread
    pool.update("add", queue + _ADDED, 1)
    _ring(queue, _WORK_BELL)


@kernel
def await_jobs(k: Builder) -> None:
    with k.loop_while(lambda: _has_jobs(k.words)):
        _sleep(k.words, _DONE_BELL)


class _Entries(NamedTuple):
    add: Callable[..., None]  # keeps the GIL, as it never waits
    wait: Callable[..., None]


@functools.cache
def _entries() -> _Entries:
    add = ctypes.PYFUNCTYPE(None, *[ctypes.c_void_p] * 4)(add_job().load().address)
    return _Entries(add, ctypes.CFUNCTYPE(None, ctypes.c_void_p)(await_jobs().load().address))


class Queue:
    """Plans whose results are valid only after `wait`. A later plan may take those of an earlier one.

    Its thread never ends, so a queue is never freed: `take` one, and `give_back` afterwards.
    """

    def __init__(self) -> None:
        self._kept: list[Any] = []  # for each job, what must live until it has run
        self._arenas: list[memory.Arena] = []
        self.is_lost = False  # in a forked child, which has no thread to finish the work
        _all.append(self)

    @functools.cached_property
    def _address(self) -> int | None:
        """Starts the thread, and gives the address of the words, or None if the system refuses."""
        api = ctypes.pythonapi
        functions = [pool.address_of(x) for x in (pool.driver(), api.PyThread_acquire_lock, api.PyThread_release_lock)]
        head = [functions[0], id(np.ndarray), *functions[1:], pool.held_lock(), pool.held_lock(), 0, 0]
        self._words = word_array("q", head + [0] * _MOST_JOBS * _JOB_WORDS)
        api.Py_IncRef(ctypes.py_object(self))  # the thread outlives the interpreter's modules
        address = self._words.buffer_info()[0]
        return address if pool.start_thread(work_off().load().address, address) else None

    @staticmethod
    def take() -> Queue:
        try:
            return _free.pop()
        except IndexError:
            return Queue()

    def give_back(self) -> None:
        self.wait()
        if not self.is_lost:
            _free.append(self)

    def add(self, plan: Launcher, arrays: Sequence[Any]) -> Sequence[Any]:
        """The plan's results. One that needs Python is run at once, after those before it."""
        if not (isinstance(plan, Plan) and plan.is_one_call and self._address and len(self._kept) < _MOST_JOBS):
            self.wait()
            return plan(*arrays)
        if not self._arenas or self._arenas[-1].nbytes < plan.arena_bytes:
            self._arenas.append(memory.take_arena(plan.arena_bytes or 1))
        step, slots, results = plan.deferred(arrays, self._arenas[-1].array)
        self._kept.append((plan, slots))
        request = pool.request(plan.template.threads)
        pool.spare_a_core(True)
        _entries().add(self._address, step, id(slots), request)
        return results

    def wait(self) -> None:
        if self._kept and not self.is_lost:
            pool.spare_a_core(False)
            _entries().wait(self._address)
            self._kept.clear()
            while self._arenas:
                memory.free_arenas.append(self._arenas.pop())


_all: list[Queue] = []
_free: list[Queue] = []


def _lose_queues() -> None:
    for queue in _all:
        queue.is_lost = True
    _free.clear()


system.around_fork(in_child=_lose_queues)
