"""Views that no view primitive gives: any strides, diagonals, the parts of complex numbers, and other types.

Eagerly they share their input's memory. The tape and recordings see the ordinary operators that would read the same
elements, and those that would write them back, so backends and model files need to know nothing of them.
"""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable

import numpy as np

from oarlock import ops
from oarlock.core import aliases, dtypes, views
from oarlock.core import dims as sym
from oarlock.core.dims import Dim, Dims
from oarlock.core.dtypes import DType
from oarlock.core.spec import replaced
from oarlock.core.state import outside_lazy_trace, state
from oarlock.core.strides import dense_strides
from oarlock.core.tensor import Tensor
from oarlock.ops import complexes
from oarlock.ops.composite import arranging, indexing
from oarlock.ops.diagonals import diagonal_strides
from oarlock.ops.integers import bitcast
from oarlock.ops.writing import history_of


@dataclasses.dataclass(frozen=True, eq=False)
class _View:
    """Stands where a primitive does in the `Origin` of a view."""

    name: str
    dtype: DType
    read: Callable[[Tensor], Tensor]
    write_back: Callable[[Tensor, Tensor], Tensor] | None  # None if elements repeat
    strides: Dims | None  # in the view's elements; None if no strides fit
    shift: Dim = 0  # bytes from the parent's first element

    def __call__(self, parent: Tensor) -> Tensor:
        if parent.storage.exposed and state.recorder is not None:
            with outside_lazy_trace("a view was taken of shared memory"):
                return self._taken(parent)
        return self._taken(parent)

    def _taken(self, parent: Tensor) -> Tensor:
        offset = views.logical_offset(parent) + self.shift
        is_copy = self.strides is None or sym.differ(offset % dtypes.real_part(self.dtype).itemsize, 0)
        if is_copy or state.recorder is not None or parent.buffer is None:
            view = ops.cast(self.read(parent), self.dtype)  # mixed precision may have changed the type
        else:
            buffer, view = parent.resident(), history_of(self.read, parent)
            view.buffer = buffer
        if is_copy or self.strides is None:
            if isinstance(view.buffer, np.ndarray):
                view.buffer.flags.writeable = False  # a write would not reach the parent
            return view
        if view.buffer is not None:
            view.buffer = aliases.array_at(parent, offset, view.spec, self.strides)
            view.storage, view.placement = parent.storage, None
        views.attach(view, parent, self, {}, self.strides, state.grad_enabled)
        return view


def _rearranged(
    name: str, x: Tensor, read: Callable[[Tensor], Tensor], dims: Dims, strides: Dims, shift: Dim
) -> Tensor:
    """A view of some of the elements of `x`, which starts `shift` elements on."""

    def write_back(parent: Tensor, view: Tensor) -> Tensor:
        places = read(ops.reshape(ops.iota(parent.spec.size, dtypes.int64), parent.dims))
        return ops.reshape(ops.scatter(arranging.flat(parent), places, view, axis=0, add=False), parent.dims)

    rule = None if _may_repeat(dims, strides) else write_back
    return _View(name, x.dtype, read, rule, strides, shift * x.dtype.itemsize)(x)


def _may_repeat(dims: Dims, strides: Dims) -> bool:
    if not sym.all_known(*dims, *strides):
        return True
    reach = 0
    for stride, size in sorted((abs(int(stride)), int(size)) for stride, size in zip(strides, dims) if size != 1):
        if stride <= reach:
            return 0 not in dims
        reach += stride * (size - 1)
    return False


def as_strided(x: Tensor, dims: Dims, strides: Dims, offset: Dim) -> Tensor:
    """The memory behind `x`, read with `strides` from the element `offset`."""
    memory = views.root_of(x)
    is_plain = memory.dtype is x.dtype and views.logical_strides(memory) == dense_strides(memory.dims)
    placement = memory.placement
    is_whole = is_plain and (placement is None or placement.group.base.nbytes == memory.buffer.nbytes)
    if not is_whole and x.buffer is not None and not (memory.tracked and state.grad_enabled):
        memory = aliases.whole_memory(x)
    elif is_plain:
        offset -= views.logical_offset(memory) // x.dtype.itemsize
    else:
        raise NotImplementedError("as_strided can't reach this tensor's memory on the tape or in a graph; pass a clone")

    def read(whole: Tensor) -> Tensor:
        index = ops.scalar(offset, dtypes.int64)
        for axis, (_, step) in enumerate(zip(dims, strides, strict=True)):
            index = index + indexing.positions(dims, axis) * step
        index = indexing.checked(index, whole.spec.size, "as_strided", negative=False)
        return ops.gather(arranging.flat(whole), index, axis=0)

    return _rearranged("as_strided", memory, read, dims, strides, offset)


