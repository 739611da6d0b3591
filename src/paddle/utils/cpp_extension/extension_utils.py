"""Loads a built library, and makes a Python function of each of its operators."""

from __future__ import annotations

import inspect
import keyword
import os
import re
import types
from collections.abc import Callable
from typing import Any

import paddle
from oarlock import system
from oarlock.core.state import grad_mode, routed
from oarlock.runtime.extensions import calls, definitions
from oarlock.runtime.extensions.messages import Library

INSTALLED_SUFFIX = "_pd_.so"  # of the library that `setup` puts beside a module


def get_build_directory(verbose: bool = False) -> str:
    """Where `load` builds by default: `PADDLE_EXTENSION_DIR`, or else a folder in the user's cache."""
    folder = os.environ.get("PADDLE_EXTENSION_DIR") or f"{system.user_cache_folder()}/oarlock_extensions"
    folder = os.path.expanduser(folder)
    if verbose:
        print(f"C++ extensions are built in {folder}")
    return folder


def _tensor_function(name: str, *arguments: Any) -> Any:
    """Runs what `include/oarlock/functions.h` asks for."""
    with routed(None), grad_mode(False):
        return getattr(paddle.nn.functional if name in ("relu", "silu") else paddle, name)(*arguments)


def _signature(operator: definitions.Definition) -> inspect.Signature:
    names: list[str] = []
    for declared in (*operator.inputs, *operator.attributes):
        name = re.sub(r"\W|^(?=\d)", "_", declared.partition("@")[0].lower())
        while name in names or keyword.iskeyword(name) or not name:
            name += "_"
        names.append(name)
    return inspect.Signature([inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names])


def _function(operator: definitions.Definition) -> Callable[..., Any]:
    signature, count = _signature(operator), len(operator.inputs)

    def function(*args: Any, **kwargs: Any) -> Any:
        if kwargs or len(args) != len(signature.parameters):
            args = signature.bind(*args, **kwargs).args
        results = calls.call(operator, args[:count], dict(zip(operator.attributes, args[count:])))
        return results[0] if len(results) == 1 else results

    function.__name__ = function.__qualname__ = operator.name
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


def operators_in(library: str | os.PathLike[str]) -> dict[str, Callable[..., Any]]:
    """Loads a library, and gives its operators by name. Model files can then use them too."""
    operators = definitions.register(Library(os.path.abspath(library), _tensor_function))
    return {operator.name: _function(operator) for operator in operators}


def operators_beside(module_file: str) -> dict[str, Callable[..., Any]]:
    """What a module that `setup` installed calls, so its name and meaning must stay."""
    return operators_in(os.path.splitext(module_file)[0] + INSTALLED_SUFFIX)


def module_of(name: str, library: str | os.PathLike[str]) -> types.ModuleType:
    module = types.ModuleType(name)
    vars(module).update(operators_in(library), __file__=os.fspath(library))
    return module


def load_op_meta_info_and_register_op(lib_filename: str) -> list[str]:
    """Loads a library for the model files that use its operators, and gives their names. It needs no compiler."""
    return list(operators_in(lib_filename))


def _import_module_from_library(module_name: str, build_directory: str, verbose: bool = False) -> types.ModuleType:
    library = os.path.join(build_directory, f"{module_name}.so")
    if verbose:
        print(f"Loading {library}")
    return module_of(module_name, library)


def parse_op_info(op_name: str) -> tuple[list[str], list[str], list[str]]:
    """The names of a loaded operator's inputs, attributes and outputs."""
    operator = definitions.loaded(op_name)
    return list(operator.inputs), list(operator.attributes), list(operator.outputs)
