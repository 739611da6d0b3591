"""Linear and convolution layers with a quanter on their input and on their weight."""

from __future__ import annotations

from typing import Any

from oarlock.core.tensor import Tensor
from paddle.nn import functional
from paddle.nn.layer.conv import Conv2D
from paddle.nn.layer.layers import Layer
from paddle.nn.quant.format import ConvertibleQuantedLayer

_CONV_SETTINGS = ("_kernel_size", "_stride", "_padding", "_padding_mode", "_dilation", "_groups", "_data_format")


class _Quanted(ConvertibleQuantedLayer):
    def __init__(self, layer: Layer, q_config: Any) -> None:
        """It shares the parameters of `layer`. `q_config` has the factories `activation` and `weight`, or None."""
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias
        self.weight_quanter, self.activation_quanter = (
            None if factory is None else factory._instance(layer) for factory in (q_config.weight, q_config.activation)
        )

    def weights_to_quanters(self) -> list[tuple[str, str]]:
        return [("weight", "weight_quanter")]

    def activation_quanters(self) -> list[str]:
        return ["activation_quanter"]

    def _operands(self, input: Tensor) -> tuple[Tensor, Tensor]:
        x = input if self.activation_quanter is None else self.activation_quanter(input)
        return x, self.weight if self.weight_quanter is None else self.weight_quanter(self.weight)


class QuantedLinear(_Quanted):
    """Stands for a `Linear`."""

    def forward(self, input: Tensor) -> Tensor:
        return functional.linear(*self._operands(input), self.bias)


class QuantedConv2D(_Quanted):
    """Stands for a `Conv2D`."""

    def __init__(self, layer: Layer, q_config: Any) -> None:
        super().__init__(layer, q_config)
        for name in _CONV_SETTINGS:
            setattr(self, name, getattr(layer, name))

    def forward(self, input: Tensor) -> Tensor:
        x, weight = self._operands(input)
        return Conv2D._convolve(self, x, weight=weight)  # type: ignore[arg-type]
