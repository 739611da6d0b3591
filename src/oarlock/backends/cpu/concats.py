"""Lets the steps that make the parts of a concat write them where they belong in its result."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from oarlock.backends.cpu.buffers import Buffer
from oarlock.backends.cpu.lowering import Context
from oarlock.core.symbolic.integers import same, varies
from oarlock.ir.graph import Graph, Node, Value, memory_root
from oarlock.ops import prims


def _starts(node: Node) -> list[int]:
    return list(accumulate([int(part.spec.dims[node.attrs["axis"]]) for part in node.inputs], initial=0))


class Concats:
    """Those along the innermost axis in memory, such as the channels. The first part to be made sets the layout."""

    def __init__(self, plan: Context, graph: Graph) -> None:
        self.plan = plan
        self._places: dict[Value, tuple[Node, int]] = {}  # each part's concat, and where it starts in it
        self._wholes: dict[Node, tuple[Buffer, Sequence[int]]] = {}  # with the order of their axes
        returned = {memory_root(value) for value in graph.outputs}
        for node in graph.nodes:
            if node.primitive is prims.concat and not varies([x.spec.dims[node.attrs["axis"]] for x in node.inputs]):
                for part, start in zip(node.inputs, _starts(node)):
                    if part not in returned:
                        self._places.setdefault(part, (node, start))

    def home(self, value: Value, dense: Buffer, order: Sequence[int]) -> Buffer | None:
        """The slice of a concat's result to use for `value`, in the place of `dense`, whose axes are in `order`."""
        axis, chain = order[-1], []
        while (place := self._places.get(value)) and place[0].attrs["axis"] == axis:  # a result may be a part too
            chain.append(place)
            value = place[0].outputs[0]
        if not chain or dense.dtype != value.spec.dtype.numpy:
            return None
        if chain[-1][0] not in self._wholes:
            self._wholes[chain[-1][0]] = self.plan.empty(value.spec.dims, dense.dtype, order), order
        whole, order = self._wholes[chain[-1][0]]
        for (_, start), (inner, _) in zip(chain[:0:-1], chain[-2::-1]):
            whole = whole.sliced(axis, start, inner.outputs[0].spec.dims[axis])
            self._wholes[inner] = whole, order
        return whole.sliced(axis, chain[0][1], dense.dims[axis]) if dense.is_dense(order) else None

    def finish(self, node: Node, parts: Sequence[Buffer]) -> Buffer | None:
        """Copies the parts that were made elsewhere. None if no part has been given a home."""
        if node not in self._wholes:
            return None
        whole, axis = self._wholes[node][0], node.attrs["axis"]
        for part, start in zip(parts, _starts(node)):
            home = whole.sliced(axis, start, part.dims[axis])
            if part.block is not home.block or not same(part.offset, home.offset) or not part.matches(home):
                self.plan.copy(part, home, "concat")
        return whole

    def apart(self, output: Buffer) -> Buffer:
        """A graph's output, copied if it has turned out to be a slice of a larger result."""
        is_joined = any(whole.block is output.block for whole, _ in self._wholes.values())
        is_slice = is_joined and not same(output.size * output.dtype.itemsize, output.block.nbytes)
        return self.plan.copy(output, self.plan.empty_like(output)) if is_slice else output
