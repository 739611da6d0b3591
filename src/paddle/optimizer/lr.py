"""Schedules for the learning rate. Call `step()` after each epoch, or after each batch."""

from __future__ import annotations

import bisect
import itertools
import math
import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np


def _require(holds: Any, rule: str, error: type[Exception] = ValueError) -> None:
    if not holds:
        raise error(rule)


def _count(name: str, value: Any, error: type[Exception] = AssertionError) -> int:
    _require(
        isinstance(value, numbers.Integral),
        f"{name} must be an integer, not a {type(value).__name__}",
        TypeError if error is ValueError else error,
    )
    _require(value > 0, f"{name} must be positive, not {value}", error)
    return value


def _cosine(start: float, end: float, progress: float) -> float:
    return end + (start - end) * (1 + math.cos(math.pi * progress)) / 2


def _linear(start: float, end: float, progress: float) -> float:
    return start + (end - start) * progress


class LRScheduler:
    """The base of schedules. A subclass defines `get_lr` from `base_lr` and `last_epoch`; a call gives the rate."""

    last_epoch: Any

    def __init__(self, learning_rate: float = 0.1, last_epoch: int = -1, verbose: bool = False) -> None:
        _require(
            isinstance(learning_rate, numbers.Real),
            f"learning_rate must be a float, not a {type(learning_rate).__name__}",
            TypeError,
        )
        _require(learning_rate >= 0, f"learning_rate can't be negative, as {learning_rate} is")
        self.base_lr = self.last_lr = float(learning_rate)
        self.last_epoch, self.verbose = last_epoch, verbose
        self.step()

    def __call__(self) -> float:
        return self.last_lr

    def get_lr(self) -> float:
        """The rate for `last_epoch`."""
        raise NotImplementedError(f"{type(self).__name__} must define get_lr")

    def step(self, epoch: Any = None) -> None:
        """Go on to the next epoch, or to the given one."""
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        self.last_lr = self.get_lr()
        self._report()

    def _report(self) -> None:
        if self.verbose:
            print(f"Epoch {self.last_epoch}: the learning rate of {type(self).__name__} is {self.last_lr}.")

    def state_keys(self) -> None:
        """Set `keys` to the attributes that `state_dict` holds."""
        self.keys = ["last_epoch", "last_lr"]

    def state_dict(self) -> dict[str, Any]:
        """How far the schedule has come."""
        self.state_keys()
        return {key: self.__dict__[key] for key in self.keys if key in self.__dict__}

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Continue from a `state_dict`."""
        self.state_keys()
        missing = [key for key in self.keys if key not in state_dict]
        _require(not missing, f"the state of {type(self).__name__} lacks {', '.join(missing)}", RuntimeError)
        self.__dict__.update({key: state_dict[key] for key in self.keys})

    def set_dict(self, state_dict: Mapping[str, Any]) -> None:
        """The old name of `set_state_dict`."""
        self.set_state_dict(state_dict)


class NoamDecay(LRScheduler):
    """A linear rise for `warmup_steps`, and then a fall with the inverse square root (Vaswani et al., 2017)."""

    def __init__(
        self, d_model: int, warmup_steps: int, learning_rate: float = 1.0, last_epoch: int = -1, verbose: bool = False
    ) -> None:
        _require(d_model > 0, f"d_model must be positive, not {d_model}")
        self.d_model, self.warmup_steps = d_model, warmup_steps
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        step = self.last_epoch
        return self.base_lr * self.d_model**-0.5 * min(max(step, 1) ** -0.5, step * self.warmup_steps**-1.5)


class PiecewiseDecay(LRScheduler):
    """`values[i]` until epoch `boundaries[i]`, and the last value from then on.

    Args:
        boundaries: Rising counts of calls of `step`.
        values: Rates, one more than there are boundaries.
        last_epoch: The count of steps that were taken before, less one.
        verbose: Whether each step prints the rate.

    >>> schedule = paddle.optimizer.lr.PiecewiseDecay([1], [0.1, 0.01])
    >>> schedule.step()
    >>> schedule()
    0.01
    """

    def __init__(
        self, boundaries: Sequence[int], values: Sequence[float], last_epoch: int = -1, verbose: bool = False
    ) -> None:
        _require(0 < len(boundaries) < len(values), "PiecewiseDecay needs a boundary, and more values than boundaries")
        self.boundaries, self.values = boundaries, values
        super().__init__(last_epoch=last_epoch, verbose=verbose)

    def get_lr(self) -> float:
        return next((v for end, v in zip(self.boundaries, self.values) if self.last_epoch < end), self.values[-1])


class _GammaDecay(LRScheduler):
    def __init__(self, learning_rate: float, gamma: float, last_epoch: int = -1, verbose: bool = False) -> None:
        self.gamma = gamma
        self._check()
        super().__init__(learning_rate, last_epoch, verbose)

    def _check(self) -> None:
        pass


class NaturalExpDecay(_GammaDecay):
    """`learning_rate * exp(-gamma * epoch)`."""

    def _check(self) -> None:
        _require(self.gamma > 0, f"gamma must be positive, not {self.gamma}", AssertionError)

    def get_lr(self) -> float:
        return self.base_lr * math.exp(-self.gamma * self.last_epoch)


class InverseTimeDecay(_GammaDecay):
    """`learning_rate / (1 + gamma * epoch)`."""

    def get_lr(self) -> float:
        return self.base_lr / (1 + self.gamma * self.last_epoch)


class ExponentialDecay(_GammaDecay):
    """`learning_rate * gamma**epoch`."""

    def _check(self) -> None:
        _require(0 < self.gamma < 1, f"gamma must be between 0 and 1, not {self.gamma}", AssertionError)

    def get_lr(self) -> float:
        return self.base_lr * self.gamma**self.last_epoch


class StepDecay(_GammaDecay):
    """The rate is multiplied by `gamma` every `step_size` epochs.

    Args:
        learning_rate: The first rate.
        step_size: Calls of `step` between decays.
        gamma: The factor.
        last_epoch: The count of steps that were taken before, less one.
        verbose: Whether each step prints the rate.

    >>> schedule = paddle.optimizer.lr.StepDecay(1.0, 1, gamma=0.5)
    >>> schedule.step()
    >>> schedule.get_lr()
    0.5
    """

    def __init__(
        self, learning_rate: float, step_size: int, gamma: float = 0.1, last_epoch: int = -1, verbose: bool = False
    ) -> None:
        _require(isinstance(step_size, numbers.Integral), f"step_size must be an integer, not {step_size!r}", TypeError)
        _require(gamma < 1, f"gamma must be below 1, not {gamma}")
        self.step_size = _count("step_size", step_size)
        super().__init__(learning_rate, gamma, last_epoch, verbose)

    def get_lr(self) -> float:
        return self.base_lr * self.gamma ** (self.last_epoch // self.step_size)


class MultiStepDecay(_GammaDecay):
    """The rate is multiplied by `gamma` at each of the `milestones`."""

    def __init__(
        self,
        learning_rate: float,
        milestones: Sequence[int],
        gamma: float = 0.1,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        _require(isinstance(milestones, list | tuple), f"milestones must be a list, not {milestones!r}", TypeError)
        _require(all(a < b for a, b in itertools.pairwise(milestones)), f"milestones must rise, unlike {milestones}")
        _require(gamma < 1, f"gamma must be below 1, not {gamma}")
        self.milestones = milestones
        super().__init__(learning_rate, gamma, last_epoch, verbose)

    def get_lr(self) -> float:
        return self.base_lr * self.gamma ** bisect.bisect_right(self.milestones, self.last_epoch)


class PolynomialDecay(LRScheduler):
    """A fall to `end_lr` over `decay_steps`. With `cycle` it starts again, over a longer time each round."""

    def __init__(
        self,
        learning_rate: float,
        decay_steps: int,
        end_lr: float = 0.0001,
        power: float = 1.0,
        cycle: bool = False,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        _require(power > 0, f"power must be positive, not {power}", AssertionError)
        self.decay_steps, self.end_lr, self.power, self.cycle = _count("decay_steps", decay_steps), end_lr, power, cycle
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        span = self.decay_steps * (max(1, math.ceil(self.last_epoch / self.decay_steps)) if self.cycle else 1)
        return (self.base_lr - self.end_lr) * (1 - min(self.last_epoch / span, 1)) ** self.power + self.end_lr


class LinearWarmup(LRScheduler):
    """A straight line from `start_lr` to `end_lr`, and then `learning_rate`, a number or another schedule.

    Args:
        learning_rate: What follows the warm-up.
        warmup_steps: Calls of `step` that it takes.
        start_lr, end_lr: The rates at its ends.
        last_epoch: The count of steps that were taken before, less one.
        verbose: Whether each step prints the rate.

    >>> schedule = paddle.optimizer.lr.LinearWarmup(1.0, 4, start_lr=0.0, end_lr=1.0)
    >>> schedule.step()
    >>> schedule()
    0.25
    """

    def __init__(
        self,
        learning_rate: float | LRScheduler,
        warmup_steps: int,
        start_lr: float,
        end_lr: float,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        _require(
            isinstance(learning_rate, numbers.Real | LRScheduler),
            f"learning_rate must be a float or an LRScheduler, not a {type(learning_rate).__name__}",
            TypeError,
        )
        _require(end_lr > start_lr, f"end_lr ({end_lr}) must be above start_lr ({start_lr})", AssertionError)
        self.learning_rate, self.warmup_steps = learning_rate, _count("warmup_steps", warmup_steps)
        self.start_lr, self.end_lr = start_lr, end_lr
        super().__init__(start_lr, last_epoch, verbose)

    def get_lr(self) -> float:
        if self.last_epoch < self.warmup_steps:
            return _linear(self.start_lr, self.end_lr, self.last_epoch / self.warmup_steps)
        if not isinstance(self.learning_rate, LRScheduler):
            return self.learning_rate
        self.learning_rate.step(self.last_epoch - self.warmup_steps)
        return self.learning_rate()

    def state_dict(self) -> dict[str, Any]:
        inner = self.learning_rate
        return super().state_dict() | (
            {"LinearWarmup_LR": inner.state_dict()} if isinstance(inner, LRScheduler) else {}
        )

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        if isinstance(self.learning_rate, LRScheduler):
            self.learning_rate.set_state_dict(state_dict["LinearWarmup_LR"])
        super().set_state_dict(state_dict)


class LambdaDecay(LRScheduler):
    """`learning_rate * lr_lambda(epoch)`."""

    def __init__(
        self, learning_rate: float, lr_lambda: Callable[[int], float], last_epoch: int = -1, verbose: bool = False
    ) -> None:
        _require(callable(lr_lambda), f"lr_lambda must be a function, not a {type(lr_lambda).__name__}", TypeError)
        self.lr_lambda = lr_lambda
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        return self.base_lr * self.lr_lambda(self.last_epoch)


class MultiplicativeDecay(LambdaDecay):
    """Each epoch multiplies the rate by `lr_lambda(epoch)`."""

    _known = (0, 1.0)  # an epoch and the product up to it

    def get_lr(self) -> float:
        epoch, product = self._known if self._known[0] <= self.last_epoch else (0, 1.0)
        product *= math.prod(map(self.lr_lambda, range(epoch + 1, self.last_epoch + 1)))
        self._known = self.last_epoch, product
        return self.base_lr * product


class LinearLR(LRScheduler):
    """A factor on the rate that goes from `start_factor` to `end_factor` over `total_steps`."""

    def __init__(
        self,
        learning_rate: float,
        total_steps: int,
        start_factor: float = 1 / 3,
        end_factor: float = 1.0,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        _require(0 < start_factor <= 1 and 0 <= end_factor <= 1, "start_factor is in (0, 1], and end_factor in [0, 1]")
        _require(total_steps > 0, f"total_steps must be positive, not {total_steps}")
        self.total_steps, self.start_factor, self.end_factor = total_steps, start_factor, end_factor
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        return self.base_lr * _linear(self.start_factor, self.end_factor, min(self.last_epoch / self.total_steps, 1))


class CosineAnnealingDecay(LRScheduler):
    """Half a cosine down to `eta_min` over `T_max` epochs; after that the wave goes on.

    Args:
        learning_rate: The first rate.
        T_max: Calls of `step` until the lowest rate.
        eta_min: That rate.
        last_epoch: The count of steps that were taken before, less one.
        verbose: Whether each step prints the rate.

    >>> schedule = paddle.optimizer.lr.CosineAnnealingDecay(1.0, T_max=2)
    >>> schedule.step()
    >>> round(schedule(), 3)
    0.5
    """

    def __init__(
        self, learning_rate: float, T_max: int, eta_min: float = 0, last_epoch: int = -1, verbose: bool = False
    ) -> None:
        _require(isinstance(T_max, numbers.Integral), f"T_max must be an integer, not {T_max!r}", TypeError)
        self.T_max, self.eta_min = _count("T_max", T_max), float(eta_min)
        super().__init__(learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        return _cosine(self.base_lr, self.eta_min, self.last_epoch / self.T_max)


class CosineAnnealingWarmRestarts(LRScheduler):
    """Half cosines: the first over `T_0` epochs, and each `T_mult` times as long (Loshchilov and Hutter, 2017)."""

    def __init__(
        self,
        learning_rate: float,
        T_0: int,
        T_mult: int = 1,
        eta_min: float = 0,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        _require(isinstance(T_0, int) and isinstance(T_mult, int), "T_0 and T_mult must be integers")
        self.T_0, self.T_mult = _count("T_0", T_0, ValueError), _count("T_mult", T_mult, ValueError)
        self.eta_min = eta_min
        super().__init__(learning_rate, last_epoch, verbose)

    def step(self, epoch: Any = None) -> None:
        """Go on to the next epoch, or to the given one, which may have a fraction."""
        _require(epoch is None or epoch >= 0, f"the epoch can't be negative, as {epoch} is")
        super().step(epoch)
        self.last_epoch = math.floor(self.last_epoch)

    def get_lr(self) -> float:
        self.T_cur, self.T_i = self.last_epoch % self.T_0 if self.T_mult == 1 else self.last_epoch, self.T_0
        while self.T_cur >= self.T_i:
            self.T_cur, self.T_i = self.T_cur - self.T_i, self.T_i * self.T_mult
        return _cosine(self.base_lr, self.eta_min, self.T_cur / self.T_i)


class OneCycleLR(LRScheduler):
    """One rise to `max_learning_rate` and one fall to `end_learning_rate` (Smith and Topin, 2019)."""

    def __init__(
        self,
        max_learning_rate: float,
        total_steps: int,
        divide_factor: float = 25.0,
        end_learning_rate: float = 0.0001,
        phase_pct: float = 0.3,
        anneal_strategy: str = "cos",
        three_phase: bool = False,
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        _require(min(max_learning_rate, end_learning_rate) >= 0, "a learning rate can't be negative")
        _require(
            0 <= phase_pct <= 1 and not (three_phase and phase_pct >= 0.5),
            "phase_pct must be in [0, 1], and below 0.5 with three phases",
        )
        _require(anneal_strategy in ("cos", "linear"), f"anneal_strategy is 'cos' or 'linear', not {anneal_strategy!r}")
        self.total_steps = _count("total_steps", total_steps, ValueError)
        self.anneal_func = _cosine if anneal_strategy == "cos" else _linear
        first, top = max_learning_rate / divide_factor, phase_pct * total_steps - 1
        middle = [(2 * top, first)] if three_phase else []
        self._corners = [(0, first), (top, max_learning_rate), *middle, (total_steps - 1, end_learning_rate)]
        super().__init__(first, last_epoch, verbose)

    def get_lr(self) -> float:
        _require(self.last_epoch <= self.total_steps, f"OneCycleLR has only {self.total_steps} steps")
        for (start, start_lr), (end, end_lr) in itertools.pairwise(self._corners):
            if self.last_epoch <= end:
                return self.anneal_func(
                    start_lr, end_lr, (self.last_epoch - start) / (end - start) if end > start else 1
                )
        return self._corners[-1][1]


class CyclicLR(LRScheduler):
    """Triangles between two rates, whose height `mode` or `scale_fn` shrinks (Smith, 2017)."""

    def __init__(
        self,
        base_learning_rate: float,
        max_learning_rate: float,
        step_size_up: int,
        step_size_down: int | None = None,
        mode: str = "triangular",
        exp_gamma: float = 1.0,
        scale_fn: Callable[[float], float] | None = None,
        scale_mode: str = "cycle",
        last_epoch: int = -1,
        verbose: bool = False,
    ) -> None:
        _require(max_learning_rate >= 0, f"max_learning_rate can't be negative, as {max_learning_rate} is")
        _require(
            scale_fn is not None or mode in ("triangular", "triangular2", "exp_range"), f"there is no mode {mode!r}"
        )
        _require(scale_mode in ("cycle", "iterations"), f"scale_mode is 'cycle' or 'iterations', not {scale_mode!r}")
        up = _count("step_size_up", step_size_up, ValueError)
        self.cycle_size = up + (up if step_size_down is None else _count("step_size_down", step_size_down, ValueError))
        self.step_up_pct, self.max_lr = up / self.cycle_size, float(max_learning_rate)
        self.mode, self.gamma, self.scale_fn, self.scale_mode = mode, exp_gamma, scale_fn, scale_mode
        super().__init__(base_learning_rate, last_epoch, verbose)

    def get_lr(self) -> float:
        cycles, within = divmod(self.last_epoch, self.cycle_size)
        progress = within / self.cycle_size
        height = min(progress / self.step_up_pct, (1 - progress) / (1 - self.step_up_pct))
        if self.scale_fn is not None:
            height *= self.scale_fn(cycles + 1 if self.scale_mode == "cycle" else self.last_epoch)
        elif self.mode != "triangular":
            height *= 0.5**cycles if self.mode == "triangular2" else self.gamma**self.last_epoch
        return _linear(self.base_lr, self.max_lr, height)


class ReduceOnPlateau(LRScheduler):
    """The rate is multiplied by `factor` when a metric has not improved for more than `patience` epochs."""

    def __init__(
        self,
        learning_rate: float,
        mode: str = "min",
        factor: float = 0.1,
        patience: int = 10,
        threshold: float = 0.0001,
        threshold_mode: str = "rel",
        cooldown: int = 0,
        min_lr: float = 0,
        epsilon: float = 1e-08,
        verbose: bool = False,
    ) -> None:
        self.mode, self.threshold_mode = mode.lower(), threshold_mode.lower()
        _require(self.mode in ("min", "max"), f"mode is 'min' or 'max', not {mode!r}")
        _require(self.threshold_mode in ("rel", "abs"), f"threshold_mode is 'rel' or 'abs', not {threshold_mode!r}")
        _require(factor < 1, f"factor must be below 1, not {factor}")
        _require(
            isinstance(learning_rate, numbers.Real), f"learning_rate must be a float, not {learning_rate!r}", TypeError
        )
        self.factor, self.patience, self.threshold, self.cooldown = factor, patience, threshold, cooldown
        self.min_lr, self.epsilon, self.verbose = min_lr, epsilon, verbose
        self.base_lr = self.last_lr = float(learning_rate)
        self.last_epoch = self.cooldown_counter = self.num_bad_epochs = 0
        self.best: float | None = None

    def state_keys(self) -> None:
        self.keys = ["cooldown_counter", "best", "num_bad_epochs", "last_epoch", "last_lr"]

    def _improves(self, value: float) -> bool:
        if self.best is None:
            return True
        margin = self.threshold * (self.best if self.threshold_mode == "rel" else 1)
        return value < self.best - margin if self.mode == "min" else value > self.best + margin

    def step(self, metrics: Any, epoch: int | None = None) -> None:  # type: ignore[override]
        """Take note of one epoch's metric: a number, or a tensor or array of one element."""
        array = np.asarray(metrics)
        _require(array.dtype.kind not in "OUS", f"metrics must be a number, not a {type(metrics).__name__}", TypeError)
        _require(array.size == 1, f"metrics must be one number, not {array.size}", AssertionError)
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        if self.cooldown_counter > 0:
            self.cooldown_counter -= 1
        elif self._improves(value := float(array.item())):
            self.best, self.num_bad_epochs = value, 0
        elif self.num_bad_epochs < self.patience:
            self.num_bad_epochs += 1
        else:
            self.cooldown_counter, self.num_bad_epochs = self.cooldown, 0
            lower = max(self.last_lr * self.factor, self.min_lr)
            if self.last_lr - lower > self.epsilon:
                self.last_lr = lower
                self._report()
