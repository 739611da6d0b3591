"""Changing shapes: views, joining, splitting and repeating."""

from __future__ import annotations

import builtins
import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core.dims import Dims
from oarlock.core.memo import memoized
from oarlock.core.spec import broadcast_dims, replaced
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import arranging, arrays, indexing, parts
from paddle._arguments import ArgumentError, AxisError, aliases, checked_axes, checked_axis, checked_tensor
from paddle.tensor._publish import api, method, publish, wrapped
from paddle.tensor.creation import as_operand, as_shape


def listed_axes(function: str, axes: Any, ndim: int) -> list[int]:
    """One axis or several, counted from the front; an empty list stays empty."""
    return [checked_axis(function, axis, ndim) for axis in as_shape(axes)]


@api(spread="shape", memo=True)
def reshape(x: Tensor, shape: Any) -> Tensor:
    """The elements in another shape, as a view where possible. -1 takes what is left, and 0 keeps that axis's size.

    Args:
        x: Any tensor.
        shape: Sizes whose product is the number of elements.

    Returns:
        The same elements, in row-major order.

    >>> paddle.arange(6).reshape([-1, 3]).tolist()
    [[0, 1, 2], [3, 4, 5]]
    """
    dims = as_shape(
        [int(size) if size.__class__ is float else size for size in shape] if shape.__class__ is list else shape
    )
    if 0 in dims and (0 not in x.dims or -1 in dims):
        if 0 in dims[x.ndim :] and 0 not in x.dims:
            raise ValueError(f"reshape: a 0 in {list(dims)} has no axis of {x.spec} to copy")
        dims = tuple([x.dims[at] if size == 0 and at < x.ndim else size for at, size in enumerate(dims)])
        if 0 in dims and dims.count(-1) == 1:  # the axes that are not empty settle it
            rest = math.prod(size for size in dims if size not in (0, -1))
            dims = replaced(dims, dims.index(-1), math.prod(size for size in x.dims if size != 0) // rest)
    return ops.reshape(x, dims)


@api(memo=True)
def flatten(x: Tensor, start_axis: int = 0, stop_axis: int = -1) -> Tensor:
    """Merges the axes from `start_axis` to `stop_axis`, both included.

    Args:
        x: Any tensor.
        start_axis, stop_axis: The first and the last axis to merge.

    Returns:
        A view where possible.

    >>> paddle.ones([2, 3, 4]).flatten(1).shape
    paddle.Size([2, 12])
    """
    start, stop = checked_axis("flatten", start_axis, x.ndim), checked_axis("flatten", stop_axis, x.ndim) + 1
    if start >= stop:
        raise ValueError(f"flatten: start_axis {start_axis} comes after stop_axis {stop_axis}")
    return ops.reshape(x, (*x.dims[:start], math.prod(x.dims[start:stop]), *x.dims[stop:]))


@api()
def ravel(input: Tensor) -> Tensor:
    """The elements along one axis."""
    return arranging.flat(input)


@api()
def unflatten(x: Tensor, axis: int, shape: Any) -> Tensor:
    """Splits one axis into `shape`."""
    axis, sizes = checked_axis("unflatten", axis, x.ndim), as_shape(shape)
    if 0 in x.dims and sym.all_known(*sizes) and (rest := math.prod(size for size in sizes if size != -1)):
        sizes = tuple([x.dims[axis] // rest if size == -1 else size for size in sizes])  # the total can't tell it
    return ops.reshape(x, replaced(x.dims, axis, *sizes))


@api(memo=True)
def squeeze(x: Tensor, axis: Any = None) -> Tensor:
    """Drops the axes of size one among `axis`, or among all.

    In a graph, an axis that `axis` names and whose size is not known yet is dropped, and must then be of size one.

    Args:
        x: Any tensor.
        axis: An axis or a list. Those of another size stay.

    Returns:
        A view.

    >>> paddle.ones([1, 3, 1]).squeeze(0).shape
    paddle.Size([3, 1])
    """
    named = () if axis is None else listed_axes("squeeze", axis, x.ndim)
    ones = {at for at, size in enumerate(x.dims) if size == 1 or (named and not sym.all_known(size))}
    return ops.reshape(x, [size for at, size in enumerate(x.dims) if at not in ones.intersection(named or ones)])


@api(memo=True)
def unsqueeze(x: Tensor, axis: Any) -> Tensor:
    """Inserts axes of size one, each in turn.

    Args:
        x: Any tensor.
        axis: A place in the result, or a list of them.

    Returns:
        A view.

    >>> paddle.ones([3]).unsqueeze([0, -1]).shape
    paddle.Size([1, 3, 1])
    """
    dims = list(x.dims)
    for each in as_shape(axis):
        dims.insert(checked_axis("unsqueeze", each, len(dims) + 1), 1)
    return ops.reshape(x, dims)


def _swapped(x: Tensor, first: int, second: int) -> Tensor:
    order = list(range(x.ndim))
    first, second = listed_axes("transpose", (first, second), x.ndim)
    if order:
        order[first], order[second] = second, first
    return ops.transpose(x, order)


def _transpose(x: Tensor, perm: Any = None, *, dim0: int | None = None, dim1: int | None = None) -> Tensor:
    if dim1 is not None:
        return _swapped(x, perm if dim0 is None else dim0, dim1)
    if perm is None:
        raise TypeError("transpose needs the new order of the axes")
    return ops.transpose(x, listed_axes("transpose", perm, x.ndim))


_transpose.__name__ = "transpose"
_reordered = wrapped(_transpose, spread="perm")


@aliases(axis0="dim0", axis1="dim1")
def transpose(*args: Any, **kwargs: Any) -> Tensor:
    """A view with the axes in the order `perm`; or, given two bare axes, with those two swapped."""
    if len(args) == 3 and isinstance(args[1], int | np.integer) and isinstance(args[2], int | np.integer):
        return _reordered(args[0], dim0=args[1], dim1=args[2], **kwargs)
    return _reordered(*args, **kwargs)


transpose.__wrapped__ = _reordered  # type: ignore[attr-defined]
transpose = publish(memoized(transpose), "transpose", "swapaxes", "swapdims")


@api(spread="dims", memo=True)
def permute(input: Tensor, dims: Any) -> Tensor:
    """A view with the axes in the order `dims`."""
    return _transpose(input, dims)


@api(memo=True)
def t(input: Tensor) -> Tensor:
    """The transpose of a matrix. A vector or a scalar stays as it is."""
    if input.ndim > 2:
        raise ValueError(f"t takes at most two axes, not {input.spec}; use transpose")
    return input.T


@api()
def matrix_transpose(x: Tensor) -> Tensor:
    """A view with the last two axes swapped."""
    return _swapped(x, -2, -1)


@api()
def moveaxis(x: Tensor, source: Any, destination: Any) -> Tensor:
    """A view with some axes moved to new places, and the others in their old order."""
    sources, places = listed_axes("moveaxis", source, x.ndim), listed_axes("moveaxis", destination, x.ndim)
    if not len(sources) == len(places) == len(set(sources)) == len(set(places)):
        raise ArgumentError(f"moveaxis: {source} and {destination} must name as many axes, each once")
    order = [axis for axis in range(x.ndim) if axis not in sources]
    for place, axis in sorted(zip(places, sources)):
        order.insert(place, axis)
    return ops.transpose(x, order)


@api("broadcast_to", spread="shape", memo=True)
def expand(x: Tensor, shape: Any) -> Tensor:
    """A copy with axes of size one repeated to fill `shape`, in which -1 keeps a size.

    Args:
        x: Any tensor.
        shape: It may add axes in front.

    >>> paddle.to_tensor([1, 2]).expand([2, -1]).tolist()
    [[1, 2], [1, 2]]
    """
    dims = as_shape(shape)
    extra = len(dims) - x.ndim
    kept = [x.dims[at - extra] if at >= extra >= 0 and size == -1 else size for at, size in enumerate(dims)]
    return arranging.expand(x, kept)


@api()
def expand_as(x: Tensor, y: Tensor) -> Tensor:
    """A copy broadcast to the shape of `y`."""
    return arranging.expand(x, y.dims)


def tensors_in(function: str, xs: Any) -> Sequence[Tensor]:
    if not isinstance(xs, list | tuple) or not xs:
        raise ArgumentError(f"{function} takes a list or a tuple of one or more tensors")
    return [checked_tensor(function, x, "each element") for x in xs]


@api()
def broadcast_tensors(input: Any) -> list[Tensor]:
    """Copies of the tensors, all broadcast to one shape."""
    dims = broadcast_dims(*[x.dims for x in tensors_in("broadcast_tensors", input)])
    return [arranging.expand(x, dims) for x in input]


@api(spread="repeat_times", memo=True)
def tile(x: Tensor, repeat_times: Any) -> Tensor:
    """Whole copies of `x` side by side, so many along each axis.

    Args:
        x: Any tensor.
        repeat_times: A count for each of the last axes. More counts add axes in front.

    >>> paddle.to_tensor([1, 2]).tile([2]).tolist()
    [1, 2, 1, 2]
    """
    return arranging.tile(x, as_shape(repeat_times))


def repeat(x: Tensor, repeats: Any) -> Tensor:
    """Whole copies of this tensor side by side, so many along each axis."""
    return tile(x, repeats)


method(wrapped(repeat, spread="repeats"))


@api(memo=True)
def repeat_interleave(x: Tensor, repeats: Any, axis: int | None = None, *, output_size: int | None = None) -> Tensor:
    """Each slice along `axis`, or each element, several times in a row."""
    x = arranging.flat(x) if axis is None or x.ndim == 0 else x
    axis = checked_axis("repeat_interleave", axis or 0, x.ndim)
    out = arranging.repeat_interleave(x, repeats if isinstance(repeats, Tensor) else ops.as_dim(repeats), axis)
    if output_size not in (None, -1) and sym.differ(out.dims[axis], output_size):
        raise ValueError(f"repeat_interleave: the result has {out.dims[axis]} slices, not output_size {output_size}")
    return out


@api("reverse")
def flip(x: Tensor, axis: Any) -> Tensor:
    """A copy with the order along some axes reversed.

    Args:
        x: Any tensor.
        axis: An axis or a list.

    >>> paddle.arange(3).flip(0).tolist()
    [2, 1, 0]
    """
    return arranging.flip(x, listed_axes("flip", axis, x.ndim))


@api()
def roll(x: Tensor, shifts: Any, axis: Any = None) -> Tensor:
    """Moves elements along axes, or in flat order. Those that fall off one end come back at the other.

    Args:
        x: Any tensor.
        shifts: Places towards the end, one count for each axis.
        axis: An axis or a list.

    >>> paddle.arange(4).roll(1).tolist()
    [3, 0, 1, 2]
    """
    shifts = as_shape(shifts)
    axes = [] if axis is None else listed_axes("roll", axis, x.ndim)
    if len(shifts) != (len(axes) or 1):
        raise ValueError(f"roll: {len(shifts)} shifts do not fit the axes {axis}")
    if axes and x.ndim:
        return arranging.roll(x, shifts, axes)
    return ops.reshape(arranging.roll(arranging.flat(x), shifts[:1], [0]), x.dims)


@api()
def rot90(x: Tensor, k: int = 1, axes: Sequence[int] = [0, 1]) -> Tensor:
    """Turns the plane of two axes by `k` quarters, from the first axis towards the second."""
    if len(axes) != 2 or x.ndim < 2:
        raise ValueError(f"rot90 needs two axes, not {list(axes)} of {x.spec}")
    first, second = checked_axes("rot90", axes, x.ndim)
    flipped = [[], [first], [first, second], [second]][k % 4]
    return arranging.flip(_swapped(x, first, second) if k % 2 else x, flipped)


def _joinable(function: str, xs: Any) -> Sequence[Tensor]:
    """Floats of several widths, as mixed precision leaves them, are joined in the widest."""
    xs = tensors_in(function, xs)
    kinds = {x.dtype for x in xs}
    if len(kinds) == 2 and (wide := [kind for kind in kinds if not kind.is_narrow]) and len(wide) == 1:
        return [ops.cast(x, wide[0]) for x in xs] if wide[0].is_float else xs
    return xs


@api("cat", "concatenate", out=True)
def concat(x: Any, axis: Any = 0) -> Tensor:
    """Joins tensors along an axis that they have.

    Args:
        x: Tensors of one type, whose sizes agree but for that axis.
        axis: The axis that grows.

    >>> paddle.concat([paddle.ones([2, 1]), paddle.ones([2, 3])], axis=1).shape
    paddle.Size([2, 4])
    """
    if isinstance(x, (list, tuple)) and len(x) == 2 and axis.__class__ is int:
        first, second = x
        if isinstance(first, Tensor) and isinstance(second, Tensor) and first.spec[1] is second.spec[1]:
            return ops.extended(first, second, checked_axis("concat", axis, len(first.spec[0])))
    if state.recorder is not None and arrays.has_rows(x):
        return arrays.joined(x, checked_axis("concat", axis, arrays.rank(x)))
    xs = _joinable("concat", x)
    return ops.concat(xs, checked_axis("concat", axis, xs[0].ndim))


@api(out=True)
def stack(x: Any, axis: int = 0) -> Tensor:
    """Joins tensors of one shape along a new axis.

    Args:
        x: The tensors.
        axis: Where the new axis stands in the result.

    >>> paddle.stack([paddle.ones([3]), paddle.zeros([3])], axis=1).shape
    paddle.Size([3, 2])
    """
    if state.recorder is not None and arrays.has_rows(x):
        return ops.copy(ops.move_axis(arrays.stacked(x), 0, checked_axis("stack", axis, arrays.rank(x) + 1)))
    xs = _joinable("stack", x)
    return ops.stack(xs, checked_axis("stack", axis, xs[0].ndim + 1))


def _with_rank(x: Any, rank: int) -> Tensor:
    x = as_operand(x)
    if x.ndim >= rank:
        return x
    return ops.reshape(x, (*(1, 1, *x.dims)[-2:], 1) if rank == 3 else (1, 1, *x.dims)[-rank:])


def _at_least(rank: int) -> None:
    def call(*inputs: Any) -> Any:
        found = [_with_rank(x, rank) for x in inputs]
        return found[0] if len(found) == 1 else found

    call.__name__, call.__doc__ = f"atleast_{rank}d", f"Each input with at least {rank} axes."
    api()(call)


for _rank in (1, 2, 3):
    _at_least(_rank)


@api(method=False)
def hstack(x: Any) -> Tensor:
    """Joins vectors end to end, and other tensors along their second axis."""
    xs = [_with_rank(each, 1) for each in tensors_in("hstack", x)]
    return concat(xs, 0 if xs[0].ndim == 1 else 1)


@api("row_stack", method=False)
def vstack(x: Any) -> Tensor:
    """Joins tensors along their first axis. A vector is a row."""
    return concat([_with_rank(each, 2) for each in tensors_in("vstack", x)], 0)


@api(method=False)
def dstack(x: Any) -> Tensor:
    """Joins tensors along their third axis."""
    return concat([_with_rank(each, 3) for each in tensors_in("dstack", x)], 2)


@api(method=False)
def column_stack(x: Any) -> Tensor:
    """Joins tensors along their second axis. A vector is a column."""
    xs = tensors_in("column_stack", x)
    return concat([each if each.ndim > 1 else ops.reshape(each, (each.spec.size, 1)) for each in xs], 1)


def _existing_axis(function: str, axis: Any, x: Tensor) -> int:
    if x.ndim == 0:
        raise AxisError(f"{function}: a 0-d tensor has no axis")
    return checked_axis(function, axis, x.ndim)


@api(torch_keywords=False)  # PyTorch's number is the size of a piece
def split(x: Tensor, num_or_sections: Any, axis: Any = 0) -> list[Tensor]:
    """Copies of so many equal pieces along an axis, or of pieces of the given sizes, of which one may be -1.

    Args:
        x: Any tensor.
        num_or_sections: A count that divides the axis, or a list of sizes.
        axis: The axis to cut.

    Returns:
        A list of tensors.

    >>> [part.tolist() for part in paddle.split(paddle.arange(5), [2, -1])]
    [[0, 1], [2, 3, 4]]
    """
    axis = _existing_axis("split", axis, x)
    if arrays.has_rows(num_or_sections):
        return arrays.split(x, num_or_sections, axis)  # type: ignore[return-value]
    length = x.dims[axis]
    if isinstance(num_or_sections, list | tuple | np.ndarray) or getattr(num_or_sections, "ndim", 0) > 0:
        sizes: Dims = ops.as_dims(num_or_sections)
        if -1 in sizes:
            sizes = replaced(sizes, sizes.index(-1), length - sum(sizes) - 1)
    else:
        count = int(num_or_sections)
        sizes = (length // count,) * count if count > 0 else (-1,)
    if any(sym.less(size, 0) for size in sizes) or (sym.all_known(length) and sym.differ(sum(sizes), length)):
        raise ArgumentError(f"split: axis {axis} of {x.spec} cannot be cut into {num_or_sections} pieces")
    return parts.split(x, axis, sizes)


@api()
def chunk(x: Tensor, chunks: int, axis: Any = 0) -> list[Tensor]:
    """So many equal pieces along an axis.

    Args:
        x: Any tensor.
        chunks: A count that divides the axis.
        axis: The axis to cut.

    Returns:
        A list of tensors.

    >>> [part.tolist() for part in paddle.arange(4).chunk(2)]
    [[0, 1], [2, 3]]
    """
    return split(x, chunks, axis)


@method
@wrapped
def split_with_sizes(x: Tensor, split_sizes: Any, dim: int = 0) -> list[Tensor]:
    """Pieces of the given sizes along an axis."""
    return split(x, list(split_sizes), dim)


@api()
def tensor_split(x: Tensor, num_or_indices: Any, axis: int = 0) -> list[Tensor]:
    """So many nearly equal pieces along an axis, or the pieces between the given indices."""
    axis = _existing_axis("tensor_split", axis, x)
    if isinstance(num_or_indices, int):
        if num_or_indices < 1:
            raise ValueError(f"tensor_split: there cannot be {num_or_indices} pieces")
        size, longer = x.dims[axis] // num_or_indices, x.dims[axis] % num_or_indices
        num_or_indices = [at * size + sym.minimum(at, longer) for at in range(1, num_or_indices)]
    bounds = itertools.pairwise([None, *ops.as_dims(num_or_indices), None])
    return [slice(x, [axis], [start], [stop]) for start, stop in bounds]


@api()
def hsplit(x: Tensor, num_or_indices: Any) -> list[Tensor]:
    """`tensor_split` along the second axis, or the only one."""
    return tensor_split(x, num_or_indices, 1 if x.ndim > 1 else 0)


@api()
def vsplit(x: Tensor, num_or_indices: Any) -> list[Tensor]:
    """`tensor_split` along the first of two or more axes."""
    if x.ndim < 2:
        raise ValueError(f"vsplit needs two axes, not {x.spec}")
    return tensor_split(x, num_or_indices, 0)


@api()
def dsplit(x: Tensor, num_or_indices: Any) -> list[Tensor]:
    """`tensor_split` along the third axis."""
    return tensor_split(x, num_or_indices, 2)


@api()
def unbind(input: Tensor, axis: int = 0) -> list[Tensor]:
    """A view of each slice along an axis.

    Args:
        input: Any tensor.
        axis: The axis that the slices lack.

    Returns:
        A list of tensors.

    >>> [row.tolist() for row in paddle.unbind(paddle.to_tensor([[1, 2], [3, 4]]))]
    [[1, 2], [3, 4]]
    """
    axis = _existing_axis("unbind", axis, input)
    return parts.unbind(input, axis)


@api()
def unstack(x: Tensor, axis: int = 0, num: int | None = None) -> list[Tensor]:
    """A copy of each slice along an axis, of which there are `num`."""
    axis = _existing_axis("unstack", axis, x)
    if num is not None and sym.differ(num, x.dims[axis]):
        raise ValueError(f"unstack: axis {axis} of {x.spec} does not have {num} slices")
    return parts.unstack(x, axis, x.dims[axis] if num is None else num)


def region(function: str, x: Tensor, axes: Any, *bounds: Any) -> tuple[builtins.slice, ...]:
    """The subscript for starts, ends and perhaps strides along some axes."""
    axes = listed_axes(function, axes, x.ndim)
    columns = [ops.as_dims(each) if isinstance(each, Tensor) else each for each in bounds]
    if any(len(column) != len(axes) for column in columns):
        raise ValueError(f"{function}: each of the axes {axes} needs one start and one end")
    parts = {axis: builtins.slice(*row) for axis, *row in zip(axes, *columns)}
    return tuple([parts.get(axis, builtins.slice(None)) for axis in range(x.ndim)])


@api()
def slice(input: Tensor, axes: Any, starts: Any, ends: Any) -> Tensor:
    """A view from `starts` up to `ends` along some axes."""
    return input[region("slice", input, axes, starts, ends)]


@api()
def strided_slice(x: Tensor, axes: Any, starts: Any, ends: Any, strides: Any) -> Tensor:
    """A view from `starts` up to `ends` along some axes, in steps of `strides`."""
    return x[region("strided_slice", x, axes, starts, ends, strides)]


@api()
def narrow(input: Tensor, dim: int, start: Any, length: Any) -> Tensor:
    """A view of `length` slices along an axis."""
    axis, start, length = _existing_axis("narrow", dim, input), ops.as_dim(start), ops.as_dim(length)
    start = sym.if_negative(start, start + input.dims[axis], start)
    if sym.less(start, 0) or sym.less(length, 0) or sym.less(input.dims[axis], start + length):
        raise indexing.BadIndexError(f"narrow: {length} slices from {start} do not fit axis {axis} of {input.spec}")
    return ops.narrow(input, axis, start, length)


@api(method=False)
def crop(x: Tensor, shape: Any = None, offsets: Any = None) -> Tensor:
    """A copy of the block of `shape` that starts at `offsets`. A size of -1 reaches to the end."""
    starts = (0,) * x.ndim if offsets is None else as_shape(offsets)
    sizes = (-1,) * x.ndim if shape is None else as_shape(shape)
    sizes = tuple([end - at if size == -1 else size for size, at, end in zip(sizes, starts, x.dims, strict=True)])
    return ops.copy(ops.slice(x, starts=starts, sizes=sizes, steps=(1,) * x.ndim))
