"""Writes src/paddle-stubs, from which mypy and editors learn the names that `paddle` assembles or loads on first use.

Run it after a change to the public API. tests/tools/test_types.py fails while the stubs are out of date.
"""

import ast
import dis
import enum
import functools
import importlib
import inspect
import keyword
import re
import shutil
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import paddle
from paddle import _paths
from paddle._lazy import modules_in

FOLDER = Path(__file__).parents[1] / "src" / "paddle-stubs"
# Beside the packages, the top level's modules and those of Paddle's own paths. Checkers read others from their source.
DEEPER = "nn.initializer nn.utils optimizer.lr vision.ops vision.datasets vision.transforms utils.unique_name"
DEEPER += " nn.functional.flash_attention"
KNOWN = {"None", "Any", "bool", "int", "float", "complex", "str", "bytes", "list", "tuple", "dict", "set", "object"}
IMPORTS = {
    **dict.fromkeys(("Callable", "Iterable", "Iterator", "Mapping", "Sequence"), "import collections.abc as _abc"),
    "np.ndarray": "import numpy as _np",
}
SPECIAL = re.compile(r"__(?!class|subclass|init_sub|new|del__|hash|reduce|dir|repr|str|format|replace|annotate)\w+__")
OF_THE_ENGINE = ("dtype", "ndim")  # the members of the engine's Tensor that are Paddle's too
Parameter = inspect.Parameter


def modules() -> list[types.ModuleType]:
    root = Path(paddle.__file__).parent
    packages = [".".join(path.parent.relative_to(root).parts) for path in root.rglob("*/__init__.py")]
    paths = {*packages, *modules_in("paddle"), *DEEPER.split()}
    paths |= {path for path in _paths.PATHS if root.joinpath(*path.split(".")).with_suffix(".py").exists()}
    public = [path for path in paths if not any(part.startswith("_") for part in path.split("."))]
    return [
        paddle,
        *(importlib.import_module(f"paddle.{path}") for path in sorted(public, key=lambda p: (p.count("."), p))),
    ]


def is_ours(thing: Any) -> bool:
    return str(getattr(thing, "__module__", "")).startswith(("paddle", "oarlock"))


def members(module: types.ModuleType) -> dict[str, Any]:
    """Its public names, without what it only imports from other libraries, and without modules."""
    own, found = vars(module), {}
    listed = {*dir(module)} if module is paddle else {*own.get("__all__", ()), *own.get("_lazy_names", ())}
    for name in sorted(name for name in {*listed, *own} if not name.startswith("_") and not keyword.iskeyword(name)):
        home = str(getattr(thing := getattr(module, name), "__module__", "paddle"))
        is_public = (
            name in listed
            or home == module.__name__
            or (home.startswith("paddle") and "._" not in home and "__all__" not in own)
        )
        if is_public and not isinstance(thing, types.ModuleType):
            found[name] = thing
    return found


