"""Averaging gradients by hand, after backward passes under `no_sync`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from oarlock.collectives.tensors import averaged
from oarlock.core.tensor import Tensor
from oarlock.runtime.autograd.leaves import gradient_of
from paddle.distributed.communication.membership import team_of


def fused_allreduce_gradients(parameter_list: Iterable[Tensor], hcg: Any) -> None:
    """Replaces each gradient by its average over the ranks."""
    team = team_of(None if hcg is None else hcg.get_data_parallel_group())
    if team.size > 1:
        found = [(x, gradient) for x in parameter_list if (gradient := gradient_of(x)) is not None]
        for (parameter, _), average in zip(found, averaged(team, [gradient for _, gradient in found])):
            parameter.accumulated = average


def obtain_optimizer_parameters_list(optimizer: Any) -> list[Tensor]:
    """The optimizer's parameters, from all its groups."""
    return optimizer._parameters()


def unwrap_optimizer(optimizer: Any, optimizer_instances: Any = ()) -> Any:
    """The optimizer inside any wrappers of the given classes."""
    while isinstance(optimizer, optimizer_instances):
        optimizer = optimizer._inner_opt
    return optimizer
