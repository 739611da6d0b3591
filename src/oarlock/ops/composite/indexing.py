"""Reading and writing by index: Python's subscripts, and the gathers and scatters of several axes."""

from __future__ import annotations

import contextlib
import functools
import math
import operator
import threading
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim, Dims, Expr
from oarlock.core.memo import memoized
from oarlock.core.spec import Spec, broadcast_dims, replaced, same_dims
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from oarlock.ops import gathering
from oarlock.ops.gathering import IndexOutOfRangeError, gather_along, scatter_combine
from oarlock.ops.shapes import inverse_order

Picks = dict[int, Tensor]  # by axis: int64 indices that are in range and broadcast together
Plan = tuple[dict[str, Dims] | None, Dims, Picks]  # a slice, its new shape, and the index tensors that are left

_PLAIN = frozenset({int, type(None), type(...)})
_SMALL_PART = 8  # times fewer elements than the whole


class BadIndexError(IndexError, ValueError, TypeError):
    """A subscript of the wrong kind or shape. NumPy raises the first base, and Paddle the others."""


def checked(index: Tensor, size: Dim, user: str, negative: bool = True) -> Tensor:
    """`index` as int64 counted from the start, once it is known to be in range."""
    return ops.wrap_index(index, size=size, user=user, negative=negative)


def index_select(x: Tensor, index: Tensor, axis: int, user: str = "index_select") -> Tensor:
    """The slices along `axis` that `index` names."""
    return ops.gather(x, checked(index, x.dims[axis], user), axis=axis)


def select(x: Tensor, axis: int, at: Dim) -> Tensor:
    """A view of one slice, without its axis."""
    return ops.squeeze(ops.narrow(x, axis, at, 1), axis)


def positions(dims: Dims, axis: int) -> Tensor:
    """Each element's own index along `axis`, shaped to broadcast against `dims`."""
    return ops.reshape(ops.iota(dims[axis], dtypes.int64), replaced((1,) * len(dims), axis, dims[axis]))


def _index_dims(picks: Picks) -> Dims:
    try:
        return broadcast_dims(*[index.dims for index in picks.values()])
    except ValueError as error:
        raise BadIndexError(f"the indices do not fit together: {error}") from None


def _merged(x: Tensor, picks: Picks) -> tuple[Tensor, Tensor, int, list[int]]:
    """`x` with the picked axes merged into one, the index into that axis, its place, and the order of the old axes.

    As in NumPy, adjacent axes stay where they are, and others go to the front.
    """
    axes = sorted(picks)
    order, at = list(range(x.ndim)), axes[0]
    if axes[-1] - at >= len(axes):
        order, at = [*axes, *(axis for axis in order if axis not in picks)], 0
    _index_dims(picks)
    index = picks[axes[0]]
    for axis in axes[1:]:
        index = index * x.dims[axis] + picks[axis]
    if len(axes) > 1:
        x = x if order == sorted(order) else ops.transpose(x, order)
        end = at + len(axes)
        x = ops.reshape(x, (*x.dims[:at], math.prod(x.dims[at:end]), *x.dims[end:]))
    return x, index, at, order


def pick(x: Tensor, picks: Picks) -> Tensor:
    """NumPy's advanced indexing."""
    merged, index, axis, _ = _merged(x, picks)
    return ops.gather(merged, index, axis=axis)


def fitted(value: Tensor, dims: Dims) -> Tensor:
    """`value` broadcast for an assignment, in which extra leading axes of size one are dropped."""
    extra = value.ndim - len(dims)
    if extra > 0 and same_dims(value.dims[:extra], (1,) * extra):
        value = ops.reshape(value, value.dims[extra:])
    return ops.broadcast_to(value, dims)


class _Overwritten(threading.local):
    tensor: Tensor | None = None


_overwritten = _Overwritten()


@contextlib.contextmanager
def overwriting(x: Tensor) -> Iterator[None]:
    """Inside the block, the writers below may change `x` itself and return it. Nothing else may read its memory."""
    outer, _overwritten.tensor = _overwritten.tensor, x
    try:
        yield
    finally:
        _overwritten.tensor = outer


def _picked_dims(x: Tensor, picks: Picks) -> Dims:
    """The shape of what `pick` would read."""
    axes = sorted(picks)
    at = axes[0] if axes[-1] - axes[0] < len(axes) else 0
    others = [size for axis, size in enumerate(x.dims) if axis not in picks]
    return (*others[:at], *_index_dims(picks), *others[at:])


