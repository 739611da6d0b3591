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

    vjp = (lambda grad, x_spec, axis: rfft_grad(grad, axis=axis, size=x_spec.dims[axis]),)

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

    def vjp(grad: Tensor, axis: int) -> tuple[Tensor]:
        return (irfft_grad(grad, axis=axis),)


@primitive
class rfft_grad:
    """For a signal of `size` points."""

    vjp = (lambda grad, axis: rfft(grad, axis=axis),)

    def infer(y: Spec, *, axis: int, size: Dim) -> Spec:
        return irfft.infer(y, axis=axis, length=size)

    def decompose(y: Tensor, *, axis: int, size: Dim) -> Tensor:
        return real(fft(resized(y, axis, size), axis=axis, inverse=True))


@primitive
class irfft_grad:
    vjp = (lambda grad, y_spec, axis: irfft(grad, axis=axis, length=y_spec.dims[axis]),)

    def infer(y: Spec, *, axis: int) -> Spec:
        return rfft.infer(y, axis=axis)

    def decompose(y: Tensor, *, axis: int) -> Tensor:
        spectrum = rfft(y, axis=axis)
        bins = reshape(iota(spectrum.dims[axis], dtypes.int64), replaced((1,) * y.ndim, axis, spectrum.dims[axis]))
        return where((bins > 0) & (bins * 2 < y.dims[axis]), spectrum * 2, spectrum)
