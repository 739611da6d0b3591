"""A model as a list of layers, of which each rank builds only those of its own stage."""

from __future__ import annotations

import bisect
import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

from oarlock.collectives.team import Team
from oarlock.collectives.tensors import copy_from_first
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from paddle._arguments import refuse_given
from paddle.distributed.communication.membership import team_of
from paddle.distributed.fleet.utils import recompute
from paddle.distributed.topology import CommunicateTopology, get_hybrid_communicate_group
from paddle.nn.layer.container import LayerDict
from paddle.nn.layer.layers import Layer


class LayerDesc:
    """A layer's class and arguments. Only the ranks of its stage build it."""

    def __init__(self, layer_func_or_spec: type[Layer], *inputs: Any, **kwargs: Any) -> None:
        if not (isinstance(layer_func_or_spec, type) and issubclass(layer_func_or_spec, Layer)):
            raise TypeError(f"LayerDesc takes a subclass of Layer, not {layer_func_or_spec!r}")
        self.layer_func, self.inputs, self.kwargs = layer_func_or_spec, inputs, kwargs

    def build_layer(self) -> Layer:
        return self.layer_func(*self.inputs, **self.kwargs)


class SharedLayerDesc(LayerDesc):
    """A layer that stands in several places under one `key`, as a tied embedding does.

    Stages keep their copies of the parameters named in `shared_weight_attr` alike. `forward_func(layer, x)`, if given,
    is called in the layer's place.
    """

    def __init__(
        self,
        key: str,
        layer_func: type[Layer],
        forward_func: Callable[..., Any] | None = None,
        shared_weight_attr: str | Sequence[str] = "weight",
        *inputs: Any,
        **kwargs: Any,
    ) -> None:
        super().__init__(layer_func, *inputs, **kwargs)
        self.layer_name, self.forward_func = key, forward_func
        self.shared_weight_attr = [shared_weight_attr] if isinstance(shared_weight_attr, str) else shared_weight_attr


def _class_name(entry: Any) -> str:
    return (
        entry.layer_func.__name__ if isinstance(entry, LayerDesc) else getattr(entry, "__name__", type(entry).__name__)
    )


def _segments(entries: Sequence[Any], stages: int, method: str | Sequence[int]) -> list[int]:
    """The index of each stage's first layer, and then the number of layers."""
    count = len(entries)
    if count < stages:
        raise ValueError(f"{count} layers can't be cut into {stages} stages")
    if method == "uniform":  # the last stages get one more
        each, extra = divmod(count, stages)
        return [each * stage + max(0, stage - stages + extra) for stage in range(stages + 1)]
    if isinstance(method, str) and method.startswith("layer:"):
        ends = [at + 1 for at, x in enumerate(entries) if re.search(method[6:], _class_name(x), re.IGNORECASE)]
        if not ends or len(ends) % stages:
            raise ValueError(f"the {len(ends)} layers that match {method!r} can't be shared out among {stages} stages")
        each = len(ends) // stages
        return [0, *ends[each - 1 : -1 : each], count]
    bounds = [] if isinstance(method, str) else [*method, count] if len(method) == stages else list(method)
    if len(bounds) != stages + 1 or (bounds[0], bounds[-1]) != (0, count) or bounds != sorted(set(bounds)):
        raise ValueError(f"seg_method must be 'uniform', 'layer:NAME' or the {stages} stages' starts, not {method!r}")
    return bounds


def _in_turn(functions: Sequence[Callable[..., Any]], x: Any) -> Any:
    for function in functions:
        x = (function if state.conversion is None else state.conversion.callee(function))(x)
    return x


