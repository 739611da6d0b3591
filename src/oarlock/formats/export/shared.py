"""What all formats write alike: entries that need no operator, and the geometry of slices and windows."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim, Dims
from oarlock.core.spec import Spec
from oarlock.core.state import Attrs
from oarlock.core.tensor import Tensor
from oarlock.formats.export.writer import Table, Writer
from oarlock.ops.composite import ordering, pooling
from oarlock.ops.scans import cumsum
from oarlock.ops.shapes import Pads
from oarlock.ops.stacks import padded

TABLE = Table()
_TO_THE_END = 2**31 - 1

entry = TABLE.entry


@entry("copy within checked_divisor")
def same(writer: Writer, out: Spec, x: Tensor, **attrs: Any) -> Tensor:
    return x


@entry("straight_through")
def straight_through(writer: Writer, out: Spec, x: Tensor, rounded: Tensor) -> Tensor:
    return rounded


@entry("python_effect")
def left_out(writer: Writer, out: tuple[()], *inputs: Tensor, function: Any) -> tuple[()]:
    return ()


@entry("sizes")
def sizes(writer: Writer, out: Spec, *, dims: Dims) -> Tensor:
    return writer.integers(dims)


@entry("append_rows")
def append_rows(writer: Writer, out: Spec, *stacks: Tensor) -> Tensor:
    return ops.concat([padded(stack, out.dims) for stack in stacks], 0)


@entry("read_row")
def read_row(writer: Writer, out: Spec, stack: Tensor, index: Tensor) -> Tensor:
    return ops.gather(stack, ops.wrap_index(index, size=stack.dims[0], user="list", negative=True), axis=0)


@entry("write_row")
def write_row(writer: Writer, out: Spec, stack: Tensor, index: Tensor, row: Tensor, *, gap: int) -> Tensor:
    count, at, rows = stack.dims[0], writer.name_size(index), padded(stack, out.dims)
    if gap:
        rows = ops.concat([rows, ops.filled((sym.maximum(at - count, 0), *out.dims[1:]), 0, out.dtype)], 0)
    after = sym.minimum(at + 1, count)
    return ops.concat([ops.narrow(rows, 0, 0, at), padded(row, out.dims), ops.narrow(rows, 0, after, count - after)], 0)


@entry("isin")
def isin(writer: Writer, out: Spec, x: Tensor, candidates: Tensor) -> Tensor:
    return ops.reduce_any(ops.unsqueeze(x, x.ndim) == ops.reshape(candidates, (candidates.spec.size,)), x.ndim)


@entry("nucleus_choice")
def nucleus_choice(writer: Writer, out: Spec, x: Tensor, mass: Tensor, floor: Tensor, share: Tensor) -> Tensor:
    """Sorts each row. ONNX has no such operator, and PaddlePaddle has its own on GPUs only."""
    chances, order = ordering.sort(ops.cast(ops.detach(x), share.dtype), 1, descending=True)
    kept = (cumsum(chances, axis=1) - chances < ops.cast(mass, share.dtype)) & (chances >= ops.cast(floor, share.dtype))
    totals = cumsum(ops.where(kept, chances, 0), axis=1)
    passed = ops.cast(totals > share * ops.narrow(totals, 1, x.dims[1] - 1, 1), share.dtype)
    return ordering.elements_at(order, ops.unsqueeze(ops.argmax(passed, axis=1), 1), 1)


def slice_bounds(writer: Writer, whole: Dims, starts: Dims, sizes: Dims, steps: Dims) -> tuple[list[int], list[Tensor]]:
    """The axes that a region with positive steps cuts, and its starts, ends and steps along those.

    A bound at a fixed distance from the end is counted from there, which spares the arithmetic.
    """
    axes, bounds = [], []
    for axis, (length, start, size, step) in enumerate(zip(whole, starts, sizes, steps)):
        if (start, size, step) != (0, length, 1):
            end = start + size * step
            first = start - length if not sym.all_known(start) and sym.less(start, length) else start
            if not sym.all_known(end) and sym.all_known(end - length):
                end = end - length if sym.less(end, length) else _TO_THE_END
            axes.append(axis)
            bounds.append((first, end, step))
    return axes, [writer.integers(part) for part in zip(*bounds)]


def slice_places(start: Dim, size: Dim, step: Dim) -> Tensor:
    return ops.iota(size, dtypes.int64) * ops.scalar(step, dtypes.int64) + ops.scalar(start, dtypes.int64)


def unknown_step(steps: Dims) -> int | None:
    return next((axis for axis, step in enumerate(steps) if not sym.all_known(step)), None)


def are_known(pads: Pads) -> bool:
    return all(sym.all_known(*pair) for pair in pads)


def no_pads(pads: Pads) -> Pads:
    return ((0, 0),) * len(pads)


def with_bias(out: Tensor, bias: Tensor | None) -> Tensor:
    return out if bias is None else out + ops.reshape(bias, (1, *bias.dims, *[1] * (out.ndim - 2)))


def output_padding(x: Tensor, weight: Tensor, size: Dims, pads: Pads, attrs: Attrs) -> list[Dim]:
    """By how much `size` exceeds the least that a transposed convolution gives."""
    least = pooling.transposed_size(x.dims[2:], weight.dims[2:], attrs["strides"], pads, attrs["dilations"])
    return [wanted - natural for wanted, natural in zip(size, least)]


def cut_from_largest(out: Spec, x: Tensor, weight: Tensor, pads: Pads, attrs: Attrs) -> Tensor:
    """A transposed convolution whose padding is not fixed, as a slice of the largest result that there can be."""
    least = pooling.transposed_size(x.dims[2:], weight.dims[2:], attrs["strides"], no_pads(pads), attrs["dilations"])
    largest = tuple([natural + stride - 1 for natural, stride in zip(least, attrs["strides"])])
    whole = ops.conv_transpose(x, weight, size=largest, pads=no_pads(pads), **attrs)
    return ops.slice(whole, starts=(0, 0, *[before for before, _ in pads]), sizes=out.dims, steps=(1,) * x.ndim)
