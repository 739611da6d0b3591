"""`paddle.jit.save`: a layer or a function as files that run without its source."""

from __future__ import annotations

import contextlib
import inspect
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from oarlock.capture import trees
from oarlock.capture.program import Input, TracedFunction
from oarlock.core.state import filtered, outside_lazy_trace, routed
from oarlock.core.tensor import Tensor
from oarlock.formats.export import Export, Port, export, unused_name, write_files
from oarlock.formats.export.state import with_state
from oarlock.ir.graph import Graph, Value
from paddle.jit import tracing
from paddle.jit.blame import CallSites
from paddle.jit.loading import TranslatedLayer
from paddle.jit.static_function import StaticFunction
from paddle.nn.layer.layers import Layer
from paddle.static.input_spec import InputSpec
from paddle.static.testing_form import for_testing

__all__ = ["save"]


@dataclass(frozen=True)
class _Configs:
    output_spec: Sequence[Any] | None = None
    input_names_after_prune: Sequence[str] | None = None
    with_hook: bool = True
    skip_forward: bool = False
    combine_params: bool = False
    separate_parameters: bool = False
    clip_extra: bool = True  # these two change nothing that a reader of the files could tell
    skip_prune_program: bool = False


def save(layer: Any, path: str | os.PathLike[str], input_spec: Any = None, **configs: Any) -> None:
    """Writes `path`.json and `path`.pdiparams, and such a pair for each static method other than `forward`.

    `input_spec` describes the arguments with `InputSpec`s or example tensors; without it, a static function's own
    description or its last call does. Layers are exported as they run in eval mode. If it fails, no file changes.

    Args:
        layer: A layer or a function.
        path: The files' path without a suffix.

    >>> paddle.jit.save(paddle.nn.Linear(3, 2), "model", [paddle.static.InputSpec([None, 3])])
    >>> paddle.jit.load("model")(paddle.ones([5, 3])).shape
    paddle.Size([5, 2])
    """
    if unknown := configs.keys() - _Configs.__annotations__.keys():
        raise ValueError(f"jit.save takes no {', '.join(sorted(unknown))}")
    options, prefix = _Configs(**configs), os.fspath(path)
    if not os.path.basename(prefix):
        raise ValueError(f"jit.save: {prefix!r} names a folder; add the first part of the files' names")
    with _exporting(layer, input_spec):
        methods = {
            suffix: _Method(function, input_spec, options) if not suffix else _Method(function, None, _Configs())
            for suffix, function in _functions(layer, options).items()
        }
        write_files(_contents(prefix, methods, options))


@contextlib.contextmanager
def traced(layer: Any, input_spec: Any, **configs: Any) -> Iterator[tuple[Graph, list[Port], list[str]]]:
    """The graph that `save` would write for `forward`, its ports and its outputs' names, for another format.

    An export error inside the block gets the lines that it comes from.
    """
    options = _Configs(**configs)
    with _exporting(layer, input_spec):
        function = layer.forward if isinstance(layer, Layer) and not options.with_hook else layer
        method = _Method(function, input_spec, options)
        weights = [Port(x.name, array=x.array()) for x in method.weights]
        with method.sites.named_in_errors():
            yield method.graph, [*method.inputs, *weights], method.output_names


@contextlib.contextmanager
def _exporting(layer: Any, input_spec: Any) -> Iterator[None]:
    if not callable(layer) or isinstance(layer, type):
        raise TypeError(f"jit.save takes a Layer or a function, not a {type(layer).__name__}")
    if input_spec is not None and not isinstance(input_spec, list | tuple):
        raise TypeError(f"jit.save: input_spec must be a list or a tuple, not a {type(input_spec).__name__}")
    owner = layer if isinstance(layer, Layer) else getattr(layer, "class_instance", getattr(layer, "__self__", None))
    with outside_lazy_trace("a model was exported"), routed(None), _evaluating(owner):
        yield


@contextlib.contextmanager
def _evaluating(owner: Any) -> Iterator[None]:
    layers = owner.sublayers(include_self=True) if isinstance(owner, Layer) else []
    modes = [layer.training for layer in layers]
    try:
        if layers:
            owner.eval()
        yield
    finally:
        for layer, training in zip(layers, modes):
            layer.training = training


def _functions(layer: Any, options: _Configs) -> dict[str, Callable[..., Any]]:
    """What is exported, by the suffix of its files' names."""
    if not isinstance(layer, Layer):
        return {"": layer}
    functions: dict[str, Callable[..., Any]] = {}
    if not options.skip_forward and (type(layer).forward is not Layer.forward or "forward" in vars(layer)):
        functions[""] = layer if options.with_hook else layer.forward
    for name in dir(layer):
        if name != "forward" and isinstance(inspect.getattr_static(layer, name, None), StaticFunction):
            method = getattr(layer, name)
            if not method.is_property:
                functions[f".{name}"] = method
    if not functions:
        raise ValueError(f"jit.save: the {type(layer).__name__} has no forward or static method to export")
    return functions


