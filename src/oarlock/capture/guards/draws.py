"""Notices draws from Python's and NumPy's generators by their states, so in code that is not converted too."""

from __future__ import annotations

import pickle
import random
from typing import Any

import numpy as np

GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)
FRESH_SOURCES = {"default_rng", "RandomState", "Random", "SystemRandom", "urandom", "uuid4"}  # no state to watch
REASON = "it draws random numbers with Python or NumPy"


def _state(generator: Any) -> object:
    if isinstance(generator, random.SystemRandom):
        return object()  # unlike any other
    if generator is random or isinstance(generator, random.Random):
        return generator.getstate()
    is_new = isinstance(generator, np.random.Generator)
    return pickle.dumps(generator.bit_generator.state if is_new else generator.get_state(legacy=False))


class Draws:
    """Watches the two global generators, and those that it is shown."""

    def __init__(self) -> None:
        self._states: dict[Any, object] = {each: _state(each) for each in (random, np.random)}

    def watch(self, thing: Any) -> None:
        """Takes any object, and overlooks what is no generator."""
        if issubclass(type(thing), GENERATORS) and thing not in self._states:
            self._states[thing] = _state(thing)

    def were_made(self) -> bool:
        return any(_state(generator) != before for generator, before in self._states.items())
