# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.audio import backends as backends
from paddle.audio import datasets as datasets
from paddle.audio import features as features
from paddle.audio import functional as functional
from paddle.audio import windows as windows
import builtins as _b
import paddle as _paddle
import typing as _t

def info(filepath: _t.Any) -> _t.Any:
    """The rate, the length in frames, the channels and the encoding of a path or a binary file."""
def load(filepath: _t.Any, frame_offset: _b.int = 0, num_frames: _b.int = -1, normalize: _b.bool = True, channels_first: _b.bool = True) -> _b.tuple[_paddle.Tensor, _b.int]:
    """Reads a path or a binary file, and gives its float32 samples and their rate.

    Args:
        frame_offset: The first frame to read.
        num_frames: How many to read at most; -1 reads to the end.
        normalize: Whether integer samples are scaled to lie from -1 to 1, or keep their signed values.
        channels_first: Whether the result is (channels, frames), or (frames, channels)."""
def save(filepath: _t.Any, src: _paddle.Tensor, sample_rate: _b.int, channels_first: _b.bool = True, encoding: _b.str | None = None, bits_per_sample: _b.int | None = 16) -> None:
    """Writes a WAV file, or a FLAC file if the name ends in .flac. An old file is replaced only by a whole new one.

    Args:
        src: (channels, frames), or with `channels_first=False` the reverse. Floats lie from -1 to 1, and are clipped
            for an integer encoding. int16 and int32 use their whole range.
        encoding: "PCM_S" (16, 24 or 32 bits), "PCM_U" (8), "PCM_F" (32 or 64), "ULAW" or "ALAW" (8)."""
