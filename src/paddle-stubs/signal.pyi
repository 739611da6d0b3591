# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle as _paddle
import typing as _t

def frame(x: _paddle.Tensor, frame_length: _b.int, hop_length: _b.int, axis: _b.int = -1, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """Overlapping frames of the first or the last axis. Their number is outermost: first, or last."""
def istft(x: _paddle.Tensor, n_fft: _b.int, hop_length: _b.int | None = None, win_length: _b.int | None = None, window: _paddle.Tensor | None = None, center: _b.bool = True, normalized: _b.bool = False, onesided: _b.bool = True, length: _b.int | None = None, return_complex: _b.bool = False, name: _t.Any = None) -> _paddle.Tensor:
    """The signal whose `stft` is closest to `x`."""
def overlap_add(x: _paddle.Tensor, hop_length: _b.int, axis: _b.int = -1, name: _t.Any = None, *, dim: _t.Any = ...) -> _paddle.Tensor:
    """Sums frames, laid out as `frame` gives them, back into a signal."""
def stft(x: _paddle.Tensor, n_fft: _b.int, hop_length: _b.int | None = None, win_length: _b.int | None = None, window: _paddle.Tensor | None = None, center: _b.bool = True, pad_mode: _b.str = 'reflect', normalized: _b.bool = False, onesided: _b.bool | None = None, name: _t.Any = None) -> _paddle.Tensor:
    """The spectrum of each windowed frame of a signal or a batch of them, as (..., frequencies, frames)."""
