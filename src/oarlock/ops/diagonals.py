"""Reading and replacing a diagonal of two axes. It has the other axes in their order, and then its own."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock.core import dims as sym
from oarlock.core.dims import Dim, Dims
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, same_dims, same_dtype
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import copy
from oarlock.ops.shapes import filled, inverse_order, narrow, reshape, transpose, update_slice


def diagonal_dims(dims: Dims, offset: int, first: int, second: int) -> Dims:
    require(first != second and len(dims) >= 2, "a diagonal needs two different axes")
    length = sym.maximum(sym.minimum(dims[first] + min(offset, 0), dims[second] - max(offset, 0)), 0)
    return (*[size for axis, size in enumerate(dims) if axis not in (first, second)], length)


def diagonal_strides(strides: Dims, offset: int, first: int, second: int) -> tuple[Dims, Dim]:
    """The strides of a diagonal, and how far on it starts."""
    others = [stride for axis, stride in enumerate(strides) if axis not in (first, second)]
    start = offset * strides[second] if offset >= 0 else -offset * strides[first]
    return (*others, strides[first] + strides[second]), start


def _in_rows(x: Tensor, offset: int, first: int, second: int) -> tuple[Tensor, list[int], Dim, Dim]:
    """The matrices laid flat, the order of the axes that this takes, and the diagonal's start and step in them."""
    order = [*(axis for axis in range(x.ndim) if axis not in (first, second)), first, second]
    rows = reshape(transpose(x, order), (*[x.dims[axis] for axis in order[:-2]], x.dims[first] * x.dims[second]))
    (step,), start = diagonal_strides((x.dims[second], 1), offset, 0, 1)
    return rows, order, start, step


@primitive
class take_diagonal:
    exact_types = True

    def infer(x: Spec, **which: Any) -> Spec:
        return Spec(diagonal_dims(x.dims, **which), x.dtype)

    def reference(x: np.ndarray, *, offset: int, first: int, second: int) -> np.ndarray:
        return np.diagonal(x, offset, first, second).copy()

    def decompose(x: Tensor, **which: Any) -> Tensor:
        rows, _, start, step = _in_rows(x, **which)
        return copy(narrow(rows, rows.ndim - 1, start, diagonal_dims(x.dims, **which)[-1], step))

    def vjp(grad: Tensor, x_spec: Spec, **which: Any) -> tuple[Tensor]:
        return (put_diagonal(filled(x_spec.dims, 0, grad.dtype), grad, **which),)


@primitive
class put_diagonal:
    """`x` with `values` in the place of a diagonal."""

    exact_types = True
    vjp = (
        lambda grad, values_spec, **which: put_diagonal(grad, filled(values_spec.dims, 0, grad.dtype), **which),
        lambda grad, **which: take_diagonal(grad, **which),
    )

    def infer(x: Spec, values: Spec, **which: Any) -> Spec:
        require(same_dims(values.dims, diagonal_dims(x.dims, **which)), "the values do not fit the diagonal")
        return Spec(x.dims, same_dtype(x, values))

    def reference(x: np.ndarray, values: np.ndarray, *, offset: int, first: int, second: int) -> np.ndarray:
        out = x.copy()
        diagonal = np.diagonal(out, offset, first, second)
        diagonal.flags.writeable = True
        diagonal[...] = values
        return out

    def decompose(x: Tensor, values: Tensor, **which: Any) -> Tensor:
        rows, order, start, step = _in_rows(x, **which)
        batch = rows.ndim - 1
        rows = update_slice(rows, values, starts=(*[0] * batch, start), steps=(*[1] * batch, step))
        return copy(transpose(reshape(rows, [x.dims[axis] for axis in order]), inverse_order(order)))
