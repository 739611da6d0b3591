"""Rewrites a function's statements.

Branches and loop bodies stay where they are, in the function's own frame, so closures, `super()`, generators and
tracebacks keep their meaning. For a tensor's condition the runtime lets both branches run in turn, or the body again,
and saves and restores the variables between them through their cells.
"""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from oarlock.capture.source import names
from oarlock.capture.source.expressions import Expressions, can_defer
from oarlock.capture.source.templates import cells, constant, duplicate, expression, statements

_MAX_CHAIN = 8  # early exits or `elif`s that may nest, each in the `else` of the one before
_BRANCH = """
if B.then():
    THEN
if B.otherwise():
    OTHERWISE
B.end()
"""


def _jumps(nodes: Sequence[ast.AST], of_loop: bool = True) -> bool:
    """Whether the code may be left other than at its end. `of_loop` counts `break` and `continue`."""
    for node in nodes:
        if isinstance(node, ast.Return | ast.Raise) or (of_loop and isinstance(node, ast.Break | ast.Continue)):
            return True
        if isinstance(node, ast.While | ast.For):
            if _jumps(node.body, False) or _jumps(node.orelse, of_loop):
                return True
        elif isinstance(node, (*names.SCOPES, ast.expr)) or _is_check(node):
            continue
        elif _jumps(list(ast.iter_child_nodes(node)), of_loop):
            return True
    return False


def _is_check(node: ast.AST) -> bool:
    """Whether a statement is `if ...: raise ...`, which is an assertion in other words."""
    if not isinstance(node, ast.If) or node.orelse or not isinstance(first := node.body[0], ast.Raise):
        return False
    return first.exc is not None and can_defer(first.exc)


def _breaks(nodes: Sequence[ast.AST]) -> bool:
    return any(
        isinstance(node, ast.Break)
        or _breaks(node.orelse if isinstance(node, ast.While | ast.For) else list(ast.iter_child_nodes(node)))
        for node in nodes
    )


def _always_jumps(block: Sequence[ast.stmt]) -> bool:
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return _always_jumps(last.body) and _always_jumps(last.orelse)
    if isinstance(last, ast.While):
        return isinstance(last.test, ast.Constant) and bool(last.test.value) and not _breaks(last.body)
    if isinstance(last, ast.With):
        return _always_jumps(last.body)
    if isinstance(last, ast.Try):
        return _always_jumps(last.body + last.orelse) and all(_always_jumps(part.body) for part in last.handlers)
    return isinstance(last, ast.Return | ast.Raise | ast.Break | ast.Continue)


def _is_group(node: ast.AST) -> bool:
    return getattr(node, "is_group", False)


def _grouped(block: list[ast.stmt]) -> list[ast.stmt]:
    """Cuts a block with many early exits into groups. The groups follow one another, so the graph stays shallow."""
    exits = [at for at, node in enumerate(block) if _jumps([node])]
    if len(exits) <= _MAX_CHAIN:
        return block
    groups: list[Any] = []
    for start, stop in itertools.pairwise([0, *exits[_MAX_CHAIN::_MAX_CHAIN], len(block)]):
        groups.append(ast.copy_location(ast.If(constant(True), block[start:stop], []), block[start]))
        groups[-1].is_group = True
    return groups


def _simplified(block: list[ast.stmt]) -> list[ast.stmt]:
    """Moves what follows a branch that always jumps into the other one, and an assigning test into its loop."""
    block[:] = _grouped(block)
    for at, node in enumerate(block):
        rest = block[at + 1 :]
        if isinstance(node, ast.If) and rest and not _is_check(node) and not _is_group(node):
            other = node.orelse if _always_jumps(node.body) else node.body if _always_jumps(node.orelse) else None
            if other is not None:
                other.extend(rest)
                del block[at + 1 :]
        if isinstance(node, ast.While) and not can_defer(node.test):
            leave = statements("if not TEST:\n    END\n    break", node, TEST=node.test, END=node.orelse)
            node.test, node.body, node.orelse = ast.copy_location(constant(True), node), leave + node.body, []
        if not isinstance(node, names.SCOPES):
            for holder in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
                for field in ("body", "orelse", "finalbody"):
                    _simplified(getattr(holder, field, []))
    return block


