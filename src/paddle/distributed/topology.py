"""The layout of a job: its ranks as a grid, with an axis for each kind of parallelism."""

from __future__ import annotations

import collections
import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from paddle.distributed.collective import Group, group_among, world_team

# The axes, by the names that `hybrid_configs` has for them.
AXES = {"dp": "data", "pp": "pipe", "sharding": "sharding", "sep": "sep", "mp": "model"}


class ParallelMode:
    """The kinds of parallelism, by number."""

    DATA_PARALLEL, TENSOR_PARALLEL, PIPELINE_PARALLEL, SHARDING_PARALLEL, SEGMENT_PARALLEL = range(5)


class CommunicateTopology:
    """A grid of ranks. Neighbours along the last axis have consecutive numbers."""

    def __init__(
        self, hybrid_group_names: Sequence[str] = tuple(AXES.values()), dims: Sequence[int] = (1, 1, 1, 1, 1)
    ) -> None:
        self._parallel_names, self._dims = list(hybrid_group_names), list(dims)
        if len(set(hybrid_group_names)) != len(dims) or min(dims) < 1:
            raise ValueError(f"the axes {self._parallel_names} need a positive size each, not {self._dims}")
        self._grid = np.arange(math.prod(dims)).reshape(dims)

    def get_hybrid_group_names(self) -> list[str]:
        return self._parallel_names

    def get_dim(self, axis_name: str) -> int:
        return self._dims[self._parallel_names.index(axis_name)]

    get_dim_size = get_dim

    def world_size(self) -> int:
        return self._grid.size

    def get_rank(self, **args: int) -> int:
        """The rank at these coordinates."""
        return int(self._grid[tuple([args[name] for name in self._parallel_names])])

    def get_coord(self, rank: int) -> Any:
        """A rank's coordinates, as a named tuple."""
        kind = collections.namedtuple("Coordinate", self._parallel_names)  # type: ignore[misc]
        return kind(*map(int, np.unravel_index(rank, self._dims)))

    def get_axis_list(self, axis_name: str, index: int) -> list[int]:
        """The ranks that have this coordinate."""
        return self._grid.take([index], self._parallel_names.index(axis_name)).ravel().tolist()

    def get_comm_list(self, axis_name: str) -> list[list[int]]:
        """The lines of ranks along an axis."""
        lines = np.moveaxis(self._grid, self._parallel_names.index(axis_name), -1)
        return lines.reshape(-1, self.get_dim(axis_name)).tolist()  # type: ignore[no-any-return]

    def get_rank_from_stage(self, global_rank: int, **kwargs: int) -> int:
        """The rank whose coordinates differ from those of `global_rank` in the given ones."""
        return self.get_rank(**self.get_coord(global_rank)._asdict() | kwargs)


