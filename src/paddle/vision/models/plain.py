"""LeNet, AlexNet, VGG, SqueezeNet and DenseNet."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import paddle
from oarlock.core.tensor import Tensor
from paddle import nn
from paddle.vision.models.parts import Branches, Classifier, builder, chain, linear, scaled_dropout
from paddle.vision.models.weights import with_weights


class LeNet(Classifier):
    """For grey images of 28 by 28 (LeCun et al., 1998)."""

    def __init__(self, num_classes: int = 10) -> None:
        super().__init__(num_classes, False)
        first = nn.Conv2D(1, 6, 3, padding=1), nn.ReLU(), nn.MaxPool2D(2, 2)
        self._extend(features=nn.Sequential(*first, nn.Conv2D(6, 16, 5), nn.ReLU(), nn.MaxPool2D(2, 2)))
        self._finish(
            "", 0, lambda: {"fc": nn.Sequential(nn.Linear(400, 120), nn.Linear(120, 84), nn.Linear(84, num_classes))}
        )


class AlexNet(Classifier):
    """For images of 224 by 224 (Krizhevsky et al., 2012)."""

    def __init__(self, num_classes: int = 1000) -> None:
        super().__init__(num_classes, False)

        def within(fan: int) -> dict[str, Any]:
            return dict.fromkeys(("weight_attr", "bias_attr"), nn.initializer.Uniform(-(fan**-0.5), fan**-0.5))

        def conv(inputs: int, outputs: int, size: int, stride: int, padding: int) -> nn.Conv2D:
            return nn.Conv2D(inputs, outputs, size, stride, padding, **within(inputs * size * size))

        def pooled(*shape: int) -> nn.Layer:
            return chain(_conv=conv(*shape), relu=nn.ReLU(), _pool=nn.MaxPool2D(3, 2))

        def head() -> dict[str, nn.Layer]:
            return {
                "_drop1": scaled_dropout(0.5),
                "_fc6": nn.Linear(9216, 4096, **within(9216)),
                "_relu6": nn.ReLU(),
                "_drop2": scaled_dropout(0.5),
                "_fc7": nn.Linear(4096, 4096, **within(9216)),
                "_relu7": nn.ReLU(),
                "_fc8": nn.Linear(4096, num_classes, **within(9216)),
            }

        self._extend(_conv1=pooled(3, 64, 11, 4, 2), _conv2=pooled(64, 192, 5, 1, 2))
        self._extend(_conv3=conv(192, 384, 3, 1, 1), _relu3=nn.ReLU(), _conv4=conv(384, 256, 3, 1, 1), _relu4=nn.ReLU())
        self._extend(_conv5=pooled(256, 256, 3, 1, 1))
        self._finish("", 0, head)


class VGG(Classifier):
    """A stack of convolutions, `features`, and three linear layers (Simonyan and Zisserman, 2015)."""

    def __init__(self, features: nn.Layer, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__(num_classes, with_pool)
        self._extend(features=features)

        def head() -> dict[str, nn.Layer]:
            hidden = [
                layer for inputs in (512 * 49, 4096) for layer in (nn.Linear(inputs, 4096), nn.ReLU(), nn.Dropout())
            ]
            return {"classifier": nn.Sequential(*hidden, nn.Linear(4096, num_classes))}

        self._finish("avgpool", 7, head)


def _vgg(name: str, *counts: int) -> Callable[..., VGG]:
    def build(pretrained: bool = False, batch_norm: bool = False, **kwargs: Any) -> VGG:
        """Builds a VGG network, with its published ImageNet weights if `pretrained`."""
        layers, inputs = [], 3
        for count, width in zip(counts, (64, 128, 256, 512, 512)):
            for _ in range(count):
                layers += [nn.Conv2D(inputs, width, 3, padding=1), *([nn.BatchNorm2D(width)] if batch_norm else [])]
                layers.append(nn.ReLU())
                inputs = width
            layers.append(nn.MaxPool2D(2, 2))
        return with_weights(VGG(nn.Sequential(*layers), **kwargs), name + " with batch_norm" * batch_norm, pretrained)

    build.__name__ = build.__qualname__ = name
    return build


def _fire(inputs: int, narrow: int) -> nn.Layer:
    def conv(inputs: int, outputs: int, size: int) -> nn.Layer:
        return chain(_conv=nn.Conv2D(inputs, outputs, size, padding=size // 2), relu=nn.ReLU())

    squeeze = conv(inputs, narrow, 1)
    return _Fire(squeeze, {"_conv_path1": conv(narrow, 4 * narrow, 1)}, {"_conv_path2": conv(narrow, 4 * narrow, 3)})


class _Fire(Branches):
    def __init__(self, squeeze: nn.Layer, *paths: dict[str, nn.Layer]) -> None:
        super().__init__(*paths)
        self._conv = squeeze
        self._sub_layers.move_to_end("_conv", last=False)

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(self._conv(x))


class SqueezeNet(Classifier):
    """Fire modules, in version "1.0" or "1.1" (Iandola et al., 2016)."""

    def __init__(self, version: str, num_classes: int = 1000, with_pool: bool = True) -> None:
        if version not in ("1.0", "1.1"):
            raise AssertionError(f"the version is '1.0' or '1.1', not {version!r}")
        super().__init__(num_classes, with_pool)
        inputs, size, padding, pooled = (96, 7, 0, (3, 7)) if version == "1.0" else (64, 3, 1, (2, 4))
        self._extend(_conv=nn.Conv2D(3, inputs, size, 2, padding), _relu=nn.ReLU(), _pool=nn.MaxPool2D(3, 2))
        for number, narrow in enumerate((16, 16, 32, 32, 48, 48, 64, 64), 1):
            self._extend(**{f"_conv{number}": _fire(inputs, narrow)})
            self._body += ["_pool"] * (number in pooled)
            inputs = 8 * narrow
        if num_classes > 0:
            self._extend(_drop=scaled_dropout(0.5), _conv9=nn.Conv2D(inputs, num_classes, 1))
        if with_pool:
            self._body.append("_relu")
            self._extend(_avg_pool=nn.AdaptiveAvgPool2D(1), _flatten=nn.Flatten())


def _norm_conv(inputs: int, outputs: int, size: int) -> nn.Layer:
    norm = nn.BatchNorm(inputs, act="relu")
    return chain(_batch_norm=norm, _conv=nn.Conv2D(inputs, outputs, size, padding=size // 2, bias_attr=False))


class _DenseLayer(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        return paddle.concat([input, super().forward(input)], axis=1)


class DenseNet(Classifier):
    """Blocks in which each layer sees the outputs of all before it (Huang et al., 2017)."""

    _BLOCKS = {121: (24, 16), 161: (36, 24), 169: (32, 32), 201: (48, 32), 264: (64, 48)}

    def __init__(
        self, layers: int = 121, bn_size: int = 4, dropout: float = 0.0, num_classes: int = 1000, with_pool: bool = True
    ) -> None:
        if layers not in self._BLOCKS:
            raise AssertionError(f"layers must be one of {list(self._BLOCKS)}, not {layers}")
        super().__init__(num_classes, with_pool)
        width, growth = (96, 48) if layers == 161 else (64, 32)
        stem = chain(_conv=nn.Conv2D(3, width, 7, 2, 3, bias_attr=False), _batch_norm=nn.BatchNorm(width, act="relu"))
        self._extend(conv1_func=stem, pool2d_max=nn.MaxPool2D(3, 2, 1))
        for stage, count in enumerate((6, 12, *self._BLOCKS[layers]), 2):
            block = nn.Sequential()
            for number in range(1, count + 1):
                parts = {"bn_ac_func1": _norm_conv(width, bn_size * growth, 1)}
                parts["bn_ac_func2"] = _norm_conv(bn_size * growth, growth, 3)
                parts |= {"dropout_func": scaled_dropout(dropout)} if dropout else {}
                block.add_sublayer(f"conv{stage}_{number}", _DenseLayer(parts))
                width += growth
            self._extend(**{f"db_conv_{stage}": block})
            if stage < 5:
                transition = chain(conv_ac_func=_norm_conv(width, width // 2, 1), pool2d_avg=nn.AvgPool2D(2, 2))
                self._extend(**{f"tr_conv{stage}_blk": transition})
                width //= 2
        self._extend(batch_norm=nn.BatchNorm(width, act="relu"))
        self._finish("pool2d_avg", 1, lambda: {"out": linear(width, num_classes)})


alexnet = builder("alexnet", AlexNet)
vgg11 = _vgg("vgg11", 1, 1, 2, 2, 2)
vgg13 = _vgg("vgg13", 2, 2, 2, 2, 2)
vgg16 = _vgg("vgg16", 2, 2, 3, 3, 3)
vgg19 = _vgg("vgg19", 2, 2, 4, 4, 4)
squeezenet1_0 = builder("squeezenet1_0", SqueezeNet, "1.0")
squeezenet1_1 = builder("squeezenet1_1", SqueezeNet, "1.1")
densenet121 = builder("densenet121", DenseNet, 121)
densenet161 = builder("densenet161", DenseNet, 161)
densenet169 = builder("densenet169", DenseNet, 169)
densenet201 = builder("densenet201", DenseNet, 201)
densenet264 = builder("densenet264", DenseNet, 264)
