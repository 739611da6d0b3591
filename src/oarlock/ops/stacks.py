"""Tensor arrays. In the IR an array is an ordinary tensor: a stack with one row for each element, padded with zeros.

While a graph runs, a stack that grows is a `LazyStack`, which is joined only when a step needs all of it. So a loop
that appends and reads rows costs the same in each round, and each row's gradient goes its own way on the tape. A
primitive's `on_stacks` rule is what the runner calls in its place: it may take and give such objects.
"""

from __future__ import annotations

import bisect
import functools
from collections.abc import Sequence
from typing import Any

from oarlock import ops
from oarlock.core import dims
from oarlock.core.dims import Dims
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, replaced, require, same_dtype
from oarlock.core.tensor import Tensor
from oarlock.ops.gathering import IndexOutOfRangeError


class LazyStack:
    """The first `count` of `pieces`, one after another. Longer stacks that grew from this one share the lists."""

    def __init__(self, pieces: list[Tensor], ends: list[int], spec: Spec, tracked: bool) -> None:
        self.pieces, self.ends, self.count = pieces, ends, len(pieces)
        self.spec, self.dims, self.tracked = spec, spec.dims, tracked

    @staticmethod
    def of(stack: Tensor | LazyStack) -> LazyStack:
        if isinstance(stack, LazyStack):
            return stack
        count = int(stack.dims[0] > 0)
        return LazyStack([stack][:count], [stack.dims[0]][:count], stack.spec, stack.tracked)

    def extended(self, other: LazyStack) -> LazyStack:
        is_longest = self.count == len(self.pieces)
        pieces, ends = (self.pieces, self.ends) if is_longest else (self.pieces[: self.count], self.ends[: self.count])
        pieces += other.pieces[: other.count]
        ends += [self.dims[0] + end for end in other.ends[: other.count]]
        return LazyStack(pieces, ends, _appended(self.spec, other.spec), self.tracked or other.tracked)

    def detached(self) -> LazyStack:
        if not self.tracked:
            return self
        return LazyStack(
            [piece.alias() for piece in self.pieces[: self.count]], self.ends[: self.count], self.spec, False
        )

    def row(self, at: int) -> Tensor:
        number = bisect.bisect_right(self.ends, at, hi=self.count)
        piece = self.pieces[number]
        if piece.dims[0] > 1:
            piece = ops.narrow(piece, 0, at - self.ends[number] + piece.dims[0], 1)
        return ops.copy(ops.squeeze(padded(piece, self.dims), 0))

    def joined(self) -> Tensor:
        if not self.count:
            return ops.full(self.dims, 0, self.spec.dtype)
        return ops.concat([padded(piece, self.dims) for piece in self.pieces[: self.count]], 0)


def realised(value: Any) -> Any:
    return value.joined() if isinstance(value, LazyStack) else value


def padded(stack: Tensor, shape: Dims) -> Tensor:
    """`stack` with zeros after each row's elements, so that its rows are those of a stack of `shape`."""
    for axis in range(1, stack.ndim):
        if stack.dims[axis] != shape[axis]:
            zeros = ops.filled(replaced(stack.dims, axis, shape[axis] - stack.dims[axis]), 0, stack.dtype)
            stack = ops.concat([stack, zeros], axis)
    return stack


def _appended(*stacks: Spec) -> Spec:
    require(len({spec.ndim for spec in stacks}) == 1, "a list's tensors differ in their numbers of axes")
    lengths, *sizes = zip(*[spec.dims for spec in stacks])
    return Spec((sum(lengths), *[functools.reduce(dims.maximum, each) for each in sizes]), same_dtype(*stacks))


def _corner(x: Tensor, sizes: Dims, first_row: Any = 0) -> Tensor:
    starts = (first_row, *[0] * x.ndim)[: x.ndim]
    return ops.slice(x, starts=starts, sizes=sizes, steps=(1,) * x.ndim)


def _position(index: Tensor, size: int, negative: bool) -> int:
    at = int(index.array().item())
    if not -size * negative <= at < size:
        raise IndexOutOfRangeError(f"list: index {at} is outside the range [{-size * negative}, {size})")
    return at % size


@primitive
class append_rows:
    """The rows of several stacks, in order."""

    interpreted = True

    def infer(*stacks: Spec) -> Spec:
        return _appended(*stacks)

    def on_stacks(*stacks: Any) -> tuple[LazyStack]:
        return (functools.reduce(LazyStack.extended, map(LazyStack.of, stacks)),)

    def decompose(*stacks: Tensor) -> Tensor:
        return append_rows.on_stacks(*stacks)[0].joined()  # type: ignore[misc]

    def vjp(grad: Tensor, stacks_spec: Sequence[Spec]) -> list[Tensor]:
        lengths = [spec.dims[0] for spec in stacks_spec]
        return [_corner(grad, spec.dims, sum(lengths[:at])) for at, spec in enumerate(stacks_spec)]


def _read_rule(grad: Tensor, index: Tensor, stack_spec: Spec) -> Tensor:
    position = ops.wrap_index(index, size=stack_spec.dims[0], user="list", negative=True)
    return ops.scatter(ops.filled(stack_spec.dims, 0, grad.dtype), position, grad, axis=0, add=True)


@primitive
class read_row:
    """The row at a 0-d index, which counts from the end if it is negative."""

    interpreted = True
    vjp = (_read_rule, None)

    def infer(stack: Spec, index: Spec) -> Spec:
        return Spec(stack.dims[1:], stack.dtype)

    def on_stacks(stack: Any, index: Tensor) -> tuple[Tensor]:
        return (LazyStack.of(stack).row(_position(index, stack.dims[0], negative=True)),)

    def decompose(stack: Tensor, index: Tensor) -> Tensor:
        return read_row.on_stacks(stack, index)[0]  # type: ignore[misc]


def _overwritten_rule(grad: Tensor, index: Tensor, stack_spec: Spec) -> Tensor:
    zeros = ops.filled(grad.dims[1:], 0, grad.dtype)
    return _corner(ops.scatter(grad, index, zeros, axis=0, add=False), stack_spec.dims)


def _written_rule(grad: Tensor, index: Tensor, row_spec: Spec) -> Tensor:
    return _corner(ops.gather(grad, ops.unsqueeze(index, 0), axis=0), row_spec.dims)


@primitive
class write_row:
    """The stack with the one row of `row` at a 0-d int64 index, which may be up to `gap` past the stack's length."""

    interpreted = True
    vjp = (_overwritten_rule, None, _written_rule)

    def infer(stack: Spec, index: Spec, row: Spec, *, gap: int) -> Spec:
        return Spec((dims.unknown(), *_appended(stack, row).dims[1:]), stack.dtype)

    def on_stacks(stack: Any, index: Tensor, row: Tensor, *, gap: int) -> tuple[Any]:
        skipped = _position(index, stack.dims[0] + 1 + gap, negative=False) - stack.dims[0]
        if skipped >= 0:
            zeros = [ops.filled((skipped, *row.dims[1:]), 0, row.dtype)] if skipped else []
            return append_rows.on_stacks(stack, *zeros, row)  # type: ignore[misc]
        shape = _appended(stack.spec, row.spec).dims
        return (
            ops.scatter(padded(realised(stack), shape), index, ops.squeeze(padded(row, shape), 0), axis=0, add=False),
        )

    def decompose(stack: Tensor, index: Tensor, row: Tensor, *, gap: int) -> Tensor:
        return realised(write_row.on_stacks(stack, index, row, gap=gap)[0])  # type: ignore[misc]
