"""Lays temporaries out in an arena, by liveness. The order is fixed once, and offsets are sums and maxima of sizes."""

from __future__ import annotations

import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from oarlock.backends.cpu.buffers import MemoryBlock
from oarlock.core.memory import ALIGNMENT
from oarlock.core.symbolic.integers import Integer, hint, maximum, round_up, same

_start = attrgetter("start")


@dataclass(eq=False, slots=True)
class _Place:
    """The room of a block, and of those that replace it. `start` and `stop` are for this call's sizes."""

    start: int
    stop: int
    size: Integer
    blocks: list[MemoryBlock]
    below: list[_Place] = field(default_factory=list)  # its lower neighbours, at any time in its life
    end: Integer = 0


def place(blocks: Sequence[MemoryBlock], slot: int) -> Integer:
    """Gives blocks, in order of first use, the smallest gap that fits among the live ones. Returns the arena's size.

    Any two that live at once are linked by a chain of neighbours, so they stay apart for all sizes.
    """
    live: list[_Place] = []
    places: dict[MemoryBlock, _Place] = {}
    for block in blocks:
        live = [other for other in live if other.blocks[-1].last >= block.first]
        size = round_up(block.nbytes, ALIGNMENT)
        for old in block.replaces:
            is_free = old.last == block.first and old in places and places[old].blocks[-1] is old
            if is_free and same(places[old].size, size * block.condition):
                places[block] = places[old]
                places[block].blocks.append(block)
                break
        else:
            room = max(hint(size), ALIGNMENT)
            start = _smallest_gap(live, room)
            new = places[block] = _Place(start, start + room, size * block.condition, [block])
            at = bisect.bisect(live, start, key=_start)
            live.insert(at, new)
            new.below += live[at - 1 : at]
            for above in live[at + 1 : at + 2]:
                above.below.append(new)
    ordered = sorted(dict.fromkeys(places.values()), key=_start)
    for each in ordered:
        offset = maximum(0, *[lower.end for lower in each.below])
        each.end = offset + each.size
        for block in each.blocks:
            block.slot, block.offset = slot, offset
    covered = {lower for each in ordered for lower in each.below}
    return maximum(0, *[each.end for each in ordered if each not in covered])


def _smallest_gap(live: Sequence[_Place], size: int) -> int:
    start, end, smallest = None, 0, 1 << 63
    for other in live:
        if size <= other.start - end < smallest:
            start, smallest = end, other.start - end
        end = other.stop
    return end if start is None else start
