"""Lowerings for the nodes that the fusion pass makes."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from oarlock.backends.cpu.buffers import Buffer, Dims, memory_order, positions
from oarlock.backends.cpu.kernels.elementwise import run_program
from oarlock.backends.cpu.kernels.reduce import run_reduction
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.compiler.programs import ElementwiseProgram


@lowering("positions")
def lower_positions(plan: Context, *, dims: Dims) -> Buffer:
    return positions(dims)


def _aligned(plan: Context, inputs: Sequence[Buffer], dims: Dims) -> tuple[list[Buffer], Dims]:
    """The inputs broadcast to `dims`, and the order to visit them in. Those that lie across it are transposed first."""
    spread = [buffer.broadcast(dims) for buffer in inputs]
    order = memory_order(dims, spread)
    inner = next((axis for axis in reversed(order) if dims[axis] != 1), None)
    for number, buffer in enumerate(spread if inner is not None and dims[inner] >= 8 else ()):
        if buffer.strides[inner] not in (0, 1) and not buffer.is_virtual and buffer.dtype.itemsize >= 4:  # type: ignore[index]
            distinct = buffer.view([dim if step else 1 for dim, step in zip(dims, buffer.strides)], buffer.strides)
            if distinct.size < prod(dims) or any(dim >= 8 and step == 1 for dim, step in zip(dims, buffer.strides)):
                spread[number] = plan.arrange(distinct, order).broadcast(dims)
    return spread, order


@lowering("fused_map")
def lower_map(
    plan: Context, *inputs: Buffer, program: ElementwiseProgram, dims: Dims, label: str, is_epilogue: bool, shares: bool
) -> tuple[Buffer, ...]:
    def build(plan: Context) -> tuple[Buffer, ...]:
        spread, order = _aligned(plan, inputs, dims)
        outputs = tuple([plan.empty(dims, dtype.numpy, order) for dtype in program.output_dtypes])
        for out in outputs:
            plan.may_overwrite(out, *spread)
        run_program(plan, program, spread, outputs, label)
        return outputs

    if all(buffer.is_constant for buffer in inputs) and prod(dims) <= max([x.size for x in inputs], default=0):
        largest = sorted(inputs, key=lambda buffer: -buffer.size)
        return plan.derived((program, *[largest.index(buffer) for buffer in inputs]), largest, build)
    return build(plan)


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
