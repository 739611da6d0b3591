"""From one rank to another. Tensors arrive in the order in which they were sent."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from oarlock.collectives.team import Task
from oarlock.collectives.tensors import Arrays, act, kind_of
from oarlock.core.tensor import Tensor
from paddle._arguments import checked_tensor
from paddle.distributed.collective import Group
from paddle.distributed.communication.membership import for_members, rank_in, team_of


@for_members
def send(tensor: Tensor, dst: int = 0, group: Group | None = None, sync_op: bool = True) -> Task:
    """Sends `tensor` to `dst`. It may not return until that rank receives it."""
    team = team_of(group)
    peer = rank_in(team, "send", dst)

    def action(own: Arrays, *_: Any) -> Task:
        return team.send(own[0], peer, kind_of(own[0]), sync_op)

    return act(action, [checked_tensor("send", tensor, "tensor")], ())


@for_members
def recv(tensor: Tensor, src: int | None = 0, group: Group | None = None, sync_op: bool = True) -> Task:
    """Writes into `tensor` what `src` sends, which must be of its shape and type."""
    team = team_of(group)
    peer = rank_in(team, "recv", src)

    def action(_: Arrays, own: Arrays, written: Callable[[], None]) -> Task:
        return team.receive(own[0], peer, kind_of(own[0]), sync_op, written)

    return act(action, (), [checked_tensor("recv", tensor, "tensor")])


def isend(tensor: Tensor, dst: int, group: Group | None = None) -> Task:
    """Starts a `send`."""
    return send(tensor, dst, group, sync_op=False)


def irecv(tensor: Tensor, src: int | None = None, group: Group | None = None) -> Task:
    """Starts a `recv`."""
    return recv(tensor, src, group, sync_op=False)


class P2POp(NamedTuple):
    """A call of `isend` or `irecv`, for `batch_isend_irecv`."""

    op: Callable[..., Task]
    tensor: Tensor
    peer: int
    group: Group | None = None


def batch_isend_irecv(p2p_op_list: Sequence[P2POp]) -> list[Task]:
    """Starts all of the calls."""
    if not all(isinstance(each, P2POp) and each.op in (isend, irecv) for each in p2p_op_list):
        raise RuntimeError("batch_isend_irecv takes a list of P2POps, each of isend or irecv")
    return [op(tensor, peer, group) for op, tensor, peer, group in p2p_op_list]
