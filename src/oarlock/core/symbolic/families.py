"""Finds what was built for other sizes and serves these too, and learns which sizes vary."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, Generic, TypeVar

from oarlock.core.symbolic.integers import Integer, SizeTrace
from oarlock.core.symbolic.tapes import Tape, TapeWriter

T = TypeVar("T")
Sizes = tuple[int, ...]

MAX_MEMBERS = 64  # of one family; the oldest goes first


def traced(values: Sequence[int], build: Callable[[SizeTrace], T]) -> tuple[T, SizeTrace]:
    """What `build` makes with symbols, or with the values fixed if that raises.

    So a user's error names plain sizes, and work that no symbol can pass through is done for each shape.
    """
    try:
        return build(trace := SizeTrace(values)), trace
    except Exception:
        if not values:
            raise
    trace = SizeTrace(values)
    for x in trace.inputs:
        int(x)
    return build(trace), trace


class _Pattern:
    """Which of a call's numbers are constant, and which are the same symbol."""

    def __init__(self, numbers: Sizes, names: Sequence[Hashable]) -> None:
        """Numbers with one name and value share a symbol. Those named None are constant."""
        firsts: dict[Any, int] = {}
        self.places = [
            None if name is None else firsts.setdefault((name, value), at)
            for at, (name, value) in enumerate(zip(names, numbers, strict=True))
        ]
        self.numbers, self.firsts = numbers, list(firsts.values())
        self.varying = [(at, self.firsts.index(first)) for at, first in enumerate(self.places) if first is not None]
        self.members: list[tuple[Tape, Any]] = []

    def expanded(self, sizes: Sequence[Integer]) -> tuple[Integer, ...]:
        numbers = list(self.numbers)
        for at, symbol in self.varying:
            numbers[at] = sizes[symbol]
        return tuple(numbers)

    def widened(self, numbers: Sizes) -> _Pattern:
        """The pattern that has the fewest symbols and fits these numbers too."""
        names = [
            place if place is not None else None if new == old else ("was", old)
            for place, old, new in zip(self.places, self.numbers, numbers)
        ]
        return _Pattern(numbers, names)


class Family(Generic[T]):
    """What has been built for calls that differ only in their numbers: sizes of inputs, and sizes among attributes.

    A number is a constant until it has been seen to vary, unless `names` says at the start that it will.
    """

    def __init__(self, names: Sequence[Hashable] | None = None) -> None:
        self._names = names
        self._pattern: _Pattern | None = None

    def see(self, numbers: Sizes) -> tuple[_Pattern, Sizes]:
        """Learns from a call. Returns the values of the symbols too."""
        pattern = self._pattern or _Pattern(numbers, self._names or [None] * len(numbers))
        sizes = tuple([numbers[at] for at in pattern.firsts])
        if pattern.expanded(sizes) != numbers:
            pattern = pattern.widened(numbers)
            sizes = tuple([numbers[at] for at in pattern.firsts])
        self._pattern = pattern
        return pattern, sizes

    def find(self, numbers: Sizes, build: Callable[[Iterator[Integer]], T]) -> tuple[T, Sizes]:
        """A member whose guards these numbers pass, and the values of its symbols.

        If there is none, `build` makes one from the numbers, of which those that vary are symbolic.
        """
        pattern, sizes = self.see(numbers)
        for guards, member in pattern.members:
            if guards.run(sizes) is not None:
                return member, sizes
        member, trace = traced(
            sizes, lambda trace: build(iter(pattern.expanded([*map(trace.symbol, range(len(sizes)))])))
        )
        pattern.members = [(TapeWriter(trace).tape, member), *pattern.members[: MAX_MEMBERS - 1]]
        return member, sizes

    @property
    def members(self) -> list[T]:
        return [member for _, member in self._pattern.members] if self._pattern else []
