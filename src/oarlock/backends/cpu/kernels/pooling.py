"""Kernels in which each output pixel combines a few input pixels, with vectors along the channels.

Two tables from `reaches.listed` say which: one for the last axis (columns), and one for all other axes of space
(rows). So any rank, border and window is served, and a loop is unrolled where its count is small and known.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from oarlock.backends.cpu.buffers import Buffer, Dims
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.epilogue import EpilogueCode
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, f32, i32, i64, u8
from oarlock.backends.cpu.epilogue import Epilogue, FusedOutput
from oarlock.backends.cpu.kernels.reaches import Axis, axes_of, channel_lanes, table_row
from oarlock.backends.cpu.kernels.rows import is_work
from oarlock.backends.cpu.kernels.tables import LISTED, RUN, max_table, sum_table
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.strides import channels_last
from oarlock.core.symbolic.integers import Integer, ceil_div, same
from oarlock.ops.windows import output_size


class Forms(NamedTuple):
    rows: int
    columns: int


def _sources(entry: Pointer, form: int, stride: Value) -> Iterator[tuple[Value, Value]]:
    """The offset and the weight of each source in one entry of a table."""
    k = entry.k
    if form == RUN:
        with k.loop(entry[1], entry[1] + entry[0]) as source:
            yield source * stride, entry[2].to(i32).view(f32)
    elif form == LISTED:
        with k.loop(entry[0]) as slot:
            yield entry[2 * slot + 1] * stride, entry[2 * slot + 2].to(i32).view(f32)
    for number in range(form):
        yield entry[2 * number + 1] * stride, entry[2 * number + 2].to(i32).view(f32)


class _Pixel:
    """One output pixel. What is unrolled is worked out here, once for all its channels."""

    def __init__(self, k: Builder, forms: Forms, line: Value, row: Value, column: Value, image_start: Value) -> None:
        channels, pitch, width, columns = k.integers("channels pitch width columns")
        self.offset, self._start = (line * columns + column) * channels, image_start
        entries = [table_row(k.pointer(f"{name}_table", i64), at) for name, at in (("row", row), ("column", column))]
        self._walks = list(zip(entries, forms, (width * pitch, pitch)))
        self._unrolled = [list(_sources(*walk)) if walk[1] > 0 else None for walk in self._walks]

    def sources(self) -> Iterator[tuple[Value, Value]]:
        """The offset and the weight of each input pixel, in row-major order."""
        for row, row_weight in self._unrolled[0] or _sources(*self._walks[0]):
            for column, weight in self._unrolled[1] or _sources(*self._walks[1]):
                yield self._start + row + column, row_weight * weight

    def prefetch(self, image: Pointer) -> None:
        """Ask for what a small window will newly meet two rows of outputs further on, if its stride is two."""
        k, (rows, columns) = image.k, self._unrolled
        ahead = image + (self._start + 4 * k.integer("width") * k.integer("pitch"))
        for (row, _), (column, _) in itertools.product((rows or [])[-2:], (columns or [])[-2:]):
            ahead.prefetch(row + column)


def _pixels(k: Builder, forms: Forms) -> Iterator[_Pixel]:
    images, rows, columns, image_size, granule = k.integers("images rows columns image_size granule")
    start, stop = k.share(images * rows * columns, granule)
    with k.loop(start // columns, k.ceil_div(stop, columns)) as line:
        image, row = divmod(line, rows)
        with k.loop(k.max(start - line * columns, 0), k.min(stop - line * columns, columns)) as column:
            yield _Pixel(k, forms, line, row, column, image * image_size)


@kernel
def combine_pixels(k: Builder, is_max: bool, forms: Forms, lanes: int, element: Type, epilogue: EpilogueCode) -> None:
    """The largest of the sources, or their weighted sum. Bytes are summed less their `zero`, as float32."""
    x, channels = k.pointer("x", element), k.integer("channels")
    initial = (0 if element == u8 else -math.inf, element) if is_max else (-0.0, f32)
    for pixel in _pixels(k, forms):
        with k.loop(0, channels, lanes) as start:
            channel = k.min(start, channels - lanes)
            if is_max:
                pixel.prefetch(x + channel)
            total = k.variable(k.full(*initial, lanes))
            for source, weight in pixel.sources():
                seen = (x + channel).load(source, lanes=lanes)
                seen = seen.to(f32) - k.real("zero") if element == u8 and not is_max else seen
                total.set(k.maximum(total, seen) if is_max else k.fma(seen, weight, total))
            epilogue.store(k, total.get(), pixel.offset + channel, channel)


@kernel
def max_pool_grad(k: Builder, forms: Forms, is_partition: bool) -> None:
    """Adds to `out`, unless each input is in exactly one window."""
    x, y, out = k.pointers("x y out")
    for pixel in _pixels(k, forms):
        for channel, mask in k.vectors(k.integer("channels")):
            pixel.prefetch(x + channel)
            pixel.prefetch(out + channel)
            best, winner, number = k.variable(k.full(-math.inf)), k.variable(k.zeros(i32)), k.variable(k.zeros(i32))
            for source, _ in pixel.sources():
                seen = (x + channel).load(source, mask)
                wins = ~(seen <= best) & (best == best)
                best.set(k.select(wins, seen, best))
                winner.set(k.select(wins, number, winner))
                number += 1
            grad = y.load(pixel.offset + channel, mask)
            number.set(0)
            for source, _ in pixel.sources():
                part = k.select(winner == number, grad, 0.0)
                (out + channel).store(source, part if is_partition else (out + channel).load(source, mask) + part, mask)
                number += 1


class Table(NamedTuple):
    """Which sources each output of some axes has, and their weights."""

    entries: Buffer
    form: int | None  # None if no kernel can read it


def _arguments(
    plan: Context, x: Buffer, places: Dims, tables: Sequence[Table], taps: Integer
) -> tuple[Integer, dict[str, Any]]:
    """The cycles that a pass takes, with about `taps` sources for each output, and what `_pixels` reads."""
    (x, pitch), channels, pixels = plan.by_pixel(x), x.dims[1], x.dims[0] * prod(places)
    return pixels * (2 + ceil_div(channels, plan.isa.lanes)) * (taps + 3), {
        "x": x, "pitch": pitch, "images": x.dims[0], "channels": channels, "width": x.dims[-1],
        "image_size": prod(x.dims[2:]) * pitch, "rows": prod(places[:-1]), "columns": places[-1], "granule": 1,
        "row_table": tables[0].entries, "column_table": tables[1].entries, "flops": pixels * channels * taps,
    }  # fmt: skip


def _forms(tables: Sequence[Table]) -> Forms:
    return Forms(*[table.form for table in tables])  # type: ignore[arg-type]


def combine(
    plan: Context,
    label: str,
    x: Buffer,
    places: Dims,
    tables: Sequence[Table],
    taps: Integer,
    epilogue: Epilogue,
    **more: float,
) -> FusedOutput:
    """The image whose space is `places`, made from `x` as the tables of its rows and its columns say."""
    cycles, arguments = _arguments(plan, x, places, tables, taps)
    is_max = label.endswith("max_pool")
    image = plan.empty((*x.dims[:2], *places), x.dtype if is_max else np.float32, channels_last(x.ndim))
    out = epilogue.attach(plan, image, 1, slices=True, converts=True)
    lanes = channel_lanes(plan.isa.vector_bytes // image.dtype.itemsize, x.dims[1])
    code = combine_pixels(is_max, _forms(tables), lanes, x.element, out.code)
    plan.launch(code, plan.tasks(cycles, x.dims[0] * prod(places)), arguments, label=label, **more, **out.arguments)
    return out


def _max_tables(plan: Context, x: Buffer, axes: tuple[Axis, ...]) -> list[Table] | None:
    fits = is_work(x) or (x.dtype == np.uint8 and x.size > 0)
    tables = [Table(*plan.table(max_table, part)) for part in (axes[:-1], axes[-1:])] if fits else None
    return tables if tables and all(table.form is not None for table in tables) else None


def sum_tables(plan: Context, axes: tuple[Axis, ...], transposed: bool, scale: float) -> list[Table]:
    return [
        Table(*plan.table(sum_table, part, transposed, share)) for part, share in ((axes[:-1], scale), (axes[-1:], 1))
    ]


def _whole_planes(x: Buffer, *, window: Dims, pads: Any, dilations: Dims, **_: Any) -> Buffer | None:
    """A row-major image as (batch, channels, pixels), if one window covers it. Its maxima need no transposition."""
    if not (is_work(x) and same(window, x.dims[2:]) and set(dilations) == {1} and not any(map(any, pads))):
        return None
    return x.reshaped((*x.dims[:2], prod(window))) if x.strides[1] != 1 and x.is_dense() else None


@lowering("max_pool", epilogue=True)
def lower_max_pool(plan: Context, x: Buffer, *, epilogue: Epilogue, **geometry: Any) -> FusedOutput | Buffer | None:
    if _whole_planes(x, **geometry):
        return plan.lower("reduce_max", x, axes=tuple(range(2, x.ndim)), keepdims=True)  # type: ignore[no-any-return]
    places = output_size(x.dims[2:], **geometry)
    tables = _max_tables(plan, x, axes_of(x.dims[2:], places, **geometry))
    return combine(plan, "max_pool", x, places, tables, prod(geometry["window"]), epilogue) if tables else None


@lowering("integer_max_pool", epilogue=True)
def lower_integer_max_pool(plan: Context, x: Buffer, *, epilogue: Epilogue, **geometry: Any) -> FusedOutput | None:
    places, taps = output_size(x.dims[2:], **geometry), prod(geometry["window"])
    tables = _max_tables(plan, x, axes_of(x.dims[2:], places, **geometry))
    return combine(plan, "int8 max_pool", x, places, tables, taps, epilogue) if tables else None


@lowering("integer_sum_pool", epilogue=True)
def lower_integer_sum_pool(
    plan: Context, x: Buffer, *, zero: int, epilogue: Epilogue, **geometry: Any
) -> FusedOutput | None:
    if not x.size:
        return None
    places = output_size(x.dims[2:], **geometry)
    tables = sum_tables(plan, axes_of(x.dims[2:], places, **geometry), False, 1.0)
    return combine(plan, "int8 sum_pool", x, places, tables, prod(geometry["window"]), epilogue, zero=float(int(zero)))


def _is_partition(axes: Sequence[Axis]) -> bool:
    return all(a[2:] == (a.window, a.window, 0, 1) and a.length == a.places * a.window for a in axes)


@lowering("max_pool_grad")
def lower_max_pool_grad(plan: Context, y: Buffer, x: Buffer, **geometry: Any) -> Buffer | None:
    if planes := _whole_planes(x, **geometry):
        index = plan.lower("argmax", planes, axis=2)
        y, index = (each.view((*x.dims[:2], 1), (*each.strides[:2], 1)) for each in (y, index))
        return plan.lower("spread_along", y, index, axis=2, dims=planes.dims).reshaped(x.dims)  # type: ignore[no-any-return]
    axes = axes_of(x.dims[2:], y.dims[2:], **geometry)
    tables = _max_tables(plan, x, axes)
    if not tables:
        return None
    x = plan.arrange(x, channels_last(x.ndim))  # like its gradient
    cycles, arguments = _arguments(plan, x, y.dims[2:], tables, prod(geometry["window"]))
    y, out = plan.arrange(y, channels_last(y.ndim)), plan.empty(x.dims, order=channels_last(x.ndim))
    is_partition = _is_partition(axes)
    if not is_partition:
        plan.fill(out)
    if any((axis.window - 1) * axis.dilation >= axis.stride for axis in axes):
        arguments["granule"] = prod(y.dims[2:])  # windows overlap, so a task takes whole images
    tasks = plan.tasks(2 * cycles, y.size // y.dims[1] // arguments["granule"])
    plan.launch(max_pool_grad(_forms(tables), is_partition), tasks, arguments, y=y, out=out)
    return out


@lowering("sum_pool", epilogue=True)
def lower_sum_pool(
    plan: Context, x: Buffer, *, scale: float, epilogue: Epilogue, **geometry: Any
) -> FusedOutput | None:
    if not is_work(x):
        return None
    places = output_size(x.dims[2:], **geometry)
    tables = sum_tables(plan, axes_of(x.dims[2:], places, **geometry), False, scale)
    return combine(plan, "sum_pool", x, places, tables, prod(geometry["window"]), epilogue)


@lowering("sum_pool_grad", epilogue=True)
def lower_sum_pool_grad(
    plan: Context, y: Buffer, *, size: Dims, scale: float, epilogue: Epilogue, **geometry: Any
) -> FusedOutput | None:
    if not is_work(y) or 0 in size:
        return None
    axes = axes_of(size, y.dims[2:], **geometry)
    taps = prod([ceil_div(axis.window, axis.stride) for axis in axes])
    return combine(plan, "sum_pool_grad", y, size, sum_tables(plan, axes, True, scale), taps, epilogue)
