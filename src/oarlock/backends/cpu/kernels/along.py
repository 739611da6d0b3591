"""Reading and adding by an index for each element, along one axis."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

from oarlock.backends.cpu.buffers import Buffer, Dims
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.nests import locate, nest_table
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, i64, type_of
from oarlock.backends.cpu.kernels.copy import as_bits
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.spec import replaced
from oarlock.core.strides import collapse
from oarlock.core.symbolic.integers import ceil_div

_RUN = 4096  # elements of a row that one task takes


def _places(k: Builder, element: Type, offsets: Sequence[Value], column: Value) -> tuple[Pointer, Pointer]:
    """One element of the `part`, which is shaped as the index, and the element of the `whole` that it names."""
    whole, index, part = (offset + column * k.integer(f"stride{n}") for n, offset in enumerate(offsets))
    at = k.clamp(k.pointer("index", i64)[index], 0, k.integer("length") - 1)
    return k.pointer("part", element) + part, k.pointer("whole", element) + (whole + at * k.integer("step"))


@kernel
def gather_along(k: Builder, element: Type) -> None:
    columns = k.integer("columns")
    runs = k.ceil_div(columns, _RUN)
    with k.loop(*k.share(k.integer("rows") * runs)) as unit:
        row, run = divmod(unit, runs)
        offsets = locate(k.table("nest"), row, 3)
        with k.loop(run * _RUN, k.min(run * _RUN + _RUN, columns)) as column:
            part, whole = _places(k, element, offsets, column)
            part[0] = whole[0]


@kernel
def add_along(k: Builder, element: Type) -> None:
    """Tasks split the axes outside the indexed one, so no two of them meet."""
    with k.loop(*k.share(k.integer("slabs"))) as slab:
        starts = locate(k.table("slab_nest"), slab, 3)
        with k.loop(k.integer("rows")) as row:
            offsets = [start + offset for start, offset in zip(starts, locate(k.table("nest"), row, 3))]
            with k.loop(k.integer("columns")) as column:
                part, whole = _places(k, element, offsets, column)
                whole[0] += part[0]


def _loops(whole: Buffer, index: Buffer, part: Buffer, axis: int, axes: Sequence[int]) -> tuple[Any, Any]:
    return collapse(index.dims, [replaced(whole.strides, axis, 0), index.strides, part.strides], axes)


def _arguments(whole: Buffer, index: Buffer, part: Buffer, axis: int, axes: Sequence[int]) -> dict[str, Any]:
    lengths, strides = _loops(whole, index, part, axis, axes)
    inner = {f"stride{n}": own.pop() if lengths else 0 for n, own in enumerate(strides)}
    columns = lengths.pop() if lengths else 1
    return {
        "whole": whole, "index": index, "part": part, "length": whole.dims[axis], "step": whole.strides[axis],
        "columns": columns, "rows": prod(lengths), "nest": nest_table(lengths, strides), **inner,
    }  # fmt: skip


@lowering("gather_along")
def lower_gather_along(plan: Context, x: Buffer, index: Buffer, *, axis: int) -> Buffer | None:
    if not x.size or not index.size or x.dtype.itemsize > 8:
        return None
    out = plan.empty(index.dims, x.dtype, index.order)
    arguments = _arguments(x, index, out, axis, index.order)
    tasks = plan.tasks(4 * out.size, arguments["rows"] * ceil_div(arguments["columns"], _RUN))
    plan.launch(gather_along(as_bits(x).element), tasks, traffic=index.nbytes + 2 * out.nbytes, **arguments)
    return out


@lowering("spread_along")
def lower_spread_along(plan: Context, y: Buffer, index: Buffer, *, axis: int, dims: Dims) -> Buffer | None:
    if 0 in dims or not index.size or type_of(y.dtype) is None:
        return None
    order = index.order
    out, at = plan.fill(plan.empty(dims, y.dtype, order)), order.index(axis)
    lengths, strides = _loops(out, index, y, axis, order[:at])
    tasks, slabs = plan.tasks(6 * y.size, prod(lengths)), nest_table(lengths, strides)
    arguments = _arguments(out, index, y, axis, order[at:])
    plan.launch(add_along(y.element), tasks, slabs=prod(lengths), slab_nest=slabs, **arguments)
    return out
