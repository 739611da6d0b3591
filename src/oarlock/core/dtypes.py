"""Element types. There is one object for each, so they compare by identity."""

from __future__ import annotations

from typing import Any

import ml_dtypes
import numpy as np

_BY_NUMPY: dict[np.dtype, DType] = {}
BY_LABEL: dict[str, DType] = {}


class DType:
    """An element type. `kind` is one of b(ool), i(nteger), u(nsigned), f(loat) and c(omplex)."""

    def __init__(self, scalar_type: Any, kind: str) -> None:
        self.numpy = np.dtype(scalar_type)
        self.label = self.numpy.name
        self.name = self.label.upper()
        self.kind = kind
        self.itemsize = self.numpy.itemsize
        self.is_float = kind == "f"
        self.is_complex = kind == "c"
        self.is_integer = kind in "iu"
        self.is_inexact = kind in "fc"
        self.is_narrow = self.is_float and self.itemsize < 4  # computed in float32, and rounded once
        self.__module__ = "paddle"  # so that it is pickled as `paddle.float32`, which PaddlePaddle can read too
        _BY_NUMPY[self.numpy] = BY_LABEL[self.label] = self

    def __repr__(self) -> str:
        return f"paddle.{self.label}"

    def __reduce__(self) -> str:
        return self.label


bool_ = DType(np.bool_, "b")
int8 = DType(np.int8, "i")
int16 = DType(np.int16, "i")
int32 = DType(np.int32, "i")
int64 = DType(np.int64, "i")
uint8 = DType(np.uint8, "u")
uint16 = DType(np.uint16, "u")
uint32 = DType(np.uint32, "u")
uint64 = DType(np.uint64, "u")
float8_e4m3fn = DType(ml_dtypes.float8_e4m3fn, "f")
float8_e5m2 = DType(ml_dtypes.float8_e5m2, "f")
float16 = DType(np.float16, "f")
bfloat16 = DType(ml_dtypes.bfloat16, "f")
float32 = DType(np.float32, "f")
float64 = DType(np.float64, "f")
complex64 = DType(np.complex64, "c")
complex128 = DType(np.complex128, "c")


def named(label: str) -> DType:
    """The type that NumPy calls `label`."""
    if label not in BY_LABEL:
        raise TypeError(f"{label!r} is not an element type; the types are {', '.join(BY_LABEL)}")
    return BY_LABEL[label]


def from_numpy(dtype: np.dtype) -> DType:
    """The type of an array's elements, which must be in the machine's byte order."""
    try:
        return _BY_NUMPY[dtype]
    except KeyError:
        raise TypeError(f"a tensor cannot hold elements of type {dtype}") from None


def real_part(dtype: DType) -> DType:
    """The type of a complex type's parts; any other type is its own."""
    return {complex64: float32, complex128: float64}.get(dtype, dtype)


def widened(dtype: DType) -> DType:
    """The type in which arithmetic on `dtype` is carried out."""
    return float32 if dtype.is_narrow else dtype
