"""Quanters that round during training, so that the weights learn to bear it."""

from __future__ import annotations

from typing import Any

import paddle
from oarlock import ops
from oarlock.core.tensor import Tensor
from oarlock.ops.quantization import fake_quantize
from paddle.nn import Layer
from paddle.nn.initializer import Constant
from paddle.nn.quant.format import highest_level
from paddle.quantization.base_quanter import BaseQuanter
from paddle.quantization.factory import QuanterFactory

__all__ = ["FakeQuanterWithAbsMaxObserver"]


class FakeQuanterWithAbsMaxObserver(QuanterFactory):
    """Rounds a tensor with one scale: a moving average of its largest magnitude, which moves only in training mode.

    Args:
        moving_rate: The weight of the past in that average.
        bit_length: The bits of a level.
        dtype: The type of the scale.
        name: What the names of the scale and its averages begin with.
    """

    def __init__(
        self, moving_rate: float = 0.9, bit_length: int = 8, dtype: Any = "float32", name: str | None = None
    ) -> None:
        super().__init__(name=name, moving_rate=moving_rate, bit_length=bit_length, dtype=dtype)

    def _get_class(self) -> type[FakeQuanterWithAbsMaxObserverLayer]:
        return FakeQuanterWithAbsMaxObserverLayer


class FakeQuanterWithAbsMaxObserverLayer(BaseQuanter):
    """What `FakeQuanterWithAbsMaxObserver` makes."""

    def __init__(
        self,
        layer: Layer | None,
        name: str | None = None,
        moving_rate: float = 0.9,
        bit_length: int = 8,
        dtype: Any = "float32",
    ) -> None:
        super().__init__()
        self._moving_rate, self._bit_length, self._top = moving_rate, bit_length, highest_level(bit_length)

        def number(kind: str, value: float) -> Tensor:
            own = paddle.utils.unique_name.generate(f"{name or 'quant_dequant'}.{kind}")
            return self.create_parameter([1], paddle.ParamAttr(own, Constant(value), trainable=False), dtype)

        self._scale, self._state, self._accum = number("scale", 0.001), number("state", 1), number("accum", 1)

    def forward(self, input: Tensor) -> Tensor:
        scale = ops.detach(self._scale)
        if self.training:
            with paddle.no_grad():
                state = self._state * self._moving_rate + 1
                total = self._accum * self._moving_rate + ops.cast(ops.reduce_max(abs(input)), scale.dtype)
                scale = total / state
                for kept, value in ((self._state, state), (self._accum, total), (self._scale, scale)):
                    ops.write(kept, value)
        rounded = fake_quantize(ops.cast(input, scale.dtype), ops.reshape(scale, ()), None, self._top, "away")
        return ops.cast(rounded, input.dtype)

    def scales(self) -> Tensor:
        return self._scale

    def zero_points(self) -> None:
        return None

    def quant_axis(self) -> int:
        return -1

    def bit_length(self) -> int:
        return self._bit_length
