"""Replaces the coarse operators of a static Program by the simpler ones that they are made of."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from oarlock.core.primitive import PRIMITIVES
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import decomposition
from oarlock.ir.graph import Node
from paddle.base import prim
from paddle.static.program import Program


def _parts(node: Node) -> list[Node]:
    """Nodes that read the very values that `node` does, and give its very outputs, so that variables stay valid."""
    graph = decomposition(node)
    outer = dict(zip(graph.inputs, node.inputs))
    parts = [Node(n.primitive, [outer.get(v, v) for v in n.inputs], n.attrs, n.outputs, n.binds) for n in graph.nodes]
    return parts + [Node(PRIMITIVES["copy"], [new], {}, [old]) for new, old in zip(graph.outputs, node.outputs)]


def decompose(
    program: Program,
    src_vars: Sequence[Tensor],
    blacklist: Collection[str] = frozenset(),
    whitelist: Collection[str] = frozenset(),
    start_index: int = 0,
    end_index: int = -1,
) -> Sequence[Tensor]:
    """Changes the program in place if forward prim is on, and gives `src_vars`, which keep their meaning."""
    if not prim._is_fwd_prim_enabled():
        return src_vars
    builder, first = program.builder, len(program.feeds) + len(program.initial)

    def expanded(node: Node) -> list[Node]:
        name = prim.paddle_name(node.primitive)
        if not prim.expands(node.primitive, "forward") or name in blacklist or (whitelist and name not in whitelist):
            return [node]
        return [part for inner in _parts(node) for part in expanded(inner)]

    nodes = []
    for at, node in enumerate(builder.nodes, first):
        parts = expanded(node) if at >= start_index and not 0 <= end_index <= at else [node]
        builder.contexts.update(dict.fromkeys(parts, builder.contexts[node]))
        nodes += parts
    builder.nodes = nodes
    builder.changes += 1
    return src_vars
