"""Layers that quantise and dequantise with fixed scales, and that export as Paddle's operators for that."""

from __future__ import annotations

import abc
from collections.abc import Callable
from typing import Any

import numpy as np

import paddle
from oarlock import ops
from oarlock.core.tensor import Tensor
from oarlock.ops.quantization import dequantize_linear, quantize_linear
from paddle.nn.initializer import Assign
from paddle.nn.layer.layers import Layer


def highest_level(bit_length: Any) -> int:
    if isinstance(bit_length, tuple):
        raise NotImplementedError("quantising to float8 is not supported")
    if not 2 <= bit_length <= 16:
        raise ValueError(f"a level must have from 2 to 16 bits, not {bit_length}")
    return int(2 ** (bit_length - 1) - 1)


class _Linear(Layer):
    """`scales` is one number, a vector along `quant_axis`, or a matrix with a row for each group of a weight's rows."""

    def __init__(
        self,
        scales: Any,
        zero_point: Any = None,
        quant_axis: int | None = None,
        bit_length: int = 8,
        group_size: int = 128,
    ) -> None:
        super().__init__()
        scales, zero_point = (np.array(0 if x is None else x, np.float32) for x in (scales, zero_point))
        if zero_point.any():
            raise NotImplementedError("zero points other than 0 are not supported: Paddle's operators ignore them")
        if not np.isfinite(scales).all():
            raise ValueError("a scale is NaN or infinite, as was a tensor that its quanter saw")
        self._scales, self._zero_point = (
            self.create_parameter(list(x.shape), paddle.ParamAttr(initializer=Assign(x), trainable=False), "float32")
            for x in (scales, zero_point)
        )
        self._quant_axis, self._bit_length, self._group_size = (
            -1 if quant_axis is None else quant_axis,
            bit_length,
            group_size,
        )
        self._top = highest_level(bit_length)

    @classmethod
    def from_quanter(cls, quanter: Any) -> Any:
        settings = quanter.quant_axis(), quanter.bit_length(), getattr(quanter, "group_size", 128)
        return cls(quanter.scales(), quanter.zero_points(), *settings)

    def _through(self, primitive: Callable[..., Tensor], input: Tensor, **attrs: Any) -> Tensor:
        scales, x = ops.detach(self._scales), ops.cast(input, self._scales.dtype)
        if scales.spec.size == 1:
            out = primitive(x, ops.reshape(scales, ()), axis=None, top=self._top, **attrs)
        elif scales.ndim == 1:
            out = primitive(x, scales, axis=self._quant_axis % x.ndim, top=self._top, **attrs)
        else:
            groups = ops.reshape(ops.swap_last(x), (scales.spec.size, self._group_size))
            out = primitive(groups, ops.reshape(ops.swap_last(scales), groups.dims[:1]), axis=0, top=self._top, **attrs)
            out = ops.swap_last(ops.reshape(out, x.dims[::-1]))
        return ops.cast(out, input.dtype) if input.dtype.is_float else out


class LinearQuanter(_Linear):
    """Gives each element's level, as a float."""

    def forward(self, input: Tensor) -> Tensor:
        return self._through(quantize_linear, input, ties="even")


class LinearDequanter(_Linear):
    """Gives the number that each level stands for."""

    def forward(self, input: Tensor) -> Tensor:
        return self._through(dequantize_linear, input)


class LinearQuanterDequanter(Layer):
    """One after the other. Either may be None."""

    def __init__(self, quanter: LinearQuanter | None, dequanter: LinearDequanter | None) -> None:
        super().__init__()
        self._quanter, self._dequanter = quanter, dequanter

    @staticmethod
    def from_quanter(quanter: Any) -> LinearQuanterDequanter:
        return LinearQuanterDequanter(LinearQuanter.from_quanter(quanter), LinearDequanter.from_quanter(quanter))

    def forward(self, input: Tensor) -> Tensor:
        for step in (self._quanter, self._dequanter):
            input = input if step is None else step(input)
        return input


class ConvertibleQuantedLayer(Layer, metaclass=abc.ABCMeta):
    """A layer with quanters of its own, which `convert` finds through these two methods."""

    def __init__(self) -> None:
        super().__init__()
        self.converted = False

    @abc.abstractmethod
    def weights_to_quanters(self) -> list[tuple[str, str]]:
        """The attribute of each weight, with that of its quanter."""

    @abc.abstractmethod
    def activation_quanters(self) -> list[str]:
        """The attributes of the other quanters."""

    def _fix_scales(self, remain_weight: bool = False) -> None:
        if self.converted:
            return
        for weight, name in [*self.weights_to_quanters(), *[(None, name) for name in self.activation_quanters()]]:
            if (quanter := getattr(self, name, None)) is None:
                continue
            setattr(self, name, pair := LinearQuanterDequanter.from_quanter(quanter))
            if weight is not None and not remain_weight:
                getattr(self, weight).set_value(pair._quanter(getattr(self, weight)))  # type: ignore[misc]
                pair._quanter = None
        self.converted = True
