"""Distributed training, for a world of one process: scripts written for several run as they are."""

from paddle._lazy import lazy_names
from paddle.distributed.collective import (
    Group,
    ReduceOp,
    all_gather,
    all_gather_object,
    all_reduce,
    alltoall,
    barrier,
    broadcast,
    broadcast_object_list,
    destroy_process_group,
    gather,
    get_group,
    new_group,
    reduce,
    reduce_scatter,
    scatter,
    wait,
)
from paddle.distributed.parallel import (
    DataParallel,
    ParallelEnv,
    get_rank,
    get_world_size,
    init_parallel_env,
    is_available,
    is_initialized,
    spawn,
)

__getattr__ = lazy_names(__name__, {})
