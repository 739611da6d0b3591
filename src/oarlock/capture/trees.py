"""Nested containers of tensors, taken apart into their leaves and put together again."""

from __future__ import annotations

import contextlib
import copy
import dataclasses
import types
from collections.abc import Callable, Iterator, Sequence
from typing import Any

MAX_DEPTH = 64


def children(thing: Any) -> dict[Any, Any] | None:
    """The parts of a list, a tuple, a dict or a record, by key; None for anything else."""
    if isinstance(thing, list | tuple):
        return dict(enumerate(thing))
    if isinstance(thing, dict):
        return dict(thing)
    is_record = dataclasses.is_dataclass(thing) or isinstance(thing, types.SimpleNamespace)
    if is_record and not isinstance(thing, type) and not callable(thing) and hasattr(thing, "__dict__"):
        return dict(vars(thing))
    return None


def rebuilt(like: Any, parts: dict[Any, Any]) -> Any:
    """A container of the type of `like`, with other parts."""
    if isinstance(like, tuple):
        return like._make(parts.values()) if hasattr(like, "_make") else tuple.__new__(type(like), parts.values())
    result = copy.copy(like)
    if isinstance(like, list):
        result[:] = parts.values()
    elif isinstance(like, dict):
        for key in like.keys() - parts.keys():
            del result[key]
        for key, part in parts.items():
            result[key] = part
    else:
        vars(result).update(parts)
    return result


def _checked(depth: int) -> int:
    if depth > MAX_DEPTH:
        raise ValueError(f"a container holds itself, or is nested more than {MAX_DEPTH} deep")
    return depth + 1


def mapped(function: Callable[[Any], Any], thing: Any, depth: int = 0) -> Any:
    """A copy of the containers, with each leaf passed through `function`."""
    parts = children(thing)
    if parts is None:
        return function(thing)
    return rebuilt(thing, {key: mapped(function, part, _checked(depth)) for key, part in parts.items()})


def leaves(thing: Any, depth: int = 0) -> Iterator[Any]:
    parts = children(thing)
    if parts is None:
        yield thing
    for part in (parts or {}).values():
        yield from leaves(part, _checked(depth))


def leaves_by_key(thing: Any, depth: int = 0) -> Iterator[Any]:
    """`leaves` in the order that model files use, in which a dict's keys are sorted, unless they can't be compared."""
    parts = children(thing)
    if parts is None:
        yield thing
    keys = list(parts or ())
    if isinstance(thing, dict):
        with contextlib.suppress(TypeError):
            keys = sorted(keys)
    for key in keys:
        yield from leaves_by_key(parts[key], _checked(depth))  # type: ignore[index]


def containers(thing: Any) -> Iterator[Any]:
    parts = children(thing)
    if parts is not None:
        yield thing
        for part in parts.values():
            yield from containers(part)


def describe(thing: Any, of_leaf: Callable[[Any], Any], depth: int = 0) -> Any:
    """A hashable form of the structure, in which `of_leaf` describes the leaves."""
    parts = children(thing)
    if parts is None:
        return of_leaf(thing)
    return (type(thing), *[(type(key), key, describe(part, of_leaf, _checked(depth))) for key, part in parts.items()])


@dataclasses.dataclass(frozen=True, slots=True)
class Place:
    """Stands in a structure for one of a list of tensors."""

    number: int


def filled_in(structure: Any, tensors: Sequence[Any]) -> Any:
    return mapped(lambda leaf: tensors[leaf.number] if isinstance(leaf, Place) else leaf, structure)
