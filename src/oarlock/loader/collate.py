"""Stack samples into a batch, field by field."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from oarlock.core.tensor import Tensor

Allocator = Callable[[tuple[int, ...], np.dtype], np.ndarray]


def collate(samples: Iterable[Any], count: int, allocate: Allocator = np.empty) -> Any:
    """Stack `count` samples into arrays from `allocate`; a field of tensors gives a tensor.

    Each sample is copied as it arrives, while it is still in the processor's cache, and dropped before the next is
    made, which then reuses its memory.
    """
    field = None
    for sample in samples:
        field = field or _field_for(sample, count, allocate, "sample")
        field.add(sample)
        del sample
    if field is None:
        raise ValueError("a batch needs at least one sample")
    return field.result()


def map_arrays(batch: Any, convert: Callable[[Any], Any], leaves: tuple[type, ...] = (np.ndarray, Tensor)) -> Any:
    """Rebuild `batch` from plain lists and dicts, with `convert` applied to its arrays and tensors."""
    if isinstance(batch, leaves):
        return convert(batch)
    if isinstance(batch, (str, bytes, bytearray, int, float)):
        return batch
    if isinstance(batch, Sequence):
        return [map_arrays(item, convert, leaves) for item in batch]
    if isinstance(batch, Mapping):
        return {key: map_arrays(item, convert, leaves) for key, item in batch.items()}
    return batch


def _field_for(first: Any, count: int, allocate: Allocator, path: str) -> _Arrays | _Values | _List | _Dict:
    if isinstance(first, (np.ndarray, Tensor)):
        return _Arrays(first, count, allocate, path)
    if isinstance(first, (str, bytes)):
        return _Values(list)
    if isinstance(first, (numbers.Number, np.generic)):
        return _Values(_numbers)
    if isinstance(first, Mapping):
        return _Dict(first, count, allocate, path)
    if isinstance(first, Sequence):
        return _List(first, count, allocate, path)
    raise TypeError(
        f"{path} is a {type(first).__name__}, which can't be batched: return tensors, arrays, numbers, strings, "
        "or lists and dicts of them, or pass a collate_fn"
    )


def _numbers(values: list[Any]) -> np.ndarray:
    array = np.array(values)
    is_narrowed = array.dtype == np.int32 and any(type(value) is int for value in values)  # by NumPy 1 on Windows
    return array.astype(np.int64) if is_narrowed else array


def _array_of(value: Any) -> np.ndarray:
    return value.array() if isinstance(value, Tensor) else np.asarray(value)


class _Arrays:
    def __init__(self, first: np.ndarray | Tensor, count: int, allocate: Allocator, path: str) -> None:
        self.allocate, self.path, self.is_tensor = allocate, path, isinstance(first, Tensor)
        first = _array_of(first)
        self.shape = first.shape
        self.rows = allocate((count, *first.shape), first.dtype)
        self.filled = 0

    def add(self, value: Any) -> None:
        row = _array_of(value)
        if row.shape != self.shape:
            raise ValueError(
                f"the arrays of a batch must have the same shape, but {self.path} is {list(self.shape)} in the first "
                f"sample and {list(row.shape)} in sample {self.filled}: resize or pad them, or pass a collate_fn"
            )
        if row.dtype != self.rows.dtype and (dtype := np.promote_types(row.dtype, self.rows.dtype)) != self.rows.dtype:
            narrow, self.rows = self.rows, self.allocate(self.rows.shape, dtype)
            self.rows[: self.filled] = narrow[: self.filled]
        self.rows[self.filled, ...] = row
        self.filled += 1

    def result(self) -> np.ndarray | Tensor:
        return Tensor.wrap(self.rows) if self.is_tensor else self.rows


class _Values:
    def __init__(self, finish: Callable[[list[Any]], Any]) -> None:
        self.values: list[Any] = []
        self.add = self.values.append
        self.finish = finish

    def result(self) -> Any:
        return self.finish(self.values)


class _List:
    def __init__(self, first: Sequence[Any], count: int, allocate: Allocator, path: str) -> None:
        self.path = path
        self.fields = [_field_for(item, count, allocate, f"{path}[{at}]") for at, item in enumerate(first)]

    def add(self, items: Any) -> None:
        if items is None or len(items) != len(self.fields):
            raise RuntimeError(
                f"the samples of a batch must have the same number of fields, but {self.path} has {len(self.fields)} "
                f"in the first sample and {'is None' if items is None else len(items)} in a later one"
            )
        for field, item in zip(self.fields, items):
            field.add(item)

    def result(self) -> list[Any]:
        return [field.result() for field in self.fields]


class _Dict:
    def __init__(self, first: Mapping[Any, Any], count: int, allocate: Allocator, path: str) -> None:
        self.fields = {key: _field_for(item, count, allocate, f"{path}[{key!r}]") for key, item in first.items()}

    def add(self, items: Any) -> None:
        for key, field in self.fields.items():
            field.add(items[key])

    def result(self) -> dict[Any, Any]:
        return {key: field.result() for key, field in self.fields.items()}
