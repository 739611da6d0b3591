"""A finished plan: tables of steps that the driver runs, and the memory they need."""

from __future__ import annotations

import time
from array import array as word_array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from oarlock.backends import memory, settings
from oarlock.backends.cpu import pool

Slots = tuple[np.ndarray, ...]


class Step(NamedTuple):
    """A kernel with its arguments, or a Python function of the plan's arrays (a host step)."""

    label: str
    flops: int
    traffic: int  # bytes read and written
    tasks: int
    words: word_array[int]
    host: Callable[[Slots], None] | None = None


Observer = Callable[[Step, float, float], None]  # gets a step with its start and end, from `time.perf_counter`
_observer: Observer | None = None
_NO_ARENA = np.empty(0, np.uint8)


@contextmanager
def observed(observer: Observer) -> Iterator[None]:
    """Have every plan run its steps one by one, and report each."""
    global _observer
    previous, _observer = _observer, observer
    try:
        yield
    finally:
        _observer = previous


class Plan:
    """Call it with the inputs to get the outputs. It never changes, so threads may share it.

    Steps find their memory in slots: the inputs, then the arena of temporaries, then what `allocators` give.
    """

    def __init__(
        self,
        steps: Sequence[Step],
        input_count: int,
        arena_bytes: int,
        allocators: Sequence[Callable[[], np.ndarray]],
        results: Callable[[Slots], Sequence[np.ndarray]],
        threads: int,
    ) -> None:
        self.steps, self.arena_bytes = steps, arena_bytes
        self.constants: Sequence[object] = ()  # owners of the memory that the tables point to
        self.renew: Callable[[Slots], Callable[..., Any]] | None = None  # plans again, for when a setting has changed
        self._input_count, self._allocators, self._results = input_count, allocators, results
        self._threads = threads if any(step.tasks > 1 for step in steps) else 1
        self._generation = settings.generation
        self._successor: tuple[int, Any] = (-1, None)
        self._drive: Any = pool.driver() if any(step.host is None for step in steps) else None
        self._stages: list[Any] = []  # tables, and the host steps between them
        start = 0
        for at, step in enumerate([*steps, None]):
            if step is None or step.host:
                self._stages += [self._table(steps[start:at])] if start < at else []
                self._stages += [step.host] if step else []
                start = at + 1

    def _table(self, steps: Sequence[Step]) -> word_array[int]:
        table = word_array("q", (id(np.ndarray), self._input_count + 1 + len(self._allocators), len(steps)))
        for step in steps:
            table.extend(step.words)
        return table

    def __call__(self, *arrays: np.ndarray) -> Sequence[np.ndarray]:
        if self._generation != settings.generation and self.renew:
            if self._successor[0] != settings.generation:
                self._successor = settings.generation, self.renew(arrays)
            return self._successor[1](*arrays)  # type: ignore[no-any-return]
        if len(arrays) != self._input_count:
            raise TypeError(f"this plan takes {self._input_count} arrays, not {len(arrays)}")
        arena = memory.take_arena(self.arena_bytes) if self.arena_bytes else None
        slots = (*arrays, arena.array if arena else _NO_ARENA, *[allocate() for allocate in self._allocators])
        workers = pool.address(self._threads) if self._threads > 1 else 0
        for stage in self._stages if _observer is None else self._observed_stages(_observer):
            if stage.__class__ is not word_array:
                stage(slots)
            elif self._drive(stage.buffer_info()[0], slots, workers):  # a NumPy scalar, or a subclass of array
                self._drive(stage.buffer_info()[0], tuple(map(np.asarray, slots)), workers)
        if arena:
            memory.free_arenas.append(arena)
        return self._results(slots)

    def _observed_stages(self, observer: Observer) -> Iterator[Any]:
        for step in self.steps:
            stage = step.host or self._table([step])
            start = time.perf_counter()
            yield stage
            observer(step, start, time.perf_counter())
