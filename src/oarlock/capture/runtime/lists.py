"""Indexing and popping, in converted code, of lists whose length or whose index depends on data."""

from __future__ import annotations

from typing import Any, NoReturn

from oarlock import ops
from oarlock.capture.runtime.conversion import ConversionError
from oarlock.capture.runtime.mutables import changing
from oarlock.core import dims, dtypes
from oarlock.core.dims import Expr
from oarlock.core.state import state
from oarlock.core.tensor import Tensor
from oarlock.ir.builder import Builder
from oarlock.ops import numbers
from oarlock.ops.composite.arrays import Rows, gathered, has_rows, length


def refuse_use(*_: Any, **__: Any) -> NoReturn:
    raise ConversionError("this use of a list whose length depends on a tensor is not supported; paddle.stack it first")


def is_symbolic(thing: Any) -> bool:
    """Whether Python can't know the value. A tensor from outside counts, since it may change before the next run."""
    return isinstance(thing, Expr | Tensor) and isinstance(state.recorder, Builder)


def as_tensor(thing: Any) -> Tensor:
    """A tensor as it is, and a number or a size as a 0-d one."""
    return thing if isinstance(thing, Tensor) else numbers.number(thing)


def number_type(number: Any) -> dtypes.DType:
    return dtypes.bool_ if isinstance(number, bool) else dtypes.int64 if dims.is_dim(number) else dtypes.float32


def pop(parts: list[Any], index: Any = -1) -> Any:
    if index not in (0, -1):
        raise ConversionError("a list whose length depends on a tensor can be popped at its ends alone")
    if not isinstance(parts[index], Rows):
        return parts.pop(index)
    rows = gathered(parts)
    parts[:] = [rows.sliced(slice(None, -1) if index == -1 else slice(1, None))]
    return rows.element(index)


class _Indexed:
    """A list or a tuple, which a symbolic index reads and writes as a stack."""

    def __init__(self, parts: Any) -> None:
        self.parts = parts

    def _is_plain(self, index: Any) -> bool:
        if is_symbolic(index) or not has_rows(self.parts):
            return not is_symbolic(index)
        return isinstance(index, int) and not has_rows(self.parts[index:] if index < 0 else self.parts[: index + 1])

    def _position(self, index: Any) -> Tensor:
        index = ops.reshape(as_tensor(index), ())
        return ops.wrap_index(index, size=length(self.parts), user="list", negative=True)

    def __getitem__(self, index: Any) -> Any:
        if self._is_plain(index):
            return self.parts[index]
        if isinstance(index, slice):
            return [gathered(self.parts).sliced(index)]
        if not all(isinstance(part, Tensor | Rows | Expr | int | float) for part in self.parts):
            raise ConversionError("a tensor can index a list of tensors or numbers alone")
        rows = gathered(self.parts)
        if has_rows(self.parts) or rows.ragged:
            return rows.element(index)
        found = ops.gather(rows.stacked, self._position(index), axis=0)
        return numbers.number(found) if rows.of_numbers else found

    def __setitem__(self, index: Any, value: Any) -> None:
        if self._is_plain(index):
            self.parts[index] = value
            return
        rows = gathered(self.parts).with_element(self._position(index), value)
        self.parts[:] = [rows] if has_rows(self.parts) else [rows.element(at) for at in range(len(self.parts))]

    def __delitem__(self, index: Any) -> None:
        if has_rows(self.parts):
            pop(self.parts, index)
        else:
            del self.parts[index]


def indexable(thing: Any) -> Any:
    return _Indexed(thing) if isinstance(thing, list | tuple) and state.conversion is not None else thing


def assignable(thing: Any) -> Any:
    return indexable(changing(thing))
