"""What a command has found, for people and for programs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from oarlock.profiling import printable


class Report(NamedTuple):
    facts: dict[str, Any]  # what --json prints
    lines: Sequence[str]
    is_good: bool = True


def table(rows: Iterable[Sequence[Any]]) -> list[str]:
    """Aligned columns. The cells may come from a file."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return ["  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in cells]
