# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import paddle.optimizer.lr as _paddle_optimizer_lr
import typing as _t

class CosineAnnealingDecay(_paddle_optimizer_lr.LRScheduler):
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
    0.5"""
    def __init__(self, learning_rate: _b.float, T_max: _b.int, eta_min: _b.float = 0, last_epoch: _b.int = -1, verbose: _b.bool = False) -> None: ...
    def get_lr(self) -> _b.float: ...
    T_max: _t.Any
    eta_min: _t.Any
class CosineAnnealingWarmRestarts(_paddle_optimizer_lr.LRScheduler):
    """Half cosines: the first over `T_0` epochs, and each `T_mult` times as long (Loshchilov and Hutter, 2017)."""
    def __init__(self, learning_rate: _b.float, T_0: _b.int, T_mult: _b.int = 1, eta_min: _b.float = 0, last_epoch: _b.int = -1, verbose: _b.bool = False) -> None: ...
    def step(self, epoch: _t.Any = None) -> None:
        """Go on to the next epoch, or to the given one, which may have a fraction."""
    def get_lr(self) -> _b.float: ...
    T_0: _t.Any
    T_cur: _t.Any
    T_i: _t.Any
    T_mult: _t.Any
    eta_min: _t.Any
    last_epoch: _t.Any
class CyclicLR(_paddle_optimizer_lr.LRScheduler):
    """Triangles between two rates, whose height `mode` or `scale_fn` shrinks (Smith, 2017)."""
    def __init__(self, base_learning_rate: _b.float, max_learning_rate: _b.float, step_size_up: _b.int, step_size_down: _b.int | None = None, mode: _b.str = 'triangular', exp_gamma: _b.float = ..., scale_fn: _abc.Callable[[_b.float], _b.float] | None = None, scale_mode: _b.str = 'cycle', last_epoch: _b.int = -1, verbose: _b.bool = False) -> None: ...
    def get_lr(self) -> _b.float: ...
    cycle_size: _t.Any
    gamma: _t.Any
    max_lr: _t.Any
    mode: _t.Any
    scale_fn: _t.Any
    scale_mode: _t.Any
    step_up_pct: _t.Any
class ExponentialDecay(_paddle_optimizer_lr.LRScheduler):
    """`learning_rate * gamma**epoch`."""
    def __init__(self, learning_rate: _b.float, gamma: _b.float, last_epoch: _b.int = -1, verbose: _b.bool = False) -> None: ...
    def get_lr(self) -> _b.float: ...
    gamma: _t.Any
class InverseTimeDecay(_paddle_optimizer_lr.LRScheduler):
    """`learning_rate / (1 + gamma * epoch)`."""
    def __init__(self, learning_rate: _b.float, gamma: _b.float, last_epoch: _b.int = -1, verbose: _b.bool = False) -> None: ...
    def get_lr(self) -> _b.float: ...
    gamma: _t.Any
class LRScheduler:
    """The base of schedules. A subclass defines `get_lr` from `base_lr` and `last_epoch`; a call gives the rate."""
    def __init__(self, learning_rate: _b.float = ..., last_epoch: _b.int = -1, verbose: _b.bool = False) -> None: ...
    def __call__(self) -> _b.float: ...
    def get_lr(self) -> _b.float:
        """The rate for `last_epoch`."""
    def step(self, epoch: _t.Any = None) -> None:
        """Go on to the next epoch, or to the given one."""
    def state_keys(self) -> None:
        """Set `keys` to the attributes that `state_dict` holds."""
    def state_dict(self) -> _b.dict[_b.str, _t.Any]:
        """How far the schedule has come."""
    def set_state_dict(self, state_dict: _abc.Mapping[_b.str, _t.Any]) -> None:
        """Continue from a `state_dict`."""
    def set_dict(self, state_dict: _abc.Mapping[_b.str, _t.Any]) -> None:
        """The old name of `set_state_dict`."""
    base_lr: _t.Any
    keys: _t.Any
    last_epoch: _t.Any
    last_lr: _t.Any
    verbose: _t.Any
class LambdaDecay(_paddle_optimizer_lr.LRScheduler):
    """`learning_rate * lr_lambda(epoch)`."""
    def __init__(self, learning_rate: _b.float, lr_lambda: _abc.Callable[[_b.int], _b.float], last_epoch: _b.int = -1, verbose: _b.bool = False) -> None: ...
    def get_lr(self) -> _b.float: ...
    lr_lambda: _t.Any
class LinearLR(_paddle_optimizer_lr.LRScheduler):
    """A factor on the rate that goes from `start_factor` to `end_factor` over `total_steps`."""
    def __init__(self, learning_rate: _b.float, total_steps: _b.int, start_factor: _b.float = ..., end_factor: _b.float = ..., last_epoch: _b.int = -1, verbose: _b.bool = False) -> None: ...
    def get_lr(self) -> _b.float: ...
    end_factor: _t.Any
    start_factor: _t.Any
    total_steps: _t.Any
class LinearWarmup(_paddle_optimizer_lr.LRScheduler):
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
    0.25"""
    def __init__(self, learning_rate: _b.float | _paddle_optimizer_lr.LRScheduler, warmup_steps: _b.int, start_lr: _b.float, end_lr: _b.float, last_epoch: _b.int = -1, verbose: _b.bool = False) -> None: ...
    def get_lr(self) -> _b.float: ...
    def state_dict(self) -> _b.dict[_b.str, _t.Any]: ...
    def set_state_dict(self, state_dict: _abc.Mapping[_b.str, _t.Any]) -> None: ...
    end_lr: _t.Any
    learning_rate: _t.Any
    start_lr: _t.Any
    warmup_steps: _t.Any
