"""What saving and loading share."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oarlock.collectives.remote import is_elsewhere
from oarlock.core.tensor import Tensor
from paddle.distributed.flex_checkpoint.dcp.metadata import LocalTensorMetadata
from paddle.distributed.flex_checkpoint.dcp.sharded_weight import ShardedWeight, as_shard


def flatten_state_dict(state_dict: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, tuple[str, ...]]]:
    """The leaves of nested dicts by their dotted keys, and the path of each."""
    leaves, paths = {}, {}

    def visit(value: Any, path: tuple[str, ...]) -> None:
        key = ".".join(path)
        if isinstance(value, Mapping):
            for name, each in value.items():
                visit(each, (*path, name))
        elif not isinstance(value, Tensor | ShardedWeight) or not path:
            raise ValueError(f"a state is a dict of tensors or of such dicts, but {key!r} is a {type(value).__name__}")
        elif key in leaves:
            raise ValueError(f"two entries of the state have the dotted key {key!r}")
        else:
            leaves[key], paths[key] = value, path

    visit(state_dict, ())
    return leaves, paths


def own_shards(state_dict: Mapping[str, Any]) -> dict[str, ShardedWeight]:
    """The shards of a state that this rank holds, by their dotted keys."""
    leaves = flatten_state_dict(state_dict)[0]
    shards = {key: x if isinstance(x, ShardedWeight) else as_shard(key, x) for key, x in leaves.items()}
    return {key: shard for key, shard in shards.items() if not is_elsewhere(shard.local_tensor)}


def place_of(shard: ShardedWeight) -> LocalTensorMetadata:
    """Where a shard lies in its whole tensor. That must be inside it."""
    start, shape, whole = tuple(shard.global_offset), tuple(shard.local_shape), tuple(shard.global_shape)
    run = (shard.flattened_range or slice(None)).indices(math.prod(shape))[:2] if shard.is_flattened else None
    is_inside = len(start) == len(shape) == len(whole) and all(0 <= a <= c - b for a, b, c in zip(start, shape, whole))
    if not is_inside or shard.local_tensor.dims != (shape if run is None else (run[1] - run[0],)):
        raise ValueError(
            f"{shard.key}: a {shard.local_tensor.spec} tensor is not the part {list(shape)} at {list(start)} "
            f"of {list(whole)}"
        )
    return LocalTensorMetadata(start, shape, shard.local_tensor.dtype.label, whole, run is not None, run)


def latest_id(folder: Path) -> int | None:
    """The highest N of the folder's files N.metadata."""
    numbers = [int(file.stem) for file in folder.glob("*.metadata") if re.fullmatch("[0-9]+", file.stem)]
    return max(numbers, default=None)
