"""The base of the backends: it plans graphs for given sizes, and runs an eager call as a graph of one node."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from oarlock.core import dtypes
from oarlock.core.backend import Backend, Launcher
from oarlock.core.primitive import Primitive
from oarlock.core.spec import Spec
from oarlock.core.state import Attrs
from oarlock.core.symbolic.families import Sizes
from oarlock.ir.graph import Graph, Node, Value
from oarlock.ir.sizing import with_sizes


class Planner:
    """Makes the plans of one graph, whose sizes may be symbolic integers. This one plans each set of sizes anew."""

    def __init__(self, backend: Backend, graph: Graph) -> None:
        self.backend, self.graph = backend, graph

    def plan(self, sizes: Sizes, arrays: Sequence[Any]) -> Launcher:
        """The launcher for these values of the symbols, and for inputs laid out as `arrays` are."""
        return self.backend.plan(self.backend.optimize(with_sizes(self.graph, sizes)), arrays)


class GraphBackend(Backend):
    """A backend that needs to define only `plan`."""

    def planner(self, graph: Graph) -> Planner:
        return Planner(self, graph)

    def launcher(self, primitive: Primitive, arrays: Sequence[Any], attrs: Attrs) -> Launcher:
        return self.plan(self.optimize(single_call(primitive, arrays, attrs)), arrays)


def single_call(
    primitive: Primitive, arrays: Sequence[Any], attrs: Attrs, writes: Mapping[int, int] | None = None
) -> Graph:
    """The graph that applies one primitive to inputs like `arrays`."""
    inputs = [Value(Spec(array.shape, dtypes.from_numpy(array.dtype))) for array in arrays]
    node = Node.calling(primitive, inputs, attrs)
    return Graph(inputs, [node], node.outputs, writes or {})
