"""The Paddle names that a module's source uses and Oarlock lacks."""

from __future__ import annotations

import ast
import collections
import functools
import importlib
import inspect
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from oarlock_cli.stages import Stage

_ABSENT = object()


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
        return getattr(owner, last)
    try:
        return importlib.import_module(name)
    except ImportError:
        return _ABSENT


def _is_refused(value: Any) -> bool:
    """Whether it can be imported and subclassed, but raises when it is called."""
    return isinstance(value, type) and hasattr(value, "refusal")


@functools.cache
def _lacking(name: str) -> str | None:
    """The shortest part of a name that does not exist, or that raises when it is called."""
    parts = name.split(".")
    prefixes = (".".join(parts[:count]) for count in range(1, len(parts) + 1))
    return next((prefix for prefix in prefixes if _lookup(prefix) is _ABSENT or _is_refused(_lookup(prefix))), None)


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


def _uses(nodes: Mapping[ast.AST, Stage]) -> Iterator[tuple[Any, str]]:
    """Each Paddle name with its node: an imported name, a call or an attribute."""
    bindings: set[tuple[str, str]] = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in (alias for alias in node.names if _is_paddle(alias.name)):
                bindings.add((alias.asname, alias.name) if alias.asname else ("paddle", "paddle"))
                yield alias, alias.name
        elif isinstance(node, ast.ImportFrom) and not node.level and _is_paddle(node.module):
            for alias in node.names:
                name = f"{node.module}.{alias.name}".removesuffix(".*")
                bindings.add((alias.asname or alias.name, name))
                yield alias, name
    counts = collections.Counter(local for local, _ in bindings)
    imported = {local: name for local, name in bindings if counts[local] == 1}  # else it depends on which import ran
    for node in nodes:  # a name that is also a variable somewhere may mean either
        if isinstance(node, ast.arg) or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)):
            imported.pop(node.arg if isinstance(node, ast.arg) else node.id, None)
    for node in nodes:
        if isinstance(node, ast.Call) and (called := _dotted(node.func, imported)):
            yield node, called
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load) and (found := _dotted(node, imported)):
            yield node, found
        for decorator in getattr(node, "decorator_list", ()):
            if found := _dotted(decorator, imported):
                yield decorator, found


def _modules(nodes: Mapping[ast.AST, Stage]) -> Iterator[tuple[Any, str]]:
    """The paths that import statements need as modules: an attribute of that name is not enough for them."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((alias, alias.name) for alias in node.names if _is_paddle(alias.name))
        elif isinstance(node, ast.ImportFrom) and not node.level and _is_paddle(node.module):
            yield node, str(node.module)


@functools.cache
def _importable(module: str) -> bool:
    try:
        importlib.import_module(module)
    except ImportError:
        return False
    return True


def _findings(nodes: Mapping[ast.AST, Stage]) -> Iterator[tuple[int, str, Stage]]:
    decorators = {decorator for node in nodes for decorator in getattr(node, "decorator_list", ())}
    for node, module in _modules(nodes):
        if not _lacking(module) and not _importable(module):
            yield node.lineno, module, nodes[node]
    for node, name in _uses(nodes):
        if lacking := _lacking(name):
            fails_here = _lookup(name) is _ABSENT or isinstance(node, ast.Call) or node in decorators
            yield node.lineno, lacking, nodes[node] if fails_here else Stage.LATER
        elif isinstance(node, ast.Call):
            yield from ((node.lineno, f"{name}({keyword}=)", nodes[node]) for keyword in _unknown_keywords(name, node))


def lacking_names(nodes: Mapping[ast.AST, Stage]) -> dict[tuple[int, str], Stage]:
    """The line and the name of each finding among a module's nodes, and the earliest stage at which it fails."""
    return {(line, name): stage for line, name, stage in sorted(_findings(nodes), reverse=True)}
