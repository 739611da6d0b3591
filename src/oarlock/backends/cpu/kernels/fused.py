"""Lowerings for the nodes that the fusion pass makes."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

import numpy as np

from oarlock.backends.cpu.buffers import Buffer, Dims, memory_order, positions
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import i64
from oarlock.backends.cpu.epilogue import Home
from oarlock.backends.cpu.kernels.elementwise import run_program
from oarlock.backends.cpu.kernels.reduce import run_reduction
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.compiler.programs import ElementwiseProgram
from oarlock.core.symbolic.integers import Integer, mapped, plain_if_fixed, same, varies


@kernel
def store_sizes(k: Builder) -> None:
    with k.loop(k.integer("count")) as at:
        k.pointer("out", i64)[at] = k.table("sizes")[at]


@lowering("sizes")
def lower_sizes(plan: Context, *, dims: Dims) -> Buffer:
    out = plan.empty((len(dims),), np.int64)
    plan.launch(store_sizes(), 1, label="sizes", out=out, count=len(dims), sizes=dims)
    return out


@lowering("positions")
def lower_positions(plan: Context, *, dims: Dims) -> Buffer:
    return positions(dims)


def _is_long(size: Integer) -> bool:
    return varies(size) or size >= 8


def _aligned(plan: Context, inputs: Sequence[Buffer], dims: Dims) -> tuple[list[Buffer], Dims]:
    """The inputs broadcast to `dims`, and the order to visit them in. Those that lie across it are transposed first."""
    spread = [buffer.broadcast(dims) for buffer in inputs]
    order = memory_order(dims, spread)
    inner = next((axis for axis in reversed(order) if dims[axis] != 1), None)
    for number, buffer in enumerate(spread if inner is not None else ()):
        is_across = not buffer.is_virtual and buffer.dtype.itemsize >= 4 and buffer.strides[inner] not in (0, 1)  # type: ignore[index]
        if is_across and _is_long(dims[inner]):  # type: ignore[index]
            distinct = buffer.view([dim if step else 1 for dim, step in zip(dims, buffer.strides)], buffer.strides)
            if distinct.dims != dims or any(step == 1 and _is_long(dim) for dim, step in zip(dims, buffer.strides)):
                spread[number] = plan.arrange(distinct, order).broadcast(dims)
    return spread, order


@lowering("fused_map")
def lower_map(
    plan: Context,
    *inputs: Buffer,
    program: ElementwiseProgram,
    dims: Dims,
    label: str,
    is_epilogue: bool,
    shares: bool,
    home: Home | None = None,
) -> tuple[Buffer, ...]:
    dims = mapped(dims, plain_if_fixed)

    def build(plan: Context, *inputs: Buffer, home: Home | None = None) -> tuple[Buffer, ...]:
        spread, order = _aligned(plan, inputs, dims)
        outputs = [plan.empty(dims, dtype.numpy, order) for dtype in program.output_dtypes]
        for number, out in enumerate(outputs):
            plan.may_overwrite(out, *spread)
            if home and order and not varies(dims[order[-1]]) and dims[order[-1]] >= 2 * plan.isa.lanes:
                outputs[number] = home(number, out, order) or out
        run_program(plan, program, spread, outputs, label)
        return tuple(outputs)

    if all(x.is_constant for x in inputs) and not varies(dims) and any(same(x.size, prod(dims)) for x in inputs):
        return plan.derived((program, dims), inputs, build)
    return build(plan, *inputs, home=home)


@lowering("fused_reduce")
def lower_reduce(
    plan: Context,
    *inputs: Buffer,
    program: ElementwiseProgram,
    dims: Dims,
    label: str,
    name: str,
    axes: Dims,
    keepdims: bool,
) -> Buffer:
    spread = _aligned(plan, inputs, dims)[0] if len(inputs) > 1 else inputs
    out = run_reduction(plan, name, program, spread, dims, axes, label)
    kept = [axis for axis in range(len(dims)) if keepdims or axis not in axes]
    return out.transposed(kept)
