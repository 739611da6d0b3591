"""A Program as an exported model, cut down to what it takes to get from the feeds to the fetches, and back."""

from __future__ import annotations

import io
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dims, dtypes
from oarlock.core.spec import Spec
from oarlock.core.state import grad_mode, routed
from oarlock.core.tensor import Tensor
from oarlock.formats import program as stored
from oarlock.formats.export import Export, Port, export, unused_name, write_files
from oarlock.formats.export.state import original, with_state
from oarlock.formats.interpreter import NEEDS_DATA
from oarlock.formats.model import Model, supported_program
from oarlock.formats.model_files import ExportFiles, Source, read_weights
from oarlock.formats.signature import lengths_among
from oarlock.formats.tensor_records import write_record
from oarlock.ir.graph import Graph, memory_root, needed_nodes
from oarlock.ops.group_norms import running_statistics
from oarlock.runtime.callbacks import call_python
from paddle.base.parameters import EagerParamBase
from paddle.static.executor import as_program, current_value
from paddle.static.program import Program, as_variable
from paddle.static.scope import global_scope
from paddle.static.testing_form import for_testing

# Accepted, and with no effect: the files have one format, and hold nothing but what the fetches need.
_WITHOUT_EFFECT = ("clip_extra", "legacy_format", "skip_prune_program")


def _check_options(function: str, given: dict[str, Any], *known: str) -> None:
    if unknown := given.keys() - set(known):
        raise ValueError(f"static.{function} takes no {', '.join(sorted(unknown))}")


def _variables(given: Any, what: str) -> list[Tensor]:
    listed = list(given) if isinstance(given, list | tuple) else [given]
    if not all(isinstance(variable, Tensor) for variable in listed):
        raise ValueError(f"{what} must be a variable or a list of them, not {given!r}")
    return listed


def _prefix(path_prefix: Any) -> str:
    if not isinstance(path_prefix, str | os.PathLike) or not os.path.basename(path_prefix):
        raise ValueError(f"path_prefix must be a path that ends in the first part of the files' names: {path_prefix!r}")
    return os.fspath(path_prefix)


def _pruned(program: Program, feeds: Sequence[Tensor], fetches: Sequence[Tensor]) -> tuple[Graph, list[Tensor]]:
    """The graph for testing, and the tensors with data that are its inputs after the feeds. Any variable can be fed."""
    builder = program.builder
    for variable in (*feeds, *fetches):
        if as_variable(program, variable).buffer is not None:
            builder.lift(variable)
    captured = {id(x): value for x, value in builder.captures.values()}
    given = [vars(x).get("fed_as") or captured.get(id(x), x.ssa) for x in feeds]
    outputs = [captured.get(id(x), x.ssa) for x in fetches]
    if len({x.name for x in feeds}) < len(feeds) or not fetches:
        raise ValueError("an inference model needs feeds of different names, and at least one fetch")
    weights = [x for x, value in builder.captures.values() if value not in given]
    # The update of a batch norm's running statistics tells which they are, so it stays until the form for testing.
    needed = set(needed_nodes(builder.nodes, outputs, given, effects=False))
    updates = [node for node in builder.nodes if node.primitive is running_statistics]
    updated = [node.outputs[0] for node in updates if memory_root(node.inputs[2]).producer in needed]
    nodes = needed_nodes(builder.nodes, [*outputs, *updated], given, effects=False)
    read = {*outputs, *(value for node in nodes for value in node.inputs)}
    if lacking := [name for name, x in program.feeds.items() if x.fed_as in read and x.fed_as not in given]:
        raise ValueError(f"the fetches need {', '.join(lacking)}, which must be among the feed_vars")
    # A write is kept if the fetches need its value anyway. The others, such as an optimizer's, belong to training.
    latest = {at: builder.written[id(x)][1].ssa for at, x in enumerate(weights, len(given)) if id(x) in builder.written}
    latest = {at: original(value) for at, value in latest.items() if original(value).producer in needed}
    graph = for_testing(Graph([*given, *(captured[id(x)] for x in weights)], nodes, [*outputs, *latest.values()]))
    names = {at: x.name for at, x in enumerate(weights, len(given))}
    count = len(outputs)
    return with_state(graph, graph.outputs[:count], dict(zip(latest, graph.outputs[count:])), names), weights


