"""Message passing on graphs, reductions over segments, and the sampling of neighbours."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import paddle
from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops.checks import require_within
from oarlock.ops.composite import messages
from oarlock.ops.composite import neighbors as neighborhoods
from paddle._arguments import checked_choice, checked_tensor
from paddle._lazy import lazy_names

__all__ = [
    "reindex_graph",
    "reindex_heter_graph",
    "sample_neighbors",
    "segment_max",
    "segment_mean",
    "segment_min",
    "segment_sum",
    "send_u_recv",
    "send_ue_recv",
    "send_uv",
    "weighted_sample_neighbors",
]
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


def _vectors(function: str, **named: Tensor) -> list[Tensor]:
    """Vectors, which may be given as columns."""
    for name, x in named.items():
        if checked_tensor(function, x, name).dims[1:] not in ((), (1,)):
            raise ValueError(f"{function}: {name} must be a vector, not {x.spec}")
    return [x.flatten() for x in named.values()]


def _sampled(
    function: str, row: Tensor, colptr: Tensor, nodes: Tensor, size: int, return_eids: bool, **of_edges: Any
) -> tuple[Tensor, ...]:
    if return_eids and of_edges["eids"] is None:
        raise ValueError(f"{function}: return_eids needs eids")
    row, colptr, nodes = _vectors(function, row=row, colptr=colptr, input_nodes=nodes)
    given = {name: _vectors(function, **{name: x})[0] for name, x in of_edges.items() if x is not None}
    for name, x in given.items():
        if sym.differ(x.dims[0], row.dims[0]):
            raise ValueError(f"{function}: there are {row.dims[0]} edges, but {name} is {x.spec}")
    edges, counts = neighborhoods.edges_into(colptr, nodes, row.dims[0], function)
    if size >= 0:
        weights = ops.gather(given["edge_weight"], edges, axis=0) if "edge_weight" in given else None
        if weights is not None:
            message = f"{function}: edge_weight must be finite, and zero or more"
            require_within(weights, low=0, high=math.inf, ends="[)", message=message)
        edges, counts = neighborhoods.sampled(edges, counts, size, weights)
    found = ops.gather(row, edges, axis=0), ops.cast(counts, dtypes.int32)
    return (*found, ops.gather(given["eids"], edges, axis=0)) if return_eids else found


def sample_neighbors(
    row: Tensor,
    colptr: Tensor,
    input_nodes: Tensor,
    sample_size: int = -1,
    eids: Tensor | None = None,
    return_eids: bool = False,
    perm_buffer: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, ...]:
    """Draws up to `sample_size` neighbours of each input node, without replacement; -1 takes them all.

    Node i's neighbours are `row[colptr[i] : colptr[i + 1]]`. Gives those that were drawn, their count for each node,
    and with `return_eids` their elements of `eids`.
    """
    return _sampled("sample_neighbors", row, colptr, input_nodes, sample_size, return_eids, eids=eids)


def weighted_sample_neighbors(
    row: Tensor,
    colptr: Tensor,
    edge_weight: Tensor,
    input_nodes: Tensor,
    sample_size: int = -1,
    eids: Tensor | None = None,
    return_eids: bool = False,
    name: str | None = None,
) -> tuple[Tensor, ...]:
    """`sample_neighbors`, with each draw in proportion to the weights of the edges that are left."""
    graph = row, colptr, input_nodes, sample_size, return_eids
    return _sampled("weighted_sample_neighbors", *graph, eids=eids, edge_weight=edge_weight)


def reindex_graph(
    x: Tensor,
    neighbors: Tensor,
    count: Tensor,
    value_buffer: Tensor | None = None,
    index_buffer: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Numbers the nodes `x` and then their new neighbours from zero, in the order in which they first appear.

    Gives each edge's source and destination by those numbers, and the node that each number stands for.
    """
    return reindex_heter_graph(x, [neighbors], [count])


def reindex_heter_graph(
    x: Tensor,
    neighbors: Sequence[Tensor],
    count: Sequence[Tensor],
    value_buffer: Tensor | None = None,
    index_buffer: Tensor | None = None,
    name: str | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """`reindex_graph` for several kinds of edge, each with its own neighbours and counts."""
    (x,) = _vectors("reindex_graph", x=x)
    kinds = [_vectors("reindex_graph", neighbors=n, count=c) for n, c in zip(neighbors, count, strict=True)]
    return neighborhoods.renumbered(x, [each for each, _ in kinds], [each for _, each in kinds])
