"""What saving and loading share."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oarlock.core.tensor import Tensor
from paddle.distributed.flex_checkpoint.dcp.sharded_weight import ShardedWeight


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


def whole_tensors(state_dict: Mapping[str, Any]) -> dict[str, Tensor]:
    """The tensors of a state by their dotted keys."""
    tensors = flatten_state_dict(state_dict)[0]
    for key, value in tensors.items():
        if isinstance(value, ShardedWeight):
            if value.is_flattened or tuple(value.local_shape) != tuple(value.global_shape):
                raise NotImplementedError(f"{key} is a part of a tensor, and sharding is not supported")
            tensors[key] = value.local_tensor
    return tensors


def latest_id(folder: Path) -> int | None:
    """The highest N of the folder's files N.metadata."""
    numbers = [int(file.stem) for file in folder.glob("*.metadata") if re.fullmatch("[0-9]+", file.stem)]
    return max(numbers, default=None)
