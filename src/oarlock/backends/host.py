"""Runs the array references: the yardstick for kernels, and the path for tiny tensors and rare operators."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from oarlock.backends.interface import Backend, Launcher, single_call
from oarlock.eager.primitive import Primitive
from oarlock.eager.state import Attrs
from oarlock.graph.builder import decomposition
from oarlock.graph.ir import Graph, Node, Value, aliases_input, memory_root

# Overflow and NaN are results, not warnings. NumPy 2 keeps that setting in a context variable, and entering a
# prepared context costs a tenth of what `errstate` does.
if np.__version__ >= "2":
    _quiet = contextvars.Context()
    _quiet.run(np.seterr, all="ignore")

    def _quietly(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *arrays: _quiet.copy().run(function, *arrays)

else:

    def _quietly(function: Callable[..., Any]) -> Callable[..., Any]:
        return np.errstate(all="ignore")(function)


def _reference_step(node: Node) -> Launcher:
    primitive, attrs, reference = node.primitive, node.attrs, node.primitive.reference
    if reference is None:
        return _interpreter(decomposition(node))
    types = [value.spec.dtype.numpy for value in node.outputs]
    aliasing = aliases_input(node)
    widen = [value.spec.dtype.is_narrow and not (primitive.exact_types or aliasing) for value in node.inputs]
    if (aliasing or isinstance(reference, np.ufunc)) and not any(widen):
        dtype = types[0]
        return lambda *arrays: (np.asarray(reference(*arrays, **attrs), dtype),)

    def step(*arrays: Any) -> list[Any]:
        results = reference(*[x.astype(np.float32) if wide else x for x, wide in zip(arrays, widen)], **attrs)
        outputs = []
        for result, dtype in zip(results if isinstance(results, tuple | list) else (results,), types):
            out = np.asarray(result, dtype)
            borrowed = not out.flags.writeable or any(np.may_share_memory(out, x) for x in (*arrays, *outputs))
            outputs.append(out.copy(order="K") if borrowed else out)
        return outputs

    return step


def _interpreter(graph: Graph) -> Launcher:
    slots: dict[Value, int] = {value: at for at, value in enumerate(graph.inputs)}
    initial: list[Any] = []

    def slot(value: Value) -> int:
        if value not in slots:
            slots[value] = len(graph.inputs) + len(initial)
            initial.append(value.constant)
        return slots[value]

    last_use = {value: node for node in graph.nodes for value in node.inputs}
    steps = [
        (
            _reference_step(node),
            [slot(value) for value in node.inputs],
            [slot(value) for value in node.outputs],
            [slot(value) for value in node.inputs if last_use[value] is node and value not in graph.outputs],
        )
        for node in graph.nodes
    ]
    results = [slot(value) for value in graph.outputs]
    writes = list(graph.writes.items())
    borrowed = {at for at, value in enumerate(graph.outputs) if memory_root(value) in graph.inputs} if writes else ()

    def run(*arrays: Any) -> list[Any]:
        values = [*arrays, *initial]
        for step, sources, targets, dead in steps:
            for target, result in zip(targets, step(*[values[source] for source in sources])):
                values[target] = result
            for done in dead:
                values[done] = None
        outputs = [values[result] for result in results]
        if writes:  # a result may still be a view of an input that is about to change
            written = [arrays[target] for _, target in writes]
            outputs = [
                x.copy() if at in borrowed and any(np.may_share_memory(x, y) for y in written) else x
                for at, x in enumerate(outputs)
            ]
        for output, target in writes:
            arrays[target][...] = outputs[output]
            outputs[output] = arrays[target]
        return outputs

    return run


def node_launcher(node: Node) -> Launcher:
    """Runs one node by its reference, or by those of its decomposition."""
    return _quietly(_reference_step(node))


def evaluate(primitive: Primitive, arrays: Sequence[np.ndarray], attrs: Attrs) -> Sequence[np.ndarray]:
    """What a primitive gives for `arrays`, with no kernel involved."""
    return HostBackend().launcher(primitive, arrays, attrs)(*arrays)


class HostBackend(Backend):
    def plan(self, graph: Graph, arrays: Sequence[Any]) -> Launcher:
        return _quietly(_interpreter(graph))

    def launcher(self, primitive: Primitive, arrays: Sequence[Any], attrs: Attrs) -> Launcher:
        return node_launcher(single_call(primitive, arrays, attrs).nodes[0])
