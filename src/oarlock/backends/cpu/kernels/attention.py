"""Attention and its gradient, for one block of queries at a time, so that the score matrix is never in memory.

Vectors run along the queries. Keys and values are then read an element at a time, with any strides and no packing,
and the softmax adds whole vectors rather than lanes. A *panel* is a matrix whose rows are one block wide.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen import vmath
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Pointer, Value, i32
from oarlock.backends.cpu.isa import Isa
from oarlock.backends.cpu.kernels.rows import is_work
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.symbolic.integers import ceil_div, maximum, minimum, round_up

_VECTORS = 2  # in a block
FEWEST_QUERIES = 4  # with fewer, most lanes would idle, so `decoding` takes those
NEGLIGIBLE = -64.0  # a weight below its exponential is zero, since subnormal numbers are slow to compute with
_LONG = 1024  # from this length, the rows of a head are worth gathering, as they then fill the cache evenly
_LINE = 16  # elements in a line of the cache
HEADS_INSIDE = (0, 2, 1, 3)  # the layout in which merging the heads is a view

NO_MASK, BY_KEY, BY_PAIR = "none", "key", "pair"


def _tile_rows(isa: Isa) -> int:
    return 8 if isa.registers >= 32 else 6 if isa.fma else 4


class _Matrix(NamedTuple):
    start: Pointer
    row_stride: Value | int
    column_stride: Value | int = 1

    @property
    def transposed(self) -> _Matrix:
        return _Matrix(self.start, self.column_stride, self.row_stride)

    def row(self, index: Value | int) -> Pointer:
        return self.start + index * self.row_stride


class _Wanted(NamedTuple):
    """Rows that the next piece of work will use. They lie too far apart for the processor to prefetch."""

    matrix: _Matrix
    rows: Value
    width: Value

    def prefetch(self, k: Builder, first: Value, count: int) -> None:
        with k.when(first < self.rows), k.loop(0, self.width, _LINE) as at:
            for row in range(count):
                self.matrix.row(first + row).prefetch(at)


def _product(
    k: Builder, left: _Matrix, rows: Value, depth: Value, right: _Matrix, wanted: Sequence[_Wanted] = ()
) -> Iterator[tuple[Value, list[Value], Value]]:
    """The rows of `left @ right`, which are one block wide: each one's number, its vectors, and its row of `left`.

    The last tile is filled up with repeats of the last row.
    """
    count = _tile_rows(k.isa)
    with k.loop(0, rows, count) as first:
        for rows_ahead in wanted:
            rows_ahead.prefetch(k, first, count)
        sources = [k.min(first + number, rows - 1) for number in range(count)]
        lines = [left.row(source) for source in sources]
        totals = [[k.variable(k.zeros()) for _ in range(_VECTORS)] for _ in lines]
        with k.loop(depth) as step:
            vectors = _load(k, right.row(step))
            for line, own in zip(lines, totals):
                factor = line.broadcast(step * left.column_stride)
                for total, vector in zip(own, vectors):
                    total.set(k.fma(factor, vector, total))
        for number, own in enumerate(totals):
            yield first + number, [total.get() for total in own], sources[number]


def _load(k: Builder, line: Pointer) -> list[Value]:
    return [line.load(number * k.lanes) for number in range(_VECTORS)]


def _store(k: Builder, line: Pointer, vectors: Sequence[Value]) -> None:
    for number, vector in enumerate(vectors):
        line.store(number * k.lanes, vector)


def _to_panel(k: Builder, source: _Matrix, count: Value, width: Value, panel: _Matrix, factor: Value | float) -> None:
    """Transpose `count` rows. Lanes beyond them repeat the last."""
    with k.loop(0, _VECTORS * k.lanes, k.lanes) as first:
        for at, mask in k.vectors(width):
            square = [source.row(k.min(first + lane, count - 1)).load(at, mask) for lane in range(k.lanes)]
            for lane, vector in enumerate(k.transpose(square)):
                panel.row(at + lane).store(first, vector * factor)


def _from_panel(k: Builder, panel: _Matrix, count: Value, width: Value, target: _Matrix) -> None:
    with k.loop(0, count, k.lanes) as first:
        for at, mask in k.vectors(width):
            square = k.transpose([panel.row(at + lane).load(first) for lane in range(k.lanes)])
            # Backwards, so that the last row is written last over the lanes beyond it.
            for lane, vector in reversed(list(enumerate(square))):
                target.row(k.min(first + lane, count - 1)).store(at, vector, mask)


def _copy_rows(k: Builder, source: _Matrix, count: Value, width: Value, target: _Matrix) -> None:
    with k.loop(count) as row:
        for at, mask in k.vectors(width):
            target.row(row).store(at, source.row(row).load(at, mask), mask)


def _head(k: Builder, name: str, head: Value, first: Value | int = 0) -> _Matrix:
    """One head of an argument, from its row `first`. Heads are counted through the whole batch."""
    strides = k.table(f"{name}_strides")
    batch, own = divmod(head, k.integer("heads"))
    own = own // k.integer("group") if name in ("key", "value") else own
    return _Matrix(k.pointer(name) + (batch * strides[0] + own * strides[1] + first * strides[2]), strides[2])


def _following(k: Builder, head: Value, first: Value, **widths: str) -> list[_Wanted]:
    """The next head's part of the named arguments, as many rows of each as a block has, from `first`."""
    rows = k.value(_VECTORS * k.lanes)
    return [_Wanted(_head(k, name, head + 1, first), rows, k.integer(width)) for name, width in widths.items()]


