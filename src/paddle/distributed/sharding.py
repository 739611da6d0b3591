"""Data parallelism in which the ranks share out the optimizer's state, the gradients and the parameters."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from oarlock.collectives.remote import RemoteWeights
from oarlock.collectives.shards import Scatterer
from oarlock.collectives.team import Team
from oarlock.collectives.tensors import check_alike, copy_from_first
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from paddle._arguments import checked_choice
from paddle.distributed.collective import Group
from paddle.distributed.communication import broadcast
from paddle.distributed.communication.membership import team_of
from paddle.distributed.fleet.optimizers import GroupShardedOptimizerStage2, ParallelOptimizer
from paddle.distributed.parallel import Wrapper
from paddle.distributed.topology import ParallelMode, get_hybrid_communicate_group
from paddle.framework.io import save_together
from paddle.nn.layer.layers import Layer


class GroupShardedStage2(Wrapper):
    """A model of which every rank has all parameters. With `sync_buffers` each call starts from the first's buffers."""

    def __init__(self, layer: Layer, team: Team, sync_buffers: bool) -> None:
        super().__init__(layer, "group_sharded")
        self._team, self._sync_buffers = team, sync_buffers

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        if self._sync_buffers:
            for buffer in self._layers.buffers():
                broadcast(buffer, self._team.members[0], Group(-1, self._team.members, self._team))
        return self._layers(*inputs, **kwargs)

    def _set_reduce_overlap(self, reduce_overlap: bool) -> None:
        """This tuning has no effect."""


class _Reading:
    """Hooks that let operators read sharded parameters during the outermost call of a layer that has any."""

    def __init__(self, weights: RemoteWeights) -> None:
        self.weights = weights
        self.outermost: list[Layer] = []

    def enter(self, layer: Layer, inputs: Any) -> None:
        weights = self.weights
        if weights.fetching not in state.filters and (state.grad_enabled or not weights.is_whole):
            weights.release()
            self.outermost[:] = [layer]
            state.reroute(state.recorder, (*state.filters, weights.fetching))

    def leave(self, layer: Layer, inputs: Any, outputs: Any) -> None:
        if self.outermost and self.outermost[0] is layer:
            self.outermost.clear()
            state.reroute(state.recorder, tuple([each for each in state.filters if each != self.weights.fetching]))


class GroupShardedStage3(GroupShardedStage2):
    """A model whose large parameters only their owners hold. All ranks must run the same layers in the same order."""

    def __init__(self, layer: Layer, team: Team, sync_buffers: bool, weights: RemoteWeights) -> None:
        super().__init__(layer, team, sync_buffers)
        self._weights, reading = weights, _Reading(weights)
        for each in layer.sublayers(include_self=True):
            if any(parameter in weights for parameter in each.parameters()):
                each.register_forward_pre_hook(reading.enter, prepend=True)
                each.register_forward_post_hook(reading.leave, always_call=True)

    def get_all_parameters(self, convert2cpu: bool = False) -> None:
        """Gives every rank all parameters, on its own device, until training goes on. All ranks call it."""
        self._weights.gather()

    def state_dict(self, *args: Any, **kwargs: Any) -> Any:
        """The whole state. All ranks call it."""
        was_whole = self._weights.is_whole
        self._weights.gather()
        found = self._layers.state_dict(*args, **kwargs)
        found.update({key: type(x)(x, x.tracked, name=x.name) for key, x in found.items() if x in self._weights})
        if not was_whole:
            self._weights.release()
        return found

    def set_state_dict(self, state_dict: Any, use_structured_name: bool = True) -> Any:
        """Copies a whole state in. Each rank keeps its part of it."""
        self._weights.gather(values=False)
        try:
            return self._layers.set_state_dict(state_dict, use_structured_name)
        finally:
            self._weights.release()

    set_dict = load_dict = set_state_dict


def _large_parameters(model: Layer, segment_size: int, excluded: Sequence[Any]) -> list[Tensor]:
    layers = [x for x in model.sublayers(include_self=True) if type(x).__name__ in excluded or id(x) in excluded]
    kept = {parameter for layer in layers for parameter in layer.parameters()}
    return [x for x in model.parameters() if x.spec.size > segment_size and x not in kept]


