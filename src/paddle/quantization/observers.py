"""Observers, which find scales for a trained model from the tensors that pass through it."""

from __future__ import annotations

import paddle
from oarlock import ops
from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from paddle.nn import Layer
from paddle.nn.quant.format import highest_level
from paddle.quantization.base_quanter import BaseObserver
from paddle.quantization.factory import ObserverFactory

__all__ = ["AbsmaxObserver", "GroupWiseWeightObserver"]


class AbsmaxObserver(ObserverFactory):
    """One scale for a tensor: the largest magnitude that it has had. Levels have `quant_bits` bits."""

    def __init__(self, quant_bits: int = 8) -> None:
        super().__init__(quant_bits=quant_bits)

    def _get_class(self) -> type[AbsmaxObserverLayer]:
        return AbsmaxObserverLayer


class GroupWiseWeightObserver(ObserverFactory):
    """For a matrix of weights, a scale for each `group_size` rows of each column: their largest magnitude."""

    def __init__(self, quant_bits: int = 8, group_size: int = 128) -> None:
        super().__init__(quant_bits=quant_bits, group_size=group_size)

    def _get_class(self) -> type[GroupWiseWeightObserverLayer]:
        return GroupWiseWeightObserverLayer


class AbsmaxObserverLayer(BaseObserver):
    """What `AbsmaxObserver` makes."""

    INIT_ABS_MAX = 1e-7

    def __init__(self, layer: Layer | None, quant_bits: int = 8) -> None:
        super().__init__()
        highest_level(quant_bits)
        self._quant_bits = quant_bits
        self._seen: list[Tensor] = []  # the largest magnitudes, once there are any; no part of the layer's state

    def _peaks(self, x: Tensor) -> Tensor:
        return ops.reduce_max(abs(x))  # type: ignore[no-any-return]

    def forward(self, input: Tensor) -> Tensor:
        if paddle.in_dynamic_mode() and 0 not in input.dims:
            peaks = self._peaks(ops.cast(ops.detach(input), dtypes.float32))
            self._seen[:] = [ops.maximum(peaks, self._seen[0] if self._seen else self.INIT_ABS_MAX)]
        return input

    def cal_thresholds(self) -> None:
        """The scales are always up to date."""

    def scales(self) -> Tensor:
        if not self._seen:
            raise ValueError("an observer has seen no tensor: call the quantised model on some inputs before convert")
        return self._seen[0]

    def zero_points(self) -> Tensor:
        return paddle.zeros_like(self.scales())  # type: ignore[no-any-return]

    def quant_axis(self) -> int:
        return -1

    def bit_length(self) -> int:
        return self._quant_bits


class GroupWiseWeightObserverLayer(AbsmaxObserverLayer):
    """What `GroupWiseWeightObserver` makes."""

    def __init__(self, layer: Layer | None, quant_bits: int = 8, group_size: int = 128) -> None:
        super().__init__(layer, quant_bits)
        self.group_size = group_size

    def _peaks(self, x: Tensor) -> Tensor:
        if x.ndim != 2 or self.group_size < 1 or x.dims[0] % self.group_size:
            raise ValueError(f"groups of {self.group_size} rows do not divide a weight of the shape {list(x.dims)}")
        groups = ops.reshape(abs(x), (x.dims[0] // self.group_size, self.group_size, x.dims[1]))
        return ops.reduce_max(groups, 1)  # type: ignore[no-any-return]

    def min_value(self) -> float:
        return 0.0

    def max_value(self) -> Tensor:
        return self.scales()
