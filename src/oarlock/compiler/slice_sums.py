"""Adds up the gradients of slices without padding each one with zeros first.

The gradient of a slice is zeros with one region filled in. Where a tensor was cut into many parts, such as gates or
time steps, summing those costs the whole tensor for each part; laying the parts side by side costs it once.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence

from oarlock import ops
from oarlock.core.symbolic.integers import same
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import with_fresh_outputs
from oarlock.ir.graph import Graph, Node, Value, memory_root
from oarlock.passes.simplify import Rewrite

Region = tuple[int, int, int]  # the axis, and the start and length along it


def _region(node: Node | None) -> Region | None:
    """Where `node` puts something into zeros, if that is one run along one axis."""
    if node is None or node.primitive is not ops.update_slice or set(node.attrs["steps"]) != {1}:
        return None
    base, update = node.inputs
    filler = memory_root(base).constant
    axes = [axis for axis, (whole, part) in enumerate(zip(base.spec.dims, update.spec.dims)) if not same(whole, part)]
    if filler is None or filler.size != 1 or filler.any() or len(axes) != 1 or 0 in update.spec.dims:
        return None
    return axes[0], node.attrs["starts"][axes[0]], update.spec.dims[axes[0]]


def _side_by_side(parts: dict[Region, Tensor], length: int) -> Tensor:
    """The parts, which are in order along one axis and do not overlap, with zeros between them."""
    (axis, _, _), model = next(iter(parts.items()))
    pieces, end = [], 0
    for (_, start, size), part in (*parts.items(), ((axis, length, 0), None)):
        if start > end:
            pieces.append(ops.filled((*model.dims[:axis], start - end, *model.dims[axis + 1 :]), 0, model.dtype))
        pieces += [] if part is None else [part]
        end = start + size
    return ops.concat(pieces, axis)


class _Sums(Rewrite):
    def __init__(self, graph: Graph) -> None:
        super().__init__(graph, dropped=())
        self.users = graph.users()

    def _is_inner(self, value: Value) -> bool:
        """Whether `value` is a sum that only goes into a larger one."""
        node, (user, *others) = value.producer, self.users[value] or [None]
        return _is_plain_sum(node) and not others and _is_plain_sum(user)

    def replacement(self, node: Node) -> Sequence[Value] | None:
        if not _is_plain_sum(node) or self._is_inner(node.outputs[0]):
            return None
        terms, pending = [], list(node.inputs[::-1])
        while pending:
            value = pending.pop()
            if value.producer is not None and self._is_inner(value):
                pending += value.producer.inputs[::-1]
            else:
                terms.append(value)
        regions = [_region(value.producer) for value in terms]
        if len(regions) - regions.count(None) < 2:
            return None
        operands = [
            value.producer.inputs[1] if region and value.producer else value for value, region in zip(terms, regions)
        ]
        total = functools.partial(_total, regions, node.outputs[0].spec.dims)
        return self.builder.compose(total, *map(self.new, operands))


def _is_plain_sum(node: Node | None) -> bool:
    return node is not None and node.primitive is ops.add and node.inputs[0].spec == node.inputs[1].spec


def _total(regions: Sequence[Region | None], dims: Sequence[int], *operands: Tensor) -> Tensor:
    parts: dict[Region, Tensor] = {}
    for region, operand in zip(regions, operands):
        if region is not None:
            parts[region] = ops.add(parts[region], operand) if region in parts else operand
    layers: list[dict[Region, Tensor]] = []
    for axis, start, size in sorted(parts):
        for layer in layers:
            last_axis, last_start, last_size = next(reversed(layer))
            if last_axis == axis and last_start + last_size <= start:
                break
        else:
            layers.append(layer := {})
        layer[axis, start, size] = parts[axis, start, size]
    whole = [operand for region, operand in zip(regions, operands) if region is None]
    return functools.reduce(ops.add, [_side_by_side(layer, dims[next(iter(layer))[0]]) for layer in layers] + whole)


def join_slice_sums(graph: Graph) -> Graph:
    if sum(_region(node) is not None for node in graph.nodes) < 2:
        return graph
    return with_fresh_outputs(_Sums(graph).run())
