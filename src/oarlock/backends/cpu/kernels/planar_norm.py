"""Group and instance norm of row-major images. A group is one run of memory, and stays in the cache between passes."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod
from typing import Any

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Value, f32
from oarlock.backends.cpu.epilogue import Epilogue
from oarlock.backends.cpu.kernels.channel_passes import spread_of
from oarlock.backends.cpu.kernels.rows import fold_row, is_work
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.symbolic.integers import Integer

_FEWEST_PIXELS = 64


def _planes(k: Builder, group: Value) -> Iterator[tuple[Value, Value]]:
    """Loops over a group's planes. Gives each one's number among all, and its channel."""
    planes = k.integer("planes")
    with k.loop(group * planes, (group + 1) * planes) as plane:
        yield plane, plane % k.integer("channels")


@kernel
def normalize_planes(k: Builder) -> None:
    (x, out), pixels = k.pointers("x out"), k.integer("pixels")
    count = k.integer("planes") * pixels
    with k.loop(*k.share(k.integer("groups"))) as group:
        own = x + group * count
        guess = fold_row(k, count, lambda at, mask: [own.load(at, mask)])[0] / count.to(f32)

        def moments(at: Value, mask: Value | None) -> list[Value]:
            centred = own.load(at, mask) - guess
            return [centred, centred * centred]

        error, square = (total / count.to(f32) for total in fold_row(k, count, moments, results=2))
        mean, variance = guess + error, k.max(square - error * error, 0.0)
        k.pointer("mean")[group], k.pointer("variance")[group] = mean, variance
        for plane, channel in _planes(k, group):
            factor, bias = k.pointer("scale")[channel] * spread_of(k, variance), k.pointer("bias")[channel]
            for at, mask in k.vectors(plane * pixels, (plane + 1) * pixels):
                out.store(at, k.fma(x.load(at, mask) - mean, factor, bias), mask)


@kernel
def normalize_planes_grad(k: Builder) -> None:
    """Leaves each sample's part of the gradients of the scale and the bias."""
    (y, x, out, scale), pixels = k.pointers("y x out scale"), k.integer("pixels")
    with k.loop(*k.share(k.integer("groups"))) as group:
        mean, spread = k.pointer("mean")[group], spread_of(k, k.pointer("variance")[group])
        levels, slopes = k.variable(0.0), k.variable(0.0)
        for plane, channel in _planes(k, group):

            def terms(at: Value, mask: Value | None, start: Value = plane * pixels) -> list[Value]:
                grad = y.load(start + at, mask)
                return [grad, grad * (x.load(start + at, mask) - mean)]

            total, product = fold_row(k, pixels, terms, results=2)
            k.pointer("bias_grads")[plane], k.pointer("scale_grads")[plane] = total, product * spread
            levels -= total * scale[channel]
            slopes -= product * spread * scale[channel]
        share = spread / (k.integer("planes") * pixels).to(f32)
        level, slope = levels * share, slopes * share * spread
        for plane, channel in _planes(k, group):
            factor = scale[channel] * spread
            for at, mask in k.vectors(plane * pixels, (plane + 1) * pixels):
                out.store(at, k.fma(x.load(at, mask) - mean, slope, k.fma(y.load(at, mask), factor, level)), mask)


def _arguments(plan: Context, x: Buffer, groups: Integer, epsilon: float) -> dict[str, Any] | None:
    """None if the kernels for channels-last images do better."""
    if not is_work(x) or x.strides[1] == 1 or not x.is_dense():
        return None
    pixels, count = prod(x.dims[2:]), x.dims[0] * groups
    if pixels < _FEWEST_PIXELS or count < plan.threads:
        return None
    sizes = {"groups": count, "planes": x.dims[1] // groups, "channels": x.dims[1], "pixels": pixels}
    return {"x": x, "out": plan.empty(x.dims), "epsilon": epsilon, **sizes}


@lowering("group_norm", epilogue=True, first=True)
def lower(
    plan: Context, x: Buffer, scale: Buffer, bias: Buffer, *, groups: int, epsilon: float, epilogue: Epilogue
) -> tuple[Buffer, ...] | None:
    if (arguments := _arguments(plan, x, groups, epsilon)) is None:
        return None
    mean, variance = plan.empty((x.dims[0], groups)), plan.empty((x.dims[0], groups))
    arguments.update(scale=plan.arrange(scale), bias=plan.arrange(bias), mean=mean, variance=variance)
    plan.launch(normalize_planes(), plan.tasks(x.size // 2, mean.size), arguments, label="group_norm", flops=7 * x.size)
    return arguments["out"], mean, variance


@lowering("group_norm_grad", epilogue=True, first=True)
def lower_grad(plan: Context, *inputs: Buffer, epsilon: float, epilogue: Epilogue) -> tuple[Buffer, ...] | None:
    y, x, scale, mean, variance = inputs
    if (arguments := _arguments(plan, x, mean.dims[1], epsilon)) is None:
        return None
    parts = {name: plan.empty(x.dims[:2]) for name in ("scale_grads", "bias_grads")}
    given = dict(zip(("y", "scale", "mean", "variance"), map(plan.arrange, (y, scale, mean, variance))))
    tasks = plan.tasks(x.size // 2, mean.size)
    plan.launch(normalize_planes_grad(), tasks, arguments | parts | given, label="group_norm_grad", flops=9 * x.size)
    return arguments["out"], *[plan.lower("reduce_sum", part, axes=(0,), keepdims=False) for part in parts.values()]
