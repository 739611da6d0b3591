"""Entries for sizes, views, joins, and reading and writing by index."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim, Dims
from oarlock.core.spec import Spec, replaced
from oarlock.core.tensor import Tensor
from oarlock.formats.export.pir.arithmetic import on_wide_integers
from oarlock.formats.export.pir.syntax import ANY_PLACE, i64
from oarlock.formats.export.pir.writer import PirWriter, entry
from oarlock.formats.export.shared import slice_bounds, slice_places, unknown_step
from oarlock.formats.export.writer import fill_of
from oarlock.ir import intrinsics
from oarlock.ops import prims
from oarlock.ops.complexes import imag, make_complex, real


@entry("iota")
@on_wide_integers
def iota(writer: PirWriter, out: Spec, *, size: Dim, dtype: dtypes.DType) -> Tensor:
    bounds = [writer.number(bound, dtypes.int64) for bound in (0, size, 1)]
    places = writer.operator("arange", bounds, Spec(out.dims, dtypes.int64), dtype=dtypes.int64, place=ANY_PLACE)
    return ops.cast(places, out.dtype)


@entry("reshape")
def reshape(writer: PirWriter, out: Spec, x: Tensor, *, dims: Dims) -> Tensor:
    origin = x.ssa
    if origin.primitive is intrinsics.sizes and not dims:
        return writer.size(origin.attrs["dims"][0])
    if origin.constant is not None and sym.all_known(*dims):
        return ops.constant(origin.constant.reshape(dims))
    x = origin.inputs[0] if origin.primitive is prims.reshape else x
    if x.dims == dims:
        return x
    if sum(not sym.all_known(size) for size in dims) == 1:
        dims = tuple([size if isinstance(size, int) else -1 for size in dims])
    return writer.operator("reshape", [x, writer.integers(dims)], out)


@entry("transpose")
def transpose(writer: PirWriter, out: Spec, x: Tensor, *, order: tuple[int, ...]) -> Tensor:
    return x if order == tuple(range(x.ndim)) else writer.operator("transpose", [x], out, perm=order)


@entry("broadcast_to")
def broadcast_to(writer: PirWriter, out: Spec, x: Tensor, *, dims: Dims) -> Tensor:
    if (fill := fill_of(x)) is not None:
        return writer.filled(out, fill)
    own = (*[None] * (len(dims) - x.ndim), *x.dims)
    wanted = [-1 if new == old and not sym.all_known(new) else new for old, new in zip(own, dims)]
    return writer.operator("expand", [x, writer.integers(wanted)], out)


@entry("concat")
def concat(writer: PirWriter, out: Spec, *xs: Tensor, axis: int) -> Tensor:
    parts = [x for x in xs if x.dims[axis] != 0]
    return parts[0] if len(parts) == 1 else writer.operator("concat", [parts, writer.number(axis)], out)


def _picked(axes: list[int], starts: Dims, sizes: Dims) -> list[int]:
    """The axes on which a computed index picks one element. They are dropped, or a reader could not know their size."""
    return [axis for axis in axes if sizes[axis] == 1 and not sym.all_known(starts[axis])]


def _without(sizes: Dims, axes: list[int]) -> Dims:
    return tuple([size for axis, size in enumerate(sizes) if axis not in axes])


def _flipped(writer: PirWriter, x: Tensor, axes: list[int]) -> Tensor:
    return writer.operator("flip", [x], x.spec, axis=axes) if axes else x


@entry("slice")
@on_wide_integers
def sliced(writer: PirWriter, out: Spec, x: Tensor, *, starts: Dims, sizes: Dims, steps: Dims) -> Tensor:
    if (at := unknown_step(steps)) is not None:
        x = ops.gather(x, slice_places(starts[at], sizes[at], steps[at]), axis=at)
        return ops.slice(x, starts=replaced(starts, at, 0), sizes=sizes, steps=replaced(steps, at, 1))
    backwards = [axis for axis, step in enumerate(steps) if step < 0]
    x, steps = _flipped(writer, x, backwards), tuple(map(abs, steps))
    starts = tuple([x.dims[axis] - 1 - start if axis in backwards else start for axis, start in enumerate(starts)])
    axes, bounds = slice_bounds(writer, x.dims, starts, sizes, steps)
    if not axes:
        return x
    if max(steps) > 1:
        return writer.operator("strided_slice", [x, *bounds], out, axes=axes)
    flags = i64([1 if sym.all_known(x.dims[axis], starts[axis], sizes[axis]) else -1 for axis in axes])
    picked = _picked(axes, starts, sizes)
    kept = Spec(_without(sizes, picked), out.dtype)
    part = writer.operator(
        "slice", [x, *bounds[:2]], kept, axes=i64(axes), infer_flags=flags, decrease_axis=i64(picked)
    )
    return ops.reshape(part, sizes) if picked else part


@entry("update_slice")
@on_wide_integers
def update_slice(writer: PirWriter, out: Spec, x: Tensor, update: Tensor, *, starts: Dims, steps: Dims) -> Tensor:
    sizes = update.dims
    if 0 in sizes:
        return x
    if (at := unknown_step(steps)) is not None:
        places = slice_places(starts[at], sizes[at], steps[at])
        others: Any = {"starts": replaced(starts, at, 0), "steps": replaced(steps, at, 1)}
        part = ops.update_slice(ops.gather(x, places, axis=at), update, **others)
        return ops.scatter(x, places, part, axis=at, add=False)
    backwards = [axis for axis, step in enumerate(steps) if step < 0]
    starts = tuple([at + (size - 1) * step if step < 0 else at for at, size, step in zip(starts, sizes, steps)])
    update, steps = _flipped(writer, update, backwards), tuple(map(abs, steps))
    pads = [pad for length, start, size in zip(x.dims, starts, sizes) for pad in (start, length - start - size)]
    if all(pad == 0 for pad in pads):
        return update
    fill = fill_of(x)
    if fill is not None and max(steps) == 1 and sym.all_known(*pads) and float(np.float32(fill)) == fill:
        return writer.operator("pad", [update, writer.number(fill, dtypes.float32)], out, paddings=pads)
    axes, bounds = slice_bounds(writer, x.dims, starts, sizes, steps)
    picked = _picked(axes, starts, sizes)
    operands = [x, ops.reshape(update, _without(sizes, picked)) if picked else update, *bounds]
    attrs = {"axes": i64(axes), "decrease_axes": i64(picked), "none_axes": []}
    return writer.operator("set_value_with_tensor", operands, out, **attrs)


def _flat(index: Tensor) -> Tensor:
    return ops.reshape(index, (index.spec.size,))


def _from_start(index: Tensor, *, size: Dim, user: str, negative: bool) -> Tensor:
    """Indices that are never negative, which Paddle's gradients need. A bad one lies beyond the end."""
    index, end = ops.cast(index, dtypes.int64), ops.scalar(size, dtypes.int64)
    index = ops.where(index < 0, index + end, index) if negative else index
    return ops.where(index < 0, end, index)


