"""Batches of small linear systems, by elimination with partial pivoting in float64. LAPACK solves the larger ones."""

from __future__ import annotations

import math

import numpy as np

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import Pointer, Type, Value, boolean, f64
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.spec import broadcast_dims
from oarlock.core.symbolic.integers import round_up
from oarlock.ops.matrices import real_cofactors, refuse_singular

_LARGEST = 48  # rows, or columns of the right side
_FLOATS = (np.dtype(np.float32), np.dtype(np.float64))


def _subtract(k: Builder, target: Pointer, source: Pointer, factor: Value, start: Value) -> None:
    with k.loop(start, k.integer("width"), k.lanes_of(f64)) as at:
        target.store(at, k.fma(source.load(at), -factor, target.load(at)))


@kernel
def solve_systems(k: Builder, element: Type) -> None:
    """Each row of the scratch has a row of `x`, and from `right` on one of `y`. Both are padded to whole vectors."""
    size, columns, right, width = k.integers("size columns right width")
    lanes, rows = k.lanes_of(f64), k.pointer("scratch", f64) + k.thread * k.integer("room")
    with k.loop(*k.share(k.integer("count"))) as system:
        x, y = k.pointer("x", element) + system * size * size, k.pointer("y", element) + system * size * columns
        is_finite, is_singular = k.variable(True), k.variable(False)
        with k.loop(size) as row:
            for at, mask in k.vectors(size, lanes=lanes):
                seen = x.load(row * size + at, mask, lanes=lanes).to(f64)
                is_finite.set(is_finite & ~k.any(~(abs(seen) < math.inf)))
                rows.store(row * width + at, seen)
            for at, mask in k.vectors(columns, lanes=lanes):
                rows.store(row * width + right + at, y.load(row * columns + at, mask, lanes=lanes).to(f64))
        with k.loop(size) as step:
            own, start, peak, chosen = rows + step * width, step & -lanes, k.variable(k.value(0, f64)), k.variable(step)
            with k.loop(step, size) as row:
                candidate = abs(rows[row * width + step])
                chosen.set(k.select(candidate > peak, row, chosen))
                peak.set(k.max(peak, candidate))
            is_singular.set(is_singular | (peak == 0.0))
            with k.loop(start, width, lanes) as at:
                mine, theirs = own.load(at), rows.load(chosen * width + at)
                own.store(at, theirs)
                rows.store(chosen * width + at, mine)
            pivot = own[step]
            with k.loop(step + 1, size) as row:
                _subtract(k, rows + row * width, own, rows[row * width + step] / pivot, start)
        with k.loop(size) as done:
            step = size - 1 - done
            own, out = rows + step * width, k.pointer("out", element) + (system * size + step) * columns
            for at, mask in k.vectors(columns, lanes=lanes):
                solution = own.load(right + at) / own[step]
                own.store(right + at, solution)
                out.store(at, k.select(is_finite, solution, math.nan).to(element), mask)
            with k.loop(step) as row:
                _subtract(k, rows + row * width, own, rows[row * width + step], right)
        k.pointer("singular", boolean)[system] = is_singular & is_finite


def _solved(plan: Context, name: str, x: Buffer, y: Buffer) -> Buffer:
    batch, (size, columns) = broadcast_dims(x.dims[:-2], y.dims[:-2]), y.dims[-2:]
    x, y = (plan.arrange(each.broadcast((*batch, *each.dims[-2:]))) for each in (x, y))
    out, singular, lanes = plan.empty(y.dims, x.dtype), plan.empty(batch, np.bool_), plan.isa.lanes // 2
    right = round_up(size, lanes)
    width = right + round_up(columns, lanes)
    scratch = plan.thread_scratch(size * width, np.float64)
    sizes = {"count": singular.size, "size": size, "columns": columns, "right": right, "width": width}
    tasks, buffers = plan.tasks(x.size * width, singular.size), {"x": x, "y": y, "out": out, "singular": singular}
    plan.launch(solve_systems(x.element), tasks, sizes | buffers, label=name, scratch=scratch, room=scratch.dims[1])
    plan.lower(refuse_singular.name, singular, user=name)
    return out


def _is_small(x: Buffer) -> bool:
    return x.dtype in _FLOATS and bool(x.size) and all(size <= _LARGEST for size in x.dims[-2:])


@lowering("solve")
def lower_solve(plan: Context, x: Buffer, y: Buffer) -> Buffer | None:
    return _solved(plan, "solve", x, y) if _is_small(x) and _is_small(y) else None


@lowering("inverse")
def lower_inverse(plan: Context, x: Buffer) -> Buffer | None:
    return _solved(plan, "inverse", x, plan.constant(np.eye(int(x.dims[-1]), dtype=x.dtype))) if _is_small(x) else None


@lowering("cofactors")
def lower_cofactors(plan: Context, x: Buffer) -> Buffer | None:
    return plan.lower(real_cofactors.name, x) if x.dtype in _FLOATS and x.size else None
