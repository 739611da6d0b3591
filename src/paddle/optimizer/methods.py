"""The optimizers that take one fused step. Their formulas are in `oarlock.ops.updates`."""

from __future__ import annotations

import numbers
from collections.abc import Callable
from typing import Any

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.dims import Dims
from oarlock.core.tensor import Tensor
from oarlock.ops import updates
from oarlock.ops.rows import Rows, as_table
from paddle.optimizer.lr import LRScheduler
from paddle.optimizer.optimizer import Group, Optimizer, Pairs

Rate = float | LRScheduler


def _require(holds: bool, optimizer: Optimizer, rule: str) -> None:
    if not holds:
        raise ValueError(f"{type(optimizer).__name__}: {rule}")


class SGD(Optimizer):
    """Plain gradient descent.

    Args:
        learning_rate: A number, or a schedule from `paddle.optimizer.lr`.
        parameters: A list of parameters, or of dicts with "params" and options of their own.
        weight_decay: A number for `L2Decay`, or a regularizer.
        grad_clip: An object such as `paddle.nn.ClipGradByGlobalNorm`.
        multi_precision: Whether half-precision parameters have a float32 copy.

    >>> weight = paddle.create_parameter([1], "float32", is_bias=True)
    >>> optimizer = paddle.optimizer.SGD(0.5, [weight])
    >>> (3 * weight).backward()
    >>> optimizer.step()
    >>> optimizer.clear_grad()
    >>> weight.tolist()
    [-1.5]
    """

    _step = staticmethod(updates.sgd_step)
    _takes_rows = True

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        parameters: Any = None,
        weight_decay: Any = None,
        grad_clip: Any = None,
        multi_precision: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)
        self._multi_precision = multi_precision


class Momentum(Optimizer):
    """Gradient descent with a velocity, and with Nesterov's look-ahead if asked.

    Args:
        learning_rate: A number, or a schedule from `paddle.optimizer.lr`.
        momentum: The share of the velocity that a step keeps.
        parameters: A list of parameters, or of dicts with "params" and options of their own.
        use_nesterov: Whether to look ahead.
        weight_decay: A number for `L2Decay`, or a regularizer.
        grad_clip: An object such as `paddle.nn.ClipGradByGlobalNorm`.
        multi_precision: Whether half-precision parameters have a float32 copy.
        rescale_grad: A factor on each gradient.

    >>> net = paddle.nn.Linear(3, 1)
    >>> optimizer = paddle.optimizer.Momentum(0.1, 0.9, net.parameters(), weight_decay=1e-4)
    >>> net(paddle.ones([2, 3])).mean().backward()
    >>> optimizer.step()
    >>> optimizer.clear_grad()
    """

    _step = staticmethod(updates.momentum_step)
    _state_names = ("velocity",)

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        momentum: float = 0.9,
        parameters: Any = None,
        use_nesterov: bool = False,
        weight_decay: Any = None,
        grad_clip: Any = None,
        multi_precision: bool = False,
        rescale_grad: float = 1.0,
        use_multi_tensor: bool = False,
        name: str | None = None,
    ) -> None:
        _require(momentum is not None, self, "momentum can't be None")
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)
        self._momentum, self._use_nesterov, self._rescale_grad = momentum, use_nesterov, rescale_grad
        self._multi_precision = multi_precision

    def _settings(self, group: Group, variant: Any) -> dict[str, Any]:
        nesterov = bool(group.get("use_nesterov", self._use_nesterov))
        return {"nesterov": nesterov, **self._numbers(group, "momentum", "rescale_grad")}

    def _run(self, rate: Tensor, batch: list[tuple[Tensor, ...]], l2: float, settings: dict[str, Any]) -> None:
        if (rescale := settings.pop("rescale_grad")) != 1:
            grads = updates.scale_all(ops.scalar(rescale, dtypes.float64), *[members[-1] for members in batch])
            batch = [(*members[:-1], grad) for members, grad in zip(batch, grads)]
        super()._run(rate, batch, l2, settings)


