"""What the caller of any export deals with: its inputs, their names, and its error."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np


class ExportError(NotImplementedError, ValueError):
    """A graph does something that the file format has no operator for.

    `causes` names the graph's primitives, and the element types, that are to blame.
    """

    def __init__(self, message: str, causes: Collection[str] = ()) -> None:
        super().__init__(message)
        self.causes = causes


@dataclass(frozen=True)
class Port:
    """One of a graph's inputs: a weight if it has an `array`, and else what the caller of the model gives."""

    name: str
    has_gradient: bool = False
    array: np.ndarray | None = None
    is_kept: bool = True  # even if nothing reads it


def unused_name(name: str, taken: Collection[str]) -> str:
    """`name`, with a number after it if it is taken."""
    candidates = (f"{name}_{number}" if number else name for number in range(len(taken) + 1))
    return next(candidate for candidate in candidates if candidate not in taken)
