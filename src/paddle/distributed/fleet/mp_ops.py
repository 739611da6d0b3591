"""The steps between the parts of a split layer. All ranks of the group work towards one and the same loss."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.collectives import primitives
from oarlock.core import dtypes
from oarlock.core.dims import all_known
from oarlock.core.state import routed, state
from oarlock.core.tensor import Tensor
from oarlock.ops.composite.indexing import take_along_axis
from paddle.distributed.collective import Group
from paddle.distributed.communication.membership import team_of
from paddle.distributed.communication.tensors import ReduceOp

_LOWEST = -3e38  # finite in float32


def _c_identity(tensor: Tensor, group: Group | None = None, skip_c_identity_dynamic: bool = False) -> Tensor:
    """The tensor as it is. Its gradient is summed over the ranks."""
    team = team_of(group)
    return tensor if team.size == 1 else primitives.replicated(tensor, team=team)


def _mp_allreduce(
    tensor: Tensor,
    op: int = ReduceOp.SUM,
    group: Group | None = None,
    use_calc_stream: bool = True,
    use_model_parallel: bool = True,
    skip_c_identity_dynamic: bool = False,
) -> Tensor:
    """The sum over the ranks. Its gradient passes as it is."""
    if op != ReduceOp.SUM:
        raise ValueError("_mp_allreduce can only sum")
    team = team_of(group)
    return tensor if team.size == 1 else primitives.all_reduce(tensor, team=team, how="sum", alike=True)


def _c_concat(tensor: Tensor, group: Group | None = None) -> Tensor:
    """The ranks' tensors, joined along the last axis."""
    team, last = team_of(group), tensor.ndim
    if team.size == 1:
        return tensor
    rows = ops.transpose(primitives.all_gather(tensor, team=team, alike=True), (*range(1, last), 0, last))
    return ops.reshape(rows, (*tensor.dims[:-1], team.size * tensor.dims[-1]))


def _c_split(tensor: Tensor, group: Group | None = None) -> Tensor:
    """This rank's part of the last axis."""
    team, (*front, width), last = team_of(group), tensor.dims, tensor.ndim
    if team.size == 1:
        return tensor
    if all_known(width) and width % team.size:
        raise ValueError(f"a last axis of {width} can't be split among {team.size} ranks")
    parts = ops.reshape(tensor, (*front, team.size, width // team.size))
    return primitives.own_row(ops.transpose(parts, (last - 1, *range(last - 1), last)), team=team)  # type: ignore[no-any-return]


def local_indices(indices: Tensor, count: Any, group: Group) -> tuple[Tensor, Tensor]:
    """Which indices fall among this rank's `count`, and their places there. One that no rank has stays out of range."""
    local = indices - group.rank * count
    is_own, exists = (local >= 0) & (local < count), (indices >= 0) & (indices < count * group.nranks)
    return is_own, ops.where(is_own, local, ops.where(exists, ops.scalar(0, indices.dtype), local * 0 + count))


def split_cross_entropy(logits: Tensor, label: Tensor, group: Group, ignore_index: int) -> Tensor:
    """The loss of each row whose classes are split among the ranks. Three numbers of a row travel."""
    if label.ndim == logits.ndim - 1:
        label = ops.reshape(label, (*label.dims, 1))
    if label.ndim != logits.ndim or label.dims[-1] != 1 or not label.dtype.is_integer:
        raise ValueError(f"the label must hold one integer for each row of the {logits.spec} logits, not {label.spec}")
    x, last = ops.cast(logits, dtypes.widened(logits.dtype)), logits.ndim - 1
    with routed(state.recorder):  # mixed precision must not narrow these
        counts, zero = label != ignore_index, ops.scalar(0, x.dtype)
        is_own, index = local_indices(ops.where(counts, label, label * 0), x.dims[-1], group)
        top = ops.maximum(ops.reduce_max(ops.detach(x), last, True), ops.scalar(_LOWEST, x.dtype))
        picked = ops.where(is_own, take_along_axis(x, index, last), zero)
        own = ops.stack([top, ops.reduce_sum(ops.exp(x - top), last, True), picked], 0)
        rows = primitives.all_gather(own, team=team_of(group), alike=True)
        tops, sums, picks = [ops.reshape(ops.narrow(rows, 1, at, 1), (group.nranks, *top.dims)) for at in range(3)]
        top = ops.reduce_max(tops := ops.detach(tops), 0)
        loss = top - ops.reduce_sum(picks, 0) + ops.log(ops.reduce_sum(sums * ops.exp(tops - top), 0))
        return ops.cast(ops.where(counts, loss, zero), logits.dtype)