class _WithMoments(Optimizer):
    def _keep(self, beta1: Any, beta2: Any, epsilon: Any) -> None:
        for label, beta in (("beta1", beta1), ("beta2", beta2)):
            _require(0 <= float(beta) < 1, self, f"{label} must be in [0, 1), not {float(beta)}")
        _require(float(epsilon) >= 0, self, f"epsilon can't be negative, as {float(epsilon)} is")
        self._beta1, self._beta2, self._epsilon = beta1, beta2, epsilon

    def _settings(self, group: Group, variant: Any) -> dict[str, Any]:
        return self._numbers(group, "beta1", "beta2", "epsilon")

    def _first_state(self, name: str, dims: Dims, group: Group) -> tuple[Dims, Any]:
        if name.endswith("_pow_acc"):
            beta = name.removesuffix("_pow_acc")
            return (1,), self._numbers(group, beta)[beta]
        return dims, 0.0 if name.startswith(("moment1", "moment2", "inf_norm")) or name == "moment" else 1.0


class Adam(_WithMoments):
    """Steps scaled by running moments of the gradient (Kingma and Ba, 2015).

    Args:
        learning_rate: A number, or a schedule from `paddle.optimizer.lr`.
        beta1: The share of the gradient's running mean that a step keeps.
        beta2: The same for its square.
        epsilon: It is added to the divisor.
        parameters: A list of parameters, or of dicts with "params" and options of their own.
        weight_decay: A number for `L2Decay`, or a regularizer.
        grad_clip: An object such as `paddle.nn.ClipGradByGlobalNorm`.
        lazy_mode: Whether a sparse embedding updates only the rows that were used.
        multi_precision: Whether half-precision parameters have a float32 copy.
        amsgrad: Whether the divisor is the largest that the second moment has been.

    >>> net = paddle.nn.Linear(3, 1)
    >>> optimizer = paddle.optimizer.Adam(1e-3, parameters=net.parameters())
    >>> net(paddle.ones([2, 3])).mean().backward()
    >>> optimizer.step()
    >>> optimizer.clear_grad()
    """

    _step = staticmethod(updates.adam_step)
    _state_names: tuple[str, ...] = ("moment1", "moment2", "beta1_pow_acc", "beta2_pow_acc")
    _takes_rows = True

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-08,
        parameters: Any = None,
        weight_decay: Any = None,
        grad_clip: Any = None,
        lazy_mode: bool = False,
        multi_precision: bool = False,
        use_multi_tensor: bool = False,
        amsgrad: bool = False,
        name: str | None = None,
    ) -> None:
        self._keep(beta1, beta2, epsilon)
        Optimizer.__init__(self, learning_rate, parameters, weight_decay, grad_clip, name)
        self._lazy_mode, self._multi_precision, self._amsgrad = lazy_mode, multi_precision, amsgrad
        if amsgrad:
            self._step = updates.amsgrad_step
            self._state_names = ("moment1", "moment2", "moment2_max", "beta1_pow_acc", "beta2_pow_acc")

    def _settings(self, group: Group, variant: Any) -> dict[str, Any]:
        return {**super()._settings(group, variant), "decay": 0.0}

    def _update(self, pairs: Pairs, rate: Tensor, group: Group) -> None:
        """In `lazy_mode`, a sparse table's unused rows and their moments stay, even if its gradient is dense."""
        kept = []
        for parameter, grad in pairs if self._lazy_mode else ():
            if parameter.has_sparse_gradient and not isinstance(grad, Rows) and not self._is_regularized(parameter):
                used = ops.reduce_any(grad != 0, 1, True)
                members = dict.fromkeys((parameter, *(self._members.get(parameter) or self._start(parameter))))
                kept += [(table, used, ops.copy(table)) for table in members if table.dims == parameter.dims]
        super()._update(pairs, rate, group)
        for table, used, old in kept:
            ops.write(table, ops.where(used, table, old))

    def _run(self, rate: Tensor, batch: list[tuple[Any, ...]], l2: float, settings: dict[str, Any]) -> None:
        if tables := [members for members in batch if isinstance(members[-1], Rows)]:
            if not self._lazy_mode:
                tables = [(*state, as_table(rows, state[0].spec)) for *state, rows in tables]
            super()._run(rate, tables, l2, {"sparse": True, "has_idle_rows": not self._lazy_mode, **settings})
        super()._run(rate, [members for members in batch if not isinstance(members[-1], Rows)], l2, settings)


