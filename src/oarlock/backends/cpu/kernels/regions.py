"""Pooling inside boxes, with vectors along the channels. A step of the host checks the boxes first."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from oarlock.backends.cpu.buffers import Buffer, Dims
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, f32, f64, i32, i64
from oarlock.backends.cpu.kernels.extremes import beats
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.strides import channels_last
from oarlock.core.symbolic.integers import ceil_div
from oarlock.ops.detection_regions import MAX_SAMPLES

_FLOATS = (np.dtype(np.float32), np.dtype(np.float64))
_LAYOUT = channels_last(4)


def _index(place: Value, low: Value | int, high: Value) -> Value:
    return place.k.clamp(place.to(i64), low, high)


def _image(k: Builder, box: Value) -> Value:
    return k.clamp(k.pointer("owners", i64)[box], 0, k.integer("images") - 1)


def _list_weights(k: Builder, lists: Pointer, low: Value, high: Value, bins: Value, size: Value) -> None:
    """Gives each bin of one axis a list: the number of pixels that it reads, and then each one's index and weight."""
    scale, samples, is_aligned = k.real("scale", f64), k.integer("samples"), k.integer("aligned") != 0
    length = k.select(is_aligned, (high - low) * scale, k.max((high - low) * scale, 1.0))
    share = length / bins.to(f64)
    wanted = k.select(samples > 0, samples.to(f64), k.intrinsic("ceil", share))
    count = _index(k.clamp(wanted, 0.0, float(MAX_SAMPLES)), 0, k.value(MAX_SAMPLES))
    parts, end = k.max(count, 1).to(f64), (size - 1).to(f64)
    origin, dense = low * scale - 0.5 * is_aligned.to(f64), lists + bins * k.integer("pitch")

    def place(sample: Value) -> Value:
        return origin + (sample.to(f64) + 0.5) * (share / parts)

    with k.loop(bins) as bin:
        ends = [k.clamp(place(bin * count + sample), 0.0, end) for sample in (0, count - 1)]
        first = _index(k.min(*ends), 0, size - 1)
        last = _index(k.max(*ends) + 1.0, first, size - 1)
        with k.loop(first, last + 1) as pixel:
            dense[pixel] = 0.0
        with k.loop(bin * count, (bin + 1) * count) as sample:
            at = place(sample)
            with k.when((at >= -1.0) & (at <= end + 1.0)):
                inside = k.clamp(at, 0.0, end)
                below = _index(inside, first, last)
                dense[below] += 1.0 - (inside - below.to(f64))
                dense[k.min(below + 1, last)] += inside - below.to(f64)
        entries, used = lists + bin * k.integer("pitch"), k.variable(0)
        with k.loop(first, last + 1) as pixel, k.when(dense[pixel] != 0.0):
            entries.cast(i64)[2 * used + 1], entries[2 * used + 2] = pixel, dense[pixel] / parts
            used += 1
        entries.cast(i64)[0] = used


def _listed(k: Builder, lists: Pointer, bin: Value) -> Iterator[tuple[Value, Value]]:
    entries = lists + bin * k.integer("pitch")
    with k.loop(entries.cast(i64)[0]) as slot:
        yield entries.cast(i64)[2 * slot + 1], entries[2 * slot + 2]


@kernel
def align_regions(k: Builder, element: Type, transposed: bool) -> None:
    """Adds the images' pixels to the bins, a task for some boxes; or the reverse, a task for some channels."""
    count, channels, height, width, rows, columns = k.integers("count channels height width rows columns")
    lanes, row_lists = k.lanes_of(element), k.pointer("scratch", f64) + k.thread * k.integer("room")
    column_lists = row_lists + (rows + 1) * k.integer("pitch")
    own_boxes, own_channels = ((0, count), k.share(channels, 16)) if transposed else (k.share(count), (0, channels))
    with k.loop(*own_boxes) as box:
        left, top, right, bottom = (k.pointer("boxes", element)[4 * box + number].to(f64) for number in range(4))
        _list_weights(k, row_lists, top, bottom, rows, height)
        _list_weights(k, column_lists, left, right, columns, width)
        image = k.pointer("x", element) + _image(k, box) * height * width * channels
        with k.loop(rows) as row, k.loop(columns) as column:
            bin = k.pointer("y", element) + ((box * rows + row) * columns + column) * channels
            for at, mask in () if transposed else k.vectors(channels, lanes=lanes):
                bin.store(at, k.zeros(element), mask)
            for y, row_weight in _listed(k, row_lists, row):
                for x, column_weight in _listed(k, column_lists, column):
                    pixel, weight = image + (y * width + x) * channels, (row_weight * column_weight).to(element)
                    source, target = (bin, pixel) if transposed else (pixel, bin)
                    for at, mask in k.vectors(*own_channels, lanes=lanes):
                        target.store(at, k.fma(source.load(at, mask), weight, target.load(at, mask)), mask)


