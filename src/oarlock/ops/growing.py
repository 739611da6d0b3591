"""A tensor that grows by `concat`, as a decoder's cache does, without a copy for each step.

The result is the front of a longer array, and the next part goes into the room behind it. So each tensor of such a run
is the front of the next, and none of its elements changes. Only the first result that grows from a tensor gets the
room; a second starts its own array. Before a write, `oarlock.core.aliases` moves the tensor into other memory.
"""

from __future__ import annotations

import contextlib
import functools
import math
from typing import Any

import numpy as np

from oarlock import system
from oarlock.core import devices, memory
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, replaced, require, same_dims, same_dtype
from oarlock.core.state import KeptAttrs, state
from oarlock.core.tensor import Storage, Tensor, new_tensor
from oarlock.ops import prims
from oarlock.ops.shapes import update_slice

_SMALLEST_BYTES = 16 << 10  # that an eager call gives room to; less is sooner copied
# A tensor starts to grow in place if it is this many times as long as the part, or if that is one short row.
_SMALL_PART = 8
_SHORT_ROW = 1 << 14  # elements
# A tensor of this many bytes that has filled its room gets much more, in pages that cost nothing until they are used.
_LARGE_BYTES, _MOST_ROOM_BYTES = 64 << 10, 16 << 20


class _Front(Storage):
    """The storage of a tensor at the front of `whole`."""

    __slots__ = ("axis", "unclaimed", "whole")
    has_room = True

    def __init__(self, whole: np.ndarray, front: np.ndarray, axis: int) -> None:
        Storage.__init__(self)
        self.whole, self.axis = whole, axis
        self.unclaimed = {id(front): front}  # emptied in one step, so that two threads can't both get the room


@primitive
class fill_end:
    """`x` with `part` as its last rows along `axis`. Nothing else reads those of `x`, so a kernel may write there."""

    differentiable = False
    exact_types = True

    def infer(x: Spec, part: Spec, *, axis: int) -> Spec:
        require(same_dims(replaced(x.dims, axis), replaced(part.dims, axis)), "the other axes must agree")
        return Spec(x.dims, same_dtype(x, part))

    def decompose(x: Tensor, part: Tensor, *, axis: int) -> Tensor:
        starts = replaced((0,) * x.ndim, axis, x.dims[axis] - part.dims[axis])
        return update_slice(x, part, starts=starts, steps=(1,) * x.ndim)


@functools.cache
def _along(axis: int) -> KeptAttrs:
    return KeptAttrs(axis=axis)


def extended(x: Tensor, part: Tensor, axis: int) -> Tensor:
    """`concat([x, part], axis)`, for two tensors of one type."""
    attrs = _along(axis)
    if axis >= len(x.spec[0]) - 1 or not _can_grow(x, part, axis):
        return prims.concat.apply((x, part), attrs)  # type: ignore[no-any-return]
    length, recorder = x.spec[0][axis], state.recorder
    longer = _with_more_rows(x, axis, length + part.spec[0][axis])
    if recorder is not None:
        return recorder.fill_end(longer, part, attrs)  # type: ignore[attr-defined,no-any-return]
    longer.buffer[(slice(None),) * axis + (slice(length, None),)] = part.resident()
    return longer


def _can_grow(x: Tensor, part: Tensor, axis: int) -> bool:
    array, storage, recorder = x.buffer, x.storage, state.recorder
    if array.__class__ is not np.ndarray or storage.writer is not None or devices.opened or state.filters:
        return False
    if (state.grad_enabled and (x.tracked or part.tracked)) or not (recorder is None or hasattr(recorder, "fill_end")):
        return False
    dims, added = x.spec[0], part.spec[0]
    if len(dims) != len(added) or dims[:axis] != added[:axis] or dims[axis + 1 :] != added[axis + 1 :] or 0 in added:
        return False
    if storage.has_room:
        return True
    # A trace takes every size, so that one graph serves all lengths.
    is_large = array.nbytes >= (_SMALLEST_BYTES if recorder is None else 1)
    is_small_part = _SMALL_PART * added[axis] <= dims[axis] or (added[axis] == 1 and part.spec.size <= _SHORT_ROW)
    is_next_piece = part.buffer is None and added[axis] <= dims[axis]  # of a long prompt: a trace adds to its input
    return bool(is_large and (is_small_part or is_next_piece) and array.strides[-1] == array.itemsize)


def _with_more_rows(x: Tensor, axis: int, length: int) -> Tensor:
    """A tensor of that length along `axis` that starts with `x`. Its other rows are the caller's to fill."""
    storage: Any = x.storage
    (dims, dtype), before = x.spec, (slice(None),) * axis
    has_claim = storage.has_room and storage.axis == axis and storage.unclaimed.pop(id(x.buffer), None) is not None
    # One row is always left, so that the strides never become dense, which would take other plans.
    if has_claim and length < storage.whole.shape[axis]:
        whole = storage.whole
    else:
        whole = _with_room(replaced(dims, axis, length), dtype.numpy, axis, has_claim)
        whole[(*before, slice(dims[axis]))] = x.buffer
    front = whole[(*before, slice(length))]
    longer = new_tensor(front, Spec(front.shape, dtype))
    longer.storage = _Front(whole, front, axis)
    return longer


def _with_room(dims: Any, dtype: np.dtype, axis: int, has_grown: bool) -> np.ndarray:
    length, nbytes = dims[axis], math.prod(dims) * dtype.itemsize
    room = length // 4 + 8
    if has_grown and nbytes >= _LARGE_BYTES:
        rows = length + max(room, min(7 * length, _MOST_ROOM_BYTES * length // nbytes))
        with contextlib.suppress(OSError):  # the pool may still have enough, or else raises the usual error
            return np.ndarray(replaced(dims, axis, rows), dtype, system.untouched_bytes(nbytes // length * rows))
    return memory.empty(replaced(dims, axis, length + room), dtype)
