"""Finds a function's source, and makes its converted copy, which shares its globals and its closure."""

from __future__ import annotations
import __future__

import ast
import functools
import inspect
import linecache
import types
import weakref
from collections.abc import Iterator
from typing import Any

from oarlock.capture.source.statements import Function
from oarlock.capture.source.templates import RUNTIME, duplicate

# By identity, since the code objects of two files can compare equal.
_converted: dict[int, tuple[weakref.ref[types.CodeType], types.CodeType | None]] = {}


class NoSourceError(OSError, RuntimeError):
    """A function has no source that could be converted."""


@functools.lru_cache(maxsize=16)
def _parsed(source: str) -> ast.Module:
    return ast.parse(source)


def _definitions(node: ast.AST, class_name: str | None = None) -> Iterator[tuple[Any, str | None]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.Lambda):
            yield child, class_name
        if not isinstance(child, ast.Name | ast.Constant):
            yield from _definitions(child, child.name if isinstance(child, ast.ClassDef) else class_name)


def _is_source_of(node: ast.FunctionDef | ast.Lambda, code: types.CodeType) -> bool:
    first_line = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    if first_line != code.co_firstlineno or getattr(node, "name", "<lambda>") != code.co_name:
        return False
    if len(node.args.posonlyargs + node.args.args) != code.co_argcount:
        return False
    if isinstance(node, ast.FunctionDef):
        return True
    body = node.body  # one line may hold several lambdas
    places = [(line, column) for line, _, column, end in code.co_positions() if end]
    return all((body.lineno, body.col_offset) <= place <= (body.end_lineno, body.end_col_offset) for place in places)  # type: ignore[operator]


def converted_tree(function: types.FunctionType) -> tuple[ast.FunctionDef | ast.Lambda, str | None]:
    """The function's converted definition, and the name of the class that it stands in."""
    code = function.__code__
    try:
        tree = _parsed("".join(linecache.getlines(code.co_filename, function.__globals__)))
    except SyntaxError:
        tree = ast.Module([], [])
    found = [entry for entry in _definitions(tree) if _is_source_of(entry[0], code)]
    if not found or code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        raise NoSourceError(
            f"the source of {function.__qualname__} ({code.co_filename}:{code.co_firstlineno}) cannot be found, and "
            "full_graph=True converts source; define it in a file, or use the default mode, which needs none"
        )
    node, class_name = duplicate(found[-1][0]), found[-1][1]
    Function(class_name).convert(node)
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kw_defaults)  # the copy gets the values
    for parameter in ast.walk(node.args):
        if isinstance(parameter, ast.arg):
            parameter.annotation = None
    if isinstance(node, ast.FunctionDef):
        node.decorator_list, node.returns = [], None
    return ast.fix_missing_locations(node), class_name


def _inner_codes(code: types.CodeType) -> Iterator[types.CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield constant
            yield from _inner_codes(constant)


def _remember(code: types.CodeType, converted: types.CodeType | None) -> None:
    key = id(code)
    _converted[key] = weakref.ref(code, lambda _: _converted.pop(key, None)), converted


def _mark_converted(code: types.CodeType) -> None:
    """Nested functions were converted with their parent, but the methods of a nested class were not."""
    _remember(code, None)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType) and constant.co_flags & inspect.CO_OPTIMIZED:
            _mark_converted(constant)


def _converted_code(function: types.FunctionType) -> types.CodeType:
    """Compiled inside a function that has its free variables, in a class if it had one, which mangles its names."""
    code = function.__code__
    node, class_name = converted_tree(function)
    module: Any = ast.parse("class Outer:\n    def enclosing():\n        pass")
    enclosing = module.body[0].body[0]
    enclosing.args.args = [ast.arg(name) for name in (RUNTIME, *code.co_freevars)]
    if isinstance(node, ast.FunctionDef):
        node.name = "_oarlock_function"  # so that the function's own name still means what it did
    enclosing.body = [node if isinstance(node, ast.FunctionDef) else ast.Expr(node)]
    if class_name is None:
        module.body = [enclosing]
    else:
        module.body[0].name = class_name
    flags = __future__.annotations.compiler_flag
    codes = list(_inner_codes(compile(ast.fix_missing_locations(module), code.co_filename, "exec", flags, True)))
    result = next(each for each in codes if each.co_name in ("_oarlock_function", "<lambda>"))
    result = result.replace(co_name=code.co_name, co_qualname=code.co_qualname)
    _mark_converted(result)
    return result


def with_code(function: types.FunctionType, code: types.CodeType, closure: dict[str, Any]) -> types.FunctionType:
    """A copy of `function`. `closure` has the cells that it does not share."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or ())) | closure
    copied = types.FunctionType(
        code,
        function.__globals__,
        function.__name__,
        function.__defaults__,
        tuple(map(cells.get, code.co_freevars)),  # type: ignore[arg-type]
    )
    copied.__kwdefaults__, copied.__qualname__ = function.__kwdefaults__, function.__qualname__
    return copied


def converted(function: types.FunctionType, runtime: Any) -> types.FunctionType:
    """The source of each function is converted once, however many closures are made from it."""
    if id(function.__code__) not in _converted:
        _remember(function.__code__, _converted_code(function))
    code = _converted[id(function.__code__)][1]
    return function if code is None else with_code(function, code, {RUNTIME: types.CellType(runtime)})
