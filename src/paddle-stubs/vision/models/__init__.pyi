# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.vision.models import inception as inception
from paddle.vision.models import mobile as mobile
from paddle.vision.models import parts as parts
from paddle.vision.models import plain as plain
from paddle.vision.models import resnet as resnet
from paddle.vision.models import weights as weights
import builtins as _b
import paddle as _paddle
import paddle.nn as _paddle_nn
import paddle.vision.models as _paddle_vision_models
import typing as _t

class AlexNet(_paddle_nn.Layer):
    """For images of 224 by 224 (Krizhevsky et al., 2012)."""
    def __init__(self, num_classes: _b.int = 1000) -> None: ...
    def forward(self, x: _paddle.Tensor) -> _paddle.Tensor: ...
class DenseNet(_paddle_nn.Layer):
    """Blocks in which each layer sees the outputs of all before it (Huang et al., 2017)."""
    def __init__(self, layers: _b.int = 121, bn_size: _b.int = 4, dropout: _b.float = ..., num_classes: _b.int = 1000, with_pool: _b.bool = True) -> None: ...
    def forward(self, x: _paddle.Tensor) -> _paddle.Tensor: ...
class GoogLeNet(_paddle_nn.Layer):
    """Gives the outputs of the main head and of the two auxiliary ones."""
    def __init__(self, num_classes: _b.int = 1000, with_pool: _b.bool = True) -> None: ...
    def forward(self, inputs: _paddle.Tensor) -> _b.tuple[_paddle.Tensor, _paddle.Tensor, _paddle.Tensor]: ...
    num_classes: _t.Any
    with_pool: _t.Any
class InceptionV3(_paddle_nn.Layer):
    """For images of 299 by 299."""
    def __init__(self, num_classes: _b.int = 1000, with_pool: _b.bool = True) -> None: ...
    def forward(self, x: _paddle.Tensor) -> _paddle.Tensor: ...
class LeNet(_paddle_nn.Layer):
    """For grey images of 28 by 28 (LeCun et al., 1998)."""
    def __init__(self, num_classes: _b.int = 10) -> None: ...
    def forward(self, x: _paddle.Tensor) -> _paddle.Tensor: ...
class MobileNetV1(_paddle_nn.Layer):
    """Depthwise and pointwise convolutions in turn (Howard et al., 2017)."""
    def __init__(self, scale: _b.float = ..., num_classes: _b.int = 1000, with_pool: _b.bool = True) -> None: ...
    def forward(self, x: _paddle.Tensor) -> _paddle.Tensor: ...
    scale: _t.Any
class MobileNetV2(_paddle_nn.Layer):
    """Inverted residuals with linear bottlenecks (Sandler et al., 2018)."""
    def __init__(self, scale: _b.float = ..., num_classes: _b.int = 1000, with_pool: _b.bool = True) -> None: ...
    def forward(self, x: _paddle.Tensor) -> _paddle.Tensor: ...
    last_channel: _t.Any
class MobileNetV3Large(_paddle_nn.Layer):
    """The large network of Howard et al., 2019."""
    def __init__(self, scale: _b.float = ..., num_classes: _b.int = 1000, with_pool: _b.bool = True) -> None: ...
    def forward(self, x: _paddle.Tensor) -> _paddle.Tensor: ...
    scale: _t.Any
class MobileNetV3Small(_paddle_nn.Layer):
    """The small network of Howard et al., 2019."""
    def __init__(self, scale: _b.float = ..., num_classes: _b.int = 1000, with_pool: _b.bool = True) -> None: ...
    def forward(self, x: _paddle.Tensor) -> _paddle.Tensor: ...
    scale: _t.Any
class ResNet(_paddle_nn.Layer):
    """Four stages of `block`. `width` and `groups` shape the 3x3 convolutions of bottlenecks."""
    def __init__(self, block: _t.Any, depth: _b.int = 50, width: _b.int = 64, num_classes: _b.int = 1000, with_pool: _b.bool = True, groups: _b.int = 1) -> None: ...
    def forward(self, x: _paddle.Tensor) -> _paddle.Tensor: ...
    base_width: _t.Any
    dilation: _t.Any
    groups: _t.Any
    inplanes: _t.Any
class ShuffleNetV2(_paddle_nn.Layer):
    """Units that work on half of the channels and then interleave the halves (Ma et al., 2018)."""
    def __init__(self, scale: _b.float = ..., act: _b.str | None = 'relu', num_classes: _b.int = 1000, with_pool: _b.bool = True) -> None: ...
    def forward(self, x: _paddle.Tensor) -> _paddle.Tensor: ...
    scale: _t.Any
class SqueezeNet(_paddle_nn.Layer):
    """Fire modules, in version "1.0" or "1.1" (Iandola et al., 2016)."""
    def __init__(self, version: _b.str, num_classes: _b.int = 1000, with_pool: _b.bool = True) -> None: ...
    def forward(self, x: _paddle.Tensor) -> _paddle.Tensor: ...
class VGG(_paddle_nn.Layer):
    """A stack of convolutions, `features`, and three linear layers (Simonyan and Zisserman, 2015)."""
    def __init__(self, features: _t.Any, num_classes: _b.int = 1000, with_pool: _b.bool = True) -> None: ...
    def forward(self, x: _paddle.Tensor) -> _paddle.Tensor: ...
