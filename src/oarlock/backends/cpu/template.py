"""Templates: the steps of a graph with arithmetic in the place of its sizes. Binding one to sizes gives a plan.

A template holds no address and no closure, so it can be stored. Its kernels are compiled, and its weights packed, when
a call first needs them.
"""

from __future__ import annotations

import functools
import itertools
import operator
from array import array as word_array
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from oarlock.backends.cpu import isa, pool, threads
from oarlock.backends.cpu.buffers import Buffer, MemoryBlock
from oarlock.backends.cpu.codegen.jit import Kernel
from oarlock.backends.cpu.interpreter import run_tape
from oarlock.backends.cpu.plan import Plan, Slots, Step
from oarlock.backends.cpu.steps import Address, HostCall, HostTable, Launch, encode, view_in
from oarlock.core import memory
from oarlock.core.symbolic.integers import ADD, mapped
from oarlock.core.symbolic.tapes import Register, Tape, filled, filled_text


def current_settings() -> tuple[Any, ...]:
    """All that a template depends on, beside its graph."""
    return isa.current(), isa.caches(), threads.get_num_threads(), memory.guard_side


class Allocation(NamedTuple):
    """A new array for each call. Its strides count bytes."""

    dims: tuple[int, ...]
    dtype: np.dtype
    strides: tuple[int, ...] | None = None


class _Assembly(NamedTuple):
    """The registers and then the driver's table in one array, with the tape that fills both."""

    words: word_array[int]
    instructions: word_array[int]
    starts: dict[int, int]  # where each launch that the table holds begins, by its number among the steps
    heads: list[int]  # where each step of the driver begins: a launch, or a group of them
    stages: list[int | HostCall]  # the start of each run of launches, and the host's calls between them
    missing: list[int]  # the registers that say whether a call needs launches that the table lacks


