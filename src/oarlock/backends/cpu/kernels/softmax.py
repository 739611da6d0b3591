"""Softmax, log-softmax and cross-entropy with their gradients, along an axis that is contiguous in memory."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen import vmath
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import Kernel, kernel
from oarlock.backends.cpu.codegen.values import Pointer, Value, i64
from oarlock.backends.cpu.kernels.rows import fold_row, is_work, prefetch_next_row
from oarlock.backends.cpu.lowering import Context, lowering


def peak_and_total(k: Builder, line: Pointer, weights: Pointer | None = None) -> tuple[Value, Value]:
    """A row's largest element, and the sum of the exponentials relative to it, which may be kept in `weights`."""
    columns = k.integer("columns")
    (peak,) = fold_row(k, columns, lambda at, mask: [line.load(at, mask)], k.max, -math.inf)

    def weight(at: Value, mask: Value | None) -> list[Value]:
        prefetch_next_row(k, at, line)
        value = vmath.exp(line.load(at, mask, fill=peak) - peak)
        if weights is not None:
            weights.store(at, value, mask)
        return [value]

    return peak, fold_row(k, columns, weight)[0]


def _scale_row(k: Builder, line: Pointer, factor: Value) -> None:
    for at, mask in k.vectors(k.integer("columns")):
        line.store(at, line.load(at, mask) * factor, mask)


@kernel
def softmax(k: Builder, logarithmic: bool) -> None:
    rows, columns = k.integers("rows columns")
    with k.loop(*k.share(rows)) as row:
        x, out = (start + row * columns for start in k.pointers("x out"))
        if logarithmic:
            peak, total = peak_and_total(k, x)
            log_total = vmath.log(total)
            for at, mask in k.vectors(columns):
                out.store(at, x.load(at, mask) - peak - log_total, mask)
        else:
            _scale_row(k, out, 1.0 / peak_and_total(k, x, out)[1])


@kernel
def softmax_grad(k: Builder, logarithmic: bool) -> None:
    """`x` is what the softmax gave."""
    rows, columns = k.integers("rows columns")
    with k.loop(*k.share(rows)) as row:
        y, x, out = (start + row * columns for start in k.pointers("y x out"))
        (total,) = fold_row(
            k, columns, lambda at, mask: [y.load(at, mask) * (1.0 if logarithmic else x.load(at, mask))]
        )
        for at, mask in k.vectors(columns):
            grad, result = y.load(at, mask), x.load(at, mask)
            out.store(at, grad - vmath.exp(result) * total if logarithmic else result * (grad - total), mask)


@kernel
def cross_entropy(k: Builder) -> None:
    rows, columns = k.integers("rows columns")
    with k.loop(*k.share(rows)) as row:
        x, label, loss = k.pointer("x") + row * columns, k.pointer("labels", i64)[row], k.variable(0.0)
        with k.when((label >= 0) & (label < columns)):
            peak, total = peak_and_total(k, x)
            loss.set(vmath.log(total) - (x[label] - peak))
        k.pointer("out")[row] = loss


@kernel
def cross_entropy_grad(k: Builder) -> None:
    rows, columns = k.integers("rows columns")
    with k.loop(*k.share(rows)) as row:
        x, out = (start + row * columns for start in k.pointers("x out"))
        label, grad = k.pointer("labels", i64)[row], k.pointer("y")[row]
        for is_counted in k.branches((label >= 0) & (label < columns)):
            if is_counted:
                total = peak_and_total(k, x, out)[1]
                at_label = (out[label] / total - 1.0) * grad
                _scale_row(k, out, grad / total)
                out[label] = at_label
            else:
                for at, mask in k.vectors(columns):
                    out.store(at, k.zeros(), mask)


def _launch(plan: Context, compiled: Kernel, label: str, axis: int, x: Buffer, **others: Any) -> None:
    columns = x.dims[axis]
    rows = x.size // columns
    tasks = plan.tasks(16 * x.size // plan.isa.lanes + 60 * rows, rows)
    plan.launch(compiled, tasks, others, label=label, flops=20 * x.size, x=x, rows=rows, columns=columns)


def _lower_along(name: str, plan: Context, *inputs: Buffer, axis: int) -> Buffer | None:
    """The inputs are `x`, or a gradient and `x`."""
    x = inputs[-1]
    if not is_work(x) or (x.strides[axis] != 1 and x.dims[axis] < 64):
        return None  # across memory, the decomposition's vectors run along another axis, with no transposition
    order = (*[other for other in x.order if other != axis], axis)
    arranged = [plan.arrange(buffer, order) for buffer in inputs]
    out = plan.empty(x.dims, x.dtype, order)
    plan.may_overwrite(out, *arranged)
    compiled = (softmax if len(inputs) == 1 else softmax_grad)(name.startswith("log"))
    _launch(plan, compiled, name, axis, arranged[-1], y=arranged[0], out=out)
    return out


for _name in ("softmax", "log_softmax", "softmax_grad", "log_softmax_grad"):
    lowering(_name)(partial(_lower_along, _name))


@lowering("cross_entropy")
def lower_cross_entropy(plan: Context, x: Buffer, labels: Buffer) -> Buffer | None:
    if not is_work(x):
        return None
    out = plan.empty(labels.dims)
    _launch(plan, cross_entropy(), "cross_entropy", 1, plan.arrange(x), labels=plan.arrange(labels), out=out)
    return out


@lowering("cross_entropy_grad")
def lower_cross_entropy_grad(plan: Context, y: Buffer, x: Buffer, labels: Buffer) -> Buffer | None:
    if not is_work(x):
        return None
    y, x, labels = map(plan.arrange, (y, x, labels))
    out = plan.empty(x.dims)
    _launch(plan, cross_entropy_grad(), "cross_entropy_grad", 1, x, y=y, labels=labels, out=out)
    return out
