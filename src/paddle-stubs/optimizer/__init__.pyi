# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.optimizer import fusion_storage as fusion_storage
from paddle.optimizer import lbfgs as lbfgs
from paddle.optimizer import lr as lr
from paddle.optimizer import matching as matching
from paddle.optimizer import methods as methods
from paddle.optimizer import optimizer as optimizer
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.optimizer as _paddle_optimizer
import paddle.optimizer.lr as _paddle_optimizer_lr
import typing as _t

class ASGD(_paddle_optimizer.Optimizer):
    """Descent along the mean of the last `batch_num` gradients (Schmidt et al., 2017)."""
    def __init__(self, learning_rate: _t.Any = ..., batch_num: _b.int = 1, parameters: _t.Any = None, weight_decay: _t.Any = None, grad_clip: _t.Any = None, multi_precision: _b.bool = False, name: _b.str | None = None) -> None: ...
class Adadelta(_paddle_optimizer.Optimizer):
    """Steps scaled by the ratio of recent steps to recent gradients (Zeiler, 2012)."""
    def __init__(self, learning_rate: _t.Any = ..., epsilon: _b.float = ..., rho: _b.float = ..., parameters: _t.Any = None, weight_decay: _t.Any = None, grad_clip: _t.Any = None, name: _b.str | None = None) -> None: ...
class Adagrad(_paddle_optimizer.Optimizer):
    """Steps divided by the root of the sum of all squared gradients (Duchi et al., 2011)."""
    def __init__(self, learning_rate: _t.Any, epsilon: _b.float = ..., parameters: _t.Any = None, weight_decay: _t.Any = None, grad_clip: _t.Any = None, name: _b.str | None = None, initial_accumulator_value: _b.float = ...) -> None: ...
    initial_accumulator_value: _t.Any
class Adam(_paddle_optimizer.Optimizer):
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
    >>> optimizer.clear_grad()"""
    def __init__(self, learning_rate: _t.Any = ..., beta1: _t.Any = ..., beta2: _t.Any = ..., epsilon: _t.Any = ..., parameters: _t.Any = None, weight_decay: _t.Any = None, grad_clip: _t.Any = None, lazy_mode: _b.bool = False, multi_precision: _b.bool = False, use_multi_tensor: _b.bool = False, amsgrad: _b.bool = False, name: _b.str | None = None) -> None: ...
class AdamW(_paddle_optimizer.Adam):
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
    >>> optimizer.clear_grad()"""
    def __init__(self, learning_rate: _t.Any = ..., beta1: _t.Any = ..., beta2: _t.Any = ..., epsilon: _t.Any = ..., parameters: _t.Any = None, weight_decay: _t.Any = ..., use_lowprecision_moment: _b.bool = False, lr_ratio: _abc.Callable[[_paddle.Tensor], _b.float] | None = None, apply_decay_param_fun: _abc.Callable[[_b.str], _b.bool] | None = None, grad_clip: _t.Any = None, lazy_mode: _b.bool = False, multi_precision: _b.bool = False, amsgrad: _b.bool = False, name: _b.str | None = None) -> None: ...
class Adamax(_paddle_optimizer.Optimizer):
    """Adam with the infinity norm in the place of the second moment."""
    def __init__(self, learning_rate: _t.Any = ..., beta1: _t.Any = ..., beta2: _t.Any = ..., epsilon: _t.Any = ..., parameters: _t.Any = None, weight_decay: _t.Any = None, grad_clip: _t.Any = None, name: _b.str | None = None) -> None: ...
