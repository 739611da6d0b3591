"""A graph of known sizes, with the plans that a backend has made for it."""

from __future__ import annotations

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from oarlock import devices
from oarlock.backends.interface import Launcher
from oarlock.eager.tensor import Tensor, new_tensor
from oarlock.graph.builder import with_fresh_outputs
from oarlock.graph.ir import Graph
from oarlock.graph.pausing import collector_paused

_MAX_LAYOUTS = 16
_strides = attrgetter("strides")


class Executable:
    """There is one plan for each layout of the inputs. Each output is memory of its own."""

    def __init__(self, graph: Graph) -> None:
        self.graph = with_fresh_outputs(graph)
        self.specs = [value.spec for value in graph.outputs]
        self._optimized: dict[Any, Graph] = {}
        self._plans: dict[Any, Launcher] = {}

    def plan_for(self, arrays: Sequence[Any]) -> Launcher:
        backend = devices.backend_for(arrays)
        plan = self._plans.get(key := (backend, *map(_strides, arrays)))
        if plan is None:
            if len(self._plans) >= _MAX_LAYOUTS:
                self._plans.clear()
            with collector_paused():
                if backend not in self._optimized:
                    self._optimized[backend] = backend.optimize(self.graph)
                plan = self._plans[key] = backend.plan(self._optimized[backend], arrays)
        return plan

    def __call__(self, arrays: Sequence[Any]) -> list[Tensor]:
        return list(map(new_tensor, self.plan_for(arrays)(*arrays), self.specs))
