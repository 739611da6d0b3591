"""Padding with a number, or with a tensor's own elements."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.spec import replaced, require
from oarlock.core.tensor import Tensor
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


def _extended(x: Tensor, axis: int, before: Dim, after: Dim, mode: str) -> Tensor:
    length = x.dims[axis]
    require(length != 0, f"pad: an empty axis of {x.spec} has nothing to {mode} with")
    if mode == "replicate":
        edges = (0, before), (length - 1, after)
        head, tail = [ops.broadcast_to(ops.narrow(x, axis, at, 1), replaced(x.dims, axis, n)) for at, n in edges]
    elif mode == "reflect":
        fits = not sym.less(length - 1, before) and not sym.less(length - 1, after)
        require(fits, f"pad: a reflection of {before} and {after} must be shorter than axis {axis} of {x.spec}")
        head, tail = ops.narrow(x, axis, before, before, -1), ops.narrow(x, axis, length - 2, after, -1)
    else:  # it may wrap around more than once
        return ops.gather(x, (ops.iota(before + length + after, dtypes.int64) - before) % length, axis=axis)
    return ops.concat([part for part in (head, x, tail) if part.dims[axis] != 0], axis)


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
    for axis, (before, after) in enumerate(pads):
        if (before, after) != (0, 0):
            x = _extended(x, axis, before, after, mode)
    return x
