"""What `to_static` gives: the part that both modes share, and the default mode."""

from __future__ import annotations

import contextlib
import copy
import functools
import inspect
import types
from collections.abc import Callable
from typing import Any, NoReturn

from oarlock.capture import trees
from oarlock.capture.lazy import LazyFunction
from oarlock.capture.statistics import Statistics
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from paddle.base.modes import mode
from paddle.jit.settings import report, settings
from paddle.nn.layer.layers import Layer
from paddle.static.input_spec import InputSpec


class StaticFunction:
    """A function, or a method of a layer. As a class's attribute it gives each instance one of its own."""

    statistics: Statistics
    dygraph_function: Callable[..., Any]
    class_instance: Any

    def __init__(self, function: Callable[..., Any], input_spec: Any = None, is_property: bool = False) -> None:
        if isinstance(function, StaticFunction):
            function = function.dygraph_function
        if not callable(function):
            raise TypeError(f"to_static takes a function or a Layer, not a {type(function).__name__}")
        if input_spec is not None and not isinstance(input_spec, list | tuple):
            raise TypeError(f"input_spec must be a list or a tuple, not a {type(input_spec).__name__}")
        owner = function.__self__ if inspect.ismethod(function) else None
        self.class_instance = owner if isinstance(owner, Layer) else None
        functools.update_wrapper(self, function, updated=())
        self.dygraph_function, self._input_spec, self.is_property = function, input_spec, is_property
        self.last_inputs: Any = None  # described, for an export that is given no input_spec
        self._attribute = getattr(function, "__name__", "forward")

    def __set_name__(self, owner: type, name: str) -> None:
        self._attribute = name

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None or inspect.ismethod(self.dygraph_function):
            return self
        if not isinstance(instance, Layer):
            return types.MethodType(self, instance)
        # Kept by the instance, so that it goes when the instance does, and is copied with it.
        bound = vars(instance).setdefault("_static_functions", {})
        if (name := self.dygraph_function.__qualname__) not in bound:
            bound[name] = self._like(types.MethodType(self.dygraph_function, instance))
        return bound[name]

    def _like(self, function: Callable[..., Any]) -> StaticFunction:
        copied = type(self)(function, self._input_spec, self.is_property)
        copied._attribute = self._attribute
        return copied

    def __deepcopy__(self, memo: dict[int, Any]) -> StaticFunction:
        return self._like(copy.deepcopy(self.dygraph_function, memo))

    def __reduce__(self) -> Any:
        """A method without its graphs; a function by its name, as functions are pickled."""
        if not inspect.ismethod(self.dygraph_function):
            return self.dygraph_function.__qualname__
        return type(self), (self.dygraph_function, self._input_spec, self.is_property)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if state.conversion is not None:  # it becomes a part of the function that is being traced
            if state.conversion.reads is not None:
                state.conversion.reads.meet(self.dygraph_function, state.conversion.reads.is_outer(self))
            return state.conversion.callee(self.dygraph_function)(*args, **kwargs)
        if self.is_property or not settings.enabled:
            return self.dygraph_function(*args, **kwargs)
        if mode.static:
            raise RuntimeError(
                f"the static function {self._attribute} needs dynamic mode; call paddle.disable_static()"
            )
        return self._run(args, kwargs)

    def _run(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        raise NotImplementedError

    def _check_mode(self, training: bool) -> None:
        if self.class_instance is not None and self.class_instance.training != training:
            raise RuntimeError(f"a layer's method follows the layer; call {'train' if training else 'eval'}() on that")

    def train(self) -> None:
        """A function follows the modes of the layers that it calls, so this only checks its own layer's."""
        self._check_mode(True)

    def eval(self) -> None:
        self._check_mode(False)

    def rollback(self) -> Callable[..., Any]:
        """Gives the plain function. A layer, and all of its sublayers, run eagerly from here on."""
        for layer in self.class_instance.sublayers(include_self=True) if self.class_instance is not None else ():
            name = self._attribute if layer is self.class_instance else "forward"
            if isinstance(method := getattr(layer, name, None), StaticFunction):
                vars(layer)[name] = method.dygraph_function
        return self.dygraph_function


def _needs_whole_graph(*_: Any, **__: Any) -> NoReturn:
    raise RuntimeError("only a function converted with to_static(full_graph=True) has a program and converted code")


class LazyStaticFunction(StaticFunction):
    """The default mode: the function runs on each call, and what it asks for runs as compiled graphs."""

    def __init__(self, function: Callable[..., Any], input_spec: Any = None, is_property: bool = False) -> None:
        super().__init__(function, input_spec, is_property)
        self._lazy = LazyFunction()
        self.statistics = self._lazy.statistics

    def _run(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if state.recorder is None:
            with contextlib.suppress(ValueError):  # any argument will do here, even one that holds itself
                self.last_inputs = trees.mapped(described, (args, kwargs))
        if settings.verbosity < 1:
            return self._lazy.call(self.dygraph_function, args, kwargs)
        before = self.statistics.breaks.copy()
        result = self._lazy.call(self.dygraph_function, args, kwargs)
        for reason in self.statistics.breaks.keys() - before.keys():
            report(f"the graph of {self._attribute} broke: {reason}")
        return result

    code = concrete_program = inputs = outputs = main_program = property(_needs_whole_graph)
    program_cache = function_spec = property(_needs_whole_graph)
    get_traced_count = get_concrete_program = concrete_program_specify_input_spec = _needs_whole_graph


def described(leaf: Any) -> Any:
    return InputSpec(leaf.dims, leaf.dtype) if isinstance(leaf, Tensor) else leaf
