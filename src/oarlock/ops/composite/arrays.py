"""Lists of tensors whose length depends on data.

Such a list stays the user's own object. One `Rows` in it stands for the elements that a region has added, so
`append`, `extend` and `+` work as they are.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from oarlock import ops
from oarlock.core import dims, dtypes
from oarlock.core.dims import Dim, Dims
from oarlock.core.spec import replaced, require
from oarlock.core.tensor import Tensor
from oarlock.ops import numbers
from oarlock.ops.operators import promoted
from oarlock.ops.scans import cumsum
from oarlock.ops.stacks import append_rows, padded, read_row, write_row


class Rows:
    """Any number of tensors of one rank and type, as a stack.

    They may differ in size along the `ragged` axes. The stack is then padded, and `shapes` has each one's sizes.
    A stack `of_numbers` holds Python's numbers, in their own precision.
    """

    def __init__(
        self, stacked: Tensor, shapes: Tensor | None = None, ragged: Sequence[int] = (), of_numbers: bool = False
    ) -> None:
        self.stacked, self.shapes, self.ragged = stacked, shapes, tuple(ragged)
        self.of_numbers = of_numbers

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        refuse_use()

    @property
    def element_dims(self) -> Dims:
        """None stands for a size that differs between the elements."""
        return tuple([None if axis in self.ragged else size for axis, size in enumerate(self.stacked.dims[1:])])

    @property
    def element_type(self) -> dtypes.DType:
        """As the API sees it, to which a Python float is a float32."""
        return dtypes.float32 if self.of_numbers and self.stacked.dtype.is_float else self.stacked.dtype

    def all_shapes(self) -> Tensor:
        if self.shapes is not None:
            return self.shapes
        count, *sizes = self.stacked.dims
        return ops.broadcast_to(ops.unsqueeze(ops.sizes(sizes), 0), (count, len(sizes)))

    def sliced(self, index: slice) -> Rows:
        return Rows(
            self.stacked[index], None if self.shapes is None else self.shapes[index], self.ragged, self.of_numbers
        )

    def element(self, index: Any) -> Tensor:
        index = _as_index(index)
        x = read_row(self.stacked, index)
        if self.of_numbers:
            return numbers.number(x)
        return x if self.shapes is None else ops.copy(_cut(x, read_row(self.shapes, index), self.ragged, 0))

    def with_element(self, index: Any, x: Any, gap: int = 0) -> Rows:
        """`index` may be the length, which appends, or up to `gap` more, which first appends zeros."""
        index, (own, row) = _as_index(index), _of_one_type([self, _as_rows(x)])
        ragged = _ragged_axes([own, row])
        shapes = write_row(own.all_shapes(), index, row.all_shapes(), gap=gap) if ragged else None
        return Rows(write_row(own.stacked, index, row.stacked, gap=gap), shapes, ragged, own.of_numbers)

    def trimmed(self, axes: Sequence[int]) -> Tensor:
        """The stack without its padding on `axes`, on which the running graph checks that the elements agree."""
        if self.shapes is None or not axes:
            return ops.cast(self.stacked, self.element_type)
        largest = ops.reduce_max(ops.concat([self.shapes, ops.full((1, self.shapes.dims[1]), 0, dtypes.int64)], 0), 0)
        checked = ops.sizes([int(axis in axes) for axis in range(self.shapes.dims[1])])
        gap = ops.reduce_sum((largest - self.shapes) * checked)
        zero = ops.wrap_index(gap, size=1, user="a list's tensors differ in shape, and can't be joined", negative=False)
        return _cut(self.stacked, ops.gather(ops.unsqueeze(largest, 0), zero, axis=0), axes, 1)


def refuse_use(*_: Any, **__: Any) -> NoReturn:
    raise TypeError("this use of a list whose length depends on a tensor is not supported; paddle.stack it first")


def _as_index(index: Any) -> Tensor:
    index = numbers.exact(index)
    if not index.dtype.is_integer:
        raise TypeError(f"a list's index must be an integer, not a {index.spec} tensor")
    return ops.reshape(index, ())


def _cut(x: Tensor, shape: Tensor, axes: Sequence[int], offset: int) -> Tensor:
    for axis in axes:
        x = ops.narrow(x, axis + offset, 0, ops.as_dim(ops.narrow(shape, 0, axis, 1)))
    return x


def _as_rows(part: Any) -> Rows:
    if isinstance(part, Rows):
        return part
    if isinstance(part, Tensor) and (not isinstance(part, numbers.Number) or numbers.any_wide(part)):
        return Rows(ops.unsqueeze(part, 0))
    return Rows(ops.unsqueeze(numbers.exact(part), 0), of_numbers=True)


def _of_one_type(parts: Sequence[Rows]) -> list[Rows]:
    """Numbers take the type of the tensors that they stand among, or else of the widest of themselves."""
    of_tensors = [part.stacked.dtype for part in parts if not part.of_numbers]
    dtype = functools.reduce(promoted, of_tensors[:1] or [part.stacked.dtype for part in parts])
    if not dtype.is_inexact and any(part.of_numbers and part.stacked.dtype.is_float for part in parts):
        raise TypeError(f"a list that depends on a tensor cannot hold both floats and {dtype.label} tensors")
    return [Rows(ops.cast(x.stacked, dtype), of_numbers=not of_tensors) if x.of_numbers else x for x in parts]


def _ragged_axes(parts: Sequence[Rows]) -> list[int]:
    require(len({part.stacked.ndim for part in parts}) == 1, "a list's tensors differ in their numbers of axes")
    by_axis = zip(*[part.element_dims for part in parts])
    return [axis for axis, sizes in enumerate(by_axis) if None in sizes or len(set(sizes)) > 1]


def has_rows(thing: Any) -> bool:
    return isinstance(thing, list | tuple) and any(isinstance(part, Rows) for part in thing)


def length(parts: Sequence[Any]) -> Dim:
    return sum(part.stacked.dims[0] if isinstance(part, Rows) else 1 for part in parts)


def gathered(parts: Sequence[Any]) -> Rows:
    """All the elements of a list that is not empty."""
    each = _of_one_type([_as_rows(part) for part in parts])
    if len(each) == 1:
        return each[0]
    ragged, join = _ragged_axes(each), append_rows if has_rows(parts) else _concatenated
    shapes = join(*[part.all_shapes() for part in each]) if ragged else None
    return Rows(join(*[part.stacked for part in each]), shapes, ragged, each[0].of_numbers)


def _concatenated(*stacks: Tensor) -> Tensor:
    shape = tuple([functools.reduce(dims.maximum, sizes) for sizes in zip(*[stack.dims for stack in stacks])])
    return ops.concat([padded(stack, shape) for stack in stacks], 0)


def stacked(parts: Sequence[Any]) -> Tensor:
    """The elements along a new first axis."""
    rows = gathered(parts)
    return rows.trimmed(rows.ragged)


def reduced(parts: Sequence[Any], reduce: Callable[[Tensor, int], Tensor]) -> Tensor:
    """The sum, or another reduction, of the elements."""
    rows = gathered(parts)
    return numbers.number(reduce(rows.stacked, 0)) if rows.of_numbers else reduce(rows.trimmed(rows.ragged), 0)


def rank(parts: Sequence[Any]) -> int:
    """The number of axes of the elements of a list that has rows."""
    return next(part.stacked.ndim - 1 for part in parts if isinstance(part, Rows))


def joined(parts: Sequence[Any], axis: int) -> Tensor:
    """What concatenating the elements gives."""
    rows = gathered(parts)
    x = ops.move_axis(rows.trimmed([each for each in rows.ragged if each != axis]), 0, axis)
    count, longest = x.dims[axis : axis + 2]
    x = ops.reshape(x, replaced(replaced(x.dims, axis), axis, count * longest))
    if axis not in rows.ragged:
        return ops.copy(x)
    is_filled = ops.iota(longest, dtypes.int64) < ops.narrow(rows.all_shapes(), 1, axis, 1)
    return ops.gather(x, ops.squeeze(ops.nonzero(ops.reshape(is_filled, (count * longest,))), 1), axis=axis)


def split(x: Tensor, sections: Sequence[Any], axis: int) -> list[Rows]:
    """The pieces of `x` along `axis`, whose sizes are the elements of a list that has rows."""
    sizes = ops.reshape(ops.cast(stacked(sections), dtypes.int64), (length(sections), 1))
    misfit = ops.absolute(ops.reduce_sum(sizes) - x.dims[axis]) + ops.reduce_sum(ops.absolute(sizes) - sizes)
    zero = ops.wrap_index(misfit, size=1, user="split: the sections don't add up to the axis", negative=False)
    longest = ops.as_dim(ops.reduce_max(ops.concat([sizes, ops.reshape(zero, (1, 1))], 0)))
    places = cumsum(sizes, axis=0) - sizes + ops.iota(longest, dtypes.int64)
    pieces = ops.gather(x, ops.minimum(places, ops.scalar(x.dims[axis] - 1, dtypes.int64)), axis=axis)
    shapes = ops.where(ops.iota(x.ndim, dtypes.int64) == axis, sizes, ops.sizes(x.dims))
    return [Rows(ops.move_axis(pieces, axis, 0), shapes, [axis])]
