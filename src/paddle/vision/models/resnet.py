"""Residual networks (He et al., 2016), with ResNeXt's groups and Wide ResNet's widths."""

from __future__ import annotations

from typing import Any

from oarlock.core.tensor import Tensor
from paddle import nn
from paddle._arguments import refuse_given
from paddle.vision.models.parts import Classifier, builder

_BLOCKS = {18: (2, 2, 2, 2), 34: (3, 4, 6, 3), 50: (3, 4, 6, 3), 101: (3, 4, 23, 3), 152: (3, 8, 36, 3)}


class BasicBlock(nn.Layer):
    """Two 3x3 convolutions beside a shortcut."""

    expansion = 1

    def __init__(
        self,
        inplanes: int,
        planes: int,
        stride: int = 1,
        downsample: Any = None,
        groups: int = 1,
        base_width: int = 64,
        dilation: int = 1,
        norm_layer: Any = None,
    ) -> None:
        refuse_given("BasicBlock", groups=groups != 1, base_width=base_width != 64, dilation=dilation > 1)
        super().__init__()
        norm = norm_layer or nn.BatchNorm2D
        self.conv1, self.bn1 = nn.Conv2D(inplanes, planes, 3, stride, 1, bias_attr=False), norm(planes)
        self.relu = nn.ReLU()
        self.conv2, self.bn2 = nn.Conv2D(planes, planes, 3, 1, 1, bias_attr=False), norm(planes)
        self.downsample, self.stride = downsample, stride

    def forward(self, x: Tensor) -> Tensor:
        out = self.bn2(self.conv2(self.relu(self.bn1(self.conv1(x)))))
        return self.relu(out + (x if self.downsample is None else self.downsample(x)))


class BottleneckBlock(nn.Layer):
    """A 3x3 convolution between two 1x1 ones that narrow and widen, beside a shortcut."""

    expansion = 4

    def __init__(
        self,
        inplanes: int,
        planes: int,
        stride: int = 1,
        downsample: Any = None,
        groups: int = 1,
        base_width: int = 64,
        dilation: int = 1,
        norm_layer: Any = None,
    ) -> None:
        super().__init__()
        norm, width, outputs = norm_layer or nn.BatchNorm2D, planes * base_width // 64 * groups, planes * self.expansion
        self.conv1, self.bn1 = nn.Conv2D(inplanes, width, 1, bias_attr=False), norm(width)
        self.conv2 = nn.Conv2D(width, width, 3, stride, dilation, dilation, groups, bias_attr=False)
        self.bn2 = norm(width)
        self.conv3, self.bn3 = nn.Conv2D(width, outputs, 1, bias_attr=False), norm(outputs)
        self.relu, self.downsample, self.stride = nn.ReLU(), downsample, stride

    def forward(self, x: Tensor) -> Tensor:
        out = self.relu(self.bn2(self.conv2(self.relu(self.bn1(self.conv1(x))))))
        return self.relu(self.bn3(self.conv3(out)) + (x if self.downsample is None else self.downsample(x)))


class ResNet(Classifier):
    """Four stages of `block`. `width` and `groups` shape the 3x3 convolutions of bottlenecks."""

    def __init__(
        self,
        block: Any,
        depth: int = 50,
        width: int = 64,
        num_classes: int = 1000,
        with_pool: bool = True,
        groups: int = 1,
    ) -> None:
        super().__init__(num_classes, with_pool)
        self.groups, self.base_width, self.inplanes, self.dilation = groups, width, 64, 1
        self._norm_layer = nn.BatchNorm2D
        self._extend(conv1=nn.Conv2D(3, 64, 7, 2, 3, bias_attr=False), bn1=nn.BatchNorm2D(64), relu=nn.ReLU())
        self._extend(maxpool=nn.MaxPool2D(3, 2, 1))
        for stage, count in enumerate(_BLOCKS[depth]):
            self._extend(**{f"layer{stage + 1}": self._make_layer(block, 64 << stage, count, 2 if stage else 1)})
        self._finish("avgpool", 1, lambda: {"fc": nn.Linear(self.inplanes, num_classes)})

    def _make_layer(self, block: Any, planes: int, blocks: int, stride: int = 1) -> nn.Sequential:
        inputs, outputs, norm, shortcut = self.inplanes, planes * block.expansion, self._norm_layer, None
        if stride != 1 or inputs != outputs:
            shortcut = nn.Sequential(nn.Conv2D(inputs, outputs, 1, stride, bias_attr=False), norm(outputs))
        self.inplanes, shape = outputs, (self.groups, self.base_width, 1, norm)
        first = block(inputs, planes, stride, shortcut, *shape)
        return nn.Sequential(first, *[block(outputs, planes, 1, None, *shape) for _ in range(blocks - 1)])


resnet18 = builder("resnet18", ResNet, BasicBlock, 18)
resnet34 = builder("resnet34", ResNet, BasicBlock, 34)
resnet50 = builder("resnet50", ResNet, BottleneckBlock, 50)
resnet101 = builder("resnet101", ResNet, BottleneckBlock, 101)
resnet152 = builder("resnet152", ResNet, BottleneckBlock, 152)
resnext50_32x4d = builder("resnext50_32x4d", ResNet, BottleneckBlock, 50, width=4, groups=32)
resnext50_64x4d = builder("resnext50_64x4d", ResNet, BottleneckBlock, 50, width=4, groups=64)
resnext101_32x4d = builder("resnext101_32x4d", ResNet, BottleneckBlock, 101, width=4, groups=32)
resnext101_64x4d = builder("resnext101_64x4d", ResNet, BottleneckBlock, 101, width=4, groups=64)
resnext152_32x4d = builder("resnext152_32x4d", ResNet, BottleneckBlock, 152, width=4, groups=32)
resnext152_64x4d = builder("resnext152_64x4d", ResNet, BottleneckBlock, 152, width=4, groups=64)
wide_resnet50_2 = builder("wide_resnet50_2", ResNet, BottleneckBlock, 50, width=128)
wide_resnet101_2 = builder("wide_resnet101_2", ResNet, BottleneckBlock, 101, width=128)
