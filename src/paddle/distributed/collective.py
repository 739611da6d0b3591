"""Groups of ranks."""

from __future__ import annotations

import datetime
import itertools
import operator
import os
from collections.abc import Sequence
from typing import Any

from oarlock.collectives import position, world
from oarlock.collectives.team import Team


class Group:
    """Some of the ranks. In a process that is not one of them, `rank` and `nranks` are -1."""

    backend = "MPI"

    def __init__(self, id: int, ranks: Sequence[int], team: Team | None) -> None:
        self.id, self.ranks, self.team, self.name = id, list(ranks), team, f"group_{id}"
        self.rank, self.nranks = (-1, -1) if team is None else (team.rank, team.size)
        self.world_size = self.nranks

    def is_member(self) -> bool:
        return self.team is not None

    def get_group_rank(self, rank: int) -> int:
        """The number within the group of a rank of the world, or -1."""
        return self.ranks.index(rank) if rank in self.ranks else -1

    def get_global_rank(self, rank: int) -> int:
        return self.ranks[rank]

    def __repr__(self) -> str:
        return f"Group(id={self.id}, rank={self.rank}, ranks={self.ranks})"


_groups: dict[int, Group] = {}
_next_id = itertools.count(1).__next__


def own_position() -> position.Position:
    """What MPI says, or before that its launcher, or without one Paddle's variables."""
    if (joined := world.joined()) is not None:
        return position.Position(joined.team.rank, joined.team.size, joined.local_rank(joined.team.rank))
    names = ("PADDLE_TRAINER_ID", "PADDLE_TRAINERS_NUM", "PADDLE_LOCAL_RANK")
    rank, size = (int(os.environ.get(name) or default) for name, default in zip(names, (0, 1)))
    return (
        position.from_launcher()
        or position.from_srun()
        or position.Position(rank, size, int(os.environ.get(names[2]) or rank))
    )


def _get_global_group() -> Group:
    """The group of all ranks. The first call joins them."""
    if 0 not in _groups:
        team, asked = world.join().team, own_position().size
        if asked != team.size:
            raise RuntimeError(
                f"PADDLE_TRAINERS_NUM is {asked}, and no MPI launcher started this process. Start the job with "
                f"mpiexec, python -m paddle.distributed.launch or spawn; {world.INSTALL_HINT}"
            )
        if team.size == 1:
            return Group(0, [0], team)
        _groups[0] = Group(0, team.members, team)
    return _groups[0]


def as_group(group: Group | None) -> Group:
    if group is not None and not isinstance(group, Group):
        raise TypeError(f"group must come from new_group, and is a {type(group).__name__}")
    return _get_global_group() if group is None else group


def world_team() -> Team:
    return _get_global_group().team  # type: ignore[return-value]


def is_initialized() -> bool:
    """Whether this process is connected to others."""
    return 0 in _groups


def is_available() -> bool:
    """Whether `paddle.distributed` can be used, which with one process it always can."""
    return True


def new_group(
    ranks: Sequence[int] | None = None,
    backend: str | None = None,
    timeout: datetime.timedelta | None = None,
    nccl_comm_init_option: int = 0,
    nccl_config: Any = None,
) -> Group:
    """A group of the given ranks, by default of all. Every rank must call it. The backend is always MPI."""
    team = world_team()
    chosen = sorted(map(operator.index, team.members if ranks is None else ranks))
    if not chosen or len(set(chosen).intersection(team.members)) != len(chosen):
        raise ValueError(f"new_group needs different ranks from 0 to {team.size - 1}, not {ranks}")
    group = Group(_next_id(), chosen, team.split(chosen, None if timeout is None else timeout.total_seconds()))
    _groups[group.id] = group
    return group


def group_among(ranks: Sequence[int]) -> Group:
    """This rank's group, where all divide themselves into groups of one size."""
    if len(ranks) == world_team().size:
        return _get_global_group()
    return Group(-1, ranks, Team(ranks)) if len(ranks) == 1 else new_group(ranks)


def get_group(id: int = 0) -> Group | None:
    """The group with this id."""
    return _get_global_group() if id == 0 else _groups.get(id)


def get_backend(group: Group | None = None) -> str:
    """The name of what carries the messages."""
    return as_group(group).backend


def destroy_process_group(group: Group | None = None) -> None:
    """Finishes a group's work and forgets it; by default every group. MPI itself stays until the process ends."""
    for each in list(_groups.values()) if group is None or group.id == 0 else [group]:
        _groups.pop(each.id, None)
        if each.team is not None:
            each.team.finish()


def wait(tensor: Any, group: Group | None = None, use_calc_stream: bool = True) -> None:
    """Waits for all that this rank has started in the group."""
    if (team := as_group(group).team) is not None:
        team.finish()
