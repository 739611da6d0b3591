"""Which variables a piece of code assigns, and which are still needed at each branch and loop."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence

SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)


def in_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes and all below them, but for the insides of nested scopes and the targets of comprehensions."""
    for node in nodes:
        yield node
        if isinstance(node, ast.comprehension):
            yield from in_scope([node.iter, *node.ifs])
        elif not isinstance(node, SCOPES):
            yield from in_scope(ast.iter_child_nodes(node))


def assigned(nodes: Iterable[ast.AST]) -> set[str]:
    names = set()
    for node in in_scope(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(name := getattr(node, "name", None) or getattr(node, "rest", None), str):
            names.add(name)  # a function, a class, a caught exception, or a capture in a pattern
    return names


def read(nodes: Iterable[ast.AST | None]) -> set[str]:
    names = set()
    for node in (below for top in nodes if top is not None for below in ast.walk(top)):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            names.add(node.target.id)
    return names


def _surely_assigned(target: ast.AST) -> set[str]:
    if isinstance(target, ast.Tuple | ast.List):
        return set().union(*map(_surely_assigned, target.elts))
    return {target.id} if isinstance(target, ast.Name) else set()


class Liveness:
    """For each statement, the variables that may be read `before` and `after` it without being assigned first.

    A jump in code that depends on a tensor only sets a flag, and skips the statements on its way. So it counts as
    going both to its target and straight on.
    """

    def __init__(self, body: Sequence[ast.stmt]) -> None:
        self.before: dict[ast.AST, set[str]] = {}
        self.after: dict[ast.AST, set[str]] = {}
        self.at_head: dict[ast.AST, set[str]] = {}
        nested = [node for node in in_scope(body) if isinstance(node, (*SCOPES, ast.GeneratorExp))]
        self._block(body, set(), read(nested))

    def _block(self, block: Sequence[ast.stmt], live: set[str], always: set[str]) -> set[str]:
        """`always` holds what a closure, a handler or the target of a jump may read."""
        for statement in reversed(block):
            self.after[statement] = live = live | always
            self.before[statement] = live = self._statement(statement, live, always) | always
        return live | always

    def _statement(self, node: ast.stmt, live: set[str], always: set[str]) -> set[str]:
        if isinstance(node, ast.Assign):
            return live.difference(*map(_surely_assigned, node.targets)) | read([node])
        if isinstance(node, ast.If):
            return read([node.test]) | self._block(node.body, live, always) | self._block(node.orelse, live, always)
        if isinstance(node, ast.While | ast.For):
            return self._loop(node, live, always)
        if isinstance(node, ast.With):
            return read(node.items) | self._block(node.body, live, always)
        blocks = [getattr(node, field, []) for field in ("body", "orelse", "finalbody")] * (
            not isinstance(node, SCOPES)
        )
        blocks += [part.body for part in (*getattr(node, "handlers", ()), *getattr(node, "cases", ()))]
        live = live | read([node])
        for block in blocks:
            self._block(block, live, live)
        return live

    def _loop(self, node: ast.While | ast.For, live: set[str], always: set[str]) -> set[str]:
        head = live | self._block(node.orelse, live, always) | read([getattr(node, "test", None)])
        jumps = any(isinstance(below, ast.Break | ast.Continue) for below in in_scope(node.body))
        while True:
            entry = self._block(node.body, head, always | head if jumps else always)
            if isinstance(node, ast.For):
                entry = entry - _surely_assigned(node.target) | read([node.target])
            if entry <= head:
                self.at_head[node] = head
                return head | read([getattr(node, "iter", None)])
            head = head | entry
