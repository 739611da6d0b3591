"""The forms of functions that change their first argument."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from oarlock.core import aliases
from oarlock.core.tensor import Tensor
from oarlock.ops.composite import indexing
from paddle.tensor._publish import FUNCTIONS, api, in_place, publish
from paddle.tensor.creation import as_operand
from paddle.tensor.random import refill

_SAME_SHAPE = """
    abs acos acosh add addmm asin asinh atan atanh baddbmm bitwise_and bitwise_invert bitwise_left_shift bitwise_not
    bitwise_or bitwise_right_shift bitwise_xor cast ceil clamp clip copysign cos cosh digamma div divide equal erf
    erfinv exp expm1 floor floor_divide floor_mod frac gammainc gammaincc gammaln gcd greater_equal
    greater_than hypot i0 lcm ldexp lerp less less_equal less_than lgamma log log10 log1p
    log2 logical_and logical_not logical_or logical_xor logit masked_fill mod mul multigammaln multiply
    nan_to_num neg not_equal polygamma pow reciprocal remainder renorm round rsqrt scale
    sigmoid sin sinc sinh sqrt square sub subtract tan tanh tril triu trunc cumsum cumprod
    fill_diagonal_tensor
"""
_BY_INDEX = "index_add index_fill index_put masked_scatter put_along_axis scatter scatter_add"
_VIEWS = "flatten reshape squeeze t transpose unsqueeze"


def _overwriting(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """Lets a function that writes by index change its first argument, where that spares a copy of the whole."""

    @functools.wraps(function)
    def call(x: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        others = [each for each in (*args, *kwargs.values()) if isinstance(each, Tensor)]
        if aliases.are_shared([x], [x, *others]):
            return function(x, *args, **kwargs)
        with indexing.overwriting(x):
            return function(x, *args, **kwargs)

    return call


for _name in _BY_INDEX.split():
    publish(in_place(_overwriting(FUNCTIONS[_name]), f"{_name}_", writes=True), f"{_name}_")
for _name in (_SAME_SHAPE + _VIEWS).split():
    publish(in_place(FUNCTIONS[_name], f"{_name}_", views=_name in _VIEWS.split()), f"{_name}_")
publish(in_place(FUNCTIONS["where"], "where_", target=1), "where_")


@api()
def fill_(x: Tensor, value: Any) -> Tensor:
    """Puts one number in every element."""
    return refill(x, as_operand(value, x.dtype).reshape(()))


@api()
def zero_(x: Tensor) -> Tensor:
    """Makes every element zero."""
    return fill_(x, 0)
