"""Attention for a few queries, whose time is that of reading the keys and values once, as they lie.

The queries that share a head of keys are its *rows*. Threads take parts of the keys, and a second step weighs the
parts' results together. A part is read as a few long streams side by side (see `products.streaming`), so its scores
are kept in that order: slot `step * _STREAMS + stream`.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen import vmath
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.narrow import as_float32, narrow
from oarlock.backends.cpu.codegen.operations import element_of
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, f32, i32
from oarlock.backends.cpu.kernels.attention import FEWEST_QUERIES, HEADS_INSIDE, NEGLIGIBLE, matrix_arguments
from oarlock.backends.cpu.kernels.rows import fold_row, lane_sums
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core import dtypes
from oarlock.core.spec import Spec
from oarlock.core.symbolic.integers import ceil_div, gcd, hint, maximum, minimum, round_up, varies

_STREAMS = 4
_SHORTEST_PART = 32  # keys


def _row_of(k: Builder, name: str, element: Type, batch: Value, head: Value, row: Value) -> Pointer:
    strides = k.table(f"{name}_strides")
    return k.pointer(name, element) + (batch * strides[0] + head * strides[1] + row * strides[2])


def _weight(difference: Value) -> Value:
    k = difference.k
    return k.select(difference < NEGLIGIBLE, 0.0, vmath.exp_in_range(k.max(difference, NEGLIGIBLE)))


class _Part:
    """Some keys of some consecutive heads. Each head has `rows` rows in the scratch arrays and in the results."""

    def __init__(self, k: Builder, element: Type, height: int, unit: Value) -> None:
        self.k, self.element, self.height = k, element, height
        parts, keys, self.together, self.rows = k.integers("parts keys together rows")
        heads, part = divmod(unit, parts)
        self.batch, self.first_head = divmod(heads * self.together, k.integer("key_heads"))
        self.start, self.stop = keys * part // parts, keys * (part + 1) // parts
        self.steps = k.ceil_div(self.stop - self.start, _STREAMS)
        self.queries, self.scores = (k.pointer(n) + k.thread * k.integer(f"{n}_size") for n in ("scaled", "scores"))
        self.first_result = part * k.integer("all_rows") + heads * self.together * self.rows

    def place_of(self, head: Value, row: Value) -> tuple[Value, Value]:
        """A row's head of queries and its number there. Rows that only fill the last block repeat the last."""
        group, queries = self.k.integers("group queries")
        own, query = divmod(self.k.min(row, group * queries - 1), queries)
        return (self.first_head + head) * group + own, query

    def scores_of(self, number: Value) -> Pointer:
        return self.scores + number * self.steps * _STREAMS

    def result(self, number: Value) -> Pointer:
        return _result(self.k, self.first_result + number)

    @contextmanager
    def each_block(self, name: str) -> Iterator[tuple[Value, list[Pointer], list[Value]]]:
        """In the order of memory: a step, the streams' keys or values there, and the numbers of a block of rows."""
        k = self.k
        with k.loop(self.steps) as step, k.loop(self.together) as head:
            keys = [k.min(self.start + stream * self.steps + step, self.stop - 1) for stream in range(_STREAMS)]
            lines = [_row_of(k, name, self.element, self.batch, self.first_head + head, key) for key in keys]
            with k.loop(head * self.rows, (head + 1) * self.rows, self.height) as top:
                yield step, lines, [top + row for row in range(self.height)]


def _result(k: Builder, number: Value) -> Pointer:
    """A row's sums for one part. Its peak and its total of weights lie just before them."""
    return k.pointer("results") + (number * k.integer("result_size") + k.lanes)


