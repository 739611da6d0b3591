"""The initializers of parameters that name none."""

from __future__ import annotations

from typing import Any

from oarlock.core.dtypes import DType
from paddle.nn.initializer.constant import Constant
from paddle.nn.initializer.initializer import Initializer
from paddle.nn.initializer.random import XavierUniform

_global_initializers: list[Initializer | None] = [None, None]  # for weights, and for biases


def set_global_initializer(weight_init: Initializer | None, bias_init: Initializer | None = None) -> None:
    """Replace the layers' own defaults for parameters made from now on. None restores them."""
    for given in (weight_init, bias_init):
        if not isinstance(given, Initializer | None):
            raise TypeError(f"set_global_initializer takes initializers or None, not a {type(given).__name__}")
    _global_initializers[:] = weight_init, bias_init


def chosen_initializer(dtype: DType, is_bias: bool, default: Any) -> Any:
    """The initializer of a parameter whose ParamAttr names none."""
    chosen = _global_initializers[bool(is_bias)] or default
    if chosen is None and not is_bias and not dtype.is_inexact:
        raise TypeError(f"a parameter of type {dtype.label} needs an initializer")
    return chosen or (Constant() if is_bias else XavierUniform())
