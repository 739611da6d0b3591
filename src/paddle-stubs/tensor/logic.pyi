# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import typing as _t

from paddle import allclose as allclose
def binary(names: _b.str, doc: _b.str, function: _abc.Callable[[_paddle.Tensor, _paddle.Tensor], _paddle.Tensor], floats: _b.bool = False) -> _t.Any:
    """Publishes a function of two operands of one type. With `floats`, integers are taken as float32."""
from paddle import bitwise_not as bitwise_not
from paddle import equal_all as equal_all
from paddle import isclose as isclose
from paddle import logical_not as logical_not
def truth(x: _paddle.Tensor) -> _paddle.Tensor: ...
