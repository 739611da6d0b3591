"""Optimizer steps. One call updates many parameters, and `apply_in_place` writes the results back.

The inputs are `rate`, a 0-d tensor, and then one group of tensors for each parameter. The outputs are the new
values of each group's members, but for the gradient, which comes last in its group.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from oarlock.core import dtypes
from oarlock.core.primitive import Primitive, primitive
from oarlock.core.spec import Spec, require, require_float, same_dims
from oarlock.core.tensor import Tensor
from oarlock.ops.elementwise import cast, isfinite, maximum, where
from oarlock.ops.functions import absolute, sign, sqrt
from oarlock.ops.reductions import reduce_all, reduce_sum
from oarlock.ops.rows import Rows, step_rows
from oarlock.ops.shapes import iota, reshape, stack
from oarlock.ops.writing import apply_in_place


def optimizer_step(formula: Callable[..., Sequence[Tensor]]) -> Callable[..., None]:
    """Defines a primitive from `formula(rate, parameter, *state, grad, **attrs) -> (parameter, *state)`.

    Gives a function `(rate, groups, **attrs)` that applies it in place to each group `(parameter, *state, grad)`.
    For an elementwise formula, `grad` may be `Rows`; the other rows then stay as they are.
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
            dtype = dtypes.widened(group[0].dtype)
            results = formula(*[cast(x, dtype) if x.dtype.is_float else x for x in (rate, *group)], **attrs)
            outputs += [cast(new, old.dtype) for new, old in zip(results, group)]
        return tuple(outputs)

    step = Primitive(formula.__name__, infer=infer, decompose=decompose, differentiable=False, group_size=width)

    def apply(rate: Tensor, groups: Sequence[Sequence[Any]], **attrs: Any) -> None:
        for *state, rows in [group for group in groups if isinstance(group[-1], Rows)]:
            apply_in_place(step_rows, [rate, *rows, *state], range(3, 3 + len(state)), step=step, **attrs)
        groups = [group for group in groups if not isinstance(group[-1], Rows)]
        members = [member for group in groups for member in group]
        targets = [1 + at for at in range(len(members)) if at % width != width - 1]
        if groups:
            apply_in_place(step, [rate, *members], targets, **attrs)

    apply.__doc__ = formula.__doc__
    return apply


def _decayed(grad: Tensor, parameter: Tensor, l2: float) -> Tensor:
    return grad + l2 * parameter if l2 else grad


def _complement(beta: float, state: Tensor) -> float:
    """`1 - beta`, for `beta` as it is rounded when it multiplies `state`.

    The bias corrections divide by one minus its powers, and in float32 `1 - 0.999` is 1.3e-5 short of 0.001.
    """
    return 1 - (float(np.float32(beta)) if state.dtype is dtypes.float32 else beta)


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


def _moments(first: Tensor, second: Tensor, grad: Tensor, beta1: float, beta2: float) -> tuple[Tensor, Tensor]:
    return beta1 * first + _complement(beta1, first) * grad, beta2 * second + _complement(beta2, second) * grad * grad


def _adam_move(
    rate: Tensor,
    parameter: Tensor,
    first: Tensor,
    second: Tensor,
    powers: Sequence[Tensor],
    epsilon: float,
    decay: float,
    idle: Tensor | None,
) -> Tensor:
    correction = sqrt(1 - reshape(powers[1], ()))
    size = rate * correction / (1 - reshape(powers[0], ()))
    if decay:
        parameter = parameter * (1 - rate * decay)
    return parameter - size * first / (
        sqrt(second) + epsilon * (correction if idle is None else where(idle, 1, correction))
    )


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
    sparse: bool = False,
    has_idle_rows: bool = False,
) -> tuple[Tensor, ...]:
    """The powers hold one element each: the betas to the power of this step's number. `decay` is AdamW's.

    With `sparse` it takes the next step's bias correction, as Paddle does for a gradient of rows. If that has
    been made dense, it `has_idle_rows`, for which Paddle leaves `epsilon` uncorrected.
    """
    first, second = _moments(first, second, _decayed(grad, parameter, l2), beta1, beta2)
    powers, following = (first_power, second_power), (first_power * beta1, second_power * beta2)
    idle = grad == 0 if has_idle_rows else None
    parameter = _adam_move(rate, parameter, first, second, following if sparse else powers, epsilon, decay, idle)
    return parameter, first, second, *following