class MultiStepDecay(_paddle_optimizer_lr.LRScheduler):
    """The rate is multiplied by `gamma` at each of the `milestones`."""
    def __init__(self, learning_rate: _b.float, milestones: _abc.Sequence[_b.int], gamma: _b.float = ..., last_epoch: _b.int = -1, verbose: _b.bool = False) -> None: ...
    def get_lr(self) -> _b.float: ...
    milestones: _t.Any
class MultiplicativeDecay(_paddle_optimizer_lr.LambdaDecay):
    """Each epoch multiplies the rate by `lr_lambda(epoch)`."""
    def get_lr(self) -> _b.float: ...
class NaturalExpDecay(_paddle_optimizer_lr.LRScheduler):
    """`learning_rate * exp(-gamma * epoch)`."""
    def __init__(self, learning_rate: _b.float, gamma: _b.float, last_epoch: _b.int = -1, verbose: _b.bool = False) -> None: ...
    def get_lr(self) -> _b.float: ...
    gamma: _t.Any
class NoamDecay(_paddle_optimizer_lr.LRScheduler):
    """A linear rise for `warmup_steps`, and then a fall with the inverse square root (Vaswani et al., 2017)."""
    def __init__(self, d_model: _b.int, warmup_steps: _b.int, learning_rate: _b.float = ..., last_epoch: _b.int = -1, verbose: _b.bool = False) -> None: ...
    def get_lr(self) -> _b.float: ...
    d_model: _t.Any
    warmup_steps: _t.Any
class OneCycleLR(_paddle_optimizer_lr.LRScheduler):
    """One rise to `max_learning_rate` and one fall to `end_learning_rate` (Smith and Topin, 2019)."""
    def __init__(self, max_learning_rate: _b.float, total_steps: _b.int, divide_factor: _b.float = ..., end_learning_rate: _b.float = ..., phase_pct: _b.float = ..., anneal_strategy: _b.str = 'cos', three_phase: _b.bool = False, last_epoch: _b.int = -1, verbose: _b.bool = False) -> None: ...
    def get_lr(self) -> _b.float: ...
    anneal_func: _t.Any
    total_steps: _t.Any
class PiecewiseDecay(_paddle_optimizer_lr.LRScheduler):
    """`values[i]` until epoch `boundaries[i]`, and the last value from then on.

    Args:
        boundaries: Rising counts of calls of `step`.
        values: Rates, one more than there are boundaries.
        last_epoch: The count of steps that were taken before, less one.
        verbose: Whether each step prints the rate.

    >>> schedule = paddle.optimizer.lr.PiecewiseDecay([1], [0.1, 0.01])
    >>> schedule.step()
    >>> schedule()
    0.01"""
    def __init__(self, boundaries: _abc.Sequence[_b.int], values: _abc.Sequence[_b.float], last_epoch: _b.int = -1, verbose: _b.bool = False) -> None: ...
    def get_lr(self) -> _b.float: ...
    boundaries: _t.Any
    values: _t.Any
class PolynomialDecay(_paddle_optimizer_lr.LRScheduler):
    """A fall to `end_lr` over `decay_steps`. With `cycle` it starts again, over a longer time each round."""
    def __init__(self, learning_rate: _b.float, decay_steps: _b.int, end_lr: _b.float = ..., power: _b.float = ..., cycle: _b.bool = False, last_epoch: _b.int = -1, verbose: _b.bool = False) -> None: ...
    def get_lr(self) -> _b.float: ...
    cycle: _t.Any
    decay_steps: _t.Any
    end_lr: _t.Any
    power: _t.Any
class ReduceOnPlateau(_paddle_optimizer_lr.LRScheduler):
    """The rate is multiplied by `factor` when a metric has not improved for more than `patience` epochs."""
    def __init__(self, learning_rate: _b.float, mode: _b.str = 'min', factor: _b.float = ..., patience: _b.int = 10, threshold: _b.float = ..., threshold_mode: _b.str = 'rel', cooldown: _b.int = 0, min_lr: _b.float = 0, epsilon: _b.float = ..., verbose: _b.bool = False) -> None: ...
    def state_keys(self) -> None: ...
    def step(self, metrics: _t.Any, epoch: _b.int | None = None) -> None:
        """Take note of one epoch's metric: a number, or a tensor or array of one element."""
    base_lr: _t.Any
    best: _t.Any
    cooldown: _t.Any
    cooldown_counter: _t.Any
    epsilon: _t.Any
    factor: _t.Any
    keys: _t.Any
    last_epoch: _t.Any
    last_lr: _t.Any
    min_lr: _t.Any
    mode: _t.Any
    num_bad_epochs: _t.Any
    patience: _t.Any
    threshold: _t.Any
    threshold_mode: _t.Any
    verbose: _t.Any
class StepDecay(_paddle_optimizer_lr.LRScheduler):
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
    0.5"""
    def __init__(self, learning_rate: _b.float, step_size: _b.int, gamma: _b.float = ..., last_epoch: _b.int = -1, verbose: _b.bool = False) -> None: ...
    def get_lr(self) -> _b.float: ...
    step_size: _t.Any
