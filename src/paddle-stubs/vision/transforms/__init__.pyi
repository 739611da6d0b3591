# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.vision.transforms import functional as functional
from paddle.vision.transforms import resampling as resampling
from paddle.vision.transforms import transforms as transforms
import builtins as _b
import collections.abc as _abc
import paddle as _paddle
import paddle.vision.transforms as _paddle_vision_transforms
import typing as _t

class BaseTransform:
    """Takes an image, or a tuple whose members `keys` describes. Each goes to the method `_apply_<key>`, if any."""
    def __init__(self, keys: _t.Any = None) -> None: ...
    def __call__(self, inputs: _t.Any) -> _t.Any: ...
    keys: _t.Any
    params: _t.Any
class BrightnessTransform(_paddle_vision_transforms.BaseTransform):
    """`adjust_brightness` by a random factor within `value` of 1."""
    def __init__(self, value: _t.Any, keys: _t.Any = None) -> None: ...
    value: _t.Any
class CenterCrop(_paddle_vision_transforms.BaseTransform):
    """See `center_crop`."""
    def __init__(self, size: _t.Any, keys: _t.Any = None) -> None: ...
    size: _t.Any
class ColorJitter(_paddle_vision_transforms.BaseTransform):
    """Changes brightness, contrast, saturation and hue at random, in a random order."""
    def __init__(self, brightness: _t.Any = 0, contrast: _t.Any = 0, saturation: _t.Any = 0, hue: _t.Any = 0, keys: _t.Any = None) -> None: ...
class Compose:
    """Applies transforms in turn.

    Args:
        transforms: Callables, each of which takes what the one before it gave.

    >>> paddle.vision.transforms.Compose([abs, str])(-2)
    '2'"""
    def __init__(self, transforms: _abc.Sequence[_t.Any]) -> None: ...
    def __call__(self, data: _t.Any) -> _t.Any: ...
    transforms: _t.Any
class ContrastTransform(_paddle_vision_transforms.BaseTransform):
    """`adjust_contrast` by a random factor within `value` of 1."""
    def __init__(self, value: _t.Any, keys: _t.Any = None) -> None: ...
    value: _t.Any
class Grayscale(_paddle_vision_transforms.BaseTransform):
    """See `to_grayscale`."""
    def __init__(self, num_output_channels: _b.int = 1, keys: _t.Any = None) -> None: ...
    num_output_channels: _t.Any
class HueTransform(_paddle_vision_transforms.BaseTransform):
    """`adjust_hue` by a random fraction within `value` of 0."""
    def __init__(self, value: _t.Any, keys: _t.Any = None) -> None: ...
    value: _t.Any
class Normalize(_paddle_vision_transforms.BaseTransform):
    """See `normalize`. One number stands for three channels.

    Args:
        mean, std: One for each channel. The result is `(image - mean) / std`.
        data_format: "CHW" or "HWC".
        to_rgb: Whether an array's channels are reversed first.

    >>> paddle.vision.transforms.Normalize(0.5, 0.25)(paddle.ones([3, 1, 1])).flatten().tolist()
    [2.0, 2.0, 2.0]"""
    def __init__(self, mean: _t.Any = ..., std: _t.Any = ..., data_format: _b.str = 'CHW', to_rgb: _b.bool = False, keys: _t.Any = None) -> None: ...
    data_format: _t.Any
    mean: _t.Any
    std: _t.Any
    to_rgb: _t.Any
class Pad(_paddle_vision_transforms.BaseTransform):
    """See `pad`."""
    def __init__(self, padding: _t.Any, fill: _t.Any = 0, padding_mode: _b.str = 'constant', keys: _t.Any = None) -> None: ...
    fill: _t.Any
    padding: _t.Any
    padding_mode: _t.Any
class RandomAffine(_paddle_vision_transforms.BaseTransform):
    """`affine` with random settings. `translate` bounds the moves, as fractions of the width and of the height."""
    def __init__(self, degrees: _t.Any, translate: _t.Any = None, scale: _t.Any = None, shear: _t.Any = None, interpolation: _b.str = 'nearest', fill: _t.Any = 0, center: _t.Any = None, keys: _t.Any = None) -> None: ...
    center: _t.Any
    degrees: _t.Any
    fill: _t.Any
    interpolation: _t.Any
    scale: _t.Any
    shear: _t.Any
    translate: _t.Any
