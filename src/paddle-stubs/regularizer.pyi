# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle as _paddle
import paddle.regularizer as _paddle_regularizer
import typing as _t

class L1Decay(_paddle_regularizer.WeightDecayRegularizer):
    """The penalty `coeff * sum(abs(w))`."""
    def __init__(self, coeff: _b.float = ...) -> None: ...
    def __call__(self, param: _paddle.Tensor, grad: _paddle.Tensor, block: _t.Any = None) -> _paddle.Tensor: ...
class L2Decay(_paddle_regularizer.WeightDecayRegularizer):
    """The penalty `coeff / 2 * sum(w ** 2)`.

    Args:
        coeff: A step adds this times the parameter to its gradient.

    >>> decay = paddle.regularizer.L2Decay(1e-4)
    >>> optimizer = paddle.optimizer.SGD(0.1, paddle.nn.Linear(3, 1).parameters(), weight_decay=decay)"""
    def __init__(self, coeff: _b.float = ...) -> None: ...
    def __call__(self, param: _paddle.Tensor, grad: _paddle.Tensor, block: _t.Any = None) -> _paddle.Tensor: ...
class WeightDecayRegularizer:
    """Called with a parameter, gives the term to add to its gradient."""
    def __call__(self, param: _paddle.Tensor, grad: _paddle.Tensor, block: _t.Any = None) -> _paddle.Tensor: ...