def _put(x: Tensor, picks: Picks, value: Tensor, add: bool) -> bool:
    """Does in `x` itself what `place` does, if that is a small part of it. Says whether it did."""
    if value.dtype is not x.dtype or not ops.can_write_at(x, math.prod(dims := _picked_dims(x, picks))):
        return False
    ops.write_at(x, picks, fitted(value, dims), add, lambda whole: _placed(whole, picks, value, add))
    return True


def scatter(x: Tensor, index: Tensor, updates: Tensor, axis: int, add: bool) -> Tensor:
    """`place` along one axis, for updates that need no broadcasting."""
    is_overwritten = x is _overwritten.tensor and updates.dims == replaced(x.dims, axis, *index.dims)
    if is_overwritten and _put(x, {axis: index}, updates, add):
        return x
    return ops.scatter(x, index, updates, axis=axis, add=add)


def place_flat(x: Tensor, places: Tensor, values: Tensor) -> Tensor:
    """`x` with a vector of values at these positions in its row-major order, which are in range."""
    if x is _overwritten.tensor and x.ndim and ops.can_write_at(x, places.spec.size):
        picks = dict(enumerate(ops.constant(each.copy()) for each in np.unravel_index(places.array(), x.dims)))
        if _put(x, picks, values, add=False):
            return x
    return ops.reshape(ops.scatter(ops.reshape(x, (x.spec.size,)), places, values, axis=0, add=False), x.dims)


def place(x: Tensor, picks: Picks, value: Tensor, add: bool = False) -> Tensor:
    """`x` with `value` put in the place of, or added to, what `pick` would read."""
    return x if x is _overwritten.tensor and _put(x, picks, value, add) else _placed(x, picks, value, add)


def _placed(x: Tensor, picks: Picks, value: Tensor, add: bool) -> Tensor:
    merged, index, axis, order = _merged(x, picks)
    out = ops.scatter(merged, index, fitted(value, replaced(merged.dims, axis, *index.dims)), axis=axis, add=add)
    if len(picks) == 1:
        return out
    out = ops.reshape(out, [x.dims[each] for each in order])
    return out if order == sorted(order) else ops.copy(ops.transpose(out, inverse_order(order)))


def _as_item(item: Any) -> Any:
    """One part of a subscript as None, an ellipsis, a slice, a size, or a tensor of indices or booleans."""
    if item is None or item is ... or item.__class__ in (int, slice, Expr):
        return item
    if isinstance(item, list | tuple) and any(isinstance(part, Tensor | Expr) for part in item):
        parts = [part if isinstance(part, Tensor) else ops.scalar(part, dtypes.int64) for part in item]
        item = ops.stack([ops.cast(x, dtypes.int64) if x.dtype.is_integer else x for x in parts], 0)
    elif isinstance(item, list | tuple | range | np.ndarray | bool | np.bool_):
        array = np.array(item)
        item = ops.constant(array.astype(np.int64) if not array.size and array.dtype.kind == "f" else array)
    if isinstance(item, Tensor):
        if item.dtype.kind not in "biu":
            raise BadIndexError(f"an index tensor must hold integers or booleans, not {item.dtype.label}")
        return ops.as_dim(item) if item.ndim == 0 and item.dtype.is_integer else item
    if not hasattr(item, "__index__"):
        raise BadIndexError(f"a {type(item).__name__} cannot index a tensor")
    return operator.index(item)


def _axes_taken(item: Any) -> int:
    if item is None or item is ...:
        return 0
    return item.ndim if isinstance(item, Tensor) and item.dtype is dtypes.bool_ else 1


def _bound(bound: Any) -> Any:
    return bound if bound is None or bound.__class__ is int else ops.as_dim(bound)


def _slice_region(item: slice, length: Dim) -> tuple[Dim, Dim, int]:
    start, stop, step = _bound(item.start), _bound(item.stop), _bound(item.step)
    if isinstance(length, int) and sym.all_known(start, stop):
        span = range(*slice(start, stop, step).indices(length))
        return (span.start, len(span), span.step) if span else (0, 0, 1)
    step = 1 if step is None else operator.index(step)
    if step == 0:
        raise ValueError("a slice's step cannot be zero")
    return *ops.slice_bounds(start, stop, step, length), step


