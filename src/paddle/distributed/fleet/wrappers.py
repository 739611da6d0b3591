"""What `fleet.distributed_model` puts around a model under tensor parallelism and sharding."""

from __future__ import annotations

from typing import Any

from oarlock.capture import trees
from oarlock.collectives import primitives
from oarlock.core.tensor import Tensor
from paddle.distributed.communication.membership import team_of
from paddle.distributed.parallel import Wrapper, sync_params_buffers
from paddle.distributed.topology import HybridCommunicateGroup


class ShardingParallel(Wrapper):
    """Starts all copies of a parameter from the first one's values. The optimizer's step averages the gradients."""

    def __init__(self, layers: Any, hcg: HybridCommunicateGroup, strategy: Any = None) -> None:
        super().__init__(layers, "meta_parallel_base")
        self._hcg, self._strategy = hcg, strategy
        sync_params_buffers(layers, hcg.get_model_parallel_group(), is_model_parallel=True)
        sync_params_buffers(layers, hcg.get_sharding_parallel_group())
        sync_params_buffers(layers, hcg.get_data_parallel_group())


class TensorParallel(ShardingParallel):
    """Also gives the ranks that split layers the inputs of their first, unless `need_broadcast_data` is turned off."""

    def __init__(self, layers: Any, hcg: HybridCommunicateGroup, **kwargs: Any) -> None:
        super().__init__(layers, hcg, **kwargs)
        options = self._strategy.hybrid_configs["mp_configs"] if self._strategy else {}
        self._shares_inputs = hcg.get_model_parallel_world_size() > 1 and options.get("need_broadcast_data", True)

    def _from_first(self, leaf: Any) -> Any:
        if not isinstance(leaf, Tensor) or leaf.tracked:
            return leaf
        team = team_of(self._hcg.get_model_parallel_group())
        return primitives.broadcast_from(leaf, team=team, root=0, dims=leaf.dims)

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        if self._shares_inputs:
            inputs, kwargs = trees.mapped(self._from_first, (inputs, kwargs))
        return self._layers(*inputs, **kwargs)
