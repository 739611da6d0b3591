"""Sums, products, extremes and moments over axes."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.spec import broadcast_dims, same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import statistics
from paddle._arguments import as_dtype, checked_axes, deliver
from paddle.tensor._publish import api, named
from paddle.tensor.logic import truth
from paddle.tensor.unary import floated


def summable(x: Tensor, dtype: Any) -> Tensor:
    """`x` in the type in which Paddle adds it up."""
    if dtype is not None:
        return ops.cast(x, as_dtype(dtype))
    return ops.cast(x, dtypes.int64) if x.dtype in (dtypes.bool_, dtypes.int32) else x


@api(out=True, memo=True)
def sum(x: Tensor, axis: Any = None, dtype: Any = None, keepdim: bool = False) -> Tensor:
    """The sum over the axes; over all of them by default.

    Args:
        x: Numbers or booleans.
        axis: An axis, a list of them, or None for all. A negative one counts from the end.
        dtype: The type to sum in. Booleans and int32 default to int64.
        keepdim: Whether the reduced axes stay, with size one.

    >>> paddle.to_tensor([[1, 2], [3, 4]]).sum(axis=1).tolist()
    [3, 7]
    """
    if isinstance(dtype, bool):  # the order (x, axis, keepdim, dtype) is taken too
        dtype, keepdim = keepdim or None, dtype
    x = summable(x, dtype)
    reduce = ops.reduce_any if x.dtype is dtypes.bool_ else ops.reduce_sum
    return reduce(x, checked_axes("sum", axis, x.ndim), keepdim)


@api(out=True, memo=True)
def mean(x: Tensor, axis: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
    """The mean over the axes. That of integers is rounded towards zero.

    Args:
        x: Numbers.
        axis: An axis, a list of them, or None for all. A negative one counts from the end.
        keepdim: Whether the reduced axes stay, with size one.
        dtype: If given, `x` is cast to it first.

    >>> paddle.to_tensor([[1.0, 2.0], [3.0, 4.0]]).mean(axis=0, keepdim=True).tolist()
    [[2.0, 3.0]]
    """
    x = x if dtype is None else ops.cast(x, as_dtype(dtype))
    exact = x if x.dtype.is_inexact else ops.cast(x, dtypes.float64)
    return ops.cast(ops.reduce_mean(exact, checked_axes("mean", axis, x.ndim), keepdim), x.dtype)


@api()
def prod(x: Tensor, axis: Any = None, keepdim: bool = False, dtype: Any = None, out: Tensor | None = None) -> Tensor:
    """The product over the axes.

    Args:
        x: Numbers.
        axis: An axis, a list of them, or None for all. A negative one counts from the end.
        keepdim: Whether the reduced axes stay, with size one.
        dtype: If given, `x` is cast to it first.

    >>> paddle.to_tensor([2, 3, 4]).prod().item()
    24
    """
    x = x if dtype is None else ops.cast(x, as_dtype(dtype))
    return deliver(ops.reduce_prod(x, checked_axes("prod", axis, x.ndim), keepdim), out)


def _over_axes(name: str, doc: str, reduce: Callable[..., Tensor], **options: Any) -> Any:
    def call(x: Tensor, axis: Any = None, keepdim: bool = False) -> Tensor:
        return reduce(x, checked_axes(name, axis, x.ndim), keepdim)

    return api(out=True, memo=True, **options)(named(name, doc, call))


def _count_nonzero(x: Tensor, axes: tuple[int, ...], keepdims: bool) -> Tensor:
    return ops.reduce_sum(ops.cast(truth(x), dtypes.int64), axes, keepdims)


def _nanmean(x: Tensor, axes: tuple[int, ...], keepdims: bool) -> Tensor:
    total = ops.reduce_sum(ops.where(ops.isnan(x), 0, floated(x)), axes, keepdims)
    return total / ops.cast(_count_nonzero(~ops.isnan(x), axes, keepdims), total.dtype)


# PyTorch's max and min give indices too, so its keywords would mislead.
_over_axes("max", "The largest element over the axes.", ops.reduce_max, torch_keywords=False)
_over_axes("min", "The smallest element over the axes.", ops.reduce_min, torch_keywords=False)
_over_axes("amax", "The largest element over the axes.", ops.reduce_max)
_over_axes("amin", "The smallest element over the axes.", ops.reduce_min)
_over_axes("all", "Whether every element is true, over the axes.", lambda x, *how: ops.reduce_all(truth(x), *how))
_over_axes("any", "Whether some element is true, over the axes.", lambda x, *how: ops.reduce_any(truth(x), *how))
_over_axes("count_nonzero", "The number of elements that are not zero, over the axes.", _count_nonzero)
_over_axes("nanmean", "The mean over the axes, ignoring NaN.", _nanmean)
_over_axes("logsumexp", "`log(sum(exp(x)))`, without overflow.", lambda x, *how: statistics.logsumexp(floated(x), *how))


@api()
def nansum(x: Tensor, axis: Any = None, dtype: Any = None, keepdim: bool = False) -> Tensor:
    """The sum over the axes, ignoring NaN."""
    return sum(ops.where(ops.isnan(x), 0, x), axis, dtype, keepdim)


@api(out=True)
def var(
    x: Tensor, axis: Any = None, unbiased: bool | None = None, keepdim: bool = False, *, correction: float = 1
) -> Tensor:
    """The variance over the axes. The divisor is the count less `correction`, which `unbiased` sets to 1 or 0.

    Args:
        x: Floats.
        axis: An axis, a list of them, or None for all. A negative one counts from the end.
        unbiased, correction: Give one of the two.
        keepdim: Whether the reduced axes stay, with size one.

    >>> paddle.to_tensor([1.0, 3.0]).var().item()
    2.0
    """
    if unbiased is not None and correction != 1:
        raise ValueError("var takes unbiased or correction, not both")
    axes = checked_axes("var", axis, x.ndim)
    x = floated(x)
    wide = ops.cast(x, dtypes.widened(x.dtype))
    centred = wide - ops.reduce_mean(wide, axes, True)
    centred = ops.absolute(centred) if x.dtype.is_complex else centred
    count, lost = math.prod(x.dims[each] for each in axes), correction if unbiased is None else int(unbiased)
    divisor = (
        ops.maximum(ops.scalar(count, centred.dtype) - lost, 0) if not sym.all_known(count) else max(count - lost, 0)
    )
    return ops.cast(ops.reduce_sum(centred * centred, axes, keepdim) / divisor, dtypes.real_part(x.dtype))


@api(out=True)
def std(x: Tensor, axis: Any = None, unbiased: bool = True, keepdim: bool = False, *, correction: Any = None) -> Tensor:
    """The standard deviation over the axes.

    Args:
        x: Floats.
        axis: An axis, a list of them, or None for all. A negative one counts from the end.
        unbiased: Whether the divisor is one less than the count.
        keepdim: Whether the reduced axes stay, with size one.
        correction: What to take from the count, in the place of that.

    >>> paddle.to_tensor([1.0, 3.0]).std(unbiased=False).item()
    1.0
    """
    lost = int(unbiased) if correction is None else correction
    return statistics.root(var(x, axis, None, keepdim, correction=lost))


@api()
def reduce_as(x: Tensor, target: Tensor) -> Tensor:
    """Sums `x` down to the shape of `target`, undoing a broadcast."""
    if not same_dims(broadcast_dims(x.dims, target.dims), x.dims):
        raise ValueError(f"reduce_as: {target.spec} does not broadcast to {x.spec}")
    out = ops.sum_to(summable(x, None), target.dims)
    return ops.copy(x) if out is x else out