def _scratch(k: Builder, name: str, stride: Value | None = None) -> _Matrix:
    start = k.pointer(name) + k.thread * k.integer(f"{name}_size")
    return _Matrix(start, _VECTORS * k.lanes if stride is None else stride)


class _Weighed(NamedTuple):
    peaks: list[Value]
    totals: list[Value]
    keys: Value  # those after them have no weight in this block


def _keys_with_weight(k: Builder, scores: _Matrix, peaks: Sequence[Value], keys: Value) -> Value:
    """How many keys there are before those that a causal or padding mask hides, rounded up to whole tiles."""
    tile, count = _tile_rows(k.isa), k.variable(keys)

    def is_last_hidden() -> Value:
        hidden = [score - peak < NEGLIGIBLE for score, peak in zip(_load(k, scores.row(count - 1)), peaks)]
        return ~k.any(~functools.reduce(operator.and_, hidden))

    with k.loop_while(is_last_hidden):  # ends at a peak, at the latest
        count -= 1
    return k.min(k.ceil_div(count, tile) * tile, keys)


def _weigh(k: Builder, head: Value, first: Value, count: Value, masking: str, causal: bool = False) -> _Weighed:
    """Leave a block's exponentials, relative to each query's peak, in `weights`."""
    keys, width = k.integers("keys width")
    if causal:
        place = first + keys - k.integer("queries")  # the first query's own key
        keys = place + count
    panel, weights = _scratch(k, "panel"), _scratch(k, "weights")
    _to_panel(k, _head(k, "query", head, first), count, width, panel, k.real("scale"))
    mask = None if masking == NO_MASK else _head(k, "mask", head)
    peaks = [k.variable(k.full(-math.inf)) for _ in range(_VECTORS)]
    wanted = _following(k, head, first, query="width", key="width")
    for row, scores, key in _product(k, _head(k, "key", head), keys, width, panel, wanted):
        if mask is not None:
            shifts = _load(k, mask.row(key) + first) if masking == BY_PAIR else [mask.row(key)[0]] * _VECTORS
            scores = [score + shift for score, shift in zip(scores, shifts)]
        if causal:
            blind = (key - place).to(i32)  # so many of the block's queries come before this key
            scores = [k.select(k.iota() + at * k.lanes < blind, -math.inf, score) for at, score in enumerate(scores)]
        _store(k, weights.row(row), scores)
        for peak, score in zip(peaks, scores):
            peak.set(k.max(peak, score))
    totals = [k.variable(k.zeros()) for _ in peaks]
    keys = keys if mask is None else _keys_with_weight(k, weights, peaks, keys)
    with k.loop(keys) as key:
        shifted = [score - peak for score, peak in zip(_load(k, weights.row(key)), peaks)]
        values = [k.select(x < NEGLIGIBLE, 0.0, vmath.exp_in_range(k.max(x, NEGLIGIBLE))) for x in shifted]
        _store(k, weights.row(key), values)
        for total, value in zip(totals, values):
            total += value
    return _Weighed([peak.get() for peak in peaks], [total.get() for total in totals], keys)


def _times(factors: Sequence[Value], vectors: Sequence[Value]) -> list[Value]:
    return [factor * vector for factor, vector in zip(factors, vectors)]


@kernel
def attention(k: Builder, masking: str, causal: bool) -> None:
    all_heads, queries, value_width = k.integers("all_heads queries value_width")
    block = _VECTORS * k.lanes
    blocks = k.ceil_div(queries, block)
    panel, weights = _scratch(k, "panel"), _scratch(k, "weights")
    with k.loop(*k.share(all_heads * blocks)) as piece:
        head, first = piece // blocks, piece % blocks * block
        count = k.min(queries - first, block)
        peaks, totals, keys = _weigh(k, head, first, count, masking, causal)
        for number, (peak, total) in enumerate(zip(peaks, totals)):
            at, mask = head * queries + first + number * k.lanes, k.mask(count - number * k.lanes)
            k.pointer("log_total").store(at, peak + vmath.log(total), mask)
        shares = [1.0 / total for total in totals]
        wanted = _following(k, head, first, value="value_width", out="value_width")
        for row, sums, _ in _product(k, _head(k, "value", head).transposed, value_width, keys, weights, wanted):
            _store(k, panel.row(row), _times(shares, sums))
        _from_panel(k, panel, count, value_width, _head(k, "out", head, first))