def _touched(k: Builder, low: Value, high: Value, bin: Value, bins: Value, size: Value) -> list[Value]:
    """The start and the stop of the whole pixels that a bin touches along one axis."""
    low, high = (x * k.real("scale") for x in (low, high))
    low, high = (k.intrinsic("trunc", x + k.intrinsic("copysign", k.value(0.5), x)) for x in (low, high))
    share = k.max(high - low + 1.0, 1.0) / bins.to(f32)
    edges = [k.intrinsic(name, low + (bin + side).to(f32) * share) for side, name in enumerate(("floor", "ceil"))]
    return [_index(k.clamp(edge, 0.0, size.to(f32)), 0, size) for edge in edges]


@kernel
def find_in_regions(k: Builder) -> None:
    count, channels, height, width, rows, columns = k.integers("count channels height width rows columns")
    with k.loop(*k.share(count)) as box, k.loop(rows) as row, k.loop(columns) as column:
        left, top, right, bottom = (k.pointer("boxes")[4 * box + number] for number in range(4))
        ys, xs = _touched(k, top, bottom, row, rows, height), _touched(k, left, right, column, columns, width)
        plane, is_empty = _image(k, box) * channels, (ys[0] >= ys[1]) | (xs[0] >= xs[1])
        for at, mask in k.vectors(channels):
            best, winner = k.variable(k.full(-math.inf)), k.variable(k.full((ys[0] * width + xs[0]).to(i32), i32))
            with k.loop(*ys) as y, k.loop(*xs) as x:
                seen = k.pointer("x").load(plane * height * width + (y * width + x) * channels + at, mask)
                wins = beats(seen, best, True)
                best.set(k.select(wins, seen, best))
                winner.set(k.select(wins, (y * width + x).to(i32), winner))
            places = k.select(is_empty, -1, (k.iota(i64) + plane + at) * height * width + winner.to(i64))
            k.pointer("y", i64).store(((box * rows + row) * columns + column) * channels + at, places, mask)


def _arguments(plan: Context, x: Buffer, y: Buffer, boxes: Buffer, counts: Buffer, scale: float) -> dict[str, Any]:
    sizes = dict(zip(("images", "channels", "height", "width", "rows", "columns"), (*x.dims, *y.dims[2:])))
    return {
        "owners": plan.lower("box_owners", boxes, counts), "boxes": plan.arrange(boxes), "count": y.dims[0],
        "x": plan.arrange(x, _LAYOUT), "y": plan.arrange(y, _LAYOUT), "scale": float(scale), **sizes,
    }  # fmt: skip


def _aligned(
    plan: Context, given: Buffer, boxes: Buffer, counts: Buffer, dims: Dims, transposed: bool, **attrs: Any
) -> Buffer | None:
    if "samples" not in attrs or given.dtype not in _FLOATS or boxes.dtype != given.dtype or 0 in (*given.dims, *dims):
        return None
    out = plan.empty(dims, given.dtype, _LAYOUT)
    x, y = (plan.fill(out), given) if transposed else (given, out)
    arguments, pitch = _arguments(plan, x, y, boxes, counts, attrs["scale"]), 2 * (x.dims[2] + x.dims[3]) + 1
    scratch = plan.thread_scratch((y.dims[2] + y.dims[3] + 2) * pitch, np.float64)
    arguments.update(scratch=scratch, room=scratch.dims[1], pitch=pitch, label="roi_align" + "_grad" * transposed)
    tasks = plan.tasks(4 * y.size, ceil_div(x.dims[1], 64) if transposed else y.dims[0])
    code = align_regions(x.element, transposed)
    plan.launch(code, tasks, arguments, samples=int(attrs["samples"]), aligned=int(attrs["aligned"]))
    return out


@lowering("roi_mean")
def lower_mean(plan: Context, x: Buffer, boxes: Buffer, counts: Buffer, *, bins: Dims, **attrs: Any) -> Buffer | None:
    return _aligned(plan, x, boxes, counts, (boxes.dims[0], x.dims[1], *bins), False, **attrs)


@lowering("roi_mean_grad")
def lower_grad(plan: Context, y: Buffer, boxes: Buffer, counts: Buffer, *, dims: Dims, **attrs: Any) -> Buffer | None:
    return _aligned(plan, y, boxes, counts, dims, True, **attrs)


@lowering("roi_argmax")
def lower_argmax(plan: Context, x: Buffer, boxes: Buffer, counts: Buffer, *, bins: Dims, scale: float) -> Buffer | None:
    if not x.dtype == boxes.dtype == np.float32 or not x.size or not boxes.size or x.dims[2] * x.dims[3] >= 2**31:
        return None
    out = plan.empty((boxes.dims[0], x.dims[1], *bins), np.int64, _LAYOUT)
    arguments = _arguments(plan, x, out, boxes, counts, scale)
    plan.launch(find_in_regions(), plan.tasks(4 * out.size, boxes.dims[0]), arguments, label="roi_pool")
    return out
