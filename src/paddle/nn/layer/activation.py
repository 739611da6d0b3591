"""Activations as layers."""

from __future__ import annotations

from typing import Any

from oarlock.core.tensor import Tensor
from paddle._arguments import aliases
from paddle.nn import functional as F
from paddle.nn.initializer import Constant
from paddle.nn.layer._function_layer import FunctionLayer, TakesInput, settings
from paddle.nn.layer.layers import Layer


class CELU(FunctionLayer):
    """Applies `functional.celu`."""

    def __init__(self, alpha: float = 1.0, name: str | None = None) -> None:
        super().__init__(F.celu, _alpha=alpha, _name=name)


class ELU(FunctionLayer):
    """Applies `functional.elu`."""

    def __init__(self, alpha: float = 1.0, name: str | None = None) -> None:
        super().__init__(F.elu, _alpha=alpha, _name=name)


class GELU(FunctionLayer):
    """Applies `functional.gelu`.

    Args:
        approximate: Whether to use the form with tanh.

    >>> paddle.nn.GELU()(paddle.to_tensor([0.0, 10.0])).tolist()
    [0.0, 10.0]
    """

    def __init__(self, approximate: bool | str = False, name: str | None = None) -> None:
        super().__init__(F.gelu, _approximate=approximate, _name=name)


class GLU(TakesInput):
    """Applies `functional.glu`."""

    @aliases(dim="axis")
    def __init__(self, axis: int = -1, name: str | None = None) -> None:
        super().__init__(F.glu, _axis=axis, _name=name)


class Hardshrink(TakesInput):
    """Applies `functional.hardshrink`."""

    @aliases(lambd="threshold")
    def __init__(self, threshold: float = 0.5, name: str | None = None) -> None:
        super().__init__(F.hardshrink, _threshold=threshold, _name=name)


class Hardsigmoid(FunctionLayer):
    """Applies `functional.hardsigmoid`."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(F.hardsigmoid, _name=name)


class Hardswish(FunctionLayer):
    """Applies `functional.hardswish`."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(F.hardswish, _name=name)


class Hardtanh(FunctionLayer):
    """Applies `functional.hardtanh`."""

    def __init__(self, min: float = -1.0, max: float = 1.0, name: str | None = None) -> None:
        super().__init__(F.hardtanh, _min=min, _max=max, _name=name)


class LeakyReLU(FunctionLayer):
    """Applies `functional.leaky_relu`."""

    def __init__(self, negative_slope: float = 0.01, name: str | None = None) -> None:
        super().__init__(F.leaky_relu, _negative_slope=negative_slope, _name=name)


class LogSigmoid(FunctionLayer):
    """Applies `functional.log_sigmoid`."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(F.log_sigmoid, _name=name)


class LogSoftmax(FunctionLayer):
    """Applies `functional.log_softmax`."""

    def __init__(self, axis: int = -1, name: str | None = None) -> None:
        super().__init__(F.log_softmax, _axis=axis, _name=name)


class Maxout(FunctionLayer):
    """Applies `functional.maxout`."""

    def __init__(self, groups: int, axis: int = 1, name: str | None = None) -> None:
        super().__init__(F.maxout, _groups=groups, _axis=axis, _name=name)


class Mish(FunctionLayer):
    """Applies `functional.mish`."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(F.mish, _name=name)


class ReLU(FunctionLayer):
    """Applies `functional.relu`.

    >>> paddle.nn.ReLU()(paddle.to_tensor([-1.0, 2.0])).tolist()
    [0.0, 2.0]
    """

    def __init__(self, name: str | None = None) -> None:
        super().__init__(F.relu, _name=name)


