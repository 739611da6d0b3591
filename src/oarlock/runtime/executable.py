"""A graph with no regions, and the plans that backends have made for it."""

from __future__ import annotations

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from oarlock.core import devices
from oarlock.core.backend import Backend, Launcher
from oarlock.core.caches import BoundedCache
from oarlock.core.spec import Spec
from oarlock.core.symbolic.families import Sizes
from oarlock.core.tensor import Tensor, new_tensor
from oarlock.ir.builder import with_fresh_outputs
from oarlock.ir.graph import Graph
from oarlock.ir.planning import Planner
from oarlock.runtime.pausing import collector_paused

_MAX_LAYOUTS = 16
_strides = attrgetter("strides")


class Executable:
    """A graph with its planner for each backend.

    Its sizes may be symbolic integers. Each output is memory of its own.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = with_fresh_outputs(graph)
        self.planners: dict[Backend, Planner] = {}

    def planner(self, backend: Backend) -> Planner:
        return self.planners.get(backend) or self.planners.setdefault(backend, backend.planner(self.graph))


class SizedExecutable:
    """An executable with values for its symbols. There is one plan for each layout of the inputs."""

    def __init__(self, executable: Executable, sizes: Sizes) -> None:
        self.executable, self.sizes = executable, sizes
        self._plans: BoundedCache[Any, Launcher] = BoundedCache(_MAX_LAYOUTS)
        self._specs: list[Spec] = []

    def plan_for(self, arrays: Sequence[Any]) -> Launcher:
        backend = devices.backend_for(arrays)
        plan = self._plans.get(key := (backend, *map(_strides, arrays)))
        if plan is None:
            with collector_paused():
                plan = self._plans.put(key, self.executable.planner(backend).plan(self.sizes, arrays))
        return plan

    def tensors(self, results: Sequence[Any]) -> list[Tensor]:
        """What a plan has returned."""
        if not self._specs:
            outputs = self.executable.graph.outputs
            self._specs = [Spec(array.shape, value.spec.dtype) for array, value in zip(results, outputs)]
        return list(map(new_tensor, results, self._specs))

    def __call__(self, arrays: Sequence[Any]) -> list[Tensor]:
        return self.tensors(self.plan_for(arrays)(*arrays))