def _accumulate(
    k: Builder,
    factors: _Matrix,
    keys: Value,
    source: _Matrix,
    count: Value,
    width: Value,
    sums: _Matrix,
    wanted: Sequence[_Wanted],
) -> None:
    """Add `factors @ source` to `sums`, which has a row for each key."""
    block, panel = _VECTORS * k.lanes, _scratch(k, "panel")
    with k.loop(0, width, block) as at:
        _copy_rows(k, source._replace(start=source.start + at), count, k.min(width - at, block), panel)
        for row, terms, _ in _product(k, factors, keys, count, panel, wanted):
            line = sums.row(row) + at
            _store(k, line, [total + term for total, term in zip(_load(k, line), terms)])


def _each_key(k: Builder, keys: Value, visit: Callable[..., None], *panels: _Matrix) -> None:
    with k.loop(keys) as key:
        for number in range(_VECTORS):
            visit(number, *[panel.row(key) + number * k.lanes for panel in panels])


@kernel
def attention_grad(k: Builder, masking: str) -> None:
    """A task takes whole heads, since the gradients of keys and values are sums over all queries."""
    all_heads, queries, all_keys, width, value_width = k.integers("all_heads queries keys width value_width")
    block, scale = _VECTORS * k.lanes, k.real("scale")
    panel, weights, slopes = (_scratch(k, name) for name in ("panel", "weights", "slopes"))
    key_sums = _scratch(k, "sums", k.integer("sums_width"))
    value_sums = key_sums._replace(start=key_sums.start + k.ceil_div(width, block) * block)
    with k.loop(*k.share(all_heads)) as head:
        with k.loop(0, k.integer("sums_size"), k.lanes) as at:
            key_sums.start.store(at, k.zeros())
        with k.loop(0, queries, block) as first:
            count, y = k.min(queries - first, block), _head(k, "y", head, first)
            _, totals, keys = _weigh(k, head, first, count, masking)
            shares = [1.0 / total for total in totals]
            _to_panel(k, y, count, value_width, panel, 1.0)
            wanted = _following(k, head, first, value="value_width", y="value_width")
            for row, sums, _ in _product(k, _head(k, "value", head), keys, value_width, panel, wanted):
                _store(k, slopes.row(row), sums)
            means = [k.variable(k.zeros()) for _ in shares]

            def normalize(number: int, weight: Pointer, slope: Pointer) -> None:
                weight.store(0, value := weight.load() * shares[number])
                means[number].set(k.fma(value, slope.load(), means[number]))

            def centre(number: int, weight: Pointer, slope: Pointer) -> None:
                slope.store(0, weight.load() * scale * (slope.load() - means[number]))

            _each_key(k, keys, normalize, weights, slopes)
            _each_key(k, keys, centre, weights, slopes)
            wanted = _following(k, head, first, query_grad="width")
            for row, sums, _ in _product(k, _head(k, "key", head).transposed, width, keys, slopes, wanted):
                _store(k, panel.row(row), sums)
            _from_panel(k, panel, count, width, _head(k, "query_grad", head, first))
            wanted = _following(k, head, first, value_grad="value_width")
            _accumulate(k, weights, keys, y, count, value_width, value_sums, wanted)
            wanted = _following(k, head, first, key_grad="width")
            _accumulate(k, slopes, keys, _head(k, "query", head, first), count, width, key_sums, wanted)
        _copy_rows(k, key_sums, all_keys, width, _head(k, "key_grad", head))
        _copy_rows(k, value_sums, all_keys, value_width, _head(k, "value_grad", head))


def matrix_arguments(plan: Context, **buffers: Buffer) -> dict[str, Any]:
    """The arguments that `_head` reads, for buffers whose rows must be contiguous."""
    arguments: dict[str, Any] = {}
    for name, buffer in buffers.items():
        buffer = buffer if buffer.strides[3] == 1 or buffer.dims[3] == 1 else plan.arrange(buffer)
        arguments[name], arguments[f"{name}_strides"] = buffer, buffer.strides
    return arguments


def _scratches(plan: Context, **sizes: int) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for name, size in sizes.items():
        arguments[name] = plan.thread_scratch(size)
        arguments[f"{name}_size"] = arguments[name].strides[0]
    return arguments