class Writer:
    def __init__(self) -> None:
        self.modules = {module: members(module) for module in modules()}
        self.homes: dict[int, tuple[str, str]] = {}  # of each class and function, by its id: the shortest path to it
        for module, found in sorted(self.modules.items(), key=lambda pair: pair[0].__name__.startswith("paddle.base")):
            for name, thing in sorted(found.items(), key=lambda pair: pair[0] != getattr(pair[1], "__name__", "")):
                if callable(thing):
                    self.homes.setdefault(id(thing), (module.__name__, name))
        self.imports: set[str] = set()

    def path(self, thing: Any) -> str:
        """Through an alias, since a class may have a member called `paddle` or named like another class."""
        module, name = self.homes[id(thing)]
        self.imports.add(f"import {module} as _{module.replace('.', '_')}")
        return f"_{module.replace('.', '_')}.{name}"

    def annotation(self, text: Any, scope: dict[str, Any]) -> str:
        """`Any`, unless it names only builtins and public classes."""

        def spelled(match: re.Match[str]) -> str:
            if (word := match[0]) in IMPORTS:
                self.imports.add(IMPORTS[word])
                return f"_{word}" if "." in word else f"_abc.{word}"
            if word in KNOWN:
                return word if word == "None" else "_t.Any" if word == "Any" else f"_b.{word}"
            if not inspect.isclass(scope.get(word)):
                raise KeyError(word)
            return self.path(scope[word])

        try:
            return re.sub(r"[A-Za-z_][\w.]*", spelled, text) if isinstance(text, str) and "'" not in text else "_t.Any"
        except KeyError:
            return "_t.Any"

    def function(self, name: str, function: Any, is_method: bool = False) -> str:
        try:
            signature = inspect.signature(function)
        except ValueError:
            return f"def {name}(*args: _t.Any, **kwargs: _t.Any) -> _t.Any: ..."
        inner, public = inspect.unwrap(function), inspect.unwrap(function, stop=lambda each: hasattr(each, "spread"))
        scope, parameters = getattr(inner, "__globals__", {}), []
        for at, each in enumerate(signature.parameters.values()):
            is_literal = type(each.default) in (bool, int, str, type(None))
            default = each.empty if each.default is each.empty else _Text(repr(each.default) if is_literal else "...")
            kind = self.annotation(each.annotation, scope)
            kind = "_t.Any" if each.default is None and "None" not in kind else kind
            is_self = is_method and at == 0 and each.kind is not each.VAR_POSITIONAL
            if any(other.kind is other.VAR_POSITIONAL for other in parameters) and each.kind < each.KEYWORD_ONLY:
                each = each.replace(kind=each.KEYWORD_ONLY)
            parameters.append(each.replace(default=default, annotation=each.empty if is_self else _Text(kind)))
            if each.name == getattr(public, "spread", None):
                parameters[-1] = parameters[-1].replace(annotation=_Text("_t.Any"))
                parameters.append(Parameter("more_sizes", each.VAR_POSITIONAL, annotation=_Text("_t.Any")))
        if hasattr(public, "spread") and "axis" in signature.parameters and "dim" not in signature.parameters:
            parameters.append(
                Parameter("dim", Parameter.KEYWORD_ONLY, default=_Text("..."), annotation=_Text("_t.Any"))
            )
        result = "None" if name == "__init__" else self.annotation(signature.return_annotation, scope)
        if (
            is_method
            and name.startswith("__")
            and name.strip("_") in _operators()
            and "self" not in signature.parameters
        ):
            result = self.path(paddle.Tensor)
        if inspect.isgeneratorfunction(inner) and inner is not function:  # a context manager
            result = "_t.Any"
        listed = inspect.Signature(sorted(parameters, key=lambda each: each.kind), __validate_parameters__=False)
        return f"def {name}{listed} -> {result}:{_body(function)}"

    def member(self, name: str, thing: Any, owner: type) -> Iterator[str]:
        if isinstance(thing, property | functools.cached_property):
            getter = thing.fget if isinstance(thing, property) else thing.func
            kind = self.annotation(
                getattr(getter, "__annotations__", {}).get("return"), getattr(getter, "__globals__", {})
            )
            yield f"@_b.property\ndef {name}(self) -> {kind}:{_body(thing)}"
            if getattr(thing, "fset", True):
                yield f"@{name}.setter\ndef {name}(self, value: _t.Any) -> None: ..."
        elif isinstance(thing, staticmethod | classmethod):
            yield f"@_b.{type(thing).__name__}\n" + self.function(name, thing.__func__, isinstance(thing, classmethod))
        elif inspect.isfunction(thing) or inspect.isfunction(thing := getattr(owner, name, None)):
            yield self.function(name, thing, is_method=True)
        elif not name.startswith("_"):
            yield f"{name}: _t.Any"

    def klass(self, name: str, kind: type) -> str:
        bases = [base for base in kind.__mro__[1:] if id(base) in self.homes][:1]
        inherited = set(bases[0].__mro__ if bases else [object])
        own = [each for each in kind.__mro__ if each not in inherited and is_ours(each)]
        foreign = [each for each in kind.__mro__[1:] if each not in inherited and each.__module__ == "builtins"]
        found, stored = {}, set()
        for each in reversed(own):
            found |= vars(each)
            stored |= {*vars(each).get("__annotations__", ())}
        for thing in found.values():
            code = dis.get_instructions(thing) if inspect.isfunction(thing) else ()
            stored |= {step.argval for step in code if step.opname == "STORE_ATTR"}
        if kind is paddle.Tensor:
            engine = _engine_members()
            found = {key: thing for key, thing in found.items() if key not in engine}
            stored = set()
        lines = [line for key, thing in found.items() if _is_shown(key) for line in self.member(key, thing, kind)]
        lines += [f"{key}: _t.Any" for key in sorted(stored - found.keys()) if not key.startswith("_")]
        if kind is paddle.Tensor:
            lines += ["def __setattr__(self, name: _b.str, value: _t.Any) -> None: ..."]
        if issubclass(kind, enum.Enum) or issubclass(kind, tuple):
            lines += ["def __init__(self, *args: _t.Any, **kwargs: _t.Any) -> None: ..."] * ("__init__" not in found)
        parents = [*map(self.path, bases), *[f"_b.{each.__name__}" for each in foreign[:1]]]
        text = "\n".join([_body(kind).strip().replace("\n    ", "\n"), *lines]).replace("\n", "\n    ")
        return f"class {name}{'(' + ', '.join(parents) + ')' if parents else ''}:\n    {text}"

    def module(self, module: types.ModuleType) -> str:
        self.imports, lines, path = {"import builtins as _b", "import typing as _t"}, [], module.__name__
        for name, thing in self.modules[module].items():
            if not callable(thing) or isinstance(thing, types.GenericAlias):
                kind = self.path(type(thing)) if id(type(thing)) in self.homes else "_t.Any"
                lines.append(f"{name}: {'_b.' + type(thing).__name__ if type(thing) in (int, float, str) else kind}")
            elif (home := self.homes[id(thing)]) != (path, name):
                lines.append(
                    f"from {home[0]} import {name} as {name}" if home[1] == name else f"{name} = {self.path(thing)}"
                )
            else:
                lines.append(self.klass(name, thing) if inspect.isclass(thing) else self.function(name, thing))
        below = modules_in(path)
        self.imports |= {f"from {path} import {name} as {name}" for name in below if name not in self.modules[module]}
        lines += ["__version__: _b.str"] * (module is paddle)
        header = ["# Written by scripts/stubs.py.", "# mypy: ignore-errors", *sorted(self.imports), ""]
        return "\n".join([*header, *lines, ""])


