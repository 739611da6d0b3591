"""A tensor with its place in a checkpoint."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from oarlock.core.tensor import Tensor
from paddle.distributed.collective import Group
from paddle.distributed.topology import model_parallel_group


@dataclass(eq=False)
class ShardedWeight:
    """`local_tensor`, as the part at `global_offset` of the tensor named `key`. If flattened, a run of that part."""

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


def _split_shard(key: str, tensor: Tensor, axis: int, rank: int, ranks: int) -> ShardedWeight:
    shape = tuple(tensor.shape)
    if axis not in range(len(shape)):
        raise ValueError(f"{key} has the shape {list(shape)}, and can't be split along the axis {axis}")
    whole = tuple([size * ranks if at == axis else size for at, size in enumerate(shape)])
    return ShardedWeight(
        key, tensor, shape, whole, tuple([size * rank * (at == axis) for at, size in enumerate(shape)])
    )


def shard_weight(key: str, weight: Tensor, axis: int, group: Group | None) -> ShardedWeight:
    """This rank's equal part of a tensor that is split along `axis`, by default among the ranks that split layers."""
    group = model_parallel_group(group)
    return _split_shard(key, weight, axis, group.rank, group.nranks)


def as_shard(key: str, tensor: Tensor) -> ShardedWeight:
    """A tensor in its place, which a split layer has noted on its parameters."""
    marks = vars(tensor)
    if "split_place" in marks:
        return _split_shard(key, tensor, marks["split_axis"], *marks["split_place"])
    if marks.get("is_distributed") and "split_axis" in marks:
        return shard_weight(key, tensor, marks["split_axis"], None)
    if marks.get("is_distributed") and model_parallel_group(None).nranks > 1:
        raise ValueError(f"{key} is marked is_distributed, and needs a split_axis to have a place in a checkpoint")
    return make_replicated_sharded_weight(key, tensor)


def build_sharded_state_dict(
    state_dict: Mapping[str, Tensor], shard_rules: Mapping[str, int] | None = None, prefix: str = ""
) -> ShardedStateDict:
    """A shard for each tensor. `shard_rules` gives the axes of those that are split by tensor parallelism."""
    rules = shard_rules or {}
    return {
        prefix + key: shard_weight(prefix + key, x, rules[key], None) if key in rules else as_shard(prefix + key, x)
        for key, x in state_dict.items()
    }


def create_sharded_weight_with_new_local(
    new_key: str, new_local_tensor: Tensor, reference_tensor: ShardedWeight
) -> ShardedWeight:
    """Another tensor, with the place that `reference_tensor` has."""
    place = reference_tensor.global_shape, reference_tensor.global_offset
    return ShardedWeight(new_key, new_local_tensor, tuple(new_local_tensor.shape), *place)
