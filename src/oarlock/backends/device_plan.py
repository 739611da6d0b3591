"""Runs a graph on a device, a node at a time: as a view, by a kernel, or by a host fallback."""

from __future__ import annotations

import contextlib
import functools
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from oarlock import ops
from oarlock.core.arrays import DeviceArray
from oarlock.core.backend import Launcher
from oarlock.ir.graph import Graph, Node, Value, aliases_input
from oarlock.ops import evaluator

if TYPE_CHECKING:
    from oarlock.backends.device import DeviceBackend

Observer = Callable[[str, str, float, float], None]  # gets a step's label, kind, start and end
observers: list[Observer] = []


@contextlib.contextmanager
def observed(observer: Observer) -> Iterator[None]:
    """Tells `observer` of each step. The device is waited for after each, so that the times are its own."""
    observers.append(observer)
    try:
        yield
    finally:
        observers.remove(observer)


def _view(backend: DeviceBackend, node: Node) -> Launcher:
    primitive, attrs, dims = node.primitive, node.attrs, node.outputs[0].spec.dims
    if primitive.repeats:
        return lambda x: (x.broadcast(dims),)
    if primitive is ops.slice:
        return lambda x: (x.region(**attrs),)

    @functools.cache
    def strides_for(shape: Any, strides: Any, itemsize: int) -> Any:
        steps = primitive.restride(shape, tuple([stride // itemsize for stride in strides]), **attrs)  # type: ignore[misc]
        return None if steps is None else tuple([step * itemsize for step in steps])

    def launch(x: DeviceArray) -> tuple[DeviceArray]:
        strides = strides_for(x.shape, x.strides, x.itemsize)
        return launch(backend.copy(x, range(x.ndim))) if strides is None else (x.view(dims, strides),)

    return launch


def _host_fallback(backend: DeviceBackend, node: Node) -> Launcher:
    reference = evaluator.node_launcher(node)
    return lambda *arrays: [backend.upload(out) for out in reference(*map(backend.download, arrays))]


class Step(NamedTuple):
    label: str
    kind: str  # "view", "kernel", or "detour", which is what the profiler calls a host fallback
    launch: Launcher
    inputs: list[int]  # these three number the plan's slots
    outputs: list[int]
    dead: list[int]
    into: dict[int, int]  # outputs that go straight to the memory of the graph's inputs


def _launcher(backend: DeviceBackend, node: Node) -> tuple[str, Launcher]:
    if aliases_input(node):
        return "view", _view(backend, node)
    if node.primitive is ops.copy:
        return "kernel", lambda x: (backend.copy(x),)
    kernel = backend.kernel(node)
    return ("detour", _host_fallback(backend, node)) if kernel is None else ("kernel", kernel)


def _direct_writes(backend: DeviceBackend, graph: Graph) -> dict[Value, int]:
    """The results that may be computed over the input that they replace, since nothing reads that afterwards."""
    roots: dict[Value, Value] = {}
    last_read: dict[Value, int] = {}  # through a view counts as after the node, which may read another element
    made: dict[Value, int] = {}
    for at, node in enumerate(graph.nodes):
        last_read.update({roots.get(value, value): at for value in node.inputs})
        last_read.update({roots[value]: at + 1 for value in node.inputs if value in roots})
        if aliases_input(node):
            roots[node.outputs[0]] = roots.get(node.inputs[0], node.inputs[0])
        elif backend.writes_in_place(node):
            made.update(dict.fromkeys(node.outputs, at))
    last_read.update({roots.get(value, value): len(graph.nodes) for value in graph.outputs})
    pairs = [(graph.outputs[output], target) for output, target in graph.writes.items()]
    return {
        value: target
        for value, target in pairs
        if value in made and last_read.get(graph.inputs[target], 0) <= made[value]
    }


class DevicePlan:
    """The launcher of a graph, for inputs of any strides. An array is dropped after the last step that reads it."""

    reports_steps = True

    def __init__(self, backend: DeviceBackend, graph: Graph) -> None:
        self.backend, self.writes = backend, dict(graph.writes)
        slots = {value: at for at, value in enumerate(graph.inputs)}
        self.others: list[Any] = []  # what the slots after the inputs hold at first

        def numbers(values: Sequence[Value]) -> list[int]:
            for value in values:
                if value not in slots:
                    slots[value] = len(graph.inputs) + len(self.others)
                    self.others.append(None if value.constant is None else backend.constant(value.constant))
            return [slots[value] for value in values]

        last_use = {value: node for node in graph.nodes for value in (*node.inputs, *node.outputs)}
        direct, kept = _direct_writes(backend, graph) if graph.writes else {}, set(graph.outputs)
        self.steps = []
        for node in graph.nodes:
            dead = [value for value in (*node.inputs, *node.outputs) if last_use[value] is node and value not in kept]
            into = {at: direct[value] for at, value in enumerate(node.outputs) if value in direct}
            label, (kind, launch) = node.attrs.get("label", node.primitive.name), _launcher(backend, node)
            inputs, outputs = numbers(node.inputs), numbers(node.outputs)
            self.steps.append(Step(label, kind, launch, inputs, outputs, numbers(dead), into))
        self.outputs = numbers(graph.outputs)

    def __call__(self, *arrays: Any) -> Sequence[Any]:
        slots = [*arrays, *self.others]
        for label, kind, launch, inputs, outputs, dead, into in self.steps:
            if into:
                launch = functools.partial(launch, into={at: arrays[target] for at, target in into.items()})
            if observers and kind != "view":
                launch = functools.partial(self._observe, label, kind, launch)
            for slot, array in zip(outputs, launch(*[slots[at] for at in inputs])):
                slots[slot] = array
            for slot in dead:
                slots[slot] = None
        results = [slots[at] for at in self.outputs]
        return self._write(arrays, results) if self.writes else results

    def _observe(self, label: str, kind: str, launch: Launcher, *arrays: Any) -> Sequence[Any]:
        self.backend.synchronize()
        start, results = time.perf_counter(), launch(*arrays)
        self.backend.synchronize()
        for observer in observers:
            observer(f"{self.backend.name} {label}", kind, start, time.perf_counter())
        return results

    def _write(self, arrays: Sequence[Any], results: list[Any]) -> list[Any]:
        pending = {at: arrays[target] for at, target in self.writes.items() if results[at] is not arrays[target]}
        written = {id(arrays[target].memory) for target in self.writes.values()}
        for at, result in enumerate(results):  # a result may still be a view of an input that changes
            if id(result.memory) in written and (at in pending or at not in self.writes):
                results[at] = self.backend.copy(result)
        for at, target in pending.items():
            self.backend.copy_into(target, results[at])
            results[at] = target
        return results
