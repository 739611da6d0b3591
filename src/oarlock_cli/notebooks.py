"""Reads the Python in Jupyter notebooks, without IPython's magics and shell commands."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path

_RUNS_PYTHON = r"(?:time|timeit|prun|capture|debug|python3?|(?:writefile|file)\b.*\.py)"
_CELL_MAGIC = re.compile(rf"\s*%%({_RUNS_PYTHON}\b)?")
# What a line that is not Python becomes. The first pattern that matches decides.
_REWRITES = (
    (re.compile(r"(\s*)%(?:time|timeit|prun)(?:\s+-[nrpsl]\s*\w+|\s+-\w+)*\s+(.*)"), r"\1\2"),
    (re.compile(r"(\s*[\w.,\s]+=\s*)%time\s+(.*)"), r"\1\2"),
    (re.compile(r"(\s*[\w.,\s]+=\s*)[!%].*"), r"\1None"),
    (re.compile(r"(\s*)(?:[!%?].*|[\w.*]+\?+\s*|(?:cat|cd|conda|cp|ls|mkdir|mv|pip|rm|run)\s.*)"), r"\1pass"),
)


def code_cells(path: Path) -> Iterator[tuple[int, str]]:
    """Each cell of code with its number, which counts cells of every kind from 1."""
    match json.loads(path.read_bytes()):
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}]}:
            pass
        case _:
            raise ValueError("it is not a notebook")
    for number, cell in enumerate(cells, 1):
        match cell:
            case {"cell_type": "code", "source": str() | list() as source} | {"input": str() | list() as source}:
                yield number, "".join(map(str, source))
            case {"cell_type": str(kind)} if kind != "code":
                pass
            case _:
                raise ValueError(f"its cell {number} is damaged")


def parse_cell(source: str) -> ast.Module:
    """The cell's Python, with its lines in their places. A cell in another language, such as `%%bash`, is empty."""
    if (magic := _CELL_MAGIC.match(source)) and not magic[1]:
        return ast.Module([], [])
    lines = re.split(r"\r\n?|\n", source)
    indent = next((line[: -len(line.lstrip())] for line in lines if line.strip()), "")  # IPython drops this too
    lines = [line.removeprefix(indent) for line in lines]
    while True:  # the parser finds the magics, so a line in a string or a bracket is never taken for one
        try:
            return ast.parse("\n".join(lines))
        except SyntaxError as error:
            if not _rewrite(lines, min(error.lineno or 1, len(lines)) - 1):
                raise


def _rewrite(lines: list[str], at: int) -> bool:
    """Turns the magic at a line, with the lines that continue it, into Python. Returns False if there is none."""
    while at and lines[at - 1].endswith("\\"):
        at -= 1
    for pattern, replacement in _REWRITES:
        if found := pattern.fullmatch(lines[at]):
            lines[at] = found.expand(replacement)
            continued = found[0].endswith("\\") and not lines[at].endswith("\\")
            while continued and (at := at + 1) < len(lines):
                continued, lines[at] = lines[at].endswith("\\"), ""
            return True
    return False
