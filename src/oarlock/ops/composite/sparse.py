"""The index arithmetic of sparse tensors. An entry's *key* is its place in the row-major dense tensor."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Iterator, Sequence

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim, Dims
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import messages
from oarlock.ops.counting import repeated_indices, unique
from oarlock.ops.scans import cumsum
from oarlock.ops.shapes import Pads
from oarlock.ops.sorting import argsort, searchsorted


def take(x: Tensor, index: Tensor) -> Tensor:
    return ops.gather(x, index, axis=0)


def places(mask: Tensor) -> Tensor:
    """Where a vector is true."""
    return ops.squeeze(ops.nonzero(mask), 1)


def keys_of(coordinates: Sequence[Tensor], dims: Dims) -> Tensor:
    keys = coordinates[0]
    for coordinate, size in zip(coordinates[1:], dims[1:], strict=True):
        keys = keys * size + coordinate
    return keys


def coordinates_of(keys: Tensor, dims: Dims) -> list[Tensor]:
    found = []
    for size in dims[:0:-1]:
        outer = keys // sym.maximum(size, 1)
        found.append(keys - outer * size)
        keys = outer
    return [keys, *found[::-1]]


def grouped(keys: Tensor) -> tuple[Tensor, Tensor]:
    """The different keys in their order, and the place of each given one among them."""
    order = argsort(keys, 0)
    ordered = take(keys, order)
    first, groups, _ = unique(ordered, axis=0, consecutive=True)
    return take(ordered, first), ops.scatter(groups, order, groups, axis=0, add=False)


def summed(values: Tensor, groups: Tensor, count: Dim) -> Tensor:
    """The sum of each group's rows, or for booleans whether there is any."""
    wide = dtypes.int64 if values.dtype is dtypes.bool_ else dtypes.widened(values.dtype)
    zeros = ops.filled((count, *values.dims[1:]), 0, wide)
    return ops.cast(ops.scatter(zeros, groups, ops.cast(values, wide), axis=0, add=True), values.dtype)


def ranges(starts: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
    """Runs of consecutive integers, end to end. Gives the run of each element, and the elements."""
    runs = repeated_indices(counts)
    return runs, ops.iota(runs.dims[0], dtypes.int64) + take(starts + counts - cumsum(counts, axis=0), runs)


def matches(ordered: Tensor, keys: Tensor) -> tuple[Tensor, Tensor]:
    """Which keys are among the `ordered` ones, and where."""
    found = searchsorted(ordered, keys, right=False)
    present = places(take(ops.pad(ordered, ((0, 1),), -1), found) == keys)
    return present, take(found, present)


def offsets_of(rows: Tensor, count: Dim) -> Tensor:
    """Where each of `count` rows starts among sorted entries, and where the last one ends."""
    return cumsum(summed(ops.filled(rows.dims, 1, dtypes.int64), rows + 1, count + 1), axis=0)


def group_softmax(values: Tensor, groups: Tensor, count: Dim) -> Tensor:
    """The softmax within each group of rows. A group that is all -inf gives zeros."""
    wide = ops.cast(values, dtypes.widened(values.dtype))
    peaks = messages.collected(ops.detach(wide), groups, count, "max")
    powers = ops.exp(wide - take(ops.where(ops.isinf(peaks) & (peaks < 0), 0, peaks), groups))
    totals = summed(powers, groups, count)
    return ops.cast(powers / take(ops.where(totals == 0, 1, totals), groups), values.dtype)


def window_taps(
    coordinates: Sequence[Tensor], out_dims: Dims, window: Dims, strides: Dims, pads: Pads, dilations: Dims
) -> Iterator[tuple[Tensor, Tensor]]:
    """For each tap of a sliding window, the entries that it meets, and the key of the output that each goes to.

    The first coordinate is the batch, and the others are space.
    """
    axes = []
    for at, size, length, stride, (before, _), dilation in zip(
        coordinates[1:], out_dims[1:], window, strides, pads, dilations, strict=True
    ):
        starts = [at + (before - tap * dilation) for tap in range(length)]
        outputs = [start if stride == 1 else start // stride for start in starts]
        axes.append([(out, (out >= 0) & (out < size) & (out * stride == start)) for out, start in zip(outputs, starts)])
    for tap in itertools.product(*axes):
        met = places(functools.reduce(operator.and_, [is_met for _, is_met in tap]))
        yield met, take(keys_of([coordinates[0], *[out for out, _ in tap]], out_dims), met)
