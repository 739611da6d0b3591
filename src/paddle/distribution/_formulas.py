"""Conversions and small formulas that the families share."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import paddle
from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dim
from oarlock.core.dtypes import DType
from oarlock.core.tensor import Tensor
from oarlock.ops import draws
from oarlock.ops.special import lgamma


def as_tensor(value: Any, dtype: DType) -> Tensor:
    return ops.cast(value, dtype) if isinstance(value, Tensor) else paddle.to_tensor(value, dtype)


def parameters(*given: Any) -> list[Tensor]:
    """Floats of one type and shape. Tensors and arrays choose the type, and numbers and lists follow."""
    tensors = [each if isinstance(each, Tensor) else paddle.to_tensor(each) for each in given]
    if any(each.dtype.is_complex for each in tensors):
        raise TypeError("this distribution's parameters must be real")
    typed = [tensor.dtype for tensor, each in zip(tensors, given) if hasattr(each, "dtype") and tensor.dtype.is_float]
    dtype = max(typed, key=lambda each: each.itemsize, default=paddle.get_default_dtype())
    tensors = [each.astype(dtype) if isinstance(each, Tensor) else paddle.to_tensor(each, dtype) for each in given]
    return tensors if len({each.dims for each in tensors}) == 1 else paddle.broadcast_tensors(tensors)


def wide(x: Any) -> Tensor:
    """In float64, for differences of large terms."""
    return as_tensor(x, dtypes.float64)


def xlogy(x: Tensor, y: Tensor) -> Tensor:
    """`x * log(y)`, which is zero where both are."""
    return x * ops.log(ops.where((x == 0) & (y == 0), 1, y))


def xlog1py(x: Tensor, y: Tensor) -> Tensor:
    """`x * log1p(y)`, which is zero at 0 and -1."""
    return x * ops.log1p(ops.where((x == 0) & (y == -1), 0, y))


def relative_entropy(p: Tensor, q: Tensor) -> Tensor:
    return xlogy(p, p) - xlogy(p, q)


def log_beta(a: Tensor, b: Tensor) -> Tensor:
    return lgamma(a) + lgamma(b) - lgamma(a + b)


def log_choose(n: Tensor, k: Tensor) -> Tensor:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def supported(outside: Tensor, log_density: Tensor) -> Tensor:
    """-inf outside the support. The caller has put a harmless value there, so that no gradient is NaN."""
    return ops.where(outside, -math.inf, log_density)


def clipped_probs(probs: Tensor) -> Tensor:
    """Probabilities whose logits are finite."""
    margin = paddle.finfo(probs.dtype).eps
    return probs.clip(margin, 1 - margin)


def logit(probs: Tensor) -> Tensor:
    return ops.log(probs) - ops.log1p(-probs)


def sum_last(x: Tensor, count: int) -> Tensor:
    """The sum over the last `count` axes."""
    return x.sum(list(range(-count, 0))) if count else x


def open_uniform(dims: Sequence[Dim], dtype: DType) -> Tensor:
    """Uniform draws that are neither 0 nor 1, in float32 or wider."""
    drawn = ops.uniform(dims, dtype)
    return drawn.clip(min=paddle.finfo(drawn.dtype).eps / 4)


def log_gamma_draws(concentration: Tensor, dims: Sequence[Dim]) -> Tensor:
    """Logarithms of standard gamma draws, with gradients. They stay finite where the draws would round to zero."""
    shape = ops.broadcast_to(ops.cast(concentration, dtypes.widened(concentration.dtype)), dims)
    return ops.log(draws.standard_gamma(shape + 1)) + ops.log(open_uniform(dims, shape.dtype)) / shape
