# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.autograd import backward_mode as backward_mode
from paddle.autograd import matrices as matrices
from paddle.autograd import modes as modes
from paddle.autograd import py_layer as py_layer
from paddle.autograd import saved_hooks as saved_hooks
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.autograd as _paddle_autograd
import typing as _t

Function = _paddle_autograd.PyLayer
class PyLayer:
    """Subclass it with static `forward(ctx, ...)` and `backward(ctx, *grads)`, and call `apply(...)`.

    `backward` gets a gradient for each tensor that `forward` returned, and gives one for each tensor that it took.

    >>> class RoundThrough(paddle.autograd.PyLayer):
    ...     forward = staticmethod(lambda ctx, x: x.round())
    ...     backward = staticmethod(lambda ctx, grad: grad)
    >>> x = paddle.to_tensor([0.3], stop_gradient=False)
    >>> RoundThrough.apply(x).backward()
    >>> x.grad.tolist()
    [1.0]"""
    @_b.staticmethod
    def forward(ctx: _t.Any, *args: _t.Any, **kwargs: _t.Any) -> _t.Any: ...
    @_b.staticmethod
    def backward(ctx: _t.Any, *args: _t.Any) -> _t.Any: ...
    @_b.classmethod
    def apply(cls, *args: _t.Any, **kwargs: _t.Any) -> _t.Any:
        """Run `forward` off the tape, and put this operator on it."""
class PyLayerContext:
    """Carries values from a PyLayer's `forward` to its `backward`. Any attribute can be set on it."""
    container: _t.Any
    materialize_grads: _t.Any
    non_differentiable: _t.Any
    def save_for_backward(self, *tensors: _t.Any) -> None:
        """Keep tensors for `saved_tensor`."""
    def saved_tensor(self) -> _b.tuple[_t.Any, ...]:
        """What `save_for_backward` kept."""
    def mark_non_differentiable(self, *args: _paddle.Tensor) -> None:
        """Name outputs that carry no gradient."""
    def set_materialize_grads(self, value: _b.bool) -> None:
        """Choose whether `backward` gets zeros or None for an output that no gradient has reached."""
    def mark_not_inplace(self, *args: _paddle.Tensor) -> None:
        """Has no effect: an input that `forward` returns always comes out as another tensor."""
    def set_grad_in_dtype_consistent(self, flag: _b.bool) -> None:
        """Has no effect: a gradient always has the type of its output."""
def backward(tensors: _t.Any, grad_tensors: _t.Any = None, retain_graph: _b.bool = False, *, dump_backward_graph_path: _b.str | None = None) -> None:
    """Add to the `grad` of every leaf that `tensors` depend on. Their own gradients are ones unless given."""
from paddle import enable_grad as enable_grad
from paddle import grad as grad
def hessian(ys: _paddle.Tensor, xs: _t.Any, batch_axis: _b.int | None = None) -> _t.Any:
    """The second derivatives of the scalar `ys`, or with `batch_axis=0` of one scalar for each sample."""
from paddle import is_grad_enabled as is_grad_enabled
def jacobian(ys: _t.Any, xs: _t.Any, batch_axis: _b.int | None = None) -> _t.Any:
    """The `Jacobian` of `ys` by `xs`; tuples of them for lists. With `batch_axis=0`, one for each sample."""
from paddle import no_grad as no_grad
class saved_tensors_hooks:
    """Inside the block the tape keeps `pack_hook(tensor)`, and `unpack_hook` turns that into the tensor again."""
    def __init__(self, pack_hook: _abc.Callable[[_paddle.Tensor], _t.Any], unpack_hook: _abc.Callable[[_t.Any], _paddle.Tensor]) -> None: ...
    def __enter__(self) -> None: ...
    def __exit__(self, *exception: _b.object) -> None: ...
    pack: _t.Any
    pack_hook: _t.Any
    unpack_hook: _t.Any
from paddle import set_grad_enabled as set_grad_enabled
