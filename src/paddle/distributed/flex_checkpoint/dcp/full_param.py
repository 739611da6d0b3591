"""A state converted for another library's files."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from oarlock import ops
from oarlock.core.tensor import Tensor
from paddle.distributed.flex_checkpoint.dcp.sharded_weight import ShardedWeight, as_shard
from paddle.distributed.flex_checkpoint.dcp.utils import flatten_state_dict
from paddle.distributed.flex_checkpoint.rules import Conversion, Entry


def full_param(
    sharded_state_dict: Mapping[str, Any], aoa_config: Mapping[str, Any] | None = None
) -> Iterator[tuple[str, Tensor]]:
    """The names and tensors that are left after the rules: those that no later rule has read."""
    tensors = {}
    for key, leaf in flatten_state_dict(sharded_state_dict)[0].items():
        shard = leaf if isinstance(leaf, ShardedWeight) else as_shard(key, leaf)
        if shard.is_flattened or tuple(shard.local_shape) != tuple(shard.global_shape):
            raise NotImplementedError(f"{key} is split among ranks: use save_state_dict and load_merged_state_dict")
        tensors[key] = shard.local_tensor
    conversion = Conversion({key: Entry(tuple(x.shape), ops.detach(x).clone) for key, x in tensors.items()}, aoa_config)
    for key in sorted(conversion.entries.keys() - conversion.consumed):
        yield key, conversion.entries[key].read().contiguous()
