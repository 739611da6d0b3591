"""Counts of values in bins."""

# mypy: disable-error-code="misc"
from __future__ import annotations

import math
from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec
from oarlock.core.tensor import Tensor
from oarlock.ops import sorting
from oarlock.ops.composite import arranging, indexing, ranges


def equal_bins(x: Tensor, bins: int, low: float, high: float) -> Tensor:
    """Equal bins, in float64. Two zeros for the range mean that of the data."""
    if bins < 1 or low > high or not math.isfinite(high - low):
        raise ValueError(f"a histogram cannot have {bins} bins from {low} to {high}")
    first, last = ops.scalar(low, dtypes.float64), ops.scalar(high, dtypes.float64)
    if low == high == 0 and 0 not in x.dims:
        first, last = (ops.cast(extreme(ops.detach(x)), dtypes.float64) for extreme in (ops.reduce_min, ops.reduce_max))
    margin = ops.cast(first == last, dtypes.float64) * 0.5
    return ranges.linspace(first - margin, last + margin, bins + 1, dtypes.float64)


def binned(columns: list[Tensor], edges: list[Tensor], weights: Tensor | None, density: bool) -> Tensor:
    """Sums the weights of points into a grid. The last bin of each axis holds its upper edge too."""
    dims = [each.dims[0] - 1 for each in edges]
    picks, inside = {}, ops.scalar(True, dtypes.bool_)
    for axis, (column, bounds) in enumerate(zip(columns, edges)):
        column, bounds = ops.cast(column, dtypes.float64), ops.cast(bounds, dtypes.float64)
        inside = inside & (column >= indexing.select(bounds, 0, 0)) & (column <= indexing.select(bounds, 0, dims[axis]))
        after: Any = sorting.searchsorted(bounds, column, right=True)
        picks[axis] = ops.minimum(ops.maximum(after, 1), dims[axis]) - 1
    amounts = ops.cast(inside, dtypes.float64)
    if weights is not None:
        amounts = ops.where(inside, ops.cast(ops.reshape(ops.detach(weights), inside.dims), dtypes.float64), 0)
    out = indexing.place(ops.filled(dims, 0, dtypes.float64), picks, amounts, add=True)
    if density:
        out = out / ops.reduce_sum(out)
        for axis, bounds in enumerate(edges):
            widths = ops.narrow(bounds, 0, 1, dims[axis]) - ops.narrow(bounds, 0, 0, dims[axis])
            out = out / ops.reshape(widths, (-1, *[1] * (len(dims) - axis - 1)))
    return out


@primitive
class bin_counts:
    """How many elements of a vector lie in each bin. The float64 `edges` rise, and are evenly spaced."""

    differentiable = False

    def infer(x: Spec, edges: Spec) -> Spec:
        return Spec((edges.dims[0] - 1,), dtypes.int64)

    def decompose(x: Tensor, edges: Tensor) -> Tensor:
        return ops.cast(binned([x], [edges], None, False), dtypes.int64)


def histogram(x: Tensor, weights: Tensor | None, bins: int, low: float, high: float, density: bool) -> Tensor:
    """The count, or weight, in equal bins from `low` to `high`; over the data's own range if they are equal."""
    edges = equal_bins(x, bins, *((0, 0) if low == high else (low, high)))
    if weights is None and not density:
        return bin_counts(arranging.flat(x), edges)  # type: ignore[no-any-return]
    return ops.cast(binned([arranging.flat(x)], [edges], weights, density), dtypes.float32)
