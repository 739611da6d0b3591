"""Writing a checkpoint folder. Each rank writes a new file, and replacing N.metadata then makes them the checkpoint."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from oarlock.collectives.team import Team
from paddle.distributed.communication.membership import rank_in, team_of
from paddle.distributed.flex_checkpoint.dcp.metadata import LocalTensorIndex, LocalTensorMetadata, Metadata
from paddle.distributed.flex_checkpoint.dcp.utils import flatten_state_dict, latest_id, own_shards, place_of
from paddle.distributed.parallel import get_world_size
from paddle.framework.io import save

_Result = TypeVar("_Result")
_Places = dict[str, LocalTensorMetadata]


def _on_all(team: Team, label: str, work: Callable[[], _Result]) -> list[_Result]:
    """Each rank's result of `work`. If it fails on one, all raise."""
    try:
        result = work()
    except Exception as error:
        team.gather_objects(label, (None, f"{type(error).__name__}: {error}"))
        raise
    outcomes = team.gather_objects(label, (result, None))
    for rank, (_, failure) in zip(team.members, outcomes):
        if failure is not None:
            raise RuntimeError(f"rank {rank} failed to {label}: {failure}")
    return [result for result, _ in outcomes]


def _data_files(folder: Path, number: int) -> dict[Path, int]:
    """The data files of one checkpoint, with the numbers that they start with."""
    found = {file: re.fullmatch(rf"([0-9]+)_{number}\.(distcp|safetensors)", file.name) for file in folder.glob("*_*")}
    return {file: int(match[1]) for file, match in found.items() if match}


def _file_names(folder: Path, number: int, count: int, suffix: str) -> list[str]:
    """A name for each rank's file. They count from 0, unless the checkpoint that is being replaced may use those."""
    taken = _data_files(folder, number).values() if (folder / f"{number}.metadata").exists() else ()
    first = max(taken) + 1 if min(taken, default=count) < count else 0
    return [f"{first + rank}_{number}.{suffix}" for rank in range(count)]


def _size(place: LocalTensorMetadata) -> int:
    return len(range(*place.flattened_range)) if place.flattened_range else math.prod(place.local_shape)


def _planned(offers: Sequence[tuple[str, _Places, Any]]) -> Metadata:
    """Gives each shard to the first of the files whose rank has it."""
    metadata = Metadata({}, {}, {})
    for name, places, paths in offers:
        for key, place in places.items():
            shape, run = place.local_shape, place.flattened_range
            index = LocalTensorIndex(key, place.global_offset, place.is_flattened, run, local_shape=shape)
            if index not in metadata.storage_metadata:
                metadata.storage_metadata[index], metadata.flat_mapping[key] = name, paths[key]
                metadata.state_dict_metadata.setdefault(key, []).append(place)
    for key, shards in metadata.state_dict_metadata.items():
        if len(shapes := {shard.global_shape for shard in shards}) > 1:
            raise ValueError(f"the ranks give {key} different shapes: {sorted(shapes)}")
        if sum(map(_size, shards)) < math.prod(shards[0].global_shape):
            raise ValueError(f"the ranks' shards leave a part of {key} out")
    return metadata


def _commit(folder: Path, number: int, metadata: Metadata) -> None:
    names = set(metadata.storage_metadata.values())
    if missing := sorted(name for name in names if not (folder / name).exists()):
        raise FileNotFoundError(
            f"{folder} must be a folder that all ranks share, and this one does not see {missing[0]}"
        )
    save(metadata, folder / f"{number}.metadata")
    for file in _data_files(folder, number):
        if file.name not in names:
            file.unlink(missing_ok=True)


def save_state_dict(
    state_dict: Mapping[str, Any],
    path: str | os.PathLike[str],
    process_group: Any = None,
    coordinator_rank: int = 0,
    unique_id: int | None = None,
    async_save: bool = False,
    safetensors: bool = False,
    save_replicas: bool = False,
) -> None:
    """Writes tensors, `ShardedWeight`s or nested dicts of them to a folder that all ranks share.

    All ranks call it, each with the part of the state that it has. The checkpoint appears whole or not at all, and a
    failure or a kill leaves the old one. What several ranks have is written once, by `coordinator_rank` if that has it.
    `unique_id` numbers the checkpoints of one folder; by default the latest is replaced. `async_save` and
    `save_replicas` have no effect.
    """
    team, folder = Team() if get_world_size(process_group) == 1 else team_of(process_group), Path(path)
    root = rank_in(team, "save_state_dict", coordinator_rank) if team.size > 1 and coordinator_rank else 0
    suffix = "safetensors" if safetensors else "distcp"

    def offer() -> tuple[_Places, Any, Any]:
        places = {key: place_of(shard) for key, shard in own_shards(state_dict).items()}
        number = (latest_id(folder) or 0) if unique_id is None else unique_id
        files = (number, _file_names(folder, number, team.size, suffix)) if team.rank == root else None
        return places, flatten_state_dict(state_dict)[1], files

    offers = _on_all(team, "list its shards", offer)
    number, names = offers[root][2]
    metadata = _planned([(names[rank], *offers[rank][:2]) for rank in dict.fromkeys([root, *range(team.size)])])
    keys = {index.tensor_key for index, name in metadata.storage_metadata.items() if name == names[team.rank]}
    own = {key: shard.local_tensor for key, shard in own_shards(state_dict).items() if key in keys}
    file, is_root = folder / names[team.rank], team.rank == root
    _on_all(team, "write its shards", lambda: save(own, file, safetensors=safetensors) if own else None)
    _on_all(team, "complete the checkpoint", lambda: _commit(folder, number, metadata) if is_root else None)
