"""Random streams by name, which language models ask for around their dropouts."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import paddle


class RNGStatesTracker:
    """Keeps streams apart from the default one."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.states_: dict[str, Any] = {}
        self.seeds_: set[int] = set()

    def add(self, name: str, seed: int) -> None:
        """Starts a stream. Its name and its seed must be new."""
        if name in self.states_ or seed in self.seeds_:
            raise ValueError(f"there is a stream named {name!r} or seeded with {seed} already")
        self.seeds_.add(seed)
        self.states_[name] = paddle.get_rng_state()
        with self.rng_state(name):
            paddle.seed(seed)

    def get_states_tracker(self) -> dict[str, Any]:
        return dict(self.states_)

    def set_states_tracker(self, states: dict[str, Any]) -> None:
        self.states_ = states

    @contextlib.contextmanager
    def rng_state(self, name: str = "model_parallel_rng") -> Iterator[None]:
        """Inside the block, random numbers come from the named stream."""
        if name not in self.states_:
            raise ValueError(f"there is no stream named {name!r}")
        outer = paddle.get_rng_state()
        paddle.set_rng_state(self.states_[name])
        try:
            yield
        finally:
            self.states_[name] = paddle.get_rng_state()
            paddle.set_rng_state(outer)


_tracker = RNGStatesTracker()


def get_rng_state_tracker() -> RNGStatesTracker:
    """The process's tracker."""
    return _tracker
