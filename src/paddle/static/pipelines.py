"""The trainers that average gradients: over ranks, over the micro-batches of a pipeline, or both.

All are one mechanism. Micro-batches pass through the stages, the gradients are summed over all ranks, and then every
rank makes the whole update, so each always holds the whole model.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from oarlock.collectives.team import Task, Team
from oarlock.collectives.tensors import averaged, on_host
from oarlock.core.state import grad_mode, routed
from oarlock.core.tensor import Tensor
from oarlock.ir.graph import Value
from paddle.base.places import Place
from paddle.distributed.collective import world_team
from paddle.static.columns import in_batches, joined
from paddle.static.datasets import DatasetBase
from paddle.static.executor import current_value
from paddle.static.parallel_optimizers import MicroBatches, micro_batches_of, start_alike
from paddle.static.scope import Scope
from paddle.static.stages import Stages, devices_of
from paddle.static.trainers import Executor, TrainerDesc
from paddle.tensor.placing import move_in_place

_FIRST_CHANNEL = 2  # each segment has one, after that of `send_object_list`
MicroBatch = tuple[int, dict[str, np.ndarray]]  # the number of samples, and the feed


@functools.cache
def _team_of_stages(stages: int) -> Team:
    """The neighbouring ranks that share one copy of the pipeline."""
    world = world_team()
    if stages == 1 or world.size <= stages:
        return world if stages > 1 else Team([world.rank])
    if world.size % stages:
        raise ValueError(f"a pipeline of {stages} stages needs at most that many ranks or a multiple, not {world.size}")
    first = world.rank - world.rank % stages
    return world.split(range(first, first + stages))  # type: ignore[return-value]


class _Pipeline:
    """This rank's part in the steps of a program."""

    def __init__(self, stages: Stages, devices: Sequence[str], place: Place) -> None:
        """`place` holds the state and makes the update."""
        self.stages, self.devices, self.place = stages, devices, place
        self.team = team = _team_of_stages(len(devices) or 1)
        segments = stages.segments
        self.ranks = [segment.stage * team.size // (len(devices) or 1) for segment in segments]
        self.runners = {at: segment.runner() for at, segment in enumerate(segments) if self.ranks[at] == team.rank}
        self.update = stages.update.runner(stages.update_writes)
        self.makers = {value: at for at, segment in enumerate(segments) for value in segment.outputs}
        self.last_uses = {value: at for at in self.runners for value in (*segments[at].inputs, *segments[at].outputs)}
        self.messages: list[dict[int, list[Value]]] = [{} for _ in segments]  # what each sends to which rank
        for rank, value in dict.fromkeys((rank, x) for rank, each in zip(self.ranks, segments) for x in each.inputs):
            if value in self.makers and self.ranks[self.makers[value]] != rank:
                self.messages[self.makers[value]].setdefault(rank, []).append(value)
        self.last_uses = {
            **{value: at for at, sent in enumerate(self.messages) for value in sent.get(team.rank, ())},
            **self.last_uses,
        }

    def _moved(self, tensor: Tensor, at: int) -> Tensor:
        return tensor.to(self.devices[self.stages.segments[at].stage] if self.devices else self.place)

    def _pass_through(self, batches: Sequence[MicroBatch], scope: Scope) -> dict[Value, list[Tensor]]:
        """Runs this rank's segments. Gives each gradient's one weighted sum, and the other results by micro-batch."""
        stages, team = self.stages, self.team
        total, gradients, handed_on = sum(count for count, _ in batches), set(stages.gradients), set(stages.handed_on)
        known: list[dict[Value, Tensor]] = [{} for _ in batches]
        results: dict[Value, list[Tensor]] = {}
        state: dict[Value, Tensor] = {}  # as the micro-batches so far have left it
        sending: list[Task] = []
        for at, runner in self.runners.items():
            segment = stages.segments[at]
            for value in segment.inputs:
                if value in stages.sources and value not in stages.feeds:
                    latest = state[value] if value in state else current_value(stages.sources[value], {}, scope)
                    state[value] = self._moved(latest, at)
            for (count, feed), values in zip(batches, known):
                for value in segment.inputs:
                    if value in values:
                        continue
                    if value in self.makers:
                        maker = self.makers[value]
                        arrays = team.receive_object(self.ranks[maker], _FIRST_CHANNEL + maker)
                        values.update(zip(self.messages[maker][team.rank], map(Tensor.wrap, arrays)))
                    else:
                        values[value] = (
                            state[value] if value in state else current_value(stages.feeds[value], feed, scope)
                        )
                made = dict(zip(segment.outputs, runner([self._moved(values[x], at) for x in segment.inputs])))
                for rank, sent in self.messages[at].items():
                    arrays = [on_host(made[value]) for value in sent]
                    sending.append(team.send_object(arrays, rank, _FIRST_CHANNEL + at, wait=False))
                for value, tensor in made.items():
                    if value in gradients:
                        part = tensor if count == total else tensor * (count / total)
                        results[value] = [results[value][0] + part if value in results else part]
                    elif value in handed_on:
                        results.setdefault(value, []).append(tensor)
                state.update((before, made[after]) for before, after in stages.next_state.items() if after in made)
                values.update(made)
                for value in [value for value in values if self.last_uses[value] <= at]:
                    del values[value]
        for task in sending:
            task.wait()
        return results

    def _joined(self, value: Value, parts: Sequence[np.ndarray], counts: Sequence[int]) -> np.ndarray:
        """A whole batch's value: state as it is at the end, rows in order, other floats' mean and integers' sum."""
        if len(parts) == 1 or value in self.stages.next_state.values():
            return parts[-1]
        first = value.spec.dims[:1]
        if first and (not isinstance(first[0], int) or any(x.spec.dims[:1] == first for x in self.stages.feeds)):
            return np.concatenate(parts)
        if not value.spec.dtype.is_inexact:
            return np.asarray(np.sum(parts, 0), parts[0].dtype)
        return np.asarray(np.average(parts, 0, counts), parts[0].dtype)

    def step(self, batches: Sequence[MicroBatch], scope: Scope) -> list[np.ndarray]:
        """Trains on the micro-batches, and gives the fetches."""
        stages, world = self.stages, world_team()
        results, counts = self._pass_through(batches, scope), [count for count, _ in batches]
        for value in stages.feeds.keys() & stages.handed_on if self.team.rank == 0 else ():
            results[value] = [current_value(stages.feeds[value], feed, scope) for _, feed in batches]
        own = {
            at: self._joined(value, [on_host(part) for part in results[value]], counts)
            for at, value in enumerate(stages.handed_on)
            if value in results
        }
        shares = self.team.gather_objects("hand on a batch's results", own)
        values = {stages.handed_on[at]: Tensor.wrap(array) for share in shares for at, array in share.items()}
        gradients = [
            results[x][0] if x in results else Tensor.wrap(np.zeros(x.spec.dims, x.spec.dtype.numpy))
            for x in stages.gradients
        ]
        if world.size > 1:
            gradients = averaged(world, gradients, world.size // self.team.size)
        values.update(zip(stages.gradients, gradients))
        inputs = [
            values[x] if x in values else current_value(stages.sources[x], {}, scope) for x in stages.update.inputs
        ]
        for tensor in inputs:
            move_in_place(tensor, self.place)
        values.update(zip(stages.update.outputs, self.update(inputs)))
        return [values[value].numpy() for value in stages.fetched]


class DistMultiTrainer(TrainerDesc):
    """Each rank runs the whole program on its share of the samples, and each step uses their averaged gradients."""

    def _devices(self) -> list[str]:
        return []

    def _steps(self, dataset: DatasetBase, team: Team) -> Iterator[list[MicroBatch]]:
        """The first rank of a pipeline reads for all of its stages."""
        number, size = micro_batches_of(self.program) or MicroBatches()
        cannot_split = size == dataset.batch_size or any(x.shape[:1] != [-1] for x in dataset.use_var)
        if size is not None and not cannot_split and size * number != dataset.batch_size:
            raise ValueError(f"batches of {dataset.batch_size} are neither one micro-batch of {size} nor {number}")
        batches = in_batches(dataset.pooled_samples(team), dataset.batch_size * (number if cannot_split else 1))
        size = dataset.batch_size if cannot_split else None
        while True:
            batch = next(batches, joined([]))
            ends = (
                range(0, len(batch) + size, size) if size else [len(batch) * at // number for at in range(number + 1)]
            )
            parts = [batch[start:stop] for start, stop in itertools.pairwise(ends) if stop > start]
            feeds = [(len(part), {k: np.asarray(x) for k, x in dataset.feed_of(part).items()}) for part in parts]
            if not (feeds := team.broadcast_object("share out a batch", feeds, 0)):
                return
            yield feeds

    def run(self, executor: Executor, dataset: DatasetBase, scope: Scope) -> None:
        program, devices = self.program, self._devices()
        with routed(None), grad_mode(False):
            start_alike(program, scope)
            key = (
                "pipeline",
                program.builder.changes,
                executor.place,
                *devices,
                *[x.ssa or x.name for x in self.fetches],
            )
            pipeline = program.plans.get(key) or program.plans.put(
                key, _Pipeline(Stages(program, self.fetches, devices), devices, executor.place)
            )
            for batches, feeds in enumerate(self._steps(dataset, pipeline.team), 1):
                self.report(batches, pipeline.step(feeds, scope), scope)
            world_team().perform("finish, having no more batches")


class PipelineTrainer(DistMultiTrainer):
    """Cuts the program into a stage for each device that `device_guard` names. The ranks share out the stages."""

    def _devices(self) -> list[str]:
        return devices_of(self.program)


class HeterPipelineTrainer(PipelineTrainer):
    """A pipeline whose stages are on different kinds of device. Each stage moves its inputs to its own."""


class HeterXpuTrainer(HeterPipelineTrainer):
    """The same, under the name that Paddle has for it with an XPU."""