def _feeds(program: Program, feed_vars: Any) -> list[Tensor]:
    """The variables, and then the lengths of those that hold sequences."""
    feeds = _variables(feed_vars, "feed_vars")
    names = {x.name for x in feeds}
    return feeds + [x for name, x in program.feeds.items() if name not in names and vars(x).get("lengths_of") in names]


def _exported(feed_vars: Any, fetch_vars: Any, program: Any, *, from_scope: bool) -> Export:
    feeds, fetches = _feeds(as_program(program), feed_vars), _variables(fetch_vars, "fetch_vars")
    with routed(None):
        graph, weights = _pruned(as_program(program), feeds, fetches)
        read = graph.users()
        ports = [Port(x.name, x.tracked) for x in feeds]
        taken = {port.name for port in ports}
        for x, value in zip(weights, graph.inputs[len(feeds) :]):
            array = (current_value(x, {}, global_scope()) if from_scope and read[value] else x).array()
            taken.add(name := unused_name(x.name, taken))
            ports.append(Port(name, x.tracked, array, is_kept=False))
        return export(graph, ports, [unused_name(f"fetch_name_{column}", taken) for column in range(len(fetches))])


def save_inference_model(path_prefix: Any, feed_vars: Any, fetch_vars: Any, executor: Any, **kwargs: Any) -> None:
    """Writes `path_prefix`.json and .pdiparams: the `program` (the main one by default) in its form for testing, with
    the weights that the global scope holds. Both files are replaced, or neither."""
    _check_options("save_inference_model", kwargs, "program", *_WITHOUT_EFFECT)
    prefix = _prefix(path_prefix)
    result = _exported(feed_vars, fetch_vars, kwargs.get("program"), from_scope=True)
    write_files({f"{prefix}.pdiparams": list(result.weights.values()), f"{prefix}.json": result.program})


def serialize_program(feed_vars: Any, fetch_vars: Any, **kwargs: Any) -> bytes:
    """What `save_inference_model` would put in the .json file."""
    _check_options("serialize_program", kwargs, "program", *_WITHOUT_EFFECT)
    return _exported(feed_vars, fetch_vars, kwargs.get("program"), from_scope=False).program


def serialize_persistables(feed_vars: Any, fetch_vars: Any, executor: Any, **kwargs: Any) -> bytes:
    """What `save_inference_model` would put in the .pdiparams file."""
    _check_options("serialize_persistables", kwargs, "program", *_WITHOUT_EFFECT)
    file = io.BytesIO()
    for array in _exported(feed_vars, fetch_vars, kwargs.get("program"), from_scope=True).weights.values():
        write_record(file, array)
    return file.getvalue()


def normalize_program(program: Program, feed_vars: Any, fetch_vars: Any, **kwargs: Any) -> Program:
    """A clone for testing with nothing but what `fetch_vars` need. The variables mean the same in it."""
    _check_options("normalize_program", kwargs, *_WITHOUT_EFFECT)
    if not isinstance(program, Program):
        raise TypeError(f"normalize_program takes a Program, not a {type(program).__name__}")
    feeds, fetches = _feeds(program, feed_vars), _variables(fetch_vars, "fetch_vars")
    with routed(None):
        graph, weights = _pruned(program, feeds, fetches)
    read, copied = graph.users(), program.clone(for_test=True)
    copied.feeds = {name: x for name, x in copied.feeds.items() if any(x is feed for feed in feeds)}
    needed = {x.name for x, value in zip(weights, graph.inputs[len(feeds) :]) if read[value]}
    copied.state = {name: x for name, x in copied.state.items() if name in needed}
    copied.builder.written = {key: pair for key, pair in copied.builder.written.items() if pair[0].name in needed}
    kept = [x.ssa for x in (*fetches, *(value for _, value in copied.builder.written.values()))]
    copied.builder.nodes = needed_nodes(copied.builder.nodes, kept, effects=False)
    return copied


