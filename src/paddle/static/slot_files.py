"""Reads slot files: a sample on each line, and in it, for each slot, a count and that many numbers.

A block of lines is parsed at a time. Only one that is refused is read word by word, to say what is wrong.
"""

from __future__ import annotations

import codecs
import contextlib
import errno
import gzip
import math
import re
import shutil
import subprocess
import zlib
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any, NamedTuple

import numpy as np

from oarlock import system
from oarlock.backends.cpu.kernels import numerals
from oarlock.core.tensor import Tensor
from paddle.static.columns import Column, Samples, offsets_of, spans

_BLOCK_BYTES = 1 << 19
_SPACES = bytes.maketrans(b"\t\v\f\r", b"   \n")
_COUNT_DIGITS = 9
_CUT_SHORT = 128 + 13  # a shell's status for a command whose reader, such as `head`, has had enough
_DECOMPRESSES = re.compile(r"\s*\S*\b(g?zcat|gunzip|gzip|unpigz|pigz)\b")


class Slot(NamedTuple):
    """What a variable asks of its slot: `width` numbers, or if it `is_ragged`, any multiple of that."""

    name: str
    dtype: np.dtype
    width: int
    is_ragged: bool

    @classmethod
    def of(cls, variable: Tensor) -> Slot:
        inner = variable.shape[1:]
        is_ragged = bool(getattr(variable, "lod_level", 0)) or -1 in inner
        return cls(variable.name, variable.dtype.numpy, abs(math.prod(inner)), is_ragged)

    def admits(self, counts: Any) -> Any:
        return (counts > 0) & (counts % self.width == 0) if self.is_ragged else counts == self.width


def _integer(word: bytes) -> int:
    """The 64 bits of an id, which may be an unsigned hash. A whole number may be written as a float."""
    try:
        number = int(word)
    except ValueError:
        if not (real := float(word)).is_integer() or abs(real) > 2**53:
            raise
        number = int(real)
    if not -(2**63) <= number < 2**64:
        raise ValueError("too large")
    return number - 2**64 * (number >= 2**63)


def _numbers(words: Sequence[bytes], dtype: np.dtype) -> np.ndarray:
    return np.array([*map(_integer, words)], np.int64) if dtype.kind in "iub" else np.array([*map(float, words)])


def _typed(numbers: np.ndarray, dtype: np.dtype) -> np.ndarray:
    values = numbers.astype(dtype, copy=False)
    if dtype.kind in "iub" and dtype.itemsize < 8 and (values != numbers).any():
        raise ValueError("too large")
    return values


class _Words:
    """The words of a block, and the first and the end of each line that has any."""

    def __init__(self, block: bytes) -> None:
        self.block, self.found = block, numerals.numerals(block)
        stops = self.found.stops
        firsts = np.concatenate([[0], stops[:-1]])
        self.firsts, self.stops = firsts[firsts < stops], stops[firsts < stops]

    def counts(self, at: np.ndarray) -> np.ndarray:
        """The count of a slot on each line, which must have that many words left."""
        left = self.stops - at
        if left.min() <= 0:
            raise ValueError("a line ends early")
        counts = self.found.integers.take(at)
        if not (self.found.known.take(at) & numerals.INTEGER).all() or counts.min() < 0 or (counts >= left).any():
            raise ValueError("a count is no number, or overruns its line")
        return counts

    def values(self, places: np.ndarray, dtype: np.dtype) -> np.ndarray:
        """Python reads the words that are written in a less usual way, such as 1e-05."""
        found, is_integer = self.found, dtype.kind in "iub"
        needed = numerals.INTEGER if is_integer else numerals.EXACT if dtype.itemsize >= 8 else numerals.CLOSE
        numbers = (found.integers if is_integer else found.reals).take(places)
        if (unread := found.known.take(places) & needed == 0).any():
            bounds = zip(found.starts[places[unread]].tolist(), found.starts[places[unread] + 1].tolist())
            numbers[unread] = _numbers([self.block[start:stop] for start, stop in bounds], dtype)
        return _typed(numbers, dtype)


class _Parser:
    """Parses one file. Slots after those of the variables are skipped, and every line must have as many."""

    def __init__(self, slots: Sequence[Slot]) -> None:
        self.slots = slots
        self.unused: int | None = None

    def samples(self, words: _Words) -> Samples:
        at, columns = words.firsts, []
        for slot in self.slots:
            counts = words.counts(at)
            if not slot.admits(counts).all():
                raise ValueError("a count does not fit its variable")
            places = spans(at + 1, counts) if slot.is_ragged else at[:, None] + np.arange(1, slot.width + 1)
            columns.append(Column(words.values(places, slot.dtype), offsets_of(counts) if slot.is_ragged else None))
            at = at + 1 + counts
        unused = 0
        while (at < words.stops).any():
            at, unused = at + 1 + words.counts(at), unused + 1
        self._note_unused(unused)
        return Samples(columns, np.arange(len(at)))

    def _note_unused(self, count: int) -> None:
        self.unused = count if self.unused is None else self.unused
        if count != self.unused:
            used = len(self.slots)
            raise ValueError(f"the line has {used + count} slots, and the file's first has {used + self.unused}")

    def check(self, line: bytes) -> None:
        """Raises an error that says what is wrong with a line, if anything is."""
        words, at, number = line.split(), 0, 0
        while words and (at < len(words) or number < len(self.slots)):
            slot = self.slots[number] if number < len(self.slots) else None
            label = f"the unused slot {number + 1}" if slot is None else f"the slot {slot.name!r}"
            if at == len(words):
                raise ValueError(f"the line ends before {label}")
            if not words[at].isdigit() or len(words[at]) > _COUNT_DIGITS:
                raise ValueError(f"{label} must begin with a count, not {_shown(words[at])}")
            count = int(words[at])
            if at + count >= len(words):
                raise ValueError(f"{label} has the count {count}, and {len(words) - at - 1} words follow on the line")
            if slot is not None:
                _check_values(slot, words[at + 1 : at + 1 + count])
            at, number = at + 1 + count, number + 1
        if words:
            self._note_unused(number - len(self.slots))


