"""Training a `PipelineLayer`: micro-batches pass through the stages, one forward and one backward in turn."""

from __future__ import annotations

import collections
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

import paddle
from oarlock import ops
from oarlock.capture import trees
from oarlock.collectives.shards import combined
from oarlock.collectives.team import Task
from oarlock.collectives.tensors import on_host
from oarlock.core.state import grad_mode, outside_lazy_trace
from oarlock.core.tensor import Tensor
from oarlock.ops.transfer import settle_on
from oarlock.runtime import autograd
from paddle.distributed.communication.membership import team_of
from paddle.distributed.fleet.optimizers import HybridParallelOptimizer
from paddle.distributed.fleet.pipeline_layers import PipelineLayer
from paddle.distributed.fleet.wrappers import ShardingParallel
from paddle.distributed.topology import HybridCommunicateGroup

_RESULTS, _GRADIENTS = 32766, 32767  # the channels between neighbouring stages


class _Packed:
    """A tensor on its way to another stage."""

    def __init__(self, tensor: Tensor) -> None:
        self.array, self.is_tracked = on_host(tensor), tensor.tracked

    def unpacked(self) -> Tensor:
        tensor = settle_on(Tensor.wrap(np.require(self.array, requirements="W")), None)
        tensor.tracked = self.is_tracked
        return tensor


def _packed(thing: Any) -> Any:
    return trees.mapped(lambda leaf: _Packed(leaf) if isinstance(leaf, Tensor) else leaf, thing)


def _unpacked(thing: Any) -> Any:
    return trees.mapped(lambda leaf: leaf.unpacked() if isinstance(leaf, _Packed) else leaf, thing)


def _tracked(thing: Any) -> list[Tensor]:
    return [leaf for leaf in trees.leaves(thing) if isinstance(leaf, Tensor) and leaf.tracked]


class _InFlight(NamedTuple):
    """A micro-batch between its forward and its backward pass."""

    received: list[Tensor]
    results: list[Tensor]


