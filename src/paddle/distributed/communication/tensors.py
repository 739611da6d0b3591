"""Collectives of tensors. Each gives a task, which with `sync_op=False` may still be running. None has a gradient."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.collectives import primitives, reductions
from oarlock.collectives.team import Task, Team
from oarlock.collectives.tensors import Arrays, act, assign, kind_of, takes_primitive, together
from oarlock.collectives.waiting import CommunicationError
from oarlock.core.spec import same_dims
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from oarlock.ops.composite.parts import unbind
from paddle._arguments import checked_tensor
from paddle.distributed.collective import Group
from paddle.distributed.communication.membership import for_members, rank_in, team_of


class ReduceOp:
    """The ways to combine the ranks' values."""

    SUM, MAX, MIN, PROD, AVG = range(5)


def _how(function: str, op: int, tensor: Tensor) -> str:
    if op not in range(5):
        raise ValueError(f"{function}: op must be a ReduceOp, not {op!r}")
    how = ("sum", "max", "min", "prod", "avg")[op]
    reductions.check(how, checked_tensor(function, tensor, "tensor").dtype)
    return how


def _fits(tensor: Any, model: Tensor) -> bool:
    return isinstance(tensor, Tensor) and tensor.dtype is model.dtype and same_dims(tensor.dims, model.dims)


def _parts(function: str, team: Team, given: Any, model: Tensor | None = None) -> list[Tensor]:
    """A list with a tensor for each rank, which must be like `model`."""
    if not isinstance(given, list | tuple) or len(given) != team.size:
        raise ValueError(f"{function} needs a list with a tensor for each of the {team.size} ranks")
    for part in given:
        checked_tensor(function, part, "each member of the list")
        if model is not None and not _fits(part, model):
            raise ValueError(f"{function}: the list holds a {part.spec} tensor, and must hold {model.spec} ones")
    return list(given)


def _results(function: str, given: Any, models: Sequence[Tensor]) -> list[Tensor]:
    """Fills a list with new tensors like `models`, unless it holds such ones, all different, already."""
    if not isinstance(given, list):
        raise TypeError(f"{function} needs a list for its results, not a {type(given).__name__}")
    if len(set(map(id, given))) != len(models) or len(given) != len(models) or not all(map(_fits, given, models)):
        with grad_mode(False):
            given[:] = [ops.copy(model) for model in models]
    return list(given)


@for_members
def barrier(group: Group | None = None) -> None:
    """Waits until every rank is here."""

    def action(*_: Any) -> Task:
        team_of(group).perform("wait at a barrier")
        return Task()

    act(action, (), ())


@for_members
def all_reduce(tensor: Tensor, op: int = ReduceOp.SUM, group: Group | None = None, sync_op: bool = True) -> Task:
    """Replaces `tensor` by its combination over the ranks."""
    team, how = team_of(group), _how("all_reduce", op, tensor)
    if takes_primitive(tensor, sync_op):
        return assign([tensor], lambda: [primitives.all_reduce(tensor, team=team, how=how)])
    return together(team, f"all_reduce {{}} by {how}", lambda _, own: team.reduce(own[0], how), (), [tensor], sync_op)


@for_members
def reduce(tensor: Tensor, dst: int, op: int = ReduceOp.SUM, group: Group | None = None, sync_op: bool = True) -> Task:
    """Like `all_reduce`, with the result only at `dst`."""
    team, how = team_of(group), _how("reduce", op, tensor)
    root, label = rank_in(team, "reduce", dst), f"reduce {{}} by {how} to rank {dst}"
    written = [tensor] * (team.rank == root)
    if takes_primitive(tensor, sync_op):
        return assign(written, lambda: [primitives.reduce_to(tensor, team=team, root=root, how=how)])
    return together(team, label, lambda own, _: team.reduce(own[0], how, root), [tensor], written, sync_op)


@for_members
def broadcast(tensor: Tensor, src: int, group: Group | None = None, sync_op: bool = True) -> Task:
    """Gives every rank the `tensor` of `src`."""
    team, reads = team_of(group), [checked_tensor("broadcast", tensor, "tensor")]
    root, label = rank_in(team, "broadcast", src), f"broadcast {{}} from rank {src}"
    written = reads * (team.rank != root)
    if takes_primitive(tensor, sync_op):
        return assign(written, lambda: [primitives.broadcast_from(tensor, team=team, root=root, dims=tensor.dims)])

    def work(own: Arrays, filled: Arrays) -> None:
        team.broadcast((filled or own)[0], root)

    return together(team, label, work, reads, written, sync_op)


@for_members
def all_gather(tensor_list: list[Tensor], tensor: Tensor, group: Group | None = None, sync_op: bool = True) -> Task:
    """Fills `tensor_list` with each rank's `tensor`."""
    team = team_of(group)
    results = _results("all_gather", tensor_list, [checked_tensor("all_gather", tensor, "tensor")] * team.size)
    if takes_primitive(tensor, sync_op):
        return assign(results, lambda: unbind(primitives.all_gather(tensor, team=team), 0))

    def work(own: Arrays, parts: Arrays) -> None:
        team.deliver(dict.fromkeys(range(team.size), own[0]), dict(enumerate(parts)))

    return together(team, "all_gather {}", work, [tensor], results, sync_op)