def _shown(word: bytes) -> str:
    return repr(word[:40].decode("utf-8", "replace"))


def _check_values(slot: Slot, words: list[bytes]) -> None:
    if not slot.admits(len(words)):
        wanted = f"a positive multiple of {slot.width}" if slot.is_ragged else slot.width
        raise ValueError(f"the slot {slot.name!r} has {len(words)} numbers, and its variable takes {wanted}")
    for word in words:
        try:
            _typed(_numbers([word], slot.dtype), slot.dtype)
        except ValueError:
            raise ValueError(f"the slot {slot.name!r} holds {slot.dtype}, and {_shown(word)} is none") from None


def _likely_cause(line: bytes) -> str:
    """What a bad line shows about its whole file."""
    if line.startswith(b"\x1f\x8b"):
        return "; the file is compressed with gzip, so its name must end in .gz"
    if b"\0" in line:
        return "; the file's encoding seems to be UTF-16 or UTF-32, and it must be UTF-8"
    try:
        separator = re.search(r"[,;|:\x01-\x08\xa0\u3000\uff0c]", line.decode("utf-8"))
    except UnicodeDecodeError:
        return "; the file's encoding is not UTF-8"
    return f"; the separator seems to be {separator[0]!r}, and it must be spaces or tabs" if separator else ""


def _hand_over(file: IO[bytes], pipe: IO[bytes]) -> None:
    try:
        with pipe:
            shutil.copyfileobj(file, pipe)
    except OSError as error:
        # A command need not read all of its input. Windows reports the closed pipe as an invalid argument.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise


@contextlib.contextmanager
def _opened(path: str, command: str) -> Iterator[Any]:
    """The file's text, as `command` prints it."""
    unpacks = path.endswith(".gz") and not _DECOMPRESSES.match(command)
    file: Any
    with gzip.open(path) if unpacks else open(path, "rb") as file:
        if command.strip() in ("", "cat"):
            yield file
            return
        process: Any
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE if unpacks else file, "stdout": subprocess.PIPE}
        with ThreadPoolExecutor(1) as pool, subprocess.Popen(**system.shell_arguments(command), **pipes) as process:
            feeding = pool.submit(_hand_over, file, process.stdin) if unpacks else None
            process.stdin = None  # the thread closes it
            try:
                yield process.stdout
            except ValueError:
                # A command's failure may have cut the last line short, and is then the error to report.
                if process.stdout.read(1) or process.wait() in (0, _CUT_SHORT):
                    raise
        if feeding is not None:
            feeding.result()
        if process.returncode not in (0, _CUT_SHORT):
            raise RuntimeError(f"the pipe_command ended with status {process.returncode} on {path}")


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """Whole lines, each with a newline, and with spaces between their words."""
    mark = codecs.BOM_UTF8
    while block := stream.read(_BLOCK_BYTES):
        block, mark = (block + stream.readline()).removeprefix(mark), b""
        if any(space in block for space in b"\t\v\f\r"):
            block = block.replace(b"\r\n", b"\n").translate(_SPACES)
        yield block if block.endswith(b"\n") else block + b"\n"


def _one_ahead(blocks: Iterator[_Words]) -> Generator[_Words, None, None]:
    """Reads and scans the next block on another thread."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, blocks, None)
        while (words := coming.result()) is not None:
            coming = pool.submit(next, blocks, None)
            yield words


def read_slots(path: str, slots: Sequence[Slot], command: str) -> Iterator[Samples]:
    """A file's samples, a block at a time."""
    parser, first = _Parser(slots), 1
    try:
        with _opened(path, command) as stream, contextlib.closing(_one_ahead(map(_Words, _blocks(stream)))) as blocks:
            for words in blocks:
                if len(words.firsts):
                    yield _parsed(parser, words, path, first)
                first += len(words.found.stops)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{path} is not a whole gzip file: {error}") from None


def _parsed(parser: _Parser, words: _Words, path: str, first: int) -> Samples:
    try:
        return parser.samples(words)
    except ValueError as refusal:
        for number, line in enumerate(words.block.split(b"\n"), first):
            try:
                parser.check(line)
            except ValueError as error:
                raise ValueError(f"{path}, line {number}: {error}{_likely_cause(line)}") from None
        raise ValueError(f"{path}, from line {first} on: {refusal}") from None
