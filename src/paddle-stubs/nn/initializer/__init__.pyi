# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.nn.initializer import constant as constant
from paddle.nn.initializer import defaults as defaults
from paddle.nn.initializer import initializer as initializer
from paddle.nn.initializer import random as random
import builtins as _b
import paddle as _paddle
import paddle.nn.initializer as _paddle_nn_initializer
import typing as _t

class Assign(_paddle_nn_initializer.Initializer):
    """A copy of `value`, an array, list or tensor, whose shape the parameter takes.

    Args:
        value: The elements.

    >>> paddle.nn.Linear(1, 2, bias_attr=paddle.nn.initializer.Assign([1.0, 2.0])).bias.tolist()
    [1.0, 2.0]"""
    def __init__(self, value: _t.Any, name: _b.str | None = None) -> None: ...
class Bilinear(_paddle_nn_initializer.Initializer):
    """Filters with which a transposed convolution enlarges an image by bilinear interpolation."""
    def __init__(self) -> None: ...
class Constant(_paddle_nn_initializer.ConstantInitializer):
    """Every element is `value`.

    Args:
        value: A number.

    >>> paddle.nn.Linear(1, 2, bias_attr=paddle.nn.initializer.Constant(0.5)).bias.tolist()
    [0.5, 0.5]"""
    def __init__(self, value: _b.float = ...) -> None: ...
class ConstantInitializer(_paddle_nn_initializer.Initializer):
    ...
    def __init__(self, value: _b.float = ..., force_cpu: _b.bool = False) -> None: ...
class Dirac(_paddle_nn_initializer.Initializer):
    """Filters that pass each input channel through unchanged, in each of `groups` groups."""
    def __init__(self, groups: _b.int = 1, name: _b.str | None = None) -> None: ...
class Initializer:
    """Called with a tensor, overwrites its elements. A subclass defines `forward`, or `_values`."""
    def __call__(self, param: _paddle.Tensor, block: _t.Any = None) -> _t.Any: ...
    def forward(self, param: _paddle.Tensor, block: _t.Any = None) -> _t.Any: ...
class KaimingNormal(_paddle_nn_initializer.MSRAInitializer):
    """Normal with variance `gain**2 / fan`, for the gain of `nonlinearity` (He et al., 2015).

    Args:
        fan_in: The fan. By default it follows from the parameter's shape.
        negative_slope: That of a leaky ReLU.
        nonlinearity: The name of the activation that follows.
        mode: "fan_in" or "fan_out".

    >>> layer = paddle.nn.Conv2D(3, 8, 3, weight_attr=paddle.nn.initializer.KaimingNormal())"""
    def __init__(self, fan_in: _b.float | None = None, negative_slope: _b.float = ..., nonlinearity: _b.str = 'relu', mode: _b.str = 'fan_in') -> None: ...
class KaimingUniform(_paddle_nn_initializer.MSRAInitializer):
    """Uniform with variance `gain**2 / fan`, for the gain of `nonlinearity` (He et al., 2015)."""
    def __init__(self, fan_in: _b.float | None = None, negative_slope: _b.float = ..., nonlinearity: _b.str = 'relu', mode: _b.str = 'fan_in') -> None: ...
class MSRAInitializer(_paddle_nn_initializer.Initializer):
    ...
    def __init__(self, uniform: _b.bool = True, fan_in: _b.float | None = None, seed: _b.int = 0, negative_slope: _b.float = 0, nonlinearity: _b.str = 'relu', mode: _b.str = 'fan_in') -> None: ...
class Normal(_paddle_nn_initializer.NormalInitializer):
    """Normal with this mean and standard deviation.

    Args:
        mean, std: Those of each element.

    >>> layer = paddle.nn.Linear(4, 2, weight_attr=paddle.nn.initializer.Normal(std=0.02))"""
    def __init__(self, mean: _b.float = ..., std: _b.float = ..., name: _b.str | None = None) -> None: ...
class NormalInitializer(_paddle_nn_initializer.Initializer):
    ...
    def __init__(self, loc: _b.float = ..., scale: _b.float = ..., seed: _b.int = 0) -> None: ...
NumpyArrayInitializer = _paddle_nn_initializer.Assign
class Orthogonal(_paddle_nn_initializer.Initializer):
    """`gain` times a matrix with orthonormal rows or columns; all axes but the first count as one."""
    def __init__(self, gain: _b.float = ..., name: _b.str | None = None) -> None: ...
class TruncatedNormal(_paddle_nn_initializer.TruncatedNormalInitializer):
    """Normal, but only values between `a` and `b`."""
    def __init__(self, mean: _b.float = ..., std: _b.float = ..., a: _b.float = ..., b: _b.float = ..., name: _b.str | None = None) -> None: ...
class TruncatedNormalInitializer(_paddle_nn_initializer.Initializer):
    ...
    def __init__(self, loc: _b.float = ..., scale: _b.float = ..., seed: _b.int = 0, a: _b.float = ..., b: _b.float = ...) -> None: ...
class Uniform(_paddle_nn_initializer.UniformInitializer):
    """Uniform between `low` and `high`.

    Args:
        low, high: The bounds.

    >>> layer = paddle.nn.Linear(4, 2, weight_attr=paddle.nn.initializer.Uniform(-0.1, 0.1))"""
    def __init__(self, low: _b.float = ..., high: _b.float = ..., name: _b.str | None = None) -> None: ...
class UniformInitializer(_paddle_nn_initializer.Initializer):
    ...
    def __init__(self, low: _b.float = ..., high: _b.float = ..., seed: _b.int = 0) -> None: ...
class XavierInitializer(_paddle_nn_initializer.Initializer):
    ...
    def __init__(self, uniform: _b.bool = True, fan_in: _b.float | None = None, fan_out: _b.float | None = None, seed: _b.int = 0, gain: _b.float = ...) -> None: ...
class XavierNormal(_paddle_nn_initializer.XavierInitializer):
    """Normal with variance `gain**2 * 2 / (fan_in + fan_out)` (Glorot and Bengio, 2010)."""
    def __init__(self, fan_in: _b.float | None = None, fan_out: _b.float | None = None, gain: _b.float = ..., name: _b.str | None = None) -> None: ...
class XavierUniform(_paddle_nn_initializer.XavierInitializer):
    """Uniform with variance `gain**2 * 2 / (fan_in + fan_out)` (Glorot and Bengio, 2010).

    Args:
        fan_in, fan_out: By default they follow from the parameter's shape.
        gain: A factor on the spread.

    >>> layer = paddle.nn.Linear(4, 2, weight_attr=paddle.nn.initializer.XavierUniform())"""
    def __init__(self, fan_in: _b.float | None = None, fan_out: _b.float | None = None, gain: _b.float = ..., name: _b.str | None = None) -> None: ...
def calculate_gain(nonlinearity: _b.str, param: _b.float | None = None) -> _b.float:
    """The factor on the weights' spread that suits an activation. `param` is leaky_relu's slope."""
def set_global_initializer(weight_init: _paddle_nn_initializer.Initializer | None, bias_init: _paddle_nn_initializer.Initializer | None = None) -> None:
    """Replace the layers' own defaults for parameters made from now on. None restores them."""
