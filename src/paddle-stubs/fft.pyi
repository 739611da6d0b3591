# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import typing as _t

COMPLEX_OF: _t.Any
def dtype_or(dtype: _t.Any, otherwise: _paddle.dtype | None = None) -> _paddle.dtype:
    """The type that a user named, or else `otherwise`, or else the default float type."""
def fft(x: _paddle.Tensor, n: _t.Any = None, axis: _b.int = -1, norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The Fourier transform, along one axis."""
def fft2(x: _paddle.Tensor, s: _t.Any = None, axes: _abc.Sequence[_b.int] | None = ..., norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The Fourier transform, along two axes."""
def fftfreq(n: _b.int, d: _b.float = ..., dtype: _t.Any = None, name: _t.Any = None, *, device: _t.Any = None, requires_grad: _b.bool = False, out: _t.Any = None) -> _paddle.Tensor:
    """The frequency of each bin of `fft`, for `n` samples `d` apart."""
def fftn(x: _paddle.Tensor, s: _t.Any = None, axes: _abc.Sequence[_b.int] | None = None, norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The Fourier transform, along several axes."""
def fftshift(x: _paddle.Tensor, axes: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
    """Moves the zero frequency to the middle."""
def floated(x: _paddle.Tensor) -> _paddle.Tensor:
    """Integers and booleans as float32, which is how Paddle's functions of real numbers take them."""
def hfft(x: _paddle.Tensor, n: _t.Any = None, axis: _b.int = -1, norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The real spectrum of half a Hermitian signal, along one axis."""
def hfft2(x: _paddle.Tensor, s: _t.Any = None, axes: _abc.Sequence[_b.int] | None = ..., norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The real spectrum of half a Hermitian signal, along two axes."""
def hfftn(x: _paddle.Tensor, s: _t.Any = None, axes: _abc.Sequence[_b.int] | None = None, norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The real spectrum of half a Hermitian signal, along several axes."""
def ifft(x: _paddle.Tensor, n: _t.Any = None, axis: _b.int = -1, norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The inverse Fourier transform, along one axis."""
def ifft2(x: _paddle.Tensor, s: _t.Any = None, axes: _abc.Sequence[_b.int] | None = ..., norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The inverse Fourier transform, along two axes."""
def ifftn(x: _paddle.Tensor, s: _t.Any = None, axes: _abc.Sequence[_b.int] | None = None, norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The inverse Fourier transform, along several axes."""
def ifftshift(x: _paddle.Tensor, axes: _t.Any = None, name: _t.Any = None) -> _paddle.Tensor:
    """Undoes `fftshift`."""
def ihfft(x: _paddle.Tensor, n: _t.Any = None, axis: _b.int = -1, norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """Half the Hermitian signal of a real spectrum, along one axis."""
def ihfft2(x: _paddle.Tensor, s: _t.Any = None, axes: _abc.Sequence[_b.int] | None = ..., norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Half the Hermitian signal of a real spectrum, along two axes."""
def ihfftn(x: _paddle.Tensor, s: _t.Any = None, axes: _abc.Sequence[_b.int] | None = None, norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Half the Hermitian signal of a real spectrum, along several axes."""
def irfft(x: _paddle.Tensor, n: _t.Any = None, axis: _b.int = -1, norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """The real signal of half a spectrum, along one axis."""
def irfft2(x: _paddle.Tensor, s: _t.Any = None, axes: _abc.Sequence[_b.int] | None = ..., norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The real signal of half a spectrum, along two axes."""
def irfftn(x: _paddle.Tensor, s: _t.Any = None, axes: _abc.Sequence[_b.int] | None = None, norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """The real signal of half a spectrum, along several axes."""
def listed_axes(function: _b.str, axes: _t.Any, ndim: _b.int) -> _b.list[_b.int]:
    """One axis or several, counted from the front; an empty list stays empty."""
def placed(x: _paddle.Tensor, device: _t.Any, requires_grad: _b.bool, like: _paddle.Tensor | None = None) -> _paddle.Tensor:
    """Honours the `device` and `requires_grad` of a function that made `x`. The default device is that of `like`."""
def rfft(x: _paddle.Tensor, n: _t.Any = None, axis: _b.int = -1, norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None, dim: _t.Any = ...) -> _paddle.Tensor:
    """Half the spectrum of a real signal, along one axis."""
def rfft2(x: _paddle.Tensor, s: _t.Any = None, axes: _abc.Sequence[_b.int] | None = ..., norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Half the spectrum of a real signal, along two axes."""
def rfftfreq(n: _b.int, d: _b.float = ..., dtype: _t.Any = None, name: _t.Any = None, *, device: _t.Any = None, requires_grad: _b.bool = False, out: _t.Any = None) -> _paddle.Tensor:
    """The frequency of each bin of `rfft`, for `n` samples `d` apart."""
def rfftn(x: _paddle.Tensor, s: _t.Any = None, axes: _abc.Sequence[_b.int] | None = None, norm: _b.str = 'backward', name: _t.Any = None, *, out: _t.Any = None) -> _paddle.Tensor:
    """Half the spectrum of a real signal, along several axes."""