@optimizer_step
def amsgrad_step(
    rate: Tensor,
    parameter: Tensor,
    first: Tensor,
    second: Tensor,
    peak: Tensor,
    first_power: Tensor,
    second_power: Tensor,
    grad: Tensor,
    *,
    beta1: float,
    beta2: float,
    epsilon: float,
    l2: float,
    decay: float,
    sparse: bool = False,
    has_idle_rows: bool = False,
) -> tuple[Tensor, ...]:
    """Adam, divided by the largest second moment so far."""
    first, second = _moments(first, second, _decayed(grad, parameter, l2), beta1, beta2)
    peak = maximum(peak, second)
    powers, following = (first_power, second_power), (first_power * beta1, second_power * beta2)
    idle = grad == 0 if has_idle_rows else None
    parameter = _adam_move(rate, parameter, first, peak, following if sparse else powers, epsilon, decay, idle)
    return parameter, first, second, peak, *following


@optimizer_step
def adamax_step(
    rate: Tensor,
    parameter: Tensor,
    first: Tensor,
    peak: Tensor,
    first_power: Tensor,
    grad: Tensor,
    *,
    beta1: float,
    beta2: float,
    epsilon: float,
    l2: float,
) -> tuple[Tensor, ...]:
    grad = _decayed(grad, parameter, l2)
    first = beta1 * first + _complement(beta1, first) * grad
    peak = maximum(absolute(grad), beta2 * peak + epsilon)
    return parameter - rate / (1 - reshape(first_power, ())) * first / peak, first, peak, first_power * beta1


@optimizer_step
def nadam_step(
    rate: Tensor,
    parameter: Tensor,
    schedule: Tensor,
    second_power: Tensor,
    product: Tensor,
    first: Tensor,
    second: Tensor,
    grad: Tensor,
    *,
    beta1: float,
    beta2: float,
    epsilon: float,
    momentum_decay: float,
    l2: float,
) -> tuple[Tensor, ...]:
    """`schedule` is 0.96 to the power of the steps taken, and `product` that of their momenta."""
    grad = _decayed(grad, parameter, l2)
    first, second = _moments(first, second, grad, beta1, beta2)
    schedule, second_power = schedule * 0.96, second_power * beta2
    remaining = 0.5 * schedule**momentum_decay
    now, after = beta1 * (1 - remaining), beta1 * (1 - remaining * 0.96**momentum_decay)
    product = product * now
    ahead = after * first / (1 - product * after) + (1 - now) * grad / (1 - product)
    parameter = parameter - rate * ahead / (sqrt(second / (1 - second_power)) + epsilon)
    return parameter, schedule, second_power, product, first, second


@optimizer_step
def radam_step(
    rate: Tensor,
    parameter: Tensor,
    first_power: Tensor,
    second_power: Tensor,
    lag: Tensor,
    first: Tensor,
    second: Tensor,
    grad: Tensor,
    *,
    beta1: float,
    beta2: float,
    epsilon: float,
    l2: float,
) -> tuple[Tensor, ...]:
    """After t steps `lag` is `t * beta2**t / (1 - beta2**t)`."""
    first, second = _moments(first, second, _decayed(grad, parameter, l2), beta1, beta2)
    # `length` is a small difference of large numbers. As a weighted mean, `lag` hardly feels the power's rounding.
    old, new = beta2 * (1 - second_power), _complement(beta2, lag)
    lag = (lag * old + 1) / (old + new) - 1
    first_power, second_power = first_power * beta1, second_power * beta2
    limit = 2 / new - 1
    length = limit - 2 * lag
    rectifier = sqrt((length - 4) * (length - 2) * limit / ((limit - 4) * (limit - 2) * length))
    factor = where(length > 5, rectifier * sqrt(1 - second_power) / (sqrt(second) + epsilon), 1)
    return parameter - rate * first / (1 - first_power) * factor, first_power, second_power, lag, first, second


@optimizer_step
def lamb_step(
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
    adapt: bool,
) -> tuple[Tensor, ...]:
    first, second = _moments(first, second, _decayed(grad, parameter, l2), beta1, beta2)
    spread = sqrt(second / (1 - reshape(second_power, ()))) + epsilon
    move = first / (1 - reshape(first_power, ())) / spread + decay * parameter
    if adapt:
        own, step = sqrt(reduce_sum(parameter * parameter)), sqrt(reduce_sum(move * move))
        rate = rate * where((own > 0) & (step > 0), own / step, 1)
    return parameter - rate * move, first, second, first_power * beta1, second_power * beta2


