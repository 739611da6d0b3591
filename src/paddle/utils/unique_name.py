"""Names made unique by a counter for each stem: fc_0, fc_1 and so on."""

from __future__ import annotations

import collections
import contextlib
import itertools
import weakref
from collections.abc import Iterator
from typing import Any


class UniqueNameGenerator:
    """One set of counters."""

    def __init__(self, prefix: str | None = None) -> None:
        self.prefix = prefix or ""
        self._counters: dict[str, Iterator[int]] = collections.defaultdict(itertools.count)
        self.chosen: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()  # parameters named by hand

    def __call__(self, key: str) -> str:
        return f"{self.prefix}{key}_{next(self._counters[key])}"

    generate = __call__


generator = UniqueNameGenerator()


def generate(key: str) -> str:
    """`key` with the next number for it."""
    return generator(key)


generate_with_ignorable_key = generate


def switch(new_generator: UniqueNameGenerator | None = None, new_para_name_checker: Any = None) -> tuple[Any, Any]:
    """Start using other counters, fresh ones by default. Passing the result back, unpacked, undoes it."""
    global generator
    old, generator = generator, new_generator or UniqueNameGenerator()
    if new_para_name_checker is not None:
        generator.chosen = new_para_name_checker
    return old, old.chosen


@contextlib.contextmanager
def guard(new_generator: UniqueNameGenerator | str | bytes | None = None) -> Iterator[None]:
    """Count from zero inside the block. A string is put in front of every name."""
    if isinstance(new_generator, bytes):
        new_generator = new_generator.decode()
    old = switch(UniqueNameGenerator(new_generator) if isinstance(new_generator, str) else new_generator)
    try:
        yield
    finally:
        switch(*old)
