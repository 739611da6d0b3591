"""Resizing and its gradient, as tables for the kernel that pooling uses."""

from __future__ import annotations

from math import prod
from typing import Any

from oarlock.backends.cpu.buffers import Buffer, Dims
from oarlock.backends.cpu.epilogue import Epilogue, FusedOutput
from oarlock.backends.cpu.kernels.pooling import Table, combine, sum_tables
from oarlock.backends.cpu.kernels.reaches import Axis
from oarlock.backends.cpu.kernels.rows import is_work
from oarlock.backends.cpu.kernels.tables import resize_table
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.strides import dense_strides
from oarlock.core.symbolic.integers import ceil_div
from oarlock.ops.resize import factors_in_use

_TAPS = {"nearest": 1, "linear": 2, "cubic": 4, "area": 1}  # along one axis, where the image grows


def _tables(
    plan: Context, source: Dims, transposed: bool, size: Dims, factors: Any, settings: dict[str, Any]
) -> list[Table]:
    axes = tuple(zip(source, size, factors_in_use(source, size, factors)))
    rest = len(size), tuple(settings.items()), transposed
    return [Table(*plan.table(resize_table, part, *rest)) for part in (axes[:-1], axes[-1:])]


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
    tables = _tables(plan, source, transposed, size, factors, settings)
    places = source if transposed else size
    taps = _TAPS[settings["mode"]] ** len(size) * ceil_div(prod(x.dims[2:]), prod(places))
    return combine(plan, "resize_grad" if transposed else "resize", x, places, tables, taps, epilogue)


@lowering("resize", epilogue=True)
def lower(plan: Context, x: Buffer, **attrs: Any) -> FusedOutput | None:
    return _resized(plan, x, x.dims[2:], False, **attrs)


@lowering("cpu_planar_resize")
def lower_planar(plan: Context, x: Buffer, *, size: Dims, factors: Any, **settings: Any) -> Buffer | None:
    """Widens the image, and then heightens each plane with vectors along its rows."""
    if not is_work(x):
        return None
    (batch, channels, height, _), taps = x.dims, _TAPS[settings["mode"]]
    rows, columns = _tables(plan, x.dims[2:], False, size, factors, settings)
    kept, none = sum_tables(plan, (Axis(height, height, 1, 1, 0, 1),), False, 1.0)[::-1]
    wide = plan.arrange(combine(plan, "resize", x, (height, size[1]), [kept, columns], taps, Epilogue()).buffer)
    planes = wide.view((batch * channels, size[1], height), (height * size[1], 1, size[1]))
    out = combine(plan, "resize", planes, size[:1], [none, rows], taps, Epilogue()).buffer
    return out.view((batch, channels, *size), dense_strides((batch, channels, *size)))


@lowering("resize_grad", epilogue=True)
def lower_grad(plan: Context, y: Buffer, *, source: Dims, **attrs: Any) -> FusedOutput | None:
    return _resized(plan, y, source, True, **attrs)
