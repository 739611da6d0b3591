"""Reading and adding by an index for each element, along one axis."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from oarlock.backends.cpu import isa
from oarlock.backends.cpu.buffers import Buffer, Dims
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.nests import locate, nest_table
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, i64, type_of
from oarlock.backends.cpu.kernels.copy import as_bits
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.dtypes import DType
from oarlock.core.spec import replaced
from oarlock.core.strides import collapse
from oarlock.core.symbolic.integers import Integer, ceil_div, maximum, same, select

_RUN = 4096  # elements of a row that one task takes
_BATCH = 8  # indices that are read before any of their stores, for which later loads would wait


def _places(k: Builder, element: Type, offsets: Sequence[Value], column: Value) -> tuple[Pointer, Pointer]:
    """One element of the `part`, which is shaped as the index, and the element of the `whole` that it names."""
    whole, index, part = (offset + column * k.integer(f"stride{n}") for n, offset in enumerate(offsets))
    at = k.clamp(k.pointer("index", i64)[index], 0, k.integer("length") - 1)
    return k.pointer("part", element) + part, k.pointer("whole", element) + (whole + at * k.integer("step"))


@kernel
def gather_along(k: Builder, element: Type) -> None:
    """A slab is what the axes outside the indexed one select. Its first `warm` elements are prefetched, in order."""
    rows, columns = k.integers("rows columns")
    runs, slab = k.ceil_div(columns, _RUN), k.variable(-1)
    starts = [k.variable(0) for _ in range(3)]
    with k.loop(*k.share(k.integer("slabs") * rows * runs)) as unit:
        row, run = divmod(unit, runs)
        with k.when(row // rows != slab):
            slab.set(row // rows)
            for start, offset in zip(starts, locate(k.table("slab_nest"), slab.get(), 3)):
                start.set(offset)
            with k.loop(0, k.integer("warm"), 64 // element.itemsize) as at:
                k.pointer("whole", element).prefetch(starts[0] + at, level=2)
        offsets = [start + offset for start, offset in zip(starts, locate(k.table("nest"), row, 3))]
        with k.loop(run * _RUN, k.min(run * _RUN + _RUN, columns)) as column:
            part, whole = _places(k, element, offsets, column)
            part[0] = whole[0]


@kernel
def add_along(k: Builder, element: Type) -> None:
    """A task owns whole slabs. It clears the first `warm` elements of each, which leaves them in the cache."""
    with k.loop(*k.share(k.integer("slabs"))) as slab:
        starts = locate(k.table("slab_nest"), slab, 3)
        for at, mask in k.vectors(k.integer("warm"), lanes=k.lanes_of(element)):
            k.pointer("whole", element).store(starts[0] + at, k.zeros(element), mask)
        with k.loop(k.integer("rows")) as row:
            offsets = [start + offset for start, offset in zip(starts, locate(k.table("nest"), row, 3))]
            columns = k.integer("columns")
            for start, stop, size in ((0, columns & -_BATCH, _BATCH), (columns & -_BATCH, columns, 1)):
                with k.loop(start, stop, size) as first:
                    for part, whole in [_places(k, element, offsets, first + number) for number in range(size)]:
                        whole[0] += part[0]


def _arguments(whole: Buffer, index: Buffer, part: Buffer, axis: int) -> dict[str, Any]:
    order, all_strides = index.order, [replaced(whole.strides, axis, 0), index.strides, part.strides]
    slabs, slab_strides = collapse(index.dims, all_strides, order[: order.index(axis)])
    lengths, strides = collapse(index.dims, all_strides, order[order.index(axis) :])
    inner = {f"stride{n}": own.pop() if lengths else 0 for n, own in enumerate(strides)}
    columns = lengths.pop() if lengths else 1
    return {
        "whole": whole, "index": index, "part": part, "length": whole.dims[axis], "step": whole.strides[axis],
        "slabs": prod(slabs), "slab_nest": nest_table(slabs, slab_strides),
        "columns": columns, "rows": prod(lengths), "nest": nest_table(lengths, strides), **inner,
    }  # fmt: skip


@lowering("gather_along")
def lower_gather_along(plan: Context, x: Buffer, index: Buffer, *, axis: int) -> Buffer | None:
    if not x.size or not index.size or x.dtype.itemsize > 8:
        return None
    out = plan.empty(index.dims, x.dtype, index.order)
    arguments, span = _arguments(x, index, out, axis), x.dims[axis] * x.strides[axis]
    slabs, rows, columns = (arguments[name] for name in ("slabs", "rows", "columns"))
    tasks = plan.tasks(4 * out.size, slabs * rows * ceil_div(columns, _RUN))
    is_read_densely = span * maximum(slabs, tasks) <= 16 * out.size
    is_read_densely &= span * x.dtype.itemsize <= isa.caches().l3 // 4
    arguments.update(warm=select(is_read_densely, span, 0), traffic=index.nbytes + 2 * out.nbytes)
    plan.launch(gather_along(as_bits(x).element), tasks, **arguments)
    return out


@lowering("spread_along")
def lower_spread_along(plan: Context, y: Buffer, index: Buffer, *, axis: int, dims: Dims) -> Buffer | None:
    if 0 in dims or not index.size or type_of(y.dtype) is None:
        return None
    out = plan.empty(dims, y.dtype, index.order)
    arguments, span = _arguments(out, index, y, axis), dims[axis] * out.strides[axis]
    if not (is_covered := same(arguments["slabs"] * span, out.size)):
        plan.fill(out)
    tasks = plan.tasks(6 * y.size + out.size // 8, arguments["slabs"])
    plan.launch(add_along(y.element), tasks, warm=span if is_covered else 0, **arguments)
    return out


@kernel
def one_hot(k: Builder, element: Type) -> None:
    """Clears a `block` of rows at a time, so that their ones are stored in the cache."""
    out, (classes, block), (first, last) = (
        k.pointer("out", element),
        k.integers("classes block"),
        k.share(k.integer("rows")),
    )
    with k.loop(first, last, block) as start:
        stop = k.min(start + block, last)
        for at, mask in k.vectors(start * classes, stop * classes, lanes=k.lanes_of(element)):
            out.store(at, k.zeros(element), mask)
        with k.loop(start, stop) as row:
            out[row * classes + k.clamp(k.pointer("index", i64)[row], 0, classes - 1)] = 1


@lowering("one_hot")
def lower_one_hot(plan: Context, index: Buffer, *, classes: Integer, dtype: DType) -> Buffer | None:
    if index.dtype != np.int64 or not index.size or not classes or type_of(dtype.numpy) is None:
        return None
    out, rows = plan.empty((*index.dims, classes), dtype.numpy), index.size
    sizes = {"rows": rows, "classes": classes, "block": ceil_div(_RUN, classes)}
    plan.launch(
        one_hot(out.element), plan.tasks(2 * rows + out.size // 8, rows), sizes, index=plan.arrange(index), out=out
    )
    return out
