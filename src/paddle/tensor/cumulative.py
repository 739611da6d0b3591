"""Running totals along an axis, and the differences between neighbours."""

from __future__ import annotations

from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops import scans
from oarlock.ops.composite import arranging, ordering
from paddle._arguments import as_dtype, checked_axis
from paddle.tensor._publish import api, named
from paddle.tensor.search import along_axis, index_type
from paddle.tensor.unary import floated


def _scanned(primitive: Any, x: Tensor, axis: Any, dtype: Any) -> Tensor:
    x = x if dtype is None else ops.cast(x, as_dtype(dtype))
    x, axis = (arranging.flat(x), 0) if axis is None else (x, axis)
    return along_axis(primitive.name, x, axis, lambda x, axis: primitive(x, axis=axis))


@api(out=True)
def cumsum(x: Tensor, axis: Any = None, dtype: Any = None) -> Tensor:
    """The running sum along an axis, or over all the elements in flat order.

    Args:
        x: Numbers.
        axis: Without it the result is a vector.
        dtype: If given, `x` is cast to it first.

    >>> paddle.to_tensor([1, 2, 3]).cumsum().tolist()
    [1, 3, 6]
    """
    return _scanned(scans.cumsum, x, axis, dtypes.int64 if dtype is None and not x.dtype.is_inexact else dtype)


@api(out=True)
def cumprod(x: Tensor, dim: int | None = None, dtype: Any = None) -> Tensor:
    """The running product along an axis, or over all the elements in flat order."""
    return _scanned(scans.cumprod, x, dim, dtype)


@api()
def logcumsumexp(x: Tensor, axis: int | None = None, dtype: Any = None) -> Tensor:
    """`log(cumsum(exp(x)))`, without overflow."""
    return _scanned(scans.logcumsumexp, floated(x), axis, dtype)


def _running(name: str, word: str) -> None:
    def call(x: Tensor, axis: int | None = None, dtype: Any = "int64") -> tuple[Tensor, Tensor]:
        x, axis = (arranging.flat(x), 0) if axis is None else (x, axis)
        values, indices = along_axis(name, x, axis, lambda x, at: ordering.cumulative_extreme(x, at, word == "largest"))
        return values, ops.cast(indices, index_type(name, dtype))

    api()(named(name, f"The {word} element so far along an axis, and its latest index.", call))


_running("cummax", "largest")
_running("cummin", "smallest")


def _neighbours(x: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    count = sym.maximum(x.dims[axis] - 1, 0)
    return ops.narrow(x, axis, 0, count), ops.narrow(x, axis, 1, count)


@api(out=True)
def diff(x: Tensor, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Tensor:
    """Each element less the one before it, `n` times over, after `prepend` and `append` are joined on."""
    if n < 1:
        raise ValueError(f"diff: n must be at least 1, not {n}")
    axis = checked_axis("diff", axis, x.ndim)
    if prepend is not None or append is not None or x.ndim == 0:
        x = ops.concat([part for part in (prepend, x, append) if part is not None], axis)
    for _ in range(n):
        before, after = _neighbours(x, axis)
        x = after != before if x.dtype is dtypes.bool_ else after - before
    return x


def _trapezoids(function: str, y: Tensor, x: Tensor | None, dx: Any, axis: int) -> Tensor:
    if x is not None and dx is not None:
        raise ValueError(f"{function} takes x or dx, not both")
    axis = checked_axis(function, axis, y.ndim)
    if x is not None:
        dx = diff(ops.reshape(x, (-1, *[1] * (y.ndim - axis - 1))), 1, 0) if x.ndim == 1 else diff(x, 1, axis)
    before, after = _neighbours(floated(y), axis)
    return (before + after) * (0.5 if dx is None else dx * 0.5)


@api()
def trapezoid(y: Tensor, x: Tensor | None = None, dx: Any = None, axis: int = -1) -> Tensor:
    """The integral of samples `y`, taken at `x` or `dx` apart, by the trapezoid rule."""
    return _trapezoids("trapezoid", y, x, dx, axis).sum(axis)


@api()
def cumulative_trapezoid(y: Tensor, x: Tensor | None = None, dx: Any = None, axis: int = -1) -> Tensor:
    """The running form of `trapezoid`."""
    return cumsum(_trapezoids("cumulative_trapezoid", y, x, dx, axis), axis)
