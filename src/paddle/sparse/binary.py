"""Arithmetic of two tensors, element by element. A sparse result has the form of the first."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Callable
from typing import Any

from oarlock import ops
from oarlock.core.spec import same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.composite.sparse import grouped, matches, summed, take
from paddle._arguments import checked_tensor
from paddle.sparse.tensor import SparseTensor, checked_sparse

Operation = Callable[[Any, Any], Tensor]


def _require_shape(function: str, x: SparseTensor, y: Tensor | SparseTensor) -> None:
    if not same_dims(x._dims, y._dims if isinstance(y, SparseTensor) else y.dims):
        raise ValueError(f"sparse.{function}: the shapes {list(x.shape)} and {list(y.shape)} differ")


def _aligned(function: str, x: SparseTensor, y: SparseTensor) -> tuple[SparseTensor, SparseTensor]:
    _require_shape(function, x, y)
    return x._spread(y.sparse_dim()), y._spread(x.sparse_dim())


def _on_union(function: str, operation: Operation, x: SparseTensor, y: SparseTensor) -> SparseTensor:
    x, y = _aligned(function, x, y)
    keys, groups = grouped(ops.concat([x._keys(), y._keys()], 0))
    left, right = summed(x._values, groups[: x.nnz()], keys.dims[0]), summed(y._values, groups[x.nnz() :], keys.dims[0])
    return x._at_keys(keys, operation(left, right), x._sparse_dims, True)._in_form_of(x)


def _additive(function: str, operation: Operation, x: SparseTensor, y: Any) -> Any:
    x = checked_sparse(function, x)
    if isinstance(y, SparseTensor):
        return _on_union(function, operation, x, y)
    if checked_tensor(f"sparse.{function}", y, "y").ndim and same_dims(y.dims, x._values.dims[1:]):
        x = x._distinct()
        return x._with_values(operation(x._values, y))
    _require_shape(function, x, y)
    return operation(x.to_dense(), y)


def _scaled(function: str, operation: Operation, x: SparseTensor, y: Any) -> SparseTensor:
    if not isinstance(y, numbers.Number) and checked_tensor(f"sparse.{function}", y, "y").ndim:
        y = x._read(f"sparse.{function}", y)
    return x._with_values(operation(x._values, y))


def add(x: SparseTensor, y: SparseTensor | Tensor, name: str | None = None) -> Any:
    """`x + y`, stored wherever either is.

    A dense `y` with the shape of one value is added to each entry, as a bias. One of x's shape gives a dense result.
    """
    return _additive("add", operator.add, x, y)


def subtract(x: SparseTensor, y: SparseTensor | Tensor, name: str | None = None) -> Any:
    """`x - y`, for the operands that `add` takes."""
    return _additive("subtract", operator.sub, x, y)


def multiply(x: SparseTensor, y: SparseTensor | Tensor | float, name: str | None = None) -> SparseTensor:
    """`x * y`, stored where both are. `y` may also be a number, or a dense tensor of x's shape."""
    x = checked_sparse("multiply", x)
    if not isinstance(y, SparseTensor):
        return _scaled("multiply", operator.mul, x, y)
    x, y = (each.coalesce() for each in _aligned("multiply", x, y))
    present, found = matches(y._keys(), keys := x._keys())
    values = take(x._values, present) * take(y._values, found)
    return x._at_keys(take(keys, present), values, x._sparse_dims, True)._in_form_of(x)


def divide(x: SparseTensor, y: SparseTensor | Tensor | float, name: str | None = None) -> SparseTensor:
    """`x / y`, for the operands that `multiply` takes. Where neither stores anything the result is zero, not NaN."""
    x = checked_sparse("divide", x)
    if isinstance(y, SparseTensor):
        return _on_union("divide", operator.truediv, x, y)
    return _scaled("divide", operator.truediv, x, y)


def is_same_shape(x: SparseTensor | Tensor, y: SparseTensor | Tensor) -> bool:
    """Whether two tensors, dense or sparse, have one shape."""
    return list(x.shape) == list(y.shape)
