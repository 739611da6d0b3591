"""Finds the writes that a graph would get wrong: a region gives new tensors where eager code passes on old ones."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

from oarlock.capture import trees
from oarlock.capture.source.templates import RUNTIME
from oarlock.core.tensor import Tensor

_SEARCH_DEPTH = 3


class Aliases:
    def __init__(self) -> None:
        self.arguments: set[int] = set()  # which the caller has a name for
        self._sources: dict[int, dict[int, Tensor]] = {}  # for a tensor, all those that it may be, itself included

    def note(self, result: Tensor, source: Tensor) -> None:
        """On some path, `result` would be the very object that `source` is."""
        inherited = self._sources.setdefault(id(source), {id(source): source})
        self._sources.setdefault(id(result), {id(result): result}).update(inherited)

    def has_another_name(self, target: Tensor) -> bool:
        sources = self._sources.get(id(target))
        if sources is None:
            return False
        others = [source for source in sources.values() if source is not target]
        if any(source.buffer is not None or id(source) in self.arguments for source in others):
            return True
        named = (tensor if tensor.origin is None else tensor.origin.root for tensor in _named_tensors())
        return any(x is not target and not sources.keys().isdisjoint(self._sources.get(id(x), ())) for x in named)


def _named_tensors() -> Iterator[Tensor]:
    """What the variables of the converted functions that are running hold."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if RUNTIME in frame.f_code.co_freevars:
            values = [value for name, value in frame.f_locals.items() if not name.startswith(RUNTIME)]
            yield from _tensors_in(values, _SEARCH_DEPTH)
        frame = frame.f_back


def _tensors_in(values: Any, depth: int) -> Iterator[Tensor]:
    for value in values:
        if isinstance(value, Tensor):
            yield value
        elif depth and not isinstance(value, type | type(sys)):
            yield from _tensors_in((trees.children(value) or getattr(value, "__dict__", {})).values(), depth - 1)
