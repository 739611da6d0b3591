"""An exported model, ready to run."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from oarlock import ops
from oarlock.backends.cpu.narrow_products import in_bfloat16
from oarlock.backends.cpu.recurrence import with_compiled_recurrence
from oarlock.core import devices, dtypes
from oarlock.core import dims as sym
from oarlock.core.spec import Spec, same_dims
from oarlock.core.state import grad_mode, state
from oarlock.core.tensor import Tensor
from oarlock.formats.interpreter import (
    FAULTS,
    NEEDS_DATA,
    Interpreter,
    OperatorError,
    Values,
    state_keys,
    unsupported_operators,
)
from oarlock.formats.model_files import Source, read_program
from oarlock.formats.modes import in_mode
from oarlock.formats.operators.table import read
from oarlock.formats.program import ModelFileError, Operator, StoredBlock, StoredProgram, Variable
from oarlock.formats.py_layers import guarded, lost_gradients
from oarlock.formats.signature import Freed, Signature, freed_sizes
from oarlock.ir.builder import Builder, building
from oarlock.ir.graph import Graph
from oarlock.ops.composite.arrays import Rows
from oarlock.runtime.runner import Runner

MAX_VARIANTS = 4  # graphs kept for inputs that differ from the declared shapes


class UnsupportedOperatorError(ModelFileError, NotImplementedError):
    """A model uses operators that have no implementation here."""


def supported_program(source: Source, is_export: bool = True) -> StoredProgram:
    """Parse a program, and name all its operators that are missing here at once."""
    program = read_program(source, is_export)
    if kinds := unsupported_operators(program):
        raise UnsupportedOperatorError(
            f"The program {source.name} uses operators that Oarlock does not support: {', '.join(kinds)}"
        )
    return program


class Model:
    """A program with its weights. Several threads may call it at once.

    `frozen` weights become constants of the graph, which the compiler folds and packs. Otherwise they are its inputs:
    they may be changed between calls, and gradients reach them. Those that the program assigns to are its `state`:
    they are never frozen, each call changes them in place, and calls then take turns.
    """

    def __init__(
        self,
        name: str,
        program: StoredProgram,
        weights: Mapping[str, Tensor],
        *,
        frozen: bool,
        training: bool = False,
        bfloat16: bool = False,
    ) -> None:
        self.bfloat16 = bfloat16  # for the products with frozen weights
        program = in_mode(program, training)
        self.name, self.program, self.weights = name, program, dict(weights)
        self._specs = {key: weight.spec for key, weight in weights.items()}
        self.signature, self.inputs = Signature.of(name, program), program.inputs
        self.interpreter = Interpreter(program)
        self.state = state_keys(program)
        self._given = [*self.inputs, *(_as_variable(key, weights[key]) for key in self.state)]
        self.live_weights = [] if frozen else [key for key in weights if key not in self.state]
        self._lost_gradients = [] if frozen else lost_gradients(program)
        self._locks: dict[int, threading.RLock] = {}  # by process, since a fork may copy one that is held
        self._variants: dict[Freed, _Compiled] = {}
        try:
            self._variants[frozenset()] = self._compile(frozenset())
        except OperatorError as error:
            raise ModelFileError(f"Can't use the program {name}: {error}") from error

    def __call__(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        """Run on one tensor for each input. Inside a graph that is being built, the operators join that graph."""
        inputs = self.signature.checked(inputs)
        with self.signature.naming(inputs):
            if isinstance(state.recorder, Builder):
                return self.interpret(inputs, self.weights)
            with self._locks.setdefault(os.getpid(), threading.RLock()) if self.state else contextlib.nullcontext():
                taken = [*inputs, *(ops.copy(self.weights[key]) for key in self.state)]  # the tape may keep them
                return self._finish(self._variant(taken).run(taken), inputs, self.weights)

    @property
    def results(self) -> list[str]:
        """The keys of the outputs, and then those of the state."""
        return [*self.program.body.results, *self.state]

    def interpret(self, inputs: Sequence[Tensor], weights: Mapping[str, Tensor]) -> list[Tensor]:
        """Carry out the operators one at a time, with these weights."""
        body, values = self.program.body, {**weights, **{key: ops.copy(weights[key]) for key in self.state}}
        results = _as_outputs(
            self.interpreter.run(StoredBlock(body.operators, body.arguments, self.results), inputs, values)
        )
        return self._finish([ops.copy(result) for result in results], inputs, weights)

    def _finish(self, results: list[Tensor], inputs: Sequence[Tensor], weights: Mapping[str, Tensor]) -> list[Tensor]:
        """Store the new state, and return the outputs."""
        outputs = results[: len(self.program.body.results)]
        for key, value in zip(self.state, results[len(outputs) :]):
            with grad_mode(False):
                _store(weights[key], ops.detach(value))
        for at, name, keys in self._lost_gradients:
            given = [*zip(self.program.body.arguments, inputs), *weights.items()]
            outputs[at] = guarded(outputs[at], name, [x for key, x in given if key in keys])
        return outputs

    def holds(self, weights: Mapping[str, Tensor]) -> bool:
        """Whether these are the very weights that the model was made with, in the same shapes and dtypes."""
        return all(
            x is self.weights[key]
            and (x.dtype is self._specs[key].dtype if key in self.state else x.spec == self._specs[key])
            for key, x in weights.items()
        )

    def forget_plans(self) -> None:
        """Let go of the memory that was laid out for the input shapes seen so far."""
        for variant in list(self._variants.values()):
            variant.runner.forget()

    def whole_graph(self, inputs: Sequence[Tensor]) -> tuple[Runner, list[int]] | None:
        """The runner for such inputs, and which of its results are the outputs, if a call needs nothing else."""
        if self.state or self.live_weights:
            return None
        variant = self._variant(inputs)
        if variant.rest:
            return None
        graph = variant.runner.graph if devices.opened else with_compiled_recurrence(variant.runner.graph)
        runner = variant.runner if graph is variant.runner.graph else Runner(graph)
        return runner, [*map(list(variant.handed_over).index, self.results)]

    def graph(self, freed: Freed = frozenset()) -> Graph:
        """A frozen model as one graph from its inputs to its outputs, in which the `freed` sizes are unknown too."""
        variant = self._variants.get(freed) or self._compile(freed)
        if self.state or variant.rest:
            cause = "assigns to its weights" if self.state else f"needs Python for its operator {variant.rest[0].kind}"
            raise NotImplementedError(f"{self.name} is not one graph: it {cause}")
        graph, keys = variant.runner.graph, list(variant.handed_over)
        return Graph(graph.inputs, graph.nodes, [graph.outputs[keys.index(key)] for key in self.results])

    def _variant(self, inputs: Sequence[Tensor]) -> _Compiled:
        freed = freed_sizes(self._given, inputs)
        variant = self._variants.get(freed)
        if variant is None:
            variant = self._compile(freed)
            self._variants = dict(list(self._variants.items())[1 - MAX_VARIANTS :]) | {freed: variant}
        return variant

    def _compile(self, freed: Freed) -> _Compiled:
        specs = [
            Spec(
                tuple(sym.unknown() if n < 0 or (at, axis) in freed else n for axis, n in enumerate(variable.shape)),
                dtypes.from_numpy(variable.dtype),
            )
            for at, variable in enumerate(self._given)
        ]
        return _Compiled(self, specs)


def _as_variable(name: str, x: Tensor) -> Variable:
    return Variable(name, x.dtype.numpy, tuple(map(int, x.dims)))


def _store(weight: Tensor, value: Tensor) -> None:
    if value.dtype is not weight.dtype or (value.ndim != weight.ndim and (value.spec.size, weight.spec.size) != (1, 1)):
        raise ValueError(f"it assigns {value.spec} to a weight that is {weight.spec}")
    if value.ndim != weight.ndim or same_dims(value.dims, weight.dims):
        ops.write(weight, ops.reshape(value, weight.dims))
    else:
        ops.rebind(weight, value)


class _Compiled:
    """A graph of the operators up to the first that needs data in Python. Any others run one at a time after it."""

    def __init__(self, model: Model, specs: Sequence[Spec]) -> None:
        self.model = model
        body, results = model.program.body, model.results
        live = set(model.live_weights)
        with building(Builder()) as builder:
            values: Values = {key: builder.input(spec) for key, spec in zip(body.arguments + model.state, specs)}
            fixed = {key: weight for key, weight in model.weights.items() if key not in model.state}
            for key, weight in fixed.items():
                values[key] = builder.input(weight.spec, tracked=True) if key in live else builder.constant(weight)
            untouched = {key: values[key] for key in fixed}
            self.rest = self._trace(body.operators, values)
            needed = StoredBlock(self.rest, [], results).reads()
            # Weights that only the remaining operators read are not copied out of the graph on each run.
            self.direct = {key: model.weights[key] for key in untouched if values[key] is untouched[key]}
            self.direct = {key: weight for key, weight in self.direct.items() if key not in results}
            self.handed_over = {key: values[key] for key in sorted(needed & values.keys() - self.direct.keys())}
            graph = builder.finish(list(_leaves(self.handed_over.values())))
        self.runner = Runner(in_bfloat16(graph) if model.bfloat16 else graph)

    def _trace(self, operators: list[Operator], values: Values) -> list[Operator]:
        for at, operator in enumerate(operators):
            try:
                self.model.interpreter.step(operator, values)
            except NEEDS_DATA:
                return operators[at:]
        try:
            _as_outputs([read(values, key) for key in self.model.results])
        except FAULTS as error:
            raise OperatorError(str(error)) from error
        return []

    def run(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        """Takes the inputs and the state, and returns the outputs and the new state."""
        model = self.model
        results = iter(self.runner([*inputs, *(model.weights[key] for key in model.live_weights)]))
        values = {key: _refilled(value, results) for key, value in self.handed_over.items()}
        keys = model.results
        if not self.rest:
            return [values[key] for key in keys]
        outputs = _as_outputs(model.interpreter.run(StoredBlock(self.rest, [], keys), (), values | self.direct))
        return [ops.copy(output) for output in outputs]  # they may be views of weights, or shared constants


def _leaves(values: Iterable[Any]) -> Iterable[Tensor]:
    for value in values:
        if isinstance(value, list):
            yield from _leaves(value)
        elif isinstance(value, Rows):
            yield from _leaves([value.stacked, value.shapes])
        elif value is not None:
            yield value


def _refilled(template: Any, tensors: Any) -> Any:
    if isinstance(template, list):
        return type(template)(each for part in template for each in _elements(part, tensors))
    return None if template is None else next(tensors)


def _elements(part: Any, tensors: Any) -> list[Any]:
    if not isinstance(part, Rows):
        return [_refilled(part, tensors)]
    rows = Rows(next(tensors), _refilled(part.shapes, tensors), part.ragged)
    return [rows.element(at) for at in range(rows.stacked.dims[0])]


def _as_outputs(results: list[Any]) -> list[Tensor]:
    if not all(isinstance(result, Tensor) for result in results):
        raise ValueError("one of its outputs is not a tensor")
    return results
