"""Factorisations and solvers for the matrices in the last two axes, by LAPACK through NumPy."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, broadcast_dims, require, require_kind, same_dtype
from oarlock.core.tensor import Tensor
from oarlock.ops.complexes import COMPLEX_OF, real
from oarlock.ops.elementwise import cast, conj, equal, where
from oarlock.ops.products import matmul
from oarlock.ops.reductions import reduce_prod, reduce_sum
from oarlock.ops.shapes import concat, filled, iota, narrow, pad, reshape, swap_last, unsqueeze

Grads = Sequence[Tensor | None]


def _sides(x: Spec) -> tuple[tuple[Dim, ...], Dim, Dim, Dim]:
    """The batch, the rows, the columns, and the smaller of those two."""
    require(require_kind(x, "fc").ndim >= 2, "a matrix needs two axes")
    return x.dims[:-2], x.dims[-2], x.dims[-1], sym.minimum(*x.dims[-2:])


def _square(x: Spec) -> Spec:
    require(not sym.differ(*_sides(x)[1:3]), "the matrices must be square")
    return x


def _guarded(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """LAPACK never sees a matrix that is not finite; all its results are NaN."""

    def reference(x: np.ndarray, *others: np.ndarray, **attrs: Any) -> Any:
        finite = np.isfinite(x).all((-2, -1))
        if not (are_finite := finite.all()):
            x = np.where(finite[..., None, None], x, np.eye(*x.shape[-2:], dtype=x.dtype))
        try:
            results = function(x, *others, **attrs)
        except np.linalg.LinAlgError as error:
            raise ValueError(f"{name}: {str(error).lower()}") from None
        results = results if isinstance(results, tuple) else (results,)
        if are_finite:
            return results
        return [
            np.where(finite.reshape(finite.shape + (1,) * (np.ndim(out) - finite.ndim)), out, np.nan) for out in results
        ]

    return reference


def adjoint(x: Tensor) -> Tensor:
    """The conjugate transpose."""
    return swap_last(conj(x))


def _chain(*xs: Tensor) -> Tensor:
    return functools.reduce(matmul, xs)


def _diagonals(x: Tensor) -> Tensor:
    return iota(x.dims[-1], dtypes.int64) - unsqueeze(iota(x.dims[-2], dtypes.int64), 1)


def _row(vector: Tensor) -> Tensor:
    return unsqueeze(vector, vector.ndim - 1)


def _embedded(vector: Tensor, like: Tensor) -> Tensor:
    return where(equal(_diagonals(like), 0), cast(_row(vector), like.dtype), 0)


def _per_matrix(number: Tensor) -> Tensor:
    return reshape(number, (*number.dims, 1, 1))


def _or_zeros(grads: Grads, outputs: Sequence[Tensor]) -> list[Tensor]:
    return [filled(out.dims, 0, out.dtype) if grad is None else grad for grad, out in zip(grads, outputs)]


def _over(top: Tensor, bottom: Tensor) -> Tensor:
    """A quotient that is zero where the divisor is, as between equal eigenvalues."""
    vanishes = equal(bottom, 0)
    return where(vanishes, 0, top / where(vanishes, 1, bottom))


def _gaps(values: Tensor) -> Tensor:
    return _row(values) - unsqueeze(values, values.ndim)


@primitive
class inverse:
    checks_values = True
    reference = _guarded("inverse", np.linalg.inv)
    vjp = (lambda grad, out: -_chain(adjoint(out), grad, adjoint(out)),)

    def infer(x: Spec) -> Spec:
        return _square(x)


@primitive
class solve:
    """The matrix whose product with `x`, on the left, is `y`. The batches broadcast."""

    checks_values = True

    def infer(x: Spec, y: Spec) -> Spec:
        require(not sym.differ(_square(x).dims[-1], _sides(y)[1]), "the two sides must have as many rows")
        return Spec((*broadcast_dims(x.dims[:-2], y.dims[:-2]), *y.dims[-2:]), same_dtype(x, y))

    def reference(x: np.ndarray, y: np.ndarray) -> Any:
        batch = np.broadcast_shapes(x.shape[:-2], y.shape[:-2])
        return _guarded("solve", np.linalg.solve)(*[np.broadcast_to(each, batch + each.shape[-2:]) for each in (x, y)])

    def vjp(grad: Tensor, x: Tensor, out: Tensor) -> tuple[Tensor, Tensor]:
        pulled = solve(adjoint(x), grad)
        return -matmul(pulled, adjoint(out)), pulled


@primitive
class refuse_singular:
    """Raises, on behalf of `user`, if a kernel has flagged any matrix."""

    differentiable = False
    checks_values = True

    def infer(flags: Spec, *, user: str) -> Spec:
        return flags

    def reference(flags: np.ndarray, *, user: str) -> np.ndarray:
        if flags.any():
            raise ValueError(f"{user}: singular matrix")
        return flags


@primitive
class cofactors:
    """The gradient of the determinant. From the singular values, so that a singular matrix has one too."""

    def infer(x: Spec) -> Spec:
        return _square(x)

    def decompose(x: Tensor) -> Tensor:
        u, s, vh = svd(x, full=False)
        others = reduce_prod(where(equal(_diagonals(x), 0), 1, _row(s)), x.ndim - 1)
        return _per_matrix(conj(det(u) * det(vh))) * matmul(u * _row(others), vh)


def _real_cofactors(x: np.ndarray) -> np.ndarray:
    x = x.astype(np.float64)
    scale, out = np.linalg.det(x)[..., None, None], np.empty_like(x)
    is_regular = np.abs(scale[..., 0, 0]) > 1e-250
    out[is_regular] = scale[is_regular] * np.linalg.inv(x[is_regular]).swapaxes(-1, -2)
    u, s, vh = np.linalg.svd(x[~is_regular])
    ones = np.ones((len(s), 1))
    before, after = (np.cumprod(np.concatenate([ones, each[:, :-1]], 1), 1) for each in (s, s[:, ::-1]))
    others = before * after[:, ::-1] * (np.linalg.det(u) * np.linalg.det(vh))[:, None]
    out[~is_regular] = (u * others[:, None]) @ vh
    return out


@primitive
class real_cofactors:
    """`cofactors` for a backend: from the inverse, which is far quicker, for each matrix that has one."""

    differentiable = False
    reference = _guarded("det", _real_cofactors)
    infer = cofactors.infer


@primitive
class mended_cofactors:
    """The cofactors that a kernel has `found` from the inverse, and `real_cofactors` for each `singular` matrix."""

    differentiable = False

    def infer(x: Spec, found: Spec, singular: Spec) -> Spec:
        return found

    def reference(x: np.ndarray, found: np.ndarray, singular: np.ndarray) -> np.ndarray:
        out = found.copy()
        out[singular] = _real_cofactors(x[singular])
        return out


@primitive
class det:
    reference = _guarded("det", np.linalg.det)
    vjp = (lambda grad, x: _per_matrix(grad) * cofactors(x),)

    def infer(x: Spec) -> Spec:
        return Spec(_square(x).dims[:-2], x.dtype)


@primitive
class slogdet:
    """The logarithm of the determinant's absolute value, and its sign."""

    outputs = ("out", "sign")
    auxiliary = True
    reference = _guarded("slogdet", lambda x: tuple(np.linalg.slogdet(x))[::-1])
    vjp = (lambda grad, x: _per_matrix(grad) * adjoint(inverse(x)),)

    def infer(x: Spec) -> tuple[Spec, Spec]:
        return Spec(_square(x).dims[:-2], dtypes.real_part(x.dtype)), Spec(x.dims[:-2], x.dtype)


