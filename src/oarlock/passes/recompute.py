"""Chooses which forward values the backward graph computes again, so that the fewest bytes are kept between the two.

That is a minimum cut. Each value is an edge whose capacity is its size; what can't be had again hangs on the
source, and what the backward graph reads, on the sink.
"""

from __future__ import annotations

import math
import os
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from typing import Any

from oarlock.core import flags
from oarlock.core.symbolic.integers import hint
from oarlock.ir.graph import Node, Value, aliases_input
from oarlock.ops.norms import activated_batch_norm, batch_norm, batch_norm_inference

_SOURCE, _SINK = "source", "sink"


def is_enabled() -> bool:
    """Whether automatic recompute is on. The variable is read each time, as Paddle reads it."""
    text = os.environ.get("FLAGS_enable_auto_recompute")
    return bool(flags.get("enable_auto_recompute")) if text is None else text.lower() in ("1", "true", "on", "yes")


def _is_cheap(node: Node) -> bool:
    """Whether a node costs about one pass over its output. Random draws repeat, since their keys are inputs."""
    return node.primitive.elementwise or aliases_input(node) or node.primitive.cheap


def with_norms_split(nodes: Sequence[Node]) -> list[Node]:
    """Gets each batch norm's output from its statistics, by one pass, so that they need not be found again."""
    result = []
    for node in nodes:
        if node.primitive not in (batch_norm, activated_batch_norm):
            result.append(node)
            continue
        out, *statistics = node.outputs
        activation = node.attrs.get("activation")
        normal = out if activation is None else Value(out.spec)
        result.append(Node(node.primitive, node.inputs, node.attrs, [Value(out.spec), *statistics]))
        result.append(
            Node(batch_norm_inference, [*node.inputs, *statistics], {"epsilon": node.attrs["epsilon"]}, [normal])
        )
        if activation is not None:
            result.append(Node(activation, [normal], dict(node.attrs["settings"]), [out]))
    return result


def as_late_as_possible(nodes: Sequence[Node], repeated: Collection[Value]) -> list[Node]:
    """Puts off the nodes that make `repeated` values until they are needed, so that few of those exist at once."""
    waiting = {value: node for node in nodes if node.outputs[0] in repeated for value in node.outputs}
    ordered: dict[Node, None] = {}
    for last in sorted(nodes, key=lambda node: node.outputs[0] in repeated):
        stack = [last]
        while stack:
            unmade = [waiting[x] for x in stack[-1].inputs if x in waiting and waiting[x] not in ordered]
            stack += unmade
            if not unmade:
                ordered[stack.pop()] = None
    return list(ordered)


def fewest_bytes(
    forward: Sequence[Node], inputs: Sequence[Value], free: Collection[Value], read: Sequence[Value]
) -> list[Value]:
    """The values to keep, beside the `free` ones, from which those that the backward graph will `read` follow."""
    capacity: dict[Any, dict[Any, float]] = defaultdict(lambda: defaultdict(int))
    values = [*inputs, *(value for node in forward if not aliases_input(node) for value in node.outputs)]
    sizes = {value: 0 if value in free else hint(value.spec.size) * value.spec.dtype.itemsize + 1 for value in values}
    makers = {value: node for node in with_norms_split(forward) for value in node.outputs}
    for value in (*inputs, *makers):
        capacity[value, "in"][value, "out"] = sizes.get(value, 0 if value in free else math.inf)
        if value not in makers or not _is_cheap(makers[value]):
            capacity[_SOURCE][value, "in"] = math.inf
        else:
            for operand in makers[value].inputs:
                capacity[operand, "out"][value, "in"] = math.inf
    for value in read:
        capacity[value, "out"][_SINK] = math.inf
    while _SOURCE in (reached := _reaching_sink(capacity)):
        path, at = [], _SOURCE
        while at != _SINK:
            path.append((at, reached[at]))
            at = reached[at]
        flow = min(capacity[start][end] for start, end in path)
        for start, end in path:
            capacity[start][end] -= flow
            capacity[end][start] += flow
    # Of all the smallest cuts this is the one nearest the sink, which leaves the least to compute again.
    return [
        value for value in values if (value, "out") in reached and (value, "in") not in reached and value not in free
    ]


def _reaching_sink(capacity: dict[Any, dict[Any, float]]) -> dict[Any, Any]:
    """For each vertex from which more could flow to the sink, the next one on a shortest way there."""
    senders = defaultdict(list)
    for start, ends in capacity.items():
        for end, room in ends.items():
            if room > 0:
                senders[end].append(start)
    reached, queue = {_SINK: _SINK}, deque([_SINK])
    while queue:
        end = queue.popleft()
        for start in senders[end]:
            if start not in reached:
                reached[start] = end
                queue.append(start)
    return reached
