"""Diagonals, windows, strides and combinations: elements read or laid out in a regular pattern."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes, views
from oarlock.core.spec import same_dims
from oarlock.core.state import grad_mode, state
from oarlock.core.strides import reshaped_strides
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import arranging, indexing, ranges, strided
from paddle._arguments import ArgumentError, as_dtype, checked_axis
from paddle.tensor._publish import api
from paddle.tensor.creation import as_shape, meshgrid
from paddle.tensor.manipulation import listed_axes, reshape, tensors_in


def _two_axes(function: str, first: int, second: int, ndim: int) -> tuple[int, int]:
    first, second = listed_axes(function, (first, second), ndim)
    if first == second:
        raise ArgumentError(f"{function} needs two different axes")
    return first, second


@api()
def diagonal(x: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """A view of a diagonal of two axes, which give way to one at the end."""
    return strided.diagonal(x, offset, *_two_axes("diagonal", axis1, axis2, x.ndim))


@api()
def trace(x: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """The sum of a diagonal."""
    return ops.reduce_sum(arranging.diagonal(x, offset, *_two_axes("trace", axis1, axis2, x.ndim)), x.ndim - 2)


@api()
def diag(x: Tensor, offset: int = 0, padding_value: float = 0) -> Tensor:
    """A diagonal of a matrix; or a matrix with a vector on a diagonal, and `padding_value` elsewhere."""
    if x.ndim > 2:
        raise ValueError(f"diag takes a vector or a matrix, not {x.spec}")
    if x.ndim == 2:
        return arranging.diagonal(x, offset)
    return arranging.diag_embed(arranging.flat(x), offset, padding=padding_value)


@api()
def diagflat(x: Tensor, offset: int = 0) -> Tensor:
    """A matrix with all the elements on a diagonal."""
    return arranging.diag_embed(arranging.flat(x), offset)


@api()
def diag_embed(input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Matrices, in the axes `dim1` and `dim2`, with the last axis on a diagonal."""
    return arranging.diag_embed(input, offset, _two_axes("diag_embed", dim1, dim2, input.ndim + 1))


@api()
def diagonal_scatter(x: Tensor, y: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """`x` with `y` in the place of a diagonal."""
    return arranging.diagonal_scatter(x, y, offset, *_two_axes("diagonal_scatter", axis1, axis2, x.ndim))


@api()
def fill_diagonal_tensor(x: Tensor, y: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    """`x` with `y` in the place of a diagonal."""
    return diagonal_scatter(x, y, offset, dim1, dim2)


@api()
def fill_diagonal_(x: Tensor, value: Any, offset: int = 0, wrap: bool = False) -> Tensor:
    """Puts a number on a diagonal of the top square. With `wrap`, it starts again a row below each square."""
    if x.ndim < 2 or (x.ndim > 2 and not same_dims(x.dims, x.dims[:1] * x.ndim)):
        raise ArgumentError(f"fill_diagonal_ takes a matrix, or more axes of one size, not {x.spec}")
    if 0 in x.dims:
        return x
    rows = ops.iota(x.dims[0], dtypes.int64)
    own = rows % (x.dims[1] + 1) if wrap else rows
    columns = ops.clip(own + offset, 0, x.dims[1] - 1)
    places, is_chosen = (*[rows] * (x.ndim - 1), columns), (columns == own + offset) & (own < x.dims[1])
    with grad_mode(state.grad_enabled and not x.is_leaf):  # as with `fill_`, gradients keep flowing to a leaf
        values = ops.where(is_chosen, ranges.as_scalar(value, x.dtype), indexing.get_item(x, places))
        indexing.set_item(x, places, values)
    return x


@api()
def block_diag(inputs: Any) -> Tensor:
    """A matrix with the inputs as blocks along its diagonal."""
    if any(x.ndim > 2 for x in tensors_in("block_diag", inputs)):
        raise ValueError("block_diag takes tensors of at most two axes")
    blocks = [x.atleast_2d() for x in inputs]
    *starts, width = itertools.accumulate([x.dims[1] for x in blocks], initial=0)
    return ops.concat([ops.pad(x, ((0, 0), (at, width - at - x.dims[1]))) for x, at in zip(blocks, starts)], 0)


@api()
def unfold(x: Tensor, axis: int, size: int, step: int) -> Tensor:
    """A view of the windows of `size` that start `step` apart along an axis. Each window is in a new last axis."""
    axis = checked_axis("unfold", axis, x.ndim)
    return strided.unfold(x if x.ndim else arranging.flat(x), axis, size, step)


@api()
def as_strided(x: Tensor, shape: Any, stride: Any, offset: int = 0) -> Tensor:
    """A view of the memory behind `x`, read with the given strides from the byte `offset`."""
    return strided.as_strided(x, as_shape(shape), as_shape(stride), offset // x.dtype.itemsize)


@api(spread="shape_or_dtype")
def view(x: Tensor, shape_or_dtype: Any = None, *, size: Any = None, dtype: Any = None) -> Tensor:
    """A view in another shape; or of the same bytes, read as another type."""
    wanted = next((each for each in (shape_or_dtype, size, dtype) if each is not None), None)
    if not isinstance(wanted, list | tuple | Tensor) and not sym.is_dim(wanted):
        return ops.reshape(x, x.dims) if as_dtype(wanted) is x.dtype else strided.as_type(x, as_dtype(wanted))
    out = reshape(x, wanted)
    if sym.all_known(*x.dims, *out.dims) and reshaped_strides(x.dims, views.logical_strides(x), out.dims) is None:
        raise ValueError(f"view: the strides of this {x.spec} tensor allow no view as {list(out.dims)}; use reshape")
    return out


@api()
def view_as(x: Tensor, other: Tensor) -> Tensor:
    """A view in the shape of `other`."""
    return view(x, other.dims)


def _rising_rows(count: int, width: int, may_repeat: bool) -> np.ndarray:
    """All rows of `width` rising numbers below `count`, in order."""
    gap = 0 if may_repeat else 1
    if not width or count <= gap * (width - 1):
        return np.zeros((0, width) if width else 0, np.int64)
    rows = np.arange(count - gap * (width - 1), dtype=np.int64)[:, None]
    for later in reversed(range(width - 1)):  # the columns still to come after this one, which need room
        least = rows[:, -1] + gap
        choices = count - gap * later - least
        rows = np.repeat(np.column_stack([rows, least + choices - np.cumsum(choices)]), choices, 0)
        rows[:, -1] += np.arange(len(rows))
    return rows


@api()
def combinations(x: Tensor, r: int = 2, with_replacement: bool = False) -> Tensor:
    """A row for each way to choose `r` elements of a vector."""
    if x.ndim != 1 or r < 0:
        raise ArgumentError(f"combinations chooses zero or more elements of a vector, not {r} of {x.spec}")
    count = math.comb(x.dims[0] + (r - 1 if with_replacement and r else 0), r) * r
    if count >= 2**40:
        raise MemoryError(f"combinations: there are too many ways to choose {r} of {x.dims[0]} elements")
    return ops.gather(x, ops.constant(_rising_rows(x.dims[0], r, with_replacement)), axis=0)


@api(method=False)
def cartesian_prod(x: Any) -> Tensor:
    """A row for each way to take one element from each vector."""
    columns = [arranging.flat(grid) for grid in meshgrid(x)]
    return ops.stack(columns, 1) if len(columns) > 1 else columns[0]
