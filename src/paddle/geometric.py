"""Message passing on graphs, and reductions over segments."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle
from oarlock import ops
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import messages
from paddle._arguments import checked_choice
from paddle._lazy import lazy_names

__all__ = ["segment_max", "segment_mean", "segment_min", "segment_sum", "send_u_recv", "send_ue_recv", "send_uv"]
__getattr__ = lazy_names(__name__, {})


def _segment(how: str) -> Callable[..., Tensor]:
    def reduce(data: Tensor, segment_ids: Tensor, name: str | None = None) -> Tensor:
        return messages.segments(data, segment_ids, how)

    reduce.__name__ = reduce.__qualname__ = f"segment_{how}"
    reduce.__doc__ = f"Row i is the {how} of the rows whose id is i, or zeros if there are none."
    return reduce


segment_sum, segment_mean, segment_max, segment_min = map(_segment, messages.REDUCTIONS)


def _received(x: Tensor, rows: Tensor, places: Tensor, out_size: Any, how: str) -> Tensor:
    count = x.dims[0] if out_size is None or (isinstance(out_size, int) and out_size <= 0) else ops.as_dim(out_size)
    return messages.collected(rows, places, count, checked_choice("geometric", "reduce_op", how, messages.REDUCTIONS))


def _message(how: str, x: Tensor, y: Tensor) -> Tensor:
    return messages.combined(x, y, checked_choice("geometric", "message_op", how, messages.COMBINATIONS))


def send_u_recv(
    x: Tensor, src_index: Tensor, dst_index: Tensor, reduce_op: str = "sum", out_size: Any = None, name: Any = None
) -> Tensor:
    """Sends each edge's source row to its destination, which reduces what it gets."""
    return _received(x, paddle.gather(x, src_index), dst_index, out_size, reduce_op)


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
    return _received(x, _message(message_op, paddle.gather(x, src_index), y), dst_index, out_size, reduce_op)


def send_uv(
    x: Tensor, y: Tensor, src_index: Tensor, dst_index: Tensor, message_op: str = "add", name: str | None = None
) -> Tensor:
    """For each edge, its source's row of `x` combined with its destination's row of `y`."""
    return _message(message_op, paddle.gather(x, src_index), paddle.gather(y, dst_index))
