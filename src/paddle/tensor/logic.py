"""Comparisons, and logic on booleans and bits."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from oarlock import ops
from oarlock.core import dims as sym
from oarlock.core import dtypes
from oarlock.core.spec import same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import fused
from paddle._arguments import deliver
from paddle.tensor._publish import api, named
from paddle.tensor.math import binary

binary("equal eq", "Which pairs are equal.", ops.equal)
binary("not_equal ne", "Which pairs differ.", ops.not_equal)
binary("less_than less lt", "Where `x < y`.", ops.less)
binary("less_equal le", "Where `x <= y`.", ops.less_equal)
binary("greater_than greater gt", "Where `x > y`.", ops.greater)
binary("greater_equal ge", "Where `x >= y`.", ops.greater_equal)


def truth(x: Tensor) -> Tensor:
    return ops.cast(x, dtypes.bool_)


def _connective(word: str, function: Callable[[Tensor, Tensor], Tensor]) -> None:
    def logical(x: Tensor, y: Tensor) -> Tensor:
        return function(truth(x), truth(y))

    def bitwise(x: Tensor, y: Any, out: Tensor | None = None) -> Tensor:
        return deliver(function(x, y), out)

    api(out=True)(named(f"logical_{word}", f"The logical {word} of each pair.", logical))
    api()(named(f"bitwise_{word}", f"The {word} of the bits of each pair.", bitwise))


_connective("and", operator.and_)
_connective("or", operator.or_)
_connective("xor", operator.xor)


@api(out=True)
def logical_not(x: Tensor) -> Tensor:
    """Which elements are zero or false."""
    return ~truth(x)


@api("bitwise_invert")
def bitwise_not(x: Tensor, out: Tensor | None = None) -> Tensor:
    """Flips every bit."""
    return deliver(~x, out)


def _closeness(x: Tensor, y: Tensor, rtol: Tensor, atol: Tensor, *, equal_nan: bool) -> Tensor:
    x, y = (ops.cast(each, dtypes.complex128 if each.dtype.is_complex else dtypes.float64) for each in (x, y))
    close = (x == y) | (ops.isfinite(y) & (ops.absolute(x - y) <= ops.absolute(y) * rtol + atol))
    return close | (ops.isnan(x) & ops.isnan(y)) if equal_nan else close


_is_close = fused(_closeness, "isclose", differentiable=False)


@api()
def isclose(x: Tensor, y: Tensor, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> Tensor:
    """Where `abs(x - y) <= atol + rtol * abs(y)`."""
    wide = dtypes.float64
    limits = [ops.cast(each, wide) if isinstance(each, Tensor) else ops.scalar(each, wide) for each in (rtol, atol)]
    return _is_close(x, y, *limits, equal_nan=bool(equal_nan))


@api()
def allclose(x: Tensor, y: Tensor, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> Tensor:
    """Whether `isclose` holds everywhere, as a 0-d tensor.

    Args:
        x, y: Tensors of one shape.
        rtol, atol: Elements are close if `abs(x - y) <= atol + rtol * abs(y)`.
        equal_nan: Whether NaN is close to NaN.

    >>> paddle.allclose(paddle.ones([2]), paddle.ones([2]) + 1e-6).item()
    True
    """
    return ops.reduce_all(isclose(x, y, rtol, atol, equal_nan))


@api()
def equal_all(x: Tensor, y: Tensor) -> Tensor:
    """Whether the shapes and all the elements are equal, as a 0-d tensor."""
    if not same_dims(x.dims, y.dims):
        return ops.full((), False, dtypes.bool_)
    if x.dims == y.dims:
        return ops.reduce_all(x == y)
    common = tuple([slice(sym.minimum(*pair)) for pair in zip(x.dims, y.dims)])  # the sizes are not known yet
    return ops.reduce_all(x[common] == y[common]) & ops.reduce_all(ops.sizes(x.dims) == ops.sizes(y.dims))
