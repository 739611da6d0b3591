"""GoogLeNet (Szegedy et al., 2015) and Inception 3 (Szegedy et al., 2016)."""

from __future__ import annotations

from typing import Any

import paddle
from oarlock.core.tensor import Tensor
from paddle import nn
from paddle.nn import functional as F
from paddle.vision.models.parts import Branches, Classifier, builder, chain, conv_norm, linear, scaled_dropout

# The widths of the 1x1 branch, of the 3x3 and the 5x5 one before and after their window, and of the pooled one.
_MODULES = {
    "3a": (64, 96, 128, 16, 32, 32),
    "3b": (128, 128, 192, 32, 96, 64),
    "4a": (192, 96, 208, 16, 48, 64),
    "4b": (160, 112, 224, 24, 64, 64),
    "4c": (128, 128, 256, 24, 64, 64),
    "4d": (112, 144, 288, 32, 64, 64),
    "4e": (256, 160, 320, 32, 128, 128),
    "5a": (256, 160, 320, 32, 128, 128),
    "5b": (384, 192, 384, 48, 128, 128),
}


def _bare(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Layer:
    return chain(_conv=nn.Conv2D(inputs, outputs, size, stride, size // 2, bias_attr=False))


class GoogLeNet(nn.Layer):
    """Gives the outputs of the main head and of the two auxiliary ones."""

    def __init__(self, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__()
        self.num_classes, self.with_pool = num_classes, with_pool
        self._conv, self._pool = _bare(3, 64, 7, 2), nn.MaxPool2D(3, 2)
        self._conv_1, self._conv_2 = _bare(64, 64, 1), _bare(64, 192, 3)
        width = 192
        for name, (one, narrow3, three, narrow5, five, pooled) in _MODULES.items():
            module = Branches(
                {"_conv1": _bare(width, one, 1)},
                {"_conv3r": _bare(width, narrow3, 1), "_conv3": _bare(narrow3, three, 3)},
                {"_conv5r": _bare(width, narrow5, 1), "_conv5": _bare(narrow5, five, 5)},
                {"_pool": nn.MaxPool2D(3, 1, 1), "_convprj": _bare(width, pooled, 1)},
            )
            self.add_sublayer(f"_ince{name}", module)
            width = one + three + five + pooled
        if num_classes > 0:
            self._drop, self._fc_out = scaled_dropout(0.4), linear(1024, num_classes, 341)
            self._conv_o1, self._fc_o1 = _bare(512, 128, 1), linear(1152, 1024, 683)
            self._drop_o1, self._out1 = scaled_dropout(0.7), linear(1024, num_classes, 341)
            self._conv_o2, self._fc_o2 = _bare(528, 128, 1), linear(1152, 1024, 683)
            self._drop_o2, self._out2 = scaled_dropout(0.7), linear(1024, num_classes, 341)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x, after = self._conv_2(self._conv_1(self._pool(self._conv(inputs)))), {}
        for name in _MODULES:
            x = after[name] = F.relu(self._sub_layers[f"_ince{name}"](self._pool(x) if name.endswith("a") else x))
        first, second = after["4a"], after["4d"]
        if self.with_pool:
            x, first, second = F.adaptive_avg_pool2d(x, 1), F.avg_pool2d(first, 5, 3), F.avg_pool2d(second, 5, 3)
        if self.num_classes > 0:
            x = self._fc_out(self._drop(x).flatten(1))
            first = self._out1(self._drop_o1(F.relu(self._fc_o1(self._conv_o1(first).flatten(1)))))
            second = self._out2(self._drop_o2(self._fc_o2(self._conv_o2(second).flatten(1))))
        return x, first, second


_ROW, _COLUMN = (1, 7), (7, 1)


def _path(name: str, width: int, *steps: tuple[int, Any], shrinks: bool = False) -> dict[str, nn.Layer]:
    """Convolutions, each given by its width and window. With `shrinks` the last one halves the image."""
    layers: dict[str, nn.Layer] = {}
    for number, (outputs, size) in enumerate(steps, 1):
        spacing = (2, 0) if shrinks and number == len(steps) else ()
        layers[f"{name}_{number}" if len(steps) > 1 else name] = conv_norm(width, outputs, size, *spacing)
        width = outputs
    return layers


def _pooled(width: int, outputs: int) -> dict[str, nn.Layer]:
    return {"branch_pool": nn.AvgPool2D(3, 1, 1, exclusive=False), "branch_pool_conv": conv_norm(width, outputs)}


def _fine(width: int, pooled: int) -> nn.Layer:
    return Branches(
        _path("branch1x1", width, (64, 1)),
        _path("branch5x5", width, (48, 1), (64, 5)),
        _path("branch3x3dbl", width, (64, 1), (96, 3), (96, 3)),
        _pooled(width, pooled),
    )


def _factored(hidden: int) -> nn.Layer:
    return Branches(
        _path("branch1x1", 768, (192, 1)),
        _path("branch7x7", 768, (hidden, 1), (hidden, _ROW), (192, _COLUMN)),
        _path("branch7x7dbl", 768, (hidden, 1), (hidden, _COLUMN), (hidden, _ROW), (hidden, _COLUMN), (192, _ROW)),
        _pooled(768, 192),
    )


class _Forked(Branches):
    """Two of its branches end in a row and a column window side by side."""

    def __init__(self, width: int) -> None:
        def fork(name: str) -> list[dict[str, nn.Layer]]:
            return [_path(f"{name}a", 384, (384, (1, 3))), _path(f"{name}b", 384, (384, (3, 1)))]

        super().__init__(
            _path("branch1x1", width, (320, 1)),
            _path("branch3x3_1", width, (384, 1)),
            *fork("branch3x3_2"),
            _path("branch3x3dbl", width, (448, 1), (384, 3)),
            *fork("branch3x3dbl_3"),
            _pooled(width, 192),
        )

    def forward(self, x: Tensor) -> Tensor:
        single, short, long, pooled = (self._along(self._paths[number], x) for number in (0, 1, 4, 7))
        forks = [
            self._along(self._paths[number], stem) for number, stem in zip((2, 3, 5, 6), (short, short, long, long))
        ]
        return paddle.concat([single, *forks, pooled], axis=1)


class InceptionV3(Classifier):
    """For images of 299 by 299."""

    def __init__(self, num_classes: int = 1000, with_pool: bool = True) -> None:
        super().__init__(num_classes, with_pool)
        pool = nn.MaxPool2D(3, 2)
        stem = chain(
            conv_1a_3x3=conv_norm(3, 32, 3, 2, 0),
            conv_2a_3x3=conv_norm(32, 32, 3, 1, 0),
            conv_2b_3x3=conv_norm(32, 64, 3),
            max_pool=pool,
            conv_3b_1x1=conv_norm(64, 80),
            conv_4a_3x3=conv_norm(80, 192, 3, 1, 0),
            second_pool=pool,
        )
        blocks = nn.Sequential(
            _fine(192, 32),
            _fine(256, 64),
            _fine(288, 64),
            Branches(
                _path("branch3x3", 288, (384, 3), shrinks=True),
                _path("branch3x3dbl", 288, (64, 1), (96, 3), (96, 3), shrinks=True),
                {"branch_pool": pool},
            ),
            *[_factored(hidden) for hidden in (128, 160, 160, 192)],
            Branches(
                _path("branch3x3", 768, (192, 1), (320, 3), shrinks=True),
                _path("branch7x7x3", 768, (192, 1), (192, _ROW), (192, _COLUMN), (192, 3), shrinks=True),
                {"branch_pool": pool},
            ),
            _Forked(1280),
            _Forked(2048),
        )
        self._extend(inception_stem=stem, inception_block_list=blocks)
        self._finish("avg_pool", 1, lambda: {"dropout": scaled_dropout(0.2), "fc": linear(2048, num_classes)})


googlenet = builder("googlenet", GoogLeNet)
inception_v3 = builder("inception_v3", InceptionV3)