class _Chains(ast.NodeTransformer):
    """Turns a long `elif` chain into a `Choice` and a balanced tree of branches on it."""

    def __init__(self, numbers: Iterator[int]) -> None:
        self.numbers = numbers

    def visit(self, node: ast.AST) -> Any:
        return node if isinstance(node, (*names.SCOPES, ast.expr)) else super().visit(node)

    def visit_If(self, node: ast.If) -> ast.AST:
        links = [node]
        while len(links[-1].orelse) == 1 and isinstance(link := links[-1].orelse[0], ast.If) and can_defer(link.test):
            links.append(link)
        if len(links) <= _MAX_CHAIN or not can_defer(node.test):
            return self.generic_visit(node)
        choice = f"_oarlock_choice{next(self.numbers)}"
        bodies = [[self.visit(part) for part in body] for body in (*(link.body for link in links), links[-1].orelse)]

        def tree(start: int, stop: int) -> list[ast.stmt]:
            if stop - start == 1:
                return bodies[start]
            middle = (start + stop) // 2
            snippet = f"if CHOICE.is_below({start}, {middle}, {stop}):\n    LOW\nelse:\n    HIGH"
            return statements(
                snippet, links[middle - 1], CHOICE=choice, LOW=tree(start, middle), HIGH=tree(middle, stop)
            )

        (root,) = tree(0, len(bodies))
        made: Any = expression("_oarlock.Choice()", node)
        made.args = [expression("lambda: TEST", link.test, TEST=link.test) for link in links]
        made.is_choice = True
        root.test.func.value = ast.NamedExpr(ast.Name(choice, ast.Store()), made)  # type: ignore[attr-defined]
        return ast.fix_missing_locations(root)


