"""Seeded random numbers. A draw is a pure function of a key, so every mode of execution draws alike."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_MASK = 2**64 - 1


def _mix(bits: int) -> int:
    """The SplitMix64 finaliser."""
    bits = ((bits ^ bits >> 30) * 0xBF58476D1CE4E5B9) & _MASK
    bits = ((bits ^ bits >> 27) * 0x94D049BB133111EB) & _MASK
    return bits ^ bits >> 31


class Generator:
    """A stream of keys. Its whole state is the seed and the number of keys drawn."""

    def __init__(self, seed: int | None = None) -> None:
        self.seed(int.from_bytes(os.urandom(7), "little") if seed is None else seed)

    def seed(self, seed: int) -> None:
        self.restore((int(seed), 0))

    def snapshot(self) -> tuple[int, int]:
        return self._seed, self._drawn

    def restore(self, snapshot: tuple[int, int]) -> None:
        self._lock = threading.Lock()  # a new one, since a forked worker reseeds while the old one may be held
        self._seed, self._drawn = snapshot

    @contextmanager
    def rewound(self, snapshot: tuple[int, int]) -> Iterator[None]:
        """Repeats earlier draws, and then goes on as if it had not."""
        now = self.snapshot()
        self.restore(snapshot)
        try:
            yield
        finally:
            self.restore(now)

    def next_seed(self) -> int:
        """A new 63-bit key."""
        with self._lock:
            self._drawn += 1
            drawn = self._drawn
        return _mix((_mix(self._seed & _MASK) + drawn * 0x9E3779B97F4A7C15) & _MASK) >> 1


default_generator = Generator()
