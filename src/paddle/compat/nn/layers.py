"""PyTorch's plain layers."""

from __future__ import annotations

from typing import Any

import paddle
from oarlock.core.tensor import Tensor
from paddle.compat.nn import functional
from paddle.nn import Layer, initializer
from paddle.nn import functional as F


class Linear(Layer):
    """`input @ weight.T + bias`. Both start uniform within `1 / sqrt(in_features)`."""

    def __init__(
        self, in_features: int, out_features: int, bias: bool = True, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__(dtype=dtype or paddle.get_default_dtype())
        self.in_features, self.out_features = in_features, out_features
        with paddle.device_guard(device):
            self.weight = self.create_parameter([out_features, in_features], default_initializer=self._initializer())
            self.bias = self.create_parameter(
                [out_features], None if bias else False, is_bias=True, default_initializer=self._initializer()
            )

    def _initializer(self) -> Any:
        bound = max(self.in_features, 1) ** -0.5
        return initializer.Uniform(-bound, bound)

    def reset_parameters(self) -> None:
        """Draws the weight and the bias again."""
        for parameter in self.parameters():
            self._initializer()(parameter)

    def forward(self, input: Tensor) -> Tensor:
        return functional.linear(input, self.weight, self.bias)

    def extra_repr(self) -> str:
        return f"in_features={self.in_features}, out_features={self.out_features}, bias={self.bias is not None}"


class Softmax(Layer):
    """Applies `paddle.softmax`."""

    def __init__(self, dim: int | None = None) -> None:
        super().__init__()
        self.dim = dim

    def forward(self, input: Tensor) -> Tensor:
        return functional.softmax(input, self.dim)


class Unfold(Layer):
    """Applies `functional.unfold`."""

    def __init__(self, kernel_size: Any, dilation: Any = 1, padding: Any = 0, stride: Any = 1) -> None:
        super().__init__()
        self.kernel_size, self.dilation, self.padding, self.stride = kernel_size, dilation, padding, stride

    def forward(self, input: Tensor) -> Tensor:
        return functional.unfold(input, self.kernel_size, self.dilation, self.padding, self.stride)


class _AvgPool(Layer):
    _rank: int

    def __init__(
        self,
        kernel_size: Any,
        stride: Any = None,
        padding: Any = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        super().__init__()
        self.kernel_size, self.stride, self.padding = kernel_size, kernel_size if stride is None else stride, padding
        self.ceil_mode, self.count_include_pad, self.divisor_override = ceil_mode, count_include_pad, divisor_override

    def forward(self, input: Tensor) -> Tensor:
        if input.ndim == self._rank + 1:
            return self.forward(input.unsqueeze(0)).squeeze(0)
        options: dict[str, Any] = {"ceil_mode": self.ceil_mode, "exclusive": not self.count_include_pad}
        if self.divisor_override is not None:
            options["divisor_override"] = self.divisor_override
        return getattr(F, f"avg_pool{self._rank}d")(input, self.kernel_size, self.stride, self.padding, **options)


class AvgPool1D(_AvgPool):
    """The mean of each window of a sequence. By default, padding counts towards it."""

    _rank = 1


class AvgPool2D(_AvgPool):
    """The mean of each window of an image. By default, padding counts towards it."""

    _rank = 2


class AvgPool3D(_AvgPool):
    """The mean of each window of a volume. By default, padding counts towards it."""

    _rank = 3
