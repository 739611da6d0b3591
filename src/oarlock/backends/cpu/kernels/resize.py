"""Resizing and its gradient, as tables for the kernel that pooling uses."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from oarlock.backends.cpu.buffers import Buffer, Dims
from oarlock.backends.cpu.epilogue import Epilogue, FusedOutput
from oarlock.backends.cpu.kernels.pooling import Table, combine, weighted_table
from oarlock.backends.cpu.kernels.reaches import across
from oarlock.backends.cpu.kernels.rows import is_work
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.ops.resize import Taps, all_taps, transposed_taps


def _table(axes: Sequence[Taps], lengths: Dims) -> Table:
    sources, weights = np.zeros((1, 1), np.int64), np.ones((1, 1))
    for (index, shares), length in zip(axes, lengths):
        used = shares.any(1) | ~shares.any()
        sources, weights = across(np.add, sources * length, index[used].T), across(np.multiply, weights, shares[used].T)
    return weighted_table(sources, np.ones(sources.shape, bool), weights)


@functools.lru_cache(maxsize=32)
def _tables(source: Dims, transposed: bool, **attrs: Any) -> tuple[Table, Table]:
    axes, lengths = all_taps(source, **attrs), source
    if transposed:
        axes, lengths = list(map(transposed_taps, axes, source)), attrs["size"]
    return _table(axes[:-1], lengths[:-1]), _table(axes[-1:], lengths[-1:])


@lowering("resize", epilogue=True)
def lower(plan: Context, x: Buffer, *, epilogue: Epilogue, **attrs: Any) -> FusedOutput | None:
    return (
        combine(plan, "resize", x, attrs["size"], *_tables(x.dims[2:], False, **attrs), epilogue)
        if is_work(x)
        else None
    )


@lowering("resize_grad", epilogue=True)
def lower_grad(plan: Context, y: Buffer, *, source: Dims, epilogue: Epilogue, **attrs: Any) -> FusedOutput | None:
    return combine(plan, "resize_grad", y, source, *_tables(source, True, **attrs), epilogue) if is_work(y) else None
