"""Scales the loss up, so that small gradients survive in float16."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops.updates import all_finite, scale_all
from oarlock.ops.writing import apply_in_place
from paddle.amp.auto_cast import is_active

_SETTINGS = ("incr_ratio", "decr_ratio", "incr_every_n_steps", "decr_every_n_nan_or_inf")
_STATE = (*_SETTINGS, "incr_count", "decr_count", "use_dynamic_loss_scaling")


class GradScaler:
    """Use `scale(loss).backward()`, `step(optimizer)` and `update()`. A step with an overflow is skipped.

    Args:
        enable: If false, nothing is scaled.
        init_loss_scaling: The first scale.
        incr_ratio, incr_every_n_steps: The scale grows by this factor after so many good steps.
        decr_ratio, decr_every_n_nan_or_inf: It shrinks by this one after so many overflows.
        use_dynamic_loss_scaling: If false, it never changes.

    >>> net, scaler = paddle.nn.Linear(3, 1), paddle.amp.GradScaler()
    >>> optimizer = paddle.optimizer.SGD(0.1, net.parameters())
    >>> scaler.scale(net(paddle.ones([2, 3])).mean()).backward()
    >>> scaler.step(optimizer)
    >>> scaler.update()
    """

    _scale: Tensor

    def __init__(
        self,
        enable: bool = True,
        init_loss_scaling: float = 65536.0,
        incr_ratio: float = 2.0,
        decr_ratio: float = 0.5,
        incr_every_n_steps: int = 2000,
        decr_every_n_nan_or_inf: int = 1,
        use_dynamic_loss_scaling: bool = True,
    ) -> None:
        self._enable = bool(enable and is_active())
        self._use_dynamic_loss_scaling = self._enable and use_dynamic_loss_scaling
        self.set_init_loss_scaling(init_loss_scaling if self._enable else 1.0)
        self.set_incr_ratio(incr_ratio)
        self.set_decr_ratio(decr_ratio)
        self._incr_every_n_steps, self._decr_every_n_nan_or_inf = incr_every_n_steps, decr_every_n_nan_or_inf
        self._incr_count = self._decr_count = 0
        self._overflowed: dict[int, bool] = {}  # for each optimizer that has been unscaled since the last update
        self._stepped: set[int] = set()

    def scale(self, var: Tensor) -> Tensor:
        """The loss times the scale."""
        return ops.cast(var, dtypes.widened(var.dtype)) * self._scale if self._enable else var

    def unscale_(self, optimizer: Any) -> None:
        """Divide the optimizer's gradients by the scale, in place."""
        if not self._enable:
            return
        if id(optimizer) in self._overflowed:
            raise RuntimeError("this optimizer's gradients have been unscaled already since the last update()")
        grads = [p.accumulated for p in dict.fromkeys(optimizer._parameters()) if p.accumulated is not None]
        if grads:
            apply_in_place(scale_all, [1 / self._scale, *grads], range(1, len(grads) + 1))
        on_any_rank = getattr(optimizer, "_on_any_rank", bool)  # other ranks may have the rest of the gradients
        self._overflowed[id(optimizer)] = on_any_rank(bool(grads) and not all_finite(*grads))

    def _may_step(self, optimizer: Any) -> bool:
        if not self._enable:
            return True
        if id(optimizer) in self._stepped:
            raise RuntimeError("this optimizer has stepped already since the last update()")
        if id(optimizer) not in self._overflowed:
            self.unscale_(optimizer)
        self._stepped.add(id(optimizer))
        return not self._overflowed[id(optimizer)]

    def step(self, optimizer: Any) -> None:
        """Unscale the gradients, and let the optimizer step if they are all finite."""
        if self._may_step(optimizer):
            optimizer.step()
        if not self._use_dynamic_loss_scaling:
            self.update()

    def minimize(self, optimizer: Any, *args: Any, **kwargs: Any) -> Any:
        """`step` and `update`, by way of the optimizer's `minimize`."""
        result = optimizer.minimize(*args, **kwargs) if self._may_step(optimizer) else (None, None)
        self.update()
        return result

    def update(self) -> None:
        """Lower the scale after overflows, and raise it after a long run without one."""
        if self._use_dynamic_loss_scaling:
            overflowed = any(self._overflowed.values())
            self._incr_count = 0 if overflowed else self._incr_count + 1
            self._decr_count = self._decr_count + 1 if overflowed else 0
            if self._decr_count >= self._decr_every_n_nan_or_inf or self._incr_count >= self._incr_every_n_steps:
                self._scale = self._scale * (self._decr_ratio if overflowed else self._incr_ratio)
                self._incr_count = self._decr_count = 0
        self._overflowed.clear()
        self._stepped.clear()

    def is_enable(self) -> bool:
        return self._enable

    def is_use_dynamic_loss_scaling(self) -> bool:
        return self._use_dynamic_loss_scaling

    def get_init_loss_scaling(self) -> float:
        return self._init_loss_scaling

    def set_init_loss_scaling(self, new_init_loss_scaling: float) -> None:
        self._init_loss_scaling = new_init_loss_scaling
        self._scale = Tensor.wrap(np.array(new_init_loss_scaling, np.float32))

    def get_incr_ratio(self) -> float:
        return self._incr_ratio

    def set_incr_ratio(self, new_incr_ratio: float) -> None:
        if self._enable and new_incr_ratio <= 1:
            raise AssertionError(f"incr_ratio must be above 1, not {new_incr_ratio}")
        self._incr_ratio = new_incr_ratio

    def get_decr_ratio(self) -> float:
        return self._decr_ratio

    def set_decr_ratio(self, new_decr_ratio: float) -> None:
        if self._enable and new_decr_ratio >= 1:
            raise AssertionError(f"decr_ratio must be below 1, not {new_decr_ratio}")
        self._decr_ratio = new_decr_ratio

    def get_incr_every_n_steps(self) -> int:
        return self._incr_every_n_steps

    def set_incr_every_n_steps(self, new_incr_every_n_steps: int) -> None:
        self._incr_every_n_steps = new_incr_every_n_steps

    def get_decr_every_n_nan_or_inf(self) -> int:
        return self._decr_every_n_nan_or_inf

    def set_decr_every_n_nan_or_inf(self, new_decr_every_n_nan_or_inf: int) -> None:
        self._decr_every_n_nan_or_inf = new_decr_every_n_nan_or_inf

    def state_dict(self) -> dict[str, Any]:
        """The scale, the settings and the counts; nothing if the scaler is off."""
        found = {"scale": self._scale.numpy().reshape(1), **{name: getattr(self, f"_{name}") for name in _STATE}}
        return found if self._enable else {}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Continue from a `state_dict`."""
        if not self._enable:
            return
        if not state_dict:
            raise RuntimeError("the state is empty, as that of a GradScaler that was off is")
        self.__dict__.update({f"_{name}": state_dict[name] for name in _STATE})
        self.set_init_loss_scaling(float(np.asarray(state_dict["scale"]).item()))


AmpScaler = GradScaler
