"""Arithmetic on symbolic sizes whose result is no size. It gives a `Number`."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from oarlock.dims import Expr
from oarlock.eager.tensor import Tensor
from oarlock.ops.numbers import ARITHMETIC, is_number, number


def _extend(name: str, function: Callable[[Any, Any], Any]) -> None:
    for method_name, order in ((f"__{name}__", 1), (f"__r{name}__", -1)):
        symbolic = vars(Expr).get(method_name)

        def method(size: Expr, other: Any, symbolic: Any = symbolic, order: int = order) -> Any:
            result = NotImplemented if symbolic is None else symbolic(size, other)
            if result is NotImplemented and is_number(other) and not isinstance(other, Tensor):
                return function(*(number(size), other)[::order])
            return result

        setattr(Expr, method_name, method)


for _name in ARITHMETIC:
    _extend(_name, getattr(operator, _name))
