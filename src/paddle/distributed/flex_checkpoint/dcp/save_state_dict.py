"""Writing a checkpoint folder."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from paddle.distributed.communication import barrier
from paddle.distributed.flex_checkpoint.dcp.metadata import LocalTensorIndex, LocalTensorMetadata, Metadata
from paddle.distributed.flex_checkpoint.dcp.utils import flatten_state_dict, latest_id, whole_tensors
from paddle.distributed.parallel import get_rank, get_world_size
from paddle.framework.io import save_together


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
    """Writes tensors, `ShardedWeight`s or nested dicts of them to a folder. A failure leaves the old files whole.

    All ranks call it with the same state, and `coordinator_rank` writes it. `unique_id` numbers the checkpoints of one
    folder; by default the latest is replaced. `async_save` and `save_replicas` have no effect.
    """
    tensors, folder = whole_tensors(state_dict), Path(path)
    if get_rank() == coordinator_rank or get_world_size(process_group) == 1:
        number = (latest_id(folder) or 0) if unique_id is None else unique_id
        data = f"0_{number}.{'safetensors' if safetensors else 'distcp'}"
        metadata = Metadata({}, {}, flatten_state_dict(state_dict)[1])
        for key, tensor in tensors.items():
            shape, origin = tuple(tensor.shape), (0,) * tensor.ndim
            metadata.state_dict_metadata[key] = [LocalTensorMetadata(origin, shape, tensor.dtype.label, shape)]
            metadata.storage_metadata[LocalTensorIndex(key, origin, local_shape=shape)] = data
        save_together({str(folder / data): tensors, str(folder / f"{number}.metadata"): metadata})
    if get_world_size(process_group) > 1:
        barrier(process_group)
