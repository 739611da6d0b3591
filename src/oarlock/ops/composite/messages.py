"""Message passing on graphs, and reductions over segments."""

from __future__ import annotations

import operator

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import indexing

REDUCTIONS = {"sum": "add", "mean": "mean", "max": "amax", "min": "amin"}
COMBINATIONS = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "div": operator.truediv}


def collected(rows: Tensor, places: Tensor, count: sym.Dim, how: str) -> Tensor:
    """`count` rows, each of them the reduction of those sent to it, or zeros."""
    if places.ndim != 1:
        raise ValueError(f"the rows' destinations must be a vector, not {places.spec}")
    places = ops.broadcast_to(ops.reshape(places, (*places.dims, *[1] * (rows.ndim - 1))), rows.dims)
    out = ops.full((count, *rows.dims[1:]), 0, rows.dtype)
    return indexing.put_along_axis(out, places, rows, 0, REDUCTIONS[how], include_self=False)


def segments(rows: Tensor, ids: Tensor, how: str) -> Tensor:
    return collected(rows, ids, ops.as_dim(ops.reduce_max(ids) + 1), how)


def combined(x: Tensor, y: Tensor, how: str) -> Tensor:
    """The features broadcast behind the first axis."""
    rank = max(x.ndim, y.ndim)
    x, y = (ops.reshape(each, (each.dims[0], *[1] * (rank - each.ndim), *each.dims[1:])) for each in (x, y))
    return COMBINATIONS[how](x, y)
