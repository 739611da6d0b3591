"""The enumerations of `paddle.inference`."""

from __future__ import annotations

import enum

from oarlock.core import dtypes


class DataType(enum.IntEnum):
    """The element type of an input or an output."""

    FLOAT32 = 0
    INT64 = 1
    INT32 = 2
    UINT8 = 3
    INT8 = 4
    FLOAT16 = 5
    BOOL = 6
    FLOAT64 = 7
    BFLOAT16 = 8


class PlaceType(enum.IntEnum):
    """A kind of device."""

    UNK = -1
    CPU = 0
    GPU = 1
    XPU = 2
    CUSTOM = 4


class PrecisionType(enum.IntEnum):
    """The number format that an accelerator is asked to compute in."""

    Float32 = 0
    Int8 = 1
    Half = 2
    Bfloat16 = 3


def get_num_bytes_of_data_type(dtype: DataType, /) -> int:
    """Return the size of one element."""
    return dtypes.named(DataType(dtype).name.lower()).itemsize
