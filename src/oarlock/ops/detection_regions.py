"""Pooling inside boxes. Each takes images, boxes (left, top, right, bottom), and the number of boxes in each image."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from oarlock.core import dtypes
from oarlock.core.dims import Dims
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, require_float, same_dims
from oarlock.ops.detection import image_of_each_box, require_boxes, require_counts

MAX_SAMPLES = 4096  # in one bin along one axis, however large a box claims to be


def _pooled(x: Spec, boxes: Spec, counts: Spec, *, bins: tuple[int, int], **_: Any) -> Spec:
    require(require_float(x).ndim == 4, "the input must be (images, channels, height, width)")
    require_boxes(boxes, 2)
    require_counts(counts)
    require(same_dims(counts.dims, x.dims[:1]), "each image needs its number of boxes")
    require(min(bins) > 0, "the output size must be positive")
    return Spec((boxes.dims[0], x.dims[1], *bins), x.dtype)


def _owners(boxes: np.ndarray, counts: np.ndarray) -> np.ndarray:
    if not np.isfinite(boxes).all():
        raise ValueError("the boxes to pool in must be finite")
    return image_of_each_box(counts, len(boxes))


@primitive
class box_owners:
    """The image of each box, once the boxes and their numbers have been checked. Kernels read it."""

    differentiable = False
    checks_values = True
    reference = _owners

    def infer(boxes: Spec, counts: Spec) -> Spec:
        return Spec(boxes.dims[:1], dtypes.int64)


def _rounded(x: Any) -> Any:
    return np.trunc(x + np.copysign(0.5, x))


def _sampling_weights(
    low: float, high: float, bins: int, size: int, *, scale: float, samples: int, aligned: bool
) -> np.ndarray:
    """(bins, size): the mean of evenly spaced linear interpolations in each bin."""
    length = (high - low) * scale if aligned else max((high - low) * scale, 1)
    count = min(samples if samples > 0 else max(math.ceil(length / bins), 0), MAX_SAMPLES)
    at = low * scale - 0.5 * aligned + (np.arange(bins * count) + 0.5) * (length / bins / max(count, 1))
    weights = np.maximum(1 - np.abs(at.clip(0, size - 1)[:, None] - np.arange(size)), 0)
    weights[(at < -1) | (at > size)] = 0
    return weights.reshape(bins, count, size).sum(1) / max(count, 1)


def _inside(start: Any, length: Any, bins: int, size: int) -> np.ndarray:
    """(bins, size): which whole pixels each bin touches."""
    edges = start + np.arange(bins + 1, dtype=np.float32) * (np.float32(length) / np.float32(bins))
    return (np.arange(size) >= np.floor(edges[:-1, None])) & (np.arange(size) < np.ceil(edges[1:, None]))


def _covering_weights(low: float, high: float, bins: int, size: int, *, scale: float) -> np.ndarray:
    start, stop = np.float32(_rounded(low) * scale), np.float32((_rounded(high) + 1) * scale)
    inside = _inside(start, max(stop - start, 0.1), bins, size)
    return inside / np.maximum(inside.sum(1, keepdims=True), 1)


def _mixes(boxes: np.ndarray, counts: np.ndarray, dims: Dims, bins: Dims, **options: Any) -> Iterator[Any]:
    """For each box: the part of the images that it reads, and the weights of that part's rows and columns."""
    weights_of: Any = _sampling_weights if "samples" in options else _covering_weights
    for image, box in zip(_owners(boxes, counts), boxes.tolist()):
        spans, matrices = [], []
        for axis in (0, 1):
            weights = weights_of(box[1 - axis], box[3 - axis], bins[axis], dims[2 + axis], **options)
            used = np.flatnonzero(weights.any(0))
            spans.append(slice(used[0], used[-1] + 1) if len(used) else slice(0, 0))
            matrices.append(weights[:, spans[-1]].astype(boxes.dtype))
        yield (image, slice(None), *spans), *matrices


@primitive
class roi_mean:
    """Each bin's mean: of interpolations, given `samples` (0 to suit the box) and `aligned`, or else of pixels."""

    vjp = (
        lambda grad, boxes, counts, x_spec, **attrs: roi_mean_grad(grad, boxes, counts, dims=x_spec.dims, **attrs),
        None,
        None,
    )
    infer = _pooled

    def reference(x: np.ndarray, boxes: np.ndarray, counts: np.ndarray, *, bins: Dims, **options: Any) -> np.ndarray:
        out = np.empty((len(boxes), x.shape[1], *bins), x.dtype)
        for at, (part, rows, columns) in enumerate(_mixes(boxes, counts, x.shape, bins, **options)):
            out[at] = rows @ x[part] @ columns.T
        return out


@primitive
class roi_mean_grad:
    vjp = (lambda grad, boxes, counts, dims, **attrs: roi_mean(grad, boxes, counts, **attrs), None, None)

    def infer(y: Spec, boxes: Spec, counts: Spec, *, dims: Dims, **attrs: Any) -> Spec:
        x = Spec(dims, y.dtype)
        require(same_dims(_pooled(x, boxes, counts, **attrs).dims, y.dims), "the gradient does not fit the boxes")
        return x

    def reference(y: np.ndarray, boxes: np.ndarray, counts: np.ndarray, *, dims: Dims, **attrs: Any) -> np.ndarray:
        out = np.zeros(dims, y.dtype)
        for at, (part, rows, columns) in enumerate(_mixes(boxes, counts, dims, **attrs)):
            out[part] += rows.T @ y[at] @ columns
        return out


@primitive
class roi_argmax:
    """The row-major place in `x` of each bin's largest pixel, or -1 for a bin with none."""

    differentiable = False

    def infer(x: Spec, boxes: Spec, counts: Spec, *, bins: tuple[int, int], scale: float) -> Spec:
        return Spec(_pooled(x, boxes, counts, bins=bins).dims, dtypes.int64)

    def reference(x: np.ndarray, boxes: np.ndarray, counts: np.ndarray, *, bins: Dims, scale: float) -> np.ndarray:
        _, channels, height, width = x.shape
        out = np.full((len(boxes), channels, *bins), -1)
        for at, (image, box) in enumerate(zip(_owners(boxes, counts), _rounded(boxes * scale))):
            rows, columns = (
                _inside(box[1 - axis], max(box[3 - axis] - box[1 - axis] + 1, 1), bins[axis], x.shape[2 + axis])
                for axis in (0, 1)
            )
            planes = x[image].reshape(channels, height * width)
            for i, j in np.ndindex(*bins):
                if len(pixels := (np.flatnonzero(rows[i])[:, None] * width + np.flatnonzero(columns[j])).ravel()):
                    first = (image * channels + np.arange(channels)) * height * width
                    out[at, :, i, j] = first + pixels[planes[:, pixels].argmax(1)]
        return out
