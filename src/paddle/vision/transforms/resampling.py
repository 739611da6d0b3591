"""Resizing and warping of arrays, height by width by channels, with OpenCV's conventions and no need for it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np


def as_type(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    if dtype.kind in "iu":
        values = np.clip(np.floor(values + 0.5), np.iinfo(dtype).min, np.iinfo(dtype).max)
    return values.astype(dtype)


def _cubic(distance: np.ndarray) -> np.ndarray:
    near = (1.25 * distance - 2.25) * distance**2 + 1
    return np.where(distance <= 1, near, -0.75 * (distance - 1) * (distance - 2) ** 2)


# Each filter's radius, and its weight by distance.
_FILTERS: dict[str, tuple[int, Callable[[np.ndarray], np.ndarray]]] = {
    "bilinear": (1, lambda distance: 1 - distance),
    "bicubic": (2, _cubic),
    "lanczos": (4, lambda distance: np.sinc(distance) * np.sinc(distance / 4)),
}


def _taps(places: np.ndarray, method: str) -> tuple[np.ndarray, np.ndarray]:
    """The indices around each place and their weights, along a new first axis."""
    if method == "nearest":
        return np.rint(places).astype(np.intp)[None], np.ones((1, *places.shape))
    if method not in _FILTERS:
        raise ValueError(f"there is no interpolation {method!r} for arrays")
    radius, weight = _FILTERS[method]
    indices = np.add.outer(np.arange(1 - radius, radius + 1), np.floor(places).astype(np.intp))
    weights = weight(abs(indices - places))
    return indices, weights / weights.sum(0)


def _area_taps(starts: np.ndarray, step: float) -> tuple[np.ndarray, np.ndarray]:
    indices = np.add.outer(np.arange(int(step) + 2), starts.astype(np.intp))
    return indices, np.clip(np.minimum(indices + 1, starts + step) - np.maximum(indices, starts), 0, None) / step


def resize(image: np.ndarray, size: tuple[int, int], method: str) -> np.ndarray:
    values = image
    for axis, length in enumerate(size):
        step, last = image.shape[axis] / length, image.shape[axis] - 1
        starts = np.arange(length) * step
        if method == "nearest":
            values = values.take(np.minimum(starts.astype(np.intp), last), axis)
            continue
        indices, weights = _area_taps(starts, step) if method == "area" else _taps(starts + (step - 1) / 2, method)
        weights = weights.astype(np.result_type(image, np.float32)).reshape(
            *weights.shape, *[1] * (image.ndim - 1 - axis)
        )
        values = sum(values.take(index, axis, mode="clip") * weight for index, weight in zip(indices, weights))  # type: ignore[assignment]
    return values if method == "nearest" else as_type(values, image.dtype)


def warp(image: np.ndarray, source: np.ndarray, size: tuple[int, int], method: str, fill: Any) -> np.ndarray:
    """`source` is the 3x3 matrix that takes a pixel's (x, y, 1) in the result to its place in `image`."""
    ys, xs = np.indices(size)
    x, y, w = np.tensordot(source, np.stack([xs, ys, np.ones(size)]), 1)
    (height, width), pixels = image.shape[:2], image.reshape(*image.shape[:2], -1)
    framed = np.empty((height + 2, width + 2, pixels.shape[2]), np.result_type(image, np.float32))
    framed[...] = 0 if fill is None else fill
    framed[1:-1, 1:-1] = pixels
    with np.errstate(all="ignore"):
        rows, columns = (
            _taps(np.nan_to_num(part / w).clip(-9, length + 9), method) for part, length in ((y, height), (x, width))
        )
    total = np.zeros((*size, pixels.shape[2]))
    for row, row_weight in zip(rows[0].clip(-1, height) + 1, rows[1]):
        for column, column_weight in zip(columns[0].clip(-1, width) + 1, columns[1]):
            total += framed[row, column] * (row_weight * column_weight)[..., None]
    return as_type(total, image.dtype).reshape(*size, *image.shape[2:])
