"""Products with sparse matrices. Every index and offset is clamped."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, i64
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.symbolic.integers import Integer, fixed, maximum, minimum

_AHEAD = 16  # entries, by which the fetching of their dense rows leads
_FETCHED_BYTES = 512  # of a dense row, after which the processor goes on by itself
_NARROW = 16  # columns, below which masked moves and passing over other tasks' entries would cost most of the time


def _clamped(k: Builder, index: Value, size: Value) -> Value:
    """In one comparison: as unsigned numbers, the negative ones are too large."""
    unsigned = Type("u", 64)
    return k.min(index.to(i64).view(unsigned), (size - 1).view(unsigned)).view(i64)


def _ahead(k: Builder, indices: Pointer, entry: Value) -> Value:
    """The index of a later entry. It is only good for prefetching, since it is not clamped."""
    return indices[k.min(entry + _AHEAD, k.integer("entries") - 1)].to(i64)


def _prefetch(k: Builder, row: Pointer, narrow: int) -> None:
    size = row.element.itemsize
    if narrow:
        row.prefetch()
    else:
        with k.loop(0, k.min(k.integer("width"), _FETCHED_BYTES // size), 64 // size) as column:
            row.prefetch(column)


def _row_parts(k: Builder, element: Type, narrow: int) -> Iterator[tuple[Value | int, Value | None, int]]:
    """The start, the mask and the lanes of each vector of a dense row. A narrow row is one vector of its own width."""
    if narrow:
        yield 0, None, narrow
    else:
        for column, mask in k.vectors(k.integer("width"), lanes=k.lanes_of(element)):
            yield column, mask, k.lanes_of(element)


@kernel
def product_by_rows(k: Builder, element: Type, index: Type, offset: Type, narrow: int) -> None:
    """Sums each row's entries in registers. `narrow` is the width of `x` if that is small, and otherwise zero."""
    values, x, out = k.pointers("values x out", element)
    columns, offsets = k.pointer("columns", index), k.pointer("offsets", offset)
    (entries, depth), width = k.integers("entries depth"), narrow or k.integer("width")
    first, last = k.share(k.integer("count"))
    reached = k.variable(_clamped(k, offsets[first], entries + 1))
    with k.loop(first, last) as row:
        start, stop = reached.get(), _clamped(k, offsets[row + 1], entries + 1)
        reached.set(stop)
        if not narrow:
            with k.loop(start, stop) as entry:
                _prefetch(k, x + _ahead(k, columns, entry) * width, narrow)
        for column, mask, lanes in _row_parts(k, element, narrow):
            total, later = k.variable(k.zeros(element, lanes)), columns + k.min(entries - stop, _AHEAD)
            with k.loop(start, stop) as entry:
                if narrow > 1:  # for single elements it costs more than it gains
                    _prefetch(k, x + later[entry].to(i64) * width, narrow)
                term = x.load(_clamped(k, columns[entry], depth) * width + column, mask, lanes=lanes)
                total.set(k.fma(values[entry], term, total.get()))
            out.store(row * width + column, total.get(), mask)


@kernel
def product_by_entries(k: Builder, element: Type, index: Type, narrow: int) -> None:
    """Adds entries in any order. A task takes some rows; or, if they are `narrow`, some entries and its own result."""
    values, x, out = k.pointers("values x out", element)
    rows, columns = k.pointers("rows columns", index)
    (entries, count, depth), width = k.integers("entries count depth"), narrow or k.integer("width")
    first, last = (k.value(0), count) if narrow else k.share(count)
    out += k.task * count * width if narrow else 0
    for at, mask in k.vectors(first * width, last * width, lanes=k.lanes_of(element)):
        out.store(at, k.zeros(element), mask)

    def if_own(row: Value) -> AbstractContextManager[None]:
        return nullcontext() if narrow else k.when((first <= row) & (row < last))

    with k.loop(*(k.share(entries) if narrow else (0, entries))) as entry:
        if narrow != 1:
            with if_own(later := _ahead(k, rows, entry)):
                _prefetch(k, x + _ahead(k, columns, entry) * width, narrow)
                _prefetch(k, out + later * width, narrow)
        with if_own(row := _clamped(k, rows[entry], count)):
            source, target = x + _clamped(k, columns[entry], depth) * width, out + row * width
            for column, mask, lanes in _row_parts(k, element, narrow):
                term, total = source.load(column, mask, lanes=lanes), target.load(column, mask, lanes=lanes)
                target.store(column, total + term * values[entry], mask)