class Template:
    """`slots` make the arrays that follow the inputs and the arena. A result is a slot's number or a view."""

    def __init__(
        self,
        tape: Tape,
        steps: Sequence[Launch | HostCall],
        input_count: int,
        arena_bytes: int,
        slots: Sequence[Allocation | HostTable],
        results: Sequence[int | Buffer],
    ) -> None:
        self.tape, self.steps, self.input_count = tape, steps, input_count
        self.arena_bytes, self.slots, self.results = arena_bytes, slots, results
        self.settings, self.threads = current_settings(), threads.get_num_threads()
        self._assembly: _Assembly | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_assembly": None}

    @property
    def is_current(self) -> bool:
        return self.settings == current_settings()

    @property
    def constants(self) -> list[MemoryBlock]:
        """The weights and tables that its kernels read."""
        launches = [step for step in self.steps if isinstance(step, Launch)]
        found = [x for step in launches for value in step.arguments.values() for x in _listed(value)]
        return list(
            dict.fromkeys([x.block for x in found if isinstance(x, Address) and isinstance(x.block, MemoryBlock)])
        )

    @property
    def kernels(self) -> list[Kernel]:
        return list(dict.fromkeys([step.kernel for step in self.steps if isinstance(step, Launch)]))

    @functools.cached_property
    def _slot_kinds(self) -> tuple[list[Allocation | HostTable], list[int]]:
        """The slots that differ, and each slot's place among them. Alike layers have alike results."""
        keys = [mapped(x, str, Register) if isinstance(x, Allocation) else id(x) for x in self.slots]
        kinds = dict(zip(keys, self.slots))
        places = {key: at for at, key in enumerate(kinds)}
        return list(kinds.values()), [places[key] for key in keys]

    def bind(self, numbers: Sequence[int] = ()) -> Plan | None:
        """The plan for these values of the tape's inputs, or None if they fail a guard."""
        assembly = self._assembly
        if assembly is None:
            assembly = _Assembly(word_array("q", self.tape.registers), _flat(self.tape.instructions), {}, [], [], [])
        words = assembly.words[:]
        words[: len(numbers)] = word_array("q", numbers)
        if not run_tape(assembly.instructions, words):
            return None
        if self._assembly is None or any(words[place] for place in assembly.missing):
            self._assembly = self._assemble(words, assembly.starts)
            return self.bind(numbers)
        allocators, (kinds, places) = [], self._slot_kinds
        for slot in kinds:
            slot = filled(slot, words)
            allocator = memory.allocator(*slot) if slot.__class__ is Allocation else slot.allocator()
            if allocator is None:
                return None
            allocators.append(allocator)
        allocators = [allocators[at] for at in places]
        stages = [stage if stage.__class__ is int else filled(stage, words).bound() for stage in assembly.stages]
        results = _picker(filled(self.results, words))
        is_shared = self.threads > 1 and any(words[head + pool.HEADER] > 1 for head in assembly.heads)
        arena_bytes = filled(self.arena_bytes, words)
        return Plan(self, words, assembly.starts, stages, is_shared, arena_bytes, allocators, results)

    def _assemble(self, registers: Sequence[int], present: dict[int, int]) -> _Assembly:
        """A table of the launches that are `present` in the last one, and those that these registers need."""
        words: list[int] = list(self.tape.registers)
        additions: list[tuple[int, int, int, int]] = []
        stages: list[int | HostCall] = []
        starts, missing = {}, set()
        heads: list[int] = []
        for group in _groups(self.steps):
            if isinstance(host_call := self.steps[group[0]], HostCall):
                words.append(0)
                stages.append(host_call)
                continue
            launches = {}
            for number in group:
                step: Any = self.steps[number]
                if step.condition.__class__ is Register and not (registers[step.condition] or number in present):
                    missing.add(int(step.condition))
                elif step.tasks.__class__ is Register or step.tasks > 0:
                    launches[number] = step
            if not launches:
                continue
            heads.append(head := len(words))
            stages += [head] if not stages or isinstance(stages[-1], HostCall) else []
            words += [pool.run_group().load().address, *[0] * pool.HEADER] if len(launches) > 1 else []
            for number, step in launches.items():
                start = starts[number] = len(words)
                additions += [(ADD, at, at, register) for at, register in encode(step, words)]
                if start > head:  # the group has the sums of their flops, traffic and tasks
                    additions += [(ADD, head + at, head + at, start + at) for at in range(2, pool.HEADER + 1)]
            words[head + 1] = len(words) - head
        instructions = _flat([*self.tape.instructions, *additions])
        return _Assembly(word_array("q", [*words, 0]), instructions, starts, heads, stages, list(missing))

    def described(self, words: Sequence[int], starts: dict[int, int]) -> list[tuple[Step, int | None]]:
        """The steps that a plan runs, each with its place in the table, or None for one of the host's."""
        found: list[tuple[Step, int | None]] = []
        for number, step in enumerate(self.steps):
            if isinstance(step, HostCall):
                found.append((Step(step.primitive.name, 0, filled(step.traffic, words), 1, True), None))
            elif (tasks := filled(step.tasks, words)) > 0:
                flops, traffic = filled((step.flops, step.traffic), words)
                label = filled_text(step.label, words)
                found.append((Step(label, flops, traffic, tasks, joins=step.joins), starts[number]))
        return found


def _groups(steps: Sequence[Launch | HostCall]) -> list[range]:
    """The numbers of the steps that run at once."""
    firsts = [number for number, step in enumerate(steps) if isinstance(step, HostCall) or not step.joins]
    return list(map(range, firsts, [*firsts[1:], len(steps)]))


def _listed(argument: Any) -> Sequence[Any]:
    return argument if argument.__class__ is list else (argument,)  # type: ignore[no-any-return]


def _flat(instructions: Sequence[tuple[int, ...]]) -> word_array[int]:
    return word_array("i", itertools.chain.from_iterable(instructions))


def _picker(results: Sequence[int | Buffer]) -> Callable[[Slots], Sequence[np.ndarray]]:
    if not results or any(result.__class__ is Buffer for result in results):
        return lambda slots: [view_in(slots, x) if isinstance(x, Buffer) else slots[x] for x in results]
    first: Any = results[0]
    return operator.itemgetter(*results) if len(results) > 1 else operator.itemgetter(slice(first, first + 1))
