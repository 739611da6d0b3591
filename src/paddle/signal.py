"""Signals cut into overlapping frames, and their short-time Fourier transforms."""

from __future__ import annotations

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.dtypes import DType
from oarlock.core.spec import same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops import complexes, fourier
from oarlock.ops.composite import arranging
from paddle import fft
from paddle._arguments import ArgumentError, checked_choice
from paddle.tensor._publish import wrapped


@wrapped
def frame(x: Tensor, frame_length: int, hop_length: int, axis: int = -1) -> Tensor:
    """Overlapping frames of the first or the last axis. Their number is outermost: first, or last."""
    if checked_choice("frame", "axis", axis, (0, -1)) == 0:
        return arranging.frames(x, 0, frame_length, hop_length)
    return arranging.frames(x, x.ndim - 1, frame_length, hop_length).mT


@wrapped
def overlap_add(x: Tensor, hop_length: int, axis: int = -1) -> Tensor:
    """Sums frames, laid out as `frame` gives them, back into a signal."""
    if x.ndim < 2:
        raise ValueError(f"overlap_add needs an axis of frames and one within them, not {x.spec}")
    if checked_choice("overlap_add", "axis", axis, (0, -1)) == 0:
        return arranging.overlap_add(x, 0, hop_length)
    return arranging.overlap_add(x.mT, x.ndim - 2, hop_length)


def _window(function: str, window: Tensor | None, length: int | None, n_fft: int, dtype: DType) -> Tensor:
    """The window, or one of ones, in the middle of `n_fft` points."""
    length = n_fft if length is None else length
    if not 0 < length <= n_fft or (window is not None and not same_dims(window.dims, (length,))):
        raise ArgumentError(f"{function}: the window must be a vector of win_length {length}, within n_fft {n_fft}")
    window = ops.filled((length,), 1, dtypes.real_part(dtype)) if window is None else window
    return ops.pad(window, (((n_fft - length) // 2, (n_fft - length + 1) // 2),))


def _hop(function: str, hop_length: int | None, n_fft: int) -> int:
    hop = n_fft // 4 if hop_length is None else hop_length
    if hop < 1:
        raise ArgumentError(f"{function}: hop_length must be at least 1, not {hop}")
    return hop


def _centred(x: Tensor, margin: int, mode: str) -> Tensor:
    if checked_choice("stft", "pad_mode", mode, ("reflect", "constant")) == "constant":
        return ops.pad(x, (*[(0, 0)] * (x.ndim - 1), (margin, margin)))
    if sym.less(x.dims[-1], margin + 1):
        raise ArgumentError(f"stft: a signal of {x.dims[-1]} points is too short to reflect {margin} of them")
    last = x.ndim - 1
    return ops.concat(
        [ops.narrow(x, last, margin, margin, -1), x, ops.narrow(x, last, x.dims[-1] - 2, margin, -1)], last
    )


@wrapped
def stft(
    x: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
) -> Tensor:
    """The spectrum of each windowed frame of a signal or a batch of them, as (..., frequencies, frames)."""
    if x.ndim not in (1, 2):
        raise ArgumentError(f"stft takes a signal or a batch of signals, not {x.spec}")
    hop, window = _hop("stft", hop_length, n_fft), _window("stft", window, win_length, n_fft, x.dtype)
    x = _centred(x, n_fft // 2, pad_mode) if center else x
    if sym.less(x.dims[-1], n_fft):
        raise ArgumentError(f"stft: a signal of {x.dims[-1]} points is shorter than n_fft {n_fft}")
    frames = arranging.frames(x, x.ndim - 1, n_fft, hop) * window
    if onesided and frames.dtype.is_complex:
        raise ArgumentError("stft: the spectrum of a complex signal is not one-sided")
    transform = fft.fft if frames.dtype.is_complex or onesided is False else fft.rfft
    return transform(frames, norm="ortho" if normalized else "backward").mT


@wrapped
def istft(
    x: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool = True,
    length: int | None = None,
    return_complex: bool = False,
) -> Tensor:
    """The signal whose `stft` is closest to `x`."""
    bins = n_fft // 2 + 1 if onesided else n_fft
    if x.ndim not in (2, 3) or not x.dtype.is_complex or sym.differ(x.dims[-2], bins):
        raise ArgumentError(f"istft takes complex spectra of {bins} frequencies, not {x.spec}")
    hop, window = _hop("istft", hop_length, n_fft), _window("istft", window, win_length, n_fft, x.dtype)
    if hop > (win_length or n_fft) or (onesided and return_complex):
        raise ArgumentError("istft: the frames must overlap or touch, and a complex signal needs a two-sided spectrum")
    frames = (fft.irfft if onesided else fft.ifft)(x.mT, n_fft, norm="ortho" if normalized else "backward")
    frames = frames if return_complex else complexes.real(frames)
    signal = arranging.overlap_add(frames * window, x.ndim - 2, hop)
    envelope = arranging.overlap_add(ops.broadcast_to(window * window, frames.dims[-2:]), 0, hop)
    margin = n_fft // 2 if center else 0
    span = slice(margin, -margin or None) if length is None else slice(margin, margin + length)
    out = signal[..., span] / envelope[span]
    return out if length is None else fourier.resized(out, out.ndim - 1, length)
