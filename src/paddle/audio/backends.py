"""Reading and writing sound files, through libsndfile. It is loaded on first use, since the features don't need it."""

from __future__ import annotations

import contextlib
import dataclasses
import io
import os
import re
import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

import paddle
from oarlock.core.tensor import Tensor
from oarlock.formats.atomic import replacing
from paddle._arguments import ArgumentError, checked_tensor

__all__ = ["get_current_backend", "list_available_backends", "set_backend"]

_BACKEND = "wave_backend"

# libsndfile's name for each encoding and size of a sample.
_SUBTYPES = {
    ("PCM_S", 8): "PCM_S8",
    ("PCM_S", 16): "PCM_16",
    ("PCM_S", 24): "PCM_24",
    ("PCM_S", 32): "PCM_32",
    ("PCM_U", 8): "PCM_U8",
    ("PCM_F", 32): "FLOAT",
    ("PCM_F", 64): "DOUBLE",
    ("ULAW", 8): "ULAW",
    ("ALAW", 8): "ALAW",
}
_ENCODINGS = {subtype: pair for pair, subtype in _SUBTYPES.items()}

# For the formats that are made of chunks: their byte order, and the chunk that holds the samples.
_CHUNKED = {b"RIFF": ("<", b"data"), b"RF64": ("<", b"data"), b"RIFX": (">", b"data"), b"FORM": (">", b"SSND")}
# What recorders that write to a pipe put in the place of the size, which they can't know yet.
_UNKNOWN_SIZES = (range(0x7FFF0000, 0x80000001), range(0xFFFF0000, 2**32))
# What libsndfile's log says of a file of another format that ends early.
_SHORTFALL = re.compile(
    r"^ *(riff|Data Size) *: \d+ \(should be|lacks an end-of-stream|Junk after the last page", re.MULTILINE
)
_BLOCK_BYTES = 1 << 26  # read at once, so that a false length in a header takes no more memory than this


@dataclasses.dataclass
class AudioInfo:
    """What a file's header says. A compressed encoding has 0 bits per sample."""

    sample_rate: int
    num_samples: int
    num_channels: int
    bits_per_sample: int
    encoding: str


def list_available_backends() -> list[str]:
    """The one backend, which reads WAV, FLAC, Ogg, MP3 and the other formats of libsndfile."""
    return [_BACKEND]


def get_current_backend() -> str:
    """The name of the one backend."""
    return _BACKEND


def set_backend(backend_name: str) -> None:
    """Accepts the name of the one backend."""
    if backend_name != _BACKEND:
        raise NotImplementedError(f"the only audio backend is {_BACKEND!r}, not {backend_name!r}")


def _whole(file: BinaryIO, name: str) -> BinaryIO:
    """Compares the size that the samples' chunk declares with what is there: libsndfile would cut it in silence.

    A recorder that was stopped leaves a size of zero. Such a file is given with an unknown size, and read to its end.
    """
    end = file.seek(0, os.SEEK_END)
    file.seek(0)
    head, at, long_size = file.read(12), 12, None
    order, wanted = _CHUNKED.get(head[:4], ("", b""))
    while order and at < end:
        file.seek(at)
        chunk = file.read(24)
        if len(chunk) < 8:
            raise ValueError(f"{name} is cut short: it ends within a chunk's header")
        (size,), at = struct.unpack_from(order + "I", chunk, 4), at + 8
        if chunk[:4] == b"ds64":
            long_size = int.from_bytes(chunk[16:], "little")
        if chunk[:4] == wanted:
            is_unknown = long_size is None and any(size in each for each in _UNKNOWN_SIZES)
            if not is_unknown and (size := long_size or size) > end - at:
                raise ValueError(f"{name} is cut short: it declares {size} bytes of samples, and holds {end - at}")
            if size == 0 and at < end and struct.unpack_from(order + "I", head, 4)[0] + 8 != end:
                file.seek(0)
                content = file.read()
                return io.BytesIO(content[: at - 4] + b"\xff" * 4 + content[at:])
            break
        at += size + size % 2
    file.seek(0)
    return file


@contextlib.contextmanager
def _opened(filepath: Any) -> Iterator[tuple[Any, str]]:
    import soundfile

    is_file = hasattr(filepath, "read")
    name = str(getattr(filepath, "name", "the sound file")) if is_file else os.fsdecode(filepath)
    with io.BytesIO(filepath.read()) if is_file else open(filepath, "rb") as file:
        try:
            with soundfile.SoundFile(_whole(file if file.seekable() else io.BytesIO(file.read()), name)) as sound:
                if _SHORTFALL.search(sound.extra_info) and not sound.format.startswith(("WAV", "RF64", "AIFF")):
                    raise ValueError(f"{name} is cut short, or damaged at its end")
                yield sound, name
        except soundfile.LibsndfileError as error:
            raise ValueError(f"{name} is cut short, damaged or no sound file: {error.error_string}") from None


