"""What the networks are made of. Their layers have the names and the order that Paddle's weight files have."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle
from oarlock.core.tensor import Tensor
from paddle import nn
from paddle.vision.models.weights import with_weights


def chain(**layers: nn.Layer) -> nn.Sequential:
    return nn.Sequential(*layers.items())


def conv_norm(
    inputs: int,
    outputs: int,
    size: Any = 1,
    stride: int = 1,
    padding: Any = None,
    groups: int = 1,
    activation: Any = nn.ReLU,
    norm: Any = nn.BatchNorm2D,
) -> nn.Sequential:
    """A convolution, a batch norm and an activation. Unless `padding` is given, a stride of 1 keeps the size."""
    if padding is None:
        padding = size // 2 if isinstance(size, int) else [each // 2 for each in size]
    convolution = nn.Conv2D(inputs, outputs, size, stride, padding, groups=groups, bias_attr=False)
    return nn.Sequential(convolution, norm(outputs), *([] if activation is None else [activation()]))


def linear(inputs: int, outputs: int, fan: int | None = None) -> nn.Linear:
    """A layer whose weights start within one over the root of `fan`, by default its inputs."""
    bound = (fan or inputs) ** -0.5
    return nn.Linear(inputs, outputs, weight_attr=nn.initializer.Uniform(-bound, bound))


def scaled_dropout(rate: float) -> nn.Dropout:
    return nn.Dropout(rate, mode="downscale_in_infer")


class Branches(nn.Layer):
    """Joins, along the channels, what several chains of layers make of one input."""

    def __init__(self, *paths: dict[str, nn.Layer]) -> None:
        super().__init__()
        self._paths = [list(path) for path in paths]
        for path in paths:
            for name, layer in path.items():
                self.add_sublayer(name, layer)

    def _along(self, path: list[str], x: Tensor) -> Tensor:
        for name in path:
            x = self._sub_layers[name](x)
        return x

    def forward(self, x: Tensor) -> Tensor:
        return paddle.concat([self._along(path, x) for path in self._paths], axis=1)


class Classifier(nn.Layer):
    """Runs the layers that `_body` names, pools if `with_pool`, and runs the head if there are classes."""

    def __init__(self, num_classes: int, with_pool: bool) -> None:
        super().__init__()
        self.num_classes, self.with_pool = num_classes, with_pool
        self._body: list[str] = []
        self._head: list[str] = []

    def _extend(self, **layers: nn.Layer) -> None:
        self._body += [name for name, layer in layers.items() if self.add_sublayer(name, layer) is not None]

    def _finish(self, pool: str, size: int, head: Callable[[], dict[str, nn.Layer]]) -> None:
        if self.with_pool:
            self._extend(**{pool: nn.AdaptiveAvgPool2D(size)})
        if self.num_classes > 0:
            self._head = [name for name, layer in head().items() if self.add_sublayer(name, layer) is not None]

    def forward(self, x: Tensor) -> Tensor:
        for name in self._body:
            x = self._sub_layers[name](x)
        if self._head:
            x = paddle.flatten(x, 1)
        for name in self._head:
            x = self._sub_layers[name](x)
        return x


def builder(name: str, make: Callable[..., Any], *args: Any, **settings: Any) -> Callable[..., Any]:
    """The function that builds one network of a family."""

    def build(pretrained: bool = False, **kwargs: Any) -> Any:
        return with_weights(make(*args, **settings | kwargs), name, pretrained)

    build.__name__ = build.__qualname__ = name
    build.__doc__ = f"Builds {name}, with its published ImageNet weights if `pretrained`."
    return build
