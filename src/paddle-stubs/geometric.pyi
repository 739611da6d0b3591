# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import typing as _t

def reindex_graph(x: _paddle.Tensor, neighbors: _paddle.Tensor, count: _paddle.Tensor, value_buffer: _paddle.Tensor | None = None, index_buffer: _paddle.Tensor | None = None, name: _b.str | None = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor, _paddle.Tensor]:
    """Numbers the nodes `x` and then their new neighbours from zero, in the order in which they first appear.

    Gives each edge's source and destination by those numbers, and the node that each number stands for."""
def reindex_heter_graph(x: _paddle.Tensor, neighbors: _abc.Sequence[_paddle.Tensor], count: _abc.Sequence[_paddle.Tensor], value_buffer: _paddle.Tensor | None = None, index_buffer: _paddle.Tensor | None = None, name: _b.str | None = None) -> _b.tuple[_paddle.Tensor, _paddle.Tensor, _paddle.Tensor]:
    """`reindex_graph` for several kinds of edge, each with its own neighbours and counts."""
def sample_neighbors(row: _paddle.Tensor, colptr: _paddle.Tensor, input_nodes: _paddle.Tensor, sample_size: _b.int = -1, eids: _paddle.Tensor | None = None, return_eids: _b.bool = False, perm_buffer: _paddle.Tensor | None = None, name: _b.str | None = None) -> _b.tuple[_paddle.Tensor, ...]:
    """Draws up to `sample_size` neighbours of each input node, without replacement; -1 takes them all.

    Node i's neighbours are `row[colptr[i] : colptr[i + 1]]`. Gives those that were drawn, their count for each node,
    and with `return_eids` their elements of `eids`."""
def segment_max(data: _paddle.Tensor, segment_ids: _paddle.Tensor, name: _b.str | None = None) -> _paddle.Tensor:
    """Row i is the max of the rows whose id is i, or zeros if there are none."""
def segment_mean(data: _paddle.Tensor, segment_ids: _paddle.Tensor, name: _b.str | None = None) -> _paddle.Tensor:
    """Row i is the mean of the rows whose id is i, or zeros if there are none."""
def segment_min(data: _paddle.Tensor, segment_ids: _paddle.Tensor, name: _b.str | None = None) -> _paddle.Tensor:
    """Row i is the min of the rows whose id is i, or zeros if there are none."""
def segment_sum(data: _paddle.Tensor, segment_ids: _paddle.Tensor, name: _b.str | None = None) -> _paddle.Tensor:
    """Row i is the sum of the rows whose id is i, or zeros if there are none."""
def send_u_recv(x: _paddle.Tensor, src_index: _paddle.Tensor, dst_index: _paddle.Tensor, reduce_op: _b.str = 'sum', out_size: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
    """Sends each edge's source row to its destination, which reduces what it gets."""
def send_ue_recv(x: _paddle.Tensor, y: _paddle.Tensor, src_index: _paddle.Tensor, dst_index: _paddle.Tensor, message_op: _b.str = 'add', reduce_op: _b.str = 'sum', out_size: _t.Any = None, name: _b.str | None = None) -> _paddle.Tensor:
    """`send_u_recv` of the source rows combined with the edges' own rows `y`."""
def send_uv(x: _paddle.Tensor, y: _paddle.Tensor, src_index: _paddle.Tensor, dst_index: _paddle.Tensor, message_op: _b.str = 'add', name: _b.str | None = None) -> _paddle.Tensor:
    """For each edge, its source's row of `x` combined with its destination's row of `y`."""
def weighted_sample_neighbors(row: _paddle.Tensor, colptr: _paddle.Tensor, edge_weight: _paddle.Tensor, input_nodes: _paddle.Tensor, sample_size: _b.int = -1, eids: _paddle.Tensor | None = None, return_eids: _b.bool = False, name: _b.str | None = None) -> _b.tuple[_paddle.Tensor, ...]:
    """`sample_neighbors`, with each draw in proportion to the weights of the edges that are left."""
