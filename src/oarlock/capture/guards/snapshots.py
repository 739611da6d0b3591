"""A record of a Python value as it is now, down through its containers and arrays."""

from __future__ import annotations

import array
import collections
import numbers
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from oarlock.core import dims
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import Builder

_MUTABLE = (list, dict, set, collections.deque)
_CONTAINERS = (*_MUTABLE, tuple, frozenset)
_BUFFERS = (np.ndarray, bytearray, array.array)
_BY_VALUE = (*_CONTAINERS, *_BUFFERS)
_PLAIN = (numbers.Number, np.generic, range, slice)


def is_symbolic(leaf: Any) -> bool:
    return isinstance(leaf.recorder, Builder) if isinstance(leaf, Tensor) else isinstance(leaf, dims.Expr)


def contents(buffer: Any) -> tuple[Any, ...]:
    """A copy of an array's elements, with its shape and type, to compare bit by bit."""
    elements = np.asarray(buffer)
    return elements.dtype, elements.shape, elements.tobytes()


def _members(container: Any) -> Iterable[Any]:
    return (*container, *dict.values(container)) if isinstance(container, dict) else container


def _are_same(old: Any, new: Any) -> bool:
    if old is new or type(old) is not type(new):
        return old is new
    # By their texts, since the two zeros are equal and NaNs are not.
    return repr(old) == repr(new) if isinstance(old, _PLAIN) else isinstance(old, str | bytes | tuple) and old == new


class Snapshot:
    """Containers, arrays and numbers count by value. Other objects, and the `opaque` containers, by identity."""

    __slots__ = ("_tokens", "buffers", "containers", "leaves")

    def __init__(self, value: Any, opaque: Collection[int] = ()) -> None:
        self.containers: list[Any] = []  # those that can change
        self.buffers: list[tuple[Any, tuple[Any, ...]]] = []  # with their contents
        self.leaves: list[Any] = []  # and subclasses of containers, which may have attributes too
        self._tokens: list[Any] = []
        positions: dict[int, int] = {}
        pending = [value]
        while pending:
            thing = token = pending.pop()
            if not issubclass(type(thing), _BY_VALUE) or id(thing) in opaque:
                self.leaves.append(thing)
            elif id(thing) in positions:
                token = (positions[id(thing)],)
            elif isinstance(thing, _BUFFERS):
                positions[id(thing)], token = len(positions), contents(thing)
                self.buffers.append((thing, token))
                if isinstance(thing, np.ndarray) and thing.dtype == object:
                    pending += thing.flat
            else:
                token = (type(thing), len(thing))
                pending += _members(thing)
                if isinstance(thing, _MUTABLE):
                    positions[id(thing)] = len(positions)
                    self.containers.append(thing)
                    if type(thing) not in (*_MUTABLE, collections.OrderedDict):
                        self.leaves.append(thing)
                        self._tokens.append(thing)
            self._tokens.append(token)

    def matches(self, other: Snapshot) -> bool:
        return len(self._tokens) == len(other._tokens) and all(map(_are_same, self._tokens, other._tokens))