class AdamW(Adam):
    """Adam with weight decay kept apart from the gradient (Loshchilov and Hutter, 2019).

    `apply_decay_param_fun(name)` chooses the parameters that decay, and `lr_ratio(parameter)` scales one's rate.

    Args:
        learning_rate: A number, or a schedule from `paddle.optimizer.lr`.
        beta1: The share of the gradient's running mean that a step keeps.
        beta2: The same for its square.
        epsilon: It is added to the divisor.
        parameters: A list of parameters, or of dicts with "params" and options of their own.
        weight_decay: Each step shrinks a parameter by this times the rate.
        grad_clip: An object such as `paddle.nn.ClipGradByGlobalNorm`.
        lazy_mode: Whether a sparse embedding updates only the rows that were used.
        multi_precision: Whether half-precision parameters have a float32 copy.
        amsgrad: Whether the divisor is the largest that the second moment has been.

    >>> net = paddle.nn.Linear(3, 1)
    >>> optimizer = paddle.optimizer.AdamW(1e-3, parameters=net.parameters(), weight_decay=0.05)
    >>> net(paddle.ones([2, 3])).mean().backward()
    >>> optimizer.step()
    >>> optimizer.clear_grad()
    """

    _groups_regularize = False

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-08,
        parameters: Any = None,
        weight_decay: Any = 0.01,
        use_lowprecision_moment: bool = False,
        lr_ratio: Callable[[Tensor], float] | None = None,
        apply_decay_param_fun: Callable[[str], bool] | None = None,
        grad_clip: Any = None,
        lazy_mode: bool = False,
        multi_precision: bool = False,
        amsgrad: bool = False,
        name: str | None = None,
    ) -> None:
        if not isinstance(weight_decay, numbers.Real | Tensor):
            raise TypeError(f"AdamW: weight_decay must be a number, not a {type(weight_decay).__name__}")
        super().__init__(
            learning_rate,
            beta1,
            beta2,
            epsilon,
            parameters,
            None,
            grad_clip,
            lazy_mode,
            multi_precision,
            False,
            amsgrad,
            name,
        )
        self._weight_decay, self._lr_ratio, self._apply_decay_param_fun = weight_decay, lr_ratio, apply_decay_param_fun

    def _shared_regularizer(self, group: Group) -> Any:
        return None

    def _variant(self, parameter: Tensor) -> Any:
        decays, ratio = self._apply_decay_param_fun, self._lr_ratio
        return decays is None or bool(decays(parameter.name)), 1.0 if ratio is None else float(ratio(parameter))

    def _settings(self, group: Group, variant: Any) -> dict[str, Any]:
        decay = self._numbers(group, "weight_decay")["weight_decay"] if variant[0] else 0.0
        return {
            **super()._settings(group, variant),
            "decay": decay,
            "sparse": False,
            "has_idle_rows": False,
            "ratio": variant[1],
        }

    def _run(self, rate: Tensor, batch: list[tuple[Tensor, ...]], l2: float, settings: dict[str, Any]) -> None:
        ratio = settings.pop("ratio")
        super()._run(rate if ratio == 1 else rate * ratio, batch, l2, settings)


