"""Fleet's entry points for collective training."""

from __future__ import annotations

import os
import sys
from typing import Any

from paddle._lazy import lazy_names
from paddle.base.modes import mode
from paddle.distributed.fleet import utils
from paddle.distributed.fleet.data_generator import MultiSlotDataGenerator, MultiSlotStringDataGenerator
from paddle.distributed.fleet.mp_layers import model_parallel_random_seed
from paddle.distributed.fleet.optimizers import HybridParallelOptimizer
from paddle.distributed.fleet.pipeline import PipelineParallel
from paddle.distributed.fleet.role_makers import PaddleCloudRoleMaker, Role, UserDefinedRoleMaker
from paddle.distributed.fleet.roles import UtilBase
from paddle.distributed.fleet.strategy import DistributedStrategy
from paddle.distributed.fleet.utils import recompute
from paddle.distributed.fleet.wrappers import ShardingParallel, TensorParallel
from paddle.distributed.parallel import DataParallel, ParallelEnv, get_rank, get_world_size, init_parallel_env
from paddle.distributed.topology import (
    CommunicateTopology,
    HybridCommunicateGroup,
    ParallelMode,
    get_hybrid_communicate_group,
    lay_out,
)

__getattr__ = lazy_names(__name__, {"static.datasets": "DatasetBase InMemoryDataset QueueDataset"})

fleet, util = sys.modules[__name__], UtilBase()
worker_index = rank = get_rank
worker_num = world_size = nranks = get_world_size
barrier_worker = util.barrier
_strategy = DistributedStrategy()
_hcg: HybridCommunicateGroup  # libraries look for it to learn whether `init` has been called


class Fleet:
    """This module's functions, as an object's methods."""

    def __getattr__(self, name: str) -> Any:
        return getattr(fleet, name)


def _adopt(strategy: DistributedStrategy | None) -> DistributedStrategy:
    global _strategy
    chosen = strategy or _strategy
    chosen.check()
    _strategy = chosen
    return chosen


def init(role_maker: Any = None, is_collective: bool = False, strategy: Any = None, log_level: Any = "INFO") -> Any:
    """Joins the other ranks. Training is always collective, in the layout of the strategy's `hybrid_configs`."""
    global _hcg
    if os.environ.get("PADDLE_PSERVERS_IP_PORT_LIST") and not is_collective:
        raise NotImplementedError("PADDLE_PSERVERS_IP_PORT_LIST asks for parameter servers, which are not supported")
    strategy = _adopt(strategy or DistributedStrategy())
    init_parallel_env()
    _hcg = lay_out(strategy.hybrid_configs)
    if _hcg.get_model_parallel_world_size() > 1:
        seed = strategy.tensor_parallel_configs.get("tensor_init_seed", -1)
        model_parallel_random_seed(None if seed == -1 else seed)
    return fleet


def is_first_worker() -> bool:
    """Whether this is rank 0."""
    return get_rank() == 0


def is_worker() -> bool:
    """Every rank is one."""
    return True


def is_server() -> bool:
    """No rank is one."""
    return False


def init_worker(scopes: Any = None) -> None:
    """A worker has nothing to start or to stop."""


stop_worker = init_worker


def worker_endpoints(to_string: bool = False) -> list[str] | str:
    """A name for each rank."""
    endpoints = ParallelEnv().trainer_endpoints
    return ",".join(endpoints) if to_string else endpoints


def distributed_model(model: Any) -> Any:
    """The model in the wrapper for the job's layout, or with one process, itself."""
    if get_world_size() == 1:
        return model
    hcg = get_hybrid_communicate_group()
    if (kind := hcg.get_parallel_mode()) != ParallelMode.DATA_PARALLEL:
        wrappers = {ParallelMode.PIPELINE_PARALLEL: PipelineParallel, ParallelMode.TENSOR_PARALLEL: TensorParallel}
        return wrappers.get(kind, ShardingParallel)(model, hcg, strategy=_strategy)
    sizes = _strategy.fuse_grad_size_in_MB, _strategy.last_comm_group_size_MB
    return DataParallel(model, None, *sizes, _strategy.find_unused_parameters)


def distributed_optimizer(optimizer: Any, strategy: Any = None) -> Any:
    """An optimizer that steps with the other ranks. Under plain data parallelism in dynamic mode, that is itself."""
    strategy, hcg = _adopt(strategy), get_hybrid_communicate_group()
    is_hybrid = hcg.get_parallel_mode() != ParallelMode.DATA_PARALLEL
    if not is_hybrid and strategy.is_hybrid():
        raise ValueError("the strategy's degrees take effect in fleet.init, which was not given them")
    if not mode.static:
        if strategy.pipeline and hcg.get_pipe_parallel_world_size() == 1:
            raise NotImplementedError("`pipeline` cuts a static Program; in dynamic mode set pp_degree")
        return HybridParallelOptimizer(optimizer, hcg, strategy) if is_hybrid else optimizer
    from paddle.static.parallel_optimizers import AveragingOptimizer, PipelineOptimizer

    if strategy.pipeline:
        settings = strategy.pipeline_configs
        optimizer = PipelineOptimizer(optimizer, settings["accumulate_steps"])
        optimizer.micro_batch_size = settings["micro_batch_size"]
    return AveragingOptimizer(optimizer)


def distributed_scaler(scaler: Any) -> Any:
    """The GradScaler itself, which asks a distributed optimizer whether any rank had an overflow."""
    return scaler