class PipelineLayer(Layer):
    """This rank's stage of a sequence. Each layer takes the result of the one before as its only argument.

    Args:
        layers: `LayerDesc`s, layers or functions. A layer's key in the state is its index, whatever the stages are.
        num_stages: It must be the layout's `pp_degree`, as must the number of stages in `topology`.
        loss_fn: A function of the last layer's result and the labels, or a list of those.
        seg_method: "uniform", "layer:NAME" to share out the layers whose class matches, or each stage's first index.
        recompute_interval: Runs of this many layers are computed again for the backward pass.

    `recompute_ctx` and `use_cudagraph` have no effect.
    """

    def __init__(
        self,
        layers: Sequence[Any],
        num_stages: int | None = None,
        topology: CommunicateTopology | None = None,
        loss_fn: Any = None,
        seg_method: str | Sequence[int] = "uniform",
        recompute_interval: int = 0,
        recompute_ctx: Any = None,
        num_virtual_pipeline_stages: int | None = None,
        use_cudagraph: bool = False,
        use_dualpipev: bool = False,
    ) -> None:
        super().__init__()
        is_interleaved = (num_virtual_pipeline_stages or 1) != 1
        refuse_given("PipelineLayer", num_virtual_pipeline_stages=is_interleaved, use_dualpipev=use_dualpipev)
        hcg = get_hybrid_communicate_group()
        team = team_of(hcg.get_pipe_parallel_group())
        for asked in (num_stages, topology and topology.get_dim("pipe")):
            if asked not in (None, team.size):
                raise ValueError(f"PipelineLayer is to have {asked} stages, and fleet's pp_degree is {team.size}")
        if strangers := [x for x in layers if not (callable(x) or isinstance(x, LayerDesc))]:
            raise TypeError(f"a pipeline is made of LayerDescs, layers and functions, not of {strangers[0]!r}")
        self._layers_desc, self._topo, self._recompute_interval = list(layers), hcg.topology(), recompute_interval
        self._stage_id, self._num_stages, self._num_virtual_pipeline_stages = team.rank, team.size, 1
        self._loss_fn = loss_fn if isinstance(loss_fn, list) else [loss_fn]
        self.segment_parts = _segments(self._layers_desc, team.size, seg_method)
        self.shared_layers = LayerDict()
        self.run_function = [self._built(at) for at in range(*self.segment_parts[team.rank : team.rank + 2])]
        self._tied = self._tie(team)

    def _built(self, index: int) -> Callable[..., Any]:
        entry = self._layers_desc[index]
        if isinstance(entry, SharedLayerDesc):
            if entry.layer_name not in self.shared_layers:
                self.shared_layers[entry.layer_name] = entry.build_layer()
            layer = self.shared_layers[entry.layer_name]
            return layer if entry.forward_func is None else functools.partial(entry.forward_func, layer)
        layer = entry.build_layer() if isinstance(entry, LayerDesc) else entry
        if isinstance(layer, Layer):
            self.add_sublayer(str(index), layer)
        return layer

    def _tie(self, team: Team) -> list[tuple[Team, list[Tensor]]]:
        """The parameters that other stages have too, each list with the team of those stages."""
        places: dict[str, list[int]] = {}
        for index, entry in enumerate(self._layers_desc):
            if isinstance(entry, SharedLayerDesc):
                places.setdefault(entry.layer_name, []).append(index)
        tied = []
        for key, indices in places.items():
            stages = sorted(set(map(self.get_stage_from_index, indices)))
            if len(stages) > 1 and (holders := team.split(stages)) is not None:
                names = self._layers_desc[indices[0]].shared_weight_attr
                weights = {name: getattr(self.shared_layers[key], name) for name in names}
                copy_from_first(holders, weights)
                for weight in weights.values():
                    weight.is_firstly_shared = holders.rank == 0
                tied.append((holders, list(weights.values())))
        return tied

    def get_stage_from_index(self, layer_idx: int) -> int:
        """The stage that has a layer."""
        if layer_idx not in range(len(self._layers_desc)):
            raise IndexError(f"there is no layer {layer_idx} among {len(self._layers_desc)}")
        return bisect.bisect(self.segment_parts, layer_idx) - 1

    def get_num_virtual_stages(self) -> int:
        return 1

    def forward(self, input: Any) -> Any:
        if self._recompute_interval <= 0:
            return _in_turn(self.run_function, input)
        for start in range(0, len(self.run_function), self._recompute_interval):
            run = functools.partial(_in_turn, self.run_function[start : start + self._recompute_interval])
            input = recompute(run, input)
        return input
