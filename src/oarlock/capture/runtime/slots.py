"""The places that converted code can change: variables, attributes and containers.

Each open region keeps a journal of them, so that it can undo one branch before the other and merge the two after.
"""

from __future__ import annotations

import sys
import types
from collections.abc import Callable, Iterator, MutableSequence
from typing import Any

import numpy as np

from oarlock.capture import trees
from oarlock.core.state import state
from oarlock.core.tensor import Tensor

MISSING: Any = type("Missing", (), {"__repr__": lambda self: "nothing"})()
_CONTAINERS = (list, dict, set)
_OTHER_MUTABLES = (np.ndarray, MutableSequence, Iterator)


class Slot:
    """`key` tells slots apart, and `name` is for messages. A container's value is a copy of it."""

    key: Any
    name: str

    def get(self) -> Any:
        raise NotImplementedError

    def set(self, value: Any) -> None:
        raise NotImplementedError


class Variable(Slot):
    def __init__(self, name: str, cell: types.CellType | None = None) -> None:
        self.name, self.cell = name, cell or types.CellType()
        self.key = id(self.cell)

    def get(self) -> Any:
        try:
            return self.cell.cell_contents
        except ValueError:
            return MISSING

    def set(self, value: Any) -> None:
        self.cell.cell_contents = value
        if value is MISSING:
            del self.cell.cell_contents


class Attribute(Slot):
    def __init__(self, owner: Any, name: str) -> None:
        self.owner, self.name, self.key = owner, name, (id(owner), name)

    def get(self) -> Any:
        return getattr(self.owner, self.name, MISSING)

    def set(self, value: Any) -> None:
        if value is MISSING:
            delattr(self.owner, self.name)
        else:
            setattr(self.owner, self.name, value)


class Entry(Slot):
    """One global."""

    def __init__(self, owner: dict[str, Any], name: str) -> None:
        self.owner, self.name, self.key = owner, name, (id(owner), name)

    def get(self) -> Any:
        return self.owner.get(self.name, MISSING)

    def set(self, value: Any) -> None:
        self.owner[self.name] = value
        if value is MISSING:
            del self.owner[self.name]


class Contents(Slot):
    def __init__(self, owner: Any) -> None:
        self.owner, self.name, self.key = owner, f"the contents of a {type(owner).__name__}", id(owner)

    def get(self) -> Any:
        return next(kind(self.owner) for kind in _CONTAINERS if isinstance(self.owner, kind))

    def set(self, value: Any) -> None:
        fill(self.owner, value)


def fill(container: Any, contents: Any) -> None:
    if isinstance(container, list):
        container[:] = contents if isinstance(contents, list) else [contents]
    else:
        container.clear()
        container.update(contents)


class Journal:
    """The slots that have been touched, with what they held before."""

    def __init__(self) -> None:
        self.entries: dict[Any, tuple[Slot, Any]] = {}
        self.new: set[int] = set()  # the objects that were made after it began, and so have no "before"

    def note(self, slot: Slot) -> None:
        if slot.key not in self.entries and id(getattr(slot, "owner", None)) not in self.new:
            self.entries[slot.key] = slot, slot.get()

    def undo(self) -> None:
        for slot, before in self.entries.values():
            if slot.get() is not before:
                slot.set(before)


def _note(slot: Slot) -> None:
    for journal in state.conversion.journals if state.conversion else ():
        journal.note(slot)


def variables_of(function: Callable[[], Any]) -> list[Variable]:
    return [Variable(name, cell) for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ())]


def assigning(function: Callable[[], Any]) -> None:
    for variable in variables_of(function):
        _note(variable)


def assigning_global(name: str) -> None:
    _note(Entry(sys._getframe(1).f_globals, name))


def setting(owner: Any, name: str) -> Any:
    if not isinstance(owner, Tensor):
        _note(Attribute(owner, name))
    return owner


def changing(thing: Any) -> Any:
    if isinstance(thing, _CONTAINERS):
        _note(Contents(thing))
    return thing


def reading(owner: Any, name: str) -> Any:
    """Notes a read of an attribute, so that another value of it gets another graph."""
    conversion = state.conversion
    if conversion is not None and conversion.reads is not None and id(owner) not in conversion.new_objects:
        conversion.reads.attribute(owner, name)
    return owner


def _references(thing: Any) -> int:
    return sys.getrefcount(thing)


_OF_A_TEMPORARY = _references([])


def bound(value: Any) -> Any:
    """The value of an assignment. If nothing else holds it, it is a new object, whose changes need no undoing."""
    if state.conversion is not None and sys.getrefcount(value) <= _OF_A_TEMPORARY and not isinstance(value, Tensor):
        _mark_new(value)
    return value


def _mark_new(thing: Any) -> None:
    if isinstance(thing, np.ndarray) and thing.base is not None and _references(thing.base) <= _OF_A_TEMPORARY + 1:
        _mark_new(thing.base)  # which only this view holds
    if isinstance(thing, (*_CONTAINERS, *_OTHER_MUTABLES)) or hasattr(thing, "__dict__"):
        state.conversion.new_objects[id(thing)] = thing  # held, so that its id is not used again
        for journal in state.conversion.journals:
            journal.new.add(id(thing))
    parts = trees.children(thing) or {}
    while parts:
        part = parts.popitem()[1]
        if not isinstance(part, Tensor) and sys.getrefcount(part) <= _OF_A_TEMPORARY + 1:  # and its container's
            _mark_new(part)
