"""Sequence parallelism. Between split layers each rank of the model-parallel group has a run of the first axis."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.collectives import primitives
from oarlock.collectives.team import Team
from oarlock.core.dims import all_known
from oarlock.core.tensor import Tensor
from paddle.distributed.collective import Group
from paddle.distributed.communication.membership import team_of
from paddle.distributed.fleet.mp_layers import ColumnParallelLinear, RowParallelLinear
from paddle.distributed.topology import model_parallel_group
from paddle.nn.layer.layers import Layer


def _team() -> Team:
    return team_of(model_parallel_group(None))


def _runs(x: Tensor, team: Team) -> Tensor:
    """The sequence with a new first axis, which has a run of it for each rank."""
    length, *rest = x.dims
    if all_known(length) and length % team.size:
        raise ValueError(f"a sequence of {length} can't be split among {team.size} ranks")
    return ops.reshape(x, (team.size, length // team.size, *rest))


def _gathered(x: Tensor, team: Team, alike: bool) -> Tensor:
    if team.size == 1:
        return x
    return ops.reshape(primitives.all_gather(x, team=team, alike=alike), (team.size * x.dims[0], *x.dims[1:]))


def _summed_run(x: Tensor, team: Team) -> Tensor:
    return x if team.size == 1 else primitives.reduce_scatter(_runs(x, team), team=team, how="sum")


def scatter(input: Tensor) -> Tensor:
    """This rank's run of a sequence that is alike on all."""
    team = _team()
    return input if team.size == 1 else primitives.own_row(_runs(input, team), team=team)


def all_gather(input: Tensor) -> Tensor:
    """The whole sequence, for ranks that each go on with their own part of a layer."""
    return _gathered(input, _team(), alike=False)


def reduce_scatter(input: Tensor) -> Tensor:
    """This rank's run of the sum of the ranks' sequences."""
    return _summed_run(input, _team())


class ScatterOp:
    """`scatter`, in the form of a `PyLayer`."""

    apply = staticmethod(scatter)


class AllGatherOp:
    """`all_gather`, in the form of a `PyLayer`."""

    apply = staticmethod(all_gather)


class ReduceScatterOp:
    """`reduce_scatter`, in the form of a `PyLayer`."""

    apply = staticmethod(reduce_scatter)


class GatherOp:
    """The inverse of `ScatterOp`."""

    @staticmethod
    def apply(input: Tensor) -> Tensor:
        """The whole sequence, for ranks that go on alike."""
        return _gathered(input, _team(), alike=True)


def mark_as_sequence_parallel_parameter(parameter: Tensor) -> None:
    """Notes that each rank applies the parameter to its own run, and so gets only a part of its gradient."""
    parameter.sequence_parallel = True


def is_sequence_parallel_parameter(parameter: Tensor) -> bool:
    """Whether the parameter has been marked."""
    return getattr(parameter, "sequence_parallel", False)


def register_sequence_parallel_allreduce_hooks(
    model: Layer, accumulation_steps: int, fuse_sequence_parallel_allreduce: bool
) -> None:
    """From here on, each backward pass sums the gradients of the marked parameters over the ranks.

    The last two arguments have no effect, and neither has a second call.
    """
    team = _team()
    for parameter in model.parameters() if team.size > 1 else ():
        if is_sequence_parallel_parameter(parameter) and parameter.tracked and "_summing" not in vars(parameter):
            parameter.register_hook(lambda grad: primitives.all_reduce(grad, team=team, how="sum", alike=True))
            parameter._summing = True


class ColumnSequenceParallelLinear(ColumnParallelLinear):
    """Takes this rank's run of the sequence, and gives its run of the outputs for the whole sequence."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        weight_attr: Any = None,
        has_bias: bool | None = None,
        gather_output: bool = True,
        fuse_matmul_bias: bool = False,
        mp_group: Group | None = None,
        name: str | None = None,
    ) -> None:
        if gather_output:
            raise AssertionError("ColumnSequenceParallelLinear needs gather_output=False")
        super().__init__(in_features, out_features, weight_attr, has_bias, False, fuse_matmul_bias, mp_group, name)

    def forward(self, x: Tensor) -> Tensor:
        return self.linear(_gathered(x, team_of(self.model_parallel_group), alike=False), self.weight, self.bias)


class RowSequenceParallelLinear(RowParallelLinear):
    """Takes this rank's run of the inputs for the whole sequence, and gives its run of the sequence."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        weight_attr: Any = None,
        has_bias: bool = True,
        input_is_parallel: bool = False,
        fuse_matmul_bias: bool = False,
        mp_group: Group | None = None,
        name: str | None = None,
    ) -> None:
        if not input_is_parallel:
            raise AssertionError("RowSequenceParallelLinear needs input_is_parallel=True")
        super().__init__(in_features, out_features, weight_attr, has_bias, True, fuse_matmul_bias, mp_group, name)
        if self.bias is not None and self.is_mp:
            mark_as_sequence_parallel_parameter(self.bias)

    def forward(self, x: Tensor) -> Tensor:
        out = _summed_run(self.linear(x, self.weight), team_of(self.model_parallel_group))
        return out if self.bias is None else out + ops.cast(self.bias, out.dtype)
