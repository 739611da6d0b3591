"""This process's place in the world, and data parallelism."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from typing import Any

from paddle.nn.layer.layers import Layer


class ParallelEnv:
    """What a launcher's variables say about this process."""

    device_type = "cpu"
    device_id = dev_id = 0

    def __init__(self) -> None:
        self.rank = self.local_rank = int(os.environ.get("PADDLE_TRAINER_ID", "0"))
        self.world_size = self.nranks = int(os.environ.get("PADDLE_TRAINERS_NUM", "1"))
        self.current_endpoint = os.environ.get("PADDLE_CURRENT_ENDPOINT", "")
        self.trainer_endpoints = os.environ.get("PADDLE_TRAINER_ENDPOINTS", "").split(",")


def get_rank(group: Any = None) -> int:
    """The number of this process."""
    return ParallelEnv().rank if group is None else group.rank


def get_world_size(group: Any = None) -> int:
    """The number of processes."""
    return ParallelEnv().world_size if group is None else group.nranks


def _require_one_process(count: int) -> None:
    if count > 1:
        raise NotImplementedError(f"training in {count} processes is not supported; one process uses all the cores")


def init_parallel_env(nccl_config: Any = None) -> None:
    """Join the other processes. A world of more than one is refused."""
    _require_one_process(get_world_size())


def is_initialized() -> bool:
    """Whether this process is connected to others."""
    return False


def is_available() -> bool:
    """Whether `paddle.distributed` can be used."""
    return True


def spawn(
    func: Callable[..., Any], args: Any = (), nprocs: int = -1, join: bool = True, daemon: bool = False, **options: Any
) -> None:
    """Run `func(*args)` for each process, which is this one."""
    _require_one_process(nprocs)
    if not join:
        raise NotImplementedError("spawn: join=False is not supported")
    func(*args)


class DataParallel(Layer):
    """Wraps a network whose gradients are averaged over the processes. Its state dict is the network's."""

    def __init__(
        self,
        layers: Layer,
        strategy: Any = None,
        comm_buffer_size: int = 25,
        last_comm_buffer_size: int = 1,
        find_unused_parameters: bool = False,
        group: Any = None,
    ) -> None:
        init_parallel_env()
        super().__init__(f"{layers.full_name()}_data_parallel")
        self._layers = layers

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        return self._layers(*inputs, **kwargs)

    def no_sync(self) -> Any:
        """A block in which gradients are not exchanged."""
        return contextlib.nullcontext()

    def state_dict(self, *args: Any, **kwargs: Any) -> Any:
        return self._layers.state_dict(*args, **kwargs)

    def set_state_dict(self, state_dict: Any, use_structured_name: bool = True) -> Any:
        return self._layers.set_state_dict(state_dict, use_structured_name)

    set_dict = load_dict = set_state_dict
