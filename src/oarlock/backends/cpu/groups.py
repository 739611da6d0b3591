"""Puts steps that are too narrow for the threads beside others that they don't depend on, with no barrier between.

Kernels don't declare what they write. So two steps depend on each other if they share any memory but constants, and
those keep their order.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.steps import HostCall, Launch
from oarlock.core.symbolic.integers import hint, varies

_LONGEST_WAIT = 8  # wide steps that may overtake a narrow one, which keeps its inputs alive meanwhile
_LEAST_WORK = 200_000  # flops or bytes; a step with less does not pay for bringing in another core


@dataclass
class _Group:
    steps: list[Launch | HostCall]
    memory: set[Hashable]
    is_open: bool  # whether other steps may join it

    def take(self, other: _Group) -> None:
        self.steps += other.steps
        self.memory |= other.memory


def buffers_of(step: Launch | HostCall) -> Iterator[Buffer]:
    if isinstance(step, HostCall):
        yield from (*step.inputs, *step.outputs)
        return
    for value in step.arguments.values():
        yield from [x for x in (value if value.__class__ is list else (value,)) if x.__class__ is Buffer]


def _memory_of(step: Launch | HostCall) -> set[Hashable]:
    """Its blocks, or the slots of those that are inputs or are made in one."""
    blocks = [buffer.block for buffer in buffers_of(step)]
    return {x if x.slot is None else x.slot for x in blocks if not x.is_constant and x.slot != -1}


def _is_worth_a_core(step: Launch | HostCall) -> bool:
    return isinstance(step, Launch) and (hint(step.tasks) > 1 or hint(step.flops) + hint(step.traffic) > _LEAST_WORK)


def _pays(group: _Group) -> bool:
    is_parallel = any(isinstance(step, Launch) and hint(step.tasks) > 1 for step in group.steps)
    return is_parallel or sum(map(_is_worth_a_core, group.steps)) > 1


def side_by_side(steps: Sequence[Launch | HostCall], threads: int) -> list[list[Launch | HostCall]]:
    """Groups of steps that may run at once. They are right for all sizes, and chosen for this call's."""
    done: list[_Group] = []
    waiting: list[_Group] = []  # narrow steps, each in the first group after all that it depends on
    overtaken = 0
    for step in steps:
        new = _Group([step], _memory_of(step), isinstance(step, Launch))
        level = max([at + 1 for at, group in enumerate(waiting) if group.memory & new.memory], default=0)
        is_narrow = isinstance(step, Launch) and not varies(step.condition) and hint(step.tasks) < threads
        if not is_narrow:
            level = len(waiting) if overtaken >= _LONGEST_WAIT or not new.is_open else level
            done += [*waiting[:level], new]
            del waiting[:level]
            overtaken = overtaken + 1 if waiting else 0
            if waiting and _pays(new) and (_pays(waiting[0]) or not any(map(_is_worth_a_core, waiting[0].steps))):
                new.take(waiting.pop(0))
        elif not level and done and done[-1].is_open and _pays(done[-1]) and not done[-1].memory & new.memory:
            done[-1].take(new)
        elif level < len(waiting):
            waiting[level].take(new)
        else:
            waiting.append(new)
    return [part for x in [*done, *waiting] for part in ([x.steps] if _pays(x) else [[step] for step in x.steps])]
