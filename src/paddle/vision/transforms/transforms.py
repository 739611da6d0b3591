"""Transforms as objects, to chain and to hand to a dataset. They draw from `random` and from `numpy.random`."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import Any

import numpy as np

import paddle
from oarlock.core.tensor import Tensor
from paddle.vision.transforms import functional as F

Keys = Sequence[str] | None


def _require(holds: Any, rule: str, error: type[Exception] = AssertionError) -> None:
    if not holds:
        raise error(rule)


def _probability(prob: float) -> float:
    _require(0 <= prob <= 1, f"a probability lies between 0 and 1, unlike {prob}")
    return prob


def _span(name: str, value: Any, middle: float = 0, lengths: tuple[int, ...] = (2,)) -> Sequence[float]:
    """Bounds, given as such or as their distance from `middle`."""
    if isinstance(value, F.Number):
        _require(value >= 0, f"as one number, {name} can't be negative", ValueError)
        return middle - float(value), middle + float(value)
    _require(len(value) in lengths, f"{name} must be a number or its bounds, not {value!r}", ValueError)
    return value


def _random_sides(area: int, scale: Sequence[float], ratio: Sequence[float]) -> tuple[int, int]:
    """A rectangle's sides: a share of `area` within `scale`, and the first over the second within `ratio`."""
    share, stretch = np.random.uniform(scale[0], scale[1]), math.exp(np.random.uniform(*np.log(ratio)))
    return round(math.sqrt(area * share * stretch)), round(math.sqrt(area * share / stretch))


class Compose:
    """Applies transforms in turn.

    Args:
        transforms: Callables, each of which takes what the one before it gave.

    >>> paddle.vision.transforms.Compose([abs, str])(-2)
    '2'
    """

    def __init__(self, transforms: Sequence[Any]) -> None:
        self.transforms = transforms

    def __call__(self, data: Any) -> Any:
        for transform in self.transforms:
            data = transform(data)
        return data

    def __repr__(self) -> str:
        return "Compose(" + "".join(f"\n    {transform}" for transform in self.transforms) + "\n)"


