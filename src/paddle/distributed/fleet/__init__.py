"""Fleet's entry points for collective training."""

from __future__ import annotations

import os
import sys
from typing import Any

from paddle._lazy import lazy_names
from paddle.base.modes import mode
from paddle.distributed.fleet import utils
from paddle.distributed.fleet.data_generator import MultiSlotDataGenerator, MultiSlotStringDataGenerator
from paddle.distributed.fleet.role_makers import PaddleCloudRoleMaker, Role, UserDefinedRoleMaker
from paddle.distributed.fleet.roles import HybridCommunicateGroup, UtilBase
from paddle.distributed.fleet.strategy import DistributedStrategy
from paddle.distributed.fleet.utils import recompute
from paddle.distributed.parallel import DataParallel, ParallelEnv, get_rank, get_world_size, init_parallel_env

__getattr__ = lazy_names(__name__, {"distributed.fleet.roles": "ParallelMode"})

fleet, util = sys.modules[__name__], UtilBase()
worker_index = rank = get_rank
worker_num = world_size = nranks = get_world_size
barrier_worker = util.barrier
_strategy = DistributedStrategy()


class Fleet:
    """This module's functions, as an object's methods."""

    def __getattr__(self, name: str) -> Any:
        return getattr(fleet, name)


def _adopt(strategy: DistributedStrategy | None) -> DistributedStrategy:
    global _strategy
    chosen = strategy or _strategy
    chosen.check(get_world_size())
    _strategy = chosen
    return chosen


def init(role_maker: Any = None, is_collective: bool = False, strategy: Any = None, log_level: Any = "INFO") -> Any:
    """Joins the other ranks. Training is always collective."""
    if os.environ.get("PADDLE_PSERVERS_IP_PORT_LIST") and not is_collective:
        raise NotImplementedError("PADDLE_PSERVERS_IP_PORT_LIST asks for parameter servers, which are not supported")
    _adopt(strategy or DistributedStrategy())
    init_parallel_env()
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


def get_hybrid_communicate_group() -> HybridCommunicateGroup:
    """The job's layout."""
    return HybridCommunicateGroup()


def distributed_model(model: Any) -> Any:
    """The model in a `DataParallel`, or with one process, itself."""
    if get_world_size() == 1:
        return model
    sizes = _strategy.fuse_grad_size_in_MB, _strategy.last_comm_group_size_MB
    return DataParallel(model, None, *sizes, _strategy.find_unused_parameters)


def distributed_optimizer(optimizer: Any, strategy: Any = None) -> Any:
    """In static mode, an optimizer that averages the gradients, or runs a pipeline. In dynamic mode, itself."""
    strategy = _adopt(strategy)
    if not mode.static:
        if strategy.pipeline:
            raise NotImplementedError("a pipeline is cut from a static Program; call paddle.enable_static() first")
        return optimizer
    from paddle.static.parallel_optimizers import AveragingOptimizer, PipelineOptimizer

    if strategy.pipeline:
        settings = strategy.pipeline_configs
        optimizer = PipelineOptimizer(optimizer, settings["accumulate_steps"])
        optimizer.micro_batch_size = settings["micro_batch_size"]
    return AveragingOptimizer(optimizer)


def distributed_scaler(scaler: Any) -> Any:
    """The GradScaler itself: all ranks have the same gradients, so they agree on an overflow."""
    return scaler
