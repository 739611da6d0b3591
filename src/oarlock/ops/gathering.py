"""Reading and writing by index, along one axis."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim, Dims
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, replaced, require, require_kind, same_dims, same_dtype
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import cast, equal, where
from oarlock.ops.shapes import filled, iota, require_sizes, reshape

_FEW = 32  # indices, whose extremes Python finds sooner than NumPy


class IndexOutOfRangeError(IndexError, ValueError):
    """Paddle raises one base or the other, depending on the operator."""


@primitive
class wrap_index:
    """Checks indices into `size` elements on behalf of `user`, and gives them as int64, counted from the start.

    `gather` and `scatter` take only indices that are known to be in range, such as these.
    """

    on_sizes = indexes = True
    differentiable = False
    checks_values = True

    def infer(index: Spec, *, size: Dim, user: str, negative: bool) -> Spec:
        return Spec(require_kind(index, "iu").dims, dtypes.int64)

    def reference(index: np.ndarray, *, size: int, user: str, negative: bool) -> np.ndarray:
        low, index = -size if negative else 0, index.astype(np.int64)
        if index.size > _FEW and index.view(np.uint64).max() < size:  # one pass shows that none is negative either
            return index
        if index.size <= _FEW:
            numbers = index.ravel().tolist() or [0]
            least, most = min(numbers), max(numbers)
        else:
            least, most = index.min(), index.max()
        if index.size and not low <= least <= most < size:
            wrong = index[(index < low) | (index >= size)].flat[0]
            raise IndexOutOfRangeError(f"{user}: index {wrong} is outside the range [{low}, {size})")
        return np.where(index < 0, index + size, index) if least < 0 else index


def _gathered(x: Spec, index: Spec, axis: int) -> Spec:
    require(0 <= axis < x.ndim, "there is no such axis")
    require(index.dtype is dtypes.int64, "indices must be int64")
    return Spec(replaced(x.dims, axis, *index.dims), x.dtype)


@primitive
class gather:
    """The slices of `x` along `axis` that `index` names; the axes of `index` take the place of that axis."""

    on_sizes = indexes = True
    vjp = (
        lambda grad, index, x_spec, axis: scatter(filled(x_spec.dims, 0, grad.dtype), index, grad, axis=axis, add=True),
        None,
    )

    def infer(x: Spec, index: Spec, *, axis: int) -> Spec:
        return _gathered(x, index, axis)

    def reference(x: np.ndarray, index: np.ndarray, *, axis: int) -> np.ndarray:
        return x.take(index, axis)


def _scatter_base_rule(grad: Tensor, index: Tensor, updates_spec: Spec, axis: int, add: bool) -> Tensor:
    return grad if add else scatter(grad, index, filled(updates_spec.dims, 0, grad.dtype), axis=axis, add=False)


def _scatter_updates_rule(grad: Tensor, index: Tensor, axis: int, add: bool) -> Tensor:
    taken = gather(grad, index, axis=axis)
    if add:
        return taken
    order = reshape(iota(index.spec.size, dtypes.int64), index.dims)
    last = scatter(filled((grad.dims[axis],), 0, dtypes.int64), index, order, axis=0, add=False)
    survives = equal(gather(last, index, axis=0), order)
    return where(reshape(survives, index.dims + (1,) * (grad.ndim - axis - 1)), taken, 0)


@primitive
class scatter:
    """`x` with `updates` added to, or put in the place of, what `gather` would read. Of repeats, the last is put."""

    vjp = (_scatter_base_rule, None, _scatter_updates_rule)

    def infer(x: Spec, index: Spec, updates: Spec, *, axis: int, add: bool) -> Spec:
        require(same_dims(updates.dims, _gathered(x, index, axis).dims), "the updates do not fit the indices")
        return Spec(x.dims, same_dtype(x, updates))

    def reference(x: np.ndarray, index: np.ndarray, updates: np.ndarray, *, axis: int, add: bool) -> np.ndarray:
        out = x.copy()
        places: Any = (*[slice(None)] * axis, index)
        if add:
            np.add.at(out, places, updates)
        else:
            out[places] = updates
        return out


def _flat_places(dims: Dims, index: Tensor, axis: int) -> Tensor:
    """The row-major places in `dims` that follow `index` along `axis`, and keep its own along the other axes."""
    ones, places = (1,) * index.ndim, None
    for each, size in enumerate(index.dims):
        own = index if each == axis else reshape(iota(size, dtypes.int64), replaced(ones, each, size))
        places = own if places is None else places * dims[each] + own
    return places  # type: ignore[return-value]


def _require_along(dims: Dims, index: Spec, axis: int) -> None:
    require(
        0 <= axis < len(dims) == index.ndim and index.dtype is dtypes.int64, "the index must be int64, of that rank"
    )
    pairs = zip(replaced(dims, axis), replaced(index.dims, axis))
    require(not any(sym.less(*pair) for pair in pairs), "the index is too long on another axis")


@primitive
class gather_along:
    """An element of `x` for each of `index`, which is in range: the one that it names along `axis`."""

    exact_types = True
    vjp = (lambda grad, index, x_spec, axis: spread_along(grad, index, axis=axis, dims=x_spec.dims), None)

    def infer(x: Spec, index: Spec, *, axis: int) -> Spec:
        _require_along(x.dims, index, axis)
        return Spec(index.dims, x.dtype)

    def reference(x: np.ndarray, index: np.ndarray, *, axis: int) -> np.ndarray:
        return np.take_along_axis(x[replaced(tuple(map(slice, index.shape)), axis, slice(None))], index, axis)

    def decompose(x: Tensor, index: Tensor, *, axis: int) -> Tensor:
        return gather(x if x.ndim == 1 else reshape(x, (x.spec.size,)), _flat_places(x.dims, index, axis), axis=0)


@primitive
class spread_along:
    """Zeros of `dims`, with each element of `y` added where `gather_along` would read it."""

    vjp = (lambda grad, index, axis: gather_along(grad, index, axis=axis), None)

    def infer(y: Spec, index: Spec, *, axis: int, dims: Dims) -> Spec:
        _require_along(dims, index, axis)
        require(same_dims(y.dims, index.dims), "each index needs an element")
        return Spec(dims, y.dtype)

    def decompose(y: Tensor, index: Tensor, *, axis: int, dims: Dims) -> Tensor:
        zeros = filled((math.prod(dims),), 0, y.dtype)
        return reshape(scatter(zeros, _flat_places(dims, index, axis), y, axis=0, add=True), dims)


@primitive
class one_hot:
    """A new last axis, with a one at each index, which is in range."""

    cheap = True
    differentiable = False

    def infer(index: Spec, *, classes: Dim, dtype: dtypes.DType) -> Spec:
        return Spec((*require_kind(index, "i").dims, *require_sizes((classes,))), dtype)

    def decompose(index: Tensor, *, classes: Dim, dtype: dtypes.DType) -> Tensor:
        return cast(equal(reshape(index, (*index.dims, 1)), iota(classes, index.dtype)), dtype)


_COMBINERS = {"mul": np.multiply, "amax": np.maximum, "amin": np.minimum}


def _combine_rule(
    grad: Tensor, x: Tensor, index: Tensor, updates: Tensor, out: Tensor, how: str, include_self: bool
) -> tuple[Tensor, None, Tensor]:
    def at(whole: Tensor) -> Tensor:
        return gather(whole, index, axis=0)

    def counted(own: Tensor, others: Tensor) -> Tensor:
        return scatter(cast(own, x.dtype), index, cast(others, x.dtype), axis=0, add=True)

    takes_part = filled(x.dims, True, dtypes.bool_)
    if not include_self:
        takes_part = scatter(takes_part, index, filled(index.dims, False, dtypes.bool_), axis=0, add=False)
    if how != "mul":  # ties share the gradient
        own, others = equal(x, out) & takes_part, equal(updates, at(out))
        share = grad / counted(own, others)
        return where(own, share, 0), None, where(others, at(share), 0)
    # Each factor gets the product of the others, found without dividing by a zero.
    own, others = equal(x, 0) & takes_part, equal(updates, 0)
    first, rest = where(own | ~takes_part, 1, x), where(others, 1, updates)
    product, zeros = grad * scatter_combine(first, index, rest, how=how, include_self=True), counted(own, others)
    return (
        where(equal(zeros, cast(own, x.dtype)) & takes_part, product / first, 0),
        None,
        where(equal(at(zeros), cast(others, x.dtype)), at(product) / rest, 0),
    )


@primitive
class scatter_combine:
    """A vector whose elements at `index` are combined with `updates` by "mul", "amax" or "amin"."""

    vjp = _combine_rule

    def infer(x: Spec, index: Spec, updates: Spec, *, how: str, include_self: bool) -> Spec:
        require(how in _COMBINERS and x.ndim == 1, "vectors are combined by mul, amax or amin")
        return scatter.infer(x, index, updates, axis=0, add=False)

    def reference(x: np.ndarray, index: np.ndarray, updates: np.ndarray, *, how: str, include_self: bool) -> np.ndarray:
        out = x.copy()
        if not include_self:
            out[index] = 1 if how == "mul" else updates
        _COMBINERS[how].at(out, index, updates)
        return out


@primitive
class nonzero:
    """A row of coordinates for each element that is not zero."""

    differentiable = False

    def infer(x: Spec) -> Spec:
        return Spec((sym.unknown(), x.ndim), dtypes.int64)

    def reference(x: np.ndarray) -> np.ndarray:
        return np.flatnonzero(x)[:, None] if x.ndim == 1 else np.ascontiguousarray(np.argwhere(x))