@primitive
class cholesky:
    """The lower factor, from the lower triangle. The gradient is symmetric."""

    checks_values = True
    reference = _guarded("cholesky", np.linalg.cholesky)

    def infer(x: Spec) -> Spec:
        return _square(x)

    def vjp(grad: Tensor, out: Tensor) -> tuple[Tensor]:
        inner, side, undo = matmul(adjoint(out), grad), _diagonals(out), inverse(out)
        inner = where(side < 0, inner, where(equal(side, 0), inner * 0.5, 0))
        return (_chain(adjoint(undo), (inner + adjoint(inner)) * 0.5, undo),)


@primitive
class eigh:
    """The rising eigenvalues and the eigenvectors of Hermitian matrices, from one triangle."""

    outputs = ("values", "vectors")
    reference = _guarded("eigh", lambda x, *, upper: tuple(np.linalg.eigh(x, "U" if upper else "L")))

    def infer(x: Spec, *, upper: bool) -> tuple[Spec, Spec]:
        return Spec(_square(x).dims[:-1], dtypes.real_part(x.dtype)), x

    def vjp(grads: Grads, values: Tensor, vectors: Tensor) -> tuple[Tensor]:
        of_values, of_vectors = _or_zeros(grads, (values, vectors))
        inner = matmul(adjoint(vectors), of_vectors)
        inner = _over((inner - adjoint(inner)) * 0.5, _gaps(values)) + _embedded(of_values, vectors)
        return (_chain(vectors, inner, adjoint(vectors)),)