class HybridCommunicateGroup:
    """This rank's group along each axis of a topology. All ranks make it together."""

    def __init__(self, topology: CommunicateTopology, hybrid_configs: Any = None) -> None:
        world, names = world_team(), topology.get_hybrid_group_names()
        self._topo, self.global_rank, self.nranks = topology, world.rank, world.size
        if topology.world_size() != world.size:
            raise ValueError(f"the topology has {topology.world_size()} ranks, and the job has {world.size}")
        if others := [n for n in names if topology.get_dim(n) > 1 and n not in ("data", "pipe", "sharding", "model")]:
            raise NotImplementedError(f"parallelism along the axis {others[0]!r} is not supported")
        groups = {}
        for name in AXES.values():
            lines = topology.get_comm_list(name) if name in names else [[world.rank]]
            groups[name] = group_among(next(line for line in lines if world.rank in line))
        self._dp_comm_group, self._pp_comm_group, self._sharding_comm_group = [*groups.values()][:3]
        self._sep_comm_group, self._mp_comm_group = groups["sep"], groups["model"]
        self._dp_degree, self._pp_degree, self._sharding_degree, _, self._mp_degree = [
            g.nranks for g in groups.values()
        ]
        self.stage_id = self._pp_comm_group.rank
        self.is_first_stage, self.is_last_stage = self.stage_id == 0, self.stage_id == self._pp_degree - 1

    def topology(self) -> CommunicateTopology:
        return self._topo

    def get_parallel_mode(self) -> int:
        if self._pp_degree > 1:
            return ParallelMode.PIPELINE_PARALLEL
        if self._mp_degree > 1:
            return ParallelMode.TENSOR_PARALLEL
        return ParallelMode.SHARDING_PARALLEL if self._sharding_degree > 1 else ParallelMode.DATA_PARALLEL

    def get_global_rank(self) -> int:
        return self.global_rank

    def get_stage_id(self) -> int:
        return self.stage_id

    def get_rank_from_stage(self, stage_id: int, **kwargs: int) -> int:
        return self._topo.get_rank_from_stage(self.global_rank, pipe=stage_id, **kwargs)

    def get_data_parallel_group(self) -> Group:
        return self._dp_comm_group

    def get_data_parallel_world_size(self) -> int:
        return self._dp_comm_group.nranks

    def get_data_parallel_rank(self) -> int:
        return self._dp_comm_group.rank

    def get_data_parallel_group_src_rank(self) -> int:
        return self._dp_comm_group.ranks[0]

    def get_model_parallel_group(self) -> Group:
        return self._mp_comm_group

    def get_model_parallel_world_size(self) -> int:
        return self._mp_comm_group.nranks

    def get_model_parallel_rank(self) -> int:
        return self._mp_comm_group.rank

    def get_model_parallel_group_src_rank(self) -> int:
        return self._mp_comm_group.ranks[0]

    def get_sharding_parallel_group(self) -> Group:
        return self._sharding_comm_group

    def get_sharding_parallel_world_size(self) -> int:
        return self._sharding_comm_group.nranks

    def get_sharding_parallel_rank(self) -> int:
        return self._sharding_comm_group.rank

    def get_sharding_parallel_group_src_rank(self) -> int:
        return self._sharding_comm_group.ranks[0]

    def get_pipe_parallel_group(self) -> Group:
        return self._pp_comm_group

    def get_pipe_parallel_world_size(self) -> int:
        return self._pp_comm_group.nranks

    def get_sep_parallel_group(self) -> Group:
        return self._sep_comm_group

    def get_sep_parallel_world_size(self) -> int:
        return self._sep_comm_group.nranks

    def get_sep_parallel_rank(self) -> int:
        return self._sep_comm_group.rank


def _degrees(configs: Mapping[str, Any], ranks: int) -> dict[str, int]:
    """The length of each axis, in their order. That of data is by default what the others leave."""
    degrees = {name: configs[f"{name}_degree"] for name in AXES}
    if not all(isinstance(degree, int) and (degree > 0 or degree == -1) for degree in degrees.values()):
        raise ValueError(f"each degree must be a positive integer or -1, not so in {degrees}")
    others = math.prod([abs(degree) for name, degree in degrees.items() if name != "dp"])
    if degrees["dp"] == -1 or degrees["dp"] == others == 1:
        degrees["dp"] = max(1, ranks // others)
    if degrees["dp"] * others != ranks:
        product = " * ".join(f"{name}_degree {degree}" for name, degree in degrees.items() if degree > 1) or "1"
        raise ValueError(f"the degrees must multiply to the job's {ranks} ranks, and are {product}")
    order = [name for name in configs["order"] if name in AXES]
    if len(set(order)) != len(order) or any(degree > 1 and name not in order for name, degree in degrees.items()):
        raise ValueError(f"the order must name each axis once, and is {configs['order']}")
    return {name: abs(degrees[name]) for name in dict.fromkeys([*order, *AXES])}


_current: list[HybridCommunicateGroup] = []


def lay_out(configs: Mapping[str, Any]) -> HybridCommunicateGroup:
    """Makes the layout that `hybrid_configs` describes the job's. If any rank's is wrong, all raise."""
    world = world_team()
    own = {name: configs[name] for name in ("order", *[f"{axis}_degree" for axis in AXES])}
    asked = [_degrees(each, world.size) for each in world.gather_objects("compare the degrees", own)]
    for rank, degrees in enumerate(asked):
        if list(degrees.items()) != list(asked[0].items()):
            raise ValueError(f"rank 0 asks for the degrees {asked[0]}, and rank {rank} for {degrees}")
    _current[:] = [HybridCommunicateGroup(CommunicateTopology([AXES[name] for name in asked[0]], [*asked[0].values()]))]
    return _current[0]


def get_hybrid_communicate_group() -> HybridCommunicateGroup:
    """The job's layout. Before `fleet.init`, all ranks lie along the axis of data."""
    return _current[0] if _current else _plain_layout(world_team())


@functools.lru_cache(maxsize=1)
def _plain_layout(team: Any) -> HybridCommunicateGroup:
    """Kept, as models ask for it in each forward pass."""
    return HybridCommunicateGroup(CommunicateTopology(dims=(team.size, 1, 1, 1, 1)))


def model_parallel_group(group: Group | None) -> Group:
    """`group`, or by default the ranks among which layers are split."""
    return get_hybrid_communicate_group().get_model_parallel_group() if group is None else group
