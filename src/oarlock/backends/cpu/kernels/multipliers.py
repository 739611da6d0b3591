"""Depthwise convolution with a few filters for each channel: the channels are repeated, and each gets one filter."""

from __future__ import annotations

from typing import Any

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.codegen.builder import Builder
from oarlock.backends.cpu.codegen.jit import kernel
from oarlock.backends.cpu.epilogue import Epilogue, FusedOutput
from oarlock.backends.cpu.kernels import depthwise
from oarlock.backends.cpu.kernels.rows import is_work
from oarlock.backends.cpu.lowering import Context, lowering
from oarlock.core.strides import channels_last


@kernel
def repeat_elements(k: Builder) -> None:
    """Each element fills a vector, of which the next overwrites all but `times` lanes."""
    (x, out), times = k.pointers("x out"), k.integer("times")
    start, stop = k.share(k.integer("count"))
    last_few = k.max(stop - k.lanes, start)
    with k.loop(start, last_few) as at:
        out.store(at * times, x.broadcast(at))
    with k.loop(last_few, stop) as at:
        out.store(at * times, x.broadcast(at), k.mask(times))


@lowering("conv", epilogue=True, first=True)
def lower_conv(
    plan: Context, x: Buffer, weight: Buffer, *bias: Buffer, groups: int, epilogue: Epilogue, **geometry: Any
) -> FusedOutput | None:
    outputs = weight.dims[0]
    if not (is_work(x) and 1 < groups == x.dims[1] and groups < outputs <= groups * plan.isa.lanes):
        return None
    if weight.dims[-1] > depthwise.WIDEST or 0 in weight.dims:
        return None
    order = channels_last(x.ndim)
    x, repeated = plan.arrange(x, order), plan.empty((x.dims[0], outputs, *x.dims[2:]), x.dtype, order)
    plan.launch(repeat_elements(), plan.tasks(2 * x.size), x=x, out=repeated, count=x.size, times=outputs // groups)
    return depthwise.lower_conv(plan, repeated, weight, *bias, groups=outputs, epilogue=epilogue, **geometry)
