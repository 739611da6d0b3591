"""Putting complex numbers together, and taking them apart."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from oarlock.core import dtypes
from oarlock.core.dims import differ
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, UnsupportedTypeError, broadcast_dims, require, require_kind, same_dtype
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import Elementwise, cast, equal, fused, isnan, where
from oarlock.ops.functions import atan2
from oarlock.ops.shapes import narrow, squeeze, stack

COMPLEX_OF = {dtypes.float32: dtypes.complex64, dtypes.float64: dtypes.complex128}


def real(x: Tensor) -> Tensor:
    """`x` itself if it is real."""
    return cast(x, dtypes.real_part(x.dtype))


def _joined_spec(x: Spec, y: Spec) -> Spec:
    if same_dtype(x, y) not in COMPLEX_OF:
        raise UnsupportedTypeError("the parts of a complex number are float32 or float64")
    return Spec(broadcast_dims(x.dims, y.dims), COMPLEX_OF[x.dtype])


def _joined(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    out = np.empty(np.broadcast_shapes(x.shape, y.shape), np.result_type(x.dtype, np.complex64))
    out.real, out.imag = x, y
    return out


make_complex: Any = Elementwise(
    "complex", infer=_joined_spec, reference=_joined, vjp=(lambda grad: real(grad), lambda grad: imag(grad))
)
imag: Any = Elementwise(
    "imag",
    infer=lambda x: Spec(require_kind(x, "c").dims, dtypes.real_part(x.dtype)),
    reference=lambda x: x.imag,
    vjp=(lambda grad: make_complex(0, grad),),
)


@primitive
class to_pairs:
    """The parts of complex numbers, as pairs in a new last axis."""

    vjp = (lambda grad: from_pairs(grad),)

    def infer(x: Spec) -> Spec:
        return Spec((*require_kind(x, "c").dims, 2), dtypes.real_part(x.dtype))

    def reference(x: np.ndarray) -> np.ndarray:
        return x[..., None].copy().view(x.real.dtype)

    def decompose(x: Tensor) -> Tensor:
        return stack([real(x), imag(x)], x.ndim)


@primitive
class from_pairs:
    vjp = (lambda grad: to_pairs(grad),)

    def infer(x: Spec) -> Spec:
        require(x.ndim > 0 and not differ(x.dims[-1], 2), "the last axis must hold pairs")
        return Spec(x.dims[:-1], _joined_spec(x, x).dtype)

    def reference(x: np.ndarray) -> np.ndarray:
        return x.copy().view(np.result_type(x.dtype, np.complex64))[..., 0]

    def decompose(x: Tensor) -> Tensor:
        return make_complex(*[squeeze(narrow(x, x.ndim - 1, part, 1), x.ndim - 1) for part in (0, 1)])


_real_angle = fused(lambda x: where(isnan(x), x, cast(x < 0, x.dtype) * math.pi), "real_angle")


def angle(x: Tensor) -> Tensor:
    """The argument in (-pi, pi]. Its gradient at zero is zero."""
    if not x.dtype.is_complex:
        return _real_angle(x)
    return atan2(imag(x), where(equal(x, 0), 1, real(x)))
