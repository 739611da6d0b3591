"""Lists of tensors whose length depends on data.

Such a list stays the user's own object. One `Rows` in it stands for the elements that a region has added, so
`append`, `extend` and `+` work as they are.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NoReturn

from oarlock import dims, dtypes, ops
from oarlock.capture.runtime.conversion import ConversionError
from oarlock.capture.runtime.slots import changing
from oarlock.dims import Dim, Expr
from oarlock.eager.primitive import primitive
from oarlock.eager.state import state
from oarlock.eager.tensor import Tensor
from oarlock.graph.builder import Builder
from oarlock.graph.control import rule_by_rerunning
from oarlock.spec import Spec, require, same_dims, same_dtype


class Rows:
    """Any number of tensors of one shape, stacked."""

    def __init__(self, stacked: Tensor) -> None:
        self.stacked = stacked

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        refuse_use()


def refuse_use(*_: Any, **__: Any) -> NoReturn:
    raise ConversionError("this use of a list whose length depends on a tensor is not supported; paddle.stack it first")


@primitive
class append_rows:
    """Joins stacks, of which an empty one may have any shape. It runs apart, so that the steps around it keep their
    compiled shapes while it grows."""

    interpreted = True
    vjp = rule_by_rerunning("append_rows")

    def infer(*operands: Spec) -> tuple[Spec]:
        filled = [spec for spec in operands if spec.dims[0] != 0] or [operands[0]]
        require(
            all(same_dims(spec.dims[1:], filled[-1].dims[1:]) for spec in filled), "a list's tensors differ in shape"
        )
        return (Spec((sum(spec.dims[0] for spec in filled), *filled[-1].dims[1:]), same_dtype(*operands)),)

    def decompose(*operands: Tensor) -> tuple[Tensor]:
        return (ops.concat([x for x in operands if x.dims[0] != 0] or operands[:1], 0),)


def is_symbolic(thing: Any) -> bool:
    """Whether Python can't know the value. A tensor from outside counts, since it may change before the next run."""
    return isinstance(thing, Expr | Tensor) and isinstance(state.recorder, Builder)


def as_tensor(thing: Any, dtype: dtypes.DType | None = None) -> Tensor:
    """A tensor as it is, and a number or a size as a 0-d one."""
    if isinstance(thing, Tensor):
        return thing
    return ops.copy(ops.scalar(thing, dtype or number_type(thing)))


def number_type(number: Any) -> dtypes.DType:
    return dtypes.bool_ if isinstance(number, bool) else dtypes.int64 if dims.is_dim(number) else dtypes.float32


def has_rows(thing: Any) -> bool:
    return isinstance(thing, list | tuple) and any(isinstance(part, Rows) for part in thing)


def stacked(parts: Sequence[Any]) -> Tensor:
    """The elements of a list that is not empty, along a new first axis."""
    stacks = [part.stacked if isinstance(part, Rows) else ops.unsqueeze(as_tensor(part), 0) for part in parts]
    if len(stacks) == 1:
        return stacks[0]
    return append_rows(*stacks)[0] if has_rows(parts) else ops.concat(stacks, 0)


def length(parts: Sequence[Any]) -> Dim:
    return sum(part.stacked.dims[0] if isinstance(part, Rows) else 1 for part in parts)


def joined(parts: Sequence[Any], axis: int) -> Tensor:
    """What concatenating the elements gives."""
    rows = ops.move_axis(stacked(parts), 0, axis)
    return ops.copy(
        ops.reshape(rows, (*rows.dims[:axis], rows.dims[axis] * rows.dims[axis + 1], *rows.dims[axis + 2 :]))
    )


def pop(parts: list[Any], index: Any = -1) -> Any:
    if index not in (0, -1):
        raise ConversionError("a list whose length depends on a tensor can be popped at its ends alone")
    if not isinstance(parts[index], Rows):
        return parts.pop(index)
    rows, last = stacked(parts), index == -1
    taken = _Indexed([Rows(rows)])[index]
    parts[:] = [Rows(ops.narrow(rows, 0, 0 if last else 1, rows.dims[0] - 1))]
    return taken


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
            return [Rows(stacked(self.parts)[index])]
        if not all(isinstance(part, Tensor | Rows | Expr | int | float) for part in self.parts):
            raise ConversionError("a tensor can index a list of tensors or numbers alone")
        return ops.gather(stacked(self.parts), self._position(index), axis=0)

    def __setitem__(self, index: Any, value: Any) -> None:
        if self._is_plain(index):
            self.parts[index] = value
            return
        rows = ops.scatter(stacked(self.parts), self._position(index), as_tensor(value), axis=0, add=False)
        fixed = not has_rows(self.parts)
        self.parts[:] = [ops.copy(rows[at]) for at in range(len(self.parts))] if fixed else [Rows(rows)]

    def __delitem__(self, index: Any) -> None:
        if has_rows(self.parts):
            pop(self.parts, index)
        else:
            del self.parts[index]


def indexable(thing: Any) -> Any:
    return _Indexed(thing) if isinstance(thing, list | tuple) and state.conversion is not None else thing


def assignable(thing: Any) -> Any:
    return indexable(changing(thing))
