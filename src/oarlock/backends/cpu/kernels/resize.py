"""Resizing and its gradient, as tables for the kernel that pooling uses."""

from __future__ import annotations

from math import prod
from typing import Any

from oarlock.backends.cpu.buffers import Buffer, Dims
from oarlock.backends.cpu.epilogue import Epilogue, FusedOutput
from oarlock.backends.cpu.kernels.pooling import Table, combine
from oarlock.backends.cpu.kernels.rows import is_work
from oarlock.backends.cpu.kernels.tables import resize_table
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.symbolic.integers import ceil_div
from oarlock.ops.resize import factors_in_use

_TAPS = {"nearest": 1, "linear": 2, "cubic": 4, "area": 1}  # along one axis, where the image grows


def _resized(
    plan: Context,
    x: Buffer,
    source: Dims,
    transposed: bool,
    epilogue: Epilogue,
    size: Dims,
    factors: Any,
    **settings: Any,
) -> FusedOutput | None:
    if not is_work(x):
        return None
    axes = tuple(zip(source, size, factors_in_use(source, size, factors)))
    rest = len(size), tuple(settings.items()), transposed
    tables = [Table(*plan.table(resize_table, part, *rest)) for part in (axes[:-1], axes[-1:])]
    places = source if transposed else size
    taps = _TAPS[settings["mode"]] ** len(size) * ceil_div(prod(x.dims[2:]), prod(places))
    return combine(plan, "resize_grad" if transposed else "resize", x, places, tables, taps, epilogue)


@lowering("resize", epilogue=True)
def lower(plan: Context, x: Buffer, **attrs: Any) -> FusedOutput | None:
    return _resized(plan, x, x.dims[2:], False, **attrs)


@lowering("resize_grad", epilogue=True)
def lower_grad(plan: Context, y: Buffer, *, source: Dims, **attrs: Any) -> FusedOutput | None:
    return _resized(plan, y, source, True, **attrs)
