"""`oarlock check`: finds the Paddle names in source, without running it, and looks each one up."""

from __future__ import annotations

import argparse
import ast
import heapq
import os
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from oarlock.formats.side_files import is_side_file
from oarlock.profiling import printable
from oarlock_cli import notebooks
from oarlock_cli.following import Project
from oarlock_cli.names import lacking_names
from oarlock_cli.report import Report
from oarlock_cli.stages import Stage, staged

_UNREADABLE = (OSError, SyntaxError, ValueError, RecursionError, MemoryError)
_CELL_LINES = 1_000_000  # a notebook is checked as one module, in which cell N starts at N times this line
_HEADINGS = {
    Stage.IMPORT: "Fails at import:",
    Stage.BRANCH: "May fail at import, in a branch or a try:",
    Stage.LATER: "Fails only if it is used, as inside a function:",
}


def _parse(path: Path) -> tuple[ast.Module, list[tuple[int, str]]]:
    """As much of a file as can be parsed, and the line and cause of each part that can't."""
    tree, problems = ast.Module([], []), []

    def note(start: int, error: Exception) -> None:
        cause = getattr(error, "msg", None) or error
        problems.append((start + (getattr(error, "lineno", None) or 1), f"can't be read: {cause}"))

    try:
        if path.suffix != ".ipynb":
            return ast.parse(path.read_bytes(), str(path)), []
        for number, source in notebooks.code_cells(path):
            try:
                tree.body += ast.increment_lineno(notebooks.parse_cell(source), number * _CELL_LINES).body
            except _UNREADABLE as error:
                note(number * _CELL_LINES, error)
    except _UNREADABLE as error:
        note(0, error)
    return tree, problems


def _sources(path: Path) -> Iterator[Path]:
    if not path.exists():
        raise FileNotFoundError(f"there is no file or folder {path}")
    if not path.is_dir():
        yield path
        return
    unlisted: list[OSError] = []
    for folder, inner, names in os.walk(path, onerror=unlisted.append):
        inner[:] = sorted(n for n in inner if not (is_side_file(n) or os.path.exists(Path(folder, n, "pyvenv.cfg"))))
        yield from (Path(folder, n) for n in sorted(names) if n.endswith((".py", ".ipynb")) and not is_side_file(n))
    yield from (Path(error.filename) for error in unlisted)  # reading these fails too, and that is reported


def _location(path: Path, line: int) -> dict[str, Any]:
    if path.suffix == ".ipynb" and line > _CELL_LINES:
        return {"file": str(path), "cell": line // _CELL_LINES, "line": line % _CELL_LINES}
    return {"file": str(path), "line": line}


def _line(entry: dict[str, Any]) -> str:
    cell = f"cell {entry['cell']}:" if "cell" in entry else ""
    return printable(f"{entry['file']}:{cell}{entry['line']}: {entry.get('name') or entry['problem']}")


def _shown(file: Path) -> Path:
    return file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file


def _checked(paths: Sequence[Path]) -> Iterator[tuple[Path, dict[tuple[int, str], Stage], list[tuple[int, str]]]]:
    """Each file with what it lacks and what can't be read. The imports of a file that is named are followed.

    Files are taken in the order of their stages, so each is read once, at the earliest stage that imports it.
    """
    projects: list[Project | None] = [None if path.is_dir() else Project(path) for path in paths]
    # A script goes before a folder that holds it, or its imports would not be followed.
    waiting = [(Stage.IMPORT, path.is_dir(), at, file) for at, path in enumerate(paths) for file in _sources(path)]
    heapq.heapify(waiting)
    seen: set[str] = set()
    while waiting:
        reached, _, at, file = heapq.heappop(waiting)
        if (real := os.path.realpath(file)) in seen:
            continue
        seen.add(real)
        with warnings.catch_warnings(action="ignore"):  # the source's own, such as a stray backslash
            tree, problems = _parse(file)
        nodes = {node: max(stage, reached) for node, stage in staged(tree)}
        yield file, lacking_names(nodes), problems
        if project := projects[at]:
            for node, stage in nodes.items():
                if isinstance(node, ast.Import | ast.ImportFrom):
                    for imported in project.imported_by(node, file):
                        heapq.heappush(waiting, (stage, False, at, _shown(imported)))


def run(options: argparse.Namespace) -> Report:
    files = sorted(_checked([Path(path) for path in options.paths]), key=lambda each: each[0])
    if not files:
        raise FileNotFoundError(f"there is no Python file or notebook in {', '.join(map(str, options.paths))}")
    groups: dict[Stage, list[dict[str, Any]]] = {stage: [] for stage in Stage}
    unreadable: list[dict[str, Any]] = []
    for path, lacking, problems in files:
        for (line, name), stage in sorted(lacking.items()):
            groups[stage].append(_location(path, line) | {"name": name, "stage": stage.name.lower()})
        unreadable += [_location(path, line) | {"problem": problem} for line, problem in problems]
    missing = [entry for group in groups.values() for entry in group]
    lines = [line for stage, group in groups.items() if group for line in (_HEADINGS[stage], *map(_line, group))]
    summary = f"{len(files)} files: Oarlock lacks {len({each['name'] for each in missing})} of the names that they use"
    if missing:
        summary += f", {len({each['name'] for each in groups[Stage.IMPORT]}) or 'none'} of them needed at import"
    if unreadable:
        lines += ["Not checked:", *map(_line, unreadable)]
        summary += f", but {len({each['file'] for each in unreadable})} of the files could not be read in full"
    facts = {"files": len(files), "missing": missing, "unreadable": unreadable}
    return Report(facts, [*lines, summary], not missing and not unreadable)
