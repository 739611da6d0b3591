"""Padding rules of sliding windows, and the kinds of pooling. Images are (batch, channels, *space)."""

# mypy: disable-error-code="misc"
from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim, Dims
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, require_float
from oarlock.core.tensor import Tensor
from oarlock.ops import windows
from oarlock.ops.elementwise import fused
from oarlock.ops.gathering import gather_along
from oarlock.ops.resize import resize
from oarlock.ops.shapes import Pads

_MOST_UNROLLED_TAPS = 16


def same_pads(size: Dims, window: Dims, strides: Dims) -> Pads:
    """The padding that gives an output of the input's size over the stride, rounded up."""
    require(all(stride > 0 for stride in strides), "strides must be positive")
    totals = [sym.maximum((n + s - 1) // s * s - s + k - n, 0) for n, k, s in zip(size, window, strides)]
    return tuple([(total // 2, total - total // 2) for total in totals])


def transposed_size(size: Dims, window: Dims, strides: Dims, pads: Pads, dilations: Dims) -> Dims:
    """The smallest space that a convolution turns into `size`."""
    axes = zip(size, window, strides, pads, dilations)
    return tuple([(n - 1) * s - before - after + (k - 1) * d + 1 for n, k, s, (before, after), d in axes])


def _overhang(size: Dims, window: Dims, strides: Dims, pads: Pads, ceil_mode: bool) -> Dims:
    """How far the last window reaches beyond the padding.

    Paddle's division truncates, so it keeps a lone window that overhangs by up to a stride more. Models rely on that.
    """
    require(min(strides) > 0, "strides must be positive")
    lacks = [k - n - before - after for n, k, (before, after) in zip(size, window, pads)]
    overhang = []
    for lack, stride in zip(lacks, strides):
        is_futile = stride == 1 or sym.less((stride - 1) * (1 + ceil_mode), lack)
        overhang.append(0 if is_futile else sym.maximum(lack, lack % stride if ceil_mode else 0))
    return tuple(overhang)


def _geometry(window: Dims, strides: Dims, pads: Pads, overhang: Dims) -> dict[str, Any]:
    if overhang.count(0) < len(overhang):
        pads = tuple([(before, after + extra) for (before, after), extra in zip(pads, overhang)])
    return {"window": window, "strides": strides, "pads": pads, "dilations": (1,) * len(window)}


def _pool(x: Tensor, *, kind: str, window: Dims, strides: Dims, pads: Pads, ceil_mode: bool) -> Tensor:
    size = x.dims[2:]
    geometry = _geometry(window, strides, pads, _overhang(size, window, strides, pads, ceil_mode))
    if kind == "max":
        return ops.max_pool(x, **geometry)
    if kind == "sum":
        return ops.sum_pool(x, scale=1.0, **geometry)
    scale = 1 / (math.prod(window) or 1)
    total = ops.sum_pool(x, scale=scale, **geometry)
    uncounted = geometry["pads"]
    if kind == "inclusive":
        uncounted = tuple([(0, sym.maximum(after - before, 0)) for before, after in uncounted])
    if all(pair == (0, 0) for pair in uncounted):
        return total
    counted = [n + sum(whole) - sum(left_out) for n, whole, left_out in zip(size, geometry["pads"], uncounted)]
    share = ops.sum_pool(ops.full((1, 1, *counted), 1, x.dtype), scale=scale, **geometry | {"pads": uncounted})
    return total / ops.maximum(share, scale)  # a window that covers nothing gives zero


@primitive
class pool:
    """Waits for the sizes, on which the padding depends. `kind` is max, sum, or the mean: exclusive or inclusive."""

    decompose = _pool

    def infer(x: Spec, *, kind: str, window: Dims, strides: Dims, pads: Pads, ceil_mode: bool) -> Spec:
        geometry = _geometry(window, strides, pads, _overhang(x.dims[2:], window, strides, pads, ceil_mode))
        return ops.max_pool.infer(x, **geometry)


def _pooled(kind: str, x: Tensor, window: Dims, strides: Dims, pads: Pads, ceil_mode: bool = False) -> Tensor:
    apply = _pool if sym.all_known(*x.dims[2:]) else pool
    return apply(x, kind=kind, window=window, strides=strides, pads=pads, ceil_mode=ceil_mode)


max_pool = functools.partial(_pooled, "max")
sum_pool = functools.partial(_pooled, "sum")


def avg_pool(
    x: Tensor, window: Dims, strides: Dims, pads: Pads, ceil_mode: bool = False, exclusive: bool = True
) -> Tensor:
    """Unless `exclusive`, padding counts towards the mean; as in Paddle, no more of it at the end than at the start."""
    return _pooled("exclusive" if exclusive else "inclusive", x, window, strides, pads, ceil_mode)


def _places(starts: Tensor, ends: Tensor, taps: Dim) -> Tensor:
    """A row of `taps` indices for each window along one axis. A short window repeats its last."""
    return ops.minimum(ops.unsqueeze(starts, 1) + ops.iota(taps, dtypes.int64), ops.unsqueeze(ends - 1, 1))


def _row_starts(lead: Dims, length: Dim, rank: int) -> Tensor:
    return ops.reshape(ops.iota(math.prod(lead), dtypes.int64) * length, (*lead, *[1] * (rank - len(lead))))


def take_last(x: Tensor, index: Tensor) -> Tensor:
    """For each row of `x`, the elements at the in-range places in the later axes of `index`."""
    if index.ndim == x.ndim:
        return gather_along(x, ops.broadcast_to(index, (*x.dims[:-1], index.dims[-1])), axis=x.ndim - 1)
    flat = ops.reshape(x, (x.spec.size,))
    return ops.gather(flat, index + _row_starts(x.dims[:-1], x.dims[-1], index.ndim), axis=0)


@primitive
class max_places:
    """The place in the flattened space of each window's first maximum. Each axis has starts and ends in `bounds`."""

    differentiable = False

    def infer(x: Spec, *bounds: Spec, taps: Dims) -> Spec:
        require(0 not in require_float(x).dims[2:], "an empty image cannot be pooled")
        return Spec((*x.dims[:2], *[starts.dims[0] for starts in bounds[::2]]), dtypes.int64)

    def decompose(x: Tensor, *bounds: Tensor, taps: Dims) -> Tensor:
        rank, places = len(taps), ops.scalar(0, dtypes.int64)
        for axis, (starts, ends) in enumerate(zip(bounds[::2], bounds[1::2])):
            dims: list[Dim] = [1] * (2 * rank)
            dims[axis], dims[rank + axis] = starts.dims[0], taps[axis]
            inside = ops.minimum(ops.maximum(_places(starts, ends, taps[axis]), 0), x.dims[2 + axis] - 1)
            places = places * x.dims[2 + axis] + ops.reshape(inside, dims)
        places = ops.reshape(places, (*places.dims[:rank], math.prod(places.dims[rank:])))
        flat = ops.reshape(x, (*x.dims[:2], math.prod(x.dims[2:])))
        tap = ops.argmax(ops.gather(ops.detach(flat), places, axis=2), axis=rank + 2)
        first_taps = _row_starts(places.dims[:rank], places.dims[rank], rank)
        return ops.gather(ops.reshape(places, (places.spec.size,)), tap + first_taps, axis=0)


def max_within(x: Tensor, bounds: Sequence[tuple[Tensor, Tensor, Dim]]) -> tuple[Tensor, Tensor]:
    """The maximum of each window, and its int32 place in the flattened space.

    `bounds` has, for each axis of space, the windows' starts and ends, and the most taps that one covers.
    """
    edges = [edge for starts, ends, _ in bounds for edge in (starts, ends)]
    index = max_places(x, *edges, taps=tuple([taps for _, _, taps in bounds]))
    flat, places = (ops.reshape(each, (*x.dims[:2], math.prod(each.dims[2:]))) for each in (x, index))
    return ops.reshape(gather_along(flat, places, axis=2), index.dims), ops.cast(index, dtypes.int32)


@primitive
class max_pool_index:
    """The int32 place in the flattened space of each of the maxima `best`, or -1 for a window that covers nothing."""

    differentiable = False

    def infer(x: Spec, best: Spec, **geometry: Any) -> Spec:
        return Spec(best.dims, dtypes.int32)

    def decompose(x: Tensor, best: Tensor, **geometry: Any) -> Tensor:
        places = ops.reshape(ops.iota(math.prod(x.dims[2:]), dtypes.int32), (1, 1, *x.dims[2:]))
        taps = zip(windows.tap_views(x, **geometry), windows.tap_views(places, fill=-1, **geometry))
        index = ops.scalar(-1, dtypes.int32)
        for seen, place in reversed(list(taps)):
            index = ops.where(((seen == best) | ops.isnan(seen)) & (place >= 0), place, index)
        return index


def max_pool_with_index(
    x: Tensor, window: Dims, strides: Dims, pads: Pads, ceil_mode: bool = False
) -> tuple[Tensor, Tensor]:
    size = x.dims[2:]
    geometry = _geometry(window, strides, pads, _overhang(size, window, strides, pads, ceil_mode))
    if math.prod(window) <= _MOST_UNROLLED_TAPS:
        best = max_pool(x, window, strides, pads, ceil_mode)
        return best, max_pool_index(x, best, **geometry)
    counts = windows.output_size(size, **geometry)
    starts = [ops.iota(count, dtypes.int64) * stride - pad[0] for count, stride, pad in zip(counts, strides, pads)]
    return max_within(x, [(start, start + taps, taps) for start, taps in zip(starts, window)])


def max_unpool(x: Tensor, index: Tensor, size: Dims) -> Tensor:
    """Zeros of the space `size`, with each element of `x` at its place in the flattened space."""
    length, lead = math.prod(size), x.dims[:2]
    index = ops.wrap_index(index, size=length, user="max_unpool", negative=False) + _row_starts(lead, length, x.ndim)
    zeros = ops.filled((math.prod(lead) * length,), 0, x.dtype)
    return ops.reshape(ops.scatter(zeros, index, x, axis=0, add=False), (*lead, *size))


def _adaptive_bounds(length: Dim, count: Dim) -> tuple[Tensor, Tensor, Dim]:
    steps = ops.iota(count, dtypes.int64) * length
    return steps // count, (steps + (length + count - 1)) // count, (length + count - 1) // count + 1


def _even_windows(x: Tensor, size: Dims) -> dict[str, Any] | None:
    """The geometry of ordinary pooling to `size`, if that does the job."""
    require(len(size) == x.ndim - 2 and not any(sym.less(n, 1) for n in size), "the output's sizes must be positive")
    require(0 not in x.dims[2:], "an empty image cannot be pooled")
    if not sym.all_known(*x.dims[2:], *size) or any(length % count for length, count in zip(x.dims[2:], size)):
        return None
    window = tuple([length // count for length, count in zip(x.dims[2:], size)])
    return _geometry(window, window, ((0, 0),) * len(size), ())


def _adaptive_means(x: Tensor, *, size: Dims) -> Tensor:
    if geometry := _even_windows(x, size):
        return ops.sum_pool(x, scale=1 / math.prod(geometry["window"]), **geometry)
    return resize(x, size=size, factors=(None,) * len(size), mode="area", align="origin", antialias=False)


@primitive
class adaptive_mean:
    """Waits for the sizes to be known, since they decide whether ordinary pooling will do."""

    def infer(x: Spec, *, size: Dims) -> Spec:
        return Spec((*require_float(x).dims[:2], *size), x.dtype)

    decompose = _adaptive_means


def adaptive_avg_pool(x: Tensor, size: Dims) -> Tensor:
    """The means of windows that are laid out to give the space `size`."""
    if size.count(1) == x.ndim - 2 and 0 not in x.dims[2:]:
        return ops.reduce_mean(x, range(2, x.ndim), True)
    if size == x.dims[2:]:
        return ops.copy(x)
    return _adaptive_means(x, size=size) if sym.all_known(*x.dims[2:], *size) else adaptive_mean(x, size=size)


def adaptive_max_pool_with_index(x: Tensor, size: Dims) -> tuple[Tensor, Tensor]:
    _even_windows(x, size)
    return max_within(x, [_adaptive_bounds(length, count) for length, count in zip(x.dims[2:], size)])


def adaptive_max_pool(x: Tensor, size: Dims) -> Tensor:
    geometry = _even_windows(x, size)
    return ops.max_pool(x, **geometry) if geometry else adaptive_max_pool_with_index(x, size)[0]


def _fractional_bounds(length: int, count: int, taps: int, offset: Tensor) -> tuple[Tensor, Tensor, int]:
    """Graham's pseudo-random windows. Without `taps`, each one ends where the next begins."""
    if not 0 < count <= length - max(taps - 1, 0):
        raise ValueError(f"fractional_max_pool: {count} windows do not fit into an axis of {length}")
    ratio = float(np.float32(length - taps) / np.float32(max(count - (taps > 0), 1)))
    if not taps:
        whole = length // count
        offset = offset * min((whole + 2) / ratio - 1, (length + 1 - whole) / ratio - (count - 1))
    edges = ops.floor((ops.iota(count + 1, dtypes.float32) + offset) * ratio) - ops.floor(offset * ratio)
    edges = ops.cast(edges, dtypes.int64)
    starts = ops.narrow(edges, 0, 0, count)
    return starts, starts + taps if taps else ops.narrow(edges, 0, 1, count), taps or math.ceil(ratio) + 1


def fractional_max_pool(x: Tensor, size: Dims, window: Dims, offset: float | None) -> tuple[Tensor, Tensor]:
    """The maxima of unevenly placed windows, and their places. Without an `offset`, one is drawn."""
    drawn = ops.scalar(offset, dtypes.float32) if offset else ops.uniform((), dtypes.float32)
    axes = zip(x.dims[2:], size, window, strict=True)
    return max_within(x, [_fractional_bounds(length, count, taps, drawn) for length, count, taps in axes])


def _root(total: Tensor, *, order: float) -> Tensor:
    return ops.where(total == 0, 0, ops.where(total == 0, 1, total) ** (1 / order))


_lp_root = fused(_root, "lp_root")


def lp_pool(x: Tensor, window: Dims, strides: Dims, pads: Pads, ceil_mode: bool, *, order: float) -> Tensor:
    """The root of the sum of powers over each window."""
    if order == 0:
        raise ValueError("lp_pool: norm_type cannot be zero")
    if order == math.inf:
        return max_pool(x, window, strides, pads, ceil_mode)
    return _lp_root(sum_pool(x ** float(order), window, strides, pads, ceil_mode), order=float(order))
