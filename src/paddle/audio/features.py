"""Layers that turn signals, (time) or (batch, time), into features, (..., features, frames)."""

from __future__ import annotations

from typing import Any

from oarlock.core.tensor import Tensor
from paddle import signal
from paddle._arguments import ArgumentError
from paddle.audio.functional import compute_fbank_matrix, create_dct, get_window, power_to_db
from paddle.nn import Layer

__all__ = ["MFCC", "LogMelSpectrogram", "MelSpectrogram", "Spectrogram"]


class Spectrogram(Layer):
    """The magnitudes of the short-time Fourier transform, to the power of `power`."""

    def __init__(
        self,
        n_fft: int = 512,
        hop_length: int | None = 512,
        win_length: int | None = None,
        window: Any = "hann",
        power: float = 1.0,
        center: bool = True,
        pad_mode: str = "reflect",
        dtype: Any = "float32",
    ) -> None:
        super().__init__()
        if power <= 0:
            raise ValueError(f"Spectrogram: power must be positive, not {power}")
        win_length = n_fft if win_length is None else win_length
        self.power, self._frames, self._padding = power, (n_fft, hop_length, win_length), (center, pad_mode)
        self.register_buffer("fft_window", get_window(window, win_length, dtype=dtype))

    def forward(self, x: Tensor) -> Tensor:
        spectrum = signal.stft(x, *self._frames, self.fft_window, *self._padding)
        if self.power == 2:
            return spectrum.real().square() + spectrum.imag().square()
        return spectrum.abs() if self.power == 1 else spectrum.abs() ** self.power


class MelSpectrogram(Layer):
    """A `Spectrogram` through the filters of `compute_fbank_matrix`."""

    def __init__(
        self,
        sr: int = 22050,
        n_fft: int = 2048,
        hop_length: int | None = 512,
        win_length: int | None = None,
        window: Any = "hann",
        power: float = 2.0,
        center: bool = True,
        pad_mode: str = "reflect",
        n_mels: int = 64,
        f_min: float = 50.0,
        f_max: float | None = None,
        htk: bool = False,
        norm: str | float | None = "slaney",
        dtype: Any = "float32",
    ) -> None:
        super().__init__()
        self._spectrogram = Spectrogram(n_fft, hop_length, win_length, window, power, center, pad_mode, dtype)
        self.n_mels, self.f_min, self.f_max, self.htk, self.norm = n_mels, f_min, f_max, htk, norm
        self.register_buffer("fbank_matrix", compute_fbank_matrix(sr, n_fft, n_mels, f_min, f_max, htk, norm, dtype))

    def forward(self, x: Tensor) -> Tensor:
        return self.fbank_matrix @ self._spectrogram(x)


class LogMelSpectrogram(Layer):
    """A `MelSpectrogram` in decibels. The hop is a quarter of `n_fft` by default."""

    def __init__(
        self,
        sr: int = 22050,
        n_fft: int = 512,
        hop_length: int | None = None,
        win_length: int | None = None,
        window: Any = "hann",
        power: float = 2.0,
        center: bool = True,
        pad_mode: str = "reflect",
        n_mels: int = 64,
        f_min: float = 50.0,
        f_max: float | None = None,
        htk: bool = False,
        norm: str | float | None = "slaney",
        ref_value: float = 1.0,
        amin: float = 1e-10,
        top_db: float | None = None,
        dtype: Any = "float32",
    ) -> None:
        super().__init__()
        frames = n_fft, hop_length, win_length, window, power, center, pad_mode
        self._melspectrogram = MelSpectrogram(sr, *frames, n_mels, f_min, f_max, htk, norm, dtype)
        self.ref_value, self.amin, self.top_db = ref_value, amin, top_db

    def forward(self, x: Tensor) -> Tensor:
        return power_to_db(self._melspectrogram(x), self.ref_value, self.amin, self.top_db)


class MFCC(Layer):
    """Mel-frequency cepstral coefficients: the first `n_mfcc` of the cosine transform of a `LogMelSpectrogram`."""

    def __init__(
        self,
        sr: int = 22050,
        n_mfcc: int = 40,
        n_fft: int = 512,
        hop_length: int | None = None,
        win_length: int | None = None,
        window: Any = "hann",
        power: float = 2.0,
        center: bool = True,
        pad_mode: str = "reflect",
        n_mels: int = 64,
        f_min: float = 50.0,
        f_max: float | None = None,
        htk: bool = False,
        norm: str | float | None = "slaney",
        ref_value: float = 1.0,
        amin: float = 1e-10,
        top_db: float | None = None,
        dtype: Any = "float32",
    ) -> None:
        super().__init__()
        if n_mfcc > n_mels:
            raise ArgumentError(f"MFCC: n_mfcc, {n_mfcc}, must not exceed n_mels, {n_mels}")
        frames = n_fft, hop_length, win_length, window, power, center, pad_mode
        filters = n_mels, f_min, f_max, htk, norm
        self._log_melspectrogram = LogMelSpectrogram(sr, *frames, *filters, ref_value, amin, top_db, dtype)
        self.register_buffer("dct_matrix", create_dct(n_mfcc, n_mels, dtype=dtype))

    def forward(self, x: Tensor) -> Tensor:
        return self.dct_matrix.T @ self._log_melspectrogram(x)
