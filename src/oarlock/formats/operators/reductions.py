"""Operators that reduce over axes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.spec import replaced, same_dims
from oarlock.core.tensor import Tensor
from oarlock.formats.operators.arguments import checked_axes, checked_axis, dtype_of, flattened
from oarlock.formats.operators.table import operator
from oarlock.ops.composite import statistics


def reduction(pir: str, legacy: str, function: Callable[[Tensor, tuple[int, ...], bool], Tensor]) -> None:
    spelling = "X, AxisTensor|AxisTensorList*|dim|axis, keepdim=keep_dim|keepdim, dtype=out_dtype"

    @operator(pir, f"{legacy}({spelling})", harmless="in_dtype", optional="reduce_all dtype")
    def reduce(
        x: Tensor,
        axis: Any = (0,),
        *,
        keepdim: bool = False,
        reduce_all: bool = False,
        dtype: Any = -1,
    ) -> Tensor:
        axes = () if reduce_all or not x.ndim else checked_axes(axis, x.ndim)
        wanted = dtype_of(dtype, x.dtype)
        out = function(ops.cast(x, wanted), tuple(sorted(set(axes))) or tuple(range(x.ndim)), keepdim)
        return out if dtype_of(dtype, out.dtype) is out.dtype else ops.cast(out, wanted)


def _sum(x: Tensor, axes: tuple[int, ...], keepdims: bool) -> Tensor:
    return ops.reduce_sum(x if x.dtype.is_inexact else ops.cast(x, dtypes.int64), axes, keepdims)


def _mean(x: Tensor, axes: tuple[int, ...], keepdims: bool) -> Tensor:
    if x.dtype.is_inexact:
        return ops.reduce_mean(x, axes, keepdims)
    return ops.cast(ops.reduce_mean(ops.cast(x, dtypes.float64), axes, keepdims), x.dtype)


reduction("sum", "reduce_sum", _sum)
reduction("mean", "reduce_mean", _mean)
operator("mean_all", "mean")(lambda x: _mean(x, tuple(range(x.ndim)), False))
reduction("max amax", "reduce_max reduce_amax", ops.reduce_max)
reduction("min amin", "reduce_min reduce_amin", ops.reduce_min)
reduction("prod", "reduce_prod", ops.reduce_prod)
reduction("all", "reduce_all", lambda x, axes, keep: ops.reduce_all(ops.cast(x, dtypes.bool_), axes, keep))
reduction("any", "reduce_any", lambda x, axes, keep: ops.reduce_any(ops.cast(x, dtypes.bool_), axes, keep))
reduction("frobenius_norm", "frobenius_norm", lambda x, axes, keep: ops.sqrt(ops.reduce_sum(x * x, axes, keep)))


def _position(pir: str, legacy: str, find: Callable[..., Tensor]) -> None:
    @operator(pir, f"{legacy}(X, axis)", required="axis")
    def position(x: Tensor, axis: Any = 0, *, keepdims: bool = False, flatten: bool = False, dtype: Any = -1) -> Tensor:
        if flatten or not x.ndim:
            found, kept = find(flattened(x), axis=0), (1,) * x.ndim
        else:
            axis = checked_axis(axis, x.ndim)
            found, kept = find(x, axis=axis), replaced(x.dims, axis, 1)
        return ops.cast(ops.reshape(found, kept) if keepdims else found, dtype_of(dtype, dtypes.int64))


_position("argmax", "arg_max", ops.argmax)
_position("argmin", "arg_min", ops.argmin)


@operator("equal_all", "equal_all(X, Y)")
def equal_all(x: Tensor, y: Tensor) -> Tensor:
    if not same_dims(x.dims, y.dims):
        return ops.scalar(False, dtypes.bool_)
    if x.dims != y.dims:
        raise sym.UnknownSizeError("whether the shapes are equal depends on the input")
    return ops.reduce_all(x == y)


@operator("clip_by_norm", "clip_by_norm")
def clip_by_norm(x: Tensor, *, max_norm: float) -> Tensor:
    return x * (max_norm / ops.maximum(ops.sqrt(ops.reduce_sum(x * x)), max_norm))


@operator("norm", "norm")
def normalized(x: Tensor, *, axis: int, epsilon: float = 1e-10) -> Tensor:
    return x * ops.rsqrt(ops.reduce_sum(x * x, checked_axis(axis, x.ndim), True) + epsilon)


reduction("logsumexp", "logsumexp", statistics.logsumexp)


@operator("p_norm", "p_norm", harmless="epsilon")
def p_norm(x: Tensor, *, porder: float = 2.0, axis: int = -1, keepdim: bool = False, asvector: bool = False) -> Tensor:
    return statistics.p_norm(
        x, porder, range(x.ndim) if asvector or not x.ndim else [checked_axis(axis, x.ndim)], keepdim
    )


@operator("dist", "dist(X, Y)")
def dist(x: Tensor, y: Tensor, *, p: float = 2.0) -> Tensor:
    return p_norm(x - y, porder=p, asvector=True)


@operator("renorm", "renorm")
def renorm(x: Tensor, *, p: float, axis: int, max_norm: float) -> Tensor:
    return statistics.renorm(x, p, checked_axis(axis, x.ndim), max_norm)


@operator("reduce_as")
def reduce_as(x: Tensor, target: Tensor) -> Tensor:
    return ops.sum_to(x if x.dtype.is_inexact else ops.cast(x, dtypes.int64), target.dims)


operator("squared_l2_norm", "squared_l2_norm")(lambda x: ops.reshape(ops.reduce_sum(x * x), (1,)))