def _score(part: _Part) -> None:
    k = part.k
    width, padded = k.integers("width padded_width")
    with k.loop(part.together) as head, k.loop(part.rows) as row:
        source = _row_of(k, "query", part.element, part.batch, *part.place_of(head, row))
        for at, mask in k.vectors(width):
            scaled = as_float32(source.load(at, mask, lanes=k.lanes)) * k.real("scale")
            part.queries.store((head * part.rows + row) * padded + at, scaled)
    with part.each_block("key") as (step, lines, numbers):
        totals = [[k.variable(k.zeros()) for _ in lines] for _ in numbers]
        for at, mask in k.vectors(width):
            factors = [part.queries.load(number * padded + at) for number in numbers]
            for stream, line in enumerate(lines):
                vector = as_float32(line.load(at, mask, lanes=k.lanes))
                for factor, own in zip(factors, totals):
                    own[stream].set(k.fma(factor, vector, own[stream]))
        for number, own in zip(numbers, totals):
            part.scores_of(number).store(step * _STREAMS, lane_sums(k, [_quartered(total.get()) for total in own]))


def _quartered(vector: Value) -> Value:
    """Four lanes with the same sum."""
    k = vector.k
    while (half := vector.type.lanes // 2) >= _STREAMS:
        vector = k.shuffle(vector, None, range(half)) + k.shuffle(vector, None, range(half, 2 * half))
    return vector


def _weigh(part: _Part, masked: bool, causal: bool) -> None:
    """Turns scores into exponentials, relative to each row's peak."""
    k, count = part.k, part.steps * _STREAMS
    with k.loop(part.together) as head, k.loop(part.rows) as row:
        own, query = part.place_of(head, row)
        line, result = part.scores_of(head * part.rows + row), part.result(head * part.rows + row)
        if masked:
            shifts, stride = _row_of(k, "mask", part.element, part.batch, own, query), k.table("mask_strides")[3]
            with k.loop(_STREAMS) as stream:
                first = part.start + stream * part.steps
                with k.loop(k.min(part.steps, part.stop - first)) as step:
                    line[step * _STREAMS + stream] += as_float32(shifts[(first + step) * stride])
        stop = k.min(part.stop, k.integer("keys") - k.integer("queries") + query + 1) if causal else part.stop

        def visible(at: Value, mask: Value | None) -> list[Value]:
            slots = k.iota() + at.to(i32)
            keys = (slots & _STREAMS - 1) * part.steps.to(i32) + (slots >> _STREAMS.bit_length() - 1)
            return [k.select(keys < (stop - part.start).to(i32), line.load(at, mask), -math.inf)]

        (peak,) = fold_row(k, count, visible, k.max, -math.inf)
        shift = k.select(peak == -math.inf, 0.0, peak)

        def weights(at: Value, mask: Value | None) -> list[Value]:
            line.store(at, value := _weight(visible(at, mask)[0] - shift), mask)
            return [value]

        result[-2], result[-1] = peak, fold_row(k, count, weights)[0]
        with k.loop(0, k.integer("value_width"), k.lanes) as at:
            result.store(at, k.zeros())


@kernel
def attend_to_parts(k: Builder, element: Type, height: int, masked: bool, causal: bool) -> None:
    with k.loop(*k.share(k.integer("units"))) as unit:
        part = _Part(k, element, height, unit)
        _score(part)
        _weigh(part, masked, causal)
        with part.each_block("value") as (step, lines, numbers):
            slots = [part.scores_of(number) + step * _STREAMS for number in numbers]
            weights = [[slot.broadcast(stream) for stream in range(_STREAMS)] for slot in slots]
            for at, mask in k.vectors(k.integer("value_width")):
                totals = [part.result(number).load(at) for number in numbers]
                for stream, line in enumerate(lines):
                    vector = as_float32(line.load(at, mask, lanes=k.lanes))
                    totals = [k.fma(own[stream], vector, total) for own, total in zip(weights, totals)]
                for number, total in zip(numbers, totals):
                    part.result(number).store(at, total)


@kernel
def merge_parts(k: Builder, element: Type) -> None:
    parts, all_rows, queries, group = k.integers("parts all_rows queries group")
    with k.loop(*k.share(k.integer("all_queries"))) as number:
        head, query = divmod(number, queries)
        first = head // group * k.integer("rows") + head % group * queries + query
        peak, total = k.variable(-math.inf), k.variable(k.zeros())
        with k.loop(parts) as part:
            peak.set(k.max(peak, _result(k, part * all_rows + first)[-2]))
        with k.loop(parts) as part:
            result = _result(k, part * all_rows + first)
            share = _weight(result.broadcast(-2) - peak)
            result[-2] = share.lane(0)
            total += share * result[-1]
        k.pointer("log_total")[number] = peak + vmath.log(total.get()).lane(0)
        out = _row_of(k, "out", element, *divmod(head, k.integer("key_heads") * group), query)
        for at, mask in k.vectors(k.integer("value_width")):
            sums = k.variable(k.zeros())
            with k.loop(parts) as part:
                result = _result(k, part * all_rows + first)
                sums.set(k.fma(result.broadcast(-2), result.load(at), sums))
            out.store(at, sums / total if element == f32 else narrow(sums / total, element), mask)


def has_few_queries(inputs: list[Spec]) -> bool:
    """Whether these kernels take an attention's inputs."""
    dims, dtype = inputs[0]
    is_work = dtypes.widened(dtype) is dtypes.float32 and not any(0 in spec.dims for spec in inputs)
    return is_work and bool(dims[2] < FEWEST_QUERIES)


@lowering("attention", "grouped_attention")
def lower(plan: Context, *inputs: Buffer, scale: float, causal: bool = False) -> tuple[Buffer, Buffer] | None:
    if not has_few_queries([Spec(x.dims, dtypes.from_numpy(x.dtype)) for x in inputs]):
        return None
    query, key, value, *masks = inputs
    (batch, heads, queries, width), (_, key_heads, keys, value_width) = query.dims, value.dims
    group, lanes, tallest = heads // key_heads, plan.isa.lanes, plan.isa.registers // _STREAMS - 1
    rows = group * queries
    height = tallest if varies(rows) else int(ceil_div(rows, ceil_div(rows, tallest)))
    rows = round_up(rows, height)
    together = key_heads if hint(key.strides[1]) < hint(key.strides[2]) else 1  # where heads alternate in memory
    sets, all_rows = batch * key_heads // together, batch * key_heads * rows
    parts = maximum(minimum(plan.threads // gcd(plan.threads, sets), keys // _SHORTEST_PART), 1)
    padded_width, result_size = round_up(width, lanes), round_up(value_width, lanes) + lanes
    out, log_total = (
        plan.empty((batch, heads, queries, value_width), query.dtype, HEADS_INSIDE),
        plan.empty(query.dims[:3]),
    )
    shared: dict[str, Any] = {
        "results": plan.empty((parts * all_rows, result_size)), "result_size": result_size, "parts": parts,
        "all_rows": all_rows, "rows": rows, "key_heads": key_heads, "group": group, "queries": queries,
        "value_width": value_width,
    }  # fmt: skip
    arguments = {**shared, **matrix_arguments(plan, query=query, key=key, value=value)}
    for name, size in (("scaled", padded_width), ("scores", ceil_div(keys, parts) + _STREAMS)):
        arguments[name] = plan.thread_scratch(together * rows * size)
        arguments[f"{name}_size"] = arguments[name].strides[0]
    if masks:
        arguments.update(mask=masks[0], mask_strides=masks[0].broadcast((batch, heads, queries, keys)).strides)
    flops, element = 2 * (query.size + out.size) * keys, element_of(query.dtype)
    plan.launch(
        attend_to_parts(element, height, bool(masks), causal),
        plan.tasks(flops // lanes + (key.nbytes + value.nbytes) // 4, sets * parts),
        arguments,
        label="attention",
        flops=flops,
        units=sets * parts,
        keys=keys,
        together=together,
        width=width,
        padded_width=padded_width,
        scale=scale,
    )
    shared.update(matrix_arguments(plan, out=out), log_total=log_total, all_queries=log_total.size)
    plan.launch(merge_parts(element), plan.tasks(parts * out.size // 2, log_total.size), shared)
    return out, log_total
