"""Discrete Fourier transforms.

`fft` is complex to complex, `rfft` gives half the spectrum of a real signal, and `hfft` gives the real spectrum of a
Hermitian signal from its first half. Each has an inverse, and forms for two axes and for any number.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.spec import UnsupportedTypeError
from oarlock.core.tensor import Tensor
from oarlock.ops import fourier
from oarlock.ops.complexes import COMPLEX_OF
from oarlock.ops.composite import arranging
from paddle._arguments import checked_axes, checked_choice
from paddle.tensor._publish import named, wrapped
from paddle.tensor.attribute import dtype_or
from paddle.tensor.creation import placed
from paddle.tensor.manipulation import listed_axes
from paddle.tensor.unary import floated

Function = Callable[..., Tensor]


def _lengths(name: str, x: Tensor, s: Any, axes: Any, to_real: bool) -> dict[int, Any]:
    """The length of the signal along each axis that is transformed."""
    s = None if s is None else ops.as_dims(s)
    if axes is None:
        axes = range(-len(s), 0) if s else range(x.ndim)
    axes = checked_axes(name, list(axes), x.ndim)
    if s is None:
        s = [2 * (x.dims[axis] - 1) if to_real and axis == axes[-1] else x.dims[axis] for axis in axes]
    if not axes or len(s) != len(axes) or any(sym.less(length, 1) for length in s):
        raise ValueError(f"{name}: the lengths {list(s)} do not fit the axes {list(axes)} of {x.spec}")
    return dict(zip(axes, s))


def _transform(name: str, x: Tensor, s: Any, axes: Any, norm: str) -> Tensor:
    checked_choice(name, "norm", norm, ("backward", "forward", "ortho"))
    inverse, kind = name.startswith("i"), name.removeprefix("i")[0]
    from_real, to_real = (kind, inverse) in (("r", False), ("h", True)), (kind, inverse) in (("r", True), ("h", False))
    if from_real and x.dtype.is_complex:
        raise UnsupportedTypeError(f"{name} takes a real signal, not {x.spec}")
    lengths = _lengths(name, x, s, axes, to_real)
    last = list(lengths)[-1]
    x = ops.cast(floated(x), dtypes.widened(floated(x).dtype))
    for axis, length in lengths.items():
        x = fourier.resized(x, axis, length // 2 + 1 if to_real and axis == last else length)
    if kind == "h" and to_real:  # the Hermitian transforms are the real ones, with time running the other way
        x = ops.conj(x)
    x = fourier.rfft(x, axis=last) if from_real else ops.cast(x, COMPLEX_OF.get(x.dtype, x.dtype))
    for axis in list(lengths)[: -1 if from_real or to_real else None]:
        x = fourier.fft(x, axis=axis, inverse=inverse != (kind == "h"))
    if to_real:
        x = fourier.irfft(x, axis=last, length=lengths[last])
    elif kind == "h":
        x = ops.conj(x)
    if norm == ("forward" if inverse else "backward"):
        return x
    count = ops.scalar(math.prod(lengths.values()), dtypes.real_part(x.dtype))
    divisor = ops.sqrt(count) if norm == "ortho" else count
    return x * (1 / divisor) if x.dtype.is_complex else x / divisor  # dividing complex numbers is slow


def _family(name: str, what: str) -> tuple[Function, ...]:
    def one(x: Tensor, n: Any = None, axis: int = -1, norm: str = "backward") -> Tensor:
        return _transform(name, x, None if n is None else [n], [axis], norm)

    def two(x: Tensor, s: Any = None, axes: Sequence[int] | None = (-2, -1), norm: str = "backward") -> Tensor:
        if axes is not None and len(axes) != 2:
            raise ValueError(f"{name}2 takes two axes, not {list(axes)}")
        return _transform(name, x, s, axes or (-2, -1), norm)

    def many(x: Tensor, s: Any = None, axes: Sequence[int] | None = None, norm: str = "backward") -> Tensor:
        return _transform(name, x, s, axes, norm)

    forms: dict[str, tuple[Function, str]] = {
        "": (one, "one axis"),
        "2": (two, "two axes"),
        "n": (many, "several axes"),
    }
    return tuple(
        wrapped(named(name + end, f"{what}, along {axes}.", form), out=True) for end, (form, axes) in forms.items()
    )


fft, fft2, fftn = _family("fft", "The Fourier transform")
ifft, ifft2, ifftn = _family("ifft", "The inverse Fourier transform")
rfft, rfft2, rfftn = _family("rfft", "Half the spectrum of a real signal")
irfft, irfft2, irfftn = _family("irfft", "The real signal of half a spectrum")
hfft, hfft2, hfftn = _family("hfft", "The real spectrum of half a Hermitian signal")
ihfft, ihfft2, ihfftn = _family("ihfft", "Half the Hermitian signal of a real spectrum")


def _frequencies(name: str, half: bool) -> Function:
    def call(n: int, d: float = 1.0, dtype: Any = None, *, device: Any = None, requires_grad: bool = False) -> Tensor:
        if sym.less(n, 1) or d == 0:
            raise ValueError(f"{name}: there cannot be {n} samples, {d} apart")
        bins = ops.iota(n // 2 + 1 if half else n, dtypes.float64)
        bins = bins if half else ops.where(bins * 2 < n, bins, bins - n)
        return placed(ops.cast(bins / n / d, dtype_or(dtype)), device, requires_grad)

    return wrapped(
        named(name, f"The frequency of each bin of `{name[:-4]}`, for `n` samples `d` apart.", call), out=True
    )


fftfreq = _frequencies("fftfreq", half=False)
rfftfreq = _frequencies("rfftfreq", half=True)


def _shifted(x: Tensor, axes: Any, direction: int) -> Tensor:
    axes = range(x.ndim) if axes is None else listed_axes("fftshift", axes, x.ndim)
    return arranging.roll(x, [x.dims[axis] // 2 * direction for axis in axes], axes)


@wrapped
def fftshift(x: Tensor, axes: Any = None) -> Tensor:
    """Moves the zero frequency to the middle."""
    return _shifted(x, axes, 1)


@wrapped
def ifftshift(x: Tensor, axes: Any = None) -> Tensor:
    """Undoes `fftshift`."""
    return _shifted(x, axes, -1)
