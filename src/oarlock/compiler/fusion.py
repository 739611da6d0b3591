"""Joins elementwise nodes into programs, with a reduction at their end or a heavier kernel before them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from oarlock import ops
from oarlock.compiler.formulas import is_expressible, program_of
from oarlock.compiler.programs import HALVES, STORED_TYPES
from oarlock.core.dims import Dims
from oarlock.core.primitive import Primitive
from oarlock.core.symbolic.integers import same
from oarlock.ir.graph import Graph, Node, Value
from oarlock.ir.verifier import graph_pass

# Nodes of these exist only between this pass and a backend's planner. Their outputs keep the producers that they had.
# `fused_map` has the attributes `program`, `dims`, `label`, `is_epilogue` (its first input is the first output of the
# node before it) and `shares` (something else reads that too). `fused_reduce` has `name`, `axes` and `keepdims` too.
fused_map = Primitive("fused_map")
fused_reduce = Primitive("fused_reduce")

# Each reduction's way of combining. On booleans, the largest is "any" and the smallest is "all".
REDUCTIONS = {
    "reduce_sum": "sum",
    "reduce_mean": "sum",
    "reduce_prod": "product",
    "reduce_max": "largest",
    "reduce_min": "smallest",
    "reduce_any": "largest",
    "reduce_all": "smallest",
}


class Target(NamedTuple):
    """What a backend's kernels can take in."""

    takes_epilogue: Callable[[Primitive], bool] = lambda primitive: False  # after its first output
    max_nodes: int = 48  # in one program, which bounds the time to compile it


@dataclass(eq=False)
class _Group:
    """Nodes that run together, where the last of them stood."""

    position: int
    dims: Dims
    reduction: Node | None = None
    nodes: list[Node] = field(default_factory=list)  # last first
    outputs: list[Value] = field(default_factory=list)


class _Use(NamedTuple):
    position: int
    group: _Group | None


def _when(use: _Use) -> int:
    return use.position


def _is_reduction(node: Node) -> bool:
    if not node.primitive.reduces:
        return False
    spec = node.inputs[0].spec
    return spec.dtype in STORED_TYPES and spec.dtype not in HALVES and 0 not in spec.dims


class _Fusion:
    """Goes backwards through a graph, and moves each node down to a group if nothing reads its outputs sooner."""

    def __init__(self, graph: Graph, target: Target) -> None:
        self.target = target
        self.placed: list[Node | _Group] = []  # last first
        self.readers: dict[Value, list[_Use]] = {value: [_Use(len(graph.nodes), None)] for value in graph.outputs}
        for position, node in reversed(list(enumerate(graph.nodes))):
            use = self._place(node, position)
            for value in node.inputs if use else ():
                self.readers.setdefault(value, []).append(use)  # type: ignore[arg-type]

    def _place(self, node: Node, position: int) -> _Use | None:
        uses = [use for value in node.outputs for use in self.readers.get(value, ())]
        if is_expressible(node):
            return self._place_elementwise(node, position, uses) if uses else None
        if _is_reduction(node):
            self.placed.append(group := _Group(position, node.inputs[0].spec.dims, node))
            return _Use(position, group)
        self.placed.append(node)
        return _Use(position, None)

    def _place_elementwise(self, node: Node, position: int, uses: list[_Use]) -> _Use:
        out, first = node.outputs[0], min(uses, key=_when)
        dims = out.spec.dims
        # Failing its first reader, it may join a group that makes a pass over one of its inputs anyway.
        siblings = [
            use.group
            for value in node.inputs
            if same(value.spec.dims, dims)
            for use in self.readers.get(value, ())
            if use.position < first.position
        ]
        for group in (first.group, *siblings):
            if group is not None and same(group.dims, dims) and len(group.nodes) < self.target.max_nodes:
                is_stored = any(use.group is not group for use in uses)
                # What is stored anyway is better made elsewhere, perhaps in an epilogue, than inside a reduction.
                if not (is_stored and group.reduction):
                    break
        else:
            group, is_stored = _Group(position, dims), True
            self.placed.append(group)
        group.nodes.append(node)
        group.outputs += [out] if is_stored else []
        return _Use(group.position, group)


_RANKS: Any = object()  # each collective reads and makes it, which keeps them in order


class _Unit:
    """A node or a group, or a node with its epilogue: what moves as one."""

    def __init__(self, entry: Node | _Group) -> None:
        self.node = entry if isinstance(entry, Node) else None
        self.group = None if isinstance(entry, Node) else entry
        nodes = [entry] if isinstance(entry, Node) else [*entry.nodes, *filter(None, [entry.reduction])]
        self.made = {value for node in nodes for value in node.outputs}
        self.read = {value for node in nodes for value in node.inputs} - self.made
        if self.node is not None and self.node.primitive.communicates:
            self.made.add(_RANKS)
            self.read.add(_RANKS)


def _attach(unit: _Unit, group: _Group, order: list[_Unit], waiting: dict[Value, _Unit]) -> bool:
    """Make `group` the epilogue of a node in `order` (all that runs before it), if the two can be brought together."""
    anchors = {waiting[value] for value in unit.read if value in waiting and same(value.spec.dims, group.dims)}
    for at in reversed(range(len(order))):
        if not anchors:
            break
        anchor = order[at]
        if anchor not in anchors:
            continue
        anchors.remove(anchor)
        assert anchor.node is not None
        result = anchor.node.outputs[0]
        derived, before, after = set(anchor.made), [], []
        for other in order[at + 1 :]:
            if derived.isdisjoint(other.read):
                before.append(other)
            else:
                after.append(other)
                derived |= other.made
        if unit.read & derived == {result}:
            del waiting[result]
            anchor.group, anchor.made, anchor.read = group, anchor.made | unit.made, anchor.read | unit.read
            order[at:] = [*before, anchor, *after]
            return True
    return False


@graph_pass
def fuse(graph: Graph, target: Target) -> Graph:
    fusion = _Fusion(graph, target)
    order: list[_Unit] = []
    waiting: dict[Value, _Unit] = {}  # results of kernels that could take an epilogue
    for entry in reversed(fusion.placed):
        unit = _Unit(entry)
        if isinstance(entry, Node):
            waiting.update({entry.outputs[0]: unit} if target.takes_epilogue(entry.primitive) else {})
        elif entry.reduction is None and not _is_copy(entry) and _attach(unit, entry, order, waiting):
            continue
        order.append(unit)
    nodes: list[Node] = []
    for unit in order:
        nodes += [unit.node] if unit.node else []
        nodes += [_node_of(unit.group, unit.node, fusion.readers)] if unit.group else []
    return Graph(graph.inputs, nodes, graph.outputs, graph.writes)


def _is_copy(group: _Group) -> bool:
    return group.reduction is None and [node.primitive for node in group.nodes] == [ops.copy]


def _node_of(group: _Group, anchor: Node | None, readers: dict[Value, list[_Use]]) -> Node:
    members, reduction = group.nodes[::-1], group.reduction
    if _is_copy(group):
        return members[0]
    names = [node.primitive.name for node in (*members, reduction) if node]
    first = anchor.outputs[:1] if anchor else ()
    program, inputs = program_of(members, reduction.inputs if reduction else group.outputs, first)
    attrs = {"program": program, "dims": group.dims, "label": "+".join(dict.fromkeys(names))}
    if reduction:
        return Node(fused_reduce, inputs, {**attrs, **reduction.attrs, "name": names[-1]}, reduction.outputs)
    shares = any(use.group is not group for value in first for use in readers[value])
    return Node(fused_map, inputs, {**attrs, "is_epilogue": anchor is not None, "shares": shares}, group.outputs)
