"""Convolution in which each channel has a filter of its own, and its gradients. Vectors run along the channels.

A tile is a few neighbouring outputs of one row, for which each input is loaded once. Kernels are specialised on the
last axis alone: a table lists the input rows that each output row meets.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from math import prod
from typing import Any, NamedTuple

import numpy as np

from oarlock.backends.cpu.buffers import Buffer, Dims, pixel_pitch
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.epilogue import EpilogueCode
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.operations import cycles_of
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, f32, i32, i64, u8, u64
from oarlock.backends.cpu.epilogue import Epilogue, FusedOutput
from oarlock.backends.cpu.kernels.products.readers import opaque
from oarlock.backends.cpu.kernels.reaches import Axis, axes_of, channel_lanes, table_row
from oarlock.backends.cpu.kernels.tables import reach_table
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core import dtypes
from oarlock.core.strides import channels_last
from oarlock.core.symbolic.integers import ceil_div, fixed, round_up, select, varies
from oarlock.ops.windows import output_size

_TILE = 8  # outputs; enough to hide the latency of two FMA pipes
_BAND = 4  # output rows that are made together, while the inputs that they share are in the nearest cache
_LINE = 64  # bytes in a line of the cache
_PACE_BITS = 8  # a pace is a number of elements with a binary fraction
WIDEST = 64  # the window is unrolled along the last axis
_LONGEST_UNROLLED_EPILOGUE = 16
_MOST_BYTE_TAPS = 2**24 // (255 * 128)  # whose sum a float32 holds exactly

_Piece = tuple[Value, Value, Value, Value]


class Slide(NamedTuple):
    """How the window moves along the last axis."""

    window: int
    stride: int
    dilation: int
    transposed: bool = False
    most: int = _TILE  # outputs in a tile
    by_rows: bool = False  # one output row at a time, in an order that the processor prefetches by itself

    @property
    def tile(self) -> int:
        return self.most - self.most % self.stride if self.transposed else self.most

    def meetings(self, tile: int) -> dict[int, list[tuple[int, int]]]:
        """For each input column, in order, the pairs of a tap and an output of the tile that meet in it."""
        found: dict[int, list[tuple[int, int]]] = {}
        for tap in range(self.window):
            for place in range(tile):
                if not self.transposed:
                    found.setdefault(place * self.stride + tap * self.dilation, []).append((tap, place))
                elif (place - tap * self.dilation) % self.stride == 0:
                    found.setdefault((place - tap * self.dilation) // self.stride, []).append((tap, place))
        return dict(sorted(found.items()))


def _within(index: Value, count: Value, known: bool = False) -> AbstractContextManager[None]:
    return nullcontext() if known else index.k.when(index.to(u64) < count.to(u64))


def _bands(k: Builder) -> Iterator[_Piece]:
    """This task's work, each piece as an image, its first and last output rows, and the number of a tile."""
    images, rows, band, tiles = k.integers("images rows band tiles")
    bands = k.ceil_div(rows, band)
    start, stop = k.share(images * bands * tiles)
    with k.loop(start // tiles, k.ceil_div(stop, tiles)) as outer:
        image, number = divmod(outer, bands)
        with k.loop(k.max(start - outer * tiles, 0), k.min(stop - outer * tiles, tiles)) as tile:
            yield image, number * band, k.min(number * band + band, rows), tile


def _blocks(k: Builder, lanes: int) -> Iterator[tuple[Value, Value]]:
    """Each vector of channels: its first, and where its filters start in packed form."""
    channels, taps = k.integers("channels taps")
    with k.loop(0, channels, lanes) as start:
        yield k.min(start, channels - lanes), start * taps


class _Reach:
    """The input rows that the output rows meet. Make it outside the loops, from which LLVM hoists little."""

    def __init__(self, k: Builder, first_row: Value) -> None:
        table = k.pointer("reach", i64)
        self._k, self._first_row, self._entry_size = k, first_row, table[0]
        self._entry, self._row_size = opaque(table_row(table, first_row)), k.integer("width") * k.integer("pitch")

    def rows(self, image: Pointer, row: Value, ahead: Sequence[_Lookahead]) -> Iterator[tuple[Pointer, Value]]:
        """Those of one output row, each with its row of the window."""
        entry = self._entry + (row - self._first_row) * self._entry_size
        for lookahead in ahead:
            lookahead.start_tile()
        with self._k.loop(entry[0]) as number:
            for lookahead in ahead:
                lookahead.fetch()
            yield image + entry[2 * number + 1] * self._row_size, entry[2 * number + 2]


class _Lookahead:
    """Prefetches an argument from start to end, a band ahead of the work, whose own order no processor can follow."""

    def __init__(self, k: Builder, name: str, element: Type, done: Value, vectors: float, lanes: int) -> None:
        """`done` tiles of rows come before this piece. A tile uses up about `vectors` for each row of the window."""
        pace, band, tiles = k.integer(f"{name}_pace"), k.integer("band"), k.integer("tiles")
        blocks = k.ceil_div(k.integer("channels"), lanes)
        self._source, self._pace, self._line = k.pointer(name, element), pace, _LINE // element.itemsize
        self._lines = math.ceil(vectors * lanes / self._line)
        self._place, self._next = k.variable((done + (band + 2) * tiles) * blocks * pace), k.variable(0)

    def start_tile(self) -> None:
        self._next.set(self._place >> _PACE_BITS)
        self._place += self._pace

    def fetch(self) -> None:
        """A few lines at a time, since a burst would fill the processor's queue."""
        for line in range(self._lines):
            self._source.prefetch(self._next + line * self._line, level=2)
        self._next += self._lines * self._line


def _lookaheads(
    k: Builder, slide: Slide, output: str, piece: _Piece, lanes: int, types: tuple[Type, Type] = (f32, f32)
) -> list[_Lookahead]:
    """For `x` and the `output`, supposing that the window is square and moves alike both ways."""
    if slide.by_rows:
        return []
    image, first_row, last_row, tile = piece
    done = (image * k.integer("rows") + first_row) * k.integer("tiles") + tile * (last_row - first_row)
    step = 1 / slide.stride if slide.transposed else slide.stride
    outputs = slide.tile / max(slide.window * min(step, 1), 1)
    return [
        _Lookahead(k, "x", types[0], done, outputs * min(step, 2) ** 2, lanes),
        _Lookahead(k, output, types[1], done, outputs, lanes),
    ]


@kernel
def depthwise(k: Builder, slide: Slide, lanes: int, element: Type, epilogue: EpilogueCode) -> None:
    """Bytes less their `zero` are multiplied as float32, which is exact and as quick as any integer instruction."""
    x, filters, result = k.pointer("x", element), k.pointer("filters"), i32 if element == u8 else f32
    channels, height, width, rows, columns = k.integers("channels height width rows columns")
    meetings = slide.meetings(slide.tile)
    holds_filter = (slide.window + slide.tile + 1) * -(-lanes // k.lanes) <= k.isa.registers
    advance = slide.tile // slide.stride if slide.transposed else slide.tile * slide.stride
    for piece in _bands(k):
        image, first_row, last_row, tile = piece
        first, start = tile * slide.tile - k.integer("early"), tile * advance + k.integer("origin")
        is_inside = (start + min(meetings) >= 0) & (start + max(meetings) < width)
        corner = x + (image * height * width + start) * k.integer("pitch")
        ahead = _lookaheads(k, slide, "out", piece, lanes, (element, epilogue.stored(result)))
        reach, top = _Reach(k, first_row), ((image * rows + first_row) * columns + first) * channels
        row_size = columns * channels
        for inside in k.branches(is_inside & (first >= 0) & (first + slide.tile <= columns)):
            for channel, block in _blocks(k, lanes):
                zero = k.pointer("zero", u8).load(channel, lanes=lanes).to(f32) if element == u8 else None
                with nullcontext(first_row) if slide.by_rows else k.loop(first_row, last_row) as row:
                    totals = [k.variable(k.zeros(f32, lanes)) for _ in range(slide.tile)]
                    for source, window_row in reach.rows(corner + channel, row, ahead):
                        line = filters + block + window_row * (slide.window * lanes)
                        held = [line.load(tap * lanes, lanes=lanes) for tap in range(slide.window * holds_filter)]
                        for column, pairs in meetings.items():
                            with _within(start + column, width, inside):
                                seen = source.load(column * k.integer("pitch"), lanes=lanes)
                                seen = seen if zero is None else seen.to(f32) - zero
                                for tap, place in pairs:
                                    weight = held[tap] if held else line.load(tap * lanes, lanes=lanes)
                                    totals[place].set(k.fma(seen, weight, totals[place]))
                    offset = top + (row - first_row) * row_size + channel
                    _store_tile([total.to(result) for total in totals], epilogue, offset, channel, first, inside)


def _store_tile(
    totals: Sequence[Value], epilogue: EpilogueCode, offset: Value, channel: Value, first: Value, is_whole: bool
) -> None:
    k, lanes = offset.k, totals[0].type.lanes
    channels, columns = k.integers("channels columns")

    def store(place: Value | int, total: Value) -> None:
        for lane in range(0, lanes, k.lanes):
            vector = k.shuffle(total, None, range(lane, lane + k.lanes)) if lanes > k.lanes else total
            epilogue.store(k, vector, offset + place * channels + lane, channel + lane)

    if epilogue.program is None or cycles_of(epilogue.program) <= _LONGEST_UNROLLED_EPILOGUE:
        for place, total in enumerate(totals):
            with _within(first + place, columns, is_whole):
                store(place, total)
        return
    spilled = k.stack(len(totals) * lanes, totals[0].type.scalar)
    for place, total in enumerate(totals):
        spilled.store(place * lanes, total)
    with k.loop(k.max(-first, 0), k.min(columns - first, len(totals))) as index:
        store(index, spilled.load(index * lanes, lanes=lanes))


@kernel
def depthwise_weight_grad(k: Builder, slide: Slide, lanes: int) -> None:
    """Each task sums its own part, in the form of packed filters."""
    x, y = k.pointers("x y")
    channels, height, width, rows, columns, size = k.integers("channels height width rows columns size")
    partial = k.pointer("partials") + k.task * size
    with k.loop(0, size, lanes) as at:
        partial.store(at, k.zeros(f32, lanes))

    def add_tile(
        count: int, image: Value, first: Value, first_row: Value, last_row: Value, ahead: Sequence[_Lookahead]
    ) -> None:
        meetings = slide.meetings(count)
        start = first * slide.stride + k.integer("origin")
        is_inside = (start >= 0) & (start + max(meetings) < width)
        corner = x + (image * height * width + start) * k.integer("pitch")
        reach = _Reach(k, first_row)
        for inside in k.branches(is_inside) if count == _TILE else [False]:
            for channel, block in _blocks(k, lanes):
                with k.loop(first_row, last_row) as row:
                    here = y + ((image * rows + row) * columns + first) * channels + channel
                    grads = [here.load(place * channels, lanes=lanes) for place in range(count)]
                    for source, window_row in reach.rows(corner + channel, row, ahead):
                        totals = [k.variable(k.zeros(f32, lanes)) for _ in range(slide.window)]
                        for column, pairs in meetings.items():
                            with _within(start + column, width, inside):
                                seen = source.load(column * k.integer("pitch"), lanes=lanes)
                                for tap, place in pairs:
                                    totals[tap].set(k.fma(seen, grads[place], totals[tap]))
                        line = partial + block + window_row * (slide.window * lanes)
                        for tap, total in enumerate(totals):
                            line.store(tap * lanes, line.load(tap * lanes, lanes=lanes) + total)

    for piece in _bands(k):
        image, first_row, last_row, tile = piece
        first = k.variable(tile * _TILE)
        end = k.min(first + _TILE, columns)
        ahead = _lookaheads(k, slide, "y", piece, lanes)
        for count in (_TILE, 3, 1):
            with k.loop(first.get(), end - (count - 1), count) as place:
                add_tile(count, image, place, first_row, last_row, ahead if count > 1 else [])
                first.set(place + count)


def _packed_vectors(k: Builder, lanes: int) -> Iterator[tuple[Value, Pointer, Value]]:
    """This task's vectors of packed filters: the offset of each, and where its lanes lie in the plain weight."""
    channels, taps = k.integers("channels taps")
    offsets = k.iota(i32, lanes) * taps.to(i32)
    with k.loop(*k.share(channels, lanes), lanes) as start, k.loop(taps) as tap:
        yield start * taps + tap * lanes, k.pointer("weight") + k.min(start, channels - lanes) * taps + tap, offsets


@kernel
def pack_filters(k: Builder, lanes: int) -> None:
    for at, weight, offsets in _packed_vectors(k, lanes):
        k.pointer("filters").store(at, weight.gather(offsets))


@kernel
def sum_filters(k: Builder, lanes: int) -> None:
    for at, weight, offsets in _packed_vectors(k, lanes):
        total = k.variable(k.zeros(f32, lanes))
        with k.loop(k.integer("parts")) as part:
            total += k.pointer("partials").load(part * k.integer("size") + at, lanes=lanes)
        weight.scatter(offsets, total.get())


def _is_depthwise(x: Buffer, other: Buffer, out_channels: int, window: Dims, groups: int) -> bool:
    fits = x.dtype in (np.float32, np.uint8) and x.size > 0 and other.size > 0 and window[-1] <= WIDEST
    return fits and 1 < groups == x.dims[1] == out_channels


def _layout(plan: Context, x: Buffer, out: Buffer, axes: tuple[Axis, ...], slide: Slide) -> tuple[int, dict[str, Any]]:
    """The count of tasks, and the arguments that say how the rows of `x` and `out` meet."""
    images, channels, columns, rows = *out.dims[:2], out.dims[-1], prod(out.dims[2:-1])
    origin, early = divmod(axes[-1].before, slide.stride) if slide.transposed else (-axes[-1].before, 0)
    tiles, taps = ceil_div(columns + early, slide.tile), prod([axis.window for axis in axes])
    flops = 2 * taps * (x.size if slide.transposed else out.size)
    band = 1 if slide.by_rows else select(images * rows * tiles >= 8 * _BAND * plan.threads, _BAND, 1)
    reach, _ = plan.table(reach_table, axes[:-1], slide.transposed)
    tasks = plan.tasks((flops // 3 + 2 * (x.size + out.size)) // plan.isa.lanes, images * ceil_div(rows, band) * tiles)
    steps = images * rows * tiles * ceil_div(channels, channel_lanes(plan.isa.lanes, channels))
    (x, pitch), out_pitch = plan.by_pixel(x), pixel_pitch(out) or channels
    spans = x.size // channels * pitch, out.size // channels * out_pitch
    x_pace, out_pace = (span * 2**_PACE_BITS // steps for span in spans)
    return tasks, {
        "x_pace": x_pace, "out_pace": out_pace, "y_pace": out_pace,
        "x": x, "pitch": pitch, "images": images, "channels": channels,
        "height": prod(x.dims[2:-1]), "width": x.dims[-1], "rows": rows, "columns": columns,
        "band": band, "tiles": tiles, "taps": taps, "origin": origin, "early": early,
        "reach": reach, "flops": flops,
    }  # fmt: skip


def _packed_size(channels: int, taps: int, lanes: int) -> int:
    return round_up(channels, lanes) * taps


def _packed(plan: Context, weight: Buffer, lanes: int) -> Buffer:
    def pack(plan: Context, weight: Buffer) -> Buffer:
        channels, taps = weight.dims[0], prod(weight.dims[1:])
        filters = plan.empty((_packed_size(channels, taps, lanes),))
        arguments: dict[str, Any] = {"weight": plan.arrange(weight), "channels": channels, "taps": taps}
        plan.launch(pack_filters(lanes), plan.tasks(2 * weight.size, channels // lanes), filters=filters, **arguments)
        return filters

    return plan.derived(("depthwise", lanes), [weight], pack)


def _tiling(plan: Context, x: Buffer, slide: Slide) -> tuple[Slide, int]:
    """With AVX2, a pair of vectors uses a whole cache line before pixels that lie far apart can evict it (Zen 3)."""
    channels, lanes = x.dims[1], channel_lanes(plan.isa.lanes, x.dims[1])
    if (
        plan.isa.vector_bytes != 32
        or x.dtype != np.float32
        or varies(channels)
        or (slide.transposed and slide.stride > 1)
    ):
        return slide, lanes
    if channels >= 64 and (slide.window <= 3 or channels % 128 == 0):
        return slide._replace(most=_TILE // 2, by_rows=True), 2 * lanes
    return slide._replace(by_rows=slide.window <= 3), lanes


def _convolve(
    plan: Context,
    x: Buffer,
    weight: Buffer,
    bias: Buffer | None,
    size: Dims,
    axes: tuple[Axis, ...],
    transposed: bool,
    epilogue: Epilogue,
    **of_bytes: Buffer,
) -> FusedOutput:
    slide, lanes = _tiling(plan, x, fixed(Slide(axes[-1].window, axes[-1].stride, axes[-1].dilation, transposed)))
    filters = _packed(plan, weight, lanes)
    out = plan.empty((*x.dims[:2], *size), np.int32 if of_bytes else x.dtype, channels_last(x.ndim))
    fused = epilogue.attach(plan, out, 1, bias, slices=True, converts=True)
    tasks, arguments = _layout(plan, x, fused.stored, axes, slide)
    label = _label("depthwise_transpose" if transposed else "int8 depthwise" if of_bytes else "depthwise", axes)
    code = depthwise(slide, lanes, x.element, fused.code)
    plan.launch(code, tasks, arguments, label=label, filters=filters, **of_bytes, **fused.arguments)
    return fused


def _label(name: str, axes: tuple[Axis, ...]) -> str:
    return f"{name} {'x'.join([str(axis.window) for axis in axes])}/{axes[-1].stride}"


@lowering("conv", epilogue=True, first=True)
def lower_conv(
    plan: Context,
    x: Buffer,
    weight: Buffer,
    bias: Buffer | None = None,
    *,
    groups: int,
    epilogue: Epilogue,
    **geometry: Any,
) -> FusedOutput | None:
    window = weight.dims[2:]
    if not _is_depthwise(x, weight, weight.dims[0], window, groups):
        return None
    size = output_size(x.dims[2:], window, **geometry)
    return _convolve(plan, x, weight, bias, size, axes_of(x.dims[2:], size, window, **geometry), False, epilogue)


@lowering("integer_conv", epilogue=True, first=True)
def lower_integer_conv(
    plan: Context, x: Buffer, weight: Buffer, zero: Buffer, *, groups: int, epilogue: Epilogue, **geometry: Any
) -> FusedOutput | None:
    window = weight.dims[2:]
    if not _is_depthwise(x, weight, weight.dims[0], window, groups) or prod(window) > _MOST_BYTE_TAPS:
        return None
    size, filters = output_size(x.dims[2:], window, **geometry), plan.lower("cast", weight, dtype=dtypes.float32)
    axes = axes_of(x.dims[2:], size, window, **geometry)
    return _convolve(plan, x, filters, None, size, axes, False, epilogue, zero=plan.arrange(zero))


@lowering("conv_transpose", epilogue=True, first=True)
def lower_conv_transpose(
    plan: Context,
    x: Buffer,
    weight: Buffer,
    bias: Buffer | None = None,
    *,
    size: Dims,
    groups: int,
    epilogue: Epilogue,
    **geometry: Any,
) -> FusedOutput | None:
    window = weight.dims[2:]
    fits = geometry["strides"][-1] <= _TILE and 0 not in size
    if not (fits and _is_depthwise(x, weight, weight.dims[1] * groups, window, groups)):
        return None
    return _convolve(plan, x, weight, bias, size, axes_of(size, x.dims[2:], window, **geometry), True, epilogue)


@lowering("conv_weight_grad", first=True)
def lower_weight_grad(
    plan: Context, x: Buffer, y: Buffer, *, window: Dims, groups: int, **geometry: Any
) -> Buffer | None:
    if not _is_depthwise(x, y, y.dims[1], window, groups):
        return None
    axes = axes_of(x.dims[2:], y.dims[2:], window, **geometry)
    slide, lanes = fixed(Slide(window[-1], axes[-1].stride, axes[-1].dilation)), channel_lanes(plan.isa.lanes, groups)
    y = plan.arrange(y, channels_last(y.ndim))
    tasks, arguments = _layout(plan, x, y, axes, slide)
    size = _packed_size(groups, prod(window), lanes)
    partials, weight = plan.empty((tasks, size)), plan.empty((groups, 1, *window))
    sums: dict[str, Any] = {"partials": partials, "size": size}
    label = _label("depthwise_weight_grad", axes)
    plan.launch(depthwise_weight_grad(slide, lanes), tasks, arguments, label=label, y=y, **sums)
    finishers = plan.tasks(3 * size, groups // lanes)
    plan.launch(sum_filters(lanes), finishers, weight=weight, parts=tasks, channels=groups, taps=prod(window), **sums)
    return weight
