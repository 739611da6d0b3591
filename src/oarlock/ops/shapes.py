"""Views, and primitives that move elements without computing on them. Axes are never negative here."""

from __future__ import annotations

import builtins
import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from oarlock.core import dims as sym
from oarlock.core.dims import Dim, Dims
from oarlock.core.dtypes import DType
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, replaced, require, same_dims, same_dtype
from oarlock.core.state import grad_mode
from oarlock.core.strides import reshaped_strides
from oarlock.core.tensor import Tensor
from oarlock.ops.constants import as_dim, scalar
from oarlock.ops.elementwise import copy, overwrite

Pads = tuple[tuple[Any, Any], ...]  # before and after, for each axis


def require_sizes(dims: Dims) -> Dims:
    require(not any(sym.less(size, 0) for size in dims), "a size cannot be negative")
    return dims


@primitive
class detach:
    """The same memory, out of the gradient's reach."""

    whole_view = keeps_values = True
    differentiable = False

    def infer(x: Spec) -> Spec:
        return x

    def reference(x: np.ndarray) -> np.ndarray:
        return x

    def restride(dims: Dims, strides: Dims) -> Dims:
        return strides

    def write_back(parent: Tensor, view: Tensor) -> Tensor:
        with grad_mode(True):
            return overwrite(parent, view)


@primitive
class _reshape:
    whole_view = on_sizes = True
    vjp = (lambda grad, x_spec: reshape(grad, x_spec.dims),)

    def infer(x: Spec, *, dims: Dims) -> Spec:
        require(not sym.differ(x.size, math.prod(require_sizes(dims))), "the number of elements must stay the same")
        return Spec(dims, x.dtype)

    def reference(x: np.ndarray, *, dims: Dims) -> np.ndarray:
        return x.reshape(dims)

    def bound(*, dims: Dims) -> Any:
        return lambda x: x.reshape(dims)

    def restride(old: Dims, strides: Dims, *, dims: Dims) -> Dims | None:
        return reshaped_strides(old, strides, dims)

    def write_back(parent: Tensor, view: Tensor, *, dims: Dims) -> Tensor:
        return reshape(view, parent.dims)


