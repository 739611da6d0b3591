"""Solvers, ranks and powers, made of the factorisations of matrices."""

from __future__ import annotations

from typing import Any

import ml_dtypes

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops import matrices
from oarlock.ops.composite import arranging, ranges
from oarlock.ops.matrices import adjoint


def _identity(x: Tensor) -> Tensor:
    return ranges.eye(x.dims[-2], x.dims[-1], x.dtype)


def triangle(x: Tensor, upper: bool, unit: bool = False) -> Tensor:
    """One triangle of each matrix, with ones on its diagonal if `unit`."""
    part = ranges.triu(x, int(unit)) if upper else ranges.tril(x, -int(unit))
    return part + _identity(x) if unit else part


def triangular_solve(x: Tensor, y: Tensor, upper: bool, transpose: bool, unit: bool) -> Tensor:
    part = triangle(x, upper, unit)
    return matrices.solve(ops.swap_last(part) if transpose else part, y)


def cholesky_solve(x: Tensor, factor: Tensor, upper: bool) -> Tensor:
    lower = adjoint(ranges.triu(factor)) if upper else ranges.tril(factor)
    return matrices.solve(adjoint(lower), matrices.solve(lower, x))


def lu_factors(lu: Tensor) -> tuple[Tensor, Tensor]:
    """The lower and the upper factor that are packed in `lu`."""
    rank = sym.minimum(*lu.dims[-2:])
    return triangle(ops.narrow(lu, lu.ndim - 1, 0, rank), False, True), ranges.triu(
        ops.narrow(lu, lu.ndim - 2, 0, rank)
    )


def lu_permutation(lu: Tensor, pivots: Tensor) -> Tensor:
    return matrices.pivot_matrix(pivots, rows=lu.dims[-2], dtype=lu.dtype)


def lu_solve(b: Tensor, lu: Tensor, pivots: Tensor, trans: str) -> Tensor:
    permutation, (lower, upper) = lu_permutation(lu, pivots), lu_factors(lu)
    if trans == "N":
        return matrices.solve(upper, matrices.solve(lower, ops.matmul(ops.swap_last(permutation), b)))
    turned = adjoint if trans == "C" else ops.swap_last
    return ops.matmul(permutation, matrices.solve(turned(lower), matrices.solve(turned(upper), b)))


def largest(values: Tensor) -> Tensor:
    """The largest absolute value along the last axis, which stays."""
    return values if values.dims[-1] == 0 else ops.reduce_max(ops.absolute(ops.detach(values)), values.ndim - 1, True)


def per_matrix(number: Any) -> Any:
    return ops.unsqueeze(number, number.ndim) if isinstance(number, Tensor) else number


def _default_tolerance(x: Tensor, values: Tensor) -> Tensor:
    return largest(values) * float(ml_dtypes.finfo(x.dtype.numpy).eps) * sym.maximum(*x.dims[-2:])


def _count(chosen: Tensor) -> Tensor:
    return ops.reduce_sum(ops.cast(chosen, dtypes.int64), chosen.ndim - 1)


def matrix_rank(x: Tensor, hermitian: bool, atol: Any = None, rtol: Any = None) -> Tensor:
    """The number of singular values above both `atol` and `rtol` times the largest, or with neither above rounding."""
    values = ops.absolute(matrices.eigh(x, upper=False)[0]) if hermitian else matrices.svd(x, full=False)[1]
    if atol is None and rtol is None:
        return _count(values > _default_tolerance(x, values))
    counted = values > (0 if atol is None else per_matrix(atol))
    return _count(counted if rtol is None else counted & (values > largest(values) * per_matrix(rtol)))


def inverted(values: Tensor, cutoff: Tensor) -> Tensor:
    """A row of reciprocals, with zeros for the values up to `cutoff`."""
    kept = ops.absolute(values) > cutoff
    return ops.unsqueeze(ops.where(kept, 1 / ops.where(kept, values, 1), 0), values.ndim - 1)


def least_squares(x: Tensor, y: Tensor, rcond: Any, driver: str | None) -> tuple[Tensor, ...]:
    """The solution of least norm; and the residuals, rank and singular values, each empty unless `driver` gives it."""
    left, values, vh = matrices.svd(x, full=False)
    cutoff = _default_tolerance(x, values) if rcond is None else largest(values) * rcond
    solution = ops.matmul(adjoint(vh) * inverted(values, cutoff), ops.matmul(adjoint(left), y))
    residuals = singular = ops.full((0,), 0, values.dtype)
    if driver not in (None, "gelsy") and sym.less(x.dims[-1], x.dims[-2]):
        misses = ops.absolute(ops.matmul(x, solution) - y)
        residuals = ops.reduce_sum(misses * misses, misses.ndim - 2)
    rank = ops.full((0,), 0, dtypes.int64) if driver == "gels" else ops.cast(_count(values > cutoff), dtypes.int32)
    return solution, residuals, rank, values if driver in ("gelsd", "gelss") else singular


def matrix_power(x: Tensor, n: int) -> Tensor:
    if n == 0:
        return arranging.expand(_identity(x), x.dims)
    out = base = matrices.inverse(x) if n < 0 else ops.copy(x)
    for bit in f"{abs(n):b}"[1:]:
        out = ops.matmul(out, out)
        out = ops.matmul(out, base) if bit == "1" else out
    return out