class RandomCrop(_paddle_vision_transforms.BaseTransform):
    """A rectangle of `size` at a random place, after `padding`."""
    def __init__(self, size: _t.Any, padding: _t.Any = None, pad_if_needed: _b.bool = False, fill: _t.Any = 0, padding_mode: _b.str = 'constant', keys: _t.Any = None) -> None: ...
    fill: _t.Any
    pad_if_needed: _t.Any
    padding: _t.Any
    padding_mode: _t.Any
    size: _t.Any
class RandomErasing(_paddle_vision_transforms.BaseTransform):
    """With probability `prob`, fills a random rectangle with `value`, or with noise if that is "random"."""
    def __init__(self, prob: _b.float = ..., scale: _abc.Sequence[_b.float] = ..., ratio: _abc.Sequence[_b.float] = ..., value: _t.Any = 0, inplace: _b.bool = False, keys: _t.Any = None) -> None: ...
    inplace: _t.Any
    prob: _t.Any
    ratio: _t.Any
    scale: _t.Any
    value: _t.Any
class RandomHorizontalFlip(_paddle_vision_transforms.BaseTransform):
    """Swaps left and right, with probability `prob`."""
    def __init__(self, prob: _b.float = ..., keys: _t.Any = None) -> None: ...
    prob: _t.Any
class RandomPerspective(_paddle_vision_transforms.BaseTransform):
    """With probability `prob`, moves each corner inwards by up to `distortion_scale` of the way to the middle."""
    def __init__(self, prob: _b.float = ..., distortion_scale: _b.float = ..., interpolation: _b.str = 'nearest', fill: _t.Any = 0, keys: _t.Any = None) -> None: ...
    distortion_scale: _t.Any
    fill: _t.Any
    interpolation: _t.Any
    prob: _t.Any
class RandomResizedCrop(_paddle_vision_transforms.BaseTransform):
    """A rectangle with a random share of the area and a random ratio of width to height, resized to `size`."""
    def __init__(self, size: _t.Any, scale: _abc.Sequence[_b.float] = ..., ratio: _abc.Sequence[_b.float] = ..., interpolation: _b.str = 'bilinear', keys: _t.Any = None) -> None: ...
    interpolation: _t.Any
    ratio: _t.Any
    scale: _t.Any
    size: _t.Any
class RandomRotation(_paddle_vision_transforms.BaseTransform):
    """`rotate` by a random angle: up to `degrees` either way, or between two bounds."""
    def __init__(self, degrees: _t.Any, interpolation: _b.str = 'nearest', expand: _b.bool = False, center: _t.Any = None, fill: _t.Any = 0, keys: _t.Any = None) -> None: ...
    center: _t.Any
    degrees: _t.Any
    expand: _t.Any
    fill: _t.Any
    interpolation: _t.Any
class RandomVerticalFlip(_paddle_vision_transforms.BaseTransform):
    """Turns the image upside down, with probability `prob`."""
    def __init__(self, prob: _b.float = ..., keys: _t.Any = None) -> None: ...
    prob: _t.Any
class Resize(_paddle_vision_transforms.BaseTransform):
    """See `resize`.

    Args:
        size: The shorter side, which keeps the proportions, or (height, width).
        interpolation: A name such as "nearest", "bilinear" or "bicubic".

    >>> paddle.vision.transforms.Resize(8)(paddle.ones([3, 16, 32])).shape
    paddle.Size([3, 8, 16])"""
    def __init__(self, size: _t.Any, interpolation: _b.str = 'bilinear', keys: _t.Any = None) -> None: ...
    interpolation: _t.Any
    size: _t.Any
class SaturationTransform(_paddle_vision_transforms.BaseTransform):
    """`adjust_saturation` by a random factor within `value` of 1."""
    def __init__(self, value: _t.Any, keys: _t.Any = None) -> None: ...
    value: _t.Any
