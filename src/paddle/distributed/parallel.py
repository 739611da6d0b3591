"""This process's place in the world, and data parallelism."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from oarlock.collectives.buckets import Averager
from oarlock.collectives.tensors import copy_from_first
from oarlock.core import devices
from paddle.distributed import parallel_helper as parallel_helper
from paddle.distributed.collective import Group, _get_global_group, own_position
from paddle.distributed.communication.membership import team_of
from paddle.nn.layer.layers import Layer


class ParallelEnv:
    """This process's place in the job. As in Paddle, `local_rank` is another name for `rank`."""

    def __init__(self) -> None:
        self.rank, self.world_size, _ = own_position()
        self.device_type = devices.current().name.partition(":")[0]
        self.local_rank, self.nranks = self.rank, self.world_size
        self.current_endpoint = os.environ.get("PADDLE_CURRENT_ENDPOINT", "")
        self.trainer_endpoints = os.environ.get("PADDLE_TRAINER_ENDPOINTS", "").split(",")

    @property
    def device_id(self) -> int:
        """The GPU for this rank: those of a host take its GPUs in turn."""
        from oarlock.backends.plugins import device_count

        local_rank = own_position().local_rank
        return local_rank and local_rank % max(1, device_count("gpu"))

    dev_id = device_id


def get_rank(group: Group | None = None) -> int:
    """The number of this process, in the world or in a group."""
    return own_position().rank if group is None else group.rank


def get_world_size(group: Group | None = None) -> int:
    """The number of processes, in the world or in a group."""
    return own_position().size if group is None else group.nranks


def init_parallel_env(nccl_config: Any = None) -> Group:
    """Joins the other processes, and gives the group of all."""
    return _get_global_group()


def in_auto_parallel_align_mode() -> bool:
    """Whether sums are ordered as automatic parallelism would order them, which is never so."""
    return False


def shared_state(layer: Layer) -> dict[str, Any]:
    """The parameters and buffers that are alike on all ranks: all but those marked `no_sync`."""
    named = {**dict(layer.named_parameters()), **layer.state_dict()}
    return {name: tensor for name, tensor in named.items() if not getattr(tensor, "no_sync", False)}


def sync_params_buffers(
    model: Layer,
    comm_group: Group | None = None,
    src_rank: int | None = None,
    is_model_parallel: bool = False,
    fuse_params: bool = True,
) -> None:
    """Gives the group the weights of its first rank. Among ranks that split layers, the split ones are left out."""
    team, named = team_of(comm_group), shared_state(model)
    if src_rank not in (None, 0, team.members[0]):
        raise NotImplementedError(f"weights come from the group's first rank, not from rank {src_rank}")
    if team.size > 1:
        is_split = {name: is_model_parallel and getattr(x, "is_distributed", False) for name, x in named.items()}
        copy_from_first(team, {name: x for name, x in named.items() if not is_split[name]})


class Wrapper(Layer):
    """A layer around a model. It calls that model, and has its state under the same keys."""

    def __init__(self, layers: Layer, suffix: str) -> None:
        if not isinstance(layers, Layer):
            raise TypeError(f"{type(self).__name__} wraps a Layer, not a {type(layers).__name__}")
        super().__init__(f"{layers.full_name()}_{suffix}")
        self._layers: Any = layers

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        return self._layers(*inputs, **kwargs)

    def state_dict(self, *args: Any, **kwargs: Any) -> Any:
        return self._layers.state_dict(*args, **kwargs)

    def sharded_state_dict(self, *args: Any, **kwargs: Any) -> Any:
        return self._layers.sharded_state_dict(*args, **kwargs)

    def set_state_dict(self, state_dict: Any, use_structured_name: bool = True) -> Any:
        return self._layers.set_state_dict(state_dict, use_structured_name)

    set_dict = load_dict = set_state_dict


class DataParallel(Wrapper):
    """Wraps a network: it starts from the first rank's weights, and each backward pass averages its gradients.

    They travel in buckets of `comm_buffer_size` MB while the pass goes on. With `find_unused_parameters` they wait for
    its end, which is needed if ranks use different parameters and also communicate within the pass.
    """

    def __init__(
        self,
        layers: Layer,
        strategy: Any = None,
        comm_buffer_size: float = 25,
        last_comm_buffer_size: float = 1,
        find_unused_parameters: bool = False,
        group: Group | None = None,
    ) -> None:
        super().__init__(layers, "data_parallel")
        self.group, self.find_unused_parameters = group, find_unused_parameters
        self._averager: Averager | None = None
        team = team_of(group)
        if team.size > 1:
            copy_from_first(team, shared_state(layers))
            trained = [x for x in layers.parameters() if x.dtype.is_inexact and not getattr(x, "no_sync", False)]
            sizes = int(comm_buffer_size * 2**20), int(last_comm_buffer_size * 2**20)
            self._averager = Averager(team, trained, *sizes, overlaps=not find_unused_parameters)

    @contextlib.contextmanager
    def no_sync(self) -> Iterator[None]:
        """Backward passes in the block only add to this rank's gradients. The next one outside averages the sums."""
        if self._averager is None:
            yield
            return
        before, self._averager.is_paused = self._averager.is_paused, True
        try:
            yield
        finally:
            self._averager.is_paused = before

    def scale_loss(self, loss: Any) -> Any:
        """The loss as it is, since gradients are averaged."""
        return loss

    def apply_collective_grads(self) -> None:
        """The backward pass has done this."""
