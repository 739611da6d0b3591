"""What a transform takes and gives: a set of values, and how many axes one value has."""

from __future__ import annotations

from collections.abc import Sequence

import paddle
from oarlock.core.tensor import Tensor
from paddle.distribution import constraint as sets


class Variable:
    """A random variable whose values have `event_rank` axes and meet `constraint`."""

    def __init__(
        self, is_discrete: bool = False, event_rank: int = 0, constraint: sets.Constraint | None = None
    ) -> None:
        self.is_discrete, self.event_rank, self._constraint = is_discrete, event_rank, constraint or sets.real

    def constraint(self, value: Tensor) -> Tensor:
        """Which of these values the variable can take."""
        return self._constraint(value)


class Real(Variable):
    """Any real numbers."""

    def __init__(self, event_rank: int = 0) -> None:
        super().__init__(False, event_rank, sets.real)


class Positive(Variable):
    """Numbers from zero up."""

    def __init__(self, event_rank: int = 0) -> None:
        super().__init__(False, event_rank, sets.positive)


class Independent(Variable):
    """`base`, with more of its last axes counted as one value."""

    def __init__(self, base: Variable, reinterpreted_batch_rank: int) -> None:
        super().__init__(base.is_discrete, base.event_rank + reinterpreted_batch_rank)
        self._base, self._rank = base, reinterpreted_batch_rank

    def constraint(self, value: Tensor) -> Tensor:
        belongs = self._base.constraint(value)
        return belongs.all(list(range(-self._rank, 0))) if self._rank else belongs


class Stack(Variable):
    """One variable for each slice along `axis`."""

    def __init__(self, vars: Sequence[Variable], axis: int = 0) -> None:
        rank = max(each.event_rank for each in vars)
        super().__init__(any(each.is_discrete for each in vars), rank + (-rank <= axis < 0))
        self._vars, self._axis = vars, axis

    def constraint(self, value: Tensor) -> Tensor:
        parts = zip(self._vars, value.unbind(self._axis), strict=True)
        return paddle.stack([variable.constraint(part) for variable, part in parts], self._axis)


real, positive = Real(), Positive()
