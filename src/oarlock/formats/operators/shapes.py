"""Operators that reshape, reorder, join and repeat."""

from __future__ import annotations

import itertools
import math
from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core.dims import Dims
from oarlock.core.spec import broadcast_dims, replaced
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import MAX_LIST, as_size, checked_axes, checked_axis, integers, items, sizes
from oarlock.formats.operators.table import operator
from oarlock.formats.program import Variable


@operator("reshape view_shape", "reshape reshape2(X, ShapeTensor*|Shape|shape)")
def reshape(x: Tensor, dims: Any) -> Tensor:
    wanted = items(dims)
    all_computed = len(wanted) > 1 and all(isinstance(item, Tensor) for item in wanted)
    dims = [as_size(item) for item in wanted]
    if x.spec.size != 0 or -1 in dims:  # a zero stands for the size at that place
        dims = [x.dims[at] if size == 0 and at < x.ndim else size for at, size in enumerate(dims)]
    if 0 in dims and -1 in dims:  # the axes that are not empty settle it
        rest = math.prod(size for size in dims if size not in (0, -1))
        dims[dims.index(-1)] = math.prod(size for size in x.dims if size != 0) // rest
    if all_computed:  # so any of them may turn out to be 0 or -1
        kept = itertools.chain(x.dims, itertools.repeat(0))
        dims = [sym.if_negative(-size * size, size, sym.minimum(old, x.spec.size)) for size, old in zip(dims, kept)]
        dims = [sym.if_negative(size, x.spec.size // sym.maximum(-math.prod(dims), 1), size) for size in dims]
    return ops.reshape(x, dims)


@operator("flatten", "flatten_contiguous_range")
def flatten(x: Tensor, *, start_axis: int = 1, stop_axis: int = 1) -> Tensor:
    start, stop = checked_axis(start_axis, x.ndim), checked_axis(stop_axis, x.ndim) + 1
    return ops.reshape(x, (*x.dims[:start], math.prod(x.dims[start:stop]), *x.dims[stop:]))


@operator("", "flatten flatten2")
def as_matrix(x: Tensor, *, axis: int = 1) -> Tensor:
    return ops.reshape(x, (math.prod(x.dims[:axis]), math.prod(x.dims[axis:])))


@operator("squeeze", "squeeze squeeze2(X, axes)")
def squeeze(x: Tensor, axis: Any = (), *, declared: Variable | None) -> Tensor:
    """An axis whose size is not 1 stays. Where the size is unknown, the rank that the file declares decides."""
    named = set(checked_axes(axis, x.ndim) or range(x.ndim)) if x.ndim else set()
    dropped = {at for at in named if x.dims[at] == 1}
    unknown = {at for at in named if not sym.all_known(x.dims[at])}
    rank = None if declared is None else len(declared.shape)
    if rank == x.ndim - len(dropped | unknown):
        dropped |= unknown
    elif unknown:
        raise sym.UnknownSizeError("which axes are of size 1 depends on the input")
    return ops.reshape(x, [length for at, length in enumerate(x.dims) if at not in dropped])


@operator("unsqueeze", "unsqueeze unsqueeze2(X, AxesTensorList*|AxesTensor|axes)")
def unsqueeze(x: Tensor, axis: Any) -> Tensor:
    dims = list(x.dims)
    for each in integers(axis):
        dims.insert(checked_axis(each, len(dims) + 1), 1)
    return ops.reshape(x, dims)


@operator("transpose", "transpose transpose2(X, perm=axis)", harmless="data_format")
def transpose(x: Tensor, *, perm: list[int]) -> Tensor:
    return ops.transpose(x, checked_axes(perm, x.ndim))


@operator("expand", "expand_v2(X, Shape|expand_shapes_tensor*|shape)", only={"out_dtype": -1})
def expand(x: Tensor, shape: Any) -> Tensor:
    wanted = sizes(shape)
    own = (*[1] * (len(wanted) - x.ndim), *x.dims)
    return ops.broadcast_to(x, [old if new == -1 else new for old, new in zip(own, wanted, strict=True)])


@operator("expand_as", "expand_as_v2(X, Y|target_tensor)")
def expand_as(x: Tensor, y: Tensor | None = None, *, target_shape: Dims = ()) -> Tensor:
    return expand(x, target_shape if y is None else y.dims)


@operator("broadcast_tensors", "broadcast_tensors(X*) Out*")
def broadcast_tensors(xs: list[Tensor]) -> list[Tensor]:
    dims = broadcast_dims(*[x.dims for x in xs])
    return [ops.broadcast_to(x, dims) for x in xs]


@operator("meshgrid", "meshgrid(X*) Out*")
def meshgrid(xs: list[Tensor]) -> list[Tensor]:
    return broadcast_tensors([ops.reshape(x, replaced((1,) * len(xs), at, x.spec.size)) for at, x in enumerate(xs)])


def _alike(xs: list[Tensor]) -> list[Tensor]:
    """Old exporters took a number to have the shape [1], and mix it freely with what is now 0-d."""
    if {x.ndim for x in xs} == {0, 1}:
        return [ops.reshape(x, (x.spec.size,)) for x in xs]
    return xs


@operator("concat", "concat(X*, AxisTensor|axis)")
def concat(xs: list[Tensor], axis: Any = 0) -> Tensor:
    xs = [x if x.ndim else ops.reshape(x, (1,)) for x in xs]
    rank = max(x.ndim for x in xs)
    return ops.concat([x for x in xs if x.ndim == rank or x.spec.size != 0], checked_axis(axis, rank))


@operator("stack", "stack(X*) Y")
def stack(xs: list[Tensor], *, axis: int = 0) -> Tensor:
    xs = _alike(xs)
    return ops.stack(xs, checked_axis(axis, xs[0].ndim + 1))


@operator("split", "split(X, SectionsTensorList*|sections, AxisTensor|axis) Out*", optional="num")
def split(x: Tensor, sections: Any = (), axis: Any = 0, *, num: int = 0) -> list[Tensor]:
    axis = checked_axis(axis, x.ndim)
    length = x.dims[axis]
    if num > MAX_LIST:
        raise ValueError(f"it has {num} results, and the limit is {MAX_LIST}")
    lengths = list(sizes(sections)) or [length // num] * num
    if -1 in lengths:
        lengths[lengths.index(-1)] = length - sum(lengths) - 1
    if sym.differ(sum(lengths), length):
        raise ValueError(f"the sections {lengths} do not add up to {length}")
    return [ops.narrow(x, axis, at, count) for at, count in zip(itertools.accumulate(lengths, initial=0), lengths)]


@operator("split_with_num")
def split_with_num(x: Tensor, axis: Any, *, num: int) -> list[Tensor]:
    return split(x, (), axis, num=num)


@operator("unbind unstack", "unbind(X) Out*", "unstack(X) Y*", optional="num")
def unbind(x: Tensor, *, axis: int = 0, num: int = 0) -> list[Tensor]:
    axis = checked_axis(axis, x.ndim)
    return [ops.squeeze(part, axis) for part in split(x, (), axis, num=num or int(x.dims[axis]))]
