"""The patches that a window sees, as columns, and the sum of such columns back into an image."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from oarlock.core.dims import Dims, differ
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require
from oarlock.core.tensor import Tensor
from oarlock.ops import windows
from oarlock.ops.elementwise import copy
from oarlock.ops.shapes import Pads, narrow, reshape, squeeze, stack


def _zeros(dims: Dims, dtype: np.dtype, window: Dims, strides: Dims, pads: Pads, dilations: Dims) -> list[np.ndarray]:
    """Two views of a padded image of zeros: the image itself, and (batch, channels, *window, *places)."""
    padded = np.zeros((*dims[:2], *[before + size + after for size, (before, after) in zip(dims[2:], pads)]), dtype)
    steps = [stride * step for steps in (dilations, strides) for stride, step in zip(padded.strides[2:], steps)]
    shape = (*dims[:2], *window, *windows.output_size(dims[2:], window, strides, pads, dilations))
    inner: Any = [slice(before, before + size) for size, (before, _) in zip(dims[2:], pads)]
    return [padded[(..., *inner)], as_strided(padded, shape, (*padded.strides[:2], *steps))]


@primitive
class unfold:
    """What the window sees, as (batch, channels * taps, places)."""

    exact_types = True
    vjp = (lambda grad, x_spec, **geometry: fold(grad, size=x_spec.dims[2:], **geometry),)

    def infer(x: Spec, **geometry: Any) -> Spec:
        places = windows.output_size(x.dims[2:], **geometry)
        return Spec((x.dims[0], x.dims[1] * math.prod(geometry["window"]), math.prod(places)), x.dtype)

    def reference(x: np.ndarray, **geometry: Any) -> np.ndarray:
        image, seen = _zeros(x.shape, x.dtype, **geometry)
        image[...] = x
        return seen.copy().reshape(len(x), math.prod(seen.shape[1 : x.ndim]), math.prod(seen.shape[x.ndim :]))

    def decompose(x: Tensor, **geometry: Any) -> Tensor:
        return reshape(stack(windows.tap_views(x, **geometry), 2), unfold.infer(x.spec, **geometry).dims)


@primitive
class fold:
    """The transpose of `unfold`, for an image whose space is `size`."""

    vjp = (lambda grad, **attrs: unfold(grad, **{name: value for name, value in attrs.items() if name != "size"}),)

    def infer(x: Spec, *, size: Dims, **geometry: Any) -> Spec:
        places, taps = windows.output_size(size, **geometry), math.prod(geometry["window"])
        require(x.ndim == 3 and not differ(x.dims[2], math.prod(places)), f"the input is not {places} windows")
        require(not differ(x.dims[1] % taps, 0), f"the window's {taps} taps must divide axis 1")
        return Spec((x.dims[0], x.dims[1] // taps, *size), x.dtype)

    def reference(x: np.ndarray, *, size: Dims, **geometry: Any) -> np.ndarray:
        window = geometry["window"]
        image, seen = _zeros((len(x), x.shape[1] // math.prod(window), *size), x.dtype, **geometry)
        parts, whole = x.reshape(seen.shape), (slice(None),) * 2
        if math.prod(window) <= x.shape[2]:  # neither one tap's places overlap, nor one place's taps
            regions = [(*whole, *tap) for tap in np.ndindex(*window)]
        else:
            regions = [(..., *place) for place in np.ndindex(*seen.shape[-len(window) :])]
        for region in regions:
            seen[region] += parts[region]
        return image.copy()

    def decompose(x: Tensor, *, size: Dims, **geometry: Any) -> Tensor:
        taps = math.prod(geometry["window"])
        columns = reshape(x, (x.dims[0], x.dims[1] // taps, taps, *windows.output_size(size, **geometry)))
        return copy(windows.sum_taps([squeeze(narrow(columns, 2, tap, 1), 2) for tap in range(taps)], size, **geometry))
