"""Nests: lists, tuples and dicts within each other. A dict's members count in the order of their sorted keys."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterator, Sequence
from typing import Any


def is_sequence(seq: Any) -> bool:
    """Whether this is a nest, and not a leaf."""
    return isinstance(seq, dict | Sequence) and not isinstance(seq, str | bytes)


def _members(nest: Any) -> list[Any]:
    return [nest[key] for key in sorted(nest)] if isinstance(nest, dict) else list(nest)


def flatten(nest: Any) -> list[Any]:
    """The leaves."""
    return [leaf for member in _members(nest) for leaf in flatten(member)] if is_sequence(nest) else [nest]


def _rebuilt(nest: Any, leaves: Iterator[Any]) -> Any:
    if not is_sequence(nest):
        return next(leaves)
    members = [_rebuilt(member, leaves) for member in _members(nest)]
    if isinstance(nest, dict):
        by_key = dict(zip(sorted(nest), members))
        return type(nest)((key, by_key[key]) for key in nest)
    return getattr(type(nest), "_make", type(nest))(members)


def pack_sequence_as(structure: Any, flat_sequence: Sequence[Any]) -> Any:
    """A nest like `structure` with other leaves."""
    if len(flat_sequence) != (count := len(flatten(structure))):
        raise ValueError(f"a nest of {count} leaves can't be made from {len(flat_sequence)}")
    return _rebuilt(structure, iter(flat_sequence))


def map_structure(func: Callable[..., Any], *structure: Any) -> Any:
    """A nest like the first, of `func` applied to the leaves that the nests have in the same place."""
    return pack_sequence_as(structure[0], [func(*leaves) for leaves in zip(*map(flatten, structure))])


def assert_same_structure(nest1: Any, nest2: Any, check_types: bool = True) -> None:
    """Raise unless two nests differ only in their leaves."""
    if not is_sequence(nest1) and not is_sequence(nest2):
        return
    if not is_sequence(nest1) or not is_sequence(nest2) or len(nest1) != len(nest2):
        raise ValueError(f"the nests {nest1!r} and {nest2!r} have different shapes")
    if check_types and type(nest1) is not type(nest2):
        raise TypeError(f"one nest has a {type(nest1).__name__} where the other has a {type(nest2).__name__}")
    if check_types and isinstance(nest1, dict) and nest1.keys() != nest2.keys():
        raise ValueError(f"one nest has the keys {list(nest1)} where the other has {list(nest2)}")
    for pair in zip(_members(nest1), _members(nest2)):
        assert_same_structure(*pair, check_types)


def to_sequence(nest: Any) -> Any:
    """A nest as it is, and a leaf in a list."""
    return nest if is_sequence(nest) else [nest]


def convert_to_list(value: Any, n: int, name: str, dtype: type = int) -> list[Any]:
    """One number repeated `n` times, or `n` numbers, as a list."""
    if isinstance(value, dtype | numbers.Integral):
        return [value] * n
    if not hasattr(value, "__len__") or len(value) != n:
        raise ValueError(f"{name} must be one {dtype.__name__} or {n} of them, not {value!r}")
    return list(value)
