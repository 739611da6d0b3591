"""What a layer must offer to stand for the quantisation of one tensor."""

from __future__ import annotations

import abc
from typing import Any

from oarlock.core.tensor import Tensor
from paddle.nn import Layer


class BaseQuanter(Layer, metaclass=abc.ABCMeta):
    """Sees a tensor on each call, and gives what the model goes on with. `convert` reads its other methods."""

    @abc.abstractmethod
    def forward(self, input: Tensor) -> Tensor:
        """The tensor, rounded or as it is."""

    @abc.abstractmethod
    def scales(self) -> Any:
        """The number that the highest level stands for: one, or one for each slice along `quant_axis`."""

    @abc.abstractmethod
    def zero_points(self) -> Any:
        """None or zeros, since levels are symmetric."""

    @abc.abstractmethod
    def quant_axis(self) -> int | None:
        """The axis along which the scales lie, or -1 if there is one scale."""

    @abc.abstractmethod
    def bit_length(self) -> int:
        """The bits of a level."""


class BaseObserver(BaseQuanter):
    """A quanter that only gathers statistics, and changes no value."""

    @abc.abstractmethod
    def cal_thresholds(self) -> Any:
        """Works out the scales from what has been seen."""
