"""How a collective finds its ranks."""

from __future__ import annotations

import functools
import inspect
import warnings
from collections.abc import Callable
from typing import Any, TypeVar, cast

from oarlock.collectives.team import Team
from paddle.distributed.collective import Group, as_group

_Function = TypeVar("_Function", bound=Callable[..., Any])


def for_members(function: _Function) -> _Function:
    """On a rank outside its `group`, the function warns and does nothing."""
    at = list(inspect.signature(function).parameters).index("group")

    @functools.wraps(function)
    def checked(*args: Any, **kwargs: Any) -> Any:
        group = as_group(args[at] if len(args) > at else kwargs.get("group"))
        if group.is_member():
            return function(*args, **kwargs)
        warnings.warn(f"{function.__name__} does nothing here: this rank is not among {group.ranks}", stacklevel=2)
        return None

    return cast(_Function, checked)


def team_of(group: Group | None) -> Team:
    team = as_group(group).team
    if team is None:
        raise ValueError(f"this rank is not a member of {group}")
    return team


def rank_in(team: Team, function: str, rank: int | None) -> int:
    """The number within the team of a rank of the world."""
    if rank not in team.members:
        raise ValueError(f"{function}: there is no rank {rank} among {list(team.members)}")
    return team.members.index(rank)
