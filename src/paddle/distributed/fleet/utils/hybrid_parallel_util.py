"""Averaging gradients by hand, after backward passes under `no_sync`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from oarlock.collectives.shards import combined
from oarlock.core.state import outside_lazy_trace
from oarlock.core.tensor import Tensor
from oarlock.runtime.autograd.leaves import gradient_of
from paddle.distributed.collective import Group
from paddle.distributed.communication.membership import team_of


def fused_allreduce_gradients_with_group(
    parameter_list: Iterable[Tensor], group: Group | None, bucket_size: int = 1 << 27, scale: float | None = None
) -> None:
    """Replaces each gradient by the group's average, or by its sum times `scale`. `bucket_size` has no effect."""
    trained = [x for x in dict.fromkeys(parameter_list) if x.tracked]
    with outside_lazy_trace("gradients were averaged"):
        own = {x: gradient for x in trained if (gradient := gradient_of(x)) is not None}
        for parameter, total in combined(team_of(group), trained, own, "avg" if scale is None else "sum").items():
            parameter.accumulated = total if scale is None else total * scale


def fused_allreduce_gradients(parameter_list: Iterable[Tensor], hcg: Any) -> None:
    """Replaces each gradient by its average over the copies of the model."""
    fused_allreduce_gradients_with_group(parameter_list, None if hcg is None else hcg.get_data_parallel_group())


def obtain_optimizer_parameters_list(optimizer: Any) -> list[Tensor]:
    """The optimizer's parameters, from all its groups."""
    return optimizer._parameters()


def unwrap_optimizer(optimizer: Any, optimizer_instances: Any = ()) -> Any:
    """The optimizer inside any wrappers of the given classes."""
    while isinstance(optimizer, optimizer_instances):
        optimizer = optimizer._inner_opt
    return optimizer
