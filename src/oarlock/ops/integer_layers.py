"""Layers on bytes. Activations are uint8 and weights int8, and sums are exact int32.

`zero` is the byte that stands for the number zero, which is also what padding holds. Scales are left to the elementwise
work that follows. The decompositions, which serve devices, add in float32 and so round sums beyond 2**24.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from oarlock.core import dtypes
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require, same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops import windows
from oarlock.ops.convolution import conv
from oarlock.ops.elementwise import Elementwise, cast
from oarlock.ops.functions import rint
from oarlock.ops.pooling import max_pool, sum_pool
from oarlock.ops.products import matmul

MAX_DEPTH = 2**31 // (255 * 128)  # products in one sum


def _typed(spec: Spec, dtype: dtypes.DType) -> Spec:
    if spec.dtype is not dtype:
        raise TypeError(f"expected {dtype.label}, not {spec.dtype.label}")
    return Spec(spec.dims, dtypes.float32)


def _floats(x: Tensor) -> Tensor:
    return cast(x, dtypes.float32)


def _sums(x: Tensor) -> Tensor:
    return cast(rint(x), dtypes.int32)


# The nearest of 0 to 255, with ties to the even one. NaN gives 0.
to_byte = Elementwise(
    "to_byte",
    infer=lambda x: Spec(_typed(x, dtypes.float32).dims, dtypes.uint8),
    reference=lambda x: np.rint(np.minimum(np.fmax(x, 0), 255)).astype(np.uint8),
    differentiable=False,
)


def _check_layer(depth: Any, channels: Any, zero: Spec) -> None:
    require(same_dims(_typed(zero, dtypes.uint8).dims, (channels,)), "there must be a zero for each input channel")
    require(depth <= MAX_DEPTH, f"a sum of more than {MAX_DEPTH} products could overflow")


@primitive
class integer_matmul:
    """`(x - zero) @ weight`, for a matrix of weights and a zero for each of its rows."""

    differentiable = False

    def infer(x: Spec, weight: Spec, zero: Spec) -> Spec:
        require(weight.ndim == 2, "the weight must be a matrix")
        _check_layer(weight.dims[0], weight.dims[0], zero)
        return Spec(matmul.infer(_typed(x, dtypes.uint8), _typed(weight, dtypes.int8)).dims, dtypes.int32)

    def reference(x: np.ndarray, weight: np.ndarray, zero: np.ndarray) -> np.ndarray:
        return ((x.astype(np.float64) - zero) @ weight).astype(np.int32)

    def decompose(x: Tensor, weight: Tensor, zero: Tensor) -> Tensor:
        return _sums(matmul(_floats(x) - _floats(zero), _floats(weight)))


@primitive
class integer_conv:
    """`conv(x - zero, weight)`, with a zero for each channel of `x`."""

    differentiable = False

    def infer(x: Spec, weight: Spec, zero: Spec, **geometry: Any) -> Spec:
        out = conv.infer(_typed(x, dtypes.uint8), _typed(weight, dtypes.int8), **geometry)
        _check_layer(math.prod(weight.dims[1:]), x.dims[1], zero)
        return Spec(out.dims, dtypes.int32)

    def reference(x: np.ndarray, weight: np.ndarray, zero: np.ndarray, *, groups: int, **geometry: Any) -> np.ndarray:
        window, strides, dilations = weight.shape[2:], geometry["strides"], geometry["dilations"]
        places = windows.output_size(x.shape[2:], window, **geometry)
        image = np.pad(x - zero.astype(np.float64).reshape(-1, *[1] * len(window)), ((0, 0), (0, 0), *geometry["pads"]))
        filters = weight.reshape(groups, len(weight) // groups, weight.shape[1], math.prod(window))
        total = np.zeros((len(x), *filters.shape[:2], math.prod(places)))
        for number, tap in enumerate(windows.taps(window)):
            spans = [
                slice(at * gap, at * gap + n * step, step) for at, gap, n, step in zip(tap, dilations, places, strides)
            ]
            seen = image[(slice(None), slice(None), *spans)].reshape(len(x), groups, weight.shape[1], total.shape[3])
            total += filters[..., number] @ seen
        return total.reshape(len(x), len(weight), *places).astype(np.int32)

    def decompose(x: Tensor, weight: Tensor, zero: Tensor, **geometry: Any) -> Tensor:
        return _sums(conv(_floats(x) - windows.per_channel(_floats(zero), x.ndim), _floats(weight), **geometry))


@primitive
class integer_max_pool:
    differentiable = False

    def infer(x: Spec, **geometry: Any) -> Spec:
        return Spec(max_pool.infer(_typed(x, dtypes.uint8), **geometry).dims, x.dtype)

    def decompose(x: Tensor, **geometry: Any) -> Tensor:
        return to_byte(max_pool(_floats(x), **geometry))


@primitive
class integer_sum_pool:
    """The sum of `x - zero` over each window, as a float32."""

    differentiable = False

    def infer(x: Spec, *, zero: int, **geometry: Any) -> Spec:
        return sum_pool.infer(_typed(x, dtypes.uint8), scale=1.0, **geometry)  # type: ignore[no-any-return]

    def decompose(x: Tensor, *, zero: int, **geometry: Any) -> Tensor:
        return sum_pool(_floats(x) - float(zero), scale=1.0, **geometry)  # type: ignore[no-any-return]
