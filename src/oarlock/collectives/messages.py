"""Arrays as MPI's messages. Before MPI 4, which Open MPI 5 lacks, a count has 31 bits."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

PIECE = 1 << 30
_REDUCED_AT_ONCE = 1 << 24  # MPI takes temporary memory of several times a reduction's size


def as_bytes(array: np.ndarray) -> np.ndarray:
    return array.reshape(-1).view(np.uint8)


def message(array: np.ndarray) -> Any:
    """A contiguous array's bytes. Many of them are one element of a type that long."""
    return as_bytes(array) if array.nbytes <= PIECE else (as_bytes(array), 1, _type_of_length(array.nbytes))


@functools.cache
def _type_of_length(nbytes: int) -> Any:
    from mpi4py import MPI

    (count, rest), piece = divmod(nbytes, PIECE), MPI.BYTE.Create_contiguous(PIECE)
    return MPI.Datatype.Create_struct([count, rest], [0, count * PIECE], [piece, MPI.BYTE]).Commit()


def pieces(array: np.ndarray) -> Iterator[np.ndarray]:
    """Views that cover a contiguous array, for reductions, which need its own element type."""
    flat, length = array.reshape(-1), min(PIECE, _REDUCED_AT_ONCE) // array.itemsize
    return (flat[start : start + length] for start in range(0, flat.size, length))
