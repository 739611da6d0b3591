"""Random numbers. Each element is a hash of a key and its own index, so kernels can draw them in any order."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from oarlock.core import dtypes, rng
from oarlock.core.dims import Dim, Dims
from oarlock.core.dtypes import DType
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, require
from oarlock.core.tensor import Tensor
from oarlock.ops.constants import constant
from oarlock.ops.elementwise import cast, fused, where
from oarlock.ops.functions import cos, log, sqrt
from oarlock.ops.shapes import require_sizes

KEY = Spec((), dtypes.int64)


@primitive
class next_key:
    """A new key from the default generator. A compiled graph gets it as an input."""

    differentiable = False
    stateful = True

    def infer() -> Spec:
        return KEY

    def reference() -> np.ndarray:
        return np.array(rng.default_generator.next_seed(), np.int64)


@primitive
class generator_state:
    """Where the default generator stands, so that work that is done again can draw the same numbers."""

    differentiable = False
    stateful = True

    def infer() -> Spec:
        return Spec((2,), dtypes.uint64)

    def reference() -> np.ndarray:
        return np.array([part % 2**64 for part in rng.default_generator.snapshot()], np.uint64)


def _scramble(bits: np.ndarray) -> np.ndarray:
    """A bijection of uint32 in which each input bit flips half of the output bits."""
    bits = (bits ^ bits >> np.uint32(16)) * np.uint32(0x7FEB352D)
    bits = (bits ^ bits >> np.uint32(15)) * np.uint32(0x846CA68B)
    return bits ^ bits >> np.uint32(16)


def random_words(key: int, count: int) -> np.ndarray:
    """The uint32 for each row-major index."""
    low, high = np.uint32(key & 0xFFFFFFFF), np.uint32(key >> 32 & 0xFFFFFFFF)
    return _scramble(_scramble(np.arange(count, dtype=np.uint32) + low) ^ high)


@primitive
class random_uniform:
    """Numbers in [0, 1): the top 24 bits of a word for float32, and 53 bits of two words for float64."""

    cheap = True
    differentiable = False

    def infer(key: Spec, *, dims: Dims, dtype: DType) -> Spec:
        require(key == KEY and dtype in (dtypes.float32, dtypes.float64), "draws are float32 or float64")
        return Spec(require_sizes(dims), dtype)

    def reference(key: np.ndarray, *, dims: Dims, dtype: DType) -> np.ndarray:
        if dtype is dtypes.float32:
            words = random_words(int(key), math.prod(dims))
            return ((words >> np.uint32(8)).astype(np.float32) * np.float32(2**-24)).reshape(dims)
        pairs = random_words(int(key), 2 * math.prod(dims)).view(np.uint64)
        return ((pairs >> np.uint64(11)) * 2.0**-53).reshape(dims)


def seeded_key(seed: int) -> Tensor | None:
    """The key of an operator's `seed`. One other than zero gives the same draws on each call."""
    return constant(np.array(rng.Generator(seed).next_seed(), np.int64)) if seed else None


def uniform(dims: Sequence[Dim], dtype: DType, key: Tensor | None = None) -> Tensor:
    """Draws from [0, 1), in the type in which `dtype` is computed."""
    return random_uniform(next_key() if key is None else key, dims=tuple(dims), dtype=dtypes.widened(dtype))


@fused
def box_muller(radial: Tensor, angular: Tensor) -> Tensor:
    return sqrt(-2 * log(1 - radial)) * cos(2 * math.pi * angular)


def normal(dims: Sequence[Dim], dtype: DType, key: Tensor | None = None) -> Tensor:
    """Draws from the standard normal distribution, in the type in which `dtype` is computed."""
    drawn: Tensor = next_key() if key is None else key
    return box_muller(uniform(dims, dtype, drawn), uniform(dims, dtype, drawn ^ 0x5851F42D4C957F2D))


@primitive
class dropout:
    """Zeroes `x` where a draw of shape `dims` is below `rate`, and multiplies the rest by `scale`.

    The gradient draws again from the key, so no mask is kept.
    """

    cheap = True
    vjp = (lambda grad, key, **attrs: dropout(grad, key, **attrs), None)

    def infer(x: Spec, key: Spec, *, dims: Dims, rate: float, scale: float) -> Spec:
        return x

    def decompose(x: Tensor, key: Tensor, *, dims: Dims, rate: float, scale: float) -> Tensor:
        kept = uniform(dims, dtypes.float32, key) >= rate
        return cast(where(kept, cast(x, dtypes.widened(x.dtype)) * scale, 0), x.dtype)
