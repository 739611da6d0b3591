"""Entries for branches, loops and steps in Python."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.formats.export.blocks import Block
from oarlock.formats.export.pir import syntax
from oarlock.formats.export.pir.extensions import custom_operator
from oarlock.formats.export.pir.windows import resize_by_tensor
from oarlock.formats.export.pir.writer import PirWriter, entry
from oarlock.formats.py_layers import PY_LAYER, LostBackward
from oarlock.ir.graph import Graph
from oarlock.runtime.callbacks import HookStep
from oarlock.runtime.extensions.calls import Step
from oarlock.runtime.resizing import ResizeStep

Specs = Sequence[Spec]


@entry("python_call")
def python_call(writer: PirWriter, out: Specs, *inputs: Tensor, function: Any, results: Any) -> Any:
    if isinstance(function, ResizeStep):
        return resize_by_tensor(writer, out[0], inputs[0], inputs[1], function)
    if isinstance(function, Step):
        return custom_operator(writer, out, inputs, function)
    if isinstance(function, LostBackward):
        return (writer.operator("assign", [ops.detach(inputs[0])], inputs[0].spec, **{PY_LAYER: function.name}),)
    return inputs if isinstance(function, HookStep) else None


def _condition(writer: PirWriter, test: Tensor) -> syntax.Result:
    return _own(writer, [ops.cast(ops.reshape(test, ()), dtypes.bool_)], [Spec((), dtypes.bool_)])[0]


def _own(writer: PirWriter, tensors: Sequence[Tensor], specs: Specs) -> list[syntax.Result]:
    """Copies, declared as `specs`: Paddle moves what a block takes or gives, and wants its types to agree."""
    return [writer.append("1.assign", [writer.operand(x)], [spec], {}).results[0] for x, spec in zip(tensors, specs)]


def _close(writer: PirWriter, results: Sequence[syntax.Result]) -> None:
    writer.append("2.yield", results, [], {}).is_kept = True


@entry("cond")
def cond(writer: PirWriter, out: Specs, test: Tensor, *inputs: Tensor, then: Graph, otherwise: Graph) -> Any:
    blocks, given = (Block(), Block()), []
    for block, region in zip(blocks, (then, otherwise)):
        with writer.inside(block):
            given.append(_own(writer, writer.play(region, inputs), out))
            _close(writer, given[-1])
    operator = writer.append("1.if", [_condition(writer, test)], out, {})
    operator.blocks = blocks
    for result, first, second in zip(operator.results, *given):
        result.has_gradient = first.has_gradient = second.has_gradient = first.has_gradient or second.has_gradient
    return tuple(map(writer.tensor, operator.results))


@entry("while_loop")
def while_loop(writer: PirWriter, out: Specs, *inputs: Tensor, test: Graph, body: Graph) -> Any:
    fixed = inputs[len(out) :]
    flows = any(x.ssa.result is not None and x.ssa.result.has_gradient for x in inputs)
    block = Block(arguments=[syntax.Result(spec, flows and spec.dtype.is_inexact) for spec in out])
    with writer.inside(block):
        carried = writer.play(body, [*map(writer.tensor, block.arguments), *fixed])
        _close(writer, [_condition(writer, *writer.play(test, [*carried, *fixed])), *_own(writer, carried, out)])
    first, start = _condition(writer, *writer.play(test, inputs)), _own(writer, inputs, out)
    operator = writer.append("1.while", [first, *start], out, {})
    operator.blocks = [block]
    for argument, *outside in zip(block.arguments, start, operator.results):
        for result in outside:
            result.has_gradient = argument.has_gradient
    return tuple(map(writer.tensor, operator.results))
