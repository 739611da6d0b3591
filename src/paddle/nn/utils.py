"""Reparametrised weights, and operations on all of a network's parameters."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from typing import Any

import paddle
from oarlock import ops
from oarlock.core.state import grad_mode, routed
from oarlock.core.tensor import Tensor
from oarlock.ops.modes import unless_testing
from oarlock.ops.updates import global_norm, scale_all
from oarlock.ops.writing import apply_in_place
from oarlock.runtime.autograd.leaves import gradient_of
from paddle.nn.initializer import Assign
from paddle.nn.layer.layers import Layer


def _gradients(parameters: Tensor | Iterable[Tensor]) -> list[Tensor]:
    listed = [parameters] if isinstance(parameters, Tensor) else dict.fromkeys(parameters)
    return [grad for parameter in listed if (grad := gradient_of(parameter)) is not None]


def clip_grad_norm_(
    parameters: Any, max_norm: float, norm_type: float = 2.0, error_if_nonfinite: bool = False
) -> Tensor:
    """Scale the gradients, in place, to a joint norm of at most `max_norm`. Returns the norm from before."""
    grads, order = _gradients(parameters), float(norm_type)
    if not grads:
        return paddle.zeros([], "float32")
    with grad_mode(False):
        if order == 2:
            norm = global_norm(*grads)
        else:
            each = [paddle.linalg.vector_norm(grad.flatten(), order) for grad in grads]
            norm = paddle.linalg.vector_norm(paddle.stack(each), order)
        if error_if_nonfinite and not math.isfinite(norm):
            raise RuntimeError(f"the gradients can't be clipped, since their norm is {float(norm)}")
        factor = ops.minimum(*ops.promote(float(max_norm) / (norm + 1e-6), 1))
        apply_in_place(scale_all, [factor, *grads], range(1, len(grads) + 1))
    return norm


def clip_grad_value_(parameters: Any, clip_value: float) -> None:
    """Keep each element of the gradients, in place, between `-clip_value` and `clip_value`."""
    with grad_mode(False):
        for grad in _gradients(parameters):
            ops.write(grad, paddle.clip(grad, -clip_value, clip_value))


def parameters_to_vector(parameters: Iterable[Tensor], name: str | None = None) -> Tensor:
    """A copy of all the elements in one vector."""
    with grad_mode(False):
        vector = ops.copy(ops.concat([ops.reshape(parameter, (-1,)) for parameter in parameters], 0))
    vector.stop_gradient = False
    return vector


def vector_to_parameters(vec: Tensor, parameters: Iterable[Tensor], name: str | None = None) -> None:
    """Write a vector from `parameters_to_vector` back."""
    parameters = list(parameters)
    sizes = [math.prod(parameter.dims) for parameter in parameters]
    if vec.dims != (sum(sizes),):
        raise ValueError(f"the parameters have {sum(sizes)} elements, which a {vec.spec} tensor does not fit")
    with grad_mode(False):
        for parameter, start, size in zip(parameters, itertools.accumulate(sizes, initial=0), sizes):
            ops.write(parameter, ops.reshape(ops.narrow(vec, 0, start, size), parameter.dims))


class _Reparametrisation:
    """A hook that computes a layer's weight before each call."""

    name: str

    def __init__(self, layer: Layer, name: str) -> None:
        if any(type(hook) is type(self) and hook.name == name for hook in layer._forward_pre_hooks.values()):
            raise RuntimeError(f"{name} of this {type(layer).__name__} is normalised already")
        if layer._parameters.get(name) is None:
            raise KeyError(f"{type(layer).__name__} has no parameter {name!r}")
        self.name = name

    def weight(self, layer: Layer) -> Tensor:
        raise NotImplementedError

    def install(self, layer: Layer) -> Layer:
        with grad_mode(False):
            self(layer, ())
        layer.register_forward_pre_hook(self)
        return layer

    def __call__(self, layer: Layer, inputs: Any) -> None:
        layer.__dict__[self.name] = self.weight(layer)


def _parameter_like(layer: Layer, value: Tensor) -> Tensor:
    attr = paddle.ParamAttr(initializer=Assign(value))
    return layer.create_parameter(value.dims, attr, value.dtype)