@primitive
class eig:
    """The complex eigenvalues and the right eigenvectors, of length one."""

    outputs = ("values", "vectors")
    reference = _guarded("eig", lambda x: tuple(np.linalg.eig(x)))

    def infer(x: Spec) -> tuple[Spec, Spec]:
        dtype = COMPLEX_OF.get(dtypes.widened(x.dtype), x.dtype)
        return Spec(_square(x).dims[:-1], dtype), Spec(x.dims, dtype)

    def vjp(grads: Grads, values: Tensor, vectors: Tensor) -> tuple[Tensor]:
        of_values, of_vectors = _or_zeros(grads, (values, vectors))
        along = real(reduce_sum(conj(vectors) * of_vectors, vectors.ndim - 2, True))
        inner = _over(matmul(adjoint(vectors), of_vectors - vectors * along), conj(_gaps(values)))
        return (solve(adjoint(vectors), matmul(inner + _embedded(of_values, vectors), adjoint(vectors))),)


@primitive
class svd:
    """`x = u @ diag(s) @ vh`, with falling `s`. With `full`, both factors are square."""

    outputs = ("u", "s", "vh")
    reference = _guarded("svd", lambda x, *, full: tuple(np.linalg.svd(x, full)))

    def infer(x: Spec, *, full: bool) -> tuple[Spec, ...]:
        batch, rows, columns, rank = _sides(x)
        return (
            Spec((*batch, rows, rows if full else rank), x.dtype),
            Spec((*batch, rank), dtypes.real_part(x.dtype)),
            Spec((*batch, columns if full else rank, columns), x.dtype),
        )

    def vjp(grads: Grads, u: Tensor, s: Tensor, vh: Tensor) -> tuple[Tensor]:
        of_u, of_s, of_vh = _or_zeros(grads, (u, s, vh))
        u, of_u, v, of_v = (narrow(each, s.ndim, 0, s.dims[-1]) for each in (u, of_u, adjoint(vh), adjoint(of_vh)))
        if grads[0] is None and grads[2] is None:
            return (matmul(u * _row(of_s), adjoint(v)),)
        left, right = matmul(adjoint(u), of_u), matmul(adjoint(v), of_v)
        turn_left, turn_right, row, column = left - adjoint(left), right - adjoint(right), _row(s), swap_last(_row(s))
        inner = _over(turn_left * row + column * turn_right, _gaps(s * s)) + _embedded(of_s, left)
        inner += where(equal(_diagonals(left), 0), _over(turn_left, row * 2), 0)  # the phase, which is zero if real
        outside_u, outside_v = _over(of_u - matmul(u, left), row), _over(of_v - matmul(v, right), row)
        return (matmul(matmul(u, inner) + outside_u, adjoint(v)) + matmul(u, adjoint(outside_v)),)


def _tall_qr_rule(of_q: Tensor, of_r: Tensor, q: Tensor, r: Tensor) -> Tensor:
    inner = matmul(r, adjoint(of_r)) - matmul(adjoint(of_q), q)
    side = _diagonals(inner)
    mirrored = where(side < 0, inner, where(side > 0, adjoint(inner), cast(real(inner), inner.dtype)))
    return adjoint(solve(r, adjoint(of_q + matmul(q, mirrored))))


@primitive
class qr:
    """`x = q @ r`, with orthonormal columns in `q`, which is square if `full`, and `r` upper triangular."""

    outputs = ("q", "r")
    reference = _guarded("qr", lambda x, *, full: tuple(np.linalg.qr(x, "complete" if full else "reduced")))

    def infer(x: Spec, *, full: bool) -> tuple[Spec, Spec]:
        batch, rows, columns, rank = _sides(x)
        inner = rows if full else rank
        return Spec((*batch, rows, inner), x.dtype), Spec((*batch, inner, columns), x.dtype)

    def vjp(grads: Grads, x: Tensor, q: Tensor, r: Tensor, full: bool) -> tuple[Tensor]:
        (of_q, of_r), (rows, columns), last = _or_zeros(grads, (q, r)), x.dims[-2:], x.ndim - 1
        if full and rows > columns:  # the extra columns count only through the space that they span
            extra, of_extra = (narrow(each, last, columns, rows - columns) for each in (q, of_q))
            q, r, of_r = narrow(q, last, 0, columns), *(narrow(each, last - 1, 0, columns) for each in (r, of_r))
            of_q = narrow(of_q, last, 0, columns) - _chain(extra, adjoint(of_extra), q)
        if rows >= columns:
            return (_tall_qr_rule(of_q, of_r, q, r),)
        rest, of_rest = (narrow(each, last, rows, columns - rows) for each in (x, of_r))
        square = _tall_qr_rule(
            of_q + matmul(rest, adjoint(of_rest)), narrow(of_r, last, 0, rows), q, narrow(r, last, 0, rows)
        )
        return (concat([square, matmul(q, of_rest)], last),)


