"""Averages gradients over the ranks while the backward pass goes on."""

from __future__ import annotations

import copy
import math
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from oarlock.collectives import shards, tensors
from oarlock.collectives.rows import average_table
from oarlock.collectives.team import Task, Team
from oarlock.core import aliases, dtypes, tape
from oarlock.core.tape import Grads
from oarlock.core.tensor import Tensor
from oarlock.ops.rows import keeps_rows


class _Bucket:
    """Gradients that travel together. After them comes a number for each: on how many ranks it exists.

    Two ranks swap their buckets and add as they hand back. That moves as many bytes as a reduction, in one step.
    """

    def __init__(self, team: Team, parameters: list[Tensor]) -> None:
        self.team, self.parameters, self.missing = team, parameters, 0
        shapes = [*(parameter.dims for parameter in parameters), (len(parameters),)]
        size, dtype = sum(map(math.prod, shapes)), dtypes.widened(parameters[0].dtype).numpy
        self.flats = [np.empty(size, dtype) for _ in range(2 if team.size == 2 else 1)]  # this rank's, and the other's
        *self.parts, self.holders = zip(*[tensors.cut(flat, shapes) for flat in self.flats])

    def _exchange(self) -> None:
        if len(self.flats) == 1:
            self.team.reduce(self.flats[0], "sum")
        else:
            other = 1 - self.team.rank
            self.team.deliver({other: self.flats[0]}, {other: self.flats[1]})

    @np.errstate(all="ignore")
    def start(self, number: int, in_background: bool) -> Task:
        gradients = [parameter.accumulated for parameter in self.parameters]
        self.holders[0][...] = [gradient is not None for gradient in gradients]
        for gradient, (part, *_) in zip(gradients, self.parts):
            given = 0 if gradient is None else tensors.on_host(gradient)
            np.multiply(given, 1 / self.team.size, out=part, dtype=part.dtype)
        label = f"average bucket {number} of the gradients, {tensors.kind_of(self.flats[0])}"
        if in_background:
            return self.team.start(label, self._exchange)
        self.team.perform(label, self._exchange)
        return Task()

    @np.errstate(all="ignore")
    def hand_back(self) -> None:
        total: Any = np.positive if len(self.flats) == 1 else np.add
        for parameter, parts, holders in zip(self.parameters, self.parts, total(*self.holders)):
            gradient = parameter.accumulated
            if gradient is not None and isinstance(gradient.buffer, np.ndarray) and not gradient.tracked:
                total(*parts, out=aliases.begin_write(gradient), casting="unsafe")
            elif holders:
                parameter.accumulated = tensors.like(np.asarray(total(*parts), parameter.dtype.numpy), parameter)


class _GpuBucket:
    """Gradients that NCCL averages where they are."""

    def __init__(self, team: Team, parameters: list[Tensor]) -> None:
        self.team, self.parameters, self.missing = team, parameters, 0
        self.averages: shards.Gradients = {}

    def start(self, number: int, in_background: bool) -> Task:
        gradients = {x: x.accumulated for x in self.parameters if x.accumulated is not None}
        self.averages = shards.combined(self.team, self.parameters, gradients, "avg")
        return Task()

    def hand_back(self) -> None:
        while self.averages:
            parameter, average = self.averages.popitem()
            parameter.accumulated = average


class _Reporter(tape.Leaf):
    """A parameter's leaf. It leads on to the averager's last node, so a pass knows when it has been through all."""

    def __init__(self, parameter: Tensor, averager: Averager, last: tape.Node) -> None:
        super().__init__(parameter)
        self.hooks = parameter.edge[0].hooks if parameter.edge is not None else None
        self.edges, self._key, self._averager = ((last, 0),), id(parameter), weakref.ref(averager)

    def backward(self, grads: Grads, needs: tuple[bool, ...]) -> Grads:
        averager = self._averager()
        return (None if averager is None else averager.note(self._key),)


