"""Operations on one image: a Pillow image, an array of height by width by channels, or a tensor with channels first."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

import paddle
from oarlock.core.tensor import Tensor
from paddle.vision.transforms import resampling

__all__ = [
    "adjust_brightness",
    "adjust_contrast",
    "adjust_hue",
    "adjust_saturation",
    "affine",
    "center_crop",
    "crop",
    "erase",
    "hflip",
    "normalize",
    "pad",
    "perspective",
    "resize",
    "rotate",
    "to_grayscale",
    "to_tensor",
    "vflip",
]

Number = int | float | np.integer | np.floating

_LUMA = (0.299, 0.587, 0.114)
_ARRAY_MIDTONE = 74  # the grey around which Paddle stretches the contrast of arrays
_TENSOR_PADDING = {"constant": "constant", "edge": "replicate", "reflect": "reflect"}


def _is_pil_image(img: Any) -> bool:
    return isinstance(img, Image.Image)


def _is_numpy_image(img: Any) -> bool:
    return isinstance(img, np.ndarray) and img.ndim in (2, 3)


def _is_tensor_image(img: Any) -> bool:
    return isinstance(img, Tensor)


def image_size(img: Any) -> tuple[int, int]:
    """The height and the width. Refuses what is no image."""
    if _is_pil_image(img):
        return img.height, img.width
    if _is_numpy_image(img):
        return img.shape[0], img.shape[1]
    if _is_tensor_image(img) and img.ndim in (3, 4):
        return img.dims[-2], img.dims[-1]
    given = type(img).__name__ + (f" of shape {list(img.shape)}" if hasattr(img, "shape") else "")
    raise TypeError(f"an image is a Pillow image, an array with 2 or 3 axes or a Tensor with 3 or 4, not a {given}")


def _pillow_filter(name: str) -> Image.Resampling:
    if name.upper() not in Image.Resampling.__members__:
        raise ValueError(f"there is no interpolation {name!r} for Pillow images")
    return Image.Resampling[name.upper()]


def _pillow_color(img: Image.Image, fill: Any) -> Any:
    """One number fills every band. Pillow would read it as a packed colour."""
    if isinstance(fill, Number):
        level, bands = float(fill) if img.mode == "F" else int(fill), len(img.getbands())
        return level if bands == 1 else (level,) * bands
    return tuple(fill) if isinstance(fill, list) else fill


def _as_arrays(img: Any, function: Callable[[np.ndarray], np.ndarray]) -> Any:
    """Applies a function of arrays to an array, or to each image of a tensor."""
    if not isinstance(img, Tensor):
        return function(img)
    if img.tracked and paddle.is_grad_enabled():
        raise NotImplementedError("this transform has no gradient; detach the image first")
    images = img.numpy().reshape(-1, *img.dims[-3:])
    results = np.stack([function(image.transpose(1, 2, 0)).transpose(2, 0, 1) for image in images])
    return paddle.to_tensor(results if img.ndim == 4 else results[0])


def _channels_first(data_format: str) -> bool:
    if data_format.upper() not in ("CHW", "HWC"):
        raise ValueError(f"data_format is 'CHW' or 'HWC', not {data_format!r}")
    return data_format.upper() == "CHW"


def to_tensor(pic: Any, data_format: str = "CHW") -> Tensor:
    """The image as a tensor. Bytes become float32 in [0, 1]."""
    image_size(pic)
    if isinstance(pic, Tensor):
        return pic if _channels_first(data_format) else pic.transpose([1, 2, 0])
    array = np.atleast_3d(np.asarray(pic.convert("L") if getattr(pic, "mode", "") == "1" else pic))
    array = np.array(array.transpose(2, 0, 1) if _channels_first(data_format) else array, order="C")
    return Tensor.wrap(
        array / np.float32(255)
        if array.dtype == np.uint8
        else array.astype(np.int32)
        if array.dtype == np.uint16
        else array
    )


def normalize(img: Any, mean: Any, std: Any, data_format: str = "CHW", to_rgb: bool = False) -> Any:
    """`(img - mean) / std` for each channel: a tensor for a tensor, and else an array. `to_rgb` reverses BGR first."""
    shape = (-1, 1, 1) if _channels_first(data_format) else (-1,)
    mean, std = (np.asarray(each, np.float32).reshape(shape) for each in (mean, std))
    if to_rgb:
        img = img if isinstance(img, Tensor) else np.asarray(img)
        img = img[..., ::-1, :, :] if len(shape) == 3 else img[..., ::-1]
    if isinstance(img, Tensor):
        return (img - paddle.to_tensor(mean, place=img.place)) / paddle.to_tensor(std, place=img.place)
    return (np.asarray(img) - mean) / std


def resize(img: Any, size: Any, interpolation: str = "bilinear") -> Any:
    """The image at (height, width) `size`; or, for one number, with that as its shorter side."""
    height, width = image_size(img)
    if isinstance(size, int | np.integer):
        size = (int(size * height / width), size) if width < height else (size, int(size * width / height))
    if not isinstance(size, Sequence) or len(size) != 2:
        raise TypeError(f"size must be an integer or a height and a width, not {size!r}")
    size = int(size[0]), int(size[1])
    if min(size) <= 0:
        raise ValueError(f"an image can't be resized to {size}")
    if isinstance(img, Image.Image):
        return img.resize(size[::-1], _pillow_filter(interpolation))
    if isinstance(img, Tensor):
        resized = paddle.nn.functional.interpolate(img if img.ndim == 4 else img[None], size, mode=interpolation)
        return resized if img.ndim == 4 else resized[0]
    return resampling.resize(img, size, interpolation)


def pad(img: Any, padding: Any, fill: Any = 0, padding_mode: str = "constant") -> Any:
    """Adds a border: one width, two (sides; top and bottom) or four (left, top, right, bottom)."""
    image_size(img)
    widths: list[Any] = [padding] if isinstance(padding, int | np.integer) else list(padding)
    if len(widths) not in (1, 2, 4):
        raise ValueError(f"padding has 1, 2 or 4 widths, not {len(widths)}")
    if padding_mode not in ("constant", "edge", "reflect", "symmetric"):
        raise AssertionError(f"padding_mode is 'constant', 'edge', 'reflect' or 'symmetric', not {padding_mode!r}")
    left, top, right, bottom = widths * (4 // len(widths))

    def padded(array: np.ndarray) -> np.ndarray:
        borders = [(top, bottom), (left, right), (0, 0)][: array.ndim]
        if padding_mode != "constant":
            return np.pad(array, borders, padding_mode)  # type: ignore[call-overload]
        result = np.full(np.add(array.shape, np.sum(borders, 1)), fill, array.dtype)
        result[top : top + array.shape[0], left : left + array.shape[1]] = array
        return result

    if isinstance(img, Image.Image):
        if padding_mode == "constant":
            return ImageOps.expand(img, (left, top, right, bottom), _pillow_color(img, fill))
        result = Image.fromarray(padded(np.asarray(img)))
        if img.mode == "P":
            result.putpalette(img.getpalette() or ())
        return result
    if isinstance(img, Tensor) and padding_mode in _TENSOR_PADDING and isinstance(fill, Number):
        batch = img if img.ndim == 4 else img[None]
        batch = paddle.nn.functional.pad(batch, [left, right, top, bottom], _TENSOR_PADDING[padding_mode], fill)
        return batch if img.ndim == 4 else batch[0]
    return _as_arrays(img, padded)


def crop(img: Any, top: int, left: int, height: int, width: int) -> Any:
    """A rectangle of the image."""
    image_size(img)
    if isinstance(img, Image.Image):
        return img.crop((left, top, left + width, top + height))
    window = slice(top, top + height), slice(left, left + width)
    return img[..., *window] if isinstance(img, Tensor) else img[window]


def as_pair(size: Any) -> Any:
    return (int(size), int(size)) if isinstance(size, Number) else size


def center_crop(img: Any, output_size: Any) -> Any:
    """The middle of the image."""
    size, kept = image_size(img), as_pair(output_size)
    if not isinstance(img, Image.Image) and (kept[0] > size[0] or kept[1] > size[1]):
        raise ValueError(f"{tuple(kept)} can't be cut from an image of {size}")
    return crop(img, *[round((whole - part) / 2) for whole, part in zip(size, kept)], *kept)


def _flip(img: Any, axis: int) -> Any:
    image_size(img)
    if isinstance(img, Image.Image):
        return ImageOps.mirror(img) if axis else ImageOps.flip(img)
    return paddle.flip(img, axis - 2) if isinstance(img, Tensor) else np.flip(img, axis).copy()


def hflip(img: Any) -> Any:
    """The image with left and right swapped."""
    return _flip(img, 1)


def vflip(img: Any) -> Any:
    """The image upside down."""
    return _flip(img, 0)


def _grey(img: Any) -> Any:
    """One channel of floats."""
    if isinstance(img, Tensor):
        return img if img.dims[-3] == 1 else sum(img[..., at : at + 1, :, :] * part for at, part in enumerate(_LUMA))
    img = np.atleast_3d(img)
    return img if img.shape[2] == 1 else (img[..., :3] @ np.array(_LUMA, np.float32))[..., None]


def to_grayscale(img: Any, num_output_channels: int = 1) -> Any:
    """The brightness of an RGB image, in 1 or 3 channels."""
    image_size(img)
    if num_output_channels not in (1, 3):
        raise ValueError(f"num_output_channels is 1 or 3, not {num_output_channels}")
    if isinstance(img, Image.Image):
        if img.mode.startswith("I;16"):  # which Pillow would clip at 255
            img = Image.fromarray((np.asarray(img) >> 8).astype(np.uint8))
        return img.convert("L").convert("L" if num_output_channels == 1 else "RGB")
    if isinstance(img, Tensor):
        return paddle.concat([_grey(img).astype(img.dtype)] * num_output_channels, -3)
    return resampling.as_type(_grey(img), img.dtype).repeat(num_output_channels, 2)


def _blend(img: Any, other: Any, factor: float) -> Any:
    """Moves an array or a tensor away from `other`."""
    if factor < 0:
        raise ValueError(f"the factor can't be negative, as {factor} is")
    is_float = img.dtype.is_float if isinstance(img, Tensor) else img.dtype.kind == "f"
    mixed = img * float(factor) + other * (1.0 - factor)
    return mixed.clip(0, 1 if is_float and isinstance(img, Tensor) else 255).astype(img.dtype)


def adjust_brightness(img: Any, brightness_factor: float) -> Any:
    """0 gives black, and 1 the image as it is."""
    image_size(img)
    if isinstance(img, Image.Image):
        return ImageEnhance.Brightness(img).enhance(brightness_factor)
    return _blend(img, 0, brightness_factor)


def adjust_contrast(img: Any, contrast_factor: float) -> Any:
    """0 gives an even grey, and 1 the image as it is."""
    image_size(img)
    if isinstance(img, Image.Image):
        return ImageEnhance.Contrast(img).enhance(contrast_factor)
    midtone = _grey(img).mean([-3, -2, -1], keepdim=True) if isinstance(img, Tensor) else _ARRAY_MIDTONE
    return _blend(img, midtone, contrast_factor)


def adjust_saturation(img: Any, saturation_factor: float) -> Any:
    """0 gives shades of grey, and 1 the image as it is."""
    image_size(img)
    if isinstance(img, Image.Image):
        return ImageEnhance.Color(img).enhance(saturation_factor)
    return _blend(img, img if img.ndim == 2 else _grey(img), saturation_factor)


def adjust_hue(img: Any, hue_factor: float) -> Any:
    """Turns the colours by a fraction, from -0.5 to 0.5, of the colour wheel."""
    image_size(img)
    if not -0.5 <= hue_factor <= 0.5:
        raise ValueError(f"hue_factor must be between -0.5 and 0.5, not {hue_factor}")
    if isinstance(img, Image.Image):
        if img.mode in ("L", "1", "I", "F"):
            return img
        hue, *rest = img.convert("HSV").split()
        shift = int(hue_factor * 255)
        return Image.merge("HSV", (hue.point(lambda level: (level + shift) % 256), *rest)).convert(img.mode)

    def turned(array: np.ndarray) -> np.ndarray:
        if array.ndim == 2 or array.shape[2] == 1:
            return array
        red, green, blue = channels = np.moveaxis(array.astype(np.result_type(array, np.float32)), 2, 0)
        top, span = channels.max(0), np.ptp(channels, axis=0)
        sixths = np.choose(channels.argmax(0), [green - blue, blue - red + 2 * span, red - green + 4 * span])
        phases = ((sixths / np.where(span, span, 1) + 6 * hue_factor)[..., None] + (5, 3, 1)) % 6
        return resampling.as_type(
            top[..., None] - span[..., None] * np.minimum(phases, 4 - phases).clip(0, 1), array.dtype
        )

    return _as_arrays(img, turned)


def _shift(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def _turn(angle: float) -> np.ndarray:
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _from_pixel_centres(source: np.ndarray) -> np.ndarray:
    return _shift(-0.5, -0.5) @ source @ _shift(0.5, 0.5)


def _warped(img: Any, source: np.ndarray, size: tuple[int, int], interpolation: str, fill: Any) -> Any:
    """`source` takes places in the result to places in `img`. The top left corner of an image is at (0, 0)."""
    if isinstance(img, Image.Image):
        is_affine = source[2].tolist() == [0, 0, 1]
        method, count = (Image.Transform.AFFINE, 6) if is_affine else (Image.Transform.PERSPECTIVE, 8)
        color = _pillow_color(img, fill)
        return img.transform(
            size[::-1], method, source.ravel()[:count].tolist(), _pillow_filter(interpolation), fillcolor=color
        )
    if isinstance(img, Tensor):  # for arrays, as in OpenCV, (0, 0) is the middle of the first pixel
        source = _from_pixel_centres(source)
    return _as_arrays(img, lambda array: resampling.warp(array, source, size, interpolation, fill))


def rotate(
    img: Any, angle: float, interpolation: str = "nearest", expand: bool = False, center: Any = None, fill: Any = 0
) -> Any:
    """Turns the image anticlockwise by `angle` degrees. With `expand` the result is large enough to hold it all."""
    height, width = size = image_size(img)
    if isinstance(img, Image.Image):
        color = _pillow_color(img, fill)
        if img.mode == "RGBA" and isinstance(fill, Number):  # Paddle's corners are opaque
            color = (*color[:3], 255)
        return img.rotate(angle, _pillow_filter(interpolation), expand, center and tuple(center), fillcolor=color)
    x, y = (width / 2, height / 2) if center is None else center
    source = _shift(x, y) @ _turn(angle) @ _shift(-x, -y)
    if expand:
        corners = (source @ [[0, width, width, 0], [0, 0, height, height], [1, 1, 1, 1]])[:2].round(6)
        new_width, new_height = (np.ceil(corners.max(1)) - np.floor(corners.min(1))).astype(int).tolist()
        size, source = (new_height, new_width), source @ _shift((width - new_width) / 2, (height - new_height) / 2)
    return _warped(img, source, size, interpolation, fill)


def affine(
    img: Any,
    angle: float,
    translate: Sequence[float],
    scale: float,
    shear: Any,
    interpolation: str = "nearest",
    fill: Any = 0,
    center: Any = None,
) -> Any:
    """Shears, turns clockwise and scales the image about its centre, and then moves it. Angles are in degrees."""
    height, width = size = image_size(img)
    shears = [shear, 0] if isinstance(shear, Number) else [*shear, *shear][:2]
    if scale <= 0 or len(translate) != 2:
        raise ValueError(f"affine needs a positive scale and two translations, not {scale} and {translate}")
    along_x, along_y = np.eye(3), np.eye(3)
    along_x[0, 1], along_y[1, 0] = -np.tan(np.radians(np.array(shears)))
    x, y = (width / 2, height / 2) if center is None else center
    forward = _shift(x + translate[0], y + translate[1]) @ _turn(angle) @ np.diag([scale, scale, 1])
    source = np.linalg.inv(forward @ along_y @ along_x @ _shift(-x, -y))
    source[2] = 0, 0, 1
    source = _from_pixel_centres(source) if isinstance(img, np.ndarray) else source
    return _warped(img, source, size, interpolation, fill)


def perspective(img: Any, startpoints: Any, endpoints: Any, interpolation: str = "nearest", fill: Any = 0) -> Any:
    """The projection that takes four (x, y) `startpoints` to the `endpoints`."""
    equations = []
    for (x, y), (to_x, to_y) in zip(startpoints, endpoints, strict=True):
        equations += [[to_x, to_y, 1, 0, 0, 0, -x * to_x, -x * to_y], [0, 0, 0, to_x, to_y, 1, -y * to_x, -y * to_y]]
    solution = np.linalg.lstsq(np.array(equations, float), np.ravel(startpoints), rcond=None)[0]
    solution = solution.round(12)  # or the last bits, which depend on the LAPACK, decide the pixels on an edge
    return _warped(img, np.append(solution, 1).reshape(3, 3), image_size(img), interpolation, fill)


def erase(img: Any, i: int, j: int, h: int, w: int, v: Any, inplace: bool = False) -> Any:
    """Fills with `v` the rectangle of `h` by `w` whose top left corner is in row `i` and column `j`."""
    image_size(img)
    window = slice(i, i + h), slice(j, j + w)
    if isinstance(img, Tensor):
        result = img if inplace else img.clone()
        result[..., *window] = v
        return result
    array = img if inplace and isinstance(img, np.ndarray) else np.array(img)
    array[window] = v
    return Image.fromarray(array) if isinstance(img, Image.Image) else array
