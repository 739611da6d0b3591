"""No public function or class goes untested."""

import ast
import functools
import importlib
import inspect
import re

import pytest

from optable import cases

MODULES = """tensor linalg fft signal nn nn.functional nn.initializer nn.utils optimizer optimizer.lr io metric amp
autograd distribution geometric text vision.ops vision.transforms incubate.nn.functional"""


@functools.cache
def known_names():
    """The functions that rows name, and what the code of tests and rows refers to. Comments and docstrings are not."""
    rows = [case for family in cases.families() for case in cases.cases_of(family)]
    names = {case.name.partition("-")[0].rpartition(".")[2] for case in rows}
    for path in cases.FOLDER.parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") not in ("np", "math", "operator"):
                names.add(node.attr)
            elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith("paddle"):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.Constant) and node not in docstrings and re.fullmatch(r"\w+", str(node.value)):
                names.add(node.value)  # for getattr
    return names


@pytest.mark.parametrize("path", MODULES.split())
def test_each_has_a_row_or_a_test(path):
    module = importlib.import_module(f"paddle.{path}")
    public = {name: getattr(module, name) for name in getattr(module, "__all__", vars(module)) if name[0] != "_"}
    ours = {
        name: thing
        for name, thing in public.items()
        if (inspect.isfunction(thing) or inspect.isclass(thing))
        and (hasattr(module, "__all__") or thing.__module__.startswith(module.__name__) or path == "linalg")
    }
    assert ours
    tested = {thing for name, thing in ours.items() if name in known_names()}  # under any of its names
    tested |= {base for thing in tested for base in getattr(thing, "__mro__", ())}
    assert " ".join(sorted(name for name, thing in ours.items() if thing not in tested)) == ""
