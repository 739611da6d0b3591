"""Normalisation as layers."""

from __future__ import annotations

import math
from typing import Any

import paddle
from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from paddle._arguments import aliases, as_dtype
from paddle.base.param_attr import ParamAttr
from paddle.nn import functional as F
from paddle.nn.functional._options import channels_first, in_format, is_channels_last, is_listed
from paddle.nn.initializer import Constant, Normal
from paddle.nn.layer._function_layer import FunctionLayer, settings
from paddle.nn.layer.layers import Layer


def _scale_and_bias(layer: Layer, length: int, attrs: tuple[Any, Any], dtype: Any = None, device: Any = None) -> Any:
    scale = layer.create_parameter([length], attrs[0], dtype, False, Constant(1.0), device)
    return scale, layer.create_parameter([length], attrs[1], dtype, True, None, device)


def _statistics_dtype(dtype: Any) -> str:
    return dtypes.widened(as_dtype(dtype)).label


def _running_statistics(layer: Layer, length: int, names: tuple[Any, Any], averaged: bool = True) -> list[Any]:
    attrs = [
        ParamAttr(name, Constant(value), trainable=False, do_model_average=averaged)
        for name, value in zip(names, (0.0, 1.0))
    ]
    return [layer.create_parameter([length], attr, layer._dtype) for attr in attrs]


def _require_rank(layer: Layer, x: Tensor, ranks: tuple[int, ...]) -> None:
    if x.ndim not in ranks:
        raise ValueError(
            f"{type(layer).__name__}: the input needs {' or '.join(map(str, ranks))} axes, but is {x.spec}"
        )


class BatchNorm(Layer):
    """Batch norm for any number of axes, followed by the activation that `act` names."""

    def __init__(
        self,
        num_channels: int,
        act: str | None = None,
        is_test: bool = False,
        momentum: float = 0.9,
        epsilon: float = 1e-05,
        param_attr: Any = None,
        bias_attr: Any = None,
        dtype: Any = "float32",
        data_layout: str = "NCHW",
        in_place: bool = False,
        moving_mean_name: str | None = None,
        moving_variance_name: str | None = None,
        do_model_average_for_mean_and_var: bool = True,
        use_global_stats: bool = False,
        trainable_statistics: bool = False,
    ) -> None:
        super().__init__(dtype=_statistics_dtype(dtype))
        self._act, self._is_test, self._in_place, self._data_layout = act, is_test, in_place, data_layout
        self.training = not is_test
        self._momentum, self._epsilon, self._param_attr, self._bias_attr = momentum, epsilon, param_attr, bias_attr
        self._use_global_stats, self._trainable_statistics = use_global_stats, trainable_statistics
        self.weight, self.bias = _scale_and_bias(self, num_channels, (param_attr, bias_attr), self._dtype)
        self._mean, self._variance = _running_statistics(
            self, num_channels, (moving_mean_name, moving_variance_name), do_model_average_for_mean_and_var
        )

    def forward(self, input: Tensor) -> Tensor:
        training = (self.training or self._trainable_statistics) and not self._use_global_stats
        use_global_stats = False if training and self._trainable_statistics else None
        options = training, self._momentum, self._epsilon, self._data_layout
        out = F.batch_norm(input, self._mean, self._variance, self.weight, self.bias, *options, use_global_stats)
        if not self._act:
            return out
        return getattr(F, self._act.replace("hard_", "hard").replace("_shrink", "shrink"))(out)


class _BatchNormBase(Layer):
    _ranks: tuple[int, ...] = (2, 3, 4, 5)

    def __init__(
        self,
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-05,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCHW",
        use_global_stats: bool | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=_statistics_dtype(paddle.get_default_dtype()))
        self._num_features, self._momentum, self._epsilon = num_features, momentum, epsilon
        self._weight_attr, self._bias_attr, self._name = weight_attr, bias_attr, name
        self._data_format, self._use_global_stats = data_format, use_global_stats
        self.weight, self.bias = _scale_and_bias(self, num_features, (weight_attr, bias_attr), self._dtype)
        names = (f"{name}_mean", f"{name}_variance") if name else (None, None)
        self._mean, self._variance = _running_statistics(self, num_features, names)

    def forward(self, input: Tensor) -> Tensor:
        _require_rank(self, input, self._ranks)
        options = self.training, self._momentum, self._epsilon, self._data_format, self._use_global_stats
        return F.batch_norm(input, self._mean, self._variance, self.weight, self.bias, *options)

    def extra_repr(self) -> str:
        shown = {"num_features": self._num_features, "momentum": self._momentum, "epsilon": self._epsilon}
        layout = {} if self._data_format == "NCHW" else {"data_format": self._data_format}
        return settings(**shown, **layout, name=self._name)


