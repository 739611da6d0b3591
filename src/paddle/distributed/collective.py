"""Collective operations. With one process, each gives back that process's own part."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from oarlock import ops
from oarlock.eager.state import grad_mode
from oarlock.eager.tensor import Tensor
from paddle._arguments import checked_tensor


class ReduceOp:
    """The ways to combine the processes' values."""

    SUM, MAX, MIN, PROD, AVG = range(5)


class Group:
    """Some of the processes."""

    rank = 0
    nranks = world_size = 1

    def __init__(self, id: int) -> None:
        self.id, self.ranks = id, [0]

    def is_member(self) -> bool:
        return True

    def get_group_rank(self, rank: int) -> int:
        return 0 if rank == 0 else -1


class Task:
    """An operation that has finished."""

    def wait(self) -> bool:
        return True

    is_completed = wait


_groups = [Group(0)]


def _require_ranks(function: str, *ranks: int) -> None:
    if any(ranks):
        raise ValueError(f"{function}: there is no rank {max(ranks, key=abs)} in a world of one process")


def _only(function: str, parts: Sequence[Tensor] | None) -> Tensor:
    if parts is None or len(parts) != 1:
        raise ValueError(f"{function} needs a list with one tensor for each process, of which there is one")
    return parts[0]


def new_group(ranks: Sequence[int] | None = None, backend: str | None = None, timeout: Any = None) -> Group:
    """A group of the given ranks, by default of all."""
    _require_ranks("new_group", *(ranks or ()))
    _groups.append(Group(len(_groups)))
    return _groups[-1]


def get_group(id: int = 0) -> Group | None:
    """The group with this id."""
    return _groups[id] if 0 <= id < len(_groups) else None


def destroy_process_group(group: Group | None = None) -> None:
    """Let go of a group, which holds nothing."""


def barrier(group: Group | None = None) -> None:
    """Wait until every process is here."""


def wait(tensor: Tensor, group: Group | None = None, use_calc_stream: bool = True) -> None:
    """Wait until the operations on `tensor` are done."""


def all_reduce(tensor: Tensor, op: int = ReduceOp.SUM, group: Group | None = None, sync_op: bool = True) -> Task:
    """Replace `tensor` by its combination over all processes."""
    checked_tensor("all_reduce", tensor, "tensor")
    if op not in range(5):
        raise ValueError(f"op must be a ReduceOp, not {op!r}")
    return Task()


def reduce(tensor: Tensor, dst: int, op: int = ReduceOp.SUM, group: Group | None = None, sync_op: bool = True) -> Task:
    """Like `all_reduce`, with the result only at `dst`."""
    _require_ranks("reduce", dst)
    return all_reduce(tensor, op)


def broadcast(tensor: Tensor, src: int, group: Group | None = None, sync_op: bool = True) -> Task:
    """Give every process the `tensor` of `src`."""
    _require_ranks("broadcast", src)
    return all_reduce(tensor)


def broadcast_object_list(object_list: list[Any], src: int, group: Group | None = None) -> None:
    """Give every process the objects of `src`."""
    _require_ranks("broadcast_object_list", src)


def all_gather(tensor_list: list[Tensor], tensor: Tensor, group: Group | None = None, sync_op: bool = True) -> Task:
    """Fill `tensor_list` with each process's `tensor`."""
    with grad_mode(False):
        tensor_list[:] = [ops.copy(checked_tensor("all_gather", tensor, "tensor"))]
    return Task()


def all_gather_object(object_list: list[Any], obj: Any, group: Group | None = None) -> None:
    """Add each process's `obj` to `object_list`."""
    object_list.append(obj)


def gather(
    tensor: Tensor, gather_list: Any = None, dst: int = 0, group: Group | None = None, sync_op: bool = True
) -> Task:
    """Like `all_gather`, with the result only at `dst`."""
    _require_ranks("gather", dst)
    return all_gather([] if gather_list is None else gather_list, tensor)


def scatter(
    tensor: Tensor, tensor_list: Any = None, src: int = 0, group: Group | None = None, sync_op: bool = True
) -> Task:
    """Write into `tensor` this process's member of the list of `src`."""
    _require_ranks("scatter", src)
    with grad_mode(False):
        ops.write(tensor, _only("scatter", tensor_list))
    return Task()


def reduce_scatter(
    tensor: Tensor, tensor_list: Any, op: int = ReduceOp.SUM, group: Group | None = None, sync_op: bool = True
) -> Task:
    """Write into `tensor` the combination of this process's member of every list."""
    return scatter(tensor, [_only("reduce_scatter", tensor_list)])


def alltoall(
    out_tensor_list: list[Tensor], in_tensor_list: Any, group: Group | None = None, sync_op: bool = True
) -> Task:
    """Send member i of the list to process i, and collect what the others send."""
    return all_gather(out_tensor_list, _only("alltoall", in_tensor_list))
