"""Entries for views, joins, and reading and writing by index."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim, Dims
from oarlock.core.spec import Spec, replaced
from oarlock.core.tensor import Tensor
from oarlock.formats.export import shared
from oarlock.formats.export.onnx.writer import OnnxWriter, entry, on_common_types, without_halves
from oarlock.formats.export.writer import fill_of
from oarlock.ir import intrinsics
from oarlock.ops import prims

_EDGES = {"reflect": "reflect", "replicate": "edge"}
_REDUCTIONS = {"add": ("add", 16), "mul": ("mul", 16), "amax": ("max", 18), "amin": ("min", 18)}

entry("detach")(shared.same)
entry("broadcast_to")(lambda writer, out, x, *, dims: x if x.dims == dims else writer.expanded(x, out))


@entry("iota")
def iota(writer: OnnxWriter, out: Spec, *, size: Dim, dtype: dtypes.DType) -> Tensor:
    return ops.cast(writer.operator("Range", [*map(writer.size, (0, size, 1))], Spec(out.dims, dtypes.int64)), dtype)


def _extra_ones(longer: Dims, shorter: Dims) -> list[int]:
    """The axes of size one without which `longer` is `shorter`, if there are such."""
    rest, axes = list(shorter), []
    for axis, size in enumerate(longer):
        if rest and size == rest[0]:
            del rest[0]
        elif size == 1:
            axes.append(axis)
        else:
            return []
    return [] if rest else axes


@entry("reshape")
def reshape(writer: OnnxWriter, out: Spec, x: Tensor, *, dims: Dims) -> Tensor:
    """Where it can, the new shape is a constant, in which 0 keeps an axis's size and -1 takes what is left."""
    origin = x.ssa
    if origin.primitive is intrinsics.sizes and not dims:
        return writer.size(origin.attrs["dims"][0])
    x = origin.inputs[0] if origin.primitive is prims.reshape else x
    if x.dims == dims:
        return x
    for kind, axes in (("Unsqueeze", _extra_ones(dims, x.dims)), ("Squeeze", _extra_ones(x.dims, dims))):
        if axes:
            return writer.operator(kind, [x, writer.integers(axes)], out)
    kept = [axis for axis, (old, new) in enumerate(zip(x.dims, dims)) if old == new and not sym.all_known(new)]
    wanted = [0 if axis in kept else size for axis, size in enumerate(dims)]
    unknown = [axis for axis, size in enumerate(wanted) if not sym.all_known(size)]
    if len(unknown) == 1 and all(dims[axis] in writer.input_sizes for axis in kept):  # others may turn out as zero
        wanted[unknown.pop()] = -1
    if unknown and writer.opset >= 14:
        return writer.operator("Reshape", [x, writer.integers(dims)], out, allowzero=1)
    return writer.operator("Reshape", [x, writer.integers(wanted)], out)


@entry("transpose")
def transpose(writer: OnnxWriter, out: Spec, x: Tensor, *, order: tuple[int, ...]) -> Tensor:
    if x.ssa.primitive is prims.transpose:
        return ops.transpose(x.ssa.inputs[0], [x.ssa.attrs["order"][axis] for axis in order])
    return x if order == tuple(range(x.ndim)) else writer.operator("Transpose", [x], out, perm=order)


@entry("concat")
def concat(writer: OnnxWriter, out: Spec, *xs: Tensor, axis: int) -> Tensor:
    parts = [x for x in xs if x.dims[axis] != 0]
    return parts[0] if len(parts) == 1 else writer.operator("Concat", parts, out, axis=axis)


def _flipped(writer: OnnxWriter, x: Tensor, axes: list[int]) -> Tensor:
    if not axes:
        return x
    starts, ends = writer.integers([-1] * len(axes)), writer.integers([1 - 2**31] * len(axes))
    return writer.operator("Slice", [x, starts, ends, writer.integers(axes), starts], x.spec)


@entry("slice")
def sliced(writer: OnnxWriter, out: Spec, x: Tensor, *, starts: Dims, sizes: Dims, steps: Dims) -> Tensor:
    if (at := shared.unknown_step(steps)) is not None:
        x = ops.gather(x, shared.slice_places(starts[at], sizes[at], steps[at]), axis=at)
        return ops.slice(x, starts=replaced(starts, at, 0), sizes=sizes, steps=replaced(steps, at, 1))
    backwards = [axis for axis, step in enumerate(steps) if step < 0]
    x, steps = _flipped(writer, x, backwards), tuple(map(abs, steps))
    starts = tuple([x.dims[axis] - 1 - start if axis in backwards else start for axis, start in enumerate(starts)])
    axes, bounds = shared.slice_bounds(writer, x.dims, starts, sizes, steps)
    return writer.operator("Slice", [x, *bounds[:2], writer.integers(axes), bounds[2]], out) if axes else x


