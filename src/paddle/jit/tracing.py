"""Traces a function or a layer into one graph, for `full_graph=True` and for export."""

from __future__ import annotations

import functools
import inspect
import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from oarlock.capture import trees
from oarlock.capture.program import Input, TracedFunction
from oarlock.capture.runtime import calls
from oarlock.capture.runtime.conversion import Conversion, ConversionError
from oarlock.core.state import grad_mode, routed, state
from oarlock.core.tensor import Tensor
from oarlock.formats.py_layers import LostBackward
from oarlock.ir.builder import Builder
from oarlock.runtime.callbacks import call_python
from paddle.autograd.py_layer import PyLayer, applied
from paddle.base import prim
from paddle.jit import watching
from paddle.nn.layer.layers import Layer
from paddle.static.input_spec import InputSpec

Arguments = tuple[tuple[Any, ...], dict[str, Any]]


def as_python_step(layer: type[PyLayer], /, *args: Any, **kwargs: Any) -> Any:
    """Applies a PyLayer. That puts a gradient of its own on the tape, so the graph has to call it when it runs."""
    function = functools.partial(applied, layer)
    tensors = [leaf for leaf in trees.leaves((args, kwargs)) if isinstance(leaf, Tensor)]
    if not state.grad_enabled or not any(tensor.tracked for tensor in tensors):
        if state.conversion is not None and state.conversion.reads is not None:
            state.conversion.reads.unconverted(layer.forward, [args, kwargs])
        return function(*args, **kwargs)
    with Builder().active():  # only to learn what it gives
        example = function(*args, **kwargs)

    def run(*given: Tensor) -> list[Tensor]:
        supply = iter(given)
        new_args, new_kwargs = trees.mapped(lambda x: next(supply) if isinstance(x, Tensor) else x, (args, kwargs))
        return [leaf for leaf in trees.leaves(function(*new_args, **new_kwargs)) if isinstance(leaf, Tensor)]

    results = iter(call_python(run, tensors, [x.spec for x in trees.leaves(example) if isinstance(x, Tensor)]))
    return trees.mapped(lambda leaf: next(results) if isinstance(leaf, Tensor) else leaf, example)


def _marked(layer: type[PyLayer], /, *args: Any, **kwargs: Any) -> Any:
    """Applies a PyLayer, and notes for the file that its results need its `backward`."""

    def marked(x: Any) -> Any:
        if not (state.grad_enabled and isinstance(x, Tensor) and x.dtype.is_inexact):
            return x
        return call_python(LostBackward(layer.__name__), [x], [x.spec])[0]

    return trees.mapped(marked, applied(layer, *args, **kwargs))


def _adapt(function: Any, exporting: bool) -> Any:
    """What converted code calls in the place of a part of Paddle's API. An export has no gradients of its own."""
    owner = getattr(function, "__self__", None) if isinstance(function, types.MethodType) else None
    if function is applied:
        return _marked if exporting else as_python_step
    if isinstance(owner, Tensor) and function.__name__ == "retain_grads" and len(state.conversion.journals) > 1:
        raise ConversionError("retain_grads() cannot be in a branch or a loop that depends on a tensor; call it after")
    reads = state.conversion.reads
    return None if reads is None else watching.watched(reads, function)


def bound_arguments(function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Arguments:
    """The arguments in one canonical form, with the defaults filled in."""
    bound = _signature(function).bind(*args, **kwargs)
    bound.apply_defaults()
    return bound.args, bound.kwargs


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    return inspect.signature(function.forward if isinstance(function, Layer) else function)


def _as_input(number: int, described: InputSpec) -> Input:
    spec = described.symbolic()
    return Input(number, spec, spec.dtype.is_inexact and not described.stop_gradient)


def described_inputs(arguments: Any) -> tuple[Any, list[InputSpec]]:
    """`arguments` with an `Input` for each `InputSpec`, tensor or array, and the descriptions of those."""
    found: list[InputSpec] = []

    def replace(leaf: Any) -> Any:
        if isinstance(leaf, Tensor | np.ndarray):
            name = getattr(leaf, "name", None) if isinstance(leaf, Tensor) and leaf.buffer is None else None
            leaf = InputSpec([size if isinstance(size, int) else -1 for size in leaf.shape], leaf.dtype, name)
        if not isinstance(leaf, InputSpec):
            return leaf
        found.append(leaf)
        return _as_input(len(found) - 1, leaf)

    return trees.mapped(replace, arguments), found


def trace(function: Callable[..., Any], arguments: Arguments, exporting: bool = False) -> TracedFunction:
    """The graph of a call whose arguments hold `Input`s."""
    if inspect.isfunction(plain := getattr(function, "__func__", function)):
        calls.convert(plain)  # a missing source is an error here, and not for the functions that it calls

    def call(*args: Any, **kwargs: Any) -> Any:
        return calls.callee(function)(*args, **kwargs)

    conversion = Conversion(calls.callee, functools.partial(_adapt, exporting=exporting))
    if not exporting:
        conversion.reads = watching.new_reads()
        for given in (function, *trees.leaves(arguments)):
            conversion.reads.value(given)
    with routed(None, (*state.filters, *prim.forward_filters())):
        return TracedFunction(call, *arguments, conversion)


def trace_for_export(
    function: Any, args: Sequence[Any], kwargs: dict[str, Any]
) -> tuple[TracedFunction, list[InputSpec]]:
    """The graph of a function, or of a layer with its hooks, in the modes that its layers are in now."""
    arguments, described = described_inputs(bound_arguments(function, args, kwargs))
    with grad_mode(True):
        return trace(function, arguments, exporting=True), described
