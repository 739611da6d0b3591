"""Joins the lookups of many slots in one table: one check of all their ids, and one gather that threads can share."""

from __future__ import annotations

import collections
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import Any

from oarlock import ops
from oarlock.core.dims import all_known
from oarlock.core.tensor import Tensor
from oarlock.ir.graph import Graph, Node, Value
from oarlock.ops import prims
from oarlock.ops.rows import before_reshapes
from oarlock.passes.simplify import Rewrite

_MANY = 4  # fewer lookups do not repay the copy of their ids


def _groups(graph: Graph) -> list[list[Node]]:
    """Gathers of rows whose table and unchecked ids are inputs of the graph, so that all can run with the first."""
    inputs = set(graph.inputs)
    groups: dict[Any, list[Node]] = collections.defaultdict(list)
    for node in graph.nodes:
        if node.primitive is ops.gather and node.attrs["axis"] == 0 and node.inputs[0] in inputs:
            check = node.inputs[1].producer
            if check is not None and check.primitive is ops.wrap_index and check.inputs[0] in inputs:
                groups[node.inputs[0], check.inputs[0].spec.dtype, *check.attrs.items()].append(node)
    return [group for group in groups.values() if len(group) >= _MANY]


class _Joiner(Rewrite):
    def __init__(self, graph: Graph, groups: Sequence[Sequence[Node]]) -> None:
        super().__init__(graph)
        self._joined: dict[Node, Value] = {}
        for gathers in groups:
            self._join(gathers)

    def _join(self, gathers: Sequence[Node]) -> None:
        checks: list[Any] = [node.inputs[1].producer for node in gathers]

        def look_up(table: Tensor, *slots: Tensor) -> list[Tensor]:
            counts = [ids.spec.size for ids in slots]
            flat = ops.concat([ops.reshape(ids, (count,)) for ids, count in zip(slots, counts)], 0)
            index = ops.wrap_index(flat, **checks[0].attrs)
            return [
                ops.reshape(ops.narrow(whole, 0, start, count), (*ids.dims, *whole.dims[1:]))
                for whole in (index, ops.gather(table, index, axis=0))
                for ids, start, count in zip(slots, accumulate(counts, initial=0), counts)
            ]

        operands = [gathers[0].inputs[0], *(check.inputs[0] for check in checks)]
        self._joined.update(zip([*checks, *gathers], self.builder.compose(look_up, *map(self.new, operands))))

    def replacement(self, node: Node) -> Sequence[Value] | None:
        joins_columns = node.primitive is prims.concat and node.attrs["axis"] == 1 and node.outputs[0].spec.ndim == 2
        if joins_columns and not self.bindings:
            runs = [(table, list(parts)) for table, parts in groupby(node.inputs, self._table_of)]
            joined = [self._side_by_side(table, parts) if table else map(self.new, parts) for table, parts in runs]
            return self.builder.add(prims.concat, [value for values in joined for value in values], node.attrs)
        return [self._joined[node]] if node in self._joined else None

    def _table_of(self, part: Value) -> Value | None:
        """The table, if a matrix holds whole rows of a joined lookup."""
        node, width = before_reshapes(part), part.spec.dims[1]
        if node is None or node.primitive is not ops.gather or node not in self._joined:
            return None
        row = node.inputs[0].spec.dims[1:]
        return node.inputs[0] if len(row) == 1 and all_known(width, *row) and row[0] and not width % row[0] else None

    def _side_by_side(self, table: Value, parts: Sequence[Value]) -> list[Value]:
        """Concatenates the ids in the place of their rows."""
        shapes = [tuple(part.spec.dims) for part in parts]

        def look_up(table: Tensor, *slots: Tensor) -> Tensor:
            row = table.dims[1]
            columns = [ops.reshape(ids, (count, width // row)) for ids, (count, width) in zip(slots, shapes)]
            index = ops.concat(columns, 1)
            return ops.reshape(ops.gather(table, index, axis=0), (index.dims[0], index.dims[1] * row))

        indices = [before_reshapes(part).inputs[1] for part in parts]  # type: ignore[union-attr]
        return self.builder.compose(look_up, *map(self.new, [table, *indices]))


def join_lookups(graph: Graph) -> Graph:
    """For a graph whose gradients have been taken."""
    return _Joiner(graph, groups).run() if (groups := _groups(graph)) else graph