def _plan(x: Spec, parts: tuple[Any, ...]) -> Plan:
    items = [_as_item(item) for item in parts]
    spare = x.ndim - sum(map(_axes_taken, items))
    ellipses = [at for at, item in enumerate(items) if item is ...]
    if spare < 0 or len(ellipses) > 1:
        raise BadIndexError(f"a subscript has too many indices, or two ellipses, for a {x} tensor")
    old = x.dims
    starts: list[Any] = [0] * len(old)
    sizes, steps = list(old), [1] * len(old)
    dims: list[Dim] = []
    advanced: Picks = {}
    axis = 0
    for item in items if ellipses else (*items, ...):
        taken = spare if item is ... else _axes_taken(item)
        if item is None:
            dims.append(1)
        elif item is ...:
            dims += old[axis : axis + taken]
        elif isinstance(item, slice):
            starts[axis], sizes[axis], steps[axis] = _slice_region(item, old[axis])
            dims.append(sizes[axis])
        elif isinstance(item, Tensor):
            advanced[len(dims)] = item if taken else ops.reshape(item, (1,))
            dims += old[axis : axis + taken] or (1,)
        else:
            if sym.less(item, -old[axis]) or sym.less(old[axis] - 1, item):
                raise IndexOutOfRangeError(f"index {item} is outside axis {axis} of a {x} tensor")
            starts[axis], sizes[axis] = sym.if_negative(item, item + old[axis], item), 1
        axis += taken
    whole = tuple(sizes) == old and all(step == 1 for step in steps)
    region = None if whole else {"starts": tuple(starts), "sizes": tuple(sizes), "steps": tuple(steps)}
    return region, tuple(dims), advanced


@functools.lru_cache(maxsize=2048)
def _plain_plan(x: Spec, key: tuple[Any, ...]) -> Plan:
    return _plan(x, tuple([slice(*part) if part.__class__ is tuple else part for part in key]))


def _plain_key(parts: tuple[Any, ...]) -> tuple[Any, ...] | None:
    """A subscript of Python's own integers, slices, Nones and ellipsis, in a form that can be hashed."""
    key = []
    for part in parts:
        if part.__class__ is slice:
            part = part.start, part.stop, part.step
            if not _PLAIN.issuperset(map(type, part)):
                return None
        elif part.__class__ not in _PLAIN:
            return None
        key.append(part)
    return tuple(key)


def _plan_of(x: Tensor, subscript: Any) -> Plan:
    parts = subscript if isinstance(subscript, tuple) else (subscript,)
    key = _plain_key(parts)
    return _plan(x.spec, parts) if key is None else _plain_plan(x.spec, key)


def _basic(x: Tensor, plan: Plan) -> tuple[Tensor, Picks]:
    """The view that a subscript's integers, slices and Nones give, and its other parts by axis of that view."""
    region, dims, advanced = plan
    if region is not None:
        x = ops.slice(x, **region)
    return x if x.spec[0] == dims else ops.reshape(x, dims), advanced


def _require_mask(x: Tensor, axis: int, mask: Tensor) -> None:
    if not same_dims(mask.dims, x.dims[axis : axis + mask.ndim]):
        raise BadIndexError(f"a mask of shape {list(mask.dims)} does not fit axis {axis} of a {x.spec} tensor")


def _resolved(x: Tensor, advanced: Picks) -> tuple[Tensor, Picks]:
    """Masks as indices. The axes of a lone mask are merged, which spares finding its coordinates."""
    (axis, mask), *others = advanced.items()
    if mask.dtype is dtypes.bool_ and mask.ndim > 1 and not others:
        _require_mask(x, axis, mask)
        size = math.prod(x.dims[axis : axis + mask.ndim])
        x = ops.reshape(x, (*x.dims[:axis], size, *x.dims[axis + mask.ndim :]))
        advanced = {axis: ops.reshape(mask, (size,))}
    return x, _indices(x, advanced)


def _indices(x: Tensor, advanced: Picks) -> Picks:
    picks = {}
    for axis, index in advanced.items():
        if index.dtype is dtypes.bool_:
            _require_mask(x, axis, index)
            found = ops.nonzero(index)
            picks.update({axis + each: select(found, 1, each) for each in range(index.ndim)})
        else:
            picks[axis] = checked(index, x.dims[axis], "indexing")
    return picks


