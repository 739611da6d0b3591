"""Products with sparse matrices. Every index and offset is clamped."""

from __future__ import annotations

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, i64, type_of
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.symbolic.integers import Integer, maximum, minimum

_AHEAD = 12  # entries, by which the fetching of their dense rows leads
_FETCHED_BYTES = 512  # of a dense row, after which the processor goes on by itself
_NARROW = 16  # columns, below which a task cannot repay passing over other tasks' entries


def _clamped(k: Builder, index: Value, size: Value) -> Value:
    """In one comparison: as unsigned numbers, the negative ones are too large."""
    unsigned = Type("u", 64)
    return k.min(index.to(i64).view(unsigned), (size - 1).view(unsigned)).view(i64)


def _prefetch_row(k: Builder, x: Pointer, indices: Pointer, entry: Value, width: Value) -> None:
    row = x + indices[k.min(entry + _AHEAD, k.integer("entries") - 1)].to(i64) * width
    with k.loop(0, k.min(width, _FETCHED_BYTES // x.element.itemsize), 64 // x.element.itemsize) as column:
        row.prefetch(column)


@kernel
def product_by_rows(k: Builder, element: Type, index: Type, offset: Type, single: bool) -> None:
    """Sums each row's entries in registers. With `single`, `x` has one column."""
    values, x, out = k.pointers("values x out", element)
    columns, offsets = k.pointer("columns", index), k.pointer("offsets", offset)
    entries, depth, width = k.integers("entries depth width")
    lanes = 1 if single else k.lanes_of(element)
    with k.loop(*k.share(k.integer("count"))) as row:
        start, stop = (_clamped(k, offsets[at], entries + 1) for at in (row, row + 1))
        if not single:
            with k.loop(start, stop) as entry:
                _prefetch_row(k, x, columns, entry, width)
        for column, mask in [(k.value(0), None)] if single else k.vectors(width, lanes=lanes):
            total = k.variable(k.zeros(element, lanes))
            with k.loop(start, stop) as entry:
                source = _clamped(k, columns[entry], depth)
                term = x[source] if single else x.load(source * width + column, mask)
                total.set(k.fma(values[entry], term, total.get()))
            out.store(row if single else row * width + column, total.get(), mask)


@kernel
def product_by_entries(k: Builder, element: Type, index: Type, single: bool, narrow: bool) -> None:
    """Adds entries in any order. A task takes some rows; or, if they are `narrow`, some entries and its own result."""
    values, x, out = k.pointers("values x out", element)
    rows, columns = k.pointers("rows columns", index)
    entries, count, depth = k.integers("entries count depth")
    width, lanes = (k.value(1), 1) if single else (k.integer("width"), k.lanes_of(element))
    first, last = (k.value(0), count) if narrow else k.share(count)
    out += k.task * count * width if narrow else 0
    for at, mask in k.vectors(first * width, last * width, lanes=k.lanes_of(element)):
        out.store(at, k.zeros(element), mask)

    def add(entry: Value, row: Value) -> None:
        source, target = x + _clamped(k, columns[entry], depth) * width, out + row * width
        for at, mask in [(k.value(0), None)] if single else k.vectors(width, lanes=lanes):
            term, total = source.load(at, mask, lanes=lanes), target.load(at, mask, lanes=lanes)
            target.store(at, k.fma(values[entry], term, total), mask)

    with k.loop(*(k.share(entries) if narrow else (0, entries))) as entry:
        row = _clamped(k, rows[entry], count)
        if narrow:
            add(entry, row)
        else:
            with k.when((first <= row) & (row < last)):
                _prefetch_row(k, x, columns, entry, width)
                add(entry, row)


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
            _prefetch_row(k, y, columns, entry, width)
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
    (depth, width), entries, element, index = x.dims, values.size, type_of(x.dtype), type_of(rows.dtype)
    sizes = {"entries": entries, "count": count, "depth": depth, "width": width}
    operands = {"columns": plan.arrange(columns), "values": plan.arrange(values), "x": plan.arrange(x)}
    cycles, flops, single = entries * (3 + width // 4), 2 * entries * width, bool(width == 1)
    if offsets is not None:
        out, code = plan.empty((count, width), x.dtype), product_by_rows(element, index, type_of(offsets.dtype), single)
        tasks = plan.tasks(cycles + count * width, count)
        plan.launch(code, tasks, sizes, flops=flops, offsets=plan.arrange(offsets), out=out, **operands)
        return out
    narrow = bool(width < _NARROW)
    tasks = plan.tasks(cycles, maximum(1, minimum(plan.threads, entries // count if narrow else count)))
    is_split = narrow and bool(tasks > 1)
    out = plan.empty((tasks, count, width) if is_split else (count, width), x.dtype)
    code = product_by_entries(element, index, single, narrow)
    plan.launch(code, tasks, sizes, flops=flops, rows=plan.arrange(rows), out=out, **operands)
    return plan.lower("reduce_sum", out, axes=(0,), keepdims=False) if is_split else out


@lowering("sampled_product")
def lower_sampled(plan: Context, rows: Buffer, columns: Buffer, x: Buffer, y: Buffer) -> Buffer | None:
    if not (_is_work(x) and _is_work(y) and rows.size):
        return None
    (count, width), entries, out = x.dims, rows.size, plan.empty(rows.dims, x.dtype)
    plan.launch(
        sampled_product(type_of(x.dtype), type_of(rows.dtype), bool(width == 1)),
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
