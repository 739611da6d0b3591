"""Batch norm and its gradient on rows of channels. Each is one pass that sums the columns and one that applies them.

Sums are taken in float32 over a few rows at a time, and gathered in float64: by each task, and then over the tasks.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from oarlock import dtypes
from oarlock.backends.cpu.buffers import Buffer, channels_last
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.programs import Program, evaluate
from oarlock.backends.cpu.codegen.tail import Tail
from oarlock.backends.cpu.codegen.values import Pointer, Value, f32, f64
from oarlock.backends.cpu.formulas import is_expressible, program_of
from oarlock.backends.cpu.kernels.rows import is_work
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.eager.primitive import Primitive
from oarlock.graph.builder import trace
from oarlock.graph.ir import needed_nodes
from oarlock.ops.norms import Settings, activation_grad
from oarlock.spec import Spec

_CHUNK = 32  # rows that are summed in float32
_UNROLLED = 4

Mask = Value | None


def _chunks(k: Builder) -> Iterator[tuple[Value, Value, Value, Mask]]:
    """This task's work, each piece as a first and last row and a vector of channels. Clears the task's sums first."""
    rows, channels, padded = k.integers("rows channels padded")
    with k.loop(0, 2 * padded, k.lanes) as at:
        _sums(k, k.task).store(at, k.zeros(f64, k.lanes))
    start, stop = k.share(rows)
    with k.loop(start, stop, _CHUNK) as first:
        for at, mask in k.vectors(channels):
            yield first, k.min(first + _CHUNK, stop), at, mask


def _sums(k: Builder, task: Value) -> Pointer:
    return k.pointer("partials", f64) + 2 * task * k.integer("padded")


def _sum_chunk(
    k: Builder, first: Value, last: Value, at: Value, factors: Callable[[Value], tuple[Value, Value]], ahead: str
) -> list[Value]:
    """The sums of `a` and `a * b` down one vector of channels, for the pair that `factors(offset)` gives.

    Going down columns defeats the processor's prefetching, so the next chunk of the arguments `ahead` is asked for.
    """
    channels = k.integer("channels")
    totals = [[k.variable(k.zeros()) for _ in range(2)] for _ in range(_UNROLLED)]
    wanted = k.variable(last * channels + at * _CHUNK)

    def add(row: Value, plain: Any, product: Any) -> None:
        a, b = factors(row * channels + at)
        plain += a
        product.set(k.fma(a, b, product))

    whole = last - ((last - first) & (_UNROLLED - 1))
    with k.loop(first, whole, _UNROLLED) as row:
        for number, own in enumerate(totals):
            add(row + number, *own)
        for source in k.pointers(ahead):
            for line in range(0, _UNROLLED * k.lanes, 16):
                source.prefetch(wanted + line, level=2)
        wanted += _UNROLLED * k.lanes
    with k.loop(whole, last) as row:
        add(row, *totals[0])
    return [((a + b) + (c + d)).to(f64) for a, b, c, d in zip(*totals)]


def _keep(k: Builder, at: Value, terms: Sequence[Value]) -> None:
    for number, term in enumerate(terms):
        place = _sums(k, k.task) + number * k.integer("padded") + at
        place.store(0, place.load(lanes=k.lanes) + term)


def _totals(k: Builder) -> Iterator[tuple[Value, Mask, Value, Value]]:
    """This task's vectors of channels, each with its two sums over all rows."""
    for at, mask in k.vectors(*k.share(k.integer("channels"), k.lanes)):
        totals = [k.variable(k.zeros(f64, k.lanes)) for _ in range(2)]
        with k.loop(k.integer("parts")) as part:
            for number, total in enumerate(totals):
                total += _sums(k, part).load(number * k.integer("padded") + at, lanes=k.lanes)
        yield at, mask, totals[0].get(), totals[1].get()


def _elements(k: Builder) -> Iterator[tuple[Value, Value, Mask]]:
    """This task's vectors in the order of memory, each as an offset, a channel and a mask."""
    rows, channels = k.integers("rows channels")
    with k.loop(*k.share(rows)) as row:
        for at, mask in k.vectors(channels):
            yield row * channels + at, at, mask


def _finite(value: Value) -> Value:
    return value.k.select(value - value == 0.0, value, 0.0)


def _spread(k: Builder, variance: Value) -> Value:
    return 1.0 / k.sqrt(variance + k.real("epsilon"))


def _twice_shifted(x: Pointer, shift: Value, mask: Mask, offset: Value) -> tuple[Value, Value]:
    shifted = x.load(offset, mask) - shift
    return shifted, shifted