def _get_item(x: Tensor, subscript: Any) -> Tensor:
    view, advanced = _basic(x, _plan_of(x, subscript))
    if advanced:
        return pick(*_resolved(view, advanced))
    return ops.reshape(x, x.dims) if view is x else view


@memoized
def _get_plain_item(x: Tensor, *atoms: Any) -> Tensor:
    """Each slice is spelled as the type `slice` and its three parts, which can be hashed."""
    rest = iter(atoms)
    return _get_item(x, tuple([slice(*islice(rest, 3)) if atom is slice else atom for atom in rest]))


def get_item(x: Tensor, subscript: Any) -> Tensor:
    """`x[subscript]`, by NumPy's rules, except that plain integers are applied before index arrays."""
    if subscript.__class__ is Tensor and subscript.spec[1].is_integer and subscript.spec[0] and x.spec[0]:
        return index_select(x, subscript, 0, "indexing")
    atoms: list[Any] = []
    for part in subscript if subscript.__class__ is tuple else (subscript,):
        if part.__class__ is slice:
            atoms += slice, part.start, part.stop, part.step
        elif part.__class__ in _PLAIN:
            atoms.append(part)
        else:
            return _get_item(x, subscript)
    return _get_plain_item(x, *atoms)


def _assigned(view: Tensor, advanced: Picks, value: Tensor, add: bool) -> Tensor:
    if not advanced:
        return view + fitted(value, view.dims) if add else fitted(value, view.dims)
    (axis, mask), *others = advanced.items()
    if mask.dtype is dtypes.bool_ and not others and value.spec.size == 1:  # no size depends on the data
        _require_mask(view, axis, mask)
        value = ops.reshape(value, ())
        mask = ops.reshape(mask, mask.dims + (1,) * (view.ndim - axis - mask.ndim))
        return ops.where(mask, view + value if add else value, view)
    return ops.reshape(place(*_resolved(view, advanced), value, add), view.dims)


def set_item(x: Tensor, subscript: Any, value: Tensor, add: bool = False) -> None:
    """`x[subscript] = value`, in place. With `add`, repeated indices accumulate."""
    region, dims, advanced = plan = _plan_of(x, subscript)
    value = ops.cast(value, x.dtype)
    if region is not None and not advanced and not add and state.recorder is None:  # one view is enough
        value = fitted(value, dims)
        value = value if dims == region["sizes"] else ops.reshape(value, region["sizes"])
        return ops.write(ops.slice(x, **region), value, is_temporary=True)
    view, advanced = _basic(x, plan)
    if not _put_few(view, advanced, value, add):
        ops.write(view, _assigned(view, advanced, value, add))


def _put_few(view: Tensor, advanced: Picks, value: Tensor, add: bool) -> bool:
    """Assigns by index in place, unless so much is named that a pass over the whole is as good."""
    if not advanced or not all(ops.can_write_at(view, index.spec.size) for index in advanced.values()):
        return False
    return _put(view, _indices(view, advanced), value, add)


def index_put(x: Tensor, indices: Sequence[Tensor], value: Tensor, add: bool = False) -> Tensor:
    """A copy of `x` after `x[indices] = value`, for indices or masks of its leading axes."""
    indices = [ops.reshape(index, (1,)) if index.ndim == 0 else index for index in indices]
    (view, advanced), value = _basic(x, _plan_of(x, tuple(indices))), ops.cast(value, x.dtype)
    if view is _overwritten.tensor and _put_few(view, advanced, value, add):
        return x
    return _assigned(view, advanced, value, add)


def masked_select(x: Tensor, mask: Tensor) -> Tensor:
    """The elements where the mask is true, once the two are broadcast."""
    dims = broadcast_dims(x.dims, mask.dims)
    x, mask = (ops.reshape(ops.broadcast_to(each, dims), (math.prod(dims),)) for each in (x, mask))
    return ops.gather(x, select(ops.nonzero(mask), 1, 0), axis=0)


def _coordinates(x: Tensor, index: Tensor, user: str) -> tuple[Tensor, Picks]:
    if index.ndim == 0 or index.dims[-1] > x.ndim:
        raise ValueError(f"{user}: the last axis of a {index.spec} index cannot address a {x.spec} tensor")
    if index.dims[-1] == 0:  # each empty coordinate names the whole tensor
        return ops.unsqueeze(x, 0), {0: ops.filled(index.dims[:-1], 0, dtypes.int64)}
    return x, {at: checked(select(index, index.ndim - 1, at), x.dims[at], user) for at in range(index.dims[-1])}