class LBFGS(_paddle_optimizer.Optimizer):
    """A quasi-Newton method. `step` takes a function that clears the gradients, runs backward and returns the loss."""
    def __init__(self, learning_rate: _b.float = ..., max_iter: _b.int = 20, max_eval: _b.int | None = None, tolerance_grad: _b.float = ..., tolerance_change: _b.float = ..., history_size: _b.int = 100, line_search_fn: _b.str | None = None, parameters: _t.Any = None, weight_decay: _t.Any = None, grad_clip: _t.Any = None, name: _b.str | None = None) -> None: ...
    def step(self, closure: _abc.Callable[[], _paddle.Tensor]) -> _paddle.Tensor:
        """Take up to `max_iter` iterations, and return the loss from before them."""
    def minimize(self, loss: _paddle.Tensor, startup_program: _t.Any = None, parameters: _t.Any = None, no_grad_set: _t.Any = None) -> _t.Any: ...
    def state_dict(self) -> _b.dict[_b.str, _t.Any]:
        """The history of moves and of changes in the gradient."""
    def set_state_dict(self, state_dict: _abc.Mapping[_b.str, _t.Any]) -> None:
        """Continue from a `state_dict`."""
    def load_state_dict(self, state_dict: _abc.Mapping[_b.str, _t.Any]) -> None:
        """Continue from a `state_dict`."""
    history_size: _t.Any
    line_search_fn: _t.Any
    max_eval: _t.Any
    max_iter: _t.Any
    state: _t.Any
    tolerance_change: _t.Any
    tolerance_grad: _t.Any
class Lamb(_paddle_optimizer.Optimizer):
    """Adam whose step is scaled to the size of each parameter (You et al., 2020)."""
    def __init__(self, learning_rate: _t.Any = ..., lamb_weight_decay: _b.float = ..., beta1: _t.Any = ..., beta2: _t.Any = ..., epsilon: _t.Any = ..., parameters: _t.Any = None, grad_clip: _t.Any = None, exclude_from_weight_decay_fn: _abc.Callable[[_paddle.Tensor], _b.bool] | None = None, multi_precision: _b.bool = False, always_adapt: _b.bool = False, name: _b.str | None = None) -> None: ...
    always_adapt: _t.Any
class Momentum(_paddle_optimizer.Optimizer):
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
    >>> optimizer.clear_grad()"""
    def __init__(self, learning_rate: _t.Any = ..., momentum: _b.float = ..., parameters: _t.Any = None, use_nesterov: _b.bool = False, weight_decay: _t.Any = None, grad_clip: _t.Any = None, multi_precision: _b.bool = False, rescale_grad: _b.float = ..., use_multi_tensor: _b.bool = False, name: _b.str | None = None) -> None: ...
class NAdam(_paddle_optimizer.Optimizer):
    """Adam with Nesterov's look-ahead (Dozat, 2016)."""
    def __init__(self, learning_rate: _t.Any = ..., beta1: _t.Any = ..., beta2: _t.Any = ..., epsilon: _b.float = ..., momentum_decay: _b.float = ..., parameters: _t.Any = None, weight_decay: _t.Any = None, grad_clip: _t.Any = None, name: _b.str | None = None) -> None: ...
