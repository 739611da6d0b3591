"""Splits a call of a primitive into its structure and its numbers, so that calls of all sizes can share a family."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from oarlock.core.spec import Spec
from oarlock.core.symbolic.integers import Integer

# The attributes that hold a size or a tuple of sizes, in every primitive. The others belong to the structure.
SIZE_ATTRS = frozenset(("count", "dims", "size", "sizes", "starts", "source"))


def _holds_sizes(name: str, value: Any) -> bool:
    if name not in SIZE_ATTRS:
        return False
    return value.__class__ is int or (value.__class__ is tuple and all(x.__class__ is int for x in value))


def split_attrs(attrs: Mapping[str, Any], numbers: list[int]) -> list[Any]:
    """The structure of the attributes. Their sizes are appended to `numbers`."""
    structure: list[Any] = []
    for name, value in attrs.items():
        if not _holds_sizes(name, value):
            structure.append((name, value))
        elif value.__class__ is int:
            structure.append(name)
            numbers.append(value)
        else:
            structure.append((name, tuple, len(value)))
            numbers += value
    return structure


def split_call(specs: Sequence[Spec], attrs: Mapping[str, Any]) -> tuple[tuple[Any, ...], tuple[int, ...]]:
    """The structure of a call, and its numbers: the inputs' sizes, and then the attributes'."""
    numbers = [size for dims, _ in specs for size in dims]
    return (*[(len(dims), dtype) for dims, dtype in specs], *split_attrs(attrs, numbers)), tuple(numbers)


def resized_specs(specs: Sequence[Spec], numbers: Iterator[Integer]) -> list[Spec]:
    """Specs like these, with their sizes taken from `numbers`."""
    return [Spec(tuple(islice(numbers, len(dims))), dtype) for dims, dtype in specs]


def resized_attrs(attrs: Mapping[str, Any], numbers: Iterator[Integer]) -> dict[str, Any]:
    """Attributes like these, with their sizes taken from `numbers`."""
    resized = dict(attrs)
    for name, value in attrs.items():
        if _holds_sizes(name, value):
            resized[name] = next(numbers) if value.__class__ is int else tuple(islice(numbers, len(value)))
    return resized
