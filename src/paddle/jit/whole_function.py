"""`to_static(full_graph=True)`: a function that runs as one graph, with a cache of its graphs."""

from __future__ import annotations

import ast
import dataclasses
import functools
import inspect
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.capture import trees
from oarlock.capture.program import Input, TracedFunction, key_of_leaf
from oarlock.capture.source.functions import converted_tree
from oarlock.capture.statistics import Statistics
from oarlock.core import tape
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from paddle.base import prim
from paddle.jit import tracing
from paddle.jit.settings import report, settings
from paddle.jit.static_function import StaticFunction, described
from paddle.static.input_spec import InputSpec

QUIET_PROGRAMS = 10  # each one beyond these comes with a warning
MAX_PROGRAMS = 256


class ConcreteProgram:
    """One traced graph. Calling it with a list of tensors runs it."""

    def __init__(self, program: TracedFunction, function: Callable[..., Any], specs: Sequence[InputSpec]) -> None:
        self.program, self.function, self.specs = program, function, specs
        self.inputs, self.outputs = program.inputs, program.outputs
        self.parameters = program.captured
        for tensor, spec in zip(self.inputs, specs):
            if spec.name is not None:
                tensor.name = spec.name
        for tensor in (*self.inputs, *self.outputs):
            if tensor.recorder is not None:
                tensor.recorder.hides_sizes = True  # type: ignore[attr-defined]

    @functools.cached_property
    def main_program(self) -> Any:
        from paddle.static import Program as StaticProgram

        return StaticProgram.from_trace(self.program)

    @functools.cached_property
    def startup_program(self) -> Any:
        from paddle.static import Program as StaticProgram

        return StaticProgram()

    def __call__(self, inputs: Sequence[Any]) -> Any:
        return self.program([leaf for leaf in trees.leaves(inputs) if isinstance(leaf, Tensor)])


class ProgramCache:
    """Graphs by their whole keys. One key has several if state that the function reads has changed."""

    def __init__(self) -> None:
        self._programs: dict[Any, list[ConcreteProgram]] = {}
        self._lock = threading.RLock()
        self.recent: ConcreteProgram | None = None

    def get(self, key: Any, make: Callable[[], ConcreteProgram]) -> ConcreteProgram:
        with self._lock:
            found = next((each for each in self._programs.get(key, ())[::-1] if each.program.still_holds()), None)
            if found is None:
                found = make()
                if len(self) >= MAX_PROGRAMS:
                    del self._programs[next(iter(self._programs))]
                self._programs.setdefault(key, []).append(found)
            self.recent = found
            return found

    def concrete_programs(self) -> list[ConcreteProgram]:
        return [program for programs in self._programs.values() for program in programs]

    def last(self) -> tuple[Any, tuple[ConcreteProgram, ConcreteProgram]]:
        """The key that was used last, and its program twice: as a description, and as something to call."""
        recent = self.recent
        if recent is None:
            raise ValueError("the cache holds no program")
        return next(key for key, programs in self._programs.items() if recent in programs), (recent, recent)

    def clear(self) -> None:
        with self._lock:
            self._programs.clear()
            self.recent = None

    def __len__(self) -> int:
        return len(self.concrete_programs())


@dataclasses.dataclass
class FunctionSpec:
    dygraph_function: Callable[..., Any]
    input_spec: Any

    @property
    def args_name(self) -> list[str]:
        return list(inspect.signature(self.dygraph_function).parameters)

    @property
    def flat_input_spec(self) -> list[Any]:
        return list(trees.leaves(self.input_spec or ()))


def _with_specs(argument: Any, spec: Any, name: str) -> Any:
    """`argument` with each tensor that `spec` describes paired with its description."""
    if isinstance(spec, InputSpec) and isinstance(argument, Tensor | np.ndarray | InputSpec):
        tensor = Tensor.wrap(argument) if isinstance(argument, np.ndarray) else argument
        if not spec.admits(tensor.shape, tensor.dtype):
            raise ValueError(f"{name} got a {tensor.dtype}{list(tensor.shape)} input, which does not fit its {spec}")
        return _Described(argument, spec)
    parts, specs = trees.children(argument), trees.children(spec)
    if parts is None or specs is None:
        return argument
    return trees.rebuilt(argument, {key: _with_specs(part, specs.get(key), name) for key, part in parts.items()})


class _Described:
    def __init__(self, argument: Any, spec: InputSpec) -> None:
        self.argument, self.spec = argument, spec


