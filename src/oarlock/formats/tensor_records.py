"""Tensors stored back to back, as in a `.pdiparams` file.

A record is little-endian: u32 version, u64 count of LoD levels (each a u64 byte count and that many bytes),
u32 version, i32 length of the description, the description (a protobuf message: 1 dtype, 2 dims), and the elements in
C order.
"""

from __future__ import annotations

import functools
import io
import math
import struct
from typing import IO, Any, NamedTuple

import ml_dtypes
import numpy as np

MAX_RANK = 32  # what NumPy 1 can hold
_ALIGNMENT = 16  # less than any header

DTYPE_OF_CODE: dict[int, np.dtype] = {
    code: np.dtype(kind)
    for code, kind in {
        0: np.bool_,
        1: np.int16,
        2: np.int32,
        3: np.int64,
        4: np.float16,
        5: np.float32,
        6: np.float64,
        20: np.uint8,
        21: np.int8,
        22: ml_dtypes.bfloat16,
        23: np.complex64,
        24: np.complex128,
        32: ml_dtypes.float8_e4m3fn,
        33: ml_dtypes.float8_e5m2,
        37: np.uint32,
        38: np.uint64,
    }.items()
}
CODE_OF_DTYPE = {dtype: code for code, dtype in DTYPE_OF_CODE.items()}


class _Cursor:
    """Reads forward through a file and never past its end."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file: Any = file
        self.position, self.end = file.tell(), file.seek(0, io.SEEK_END)
        file.seek(self.position)

    @property
    def left(self) -> int:
        return self.end - self.position

    def take(self, count: int) -> np.ndarray:
        """The next bytes, in memory of their own."""
        if count > self.left or self.file.readinto(data := np.empty(count, np.uint8)) != count:
            raise ValueError(f"it is cut short: {count} more bytes are needed and {self.left} are left")
        self.position += count
        return data

    def unsigned(self, width: int) -> int:
        return int.from_bytes(self.take(width).tobytes(), "little")


def read_records(source: bytes | IO[bytes]) -> list[np.ndarray]:
    """Return every tensor, read straight into its own memory. Damage is a ValueError; the caller names the file."""
    cursor = _Cursor(io.BytesIO(source) if isinstance(source, bytes) else source)
    records: list[np.ndarray] = []
    while cursor.left:
        start = cursor.position
        try:
            records.append(_read_record(cursor))
        except ValueError as error:
            raise ValueError(f"tensor {len(records) + 1}, at byte {start}, can't be read: {error}") from None
    return records


def _read_record(cursor: _Cursor) -> np.ndarray:
    _expect_version(cursor)
    for _ in range(cursor.unsigned(8)):  # a false count ends with the bytes: each level takes at least eight
        cursor.take(cursor.unsigned(8))
    _expect_version(cursor)
    dtype, shape = _read_description(cursor.take(cursor.unsigned(4)).tobytes())
    elements = cursor.take(math.prod(shape) * dtype.itemsize)
    if dtype == np.bool_:  # kernels count on a bool being 0 or 1
        return (elements != 0).reshape(shape)
    return elements.view(dtype).reshape(shape)


class Place(NamedTuple):
    """Where a tensor's elements are among the bytes of its file."""

    start: int
    dtype: np.dtype
    shape: tuple[int, ...]

    def aligned(self, data: np.ndarray) -> np.ndarray:
        """Moves the elements down over their header to an aligned address, and gives the tensor there. Call it once."""
        count, start = math.prod(self.shape) * self.dtype.itemsize, self.start - self.start % _ALIGNMENT
        data[start : start + count] = data[self.start : self.start + count]
        if self.dtype == np.bool_:
            np.minimum(data[start : start + count], 1, out=data[start : start + count])
        return np.ndarray(self.shape, self.dtype, data, start)


def places_in(data: bytes) -> list[Place]:
    """For bytes that `read_records` has accepted."""
    cursor, places = _Cursor(io.BytesIO(data)), []
    while cursor.left:
        array = _read_record(cursor)
        places.append(Place(cursor.position - array.nbytes, array.dtype, array.shape))
    return places


def _expect_version(cursor: _Cursor) -> None:
    if cursor.unsigned(4) != 0:
        raise ValueError("it does not begin as a stored tensor does")


@functools.cache
def _description_class() -> Any:
    from google.protobuf.message_factory import GetMessageClass  # slow to import, and pickled checkpoints need none

    from oarlock.formats.pdmodel_schema import ProgramMessage

    return GetMessageClass(ProgramMessage.DESCRIPTOR.file.message_types_by_name["Tensor"])


def _read_description(data: bytes) -> tuple[np.dtype, list[int]]:
    from google.protobuf.message import DecodeError

    try:
        description = _description_class().FromString(data)
    except DecodeError:
        raise ValueError("its description is damaged") from None
    code, shape = description.dtype if description.HasField("dtype") else None, list(description.shape)
    if code not in DTYPE_OF_CODE:
        raise ValueError(f"its element type ({code}) is unknown")
    if len(shape) > MAX_RANK:
        raise ValueError(f"it has {len(shape)} dimensions, and the limit is {MAX_RANK}")
    if any(size < 0 for size in shape):
        raise ValueError("it has a negative size")
    return DTYPE_OF_CODE[code], shape


def write_record(file: IO[bytes], array: np.ndarray) -> None:
    """Append `array` to `file` as one record."""
    dtype = array.dtype.newbyteorder("=")
    if dtype not in CODE_OF_DTYPE:
        raise ValueError(f"a tensor of {array.dtype} can't be stored")
    description = _description_class()(dtype=CODE_OF_DTYPE[dtype], shape=array.shape).SerializeToString()
    file.write(struct.pack("<IQIi", 0, 0, 0, len(description)) + description)
    file.write(np.ascontiguousarray(array, dtype).reshape(-1).view(np.uint8).data)
