"""Base classes for the scripts that a dataset's `pipe_command` runs, which turn raw lines into slots."""

from __future__ import annotations

import itertools
import numbers
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

Slots = Sequence[tuple[str, Sequence[Any]]]


class DataGenerator:
    """A subclass defines `generate_sample`. A sample is a list of (slot's name, values) pairs."""

    batch_size_ = 32

    def set_batch(self, batch_size: int) -> None:
        """Sets how many samples `generate_batch` gets at a time."""
        if batch_size < 1:
            raise ValueError(f"the batch size must be positive, not {batch_size}")
        self.batch_size_ = batch_size

    def generate_sample(self, line: str | None) -> Callable[[], Iterable[Any]]:
        """Gives a function that yields the line's samples."""
        raise NotImplementedError(f"{type(self).__name__} must define generate_sample")

    def generate_batch(self, samples: list[Any]) -> Callable[[], Iterable[Any]]:
        """Gives a function that yields what is written for these samples: by default, themselves."""
        return lambda: samples

    def run_from_stdin(self) -> None:
        """Prints the samples of each line of the standard input."""
        self._print_samples(sys.stdin)

    def run_from_memory(self) -> None:
        """Prints the samples of `generate_sample(None)`."""
        self._print_samples([None])

    def _print_samples(self, lines: Iterable[str | None]) -> None:
        samples = (sample for line in lines for sample in self.generate_sample(line)() if sample is not None)
        while batch := list(itertools.islice(samples, self.batch_size_)):
            sys.stdout.write("".join(map(self._gen_str, self.generate_batch(batch)())))

    def _gen_str(self, line: Any) -> str:
        raise NotImplementedError("use a MultiSlotDataGenerator or a MultiSlotStringDataGenerator")


def _slots_of(sample: Any) -> Slots:
    slots = list(sample) if isinstance(sample, zip) else sample
    if not isinstance(slots, list | tuple):
        raise ValueError(f"a sample must be a list of (name, values) pairs, not a {type(sample).__name__}")
    return slots


class MultiSlotStringDataGenerator(DataGenerator):
    """Writes values that are text already."""

    def _gen_str(self, line: Any) -> str:
        return " ".join([" ".join([str(len(values)), *map(str, values)]) for _, values in _slots_of(line)]) + "\n"


class MultiSlotDataGenerator(MultiSlotStringDataGenerator):
    """Writes numbers, and checks that every sample has the slots of the first."""

    _slot_names: list[str] | None = None

    def _gen_str(self, line: Any) -> str:
        slots = _slots_of(line)
        names = [name for name, _ in slots]
        self._slot_names = self._slot_names or names
        if names != self._slot_names:
            raise ValueError(f"a sample has the slots {names}, and the first had {self._slot_names}")
        for name, values in slots:
            if not isinstance(values, list) or not values or not all(isinstance(x, numbers.Real) for x in values):
                raise ValueError(f"the slot {name!r} needs a list of one number or more, not {values!r}")
        return super()._gen_str(slots)