def reshape(x: Tensor, dims: Sequence[Dim]) -> Tensor:
    """One size may be -1, for whatever is left."""
    dims = tuple(dims)
    if -1 in dims:
        at = dims.index(-1)
        rest = math.prod(replaced(dims, at))
        if rest == 0 or -1 in dims[at + 1 :]:
            raise ValueError(f"reshape: {list(dims)} does not tell what size -1 stands for (given {x.spec})")
        if sym.all_known(size := x.spec.size, rest) and size % rest:
            raise ValueError(f"reshape: the {size} elements of {x.spec} do not fill {list(dims)}")
        dims = replaced(dims, at, size // rest)
    return _reshape(x, dims=dims)


def unsqueeze(x: Tensor, axis: int) -> Tensor:
    return reshape(x, (*x.dims[:axis], 1, *x.dims[axis:]))


def squeeze(x: Tensor, axis: int) -> Tensor:
    return reshape(x, replaced(x.dims, axis))


def inverse_order(order: Sequence[int]) -> tuple[int, ...]:
    return tuple(sorted(range(len(order)), key=order.__getitem__))


@primitive
class _transpose:
    whole_view = on_sizes = True
    vjp = (lambda grad, order: transpose(grad, inverse_order(order)),)

    def infer(x: Spec, *, order: tuple[int, ...]) -> Spec:
        require(sorted(order) == list(range(x.ndim)), "the order must name each axis once")
        return Spec(tuple([x.dims[axis] for axis in order]), x.dtype)

    def reference(x: np.ndarray, *, order: tuple[int, ...]) -> np.ndarray:
        return x.transpose(order)

    def bound(*, order: tuple[int, ...]) -> Any:
        return lambda x: x.transpose(order)

    def restride(dims: Dims, strides: Dims, *, order: tuple[int, ...]) -> Dims:
        return tuple([strides[axis] for axis in order])

    def write_back(parent: Tensor, view: Tensor, *, order: tuple[int, ...]) -> Tensor:
        return transpose(view, inverse_order(order))


def transpose(x: Tensor, order: Sequence[int]) -> Tensor:
    return _transpose(x, order=tuple(order))


def move_axis(x: Tensor, source: int, destination: int) -> Tensor:
    order = [axis for axis in range(x.ndim) if axis != source]
    order.insert(destination, source)
    return transpose(x, order)


def swap_last(x: Tensor) -> Tensor:
    """Transposes the matrices in the last two axes."""
    rank = len(x.spec[0])
    return _transpose(x, order=(*range(rank - 2), rank - 1, rank - 2) if rank > 1 else (0,) * rank)


def _require_region(x: Spec, starts: Dims, sizes: Dims, steps: Dims) -> None:
    require(
        len(starts) == len(sizes) == len(steps) == x.ndim, "a region needs a start, a size and a step for each axis"
    )
    require(0 not in steps, "a step cannot be zero")
    for start, size, step, length in zip(starts, require_sizes(sizes), steps, x.dims):
        if sym.all_known(size) and size > 0:
            ends = (start, start + (size - 1) * step)
            require(not any(sym.less(at, 0) or sym.less(length - 1, at) for at in ends), "the region lies outside")


@functools.lru_cache(maxsize=4096)
def _region(starts: Dims, sizes: Dims, steps: Dims) -> tuple[Any, ...]:
    index = []
    for start, size, step in zip(starts, sizes, steps):
        stop = start + size * step
        index.append(builtins.slice(start, stop if stop >= 0 else None, step) if size else builtins.slice(0, 0))
    return (*index, ...)


@primitive
class slice:
    """Along each axis, `size` elements from `start`, `step` apart. A step may be negative."""

    on_sizes = True

    def infer(x: Spec, *, starts: Dims, sizes: Dims, steps: Dims) -> Spec:
        _require_region(x, starts, sizes, steps)
        return Spec(sizes, x.dtype)

    def reference(x: np.ndarray, *, starts: Dims, sizes: Dims, steps: Dims) -> np.ndarray:
        return x[_region(starts, sizes, steps)]

    def bound(*, starts: Dims, sizes: Dims, steps: Dims) -> Any:
        return operator.itemgetter(_region(starts, sizes, steps))

    def restride(dims: Dims, strides: Dims, *, starts: Dims, sizes: Dims, steps: Dims) -> Dims:
        return tuple([stride * step for stride, step in zip(strides, steps)])

    def write_back(parent: Tensor, view: Tensor, *, starts: Dims, sizes: Dims, steps: Dims) -> Tensor:
        return update_slice(parent, view, starts=starts, steps=steps)

    def vjp(grad: Tensor, x_spec: Spec, starts: Dims, steps: Dims) -> tuple[Tensor]:
        return (update_slice(filled(x_spec.dims, 0, grad.dtype), grad, starts=starts, steps=steps),)


def narrow(x: Tensor, axis: int, start: Dim, size: Dim, step: Dim = 1) -> Tensor:
    """A slice along one axis."""
    zeros, ones = (0,) * x.ndim, (1,) * x.ndim
    return slice(
        x, starts=replaced(zeros, axis, start), sizes=replaced(x.dims, axis, size), steps=replaced(ones, axis, step)
    )


def slice_bounds(start: Dim | None, stop: Dim | None, step: int, length: Dim) -> tuple[Dim, Dim]:
    """The first index and the number of elements of a Python slice, whose parts may be symbolic."""
    low, high = (0, length) if step > 0 else (-1, length - 1)

    def clamped(bound: Dim | None, default: Dim) -> Dim:
        if bound is None or (bound == 0 and step > 0):
            return default if bound is None else 0
        if bound == length or sym.less(2**31 - 2, bound):  # model files spell "to the end" as a huge number
            return high
        return sym.if_negative(bound, sym.maximum(bound + length, low), sym.minimum(bound, high))

    first, last = clamped(start, low if step > 0 else high), clamped(stop, high if step > 0 else low)
    span = last - first if step > 0 else first - last
    return first, ((span if span == length else sym.maximum(span, 0)) + abs(step) - 1) // abs(step)


@primitive
class update_slice:
    """`x` with a region, as `slice` describes it, replaced by `update`."""

    on_sizes = True
    vjp = (
        lambda grad, update_spec, starts, steps: update_slice(
            grad, filled(update_spec.dims, 0, grad.dtype), starts=starts, steps=steps
        ),
        lambda grad, update_spec, starts, steps: slice(grad, starts=starts, sizes=update_spec.dims, steps=steps),
    )

    def infer(x: Spec, update: Spec, *, starts: Dims, steps: Dims) -> Spec:
        _require_region(x, starts, update.dims, steps)
        return Spec(x.dims, same_dtype(x, update))

    def reference(x: np.ndarray, update: np.ndarray, *, starts: Dims, steps: Dims) -> np.ndarray:
        out = x.copy()
        out[_region(starts, update.shape, steps)] = update
        return out


@primitive
class _broadcast_to:
    """Repeats elements without copying them. The result is read-only, and must be copied before a user gets it."""

    on_sizes = True
    repeats = True
    vjp = (lambda grad: grad,)

    def infer(x: Spec, *, dims: Dims) -> Spec:
        fits = all(
            old == 1 or not (sym.all_known(old) and sym.differ(old, new)) for old, new in zip(x.dims[::-1], dims[::-1])
        )
        require(fits and len(dims) >= x.ndim, "only axes of size one can be repeated")
        return Spec(require_sizes(dims), x.dtype)

    def reference(x: np.ndarray, *, dims: Dims) -> np.ndarray:
        if x.__class__ is not np.ndarray or not dims or 0 in dims:
            return np.broadcast_to(x, dims)
        return np.nditer((x,), ("multi_index", "refs_ok"), itershape=dims, order="C").itviews[0]  # far sooner


def broadcast_to(x: Tensor, dims: Sequence[Dim]) -> Tensor:
    dims = tuple(dims)
    return x if x.dims == dims else _broadcast_to(x, dims=dims)


def filled(dims: Sequence[Dim], value: Any, dtype: DType) -> Tensor:
    """One number, broadcast: an operand that takes no memory."""
    return broadcast_to(scalar(value, dtype), dims)


def full(dims: Sequence[Dim], value: Any, dtype: DType) -> Tensor:
    """One number in each element of new memory."""
    return copy(filled(dims, value, dtype))


@primitive
class _concat:
    on_sizes = cheap = exact_types = True

    def infer(*xs: Spec, axis: int) -> Spec:
        require(bool(xs) and 0 <= axis < xs[0].ndim, "there is no such axis to join along")
        others = replaced(xs[0].dims, axis)
        for x in xs:
            require(x.ndim == xs[0].ndim and same_dims(replaced(x.dims, axis), others), "the other axes must agree")
            others = tuple([old if sym.all_known(old) else new for new, old in zip(replaced(x.dims, axis), others)])
        return Spec((*others[:axis], sum(x.dims[axis] for x in xs), *others[axis:]), same_dtype(*xs))

    def reference(*xs: np.ndarray, axis: int) -> np.ndarray:
        return np.concatenate(xs, axis)

    def vjp(grad: Tensor, xs_spec: Sequence[Spec], needs: Sequence[bool], axis: int) -> list[Tensor | None]:
        parts, start = [], 0
        for x, needed in zip(xs_spec, needs):
            parts.append(narrow(grad, axis, start, x.dims[axis]) if needed else None)
            start += x.dims[axis]
        return parts


def concat(xs: Sequence[Tensor], axis: int) -> Tensor:
    return _concat(*xs, axis=axis)


def stack(xs: Sequence[Tensor], axis: int) -> Tensor:
    return concat([unsqueeze(x, axis) for x in xs], axis)


def pad(x: Tensor, pads: Pads, value: Any = 0) -> Tensor:
    """Surrounds `x` with a number. The pads are not negative."""
    dims = [before + size + after for size, (before, after) in zip(x.dims, pads, strict=True)]
    starts = tuple([before for before, _ in pads])
    return update_slice(filled(dims, value, x.dtype), x, starts=starts, steps=(1,) * x.ndim)


@primitive
class _iota:
    cheap = True
    differentiable = False

    def infer(*, size: Dim, dtype: DType) -> Spec:
        return Spec(require_sizes((size,)), dtype)

    def reference(*, size: int, dtype: DType) -> np.ndarray:
        return np.arange(size)


def iota(size: Dim, dtype: DType) -> Tensor:
    """0, 1, ... up to `size`."""
    return _iota(size=size, dtype=dtype)


def as_dims(shape: Any) -> Dims:
    """A 1-D integer tensor, or a sequence of what `as_dim` takes, as sizes."""
    if not isinstance(shape, Tensor):
        return tuple([size if size.__class__ is int else as_dim(size) for size in shape])
    flat = reshape(shape, (-1,))
    return tuple(as_dim(narrow(flat, 0, at, 1)) for at in range(flat.dims[0]))