class Adamax(_WithMoments):
    """Adam with the infinity norm in the place of the second moment."""

    _step = staticmethod(updates.adamax_step)
    _state_names: tuple[str, ...] = ("moment", "inf_norm", "beta1_pow_acc")

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-08,
        parameters: Any = None,
        weight_decay: Any = None,
        grad_clip: Any = None,
        name: str | None = None,
    ) -> None:
        self._keep(beta1, beta2, epsilon)
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)


class RAdam(Adamax):
    """Adam that holds its adaptive rate back until the second moment can be trusted (Liu et al., 2020)."""

    _step = staticmethod(updates.radam_step)
    _state_names = ("beta1_pow", "beta2_pow", "rho", "moment1", "moment2")


class NAdam(_WithMoments):
    """Adam with Nesterov's look-ahead (Dozat, 2016)."""

    _step = staticmethod(updates.nadam_step)
    _state_names = ("momentum_decay_pow", "beta2_pow", "mu_product", "moment1", "moment2")

    def __init__(
        self,
        learning_rate: Rate = 0.002,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: float = 1e-08,
        momentum_decay: float = 0.004,
        parameters: Any = None,
        weight_decay: Any = None,
        grad_clip: Any = None,
        name: str | None = None,
    ) -> None:
        self._keep(beta1, beta2, epsilon)
        _require(momentum_decay >= 0, self, f"momentum_decay can't be negative, as {momentum_decay} is")
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)
        self._momentum_decay = momentum_decay

    def _settings(self, group: Group, variant: Any) -> dict[str, Any]:
        return self._numbers(group, "beta1", "beta2", "epsilon", "momentum_decay")


class Lamb(_WithMoments):
    """Adam whose step is scaled to the size of each parameter (You et al., 2020)."""

    _step = staticmethod(updates.lamb_step)
    _state_names = Adam._state_names

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        lamb_weight_decay: float = 0.01,
        beta1: Any = 0.9,
        beta2: Any = 0.999,
        epsilon: Any = 1e-06,
        parameters: Any = None,
        grad_clip: Any = None,
        exclude_from_weight_decay_fn: Callable[[Tensor], bool] | None = None,
        multi_precision: bool = False,
        always_adapt: bool = False,
        name: str | None = None,
    ) -> None:
        self._keep(beta1, beta2, epsilon)
        super().__init__(learning_rate, parameters, None, grad_clip, name)
        self._lamb_weight_decay, self._exclude_from_weight_decay_fn = lamb_weight_decay, exclude_from_weight_decay_fn
        self._multi_precision, self.always_adapt = multi_precision, always_adapt

    def _variant(self, parameter: Tensor) -> Any:
        return self._exclude_from_weight_decay_fn is not None and bool(self._exclude_from_weight_decay_fn(parameter))

    def _settings(self, group: Group, variant: Any) -> dict[str, Any]:
        decay = 0.0 if variant else self._numbers(group, "lamb_weight_decay")["lamb_weight_decay"]
        return {**super()._settings(group, variant), "decay": decay, "adapt": bool(decay > 0 or self.always_adapt)}


class Adagrad(Optimizer):
    """Steps divided by the root of the sum of all squared gradients (Duchi et al., 2011)."""

    _step = staticmethod(updates.adagrad_step)
    _takes_rows = True
    _state_names = ("moment",)

    def __init__(
        self,
        learning_rate: Rate,
        epsilon: float = 1e-06,
        parameters: Any = None,
        weight_decay: Any = None,
        grad_clip: Any = None,
        name: str | None = None,
        initial_accumulator_value: float = 0.0,
    ) -> None:
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)
        self._epsilon, self.initial_accumulator_value = epsilon, initial_accumulator_value

    def _settings(self, group: Group, variant: Any) -> dict[str, Any]:
        return self._numbers(group, "epsilon")

    def _first_state(self, name: str, dims: Dims, group: Group) -> tuple[Dims, Any]:
        return dims, float(group.get("initial_accumulator_value", self.initial_accumulator_value))


