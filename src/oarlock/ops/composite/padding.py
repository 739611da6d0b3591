"""Padding with a number, or with a tensor's own elements."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.spec import replaced, require
from oarlock.core.tensor import Tensor
from oarlock.ops.borders import extend_edges
from oarlock.ops.shapes import Pads

MODES = ("constant", "reflect", "replicate", "circular")


def _cropped(x: Tensor, pads: Pads) -> tuple[Tensor, Pads]:
    """Takes off what the pads that are known to be negative ask for."""
    for axis, pair in enumerate(pads):
        before, after = [-pad if sym.less(pad, 0) else 0 for pad in pair]
        if before or after:
            require(not sym.less(x.dims[axis], before + after), f"pad: {pair} takes more than {x.spec} has")
            x = ops.narrow(x, axis, before, x.dims[axis] - before - after)
            pads = replaced(pads, axis, (pair[0] + before, pair[1] + after))
    return x, pads


def _wrapped(x: Tensor, pads: Pads) -> tuple[Tensor, Pads]:
    """Does the circular padding that may go around an axis more than once."""
    for axis, (length, (before, after)) in enumerate(zip(x.dims, pads)):
        if (before, after) != (0, 0) and not (sym.all_known(length, before, after) and max(before, after) <= length):
            require(length != 0, f"pad: an empty axis of {x.spec} has nothing to pad with")
            x = ops.gather(x, (ops.iota(before + length + after, dtypes.int64) - before) % length, axis=axis)
            pads = replaced(pads, axis, (0, 0))
    return x, pads


def pad(x: Tensor, pads: Pads, mode: str = "constant", value: Any = 0) -> Tensor:
    """`pads` has a pair for each axis, and a negative one crops. `value` may be a tensor of one element."""
    require(mode in MODES, f"pad: the mode must be one of {MODES}, not {mode!r}")
    x, pads = _cropped(x, pads)
    if all(pair == (0, 0) for pair in pads):
        return ops.copy(x)
    if mode == "constant":
        if not isinstance(value, Tensor):
            return ops.pad(x, pads, value)
        inside = ops.pad(ops.filled(x.dims, True, dtypes.bool_), pads, False)
        return ops.where(inside, ops.pad(x, pads), ops.cast(ops.reshape(value, ()), x.dtype))
    x, pads = _wrapped(x, pads) if mode == "circular" else (x, pads)
    if all(pair == (0, 0) for pair in pads):
        return x
    dims = tuple([before + length + after for length, (before, after) in zip(x.dims, pads)])
    return extend_edges(x, starts=tuple([before for before, _ in pads]), dims=dims, mode=mode)
