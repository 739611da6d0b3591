"""`to_static` and its switches."""

from __future__ import annotations

import functools
import os
import types
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from oarlock.capture.runtime import calls
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import Builder
from paddle.jit.settings import settings
from paddle.jit.static_function import LazyStaticFunction, StaticFunction
from paddle.jit.whole_function import WholeStaticFunction
from paddle.nn.layer.layers import Layer


def to_static(
    function: Any = None, input_spec: Any = None, build_strategy: Any = None, backend: Any = "CINN", **kwargs: Any
) -> Any:
    """Makes a function, a method or a layer run as compiled graphs. `build_strategy` and `backend` have no effect.

    By default the function runs on each call, and its operators are recorded. With `full_graph=True` its source is
    converted into one graph, which can be exported.

    Args:
        function: What to compile. A layer is changed in place. Without it, the result is a decorator.
        input_spec: An `InputSpec` for each argument, for whole graphs and for `jit.save`.

    >>> double = paddle.jit.to_static(lambda x: x + x)
    >>> double(paddle.ones([2])).tolist()
    [2.0, 2.0]
    """
    if unknown := kwargs.keys() - {"full_graph", "property"}:
        raise TypeError(f"to_static got unknown arguments: {', '.join(sorted(unknown))}")
    if backend not in (None, "CINN", "PHI", "PCC"):
        raise ValueError(f"to_static: the backend must be None or 'CINN', not {backend!r}")
    if function is None:
        return functools.partial(to_static, input_spec=input_spec, backend=backend, **kwargs)
    whole = kwargs.get("full_graph")
    if whole is None:
        whole = os.environ.get("ENABLE_FALL_BACK", "").lower() in ("false", "0")
    if input_spec is not None and not whole:
        warnings.warn("to_static uses input_spec only with full_graph=True, and for jit.save", stacklevel=2)
    make = functools.partial(WholeStaticFunction if whole else LazyStaticFunction, input_spec=input_spec)
    if not isinstance(function, Layer):
        return make(function, is_property=kwargs.get("property", False))
    forward = function.forward
    function.forward = make(forward.dygraph_function if isinstance(forward, StaticFunction) else forward)  # type: ignore[method-assign]
    return function


def not_to_static(func: Callable[..., Any] | None = None) -> Any:
    """Keeps a function's source from being converted. Its operators are still recorded."""
    if func is None:
        return not_to_static
    setattr(getattr(func, "__func__", func), calls.LEAVE_ALONE, True)
    return func


def ignore_module(modules: Sequence[types.ModuleType]) -> None:
    """Does what `not_to_static` does for all the functions of these modules."""
    calls.ignored_modules.update(module.__name__ for module in modules)


def set_dynamic_shape(variable: Tensor, shape_list: Sequence[int]) -> None:
    """Declares with -1 the sizes of a tensor that change in a loop. It has no effect, since tracing finds them."""
    if isinstance(state.recorder, Builder) and len(shape_list) != variable.ndim:
        raise ValueError(f"set_dynamic_shape: {list(shape_list)} is no shape for a tensor of {variable.ndim} axes")


def enable_to_static(enable_to_static_bool: bool) -> None:
    """With False, static functions run eagerly, as if they were not decorated."""
    if not isinstance(enable_to_static_bool, bool):
        raise TypeError(f"enable_to_static takes a bool, not a {type(enable_to_static_bool).__name__}")
    settings.enabled = enable_to_static_bool


def _level(level: int | None) -> int:
    if level is not None and not isinstance(level, int):
        raise TypeError(f"a level must be an integer, not {level!r}")
    return -1 if level is None else level


def set_verbosity(level: int | None = 0, also_to_stdout: bool = False) -> None:
    """From 1, logs each function that is traced and each graph break; from 2, the traced graphs too."""
    settings.verbosity, settings.to_stdout = _level(level), also_to_stdout


def set_code_level(level: int | None = 100, also_to_stdout: bool = False) -> None:
    """From 1, logs the converted source of each function that is traced whole."""
    settings.code_level, settings.to_stdout = _level(level), also_to_stdout


class ProgramTranslator:
    """The switch and the queries of `to_static`, as one object."""

    _instance: ProgramTranslator | None = None

    def __new__(cls) -> ProgramTranslator:
        if cls._instance is None:
            cls._instance = super().__new__(cls)
        return cls._instance

    @classmethod
    def get_instance(cls) -> ProgramTranslator:
        return cls()

    @property
    def enable_to_static(self) -> bool:
        return settings.enabled

    def enable(self, enable_to_static_bool: bool) -> None:
        enable_to_static(enable_to_static_bool)

    def get_func(self, dygraph_func: Callable[..., Any]) -> Callable[..., Any]:
        """The function as a static one."""
        return WholeStaticFunction(dygraph_func) if settings.enabled else dygraph_func

    def get_output(self, dygraph_func: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return self.get_func(dygraph_func)(*args, **kwargs)

    def get_code(self, dygraph_func: Callable[..., Any]) -> str:
        return WholeStaticFunction(dygraph_func).code

    def get_program(self, dygraph_func: Callable[..., Any], *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """The main and startup programs, the inputs and the outputs."""
        program, _ = WholeStaticFunction(dygraph_func).get_concrete_program(*args, **kwargs)
        return program.main_program, program.startup_program, program.inputs, program.outputs
