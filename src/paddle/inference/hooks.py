"""Runs a model one operator at a time, and shows each one's tensors to a predictor's hooks."""

from __future__ import annotations

import copy
import importlib
from collections.abc import Callable, Sequence

from oarlock.core.tensor import Tensor
from oarlock.formats.interpreter import Interpreter, Values
from oarlock.formats.model import Model
from oarlock.formats.program import Operator

Hooks = Sequence[Callable[[str, str, Tensor], object]]


class _Watched(Interpreter):
    def __init__(self, model: Model, before: Hooks, after: Hooks) -> None:
        super().__init__(model.program)
        self.before, self.after = before, after

    def _show(self, hooks: Hooks, operator: Operator, keys: list[str], values: Values) -> None:
        kind = operator.kind if self.program.legacy else f"pd_op.{operator.kind}"
        for key in keys:
            for hook in hooks if isinstance(values.get(key), Tensor) else ():
                hook(kind, getattr(self.program.variables.get(key), "name", key), values[key].clone())

    def step(self, operator: Operator, values: Values) -> None:
        self._show(self.before, operator, operator.reads(), values)
        super().step(operator, values)
        self._show(self.after, operator, operator.writes(), values)


def run_watched(model: Model, inputs: Sequence[Tensor], before: Hooks, after: Hooks) -> list[Tensor]:
    importlib.import_module("paddle.tensor")  # for the methods of what the hooks get
    watched = copy.copy(model)
    watched.interpreter = _Watched(model, before, after)
    return watched.interpret(model.signature.checked(inputs), model.weights)