@kernel
def sum_moments(k: Builder) -> None:
    """Moments about the first row. A chunk is summed about its own first row, so that little cancels in float32."""
    x, channels = k.pointer("x"), k.integer("channels")
    for first, last, at, mask in _chunks(k):
        shift = _finite(x.load(first * channels + at, mask))
        total, squares = _sum_chunk(k, first, last, at, partial(_twice_shifted, x, shift, mask), "x")
        distance = shift.to(f64) - _finite(x.load(at, mask)).to(f64)
        moved = k.fma(distance, (last - first).to(f64), total)
        _keep(k, at, (moved, k.fma(distance, total + moved, squares)))


@kernel
def finish_moments(k: Builder) -> None:
    x, scale, mean, variance, factor = k.pointers("x scale mean variance factor")
    share = 1.0 / k.integer("rows").to(f64)
    for at, mask, total, squares in _totals(k):
        centre = total * share
        found = k.max(squares * share - centre * centre, 0.0).to(f32)
        mean.store(at, (centre + _finite(x.load(at, mask)).to(f64)).to(f32), mask)
        variance.store(at, found, mask)
        factor.store(at, scale.load(at, mask) * _spread(k, found), mask)


@kernel
def find_factors(k: Builder) -> None:
    scale, variance, factor = k.pointers("scale variance factor")
    for at, mask in k.vectors(k.integer("channels")):
        factor.store(at, scale.load(at, mask) * _spread(k, variance.load(at, mask)), mask)


@kernel
def normalize(k: Builder, tail: Tail) -> None:
    x, out = k.pointers("x out")
    for offset, at, mask in _elements(k):
        mean, factor, bias = (vector.load(at, mask) for vector in k.pointers("mean factor bias"))
        value = k.fma(x.load(offset, mask) - mean, factor, bias)
        out.store(offset, tail.apply(k, value, offset, at, mask), mask)


def _reader(k: Builder, gate: Program | None, at: Value, mask: Mask) -> Callable[[Value], tuple[Value, Value]]:
    """A function from an offset to the gradient of the norm's output and the centred input.

    `gate` gives that gradient from `y` and the norm's output, which is computed again just as `normalize` did.
    """
    mean = k.pointer("mean").load(at, mask)
    factor, bias = (vector.load(at, mask) for vector in k.pointers("factor bias")) if gate else (mean, mean)
    numbers = [
        k.pointer(f"number{n}", type).broadcast(0, k.lanes) for n, type in enumerate(gate.inputs[2:] if gate else ())
    ]

    def read(offset: Value) -> tuple[Value, Value]:
        grad, centred = k.pointer("y").load(offset, mask), k.pointer("x").load(offset, mask) - mean
        if gate:
            (grad,) = evaluate(k, gate, [grad, k.fma(centred, factor, bias), *numbers], k.lanes)
        return grad, centred

    return read


@kernel
def sum_gradients(k: Builder, gate: Program | None) -> None:
    for first, last, at, mask in _chunks(k):
        _keep(k, at, _sum_chunk(k, first, last, at, _reader(k, gate, at, mask), "x y"))


@kernel
def finish_gradients(k: Builder) -> None:
    share = -1.0 / k.integer("rows").to(f64)
    for at, mask, total, product in _totals(k):
        spread = _spread(k, k.pointer("variance").load(at, mask)).to(f64)
        results = (total, product * spread, total * share, product * spread * spread * share)
        for out, result in zip(k.pointers("bias_grad scale_grad level slope"), results):
            out.store(at, result.to(f32), mask)


@kernel
def normalize_grad(k: Builder, gate: Program | None, tail: Tail) -> None:
    for offset, at, mask in _elements(k):
        grad, centred = _reader(k, gate, at, mask)(offset)
        level, slope, factor = (vector.load(at, mask) for vector in k.pointers("level slope factor"))
        value = k.fma(centred, slope, grad + level) * factor
        k.pointer("out").store(offset, tail.apply(k, value, offset, at, mask), mask)


