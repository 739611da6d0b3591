"""Norms of vectors and matrices, and the distances that follow from them."""

from __future__ import annotations

import math
from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import indexing, statistics
from oarlock.ops.composite.statistics import p_norm
from oarlock.ops.distances import distances
from oarlock.ops.reductions import reduced_dims
from paddle._arguments import ArgumentError, as_dtype, checked_axes, checked_axis, checked_choice, deliver
from paddle.tensor._publish import api, wrapped
from paddle.tensor.creation import triu_indices
from paddle.tensor.unary import floated


def _vector_norm(x: Tensor, p: float = 2.0, axis: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
    """The p-norm of the elements along the axes, or of all of them."""
    if not isinstance(p, int | float):
        raise ArgumentError(f"the order of a vector norm is a number, not {p!r}")
    x = floated(x) if dtype is None else ops.cast(x, as_dtype(dtype))
    return p_norm(x, p, checked_axes("vector_norm", axis, x.ndim), keepdim)


_vector_norm.__name__ = "vector_norm"
vector_norm = wrapped(_vector_norm, out=True)


@wrapped
def matrix_norm(x: Tensor, p: Any = "fro", axis: Any = [-2, -1], keepdim: bool = False) -> Tensor:
    """A norm of the matrices in two axes: "fro", "nuc", or that induced by the 1-, 2- or infinity-norm.

    A negative order takes the minimum where the positive one takes the maximum.
    """
    checked_choice("matrix_norm", "p", p, ("fro", "nuc", 1, -1, 2, -2, math.inf, -math.inf))
    if not isinstance(axis, list | tuple) or len(axis) != 2:
        raise ArgumentError(f"matrix_norm needs two axes, not {axis}")
    axes = checked_axes("matrix_norm", axis, x.ndim)
    x = floated(x)
    if p == "fro":
        return p_norm(x, 2, axes, keepdim)
    x_last = ops.transpose(x, [*(each for each in range(x.ndim) if each not in axes), *axes])
    if p in ("nuc", 2, -2):
        from oarlock.ops.matrices import svd

        sizes = svd(x_last, full=False)[1]
    else:
        sizes = ops.reduce_sum(ops.absolute(x_last), x.ndim - (2 if abs(p) == 1 else 1))
    reduce = ops.reduce_sum if p == "nuc" else ops.reduce_max if p > 0 else ops.reduce_min
    return ops.reshape(reduce(sizes, x.ndim - 2), reduced_dims(x.dims, axes, keepdim))


@api()
def norm(
    x: Tensor, p: Any = None, axis: Any = None, keepdim: bool = False, out: Any = None, dtype: Any = None
) -> Tensor:
    """`matrix_norm` for two axes or for "nuc", and otherwise `vector_norm`. The order is 2 by default.

    Args:
        x: Floats.
        p: A number, infinity, "fro" or "nuc".
        axis: An axis, a list of them, or None for all. A negative one counts from the end.
        keepdim: Whether the reduced axes stay, with size one.
        dtype: If given, `x` is cast to it first.

    >>> paddle.norm(paddle.to_tensor([3.0, 4.0])).item()
    5.0
    """
    x, p = x if dtype is None else ops.cast(x, as_dtype(dtype)), 2 if p is None else p
    if isinstance(axis, list | tuple) and len(axis) > 2:
        raise ArgumentError(f"norm takes one or two axes, not {list(axis)}; use vector_norm")
    if p == "nuc" or (isinstance(axis, list | tuple) and len(axis) == 2):
        return deliver(matrix_norm(x, p, list(range(x.ndim)) if axis is None else axis, keepdim), out)
    return deliver(_vector_norm(x, 2 if p == "fro" else p, axis, keepdim), out)


@api()
def dist(x: Tensor, y: Tensor, p: float = 2) -> Tensor:
    """The p-norm of `x - y`."""
    return _vector_norm(x - y, p)


_COMPUTE_MODES = ("use_mm_for_euclid_dist_if_necessary", "use_mm_for_euclid_dist", "donot_use_mm_for_euclid_dist")


@api()
def cdist(x: Tensor, y: Tensor, p: float = 2.0, compute_mode: str = _COMPUTE_MODES[0]) -> Tensor:
    """The distance between each row of `x` and each row of `y`."""
    mode = _COMPUTE_MODES.index(checked_choice("cdist", "compute_mode", compute_mode, _COMPUTE_MODES))
    if min(x.ndim, y.ndim) < 2 or p < 0 or sym.differ(x.dims[-1], y.dims[-1]):
        raise ArgumentError(f"cdist takes rows of one length and an order of 0 or more, not {x.spec}, {y.spec}, {p}")
    by_products = p == 2 and (mode == 1 or (mode == 0 and (sym.less(25, x.dims[-2]) or sym.less(25, y.dims[-2]))))
    x, y = map(floated, ops.promote(x, y))
    return distances(x, y, p=float(p), by_products=bool(by_products) and not x.dtype.is_complex)


@api(method=False)
def pdist(x: Tensor, p: float = 2.0) -> Tensor:
    """The distance between each pair of rows of a matrix."""
    if x.ndim != 2:
        raise ArgumentError(f"pdist takes a matrix, not {x.spec}")
    first, second = triu_indices(x.dims[0], offset=1)
    if x.dtype is not dtypes.float32 or p != 2:
        return _vector_norm(ops.gather(x, first, axis=0) - ops.gather(x, second, axis=0), p, -1)
    return indexing.pick(cdist(x, x), {0: first, 1: second})


@api()
def renorm(x: Tensor, p: float, axis: int, max_norm: float) -> Tensor:
    """Scales down each slice along `axis` whose p-norm is above `max_norm`."""
    return statistics.renorm(x, p, checked_axis("renorm", axis, x.ndim), max_norm)
