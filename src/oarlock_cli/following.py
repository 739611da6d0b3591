"""Finds the files that import statements would load, without loading them."""

from __future__ import annotations

import ast
import contextlib
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

_NOT_FOLLOWED = {"paddle", "oarlock", "oarlock_cli", *sys.stdlib_module_names}


def _file_of(stem: Path) -> Path | None:
    return next((file for file in (stem / "__init__.py", stem.parent / f"{stem.name}.py") if file.is_file()), None)


def _files_along(folder: Path, parts: Sequence[str]) -> Iterator[Path]:
    """The files of a dotted name and of the packages above it."""
    for part in parts:
        folder = folder / part
        if file := _file_of(folder):
            yield file


def _mentions_paddle(file: Path) -> bool:
    with contextlib.suppress(OSError):
        return "paddle" in file.parent.name.lower() or b"paddle" in file.read_bytes().lower()
    return False


class Project:
    """Where a script's imports lead: to its own folder, the one above it or its package, or the current folder.

    An installed package counts too if its name or its first file mentions Paddle.
    """

    def __init__(self, script: Path) -> None:
        folder = script.resolve().parent
        outside = next((each for each in (folder, *folder.parents) if not (each / "__init__.py").is_file()), folder)
        self._folders = [folder, outside, folder.parent, Path.cwd()]
        self._roots: dict[str, Path | None] = dict.fromkeys(_NOT_FOLLOWED)

    def _root_of(self, name: str) -> Path | None:
        """The folder that holds a top-level module. As in Python, a folder without `__init__.py` comes last."""
        for folder in self._folders:
            if _file_of(folder / name):
                return folder
        for folder in map(Path, sys.path):
            if file := _file_of(folder / name):
                return folder if _mentions_paddle(file) else None
        return next((folder for folder in self._folders if (folder / name).is_dir()), None)

    def _absolute(self, parts: Sequence[str]) -> Iterator[Path]:
        if parts[0] not in self._roots:
            self._roots[parts[0]] = self._root_of(parts[0])
        if root := self._roots[parts[0]]:
            yield from _files_along(root, parts)

    def imported_by(self, node: ast.Import | ast.ImportFrom, file: Path) -> Iterator[Path]:
        """The project's files that a statement of `file` loads."""
        level, module = (node.level, node.module) if isinstance(node, ast.ImportFrom) else (0, None)
        for alias in node.names:
            parts = [part for part in f"{module or ''}.{alias.name}".split(".") if part not in ("", "*")]
            if not level:
                yield from self._absolute(parts)
            elif level < len(above := file.resolve().parents):
                if (above[level - 1] / "__init__.py").is_file():
                    yield above[level - 1] / "__init__.py"
                yield from _files_along(above[level - 1], parts)
