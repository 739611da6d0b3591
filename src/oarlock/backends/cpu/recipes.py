"""Constants that are made from others when a plan first reads them, such as packed weights."""

from __future__ import annotations

import weakref
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from oarlock.backends.cpu.buffers import Buffer, MemoryBlock
from oarlock.backends.cpu.template import Template
from oarlock.core import memory


class Recipe:
    """Its template fills `blocks`, which are that template's inputs. A stored recipe makes them again."""

    def __init__(
        self, name: str, sources: Sequence[Buffer], template: Template, blocks: Sequence[MemoryBlock], results: Any
    ) -> None:
        """`name` says what is made of the sources."""
        self.name, self.sources = name, sources  # kept, so that their ids stay theirs
        self.template, self.blocks, self.results = template, blocks, results
        self._arrays: list[np.ndarray] = []

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_arrays": []}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.registered()

    def registered(self) -> Recipe:
        """Has all templates share what it makes. Returns the recipe that they share, if another came first."""
        return _recipes.setdefault(_key(self.name, self.sources), self)

    def content(self, block: MemoryBlock) -> np.ndarray:
        if not self._arrays:
            arrays = [memory.aligned_bytes(each.nbytes) for each in self.blocks]
            self.template.bind()(*arrays)  # type: ignore[misc]
            self._arrays += arrays  # if another thread has been quicker, its arrays stay the ones in use
        return self._arrays[self.blocks.index(block)]


# For as long as some template uses them.
_recipes: weakref.WeakValueDictionary[Hashable, Recipe] = weakref.WeakValueDictionary()


def find(name: str, sources: Sequence[Buffer]) -> Recipe | None:
    return _recipes.get(_key(name, sources))


def _key(name: str, sources: Sequence[Buffer]) -> Hashable:
    return name, *[(x.block if x.block.array is None else id(x.block.array), *x[1:]) for x in sources]
