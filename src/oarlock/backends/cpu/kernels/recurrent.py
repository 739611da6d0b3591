"""A small recurrent layer on a few sequences, with its loop over time inside one kernel. A task runs one sequence."""

from __future__ import annotations

from collections.abc import Sequence

from oarlock.backends.cpu import isa
from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen import vmath
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Value, boolean
from oarlock.backends.cpu.kernels.lines import overlapping
from oarlock.backends.cpu.kernels.rows import is_work
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.runtime.recurrent import GATES

_TILE = 8  # vectors of gates that are summed together


def _cell(k: Builder, mode: str, fed: Sequence[Value], carried: Sequence[Value], state: Sequence[Value]) -> list[Value]:
    sums = [a + b for a, b in zip(fed, carried)]
    if mode == "GRU":
        candidate = vmath.tanh(fed[2] + vmath.sigmoid(sums[0]) * carried[2])
        return [(state[0] - candidate) * vmath.sigmoid(sums[1]) + candidate]
    if mode != "LSTM":
        return [vmath.tanh(sums[0]) if mode == "RNN_TANH" else k.max(sums[0], 0.0)]
    memory = vmath.sigmoid(sums[1]) * state[1] + vmath.sigmoid(sums[0]) * vmath.tanh(sums[2])
    return [vmath.sigmoid(sums[3]) * vmath.tanh(memory), memory]


@kernel
def run_sequences(k: Builder, mode: str, is_masked: bool) -> None:
    """`weight` has a row for each element of h. A thread's scratch has the gates that h contributes, then the state."""
    length, batch, hidden, reverse = k.integers("length batch hidden reverse")
    width, carried = GATES[mode] * hidden, k.pointer("scratch") + k.thread * k.integer("room")
    parts = [carried + (width + number * hidden) for number in range(1 + (mode == "LSTM"))]
    with k.loop(*k.share(batch)) as sequence:
        for number, part in enumerate(parts):
            for at, mask in k.vectors(hidden):
                part.store(at, k.pointer("state").load((number * batch + sequence) * hidden + at, mask), mask)
        with k.loop(length) as step:
            row = k.select(reverse != 0, length - 1 - step, step) * batch + sequence
            with k.when(k.pointer("live", boolean)[row] if is_masked else k.value(True)):
                for start in overlapping(k, width, _TILE * k.lanes):
                    places = [start + number * k.lanes for number in range(_TILE)]
                    totals = [k.variable(k.pointer("bias").load(place)) for place in places]
                    with k.loop(hidden) as at:
                        factor, weights = parts[0].broadcast(at), k.pointer("weight") + (at * width + start)
                        for number, total in enumerate(totals):
                            total.set(k.fma(weights.load(number * k.lanes), factor, total))
                    for place, total in zip(places, totals):
                        carried.store(place, total.get())
                for at, mask in k.vectors(hidden):
                    fed, own = (
                        [gates.load(gate * hidden + at, mask) for gate in range(GATES[mode])]
                        for gates in (k.pointer("fed") + row * width, carried)
                    )
                    for part, new in zip(parts, _cell(k, mode, fed, own, [part.load(at, mask) for part in parts])):
                        part.store(at, new, mask)
            for at, mask in k.vectors(hidden):
                k.pointer("out").store(row * hidden + at, parts[0].load(at, mask), mask)
        for number, part in enumerate(parts):
            for at, mask in k.vectors(hidden):
                k.pointer("last").store((number * batch + sequence) * hidden + at, part.load(at, mask), mask)


@lowering("recurrent_outputs")
def lower(plan: Context, *operands: Buffer, mode: str, reverse: bool) -> tuple[Buffer, Buffer] | None:
    fed, state, weight, bias, *live = operands
    (length, batch, width), hidden = fed.dims, state.dims[2]
    # Tiles of several sequences, or several threads' caches, serve the other cases better.
    if (
        not is_work(fed)
        or batch > plan.threads
        or weight.nbytes > isa.caches().l2 // 2
        or width < _TILE * plan.isa.lanes
    ):
        return None
    out, last = plan.empty((length, batch, hidden)), plan.empty(state.dims)
    scratch = plan.thread_scratch(width + 2 * hidden)
    given = zip(("fed", "state", "weight", "bias", "live"), (fed, state, weight.transposed((1, 0)), bias, *live))
    arguments = {name: plan.arrange(buffer) for name, buffer in given} | {"out": out, "last": last, "scratch": scratch}
    sizes = {"length": length, "batch": batch, "hidden": hidden, "reverse": int(reverse), "room": scratch.dims[1]}
    tasks, flops = plan.tasks(fed.size * hidden // 8, batch), 2 * fed.size * hidden
    plan.launch(run_sequences(mode, bool(live)), tasks, arguments | sizes, label=mode.lower(), flops=flops)
    return out, last
