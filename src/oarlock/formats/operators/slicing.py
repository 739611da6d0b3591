"""Operators that read or replace a rectangular part of a tensor."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core.dims import Dims
from oarlock.core.spec import replaced
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import as_size, checked_axes, integers, items, sizes
from oarlock.formats.operators.creation import TYPED_VALUES, literal
from oarlock.formats.operators.table import operator
from oarlock.formats.operators.tensor_arrays import array_read, array_slice
from oarlock.formats.regions import TensorArray

_BOUNDS = "StartsTensor|StartsTensorList*|starts, EndsTensor|EndsTensorList*|ends"
_TO_THE_START = -(2**31) + 1


@dataclass
class _Region:
    """`picks` has the axes on which a computed index names one element. Indices need no new plan, as bounds do."""

    starts: Dims
    sizes: Dims
    steps: Dims
    picks: dict[int, Tensor]
    dropped: tuple[int, ...]

    @classmethod
    def of(
        cls, x: Tensor, axes: Any, starts: Any, ends: Any, steps: Any, dropped: Any, minus_one_is_open: bool
    ) -> _Region:
        """In PaddlePaddle 2 a backward slice that ends at -1 runs through the first element. Since 3 it is empty."""
        axes = checked_axes(axes, x.ndim)
        region = cls((0,) * x.ndim, x.dims, (1,) * x.ndim, {}, checked_axes(dropped, x.ndim))
        steps = integers(steps) or (1,) * len(axes)
        for axis, start, end, step in zip(axes, items(starts), items(ends), steps, strict=True):
            length = x.dims[axis]
            if axis in region.dropped and isinstance(start, Tensor):
                region.picks[axis] = ops.wrap_index(start, size=length, user="slice", negative=True)
                continue
            start = as_size(start)
            count: Any
            if axis in region.dropped:
                first, count = sym.if_negative(start, start + length, start), 1
            else:
                end = as_size(end)
                unbounded = step < 0 and sym.less(end, _TO_THE_START)
                if step < 0 and minus_one_is_open:
                    end = sym.if_negative(end + 1, end, sym.if_negative(end, -length - 1, end))
                first, count = ops.slice_bounds(start, None if unbounded else end, step, length)
            region.starts, region.sizes = replaced(region.starts, axis, first), replaced(region.sizes, axis, count)
            region.steps = replaced(region.steps, axis, step)
        return region

    def view(self, x: Tensor) -> Tensor:
        """The region, with the picked axes still whole."""
        if self.sizes == x.dims and set(self.steps) <= {1} and all(start == 0 for start in self.starts):
            return x
        return ops.slice(x, starts=self.starts, sizes=self.sizes, steps=self.steps)

    @property
    def dims(self) -> list[Any]:
        return [size for axis, size in enumerate(self.sizes) if axis not in self.dropped]


@operator("slice", f"slice(Input, {_BOUNDS})", harmless="infer_flags")
def plain_slice(x: Any, starts: Any, ends: Any, *, axes: list[int], decrease_axis: Dims = ()) -> Any:
    return sliced(x, starts, ends, axes=axes, decrease_axis=decrease_axis)


@operator(
    "strided_slice",
    f"strided_slice(Input, {_BOUNDS}, StridesTensor|StridesTensorList*|strides)",
    harmless="infer_flags",
    optional="decrease_axis minus_one_is_open",
)
def sliced(
    x: Any,
    starts: Any,
    ends: Any,
    strides: Any = (),
    *,
    axes: list[int],
    decrease_axis: Dims = (),
    minus_one_is_open: bool = False,
) -> Any:
    if isinstance(x, TensorArray):
        return array_read(x, starts) if decrease_axis else array_slice(x, starts, ends)
    region = _Region.of(x, axes, starts, ends, strides, decrease_axis, minus_one_is_open)
    x = region.view(x)
    for axis in sorted(region.picks, reverse=True):
        x = ops.gather(x, region.picks[axis], axis=axis)
    return ops.reshape(x, region.dims) if region.dropped else x


@operator("crop", "crop_tensor(X, ShapeTensor*|Shape|shape, OffsetsTensor*|Offsets|offsets)")
def crop(x: Tensor, shape: Any = (), offsets: Any = ()) -> Tensor:
    starts = sizes(offsets) or (0,) * x.ndim
    wanted = zip(sizes(shape) or x.dims, x.dims, starts, strict=True)
    lengths = tuple(whole - start if length == -1 else length for length, whole, start in wanted)
    return ops.slice(x, starts=starts, sizes=lengths, steps=(1,) * x.ndim)


def _replace_picked(whole: Tensor, update: Tensor, picks: list[tuple[int, Tensor]]) -> Tensor:
    """`update` lacks the picked axes, which are listed last to first."""
    if not picks:
        return update
    (axis, index), *others = picks
    part = _replace_picked(ops.gather(whole, index, axis=axis), update, others) if others else update
    return ops.scatter(whole, index, part, axis=axis, add=False)


@operator("set_value_with_tensor", optional="minus_one_is_open")
def assigned(
    x: Tensor,
    value: Tensor,
    starts: Any,
    ends: Any,
    steps: Any,
    *,
    axes: Dims = (),
    decrease_axes: Dims = (),
    none_axes: Dims = (),
    minus_one_is_open: bool = False,
) -> Tensor:
    region = _Region.of(x, axes, starts, ends, steps, decrease_axes, minus_one_is_open)
    seen = list(region.sizes)  # the region as the indexing expression showed it
    for axis in none_axes:
        seen.insert(axis, None)
    kept = iter([axis not in region.dropped for axis in range(x.ndim)])
    seen = [1 if size is None else size for size in seen if size is None or next(kept)]
    value = ops.cast(value, x.dtype)
    if value.ndim > len(seen):
        value = ops.reshape(value, value.dims[value.ndim - len(seen) :])
    unpicked = [size for axis, size in enumerate(region.sizes) if axis not in region.picks]
    update = ops.reshape(ops.broadcast_to(value, seen), unpicked)
    view = region.view(x)
    update = _replace_picked(view, update, sorted(region.picks.items(), reverse=True))
    return update if view is x else ops.update_slice(x, update, starts=region.starts, steps=region.steps)


@operator(
    "set_value",
    "set_value(Input, StartsTensorList*|starts, EndsTensorList*|ends, StepsTensorList*|steps, tensor=ValueTensor)",
    harmless="dtype",
    optional=f"tensor minus_one_is_open {TYPED_VALUES}",
    required="axes",
)
def set_value(
    x: Tensor,
    starts: Any = (),
    ends: Any = (),
    steps: Any = (),
    *,
    tensor: Tensor | None = None,
    axes: Dims = (),
    decrease_axes: Dims = (),
    none_axes: Dims = (),
    shape: Dims = (),
    values: Any = (),
    fp32_values: Any = (),
    fp64_values: Any = (),
    int32_values: Any = (),
    int64_values: Any = (),
    bool_values: Any = (),
    minus_one_is_open: bool = False,
) -> Tensor:
    if tensor is None:
        tensor = literal(x.dtype, shape, values, fp32_values, fp64_values, int32_values, int64_values, bool_values)
    return assigned(
        x,
        tensor,
        starts,
        ends,
        steps,
        axes=axes,
        decrease_axes=decrease_axes,
        none_axes=none_axes,
        minus_one_is_open=minus_one_is_open,
    )
