"""Matrix products. A transposed operand is a view, which kernels read through its strides."""

from __future__ import annotations

import math

import numpy as np

from oarlock.core.dims import differ
from oarlock.core.primitive import primitive
from oarlock.core.spec import Spec, broadcast_dims, require, require_kind, same_dims, same_dtype
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import conj
from oarlock.ops.shapes import reshape, swap_last


def _product(x: Spec, y: Spec) -> Spec:
    require(x.ndim >= 2 and y.ndim >= 2, "both operands need at least two axes")
    require(not differ(x.dims[-1], y.dims[-2]), "the first operand's columns must match the second's rows")
    dtype = same_dtype(require_kind(x, "iufc"), y)
    return Spec((*broadcast_dims(x.dims[:-2], y.dims[:-2]), x.dims[-2], y.dims[-1]), dtype)


def _as_rows(x: Tensor) -> Tensor:
    return x if x.ndim == 2 else reshape(x, (math.prod(x.dims[:-1]), x.dims[-1]))


def _right_rule(grad: Tensor, x: Tensor, y_spec: Spec) -> Tensor:
    if y_spec.ndim == 2:  # the sum over the batch is part of the product
        x, grad = _as_rows(x), _as_rows(grad)
    return matmul(swap_last(conj(x)), grad)


def _left_rule(grad: Tensor, y: Tensor) -> Tensor:
    return matmul(grad, swap_last(conj(y)))


@primitive
class matmul:
    """The product of the matrices in the last two axes; the axes before them broadcast."""

    reference = np.matmul
    vjp = (_left_rule, _right_rule)

    def infer(x: Spec, y: Spec) -> Spec:
        return _product(x, y)


@primitive
class linear:
    """`x @ y + bias`, for a matrix `y` and a vector `bias`."""

    vjp = (_left_rule, _right_rule, lambda grad: grad)

    def infer(x: Spec, y: Spec, bias: Spec) -> Spec:
        require(y.ndim == 2 and same_dims(bias.dims, y.dims[1:]), "the bias needs one element for each column")
        same_dtype(y, bias)
        return _product(x, y)

    def decompose(x: Tensor, y: Tensor, bias: Tensor) -> Tensor:
        return matmul(x, y) + bias
