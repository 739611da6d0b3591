"""The neighbours of some nodes of a graph: finding, sampling and numbering them. The work follows their edges alone."""

from __future__ import annotations

import math
from collections.abc import Sequence

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops.checks import require_within
from oarlock.ops.composite.sparse import ranges, take
from oarlock.ops.counting import repeated_indices, unique
from oarlock.ops.sorting import argsort


def edges_into(offsets: Tensor, nodes: Tensor, total: sym.Dim, user: str) -> tuple[Tensor, Tensor]:
    """The numbers of the edges of each node in turn, and how many each has."""
    nodes = ops.wrap_index(nodes, size=offsets.dims[0] - 1, user=f"{user}, input_nodes", negative=False)
    starts, stops = (
        ops.wrap_index(take(offsets, at), size=total + 1, user=f"{user}, colptr", negative=False)
        for at in (nodes, nodes + 1)
    )
    counts = stops - starts
    require_within(counts, low=0, high=math.inf, ends="[]", message=f"{user}: the steps of colptr must be zero or more")
    return ranges(starts, counts)[1], counts


def sampled(edges: Tensor, counts: Tensor, size: int, weights: Tensor | None) -> tuple[Tensor, Tensor]:
    """At most `size` of each node's edges, in their order: those whose exponential clocks ring first."""
    owners, ranks = ranges(ops.full(counts.dims, 0, dtypes.int64), counts)
    times = -ops.log(ops.uniform(edges.dims, dtypes.float64))
    by_time = argsort(times if weights is None else times / ops.cast(weights, dtypes.float64), 0)
    order = take(by_time, argsort(take(owners, by_time), 0))
    is_kept = ops.scatter(ops.full(order.dims, False, dtypes.bool_), order, ranks < size, axis=0, add=False)
    return take(edges, ops.squeeze(ops.nonzero(is_kept), 1)), ops.where(counts > size, size, counts)


def renumbered(nodes: Tensor, neighbors: Sequence[Tensor], counts: Sequence[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
    """Each edge's two ends, numbered by first appearance among `nodes` and then `neighbors`; and the nodes so met."""
    owners = [repeated_indices(each) for each in counts]
    for owner, count, listed in zip(owners, counts, neighbors):
        if sym.differ(count.dims[0], nodes.dims[0]) or sym.differ(owner.dims[0], listed.dims[0]):
            raise ValueError(
                f"{nodes.dims[0]} nodes with {listed.dims[0]} neighbours do not fit "
                f"{count.dims[0]} counts that sum to {owner.dims[0]}"
            )
    met = ops.concat([nodes, *[ops.cast(each, nodes.dtype) for each in neighbors]], 0)
    first, groups, _ = unique(met, axis=0, consecutive=False)
    order = argsort(first, 0)
    numbers = ops.cast(take(argsort(order, 0), groups), nodes.dtype)
    return numbers[nodes.dims[0] :], take(numbers, ops.concat(owners, 0)), take(met, take(first, order))
