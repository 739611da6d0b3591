"""Entries for branches, loops, steps in Python and random numbers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim, Dims
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.formats.export import shared
from oarlock.formats.export.blocks import Block
from oarlock.formats.export.onnx.writer import OnnxWriter, entry
from oarlock.formats.py_layers import LostBackward
from oarlock.ir.graph import Graph
from oarlock.ops.scans import cumsum
from oarlock.ops.sorting import searchsorted, top_indices
from oarlock.runtime.callbacks import HookStep

Specs = Sequence[Spec]

entry("transfer")(shared.same)


@entry("python_call")
def python_call(writer: OnnxWriter, out: Specs, *inputs: Tensor, function: Any, results: Any) -> Any:
    return inputs[:1] if isinstance(function, LostBackward | HookStep) else None


def _condition(test: Tensor) -> Tensor:
    return ops.cast(ops.reshape(test, ()), dtypes.bool_)


@entry("cond")
def cond(writer: OnnxWriter, out: Specs, test: Tensor, *inputs: Tensor, then: Graph, otherwise: Graph) -> Any:
    if test.ssa.constant is not None:
        return tuple(writer.play(then if test.ssa.constant.item() else otherwise, inputs))
    blocks = Block(), Block()
    for block, region in zip(blocks, (then, otherwise)):
        with writer.inside(block):
            writer.close(writer.play(region, inputs), out)
    operator = writer.append("If", [_condition(test)], out, {})
    operator.blocks = blocks
    return tuple(map(writer.tensor, operator.results))


@entry("while_loop")
def while_loop(writer: OnnxWriter, out: Specs, *inputs: Tensor, test: Graph, body: Graph) -> Any:
    initial, fixed = inputs[: len(out)], inputs[len(out) :]

    def step(_: Tensor, *carried: Tensor) -> list[Tensor]:
        results = writer.play(body, [*carried, *fixed])
        return [_condition(*writer.play(test, [*results, *fixed])), *results]

    return writer.loop(None, _condition(*writer.play(test, inputs)), initial, out, step)


@entry("next_key generator_state")
def key(writer: OnnxWriter, out: Spec) -> Tensor:
    """No operator reads a key. It only tells one draw from another."""
    return writer.lacking("the state of the random generator", [], out)


@entry("random_uniform")
def uniform(writer: OnnxWriter, out: Spec, key: Tensor, *, dims: Dims, dtype: dtypes.DType) -> Tensor:
    """A key that is a constant comes from a seed. A small draw of fixed size with such a key has been folded."""
    attrs: dict[str, Any] = {} if key.ssa.constant is None else {"seed": float(int(key.ssa.constant) % 2**24)}

    def draw() -> Tensor:
        if dims and sym.all_known(*dims):
            return writer.operator("RandomUniform", [], out, dtype=dtype, shape=dims, **attrs)
        return writer.operator("RandomUniformLike", [writer.filled(out, 0)], out, **attrs)

    return writer.once(("draw", writer.operand(key), out), draw)


@entry("multinomial")
def multinomial(writer: OnnxWriter, out: Spec, key: Tensor, weights: Tensor, *, count: Dim, replacement: bool) -> Any:
    last, weights = weights.ndim - 1, ops.cast(weights, dtypes.float64)
    if not replacement:  # the first to arrive, of exponential clocks with these rates
        rates = weights / ops.maximum(-ops.log(ops.uniform(weights.dims, weights.dtype, key)), 1e-300)
        return top_indices(rates, axis=last, count=count, descending=True)
    totals = cumsum(weights, axis=last)
    points = ops.uniform(out.dims, totals.dtype, key) * ops.reduce_max(totals, last, True)
    return searchsorted(totals, points, right=True)
