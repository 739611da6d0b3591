# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import paddle as _paddle
import typing as _t

class L1Decay:
    """The penalty `coeff * sum(abs(w))`."""
    def __call__(self, param: _paddle.Tensor, grad: _paddle.Tensor, block: _t.Any = None) -> _paddle.Tensor: ...
    def __init__(self, coeff: _b.float = ...) -> None: ...
class L2Decay:
    """The penalty `coeff / 2 * sum(w ** 2)`.

    Args:
        coeff: A step adds this times the parameter to its gradient.

    >>> decay = paddle.regularizer.L2Decay(1e-4)
    >>> optimizer = paddle.optimizer.SGD(0.1, paddle.nn.Linear(3, 1).parameters(), weight_decay=decay)"""
    def __call__(self, param: _paddle.Tensor, grad: _paddle.Tensor, block: _t.Any = None) -> _paddle.Tensor: ...
    def __init__(self, coeff: _b.float = ...) -> None: ...
