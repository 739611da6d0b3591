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
    zeros, ones = ops.filled((count, *rows.dims[1:]), 0, rows.dtype), (1,) * (rows.ndim - 1)
    if how in ("max", "min"):
        places = ops.broadcast_to(ops.reshape(places, (*places.dims, *ones)), rows.dims)
        return indexing.put_along_axis(ops.copy(zeros), places, rows, 0, REDUCTIONS[how], include_self=False)
    places = indexing.checked(ops.broadcast_to(places, rows.dims[:1]), count, "a row's destination")
    total = ops.scatter(zeros, places, rows, axis=0, add=True)
    if how == "sum":
        return total
    none, each = ops.filled((count, *ones), 0, rows.dtype), ops.filled((*places.dims, *ones), 1, rows.dtype)
    counts = ops.maximum(ops.scatter(none, places, each, axis=0, add=True), 1)
    return (ops.divide if rows.dtype.is_inexact else ops.floor_divide)(total, counts)


def segments(rows: Tensor, ids: Tensor, how: str) -> Tensor:
    return collected(rows, ids, ops.as_dim(ops.reduce_max(ids) + 1), how)


def combined(x: Tensor, y: Tensor, how: str) -> Tensor:
    """The features broadcast behind the first axis."""
    rank = max(x.ndim, y.ndim)
    x, y = (ops.reshape(each, (each.dims[0], *[1] * (rank - each.ndim), *each.dims[1:])) for each in (x, y))
    return COMBINATIONS[how](x, y)
