"""Random streams by name, which language models ask for around their dropouts."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import paddle
from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.primitive import Primitive
from oarlock.core.state import Attrs, Route, filtered, state
from oarlock.ir.builder import Builder

MODEL_PARALLEL_RNG = "model_parallel_rng"


def _mixing_in(seed: int, proceed: Route, primitive: Primitive, inputs: Any, attrs: Attrs) -> Any:
    """A graph gets its keys from the default stream each time that it runs. This sets them apart by a stream's seed."""
    result = proceed(primitive, inputs, attrs)
    return result ^ ops.scalar(seed % 2**63, dtypes.int64) if primitive is ops.next_key else result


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
    def rewound(self, states: dict[str, Any]) -> Iterator[None]:
        """Repeats the draws since `get_states_tracker` gave these states, and then goes on as if it had not."""
        now, self.states_ = self.states_, dict(states)
        try:
            yield
        finally:
            self.states_ = now

    @contextlib.contextmanager
    def rng_state(self, name: str = MODEL_PARALLEL_RNG) -> Iterator[None]:
        """Inside the block, random numbers come from the named stream."""
        if name not in self.states_:
            raise ValueError(f"there is no stream named {name!r}")
        outer = paddle.get_rng_state()
        paddle.set_rng_state(self.states_[name])
        mixing = functools.partial(_mixing_in, int(self.states_[name][0][0]))
        try:
            with filtered(mixing) if isinstance(state.recorder, Builder) else contextlib.nullcontext():
                yield
        finally:
            self.states_[name] = paddle.get_rng_state()
            paddle.set_rng_state(outer)


_tracker = RNGStatesTracker()


def get_rng_state_tracker() -> RNGStatesTracker:
    """The process's tracker."""
    return _tracker
