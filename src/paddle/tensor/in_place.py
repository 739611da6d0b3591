"""The forms of functions that change their first argument."""

from __future__ import annotations

from typing import Any

from oarlock.eager.tensor import Tensor
from paddle.tensor._publish import FUNCTIONS, api, in_place, publish
from paddle.tensor.creation import as_operand
from paddle.tensor.random import refill

_SAME_SHAPE = """
    abs acos acosh add addmm asin asinh atan atanh baddbmm bitwise_and bitwise_invert bitwise_left_shift bitwise_not
    bitwise_or bitwise_right_shift bitwise_xor cast ceil clamp clip copysign cos cosh digamma div divide equal erf
    erfinv exp expm1 floor floor_divide floor_mod frac gammainc gammaincc gammaln gcd greater_equal
    greater_than hypot i0 index_add index_fill index_put lcm ldexp lerp less less_equal less_than lgamma log log10 log1p
    log2 logical_and logical_not logical_or logical_xor logit masked_fill masked_scatter mod mul multigammaln multiply
    nan_to_num neg not_equal polygamma pow put_along_axis reciprocal remainder renorm round rsqrt scale scatter
    scatter_add sigmoid sin sinc sinh sqrt square sub subtract tan tanh tril triu trunc cumsum cumprod
    fill_diagonal_tensor
"""
_VIEWS = "flatten reshape squeeze t transpose unsqueeze"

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
