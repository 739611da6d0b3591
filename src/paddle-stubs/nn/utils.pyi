# Written by scripts/stubs.py.
# mypy: ignore-errors
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.nn as _paddle_nn
import typing as _t

from paddle.nn.initializer import Assign as Assign
from paddle.nn import Layer as Layer
def clip_grad_norm_(parameters: _t.Any, max_norm: _b.float, norm_type: _b.float = ..., error_if_nonfinite: _b.bool = False) -> _paddle.Tensor:
    """Scale the gradients, in place, to a joint norm of at most `max_norm`. Returns the norm from before."""
def clip_grad_value_(parameters: _t.Any, clip_value: _b.float) -> None:
    """Keep each element of the gradients, in place, between `-clip_value` and `clip_value`."""
def parameters_to_vector(parameters: _abc.Iterable[_paddle.Tensor], name: _b.str | None = None) -> _paddle.Tensor:
    """A copy of all the elements in one vector."""
def remove_weight_norm(layer: _paddle_nn.Layer, name: _b.str = 'weight') -> _paddle_nn.Layer:
    """Turn what `weight_norm` made into one parameter again."""
from paddle.nn import spectral_norm as spectral_norm
def vector_to_parameters(vec: _paddle.Tensor, parameters: _abc.Iterable[_paddle.Tensor], name: _b.str | None = None) -> None:
    """Write a vector from `parameters_to_vector` back."""
def weight_norm(layer: _paddle_nn.Layer, name: _b.str = 'weight', dim: _b.int | None = 0) -> _paddle_nn.Layer:
    """Train a weight as a direction `<name>_v` and a length `<name>_g` for each index along `dim`.

    None and -1 give one length for the whole weight (Salimans and Kingma, 2016)."""
