"""paddle.vision's transforms, on each kind of image. Recording the rows for arrays needs OpenCV."""

import random

import numpy as np
from PIL import Image

import paddle
from optable.cases import Case
from paddle.vision import transforms as T


def picture(kind):
    """Smooth, so that a place that is rounded the other way changes little."""
    y, x = np.indices((9, 12))
    array = np.stack([128 + 100 * np.sin(x / 3 + y / 5), 20 * y + 30, 240 - 12 * x - 7 * y], 2).astype("uint8")
    if kind == "tensor":
        return paddle.to_tensor(array.transpose(2, 0, 1).astype("float32") / 255)
    return Image.fromarray(array) if kind == "pillow" else array


def apply(transform, kind):
    random.seed(3)
    np.random.seed(3)
    result = transform(picture(kind))
    values = np.asarray(result)
    scaled = values.astype("float32") / (255 if values.dtype == "uint8" else 1)
    return paddle.to_tensor(scaled), type(result).__name__, str(values.dtype)


CORNERS = [[0, 0], [11, 0], [11, 8], [0, 8]], [[1, 1], [10, 0], [9, 8], [0, 7]]
TRANSFORMS = {
    "ToTensor": T.ToTensor(),
    "ToTensor-last": T.ToTensor("HWC"),
    "Normalize": T.Compose([T.ToTensor(), T.Normalize([0.1, 0.2, 0.3], 0.5)]),
    "Normalize-last": (T.Normalize([1, 2, 3], [200, 210, 220], "HWC"), "pillow array"),
    "Transpose": T.Transpose(),
    "Resize-short-side": T.Resize(5),
    "Resize-nearest": T.Resize((13, 7), "nearest"),
    "Resize-bicubic": T.Resize((13, 7), "bicubic"),
    "Resize-lanczos": (T.Resize((13, 7), "lanczos"), "pillow array"),
    "Resize-area": (T.Resize((4, 5), "area"), "array"),
    "CenterCrop": T.CenterCrop((4, 7)),
    "Pad": T.Pad([1, 2]),
    "Pad-fill": (T.Pad(1, (9, 99, 199)), "pillow array"),
    "Pad-edge": T.Pad([1, 2, 0, 3], padding_mode="edge"),
    "Pad-reflect": T.Pad(2, padding_mode="reflect"),
    "Pad-symmetric": (T.Pad(2, padding_mode="symmetric"), "pillow array"),
    "Grayscale": T.Grayscale(),
    "Grayscale-three": T.Grayscale(3),
    "RandomHorizontalFlip": T.RandomHorizontalFlip(0.9),
    "RandomVerticalFlip": T.RandomVerticalFlip(0.9),
    "RandomCrop": T.RandomCrop((10, 5), 1),
    "RandomCrop-padded": T.RandomCrop((11, 5), pad_if_needed=True),
    "RandomResizedCrop": T.RandomResizedCrop(6),
    "RandomResizedCrop-fallback": T.RandomResizedCrop(6, (2, 2), (1, 1)),
    "Brightness": T.BrightnessTransform((1.3, 1.3)),
    "Contrast": lambda img: T.adjust_contrast(img, 1.5),
    "Saturation": (T.SaturationTransform((0.4, 0.4)), "pillow tensor"),
    "Hue": (T.HueTransform((0.2, 0.2)), "pillow tensor"),
    "ColorJitter": (T.ColorJitter(0.4, 0.4, 0.4), "pillow"),
    "rotate": lambda img: T.rotate(img, 25),
    "rotate-expanded": (lambda img: T.rotate(img, 25, expand=True), "pillow array"),
    "rotate-bilinear": (lambda img: T.rotate(img, -40, "bilinear", center=(3, 4), fill=(9, 99, 199)), "pillow array"),
    "RandomRotation": (T.RandomRotation(50), "pillow"),
    "affine": (lambda img: T.affine(img, 20, [1, -2], 1.2, [10, 5]), "pillow tensor"),
    "affine-bilinear": (lambda img: T.affine(img, 20, [1, -2], 1.2, 10, "bilinear", center=(3, 4)), "pillow"),
    "RandomAffine": (T.RandomAffine(30, (0.3, 0.3), (0.8, 1.2), (0, 9, 0, 9)), "pillow"),
    "perspective": (lambda img: T.perspective(img, *CORNERS, "bilinear"), "pillow array"),
    "perspective-nearest": (
        lambda img: T.perspective(img, CORNERS[0], [[1.3, 1], [10, 0.2], [9, 7.6], [0.1, 7]]),
        "pillow tensor",
    ),
    "RandomPerspective": (T.RandomPerspective(1, interpolation="bilinear"), "pillow"),
    "erase": lambda img: T.erase(img, 1, 2, 3, 4, 1),
    "no-image": (lambda img: T.hflip([img]), "array"),
}

CASES = [
    Case(f"{label}-{kind}", lambda t=transform, kind=kind: apply(t, kind), routes_=("eager",), tolerance_=0.01)
    for label, entry in TRANSFORMS.items()
    for transform, kinds in [entry if isinstance(entry, tuple) else (entry, "pillow array tensor")]
    for kind in kinds.split()
]