def gather_nd(x: Tensor, index: Tensor) -> Tensor:
    """The slices whose leading coordinates are in the last axis of `index`."""
    return pick(*_coordinates(x, index, "gather_nd"))


def scatter_nd(x: Tensor, index: Tensor, updates: Tensor, add: bool = True) -> Tensor:
    """`x` with `updates` added to, or put in the place of, what `gather_nd` would read."""
    whole, picks = _coordinates(x, index, "scatter_nd")
    if not same_dims(updates.dims, wanted := index.dims[:-1] + x.dims[index.dims[-1] :]):
        raise ValueError(f"scatter_nd: the updates must have the shape {list(wanted)}, not {list(updates.dims)}")
    return ops.reshape(place(whole, picks, updates, add), x.dims)


def along(x: Tensor, index: Tensor, axis: int) -> Picks:
    """Picks that follow `index`, which is in range, along `axis`, and keep their own place along the other axes."""
    return {each: index if each == axis else positions(index.dims, each) for each in range(x.ndim)}


def elements_at(x: Tensor, index: Tensor, axis: int) -> Tensor:
    """`take_along_axis`, for an index that is known to be in range."""
    if x.tracked and sym.all_known(*x.dims, *index.dims) and x.spec.size > _SMALL_PART * index.spec.size:
        return pick(x, along(x, index, axis))  # the backward pass adds a gather's gradient at the cost of the part
    return gather_along(x, index, axis=axis)


def _checked_along(x: Tensor, index: Tensor, axis: int, user: str) -> Tensor:
    if index.ndim != x.ndim:
        raise ValueError(f"{user}: a {index.spec} index needs as many axes as the {x.spec} tensor")
    for each, (size, length) in enumerate(zip(index.dims, x.dims)):
        if each != axis and sym.less(length, size):
            raise IndexOutOfRangeError(f"{user}: a {index.spec} index is too long on axis {each} of {x.spec}")
    return checked(index, x.dims[axis], user)


def take_along_axis(x: Tensor, index: Tensor, axis: int) -> Tensor:
    """One element for each of `index`, which is no longer than `x` along the other axes."""
    return elements_at(x, _checked_along(x, index, axis, "take_along_axis"), axis)


def put_along_axis(
    x: Tensor, index: Tensor, values: Tensor, axis: int, reduce: str = "assign", include_self: bool = True
) -> Tensor:
    """`x` with `values` where `take_along_axis` would read, combined by assign, add, mean, mul, amax or amin."""
    picks, values = along(x, _checked_along(x, index, axis, "put_along_axis"), axis), fitted(values, index.dims)
    if reduce == "assign":
        return place(x, picks, values)
    if reduce in ("add", "mean"):
        total = place(x if include_self else place(x, picks, ops.scalar(0, x.dtype)), picks, values, add=True)
        if reduce == "add":
            return total
        counts = place(ops.filled(x.dims, int(include_self), x.dtype), picks, ops.scalar(1, x.dtype), add=True)
        return (ops.divide if x.dtype.is_inexact else ops.floor_divide)(total, ops.maximum(counts, 1))
    flat, places, _, _ = _merged(x, picks)
    places, values = (ops.reshape(fitted(each, index.dims), (index.spec.size,)) for each in (places, values))
    return ops.reshape(scatter_combine(flat, places, values, how=reduce, include_self=include_self), x.dims)


def one_hot(index: Tensor, classes: Dim, dtype: dtypes.DType = dtypes.float32) -> Tensor:
    """A new last axis, with a one at each index."""
    return one_hot_in_range(checked(index, classes, "one_hot", negative=False), classes, dtype)


def one_hot_in_range(index: Tensor, classes: Dim, dtype: dtypes.DType = dtypes.float32) -> Tensor:
    return gathering.one_hot(index, classes=classes, dtype=dtype)


def shard_index(index: Tensor, count: int, shards: int, shard: int, other: int) -> Tensor:
    """Each of `count` indices counted from the start of `shard`, or `other` if it belongs to another."""
    if not 0 <= shard < shards:
        raise ValueError(f"shard_index: there is no shard {shard} among {shards}")
    size, places = -(-count // shards), checked(index, count, "shard_index", negative=False)
    return ops.cast(ops.where(places // size == shard, places % size, other), index.dtype)