class ToTensor(_paddle_vision_transforms.BaseTransform):
    """See `to_tensor`.

    Args:
        data_format: "CHW" or "HWC", for the result. Bytes are scaled to floats from 0 to 1.

    >>> import numpy as np
    >>> paddle.vision.transforms.ToTensor()(np.full((2, 4, 3), 255, "uint8")).shape
    paddle.Size([3, 2, 4])"""
    def __init__(self, data_format: _b.str = 'CHW', keys: _t.Any = None) -> None: ...
    data_format: _t.Any
class Transpose(_paddle_vision_transforms.BaseTransform):
    """Reorders the axes, by default to put the channels first. A Pillow image becomes an array."""
    def __init__(self, order: _abc.Sequence[_b.int] = ..., keys: _t.Any = None) -> None: ...
    order: _t.Any
def adjust_brightness(img: _t.Any, brightness_factor: _b.float) -> _t.Any:
    """0 gives black, and 1 the image as it is."""
def adjust_contrast(img: _t.Any, contrast_factor: _b.float) -> _t.Any:
    """0 gives an even grey, and 1 the image as it is."""
def adjust_hue(img: _t.Any, hue_factor: _b.float) -> _t.Any:
    """Turns the colours by a fraction, from -0.5 to 0.5, of the colour wheel."""
def adjust_saturation(img: _t.Any, saturation_factor: _b.float) -> _t.Any:
    """0 gives shades of grey, and 1 the image as it is."""
def affine(img: _t.Any, angle: _b.float, translate: _abc.Sequence[_b.float], scale: _b.float, shear: _t.Any, interpolation: _b.str = 'nearest', fill: _t.Any = 0, center: _t.Any = None) -> _t.Any:
    """Shears, turns clockwise and scales the image about its centre, and then moves it. Angles are in degrees."""
def center_crop(img: _t.Any, output_size: _t.Any) -> _t.Any:
    """The middle of the image."""
def crop(img: _t.Any, top: _b.int, left: _b.int, height: _b.int, width: _b.int) -> _t.Any:
    """A rectangle of the image."""
def erase(img: _t.Any, i: _b.int, j: _b.int, h: _b.int, w: _b.int, v: _t.Any, inplace: _b.bool = False) -> _t.Any:
    """Fills with `v` the rectangle of `h` by `w` whose top left corner is in row `i` and column `j`."""
def hflip(img: _t.Any) -> _t.Any:
    """The image with left and right swapped."""
def normalize(img: _t.Any, mean: _t.Any, std: _t.Any, data_format: _b.str = 'CHW', to_rgb: _b.bool = False) -> _t.Any:
    """`(img - mean) / std` for each channel: a tensor for a tensor, and else an array. `to_rgb` reverses BGR first."""
def pad(img: _t.Any, padding: _t.Any, fill: _t.Any = 0, padding_mode: _b.str = 'constant') -> _t.Any:
    """Adds a border: one width, two (sides; top and bottom) or four (left, top, right, bottom)."""
def perspective(img: _t.Any, startpoints: _t.Any, endpoints: _t.Any, interpolation: _b.str = 'nearest', fill: _t.Any = 0) -> _t.Any:
    """The projection that takes four (x, y) `startpoints` to the `endpoints`."""
def resize(img: _t.Any, size: _t.Any, interpolation: _b.str = 'bilinear') -> _t.Any:
    """The image at (height, width) `size`; or, for one number, with that as its shorter side."""
def rotate(img: _t.Any, angle: _b.float, interpolation: _b.str = 'nearest', expand: _b.bool = False, center: _t.Any = None, fill: _t.Any = 0) -> _t.Any:
    """Turns the image anticlockwise by `angle` degrees. With `expand` the result is large enough to hold it all."""
def to_grayscale(img: _t.Any, num_output_channels: _b.int = 1) -> _t.Any:
    """The brightness of an RGB image, in 1 or 3 channels."""
def to_tensor(pic: _t.Any, data_format: _b.str = 'CHW') -> _paddle.Tensor:
    """The image as a tensor. Bytes become float32 in [0, 1]."""
def vflip(img: _t.Any) -> _t.Any:
    """The image upside down."""