@kernel
def sampled_product(k: Builder, element: Type, index: Type, single: bool) -> None:
    """The dot product of two rows for each entry."""
    x, y, out = k.pointers("x y out", element)
    rows, columns = k.pointers("rows columns", index)
    with k.loop(*k.share(k.integer("entries"))) as entry:
        row, column = _clamped(k, rows[entry], k.integer("count")), _clamped(k, columns[entry], k.integer("depth"))
        if single:
            out[entry] = x[row] * y[column]
        else:
            width, total = k.integer("width"), k.variable(k.zeros(element))
            _prefetch(k, y + _ahead(k, columns, entry) * width, 0)
            for at, mask in k.vectors(width, lanes=k.lanes_of(element)):
                total.set(k.fma(x.load(row * width + at, mask), y.load(column * width + at, mask), total.get()))
            out[entry] = k.sum(total.get())


def _is_work(x: Buffer) -> bool:
    return x.dtype in (np.float32, np.float64) and bool(x.size)


@lowering("sparse_product")
def lower_product(
    plan: Context,
    rows: Buffer,
    columns: Buffer,
    values: Buffer,
    x: Buffer,
    offsets: Buffer | None = None,
    *,
    count: Integer,
) -> Buffer | None:
    if not (_is_work(values) and _is_work(x) and count) or (offsets is not None and offsets.dtype.itemsize < 4):
        return None
    (depth, width), entries, element, index = x.dims, values.size, x.element, rows.element
    sizes = {"entries": entries, "count": count, "depth": depth, "width": width}
    operands = {"columns": plan.arrange(columns), "values": plan.arrange(values), "x": plan.arrange(x)}
    cycles, flops, narrow = entries * (3 + width // 4), 2 * entries * width, fixed(width) if width < _NARROW else 0
    if offsets is not None:
        out, code = plan.empty((count, width), x.dtype), product_by_rows(element, index, offsets.element, narrow)
        tasks = plan.tasks(cycles + count * width, count)
        plan.launch(code, tasks, sizes, flops=flops, offsets=plan.arrange(offsets), out=out, **operands)
        return out
    tasks = plan.tasks(cycles, maximum(1, minimum(plan.threads, entries // count if narrow else count)))
    is_split = narrow and bool(tasks > 1)
    out = plan.empty((tasks, count, width) if is_split else (count, width), x.dtype)
    code = product_by_entries(element, index, narrow)
    plan.launch(code, tasks, sizes, flops=flops, rows=plan.arrange(rows), out=out, **operands)
    return plan.lower("reduce_sum", out, axes=(0,), keepdims=False) if is_split else out


@lowering("sampled_product")
def lower_sampled(plan: Context, rows: Buffer, columns: Buffer, x: Buffer, y: Buffer) -> Buffer | None:
    if not (_is_work(x) and _is_work(y) and rows.size):
        return None
    (count, width), entries, out = x.dims, rows.size, plan.empty(rows.dims, x.dtype)
    plan.launch(
        sampled_product(x.element, rows.element, bool(width == 1)),
        plan.tasks(entries * (4 + width // 4), entries),
        {"entries": entries, "count": count, "depth": y.dims[0], "width": width},
        flops=2 * entries * width,
        rows=plan.arrange(rows),
        columns=plan.arrange(columns),
        x=plan.arrange(x),
        y=plan.arrange(y),
        out=out,
    )
    return out