class Function(Expressions):
    """Converts one function in place."""

    def __init__(self, class_name: str | None) -> None:
        self.class_name = class_name
        self.numbers = itertools.count(1)
        self.loops: list[str] = []

    def convert(self, node: ast.FunctionDef | ast.Lambda) -> None:
        parameters = [*node.args.posonlyargs, *node.args.args]
        self.first_parameter = parameters[0].arg if parameters else None
        if isinstance(node, ast.Lambda):
            self.in_lambda = True
            node.body = self.visit(node.body)
            return
        docstring = node.body[:1] if ast.get_docstring(node) is not None else []
        declarations = [n for n in names.in_scope(node.body) if isinstance(n, ast.Global | ast.Nonlocal)]
        self.globals = {name for n in declarations if isinstance(n, ast.Global) for name in n.names}
        self.nonlocals = {name for n in declarations if isinstance(n, ast.Nonlocal) for name in n.names}
        body = node.body[len(docstring) :]
        body = [_Chains(self.numbers).visit(statement) for statement in body]
        if not _always_jumps(body):
            body += statements("return None", node.body[-1])
        self.liveness = names.Liveness(_simplified(body))
        snippet = "with _oarlock.Frame() as _oarlock_frame:\n    BODY\n    return _oarlock_frame.result()"
        node.body = [*docstring, *declarations, *statements(snippet, node.body[-1], BODY=self.block(body))]

    def _variables(self, nodes: Sequence[ast.AST], at: ast.AST) -> ast.expr:
        return cells(names.assigned(nodes) - self.globals - self.nonlocals, at)

    def _live(self, live: set[str], nodes: Sequence[ast.AST]) -> ast.expr:
        return constant({self.mangled(name) for name in live & names.assigned(nodes)})

    def _branch(self, opening: str, at: ast.stmt, scope: Sequence[ast.AST], live: set[str], **parts: Any) -> Any:
        """`parts` are functions, since `scope` has to be read before the code in it is rewritten."""
        filled = {"B": f"_oarlock_if{next(self.numbers)}", "CELLS": self._variables(scope, at)}
        filled |= {"LIVE": self._live(live, scope), "OTHERWISE": []}
        return statements(f"B = {opening}{_BRANCH}", at, **filled | {name: make() for name, make in parts.items()})

    def block(self, block: Sequence[ast.stmt]) -> list[ast.stmt]:
        result: list[ast.stmt] = []
        for at, node in enumerate(block):
            jumps, rest = _jumps([node]), block[at + 1 :]
            result += self._announced(node)
            converted = self.visit(node)
            result += converted if isinstance(converted, list) else [converted]
            if _is_group(node):
                return result + [part for group in rest for part in self._later_group(group)]
            if jumps and rest:
                return result + self._unless_jumped(rest)
        return result

    def _later_group(self, group: Any) -> list[ast.stmt]:
        """Outside loops the only jumps leave the function, and the variables don't matter after those."""
        opening = f"_oarlock_frame.unless_jumped(CELLS, LIVE, {not self.loops})"
        return self._branch(opening, group, group.body, self.liveness.after[group], THEN=lambda: self.block(group.body))

    def _unless_jumped(self, block: Sequence[ast.stmt], first: Sequence[ast.stmt] = ()) -> list[ast.stmt]:
        live, opening = self.liveness.after[block[-1]], "_oarlock_frame.unless_jumped(CELLS, LIVE)"
        return self._branch(opening, block[0], [*first, *block], live, THEN=lambda: [*first, *self.block(block)])

    def _announced(self, node: ast.stmt) -> list[ast.stmt]:
        """Tells the runtime of the outer variables that a statement is about to assign."""
        targets = names.assigned([node])
        result = []
        if targets & self.nonlocals:
            result += statements("_oarlock.assigning(CELLS)", node, CELLS=cells(targets & self.nonlocals, node))
        for name in sorted(targets & self.globals):
            result += statements("_oarlock.assigning_global(NAME)", node, NAME=constant(self.mangled(name)))
        return result

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not getattr(node, "is_choice", False):
            return super().visit_Call(node)
        for deferred in node.args:
            deferred.body = self.test(deferred.body)  # type: ignore[attr-defined]
        return node

    def visit_If(self, node: ast.If) -> list[ast.stmt]:
        if _is_check(node):
            raising: Any = self.generic_visit(node.body[0])
            snippet = "if _oarlock.fails(TEST, lambda: ERROR):\n    RAISE"
            return statements(snippet, node, TEST=self.test(node.test), ERROR=duplicate(raising.exc), RAISE=[raising])
        return self._branch(
            "_oarlock_frame.branch(TEST, CELLS, LIVE)",
            node,
            [*node.body, *node.orelse],
            self.liveness.after[node],
            TEST=lambda: self.test(node.test),
            THEN=lambda: self.block(node.body),
            OTHERWISE=lambda: self.block(node.orelse),
        )

    def visit_While(self, node: ast.While | ast.For) -> list[ast.stmt]:
        loop = f"_oarlock_loop{next(self.numbers)}"
        scope = [*node.body, *([node.target] if isinstance(node, ast.For) else [])]
        parts: dict[str, Any] = {"L": loop, "CELLS": self._variables(scope, node)}
        parts |= {"LIVE": self._live(self.liveness.at_head[node], scope)}
        parts |= {"AFTER": self._live(self.liveness.after[node], scope)}
        self.loops.append(loop)
        if isinstance(node, ast.While):
            snippet = "L = _oarlock_frame.loop(CELLS, LIVE, AFTER)\nwhile L.proceeds(lambda: TEST):\n    BODY"
            parts |= {"TEST": self.test(node.test), "BODY": self.block(node.body)}
        else:
            snippet = "L = _oarlock_frame.loop_over(ITEMS, CELLS, LIVE, AFTER)\nwhile L.advances():\n    BODY"
            taking = statements("TARGET = L.item()", node, TARGET=self.visit(node.target), L=loop)
            body = self._unless_jumped(node.body, taking) if _jumps(node.body) else taking + self.block(node.body)
            parts |= {"ITEMS": self.visit(node.iter), "BODY": body}
        self.loops.pop()
        if not node.orelse:
            return statements(f"{snippet}\nL.finish()", node, **parts)
        opening, live = f"_oarlock_frame.branch({loop}.finish(), CELLS, LIVE)", self.liveness.after[node]
        ending = self._branch(opening, node, node.orelse, live, THEN=lambda: self.block(node.orelse))
        return statements(snippet, node, **parts) + ending

    visit_For = visit_While

    def visit_Break(self, node: ast.Break) -> list[ast.stmt]:
        return statements("if L.breaks():\n    JUMP", node, L=self.loops[-1], JUMP=[node])

    def visit_Continue(self, node: ast.Continue) -> list[ast.stmt]:
        return statements("if L.continues():\n    JUMP", node, L=self.loops[-1], JUMP=[node])

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        value = self.visit(node.value) if node.value else constant(None)
        return statements("if _oarlock_frame.returns(X):\n    return _oarlock_frame.result()", node, X=value)

    def visit_Raise(self, node: ast.Raise) -> Any:
        self.generic_visit(node)
        if node.exc is None:
            return node
        snippet = "if _oarlock_frame.is_plain:\n    RAISE\nelse:\n    _oarlock_frame.raise_later(ERROR)"
        return statements(snippet, node, RAISE=[node], ERROR=duplicate(node.exc))

    def visit_Assert(self, node: ast.Assert) -> Any:
        if node.msg is not None and not can_defer(node.msg):
            return self.generic_visit(node)
        error = ast.Call(ast.Name("AssertionError", ast.Load()), [self.visit(node.msg)] if node.msg else [], [])
        snippet = "if __debug__ and _oarlock.fails(_oarlock.negation(TEST), lambda: ERROR):\n    raise AGAIN"
        return statements(snippet, node, TEST=self.test(node.test), ERROR=error, AGAIN=duplicate(error))

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign) -> ast.AST:
        if isinstance(node, ast.Assign):
            node.targets = [self.visit(target) for target in node.targets]
        else:
            node.target = self.visit(node.target)
        if node.value is not None and not isinstance(node.value, ast.Name | ast.Constant):
            node.value = expression("_oarlock.bound(X)", node.value, X=self.visit(node.value))
        return node

    visit_AnnAssign = visit_Assign

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        """`+=` changes a list in place, so the runtime has to see the old value."""
        target = node.target
        path = [below for below in ast.walk(target) if isinstance(below, ast.expr)]
        repeatable = all(isinstance(below, ast.Name | ast.Attribute | ast.Constant | ast.Subscript) for below in path)
        old = duplicate(target)
        old.ctx = ast.Load()
        noting = statements("_oarlock.changing(X)", node, X=self.visit(old)) if repeatable else []
        return [*noting, self.generic_visit(node)]  # type: ignore[list-item]

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> list[ast.stmt]:
        return statements("pass", node)  # it has moved to the top, ahead of the lambdas that name its variables

    visit_Nonlocal = visit_Global

    def visit_With(self, node: ast.With) -> ast.AST:
        node.items, node.body = [self.visit(item) for item in node.items], self.block(node.body)
        return node

    def visit_Try(self, node: ast.Try) -> ast.AST:
        if node.orelse:
            node.orelse = self._unless_jumped(node.orelse) if _jumps(node.body) else self.block(node.orelse)
        node.body = self.block(node.body)
        if node.handlers:
            snippet = "with _oarlock.handling():\n    BODY"
            node.body = statements(snippet, node, BODY=node.body)
        for handler in node.handlers:
            handler.body = self.block(handler.body)
        if node.finalbody:
            snippet = "with _oarlock_frame.regardless_of_jumps():\n    BODY"
            node.finalbody = statements(snippet, node, BODY=self.block(node.finalbody))
        return node

    visit_TryStar = visit_Try  # type: ignore[assignment]

    def visit_Match(self, node: ast.Match) -> ast.AST:
        node.subject = self.visit(node.subject)
        for case in node.cases:
            case.body = self.block(case.body)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        Function(self.class_name).convert(node)
        return node
