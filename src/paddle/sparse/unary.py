"""Functions of each stored value. The result has the entries and the form of its input."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

import paddle
from oarlock.core import dims as sym
from oarlock.core.tensor import Tensor
from paddle._arguments import as_dtype, checked_choice
from paddle.sparse.tensor import SparseTensor, checked_sparse


def mapped(function: Callable[..., Tensor], x: SparseTensor, *args: Any) -> SparseTensor:
    """`function` of the stored values. Repeated entries are summed first, since they stand for one element."""
    x = checked_sparse(function.__name__, x)._distinct()
    return x._with_values(function(x._values, *args))


def abs(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """The absolute values."""
    return mapped(paddle.abs, x)


def sin(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """The sines."""
    return mapped(paddle.sin, x)


def sinh(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """The hyperbolic sines."""
    return mapped(paddle.sinh, x)


def asin(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """The arcsines."""
    return mapped(paddle.asin, x)


def asinh(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """The inverse hyperbolic sines."""
    return mapped(paddle.asinh, x)


def tan(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """The tangents."""
    return mapped(paddle.tan, x)


def tanh(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """The hyperbolic tangents."""
    return mapped(paddle.tanh, x)


def atan(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """The arctangents."""
    return mapped(paddle.atan, x)


def atanh(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """The inverse hyperbolic tangents."""
    return mapped(paddle.atanh, x)


def sqrt(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """The square roots."""
    return mapped(paddle.sqrt, x)


def square(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """The squares."""
    return mapped(paddle.square, x)


def log1p(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """`log(1 + x)`."""
    return mapped(paddle.log1p, x)


def expm1(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """`exp(x) - 1`."""
    return mapped(paddle.expm1, x)


def neg(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """The negatives."""
    return mapped(paddle.neg, x)


def deg2rad(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """Degrees as radians."""
    return mapped(paddle.deg2rad, x)


def rad2deg(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """Radians as degrees."""
    return mapped(paddle.rad2deg, x)


def isnan(x: SparseTensor, name: str | None = None) -> SparseTensor:
    """Which values are NaN."""
    return mapped(paddle.isnan, x)


def pow(x: SparseTensor, factor: float, name: str | None = None) -> SparseTensor:
    """The stored values to the power of `factor`. The other elements stay zero."""
    return mapped(paddle.pow, x, factor)


def cast(x: SparseTensor, index_dtype: Any = None, value_dtype: Any = None, name: str | None = None) -> SparseTensor:
    """The tensor with indices of int32 or int64, or with values of another type."""
    x = checked_sparse("cast", x) if value_dtype is None else mapped(paddle.cast, x, value_dtype)
    if index_dtype is None:
        return x
    label = checked_choice("sparse.cast", "index_dtype", as_dtype(index_dtype).label, ("int32", "int64"))
    if label == "int32" and any(sym.less(2**31, size) for size in x._sparse_dims):
        raise ValueError(f"sparse.cast: int32 can't index the shape {list(x.shape)}")
    return dataclasses.replace(x, _index_dtype=label)