@entry("wrap_index")
def wrap_index(writer: PirWriter, out: Spec, index: Tensor, **attrs: Any) -> Tensor:
    """Looks each one up among all the valid indices, so that a bad one stays an error."""
    return ops.gather(ops.iota(attrs["size"], dtypes.int64), _from_start(index, **attrs), axis=0)


@entry("gather")
@on_wide_integers
def gather(writer: PirWriter, out: Spec, x: Tensor, index: Tensor, *, axis: int) -> Tensor:
    origin = index.ssa
    if origin.primitive is ops.wrap_index and origin.attrs["size"] == x.dims[axis]:  # these operators check it anyway
        if (x.ndim, axis) == (2, 0) and x.dtype.is_float and not origin.attrs["negative"]:
            ids = ops.cast(origin.inputs[0], dtypes.int64)
            return writer.operator("embedding", [ids, x], out, padding_idx=i64(-1), sparse=False)
        index = _from_start(*origin.inputs, **origin.attrs)
    flat = _flat(index)
    taken = Spec(replaced(x.dims, axis, *flat.dims), x.dtype)
    return ops.reshape(writer.operator("index_select", [x, flat], taken, axis=axis), out.dims)


@entry("scatter")
@on_wide_integers
def scatter(writer: PirWriter, out: Spec, x: Tensor, index: Tensor, updates: Tensor, *, axis: int, add: bool) -> Tensor:
    if 0 in index.dims:
        return x
    if add and x.dtype.is_complex:  # Paddle has no kernel for those
        parts = [ops.scatter(part(x), index, part(updates), axis=axis, add=True) for part in (real, imag)]
        return make_complex(*parts)
    index = _flat(index)
    updates = ops.reshape(updates, replaced(x.dims, axis, *index.dims))
    if add:
        return writer.operator("index_add", [x, index, updates], out, axis=axis)
    x, updates = ops.move_axis(x, axis, 0), ops.move_axis(updates, axis, 0)
    return ops.move_axis(writer.operator("scatter", [x, index, updates], x.spec, overwrite=True), 0, axis)


@entry("scatter_combine")
@on_wide_integers
def scatter_combine(
    writer: PirWriter, out: Spec, x: Tensor, index: Tensor, updates: Tensor, *, how: str, include_self: bool
) -> Tensor:
    operands = [x, _flat(index), _flat(updates)]
    return writer.operator("put_along_axis", operands, out, axis=0, reduce=how, include_self=bool(include_self))


@entry("nonzero")
def nonzero(writer: PirWriter, out: Spec, x: Tensor) -> Tensor:
    return writer.operator("nonzero", [ops.cast(x, dtypes.bool_)], out)
