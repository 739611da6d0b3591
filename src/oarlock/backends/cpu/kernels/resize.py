"""Resizing and its gradient, as tables for the kernel that pooling uses."""

from __future__ import annotations

from math import prod
from typing import Any

import numpy as np

from oarlock.backends.cpu.buffers import Buffer, Dims
from oarlock.backends.cpu.epilogue import Epilogue, FusedOutput
from oarlock.backends.cpu.kernels.pooling import Table, combine, weighted_table
from oarlock.backends.cpu.kernels.reaches import across
from oarlock.backends.cpu.kernels.rows import is_work
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.symbolic.integers import ceil_div
from oarlock.ops.resize import all_taps, transposed_taps

_TAPS = {"nearest": 1, "linear": 2, "cubic": 4, "area": 1}  # along one axis, where the image grows


def _table(
    source: Dims, size: Dims, settings: tuple[tuple[str, Any], ...], transposed: bool, is_last: bool
) -> tuple[np.ndarray, int]:
    """For the last axis, or for all the others together."""
    part = slice(-1, None) if is_last else slice(-1)
    axes, lengths = all_taps(source, size, **dict(settings))[part], source[part]
    if transposed:
        axes, lengths = list(map(transposed_taps, axes, lengths)), size[part]
    sources, weights = np.zeros((1, 1), np.int64), np.ones((1, 1))
    for (index, shares), length in zip(axes, lengths):
        used = shares.any(1) | ~shares.any()
        sources, weights = across(np.add, sources * length, index[used].T), across(np.multiply, weights, shares[used].T)
    return weighted_table(sources, np.ones(sources.shape, bool), weights)


def _resized(
    plan: Context, x: Buffer, source: Dims, transposed: bool, epilogue: Epilogue, size: Dims, **settings: Any
) -> FusedOutput | None:
    if not is_work(x):
        return None
    geometry = source, size, tuple(settings.items()), transposed
    tables = [Table(*plan.table(_table, *geometry, is_last)) for is_last in (False, True)]
    places = source if transposed else size
    taps = _TAPS[settings["mode"]] ** len(size) * ceil_div(prod(x.dims[2:]), prod(places))
    return combine(plan, "resize_grad" if transposed else "resize", x, places, tables, taps, epilogue)


@lowering("resize", epilogue=True)
def lower(plan: Context, x: Buffer, **attrs: Any) -> FusedOutput | None:
    return _resized(plan, x, x.dims[2:], False, **attrs)


@lowering("resize_grad", epilogue=True)
def lower_grad(plan: Context, y: Buffer, *, source: Dims, **attrs: Any) -> FusedOutput | None:
    return _resized(plan, y, source, True, **attrs)