class _Text(str):
    """Source that a signature prints as it is."""

    __repr__ = str.__str__


def _is_shown(name: str) -> bool:
    return not name.startswith("_") or bool(SPECIAL.fullmatch(name))


def _operators() -> set[str]:
    binary = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or", "xor"]
    return {*binary, *[side + name for name in binary for side in "ri"], "lt", "le", "gt", "ge", "neg", "getitem"}


def _engine_members() -> set[str]:
    source = ast.parse(inspect.getsource(sys.modules["oarlock.core.tensor"]))
    (tensor,) = [node for node in source.body if getattr(node, "name", "") == "Tensor"]
    targets = [getattr(node, "target", None) or getattr(node, "targets", [node])[0] for node in tensor.body]
    names = {getattr(node, "id", None) or getattr(node, "name", "") for node in targets}
    return {name for name in names if not name.startswith("__") and name not in OF_THE_ENGINE}


def _body(thing: Any) -> str:
    doc = inspect.cleandoc(vars(thing).get("__doc__") or "" if inspect.isclass(thing) else thing.__doc__ or "")
    doc = doc.replace("\\", "\\\\").replace('"""', "'''") + " " * doc.endswith('"')
    return f'\n    """{doc}"""'.replace("\n", "\n    ").replace("\n    ", "\n", 1) if doc else " ..."


def files() -> dict[str, str]:
    """The text of each file, by its path in the folder."""
    writer, found = Writer(), {"py.typed": "partial\n"}
    for module in writer.modules:
        parts = module.__name__.split(".")[1:]
        path = "/".join([*parts, "__init__"] if Path(module.__file__ or "").stem == "__init__" else parts)
        found[f"{path}.pyi"] = re.sub(r" +\n", "\n", writer.module(module))
    return found


if __name__ == "__main__":
    texts = files()
    if "--check" in sys.argv:
        kept = {path.relative_to(FOLDER).as_posix(): path.read_text("utf-8") for path in FOLDER.rglob("*.*")}
        stale = sorted(path for path in {*kept, *texts} if kept.get(path) != texts.get(path))
        sys.exit(f"run scripts/stubs.py, since these are out of date: {stale}" if stale else None)
    shutil.rmtree(FOLDER, ignore_errors=True)
    for name, text in texts.items():
        (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
        (FOLDER / name).write_text(text, "utf-8", newline="\n")
