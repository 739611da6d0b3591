"""Optimizers that prepare a Program for several ranks, or for a pipeline."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

from oarlock import ops
from oarlock.collectives.rows import averaged_rows
from oarlock.collectives.tensors import averaged, copy_from_first
from oarlock.core import dims
from oarlock.core.spec import Spec
from oarlock.core.state import grad_mode
from oarlock.core.tensor import Tensor
from oarlock.ops.rows import Rows, keeps_rows, rows_of
from oarlock.runtime.callbacks import call_python
from paddle.distributed.collective import world_team
from paddle.static import mode, training
from paddle.static.program import Program
from paddle.static.scope import Scope


class MicroBatches(NamedTuple):
    """How many make a step of a pipeline, and their size if it was given."""

    number: int = 1
    size: int | None = None


def micro_batches_of(program: Program) -> MicroBatches | None:
    return vars(program.builder).get("micro_batches")  # on the builder, so that a clone has it too


def average_over_ranks(*gradients: Tensor) -> list[Tensor]:
    return averaged(world_team(), gradients)


def _rows_of_table(parameter: Tensor, grad: Tensor) -> Rows | None:
    return rows_of(grad) if keeps_rows(parameter) else None


def _averaged_table(table: Tensor, own: Rows) -> Tensor:
    """The average gradient, as a sum of rows that an optimizer can see through."""
    specs = [Spec((dims.unknown(), *x.dims[1:]), x.dtype) for x in own]
    index, values = call_python(lambda *rows: averaged_rows(world_team(), Rows(*rows)) or (), own, specs)
    values = ops.reshape(values, (*index.dims, table.dims[1]))
    return ops.scatter(ops.filled(table.dims, 0, table.dtype), index, values, axis=0, add=True)


def start_alike(program: Program, scope: Scope) -> None:
    """Gives every rank the first one's parameters."""
    if world_team().size > 1:
        copy_from_first(world_team(), {x.name: scope.initialised(x.name).tensor for x in program.all_parameters()})


class _Wrapper:
    """Is the optimizer that it wraps, but for `apply_gradients`."""

    def __init__(self, optimizer: Any) -> None:
        self._inner = optimizer

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_inner"), name)

    def minimize(
        self, loss: Tensor, startup_program: Any = None, parameter_list: Any = None, no_grad_set: Any = None, **kw: Any
    ) -> Any:
        """Adds the backward pass and the step to the loss's program."""
        mode.require_static(f"{type(self).__name__}.minimize")
        minimize = functools.partial(training.minimize, self, loss, startup_program, parameters=parameter_list)
        return minimize(no_grad_set=no_grad_set, **kw)


class AveragingOptimizer(_Wrapper):
    """Each run averages the gradients over the ranks, and the startup program gives all rank 0's parameters."""

    def apply_gradients(self, params_grads: training.Pairs) -> Any:
        if world_team().size > 1:
            vars(mode.default_startup_program().builder)["after_start"] = start_alike
            with mode.recorded_with(role="optimize"), grad_mode(False):
                tables = [] if isinstance(self._inner, PipelineOptimizer) else params_grads
                means = {x: _averaged_table(x, rows) for x, grad in tables if (rows := _rows_of_table(x, grad))}
                if dense := {x: grad for x, grad in params_grads if x not in means}:
                    specs = [grad.spec for grad in dense.values()]
                    means.update(zip(dense, call_python(average_over_ranks, list(dense.values()), specs)))
            params_grads = [(parameter, means[parameter]) for parameter, _ in params_grads]
        return self._inner.apply_gradients(params_grads)


class PipelineOptimizer(_Wrapper):
    """Makes `train_from_dataset` send each batch through the stages of `device_guard` as `num_microbatches` parts."""

    micro_batch_size: int | None = None

    def __init__(self, optimizer: Any, num_microbatches: int = 1, start_cpu_core_id: int = 0) -> None:
        if not isinstance(num_microbatches, int) or num_microbatches < 1:
            raise ValueError(f"the number of micro-batches must be a positive integer, not {num_microbatches!r}")
        super().__init__(optimizer)
        self._count = num_microbatches

    def apply_gradients(self, params_grads: training.Pairs) -> Any:
        vars(mode.default_main_program().builder)["micro_batches"] = MicroBatches(self._count, self.micro_batch_size)
        with mode.recorded_with(role="optimize"), grad_mode(False):  # micro-batches add up whole gradients, not rows
            params_grads = [(x, grad * 1 if x.has_sparse_gradient else grad) for x, grad in params_grads]
        return self._inner.apply_gradients(params_grads)