def alexnet(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds alexnet, with its published ImageNet weights if `pretrained`."""
def densenet121(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds densenet121, with its published ImageNet weights if `pretrained`."""
def densenet161(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds densenet161, with its published ImageNet weights if `pretrained`."""
def densenet169(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds densenet169, with its published ImageNet weights if `pretrained`."""
def densenet201(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds densenet201, with its published ImageNet weights if `pretrained`."""
def densenet264(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds densenet264, with its published ImageNet weights if `pretrained`."""
def googlenet(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds googlenet, with its published ImageNet weights if `pretrained`."""
def inception_v3(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds inception_v3, with its published ImageNet weights if `pretrained`."""
def mobilenet_v1(pretrained: _b.bool = False, scale: _b.float = ..., **kwargs: _t.Any) -> _t.Any:
    """Builds a MobileNet, `scale` times as wide, with its published ImageNet weights if `pretrained`."""
def mobilenet_v2(pretrained: _b.bool = False, scale: _b.float = ..., **kwargs: _t.Any) -> _t.Any:
    """Builds a MobileNet, `scale` times as wide, with its published ImageNet weights if `pretrained`."""
def mobilenet_v3_large(pretrained: _b.bool = False, scale: _b.float = ..., **kwargs: _t.Any) -> _t.Any:
    """Builds a MobileNet, `scale` times as wide, with its published ImageNet weights if `pretrained`."""
def mobilenet_v3_small(pretrained: _b.bool = False, scale: _b.float = ..., **kwargs: _t.Any) -> _t.Any:
    """Builds a MobileNet, `scale` times as wide, with its published ImageNet weights if `pretrained`."""
def resnet101(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds resnet101, with its published ImageNet weights if `pretrained`."""
def resnet152(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds resnet152, with its published ImageNet weights if `pretrained`."""
def resnet18(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds resnet18, with its published ImageNet weights if `pretrained`."""
def resnet34(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds resnet34, with its published ImageNet weights if `pretrained`."""
def resnet50(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds resnet50, with its published ImageNet weights if `pretrained`."""
def resnext101_32x4d(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds resnext101_32x4d, with its published ImageNet weights if `pretrained`."""
def resnext101_64x4d(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds resnext101_64x4d, with its published ImageNet weights if `pretrained`."""
def resnext152_32x4d(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds resnext152_32x4d, with its published ImageNet weights if `pretrained`."""
def resnext152_64x4d(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds resnext152_64x4d, with its published ImageNet weights if `pretrained`."""
def resnext50_32x4d(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds resnext50_32x4d, with its published ImageNet weights if `pretrained`."""
def resnext50_64x4d(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds resnext50_64x4d, with its published ImageNet weights if `pretrained`."""
def shufflenet_v2_swish(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds shufflenet_v2_swish, with its published ImageNet weights if `pretrained`."""
def shufflenet_v2_x0_25(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds shufflenet_v2_x0_25, with its published ImageNet weights if `pretrained`."""
def shufflenet_v2_x0_33(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds shufflenet_v2_x0_33, with its published ImageNet weights if `pretrained`."""
def shufflenet_v2_x0_5(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds shufflenet_v2_x0_5, with its published ImageNet weights if `pretrained`."""
def shufflenet_v2_x1_0(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds shufflenet_v2_x1_0, with its published ImageNet weights if `pretrained`."""
def shufflenet_v2_x1_5(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds shufflenet_v2_x1_5, with its published ImageNet weights if `pretrained`."""
def shufflenet_v2_x2_0(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds shufflenet_v2_x2_0, with its published ImageNet weights if `pretrained`."""
def squeezenet1_0(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds squeezenet1_0, with its published ImageNet weights if `pretrained`."""
def squeezenet1_1(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds squeezenet1_1, with its published ImageNet weights if `pretrained`."""
def vgg11(pretrained: _b.bool = False, batch_norm: _b.bool = False, **kwargs: _t.Any) -> _paddle_vision_models.VGG:
    """Builds a VGG network, with its published ImageNet weights if `pretrained`."""
def vgg13(pretrained: _b.bool = False, batch_norm: _b.bool = False, **kwargs: _t.Any) -> _paddle_vision_models.VGG:
    """Builds a VGG network, with its published ImageNet weights if `pretrained`."""
def vgg16(pretrained: _b.bool = False, batch_norm: _b.bool = False, **kwargs: _t.Any) -> _paddle_vision_models.VGG:
    """Builds a VGG network, with its published ImageNet weights if `pretrained`."""
def vgg19(pretrained: _b.bool = False, batch_norm: _b.bool = False, **kwargs: _t.Any) -> _paddle_vision_models.VGG:
    """Builds a VGG network, with its published ImageNet weights if `pretrained`."""
def wide_resnet101_2(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds wide_resnet101_2, with its published ImageNet weights if `pretrained`."""
def wide_resnet50_2(pretrained: _b.bool = False, **kwargs: _t.Any) -> _t.Any:
    """Builds wide_resnet50_2, with its published ImageNet weights if `pretrained`."""
