"""Layer norm and its gradient. A row is read from memory once, and then from the cache."""

from __future__ import annotations

from typing import Any

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.epilogue import EpilogueCode
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Value, f32
from oarlock.backends.cpu.epilogue import Epilogue
from oarlock.backends.cpu.kernels.rows import fold_row, is_work, prefetch_next_row
from oarlock.backends.cpu.lowering import Context, lowering

_GROUP = 4  # rows that take each pass together, so that one's latency hides behind the others


@kernel
def layer_norm(k: Builder, epilogue: EpilogueCode) -> None:
    x, scale, bias, out, means, variances = k.pointers("x scale bias out mean variance")
    rows, columns = k.integers("rows columns")
    share = 1.0 / columns.to(f32)
    start, stop = k.share(rows)
    with k.loop(start, stop, _GROUP) as first:
        last = k.min(first + _GROUP, stop)
        with k.loop(first, last) as row:
            line = x + row * columns
            shift = line[0]  # so that a constant row has exactly its own mean
            shift = k.select(shift - shift == 0.0, shift, 0.0)
            means[row] = shift + fold_row(k, columns, lambda at, mask: [line.load(at, mask) - shift])[0] * share
        with k.loop(first, last) as row:
            line, mean = x + row * columns, means[row]
            squares = fold_row(k, columns, lambda at, mask: [(centred := line.load(at, mask) - mean) * centred])
            variances[row] = squares[0] * share
        with k.loop(first, last) as row:
            mean, spread = means[row], 1.0 / k.sqrt(variances[row] + k.real("epsilon"))
            for at, mask in k.vectors(columns):
                offset = row * columns + at
                prefetch_next_row(k, offset, x + (_GROUP - 1) * columns, out)
                value = k.fma((x.load(offset, mask) - mean) * spread, scale.load(at, mask), bias.load(at, mask))
                out.store(offset, epilogue.apply(k, value, offset, at, mask), mask)


@kernel
def layer_norm_grad(k: Builder, epilogue: EpilogueCode) -> None:
    """Each task sums its own part of the gradients of the scale and the bias."""
    y, x, scale, out, means, variances = k.pointers("y x scale out mean variance")
    rows, columns = k.integers("rows columns")
    share = 1.0 / columns.to(f32)
    scale_grad = k.pointer("partials") + 2 * k.task * columns
    bias_grad = scale_grad + columns
    for at, mask in k.vectors(2 * columns):
        scale_grad.store(at, k.zeros(), mask)
    with k.loop(*k.share(rows)) as row:
        start = row * columns
        mean, spread = means[row], 1.0 / k.sqrt(variances[row] + k.real("epsilon"))

        def normal(at: Value, mask: Value | None) -> Value:
            return (x.load(start + at, mask) - mean) * spread

        def terms(at: Value, mask: Value | None) -> list[Value]:
            scaled = y.load(start + at, mask) * scale.load(at, mask)
            return [scaled, scaled * normal(at, mask)]

        level, slope = (total * -share for total in fold_row(k, columns, terms, results=2))
        for at, mask in k.vectors(columns):
            prefetch_next_row(k, start + at, x, y)
            grad, seen = y.load(start + at, mask), normal(at, mask)
            scale_grad.store(at, k.fma(grad, seen, scale_grad.load(at, mask)), mask)
            bias_grad.store(at, grad + bias_grad.load(at, mask), mask)
            value = k.fma(seen, slope, grad * scale.load(at, mask) + level) * spread
            out.store(start + at, epilogue.apply(k, value, start + at, at, mask), mask)


def _rows(x: Buffer, epsilon: float, **buffers: Buffer) -> dict[str, Any]:
    return {"x": x, "rows": x.size // x.dims[-1], "columns": x.dims[-1], "epsilon": epsilon, **buffers}


@lowering("layer_norm", epilogue=True)
def lower(
    plan: Context, x: Buffer, scale: Buffer, bias: Buffer, *, epsilon: float, epilogue: Epilogue
) -> tuple[Any, ...] | None:
    if not is_work(x):
        return None
    x, scale, bias = map(plan.arrange, (x, scale, bias))
    mean, variance = plan.empty(x.dims[:-1]), plan.empty(x.dims[:-1])
    out = epilogue.attach(plan, plan.empty(x.dims), -1)
    plan.may_overwrite(out.buffer, x, scale, bias, *out.operands.values())
    tasks = plan.tasks(6 * x.size // plan.isa.lanes + 40 * mean.size, mean.size)
    arguments = _rows(x, epsilon, scale=scale, bias=bias, mean=mean, variance=variance)
    plan.launch(layer_norm(out.code), tasks, arguments, flops=7 * x.size, **out.arguments)
    return out, mean, variance


@lowering("layer_norm_grad", epilogue=True)
def lower_grad(plan: Context, *inputs: Buffer, epsilon: float, epilogue: Epilogue) -> tuple[Any, ...] | None:
    if not is_work(inputs[1]):
        return None
    y, x, scale, mean, variance = map(plan.arrange, inputs)
    tasks = plan.tasks(10 * x.size // plan.isa.lanes + 40 * mean.size, mean.size)
    partials = plan.empty((tasks, 2, x.dims[-1]))
    out = epilogue.attach(plan, plan.empty(x.dims), -1)
    plan.may_overwrite(out.buffer, y, x, scale, mean, variance, *out.operands.values())
    arguments = _rows(x, epsilon, y=y, scale=scale, mean=mean, variance=variance, partials=partials)
    plan.launch(layer_norm_grad(out.code), tasks, arguments, flops=14 * x.size, **out.arguments)
    scale_grad, bias_grad = plan.empty(scale.dims), plan.empty(scale.dims)
    plan.launch(
        sum_parameter_grads(), plan.tasks(partials.size // 4, scale.size), partials=partials, parts=tasks,
        columns=scale.size, scale_grad=scale_grad, bias_grad=bias_grad,
    )  # fmt: skip
    return out, scale_grad, bias_grad


@kernel
def sum_parameter_grads(k: Builder) -> None:
    columns = k.integer("columns")
    for at, mask in k.vectors(*k.share(columns, k.lanes)):
        for number, out in enumerate(k.pointers("scale_grad bias_grad")):
            total = k.variable(k.zeros())
            with k.loop(k.integer("parts")) as part:
                total += k.pointer("partials").load((2 * part + number) * columns + at, mask)
            out.store(at, total, mask)
