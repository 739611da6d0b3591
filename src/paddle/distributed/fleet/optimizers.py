"""Optimizers for a model whose gradients are spread over ranks."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.collectives.shards import BUCKET_ELEMENTS, Gradients, Shards, combined
from oarlock.collectives.team import Team
from oarlock.collectives.tensors import copy_from_first
from oarlock.core import dtypes
from oarlock.core.state import grad_mode, outside_lazy_trace, routed
from oarlock.core.tensor import Tensor
from oarlock.ops.updates import global_norm, scale_all
from oarlock.runtime.autograd.leaves import gradient_of
from paddle._arguments import refuse_given
from paddle.distributed.collective import Group
from paddle.distributed.communication.membership import team_of
from paddle.distributed.topology import HybridCommunicateGroup, get_hybrid_communicate_group
from paddle.nn.clip import ClipGradByGlobalNorm, ClipGradByNorm
from paddle.optimizer import LBFGS, Lamb, Optimizer


def _total(number: float, teams: Sequence[Team], label: str) -> float:
    total = np.array([number], np.float64)
    for team in teams:
        team.perform(label, lambda: team.reduce(total, "sum"))  # noqa: B023
    return float(total[0])


def _clip_settings(optimizer: Optimizer) -> list[tuple[dict[str, Any], str, list[Tensor]]]:
    """For each group of parameters: the dict and the key under which its clip is kept, and its members."""
    if optimizer._group_of:
        return [(group, "grad_clip", group["params"]) for group in optimizer._param_groups]
    return [(vars(optimizer), "_grad_clip", optimizer._parameters())]


def check_optimizer(optimizer: Any) -> None:
    """Refuses one whose step would differ from that of one process."""
    if not isinstance(optimizer, Optimizer):
        raise TypeError(f"an optimizer of paddle.optimizer is needed, not a {type(optimizer).__name__}")
    if isinstance(optimizer, LBFGS) or hasattr(optimizer, "inner_optimizer"):
        raise NotImplementedError(f"{type(optimizer).__name__} can't train a model that is spread over ranks")
    for settings, key, members in _clip_settings(optimizer):
        by_norms = [x for x in (optimizer, settings[key]) if isinstance(x, Lamb | ClipGradByNorm)]
        if by_norms and any(getattr(x, "is_distributed", False) for x in members):
            raise NotImplementedError(f"{type(by_norms[0]).__name__} needs whole tensors' norms, and some are split")


class ParallelOptimizer:
    """Is the optimizer that it wraps, but steps with the other ranks.

    A step sends each gradient to its owner if there are `shards`, averages it over the `copies` of the model, and
    clips by the norm of all ranks' gradients together. The parameters' own `grad` stays as it is.
    """

    _optim: Optimizer
    _shards: Shards | None
    _copies: Team
    _hcg: HybridCommunicateGroup

    def __init__(
        self, optimizer: Any, hcg: HybridCommunicateGroup, shards: Shards | None, copies: Group | None
    ) -> None:
        check_optimizer(optimizer)
        vars(self).update(_optim=optimizer, _inner_opt=optimizer, _hcg=hcg, _shards=shards)
        self._copies = Team() if copies is None else team_of(copies)
        if shards is not None:
            self._param2rank = {parameter.name: rank for parameter, rank in shards.owners.items()}
            self._rank2params = {n: [x for x, at in shards.owners.items() if at == n] for n in range(shards.team.size)}
            self._forget_others_state()

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_optim"), name)

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self._optim if name in vars(self._optim) else self)[name] = value

    def _own_parameters(self) -> list[Tensor]:
        return [x for x in dict.fromkeys(self._optim._parameters()) if self._shards is None or self._shards.owns(x)]

    def _holders(self) -> list[Team]:
        """The teams over which one copy of the gradients is spread."""
        groups = self._hcg.get_model_parallel_group(), self._hcg.get_pipe_parallel_group()
        return [*map(team_of, groups), *([self._shards.team] if self._shards else [])]

    def _on_any_rank(self, flag: bool) -> bool:
        """For a GradScaler, since all ranks must skip the same steps."""
        return _total(flag, [*self._holders(), self._copies], "agree on an overflow") > 0

    def _clip(self, gradients: Gradients, members: Sequence[Tensor], limit: float) -> None:
        chosen = [x for x in dict.fromkeys(members) if x in gradients and getattr(x, "need_clip", True)]
        is_first = self._hcg.get_model_parallel_rank() == 0
        counted = [
            gradients[x]
            for x in chosen
            if (is_first or getattr(x, "is_distributed", False)) and getattr(x, "is_firstly_shared", True)
        ]
        square = float(global_norm(*counted)) ** 2 if counted else 0.0
        norm = _total(square, self._holders(), "sum the squares of the gradients") ** 0.5
        if chosen and not norm <= limit:
            factor = ops.scalar(limit / norm, dtypes.float64)
            gradients.update(zip(chosen, scale_all(factor, *[gradients[x] for x in chosen])))

    @contextlib.contextmanager
    def _seeing(self, gradients: Gradients) -> Iterator[None]:
        """Inside the block the parameters have these gradients, clipped, and the optimizer does not clip them again."""
        with contextlib.ExitStack() as undo:
            for settings, key, members in _clip_settings(self._optim):
                if isinstance(clip := settings[key], ClipGradByGlobalNorm):
                    self._clip(gradients, members, clip.clip_norm)
                    undo.callback(settings.__setitem__, key, clip)
                    settings[key] = None
            for x in self._optim._parameters():
                undo.callback(_set_gradient, x, x.accumulated, x.cleared)
                _set_gradient(x, gradients.get(x), False)
            yield

    def _update(self, copies: Team) -> None:
        with outside_lazy_trace("an optimizer stepped with other ranks"), routed(None), grad_mode(False):
            trained = [x for x in self._optim._parameters() if x.tracked]
            gradients = {x: gradient for x in trained if (gradient := gradient_of(x)) is not None}
            if self._shards is not None:
                gradients = self._shards.own_gradients(gradients)
            shared = [x for x in self._own_parameters() if x.tracked and not getattr(x, "no_sync", False)]
            gradients |= combined(copies, shared, gradients, "avg")
            with self._seeing(gradients):
                self._optim.step()
            if self._shards is not None:
                self._shards.hand_out()

    def step(self) -> None:
        """Update the parameters. All ranks call it."""
        self._update(self._copies)

    def _step(self, parameters_list: Any = None) -> None:
        """A step for a trainer that has averaged the gradients over the copies itself."""
        self._update(Team())

    def minimize(
        self, loss: Tensor, startup_program: Any = None, parameters: Any = None, no_grad_set: Any = None
    ) -> tuple[list[Any], Any]:
        """`step`, after `loss.backward()`."""
        refuse_given("minimize", parameters=parameters is not None, no_grad_set=bool(no_grad_set))
        self.step()
        return [], self._optim.backward(loss)

    def apply_gradients(self, params_grads: Any) -> Any:
        raise NotImplementedError("an optimizer that works with other ranks has no apply_gradients; use step")

    def _forget_others_state(self) -> None:
        own = set(self._own_parameters())
        for parameter in self._optim._parameters():
            if parameter not in own:
                self._optim._forget(parameter)

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Continue from this rank's `state_dict`, or from that of a whole model."""
        self._optim.set_state_dict(state_dict)
        had_state = bool(self._optim._members)
        self._forget_others_state()
        if had_state and not self._optim._members and any(x.tracked for x in self._own_parameters()):
            raise ValueError("this is the optimizer state of other ranks' parameters; each rank needs its own")

    load_state_dict = set_state_dict

    def sharded_state_dict(self, model_sharded_state_dict: Mapping[str, Any]) -> dict[str, Any]:
        """This rank's state for `distributed.save_state_dict` and `load_state_dict`."""
        return self._optim._sharded_state(model_sharded_state_dict, self._own_parameters())


