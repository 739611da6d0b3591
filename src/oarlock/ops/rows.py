"""Gradients of rows. A lookup's gradient is zero but for the rows that it read, so it can be kept as a list of those.

Eagerly that list is a `RowGradient`. In a graph it is read off the scatters that would make the dense gradient.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from oarlock.core import dtypes
from oarlock.core.dims import all_known
from oarlock.core.primitive import Primitive, primitive
from oarlock.core.spec import Spec, require, require_float, same_dims
from oarlock.core.state import grad_mode, routed, state
from oarlock.core.symbolic.integers import same
from oarlock.core.tensor import Storage, Tensor, promise
from oarlock.ir.graph import Node, Value, memory_root
from oarlock.ops import prims, shapes
from oarlock.ops.elementwise import add, where
from oarlock.ops.gathering import gather, scatter
from oarlock.ops.shapes import broadcast_to, concat, copy, detach, iota, narrow, reshape

ROW_TYPES = (dtypes.float32, dtypes.float64)


class Rows(NamedTuple):
    """The rows `values`, to be added to a table's at `index`."""

    index: Tensor  # type: ignore[assignment]
    values: Tensor


def _flat(parts: Sequence[Rows]) -> Rows:
    """One vector of indices and one matrix, in new memory."""
    index = concat([reshape(part.index, (part.index.spec.size,)) for part in parts], 0)
    return Rows(index, concat([reshape(x, (at.spec.size, x.dims[-1])) for at, x in parts], 0))


class RowGradient(Tensor):
    """A table's gradient on the host. It turns into an ordinary, dense tensor when something reads its buffer."""

    def __new__(cls, spec: Spec, parts: Sequence[Rows] = ()) -> RowGradient:
        return object.__new__(cls)

    def __init__(self, spec: Spec, parts: Sequence[Rows] = ()) -> None:
        self.spec, self.storage, self.parts = spec, Storage(), list(parts)

    def joined(self) -> Rows:
        """All the parts as one, in which an index may repeat."""
        if not self.parts:
            arrays = np.zeros(0, np.int64), np.zeros((0, self.dims[1]), self.dtype.numpy)
            return Rows(*map(Tensor.wrap, arrays))
        return _flat(self.parts)

    def include(self, other: RowGradient) -> None:
        """Adds a copy of the other's rows."""
        self.parts.append(other.joined())

    @property
    def buffer(self) -> Any:
        with routed(None), grad_mode(False):
            index, values = (x.array() for x in self.joined())
        dense = np.zeros(self.dims, self.dtype.numpy)
        np.add.at(dense, index, values)
        self.buffer = dense
        self.listed_rows = index  # so that reading a gradient does not change the optimizer's step
        return dense

    @buffer.setter
    def buffer(self, dense: Any) -> None:
        self.__class__ = Tensor  # type: ignore[assignment]
        self.buffer = dense
        del self.parts


def keeps_rows(table: Tensor) -> bool:
    """Whether this tensor accumulates its gradient as a `RowGradient`."""
    return table.has_sparse_gradient and isinstance(table.buffer, np.ndarray) and table.dtype in ROW_TYPES


def adds_rows(node: Node | None) -> bool:
    """Whether a node adds rows to those of a matrix, which is its first input."""
    if node is None or node.primitive is not scatter:
        return False
    return node.attrs["add"] and node.attrs["axis"] == 0 and node.inputs[0].spec.ndim == 2


def is_zeros(value: Value) -> bool:
    filler = memory_root(value).constant
    return filler is not None and filler.size == 1 and not filler.any()


def scattered_rows(value: Value) -> list[Sequence[Value]] | None:
    """The indices and the rows of each scatter, if `value` is nothing but a sum of rows."""
    found, pending = [], [value]
    while pending:
        node = (value := pending.pop()).producer
        if node is None:
            return None
        if adds_rows(node):
            found.append(node.inputs[1:])
            pending += [] if is_zeros(node.inputs[0]) else node.inputs[:1]
        elif node.primitive in (add, copy, detach) and all(same(x.spec, value.spec) for x in node.inputs):
            pending += node.inputs
        else:
            return None
    return found


def before_reshapes(value: Value) -> Node | None:
    """The node that makes a value's elements."""
    node = value.producer
    while node is not None and node.primitive is prims.reshape:
        node = node.inputs[0].producer
    return node


