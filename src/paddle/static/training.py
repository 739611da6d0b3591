"""Gradients and optimizer steps as parts of a program."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from oarlock.runtime import autograd
from paddle.static import mode
from paddle.static.program import Operation, Program, is_parameter
from paddle.static.recording import Context
from paddle.static.scope import global_scope

Pairs = list[tuple[Tensor, Tensor]]


def _variables(program: Program, given: Any) -> list[Tensor]:
    listed = list(given) if isinstance(given, list | tuple | set) else [] if given is None else [given]
    if not all(isinstance(each, Tensor | str) for each in listed):
        raise TypeError(f"variables or their names are needed here, not {given!r}")
    return [program.global_block().var(each) if isinstance(each, str) else each for each in listed]


def gradients(targets: Any, inputs: Any, target_gradients: Any = None, no_grad_set: Any = None) -> list[Any]:
    """Adds the steps that give each input's gradient, or None where no gradient reaches it."""
    program = mode.require_static("gradients")
    outputs, sources = _variables(program, targets), _variables(program, inputs)
    seeds = target_gradients if isinstance(target_gradients, list | tuple) else [target_gradients] * len(outputs)
    for variable in (*outputs, *sources):
        program.builder.lift(variable)  # which refuses those of other programs
    blocked = _variables(program, no_grad_set)
    with mode.recorded_with(role="backward"):
        found = autograd.gradients(outputs, seeds, sources, retain=True, create=True, blocked=blocked)
    return _named(found, sources)


def _named(grads: Sequence[Tensor | None], sources: Sequence[Tensor]) -> list[Any]:
    for grad, source in zip(grads, sources):
        if grad is not None:
            grad.name = f"{source.name}@GRAD"
    return list(grads)


def append_backward(
    loss: Tensor,
    parameter_list: Any = None,
    no_grad_set: Any = None,
    callbacks: Any = None,
    checkpoints: Any = None,
    distop_context: Any = None,
) -> Pairs:
    """Adds the backward pass, and gives each trainable parameter that the loss depends on with its gradient.

    `checkpoints` has no effect: the one graph keeps each value no longer than it is needed.
    """
    program = mode.require_static("append_backward")
    if not isinstance(loss, Tensor):
        raise TypeError(f"append_backward: the loss must be a variable, not a {type(loss).__name__}")
    if callbacks or distop_context:
        raise NotImplementedError("append_backward takes no callbacks and no distop_context")
    program.builder.lift(loss)
    parameters = program.all_parameters() if parameter_list is None else _variables(program, parameter_list)
    with mode.recorded_with(role="backward"):
        grads = autograd.gradients([loss], [None], parameters, retain=True, blocked=_variables(program, no_grad_set))
    return [pair for pair in zip(parameters, _named(grads, parameters)) if pair[1] is not None]


@contextlib.contextmanager
def _as_optimizer() -> Iterator[None]:
    builder = mode.default_main_program().builder
    if builder.before_optimizer is None:
        builder.before_optimizer = dict(builder.written)
    with mode.recorded_with(role="optimize"), grad_mode(False):
        yield


def backward(optimizer: Any, loss: Tensor, parameters: Any, no_grad_set: Any) -> Pairs:
    return append_backward(loss, parameters or (optimizer._parameter_list and optimizer._parameters()), no_grad_set)


def apply_gradients(optimizer: Any, pairs: Pairs) -> list[Operation]:
    """Records a step. Each run asks the optimizer for its learning rate."""
    rate = Tensor.wrap(np.array(float(optimizer.get_lr())))
    rate.provider = optimizer.get_lr
    if optimizer not in (known := mode.default_main_program().optimizers).values():
        known[mode.unique_name.generate("learning_rate")] = optimizer
    with _as_optimizer():
        optimizer._apply(pairs, rate)
    return [Operation(type(optimizer).__name__.lower(), {}, Context("optimize"), optimizer)]


def minimize(optimizer: Any, loss: Tensor, startup: Program | None, parameters: Any, no_grad_set: Any) -> Any:
    """The steps go into the loss's own program."""
    program = mode.default_main_program()
    if not program.builder.owns(loss):
        program = getattr(getattr(loss.recorder, "on_capture", None), "__self__", program)
    with mode.program_guard(program, startup):
        pairs = optimizer.backward(loss, startup, parameters, no_grad_set)
        return optimizer.apply_gradients(pairs), pairs


class ExponentialMovingAverage:
    """Averages of the parameters. With `thres_steps`, the decay is at most (1 + steps) / (10 + steps)."""

    def __init__(self, decay: float = 0.999, thres_steps: Tensor | None = None, name: str | None = None) -> None:
        program = mode.require_static("ExponentialMovingAverage")
        self._decay, self._steps, prefix = decay, thres_steps, name or ""
        with _as_optimizer():
            self._weight = mode.create_global_var(
                [], 0, "float64", True, name=mode.unique_name.generate(f"{prefix}ema_weight")
            )
            self._averages = {
                parameter: mode.create_global_var(
                    parameter.dims, 0, parameter.dtype, True, name=f"{prefix}{parameter.name}_ema"
                )
                for parameter in program.all_parameters()
                if is_parameter(parameter) and parameter.do_model_average is not False
            }
        self._originals: dict[str, np.ndarray] = {}

    def update(self) -> None:
        """Adds the steps that move the averages."""
        with _as_optimizer():
            decay = ops.full((), self._decay, dtypes.float64)
            if self._steps is not None:
                steps = ops.cast(ops.reshape(self._steps, ()), dtypes.float64)
                decay = ops.minimum(decay, (steps + 1) / (steps + 10))
            ops.write(self._weight, self._weight * decay + (1 - decay))
            for parameter, average in self._averages.items():
                own = ops.cast(decay, average.dtype)
                ops.write(average, average * own + parameter * (1 - own))

    @contextlib.contextmanager
    def apply(self, executor: Any, need_restore: bool = True) -> Iterator[None]:
        """Inside the block the parameters hold their averages, corrected for having started at zero."""
        scope = global_scope()
        weight = float(np.array(scope.initialised(self._weight.name))) or 1.0
        self._originals = {each.name: np.array(scope.initialised(each.name)) for each in self._averages}
        for parameter, average in self._averages.items():
            scope.store(parameter.name, np.asarray(np.array(scope.initialised(average.name)) / weight))
        try:
            yield
        finally:
            if need_restore:
                self.restore(executor)

    def restore(self, executor: Any) -> None:
        """Gives the parameters their own values again."""
        for name, original in self._originals.items():
            global_scope().store(name, original.copy())
