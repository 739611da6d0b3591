"""What the channels of the layers' inputs hold, over all the calibration runs."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from oarlock import ops
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import Replay, trace
from oarlock.ir.graph import Graph
from oarlock.quantization.layers import Source


class Statistics(NamedTuple):
    """Each but the last has an element for each channel."""

    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    square: np.ndarray  # the mean of the squares
    elements: int  # in each channel

    @property
    def variance(self) -> np.ndarray:
        return np.maximum(self.square - self.mean**2, 0)  # type: ignore[no-any-return]

    def merged(self, other: Statistics) -> Statistics:
        count = self.elements + other.elements
        means = [(a * self.elements + b * other.elements) / count for a, b in zip(self[2:4], other[2:4])]
        return Statistics(np.minimum(self.low, other.low), np.maximum(self.high, other.high), *means, count)  # type: ignore[call-arg, arg-type]


def observing(graph: Graph, sources: Sequence[Source]) -> Graph:
    """The graph that gives the fields of `Statistics` for each source in turn."""

    def observe(*inputs: Tensor) -> list[Tensor]:
        replay, found = Replay(graph, inputs), {}
        waiting = list(sources)
        for node in graph.nodes:
            for source in [source for source in waiting if source.value in node.inputs]:
                waiting.remove(source)
                found[source] = _statistics(replay.tensor(source.value), source.axis)
            replay.step(node)
        return [field for source in sources for field in found[source]]

    return trace(observe, [value.spec for value in graph.inputs])


def _statistics(x: Tensor, channel_axis: int) -> list[Tensor]:
    axes = [axis for axis in range(x.ndim) if axis != channel_axis]
    count = ops.sizes([math.prod([x.dims[axis] for axis in axes])])
    return [
        ops.reduce_min(x, axes),
        ops.reduce_max(x, axes),
        ops.reduce_mean(x, axes),
        ops.reduce_mean(x * x, axes),
        count,
    ]


def statistics_in(outputs: Iterable[Tensor]) -> list[Statistics]:
    """From the results of the `observing` graph."""
    arrays = [x.array().astype(np.float64) for x in outputs]
    return [Statistics(*arrays[at : at + 4], int(arrays[at + 4].item())) for at in range(0, len(arrays), 5)]  # type: ignore[call-arg, arg-type]
