"""Determinants and inverses of large float32 matrices, by Gauss-Jordan elimination with partial pivoting in float64.

The matrix turns into its inverse where it lies, a panel of columns at a time. One step eliminates within the panel,
which leaves there what that does to any column. The next applies it to the others, as a product. A determinant needs
only what lies below and to the right.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen import vmath
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Pointer, Value, boolean, f32, f64, i64
from oarlock.backends.cpu.kernels.products.matmul import swapped
from oarlock.backends.cpu.kernels.products.tiles import Sums, Tile, choose_tile
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.symbolic.integers import ceil_div, round_up
from oarlock.ops.matrices import mended_cofactors, refuse_singular

_PANEL = 48  # columns; smaller matrices than this go to `solving`
_BAND = 384  # columns whose pivot rows stay in the cache
_LEAST_LOGARITHM = -575.0  # of a determinant whose product with the inverse still gives the cofactors


def _matrix(k: Builder, number: Value) -> Pointer:
    return k.pointer("work", f64) + number * k.integer("size") * k.integer("pitch")


def _pivot_rows(k: Builder, number: Value) -> Pointer:
    return k.pointer("pivot_rows", f64) + number * _PANEL * k.integer("pitch")


@kernel
def widen_matrices(k: Builder) -> None:
    """`logarithm` starts as NaN for a matrix that is not finite. `order` has the number that each row had at first."""
    size, pitch = k.integers("size pitch")
    with k.loop(*k.share(k.integer("count"))) as number:
        poison = k.variable(k.zeros(f64))
        with k.loop(size) as row:
            k.pointer("order", i64)[number * size + row] = row
            with k.loop(0, pitch, k.lanes_of(f64)) as at:
                seen = (
                    k.pointer("x").load((number * size + row) * size + at, k.mask(size - at, k.lanes_of(f64))).to(f64)
                )
                _matrix(k, number).store(row * pitch + at, seen)
                poison += seen - seen
        k.pointer("logarithm", f64)[number], k.pointer("sign", f64)[number] = k.sum(poison.get()), 1.0


def _swap(a: Pointer, b: Pointer, lanes: int) -> None:
    mine, theirs = a.load(lanes=lanes), b.load(lanes=lanes)
    a.store(0, theirs)
    b.store(0, mine)


@kernel
def eliminate_panel(k: Builder, tile: Tile) -> None:
    """From the row `top` on. It then moves the other columns of the pivots' rows out, in strips one tile wide."""
    size, pitch, start, top = k.integers("size pitch start top")
    stop, vectors = k.min(start + _PANEL, size), range(0, _PANEL, tile.lanes)
    with k.loop(*k.share(k.integer("count"))) as number:
        matrix, order = _matrix(k, number), k.pointer("order", i64) + number * size
        logarithm, sign = (each + number for each in k.pointers("logarithm sign", f64))
        with k.loop(start, stop) as step:
            own, peak, chosen = matrix + step * pitch, k.variable(k.value(0, f64)), k.variable(step)
            with k.loop(step, size) as row:
                candidate = abs(matrix[row * pitch + step])
                chosen.set(k.select(candidate > peak, row, chosen))
                peak.set(k.max(peak, candidate))
            with k.loop(top, pitch, tile.lanes) as column:
                _swap(own + column, matrix + (chosen * pitch + column), tile.lanes)
            _swap(order + step, order + chosen, 1)
            logarithm[0] += vmath.log(peak.get())
            sign[0] = k.select(peak == 0.0, 0.0, k.select((own[step] < 0.0) ^ (chosen != step), -sign[0], sign[0]))
            pivot = k.select(peak == 0.0, 1.0, own[step])
            own[step] = 1.0
            for at in vectors:
                own.store(start + at, own.load(start + at) / pivot)
            with k.loop(top, size) as row, k.when(row != step):
                line, factor = matrix + row * pitch, -matrix[row * pitch + step]
                for at in vectors:
                    line.store(start + at, k.fma(own.load(start + at), factor, line.load(start + at)))
                line[step] = factor / pivot
        with (
            k.loop(start, stop) as row,
            k.loop(top, size, tile.width) as column,
            k.when((column < start) | (column >= stop)),
        ):
            for at in tile.starts:
                source = matrix + (row * pitch + column + at)
                _pivot_rows(k, number).store(column * _PANEL + (row - start) * tile.width + at, source.load())
                source.store(0, k.zeros(f64))


@kernel
def apply_panel(k: Builder, tile: Tile) -> None:
    """Adds the product of the panel and the pivots' rows to the other columns. A unit is a band of one row of tiles."""
    size, pitch, start, top, bands, tiles = k.integers("size pitch start top bands tiles")
    stop = k.min(start + _PANEL, size)
    with k.loop(*k.share(k.integer("count") * bands * tiles)) as unit:
        rest, first = unit // tiles, top + unit % tiles * tile.rows
        number, left = rest // bands, top + rest % bands * _BAND
        lines = [_matrix(k, number) + k.min(first + row, size - 1) * pitch for row in range(tile.rows)]
        with k.loop(left, k.min(left + _BAND, size), tile.width) as column, k.when((column < start) | (column >= stop)):
            sums, strip = Sums(k, tile), _pivot_rows(k, number) + column * _PANEL
            for line in lines:
                line.prefetch(column + 2 * tile.width)
            with k.loop(stop - start) as step:
                sums.add([line + (start + step) for line in lines], strip + step * tile.width)
            for row, line in enumerate(lines):
                with k.when(first + row < size):
                    for at, total in zip(tile.starts, sums.results(row)):
                        line.store(column + at, line.load(column + at) + total)


