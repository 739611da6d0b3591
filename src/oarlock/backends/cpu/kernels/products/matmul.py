"""Lowers matrix products."""

from __future__ import annotations

from math import prod

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.epilogue import Epilogue, FusedOutput
from oarlock.backends.cpu.kernels.products.gemm import Loop, Product, Right, run_product
from oarlock.backends.cpu.kernels.products.packing import pack
from oarlock.backends.cpu.kernels.products.tiles import Tile, choose_tile, fills_panels
from oarlock.backends.cpu.kernels.products.transposed import run_transposed
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.spec import broadcast_dims
from oarlock.core.strides import broadcast_strides, collapse, dense_strides
from oarlock.core.symbolic.integers import Integer, minimum, same, varies

FLOATS = (np.dtype(np.float32), np.dtype(np.float64))
_FEW_ROWS = 64
_FAR_APART, _MANY_PANELS = 256, 8  # steps of a depth that crowd a few cache sets, and readers that repay a copy


def right_operand(plan: Context, y: Buffer, tile: Tile, rows: int) -> tuple[Right, tuple[int, ...]]:
    """`y` as it lies, if packing would not repay itself over that many rows, or else packed; and its batch strides."""
    columns, step = y.dims[-1], y.strides[-2]
    if y.strides[-1] == tile.fold == 1 and fills_panels(tile, columns):
        is_compact = step <= tile.columns * (1 if y.is_constant else 2)
        if is_compact or (not y.is_constant and rows <= _FEW_ROWS):
            return Right(y, tile.columns, step), y.strides[:-2]
    lead = [dim if stride else 1 for dim, stride in zip(y.dims[:-2], y.strides)]
    panels = pack(plan, y.view((*lead, 1, *y.dims[-2:]), (*y.strides[:-2], 0, *y.strides[-2:])), tile)
    return Right.packed(panels), broadcast_strides(panels.dims[:-3], panels.strides[:-3], y.ndim - 2)


def _tiling(plan: Context, y: Buffer) -> tuple[Integer, Tile, bool]:
    """The columns of a right operand, a tile for them, and whether one that folds may serve instead.

    Columns that vary get one of two tiles. That changes no sum, as only folding does.
    """
    columns, lanes = y.dims[-1], plan.isa.vector_bytes // y.dtype.itemsize
    is_shared = not any(size != 1 and stride for size, stride in zip(y.dims[:-2], y.strides))  # by all matrices
    may_fold = is_shared and not varies(columns) if y.is_constant else is_shared and 2 * columns <= 5 * lanes
    if may_fold or not varies(columns):
        return int(columns), choose_tile(plan.isa, y.element, int(columns)), bool(may_fold)
    widest = choose_tile(plan.isa, y.element, 16 * lanes)
    is_layer = is_shared and columns % widest.columns == 0
    return columns, widest if is_layer else choose_tile(plan.isa, y.element, 2 * lanes), False


def _is_weight_gradient(x: Buffer, y: Buffer) -> bool:
    """Whether it is one product, whose operands both change and have a row in memory for each step of the depth."""
    has_rows = same((x.strides[-2], y.strides[-1]), (1, 1)) and not same(x.strides[-1], 1)
    return has_rows and same(prod(x.dims[:-2]), 1) and not y.is_constant


def multiply_into(plan: Context, x: Buffer, y: Buffer, result: FusedOutput, label: str) -> None:
    """`result` gets the matrices of `x @ y`, whose batch axes are alike, and has their columns as its channels."""
    out = result.buffer
    columns, plain_tile, may_fold = _tiling(plan, y)
    is_far_apart = (minimum(abs(x.strides[-1]), x.dims[-2]) >= _FAR_APART) & (
        columns >= _MANY_PANELS * plain_tile.columns
    )
    if is_far_apart and 0 not in x.strides:
        x = plan.arrange(x)
    elif _is_weight_gradient(x, y):
        inputs, grads = (each.view(each.dims[-2:], each.strides[-2:]) for each in (swapped(x), y))
        run_transposed(
            plan, plain_tile, inputs, grads, result, x.dims[-2], label=label, flops=2 * out.size * x.dims[-1]
        )
        return
    *batch, rows, depth = x.dims
    lengths, (x_strides, y_strides, out_strides) = collapse(
        batch, [x.strides[:-2], y.strides[:-2], dense_strides((*batch, rows, columns))[:-2]]
    )
    row_stride = x.strides[-2]
    if lengths and y_strides[-1] == 0 and (rows == 1 or x_strides[-1] == rows * row_stride):
        row_stride = x_strides[-1] // rows
        rows *= lengths.pop()
    may_fold = may_fold and x.strides[-1] == 1
    tile = choose_tile(plan.isa, out.element, columns, int(depth), y.is_constant) if may_fold else plain_tile
    y = y.view((*lengths, depth, columns), (*y_strides[: len(lengths)], *y.strides[-2:]))
    right, right_strides = right_operand(plan, y, tile, rows)
    loops = [Loop(*fields) for fields in zip(lengths, x_strides, right_strides, out_strides)]
    run_product(
        plan,
        Product("Matrix" if abs(x.strides[-1]) == 1 else "Columns", tile, rows, depth, columns, outer=loops),
        x,
        right,
        result,
        label=label,
        flops=2 * out.size * depth,
        row_stride=row_stride,
        depth_stride=x.strides[-1] * tile.fold,
        out_stride=columns,
    )


def worth_fusing(plan: Context, epilogue: Epilogue, out: Buffer, run: int) -> Epilogue:
    """Runs of results much shorter than a vector leave the epilogue to a step of its own, which fills its lanes."""
    return Epilogue(home=epilogue.home) if run * 4 <= plan.isa.lanes and out.size > run * plan.isa.lanes else epilogue


def swapped(x: Buffer) -> Buffer:
    return x.transposed((*range(x.ndim - 2), x.ndim - 1, x.ndim - 2))


@lowering("matmul", "linear", epilogue=True)
def lower_matmul(
    plan: Context, x: Buffer, y: Buffer, bias: Buffer | None = None, *, epilogue: Epilogue
) -> FusedOutput | None:
    if x.dtype not in FLOATS or 0 in x.dims or 0 in y.dims:
        return None
    batch = x.dims[:-2] if y.ndim == 2 else broadcast_dims(x.dims[:-2], y.dims[:-2])
    x, y = x.broadcast((*batch, *x.dims[-2:])), y.broadcast((*batch, *y.dims[-2:]))
    out = plan.empty((*x.dims[:-1], y.dims[-1]), x.dtype)
    channel_axis = -1
    if y.strides[-1] != 1 and not y.is_constant and bias is None and prod(out.dims[:-1]) == 1:
        x, y, channel_axis = swapped(y), swapped(x), -2  # one row would not repay transposing the matrix
    result = worth_fusing(plan, epilogue, out, y.dims[-1]).attach(plan, out, channel_axis, bias)
    multiply_into(plan, x, y, result, f"matmul {out.size // y.dims[-1]}x{y.dims[-2]}x{y.dims[-1]}")
    return result
