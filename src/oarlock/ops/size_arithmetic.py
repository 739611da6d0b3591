"""Arithmetic on symbolic sizes whose result is no size. It gives a `Number`."""

from __future__ import annotations

from typing import Any

from oarlock.core.dims import Expr
from oarlock.core.tensor import Tensor
from oarlock.ops.numbers import ARITHMETIC, between_numbers, is_number


def _extend(name: str) -> None:
    for method_name, order in ((f"__{name}__", 1), (f"__r{name}__", -1)):
        symbolic = vars(Expr).get(method_name)

        def method(size: Expr, other: Any, symbolic: Any = symbolic, order: int = order) -> Any:
            result = NotImplemented if symbolic is None else symbolic(size, other)
            if result is NotImplemented and is_number(other) and not isinstance(other, Tensor):
                return between_numbers(name, *(size, other)[::order])
            return result

        setattr(Expr, method_name, method)


for _name in ARITHMETIC:
    _extend(_name)