def _side_by_side(parts: Sequence[Rows]) -> Rows | None:
    """Joins parts that are neighbouring columns of one matrix, as a concat of slots gives, without a copy of each."""
    found = []
    for part in parts:
        node = before_reshapes(part.values.ssa)
        own: Any = node and node.outputs[0].spec.dims
        if node is not None and node.primitive is prims.sum_to:  # the slots' batch sizes are different symbols
            node = node.inputs[0].producer
        if node is None or node.primitive is not shapes.slice or node.attrs["steps"] != (1, 1):
            return None
        (top, left), (height, width), whole = node.attrs["starts"], node.attrs["sizes"], node.inputs[0]
        if not (all_known(left, width) and same((top, height, (width,)), (0, whole.spec.dims[0], own[1:]))):
            return None
        found.append((left, own, whole, part))
    lefts, sizes, wholes, parts = zip(*sorted(found, key=lambda each: each[0]))
    widths = [width for _, width in sizes]
    height, row = wholes[0].spec.dims[0], parts[0].values.dims[-1]
    if len(set(wholes)) > 1 or lefts != tuple(accumulate(widths[:-1], initial=lefts[0])):
        return None
    if not all_known(row) or not row or any(width % row for width in widths):
        return None
    columns = [reshape(part.index, (count, width // row)) for part, (count, width) in zip(parts, sizes)]
    index = concat([broadcast_to(each, (height, each.dims[1])) for each in columns], 1)
    values = narrow(promise(parts[0].values.recorder, wholes[0], wholes[0].spec), 1, lefts[0], sum(widths))  # type: ignore[arg-type]
    return Rows(reshape(index, (index.spec.size,)), reshape(values, (index.spec.size, row)))


def rows_of(grad: Tensor) -> Rows | None:
    """A gradient's rows, if it is known to have no others."""
    if isinstance(grad, RowGradient):
        return grad.joined()
    if "listed_rows" in vars(grad) and isinstance(dense := grad.buffer, np.ndarray):
        index = np.unique(grad.listed_rows).astype(np.int64)
        is_all = np.count_nonzero(values := dense[index]) == np.count_nonzero(dense)  # it may have been written to
        return Rows(Tensor.wrap(index), Tensor.wrap(values)) if is_all else None
    builder = grad.recorder
    if builder is not None and builder is state.recorder and isinstance(grad.ssa, Value):
        parts = [Rows(*[promise(builder, x, x.spec) for x in part]) for part in scattered_rows(grad.ssa) or ()]
        return (_side_by_side(parts) or _flat(parts)) if parts else None
    return None


def as_table(rows: Rows, table: Spec) -> Tensor:
    """The dense gradient. Rows at -1 are zeros, as `sum_rows` gives them."""
    index = where(rows.index < 0, 0, rows.index)
    return scatter(shapes.filled(table.dims, 0, table.dtype), index, rows.values, axis=0, add=True)


@primitive
class sum_rows:
    """Lists each index once, in the order of first appearance, with the sum of its rows. Then come -1 and zeros."""

    outputs = ("distinct", "sums")
    differentiable = False

    def infer(index: Spec, values: Spec) -> tuple[Spec, Spec]:
        fits = index.dtype is dtypes.int64 and values.ndim == 2 and same_dims(index.dims, values.dims[:1])
        require(fits, "each row needs an int64 index")
        return index, Spec((index.dims[0], values.dims[1]), require_float(values).dtype)

    def reference(index: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        _, firsts, owners = np.unique(index, return_index=True, return_inverse=True)
        distinct, sums = np.full_like(index, -1), np.zeros(values.shape, values.dtype)
        places = np.argsort(np.argsort(firsts))
        distinct[places] = index[firsts]
        np.add.at(sums, places[owners], values)
        return distinct, sums


@primitive
class step_rows:
    """An optimizer's elementwise `step` of the rows at `index`, which may repeat or be -1.

    `members` are a table and its state.
    """

    differentiable = False

    def infer(rate: Spec, index: Spec, values: Spec, *members: Spec, step: Primitive, **attrs: Any) -> tuple[Spec, ...]:
        require(same_dims(values.dims, (*index.dims, *members[0].dims[1:])), "the rows do not fit their table")
        return members

    def decompose(
        rate: Tensor, index: Tensor, values: Tensor, *members: Tensor, step: Primitive, **attrs: Any
    ) -> tuple[Tensor, ...]:
        index, values = sum_rows(index, values)
        places = where(index < 0, 0, iota(index.dims[0], dtypes.int64))  # the unused places repeat the first
        index, values = gather(index, places, axis=0), gather(values, places, axis=0)
        old = [gather(x, index, axis=0) if x.ndim == 2 else x for x in members]
        new = step.decompose(rate, *old, values, **attrs)  # type: ignore[misc]
        return tuple([scatter(x, index, y, axis=0, add=False) if x.ndim == 2 else y for x, y in zip(members, new)])
