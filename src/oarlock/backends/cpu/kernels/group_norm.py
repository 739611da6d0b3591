"""Group norm and its gradient: two passes each, and between them the arithmetic of each group."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Value, f32, f64
from oarlock.backends.cpu.epilogue import Epilogue
from oarlock.backends.cpu.kernels.channel_passes import (
    add_output,
    finite,
    normalize,
    normalize_grad,
    prepare_passes,
    spread_of,
    sum_gradients,
    sum_moments,
    task_sums,
)
from oarlock.backends.cpu.kernels.rows import is_work
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.strides import channels_last


def _groups(k: Builder) -> Iterator[tuple[Value, Value, Value, Value]]:
    """This task's groups: the number of each among all, its sample, and its first and last channels."""
    samples, groups, channels = k.integers("samples groups channels")
    with k.loop(*k.share(samples * groups)) as number:
        sample, group = divmod(number, groups)
        yield number, sample, group * (channels // groups), (group + 1) * (channels // groups)


def _channel_sums(k: Builder, sample: Value, channel: Value) -> list[Value]:
    parts, padded = k.integers("parts padded")
    totals = [k.variable(k.value(0, f64)) for _ in range(2)]
    with k.loop(sample * parts, (sample + 1) * parts) as task:
        for number, total in enumerate(totals):
            total += task_sums(k, task)[number * padded + channel]
    return [total.get() for total in totals]


def _spread_out(k: Builder, sample: Value, first: Value, last: Value, **values: Value) -> None:
    """Give each channel of a group the same values."""
    with k.loop(first, last) as channel:
        for name, value in values.items():
            k.pointer(name)[sample * k.integer("channels") + channel] = value.to(f32)


@kernel
def finish_group_moments(k: Builder) -> None:
    rows, channels = k.integers("rows channels")
    for number, sample, first, last in _groups(k):
        origin = k.pointer("x") + sample * rows * channels
        shift = finite(origin[first]).to(f64)
        total, squares = (k.variable(k.value(0, f64)) for _ in range(2))
        with k.loop(first, last) as channel:
            own, own_squares = _channel_sums(k, sample, channel)
            distance = finite(origin[channel]).to(f64) - shift
            moved = own + distance * rows.to(f64)
            total += moved
            squares += own_squares + distance * (own + moved)
        count = (rows * (last - first)).to(f64)
        centre = total / count
        k.pointer("group_mean")[number] = (shift + centre).to(f32)
        k.pointer("variance")[number] = k.max(squares / count - centre * centre, 0.0).to(f32)


@kernel
def find_group_factors(k: Builder) -> None:
    for number, sample, first, last in _groups(k):
        spread = spread_of(k, k.pointer("variance")[number])
        _spread_out(k, sample, first, last, mean=k.pointer("group_mean")[number])
        with k.loop(first, last) as channel:
            k.pointer("factor")[sample * k.integer("channels") + channel] = k.pointer("scale")[channel] * spread


@kernel
def finish_group_gradients(k: Builder) -> None:
    """Leaves each sample's part of the gradients of the scale and the bias."""
    rows, channels = k.integers("rows channels")
    for number, sample, first, last in _groups(k):
        spread = spread_of(k, k.pointer("variance")[number]).to(f64)
        level, slope = (k.variable(k.value(0, f64)) for _ in range(2))
        with k.loop(first, last) as channel:
            total, product = _channel_sums(k, sample, channel)
            at = sample * channels + channel
            k.pointer("bias_grads")[at], k.pointer("scale_grads")[at] = total.to(f32), (product * spread).to(f32)
            factor = k.pointer("factor")[at].to(f64)
            level -= total * factor
            slope -= product * factor
        count = (rows * (last - first)).to(f64)
        _spread_out(k, sample, first, last, level=level / count, slope=slope * spread * spread / count)


def _prepare(plan: Context, x: Buffer, epsilon: float, **vectors: Buffer) -> tuple[int, int, dict[str, Any]]:
    """The counts of tasks for a pass and for the work on groups, and the arguments that all steps share."""
    tasks, arguments = prepare_passes(plan, x, epsilon, x.dims[0], mean=plan.empty(x.dims[:2]), **vectors)
    arguments["samples"], arguments["groups"] = vectors["variance"].dims
    return tasks, plan.tasks(8 * tasks * x.dims[1], vectors["variance"].size), arguments


@lowering("group_norm", epilogue=True)
def lower(
    plan: Context, x: Buffer, scale: Buffer, bias: Buffer, *, groups: int, epsilon: float, epilogue: Epilogue
) -> tuple[Any, ...] | None:
    if not is_work(x):
        return None
    mean, variance = plan.empty((x.dims[0], groups)), plan.empty((x.dims[0], groups))
    tasks, finishers, arguments = _prepare(plan, x, epsilon, scale=scale, bias=bias, group_mean=mean, variance=variance)
    plan.launch(sum_moments(), tasks, arguments, label="group_norm moments", flops=4 * x.size)
    plan.launch(finish_group_moments(), finishers, arguments)
    plan.launch(find_group_factors(), finishers, arguments)
    out = add_output(plan, arguments, epilogue)
    plan.launch(normalize(out.code), tasks, arguments, label="group_norm", flops=3 * x.size, **out.arguments)
    return out, mean, variance


@lowering("group_norm_grad", epilogue=True)
def lower_grad(
    plan: Context,
    y: Buffer,
    x: Buffer,
    scale: Buffer,
    mean: Buffer,
    variance: Buffer,
    *,
    epsilon: float,
    epilogue: Epilogue,
) -> tuple[Any, ...] | None:
    if not is_work(x):
        return None
    results = {name: plan.empty(x.dims[:2]) for name in ("scale_grads", "bias_grads", "level", "slope")}
    tasks, finishers, arguments = _prepare(plan, x, epsilon, scale=scale, group_mean=mean, variance=variance, **results)
    arguments["y"] = plan.arrange(y, channels_last(y.ndim))
    plan.launch(find_group_factors(), finishers, arguments)
    plan.launch(sum_gradients(None), tasks, arguments, label="group_norm_grad sums", flops=4 * x.size)
    plan.launch(finish_group_gradients(), finishers, arguments)
    sums = [
        plan.lower("reduce_sum", results[name], axes=(0,), keepdims=False) for name in ("scale_grads", "bias_grads")
    ]
    out = add_output(plan, arguments, epilogue)
    plan.launch(
        normalize_grad(None, out.code), tasks, arguments, label="group_norm_grad", flops=5 * x.size, **out.arguments
    )
    return out, *sums
