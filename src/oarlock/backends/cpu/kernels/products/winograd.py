"""Dense 3x3 convolutions of stride one, and their gradients, with a quarter to a half of the multiplications.

A task transforms a block of squares into its own cache, multiplies there, and transforms back into the epilogue.
Outputs of one square share their sums, so those that are not finite are summed again, tap by tap.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from oarlock.backends.cpu import isa
from oarlock.backends.cpu.buffers import Buffer, Dims
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.epilogue import EpilogueCode
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Pointer, Value, Variable, f32, u8
from oarlock.backends.cpu.epilogue import FusedOutput
from oarlock.backends.cpu.kernels.products.gemm import even_piece, shared_evenly, sum_parts
from oarlock.backends.cpu.kernels.products.packing import pack
from oarlock.backends.cpu.kernels.products.readers import opaque, zeros
from oarlock.backends.cpu.kernels.products.tiles import Sums, Tile, choose_tile
from oarlock.backends.cpu.kernels.products.winograd_transforms import (
    WINDOW,
    Corner,
    Image,
    Line,
    Transforms,
    along_both,
    channel_vectors,
    squares,
    store_points,
)
from oarlock.backends.cpu.lowering import Context
from oarlock.core.symbolic.integers import Integer, ceil_div, maximum, minimum, negated, round_up, select

_TAPS = WINDOW**2
_FEWEST_CYCLES = 100_000  # a convolution that takes less stays direct, which is more exact
_NEAREST_FETCH = 8192  # elements between the filters in use and those being fetched
_CHANNELS_AT_ONCE, _SQUARES_AT_ONCE = 64, 32
_SPAN = 64  # columns of a weight's gradient that share the transforms of its inputs
_FILTER_RUN = 128  # elements; no tile is wider
_STAGGER = 16  # elements between the matrices of two points, which would otherwise fall in the same cache sets


def _multiply(
    tile: Tile,
    left: Pointer,
    strides: tuple[Value | int, Value | int],
    right: Pointer,
    target: Pointer,
    rows: Value,
    depth: Value,
    adds: Value,
    upcoming: tuple[Pointer, Variable, Value] | None = None,
) -> None:
    """One point's product. `upcoming` is memory to fetch meanwhile, the bytes done, and those for each step."""
    k = left.k
    with k.loop(0, rows, tile.rows) as first:
        sums, place = Sums(k, tile), target + first * tile.width
        with k.when(adds & (tile.fold == 1)):  # folded sums are never taken up again
            sums.read(place)
        for height in sums.heights(rows - first):
            starts = [opaque(left + k.min(first + row, rows - 1) * strides[0]) for row in range(height)]
            with k.loop(depth // tile.fold) as at:
                if upcoming:
                    upcoming[0].cast(u8).prefetch(upcoming[1], level=2)
                    upcoming[1].set(upcoming[1] + upcoming[2])
                sums.add([start + at * tile.fold * strides[1] for start in starts], right + at * tile.width)
            sums.write_results(place, height)


def _transform_filters(
    forms: Transforms, width: Value | int, source: Pointer, count: Value, target: Pointer, pitch: Value
) -> None:
    k = source.k
    with k.loop(count) as channel, k.loop(0, width, k.lanes) as at:
        taps = source + (channel * _TAPS * width + at)
        points = along_both(lambda line: forms.scale(forms.evaluate(line)), WINDOW, lambda tap: taps.load(tap * width))
        store_points(target + (channel * width + at), pitch, points)


@kernel
def winograd_filters(k: Builder, forms: Transforms) -> None:
    """From panels of (channels, taps, width) to panels of (points, channels, width)."""
    channels, width = k.integers("channels width")
    # The points of one filter lie in one set of the cache, so a few channels wait here and leave in long runs.
    waiting, pitch = k.stack(forms.points * (_FILTER_RUN + _STAGGER)), k.value(_FILTER_RUN + _STAGGER)
    together = _FILTER_RUN // width
    groups = k.ceil_div(channels, together)
    with k.loop(*k.share(k.integer("panels") * groups)) as unit:
        panel, channel = unit // groups, unit % groups * together
        source = k.pointer("source") + (panel * channels + channel) * _TAPS * width
        target = k.pointer("target") + (panel * forms.points * channels + channel) * width
        _transform_filters(forms, width, source, count := k.min(together, channels - channel), waiting, pitch)
        with k.loop(forms.points) as point, k.loop(0, count * width, k.lanes) as at:
            target.store(point * channels * width + at, waiting.load(point * pitch + at))


def _direct_sum(x: Image, corner: Corner, row: Value, column: Value, channel: Value) -> Value:
    """One vector of outputs of a square, from the filters as they were before their transform."""
    k, (channels, width) = x.k, x.k.integers("channels plain_width")
    panel, within = divmod(channel, width)
    filters, total = k.pointer("plain") + (panel * channels * _TAPS * width + within), k.variable(k.zeros())
    with k.loop(_TAPS) as tap:
        pixel = x.pixel(corner, row + tap // WINDOW, column + tap % WINDOW)
        with k.loop(channels) as at:
            total.set(k.fma(pixel.broadcast(at), filters.load((at * _TAPS + tap) * width), total))
    return total.get()


def _repaired(line: Line, x: Image, corner: Corner, row: Value, channel: Value, mask: Value | None) -> Line:
    """A row of a square, in which a NaN or an infinity has reached only the outputs whose windows meet it."""
    k, values, total = x.k, [x.k.variable(value) for value in line], sum(line[1:], line[0])
    is_poisoned = total - total != 0.0
    with k.when(k.any(is_poisoned if mask is None else is_poisoned & mask)):
        sums = k.stack(len(line) * k.lanes)
        with k.loop(len(line)) as column:
            sums.store(column * k.lanes, _direct_sum(x, corner, row, column, channel))
        for number, value in enumerate(values):
            value.set(sums.load(number * k.lanes))
    return [value.get() for value in values]


def _store_square(
    forms: Transforms,
    x: Image,
    sums: Pointer,
    corner: Corner,
    channel: Value,
    mask: Value | None,
    epilogue: EpilogueCode,
) -> None:
    k, side, span = sums.k, forms.side, forms.span
    height, width, columns, pitch = k.integers("height width columns sums_pitch")
    halfway = k.stack(side * span * k.lanes)
    for column in range(span):
        top = opaque(sums + column * pitch)
        for at, value in enumerate(forms.collect([top.load(n * span * pitch) for n in range(span)], side)):
            halfway.store((at * span + column) * k.lanes, value)
    with k.loop(k.min(height - corner.row, side)) as row:
        start = ((corner.image * height + corner.row + row) * width + corner.column) * columns + channel
        line = forms.collect([halfway.load((row * span + n) * k.lanes) for n in range(span)], side)
        line = _repaired(line, x, corner, row, channel, mask)
        for column in range(side):
            for stream in epilogue.streams(k, f32, start + (column + side) * columns, channel):
                stream.prefetch(0, level=2)  # for the next square
        for column, value in enumerate(line):
            with k.when(corner.column + column < width):
                epilogue.store(k, value, start + column * columns, channel, mask)


@kernel
def winograd(
    k: Builder, tile: Tile, forms: Transforms, ready: bool, ragged: tuple[bool, bool], epilogue: EpilogueCode
) -> None:
    """A unit is a block of squares times a panel. Filters that are not `ready` are transformed chunk by chunk."""
    total, grain, blocks, panels, channels, chunk = k.integers("squares grain blocks panels channels chunk")
    inputs_pitch, sums_pitch, row_stride = k.integers("inputs_pitch sums_pitch row_stride")
    inputs, sums = k.scratch("inputs"), k.scratch("sums")
    x, stored_taps = Image(k, "x", forms.side, forms.span, forms.spread, ragged[0]), forms.points if ready else _TAPS
    start, stop = k.share(blocks * panels)
    with k.loop(start // panels, k.ceil_div(stop, panels)) as block:
        first, end = (k.min(k.ceil_div(total, grain) * at // blocks * grain, total) for at in (block, block + 1))
        count = end - first
        with squares(k, forms.side, first, count) as (number, corner):
            x.transform_square(corner, 0, channels, inputs + number * row_stride, inputs_pitch)
        pace = stored_taps * tile.width * 4 // (forms.points * k.ceil_div(k.max(count, 1), tile.rows))
        with k.loop(k.max(start - block * panels, 0), k.min(stop - block * panels, panels)) as panel:
            with k.loop(0, channels, chunk) as done:
                depth = k.min(chunk, channels - done)
                filters = k.pointer("filters") + (panel * channels + done) * (stored_taps * tile.columns)
                if ready:
                    right, pitch = filters, channels * tile.columns
                    upcoming = filters + k.max(pitch, _NEAREST_FETCH), k.variable(0), pace
                else:
                    right, pitch = k.scratch("transformed"), chunk * tile.columns + _STAGGER
                    upcoming = filters + depth * (_TAPS * tile.columns), k.variable(0), pace
                    _transform_filters(forms, tile.columns, filters, depth, right, pitch)
                with k.loop(forms.points) as point:
                    left, target = inputs + (point * inputs_pitch + done), sums + point * sums_pitch
                    _multiply(
                        tile, left, (row_stride, 1), right + point * pitch, target, count, depth, done > 0, upcoming
                    )
            column = panel * tile.columns
            with squares(k, forms.side, first, count) as (number, corner):
                for at, mask in channel_vectors(k, k.min(k.integer("columns") - column, tile.columns), ragged[1]):
                    _store_square(forms, x, sums + (number * tile.width + at), corner, column + at, mask, epilogue)


def _repaired_taps(
    taps: Line, x: Image, y: Image, part: tuple[Value, Value], channel: Value, column: Value, mask: Value | None
) -> Line:
    """A vector of filters' gradients, in which a NaN or an infinity has reached only the taps that meet it."""
    k, values, total = x.k, [x.k.variable(tap) for tap in taps], sum(taps[1:], taps[0])

    def anywhere(lanes: Value) -> Value:
        return k.any(lanes if mask is None else lanes & mask)

    with k.when(anywhere(total - total != 0.0)):
        sums, (height, width), is_open = k.stack(_TAPS * k.lanes), k.integers("height width"), k.variable(True)
        for number in range(_TAPS):
            sums.store(number * k.lanes, k.zeros())
        with squares(k, y.side, part[0], part[1] - part[0]) as (_, corner), k.when(is_open):
            is_open.set(False)  # once every sum is NaN, nothing more can change it
            with k.loop(_TAPS) as tap:
                partial = k.variable(sums.load(tap * k.lanes))
                rows, columns = k.min(height - corner.row, y.side), k.min(width - corner.column, y.side)
                with k.loop(rows) as down, k.loop(columns) as across:
                    factor = x.pixel(corner, down + tap // WINDOW, across + tap % WINDOW).broadcast(channel)
                    partial.set(k.fma(factor, y.pixel(corner, down, across).load(column, mask), partial))
                sums.store(tap * k.lanes, partial.get())
                is_open.set(is_open | anywhere(partial == partial))
        for number, value in enumerate(values):
            value.set(sums.load(number * k.lanes))
    return [value.get() for value in values]


def _store_taps(
    tile: Tile,
    forms: Transforms,
    x: Image,
    y: Image,
    sums: Pointer,
    bounds: tuple[Value, Value],
    part: Value,
    channel: Value,
    rows: Value,
    column: Value,
    width: Value,
) -> None:
    """Transforms one panel's sums over the squares within `bounds` back into filters."""
    k, (channels, columns, pitch) = x.k, x.k.integers("channels columns sums_pitch")
    with k.loop(rows) as row:
        out = k.pointer("out") + ((part * channels + channel + row) * _TAPS * columns + column)
        for at, mask in channel_vectors(k, width, y.ragged):
            points = sums + (row * tile.columns + at)
            taps = along_both(
                lambda line: forms.collect(forms.scale(line), WINDOW),
                forms.span,
                lambda point: points.load(point * pitch),  # noqa: B023
            )
            for tap, value in enumerate(_repaired_taps(list(taps), x, y, bounds, channel + row, column + at, mask)):
                out.store(tap * columns + at, value, mask)


@kernel
def winograd_weight_grad(k: Builder, tile: Tile, forms: Transforms, ragged: tuple[bool, bool]) -> None:
    """A unit sums one part of the squares for a band of channels and a `span` of columns.

    The result is (parts, channels, taps, columns).
    """
    total, parts, block, span, channels, band, columns = k.integers("squares parts block span channels band columns")
    inputs_pitch, grads_pitch, sums_pitch = k.integers("inputs_pitch grads_pitch sums_pitch")
    inputs, grads, sums = (k.scratch(name) for name in ("inputs", "grads", "sums"))
    x, y = (
        Image(k, "x", forms.side, forms.span, forms.spread, ragged[0]),
        Image(k, "y", forms.side, forms.side, forms.evaluate, ragged[1]),
    )
    bands, spans = k.ceil_div(channels, band), k.ceil_div(columns, span)
    with k.loop(*k.share(parts * bands * spans)) as unit:
        rest, leftmost = unit // spans, unit % spans * span
        part, channel = rest // bands, rest % bands * band
        rows = k.min(channels - channel, band)
        start, stop = (total * at // parts for at in (part, part + 1))
        with k.loop(start, stop, block) as first:
            count = k.min(stop - first, block)
            with squares(k, forms.side, first, count) as (number, corner):
                x.transform_square(corner, channel, rows, inputs + number * band, inputs_pitch)
            with k.loop(leftmost, k.min(leftmost + span, columns), tile.columns) as column:
                width = k.min(columns - column, tile.columns)
                own = sums + (column - leftmost) // tile.columns * forms.points * sums_pitch
                with k.when(width <= tile.columns - k.lanes), k.loop(0, forms.points * grads_pitch, k.lanes) as at:
                    grads.store(at, k.zeros())  # columns past the last could hold denormals, which are slow
                with squares(k, forms.side, first, count) as (number, corner):
                    y.transform_square(corner, column, width, grads + number * tile.columns, grads_pitch)
                with k.loop(forms.points) as point:
                    left, right = inputs + point * inputs_pitch, grads + point * grads_pitch
                    _multiply(tile, left, (1, band), right, own + point * sums_pitch, rows, count, first > start)
                with k.when(first + block >= stop):
                    _store_taps(tile, forms, x, y, own, (start, stop), part, channel, rows, column, width)


class Method(NamedTuple):
    forms: Transforms
    tile: Tile
    squares: Integer
    cycles: Integer


def methods(plan: Context, channels: int, out: Dims) -> Iterator[Method | None]:
    """The variants: the size of square that suits that output, or None where the direct sum is about as quick."""
    batch, columns, height, width = out
    tile = choose_tile(plan.isa, f32, columns)
    vectors, input_vectors = tile.panels(columns) * tile.vectors, ceil_div(channels, tile.lanes)

    def method(forms: Transforms) -> Method:
        count = batch * ceil_div(height, forms.side) * ceil_div(width, forms.side)
        transforms = 4 * count * (input_vectors + vectors) + 3 * channels * vectors // 2
        return Method(forms, tile, count, forms.points * (tile.cycles(count, channels, columns) + transforms))

    small, large = method(Transforms(2)), method(Transforms(4))
    direct = tile.cycles(batch * height * width, _TAPS * channels, columns)
    pays = (direct > _FEWEST_CYCLES) & (5 * minimum(small.cycles, large.cycles) < 4 * direct)
    is_large = large.cycles < small.cycles
    return plan.variants((None, negated(pays)), (small, pays & negated(is_large)), (large, pays & is_large))


def _layout(x: Buffer, pads: Dims) -> list[int]:
    return [*x.dims[2:], *pads, *[x.strides[axis] * x.dtype.itemsize for axis in (0, 2, 3)]]


def _matrices(plan: Context, name: str, points: int, size: int) -> dict[str, Any]:
    """The arguments for a thread's scratch with a matrix for each point."""
    scratch = plan.thread_scratch(points * (size + _STAGGER))
    return {name: scratch, f"{name}_stride": scratch.strides[0], f"{name}_pitch": size + _STAGGER}


def _transformed_filters(plan: Context, panels: Buffer, forms: Transforms) -> Buffer:
    def build(plan: Context, panels: Buffer) -> Buffer:
        count, channels, width = panels.dims[-3], panels.dims[-2] // _TAPS, panels.dims[-1]
        target = plan.empty((count, forms.points, channels, width))
        tasks = plan.tasks(target.size, count * ceil_div(channels, _FILTER_RUN // width))
        plan.launch(
            winograd_filters(forms), tasks, source=panels, target=target, panels=count, channels=channels, width=width
        )
        return target

    return plan.derived(("winograd", forms), [panels], build)


def run_winograd(
    plan: Context,
    method: Method,
    x: Buffer,
    filters: Buffer,
    pads: Dims,
    flipped: bool,
    result: FusedOutput,
    **more: Any,
) -> None:
    """`filters` are (1, taps, inputs, outputs), and `pads` come before the first row and column."""
    forms, tile, count, _ = method
    channels, columns, l2 = x.dims[1], result.buffer.dims[1], isa.caches().l2
    fits = 4 * forms.points * channels * columns <= l2 * 2 // 3
    square_bytes = 4 * forms.points * (round_up(channels, tile.lanes) + tile.columns)
    most = max(2 * tile.rows, min(48, l2 // (4 if fits else 2) // square_bytes))
    # Transformed filters are up to four times the size, and must be used a few times to be worth reading.
    for ready in plan.branches(fits or count > most * (2 if filters.is_constant else 4)):
        _launch_winograd(plan, method, x, filters, pads, flipped, result, ready, most, more)


def _launch_winograd(
    plan: Context,
    method: Method,
    x: Buffer,
    filters: Buffer,
    pads: Dims,
    flipped: bool,
    result: FusedOutput,
    ready: bool,
    most: int,
    more: dict[str, Any],
) -> None:
    """A block has at `most` that many squares."""
    (forms, tile, count, cycles), out = method, result.buffer
    channels, columns = x.dims[1], out.dims[1]
    row_stride, threads = round_up(channels, tile.lanes), minimum(plan.tasks(cycles), plan.threads)
    if not ready:
        tile = choose_tile(plan.isa, f32, min(columns, 2 * tile.lanes))
        most = most * 3 // 2
    panels = tile.panels(columns)
    finest = minimum(ceil_div(8 * threads, panels), count // tile.rows)
    blocks = shared_evenly(ceil_div(count, most), panels, threads, finest)
    plain = packed = pack(plan, filters, tile, range(_TAPS)[:: -1 if flipped else 1], taps_inside=True)
    if ready:
        packed = _transformed_filters(plan, packed, forms)
        folded = choose_tile(plan.isa, f32, columns, channels)
        if folded.fold > 1 and panels == 1 and packed.is_constant:
            tile, packed = folded, pack(plan, packed.sliced(3, 0, columns), folded, range(forms.points))
    chunk = channels if ready else even_piece(channels, _CHANNELS_AT_ONCE)
    grain = select(blocks >= 8 * threads, tile.rows, 2)
    rows = ceil_div(ceil_div(ceil_div(count, grain), blocks) * grain, tile.rows) * tile.rows
    # Tasks that share a block each transform its inputs.
    tasks = plan.tasks(cycles, minimum(blocks * panels, maximum(blocks, threads)))
    plan.launch(
        winograd(tile, forms, ready, (channels % tile.lanes > 0, columns % tile.lanes > 0), result.code),
        tasks,
        {} if ready else _matrices(plan, "transformed", forms.points, chunk * tile.columns),
        x=x,
        x_layout=_layout(x, pads),
        zeros=plan.constant(zeros(channels)),
        filters=packed,
        plain=plain,
        plain_width=plain.dims[-1],
        height=out.dims[2],
        width=out.dims[3],
        squares=count,
        grain=grain,
        blocks=blocks,
        panels=panels,
        channels=channels,
        columns=columns,
        chunk=chunk,
        row_stride=row_stride,
        **_matrices(plan, "inputs", forms.points, rows * row_stride),
        **_matrices(plan, "sums", forms.points, rows * tile.width),
        **more,
        **result.arguments,
    )


def run_winograd_weight_grad(plan: Context, method: Method, x: Buffer, y: Buffer, pads: Dims, **more: Any) -> Buffer:
    """Returns the gradient as (1, inputs, taps, outputs)."""
    forms, tile, count, cycles = method
    channels, columns = x.dims[1], y.dims[1]
    band = ceil_div(even_piece(channels, _CHANNELS_AT_ONCE), tile.lanes) * tile.lanes
    panels = even_piece(tile.panels(columns), _SPAN // tile.columns)
    pieces = ceil_div(channels, band) * ceil_div(tile.panels(columns), panels)
    threads = minimum(plan.tasks(cycles), plan.threads)
    parts = shared_evenly(1, pieces, threads, minimum(ceil_div(8 * threads, pieces), count // 16))
    block = even_piece(ceil_div(count, parts), _SQUARES_AT_ONCE)
    out = plan.empty((1, channels, _TAPS, columns))
    arguments = {
        "x": x, "x_layout": _layout(x, pads), "y": y, "y_layout": _layout(y, (0, 0)),
        "zeros": plan.constant(zeros(max(band, tile.columns, channels, columns))),
        "height": y.dims[2], "width": y.dims[3],
        "squares": count, "parts": parts, "block": block, "span": panels * tile.columns,
        "channels": channels, "band": band, "columns": columns,
        **_matrices(plan, "inputs", forms.points, block * band),
        **_matrices(plan, "grads", forms.points, block * tile.columns),
        **_matrices(plan, "sums", panels * forms.points, round_up(band, tile.rows) * tile.columns),
    }  # fmt: skip
    code = winograd_weight_grad(tile, forms, (channels % tile.lanes > 0, columns % tile.lanes > 0))
    for is_split in plan.branches(parts > 1):
        target = plan.empty((parts, out.size)) if is_split else out
        plan.launch(code, plan.tasks(cycles, pieces * parts), out=target, **arguments, **more)
        if is_split:
            sum_parts(plan, target, FusedOutput(out), columns)
    return out