@on_common_types
def _padded(writer: OnnxWriter, out: Spec, x: Tensor, fill: Tensor, *, starts: Dims) -> Tensor:
    ends = [length - start - size for length, start, size in zip(out.dims, starts, x.dims)]
    return writer.operator("Pad", [x, writer.integers([*starts, *ends]), fill], out)


@entry("extend_edges")
@on_common_types
def extend_edges(writer: OnnxWriter, out: Spec, x: Tensor, *, starts: Dims, dims: Dims, mode: str) -> Tensor | None:
    if mode not in _EDGES:
        return None
    ends = [length - start - size for length, start, size in zip(dims, starts, x.dims)]
    return writer.operator("Pad", [x, writer.integers([*starts, *ends])], out, mode=_EDGES[mode])


@entry("update_slice")
def update_slice(writer: OnnxWriter, out: Spec, x: Tensor, update: Tensor, *, starts: Dims, steps: Dims) -> Tensor:
    """Padding, or else one axis at a time: the region's slices are updated along the other axes, and put back."""
    regions = list(zip(starts, update.dims, steps))
    axes = [axis for axis, region in enumerate(regions) if region != (0, x.dims[axis], 1)]
    if 0 in update.dims or not axes:
        return x if axes else update
    if set(steps) == {1} and (fill := fill_of(x)) is not None:
        return _padded(writer, out, update, ops.scalar(fill, x.dtype), starts=starts)
    axis = axes[0]
    start, size, step = regions[axis]
    if len(axes) > 1:
        others: Any = {"starts": replaced(starts, axis, 0), "steps": replaced(steps, axis, 1)}
        update = ops.update_slice(ops.narrow(x, axis, start, size, step), update, **others)
    if step != 1:
        return ops.scatter(x, shared.slice_places(start, size, step), update, axis=axis, add=False)
    after = ops.narrow(x, axis, start + size, x.dims[axis] - start - size)
    return ops.concat([ops.narrow(x, axis, 0, start), update, after], axis)


@entry("wrap_index")
def wrap_index(writer: OnnxWriter, out: Spec, index: Tensor, *, size: Dim, user: str, negative: bool) -> Tensor:
    index = ops.cast(index, dtypes.int64)
    return ops.where(index < 0, index + writer.size(size), index) if negative else index


@entry("gather")
def gather(writer: OnnxWriter, out: Spec, x: Tensor, index: Tensor, *, axis: int) -> Tensor:
    origin = index.ssa
    if origin.primitive is ops.wrap_index and origin.attrs["size"] == x.dims[axis]:  # the operator does that itself
        index = ops.cast(origin.inputs[0], dtypes.int64)
    return writer.operator("Gather", [x, index], out, axis=axis)


@entry("gather_along")
def gather_along(writer: OnnxWriter, out: Spec, x: Tensor, index: Tensor, *, axis: int) -> Tensor:
    return writer.operator("GatherElements", [x, index], out, axis=axis)


def _scattered(
    writer: OnnxWriter, out: Spec, x: Tensor, index: Tensor, updates: Tensor, *, axis: int, how: str | None
) -> Tensor:
    """By ScatterElements, since ONNX Runtime's ScatterND lets threads race where an index repeats."""
    if 0 in index.dims:
        return x
    count = index.spec.size
    updates = ops.reshape(updates, replaced(x.dims, axis, count))
    places = ops.broadcast_to(ops.reshape(index, replaced((1,) * x.ndim, axis, count)), updates.dims)
    attrs: Any = dict(zip(("reduction", "since"), _REDUCTIONS[how])) if how else {}
    return writer.operator("ScatterElements", [x, places, updates], out, axis=axis, **attrs)


@entry("scatter")
def scatter(writer: OnnxWriter, out: Spec, *inputs: Tensor, axis: int, add: bool) -> Tensor:
    write: Any = without_halves(_scattered) if add else _scattered
    return write(writer, out, *inputs, axis=axis, how="add" if add else None)


@entry("scatter_combine")
@without_halves
def scatter_combine(
    writer: OnnxWriter, out: Spec, x: Tensor, index: Tensor, updates: Tensor, *, how: str, include_self: bool
) -> Tensor:
    if not include_self:
        x = ops.scatter(x, index, ops.filled(updates.dims, 1, x.dtype) if how == "mul" else updates, axis=0, add=False)
    return _scattered(writer, out, x, index, updates, axis=0, how=how)


@entry("nonzero")
def nonzero(writer: OnnxWriter, out: Spec, x: Tensor) -> Tensor:
    return ops.swap_last(writer.operator("NonZero", [ops.cast(x, dtypes.bool_)], Spec(out.dims[::-1], out.dtype)))
