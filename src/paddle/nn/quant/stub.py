"""Marks a tensor that no layer reads, such as a function's input, as one to quantise."""

from __future__ import annotations

from typing import Any

from oarlock.core.tensor import Tensor
from paddle.nn.layer.layers import Layer


class Stub(Layer):
    """Does nothing until the model is quantised. Then it applies `observer`, or else the config's `activation`."""

    def __init__(self, observer: Any = None) -> None:
        super().__init__()
        self._observer = observer

    def forward(self, input: Tensor) -> Tensor:
        return input


class QuanterStub(Layer):
    """Stands for a `Stub` in a quantised model."""

    def __init__(self, layer: Stub, q_config: Any) -> None:
        super().__init__()
        factory = layer._observer or q_config.activation
        self._observer = None if factory is None else factory._instance(layer)

    def forward(self, input: Tensor) -> Tensor:
        return input if self._observer is None else self._observer(input)  # type: ignore[no-any-return]
