"""A small recurrent layer, with its loop over time inside one kernel. Tasks share the sequences."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from oarlock.backends.cpu import isa
from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen import vmath
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Pointer, Value, boolean
from oarlock.backends.cpu.kernels.lines import overlapping
from oarlock.backends.cpu.kernels.rows import is_work
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.symbolic.integers import Integer, ceil_div, round_up
from oarlock.runtime.recurrent import GATES

_TILES = {1: 8, 3: 4}  # for a count of sequences that run together, the vectors of gates that are summed at once


def _cell(k: Builder, mode: str, fed: Sequence[Value], carried: Sequence[Value], state: Sequence[Value]) -> list[Value]:
    sums = [a + b for a, b in zip(fed, carried)]
    if mode == "GRU":
        candidate = vmath.tanh(fed[2] + vmath.sigmoid(sums[0]) * carried[2])
        return [(state[0] - candidate) * vmath.sigmoid(sums[1]) + candidate]
    if mode != "LSTM":
        return [vmath.tanh(sums[0]) if mode == "RNN_TANH" else k.max(sums[0], 0.0)]
    memory = vmath.sigmoid(sums[1]) * state[1] + vmath.sigmoid(sums[0]) * vmath.tanh(sums[2])
    return [vmath.sigmoid(sums[3]) * vmath.tanh(memory), memory]


def _carry(k: Builder, gates: int, rooms: Sequence[Pointer]) -> None:
    """Fills the start of each sequence's room with the gates that its h contributes."""
    hidden, vectors = k.integer("hidden"), _TILES[len(rooms)]
    width = gates * hidden
    for start in overlapping(k, width, vectors * k.lanes):
        places = [start + number * k.lanes for number in range(vectors)]
        totals = [[k.variable(k.pointer("bias").load(place)) for place in places] for _ in rooms]
        with k.loop(hidden) as at:
            factors = [room.broadcast(width + at) for room in rooms]
            weights = k.pointer("weight") + (at * width + start)
            for number in range(vectors):
                weight = weights.load(number * k.lanes)
                for factor, row in zip(factors, totals):
                    row[number].set(k.fma(weight, factor, row[number]))
        for room, row in zip(rooms, totals):
            for place, total in zip(places, row):
                room.store(place, total.get())


@kernel
def run_sequences(k: Builder, mode: str, is_masked: bool, together: int) -> None:
    """`weight` has a row for each element of h. A sequence's room has the gates that h contributes, then the state."""
    length, batch, hidden, reverse, room = k.integers("length batch hidden reverse room")
    width, scratch = GATES[mode] * hidden, k.scratch("scratch")
    with k.loop(*k.share(batch, together), together) as first:
        count = k.min(batch - first, together)

        def sequences() -> Iterator[tuple[Value, Pointer, list[Pointer]]]:
            with k.loop(count) as number:
                own = scratch + number * room
                yield first + number, own, [own + (width + part * hidden) for part in range(1 + (mode == "LSTM"))]

        for sequence, _, parts in sequences():
            for number, part in enumerate(parts):
                for at, mask in k.vectors(hidden):
                    part.store(at, k.pointer("state").load((number * batch + sequence) * hidden + at, mask), mask)
        with k.loop(length) as step:
            _carry(k, GATES[mode], [scratch + k.min(k.value(number), count - 1) * room for number in range(together)])
            for sequence, carried, parts in sequences():
                row = k.select(reverse != 0, length - 1 - step, step) * batch + sequence
                with k.when(k.pointer("live", boolean)[row] if is_masked else k.value(True)):
                    for at, mask in k.vectors(hidden):
                        fed, own = (
                            [gates.load(gate * hidden + at, mask) for gate in range(GATES[mode])]
                            for gates in (k.pointer("fed") + row * width, carried)
                        )
                        for part, new in zip(parts, _cell(k, mode, fed, own, [part.load(at, mask) for part in parts])):
                            part.store(at, new, mask)
                for at, mask in k.vectors(hidden):
                    k.pointer("out").store(row * hidden + at, parts[0].load(at, mask), mask)
        for sequence, _, parts in sequences():
            for number, part in enumerate(parts):
                for at, mask in k.vectors(hidden):
                    k.pointer("last").store((number * batch + sequence) * hidden + at, part.load(at, mask), mask)


def has_kernel(width: Integer, hidden: Integer) -> bool:
    """For a weight with these dims. A larger one is better spread over several threads' caches, a step at a time."""
    return bool(width >= _TILES[1] * isa.current().lanes and 4 * width * hidden <= isa.caches().l2 // 2)


@lowering("recurrent_outputs")
def lower(plan: Context, *operands: Buffer, mode: str, reverse: bool) -> tuple[Buffer, Buffer] | None:
    fed, state, weight, bias, *live = operands
    (length, batch, width), hidden = fed.dims, state.dims[2]
    if not is_work(fed) or not has_kernel(width, hidden):
        return None
    out, last = plan.empty((length, batch, hidden)), plan.empty(state.dims)
    given = zip(("fed", "state", "weight", "bias", "live"), (fed, state, weight.transposed((1, 0)), bias, *live))
    arguments: dict[str, Any] = {name: plan.arrange(buffer) for name, buffer in given} | {"out": out, "last": last}
    room, flops = round_up(width + 2 * hidden, plan.isa.lanes), 2 * fed.size * hidden
    arguments |= {"length": length, "batch": batch, "hidden": hidden, "reverse": int(reverse), "room": room}
    for is_many in plan.branches(batch > 2 * plan.threads):
        together = max(_TILES) if is_many else 1
        scratch = plan.thread_scratch(together * room)
        code, tasks = run_sequences(mode, bool(live), together), plan.tasks(flops // 16, ceil_div(batch, together))
        own = {"scratch": scratch, "scratch_stride": scratch.strides[0], "label": mode.lower(), "flops": flops}
        plan.launch(code, tasks, arguments | own)
    return out, last
