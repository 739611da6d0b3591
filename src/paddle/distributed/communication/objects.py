"""Collectives of Python objects. They are pickled, so the ranks of a job trust one another."""

from __future__ import annotations

from typing import Any

from oarlock.collectives.team import Team
from paddle.distributed.collective import Group
from paddle.distributed.communication.membership import for_members, rank_in, team_of


@for_members
def all_gather_object(object_list: list[Any], obj: Any, group: Group | None = None) -> None:
    """Puts each rank's `obj` into `object_list`: in the place of a None for each, or else at its end."""
    gathered = team_of(group).gather_objects("all_gather_object", obj)
    is_blank = len(object_list) == len(gathered) and all(each is None for each in object_list)
    object_list[0 if is_blank else len(object_list) :] = gathered


@for_members
def broadcast_object_list(object_list: list[Any], src: int, group: Group | None = None) -> None:
    """Gives every rank the objects of `src`."""
    team = team_of(group)
    root = rank_in(team, "broadcast_object_list", src)
    object_list[:] = team.broadcast_object(f"broadcast objects from rank {src}", object_list, root)


@for_members
def scatter_object_list(
    out_object_list: list[Any], in_object_list: list[Any] | None = None, src: int = 0, group: Group | None = None
) -> None:
    """Leaves in `out_object_list` only this rank's member of the list of `src`."""
    team = team_of(group)
    root = rank_in(team, "scatter_object_list", src)
    given = in_object_list if team.rank == root else [None] * team.size
    if given is None or len(given) != team.size:
        raise ValueError(f"scatter_object_list needs a list with an object for each of the {team.size} ranks")
    out_object_list[:] = [team.swap_objects(f"scatter objects from rank {src}", given)[root]]


def _peer(team: Team, function: str, rank: int | None, in_group: int | None) -> int:
    if (rank is None) == (in_group is None) or (in_group is not None and in_group not in range(team.size)):
        raise ValueError(f"{function} needs either a rank of the world or one of the group's {team.size}")
    return rank_in(team, function, rank) if in_group is None else in_group


@for_members
def send_object_list(
    object_list: list[Any], dst: int | None = None, group: Group | None = None, dst_in_group: int | None = None
) -> None:
    """Sends the objects to one rank."""
    team = team_of(group)
    team.send_object(list(object_list), _peer(team, "send_object_list", dst, dst_in_group))


@for_members
def recv_object_list(
    object_list: list[Any], src: int | None = None, group: Group | None = None, src_in_group: int | None = None
) -> None:
    """Replaces the list's objects by those that one rank sends."""
    team = team_of(group)
    object_list[:] = team.receive_object(_peer(team, "recv_object_list", src, src_in_group))
