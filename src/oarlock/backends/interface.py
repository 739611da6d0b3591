"""What the engine asks of a device."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from oarlock import dtypes
from oarlock.eager.primitive import Primitive
from oarlock.eager.state import Attrs
from oarlock.graph.ir import Graph, Node, Value
from oarlock.spec import Spec

# Takes arrays with the dims, dtypes and strides that it was made for, and gives one array for each output.
# To save time on tiny tensors, callers may run a launcher's `numpy_function`, or its `ufunc` (which gives the one
# output itself), if it has one. Those take any strides, and must be run in `oarlock.quiet`.
Launcher = Callable[..., Sequence[Any]]


class Backend(ABC):
    """Outputs are new, writable memory, but for those of views and `broadcast_to`, and for `graph.writes`, which are
    the very input arrays. Outputs may have any strides. Launchers are called from several threads at once."""

    def optimize(self, graph: Graph) -> Graph:
        """This backend's own passes, for a graph whose sizes are all known. It must keep each `copy`."""
        return graph

    @abstractmethod
    def plan(self, graph: Graph, arrays: Sequence[Any]) -> Launcher:
        """Prepares an optimized graph for inputs laid out as `arrays` are. It has no regions and no unknown sizes.

        Constants never change, and all the graphs that come from one model hold the very same constant arrays.
        """

    def launcher(self, primitive: Primitive, arrays: Sequence[Any], attrs: Attrs) -> Launcher:
        """Prepares an eager call. Its output's size may depend on the data."""
        return self.plan(self.optimize(single_call(primitive, arrays, attrs)), arrays)


def single_call(
    primitive: Primitive, arrays: Sequence[Any], attrs: Attrs, writes: Mapping[int, int] | None = None
) -> Graph:
    """The graph that applies one primitive to inputs like `arrays`."""
    inputs = [Value(Spec(array.shape, dtypes.from_numpy(array.dtype))) for array in arrays]
    node = Node.calling(primitive, inputs, attrs)
    return Graph(inputs, [node], node.outputs, writes or {})
