"""Makes syntax trees from fixed snippets. The user's code goes in as trees, never as text."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterable
from typing import Any

RUNTIME = "_oarlock"


class _Filler(ast.NodeTransformer):
    def __init__(self, parts: dict[str, Any]) -> None:
        self.parts = parts

    def visit_Name(self, node: ast.Name) -> ast.AST:
        part = self.parts.get(node.id, node)
        return ast.copy_location(ast.Name(part, node.ctx), node) if isinstance(part, str) else part

    def visit_Expr(self, node: ast.Expr) -> Any:
        block = self.parts.get(getattr(node.value, "id", ""))
        return (block or ast.copy_location(ast.Pass(), node)) if isinstance(block, list) else self.generic_visit(node)


def statements(snippet: str, at: Any, **parts: Any) -> list[ast.stmt]:
    """The snippet at the place of the node `at`. A part replaces its name: a node, a block, or another name."""
    tree = ast.parse(snippet)
    for node in ast.walk(tree):
        ast.copy_location(node, at)
        if isinstance(at, ast.stmt) and hasattr(node, "end_lineno"):  # a traceback shows one line, not a whole block
            node.end_lineno, node.end_col_offset = at.lineno, at.col_offset  # type: ignore[attr-defined]
    return _Filler(parts).visit(tree).body


def expression(snippet: str, at: ast.AST, **parts: Any) -> ast.expr:
    (statement,) = statements(snippet, at, **parts)
    assert isinstance(statement, ast.Expr)
    return statement.value


def cells(names: Iterable[str], at: ast.AST) -> ast.expr:
    """A function whose closure holds the cells of these variables."""
    return expression(
        "lambda: NAMES", at, NAMES=ast.Tuple([ast.Name(n, ast.Load()) for n in sorted(names)], ast.Load())
    )


def constant(value: Any) -> ast.expr:
    return ast.Constant(tuple(sorted(value)) if isinstance(value, set) else value)  # type: ignore[arg-type]


def duplicate(node: Any) -> Any:
    """A deep copy of a tree, made without recursion, since each `elif` is one level."""
    root = copy.copy(node)
    pending = [root]
    while pending:
        parent = pending.pop()
        for field, value in ast.iter_fields(parent):
            members = value if isinstance(value, list) else [value]
            parts = [copy.copy(part) if isinstance(part, ast.AST) else part for part in members]
            setattr(parent, field, parts if isinstance(value, list) else parts[0])
            pending += [part for part in parts if isinstance(part, ast.AST)]
    return root