class Adadelta(Optimizer):
    """Steps scaled by the ratio of recent steps to recent gradients (Zeiler, 2012)."""

    _step = staticmethod(updates.adadelta_step)
    _state_names = ("_avg_squared_grad", "_avg_squared_update")

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        epsilon: float = 1e-06,
        rho: float = 0.95,
        parameters: Any = None,
        weight_decay: Any = None,
        grad_clip: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)
        self._epsilon, self._rho = epsilon, rho

    def _settings(self, group: Group, variant: Any) -> dict[str, Any]:
        return self._numbers(group, "epsilon", "rho")


class RMSProp(Optimizer):
    """Steps divided by the root of a running mean of squared gradients, or of their variance if `centered`."""

    _step = staticmethod(updates.rmsprop_step)
    _state_names = ("momentum", "mean_square", "mean_grad")

    def __init__(
        self,
        learning_rate: Rate,
        rho: float = 0.95,
        epsilon: float = 1e-06,
        momentum: float = 0.0,
        centered: bool = False,
        parameters: Any = None,
        weight_decay: Any = None,
        grad_clip: Any = None,
        name: str | None = None,
    ) -> None:
        _require(min(rho, epsilon, momentum) >= 0, self, "rho, epsilon and momentum can't be negative")
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)
        self._rho, self._epsilon, self._momentum, self._centered = rho, epsilon, momentum, centered

    def _settings(self, group: Group, variant: Any) -> dict[str, Any]:
        centered = bool(group.get("centered", self._centered))
        return {"centered": centered, **self._numbers(group, "rho", "epsilon", "momentum")}


class Rprop(Optimizer):
    """Steps that grow while a gradient keeps its sign and shrink when it changes (Riedmiller and Braun, 1993)."""

    _step = staticmethod(updates.rprop_step)
    _state_names = ("prevs", "learning_rates")

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        learning_rate_range: tuple[float, float] = (1e-05, 50),
        parameters: Any = None,
        etas: tuple[float, float] = (0.5, 1.2),
        grad_clip: Any = None,
        multi_precision: bool = False,
        name: str | None = None,
    ) -> None:
        super().__init__(learning_rate, parameters, None, grad_clip, name)
        low, high = self._limits = tuple(map(float, learning_rate_range))
        _require(
            0 < low <= self.get_lr() <= high, self, f"the rate {self.get_lr()} must be in ({low}, {high}), above 0"
        )
        _require(0 < etas[0] < 1 < etas[1], self, f"etas must be a factor below 1 and one above, not {etas}")
        self._etas, self._multi_precision = tuple(map(float, etas)), multi_precision

    def _settings(self, group: Group, variant: Any) -> dict[str, Any]:
        return {"limits": self._limits, "etas": self._etas}

    def _first_state(self, name: str, dims: Dims, group: Group) -> tuple[Dims, Any]:
        return dims, 0.0 if name == "prevs" else float(self.get_lr())


class ASGD(Optimizer):
    """Descent along the mean of the last `batch_num` gradients (Schmidt et al., 2017)."""

    _step = staticmethod(updates.asgd_step)
    _state_names = ("d", "y", "m")

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        batch_num: int = 1,
        parameters: Any = None,
        weight_decay: Any = None,
        grad_clip: Any = None,
        multi_precision: bool = False,
        name: str | None = None,
    ) -> None:
        _require(batch_num is not None and batch_num > 0, self, f"batch_num must be positive, not {batch_num}")
        super().__init__(learning_rate, parameters, weight_decay, grad_clip, name)
        self._n, self._multi_precision = batch_num, multi_precision

    def _first_state(self, name: str, dims: Dims, group: Group) -> tuple[Dims, Any]:
        return {"d": (dims, 0.0), "y": ((self._n, *dims), 0.0), "m": ((1,), 0)}[name]
