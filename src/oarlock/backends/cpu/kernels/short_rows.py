"""Cross-entropy over many rows of few classes, as segmentation has. Each lane of a vector takes one row."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen import vmath
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Pointer, Value, i32, i64
from oarlock.backends.cpu.kernels.lines import read_columns, write_columns
from oarlock.backends.cpu.kernels.rows import is_work
from oarlock.backends.cpu.lowering import Context, lowering

_MOST_CLASSES, _FEWEST_ROWS = 64, 1024


def _read_rows(x: Pointer, classes: Value, is_narrow: bool) -> Iterator[tuple[Value, Value]]:
    """Rows that are `narrow`, with fewer classes than lanes, are gathered. The others are transposed."""
    if not is_narrow:
        yield from read_columns(x, classes)
        return
    with x.k.loop(classes) as at:
        yield at, (x + at).gather(x.k.iota(i64) * classes)


def _write_rows(out: Pointer, classes: Value, is_narrow: bool, column: Callable[[Value], Value]) -> None:
    if not is_narrow:
        return write_columns(out, classes, column)
    with out.k.loop(classes) as at:
        (out + at).scatter(out.k.iota(i64) * classes, column(at))


@kernel
def cross_entropy_across(k: Builder, is_gradient: bool, is_narrow: bool) -> None:
    (rows, classes), lanes, tile = k.integers("rows classes"), k.lanes, k.stack(_MOST_CLASSES * k.lanes)
    with k.loop(*k.share(k.ceil_div(rows, lanes))) as group:
        row = k.min(group * lanes, rows - lanes)
        x, labels = k.pointer("x") + row * classes, k.pointer("labels", i64).load(row, lanes=lanes)
        is_counted, labels = (labels >= 0) & (labels < classes), labels.to(i32)
        for at, column in _read_rows(x, classes, is_narrow):
            tile.store(at * lanes, column)
        peak, total, picked = k.variable(k.full(-math.inf)), k.variable(k.zeros()), k.variable(k.zeros())
        with k.loop(classes) as at:
            peak.set(k.max(peak, tile.load(at * lanes)))
        with k.loop(classes) as at:
            shifted = tile.load(at * lanes) - peak
            tile.store(at * lanes, weight := vmath.exp(shifted))
            picked.set(k.select(labels == at.to(i32), weight if is_gradient else shifted, picked))
            total += weight
        if is_gradient:
            grad = k.pointer("y").load(row)
            factor, at_label = grad / total, (picked / total - 1.0) * grad

            def gradient(at: Value) -> Value:
                value = k.select(labels == at.to(i32), at_label, tile.load(at * lanes) * factor)
                return k.select(is_counted, value, 0.0)

            _write_rows(k.pointer("out") + row * classes, classes, is_narrow, gradient)
        else:
            k.pointer("out").store(row, k.select(is_counted, vmath.log(total.get()) - picked, 0.0))


def _launched(plan: Context, x: Buffer, labels: Buffer, y: Buffer | None = None) -> Buffer | None:
    rows, classes = x.dims
    if not is_work(x) or classes > _MOST_CLASSES or rows < _FEWEST_ROWS:
        return None
    arguments: dict[str, Any] = (
        {"label": "cross_entropy"} if y is None else {"y": plan.arrange(y), "label": "cross_entropy_grad"}
    )
    out = plan.empty(labels.dims if y is None else x.dims)
    arguments.update(x=plan.arrange(x), labels=plan.arrange(labels), out=out, rows=rows, classes=classes)
    code = cross_entropy_across(y is not None, bool(classes < plan.isa.lanes))
    plan.launch(code, plan.tasks(2 * x.size, rows // plan.isa.lanes), arguments, flops=20 * x.size)
    return out


@lowering("cross_entropy", first=True)
def lower(plan: Context, x: Buffer, labels: Buffer) -> Buffer | None:
    return _launched(plan, x, labels)


@lowering("cross_entropy_grad", first=True)
def lower_grad(plan: Context, y: Buffer, x: Buffer, labels: Buffer) -> Buffer | None:
    return _launched(plan, x, labels, y)
