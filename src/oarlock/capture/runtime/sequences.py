"""Things to loop over whose length only the running graph knows."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from oarlock import ops
from oarlock.capture.runtime import lists, merging
from oarlock.capture.runtime.conversion import ConversionError
from oarlock.core import dims
from oarlock.core.tensor import Tensor
from oarlock.ops import numbers
from oarlock.ops.composite import arrays


class Counted:
    """`length` is a size or a 0-d tensor, and `item` takes such an index."""

    def __init__(self, length: Any, item: Callable[[Any], Any]) -> None:
        self.length, self.item = length, item

    def __iter__(self) -> NoReturn:
        raise ConversionError(
            "the length of this depends on a tensor, so only a `for` or a list comprehension takes it"
        )


def counted(items: Any) -> Counted | None:
    """None for what Python can loop over."""
    if isinstance(items, Tensor) and items.ndim and isinstance(items.dims[0], dims.Expr):
        return Counted(items.dims[0], items.__getitem__)
    if arrays.has_rows(merging.with_known_members(items)):
        rows = arrays.gathered(items)
        return Counted(rows.stacked.dims[0], rows.element)
    return items if isinstance(items, Counted) else None


def _as_counted(items: Any) -> Counted:
    if isinstance(items, range):
        return counting(items.start, items.stop, items.step)
    return counted(items) or Counted(len(items), lists.indexable(items).__getitem__)


def _index(number: Any) -> Any:
    if not isinstance(number, Tensor):
        return number
    if not number.dtype.is_integer:
        raise TypeError(f"range needs integers, not a {number.spec} tensor")
    return numbers.number(ops.reshape(number, ()))


def counting(*bounds: Any) -> Counted:
    """`range`, with tensors or symbolic sizes."""
    start, stop, step = map(_index, (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3])
    return Counted(-((start - stop) // step), lambda index: start + index * step)


def _shortest(first: Any, second: Any) -> Any:
    if isinstance(first, Tensor) or isinstance(second, Tensor):
        return ops.minimum(lists.as_tensor(first), lists.as_tensor(second))
    return dims.minimum(first, second)


def zipped(*members: Iterable[Any], **options: Any) -> Any:
    if not any(map(counted, members)):
        return zip(*members, **options)
    parts = [_as_counted(member) for member in members]
    length = functools.reduce(_shortest, [part.length for part in parts])
    return Counted(length, lambda index: tuple([part.item(index) for part in parts]))


def enumerated(iterable: Any, start: Any = 0) -> Any:
    if counted(iterable) is None and not lists.is_symbolic(start):
        return enumerate(iterable, start)
    items = _as_counted(iterable)
    return Counted(items.length, lambda index: (start + index, items.item(index)))


def backwards(sequence: Any) -> Any:
    items = counted(sequence)
    return reversed(sequence) if items is None else Counted(items.length, lambda at: items.item(items.length - 1 - at))