class WholeStaticFunction(StaticFunction):
    def __init__(self, function: Callable[..., Any], input_spec: Any = None, is_property: bool = False) -> None:
        super().__init__(function, input_spec, is_property)
        if inspect.ismethod(self.dygraph_function) and self.class_instance is None:
            kind = type(self.dygraph_function.__self__).__name__
            raise TypeError(f"full_graph=True takes methods of layers alone, and a {kind} is none")
        self.program_cache, self.statistics = ProgramCache(), Statistics()
        self.function_spec = FunctionSpec(self.dygraph_function, input_spec)
        self._signature = inspect.signature(self.dygraph_function)

    def _lookup(self, args: Sequence[Any], kwargs: dict[str, Any]) -> tuple[ConcreteProgram, list[Any], Any]:
        """The program for these arguments, their tensors, and the arguments in their canonical form."""
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        arguments = bound.args, bound.kwargs
        paired = _with_specs(arguments, (self._input_spec, {}), self._attribute) if self._input_spec else arguments
        given: list[Any] = []
        specs: list[InputSpec | None] = []
        inputs: dict[int, Input] = {}

        def as_input(leaf: Any) -> Any:
            thing, spec = (leaf.argument, leaf.spec) if isinstance(leaf, _Described) else (leaf, None)
            if not isinstance(thing, Tensor | np.ndarray | InputSpec):
                return thing
            spec = thing if isinstance(thing, InputSpec) else spec
            identity = id(thing) if spec is None else ~len(given)
            if identity not in inputs:
                tensor = ops.constant(thing.copy()) if isinstance(thing, np.ndarray) else thing
                inputs[identity] = _input(len(given), tensor, spec)
                given.append(tensor)
                specs.append(spec)
            return inputs[identity]

        abstract = trees.mapped(as_input, paired)
        modes = (state.grad_enabled, state.filters, prim.snapshot())
        key = (trees.describe(abstract, key_of_leaf), *modes)
        return self.program_cache.get(key, lambda: self._trace(abstract, specs)), given, arguments

    def _trace(self, abstract: Any, specs: Sequence[InputSpec | None]) -> ConcreteProgram:
        def with_symbols(leaf: Any) -> Any:
            if not isinstance(leaf, Input):
                return leaf
            spec = specs[leaf.number] = specs[leaf.number] or InputSpec(*leaf.spec)  # type: ignore[index]
            return dataclasses.replace(leaf, spec=spec.symbolic())

        arguments = trees.mapped(with_symbols, abstract)
        program = ConcreteProgram(tracing.trace(self.dygraph_function, arguments), self.dygraph_function, specs)  # type: ignore[arg-type]
        self.statistics.graphs_compiled += 1
        if settings.code_level > 0:
            report(f"the converted source of {self._attribute}:\n{self.code}")
        if settings.verbosity > 0:
            report(
                f"traced {self._attribute} for {list(specs)}" + f"\n{program.program.graph}" * (settings.verbosity > 1)
            )
        if (count := len(self.program_cache) + 1) > QUIET_PROGRAMS:
            warnings.warn(
                f"{self._attribute} has been traced {count} times{self._cause(program)}. Each new shape, Python "
                "argument, attribute or global takes a graph of its own: give an input_spec with None for sizes that "
                "vary, and numbers as tensors",
                stacklevel=6,
            )
        return program

    def _cause(self, new: ConcreteProgram) -> str:
        """For a warning: what made a trace necessary, if it was not the arguments."""
        if new.program.unrepeatable is not None:
            return f", since {new.program.unrepeatable}"
        recent = self.program_cache.recent
        changed = None if recent is None else recent.program.guards.changed()
        return "" if changed is None else f", now since {changed.key!r} has changed"

    def _run(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        traced = self.statistics.graphs_compiled
        program, tensors, arguments = self._lookup(args, kwargs)
        self.statistics.calls += 1
        if self.statistics.graphs_compiled == traced:
            self.statistics.cache_hits += 1
            program.program.repeat_assignments()
        else:
            self.last_inputs = trees.mapped(described, arguments)
        return program.program(tensors, arguments)

    def get_concrete_program(self, *args: Any, **kwargs: Any) -> tuple[ConcreteProgram, ConcreteProgram]:
        """The program for tensors or `InputSpec`s, twice: as a description, and as something to call."""
        if self.is_property:
            raise RuntimeError("a static function with property=True has no program")
        self._refuse_hooks(kwargs.get("with_hook", False))
        options = {name: value for name, value in kwargs.items() if name not in ("with_hook", "is_train")}
        program = self._lookup(args, options)[0]
        return program, program

    def _refuse_hooks(self, with_hook: bool) -> None:
        layer = self.class_instance
        if with_hook and layer is not None and (layer._forward_pre_hooks or layer._forward_post_hooks):
            raise NotImplementedError("with_hook: a method's program can't hold its layer's hooks; jit.save keeps them")

    def concrete_program_specify_input_spec(
        self, input_spec: Any = None, with_hook: bool = False, is_prim_infer: bool = False
    ) -> ConcreteProgram:
        """The program for `input_spec`, or for the decorator's, or else the one that ran last."""
        self._refuse_hooks(with_hook)
        input_spec = self._input_spec if input_spec is None else input_spec
        if input_spec is not None or self.is_property:
            return self.get_concrete_program(*input_spec or ())[0]
        if self.program_cache.recent is None:
            raise ValueError(f"{self._attribute} has no program yet; call it once, or give it an input_spec")
        return self.program_cache.recent

    def get_traced_count(self) -> int:
        return len(self.program_cache)

    @property
    def concrete_program(self) -> ConcreteProgram:
        return self.concrete_program_specify_input_spec()

    @property
    def inputs(self) -> list[Tensor]:
        return self.concrete_program.inputs

    @property
    def outputs(self) -> list[Tensor]:
        return self.concrete_program.outputs

    @property
    def main_program(self) -> Any:
        return self.concrete_program.main_program

    @property
    def code(self) -> str:
        """The converted source."""
        return ast.unparse(
            converted_tree(inspect.unwrap(getattr(self.dygraph_function, "__func__", self.dygraph_function)))[0]
        )


def _input(number: int, tensor: Any, spec: InputSpec | None) -> Input:
    """As a key. The sizes that a description leaves open are -1 here."""
    if spec is None:
        return Input(number, tensor.spec, tensor.tracked, tensor.tracked and tape.is_leaf(tensor))
    general = spec.symbolic()._replace(dims=spec.shape)
    return Input(number, general, general.dtype.is_inexact)
