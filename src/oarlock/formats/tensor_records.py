"""Tensors stored back to back, as in a `.pdiparams` file.

A record is little-endian: u32 version, u64 count of LoD levels (each a u64 byte count and that many bytes),
u32 version, i32 length of the description, the description (a protobuf message: 1 dtype, 2 dims), and the elements in
C order.
"""

from __future__ import annotations

import functools
import math
import struct
from collections.abc import Iterator
from typing import IO, Any

import ml_dtypes
import numpy as np

MAX_RANK = 32  # what NumPy 1 can hold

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
    }.items()
}
CODE_OF_DTYPE = {dtype: code for code, dtype in DTYPE_OF_CODE.items()}


class _Cursor:
    """Reads forward through bytes and never past their end."""

    def __init__(self, data: memoryview) -> None:
        self.data = data
        self.position = 0

    @property
    def left(self) -> int:
        return len(self.data) - self.position

    def take(self, count: int) -> memoryview:
        if count > self.left:
            raise ValueError(f"it is cut short: {count} more bytes are needed and {self.left} are left")
        self.position += count
        return self.data[self.position - count : self.position]

    def unsigned(self, width: int) -> int:
        return int.from_bytes(self.take(width), "little")


def read_records(data: bytes | bytearray | memoryview) -> list[np.ndarray]:
    """Return every tensor in `data`, each in memory of its own. Damage is a ValueError; the caller names the file."""
    return [view.copy() for view in view_records(data)]


def view_records(data: bytes | bytearray | memoryview) -> Iterator[np.ndarray]:
    """Yield every tensor in `data` as a view of it, which may be unaligned."""
    cursor = _Cursor(memoryview(data).cast("B"))
    count = 0
    while cursor.left:
        count += 1
        start = cursor.position
        try:
            record = _view_record(cursor)
        except ValueError as error:
            raise ValueError(f"tensor {count}, at byte {start}, can't be read: {error}") from None
        yield record


def _view_record(cursor: _Cursor) -> np.ndarray:
    _expect_version(cursor)
    for _ in range(cursor.unsigned(8)):  # a false count ends with the bytes: each level takes at least eight
        cursor.take(cursor.unsigned(8))
    _expect_version(cursor)
    dtype, shape = _read_description(cursor.take(cursor.unsigned(4)))
    elements = np.frombuffer(cursor.take(math.prod(shape) * dtype.itemsize), np.uint8)
    if dtype == np.bool_:  # kernels count on a bool being 0 or 1
        return (elements != 0).reshape(shape)
    return elements.view(dtype).reshape(shape)


def _expect_version(cursor: _Cursor) -> None:
    if cursor.unsigned(4) != 0:
        raise ValueError("it does not begin as a stored tensor does")


@functools.cache
def _description_class() -> Any:
    from google.protobuf.message_factory import GetMessageClass  # slow to import, and pickled checkpoints need none

    from oarlock.formats.pdmodel_schema import ProgramMessage

    return GetMessageClass(ProgramMessage.DESCRIPTOR.file.message_types_by_name["Tensor"])


def _read_description(data: memoryview) -> tuple[np.dtype, list[int]]:
    from google.protobuf.message import DecodeError

    try:
        description = _description_class().FromString(bytes(data))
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