class ReLU6(FunctionLayer):
    """Applies `functional.relu6`."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(F.relu6, _name=name)


class SELU(FunctionLayer):
    """Applies `functional.selu`."""

    def __init__(
        self, scale: float = 1.0507009873554805, alpha: float = 1.6732632423543772, name: str | None = None
    ) -> None:
        super().__init__(F.selu, _scale=scale, _alpha=alpha, _name=name)

    def extra_repr(self) -> str:
        return settings(scale=f"{self._scale:.16f}", alpha=f"{self._alpha:.16f}", name=self._name)


class Sigmoid(FunctionLayer):
    """Applies `functional.sigmoid`."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(F.sigmoid, _name=name)


class Silu(FunctionLayer):
    """Applies `functional.silu`."""

    def __init__(self, inplace: bool = False, name: str | None = None) -> None:
        super().__init__(F.silu, _inplace=inplace, _name=name)


class Softmax(FunctionLayer):
    """Applies `functional.softmax`.

    Args:
        axis: The axis that holds the classes.

    >>> paddle.nn.Softmax()(paddle.zeros([2])).tolist()
    [0.5, 0.5]
    """

    def __init__(self, axis: int = -1, name: str | None = None) -> None:
        super().__init__(F.softmax, _axis=axis, _name=name)


class Softplus(FunctionLayer):
    """Applies `functional.softplus`."""

    def __init__(self, beta: float = 1, threshold: float = 20, name: str | None = None) -> None:
        super().__init__(F.softplus, _beta=beta, _threshold=threshold, _name=name)


class Softshrink(TakesInput):
    """Applies `functional.softshrink`."""

    @aliases(lambd="threshold")
    def __init__(self, threshold: float = 0.5, name: str | None = None) -> None:
        super().__init__(F.softshrink, _threshold=threshold, _name=name)


class Softsign(FunctionLayer):
    """Applies `functional.softsign`."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(F.softsign, _name=name)


class Swish(FunctionLayer):
    """Applies `functional.swish`."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(F.swish, _name=name)


class Tanh(FunctionLayer):
    """Applies `functional.tanh`."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(F.tanh, _name=name)


class Tanhshrink(FunctionLayer):
    """Applies `functional.tanhshrink`."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(F.tanhshrink, _name=name)


class ThresholdedReLU(FunctionLayer):
    """Applies `functional.thresholded_relu`."""

    def __init__(self, threshold: float = 1.0, value: float = 0.0, name: str | None = None) -> None:
        super().__init__(F.thresholded_relu, _threshold=threshold, _value=value, _name=name)


class RReLU(FunctionLayer):
    """Applies `functional.rrelu`, at random in training."""

    def __init__(self, lower: float = 1 / 8, upper: float = 1 / 3, name: str | None = None) -> None:
        super().__init__(F.rrelu, _lower=lower, _upper=upper, _name=name)

    def _options(self) -> dict[str, Any]:
        return {**super()._options(), "training": self.training}

    def extra_repr(self) -> str:
        return settings(**self._options(), dtype=self._dtype, name=self._name)


class Softmax2D(FunctionLayer):
    """Probabilities over the channels of an image, or of a batch of them."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(F.softmax, _name=name)

    def forward(self, x: Tensor) -> Tensor:
        if x.ndim not in (3, 4):
            raise AssertionError(f"Softmax2D: the input needs three or four axes, but is {x.spec}")
        return F.softmax(x, -3)


class PReLU(Layer):
    """A leaky ReLU that learns its slope: one in all, or one for each channel."""

    def __init__(
        self,
        num_parameters: int = 1,
        init: float = 0.25,
        weight_attr: Any = None,
        data_format: str = "NCHW",
        name: str | None = None,
    ) -> None:
        super().__init__()
        self._num_parameters, self._init, self._weight_attr = num_parameters, init, weight_attr
        self._data_format, self._name = data_format, name
        self._weight = self.create_parameter([num_parameters], weight_attr, default_initializer=Constant(init))

    def forward(self, x: Tensor) -> Tensor:
        return F.prelu(x, self._weight, self._data_format)

    def extra_repr(self) -> str:
        shown = {"num_parameters": self._num_parameters, "data_format": self._data_format, "init": self._init}
        return settings(**shown, dtype=self._dtype, name=self._name)
