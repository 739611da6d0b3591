"""Decides where an operator runs when its inputs are not all in one place.

Tensors of two devices never meet. Loose arrays, and 0-d arrays on the host, are fetched to where the others are.
"""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from oarlock.core import devices
from oarlock.core.arrays import DeviceArray
from oarlock.core.backend import Backend, Launcher
from oarlock.core.primitive import Primitive
from oarlock.core.state import Attrs
from oarlock.ir.graph import Graph, aliases_input
from oarlock.ir.planning import GraphBackend, single_call


def place(arrays: Sequence[Any]) -> Backend:
    kinds = set(map(type, arrays))
    fixed = [kind for kind in kinds if not getattr(kind, "is_loose", False)]
    if not fixed:
        return _fetching(devices.current(), True)
    homes = {kind.backend for kind in fixed if issubclass(kind, DeviceArray)}
    if not homes:
        cpu = devices.cpu_backend()
        return _fetching(cpu, False) if any(issubclass(kind, DeviceArray) for kind in kinds) else cpu
    if len(kinds) == 1:
        return homes.pop()
    bound = [x for x in arrays if type(x) in fixed and (x.ndim or isinstance(x, DeviceArray))]
    examples = {devices.backend_of(x).name: x for x in bound}
    if len(examples) > 1:
        found = " and ".join(f"{x.dtype}{list(x.shape)} on {name}" for name, x in examples.items())
        raise devices.DeviceError(f"the tensors are on different devices: {found}; move them to one with Tensor.to")
    return _fetching(homes.pop(), False)


class _Fetching(GraphBackend):
    """Runs on `target`, after bringing the inputs there. What comes of loose arrays alone is loose too."""

    def __init__(self, target: Backend, all_loose: bool) -> None:
        self.target, self.all_loose = target, all_loose

    def optimize(self, graph: Graph) -> Graph:
        return self.target.optimize(graph)

    def plan(self, graph: Graph, arrays: Sequence[Any]) -> Launcher:
        return self._around(self.target, self.target.plan(graph, _fetched(self.target, arrays)), graph.writes)

    def launcher(self, primitive: Primitive, arrays: Sequence[Any], attrs: Attrs) -> Launcher:
        target, (node,) = self.target, single_call(primitive, arrays, attrs).nodes
        if aliases_input(node):
            home = devices.backend_of(arrays[0])
            view = home.launcher(primitive, arrays, attrs)
            return lambda array: (devices.loose(view(array)[0]),)
        is_scalar = not any(value.spec.dims for value in (*node.inputs, *node.outputs))
        if self.all_loose and (is_scalar or primitive.stateful):
            target = devices.cpu_backend()
        return self._around(target, target.launcher(primitive, _fetched(target, arrays), attrs), {})

    def _around(self, target: Backend, inner: Launcher, writes: Mapping[int, int]) -> Launcher:
        def launch(*arrays: Any) -> Sequence[Any]:
            outputs = list(inner(*_fetched(target, arrays, writes.values())))
            if self.all_loose:
                outputs = list(map(devices.loose, outputs))
            for output, written in writes.items():
                if devices.backend_of(arrays[written]) is not target:
                    arrays[written][...] = outputs[output]
                outputs[output] = arrays[written]
            return outputs

        launch.reports_steps = getattr(inner, "reports_steps", False)  # type: ignore[attr-defined]
        return launch


def _fetched(target: Backend, arrays: Sequence[Any], written: Any = ()) -> list[Any]:
    number = getattr(target, "take_number", target.take)
    return [target.take(x) if x.ndim or at in written else number(x) for at, x in enumerate(arrays)]


_fetching = functools.cache(_Fetching)
