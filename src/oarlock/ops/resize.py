"""Resizing of the axes after batch and channel. Each axis is a sum of a few weighted taps, which `axis_taps` lists.

Attributes: `size`, the new space; `mode`, "nearest", "linear", "cubic" or "area"; `factors`, for each axis the scale
that places the samples, or None for the sizes' ratio; `align`, "corners", "centres" or "origin"; and `antialias`.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dims
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, require_float
from oarlock.core.tensor import Tensor
from oarlock.ops.constants import constant
from oarlock.ops.elementwise import cast, copy
from oarlock.ops.gathering import gather

Taps = tuple[np.ndarray, np.ndarray]  # indices and weights, each (taps, places)


def _triangle(distance: np.ndarray) -> np.ndarray:
    return np.maximum(1 - np.abs(distance), 0)


def _cubic(distance: np.ndarray, a: float) -> np.ndarray:
    """Keys' kernel."""
    d = np.abs(distance)
    return np.where(d <= 1, ((a + 2) * d - (a + 3)) * d * d + 1, np.where(d < 2, (((d - 5) * d + 8) * d - 4) * a, 0))


def _smoothing_taps(length: int, count: int, step: float, mode: str) -> Taps:
    """A kernel that is as much wider as the image gets smaller, cut at the edges."""
    stretch = max(step, 1)
    reach, centres = stretch * (1 if mode == "linear" else 2), (np.arange(count) + 0.5) * step
    index = np.floor(centres - reach + 0.5).astype(np.int64) + np.arange(int(np.ceil(2 * reach)) + 1)[:, None]
    distance = (index + 0.5 - centres) / stretch
    weights = (_triangle(distance) if mode == "linear" else _cubic(distance, -0.5)) * ((index >= 0) & (index < length))
    total = weights.sum(0)
    return index.clip(0, length - 1), weights / np.where(total == 0, 1, total)


def _area_taps(length: int, count: int) -> Taps:
    """The windows of adaptive pooling. A short one reads its last element again, and splits that one's weight."""
    edges = np.arange(count + 1, dtype=np.int64) * length
    starts, ends = edges[:-1] // count, -(-edges[1:] // count)
    sizes = ends - starts
    index = np.minimum(starts + np.arange(sizes.max())[:, None], ends - 1)
    return index, 1 / sizes / np.where(index == ends - 1, sizes.max() - sizes + 1, 1)


def axis_taps(
    length: int, count: int, factor: float | None, rank: int, *, mode: str, align: str, antialias: bool
) -> Taps:
    """How `count` places are read from an axis of `length`, one of `rank` axes."""
    if mode == "area":
        return _area_taps(length, count)
    if count == 1 and ((rank == 2 and not antialias) or align == "corners"):
        step = 0.0  # Paddle then reads the first pixel
    elif align == "corners":
        step = (length - 1) / (count - 1)
    else:
        step = 1 / factor if factor else length / count
    if antialias:
        return _smoothing_taps(length, count, step, mode)
    if mode == "nearest":  # in float32, as Paddle decides near-ties
        places = np.arange(count, dtype=np.float32) * np.float32(step) + np.float32(0.5 * (align == "corners"))
        return places.astype(np.int64).clip(0, length - 1)[None], np.ones((1, count))
    places = (np.arange(count) + 0.5) * step - 0.5 if align == "centres" else np.arange(count) * step
    index = np.floor(places).astype(np.int64) + np.array([0, 1] if mode == "linear" else [-1, 0, 1, 2])[:, None]
    weights = _triangle(index - places) if mode == "linear" else _cubic(index - places, -0.75)
    return index.clip(0, length - 1), weights


def transposed_taps(taps: Taps, length: int) -> Taps:
    """For each element that was read, the places that it went to. Unused slots have a weight of zero."""
    sources, places = taps[0].ravel(), np.broadcast_to(np.arange(taps[0].shape[1]), taps[0].shape).ravel()
    order = np.argsort(sources, kind="stable")
    order = order[taps[1].ravel()[order] != 0]
    sources = sources[order]
    slots = np.arange(len(order)) - np.searchsorted(sources, sources)
    index = np.zeros((slots.max(initial=0) + 1, length), np.int64)
    weights = np.zeros(index.shape)
    index[slots, sources], weights[slots, sources] = places[order], taps[1].ravel()[order]
    return np.where(weights == 0, index[0], index), weights


def factors_in_use(source: Dims, size: Dims, factors: tuple[float | None, ...]) -> tuple[float | None, ...]:
    """Paddle leaves an image alone if its size does not change, whatever the factors."""
    return (None,) * len(size) if any(factors) and source == size else factors


def all_taps(source: Dims, size: Dims, factors: tuple[float | None, ...], **options: Any) -> list[Taps]:
    """The taps of each axis."""
    return [axis_taps(*axis, len(size), **options) for axis in zip(source, size, factors_in_use(source, size, factors))]


def _resampled(x: Tensor, axes: list[Taps]) -> Tensor:
    out = cast(x, dtypes.widened(x.dtype))
    for axis, (index, weights) in reversed(list(enumerate(axes, 2))):
        terms = []
        for places, shares in zip(index, weights):
            if shares.any() or not weights.any():
                is_identity = np.array_equal(places, np.arange(out.dims[axis]))
                term = out if is_identity else gather(out, constant(places.copy()), axis=axis)
                shares = shares.reshape(-1, *[1] * (x.ndim - axis - 1))
                terms.append(term if (shares == 1).all() else term * constant(shares.astype(out.dtype.numpy)))
        out = sum(terms[1:], terms[0])
    return copy(x) if out is x else cast(out, x.dtype)


def _resized(x: Spec, *, size: Dims, factors: tuple[float | None, ...], mode: str, align: str, antialias: bool) -> Spec:
    require(len(size) == len(factors) == x.ndim - 2 > 0, "each axis of space needs a size")
    require(
        mode in ("nearest", "linear", "cubic", "area") and align in ("corners", "centres", "origin"), "unknown mode"
    )
    require(not any(sym.less(length, 1) for length in (*size, *x.dims[2:])), "the old and new sizes must be positive")
    return Spec((*x.dims[:2], *size), (x if mode == "nearest" else require_float(x)).dtype)


@primitive
class resize:
    infer = _resized
    vjp = (lambda grad, x_spec, **attrs: resize_grad(grad, source=x_spec.dims[2:], **attrs),)

    def decompose(x: Tensor, **attrs: Any) -> Tensor:
        return _resampled(x, all_taps(x.dims[2:], **attrs))


@primitive
class resize_grad:
    """The gradient of `resize` for an input whose space is `source`."""

    vjp = (lambda grad, **attrs: resize(grad, **{name: value for name, value in attrs.items() if name != "source"}),)

    def infer(y: Spec, *, source: Dims, **attrs: Any) -> Spec:
        x = Spec((*y.dims[:2], *source), y.dtype)
        require(not any(map(sym.differ, _resized(x, **attrs).dims, y.dims)), "the gradient does not fit the output")
        return x

    def decompose(y: Tensor, *, source: Dims, **attrs: Any) -> Tensor:
        return _resampled(y, list(map(transposed_taps, all_taps(source, **attrs), source)))
