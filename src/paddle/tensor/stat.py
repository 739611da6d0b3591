"""Quantiles and histograms."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops import counting
from oarlock.ops.composite import arranging, histograms, ordering
from oarlock.ops.reductions import reduced_dims
from paddle._arguments import ArgumentError, checked_axes, checked_choice
from paddle.tensor._publish import api, named
from paddle.tensor.unary import floated

_INTERPOLATIONS = ("linear", "lower", "higher", "nearest", "midpoint")


def _quantiles(function: str, x: Tensor, q: Tensor, axis: Any, keepdim: bool, how: str) -> list[Tensor]:
    """The quantiles and their indices. The axes of `q` come first."""
    axes = checked_axes(function, axis, x.ndim)
    rows, dims = arranging.merge_last(x, axes), q.dims + reduced_dims(x.dims, axes, keepdim)
    if rows.dims[-1] == 0:
        return [ops.full(dims, math.nan, floated(x).dtype), ops.full(dims, 0, dtypes.int64)]
    found = ordering.quantiles(rows, arranging.flat(q), how, skip_nan=function.startswith("nan"))
    return [ops.reshape(ops.move_axis(each, each.ndim - 1, 0), dims) for each in found]


def _define(prefix: str, remark: str) -> None:
    def quantile(x: Tensor, q: Any, axis: Any = None, keepdim: bool = False, interpolation: str = "linear") -> Tensor:
        checked_choice(f"{prefix}quantile", "interpolation", interpolation, _INTERPOLATIONS)
        if not isinstance(q, Tensor):
            fractions = np.array(q, np.float64)
            if not fractions.size or not np.all((fractions >= 0) & (fractions <= 1)):
                raise ValueError(f"{prefix}quantile: q must be one or more numbers in [0, 1], not {q}")
            q = ops.constant(fractions)
        q = ops.cast(ops.reshape(q, () if q.spec.size == 1 else (-1,)), dtypes.float64)
        return _quantiles(f"{prefix}quantile", floated(x), q, axis, keepdim, interpolation)[0]

    def median(x: Tensor, axis: Any = None, keepdim: bool = False, mode: str = "avg") -> Any:
        half = ops.scalar(0.5, dtypes.float64)
        if checked_choice(f"{prefix}median", "mode", mode, ("avg", "min")) == "avg":
            out = _quantiles(
                f"{prefix}median", x if x.dtype is dtypes.float64 else x.float(), half, axis, keepdim, "midpoint"
            )[0]
            return ops.cast(out, x.dtype) if prefix else out
        found = _quantiles(f"{prefix}median", x, half, axis, keepdim, "lower")
        return tuple(found) if isinstance(axis, int) else found[0]

    api(out=True)(named(f"{prefix}quantile", f"The elements below which the fractions `q` lie{remark}.", quantile))
    doc = f'The median{remark}. Of two middle elements, mode "min" takes the lower, and along one axis its index too.'
    doc += " With PyTorch's keywords `input` or `dim`, that mode is the default."
    api(out=True, torch_defaults={"mode": "min"})(named(f"{prefix}median", doc, median))


_define("", "")
_define("nan", ", ignoring NaN")


@api()
def bincount(x: Tensor, weights: Tensor | None = None, minlength: Any = 0) -> Tensor:
    """How often each integer from zero occurs in a vector, or the sum of its weights."""
    return counting.bincount(x, *([] if weights is None else [weights]), least=ops.as_dim(minlength))


@api()
def histogram_bin_edges(input: Tensor, bins: int = 100, min: float = 0.0, max: float = 0.0) -> Tensor:
    """The edges of the bins that `histogram` uses."""
    return ops.cast(histograms.equal_bins(input, bins, min, max), dtypes.float32)


@api()
def histogram(
    input: Tensor, bins: int = 100, min: float = 0.0, max: float = 0.0, weight: Any = None, density: bool = False
) -> Tensor:
    """The count, or weight, in equal bins from `min` to `max`; over the data's own range if they are equal."""
    return histograms.histogram(input, weight, bins, min, max, density)


@api()
def histogramdd(
    x: Tensor, bins: Any = 10, ranges: Any = None, density: bool = False, weights: Any = None
) -> tuple[Tensor, list[Tensor]]:
    """The histogram of points whose coordinates are in the last axis, and the edges of each axis."""
    if x.ndim < 2:
        raise ArgumentError(f"histogramdd takes rows of coordinates, not {x.spec}")
    columns = [arranging.flat(each) for each in ops.detach(x).unbind(-1)]
    bins = [bins] * len(columns) if isinstance(bins, int) else bins
    ranges = [0, 0] * len(columns) if ranges is None else ranges
    if len(bins) != len(columns) or len(ranges) != 2 * len(columns):
        raise ArgumentError(f"histogramdd needs bins and a range for each of the {len(columns)} coordinates")
    edges = [
        given
        if isinstance(given, Tensor)
        else ops.cast(histograms.equal_bins(column, given, *ranges[2 * at : 2 * at + 2]), x.dtype)
        for at, (column, given) in enumerate(zip(columns, bins))
    ]
    return ops.cast(histograms.binned(columns, edges, weights, density), x.dtype), edges
