"""Entries for linear systems, as loops over the columns. ONNX has an operator for the determinant alone."""

from __future__ import annotations

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.formats.export.onnx.writer import OnnxWriter, entry, without_halves


def _row_numbers(count: Dim) -> Tensor:
    return ops.unsqueeze(ops.iota(count, dtypes.int64), 1)


def _eliminated(writer: OnnxWriter, x: Tensor) -> tuple[Tensor, Tensor]:
    """Gauss-Jordan elimination with partial pivoting, and a column whose product is the determinant."""
    down, across, rows = x.ndim - 2, x.ndim - 1, _row_numbers(x.dims[-2])

    def step(at: Tensor, x: Tensor, factors: Tensor) -> list[Tensor]:
        index = ops.unsqueeze(at, 0)
        sizes = ops.where(rows >= at, ops.absolute(ops.gather(x, index, axis=across)), -1)
        best = ops.unsqueeze(ops.argmax(sizes, axis=down), down)
        chosen = ops.reduce_sum(ops.where(rows == best, x, 0), down, True)
        x = ops.where(rows == best, ops.gather(x, index, axis=down), x)
        pivot = ops.gather(chosen, index, axis=across)
        unit = chosen / pivot
        x = ops.where(rows == at, unit, x - ops.gather(x, index, axis=across) * ops.where(pivot == 0, 0, unit))
        return [x, ops.where(rows == at, ops.where(best == at, pivot, -pivot), factors)]

    x, factors = writer.repeated(x.dims[-2], step, x, ops.filled((*x.dims[:-1], 1), 1, x.dtype))
    return x, ops.squeeze(factors, across)


@entry("solve")
@without_halves
def solve(writer: OnnxWriter, out: Spec, x: Tensor, y: Tensor) -> Tensor:
    both = ops.concat([ops.broadcast_to(part, (*out.dims[:-2], *part.dims[-2:])) for part in (x, y)], out.ndim - 1)
    return ops.narrow(_eliminated(writer, both)[0], out.ndim - 1, x.dims[-1], out.dims[-1])


@entry("inverse")
def inverse(writer: OnnxWriter, out: Spec, x: Tensor) -> Tensor:
    rows = _row_numbers(x.dims[-1])
    return solve(writer, out, x, ops.cast(rows == ops.swap_last(rows), x.dtype))


@entry("det")
@without_halves
def det(writer: OnnxWriter, out: Spec, x: Tensor) -> Tensor:
    if x.dtype is dtypes.float32 and x.dims[-1] != 0:
        return writer.operator("Det", [x], out)
    return ops.reduce_prod(_eliminated(writer, x)[1], out.ndim)


@entry("slogdet")
@without_halves
def slogdet(writer: OnnxWriter, out: tuple[Spec, Spec], x: Tensor) -> tuple[Tensor, Tensor]:
    factors, last = _eliminated(writer, x)[1], x.ndim - 2
    return ops.reduce_sum(ops.log(ops.absolute(factors)), last), ops.reduce_prod(ops.sign(factors), last)


@entry("cholesky")
@without_halves
def cholesky(writer: OnnxWriter, out: Spec, x: Tensor) -> Tensor:
    down, across, rows = x.ndim - 2, x.ndim - 1, _row_numbers(x.dims[-1])

    def step(at: Tensor, rest: Tensor, factor: Tensor) -> list[Tensor]:
        index = ops.unsqueeze(at, 0)
        column = ops.gather(rest, index, axis=across)
        column = ops.where(rows >= at, column / ops.sqrt(ops.gather(column, index, axis=down)), 0)
        return [rest - column * ops.swap_last(column), ops.where(ops.swap_last(rows) == at, column, factor)]

    return writer.repeated(x.dims[-1], step, x, ops.filled(x.dims, 0, x.dtype))[1]
