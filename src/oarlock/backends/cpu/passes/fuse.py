"""Joins elementwise nodes into programs, with a reduction at their end or a heavier kernel before them."""

from __future__ import annotations

from dataclasses import dataclass, field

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


def _is_reduction(node: Node) -> bool:
    if node.primitive.name not in REDUCTIONS:
        return False
    spec = node.inputs[0].spec
    return type_of(spec.dtype.numpy) is not None and 0 not in spec.dims


def fuse(graph: Graph) -> Graph:
    """Goes backwards. A node moves down to its first reader, if that is a group over the same elements."""
    readers: dict[Value, list[tuple[int, _Group | None]]] = {
        value: [(len(graph.nodes), None)] for value in graph.outputs
    }
    placed: list[Node | _Group] = []
    shares: set[_Group] = set()
    for position in reversed(range(len(graph.nodes))):
        node = graph.nodes[position]
        uses = [use for value in node.outputs for use in readers.get(value, ())]
        first = min(uses, key=lambda use: use[0])[1] if uses else None
        if first is not None and first.dims != node.outputs[0].spec.dims:
            first = None
        shared = any(reader is not first for _, reader in uses)
        group = None
        if is_expressible(node):
            if not uses:
                continue
            # A value that is stored anyway is better made elsewhere, perhaps in a tail, than inside a reduction.
            joins = first is not None and len(first.nodes) < _MAX_NODES and not (first.reduction and shared)
            group = first if joins and first is not None else _Group(position, node.outputs[0].spec.dims)
            group.nodes.append(node)
            if shared or not joins:
                group.outputs.append(node.outputs[0])
            placed += [] if joins else [group]
        elif _is_reduction(node):
            group = _Group(position, node.inputs[0].spec.dims, node)
            placed.append(group)
        elif node.primitive.name in TAKES_TAIL and first is not None and _can_follow(node, first, readers):
            first.anchor, position = node, first.position - 0.5  # type: ignore[assignment]
            shares.update([first] if any(reader is not first for _, reader in readers[node.outputs[0]]) else [])
        else:
            placed.append(node)
        for value in node.inputs:
            readers.setdefault(value, []).append((group.position if group else position, group))
    nodes: list[Node] = []
    for entry in reversed(placed):
        nodes += [entry] if isinstance(entry, Node) else _nodes_of(entry, entry in shares)
    return Graph(graph.inputs, nodes, graph.outputs, graph.writes)


def _can_follow(node: Node, group: _Group, readers: dict[Value, list[tuple[int, _Group | None]]]) -> bool:
    """Whether `group` reads the node's first output and no other, and is free to be its tail."""
    reads = [any(reader is group for _, reader in readers.get(value, ())) for value in node.outputs]
    return group.anchor is None and group.reduction is None and reads[0] and not any(reads[1:])


def _nodes_of(group: _Group, shares: bool) -> list[Node]:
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
    fused = Node(cpu_map, inputs, {**attrs, "is_tail": anchor is not None, "shares": shares}, group.outputs)
    return [anchor, fused] if anchor else [fused]
