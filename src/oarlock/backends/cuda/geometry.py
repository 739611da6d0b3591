"""Lays a kernel's work over blocks and threads, for operands of given shapes and strides."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from oarlock.backends.cuda.source import THREADS, Body, Walk, map_kernel, reduce_kernel
from oarlock.compiler.programs import ElementwiseProgram
from oarlock.core.arrays import DeviceArray, Ints, memory_order
from oarlock.core.strides import collapse, dense_strides

_MAX_BLOCKS = 1 << 16
_BLOCKS_THAT_FILL = 1024  # with fewer, a long reduction is cut into parts
_LEAST_PER_THREAD = 8


class Launch(NamedTuple):
    source: str
    blocks: int
    words: Ints  # those after the addresses


def visiting_order(dims: Ints, operands: Sequence[DeviceArray]) -> Ints:
    """The order in memory of the first operand that has an element of its own for each place."""
    for operand in operands:
        if operand.memory is not None and all(stride or size < 2 for size, stride in zip(dims, operand.strides)):
            return memory_order(operand)
    return tuple(range(len(dims)))


def _walk(dims: Ints, axes: Sequence[int], operands: Sequence[DeviceArray]) -> tuple[Walk, Ints]:
    """Goes over `axes`, the outermost first, merging those that every operand steps through evenly."""
    sizes, rows = collapse(dims, [operand.steps for operand in operands], axes)
    dense = list(dense_strides(sizes))
    kinds = tuple(["dense" if row == dense else "strided" if any(row) else "fixed" for row in rows])
    strides = [step for row, kind in zip(rows, kinds) if kind == "strided" for step in row]
    sizes = sizes if strides else [math.prod(sizes)]
    return Walk(len(sizes), kinds), (math.prod(sizes), *sizes, *strides)


def _traits(dims: Ints, operands: Sequence[DeviceArray]) -> tuple[tuple[bool, ...], bool]:
    """Which operands are virtual, and whether an index needs more than 32 bits."""
    reaches = [(high - low) // x.itemsize for x in operands for low, high in [x.span()]]
    return tuple([operand.memory is None for operand in operands]), max([math.prod(dims), *reaches]) >= 2**31


def map_launch(body: Body, operands: Sequence[DeviceArray], order: Ints, extra: Ints = ()) -> Launch:
    dims = operands[-1].shape
    walk, words = _walk(dims, order, operands)
    blocks = min(-(-words[0] // THREADS), _MAX_BLOCKS)
    return Launch(map_kernel(body, walk, *_traits(dims, operands)), blocks, (*words, *extra))


def _power_of_two(least: int) -> int:
    return 1 << max(least - 1, 0).bit_length()


def reduce_launch(
    name: str, program: ElementwiseProgram, dims: Ints, axes: Ints, operands: Sequence[DeviceArray], may_cut: bool
) -> tuple[Launch, Ints, int]:
    """The launch, the order in memory of the axes that it keeps, and the number of parts that it gives."""
    order = visiting_order(dims, operands)
    kept_axes = tuple([axis for axis in order if axis not in axes])
    kept, kept_words = _walk(dims, kept_axes, operands)
    folded, folded_words = _walk(dims, [axis for axis in order if axis in axes], operands)
    outputs, length = kept_words[0], folded_words[0]
    along = next((axis in axes for axis in reversed(order) if dims[axis] > 1), False)
    most = _power_of_two(length // _LEAST_PER_THREAD)
    if along:  # either way, a warp reads neighbouring elements
        lanes = min(THREADS, max(most, min(32, _power_of_two(length))))
    else:
        lanes = min(most, THREADS // min(32, _power_of_two(outputs)))
    blocks = -(-outputs // (THREADS // lanes))
    parts = max(1, min(_BLOCKS_THAT_FILL // blocks, length // (lanes * _LEAST_PER_THREAD))) if may_cut else 1
    source = reduce_kernel(name, program, kept, folded, *_traits(dims, operands))
    return Launch(source, blocks * parts, (*kept_words, *folded_words, lanes, parts, int(along))), kept_axes, parts