class BaseTransform:
    """Takes an image, or a tuple whose members `keys` describes. Each goes to the method `_apply_<key>`, if any."""

    def __init__(self, keys: Keys = None) -> None:
        _require(isinstance(keys, Sequence | None), f"keys must be a list of names, not {keys!r}", ValueError)
        self.keys = ("image",) if keys is None else keys
        for key in self.keys:
            _require(hasattr(self, f"_apply_{key}"), f"{type(self).__name__} has no _apply_{key}", NotImplementedError)
        self.params: Any = None

    def _get_params(self, inputs: tuple[Any, ...]) -> Any:
        """What the members of one call share. It is kept in `params`."""

    def __call__(self, inputs: Any) -> Any:
        inputs = inputs if isinstance(inputs, tuple) else (inputs,)
        self.params = self._get_params(inputs)
        changed = [getattr(self, f"_apply_{key}")(member) for key, member in zip(self.keys, inputs)]
        outputs = (*changed, *inputs[len(changed) :])
        return outputs[0] if len(outputs) == 1 else outputs

    def _apply_image(self, image: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not transform this kind of input")

    _apply_boxes = _apply_mask = _apply_image


class ToTensor(BaseTransform):
    """See `to_tensor`.

    Args:
        data_format: "CHW" or "HWC", for the result. Bytes are scaled to floats from 0 to 1.

    >>> import numpy as np
    >>> paddle.vision.transforms.ToTensor()(np.full((2, 4, 3), 255, "uint8")).shape
    paddle.Size([3, 2, 4])
    """

    def __init__(self, data_format: str = "CHW", keys: Keys = None) -> None:
        super().__init__(keys)
        self.data_format = data_format

    def _apply_image(self, img: Any) -> Any:
        return F.to_tensor(img, self.data_format)


class Resize(BaseTransform):
    """See `resize`.

    Args:
        size: The shorter side, which keeps the proportions, or (height, width).
        interpolation: A name such as "nearest", "bilinear" or "bicubic".

    >>> paddle.vision.transforms.Resize(8)(paddle.ones([3, 16, 32])).shape
    paddle.Size([3, 8, 16])
    """

    def __init__(self, size: Any, interpolation: str = "bilinear", keys: Keys = None) -> None:
        super().__init__(keys)
        _require(isinstance(size, int | np.integer) or len(size) == 2, f"size is one or two integers, not {size!r}")
        self.size, self.interpolation = size, interpolation

    def _apply_image(self, img: Any) -> Any:
        return F.resize(img, self.size, self.interpolation)


class CenterCrop(BaseTransform):
    """See `center_crop`."""

    def __init__(self, size: Any, keys: Keys = None) -> None:
        super().__init__(keys)
        self.size = F.as_pair(size)

    def _apply_image(self, img: Any) -> Any:
        return F.center_crop(img, self.size)


class Normalize(BaseTransform):
    """See `normalize`. One number stands for three channels.

    Args:
        mean, std: One for each channel. The result is `(image - mean) / std`.
        data_format: "CHW" or "HWC".
        to_rgb: Whether an array's channels are reversed first.

    >>> paddle.vision.transforms.Normalize(0.5, 0.25)(paddle.ones([3, 1, 1])).flatten().tolist()
    [2.0, 2.0, 2.0]
    """

    def __init__(
        self, mean: Any = 0.0, std: Any = 1.0, data_format: str = "CHW", to_rgb: bool = False, keys: Keys = None
    ) -> None:
        super().__init__(keys)
        self.mean, self.std = ([each] * 3 if isinstance(each, F.Number) else each for each in (mean, std))
        self.data_format, self.to_rgb = data_format, to_rgb

    def _apply_image(self, img: Any) -> Any:
        return F.normalize(img, self.mean, self.std, self.data_format, self.to_rgb)


class Transpose(BaseTransform):
    """Reorders the axes, by default to put the channels first. A Pillow image becomes an array."""

    def __init__(self, order: Sequence[int] = (2, 0, 1), keys: Keys = None) -> None:
        super().__init__(keys)
        self.order = order

    def _apply_image(self, img: Any) -> Any:
        return (img if isinstance(img, Tensor) else np.atleast_3d(np.asarray(img))).transpose(self.order)


class Pad(BaseTransform):
    """See `pad`."""

    def __init__(self, padding: Any, fill: Any = 0, padding_mode: str = "constant", keys: Keys = None) -> None:
        super().__init__(keys)
        self.padding, self.fill, self.padding_mode = padding, fill, padding_mode

    def _apply_image(self, img: Any) -> Any:
        return F.pad(img, self.padding, self.fill, self.padding_mode)


class Grayscale(BaseTransform):
    """See `to_grayscale`."""

    def __init__(self, num_output_channels: int = 1, keys: Keys = None) -> None:
        super().__init__(keys)
        self.num_output_channels = num_output_channels

    def _apply_image(self, img: Any) -> Any:
        return F.to_grayscale(img, self.num_output_channels)


class _RandomFlip(BaseTransform):
    _flip: Any

    def __init__(self, prob: float = 0.5, keys: Keys = None) -> None:
        super().__init__(keys)
        self.prob = _probability(prob)

    def _apply_image(self, img: Any) -> Any:
        return self._flip(img) if random.random() < self.prob else img


class RandomHorizontalFlip(_RandomFlip):
    """Swaps left and right, with probability `prob`."""

    _flip = staticmethod(F.hflip)


class RandomVerticalFlip(_RandomFlip):
    """Turns the image upside down, with probability `prob`."""

    _flip = staticmethod(F.vflip)


class RandomCrop(BaseTransform):
    """A rectangle of `size` at a random place, after `padding`."""

    def __init__(
        self,
        size: Any,
        padding: Any = None,
        pad_if_needed: bool = False,
        fill: Any = 0,
        padding_mode: str = "constant",
        keys: Keys = None,
    ) -> None:
        super().__init__(keys)
        self.size, self.padding, self.pad_if_needed = F.as_pair(size), padding, pad_if_needed
        self.fill, self.padding_mode = fill, padding_mode

    def _apply_image(self, img: Any) -> Any:
        if self.padding is not None:
            img = F.pad(img, self.padding, self.fill, self.padding_mode)
        lacking = [max(part - whole, 0) for whole, part in zip(F.image_size(img), self.size)]
        if any(lacking):
            _require(self.pad_if_needed, f"{self.size} can't be cut from an image of {F.image_size(img)}", ValueError)
            img = F.pad(img, lacking[::-1], self.fill, self.padding_mode)
        spare = [whole - part for whole, part in zip(F.image_size(img), self.size)]
        return F.crop(img, *[random.randint(0, room) if any(spare) else 0 for room in spare], *self.size)


class RandomResizedCrop(BaseTransform):
    """A rectangle with a random share of the area and a random ratio of width to height, resized to `size`."""

    def __init__(
        self,
        size: Any,
        scale: Sequence[float] = (0.08, 1.0),
        ratio: Sequence[float] = (3 / 4, 4 / 3),
        interpolation: str = "bilinear",
        keys: Keys = None,
    ) -> None:
        super().__init__(keys)
        _require(scale[0] <= scale[1] and ratio[0] <= ratio[1], "scale and ratio are each a lower and an upper bound")
        self.size, self.scale, self.ratio, self.interpolation = F.as_pair(size), scale, ratio, interpolation

    def _rectangle(self, height: int, width: int) -> tuple[int, int, int, int]:
        for _ in range(10):
            w, h = _random_sides(height * width, self.scale, self.ratio)
            if 0 < h <= height and 0 < w <= width:
                return random.randint(0, height - h), random.randint(0, width - w), h, w
        h, w = min(height, round(width / self.ratio[0])), min(width, round(height * self.ratio[1]))
        return (height - h) // 2, (width - w) // 2, h, w

    def _apply_image(self, img: Any) -> Any:
        return F.resize(F.crop(img, *self._rectangle(*F.image_size(img))), self.size, self.interpolation)


class _Jitter(BaseTransform):
    """Adjusts one quality by a random factor within `value` of neutral, or between two bounds."""

    _adjust: Any
    _neutral, _limits = 1.0, (0.0, math.inf)

    def __init__(self, value: Any, keys: Keys = None) -> None:
        super().__init__(keys)
        low, high = _span("value", value, self._neutral)
        low = max(low, 0) if self._neutral and isinstance(value, F.Number) else low
        _require(self._limits[0] <= low <= high <= self._limits[1], f"{value} is outside {self._limits}", ValueError)
        self.value = None if low == high == self._neutral else (low, high)

    def _apply_image(self, img: Any) -> Any:
        return img if self.value is None else self._adjust(img, random.uniform(*self.value))


class BrightnessTransform(_Jitter):
    """`adjust_brightness` by a random factor within `value` of 1."""

    _adjust = staticmethod(F.adjust_brightness)


class ContrastTransform(_Jitter):
    """`adjust_contrast` by a random factor within `value` of 1."""

    _adjust = staticmethod(F.adjust_contrast)


class SaturationTransform(_Jitter):
    """`adjust_saturation` by a random factor within `value` of 1."""

    _adjust = staticmethod(F.adjust_saturation)


class HueTransform(_Jitter):
    """`adjust_hue` by a random fraction within `value` of 0."""

    _adjust = staticmethod(F.adjust_hue)
    _neutral, _limits = 0.0, (-0.5, 0.5)


class ColorJitter(BaseTransform):
    """Changes brightness, contrast, saturation and hue at random, in a random order."""

    def __init__(
        self, brightness: Any = 0, contrast: Any = 0, saturation: Any = 0, hue: Any = 0, keys: Keys = None
    ) -> None:
        super().__init__(keys)
        kinds = BrightnessTransform, ContrastTransform, SaturationTransform, HueTransform
        self._parts = [
            kind(value) for kind, value in zip(kinds, (brightness, contrast, saturation, hue)) if value is not None
        ]

    def _apply_image(self, img: Any) -> Any:
        parts = list(self._parts)
        random.shuffle(parts)
        return Compose(parts)(img)


class RandomRotation(BaseTransform):
    """`rotate` by a random angle: up to `degrees` either way, or between two bounds."""

    def __init__(
        self,
        degrees: Any,
        interpolation: str = "nearest",
        expand: bool = False,
        center: Any = None,
        fill: Any = 0,
        keys: Keys = None,
    ) -> None:
        super().__init__(keys)
        self.degrees, self.interpolation = _span("degrees", degrees), interpolation
        self.expand, self.center, self.fill = expand, center, fill

    def _apply_image(self, img: Any) -> Any:
        return F.rotate(img, random.uniform(*self.degrees), self.interpolation, self.expand, self.center, self.fill)


class RandomAffine(BaseTransform):
    """`affine` with random settings. `translate` bounds the moves, as fractions of the width and of the height."""

    def __init__(
        self,
        degrees: Any,
        translate: Any = None,
        scale: Any = None,
        shear: Any = None,
        interpolation: str = "nearest",
        fill: Any = 0,
        center: Any = None,
        keys: Keys = None,
    ) -> None:
        super().__init__(keys)
        _require(all(0 <= part <= 1 for part in translate or ()), "translate holds fractions from 0 to 1", ValueError)
        _require(all(bound > 0 for bound in scale or ()), "the bounds of scale must be positive", ValueError)
        self.degrees, self.translate, self.scale = _span("degrees", degrees), translate, scale
        self.shear = () if shear is None else _span("shear", shear, lengths=(2, 4))
        self.interpolation, self.fill, self.center = interpolation, fill, center

    def _apply_image(self, img: Any) -> Any:
        angle = random.uniform(*self.degrees)
        reach = [part * length for part, length in zip(self.translate or (), F.image_size(img)[::-1])]
        moves = [int(random.uniform(-most, most)) for most in reach] or [0, 0]
        scale = random.uniform(*self.scale) if self.scale else 1.0
        shears = [random.uniform(*self.shear[at : at + 2]) if at < len(self.shear) else 0.0 for at in (0, 2)]
        return F.affine(img, angle, moves, scale, shears, self.interpolation, self.fill, self.center)


class RandomPerspective(BaseTransform):
    """With probability `prob`, moves each corner inwards by up to `distortion_scale` of the way to the middle."""

    def __init__(
        self,
        prob: float = 0.5,
        distortion_scale: float = 0.5,
        interpolation: str = "nearest",
        fill: Any = 0,
        keys: Keys = None,
    ) -> None:
        super().__init__(keys)
        _require(0 <= distortion_scale <= 1, f"distortion_scale lies between 0 and 1, unlike {distortion_scale}")
        self.prob, self.distortion_scale = _probability(prob), distortion_scale
        self.interpolation, self.fill = interpolation, fill

    def _apply_image(self, img: Any) -> Any:
        if random.random() >= self.prob:
            return img
        height, width = F.image_size(img)
        corners = [(0, 0), (width - 1, 0), (width - 1, height - 1), (0, height - 1)]
        reach = [int(self.distortion_scale * (length // 2)) for length in (width, height)]
        moved = [
            [int(random.uniform(max(at - most, 0), (at or most) + 1)) for at, most in zip(corner, reach)]
            for corner in corners
        ]
        return F.perspective(img, corners, moved, self.interpolation, self.fill)


class RandomErasing(BaseTransform):
    """With probability `prob`, fills a random rectangle with `value`, or with noise if that is "random"."""

    def __init__(
        self,
        prob: float = 0.5,
        scale: Sequence[float] = (0.02, 0.33),
        ratio: Sequence[float] = (0.3, 3.3),
        value: Any = 0,
        inplace: bool = False,
        keys: Keys = None,
    ) -> None:
        super().__init__(keys)
        _require(0 <= scale[0] <= scale[1] <= 1 and 0 < ratio[0] <= ratio[1], "scale and ratio are each two bounds")
        _require(not isinstance(value, str) or value == "random", f"value can't be {value!r}", ValueError)
        self.prob, self.scale, self.ratio, self.value, self.inplace = _probability(prob), scale, ratio, value, inplace

    def _filling(self, img: Any, h: int, w: int) -> Any:
        if isinstance(img, Tensor):
            if isinstance(self.value, str):
                return paddle.randn([img.dims[-3], h, w]).astype(img.dtype)
            return paddle.to_tensor(self.value, img.dtype).reshape([-1, 1, 1])
        array = np.asarray(img)
        if not isinstance(self.value, str):
            return self.value
        shape = (h, w, *array.shape[2:])
        return np.random.randint(0, 256, shape) if array.dtype == np.uint8 else np.random.normal(size=shape)

    def _apply_image(self, img: Any) -> Any:
        height, width = F.image_size(img)
        for _ in range(10 if random.random() < self.prob else 0):
            h, w = _random_sides(height * width, self.scale, self.ratio)
            if h < height and w < width:
                top, left = random.randint(0, height - h), random.randint(0, width - w)
                return F.erase(img, top, left, h, w, self._filling(img, h, w), self.inplace)
        return img
