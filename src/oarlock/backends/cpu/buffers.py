"""Descriptions of arrays that exist only while a plan runs."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from oarlock.backends.cpu.codegen.values import Type, type_of

Dims = tuple[int, ...]


class Block:
    """A piece of memory: an input's, a constant's, or one that the plan must find."""

    __slots__ = ("array", "first", "last", "nbytes", "offset", "replaces", "slot")

    def __init__(self, nbytes: int = 0, slot: int | None = None, array: np.ndarray | None = None) -> None:
        self.nbytes = nbytes
        self.array = array  # a constant's content
        self.slot, self.offset = slot, 0  # which of a call's arrays holds the block, and where
        self.first = self.last = -1  # the steps that use it
        self.replaces: tuple[Block, ...] = ()  # blocks that its first step may overwrite element for element


# Memory that does not exist: in the elementwise kernels, each element reads as its own index.
_POSITIONS = Block(slot=-1)


class Buffer(NamedTuple):
    """A strided view of a block. Strides count elements and may be zero or negative; the offset counts bytes."""

    block: Block
    dims: Dims
    strides: Dims
    dtype: np.dtype
    offset: int = 0

    @property
    def ndim(self) -> int:
        return len(self.dims)

    @property
    def size(self) -> int:
        return prod(self.dims)

    @property
    def nbytes(self) -> int:
        """The bytes of its distinct elements."""
        return prod([dim for dim, stride in zip(self.dims, self.strides) if stride]) * self.dtype.itemsize

    @property
    def element(self) -> Type:
        element = type_of(self.dtype)
        if element is None:
            raise TypeError(f"generated code cannot compute with {self.dtype}")
        return element

    @property
    def is_constant(self) -> bool:
        return self.block.array is not None

    @property
    def is_virtual(self) -> bool:
        return self.block is _POSITIONS

    @property
    def order(self) -> Dims:
        """The axes from outermost to innermost in memory."""
        return memory_order(self.dims, [self])

    def is_dense(self, order: Sequence[int] | None = None) -> bool:
        """Whether the elements fill their memory with the axes in `order`, by default that of C."""
        expected = 1
        for axis in reversed(range(self.ndim) if order is None else order):
            if self.dims[axis] != 1 and self.strides[axis] != expected:
                return 0 in self.dims
            expected *= self.dims[axis]
        return True

    def matches(self, other: Buffer) -> bool:
        """Whether each element has the same index, counted from the first, in both."""
        if self.dims != other.dims:
            return False
        pairs = zip(self.dims, self.strides, other.strides)
        return self.strides == other.strides or all(dim == 1 or mine == theirs for dim, mine, theirs in pairs)

    def view(self, dims: Sequence[int], strides: Sequence[int], start: int = 0) -> Buffer:
        """Any view of the same memory, beginning `start` elements further on."""
        return Buffer(self.block, tuple(dims), tuple(strides), self.dtype, self.offset + start * self.dtype.itemsize)

    def transposed(self, axes: Sequence[int]) -> Buffer:
        return self.view([self.dims[axis] for axis in axes], [self.strides[axis] for axis in axes])

    def sliced(self, axis: int, start: int, count: int, step: int = 1) -> Buffer:
        dims, strides = list(self.dims), list(self.strides)
        dims[axis], strides[axis] = count, strides[axis] * step
        return self.view(dims, strides, start * self.strides[axis] if count else 0)

    def broadcast(self, dims: Sequence[int]) -> Buffer:
        if dims == self.dims:
            return self
        own = [0 if dim == 1 else stride for dim, stride in zip(self.dims, self.strides)]
        return self.view(dims, [0] * (len(dims) - self.ndim) + own)

    def reshaped(self, dims: Sequence[int]) -> Buffer | None:
        """The view that a reshape in C's order gives, or None if it takes a copy."""
        if 0 in dims:
            return self.view(dims, dense_strides(dims))
        runs, run_strides = collapse(self.dims, [self.strides])
        strides, left, stride = [], 1, 1
        for dim in reversed(dims):
            if left == 1 and dim != 1:
                left, stride = runs.pop(), run_strides[0].pop()
            if left % dim:
                return None
            strides.append(stride)
            left, stride = left // dim, stride * dim
        return self.view(dims, strides[::-1])

    def within(self, holder: np.ndarray, start: int = 0) -> np.ndarray:
        """The array that this describes, when its block begins `start` bytes after the first element of `holder`."""
        strides = tuple([stride * self.dtype.itemsize for stride in self.strides])
        start += self.offset
        if not start and (holder.shape, holder.strides, holder.dtype) == (self.dims, strides, self.dtype):
            return holder
        if 0 in self.dims:
            return np.empty(self.dims, self.dtype)
        if holder.flags.c_contiguous:
            return np.ndarray(self.dims, self.dtype, holder.reshape(-1).view(np.uint8), start, strides)
        return np.asarray(_Window(holder, start, self.dims, strides, self.dtype.itemsize)).view(self.dtype)

    def array(self) -> np.ndarray:
        """The content of a constant."""
        assert self.block.array is not None
        return self.within(self.block.array)