def _passes(plan: Context, x: Buffer, epsilon: float, **vectors: Buffer) -> tuple[int, dict[str, Any]]:
    """The count of tasks for a pass over `x`, and the arguments that all steps share."""
    channels = x.dims[1]
    rows, padded = x.size // channels, -(-channels // 16) * 16
    tasks = plan.tasks(4 * rows * padded // plan.isa.lanes, -(-rows // _CHUNK))
    return tasks, {
        "x": plan.arrange(x, channels_last(x.ndim)), "rows": rows, "channels": channels, "padded": padded,
        "partials": plan.empty((tasks, 2, padded), np.float64), "parts": tasks, "epsilon": epsilon,
        "factor": plan.empty((channels,)), **{name: plan.arrange(vector) for name, vector in vectors.items()},
    }  # fmt: skip


def _finishers(plan: Context, arguments: dict[str, Any]) -> int:
    return plan.tasks(arguments["partials"].size, arguments["channels"] // plan.isa.lanes)


def _output(plan: Context, arguments: dict[str, Any]) -> tuple[Buffer, Tail]:
    """The result of the last pass, which joins the arguments, as do those of its tail."""
    out = plan.empty(arguments["x"].dims, order=channels_last(arguments["x"].ndim))
    tail, extra = plan.take_tail(out, 1)
    arguments.update(extra)
    plan.may_overwrite(out, *[value for value in arguments.values() if isinstance(value, Buffer)])
    arguments["out"] = out
    return out, tail


@lowering("batch_norm", tail=True)
def lower(plan: Context, x: Buffer, scale: Buffer, bias: Buffer, *, epsilon: float) -> tuple[Buffer, ...] | None:
    if not is_work(x):
        return None
    mean, variance = plan.empty(scale.dims), plan.empty(scale.dims)
    tasks, arguments = _passes(plan, x, epsilon, scale=scale, bias=bias, mean=mean, variance=variance)
    plan.launch(sum_moments(), tasks, label="batch_norm moments", flops=4 * x.size, **arguments)
    plan.launch(finish_moments(), _finishers(plan, arguments), **arguments)
    out, tail = _output(plan, arguments)
    plan.launch(normalize(tail), tasks, label="batch_norm", flops=3 * x.size, **arguments)
    return out, mean, variance


def _gradients(
    plan: Context, y: Buffer, x: Buffer, gate: Program | None, epsilon: float, **vectors: Buffer
) -> tuple[Buffer, ...]:
    """The gradients of `x`, the scale and the bias. A `gate` also needs `bias`, and its own `number0` and so on."""
    results = {name: plan.empty(x.dims[1:2]) for name in ("scale_grad", "bias_grad", "level", "slope")}
    tasks, arguments = _passes(plan, x, epsilon, **vectors, **results)
    arguments["y"] = plan.arrange(y, channels_last(y.ndim))
    plan.launch(find_factors(), 1, **arguments)
    plan.launch(sum_gradients(gate), tasks, label="batch_norm_grad sums", flops=4 * x.size, **arguments)
    plan.launch(finish_gradients(), _finishers(plan, arguments), **arguments)
    out, tail = _output(plan, arguments)
    plan.launch(normalize_grad(gate, tail), tasks, label="batch_norm_grad", flops=5 * x.size, **arguments)
    return out, results["scale_grad"], results["bias_grad"]


@lowering("batch_norm_grad", tail=True)
def lower_grad(
    plan: Context, y: Buffer, x: Buffer, scale: Buffer, mean: Buffer, variance: Buffer, *, epsilon: float
) -> tuple[Buffer, ...] | None:
    return _gradients(plan, y, x, None, epsilon, scale=scale, mean=mean, variance=variance) if is_work(x) else None


@lru_cache(maxsize=64)
def _gate(activation: Primitive, settings: Settings) -> tuple[Program, list[Any]] | None:
    """The program of an activation's gradient, and the numbers that it takes after its two inputs."""
    graph = trace(lambda y, x: activation_grad(y, x, activation, settings), [Spec((), dtypes.float32)] * 2)
    nodes = needed_nodes(graph.nodes, graph.outputs)
    if not all(map(is_expressible, nodes)):
        return None
    program, inputs = program_of(nodes, graph.outputs, graph.inputs)
    return program, [value.constant for value in inputs[2:]]


@lowering("activated_batch_norm_grad", tail=True)
def lower_activated_grad(
    plan: Context, y: Buffer, x: Buffer, *inputs: Buffer, epsilon: float, activation: Primitive, settings: Settings
) -> tuple[Buffer, ...] | None:
    gate = _gate(activation, settings)
    if gate is None or not is_work(x):
        return None
    vectors = dict(zip(("scale", "bias", "mean", "variance"), inputs))
    vectors.update({f"number{at}": plan.constant(number) for at, number in enumerate(gate[1])})
    return _gradients(plan, y, x, gate[0], epsilon, **vectors)
