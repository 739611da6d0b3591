"""Lowers the products whose right operand stays as it is stored: narrow, quantised, or no constant."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.operations import element_of
from oarlock.backends.cpu.codegen.values import i8
from oarlock.backends.cpu.epilogue import Epilogue, FusedOutput
from oarlock.backends.cpu.kernels.products.matmul import lower_matmul
from oarlock.backends.cpu.kernels.products.streaming import MOST_ROWS, stream
from oarlock.backends.cpu.kernels.products.weights import Storage, Weights
from oarlock.backends.cpu.kernels.products.widening import widen_and_multiply
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core import dtypes
from oarlock.core.spec import broadcast_dims
from oarlock.core.strides import collapse
from oarlock.core.symbolic.integers import Integer, varies

_SHORTEST_LINE = 16  # elements; shorter ones leave lanes idle
_LARGE, _MANY_ROWS = 1 << 17, 24  # from these, float32 weights gain by going through the cache in pieces
_HUGE = 1 << 21  # and from this, with fewer rows too


def _widened(plan: Context, x: Buffer) -> Buffer:
    return x if x.dtype == np.float32 else plan.lower("cast", x, dtype=dtypes.float32)  # type: ignore[no-any-return]


def _is_one_matrix(y: Buffer) -> bool:
    return all(dim == 1 or stride == 0 for dim, stride in zip(y.dims[:-2], y.strides))


def _lying(y: Buffer) -> Weights | None:
    """`y` where it lies, if that is in lines that fill vectors."""
    for axis, by_column in ((-1, False), (-2, True)):
        if (varies(y.dims[axis]) or y.dims[axis] >= _SHORTEST_LINE) and y.strides[axis] == 1:
            return Weights.floats(y, by_column)
    return None


def _batch(x: Buffer, y: Buffer) -> Sequence[Integer]:
    return x.dims[:-2] if y.ndim == 2 else broadcast_dims(x.dims[:-2], y.dims[:-2])


def _rows(x: Buffer, y: Buffer) -> Integer:
    """How many rows meet each matrix of `y`."""
    return x.dims[-2] * (prod(_batch(x, y)) if _is_one_matrix(y) else 1)


def _multiply(plan: Context, x: Buffer, weights: Weights, bias: Buffer | None, epilogue: Epilogue) -> FusedOutput:
    y, rows, storage = weights.buffer, _rows(x, weights.buffer), weights.storage
    batch = _batch(x, y)
    x = x.broadcast((*batch, *x.dims[-2:]))
    result = epilogue.attach(plan, plan.empty((*batch, x.dims[-2], weights.columns)), -1, bias)
    is_few = bool(rows <= MOST_ROWS)
    if x.dtype != np.float32 and (storage.by_column or not is_few) and weights.depth % 2 == 0:
        weights, x = weights._replace(storage=storage._replace(operand=storage.element)), plan.arrange(x)
    else:
        x = plan.arrange(_widened(plan, x))
    label = f"matmul {result.buffer.size // weights.columns}x{weights.depth}x{weights.columns}"
    if not is_few:
        widen_and_multiply(plan, x, weights, rows, result, label)
        return result
    batch = () if _is_one_matrix(y) else batch
    x_strides, y_strides = (each.broadcast((*batch, *each.dims[-2:])).strides[:-2] if batch else () for each in (x, y))
    nest = collapse(batch, [[stride // weights.storage.steps_per_word for stride in x_strides], y_strides])
    stream(plan, x, weights, rows, nest, result, label)
    return result


@lowering("matmul", "linear", epilogue=True, first=True)
def lower_float32(
    plan: Context, x: Buffer, y: Buffer, bias: Buffer | None = None, *, epilogue: Epilogue
) -> FusedOutput | None:
    """A constant is better packed, as that is done once."""
    if x.dtype != np.float32 or y.is_constant or 0 in x.dims or 0 in y.dims:
        return None
    rows, size = _rows(x, y), prod(y.dims[-2:])
    is_large = not varies(size) and size >= _LARGE and _is_one_matrix(y) and x.is_dense()
    weights = _lying(y) if (rows <= MOST_ROWS) | (is_large and (size >= _HUGE or rows >= _MANY_ROWS)) else None
    return None if weights is None else _multiply(plan, x, weights, bias, epilogue)


@lowering("narrow_product", epilogue=True)
def lower_narrow(
    plan: Context, x: Buffer, y: Buffer, bias: Buffer | None = None, *, epilogue: Epilogue
) -> FusedOutput | None:
    if 0 in x.dims or 0 in y.dims:
        return None
    weights = _lying(y) if _is_one_matrix(y) or _rows(x, y) <= MOST_ROWS else None
    if weights is None:
        return lower_matmul(plan, _widened(plan, x), _widened(plan, y), bias, epilogue=epilogue)
    return _multiply(plan, x, weights, bias, epilogue)


@lowering("quantized_linear", epilogue=True)
def lower_quantized(
    plan: Context,
    x: Buffer,
    weight: Buffer,
    scale: Buffer,
    bias: Buffer | None = None,
    *,
    bits: int,
    group: int | None,
    epilogue: Epilogue,
) -> FusedOutput | None:
    if x.dtype != np.float32 or 0 in x.dims or 0 in scale.dims:
        return None
    weight, scale, depth = plan.arrange(weight), plan.arrange(scale), x.dims[-1]
    storage = Storage(i8, True, 8 // bits, element_of(scale.dtype), group is not None)
    return _multiply(plan, x, Weights(weight, storage, depth, scale.dims[-1], depth, scale, group), bias, epilogue)