@for_members
def gather(
    tensor: Tensor, gather_list: Any = None, dst: int = 0, group: Group | None = None, sync_op: bool = True
) -> Task:
    """Like `all_gather`, with the result only at `dst`."""
    team = team_of(group)
    root, models = rank_in(team, "gather", dst), [checked_tensor("gather", tensor, "tensor")] * team.size
    results = _results("gather", [] if gather_list is None else gather_list, models) if team.rank == root else []

    def work(own: Arrays, parts: Arrays) -> None:
        team.deliver({root: own[0]}, dict(enumerate(parts)))

    return together(team, f"gather {{}} to rank {dst}", work, [tensor], results, sync_op)


@for_members
def scatter(
    tensor: Tensor, tensor_list: Any = None, src: int = 0, group: Group | None = None, sync_op: bool = True
) -> Task:
    """Writes into `tensor` this rank's member of the list of `src`."""
    team = team_of(group)
    root, tensor = rank_in(team, "scatter", src), checked_tensor("scatter", tensor, "tensor")
    given = _parts("scatter", team, tensor_list, tensor) if team.rank == root else []

    def work(parts: Arrays, own: Arrays) -> None:
        team.deliver(dict(enumerate(parts)), {root: own[0]})

    return together(team, f"scatter {{}} from rank {src}", work, given, [tensor], sync_op)


@for_members
def reduce_scatter(
    tensor: Tensor, tensor_list: Any, op: int = ReduceOp.SUM, group: Group | None = None, sync_op: bool = True
) -> Task:
    """Writes into `tensor` the combination of this rank's member of every rank's list."""
    team, how = team_of(group), _how("reduce_scatter", op, tensor)

    def work(parts: Arrays, own: Arrays) -> None:
        arrived = [np.empty_like(own[0]) for _ in parts]
        team.deliver(dict(enumerate(parts)), dict(enumerate(arrived)))
        reductions.combine(own[0], arrived, how)

    given = _parts("reduce_scatter", team, tensor_list, tensor)
    if takes_primitive(tensor, sync_op):
        return assign([tensor], lambda: [primitives.reduce_scatter(ops.stack(given, 0), team=team, how=how)])
    return together(team, f"reduce_scatter {{}} by {how}", work, given, [tensor], sync_op)


def _swap(team: Team, sends: Arrays, receives: Arrays) -> None:
    """Each pair of ranks has sizes of its own, so all hear of any pair that does not match."""
    coming = team.swap([kind_of(part) for part in sends])
    wrong = [
        f"rank {member} sends {sent} to rank {team.members[team.rank]}, which expects {kind_of(part)}"
        for member, sent, part in zip(team.members, coming, receives)
        if sent != kind_of(part)
    ]
    if wrong := sum(team.swap([wrong] * team.size), []):  # noqa: RUF017
        raise CommunicationError(f"alltoall: {wrong[0]}")
    team.deliver(dict(enumerate(sends)), dict(enumerate(receives)))


@for_members
def alltoall(
    out_tensor_list: list[Tensor], in_tensor_list: Any, group: Group | None = None, sync_op: bool = True
) -> Task:
    """Sends member i of the list to rank i, and collects theirs: in the tensors given, or in new ones like its own."""
    team = team_of(group)
    given = _parts("alltoall", team, in_tensor_list)
    results = _results("alltoall", out_tensor_list, _parts("alltoall", team, out_tensor_list or given))
    return together(team, "exchange with alltoall", lambda *lists: _swap(team, *lists), given, results, sync_op)


def _rows(array: np.ndarray, sizes: Sequence[int] | None, count: int) -> Arrays:
    rows = len(array) if array.ndim else -1
    sizes = list(sizes or [rows // count] * count)
    if len(sizes) != count or min(sizes) < 0 or sum(sizes) != rows:
        raise ValueError(f"alltoall_single cannot cut the rows of {kind_of(array)} into {count} parts of {sizes}")
    return np.split(array, list(itertools.accumulate(sizes[:-1])))


@for_members
def alltoall_single(
    out_tensor: Tensor,
    in_tensor: Tensor,
    in_split_sizes: Sequence[int] | None = None,
    out_split_sizes: Sequence[int] | None = None,
    group: Group | None = None,
    sync_op: bool = True,
) -> Task:
    """`alltoall` of two tensors' rows, in parts of the given sizes or in equal ones."""
    team = team_of(group)

    def work(given: Arrays, out: Arrays) -> None:
        source = given[0].copy() if given[0] is out[0] else given[0]
        _swap(team, _rows(source, in_split_sizes, team.size), _rows(out[0], out_split_sizes, team.size))

    reads, writes = ([checked_tensor("alltoall_single", x, "each tensor")] for x in (in_tensor, out_tensor))
    return together(team, "exchange with alltoall_single", work, reads, writes, sync_op)
