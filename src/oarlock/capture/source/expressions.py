"""Rewrites the expressions whose meaning Python does not let a tensor decide, and those that change an object."""

from __future__ import annotations

import ast
from typing import Any

from oarlock.capture.source.templates import constant, expression

_CANNOT_MOVE = (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)
_NEED_THEIR_FRAME = {"locals", "vars", "globals", "eval", "exec", "dir", "super"}
_CONSUMERS = {"sum", "list", "tuple", "max", "min"}  # a generator expression that they get may as well be a list
_COMPARISONS = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}
_COMPARISONS |= {ast.Is: "is_", ast.IsNot: "is_not", ast.In: "in", ast.NotIn: "not_in"}


def can_defer(*nodes: ast.AST) -> bool:
    """Whether expressions mean the same inside a lambda."""
    return not any(
        isinstance(below, _CANNOT_MOVE) or getattr(below, "id", None) in _NEED_THEIR_FRAME - {"super", "globals"}
        for node in nodes
        for below in ast.walk(node)
    )


class Expressions(ast.NodeTransformer):
    first_parameter: str | None = None
    class_name: str | None = None
    in_lambda = False

    def mangled(self, name: str) -> str:
        private = self.class_name and name.startswith("__") and not name.endswith("__")
        return f"_{(self.class_name or '').lstrip('_')}{name}" if private else name

    def test(self, node: ast.expr) -> ast.expr:
        """An expression of which only the truth matters."""
        if isinstance(node, ast.BoolOp):
            return self._boolean(node, [self.test(value) for value in node.values])
        return expression("_oarlock.truth(X)", node, X=self.visit(node))

    def _boolean(self, node: ast.BoolOp, values: list[ast.expr]) -> ast.expr:
        if not can_defer(*values[1:]):
            return ast.copy_location(ast.BoolOp(node.op, values), node)
        function = "both" if isinstance(node.op, ast.And) else "either"
        result = values[-1]
        for value in reversed(values[:-1]):
            result = expression(f"_oarlock.{function}(X, lambda: Y)", node, X=value, Y=result)
        return result

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        return self._boolean(node, [self.visit(value) for value in node.values])

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not):
            return expression("_oarlock.negation(X)", node, X=self.test(node.operand))
        return self.generic_visit(node)

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        if not can_defer(node.body, node.orelse):
            return self.generic_visit(node)
        parts = {"TEST": self.test(node.test), "X": self.visit(node.body), "Y": self.visit(node.orelse)}
        return expression("_oarlock.choose(TEST, lambda: X, lambda: Y)", node, **parts)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        deferrable = can_defer(*node.comparators[1:])
        self.generic_visit(node)
        if not deferrable:
            return node
        names = constant(tuple([_COMPARISONS[type(operator)] for operator in node.ops]))
        call: Any = expression("_oarlock.compare(NAMES, X, Y)", node, NAMES=names, X=node.left, Y=node.comparators[0])
        call.args += [expression("lambda: X", node, X=later) for later in node.comparators[1:]]
        return call

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = getattr(node.func, "id", None)
        if name in _CONSUMERS and node.args and isinstance(source := node.args[0], ast.GeneratorExp):
            node.args[0] = ast.copy_location(ast.ListComp(source.elt, source.generators), source)
        self.generic_visit(node)
        if name == "super" and not node.args and self.first_parameter and self.class_name:
            return expression("super(__class__, SELF)", node, SELF=self.first_parameter)  # which works in a lambda too
        if name not in _NEED_THEIR_FRAME or (name == "vars" and node.args):
            node.func = expression("_oarlock.callee(F)", node.func, F=node.func)
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        snippet = "_oarlock.reading(X, NAME)" if isinstance(node.ctx, ast.Load) else "_oarlock.setting(X, NAME)"
        node.value = expression(snippet, node.value, X=node.value, NAME=constant(self.mangled(node.attr)))
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        snippet = "_oarlock.indexable(X)" if isinstance(node.ctx, ast.Load) else "_oarlock.assignable(X)"
        node.value = expression(snippet, node.value, X=node.value)
        return node

    def visit_ListComp(self, node: ast.ListComp | ast.GeneratorExp) -> ast.AST:
        (loop, *inner) = node.generators
        if inner or loop.is_async or not can_defer(node):
            return self.generic_visit(node)

        def of_item(result: ast.expr) -> ast.expr:
            source = ast.comprehension(loop.target, expression("(_oarlock_item,)", node), [], 0)
            return expression("lambda _oarlock_item: X[0]", node, X=ast.ListComp(result, [source]))

        keep = self.test(ast.copy_location(ast.BoolOp(ast.And(), loop.ifs), node)) if loop.ifs else None
        parts = {"ITEMS": self.visit(loop.iter), "MAKE": of_item(self.visit(node.elt))}
        parts["KEEP"] = constant(None) if keep is None else of_item(keep)
        maker = "callee(_oarlock.collect)" if isinstance(node, ast.ListComp) else "generate"
        return expression(f"_oarlock.{maker}(ITEMS, KEEP, MAKE)", node, **parts)

    visit_GeneratorExp = visit_ListComp

    def visit_Yield(self, node: ast.Yield) -> ast.AST:
        self.generic_visit(node)
        if not self.in_lambda:
            node.value = expression("_oarlock_frame.yielding(X)", node, X=node.value or constant(None))
        return node

    visit_YieldFrom = visit_Yield  # type: ignore[assignment]

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        outer, self.in_lambda = self.in_lambda, True
        self.generic_visit(node)
        self.in_lambda = outer
        return node

    def _unchanged(self, node: ast.AST) -> ast.AST:
        return node

    visit_arg = visit_ClassDef = visit_AsyncFunctionDef = visit_MatchValue = visit_MatchClass = _unchanged
    visit_MatchMapping = _unchanged