def info(filepath: Any) -> AudioInfo:
    """The rate, the length in frames, the channels and the encoding of a path or a binary file."""
    with _opened(filepath) as (sound, _):
        encoding, bits = _ENCODINGS.get(sound.subtype, (sound.subtype, 0))
        return AudioInfo(sound.samplerate, sound.frames, sound.channels, bits, encoding)


def load(
    filepath: Any, frame_offset: int = 0, num_frames: int = -1, normalize: bool = True, channels_first: bool = True
) -> tuple[Tensor, int]:
    """Reads a path or a binary file, and gives its float32 samples and their rate.

    Args:
        frame_offset: The first frame to read.
        num_frames: How many to read at most; -1 reads to the end.
        normalize: Whether integer samples are scaled to lie from -1 to 1, or keep their signed values.
        channels_first: Whether the result is (channels, frames), or (frames, channels).
    """
    if frame_offset < 0 or num_frames < -1:
        raise ValueError(f"audio.load: can't read {num_frames} frames from frame {frame_offset}")
    with _opened(filepath) as (sound, name):
        start = min(frame_offset, sound.frames)
        count = left = sound.frames - start if num_frames == -1 else min(num_frames, sound.frames - start)
        if start and count:
            sound.seek(start)
        blocks = [np.empty((0, sound.channels), np.float32)]
        while left:
            blocks.append(sound.read(min(left, _BLOCK_BYTES // (4 * sound.channels)), "float32", always_2d=True))
            if not len(blocks[-1]):
                break
            left -= len(blocks[-1])
        if left and sound.format != "MP3":  # whose length may be an estimate
            raise ValueError(f"{name} is cut short: it ends after {start + count - left} frames")
        (encoding, bits), rate = _ENCODINGS.get(sound.subtype, ("", 0)), sound.samplerate
    samples = np.concatenate(blocks)
    if not normalize and encoding in ("PCM_S", "PCM_U", "ULAW", "ALAW"):
        samples *= 2 ** (bits - 1 if encoding.startswith("PCM") else 15)
    return paddle.to_tensor(samples.T if channels_first else samples), rate


def _encoded(samples: np.ndarray, encoding: str, bits: int) -> np.ndarray:
    """Floats for a float file. Otherwise the samples fill int32, from which libsndfile drops the low bits."""
    samples = samples / 2.0 ** (8 * samples.itemsize - 1) if samples.dtype.kind == "i" else samples.astype(np.float64)
    if encoding == "PCM_F":
        return samples
    if np.isnan(samples).any():
        raise ValueError("audio.save: NaN can't be stored as an integer sample")
    if not encoding.startswith("PCM"):  # libsndfile's companding turns the lowest integer into the highest
        samples, bits = np.maximum(samples, 2.0**-15 - 1), 16
    top = 2.0 ** (bits - 1)
    return (samples * top).clip(-top, top - 1).astype(np.int32) << (32 - bits)


def save(
    filepath: Any,
    src: Tensor,
    sample_rate: int,
    channels_first: bool = True,
    encoding: str | None = None,
    bits_per_sample: int | None = 16,
) -> None:
    """Writes a WAV file, or a FLAC file if the name ends in .flac. An old file is replaced only by a whole new one.

    Args:
        src: (channels, frames), or with `channels_first=False` the reverse. Floats lie from -1 to 1, and are clipped
            for an integer encoding. int16 and int32 use their whole range.
        encoding: "PCM_S" (16, 24 or 32 bits), "PCM_U" (8), "PCM_F" (32 or 64), "ULAW" or "ALAW" (8).
    """
    import soundfile

    if checked_tensor("audio.save", src, "src").ndim != 2 or not (
        src.dtype.is_float or src.dtype in (paddle.int16, paddle.int32)
    ):
        raise ArgumentError(f"audio.save: src must be a matrix of floats, int16 or int32, not {src.spec}")
    is_file = hasattr(filepath, "write")
    kind = "FLAC" if not is_file and os.fsdecode(filepath).lower().endswith(".flac") else "WAV"
    bits = bits_per_sample or 16
    encoding = encoding or ("PCM_U" if (bits, kind) == (8, "WAV") else "PCM_S")
    subtype = _SUBTYPES.get((encoding, bits))
    if subtype is None or not soundfile.check_format(kind, subtype):
        raise ValueError(f"audio.save: a {kind} file can't hold {encoding} samples of {bits} bits")
    samples, content = src.array().T if channels_first else src.array(), io.BytesIO()
    try:
        soundfile.write(content, _encoded(samples, encoding, bits), sample_rate, subtype, format=kind)
    except soundfile.LibsndfileError as error:
        problem = f"{samples.shape[1]} channels at {sample_rate} Hz can't be written as {kind}"
        raise ValueError(f"audio.save: {problem}: {error.error_string}") from None
    with contextlib.nullcontext(filepath) if is_file else replacing(filepath, sync=False) as file:
        file.write(content.getbuffer())
