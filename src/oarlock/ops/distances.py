"""Distances between the rows of two matrices."""

from __future__ import annotations

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import differ
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, broadcast_dims, require, require_kind, same_dtype
from oarlock.core.tensor import Tensor
from oarlock.ops.composite.statistics import p_norm, root


@primitive
class distances:
    """The p-norm of each row of `x` less each row of `y`. `by_products` allows a product of matrices, for p = 2."""

    def infer(x: Spec, y: Spec, *, p: float, by_products: bool) -> Spec:
        require(min(x.ndim, y.ndim) >= 2 and not differ(x.dims[-1], y.dims[-1]), "the rows must have one length")
        dtype = dtypes.real_part(same_dtype(require_kind(x, "fc"), y))
        return Spec((*broadcast_dims(x.dims[:-2], y.dims[:-2]), x.dims[-2], y.dims[-2]), dtype)

    def decompose(x: Tensor, y: Tensor, *, p: float, by_products: bool) -> Tensor:
        if not by_products:
            gaps = ops.unsqueeze(x, x.ndim - 1) - ops.unsqueeze(y, y.ndim - 2)
            return p_norm(gaps, p, (gaps.ndim - 1,))
        a, b = ops.cast(x, dtypes.float64), ops.swap_last(ops.cast(y, dtypes.float64))  # the squares nearly cancel
        squares = ops.reduce_sum(a * a, a.ndim - 1, True) + ops.reduce_sum(b * b, b.ndim - 2, True)
        return ops.cast(root(ops.maximum(squares - 2 * ops.matmul(a, b), 0)), x.dtype)
