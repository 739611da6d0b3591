"""Discrete Fourier transforms along one axis. None of them is normalised."""

from __future__ import annotations

import numpy as np

from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, UnsupportedTypeError, replaced, require, require_kind
from oarlock.core.tensor import Tensor
from oarlock.ops.complexes import COMPLEX_OF, real
from oarlock.ops.elementwise import where
from oarlock.ops.shapes import iota, narrow, pad, reshape


def _points(x: Spec, axis: int) -> Dim:
    require(0 <= axis < x.ndim and x.dims[axis] != 0, "a transform needs an axis with at least one point")
    return x.dims[axis]


def resized(x: Tensor, axis: int, length: Dim) -> Tensor:
    """`x` cut off, or filled up with zeros, to `length` along an axis."""
    if length == x.dims[axis]:
        return x
    if not sym.less(length, x.dims[axis]):
        x = pad(x, replaced(((0, 0),) * x.ndim, axis, (0, sym.maximum(length - x.dims[axis], 0))))
    return narrow(x, axis, 0, length)


@primitive
class fft:
    """Complex to complex."""

    vjp = (lambda grad, axis, inverse: fft(grad, axis=axis, inverse=not inverse),)

    def infer(x: Spec, *, axis: int, inverse: bool) -> Spec:
        _points(x, axis)
        return require_kind(x, "c")

    def reference(x: np.ndarray, *, axis: int, inverse: bool) -> np.ndarray:
        return np.fft.ifft(x, axis=axis, norm="forward") if inverse else np.fft.fft(x, axis=axis)


@primitive
class rfft:
    """Real to complex: the frequencies that are not negative."""

    vjp = (lambda grad, x_spec, axis: real(fft(resized(grad, axis, x_spec.dims[axis]), axis=axis, inverse=True)),)

    def infer(x: Spec, *, axis: int) -> Spec:
        if x.dtype not in COMPLEX_OF:
            raise UnsupportedTypeError("the signal must be float32 or float64")
        return Spec(replaced(x.dims, axis, _points(x, axis) // 2 + 1), COMPLEX_OF[x.dtype])

    def reference(x: np.ndarray, *, axis: int) -> np.ndarray:
        return np.fft.rfft(x, axis=axis)


@primitive
class irfft:
    """Complex to real: the signal of `length` points that has these frequencies and their mirror images."""

    def infer(x: Spec, *, axis: int, length: Dim) -> Spec:
        require(not sym.less(length, 1), "the signal needs at least one point")
        require(not sym.differ(_points(x, axis), length // 2 + 1), "the frequencies do not fit the length")
        return Spec(replaced(require_kind(x, "c").dims, axis, length), dtypes.real_part(x.dtype))

    def reference(x: np.ndarray, *, axis: int, length: int) -> np.ndarray:
        return np.fft.irfft(x, length, axis, "forward")

    def vjp(grad: Tensor, axis: int, length: Dim) -> tuple[Tensor]:
        spectrum = rfft(grad, axis=axis)
        bins = reshape(iota(spectrum.dims[axis], dtypes.int64), replaced((1,) * grad.ndim, axis, spectrum.dims[axis]))
        return (where((bins > 0) & (bins * 2 < length), spectrum * 2, spectrum),)
