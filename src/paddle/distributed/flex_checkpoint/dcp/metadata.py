"""What a folder's N.metadata holds. It is pickled, so this module's names are part of the format."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass
class LocalTensorMetadata:
    """A shard: a box of the whole tensor or, if it is flattened, a range of that box's elements."""

    global_offset: tuple[int, ...]
    local_shape: tuple[int, ...]
    dtype: str
    global_shape: tuple[int, ...] | None = None
    is_flattened: bool = False
    flattened_range: tuple[int, int] | None = None


@dataclass(frozen=True)
class LocalTensorIndex:
    """Names a shard."""

    tensor_key: str
    global_offset: tuple[int, ...]
    is_flattened: bool = False
    flattened_range: tuple[int, int] | None = None
    replica_id: int | None = None
    local_shape: tuple[int, ...] | None = None


@dataclass
class Metadata:
    """The shards of each key, the file of each shard, and the path of each key in the nested state."""

    state_dict_metadata: Any = None
    storage_metadata: Any = None
    flat_mapping: Any = None
