"""Walks the containers in a checkpoint, without recursion and so to any depth."""

from __future__ import annotations

import argparse
import collections
import types
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any

import numpy as np

_ATOMS = frozenset({str, int, float, bytes, bool, type(None)})
_NAMESPACES = (argparse.Namespace, types.SimpleNamespace)


def _members(item: Any) -> Iterable[Any]:
    if isinstance(item, (list, tuple, collections.deque)):
        return item
    if isinstance(item, np.ndarray) and item.dtype == object:
        return item.flat
    return item.values() if isinstance(item, dict) else vars(item).values() if isinstance(item, _NAMESPACES) else ()


def walk(root: Any) -> Iterator[Any]:
    """Yield `root` and each object in it, once, but for the numbers and strings."""
    waiting, seen = [root], set()
    while waiting:
        item = waiting.pop()
        if id(item) not in seen:
            seen.add(id(item))
            yield item
            waiting += [member for member in _members(item) if type(member) not in _ATOMS]


def rebuild(root: Any, change: Callable[[Any], Any], *, everywhere: bool) -> Any:
    """Apply `change` to each array and tuple in `root`, innermost first. Mutable containers are changed in place.

    It looks into lists, tuples and dicts, and if `everywhere` also into deques, namespaces and arrays of objects.
    """
    done: dict[int, tuple[Any, Any]] = {}

    def visit(item: Any) -> Generator[Any, Any, Any]:
        """Yields each member, and is sent what takes its place."""
        if id(item) in done:
            return change(done[id(item)][1]) if isinstance(item, tuple) else item
        if isinstance(item, tuple):
            members = []
            for member in item:
                members.append(member if type(member) in _ATOMS else (yield member))
            same = all(new is old for new, old in zip(members, item))
            done[id(item)] = item, item if same else tuple.__new__(type(item), members)
            return change(done[id(item)][1])
        holder = vars(item) if everywhere and isinstance(item, _NAMESPACES) else item
        if isinstance(holder, dict):
            entries: Iterable[tuple[Any, Any]] = holder.items()
        elif isinstance(item, list) or (everywhere and isinstance(item, collections.deque)):
            entries = enumerate(item)
        elif everywhere and isinstance(item, np.ndarray) and item.dtype == object:
            entries = np.ndenumerate(item)
        else:
            return change(item)
        done[id(item)] = item, item
        for key, member in [entry for entry in entries if type(entry[1]) not in _ATOMS]:
            if (new := (yield member)) is not member:
                holder[key] = new
        return item

    stack, result = [visit(root)], None
    while stack:
        try:
            stack.append(visit(stack[-1].send(result)))
            result = None
        except StopIteration as stop:
            stack.pop()
            result = stop.value
    return result
