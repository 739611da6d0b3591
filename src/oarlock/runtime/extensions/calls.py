"""Calls of C++ operators: at once and on the tape, or as a step of a graph."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import devices, tape
from oarlock.core.state import outside_lazy_trace, routed, state
from oarlock.core.tape import Grads
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import Builder
from oarlock.ops.transfer import beside
from oarlock.runtime.autograd.custom import CustomNode
from oarlock.runtime.callbacks import call_python
from oarlock.runtime.extensions.definitions import GRAD, KERNEL, Definition, Slots, tensors_in
from oarlock.runtime.extensions.messages import ExtensionError

Layout = dict[str, Any]  # `Slots`, with True in the place of each tensor


def mapped(function: Any, value: Any) -> Any:
    """What a slot holds, with each tensor passed through `function`."""
    if isinstance(value, list | tuple):
        return [mapped(function, item) for item in value]
    return None if value is None else function(value)


def _layout(slots: Slots) -> Layout:
    return {slot: mapped(lambda _: True, value) for slot, value in slots.items()}


def _filled(layout: Layout, supply: Iterator[Any]) -> Slots:
    return {slot: mapped(lambda _: next(supply), value) for slot, value in layout.items()}


def _computed(operator: Definition, inputs: Slots, attributes: Mapping[str, Any]) -> Slots:
    """The outputs: first those that the kernel returns. It writes in place to copies of the inputs."""
    given = dict(inputs)
    for slot in operator.in_place.values():
        given[slot] = mapped(lambda x: Tensor.wrap(np.array(x.array(), order="C")), inputs[slot])
    with devices.chosen(devices.cpu_backend()):
        results, changed = operator.ask(KERNEL, [*given.values(), *map(attributes.get, operator.attributes)])
    given |= {slot: value for slot, value in zip(given, changed) if value is not None}
    outputs = operator.returned(results) | {slot: given[source] for slot, source in operator.in_place.items()}
    for like in tensors_in(inputs)[:1]:
        outputs = _filled(_layout(outputs), iter([beside(x, like) for x in tensors_in(outputs)]))
    return outputs


def _run(operator: Definition, inputs: Slots, attributes: Mapping[str, Any]) -> Slots:
    with outside_lazy_trace("a C++ operator ran"), routed(None):
        outputs = _computed(operator, inputs, attributes)
        if state.grad_enabled and any(x.tracked for x in tensors_in(inputs)):
            if operator.gradient is not None:
                _record(operator.gradient, inputs, outputs, attributes)
            elif operator.order:
                CustomNode(operator.name, tensors_in(inputs), _no_higher_order).attach(tensors_in(outputs))
    return outputs


def _no_higher_order(node: CustomNode, grads: Grads) -> Grads:
    raise ExtensionError(f"{node.name} can't be differentiated: its library defines no gradient of that order")


def _record(gradient: Definition, inputs: Slots, outputs: Slots, attributes: Mapping[str, Any]) -> None:
    taken, made = _layout(inputs), _layout(outputs)
    numbers = {id(x): number for number, x in enumerate(tensors_in(outputs))}
    read = {slot: value for slot, value in (inputs | outputs).items() if slot in gradient.inputs}
    saved = [(tape.save(x), tape.edge_of(x) if x.tracked else None, numbers.get(id(x))) for x in tensors_in(read)]
    kept = _layout(read)

    def rule(node: CustomNode, grads: Grads) -> Grads:
        restored = [
            tape.restore(x, (node, number) if number is not None and state.grad_enabled else edge, node.name)
            for x, edge, number in saved
        ]
        known = _filled(kept, iter(restored)) | {slot + GRAD: x for slot, x in _filled(made, iter(grads)).items()}
        found = _run(gradient, {slot: known[slot] for slot in gradient.inputs}, attributes)
        results: list[Any] = []
        for slot, shape in taken.items():
            given = found.get(slot + GRAD)
            if isinstance(shape, list):
                results += [None] * len(shape) if given is None else given
            elif shape:
                results.append(given)
        return results

    CustomNode(gradient.name.removesuffix("_grad"), tensors_in(inputs), rule).attach(tensors_in(outputs))


@dataclass(eq=False)
class Step:
    """A call in a graph, from a flat list of tensors to another. An export writes it as Paddle's custom operator."""

    operator: Definition
    inputs: Layout
    outputs: Layout
    attributes: dict[str, Any]

    def __call__(self, *operands: Tensor) -> list[Tensor]:
        return tensors_in(_run(self.operator, self.given(operands), self.attributes))

    def given(self, operands: Sequence[Any]) -> Slots:
        return _filled(self.inputs, iter(operands))

    def made(self, results: Sequence[Any]) -> Slots:
        return _filled(self.outputs, iter(results))

    @property
    def title(self) -> str:
        return f"the C++ operator {self.operator.name}, against its shape or type function,"


def results_of(operator: Definition, given: Sequence[Any], attributes: Mapping[str, Any]) -> list[Any]:
    """A tensor, a list or None for each output. No input is changed."""
    inputs, attributes = operator.checked_inputs(given), operator.checked_attributes(attributes)
    if isinstance(state.recorder, Builder):
        specs = operator.result_specs(inputs, attributes)
        written = {slot: inputs[source] for slot, source in operator.in_place.items()}
        step = Step(operator, _layout(inputs), _layout(operator.returned([True] * len(specs)) | written), attributes)
        outputs = step.made(call_python(step, tensors_in(inputs), [*specs, *(x.spec for x in tensors_in(written))]))
    else:
        outputs = _run(operator, inputs, attributes)
    return [outputs[slot] for slot in operator.outputs]


def call(operator: Definition, given: Sequence[Any], attributes: Mapping[str, Any]) -> list[Any]:
    """`results_of`, where an output that is written in place is its input."""
    targets = {slot: given[operator.inputs.index(source)] for slot, source in operator.in_place.items()}
    before = [
        mapped(ops.before_update, value) if slot in operator.in_place.values() and value is not None else value
        for slot, value in operator.checked_inputs(given).items()
    ]
    outputs = dict(zip(operator.outputs, results_of(operator, before, attributes)))
    for target, value in zip(tensors_in(targets), tensors_in({slot: outputs[slot] for slot in targets}), strict=True):
        (ops.write if target.spec == value.spec else ops.rebind)(target, value)
    return list((outputs | targets).values())
