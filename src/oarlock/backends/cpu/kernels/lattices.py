"""The CTC and transducer losses with their slopes. A task takes whole sequences, and only as far as their lengths.

Log-probabilities are summed in float64. The small corrections of each step are worked out in the scores' own type.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen import vmath
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import Kernel, kernel
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, f64, i64
from oarlock.backends.cpu.kernels.rows import fold_row, is_work
from oarlock.backends.cpu.kernels.softmax import peak_and_total
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.symbolic.integers import Integer
from oarlock.ops.lattices import checked_lengths

_FLOATS = (np.dtype(np.float32), np.dtype(np.float64))
_MARGIN = 2  # impossible states before and after each row, as far as a path can jump


def _log_sum(element: Type, *terms: Value) -> Value:
    k = terms[0].k
    peak = functools.reduce(k.max, terms)
    shift = k.select(peak == -math.inf, 0.0, peak)
    first, *others = [vmath.exp((term - shift).to(element)) for term in terms]
    return shift + vmath.log(sum(others, first)).to(f64)


def _length(k: Builder, name: str, sequence: Value, least: int, most: Value) -> Value:
    return k.clamp(k.pointer(name, i64)[sequence], least, most)


@kernel
def ctc(k: Builder, element: Type, per_frame: bool) -> None:
    """The scratch has rows for the cost of skipping to each state, two of suffixes, and each frame's prefixes."""
    length, width, pitch = k.integers("length width pitch")
    lanes, skips = k.lanes_of(element), k.pointer("scratch", f64) + (k.thread * k.integer("room") + _MARGIN)
    prefixes = skips + 3 * pitch

    def step(row: Pointer, at: Value, direction: int) -> Value:
        own, next_one, jump = (row.load(at + distance * direction, lanes=lanes) for distance in range(3))
        return _log_sum(element, own, next_one, jump + skips.load(at + 1 + direction, lanes=lanes))

    with k.loop(*k.share(k.integer("batch"))) as sequence:
        frames = _length(k, "frames", sequence, 0, length)
        count = 2 * _length(k, "labels", sequence, 0, (width - 1) // 2) + 1
        scores, slopes = (start + sequence * length * width for start in k.pointers("scores slopes", element))
        with k.loop(-_MARGIN, (frames + 4) * pitch - _MARGIN) as at:
            skips[at] = -math.inf
        states = k.pointer("states", i64) + sequence * width
        with k.loop(2, count) as at, k.when(states[at] != states[at - 2]):
            skips[at] = 0.0
        prefixes[0], skips[pitch + count - 1] = 0.0, 0.0
        with k.loop(frames) as frame, k.loop(0, count, lanes) as at:
            own = scores.load(frame * width + at, k.mask(count - at, lanes), fill=-math.inf).to(f64)
            prefixes.store((frame + 1) * pitch + at, step(prefixes + frame * pitch, at, -1) + own)
        last = prefixes + (frames * pitch + count)
        total = _log_sum(element, last[-1], last[-2])
        is_possible, factor = total != -math.inf, -1.0 / k.max(frames, 1).to(element) if per_frame else -1.0
        k.pointer("out", element)[sequence] = k.select(is_possible, -total, 0.0).to(element)
        with k.loop(k.select(is_possible, frames, 0)) as done, k.loop(0, count, lanes) as at:
            frame, mask = frames - 1 - done, k.mask(count - at, lanes)
            suffix = step(skips + (1 + (done & 1)) * pitch, at, 1)
            own = scores.load(frame * width + at, mask, fill=-math.inf).to(f64)
            skips.store((2 - (done & 1)) * pitch + at, suffix + own)
            share = prefixes.load((frame + 1) * pitch + at, lanes=lanes) + suffix - total
            slopes.store(frame * width + at, vmath.exp(share.to(element)) * factor, mask)


def _frames(k: Builder) -> Iterator[tuple[Pointer, Value, Pointer, Value, Value]]:
    """For each frame: its row of `out` and that row's offset, its states, their offset in a lattice, and their count.

    The count is zero for a frame of padding.
    """
    batch, length, width, columns = k.integers("batch length width columns")
    with k.loop(*k.share(length * batch)) as row:
        frame, sequence = divmod(row, batch)
        count = 2 * _length(k, "labels", sequence, 0, (width - 1) // 2) + 1
        count = k.select(frame < _length(k, "frames", sequence, 0, length), count, 0)
        states = k.pointer("states", i64) + sequence * width
        yield k.pointer("out") + row * columns, row * columns, states, (sequence * length + frame) * width, count


@kernel
def ctc_scores(k: Builder) -> None:
    """The log-probabilities of each frame's states. `out` gets the softmax times a total, which `totals` keeps."""
    columns = k.integer("columns")
    for weights, offset, states, start, count in _frames(k):
        with k.when(count > 0):
            line = k.pointer("x") + offset
            peak, total = peak_and_total(k, line, weights)
            k.pointer("totals")[start // k.integer("width")], log_total = total, vmath.log(total)
            with k.loop(count) as at:
                k.pointer("scores")[start + at] = line[k.clamp(states[at], 0, columns - 1)] - peak - log_total
                k.pointer("slopes")[start + at] = 0.0  # as they stay for an impossible sequence


@kernel
def ctc_logit_slopes(k: Builder) -> None:
    """Turns what `ctc_scores` left in `out` into the slopes of the logits."""
    columns = k.integer("columns")
    for out, _, states, start, count in _frames(k):
        for is_padding in k.branches(count == 0):
            if is_padding:
                for at, mask in k.vectors(columns):
                    out.store(at, k.zeros(), mask)
                continue
            slopes = k.pointer("slopes") + start
            (share,) = fold_row(k, count, lambda at, mask: [slopes.load(at, mask)])  # noqa: B023
            factor = -share / k.pointer("totals")[start // k.integer("width")]
            for at, mask in k.vectors(columns):
                out.store(at, out.load(at, mask) * factor, mask)
            with k.loop(count) as at:
                out[k.clamp(states[at], 0, columns - 1)] += slopes[at]


@kernel
def transducer(k: Builder, element: Type) -> None:
    """The scratch has one row of suffixes, and then each frame's prefixes."""
    length, width = k.integers("length width")
    suffixes = k.pointer("scratch", f64) + k.thread * k.integer("room")
    prefixes, never = suffixes + width, k.value(-math.inf, f64)
    with k.loop(*k.share(k.integer("batch"))) as sequence:
        frames, count = _length(k, "frames", sequence, 1, length), _length(k, "labels", sequence, 0, width - 1)
        scores, slopes = (start + sequence * length * width * 2 for start in k.pointers("scores slopes", element))

        def leaving(node: Value, way: int, exists: Value) -> Value:
            node = k.max(node, 0)
            return k.select(exists, prefixes[node] + scores[2 * node + way].to(f64), never)

        with k.loop(frames) as frame, k.loop(count + 1) as label:
            node = frame * width + label
            reached = _log_sum(element, leaving(node - width, 0, frame > 0), leaving(node - 1, 1, label > 0))
            prefixes[node] = k.select(node == 0, 0.0, reached)
        total = leaving((frames - 1) * width + count, 0, k.value(True))
        k.pointer("out", element)[sequence] = (-total).to(element)
        with k.loop(count + 1) as label:
            suffixes[label] = k.select(label == count, 0.0, never)
        with k.loop(frames) as frames_done, k.loop(count + 1) as labels_done:
            label = count - labels_done
            node = (frames - 1 - frames_done) * width + label
            blank = scores[2 * node].to(f64) + suffixes[label]
            emission = k.select(label < count, scores[2 * node + 1].to(f64) + suffixes[k.min(label + 1, count)], never)
            suffixes[label] = _log_sum(element, blank, emission)
            factors = k.value(-1.0, element), -1.0 - k.real("fast_emit", element)
            for way, (rest, factor) in enumerate(zip((blank, emission), factors)):
                slopes[2 * node + way] = vmath.exp((prefixes[node] + rest - total).to(element)) * factor


def _launch(plan: Context, code: Kernel, scores: Buffer, slopes: Buffer, room: Integer, **arguments: Any) -> Buffer:
    """Gives the losses. `slopes` must hold zeros wherever a sequence has none."""
    batch, length, width = scores.dims[:3]
    out, scratch = plan.empty((batch,), scores.dtype), plan.thread_scratch(room, np.float64)
    arguments.update(scores=plan.arrange(scores), out=out, slopes=slopes, scratch=scratch, room=scratch.dims[1])
    plan.launch(code, plan.tasks(20 * scores.size, batch), batch=batch, length=length, width=width, **arguments)
    return out


def _checked(plan: Context, lengths: Buffer, function: str, what: str, low: int, high: Integer) -> Buffer:
    return plan.lower(checked_lengths.name, lengths, function=function, what=what, low=low, high=high)  # type: ignore[no-any-return]


def _sequences(plan: Context, length: Integer, states: Buffer, frames: Buffer, labels: Buffer) -> dict[str, Buffer]:
    frames = _checked(plan, frames, "ctc_loss", "input", 0, length)
    labels = _checked(plan, labels, "ctc_loss", "label", 0, states.dims[1] // 2)
    return {"states": plan.arrange(states), "frames": frames, "labels": labels}


def _launch_ctc(plan: Context, scores: Buffer, slopes: Buffer, per_frame: bool, sequences: dict[str, Buffer]) -> Buffer:
    _, length, width = scores.dims
    code, pitch = ctc(scores.element, bool(per_frame)), width + plan.isa.lanes + 2 * _MARGIN
    return _launch(plan, code, scores, slopes, (length + 4) * pitch, pitch=pitch, **sequences)


@lowering("ctc")
def lower_ctc(
    plan: Context, scores: Buffer, states: Buffer, *lengths: Buffer, per_frame: bool
) -> tuple[Buffer, Buffer] | None:
    if scores.dtype not in _FLOATS or states.dtype != np.int64 or not scores.size:
        return None
    sequences = _sequences(plan, scores.dims[1], states, *lengths)
    slopes = plan.fill(plan.empty(scores.dims, scores.dtype))
    return _launch_ctc(plan, scores, slopes, per_frame, sequences), slopes


@lowering("ctc_of_logits")
def lower_ctc_of_logits(
    plan: Context, x: Buffer, states: Buffer, *lengths: Buffer, per_frame: bool
) -> tuple[Buffer, Buffer] | None:
    if not is_work(x) or states.dtype != np.int64:
        return None
    (length, batch, columns), width = x.dims, states.dims[1]
    sequences, out = _sequences(plan, length, states, *lengths), plan.empty(x.dims)
    scores, slopes = (plan.empty((batch, length, width)) for _ in range(2))
    sizes = {"batch": batch, "length": length, "width": width, "columns": columns}
    shared = {**sizes, **sequences, "out": out, "slopes": slopes, "totals": plan.empty((batch, length))}
    tasks = plan.tasks(x.size + scores.size, length * batch)
    plan.launch(ctc_scores(), tasks, shared, x=plan.arrange(x), scores=scores)
    losses = _launch_ctc(plan, scores, slopes, per_frame, sequences)
    plan.launch(ctc_logit_slopes(), tasks, shared)
    return losses, out


@lowering("transducer")
def lower_transducer(
    plan: Context, scores: Buffer, frames: Buffer, labels: Buffer, *, fast_emit: float
) -> tuple[Buffer, Buffer] | None:
    if scores.dtype not in _FLOATS or not scores.size:
        return None
    _, length, width, _ = scores.dims
    frames = _checked(plan, frames, "rnnt_loss", "input", 1, length)
    labels = _checked(plan, labels, "rnnt_loss", "label", 0, width - 1)
    code, slopes = transducer(scores.element), plan.fill(plan.empty(scores.dims, scores.dtype))
    given = {"frames": frames, "labels": labels, "fast_emit": fast_emit}
    return _launch(plan, code, scores, slopes, (length + 1) * width, **given), slopes
