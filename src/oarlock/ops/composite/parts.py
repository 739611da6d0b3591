"""Cutting a tensor into all its parts along an axis. Eagerly they share one step of the tape, which joins gradients."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from oarlock import ops
from oarlock.core import tape, views
from oarlock.core.dims import Dim, Dims
from oarlock.core.spec import Spec, replaced
from oarlock.core.state import state
from oarlock.core.tensor import Tensor, new_tensor

_SHORT = 1 << 14  # elements of a part, which NumPy copies sooner than a kernel is launched


class _Cut(tape.Node):
    name = "split"

    def __init__(self, x: Tensor, axis: int, parts: Sequence[Tensor]) -> None:
        self.edges, self.axis, self.dims = tape.edges_of([x]), axis, x.dims
        self.attach(parts)

    def backward(self, grads: tape.Grads, needs: tuple[bool, ...]) -> tape.Grads:
        if all(grad is None for grad in grads):
            return (None,)
        parts = [
            ops.filled(spec.dims, 0, spec.dtype) if grad is None else grad for grad, spec in zip(grads, self.specs)
        ]
        if self.axis == parts[0].ndim:
            return (ops.stack(parts, self.axis),)
        return (ops.reshape(ops.concat(parts, self.axis), self.dims),)  # slices that lack the axis join along the next


class _Select:
    """Stands for `slice` and then `reshape` in the `Origin` of a view, and has the attributes of the first."""

    name, shift = "select", 0

    def __init__(self, axis: int) -> None:
        self.axis = axis

    def __call__(self, parent: Tensor, **region: Dims) -> Tensor:
        return ops.squeeze(ops.slice(parent, **region), self.axis)

    def write_back(self, parent: Tensor, view: Tensor, *, starts: Dims, sizes: Dims, steps: Dims) -> Tensor:
        return ops.update_slice(parent, ops.reshape(view, sizes), starts=starts, steps=steps)


def _is_plain(x: Tensor) -> bool:
    """Whether the call is eager and unfiltered, on elements in the host's memory."""
    return state.route is None and x.resident().__class__ is np.ndarray and x.buffer.size > 0


def _taped(x: Tensor, axis: int, parts: list[Tensor]) -> list[Tensor]:
    if x.tracked and state.grad_enabled:
        _Cut(x, axis, parts)
    return parts


def _slices(x: Tensor, axis: int) -> list[np.ndarray]:
    array, before = x.buffer, (slice(None),) * axis
    return [array[(*before, at, ...)] for at in range(x.dims[axis])]


def split(x: Tensor, axis: int, sizes: Sequence[Dim]) -> list[Tensor]:
    """Copies of consecutive pieces, whose sizes add up to the axis."""
    bounds = zip(accumulate(sizes, initial=0), sizes)
    if not _is_plain(x):
        return [ops.copy(ops.narrow(x, axis, start, size)) for start, size in bounds]
    before = (slice(None),) * axis
    arrays = [x.buffer[(*before, slice(start, start + size))] for start, size in bounds]
    return _taped(x, axis, [_copy(x, array) for array in arrays])


def _copy(x: Tensor, array: np.ndarray) -> Tensor:
    """A copy of a part of the memory of `x`."""
    spec = Spec(array.shape, x.dtype)
    if array.size < _SHORT:
        return new_tensor(array.copy(order="K"), spec)
    part = new_tensor(array, spec)
    part.storage = x.storage
    return ops.copy(part)  # type: ignore[no-any-return]


def unstack(x: Tensor, axis: int, count: Dim) -> list[Tensor]:
    """A copy of each of the `count` slices, without their axis."""
    if not _is_plain(x):
        return [ops.copy(ops.squeeze(ops.narrow(x, axis, at, 1), axis)) for at in range(count)]
    return _taped(x, axis, [_copy(x, array) for array in _slices(x, axis)])


def unbind(x: Tensor, axis: int) -> list[Tensor]:
    """A view of each slice, without its axis."""
    if not _is_plain(x):
        return [ops.squeeze(ops.narrow(x, axis, at, 1), axis) for at in range(x.dims[axis])]
    select, spec = _Select(axis), Spec(replaced(x.dims, axis), x.dtype)
    strides, sizes, steps = replaced(views.logical_strides(x), axis), replaced(x.dims, axis, 1), (1,) * x.ndim
    before, after = (0,) * axis, (0,) * (x.ndim - axis - 1)
    parts = [new_tensor(array, spec) for array in _slices(x, axis)]
    for at, part in enumerate(parts):
        part.storage = x.storage
        attrs = {"starts": (*before, at, *after), "sizes": sizes, "steps": steps}
        views.attach(part, x, select, attrs, strides, state.grad_enabled)
    return _taped(x, axis, parts)