class PipelineParallel(ShardingParallel):
    """Runs a pipeline with the other stages. No more micro-batches are under way than there are stages."""

    _dp_comm_overlap = _sharding_comm_overlap = False  # trainers ask

    def __init__(self, layers: PipelineLayer, hcg: HybridCommunicateGroup, strategy: Any) -> None:
        if not isinstance(layers, PipelineLayer):
            raise TypeError(f"a pipeline runs a PipelineLayer, not a {type(layers).__name__}")
        super().__init__(layers, hcg, strategy)
        self._team = team_of(hcg.get_pipe_parallel_group())
        self.stage_id, self.num_stages = self._team.rank, self._team.size
        self.micro_batch_size = strategy.pipeline_configs["micro_batch_size"]
        self.accumulate_steps = strategy.pipeline_configs["accumulate_steps"]
        self._delay_scale_loss = strategy.hybrid_configs["pp_configs"].get("delay_scale_loss", False)
        self._sending: list[Task] = []

    def is_pipeline_first_stage(self, ignore_virtual: bool = False) -> bool:
        return self.stage_id == 0

    def is_pipeline_last_stage(self, ignore_virtual: bool = False) -> bool:
        return self.stage_id == self.num_stages - 1

    def _cut(self, thing: Any) -> list[Any]:
        """The micro-batches of a tensor, or of a tuple or a dict of those. A list is taken as cut already."""
        count = self.accumulate_steps
        if isinstance(thing, list):
            if len(thing) != count:
                raise ValueError(f"a list must hold the {count} micro-batches of accumulate_steps, not {len(thing)}")
            return thing
        if (parts := trees.children(thing)) is not None:
            cut = {key: self._cut(part) for key, part in parts.items()}
            return [trees.rebuilt(thing, {key: each[at] for key, each in cut.items()}) for at in range(count)]
        if not isinstance(thing, Tensor):
            return [thing] * count
        rows = thing.shape[0] if thing.ndim else 0
        size = self.micro_batch_size or rows // count
        if not rows or size * count != rows:
            raise ValueError(f"a batch of {rows} is not accumulate_steps={count} times micro_batch_size={size}")
        return [ops.narrow(thing, 0, at * size, size) for at in range(count)]

    def _micro_batches(self, data: Any, needs_loss: bool) -> tuple[list[Any], list[Any]]:
        """The inputs and the labels, as far as this stage needs them. If any stage's are wrong, all raise."""
        inputs, labels, problem = [], [], None
        try:
            if not isinstance(self.accumulate_steps, int) or self.accumulate_steps < 1:
                raise ValueError(f"accumulate_steps must be a positive integer, not {self.accumulate_steps!r}")
            if isinstance(data, Iterator):
                data = [list(each) for each in zip(*itertools.islice(data, self.accumulate_steps))]
            is_first, takes_loss = self.is_pipeline_first_stage(), self.is_pipeline_last_stage() and needs_loss
            if (is_first or takes_loss) and not (isinstance(data, list | tuple) and len(data) == 2):
                raise ValueError("a pipeline's data must be [inputs, labels]")
            if takes_loss and None in self._layers._loss_fn:
                raise ValueError("the PipelineLayer has no loss_fn")
            inputs, labels = self._cut(data[0] if is_first else None), self._cut(data[1] if takes_loss else None)
        except ValueError as error:
            problem = f"stage {self.stage_id}: {error}"
        label = f"run {self.accumulate_steps} micro-batches"
        if problems := list(filter(None, self._team.gather_objects(label, problem))):
            raise ValueError(problems[0])
        return inputs, labels

    def _send(self, thing: Any, step: int, channel: int) -> None:
        self._sending = [task for task in self._sending if not task.is_completed()]
        self._sending.append(self._team.send_object(_packed(thing), self.stage_id + step, channel, wait=False))

    def _forward_step(self, given: Any) -> tuple[list[Tensor], Any]:
        """The tensors whose gradients the stage before awaits, and this stage's result."""
        if not self.is_pipeline_first_stage():
            given = _unpacked(self._team.receive_object(self.stage_id - 1, _RESULTS))
        received = [] if self.is_pipeline_first_stage() else _tracked(given)
        result = self(trees.mapped(_as_inner, given) if received else given)
        if not self.is_pipeline_last_stage():
            self._send(result, 1, _RESULTS)
        return received, result

    def _backward_step(self, batch: _InFlight) -> None:
        if self.is_pipeline_last_stage():
            autograd.backward(batch.results, [None] * len(batch.results))
        else:
            seeds = _unpacked(self._team.receive_object(self.stage_id + 1, _GRADIENTS))
            pairs = [(result, seed) for result, seed in zip(batch.results, seeds, strict=True) if seed is not None]
            autograd.backward([result for result, _ in pairs], [seed for _, seed in pairs])
        if not self.is_pipeline_first_stage():
            self._send([x.accumulated for x in batch.received], -1, _GRADIENTS)

    def _from_last(self, losses: list[Tensor], each: bool) -> Tensor:
        """Ends a run, and gives every stage the mean loss, or that of `each` micro-batch."""
        while self._sending:
            self._sending.pop().wait()
        own = None
        if self.is_pipeline_last_stage():
            stacked = paddle.stack(losses).astype("float32")
            own = _packed(stacked if each else stacked.mean(0))
        return _unpacked(self._team.broadcast_object("share the loss", own, self.num_stages - 1))  # type: ignore[no-any-return]

    def _run_schedule(self, inputs: list[Any], labels: list[Any], scaler: Any, loss_fn_idx: int) -> list[Tensor]:
        ahead, losses = self.num_stages - 1 - self.stage_id, []
        in_flight: collections.deque[_InFlight] = collections.deque()
        for given, label in zip(inputs, labels):
            received, result = self._forward_step(given)
            if self.is_pipeline_last_stage():
                result = self._layers._loss_fn[loss_fn_idx](result, label)
                losses.append(ops.detach(result))
                result = result if self._delay_scale_loss else result / len(inputs)
                result = result if scaler is None else scaler.scale(result)
            in_flight.append(_InFlight(received, _tracked(result)))
            if len(in_flight) > ahead:
                self._backward_step(in_flight.popleft())
        while in_flight:
            self._backward_step(in_flight.popleft())
        return losses

    def forward_backward_pipeline(
        self, data: Any, scaler: Any = None, *, loss_fn_idx: int = 0, return_micro_batch_loss: bool = False
    ) -> Tensor:
        """Adds the gradients of the mean loss over the micro-batches, and gives that loss."""
        with outside_lazy_trace("a pipeline ran"):
            inputs, labels = self._micro_batches(data, needs_loss=True)
            earlier = {x: x.accumulated for _, weights in self._layers._tied for x in weights}
            for weight in earlier:
                weight.accumulated = None
            losses = self._run_schedule(inputs, labels, scaler, loss_fn_idx)
            for team, weights in self._layers._tied:
                own = {x: x.accumulated for x in weights if x.accumulated is not None}
                totals = combined(team, [x for x in weights if x.tracked], own, "sum")
                for weight in weights:
                    parts = [part for part in (earlier[weight], totals.get(weight)) if part is not None]
                    weight.accumulated = sum(parts[1:], parts[0]) if parts else None
            return self._from_last(losses, return_micro_batch_loss)

    def _prepare_training(self, data: Any, optimizer: Any, lr_scheduler: Any) -> Any:
        if not isinstance(optimizer, HybridParallelOptimizer) and self._hcg.nranks > 1:
            raise TypeError("a pipeline needs the optimizer that fleet.distributed_optimizer returns")
        self.train()
        return data

    def train_batch(
        self,
        data: Any,
        optimizer: Any,
        lr_scheduler: Any = None,
        scaler: Any = None,
        loss_fn_idx: int = 0,
        return_micro_batch_loss: bool = False,
    ) -> Tensor:
        """One step of training on `[inputs, labels]`, or on an iterator of such micro-batches. Gives the loss."""
        data = self._prepare_training(data, optimizer, lr_scheduler)
        loss = self.forward_backward_pipeline(
            data, scaler, loss_fn_idx=loss_fn_idx, return_micro_batch_loss=return_micro_batch_loss
        )
        for parameter in self.parameters() if self._delay_scale_loss else ():
            if parameter.accumulated is not None:
                parameter.accumulated = parameter.accumulated / self.accumulate_steps
        if scaler is None:
            optimizer.step()
        else:
            scaler.step(optimizer)
            scaler.update()
        optimizer.clear_grad()
        if lr_scheduler is not None:
            lr_scheduler.step()
        return loss

    def eval_batch(self, data: Any, compute_loss: bool = False, loss_fn_idx: int = 0) -> Any:
        """In evaluation mode: the mean loss, or else the list of this stage's results for the micro-batches."""
        self.eval()
        with outside_lazy_trace("a pipeline ran"), grad_mode(False):
            inputs, labels = self._micro_batches(data, compute_loss)
            results = []
            for given, label in zip(inputs, labels):
                result = self._forward_step(given)[1]
                if not compute_loss:
                    results.append(result)
                elif self.is_pipeline_last_stage():
                    results.append(self._layers._loss_fn[loss_fn_idx](result, label))
            if compute_loss:
                return self._from_last(results, each=False)
            while self._sending:
                self._sending.pop().wait()
            return results


def _as_inner(leaf: Any) -> Any:
    """A received tensor is a leaf, to which a layer could not write as it would in one process."""
    return ops.copy(leaf) if isinstance(leaf, Tensor) and leaf.tracked else leaf