class Optimizer:
    """Changes parameters by their gradients.

    `parameters` lists tensors, or groups: dicts with "params" and settings of their own, in which "learning_rate" is
    a factor on the optimizer's. All parameters with the same settings are updated in one pass.

    A subclass names its fused `_step` and its `_state_names`; or it defines `_append_optimize_op`, or `step`."""
    fused_buffer_version: _t.Any
    fused_states_buffer: _t.Any
    fused_states_buffer_ipc_meta: _t.Any
    fused_states_accumulators_meta: _t.Any
    fused_states_master_weights_meta: _t.Any
    def use_fusion_storage(self) -> None:
        """Has no effect."""
    def need_refuse(self) -> None:
        """Has no effect."""
    def reset_need_refuse(self) -> None:
        """Has no effect."""
    def set_merged_model_params(self, merged_model_params: _t.Any) -> None:
        """Names the parameters that would join the buffer."""
    def __init__(self, learning_rate: _b.float | _paddle_optimizer_lr.LRScheduler, parameters: _t.Any = None, weight_decay: _t.Any = None, grad_clip: _t.Any = None, name: _b.str | None = None) -> None: ...
    def get_lr(self) -> _b.float:
        """The learning rate that the next step uses."""
    def set_lr(self, value: _b.float) -> None:
        """Change the learning rate, unless a scheduler gives it."""
    def set_lr_scheduler(self, scheduler: _paddle_optimizer_lr.LRScheduler) -> None:
        """Take the learning rate from `scheduler` from now on."""
    def clear_grad(self, set_to_zero: _b.bool = True) -> None:
        """Reset the parameters' gradients to zeros, or to None."""
    def clear_gradients(self, set_to_zero: _b.bool = True) -> None:
        """Reset the parameters' gradients to zeros, or to None."""
    def zero_grad(self, set_to_none: _b.bool = True) -> None:
        """Reset the parameters' gradients to None, or to zeros."""
    def step(self) -> None:
        """Update each parameter that has a gradient."""
    def backward(self, loss: _paddle.Tensor, startup_program: _t.Any = None, parameters: _t.Any = None, no_grad_set: _t.Any = None, callbacks: _t.Any = None) -> _t.Any:
        """The (parameter, gradient) pairs. The gradients are those that `loss.backward()` has left."""
    def apply_gradients(self, params_grads: _t.Any) -> _b.list[_t.Any]:
        """Update parameters by the given gradients."""
    def minimize(self, loss: _paddle.Tensor, startup_program: _t.Any = None, parameters: _t.Any = None, no_grad_set: _t.Any = None) -> _t.Any:
        """`backward` and then `apply_gradients`."""
    def append_regularization_ops(self, parameters_and_grads: _t.Any, regularization: _t.Any = None) -> _t.Any:
        """The pairs, each with the term of its parameter's regularizer, or of `regularization`, added."""
    def get_opti_var_name_list(self) -> _b.list[_b.str]:
        """The names of the tensors of state."""
    def state_dict(self) -> _b.dict[_b.str, _t.Any]:
        """The tensors of state by name, not copied, and the scheduler's state."""
    def sharded_state_dict(self, model_sharded_state_dict: _abc.Mapping[_b.str, _t.Any]) -> _b.dict[_b.str, _t.Any]:
        """The tensors of state for `distributed.save_state_dict`, named after their parameters' keys in the model.

        Before the first step it makes them, so that `load_state_dict` has something to fill."""
    def set_state_dict(self, state_dict: _abc.Mapping[_b.str, _t.Any]) -> None:
        """Continue from a `state_dict`, which may be that of another instance of the same model."""
    def load_state_dict(self, state_dict: _abc.Mapping[_b.str, _t.Any]) -> None:
        """Continue from a `state_dict`, which may be that of another instance of the same model."""
    merged_model_params: _t.Any
    name: _t.Any
    persistable: _t.Any
    regularization: _t.Any
class RAdam(_paddle_optimizer.Adamax):
    """Adam that holds its adaptive rate back until the second moment can be trusted (Liu et al., 2020)."""
class RMSProp(_paddle_optimizer.Optimizer):
    """Steps divided by the root of a running mean of squared gradients, or of their variance if `centered`."""
    def __init__(self, learning_rate: _t.Any, rho: _b.float = ..., epsilon: _b.float = ..., momentum: _b.float = ..., centered: _b.bool = False, parameters: _t.Any = None, weight_decay: _t.Any = None, grad_clip: _t.Any = None, name: _b.str | None = None) -> None: ...
class Rprop(_paddle_optimizer.Optimizer):
    """Steps that grow while a gradient keeps its sign and shrink when it changes (Riedmiller and Braun, 1993)."""
    def __init__(self, learning_rate: _t.Any = ..., learning_rate_range: _b.tuple[_b.float, _b.float] = ..., parameters: _t.Any = None, etas: _b.tuple[_b.float, _b.float] = ..., grad_clip: _t.Any = None, multi_precision: _b.bool = False, name: _b.str | None = None) -> None: ...
class SGD(_paddle_optimizer.Optimizer):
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
    [-1.5]"""
    def __init__(self, learning_rate: _t.Any = ..., parameters: _t.Any = None, weight_decay: _t.Any = None, grad_clip: _t.Any = None, multi_precision: _b.bool = False, name: _b.str | None = None) -> None: ...