class LoadedProgram(Program):
    """A program that a model file describes, with its `feed_names` and its `fetch_targets`."""

    def __init__(self, source: Source, is_export: bool = True) -> None:
        super().__init__()
        self.source_name, self.stored = source.name, supported_program(source, is_export)
        names = [variable.name for variable in self.stored.inputs]
        self._lengths = lengths_among(names)
        self.feed_names = [name for name in names if name not in self._lengths]

    def build(self, arrays: dict[str, np.ndarray]) -> None:
        """`arrays` give the weights their shapes. Their values are the scope's."""
        weights: dict[str, Tensor] = {}
        for key, array in arrays.items():
            declared, data = self.stored.variables[key], Tensor.wrap(array)
            weights[key] = EagerParamBase(
                data, name=declared.name, trainable=declared.trainable and data.dtype.is_inexact
            )
            weights[key].is_loaded = True
        with routed(None):
            model = Model(self.source_name, self.stored, weights, frozen=False)
        with routed(self.builder), grad_mode(True):
            inputs = [self.add_feed(variable.name, _spec(variable)) for variable in self.stored.inputs]
            for name, source in self._lengths.items():
                self.feeds[name].lengths_of = source
            for weight in weights.values():
                self.builder.lift(weight)
            try:
                outputs = model(inputs)
            except NEEDS_DATA:
                outputs = self._as_one_step(model, inputs)
            self.fetch_targets = [ops.copy(x) for x in outputs]
        for x, name in zip(self.fetch_targets, self.stored.output_names):
            x.name = name

    def _as_one_step(self, model: Model, inputs: list[Tensor]) -> list[Tensor]:
        """Some models, such as those that grow tensor arrays, fit in no graph, and are interpreted on each run."""
        body = self.stored.body

        def run(*given: Tensor) -> list[Tensor]:
            return model.interpret(given[: len(inputs)], dict(zip(model.weights, given[len(inputs) :])))

        specs = [_spec(self.stored.variables[key]) for key in body.results]
        return list(call_python(run, [*inputs, *model.weights.values()], specs))

    def store(self, arrays: dict[str, np.ndarray]) -> None:
        for key, array in arrays.items():
            global_scope().store(self.stored.variables[key].name, array)


def _spec(variable: stored.Variable) -> Spec:
    return Spec(tuple([dims.unknown() if n < 0 else n for n in variable.shape]), dtypes.from_numpy(variable.dtype))


def _from_bytes(data: Any, what: str) -> Source:
    if not isinstance(data, bytes | bytearray):
        raise ValueError(f"{what} must be bytes, not a {type(data).__name__}")
    return Source("in memory", bytes(data))


def deserialize_program(data: bytes) -> Program:
    """The Program in the contents of a .json or .pdmodel file. `deserialize_persistables` gives it its weights."""
    program = LoadedProgram(_from_bytes(data, "a serialized program"))
    declared = {key: program.stored.variables[key] for key in program.stored.weights}
    if unsized := [variable.name for variable in declared.values() if min(variable.shape, default=0) < 0]:
        raise stored.ModelFileError(f"the program declares no shape for its weight {unsized[0]!r}")
    program.build({key: np.zeros(variable.shape, variable.dtype) for key, variable in declared.items()})
    return program


def deserialize_persistables(program: Program, data: bytes, executor: Any) -> None:
    """Puts the weights in the contents of a .pdiparams file into the global scope."""
    source = _from_bytes(data, "serialized weights")
    if isinstance(program, LoadedProgram):
        program.store(read_weights(source, program.stored, program.source_name))
        return
    state = as_program(program).state
    variables = {name: stored.Variable(name, x.dtype.numpy, x.dims) for name, x in state.items()}
    described = stored.StoredProgram(stored.StoredBlock([]), variables, [], sorted(variables), legacy=False)
    for name, array in read_weights(source, described, "the program").items():
        global_scope().store(name, array)


def load_inference_model(path_prefix: Any, executor: Any, **kwargs: Any) -> list[Any]:
    """Gives a Program, its feeds' names and its fetches, and puts its weights into the global scope.

    `path_prefix` is the files' path without the suffix, or their folder, in which `model_filename` and
    `params_filename` may name them. If it is None, those two are the files' contents.
    """
    _check_options("load_inference_model", kwargs, "model_filename", "params_filename")
    program_file, weights_file = kwargs.get("model_filename"), kwargs.get("params_filename")
    if path_prefix is None:
        program = LoadedProgram(_from_bytes(program_file, "with no path_prefix, model_filename"))
        source = _from_bytes(weights_file or b"", "with no path_prefix, params_filename")
        arrays = read_weights(source, program.stored, program.source_name)
    else:
        files = ExportFiles.named(os.fspath(path_prefix), program_file, weights_file)
        program = LoadedProgram(Source.read(files.program))
        arrays = files.read_weights(program.stored)
    program.build(arrays)
    program.store(arrays)
    return [program, program.feed_names, program.fetch_targets]
