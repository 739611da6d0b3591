"""A plan: a template's table of steps with the sizes filled in, which the driver runs."""

from __future__ import annotations

import time
from array import array as word_array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from oarlock.backends.cpu import isa, pool
from oarlock.backends.cpu.threads import own
from oarlock.core import memory, settings

Slots = tuple[np.ndarray, ...]


class Step(NamedTuple):
    """What a profile says of a kernel's launch, or of a call of NumPy on the `host`."""

    label: str
    flops: int
    traffic: int  # bytes read and written
    tasks: int
    host: bool = False
    joins: bool = False  # unless it is observed, it runs at the same time as the step before it


Observer = Callable[[Step, float, float], None]  # gets a step with its start and end, from `time.perf_counter`
_observer: Observer | None = None
_BRIEF_CYCLES = 15_000_000  # about 5 ms of one core
_NO_ARENA = np.empty(0, np.uint8)
_ARRAY_TYPE = id(np.ndarray)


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
        template: Any,
        words: word_array[int],
        starts: dict[int, int],
        stages: Sequence[Any],
        is_shared: bool,
        arena_bytes: int,
        allocators: Sequence[Callable[[], np.ndarray]],
        results: Callable[[Slots], Sequence[np.ndarray]],
    ) -> None:
        """A stage is a function of the slots, or the place in `words` at which a run of launches starts.

        It `is_shared` between threads if any step has several tasks.
        """
        self.template, self.arena_bytes = template, arena_bytes  # the template keeps the constants alive
        self.renew: Callable[[Slots], Callable[..., Any]] | None = None  # plans again, for when a setting has changed
        self._words, self._starts, self._allocators, self._results = words, starts, allocators, results
        self._input_count = template.input_count
        self._threads = template.threads if is_shared else 1
        self._generation = settings.generation
        self._successor: tuple[int, Any] = (-1, None)
        self.has_kernels = bool(starts)
        self._drive: Any = pool.driver() if starts else None
        address = words.buffer_info()[0]
        self._stages: list[Any] = [address + 8 * stage if stage.__class__ is int else stage for stage in stages]

    @property
    def steps(self) -> list[Step]:
        return [step for step, _ in self.template.described(self._words, self._starts)]

    def __call__(self, *arrays: np.ndarray) -> Sequence[np.ndarray]:
        if self._generation != settings.generation and self.renew:
            if self._successor[0] != settings.generation:
                self._successor = settings.generation, self.renew(arrays)
            return self._successor[1](*arrays)  # type: ignore[no-any-return]
        if len(arrays) != self._input_count:
            raise TypeError(f"this plan takes {self._input_count} arrays, not {len(arrays)}")
        arena = memory.take_arena(self.arena_bytes) if self.arena_bytes else None
        slots = (*arrays, arena.array if arena else _NO_ARENA, *[allocate() for allocate in self._allocators])
        is_shared = self._threads > 1 and not (own.has_rested and self._stays_alone())
        workers = pool.request(self._threads) if is_shared else 0
        for stage in self._stages if _observer is None else self._observed_stages(_observer):
            if stage.__class__ is not int:
                stage(slots)
                continue
            given = slots
            while following := self._drive(stage, given, workers, _ARRAY_TYPE):  # Python sees to signals here
                if following == stage:  # a slot holds a NumPy scalar, or a subclass of array
                    given = tuple(map(np.asarray, slots))
                stage = following
        if arena:
            memory.free_arenas.append(arena)
        return self._results(slots)

    def _stays_alone(self) -> bool:
        """After a rest, caches are cold and workers asleep. A brief plan would cost them far more than it gained."""
        own.has_rested, words, per_cycle = False, self._words, 4 * isa.current().lanes
        return sum([words[at + 2] // per_cycle + words[at + 3] // 16 for at in self._starts.values()]) < _BRIEF_CYCLES

    @property
    def is_one_call(self) -> bool:
        """Whether the driver alone can run it, on several threads."""
        is_usual = self._generation == settings.generation and _observer is None
        return is_usual and self.template.threads > 1 and len(self._stages) == 1 and self.has_kernels

    def deferred(self, arrays: Sequence[np.ndarray], arena: np.ndarray) -> tuple[int, Slots, Sequence[np.ndarray]]:
        """For such a plan: the driver's first step and slots, and the results that it will fill."""
        slots = (*map(np.asarray, arrays), arena, *[np.asarray(allocate()) for allocate in self._allocators])
        return self._stages[0], slots, self._results(slots)

    def fills(self, out: np.ndarray) -> bool:
        """Whether it is one kernel, whose one result is laid out as `out` is."""
        if len(self._starts) != 1 or len(self._stages) != 1:
            return False
        return [(own.shape, own.strides) for own in [each() for each in self._allocators]] == [(out.shape, out.strides)]

    def into(self, out: np.ndarray) -> Plan:
        """This plan with an array that it `fills` for its result."""
        other = object.__new__(Plan)
        vars(other).update(vars(self), _allocators=[lambda: out], renew=None)
        return other

    def _observed_stages(self, observer: Observer) -> Iterator[Any]:
        words, host_calls = self._words, iter([stage for stage in self._stages if stage.__class__ is not int])
        for step, at in self.template.described(words, self._starts):
            table = None if at is None else words[at : at + words[at + 1]] + word_array("q", [0])
            start = time.perf_counter()
            yield next(host_calls) if table is None else table.buffer_info()[0]
            observer(step, start, time.perf_counter())
