"""Descriptions of arrays that exist only while a plan runs."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from oarlock.backends.cpu.codegen.values import Type, type_of
from oarlock.core.dims import Dims
from oarlock.core.strides import axis_order, broadcast_strides, dense_strides, reshaped_strides
from oarlock.core.symbolic.integers import Integer, hint, same, varies


class MemoryBlock:
    """A piece of memory: an input's, a constant's, or one that the plan must find."""

    __slots__ = ("__weakref__", "array", "condition", "first", "last", "nbytes", "offset", "recipe", "replaces", "slot")

    def __init__(
        self, nbytes: Integer = 0, slot: int | None = None, array: np.ndarray | None = None, condition: Integer = 1
    ) -> None:
        self.nbytes, self.condition = nbytes, condition  # it takes no room in a call that fails the condition
        self.array = array  # a constant's content
        self.recipe: Any = None  # for a constant that is made from others when it is first needed
        self.slot, self.offset = slot, 0  # which of a call's arrays holds the block, and where
        self.first = self.last = -1  # the steps that use it
        self.replaces: tuple[MemoryBlock, ...] = ()  # blocks that its first step may overwrite element for element

    @property
    def is_constant(self) -> bool:
        return self.array is not None or self.recipe is not None

    def content(self) -> np.ndarray:
        """Of a constant."""
        return self.recipe.content(self) if self.array is None else self.array  # type: ignore[no-any-return]


# Memory that does not exist: in the elementwise kernels, each element reads as its own index.
_POSITIONS = MemoryBlock(slot=-1)


class Buffer(NamedTuple):
    """A strided view of a block. Strides count elements and may be zero or negative; the offset counts bytes."""

    block: MemoryBlock
    dims: Dims
    strides: Dims
    dtype: np.dtype
    offset: Integer = 0

    @property
    def ndim(self) -> int:
        return len(self.dims)

    @property
    def size(self) -> Integer:
        return prod(self.dims)

    @property
    def nbytes(self) -> Integer:
        """About the bytes of its distinct elements."""
        return prod([dim for dim, stride in zip(self.dims, self.strides) if hint(stride)]) * self.dtype.itemsize

    @property
    def element(self) -> Type:
        element = type_of(self.dtype)
        if element is None:
            raise TypeError(f"generated code cannot compute with {self.dtype}")
        return element

    @property
    def is_constant(self) -> bool:
        return self.block.is_constant

    @property
    def is_virtual(self) -> bool:
        return self.block is _POSITIONS

    @property
    def order(self) -> Dims:
        """The axes from outermost to innermost in memory."""
        return axis_order(self.dims, self.strides)

    def is_dense(self, order: Sequence[int] | None = None) -> bool:
        """Whether the elements fill their memory with the axes in `order`, by default that of C."""
        expected = 1
        for axis in reversed(range(self.ndim) if order is None else order):
            if self.dims[axis] != 1 and self.strides[axis] != expected:
                return 0 in self.dims
            expected *= self.dims[axis]
        return True

    def matches(self, other: Buffer) -> bool:
        """Whether each element has the same index, counted from the first, in both. False is safe."""
        if not same(self.dims, other.dims):
            return False
        pairs = zip(self.dims, self.strides, other.strides)
        return all(same(mine, theirs) or same(dim, 1) for dim, mine, theirs in pairs)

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
        return self.view(dims, broadcast_strides(self.dims, self.strides, len(dims)))

    def reshaped(self, dims: Sequence[int]) -> Buffer | None:
        """The view that a reshape in C's order gives, or None if it takes a copy."""
        strides = reshaped_strides(self.dims, self.strides, dims)
        return None if strides is None else self.view(dims, strides)

    def within(self, holder: np.ndarray) -> np.ndarray:
        """The array that this describes, when its block begins at the first element of `holder`."""
        strides = tuple([stride * self.dtype.itemsize for stride in self.strides])
        start = self.offset
        if not start and (holder.shape, holder.strides, holder.dtype) == (self.dims, strides, self.dtype):
            return holder
        if 0 in self.dims:
            return np.empty(self.dims, self.dtype)
        if holder.flags.c_contiguous:
            return np.ndarray(self.dims, self.dtype, holder.reshape(-1).view(np.uint8), start, strides)
        return np.asarray(_Window(holder, start, self.dims, strides, self.dtype.itemsize)).view(self.dtype)


class _Window:
    """Shows NumPy a strided view of an array's memory, and keeps the array alive."""

    def __init__(self, holder: np.ndarray, start: int, dims: Dims, strides: Dims, itemsize: int) -> None:
        self.holder = holder
        data = (holder.ctypes.data + start, not holder.flags.writeable)
        self.__array_interface__ = {"version": 3, "data": data, "shape": dims, "strides": strides}
        self.__array_interface__["typestr"] = f"|V{itemsize}"


def describe(array: np.ndarray, block: MemoryBlock) -> Buffer:
    """The buffer for an array whose strides are whole elements and whose first element starts `block`."""
    itemsize = array.itemsize
    return Buffer(block, array.shape, tuple([stride // itemsize for stride in array.strides]), array.dtype)


def pixel_pitch(image: Buffer) -> int:
    """The elements from pixel to pixel, if the image is channels-last or some channels of one that is. Otherwise 0."""
    channels = image.dims[1]
    if varies(channels) or (channels != 1 and image.strides[1] != 1):
        return 0
    pitch, pixels = None, 1
    for axis in reversed([0, *range(2, image.ndim)]):
        if image.dims[axis] != 1:
            pitch = image.strides[axis] if pitch is None else pitch
            if varies(pitch) or pitch < channels or not same(image.strides[axis], pitch * pixels):
                return 0
            pixels *= image.dims[axis]
    return int(channels if pitch is None else pitch)


def positions(dims: Dims) -> Buffer:
    """The row-major index of each element, as a uint32 that takes no memory."""
    return Buffer(_POSITIONS, dims, dense_strides(dims), np.dtype(np.uint32))


def memory_order(dims: Dims, buffers: Sequence[Buffer]) -> Dims:
    """The order of axes for a result computed from `buffers`, which all have `dims`: that of the fullest one.

    Among equals channels-last wins, since convolutions are sure to want it again, and then the first.
    """
    long = [axis for axis, dim in enumerate(dims) if dim != 1]

    def rank(buffer: Buffer) -> tuple[bool, int, bool]:
        repeats = [buffer.strides[axis] for axis in long].count(0)
        return buffer.is_virtual, repeats, len(dims) < 4 or dims[1] == 1 or buffer.strides[1] != 1

    return axis_order(dims, min(buffers, key=rank).strides) if buffers else tuple(range(len(dims)))
