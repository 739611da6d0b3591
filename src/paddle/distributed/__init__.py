"""Training in several processes, over MPI. A world of one process needs no MPI."""

from oarlock.collectives import faults as _faults
from oarlock.collectives.position import from_launcher as _from_launcher
from paddle._lazy import lazy_names

__getattr__ = lazy_names(
    __name__,
    {
        "distributed.collective": "Group destroy_process_group get_backend get_group is_available is_initialized "
        "new_group wait",
        "distributed.communication": "P2POp ReduceOp all_gather all_gather_object all_reduce alltoall "
        "alltoall_single barrier batch_isend_irecv broadcast broadcast_object_list gather irecv isend recv "
        "recv_object_list reduce reduce_scatter scatter scatter_object_list send send_object_list stream",
        "distributed.flex_checkpoint.dcp.load_state_dict": "load_merged_state_dict load_state_dict",
        "distributed.flex_checkpoint.dcp.save_state_dict": "save_state_dict",
        "distributed.flex_checkpoint.dcp.sharded_weight": "ShardedStateDict ShardedWeight build_sharded_state_dict "
        "shard_weight",
        "distributed.launch": "launch",
        "distributed.parallel": "DataParallel ParallelEnv get_rank get_world_size in_auto_parallel_align_mode "
        "init_parallel_env",
        "distributed.spawning": "spawn",
        "distributed.topology": "ParallelMode",
        "static.datasets": "InMemoryDataset QueueDataset",
    },
)

# A rank that failed before it joined would leave the others waiting for it.
if (_position := _from_launcher()) is not None and _position.size > 1:
    _faults.watch(_position.rank)
