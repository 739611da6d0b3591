"""Keeps the tensors that alias in Paddle in step, whatever layout their memory has.

A reshape of a channels-last result is a view in Paddle, and has to be a copy here. That is harmless while nobody
writes. Before a write, and before another library sees the memory, all the aliases move into one row-major array.
That is also the copy on write for the tensors that `oarlock.ops.growing` has put in one piece of memory.
"""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from oarlock.core import tape, views
from oarlock.core.dims import Dims
from oarlock.core.dtypes import DType
from oarlock.core.spec import Spec
from oarlock.core.state import Attrs, outside_lazy_trace, state
from oarlock.core.strides import dense_strides
from oarlock.core.tensor import Placement, Storage, Tensor, copied_array, new_tensor

if TYPE_CHECKING:
    from oarlock.core.primitive import Primitive

_MOST_COPIES = 8


class Group:
    """The roots whose elements are those of `base`, such as a result and what `detach` gave of its views."""

    def __init__(self, base: Any, is_own: bool = True) -> None:
        self.base = base
        self.is_laid_out = is_own and _is_row_major(base)
        if not self.is_laid_out:  # or else nothing will ever have to move
            self.roots: weakref.WeakValueDictionary[int, Tensor] = weakref.WeakValueDictionary()
            self.copies: weakref.WeakSet[Storage] = weakref.WeakSet()  # of the views that are copies so far
            self.copies_made = 0


def _is_row_major(array: Any) -> bool:
    if isinstance(array, np.ndarray):
        return array.flags.c_contiguous
    return not array.size or all(
        n == 1 or a == b for n, a, b in zip(array.shape, array.steps, dense_strides(array.shape))
    )


def _place(root: Tensor, placement: Placement | None) -> None:
    root.placement = placement
    if placement is not None and not placement.group.is_laid_out:
        placement.group.roots[id(root)] = root


def _group_of(tensor: Tensor) -> Group:
    root = views.root_of(tensor)
    if root.placement is None:
        _place(root, Placement(Group(root.buffer, not root.storage.has_room), 0, dense_strides(root.dims)))
    return root.placement.group  # type: ignore[union-attr]


def _placement_of(tensor: Tensor) -> Placement | None:
    """What a root over the same elements must know. A whole row-major array, or a promise, needs nothing."""
    is_whole = tensor.origin is None and tensor.placement is None and not tensor.storage.has_room
    if tensor.buffer is None or (is_whole and _is_row_major(tensor.buffer)):
        return None
    return Placement(_group_of(tensor), views.logical_offset(tensor), views.logical_strides(tensor))


def link(view: Tensor, parent: Tensor, primitive: Primitive, attrs: Attrs) -> bool:
    """Ties the result of a view primitive to its input. Says whether it came as a view of that memory."""
    buffer, strides = view.buffer, views.view_strides(parent, primitive, attrs)
    shared = buffer is not None and np.may_share_memory(buffer, parent.buffer)
    if strides is None:
        if shared:
            view.buffer = copied_array(buffer)
        return False
    group = None
    if shared or (buffer is not None and not buffer.size):
        view.storage = parent.storage
    elif buffer is not None:
        group = _group_of(parent)
        group.copies.add(view.storage)
        group.copies_made += 1
    if buffer is not None and primitive.keeps_values:  # `detach`: as a view it would keep the parent's tape alive
        _place(view, _placement_of(parent))
    else:
        views.attach(view, parent, primitive, attrs, strides, state.grad_enabled)
    if group is not None and group.copies_made >= _MOST_COPIES and not any(map(_is_owed, group.roots.values())):
        lay_out(view)  # a loop that reshapes in each turn would copy the whole each time
    return group is None and view.storage is parent.storage and view.origin is not None


def _is_owed(root: Tensor) -> bool:
    """Whether a lazy trace has yet to compute or to write it."""
    return root.recorder is not None or root.storage.writer is not None


def share(tensor: Tensor, source: Tensor) -> None:
    """Makes `tensor` a root over the data or the promise of `source`. Its old views stay over its old memory."""
    placement = _placement_of(source)
    _cut(views.live_views(tensor))
    tensor.buffer, tensor.spec, tensor.storage = source.buffer, source.spec, source.storage
    tensor.recorder, tensor.ssa, tensor.origin, tensor.views = source.recorder, source.ssa, None, None
    _place(tensor, placement)


def unlink(view: Tensor) -> None:
    """Parts a view, and the views taken from it, from their root on the tape. They still share its memory."""
    if view.origin is not None:
        family = views.live_views(view.origin.root, view)
        _cut([view, *[each for each in family if any(origin.parent is view for origin in views.lineage(each))]])


def _cut(tensors: list[Tensor]) -> None:
    for tensor, placement in [(each, _placement_of(each)) for each in tensors]:
        tensor.origin = None
        _place(tensor, placement)


def has_copies(tensor: Tensor) -> bool:
    """Whether a write to the tensor's memory would miss one of its aliases, or reach a tensor that is none."""
    if tensor.storage.has_room:
        return True
    group = _group_if_any(tensor)
    return group is not None and not group.is_laid_out and bool(group.copies)


