"""What an exported program says, whichever of the two formats it was stored in."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

MAX_NESTING = 64  # `if` and `while` inside one another


class ModelFileError(ValueError):
    """A model's file is damaged, or is not what it was given as. The message names the file."""


@dataclass(frozen=True, slots=True)
class Variable:
    """A tensor or tensor array as the file declares it; -1 is a size that is known only when the model runs."""

    name: str
    dtype: np.dtype
    shape: tuple[int, ...]
    trainable: bool = False


@dataclass(slots=True)
class Operator:
    """One step. `inputs` and `outputs` map a slot to the keys of its values.

    A `.pdmodel` names its slots (`X`, `Out`); those of a `.json` are the positions `0`, `1`, ... An operand that was
    left out has no keys. Both formats' control flow is the two kinds `if` (input `0`: the condition; blocks: then,
    else) and `while` (inputs `0`: the condition, `1`: the carried values; its block returns the same, in that order).
    """

    kind: str
    inputs: dict[str, list[str]]
    outputs: dict[str, list[str]]
    attrs: dict[str, Any] = field(default_factory=dict)
    blocks: list[StoredBlock] = field(default_factory=list)

    def reads(self) -> list[str]:
        return [key for keys in self.inputs.values() for key in keys]

    def writes(self) -> list[str]:
        return [key for keys in self.outputs.values() for key in keys]


@dataclass(slots=True)
class StoredBlock:
    """Operators that run in order. They see the values of enclosing blocks, and may give a key a new value."""

    operators: list[Operator]
    arguments: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)

    def walk(self) -> Iterator[Operator]:
        """Yield every operator, those of nested blocks too."""
        for operator in self.operators:
            yield operator
            for block in operator.blocks:
                yield from block.walk()

    def reads(self) -> set[str]:
        """Every key that is read or returned, here or in a nested block."""
        keys = set(self.results)
        for operator in self.operators:
            keys.update(operator.reads(), *[block.reads() for block in operator.blocks])
        return keys


@dataclass(slots=True)
class StoredProgram:
    """`body` takes the inputs as its arguments and returns the outputs."""

    body: StoredBlock
    variables: dict[str, Variable]  # by key
    output_names: list[str]
    weights: list[str]  # keys, in the order of the weights file
    legacy: bool  # whether kinds, slots and attributes are spelled as in a `.pdmodel`
    # Whether a dict's inputs go by sorted key. In our exports of format 1 they go in the dict's own order; unlike
    # Paddle's and later ones, those do not mark their outputs as persistable.
    sorts_keys: bool = True

    @property
    def inputs(self) -> list[Variable]:
        return [self.variables[key] for key in self.body.arguments]


def in_column_order(columns: list[tuple[int, Any]], what: str) -> list[Any]:
    """Sort inputs or outputs by the position that the file gives each."""
    if len({column for column, _ in columns}) != len(columns):
        raise ValueError(f"two {what} have the same position")
    return [item for _, item in sorted(columns, key=lambda pair: pair[0])]