def _set_gradient(parameter: Tensor, gradient: Tensor | None, is_cleared: bool) -> None:
    parameter.accumulated, parameter.cleared = gradient, is_cleared


class DygraphShardingOptimizer(ParallelOptimizer):
    """Keeps each parameter's state on one rank of the sharding group."""

    def __init__(self, optimizer: Any, hcg: HybridCommunicateGroup) -> None:
        check_optimizer(optimizer)
        super().__init__(
            optimizer, hcg, Shards(team_of(hcg.get_sharding_parallel_group()), optimizer._parameters()), None
        )

    def reduce_gradients(self, parameter_list: Any, hcg: Any) -> None:
        """The step does this."""


class HybridParallelOptimizer(ParallelOptimizer):
    """An optimizer for all the axes of a layout."""

    def __init__(self, optimizer: Any, hcg: HybridCommunicateGroup, strategy: Any) -> None:
        if hcg.get_sharding_parallel_world_size() > 1 and not isinstance(optimizer, ParallelOptimizer):
            optimizer = DygraphShardingOptimizer(optimizer, hcg)
        is_wrapped = isinstance(optimizer, ParallelOptimizer)
        plain, shards = (optimizer._optim, optimizer._shards) if is_wrapped else (optimizer, None)
        super().__init__(plain, hcg, shards, hcg.get_data_parallel_group())
        self._inner_opt, self._strategy = optimizer, strategy
        self._sharding_enable, self._dp_enable = shards is not None, hcg.get_data_parallel_world_size() > 1


class GroupShardedOptimizerStage2(ParallelOptimizer):
    """The optimizer of `group_sharded_parallel`. It shares `params` and those of `optim` out among the `group`."""

    def __init__(
        self,
        params: Sequence[Tensor],
        optim: Any,
        group: Group | None = None,
        offload: bool = False,
        device: str = "gpu",
        pretrain_sync_models: bool = True,
        dp_group: Group | None = None,
        **kw: Any,
    ) -> None:
        refuse_given("sharding", offload=offload)
        check_optimizer(optim)
        parameters = list(dict.fromkeys([*params, *optim._parameters()]))
        if any(getattr(x, "no_sync", False) for x in parameters):
            raise NotImplementedError("parameters marked no_sync differ between the ranks, and can't be sharded")
        if pretrain_sync_models:
            for team in [team_of(group), *([team_of(dp_group)] if dp_group else [])]:
                copy_from_first(team, {x.name: x for x in parameters})
        shards = Shards(team_of(group), parameters, kw.get("buffer_max_size", BUCKET_ELEMENTS))
        super().__init__(optim, get_hybrid_communicate_group(), shards, dp_group)

    _broadcast_overlap = False  # trainers ask

    def _set_broadcast_overlap(self, *settings: Any, **more: Any) -> None:
        """This tuning has no effect."""
