"""Windows, the mel scale, filter banks and decibels. Tables are worked out in float64."""

from __future__ import annotations

import inspect
import math
from typing import Any

import numpy as np

import paddle
from oarlock.core.tensor import Tensor
from paddle._arguments import checked_choice, checked_tensor
from paddle.audio.windows import WINDOWS

__all__ = [
    "compute_fbank_matrix",
    "create_dct",
    "fft_frequencies",
    "get_window",
    "hz_to_mel",
    "mel_frequencies",
    "mel_to_hz",
    "power_to_db",
]

# Slaney's mel scale is linear up to a knee, and logarithmic above it.
_KNEE_HZ, _KNEE_MEL, _LOG_STEP = 1000.0, 15.0, math.log(6.4) / 27


def get_window(window: str | tuple[Any, ...], win_length: int, fftbins: bool = True, dtype: Any = "float64") -> Tensor:
    """A window of `win_length` points: periodic, as Fourier transforms want it, or with `fftbins=False` symmetric.

    `window` is a name, or a tuple of a name and SciPy's parameters for it, such as `("kaiser", 12.0)`. The names are
    bartlett, blackman, bohman, cosine, exponential, gaussian, general_cosine, general_gaussian, general_hamming,
    hamming, hann, kaiser, nuttall, taylor, triang and tukey.
    """
    name, *parameters = window if isinstance(window, tuple) else (window,)
    function = WINDOWS[checked_choice("get_window", "window", name, WINDOWS)]
    try:
        inspect.signature(function).bind(win_length, *parameters)
    except TypeError as error:
        raise ValueError(f"get_window: give {name} with its parameters in a tuple ({error})") from None
    if win_length < 0 or win_length != int(win_length):
        raise ValueError(f"get_window: win_length must be a whole number, not {win_length}")
    length = int(win_length)
    return paddle.to_tensor(
        function(length + bool(fftbins), *parameters)[:length] if length > 1 else np.ones(length), dtype
    )


def _mels(hz: Any, htk: bool, library: Any) -> Any:
    if htk:
        return 2595 * library.log10(1 + hz / 700)
    above = _KNEE_MEL + library.log(library.clip(hz, _KNEE_HZ, None) / _KNEE_HZ) / _LOG_STEP
    return library.where(hz > _KNEE_HZ, above, hz * (_KNEE_MEL / _KNEE_HZ))


def _hertz(mel: Any, htk: bool, library: Any) -> Any:
    if htk:
        return 700 * library.expm1(mel * (math.log(10) / 2595))
    above = _KNEE_HZ * library.exp((mel - _KNEE_MEL) * _LOG_STEP)
    return library.where(mel > _KNEE_MEL, above, mel * (_KNEE_HZ / _KNEE_MEL))


def hz_to_mel(freq: Any, htk: bool = False) -> Any:
    """A number or a tensor of frequencies on Slaney's mel scale, or on HTK's."""
    return _mels(freq * 1.0, htk, paddle) if isinstance(freq, Tensor) else float(_mels(freq, htk, np))


def mel_to_hz(mel: Any, htk: bool = False) -> Any:
    """The inverse of `hz_to_mel`."""
    return _hertz(mel * 1.0, htk, paddle) if isinstance(mel, Tensor) else float(_hertz(mel, htk, np))


def _mel_points(count: int, low: float, high: float, htk: bool) -> np.ndarray:
    return _hertz(np.linspace(hz_to_mel(float(low), htk), hz_to_mel(float(high), htk), count), htk, np)


def mel_frequencies(
    n_mels: int = 64, f_min: float = 0.0, f_max: float = 11025.0, htk: bool = False, dtype: Any = "float32"
) -> Tensor:
    """`n_mels` frequencies from `f_min` to `f_max`, evenly spaced in mels."""
    return paddle.to_tensor(_mel_points(n_mels, f_min, f_max, htk), dtype)


def fft_frequencies(sr: int, n_fft: int, dtype: Any = "float32") -> Tensor:
    """The frequency of each bin of a one-sided transform of `n_fft` points, at the rate `sr`."""
    return paddle.to_tensor(np.fft.rfftfreq(n_fft, 1 / sr), dtype)


def compute_fbank_matrix(
    sr: int,
    n_fft: int,
    n_mels: int = 64,
    f_min: float = 0.0,
    f_max: float | None = None,
    htk: bool = False,
    norm: str | float | None = "slaney",
    dtype: Any = "float32",
) -> Tensor:
    """Triangular mel filters, as (n_mels, n_fft // 2 + 1). `f_max` is half the rate by default.

    `norm` gives each filter an area of one ("slaney"), a p-norm of one (the number p), or a peak of one (None).
    """
    f_max = sr / 2 if f_max is None else f_max
    if min(sr, n_fft, n_mels) <= 0 or not 0 <= f_min < f_max:
        given = f"sr={sr}, n_fft={n_fft}, n_mels={n_mels}, f_min={f_min}, f_max={f_max}"
        raise ValueError(f"mel filters need positive sizes and 0 <= f_min < f_max, not {given}")
    points, bins = _mel_points(n_mels + 2, f_min, f_max, htk)[:, None], np.fft.rfftfreq(n_fft, 1 / sr)
    left, peak, right = points[:-2], points[1:-1], points[2:]
    filters = np.maximum(0, np.minimum((bins - left) / (peak - left), (right - bins) / (right - peak)))
    if isinstance(norm, str):
        checked_choice("compute_fbank_matrix", "norm", norm, ("slaney",))
        filters *= 2 / (right - left)
    elif norm is not None:
        filters /= np.maximum(np.linalg.norm(filters, norm, axis=1, keepdims=True), 1e-12)
    return paddle.to_tensor(filters, dtype)


def power_to_db(spect: Tensor, ref_value: float = 1.0, amin: float = 1e-10, top_db: float | None = 80.0) -> Tensor:
    """`10 * log10(spect / ref_value)`, with powers of at least `amin`, and at most `top_db` below the tensor's peak."""
    if amin <= 0 or ref_value <= 0 or (top_db is not None and top_db < 0):
        raise ValueError("power_to_db: amin and ref_value must be positive, and top_db must not be negative")
    levels = 10 * (
        checked_tensor("power_to_db", spect, "spect").clip(min=amin).log10() - math.log10(max(ref_value, amin))
    )
    return levels if top_db is None else paddle.maximum(levels, levels.max() - top_db)


def create_dct(n_mfcc: int, n_mels: int, norm: str | None = "ortho", dtype: Any = "float32") -> Tensor:
    """The (n_mels, n_mfcc) matrix of the type-II discrete cosine transform; "ortho" scales its columns to length 1."""
    basis = np.cos(np.pi / n_mels * np.outer(np.arange(n_mels) + 0.5, np.arange(n_mfcc)))
    if checked_choice("create_dct", "norm", norm, ("ortho", None)) is None:
        return paddle.to_tensor(2 * basis, dtype)
    return paddle.to_tensor(basis * np.sqrt(np.where(np.arange(n_mfcc) == 0, 1, 2) / n_mels), dtype)