def group_sharded_parallel(
    model: Layer,
    optimizer: Any,
    level: str,
    scaler: Any = None,
    group: Group | None = None,
    offload: bool = False,
    sync_buffers: bool = False,
    buffer_max_size: int = 8388608,
    segment_size: int = 1048576,
    sync_comm: bool = False,
    dp_group: Group | None = None,
    exclude_layer: Sequence[Any] | None = None,
) -> tuple[Any, Any, Any]:
    """Shares a model's training state out among ranks with batches of their own. All start from the first's weights.

    Args:
        level: "os" shares out the optimizer's state, "os_g" the gradients too, and "p_g_os" also the parameters.
        group: By default all ranks, or in a hybrid layout its sharding group.
        buffer_max_size: How many elements of gradients travel together.
        segment_size: At "p_g_os", every rank keeps the parameters that have at most this many elements.
        dp_group: Further copies of the sharded model, with which the gradients are averaged.
        exclude_layer: Class names or ids of layers whose parameters every rank keeps too.

    Returns:
        The model, the optimizer and the scaler to use from here on. `sync_comm` has no effect.
    """
    if not isinstance(model, Layer):
        raise TypeError(f"group_sharded_parallel: model must be a Layer, not a {type(model).__name__}")
    checked_choice("group_sharded_parallel", "level", level, ("os", "os_g", "p_g_os"))
    hcg = get_hybrid_communicate_group()
    if group is None and hcg.get_parallel_mode() != ParallelMode.DATA_PARALLEL:
        group, dp_group = hcg.get_sharding_parallel_group(), dp_group or hcg.get_data_parallel_group()
    team, parameters = team_of(group), model.parameters()
    sharded = GroupShardedOptimizerStage2(
        parameters, optimizer, group, offload, "", False, dp_group, buffer_max_size=buffer_max_size
    )
    shards = sharded._shards
    assert shards is not None
    teams = [each for each in (team, sharded._copies) if each.size > 1]
    named = {**dict(model.named_parameters()), **model.state_dict()}
    known = set(named.values())
    named |= {x.name: x for x in shards.owners if x not in known}
    large = _large_parameters(model, segment_size, exclude_layer or ()) if level == "p_g_os" else []
    weights = RemoteWeights(shards, large)
    for each in teams:
        check_alike(each, named)
    for name, tensor in {x: (name, x) for name, x in named.items()}.values():
        # One at a time, so that no rank ever holds all of a model that was made under LazyGuard.
        if not tensor._is_initialized():
            tensor.initialize()
        for each in teams:
            copy_from_first(each, {name: tensor})
        weights.drop(tensor)
    if level != "os":
        Scatterer(shards)
    if level == "p_g_os":
        return GroupShardedStage3(model, team, sync_buffers, weights), sharded, scaler
    return GroupShardedStage2(model, team, sync_buffers), sharded, scaler


def GroupShardedScaler(scaler: Any) -> Any:
    """The GradScaler itself, which asks a sharded optimizer whether any rank had an overflow."""
    return scaler


def _whole_state(team: Team, optimizer: Any) -> dict[str, Any]:
    """On the first rank, all ranks' optimizer state, in the parameters' order and under that rank's names for them."""
    parameters, own = optimizer._parameters(), {}
    for at, parameter in enumerate(parameters):
        target = optimizer._members.get(parameter, (parameter,))[0]
        owner = optimizer._owner_names.get(target)
        pieces = [each[owner] for each in optimizer._accumulators.values() if owner in each]
        if pieces or target is not parameter:
            by_suffix = {piece.name.removeprefix(parameter.name): piece for piece in pieces}
            own[at] = by_suffix, None if target is parameter else target
    parts = team.swap_objects("gather the optimizer's state", [own, *[{}] * (team.size - 1)])
    whole = {key: value for key, value in optimizer.state_dict().items() if key == "LR_Scheduler"}
    for at, (by_suffix, master) in sorted([item for part in parts for item in part.items()]):
        whole |= {parameters[at].name + suffix: piece for suffix, piece in by_suffix.items()}
        if master is not None:
            whole.setdefault("master_weights", {})[parameters[at].name] = master
    return whole


def save_group_sharded_model(model: Any, output: str | os.PathLike[str], optimizer: Any = None) -> None:
    """Writes the whole state to model.pdmodel and model.pdopt in a folder, as one process would. All ranks call it.

    That must fit in one rank's memory; `save_state_dict` has no such limit.
    """
    if not isinstance(model, GroupShardedStage2) or not isinstance(optimizer, ParallelOptimizer | None):
        raise ValueError("save_group_sharded_model takes the model and the optimizer from group_sharded_parallel")
    team, files = model._team, {str(Path(output, "model.pdmodel")): model.state_dict()}
    if optimizer is not None:
        files[str(Path(output, "model.pdopt"))] = _whole_state(team, optimizer._optim)
    if team.rank == 0 and (optimizer is None or optimizer._copies.rank == 0):
        save_together(files)
    team.perform("wait for the save")
