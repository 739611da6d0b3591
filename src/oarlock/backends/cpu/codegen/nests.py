"""Loop nests whose depth is known only when a step runs, so that one kernel serves every rank."""

from __future__ import annotations

from collections.abc import Sequence

from oarlock.backends.cpu.codegen.values import Pointer, Value


def nest_table(lengths: Sequence[int], strides: Sequence[Sequence[int]]) -> list[int]:
    """The table that `locate` reads, for loops (outermost first) and each operand's strides along them."""
    table = [len(lengths)]
    for loop in reversed(range(len(lengths))):
        table.append(lengths[loop])
        table += [own[loop] for own in strides]
    return table


def locate(table: Pointer, index: Value, count: int) -> list[Value]:
    """The offsets of `count` operands at one iteration of a nest."""
    k = table.k
    rest, offsets = k.variable(index), [k.variable(0) for _ in range(count)]
    with k.loop(table[0]) as loop:
        entry = table + (1 + loop * (count + 1))
        outer, position = divmod(rest, entry[0])
        rest.set(outer)
        for operand, offset in enumerate(offsets):
            offset.set(offset + position * entry[1 + operand])
    return [offset.get() for offset in offsets]