def _in_whole_blocks(plan: Context, mask: Buffer) -> Buffer:
    (*lead, queries), block = mask.dims, _VECTORS * plan.isa.lanes
    padded = round_up(queries, block)
    rows = plan.empty((*lead, padded + _LINE))  # the spare line spreads long rows over the cache's sets
    for is_ragged in plan.branches(padded > queries):
        if is_ragged:
            plan.fill(rows.sliced(3, padded - block, block))
    plan.copy(mask, rows.sliced(3, 0, queries))
    return rows


def _mask_by_key(plan: Context, mask: Buffer, scores: tuple[int, ...]) -> tuple[str, Buffer]:
    """How the mask varies, and the mask with a row for each key, which holds one element or whole blocks of queries."""
    mask = mask.broadcast(scores).transposed((0, 1, 3, 2))
    mask = mask.view([dim if step else 1 for dim, step in zip(mask.dims, mask.strides)], mask.strides)
    masking = BY_PAIR if mask.dims[3] > 1 else BY_KEY
    if masking == BY_PAIR:
        mask = plan.derived("attention mask", [mask], _in_whole_blocks)
    return masking, mask.view(mask.dims, [0 if dim == 1 else step for dim, step in zip(mask.dims, mask.strides)])


def _prepare(plan: Context, inputs: Sequence[Buffer], scale: float) -> tuple[str, dict[str, Any]]:
    """The kind of mask, and the arguments that both kernels take."""
    query, key, value, *masks = inputs
    (batch, heads, queries, width), (keys, value_width) = query.dims, value.dims[2:]
    if minimum(queries, keys) >= _LONG:
        key, value = plan.arrange(key), plan.arrange(value)
    block, masking = _VECTORS * plan.isa.lanes, NO_MASK
    panel_rows = maximum(width, value_width, block) + max(plan.isa.lanes, _tile_rows(plan.isa))
    arguments = {
        "all_heads": batch * heads, "heads": heads, "queries": queries, "keys": keys, "width": width,
        "value_width": value_width, "scale": scale, "group": heads // key.dims[1],
        **matrix_arguments(plan, query=query, key=key, value=value),
        **_scratches(plan, panel=panel_rows * block, weights=round_up(keys, _tile_rows(plan.isa)) * block),
    }  # fmt: skip
    if masks:
        masking, mask = _mask_by_key(plan, masks[0], (batch, heads, queries, keys))
        arguments.update(matrix_arguments(plan, mask=mask))
    return masking, arguments


def _is_suited(inputs: Sequence[Buffer]) -> bool:
    return all(map(is_work, inputs)) and inputs[0].dims[2] >= FEWEST_QUERIES


@lowering("attention", "grouped_attention")
def lower(plan: Context, *inputs: Buffer, scale: float, causal: bool = False) -> tuple[Buffer, Buffer] | None:
    if not _is_suited(inputs):
        return None
    masking, arguments = _prepare(plan, inputs, scale)
    query, value = inputs[0], inputs[2]
    out, log_total = plan.empty((*query.dims[:3], value.dims[3]), order=HEADS_INSIDE), plan.empty(query.dims[:3])
    flops = 2 * (query.size + out.size) * value.dims[2]
    pieces = arguments["all_heads"] * ceil_div(query.dims[2], _VECTORS * plan.isa.lanes)
    arguments.update(matrix_arguments(plan, out=out), log_total=log_total, flops=flops)
    plan.launch(attention(masking, causal), plan.tasks(flops // (2 * plan.isa.lanes), pieces), arguments)
    return out, log_total


@lowering("attention_grad")
def lower_grad(
    plan: Context, y: Buffer, out: Buffer, log_total: Buffer, *inputs: Buffer, scale: float
) -> tuple[Buffer, ...] | None:
    if not _is_suited(inputs):
        return None
    masking, arguments = _prepare(plan, inputs, scale)
    query, key, value = (plan.empty(buffer.dims, order=HEADS_INSIDE) for buffer in inputs[:3])
    block, rows = _VECTORS * plan.isa.lanes, round_up(key.dims[2], _tile_rows(plan.isa))
    sums_width = round_up(key.dims[3], block) + round_up(value.dims[3], block)
    flops = 2 * (3 * query.size + 2 * y.size) * key.dims[2]
    arguments.update(matrix_arguments(plan, y=y, query_grad=query, key_grad=key, value_grad=value), flops=flops)
    arguments.update(_scratches(plan, slopes=rows * block, sums=rows * sums_width), sums_width=sums_width)
    plan.launch(attention_grad(masking), plan.tasks(flops // (2 * plan.isa.lanes), arguments["all_heads"]), arguments)
    return query, key, value