def _method_of(function: Any) -> Any:
    return function.forward if isinstance(function, Layer) else function


def _arguments(function: Any, input_spec: Any) -> tracing.Arguments:
    method = _method_of(function)
    own = getattr(method, "_input_spec", None)
    if input_spec is not None:
        return tuple(_with_names_of(input_spec, own)), {}
    if own is not None:
        return tuple(own), {}
    if isinstance(loaded := getattr(method, "__self__", None), TranslatedLayer):
        return tuple(loaded._input_spec()), {}
    if getattr(method, "last_inputs", None) is not None:
        return method.last_inputs
    try:
        return tracing.bound_arguments(function, (), {})
    except TypeError:
        name = type(function).__name__ if isinstance(function, Layer) else getattr(function, "__name__", "the function")
        raise ValueError(
            f"jit.save does not know the inputs of {name}: give an input_spec, or call it once under to_static"
        ) from None


class _InputIfRead(InputSpec):
    """An input that the files get only if the outputs depend on it."""


def _only_if_read(leaf: Any) -> Any:
    return _InputIfRead(leaf.shape, leaf.dtype, leaf.name, leaf.stop_gradient) if isinstance(leaf, InputSpec) else leaf


def _with_names_of(given: Sequence[Any], own: Sequence[Any] | None) -> Sequence[Any]:
    """An input that `jit.save` leaves unnamed keeps the name that `to_static` gave it.

    A dict may leave out some of the static function's entries, or all. Those are inputs only if the outputs need them.
    """

    def named(spec: Any, other: Any) -> Any:
        if isinstance(spec, InputSpec) and isinstance(other, InputSpec) and spec.name is None:
            return InputSpec(spec.shape, spec.dtype, other.name, spec.stop_gradient)
        if isinstance(spec, dict) and isinstance(other, dict) and spec.keys() < other.keys():
            return {
                key: named(spec[key], x) if key in spec else trees.mapped(_only_if_read, x) for key, x in other.items()
            }
        return spec

    return given if own is None or len(own) != len(given) else list(map(named, given, own))


def _argument_names(function: Any, arguments: tracing.Arguments) -> list[str]:
    """For each tensor, its parameter's name, with a number if the argument holds several."""
    args, kwargs = tracing.bound_arguments(function, *arguments)
    bound = inspect.signature(_method_of(function)).bind(*args, **kwargs)
    names = []
    for name, argument in bound.arguments.items():
        count = len(tracing.described_inputs(argument)[1])
        names += [name] * count if trees.children(argument) is None else [f"{name}_{at}" for at in range(count)]
    return names


def _input_order(function: Any, arguments: tracing.Arguments) -> list[int]:
    """The numbers of the traced inputs, in the order of the file's."""
    args, kwargs = tracing.described_inputs(tracing.bound_arguments(function, *arguments))[0]
    return [leaf.number for leaf in trees.leaves_by_key([args, *kwargs.values()]) if isinstance(leaf, Input)]


