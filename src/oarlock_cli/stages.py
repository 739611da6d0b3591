"""When each part of a module's source runs."""

from __future__ import annotations

import ast
import enum
from collections.abc import Iterator


class Stage(enum.IntEnum):
    """In the order of urgency."""

    IMPORT = 0  # whenever the module is imported
    BRANCH = 1  # at import, under a condition or in a `try` that may catch the error
    LATER = 2  # in a function, or for a type checker


_CONDITIONAL = {
    ast.If: ("body", "orelse"),
    ast.IfExp: ("body", "orelse"),
    ast.While: ("body", "orelse"),
    ast.Match: ("cases",),
    ast.Try: ("body", "handlers", "orelse"),
    ast.TryStar: ("body", "handlers", "orelse"),
}


def _is_for_type_checkers(test: ast.expr) -> bool:
    match test:
        case ast.Name(id="TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"):
            return True
    return False


def _postpones_annotations(tree: ast.Module) -> bool:
    futures = (node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module == "__future__")
    return any(alias.name == "annotations" for node in futures for alias in node.names)


def _stage_of(node: ast.AST, field: str, position: int, postpones: bool) -> Stage:
    """The stage of a node's child, if the node itself runs at import."""
    if field == "body" and isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        return Stage.LATER
    if postpones and field in ("annotation", "returns"):
        return Stage.LATER
    if field == "body" and isinstance(node, ast.If) and _is_for_type_checkers(node.test):
        return Stage.LATER
    if isinstance(node, ast.Try) and not node.handlers:
        return Stage.IMPORT
    if field in _CONDITIONAL.get(type(node), ()) or (isinstance(node, ast.BoolOp) and position):
        return Stage.BRANCH
    return Stage.IMPORT


def staged(tree: ast.Module) -> Iterator[tuple[ast.AST, Stage]]:
    """Every node of a module, with when it runs."""
    postpones = _postpones_annotations(tree)
    waiting: list[tuple[ast.AST, Stage]] = [(tree, Stage.IMPORT)]
    while waiting:
        node, stage = waiting.pop()
        yield node, stage
        if stage is Stage.LATER:  # most of any source, and nothing inside it runs sooner
            waiting += [(child, stage) for child in ast.iter_child_nodes(node)]
            continue
        for field, value in ast.iter_fields(node):
            for position, child in enumerate(value if isinstance(value, list) else [value]):
                if isinstance(child, ast.AST):
                    waiting.append((child, max(stage, _stage_of(node, field, position, postpones))))
