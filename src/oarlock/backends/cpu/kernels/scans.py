"""Running sums, products, extremes and linear recurrences along any axis. Floats run in float64."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen import vmath
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Type, Value, f64, i64, type_of
from oarlock.backends.cpu.kernels.lines import lines_of
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.symbolic.integers import ceil_div

_BLOCK = 256  # columns that are followed together
_EXTREMES = ("largest", "smallest")


def _next(k: Builder, how: str, state: Sequence[Value], inputs: Sequence[Value], step: Value) -> list[Value]:
    """The state after one more element. Its last part is the result."""
    total, x = state[0], inputs[-1]
    if how in _EXTREMES:
        wins = (x >= total if how == "largest" else x <= total) | (x != x)
        return [k.select(wins, x, total), k.select(wins, step, state[1])]
    if how == "logcumsumexp":
        excess = k.select(total == x, math.log(2), vmath.log1p(vmath.exp(-abs(total - x))))
        return [k.maximum(total, x) + excess]
    return [k.fma(inputs[0], total, x) if how == "recurrence" else total + x if how == "cumsum" else total * x]


@kernel
def scan(k: Builder, element: Type, how: str, by_rows: bool) -> None:
    """Lines start at the row `origin`, and go on in the `direction` 1 or -1."""
    outer, length, inner, origin, direction = k.integers("outer length inner origin direction")
    wide = f64 if element.kind == "f" else element
    types = [wide, i64] if how in _EXTREMES else [wide]
    sources = k.pointers("factors x" if how == "recurrence" else "x", element)
    out, lanes = k.pointer("out", i64 if how in _EXTREMES else element), 1 if by_rows else k.lanes

    def advance(state: Sequence[Value] | None, offset: Value, step: Value, mask: Value | None) -> list[Value]:
        inputs = [source.load(offset, mask, lanes=lanes).to(wide) for source in sources]
        after = [inputs[-1], k.zeros(i64, lanes)][: len(types)] if state is None else _next(k, how, state, inputs, step)
        out.store(offset, after[-1].to(out.element), mask)
        return after

    if by_rows:
        with k.loop(*k.share(outer)) as row:
            start = row * length + origin
            variables = [k.variable(part) for part in advance(None, start, origin, None)]
            with k.loop(1, length) as step:
                for variable, part in zip(variables, advance(variables, start + step * direction, step, None)):
                    variable.set(part)
        return
    blocks, states = k.ceil_div(inner, _BLOCK), [k.stack(_BLOCK, type) for type in types]

    def advance_block(start: Value, count: Value, step: Value, is_first: bool) -> None:
        for at, mask in k.vectors(count):
            before = None if is_first else [state.load(at, lanes=lanes) for state in states]
            for state, part in zip(states, advance(before, start + at, step, mask)):
                state.store(at, part)

    with k.loop(*k.share(outer * blocks)) as unit:
        matrix, block = divmod(unit, blocks)
        start, count = (matrix * length + origin) * inner + block * _BLOCK, k.min(inner - block * _BLOCK, _BLOCK)
        advance_block(start, count, origin, True)
        with k.loop(1, length) as step:
            advance_block(start + step * direction * inner, count, step, False)


def _lower(how: str, plan: Context, *inputs: Buffer, axis: int) -> Buffer | None:
    x = inputs[-1]
    if type_of(x.dtype) is None or x.dtype == np.bool_ or not x.size:
        return None
    is_reversed = bool(x.strides[axis] < 0)  # as a gradient's is: the kernel runs backwards, and nothing is copied

    def as_stored(buffer: Buffer) -> Buffer:
        return buffer.sliced(axis, buffer.dims[axis] - 1, buffer.dims[axis], -1) if is_reversed else buffer

    x, order, outer, length, inner = lines_of(plan, as_stored(x), axis)
    factors = {"factors": plan.arrange(as_stored(inputs[0]), order)} if how == "recurrence" else {}
    out = plan.empty(x.dims, np.int64 if how in _EXTREMES else x.dtype, order)
    tasks = plan.tasks(x.size * (60 if how == "logcumsumexp" else 1), outer * ceil_div(inner, _BLOCK))
    sizes = {"outer": outer, "length": length, "inner": inner, "origin": length - 1 if is_reversed else 0}
    code = scan(x.element, how, bool(inner == 1))
    plan.launch(code, tasks, sizes | factors, label=how, x=x, out=out, direction=-1 if is_reversed else 1)
    return as_stored(out)


for _name in ("cumsum", "cumprod", "logcumsumexp", "recurrence"):
    lowering(_name)(partial(_lower, _name))


@lowering("running_extreme")
def lower_running_extreme(plan: Context, x: Buffer, *, axis: int, largest: bool) -> Buffer | None:
    return _lower("largest" if largest else "smallest", plan, x, axis=axis)
