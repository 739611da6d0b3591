"""Message passing on graphs, and reductions over segments."""

from __future__ import annotations

from typing import Any

from oarlock.core import dims as sym
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import size
from oarlock.formats.operators.indexing import gather
from oarlock.formats.operators.table import operator
from oarlock.ops.composite import messages


@operator("segment_pool", "segment_pool(X, SegmentIds)")
def segment_pool(x: Tensor, ids: Tensor, *, pooltype: str = "SUM") -> Tensor:
    return messages.segments(x, ids, pooltype.lower())


def _received(x: Tensor, rows: Tensor, places: Tensor, out_size: Any, how: str) -> Tensor:
    """An `out_size` that is not positive stands for the number of nodes."""
    count = size(out_size)
    return messages.collected(rows, places, sym.if_negative(count - 1, x.dims[0], count), how.lower())


@operator("send_u_recv", "graph_send_recv(X, Src_index, Dst_index, Out_size|out_size)")
def send_u_recv(x: Tensor, sources: Tensor, targets: Tensor, out_size: Any = 0, *, reduce_op: str = "SUM") -> Tensor:
    return _received(x, gather(x, sources), targets, out_size, reduce_op)


@operator("send_ue_recv", "graph_send_ue_recv(X, Y, Src_index, Dst_index, Out_size|out_size)")
def send_ue_recv(
    x: Tensor,
    y: Tensor,
    sources: Tensor,
    targets: Tensor,
    out_size: Any = 0,
    *,
    message_op: str = "ADD",
    reduce_op: str = "SUM",
) -> Tensor:
    return _received(x, messages.combined(gather(x, sources), y, message_op.lower()), targets, out_size, reduce_op)


@operator("send_uv", "graph_send_uv(x, y, src_index, dst_index) out")
def send_uv(x: Tensor, y: Tensor, sources: Tensor, targets: Tensor, *, message_op: str = "ADD") -> Tensor:
    return messages.combined(gather(x, sources), gather(y, targets), message_op.lower())