@kernel
def store_inverses(k: Builder, times_determinant: bool) -> None:
    """Undoes the swaps of rows, which have become swaps of columns."""
    size = k.integer("size")
    with k.loop(*k.share(k.integer("count") * size)) as unit:
        number, row = divmod(unit, size)
        logarithm, order = k.pointer("logarithm", f64)[number], k.pointer("order", i64) + number * size
        factor = k.select(logarithm == logarithm, k.value(1.0, f64), math.nan)
        if times_determinant:
            factor = vmath.exp(logarithm) * k.pointer("sign", f64)[number]
        with k.loop(size) as column:
            element = _matrix(k, number)[row * k.integer("pitch") + column]
            k.pointer("out")[unit * size + order[column]] = (element * factor).to(f32)
        with k.when(row == 0):
            is_singular = logarithm < _LEAST_LOGARITHM if times_determinant else logarithm == -math.inf
            k.pointer("singular", boolean)[number] = is_singular


@kernel
def store_determinants(k: Builder) -> None:
    with k.loop(k.integer("count")) as number:
        logarithm, sign = (each[number] for each in k.pointers("logarithm sign", f64))
        results = logarithm, k.select(logarithm == logarithm, sign, math.nan), sign * vmath.exp(logarithm)
        for out, result in zip(k.pointers("out_logarithm out_sign out"), results):
            out[number] = result.to(f32)


def _is_large(x: Buffer) -> bool:
    return x.dtype == np.float32 and bool(x.size) and bool(x.dims[-1] > _PANEL)


def _eliminate(plan: Context, x: Buffer, inverts: bool) -> dict[str, Any]:
    """Adds the steps, and gives the arguments that hold their results."""
    size, count = int(x.dims[-1]), math.prod(x.dims[:-2])
    tile = choose_tile(plan.isa, f64, plan.isa.lanes)  # two vectors wide, which divides a panel
    pitch = round_up(size, _PANEL) + 8  # an odd count of cache lines
    shared: dict[str, Any] = {
        "size": size, "count": count, "pitch": pitch, "order": plan.empty((count, size), np.int64),
        "work": plan.empty((count, size, pitch), np.float64), "sign": plan.empty((count,), np.float64),
        "pivot_rows": plan.empty((count, _PANEL, pitch), np.float64), "logarithm": plan.empty((count,), np.float64),
    }  # fmt: skip
    plan.launch(widen_matrices(), plan.tasks(x.size, count), shared, x=plan.arrange(x))
    for start in range(0, size, _PANEL):
        top = 0 if inverts else start
        bands, tiles = ceil_div(size - top, _BAND), ceil_div(size - top, tile.rows)
        cycles, place = count * tile.cycles(size - top, _PANEL, size - top), {"start": start, "top": top}
        plan.launch(eliminate_panel(tile), plan.tasks(count * size * _PANEL * 16, count), shared, **place)
        plan.launch(
            apply_panel(tile), plan.tasks(cycles, count * bands * tiles), shared, bands=bands, tiles=tiles, **place
        )
    return shared


def _determinants(plan: Context, x: Buffer) -> list[Buffer]:
    """The logarithm of each one's size, its sign, and itself."""
    results = {name: plan.empty(x.dims[:-2]) for name in ("out_logarithm", "out_sign", "out")}
    plan.launch(store_determinants(), 1, _eliminate(plan, x, False), **results)
    return list(results.values())


def _inverses(plan: Context, x: Buffer, times_determinant: bool) -> tuple[Buffer, Buffer]:
    out, singular, shared = plan.empty(x.dims), plan.empty(x.dims[:-2], np.bool_), _eliminate(plan, x, True)
    tasks = plan.tasks(2 * x.size, x.size // x.dims[-1])
    plan.launch(store_inverses(times_determinant), tasks, shared, out=out, singular=singular)
    return out, singular


@lowering("det")
def lower_det(plan: Context, x: Buffer) -> Buffer | None:
    return _determinants(plan, x)[2] if _is_large(x) else None


@lowering("slogdet")
def lower_slogdet(plan: Context, x: Buffer) -> tuple[Buffer, ...] | None:
    return tuple(_determinants(plan, x)[:2]) if _is_large(x) else None


@lowering("inverse")
def lower_inverse(plan: Context, x: Buffer) -> Buffer | None:
    if not _is_large(x):
        return None
    out, singular = _inverses(plan, x, False)
    plan.lower(refuse_singular.name, singular, user="inverse")
    return out


@lowering("cofactors", first=True)
def lower_cofactors(plan: Context, x: Buffer) -> Buffer | None:
    if not _is_large(x):
        return None
    found, singular = _inverses(plan, swapped(x), True)
    return plan.lower(mended_cofactors.name, x, found, singular)  # type: ignore[no-any-return]
