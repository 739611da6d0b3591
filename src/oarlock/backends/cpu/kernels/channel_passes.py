"""The passes of batch and group norm over rows of channels: one that sums the columns, and one that applies vectors.

Sums are taken in float32 over a few rows at a time, and gathered in float64: by each task, and then over the tasks.
The rows fall into *samples*, each with `parts` tasks and statistics of its own. Batch norm has one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.epilogue import EpilogueCode
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.operations import elements, evaluate
from oarlock.backends.cpu.codegen.values import Pointer, Value, f64
from oarlock.backends.cpu.epilogue import Epilogue, FusedOutput
from oarlock.backends.cpu.kernels.products.tiles import finish_first
from oarlock.backends.cpu.lowering import Context
from oarlock.compiler.programs import ElementwiseProgram
from oarlock.core.strides import channels_last
from oarlock.core.symbolic.integers import ceil_div, round_up

_CHUNK = 16  # rows that are summed in float32
_LEAD = 1024  # elements by which prefetching is ahead, at least
_UNROLLED = 4

Mask = Value | None


def _own_rows(k: Builder) -> tuple[Value, Value]:
    rows, parts = k.integers("rows parts")
    sample, part = divmod(k.task, parts)
    return sample * rows + rows * part // parts, sample * rows + rows * (part + 1) // parts


def _statistics(k: Builder, names: str) -> list[Pointer]:
    """The vectors of this task's sample."""
    return [vector + k.task // k.integer("parts") * k.integer("channels") for vector in k.pointers(names)]


def _chunks(k: Builder) -> Iterator[tuple[Value, Value, Value, Mask]]:
    """This task's work, each piece as a first and last row and a vector of channels. Clears the task's sums first."""
    channels, padded = k.integers("channels padded")
    with k.loop(0, 2 * padded, k.lanes) as at:
        task_sums(k, k.task).store(at, k.zeros(f64, k.lanes))
    start, stop = _own_rows(k)
    with k.loop(start, stop, _CHUNK) as first:
        for at, mask in k.vectors(channels):
            yield first, k.min(first + _CHUNK, stop), at, mask


def task_sums(k: Builder, task: Value) -> Pointer:
    return k.pointer("partials", f64) + 2 * task * k.integer("padded")


def _sum_chunk(
    k: Builder, first: Value, last: Value, at: Value, factors: Callable[[Value], tuple[Value, Value]], ahead: str
) -> list[Value]:
    """The sums of `a` and `a * b` down one vector of channels, for the pair that `factors(offset)` gives.

    Going down columns defeats the processor's prefetching, so the next chunk of the arguments `ahead` is asked for.
    """
    channels = k.integer("channels")
    totals = [[k.variable(k.zeros()) for _ in range(2)] for _ in range(2)]
    wanted = k.variable(first * channels + k.max(_CHUNK * channels, _LEAD) + at * _CHUNK)

    def add(row: Value, plain: Any, product: Any) -> None:
        a, b = factors(row * channels + at)
        plain += a
        product.set(k.fma(a, b, product))

    whole = last - ((last - first) & (_UNROLLED - 1))
    with k.loop(first, whole, _UNROLLED) as row:
        for number in range(_UNROLLED):
            add(row + number, *totals[number % 2])
            finish_first(k, totals[number % 2])
        for source in k.pointers(ahead):
            for line in range(0, _UNROLLED * k.lanes, 16):
                source.prefetch(wanted + line)
        wanted += _UNROLLED * k.lanes
    with k.loop(whole, last) as row:
        add(row, *totals[0])
    return [(a + b).to(f64) for a, b in zip(*totals)]


def _keep(k: Builder, at: Value, terms: Sequence[Value]) -> None:
    for number, term in enumerate(terms):
        place = task_sums(k, k.task) + number * k.integer("padded") + at
        place.store(0, place.load(lanes=k.lanes) + term)


def _elements(k: Builder) -> Iterator[tuple[Value, Value, Mask]]:
    """This task's vectors in the order of memory, each as an offset, a channel and a mask."""
    channels = k.integer("channels")
    with k.loop(*_own_rows(k)) as row:
        for at, mask in k.vectors(channels):
            yield row * channels + at, at, mask


def finite(value: Value) -> Value:
    return value.k.select(value - value == 0.0, value, 0.0)


def spread_of(k: Builder, variance: Value) -> Value:
    return 1.0 / k.sqrt(variance + k.real("epsilon"))


def _twice_shifted(x: Pointer, shift: Value, mask: Mask, offset: Value) -> tuple[Value, Value]:
    shifted = x.load(offset, mask) - shift
    return shifted, shifted


@kernel
def sum_moments(k: Builder) -> None:
    """Moments about the first row. A chunk is summed about its own first row, so that little cancels in float32."""
    x, (rows, channels, parts) = k.pointer("x"), k.integers("rows channels parts")
    origin = x + k.task // parts * rows * channels
    for first, last, at, mask in _chunks(k):
        shift = finite(x.load(first * channels + at, mask))
        total, squares = _sum_chunk(k, first, last, at, partial(_twice_shifted, x, shift, mask), "x")
        distance = shift.to(f64) - finite(origin.load(at, mask)).to(f64)
        moved = k.fma(distance, (last - first).to(f64), total)
        _keep(k, at, (moved, k.fma(distance, total + moved, squares)))


@kernel
def normalize(k: Builder, epilogue: EpilogueCode) -> None:
    x, out = k.pointers("x out")
    vectors = [*_statistics(k, "mean factor"), k.pointer("bias")]
    for offset, at, mask in _elements(k):
        mean, factor, bias = (vector.load(at, mask) for vector in vectors)
        value = k.fma(x.load(offset, mask) - mean, factor, bias)
        out.store(offset, epilogue.apply(k, value, offset, at, mask), mask)


def _reader(
    k: Builder, gate: ElementwiseProgram | None, means: Pointer, at: Value, mask: Mask
) -> Callable[[Value], tuple[Value, Value]]:
    """A function from an offset to the gradient of the norm's output and the centred input.

    `gate` gives that gradient from `y` and the norm's output, which is computed again just as `normalize` did.
    """
    mean = means.load(at, mask)
    factor, bias = (vector.load(at, mask) for vector in k.pointers("factor bias")) if gate else (mean, mean)
    numbers = [
        k.pointer(f"number{n}", type).broadcast(0, k.lanes)
        for n, type in enumerate(elements(gate.inputs[2:] if gate else ()))
    ]

    def read(offset: Value) -> tuple[Value, Value]:
        grad, centred = k.pointer("y").load(offset, mask), k.pointer("x").load(offset, mask) - mean
        if gate:
            (grad,) = evaluate(k, gate, [grad, k.fma(centred, factor, bias), *numbers], k.lanes)
        return grad, centred

    return read


@kernel
def sum_gradients(k: Builder, gate: ElementwiseProgram | None) -> None:
    (means,) = _statistics(k, "mean")
    for first, last, at, mask in _chunks(k):
        _keep(k, at, _sum_chunk(k, first, last, at, _reader(k, gate, means, at, mask), "x y"))


@kernel
def normalize_grad(k: Builder, gate: ElementwiseProgram | None, epilogue: EpilogueCode) -> None:
    means, *vectors = _statistics(k, "mean level slope factor")
    for offset, at, mask in _elements(k):
        grad, centred = _reader(k, gate, means, at, mask)(offset)
        level, slope, factor = (vector.load(at, mask) for vector in vectors)
        value = k.fma(centred, slope, grad * factor + level)
        k.pointer("out").store(offset, epilogue.apply(k, value, offset, at, mask), mask)


def prepare_passes(
    plan: Context, x: Buffer, epsilon: float, samples: int = 1, /, **vectors: Buffer
) -> tuple[int, dict[str, Any]]:
    """The count of tasks for a pass over `x`, and the arguments that all steps share."""
    channels = x.dims[1]
    rows, padded = x.size // channels // samples, round_up(channels, 16)
    cycles = 4 * samples * rows * padded // plan.isa.lanes
    parts = ceil_div(plan.tasks(cycles, samples * ceil_div(rows, _CHUNK)), samples)
    tasks = samples * parts
    return tasks, {
        "x": plan.arrange(x, channels_last(x.ndim)), "rows": rows, "channels": channels, "padded": padded,
        "partials": plan.empty((tasks, 2, padded), np.float64), "parts": parts, "epsilon": epsilon,
        "factor": plan.empty((samples, channels)), **{name: plan.arrange(vector) for name, vector in vectors.items()},
    }  # fmt: skip


def add_output(plan: Context, arguments: dict[str, Any], epilogue: Epilogue) -> FusedOutput:
    """The result of the last pass, which may overwrite any of `arguments`."""
    out = epilogue.attach(plan, plan.empty(arguments["x"].dims, order=channels_last(arguments["x"].ndim)), 1)
    read = [value for value in arguments.values() if isinstance(value, Buffer)]
    plan.may_overwrite(out.buffer, *read, *out.operands.values())
    return out
