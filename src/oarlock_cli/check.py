"""`oarlock check`: finds the Paddle names in source, without running it, and looks each one up."""

from __future__ import annotations

import argparse
import ast
import collections
import functools
import importlib
import inspect
import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from oarlock.formats.side_files import is_side_file
from oarlock.profiling import printable
from oarlock_cli import notebooks
from oarlock_cli.report import Report

_ABSENT = object()
_UNREADABLE = (OSError, SyntaxError, ValueError, RecursionError, MemoryError)
_CELL_LINES = 1_000_000  # a notebook is checked as one module, in which cell N starts at N times this line


@functools.cache
def _lookup(name: str) -> Any:
    """The object of a dotted name. Below a plain value, such as a string, anything goes."""
    parent, _, last = name.rpartition(".")
    owner = _lookup(parent) if parent else None
    if owner is _ABSENT or (parent and owner is None):
        return owner
    if parent and not hasattr(owner, last) and inspect.isfunction(owner):  # it may hide a module of its name
        owner = sys.modules.get(parent, owner)
    if parent and hasattr(owner, last):
        found = getattr(owner, last)
        return _ABSENT if isinstance(found, type) and hasattr(found, "refusal") else found
    try:
        return importlib.import_module(name)
    except ImportError:
        return _ABSENT


def _lacking(name: str) -> str | None:
    """The shortest part of a name that does not exist."""
    parts = name.split(".")
    prefixes = (".".join(parts[:count]) for count in range(1, len(parts) + 1))
    return next((prefix for prefix in prefixes if _lookup(prefix) is _ABSENT), None)


def _unknown_keywords(name: str, call: ast.Call) -> list[str]:
    try:
        parameters = inspect.signature(_lookup(name)).parameters
    except (TypeError, ValueError):
        return []
    if hasattr(_lookup(name), "__wrapped__") or any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        return []  # it may take aliases that its signature does not show
    return [keyword.arg for keyword in call.keywords if keyword.arg is not None and keyword.arg not in parameters]


def _is_paddle(module: str | None) -> bool:
    return module is not None and module.partition(".")[0] == "paddle"


def _dotted(node: ast.AST, imported: dict[str, str]) -> str | None:
    attributes = []
    while isinstance(node, ast.Attribute):
        attributes.append(node.attr)
        node = node.value
    root = imported.get(node.id) if isinstance(node, ast.Name) else None
    return root and ".".join([root, *reversed(attributes)])


def _uses(tree: ast.Module) -> Iterator[tuple[int, str, ast.Call | None]]:
    """Each Paddle name with its line, and its call if it is called."""
    bindings: set[tuple[str, str]] = set()
    nodes = list(ast.walk(tree))
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in (alias for alias in node.names if _is_paddle(alias.name)):
                bindings.add((alias.asname, alias.name) if alias.asname else ("paddle", "paddle"))
                yield node.lineno, alias.name, None
        elif isinstance(node, ast.ImportFrom) and not node.level and _is_paddle(node.module):
            for alias in node.names:
                name = f"{node.module}.{alias.name}".removesuffix(".*")
                bindings.add((alias.asname or alias.name, name))
                yield alias.lineno, name, None
    counts = collections.Counter(local for local, _ in bindings)
    imported = {local: name for local, name in bindings if counts[local] == 1}  # else it depends on which import ran
    for node in nodes:  # a name that is also a variable somewhere may mean either
        if isinstance(node, ast.arg) or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)):
            imported.pop(node.arg if isinstance(node, ast.arg) else node.id, None)
    for node in nodes:
        if isinstance(node, ast.Call) and (found := _dotted(node.func, imported)):
            yield node.lineno, found, node
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load) and (found := _dotted(node, imported)):
            yield node.lineno, found, None


def _modules(tree: ast.Module) -> Iterator[tuple[int, str]]:
    """The paths that import statements need as modules: an attribute of that name is not enough for them."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names if _is_paddle(alias.name))
        elif isinstance(node, ast.ImportFrom) and not node.level and _is_paddle(node.module):
            yield node.lineno, str(node.module)


@functools.cache
def _importable(module: str) -> bool:
    try:
        importlib.import_module(module)
    except ImportError:
        return False
    return True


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


def _findings(tree: ast.Module) -> list[tuple[int, str]]:
    found = {(line, module) for line, module in _modules(tree) if not _lacking(module) and not _importable(module)}
    for line, name, call in _uses(tree):
        if lacking := _lacking(name):
            found.add((line, lacking))
        elif call is not None:
            found.update((line, f"{name}({keyword}=)") for keyword in _unknown_keywords(name, call))
    return sorted(found)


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


def run(options: argparse.Namespace) -> Report:
    files = [file for path in options.paths for file in _sources(Path(path))]
    if not files:
        raise FileNotFoundError(f"there is no Python file or notebook in {', '.join(map(str, options.paths))}")
    missing: list[dict[str, Any]] = []
    unreadable: list[dict[str, Any]] = []
    for path in files:
        with warnings.catch_warnings(action="ignore"):  # the source's own, such as a stray backslash
            tree, problems = _parse(path)
        missing += [_location(path, line) | {"name": name} for line, name in _findings(tree)]
        unreadable += [_location(path, line) | {"problem": problem} for line, problem in problems]
    summary = f"{len(files)} files: Oarlock lacks {len({each['name'] for each in missing})} of the names that they use"
    if unreadable:
        summary += f", but {len({each['file'] for each in unreadable})} of the files could not be read in full"
    facts = {"files": len(files), "missing": missing, "unreadable": unreadable}
    return Report(facts, [*map(_line, missing + unreadable), summary], not missing and not unreadable)
