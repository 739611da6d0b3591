"""Joins elementwise nodes into programs, with a reduction at their end or a heavier kernel before them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from oarlock.backends.cpu.codegen.values import type_of
from oarlock.backends.cpu.formulas import is_expressible, program_of
from oarlock.backends.cpu.kernels.reduce import REDUCTIONS
from oarlock.backends.cpu.lowering import TAKES_TAIL
from oarlock.dims import Dims
from oarlock.eager.primitive import Primitive
from oarlock.graph.ir import Graph, Node, Value

# Nodes of these exist only between this pass and the planner. Their outputs keep the producers that they had.
# `cpu_map` has the attributes `program`, `dims`, `label`, `is_tail` (its first input is the first output of the node
# before it) and `shares` (something else reads that too). `cpu_reduce` has `name`, `axes` and `keepdims` as well.
cpu_map = Primitive("cpu_map")
cpu_reduce = Primitive("cpu_reduce")

_MAX_NODES = 48  # bounds the time to compile one kernel


@dataclass(eq=False)
class _Group:
    """Nodes that run together, where the last of them stood."""

    position: int
    dims: Dims
    reduction: Node | None = None
    nodes: list[Node] = field(default_factory=list)  # last first
    outputs: list[Value] = field(default_factory=list)
    anchor: Node | None = None
    shares: bool = False


class _Use(NamedTuple):
    position: float
    group: _Group | None


def _when(use: _Use) -> float:
    return use.position


def _is_reduction(node: Node) -> bool:
    if node.primitive.name not in REDUCTIONS:
        return False
    spec = node.inputs[0].spec
    return type_of(spec.dtype.numpy) is not None and 0 not in spec.dims


class _Fusion:
    """Goes backwards through a graph, and moves each node down to a group if nothing reads its outputs sooner."""

    def __init__(self, graph: Graph) -> None:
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
        tail = min(uses, key=_when).group if uses and node.primitive.name in TAKES_TAIL else None
        if tail is not None and self._can_follow(node, tail):
            tail.anchor, tail.shares = node, any(use.group is not tail for use in self.readers[node.outputs[0]])
            return _Use(tail.position - 0.5, None)
        self.placed.append(node)
        return _Use(position, None)

    def _place_elementwise(self, node: Node, position: int, uses: list[_Use]) -> _Use:
        out, first = node.outputs[0], min(uses, key=_when)
        dims = out.spec.dims
        # Failing its first reader, it may join a group that makes a pass over one of its inputs anyway.
        siblings = [
            use.group
            for value in node.inputs
            if value.spec.dims == dims
            for use in self.readers.get(value, ())
            if use.position < first.position
        ]
        for group in (first.group, *siblings):
            if group is not None and group.dims == dims and len(group.nodes) < _MAX_NODES:
                is_stored = any(use.group is not group for use in uses)
                # What is stored anyway is better made elsewhere, perhaps in a tail, than inside a reduction.
                if not (is_stored and group.reduction):
                    break
        else:
            group, is_stored = _Group(position, dims), True
            self.placed.append(group)
        group.nodes.append(node)
        group.outputs += [out] if is_stored else []
        return _Use(group.position, group)

    def _can_follow(self, node: Node, group: _Group) -> bool:
        """Whether `group` reads the node's first output and no other, and is free to be its tail."""
        reads = [any(use.group is group for use in self.readers.get(value, ())) for value in node.outputs]
        is_free = group.anchor is None and group.reduction is None
        return is_free and group.dims == node.outputs[0].spec.dims and reads[0] and not any(reads[1:])


def fuse(graph: Graph) -> Graph:
    nodes: list[Node] = []
    for entry in reversed(_Fusion(graph).placed):
        nodes += [entry] if isinstance(entry, Node) else _nodes_of(entry)
    return Graph(graph.inputs, nodes, graph.outputs, graph.writes)


def _nodes_of(group: _Group) -> list[Node]:
    members, reduction, anchor = group.nodes[::-1], group.reduction, group.anchor
    names = [node.primitive.name for node in (*members, reduction) if node]
    if names == ["copy"]:
        return [anchor, *members] if anchor else members
    program, inputs = program_of(
        members, reduction.inputs if reduction else group.outputs, anchor.outputs[:1] if anchor else ()
    )
    attrs = {"program": program, "dims": group.dims, "label": "+".join(dict.fromkeys(names))}
    if reduction:
        return [Node(cpu_reduce, inputs, {**attrs, **reduction.attrs, "name": names[-1]}, reduction.outputs)]
    fused = Node(cpu_map, inputs, {**attrs, "is_tail": anchor is not None, "shares": group.shares}, group.outputs)
    return [anchor, fused] if anchor else [fused]
