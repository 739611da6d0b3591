"""A file's program while it is being put together: blocks of operators, in any format."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


@dataclass(eq=False, slots=True)
class Result:
    """What an operator gives or a block takes. The `type` of a tensor is its `Spec`."""

    type: Any


class Lack(NamedTuple):
    """Something that the format can't express."""

    what: str
    cause: str  # the graph's primitive, or the element type, that needed it
    version: int | None = None  # the format's first that can


@dataclass(eq=False, slots=True)
class Operator:
    kind: str
    operands: Sequence[Any]  # results, and None for one that is left out
    results: Sequence[Any]
    attrs: dict[str, Any] = field(default_factory=dict)
    blocks: Sequence[Block] = ()
    is_kept: bool = False  # even if nothing reads its results
    lack: Lack | None = None  # why it can't be written


@dataclass(eq=False, slots=True)
class Block:
    operators: list[Operator] = field(default_factory=list)
    arguments: list[Any] = field(default_factory=list)

    def prune(self, needed: set[Result | None]) -> None:
        """Drops the operators that nothing needs, and adds what the others read to `needed`."""
        kept = []
        for operator in reversed(self.operators):
            if operator.is_kept or not needed.isdisjoint(operator.results):
                kept.append(operator)
                needed.update(operator.operands)
                for block in operator.blocks:
                    block.prune(needed)
        self.operators = kept[::-1]

    def walk(self) -> Iterator[Operator]:
        for operator in self.operators:
            yield operator
            for block in operator.blocks:
                yield from block.walk()

    def lacks(self) -> set[Lack]:
        return {operator.lack for operator in self.walk() if operator.lack}
