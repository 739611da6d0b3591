"""Fleet's entry points, for a world of one process."""

from __future__ import annotations

from typing import Any

from paddle.distributed.fleet import utils
from paddle.distributed.fleet.utils import recompute
from paddle.distributed.parallel import get_rank, get_world_size, init_parallel_env

worker_index, worker_num = get_rank, get_world_size


class DistributedStrategy:
    """Settings for parallel training. Those that would change the results of one process are refused by `init`."""

    def __init__(self) -> None:
        self.hybrid_configs: dict[str, Any] = {"dp_degree": -1, "mp_degree": 1, "pp_degree": 1, "sharding_degree": 1}
        self.find_unused_parameters = self.amp = self.recompute = self.gradient_merge = self.lars = self.lamb = False


def _check(strategy: DistributedStrategy | None) -> None:
    if strategy is not None:
        asked = [name for name, value in strategy.hybrid_configs.items() if name.endswith("_degree") and value > 1]
        asked += [name for name in ("gradient_merge", "lars", "lamb") if getattr(strategy, name)]
        if asked:
            raise NotImplementedError(f"the strategy's {', '.join(asked)} is not supported")


def init(role_maker: Any = None, is_collective: bool = False, strategy: Any = None, log_level: Any = "INFO") -> None:
    """Join the other processes. A world of more than one is refused."""
    _check(strategy)
    init_parallel_env()


def is_first_worker() -> bool:
    """Whether this is process 0."""
    return get_rank() == 0


def distributed_model(model: Any) -> Any:
    """The model, ready for parallel training: with one process, itself."""
    return model


def distributed_optimizer(optimizer: Any, strategy: Any = None) -> Any:
    """The optimizer, ready for parallel training: with one process, itself."""
    _check(strategy)
    return optimizer


def distributed_scaler(scaler: Any) -> Any:
    """The GradScaler, ready for parallel training: with one process, itself."""
    return scaler
