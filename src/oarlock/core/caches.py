"""The bounded cache, for where `functools.lru_cache` does not fit."""

from __future__ import annotations

import contextlib
from typing import Any, TypeVar

Key = TypeVar("Key")
Item = TypeVar("Item")


class BoundedCache(dict[Key, Item]):
    """A dict that drops its oldest item to make room. It is as quick to read as any, and threads may share it."""

    def __init__(self, limit: int = 64) -> None:
        self.limit = limit

    def __reduce__(self) -> tuple[Any, ...]:
        """A cache is stored empty."""
        return type(self), (self.limit,)

    def put(self, key: Key, item: Item) -> Item:
        if len(self) >= self.limit:
            with contextlib.suppress(KeyError, RuntimeError, StopIteration):  # another thread was first
                del self[next(iter(self))]
        self[key] = item
        return item
