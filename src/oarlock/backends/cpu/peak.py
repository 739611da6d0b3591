"""Measures what this processor can do at best, for a profile to be read against."""

from __future__ import annotations

import functools
import time
from typing import NamedTuple

import numpy as np

from oarlock.backends.cpu import isa, threads
from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.codegen.values import f32
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec
from oarlock.core.state import routed
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import copy

_CHAINS, _ROUNDS, _ROW = 12, 400_000, 64  # enough independent sums to hide the latency of every multiply-add unit


class Peak(NamedTuple):
    """With all threads at work."""

    gigaflops: float
    gigabytes: float  # a second, read and written, beyond the caches


@primitive
class multiply_adds:
    """Busy work for each row of `x`."""

    differentiable = False

    def infer(x: Spec) -> Spec:
        return x

    def reference(x: np.ndarray) -> np.ndarray:
        return x.copy()


@kernel
def _multiply_adds(k: Builder) -> None:
    x, out = k.pointers("x out", f32)
    factor = x.load(k.task * _ROW)
    sums = [k.variable(x.load(k.task * _ROW + chain)) for chain in range(_CHAINS)]
    with k.loop(0, _ROUNDS):
        for total in sums:
            total.set(k.fma(total.get(), factor, factor))
    out.store(k.task * _ROW, functools.reduce(lambda a, b: a + b, [total.get() for total in sums]))


@lowering("multiply_adds")
def _lower(plan: Context, x: Buffer) -> Buffer:
    out = plan.empty(x.dims, x.dtype)
    plan.launch(_multiply_adds(), x.dims[0], label="multiply_adds", x=x, out=out)
    return out


def _best_seconds(operator: object, x: Tensor) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        operator(x)  # type: ignore[operator]
        times.append(time.perf_counter() - start)
    return min(times)


@functools.cache
def _measured(count: int, level: isa.Isa) -> Peak:
    rows = np.zeros((max(64, count), _ROW), np.float32)
    large = np.ones(max(4 * isa.caches().l3, 32 << 20) // 4, np.float32)
    with routed(None):
        flops = 2 * len(rows) * _ROUNDS * _CHAINS * level.lanes / _best_seconds(multiply_adds, Tensor.wrap(rows))
        return Peak(flops / 1e9, 2 * large.nbytes / _best_seconds(copy, Tensor.wrap(large)) / 1e9)


def measure() -> Peak:
    """Takes about half a second, once for each number of threads."""
    return _measured(threads.get_num_threads(), isa.current())
