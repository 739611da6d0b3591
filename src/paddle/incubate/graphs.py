"""The earlier forms of the functions in `paddle.geometric`. Their buffers serve only Paddle's GPU kernels."""

from __future__ import annotations

from typing import Any

from oarlock.core.tensor import Tensor
from paddle import geometric

__all__ = ["graph_reindex", "graph_sample_neighbors", "graph_send_recv"]


def graph_send_recv(
    x: Tensor, src_index: Tensor, dst_index: Tensor, pool_type: str = "sum", out_size: Any = None, name: Any = None
) -> Tensor:
    """`geometric.send_u_recv`."""
    return geometric.send_u_recv(x, src_index, dst_index, pool_type, out_size)


def graph_reindex(
    x: Tensor,
    neighbors: Tensor,
    count: Tensor,
    value_buffer: Tensor | None = None,
    index_buffer: Tensor | None = None,
    flag_buffer_hashtable: bool = False,
    name: str | None = None,
) -> Any:
    """`geometric.reindex_graph`."""
    buffers = (value_buffer, index_buffer) if flag_buffer_hashtable else (None, None)
    return geometric.reindex_graph(x, neighbors, count, *buffers)


def graph_sample_neighbors(
    row: Tensor,
    colptr: Tensor,
    input_nodes: Tensor,
    eids: Tensor | None = None,
    perm_buffer: Tensor | None = None,
    sample_size: int = -1,
    return_eids: bool = False,
    flag_perm_buffer: bool = False,
    name: str | None = None,
) -> Any:
    """`geometric.sample_neighbors`."""
    buffer = perm_buffer if flag_perm_buffer else None
    return geometric.sample_neighbors(row, colptr, input_nodes, sample_size, eids, return_eids, buffer)