@optimizer_step
def adagrad_step(
    rate: Tensor, parameter: Tensor, squares: Tensor, grad: Tensor, *, epsilon: float, l2: float
) -> tuple[Tensor, ...]:
    grad = _decayed(grad, parameter, l2)
    squares = squares + grad * grad
    return parameter - rate * grad / (sqrt(squares) + epsilon), squares


@optimizer_step
def adadelta_step(
    rate: Tensor,
    parameter: Tensor,
    squares: Tensor,
    moves: Tensor,
    grad: Tensor,
    *,
    rho: float,
    epsilon: float,
    l2: float,
) -> tuple[Tensor, ...]:
    grad = _decayed(grad, parameter, l2)
    squares = rho * squares + (1 - rho) * grad * grad
    move = sqrt((moves + epsilon) / (squares + epsilon)) * grad
    return parameter - rate * move, squares, rho * moves + (1 - rho) * move * move


@optimizer_step
def rmsprop_step(
    rate: Tensor,
    parameter: Tensor,
    velocity: Tensor,
    squares: Tensor,
    mean: Tensor,
    grad: Tensor,
    *,
    rho: float,
    epsilon: float,
    momentum: float,
    centered: bool,
    l2: float,
) -> tuple[Tensor, ...]:
    grad = _decayed(grad, parameter, l2)
    new_mean, squares = _moments(mean, squares, grad, rho, rho)
    variance = squares - new_mean * new_mean if centered else squares
    velocity = momentum * velocity + rate * grad / sqrt(variance + epsilon)
    return parameter - velocity, velocity, squares, new_mean if centered else mean * 1


@optimizer_step
def rprop_step(
    rate: Tensor,
    parameter: Tensor,
    previous: Tensor,
    sizes: Tensor,
    grad: Tensor,
    *,
    limits: tuple[float, float],
    etas: tuple[float, float],
    l2: float,
) -> tuple[Tensor, ...]:
    """Each element has a step size of its own, so `rate` plays no part."""
    grad = _decayed(grad, parameter, l2)
    agreement = grad * previous
    sizes = where(agreement > 0, sizes * etas[1], where(agreement < 0, sizes * etas[0], sizes))
    sizes = where(sizes < limits[0], limits[0], where(sizes > limits[1], limits[1], sizes))
    grad = where(agreement < 0, 0, grad)
    return parameter - sign(grad) * sizes, grad, sizes


@optimizer_step
def asgd_step(
    rate: Tensor, parameter: Tensor, total: Tensor, recent: Tensor, count: Tensor, grad: Tensor, *, l2: float
) -> tuple[Tensor, ...]:
    """`recent` is a ring of the last gradients, and `total` their sum."""
    grad, length, taken = _decayed(grad, parameter, l2), recent.dims[0], reshape(count, ())
    oldest = reshape(iota(length, count.dtype) == taken % length, (length, *[1] * grad.ndim))
    total = total - reduce_sum(where(oldest, recent, 0), 0) + grad
    held = cast(where(taken < length, taken + 1, length), total.dtype)
    return parameter - rate * total / held, total, where(oldest, grad, recent), count + 1


@primitive
class global_norm:
    """The Euclidean norm of all the tensors' elements together."""

    differentiable = False

    def infer(*xs: Spec) -> Spec:
        return Spec((), dtypes.float64 if any(x.dtype is dtypes.float64 for x in xs) else dtypes.float32)

    def decompose(*xs: Tensor) -> Tensor:
        dtype = global_norm.infer(*[x.spec for x in xs]).dtype
        wide = [cast(x, dtype) for x in xs]
        return sqrt(reduce_sum(stack([reduce_sum(x * x) for x in wide], 0)))


@primitive
class scale_all:
    """Each tensor times the 0-d `factor`."""

    differentiable = False

    def infer(factor: Spec, *xs: Spec) -> tuple[Spec, ...]:
        return tuple(require_float(x) for x in xs)

    def decompose(factor: Tensor, *xs: Tensor) -> tuple[Tensor, ...]:
        wide = [cast(x, dtypes.widened(x.dtype)) for x in xs]
        return tuple(cast(w * cast(factor, w.dtype), x.dtype) for w, x in zip(wide, xs))


@primitive
class all_finite:
    """Whether no tensor holds a NaN or an infinity."""

    differentiable = False

    def infer(*xs: Spec) -> Spec:
        return Spec((), dtypes.bool_)

    def decompose(*xs: Tensor) -> Tensor:
        return reduce_all(stack([reduce_all(isfinite(x)) for x in xs], 0))