class _Window:
    """Shows NumPy a strided view of an array's memory, and keeps the array alive."""

    def __init__(self, holder: np.ndarray, start: int, dims: Dims, strides: Dims, itemsize: int) -> None:
        self.holder = holder
        data = (holder.ctypes.data + start, not holder.flags.writeable)
        self.__array_interface__ = {"version": 3, "data": data, "shape": dims, "strides": strides}
        self.__array_interface__["typestr"] = f"|V{itemsize}"


def describe(array: np.ndarray, block: Block) -> Buffer:
    """The buffer for an array whose strides are whole elements and whose first element starts `block`."""
    itemsize = array.itemsize
    return Buffer(block, array.shape, tuple([stride // itemsize for stride in array.strides]), array.dtype)


def positions(dims: Dims) -> Buffer:
    """The row-major index of each element, as a uint32 that takes no memory."""
    return Buffer(_POSITIONS, dims, dense_strides(dims), np.dtype(np.uint32))


def dense_strides(dims: Sequence[int], order: Sequence[int] | None = None) -> Dims:
    """The strides of an array whose axes lie in `order`, outermost first."""
    strides, stride = [0] * len(dims), 1
    for axis in reversed(range(len(dims)) if order is None else order):
        strides[axis] = stride
        stride *= dims[axis] or 1
    return tuple(strides)


def channels_last(ndim: int) -> Dims:
    """The order that puts axis 1 innermost."""
    return (0, *range(2, ndim), 1)


def memory_order(dims: Dims, buffers: Sequence[Buffer]) -> Dims:
    """The order of axes for a result computed from `buffers`, which all have `dims`: that of the fullest one.

    Among equals channels-last wins, since convolutions are sure to want it again, and then the first.
    """
    long = [axis for axis, dim in enumerate(dims) if dim != 1]
    order = list(range(len(dims)))
    if len(long) > 1 and buffers:

        def rank(buffer: Buffer) -> tuple[bool, int, bool]:
            repeats = [buffer.strides[axis] for axis in long].count(0)
            return buffer.is_virtual, repeats, len(dims) < 4 or dims[1] == 1 or buffer.strides[1] != 1

        strides = (min(buffers, key=rank) if len(buffers) > 1 else buffers[0]).strides
        moving = [axis for axis in long if strides[axis]]
        for place, axis in zip(moving, sorted(moving, key=lambda axis: -abs(strides[axis]))):
            order[place] = axis
    return tuple(order)


def collapse(
    dims: Sequence[int], strides: Sequence[Sequence[int]], order: Sequence[int] | None = None
) -> tuple[list[int], list[list[int]]]:
    """The fewest loops that visit the axes in `order`: their lengths, and each operand's strides along them."""
    lengths: list[int] = []
    axes: list[int] = []
    for axis in range(len(dims)) if order is None else order:
        dim = dims[axis]
        if dim == 1:
            continue
        if axes and all(own[axes[-1]] == own[axis] * dim for own in strides):
            lengths[-1] *= dim
            axes[-1] = axis
        else:
            lengths.append(dim)
            axes.append(axis)
    return lengths, [[own[axis] for axis in axes] for own in strides]
