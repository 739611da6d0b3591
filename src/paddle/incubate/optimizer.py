"""Optimizers that follow the steps of another, and the one that makes a static Program a pipeline."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import paddle
from oarlock import ops
from oarlock.core.tensor import Tensor
from paddle._arguments import ArgumentError, refuse_given
from paddle.optimizer import LBFGS, Optimizer
from paddle.static.parallel_optimizers import PipelineOptimizer

__all__ = ["LBFGS", "LookAhead", "ModelAverage", "PipelineOptimizer"]


def _require_eager(optimizer: str) -> None:
    if not paddle.in_dynamic_mode():
        raise NotImplementedError(f"{optimizer} does not work in a static Program")


class LookAhead(Optimizer):
    """Every `k` steps of `inner_optimizer`, keeps only the share `alpha` of the way that the parameters have gone."""

    def __init__(self, inner_optimizer: Optimizer, alpha: float = 0.5, k: int = 5, name: str | None = None) -> None:
        _require_eager("LookAhead")
        if not (isinstance(inner_optimizer, Optimizer) and 0 <= alpha <= 1 and isinstance(k, int) and k > 0):
            raise ArgumentError(f"LookAhead needs an optimizer, alpha in [0, 1] and k from 1 up, not {alpha} and {k}")
        super().__init__(alpha, inner_optimizer._parameters(), name=name)
        self.inner_optimizer, self.alpha, self.k, self._steps = inner_optimizer, alpha, k, 0

    def step(self) -> None:
        """A step of the inner optimizer, and the slow weights' own if it is due."""
        self.inner_optimizer.step()
        self._steps += 1
        super().step()

    def apply_gradients(self, params_grads: Any) -> list[Any]:
        self.inner_optimizer.apply_gradients(params_grads)
        self._steps += 1
        return super().apply_gradients(params_grads)

    def _update(self, pairs: Any, rate: Tensor, group: Any) -> None:
        for parameter, _ in pairs:
            owner = self._name_of(parameter)
            is_new = owner not in self._accumulators["slow"] and f"{owner}_slow_0" not in self._accumulators_holder
            slow = self._add_accumulator("slow", parameter)
            if is_new:
                ops.write(slow, ops.cast(parameter, slow.dtype))
            if self._steps % self.k == 0:
                ops.write(slow, slow + self.alpha * (ops.cast(parameter, slow.dtype) - slow))
                ops.write(parameter, ops.cast(slow, parameter.dtype))


class ModelAverage(Optimizer):
    """Averages the parameters over their last steps. Call `step` after the optimizer's, and evaluate inside `apply`.

    The average is over the present window and the one before. A window ends when it is `average_window_rate` times as
    long as all steps so far, within the two limits.
    """

    def __init__(
        self,
        average_window_rate: float,
        parameters: Any = None,
        min_average_window: int = 10000,
        max_average_window: int = 10000,
        name: str | None = None,
    ) -> None:
        _require_eager("ModelAverage")
        if min_average_window > max_average_window:
            raise ValueError(f"min_average_window is {min_average_window}, above the maximum of {max_average_window}")
        super().__init__(0.0, parameters, name=name)
        self.average_window = average_window_rate
        self.min_average_window, self.max_average_window = min_average_window, max_average_window
        self._kept: list[tuple[Tensor, Tensor]] = []

    def _state(self, parameter: Tensor) -> list[Tensor]:
        """Two sums for the present window and one for that before; the lengths of both; and the count of all steps."""
        sums = [self._add_accumulator(f"sum_{number}", parameter) for number in (1, 2, 3)]
        counts = ("num_accumulates", "old_num_accumulates", "num_updates")
        return sums + [self._add_accumulator(name, parameter, "int64", 0, (1,)) for name in counts]

    def _update(self, pairs: Any, rate: Tensor, group: Any) -> None:
        for parameter, _ in pairs:
            recent, earlier, before, length, old_length, steps = self._state(parameter)
            for x, more in ((recent, ops.cast(parameter, recent.dtype)), (length, 1), (steps, 1)):
                ops.write(x, x + more)
            limit = min(self.max_average_window, int(steps.item() * self.average_window))
            if length.item() >= max(self.min_average_window, limit):
                ops.write(before, recent + earlier)
                ops.write(old_length, length)
                for x in (recent, earlier, length):
                    ops.write(x, paddle.zeros_like(x))

    @contextlib.contextmanager
    def apply(self, executor: Any = None, need_restore: bool = True) -> Iterator[None]:
        """Inside the block the parameters hold their averages; without `need_restore`, until `restore` is called."""
        refuse_given("ModelAverage.apply", executor=executor is not None)
        with paddle.no_grad():
            self._kept = [(parameter, parameter.clone()) for parameter in self._parameters()]
            for parameter in filter(lambda x: x.tracked, self._parameters()):
                recent, earlier, before, length, old_length, _ = self._state(parameter)
                if count := (length + old_length).item():
                    ops.write(parameter, ops.cast((recent + earlier + before) / count, parameter.dtype))
        try:
            yield
        finally:
            if need_restore:
                self.restore()

    def restore(self, executor: Any = None) -> None:
        """Gives the parameters back the values that they had before `apply`."""
        refuse_given("ModelAverage.restore", executor=executor is not None)
        with paddle.no_grad():
            for parameter, value in self._kept:
                ops.write(parameter, value)
        self._kept = []