class BatchNorm1D(_BatchNormBase):
    """Batch norm of rows or sequences.

    Args:
        num_features: The number of channels.
        momentum: The share of the running statistics that a step keeps.
        epsilon: It is added to the variance.
        weight_attr: A `ParamAttr` or an initializer for the weight.
        bias_attr: The same for the bias, or False for none.
        data_format: "NCL" for (batch, channels) or (batch, channels, length), or "NLC".
        use_global_stats: If true, the running statistics serve in training too.

    >>> paddle.nn.BatchNorm1D(1)(paddle.to_tensor([[1.0], [3.0]])).round().tolist()
    [[-1.0], [1.0]]
    """

    _ranks = (2, 3)

    def __init__(
        self,
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-05,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCL",
        use_global_stats: bool | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(num_features, momentum, epsilon, weight_attr, bias_attr, data_format, use_global_stats, name)


class BatchNorm2D(_BatchNormBase):
    """Batch norm of images.

    In training it uses the batch's statistics, and after `eval()` the running ones.

    Args:
        num_features: The number of channels.
        momentum: The share of the running statistics that a step keeps.
        epsilon: It is added to the variance.
        weight_attr: A `ParamAttr` or an initializer for the weight.
        bias_attr: The same for the bias, or False for none.
        data_format: "NCHW" for (batch, channels, height, width), or "NHWC".
        use_global_stats: If true, the running statistics serve in training too.

    >>> paddle.nn.BatchNorm2D(3)(paddle.ones([2, 3, 4, 4])).shape
    paddle.Size([2, 3, 4, 4])
    """

    _ranks = (4,)


class BatchNorm3D(_BatchNormBase):
    """Batch norm of volumes."""

    _ranks = (5,)

    def __init__(
        self,
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-05,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCDHW",
        use_global_stats: bool | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(num_features, momentum, epsilon, weight_attr, bias_attr, data_format, use_global_stats, name)


class SyncBatchNorm(_BatchNormBase):
    """Batch norm that, in training, takes its statistics from the batches of all ranks."""

    def __init__(
        self,
        num_features: int,
        momentum: float = 0.9,
        epsilon: float = 1e-05,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(num_features, momentum, epsilon, weight_attr, bias_attr, data_format, None, name)

    def forward(self, input: Tensor) -> Tensor:
        from oarlock.collectives import batch_norm, world

        joined = world.joined()
        if joined is None or not self.training:
            return super().forward(input)
        _require_rank(self, input, self._ranks)
        x, running = channels_first("SyncBatchNorm", input, self._data_format), (self._mean, self._variance)
        out = batch_norm.batch_norm(joined.team, x, running, self.weight, self.bias, self._epsilon, self._momentum)
        return in_format(out, self._data_format)

    @classmethod
    def convert_sync_batchnorm(cls, layer: Layer) -> Layer:
        """`layer` with each batch norm in it replaced by one of this class that shares its parameters."""
        if not isinstance(layer, _BatchNormBase):
            for name, child in list(layer.named_children()):
                layer.add_sublayer(name, cls.convert_sync_batchnorm(child))
            return layer
        weight, bias = [False if part is None else None for part in (layer.weight, layer.bias)]
        converted = cls(layer._num_features, layer._momentum, layer._epsilon, weight, bias, layer._data_format)
        for name in ("weight", "bias", "_mean", "_variance", "_weight_attr", "_bias_attr", "_name", "training"):
            setattr(converted, name, getattr(layer, name))
        return converted


class LayerNorm(Layer):
    """Normalises over the last axes. The weight and the bias are flat.

    Args:
        normalized_shape: The size of the last axis, or a list for several.
        epsilon: It is added to the variance.
        elementwise_affine: Whether it has a weight and a bias.
        bias: If false, there is no bias.
        device: Where it is made. By default, on the current device.
        dtype: The type of the parameters.
        weight_attr: A `ParamAttr` or an initializer for the weight.
        bias_attr: The same for the bias, or False for none.

    >>> paddle.nn.LayerNorm(2)(paddle.to_tensor([[1.0, 3.0]])).round().tolist()
    [[-1.0, 1.0]]
    """

    @aliases(eps="epsilon")
    def __init__(
        self,
        normalized_shape: Any,
        epsilon: float = 1e-05,
        *,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
        weight_attr: Any = None,
        bias_attr: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__()
        self._normalized_shape = list(
            ops.as_dims(normalized_shape if is_listed(normalized_shape) else [normalized_shape])
        )
        self._epsilon = epsilon
        self._weight_attr = weight_attr if elementwise_affine else False
        self._bias_attr = bias_attr if elementwise_affine and bias else False
        attrs = self._weight_attr, self._bias_attr
        self.weight, self.bias = _scale_and_bias(self, math.prod(self._normalized_shape), attrs, dtype, device)

    def forward(self, input: Tensor) -> Tensor:
        return F.layer_norm(input, self._normalized_shape, self.weight, self.bias, self._epsilon)

    def extra_repr(self) -> str:
        return settings(normalized_shape=self._normalized_shape, epsilon=self._epsilon)


class GroupNorm(Layer):
    """Normalises each group of channels of each sample.

    Args:
        num_groups: It divides the channels.
        num_channels: Those of the input.
        epsilon: It is added to the variance.
        affine: Whether each channel has a weight and a bias.
        device: Where it is made. By default, on the current device.
        dtype: The type of the parameters.
        weight_attr: A `ParamAttr` or an initializer for the weight.
        bias_attr: The same for the bias, or False for none.
        data_format: "NCHW" for (batch, channels, height, width), or "NHWC".

    >>> paddle.nn.GroupNorm(2, 6)(paddle.ones([1, 6, 4, 4])).shape
    paddle.Size([1, 6, 4, 4])
    """

    @aliases(eps="epsilon")
    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        epsilon: float = 1e-05,
        *,
        affine: bool = True,
        device: Any = None,
        dtype: Any = None,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__()
        is_channels_last("GroupNorm", data_format)
        self._num_groups, self._num_channels, self._data_format = num_groups, num_channels, data_format
        self._epsilon = epsilon
        attrs: tuple[Any, Any] = (weight_attr, bias_attr) if affine else (False, False)
        self._weight_attr, self._bias_attr = attrs
        self.weight, self.bias = _scale_and_bias(self, num_channels, attrs, dtype, device)

    def forward(self, input: Tensor) -> Tensor:
        return F.group_norm(input, self._num_groups, self._epsilon, self.weight, self.bias, self._data_format)

    def extra_repr(self) -> str:
        return settings(num_groups=self._num_groups, num_channels=self._num_channels, epsilon=self._epsilon)


class _InstanceNormBase(Layer):
    _ranks: tuple[int, ...]

    def __init__(
        self,
        num_features: int,
        epsilon: float = 1e-05,
        momentum: float = 0.9,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__()
        self._num_features, self._epsilon, self._momentum = num_features, epsilon, momentum
        self._weight_attr, self._bias_attr, self._data_format = weight_attr, bias_attr, data_format
        self.scale, self.bias = _scale_and_bias(self, num_features, (weight_attr, bias_attr))

    def forward(self, input: Tensor) -> Tensor:
        _require_rank(self, input, self._ranks)
        return F.instance_norm(
            input, weight=self.scale, bias=self.bias, eps=self._epsilon, data_format=self._data_format
        )

    def extra_repr(self) -> str:
        return settings(num_features=self._num_features, epsilon=self._epsilon)


class InstanceNorm1D(_InstanceNormBase):
    """Normalises each channel of sequences, one sample at a time."""

    _ranks = (2, 3)

    def __init__(
        self,
        num_features: int,
        epsilon: float = 1e-05,
        momentum: float = 0.9,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCL",
        name: str | None = None,
    ) -> None:
        super().__init__(num_features, epsilon, momentum, weight_attr, bias_attr, data_format, name)


class InstanceNorm2D(_InstanceNormBase):
    """Normalises each channel of images, one sample at a time."""

    _ranks = (4,)


class InstanceNorm3D(_InstanceNormBase):
    """Normalises each channel of volumes, one sample at a time."""

    _ranks = (5,)

    def __init__(
        self,
        num_features: int,
        epsilon: float = 1e-05,
        momentum: float = 0.9,
        weight_attr: Any = None,
        bias_attr: Any = None,
        data_format: str = "NCDHW",
        name: str | None = None,
    ) -> None:
        super().__init__(num_features, epsilon, momentum, weight_attr, bias_attr, data_format, name)


class LocalResponseNorm(FunctionLayer):
    """Applies `functional.local_response_norm`."""

    _shown = ("size", "alpha", "beta", "k")

    def __init__(
        self,
        size: int,
        alpha: float = 0.0001,
        beta: float = 0.75,
        k: float = 1.0,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__(
            F.local_response_norm, size=size, alpha=alpha, beta=beta, k=k, data_format=data_format, name=name
        )


class SpectralNorm(Layer):
    """Divides a weight by its largest singular value, as power iteration from two fixed vectors estimates it."""

    def __init__(
        self, weight_shape: Any, dim: int = 0, power_iters: int = 1, eps: float = 1e-12, dtype: Any = "float32"
    ) -> None:
        super().__init__(dtype=dtype)
        self._weight_shape, self._dim, self._power_iters, self._eps = list(weight_shape), dim, power_iters, eps
        if not 0 <= dim < len(weight_shape) or math.prod(weight_shape) <= 0:
            raise AssertionError(f"SpectralNorm: {weight_shape} must be positive sizes, among them an axis {dim}")
        rows = weight_shape[dim]
        self.weight_u, self.weight_v = [
            self.create_parameter([length], ParamAttr(trainable=False), dtype, default_initializer=Normal())
            for length in (rows, math.prod(weight_shape) // rows)
        ]

    def forward(self, x: Tensor) -> Tensor:
        left, right = ops.unsqueeze(self.weight_u, 1), ops.unsqueeze(self.weight_v, 1)
        matrix = ops.reshape(ops.move_axis(x, self._dim, 0), (left.dims[0], right.dims[0]))

        def unit(vector: Tensor) -> Tensor:
            return vector / (ops.sqrt(ops.reduce_sum(vector * vector)) + self._eps)

        for _ in range(self._power_iters):  # on the tape: an estimate that has not converged still moves with `x`
            right = unit(ops.matmul(ops.swap_last(matrix), left))
            left = unit(ops.matmul(matrix, right))
        return x / ops.reduce_sum(left * ops.matmul(matrix, right))
