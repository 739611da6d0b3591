# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.amp import grad_scaler as grad_scaler
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.amp as _paddle_amp
import typing as _t

AmpScaler = _paddle_amp.GradScaler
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
    >>> scaler.update()"""
    def __init__(self, enable: _b.bool = True, init_loss_scaling: _b.float = ..., incr_ratio: _b.float = ..., decr_ratio: _b.float = ..., incr_every_n_steps: _b.int = 2000, decr_every_n_nan_or_inf: _b.int = 1, use_dynamic_loss_scaling: _b.bool = True) -> None: ...
    def scale(self, var: _paddle.Tensor) -> _paddle.Tensor:
        """The loss times the scale."""
    def unscale_(self, optimizer: _t.Any) -> None:
        """Divide the optimizer's gradients by the scale, in place."""
    def step(self, optimizer: _t.Any) -> None:
        """Unscale the gradients, and let the optimizer step if they are all finite."""
    def minimize(self, optimizer: _t.Any, *args: _t.Any, **kwargs: _t.Any) -> _t.Any:
        """`step` and `update`, by way of the optimizer's `minimize`."""
    def update(self) -> None:
        """Lower the scale after overflows, and raise it after a long run without one."""
    def is_enable(self) -> _b.bool: ...
    def is_use_dynamic_loss_scaling(self) -> _b.bool: ...
    def get_init_loss_scaling(self) -> _b.float: ...
    def set_init_loss_scaling(self, new_init_loss_scaling: _b.float) -> None: ...
    def get_incr_ratio(self) -> _b.float: ...
    def set_incr_ratio(self, new_incr_ratio: _b.float) -> None: ...
    def get_decr_ratio(self) -> _b.float: ...
    def set_decr_ratio(self, new_decr_ratio: _b.float) -> None: ...
    def get_incr_every_n_steps(self) -> _b.int: ...
    def set_incr_every_n_steps(self, new_incr_every_n_steps: _b.int) -> None: ...
    def get_decr_every_n_nan_or_inf(self) -> _b.int: ...
    def set_decr_every_n_nan_or_inf(self, new_decr_every_n_nan_or_inf: _b.int) -> None: ...
    def state_dict(self) -> _b.dict[_b.str, _t.Any]:
        """The scale, the settings and the counts; nothing if the scaler is off."""
    def load_state_dict(self, state_dict: _b.dict[_b.str, _t.Any]) -> None:
        """Continue from a `state_dict`."""
amp_guard = _paddle_amp.auto_cast
def auto_cast(enable: _b.bool = True, custom_white_list: _abc.Iterable[_b.str] | None = None, custom_black_list: _abc.Iterable[_b.str] | None = None, level: _b.str = 'O1', dtype: _b.str = 'float16', use_promote: _b.bool = True) -> _t.Any:
    """Inside the block, products and convolutions run in `dtype`, and what needs range or accuracy in float32.

    Other operators take the widest of their inputs' types. At level OD they run in float32, and at O2 without
    `use_promote` in `dtype`. The custom lists name more operators for `dtype` (white) and for float32 (black).

    Args:
        enable: If false, the block runs as it would outside.
        custom_white_list, custom_black_list: Names of further operators to run narrow, and in float32.
        level: "O0", "OD", "O1" or "O2".
        dtype: "float16" or "bfloat16".

    >>> with paddle.amp.auto_cast(dtype="bfloat16"):
    ...     y = paddle.nn.Linear(3, 2)(paddle.ones([1, 3]))
    >>> y.shape
    paddle.Size([1, 2])"""
from paddle import autocast as autocast
def black_list() -> _b.dict[_b.str, _b.dict[_b.str, _b.set[_b.str]]]:
    """The operators that run in float32, by type and level."""
def decorate(models: _t.Any, optimizers: _t.Any = None, level: _b.str = 'O1', dtype: _b.str = 'float16', master_weight: _b.bool | None = None, save_dtype: _b.str | None = None, master_grad: _b.bool = False, excluded_layers: _t.Any = None) -> _t.Any:
    """At level O2, convert the parameters to `dtype`, but for norms, and let the optimizers keep float32 copies."""
get_autocast_cpu_dtype = _paddle.get_autocast_dtype
from paddle import get_autocast_dtype as get_autocast_dtype
get_autocast_gpu_dtype = _paddle.get_autocast_dtype
from paddle import is_autocast_enabled as is_autocast_enabled
def is_bfloat16_supported(device: _t.Any = None) -> _b.bool:
    """True: every device computes with bfloat16."""
def is_float16_supported(device: _t.Any = None) -> _b.bool:
    """Whether mixed precision with float16 is on offer on a device, by default the current one."""
def white_list() -> _b.dict[_b.str, _b.dict[_b.str, _b.set[_b.str]]]:
    """The operators that run in the narrow type, by type and level."""