class Averager:
    """After each backward pass that reaches one of the parameters, all their gradients are the ranks' averages.

    A parameter that a rank did not use counts as zeros there, and one that no rank used keeps having no gradient.
    """

    def __init__(
        self, team: Team, parameters: Sequence[Tensor], bucket_bytes: int, last_bytes: int, overlaps: bool = True
    ) -> None:
        """Without `overlaps` nothing is sent until a pass ends, so the ranks' passes may differ in any way."""
        self.team, self.parameters, self.overlaps = team, list(parameters), overlaps
        self.bucket_bytes, self.last_bytes = bucket_bytes, last_bytes
        self.is_paused = False
        self._token = Tensor.wrap(np.zeros((), np.float32))
        self._planned_for: Any = None
        self._buckets: list[_Bucket | _GpuBucket] = []
        self._bucket_of: dict[int, _Bucket | _GpuBucket] = {}
        self._tables: list[Tensor] = []  # whose gradients travel as rows
        self._arrived: set[int] = set()
        self._tasks: list[Task] = []
        last, own = tape.Leaf(self._token), weakref.ref(self)
        last.sequence, last.listeners = float("-inf"), [lambda: own()._finish()]  # type: ignore[union-attr]
        for parameter in self.parameters:
            parameter.edge = (_Reporter(parameter, self, last), 0)

    def __deepcopy__(self, memo: dict[int, Any]) -> Averager:
        parameters = copy.deepcopy(self.parameters, memo)
        return Averager(self.team, parameters, self.bucket_bytes, self.last_bytes, self.overlaps)

    def _plan(self) -> None:
        """Gradients come roughly last layer first. The final bucket overlaps nothing, so it is kept small."""
        groups: list[list[Tensor]] = []
        filling: dict[Any, tuple[list[Tensor], int]] = {}
        for parameter in self.parameters:
            if parameter.tracked and not keeps_rows(parameter):
                group, room = filling.get(parameter.dtype, ([], 0))
                if room <= 0:
                    group, room = [], self.bucket_bytes if groups else self.last_bytes
                    groups.append(group)
                group.append(parameter)
                filling[parameter.dtype] = group, room - parameter.spec.size * parameter.dtype.itemsize
        self._tables = [parameter for parameter in self.parameters if parameter.tracked and keeps_rows(parameter)]
        kind = _GpuBucket if all(map(tensors.is_on_gpu, self.parameters)) else _Bucket
        self._buckets = [kind(self.team, group) for group in reversed(groups)]
        self._bucket_of = {id(parameter): bucket for bucket in self._buckets for parameter in bucket.parameters}

    def _begin(self) -> None:
        self._wait()
        wanted = [(parameter.spec, parameter.tracked) for parameter in self.parameters]
        if wanted != self._planned_for:
            self._planned_for = wanted
            self._plan()
        for bucket in self._buckets:
            bucket.missing = len(bucket.parameters)

    def note(self, key: int) -> Tensor | None:
        """Hears that a gradient is complete. Gives a stand-in for one, which takes the pass to the last node."""
        if self.is_paused:
            return None
        if not self._arrived or key in self._arrived:  # the second, after a pass that raised
            self._begin()
        self._arrived.add(key)
        if key in self._bucket_of:
            self._bucket_of[key].missing -= 1
        if self.overlaps:
            self._start_buckets(in_background=True)
        return self._token

    def _start_buckets(self, in_background: bool) -> None:
        """The final bucket has nothing left to overlap, so it is spared the hand-over to another thread."""
        for number in range(len(self._tasks), len(self._buckets) - in_background):
            if in_background and self._buckets[number].missing:
                return
            self._tasks.append(self._buckets[number].start(number, in_background))

    def _wait(self) -> None:
        tasks, self._tasks, self._arrived = self._tasks, [], set()
        for task in tasks:
            task.wait()

    def _finish(self) -> None:
        if self._arrived:  # or else a pass inside this one has seen to them
            self._start_buckets(in_background=False)
            self._wait()
            for bucket in self._buckets:
                bucket.hand_back()
            for table in self._tables:
                average_table(self.team, table)
