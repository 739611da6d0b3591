"""Arithmetic on symbolic sizes whose result is no size. It gives 0-d tensors."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from oarlock import dtypes
from oarlock.dims import Expr
from oarlock.ops.constants import scalar


def _extend(name: str, function: Callable[[Any, Any], Any]) -> None:
    for method_name, order in ((f"__{name}__", 1), (f"__r{name}__", -1)):
        exact = vars(Expr).get(method_name)

        def method(size: Expr, other: Any, exact: Any = exact, order: int = order) -> Any:
            result = NotImplemented if exact is None else exact(size, other)
            if result is NotImplemented and isinstance(other, int | float | Expr):
                whole = name == "pow" and not isinstance(other, float)
                return function(*(scalar(size, dtypes.int64 if whole else dtypes.float32), other)[::order])
            return result

        setattr(Expr, method_name, method)


for _name in ("add", "sub", "mul", "floordiv", "mod", "truediv", "pow"):
    _extend(_name, getattr(operator, _name))