def _strided(base: Any, offset: Any, dims: Any, strides: Any, dtype: DType) -> Any:
    """An array over row-major memory, from the byte `offset`, with `strides` in elements."""
    offset, strides = 0 if 0 in dims else offset, tuple([stride * dtype.itemsize for stride in strides])
    if not isinstance(base, np.ndarray):
        return type(base)(base.memory, base.offset + offset, dims, strides, dtype.numpy, base.flags)
    return np.ndarray(dims, dtype.numpy, base.reshape(-1).view(np.uint8), offset, strides).view(type(base))


def array_at(tensor: Tensor, offset: Any, spec: Spec, strides: Dims) -> Any:
    """An array over the memory behind `tensor`, with the byte offset and the strides that Paddle would take."""
    lay_out(tensor)
    return _strided(_group_of(tensor).base, offset, spec.dims, strides, spec.dtype)


def whole_memory(tensor: Tensor) -> Tensor:
    """All of the memory behind a tensor with data, as an untracked vector of the same type."""
    spec = Spec((_group_of(tensor).base.nbytes // tensor.dtype.itemsize,), tensor.dtype)
    whole = new_tensor(array_at(tensor, 0, spec, (1,)), spec)
    whole.storage, whole.placement = tensor.storage, Placement(_group_of(tensor), 0, (1,))
    return whole


def lay_out(tensor: Tensor) -> None:
    """Gives a tensor with data, and all its aliases, the strides that Paddle would have, in one piece of memory."""
    group = _group_of(tensor)
    if group.is_laid_out:
        return
    roots = [root for root in group.roots.values() if root.placement is not None and root.placement.group is group]
    for root in roots:
        root.settle("memory was put in row-major order")
    if group.is_laid_out:  # a write that was owed has seen to it
        return
    old, storage = group.base, Storage()
    base = old.copy(order="C") if isinstance(old, np.ndarray) else old.backend.copy(old, range(old.ndim))
    members = [each for root in roots for each in (root, *views.live_views(root)) if each.buffer is not None]
    arrays = [_strided(base, views.logical_offset(x), x.dims, views.logical_strides(x), x.dtype) for x in members]
    storage.version = tensor.storage.version
    for member, array in zip(members, arrays):
        member.buffer, member.storage = array, storage
    group.base, group.is_laid_out = base, True


def begin_write(tensor: Tensor, changes_saved: bool = False) -> Any:
    """The tensor's memory, ready to be overwritten. Its aliases will see that, and the tape only if `changes_saved`."""
    if not tensor.resident().flags.writeable:
        raise ValueError("the tensor's memory is read-only")
    if has_copies(tensor):
        lay_out(tensor)
    storage = tensor.storage
    if storage.saved and not changes_saved:
        tape.keep_old_values(storage)
    storage.version += 1
    return tensor.buffer


def lend(tensor: Tensor, for_good: bool) -> Any:
    """The tensor's memory in Paddle's layout, for other code to read or write: now, or `for_good` at any time."""
    with outside_lazy_trace("memory was handed to other code"):
        tensor.resident()
        lay_out(tensor)
        if for_good:
            tape.keep_old_values(tensor.storage)
            tensor.storage.exposed = True
    return tensor.buffer


def borrow(array: np.ndarray) -> Tensor:
    """A tensor over memory that other code may change at any time. Its strides are those of the array."""
    tensor = Tensor.wrap(array)
    if tensor.buffer is array:
        tensor.storage.exposed = True
        if not array.flags.c_contiguous:
            reaches = [(size - 1) * stride for size, stride in zip(array.shape, array.strides)]
            lowest = array[tuple([slice(-1, None) if reach < 0 else slice(1) for reach in reaches])]
            length = sum(map(abs, reaches)) + array.itemsize
            span = np.lib.stride_tricks.as_strided(lowest.reshape(1).view(np.uint8), (length,), (1,))
            strides = tuple([stride // array.itemsize for stride in array.strides])
            tensor.placement = Placement(Group(span), -sum(min(reach, 0) for reach in reaches), strides)
    return tensor


def are_shared(targets: Sequence[Tensor], tensors: Sequence[Tensor]) -> bool:
    """Whether a write to one of `targets`, which are among `tensors`, may change another of the tensors."""
    written = {target.storage for target in targets}
    if sum([tensor.storage in written for tensor in tensors]) > len(written):
        return True
    groups = {_group_if_any(target) for target in targets if target.origin or target.placement} - {None}
    if groups and sum([_group_if_any(tensor) in groups for tensor in tensors]) > len(groups):
        return True
    exposed = [target for target in targets if target.storage.exposed]
    others = [tensor for tensor in tensors if tensor.storage.exposed] if exposed else ()
    return any(x is not y and np.may_share_memory(x.buffer, y.buffer) for x in exposed for y in others)


def _group_if_any(tensor: Tensor) -> Group | None:
    placement = views.root_of(tensor).placement
    return None if placement is None else placement.group
