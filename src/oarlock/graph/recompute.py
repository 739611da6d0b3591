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

from oarlock import flags
from oarlock.graph.ir import Node, Value, aliases_input

_SOURCE, _SINK = "source", "sink"
_CHEAP = {"layer_norm", "batch_norm", "batch_norm_inference", "dropout", "random_uniform", "iota", "concat", "softmax"}


def is_enabled() -> bool:
    """The variable is read each time, as Paddle reads it."""
    text = os.environ.get("FLAGS_enable_auto_recompute")
    return bool(flags.get("enable_auto_recompute")) if text is None else text.lower() in ("1", "true", "on", "yes")


def _is_cheap(node: Node) -> bool:
    """Whether a node costs about one pass over its output. Random draws repeat, since their keys are inputs."""
    return node.primitive.elementwise or aliases_input(node) or node.primitive.name in _CHEAP


def fewest_bytes(
    forward: Sequence[Node], inputs: Sequence[Value], free: Collection[Value], read: Sequence[Value]
) -> list[Value]:
    """The values to keep, beside the `free` ones, from which those that the backward graph will `read` follow."""
    capacity: dict[Any, dict[Any, float]] = defaultdict(lambda: defaultdict(int))
    values = [*inputs, *(value for node in forward for value in node.outputs)]
    for value in values:
        node = value.producer if value not in inputs else None
        is_view = node is not None and aliases_input(node)
        size = value.spec.size * value.spec.dtype.itemsize + 1
        capacity[value, "in"][value, "out"] = 0 if value in free else math.inf if is_view else size
        if node is None or not _is_cheap(node):
            capacity[_SOURCE][value, "in"] = math.inf
        else:
            for operand in node.inputs:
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