class _WeightNorm(_Reparametrisation):
    axes: tuple[int, ...]

    def norm(self, direction: Tensor) -> Tensor:
        return ops.sqrt(ops.reduce_sum(direction * direction, self.axes, True) + 1e-12)

    def weight(self, layer: Layer) -> Tensor:
        direction, length = getattr(layer, f"{self.name}_v"), getattr(layer, f"{self.name}_g")
        norm = self.norm(direction)
        return direction * (ops.reshape(length, norm.dims) / norm)


def weight_norm(layer: Layer, name: str = "weight", dim: int | None = 0) -> Layer:
    """Train a weight as a direction `<name>_v` and a length `<name>_g` for each index along `dim`.

    None and -1 give one length for the whole weight (Salimans and Kingma, 2016).
    """
    hook = _WeightNorm(layer, name)
    weight = layer._parameters[name]
    if dim is not None and not -weight.ndim <= dim < weight.ndim:
        raise AssertionError(f"weight_norm: a {weight.spec} weight has no axis {dim}")
    kept = None if dim is None or dim == -1 else dim % weight.ndim
    hook.axes = tuple(axis for axis in range(weight.ndim) if axis != kept)
    del layer._parameters[name]
    with grad_mode(False):
        layer.add_parameter(f"{name}_v", _parameter_like(layer, weight))
        length = ops.reshape(hook.norm(weight), () if kept is None else (-1,))
        layer.add_parameter(f"{name}_g", _parameter_like(layer, length))
    return hook.install(layer)


def remove_weight_norm(layer: Layer, name: str = "weight") -> Layer:
    """Turn what `weight_norm` made into one parameter again."""
    for key, hook in layer._forward_pre_hooks.items():
        if isinstance(hook, _WeightNorm) and hook.name == name:
            weight = _parameter_like(layer, hook.weight(layer))
            del layer._forward_pre_hooks[key], layer._parameters[f"{name}_v"], layer._parameters[f"{name}_g"]
            setattr(layer, name, weight)
            return layer
    raise ValueError(f"{name} of this {type(layer).__name__} has no weight norm")


class _SpectralNorm(_Reparametrisation):
    axis: int
    iterations: int
    epsilon: float

    def matrix(self, weight: Tensor) -> Tensor:
        return ops.reshape(ops.move_axis(weight, self.axis, 0), (weight.dims[self.axis], -1))

    def unit(self, vector: Tensor) -> Tensor:
        return paddle.nn.functional.normalize(vector, axis=0, epsilon=self.epsilon)

    def weight(self, layer: Layer) -> Tensor:
        original, left, right = (getattr(layer, f"{self.name}_{part}") for part in ("orig", "u", "v"))
        matrix = self.matrix(original)
        with grad_mode(False):
            for _ in range(self.iterations if layer.training else 0):
                ops.write(right, unless_testing(self.unit(left @ matrix), lambda: right))
                ops.write(left, unless_testing(self.unit(matrix @ right), lambda: left))
        return original / (ops.copy(left) @ matrix @ ops.copy(right))


def spectral_norm(
    layer: Layer, name: str = "weight", n_power_iterations: int = 1, eps: float = 1e-12, dim: int | None = None
) -> Layer:
    """Divide a weight by its largest singular value, which each training call refines (Miyato et al., 2018)."""
    if n_power_iterations <= 0:
        raise ValueError(f"n_power_iterations must be positive, not {n_power_iterations}")
    nn = paddle.nn
    outputs_second = isinstance(layer, nn.Linear | nn.Conv1DTranspose | nn.Conv2DTranspose | nn.Conv3DTranspose)
    hook = _SpectralNorm(layer, name)
    weight = layer._parameters[name]
    hook.axis = range(weight.ndim)[int(outputs_second) if dim is None else dim]
    hook.iterations, hook.epsilon = n_power_iterations, eps
    layer.add_parameter(f"{name}_orig", layer._parameters.pop(name))
    with routed(None):  # in a static Program too these are state, and not steps that draw again in each run
        for part, size in zip("uv", hook.matrix(weight).dims):
            layer.register_buffer(f"{name}_{part}", hook.unit(paddle.randn([size], weight.dtype)))
    return hook.install(layer)
