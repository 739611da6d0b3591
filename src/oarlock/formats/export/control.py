"""Entries for branches, loops, tensor arrays and steps in Python."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from oarlock import ops
from oarlock.core import dims, dtypes
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.formats.export import pir
from oarlock.formats.export.writer import Writer, entry
from oarlock.formats.py_layers import PY_LAYER, LostBackward
from oarlock.ir.graph import Graph
from oarlock.ops.stacks import padded
from oarlock.runtime.callbacks import HookStep

Specs = Sequence[Spec]


@entry("python_effect")
def left_out(writer: Writer, out: Specs, *inputs: Tensor, function: Any) -> tuple[()]:
    return ()


@entry("python_call")
def python_call(writer: Writer, out: Specs, *inputs: Tensor, function: Any, results: Any) -> Any:
    if isinstance(function, LostBackward):
        return (writer.operator("assign", [ops.detach(inputs[0])], inputs[0].spec, **{PY_LAYER: function.name}),)
    return inputs if isinstance(function, HookStep) else None


@entry("append_rows")
def append_rows(writer: Writer, out: Spec, *stacks: Tensor) -> Tensor:
    return ops.concat([padded(stack, out.dims) for stack in stacks], 0)


@entry("read_row")
def read_row(writer: Writer, out: Spec, stack: Tensor, index: Tensor) -> Tensor:
    return ops.gather(stack, ops.wrap_index(index, size=stack.dims[0], user="list", negative=True), axis=0)


@entry("write_row")
def write_row(writer: Writer, out: Spec, stack: Tensor, index: Tensor, row: Tensor, *, gap: int) -> Tensor:
    count, at, rows = stack.dims[0], writer.name_size(index), padded(stack, out.dims)
    if gap:
        rows = ops.concat([rows, ops.filled((dims.maximum(at - count, 0), *out.dims[1:]), 0, out.dtype)], 0)
    after = dims.minimum(at + 1, count)
    return ops.concat([ops.narrow(rows, 0, 0, at), padded(row, out.dims), ops.narrow(rows, 0, after, count - after)], 0)


def _condition(writer: Writer, test: Tensor) -> pir.Result:
    return _own(writer, [ops.cast(ops.reshape(test, ()), dtypes.bool_)], [Spec((), dtypes.bool_)])[0]


def _own(writer: Writer, tensors: Sequence[Tensor], specs: Specs) -> list[pir.Result]:
    """Copies, declared as `specs`: Paddle moves what a block takes or gives, and wants its types to agree."""
    return [writer.append("1.assign", [writer.operand(x)], [spec], {}).results[0] for x, spec in zip(tensors, specs)]


def _close(writer: Writer, results: Sequence[pir.Result]) -> None:
    writer.append("2.yield", results, [], {}).is_kept = True


@entry("cond")
def cond(writer: Writer, out: Specs, test: Tensor, *inputs: Tensor, then: Graph, otherwise: Graph) -> Any:
    blocks, given = (pir.PirBlock(), pir.PirBlock()), []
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
def while_loop(writer: Writer, out: Specs, *inputs: Tensor, test: Graph, body: Graph) -> Any:
    fixed = inputs[len(out) :]
    flows = any(x.ssa.result is not None and x.ssa.result.has_gradient for x in inputs)
    block = pir.PirBlock(arguments=[pir.Result(spec, flows and spec.dtype.is_inexact) for spec in out])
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