def _eliminated(x: np.ndarray, *, pivot: bool) -> tuple[np.ndarray, ...]:
    *batch, rows, columns = x.shape
    work, rank = x.reshape(int(np.prod(batch)), rows, columns).copy(), min(rows, columns)
    each, pivots, info = np.arange(len(work)), np.zeros((len(work), rank), int), np.zeros(len(work), int)
    for at in range(rank):
        below = work[:, at:, at]
        best = pivots[:, at] = at + pivot * np.argmax(np.abs(below.real) + np.abs(below.imag), 1)
        work[each, best], work[each, at] = work[each, at], work[each, best]
        lead = work[:, at, at]
        info = np.where((info == 0) & (lead == 0), at + 1, info)
        work[:, at + 1 :, at] /= np.where(lead == 0, 1, lead)[:, None]
        work[:, at + 1 :, at + 1 :] -= work[:, at + 1 :, at, None] * work[:, None, at, at + 1 :]
    return work.reshape(x.shape), (pivots + 1).reshape(*batch, rank), info.reshape(batch)


@primitive
class pivot_matrix:
    """The permutation that undoes the row swaps, counted from one, of `lu`."""

    differentiable = False
    checks_values = True

    def infer(pivots: Spec, *, rows: Dim, dtype: dtypes.DType) -> Spec:
        require(require_kind(pivots, "i").ndim > 0 and not sym.less(rows, pivots.dims[-1]), "there are too many pivots")
        return Spec((*pivots.dims[:-1], rows, rows), dtype)

    def reference(pivots: np.ndarray, *, rows: int, dtype: dtypes.DType) -> np.ndarray:
        if np.any((pivots < 1) | (pivots > rows)):
            raise ValueError(f"each pivot must be a row from 1 to {rows}")
        order = np.broadcast_to(np.arange(rows), (*pivots.shape[:-1], rows)).copy()
        for matrix in np.ndindex(pivots.shape[:-1]):
            for at, other in enumerate(pivots[matrix] - 1):
                order[matrix][[at, other]] = order[matrix][[other, at]]
        return order[..., None, :] == np.arange(rows)[:, None]


@primitive
class lu:
    """Both triangular factors in one matrix, the row swaps counted from one, and the first zero pivot or 0."""

    outputs = ("out", "pivots", "info")
    reference = _eliminated

    def infer(x: Spec, *, pivot: bool) -> tuple[Spec, ...]:
        batch, _, _, rank = _sides(x)
        return x, Spec((*batch, rank), dtypes.int32), Spec(batch, dtypes.int32)

    def vjp(grad: Tensor, out: Tensor, pivots: Tensor) -> tuple[Tensor]:
        rows, columns = out.dims[-2:]
        side = sym.maximum(rows, columns)  # both factors are completed to squares with the identity

        def completed(x: Tensor) -> Tensor:
            return pad(x, (*[(0, 0)] * (x.ndim - 2), (0, side - rows), (0, side - columns)))

        factors, grad = completed(out), completed(grad)
        below, on = _diagonals(factors) < 0, equal(_diagonals(factors), 0)
        lower = adjoint(where(below, factors, cast(on, out.dtype)))
        upper = where(below, 0, where(on & (iota(side, dtypes.int64) >= pivots.dims[-1]), 1, factors))
        inner = where(below, matmul(lower, where(below, grad, 0)), matmul(where(below, 0, grad), adjoint(upper)))
        whole = adjoint(solve(upper, adjoint(solve(lower, inner))))
        part = narrow(narrow(whole, out.ndim - 2, 0, rows), out.ndim - 1, 0, columns)
        return (matmul(pivot_matrix(pivots, rows=rows, dtype=out.dtype), part),)


def _exponential(x: np.ndarray) -> np.ndarray:
    """A Taylor series of the matrix scaled to a small norm, squared back up."""
    x = x.astype(np.result_type(x.dtype, np.float64))
    halvings = np.maximum(np.frexp(np.abs(x).sum(-1, keepdims=True).max(-2, keepdims=True, initial=0))[1], 0)
    x, out = x * 0.5**halvings, np.eye(x.shape[-1])
    for k in range(18, 0, -1):
        out = np.eye(x.shape[-1]) + x @ out / k
    for done in range(halvings.max(initial=0)):
        out = np.where(done < halvings, out @ out, out)
    return out


@primitive
class matrix_exp:
    reference = _guarded("matrix_exp", _exponential)

    def infer(x: Spec) -> Spec:
        return _square(x)

    def vjp(grad: Tensor, x: Tensor) -> tuple[Tensor]:
        """The derivative is a corner of the exponential of a block matrix."""
        x, side, last = adjoint(x), x.dims[-1], x.ndim - 1
        blocks = concat([concat([x, grad], last), concat([filled(x.dims, 0, x.dtype), x], last)], last - 1)
        return (narrow(narrow(matrix_exp(blocks), last - 1, 0, side), last, side, side),)
