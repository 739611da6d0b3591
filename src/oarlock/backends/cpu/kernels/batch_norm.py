"""Batch norm and its gradient: two passes each, and between them the arithmetic of each channel."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Value, f32, f64
from oarlock.backends.cpu.epilogue import Epilogue
from oarlock.backends.cpu.kernels.channel_passes import (
    Mask,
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
from oarlock.compiler.formulas import is_expressible, program_of
from oarlock.compiler.programs import ElementwiseProgram
from oarlock.core import dtypes
from oarlock.core.primitive import Primitive
from oarlock.core.spec import Spec
from oarlock.core.strides import channels_last
from oarlock.ir.builder import trace
from oarlock.ir.graph import needed_nodes
from oarlock.ops.norms import Settings, activation_grad


def _totals(k: Builder) -> Iterator[tuple[Value, Mask, Value, Value]]:
    """This task's vectors of channels, each with its two sums over all rows."""
    for at, mask in k.vectors(*k.share(k.integer("channels"), k.lanes)):
        totals = [k.variable(k.zeros(f64, k.lanes)) for _ in range(2)]
        with k.loop(k.integer("parts")) as part:
            for number, total in enumerate(totals):
                total += task_sums(k, part).load(number * k.integer("padded") + at, lanes=k.lanes)
        yield at, mask, totals[0].get(), totals[1].get()


@kernel
def finish_moments(k: Builder) -> None:
    x, scale, mean, variance, factor = k.pointers("x scale mean variance factor")
    share = 1.0 / k.integer("rows").to(f64)
    for at, mask, total, squares in _totals(k):
        centre = total * share
        found = k.max(squares * share - centre * centre, 0.0).to(f32)
        mean.store(at, (centre + finite(x.load(at, mask)).to(f64)).to(f32), mask)
        variance.store(at, found, mask)
        factor.store(at, scale.load(at, mask) * spread_of(k, found), mask)


@kernel
def find_factors(k: Builder) -> None:
    scale, variance, factor = k.pointers("scale variance factor")
    for at, mask in k.vectors(k.integer("channels")):
        factor.store(at, scale.load(at, mask) * spread_of(k, variance.load(at, mask)), mask)


@kernel
def finish_gradients(k: Builder) -> None:
    share = -1.0 / k.integer("rows").to(f64)
    for at, mask, total, product in _totals(k):
        spread = spread_of(k, k.pointer("variance").load(at, mask)).to(f64)
        factor = k.pointer("factor").load(at, mask).to(f64) * share
        results = (total, product * spread, total * factor, product * spread * spread * factor)
        for out, result in zip(k.pointers("bias_grad scale_grad level slope"), results):
            out.store(at, result.to(f32), mask)


def _finishers(plan: Context, arguments: dict[str, Any]) -> int:
    return plan.tasks(arguments["partials"].size, arguments["channels"] // plan.isa.lanes)


@lowering("batch_norm", epilogue=True)
def lower(
    plan: Context, x: Buffer, scale: Buffer, bias: Buffer, *, epsilon: float, epilogue: Epilogue
) -> tuple[Any, ...] | None:
    if not is_work(x):
        return None
    mean, variance = plan.empty(scale.dims), plan.empty(scale.dims)
    tasks, arguments = prepare_passes(plan, x, epsilon, scale=scale, bias=bias, mean=mean, variance=variance)
    plan.launch(sum_moments(), tasks, arguments, label="batch_norm moments", flops=4 * x.size)
    plan.launch(finish_moments(), _finishers(plan, arguments), arguments)
    out = add_output(plan, arguments, epilogue)
    plan.launch(normalize(out.code), tasks, arguments, label="batch_norm", flops=3 * x.size, **out.arguments)
    return out, mean, variance


def _gradients(
    plan: Context,
    y: Buffer,
    x: Buffer,
    gate: ElementwiseProgram | None,
    epsilon: float,
    epilogue: Epilogue,
    **vectors: Buffer,
) -> tuple[Any, ...]:
    """The gradients of `x`, the scale and the bias. A `gate` also needs `bias`, and its own `number0` and so on."""
    results = {name: plan.empty(x.dims[1:2]) for name in ("scale_grad", "bias_grad", "level", "slope")}
    tasks, arguments = prepare_passes(plan, x, epsilon, **vectors, **results)
    arguments["y"] = plan.arrange(y, channels_last(y.ndim))
    plan.launch(find_factors(), 1, arguments)
    plan.launch(sum_gradients(gate), tasks, arguments, label="batch_norm_grad sums", flops=4 * x.size)
    plan.launch(finish_gradients(), _finishers(plan, arguments), arguments)
    out = add_output(plan, arguments, epilogue)
    plan.launch(
        normalize_grad(gate, out.code), tasks, arguments, label="batch_norm_grad", flops=5 * x.size, **out.arguments
    )
    return out, results["scale_grad"], results["bias_grad"]


@lowering("batch_norm_grad", epilogue=True)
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
    return (
        _gradients(plan, y, x, None, epsilon, epilogue, scale=scale, mean=mean, variance=variance)
        if is_work(x)
        else None
    )


@lru_cache(maxsize=64)
def _gate(activation: Primitive, settings: Settings) -> tuple[ElementwiseProgram, list[Any]] | None:
    """The program of an activation's gradient, and the numbers that it takes after its two inputs."""
    graph = trace(lambda y, x: activation_grad(y, x, activation, settings), [Spec((), dtypes.float32)] * 2)
    nodes = needed_nodes(graph.nodes, graph.outputs)
    if not all(map(is_expressible, nodes)):
        return None
    program, inputs = program_of(nodes, graph.outputs, graph.inputs)
    return program, [value.constant for value in inputs[2:]]


@lowering("activated_batch_norm_grad", epilogue=True)
def lower_activated_grad(
    plan: Context,
    y: Buffer,
    x: Buffer,
    *inputs: Buffer,
    epsilon: float,
    activation: Primitive,
    settings: Settings,
    epilogue: Epilogue,
) -> tuple[Any, ...] | None:
    gate = _gate(activation, settings)
    if gate is None or not is_work(x):
        return None
    vectors = dict(zip(("scale", "bias", "mean", "variance"), inputs))
    vectors.update({f"number{at}": plan.constant(number) for at, number in enumerate(gate[1])})
    return _gradients(plan, y, x, gate[0], epsilon, epilogue, **vectors)
