"""A tensor with its place in a checkpoint."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from oarlock.core.tensor import Tensor


@dataclass(eq=False)
class ShardedWeight:
    """`local_tensor`, as the part at `global_offset` of the tensor named `key`. Only whole ones are supported."""

    key: str
    local_tensor: Tensor
    local_shape: tuple[int, ...]
    global_shape: tuple[int, ...]
    global_offset: tuple[int, ...]
    is_flattened: bool = False
    flattened_range: slice | None = None


ShardedStateDict = dict[str, ShardedWeight]


def make_replicated_sharded_weight(key: str, tensor: Tensor) -> ShardedWeight:
    """The shard that is all of `tensor`."""
    shape = tuple(tensor.shape)
    return ShardedWeight(key, tensor, shape, shape, (0,) * len(shape))


def build_sharded_state_dict(
    state_dict: Mapping[str, Tensor], shard_rules: Mapping[str, int] | None = None, prefix: str = ""
) -> ShardedStateDict:
    """A whole shard for each tensor. `shard_rules` has no effect, as a tensor is divided among one rank."""
    return {prefix + key: make_replicated_sharded_weight(prefix + key, tensor) for key, tensor in state_dict.items()}


def create_sharded_weight_with_new_local(
    new_key: str, new_local_tensor: Tensor, reference_tensor: ShardedWeight
) -> ShardedWeight:
    """Another tensor, with the place that `reference_tensor` has."""
    place = reference_tensor.global_shape, reference_tensor.global_offset
    return ShardedWeight(new_key, new_local_tensor, tuple(new_local_tensor.shape), *place)