class _Method:
    """One function, traced, with the inputs and the outputs that its files get."""

    def __init__(self, function: Any, input_spec: Any, options: _Configs) -> None:
        arguments = _arguments(function, input_spec)
        try:
            names = _argument_names(function, arguments)
        except TypeError as error:
            raise ValueError(f"jit.save: the input_spec does not fit the function's parameters: {error}") from None
        self.sites = CallSites()
        with filtered(self.sites):
            program, specs = tracing.trace_for_export(function, *arguments)
        given = [spec.name for spec in specs if spec.name is not None]
        if len(set(given)) < len(given):
            raise ValueError(f"jit.save: the inputs need different names, and have {given}")
        self.inputs: list[Port] = []
        for spec, name in zip(specs, names):
            name = spec.name or unused_name(name, [*given, *(port.name for port in self.inputs)])
            is_kept = _is_kept(name, options) and not isinstance(spec, _InputIfRead)
            self.inputs.append(Port(name, not spec.stop_gradient, is_kept=is_kept))
        self.wanted_inputs, self.weights = options.input_names_after_prune, program.captured
        numbers = _chosen(program, function, options.output_spec)
        self.output_names = self._named([program.outputs[number] for number in numbers])
        graph = for_testing(program.graph)
        updates = {at: graph.outputs[output] for at, output in program.updates().items()}
        weight_names = {at: x.name for at, x in enumerate(program.captured, len(program.inputs))}
        self.graph = with_state(graph, [graph.outputs[number] for number in numbers], updates, weight_names)
        order = _input_order(function, arguments)
        self.inputs = [self.inputs[at] for at in order]
        self.graph = replace(self.graph, inputs=[*(graph.inputs[at] for at in order), *graph.inputs[len(order) :]])

    def _named(self, outputs: Sequence[Tensor]) -> list[str]:
        taken = [port.name for port in self.inputs]
        for column, x in enumerate(outputs):
            name = vars(x).get("_name", "") if x.buffer is None else ""
            is_chosen = name and not name.startswith("generated_tensor_") and name not in taken
            taken.append(name if is_chosen else unused_name(f"fetch_name_{column}", taken))
        return taken[len(self.inputs) :]

    def exported(self, weights: dict[int, Port], suffix: str, with_all: bool) -> Export:
        """`weights` has a port for each tensor of any method, by its id. `with_all` stores the unread ones too."""
        own = [replace(weights[id(x)], is_kept=with_all) for x in self.weights]
        others = [weights[key] for key in weights.keys() - map(id, self.weights)] if with_all else []
        others.sort(key=lambda port: port.name)
        unread = [Value(Tensor.wrap(port.array).spec) for port in others]  # type: ignore[arg-type]
        graph = replace(self.graph, inputs=[*self.graph.inputs, *unread])
        with self.sites.named_in_errors():
            result = export(graph, [*self.inputs, *own, *others], self.output_names, f"constant{suffix}")
        if self.wanted_inputs is not None and set(self.wanted_inputs) != set(result.inputs):
            raise ValueError(
                f"jit.save: input_names_after_prune is {list(self.wanted_inputs)}, and the outputs need {result.inputs}"
            )
        return result


def _is_kept(name: str, options: _Configs) -> bool:
    return options.input_names_after_prune is None or name in options.input_names_after_prune


def _chosen(program: TracedFunction, function: Any, output_spec: Sequence[Any] | None) -> list[int]:
    """The numbers of the graph's outputs that the model gives."""
    numbers = program.result_numbers
    if not numbers:
        raise ValueError("jit.save: the function returns no tensor, so there is nothing to export")
    if output_spec is None:
        return numbers
    if not isinstance(output_spec, list | tuple) or not output_spec:
        raise TypeError(f"jit.save: output_spec must be a list of outputs or of their positions, not {output_spec!r}")
    cache = (
        getattr(_method_of(function), "program_cache", None)
        if any(isinstance(x, Tensor) for x in output_spec)
        else None
    )
    positions: dict[Any, int] = {at: at for at in range(len(numbers))}
    positions |= {vars(program.outputs[number]).get("_name"): at for at, number in enumerate(numbers)}
    for traced in cache.concrete_programs() if cache is not None else ():
        positions |= {("id", id(traced.outputs[number])): at for at, number in enumerate(traced.program.result_numbers)}
    keys = [("id", id(wanted)) if isinstance(wanted, Tensor) else wanted for wanted in output_spec]
    if not all(key is not None and key in positions for key in keys):
        raise ValueError(
            f"jit.save: output_spec must hold positions below {len(numbers)}, names that the function gives its "
            "outputs, or members of the static function's `outputs`"
        )
    return [numbers[positions[key]] for key in keys]


def _contents(prefix: str, methods: dict[str, _Method], options: _Configs) -> dict[str, Any]:
    taken = {name for method in methods.values() for name in (*method.output_names, *(x.name for x in method.inputs))}
    weights: dict[int, Port] = {}
    for x in {id(x): x for method in methods.values() for x in method.weights}.values():
        taken.add(name := unused_name(x.name, taken))
        weights[id(x)] = Port(name, x.tracked, x.array())
    exports = {
        suffix: method.exported(weights, suffix, options.combine_params and not suffix)
        for suffix, method in methods.items()
    }
    if options.separate_parameters:
        return _in_separate_files(os.path.dirname(prefix), exports)
    contents: dict[str, Any] = {}
    for suffix, result in exports.items():
        contents[f"{prefix}{suffix}.pdiparams"] = list(result.weights.values())
        contents[f"{prefix}{suffix}.json"] = result.program
    return contents


def _in_separate_files(folder: str, exports: dict[str, Export]) -> dict[str, Any]:
    if list(exports) != [""]:
        raise ValueError("jit.save: separate_parameters is for a layer whose only exported method is forward")
    weights = exports[""].weights
    if unfit := [name for name in weights if os.path.basename(name) != name or name in ("..", "__model__.json")]:
        raise ValueError(f"jit.save: with separate_parameters a weight's name is a file's, and can't be {unfit[0]!r}")
    files: dict[str, Any] = {name: [array] for name, array in weights.items()} | {"__model__.json": exports[""].program}
    return {os.path.join(folder, name): content for name, content in files.items()}
