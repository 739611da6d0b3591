"""MobileNet 1 to 3 and ShuffleNet 2, which are built on depthwise convolutions."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import paddle
from oarlock.core.tensor import Tensor
from paddle import nn
from paddle.nn import functional as F
from paddle.vision.models.parts import Branches, Classifier, builder, chain, conv_norm
from paddle.vision.models.weights import with_weights


def _rounded(width: float) -> int:
    """The nearest multiple of 8 that is not a tenth too small."""
    nearest = max(8, int(width + 4) // 8 * 8)
    return nearest + 8 * (nearest < 0.9 * width)


class _Residual(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


def _block(layers: dict[str, nn.Layer], keeps_shape: bool) -> nn.Layer:
    return (_Residual if keeps_shape else nn.Sequential)(layers)


class MobileNetV1(Classifier):
    """Depthwise and pointwise convolutions in turn (Howard et al., 2017)."""

    _STAGES = (("2_1", 64, 1), ("2_2", 128, 2), ("3_1", 128, 1), ("3_2", 256, 2), ("4_1", 256, 1), ("4_2", 512, 2))
    _LATER = (*[(f"5_{number}", 512, 1) for number in range(1, 6)], ("5_6", 1024, 2), ("6", 1024, 1))

    def __init__(self, scale: float = 1.0, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__(num_classes, with_pool)
        self.scale, width = scale, int(32 * scale)
        self._extend(conv1=conv_norm(3, width, 3, 2))
        for name, outputs, stride in self._STAGES + self._LATER:
            depthwise = conv_norm(width, width, 3, stride, groups=width)
            pointwise = conv_norm(width, width := int(outputs * scale))
            self._extend(**{f"conv{name}": chain(_depthwise_conv=depthwise, _pointwise_conv=pointwise)})
        self._finish("pool2d_avg", 1, lambda: {"fc": nn.Linear(width, num_classes)})


class MobileNetV2(Classifier):
    """Inverted residuals with linear bottlenecks (Sandler et al., 2018)."""

    # The expansion, the width, the number of blocks and the first one's stride.
    _STAGES = (
        (1, 16, 1, 1),
        (6, 24, 2, 2),
        (6, 32, 3, 2),
        (6, 64, 4, 2),
        (6, 96, 3, 1),
        (6, 160, 3, 2),
        (6, 320, 1, 1),
    )

    def __init__(self, scale: float = 1.0, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__(num_classes, with_pool)
        unit = functools.partial(conv_norm, activation=nn.ReLU6)
        width, self.last_channel = _rounded(32 * scale), _rounded(1280 * max(1.0, scale))
        blocks: list[nn.Layer] = [unit(3, width, 3, 2)]
        for expansion, size, count, first_stride in self._STAGES:
            for stride in (first_stride, *[1] * (count - 1)):
                hidden, outputs = width * expansion, _rounded(size * scale)
                layers = [unit(width, hidden)] if expansion > 1 else []
                layers += [unit(hidden, hidden, 3, stride, groups=hidden), *conv_norm(hidden, outputs, activation=None)]
                blocks.append(_block({"conv": nn.Sequential(*layers)}, stride == 1 and width == outputs))
                width = outputs
        self._extend(features=nn.Sequential(*blocks, unit(width, self.last_channel)))
        self._finish(
            "pool2d_avg",
            1,
            lambda: {"classifier": nn.Sequential(nn.Dropout(0.2), nn.Linear(self.last_channel, num_classes))},
        )


class _SqueezeExcitation(nn.Layer):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.fc1, self.fc2 = nn.Conv2D(width, _rounded(width // 4), 1), nn.Conv2D(_rounded(width // 4), width, 1)

    def forward(self, x: Tensor) -> Tensor:
        return x * F.hardsigmoid(self.fc2(F.relu(self.fc1(F.adaptive_avg_pool2d(x, 1)))))


class _MobileNetV3(Classifier):
    # Each block's window, hidden width, width, stride and squeeze-and-excitation.
    _BLOCKS: tuple[tuple[int, int, int, int, bool], ...]
    _RELU_BLOCKS: int
    _HIDDEN: int

    def __init__(self, scale: float = 1.0, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__(num_classes, with_pool)
        unit = functools.partial(conv_norm, norm=functools.partial(nn.BatchNorm2D, epsilon=0.001, momentum=0.99))
        self.scale, width, blocks = scale, _rounded(16 * scale), []
        self._extend(conv=unit(3, width, 3, 2, activation=nn.Hardswish))
        for number, (size, hidden, outputs, stride, excited) in enumerate(self._BLOCKS):
            hidden, outputs = _rounded(hidden * scale), _rounded(outputs * scale)
            activation = nn.ReLU if number < self._RELU_BLOCKS else nn.Hardswish
            layers: dict[str, nn.Layer] = {}
            if hidden != width:
                layers["expand_conv"] = unit(width, hidden, activation=activation)
            layers["bottleneck_conv"] = unit(hidden, hidden, size, stride, groups=hidden, activation=activation)
            layers |= {"mid_se": _SqueezeExcitation(hidden)} if excited else {}
            layers["linear_conv"] = unit(hidden, outputs, activation=None)
            blocks.append(_block(layers, stride == 1 and width == outputs))
            width = outputs
        self._extend(blocks=nn.Sequential(*blocks), lastconv=unit(width, 6 * width, activation=nn.Hardswish))

        def head() -> dict[str, nn.Layer]:
            hidden = _rounded(self._HIDDEN * scale)
            layers = nn.Linear(6 * width, hidden), nn.Hardswish(), nn.Dropout(0.2), nn.Linear(hidden, num_classes)
            return {"classifier": nn.Sequential(*layers)}

        self._finish("avgpool", 1, head)


class MobileNetV3Small(_MobileNetV3):
    """The small network of Howard et al., 2019."""

    _RELU_BLOCKS, _HIDDEN = 3, 1024
    _BLOCKS = (
        (3, 16, 16, 2, True),
        (3, 72, 24, 2, False),
        (3, 88, 24, 1, False),
        (5, 96, 40, 2, True),
        *[(5, 240, 40, 1, True)] * 2,
        (5, 120, 48, 1, True),
        (5, 144, 48, 1, True),
        (5, 288, 96, 2, True),
        *[(5, 576, 96, 1, True)] * 2,
    )


class MobileNetV3Large(_MobileNetV3):
    """The large network of Howard et al., 2019."""

    _RELU_BLOCKS, _HIDDEN = 6, 1280
    _BLOCKS = (
        (3, 16, 16, 1, False),
        (3, 64, 24, 2, False),
        (3, 72, 24, 1, False),
        (5, 72, 40, 2, True),
        *[(5, 120, 40, 1, True)] * 2,
        (3, 240, 80, 2, False),
        (3, 200, 80, 1, False),
        *[(3, 184, 80, 1, False)] * 2,
        (3, 480, 112, 1, True),
        (3, 672, 112, 1, True),
        (5, 672, 160, 2, True),
        *[(5, 960, 160, 1, True)] * 2,
    )


class _ShuffleUnit(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        kept, changed = paddle.chunk(input, 2, axis=1)
        return F.channel_shuffle(paddle.concat([kept, super().forward(changed)], axis=1), 2)


class _ShrinkingShuffleUnit(Branches):
    def forward(self, x: Tensor) -> Tensor:
        return F.channel_shuffle(super().forward(x), 2)


class ShuffleNetV2(Classifier):
    """Units that work on half of the channels and then interleave the halves (Ma et al., 2018)."""

    # The first stage's width, which each later one doubles, and that of the last convolution.
    _WIDTHS = {0.25: (24, 512), 0.33: (32, 512), 0.5: (48, 1024), 1.0: (116, 1024), 1.5: (176, 1024), 2.0: (244, 2048)}

    def __init__(
        self, scale: float = 1.0, act: str | None = "relu", num_classes: int = 1000, with_pool: bool = True
    ) -> None:
        if scale not in self._WIDTHS:
            raise NotImplementedError(f"scale must be one of {list(self._WIDTHS)}, not {scale}")
        if act not in ("relu", "swish", None):
            raise RuntimeError(f"act is 'relu', 'swish' or None, not {act!r}")
        super().__init__(num_classes, with_pool)
        unit = functools.partial(conv_norm, activation={"relu": nn.ReLU, "swish": nn.Swish, None: None}[act])

        def depthwise(width: int, stride: int) -> nn.Layer:
            return conv_norm(width, width, 3, stride, groups=width, activation=None)

        self.scale, width, (first, last) = scale, 24, self._WIDTHS[scale]
        self._extend(_conv1=unit(3, width, 3, 2), _max_pool=nn.MaxPool2D(3, 2, 1))
        for stage, count in enumerate((4, 8, 4)):
            half = 112 if (scale, stage) == (2.0, 0) else (first << stage) // 2  # as the published weights have it
            left = {"_conv_dw_1": depthwise(width, 2), "_conv_linear_1": unit(width, half)}
            right = {
                "_conv_pw_2": unit(width, half),
                "_conv_dw_2": depthwise(half, 2),
                "_conv_linear_2": unit(half, half),
            }
            self._extend(**{f"{stage + 2}_1": _ShrinkingShuffleUnit(left, right)})
            for number in range(2, count + 1):
                layers = {
                    "_conv_pw": unit(half, half),
                    "_conv_dw": depthwise(half, 1),
                    "_conv_linear": unit(half, half),
                }
                self._extend(**{f"{stage + 2}_{number}": _ShuffleUnit(layers)})
            width = 2 * half
        self._extend(_last_conv=unit(width, last))
        self._finish("_pool2d_avg", 1, lambda: {"_fc": nn.Linear(last, num_classes)})


def _scalable(name: str, network: Callable[..., Any]) -> Callable[..., Any]:
    def build(pretrained: bool = False, scale: float = 1.0, **kwargs: Any) -> Any:
        """Builds a MobileNet, `scale` times as wide, with its published ImageNet weights if `pretrained`."""
        return with_weights(network(scale, **kwargs), name if scale == 1 else f"{name} at scale {scale}", pretrained)

    build.__name__ = build.__qualname__ = name
    return build


mobilenet_v1 = _scalable("mobilenet_v1", MobileNetV1)
mobilenet_v2 = _scalable("mobilenet_v2", MobileNetV2)
mobilenet_v3_small = _scalable("mobilenet_v3_small", MobileNetV3Small)
mobilenet_v3_large = _scalable("mobilenet_v3_large", MobileNetV3Large)
shufflenet_v2_x0_25 = builder("shufflenet_v2_x0_25", ShuffleNetV2, 0.25)
shufflenet_v2_x0_33 = builder("shufflenet_v2_x0_33", ShuffleNetV2, 0.33)
shufflenet_v2_x0_5 = builder("shufflenet_v2_x0_5", ShuffleNetV2, 0.5)
shufflenet_v2_x1_0 = builder("shufflenet_v2_x1_0", ShuffleNetV2, 1.0)
shufflenet_v2_x1_5 = builder("shufflenet_v2_x1_5", ShuffleNetV2, 1.5)
shufflenet_v2_x2_0 = builder("shufflenet_v2_x2_0", ShuffleNetV2, 2.0)
shufflenet_v2_swish = builder("shufflenet_v2_swish", ShuffleNetV2, 1.0, "swish")
