"""Tensors over a mapped file. The safetensors package reads through this."""

from __future__ import annotations

import mmap
import os
import threading
import weakref
from typing import Any

import numpy as np

from oarlock import system
from oarlock.core.tensor import Tensor
from paddle._arguments import as_dtype, refuse_given


class MmapStorage:
    """The first `nbytes` of a file. Its tensors take memory only as they are read, and writes never reach the file.

    While they live the file may be removed or replaced by another, but must not be overwritten in place.
    """

    def __init__(self, filename: str | os.PathLike[str], nbytes: int) -> None:
        self._file = system.open_to_read(filename)
        weakref.finalize(self, self._file.close)
        size = os.fstat(self._file.fileno()).st_size
        if not 0 < nbytes <= size:
            raise ValueError(f"MmapStorage: nbytes must be from 1 to the {size} bytes of {filename}, not {nbytes}")
        self._nbytes, self._lock = nbytes, threading.Lock()
        self._map()

    def _map(self) -> None:
        self._mapping = mmap.mmap(self._file.fileno(), self._nbytes, access=mmap.ACCESS_COPY)
        self._given: list[tuple[int, int]] = []

    def get_slice(self, dtype: Any = "uint8", start: int = 0, stop: int = -1, step: int = 1) -> Tensor:
        """A vector of `stop - start` elements from the byte `start`. With a `stop` of -1 it runs to the end."""
        refuse_given("MmapStorage.get_slice", step=step != 1)
        element = as_dtype(dtype).numpy
        count = (self._nbytes - start) // element.itemsize if stop == -1 else stop - start
        end = start + count * element.itemsize
        if not 0 <= start <= end <= self._nbytes:
            raise ValueError(f"MmapStorage.get_slice: the bytes {start} to {end} are not among its {self._nbytes}")
        with self._lock:
            # No two tensors share bytes of one mapping, so each can be written, and can give its pages back.
            if any(start < last and first < end for first, last in self._given):
                self._map()
            self._given.append((start, end))
            mapping = self._mapping
        array = np.frombuffer(mapping, element, count, start)
        weakref.finalize(array, system.release_pages, mapping, start, end).atexit = False
        return Tensor.wrap(array)
