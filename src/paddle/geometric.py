"""Message passing on graphs, and reductions over segments."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import paddle
from oarlock import ops
from oarlock.core.tensor import Tensor
from paddle._arguments import checked_choice
from paddle._lazy import lazy_names

__all__ = ["segment_max", "segment_mean", "segment_min", "segment_sum", "send_u_recv", "send_ue_recv", "send_uv"]
__getattr__ = lazy_names(__name__, {})

_REDUCTIONS = {"sum": "add", "mean": "mean", "max": "amax", "min": "amin"}
_MESSAGES = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "div": operator.truediv}


def _collected(rows: Tensor, places: Tensor, count: Any, how: str) -> Tensor:
    """`count` rows, each of them the reduction of those sent to it, or zeros."""
    reduction = _REDUCTIONS[checked_choice("geometric", "reduce_op", how, _REDUCTIONS)]
    if places.ndim != 1:
        raise ValueError(f"the rows' destinations must be a vector, not {places.spec}")
    places = ops.broadcast_to(ops.reshape(places, (*places.dims, *[1] * (rows.ndim - 1))), rows.dims)
    out = ops.full((count, *rows.dims[1:]), 0, rows.dtype)
    return paddle.put_along_axis(out, places, rows, 0, reduction, include_self=False, broadcast=False)


def _segment(how: str) -> Callable[..., Tensor]:
    def reduce(data: Tensor, segment_ids: Tensor, name: str | None = None) -> Tensor:
        return _collected(data, segment_ids, ops.as_dim(segment_ids.max() + 1), how)

    reduce.__name__ = reduce.__qualname__ = f"segment_{how}"
    reduce.__doc__ = f"Row i is the {how} of the rows whose id is i, or zeros if there are none."
    return reduce


segment_sum, segment_mean, segment_max, segment_min = map(_segment, _REDUCTIONS)


def _node_count(x: Tensor, out_size: Any) -> Any:
    return x.dims[0] if out_size is None or (isinstance(out_size, int) and out_size <= 0) else ops.as_dim(out_size)


def _message(how: str, x: Tensor, y: Tensor) -> Tensor:
    """The features broadcast behind the first axis."""
    rank = max(x.ndim, y.ndim)
    x, y = (ops.reshape(each, (each.dims[0], *[1] * (rank - each.ndim), *each.dims[1:])) for each in (x, y))
    return _MESSAGES[checked_choice("geometric", "message_op", how, _MESSAGES)](x, y)


def send_u_recv(
    x: Tensor, src_index: Tensor, dst_index: Tensor, reduce_op: str = "sum", out_size: Any = None, name: Any = None
) -> Tensor:
    """Sends each edge's source row to its destination, which reduces what it gets."""
    return _collected(paddle.gather(x, src_index), dst_index, _node_count(x, out_size), reduce_op)


def send_ue_recv(
    x: Tensor,
    y: Tensor,
    src_index: Tensor,
    dst_index: Tensor,
    message_op: str = "add",
    reduce_op: str = "sum",
    out_size: Any = None,
    name: str | None = None,
) -> Tensor:
    """`send_u_recv` of the source rows combined with the edges' own rows `y`."""
    messages = _message(message_op, paddle.gather(x, src_index), y)
    return _collected(messages, dst_index, _node_count(x, out_size), reduce_op)


def send_uv(
    x: Tensor, y: Tensor, src_index: Tensor, dst_index: Tensor, message_op: str = "add", name: str | None = None
) -> Tensor:
    """For each edge, its source's row of `x` combined with its destination's row of `y`."""
    return _message(message_op, paddle.gather(x, src_index), paddle.gather(y, dst_index))