def unfold(x: Tensor, axis: int, size: Dim, step: Dim) -> Tensor:
    """The windows of `size` that start `step` apart along an axis. Each window is in a new last axis."""

    def read(whole: Tensor) -> Tensor:
        return ops.move_axis(arranging.frames(whole, axis, size, step), axis + 1, whole.ndim)

    old = views.logical_strides(x)
    count = (x.dims[axis] - size) // sym.maximum(step, 1) + 1
    strides = (*replaced(old, axis, old[axis] * step), old[axis])
    return _rearranged("unfold", x, read, (*replaced(x.dims, axis, count), size), strides, 0)


def diagonal(x: Tensor, offset: int, first: int, second: int) -> Tensor:
    """A diagonal of two axes, which give way to one at the end."""
    strides, start = diagonal_strides(views.logical_strides(x), offset, first, second)

    def read(whole: Tensor) -> Tensor:
        return arranging.diagonal(whole, offset, first, second)

    def write_back(whole: Tensor, view: Tensor) -> Tensor:
        return arranging.diagonal_scatter(whole, view, offset, first, second)

    return _View("diagonal", x.dtype, read, write_back, strides, start * x.dtype.itemsize)(x)


def _scaled(strides: Dims, old: DType, new: DType) -> Dims | None:
    """Strides in elements of another type, if they are whole ones."""
    if any(sym.differ(stride * old.itemsize % new.itemsize, 0) for stride in strides):
        return None
    return tuple([stride * old.itemsize // new.itemsize for stride in strides])


def real(x: Tensor) -> Tensor:
    """The real part of complex numbers."""
    part = dtypes.real_part(x.dtype)
    strides = _scaled(views.logical_strides(x), x.dtype, part)
    return _View("real", part, complexes.real, lambda z, new: complexes.make_complex(new, complexes.imag(z)), strides)(
        x
    )


def imag(x: Tensor) -> Tensor:
    """The imaginary part of complex numbers."""
    part = dtypes.real_part(x.dtype)
    strides = _scaled(views.logical_strides(x), x.dtype, part)

    def write_back(z: Tensor, new: Tensor) -> Tensor:
        return complexes.make_complex(complexes.real(z), new)

    return _View("imag", part, complexes.imag, write_back, strides, part.itemsize)(x)


def as_real(x: Tensor) -> Tensor:
    """The parts of complex numbers, as pairs in a new last axis."""
    strides = (*[2 * stride for stride in views.logical_strides(x)], 1)
    return _View(
        "as_real", dtypes.real_part(x.dtype), complexes.to_pairs, lambda _, pairs: complexes.from_pairs(pairs), strides
    )(x)


def as_complex(x: Tensor) -> Tensor:
    """Complex numbers from the pairs in the last axis."""
    if x.dtype not in complexes.COMPLEX_OF:
        return complexes.from_pairs(x)  # which refuses the type
    dtype, old = complexes.COMPLEX_OF[x.dtype], views.logical_strides(x)
    strides = _scaled(old[:-1], x.dtype, dtype) if old[-1] == 1 else None
    return _View("as_complex", dtype, complexes.from_pairs, lambda _, z: complexes.to_pairs(z), strides)(x)


def as_type(x: Tensor, dtype: DType) -> Tensor:
    """The same bytes as another type. The last axis grows or shrinks to hold them."""
    old = views.logical_strides(x)
    strides: Dims | None = old
    if dtype.itemsize != x.dtype.itemsize and old:
        outer = _scaled(old[:-1], x.dtype, dtype)
        strides = (*outer, 1) if outer is not None and 1 in (old[-1], x.dims[-1]) else None
    read = functools.partial(bitcast, dtype=dtype)
    return _View("view", dtype, read, lambda parent, view: bitcast(view, dtype=parent.dtype), strides)(x)
