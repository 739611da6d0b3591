"""Optimizer steps. One call updates many parameters, and `apply_in_place` writes the results back.

The inputs are `rate`, a 0-d tensor, and then one group of tensors for each parameter. The outputs are the new
values of each group's members, but for the gradient, which comes last in its group.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from oarlock.eager.primitive import Primitive
from oarlock.eager.tensor import Tensor
from oarlock.ops.elementwise import cast
from oarlock.ops.functions import sqrt
from oarlock.ops.shapes import reshape
from oarlock.ops.writing import apply_in_place
from oarlock.spec import Spec, require, require_float, same_dims


def optimizer_step(formula: Callable[..., Sequence[Tensor]]) -> Callable[..., None]:
    """Defines a primitive from `formula(rate, parameter, *state, grad, **attrs) -> (parameter, *state)`.

    Gives a function `(rate, groups, **attrs)` that applies it in place to each group `(parameter, *state, grad)`.
    """
    width = formula.__code__.co_argcount - 1

    def in_groups(members: Sequence[Any]) -> list[Sequence[Any]]:
        return [members[at : at + width] for at in range(0, len(members), width)]

    def infer(rate: Spec, *members: Spec, **attrs: Any) -> tuple[Spec, ...]:
        for parameter, *_, grad in in_groups(members):
            require(same_dims(require_float(parameter).dims, grad.dims), "a gradient does not fit its parameter")
        return tuple(spec for group in in_groups(members) for spec in group[:-1])

    def decompose(rate: Tensor, *members: Tensor, **attrs: Any) -> tuple[Tensor, ...]:
        outputs = []
        for group in in_groups(members):
            dtype = group[0].dtype if not group[0].dtype.is_narrow else rate.dtype
            results = formula(*[cast(x, dtype) for x in (rate, *group)], **attrs)
            outputs += [cast(new, old.dtype) for new, old in zip(results, group)]
        return tuple(outputs)

    step = Primitive(formula.__name__, infer=infer, decompose=decompose, differentiable=False)

    def apply(rate: Tensor, groups: Sequence[Sequence[Tensor]], **attrs: Any) -> None:
        members = [member for group in groups for member in group]
        targets = [1 + at for at in range(len(members)) if at % width != width - 1]
        if groups:
            apply_in_place(step, [rate, *members], targets, **attrs)

    apply.__doc__ = formula.__doc__
    return apply


def _decayed(grad: Tensor, parameter: Tensor, l2: float) -> Tensor:
    return grad + l2 * parameter if l2 else grad


@optimizer_step
def sgd_step(rate: Tensor, parameter: Tensor, grad: Tensor, *, l2: float) -> tuple[Tensor]:
    return (parameter - rate * _decayed(grad, parameter, l2),)


@optimizer_step
def momentum_step(
    rate: Tensor, parameter: Tensor, velocity: Tensor, grad: Tensor, *, momentum: float, nesterov: bool, l2: float
) -> tuple[Tensor, Tensor]:
    grad = _decayed(grad, parameter, l2)
    velocity = velocity * momentum + grad
    return parameter - rate * (grad + velocity * momentum if nesterov else velocity), velocity


@optimizer_step
def adam_step(
    rate: Tensor,
    parameter: Tensor,
    first: Tensor,
    second: Tensor,
    first_power: Tensor,
    second_power: Tensor,
    grad: Tensor,
    *,
    beta1: float,
    beta2: float,
    epsilon: float,
    l2: float,
    decay: float,
) -> tuple[Tensor, ...]:
    """The powers hold one element each: the betas to the power of this step's number. `decay` is AdamW's."""
    grad = _decayed(grad, parameter, l2)
    first = beta1 * first + (1 - beta1) * grad
    second = beta2 * second + (1 - beta2) * grad * grad
    correction = sqrt(1 - reshape(second_power, ()))
    size = rate * correction / (1 - reshape(first_power, ()))
    if decay:
        parameter = parameter * (1 - rate * decay)
    parameter = parameter - size * first / (sqrt(second) + epsilon * correction)
    return parameter, first, second, first_power * beta1, second_power * beta2
