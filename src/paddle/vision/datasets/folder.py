"""Datasets of the image files under a folder."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from oarlock.formats.side_files import is_side_file
from paddle.io import Dataset
from paddle.vision.image import get_image_backend

IMG_EXTENSIONS = (".jpg", ".jpeg", ".png", ".ppm", ".bmp", ".pgm", ".tif", ".tiff", ".webp")


def default_loader(path: str) -> Any:
    """An RGB image with 8 bits a channel. For the backend "cv2" it is an array, turned upright as OpenCV turns it."""
    with Image.open(path) as image:
        if get_image_backend() != "cv2":
            return _as_rgb(image, image.format, path)
        return np.array(_as_rgb(ImageOps.exif_transpose(image), image.format, path))


def _as_rgb(image: Image.Image, file_format: str | None, path: str) -> Image.Image:
    """Pillow's own conversion clips grey images of more than 8 bits at 255."""
    if image.mode.startswith("I;16") or (image.mode == "I" and file_format in ("PNG", "PPM")):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.mode in ("I", "F"):
        values = np.asarray(image)
        low, high = values.min(), values.max()
        if not (low >= 0 and high <= 255) or (high <= 1 and (values % 1).any()):
            raise ValueError(
                f"{path} holds {values.dtype} values from {low} to {high}, which have no set scale in 8-bit RGB: "
                "give the dataset a `loader` that reads them"
            )
    return image.convert("RGB")


def _files_under(folder: str) -> list[str]:
    found = []
    for at, inner, names in os.walk(folder, followlinks=True):
        inner[:] = [name for name in inner if not is_side_file(name)]
        found += [(at, name) for name in names if not is_side_file(name)]
    return [os.path.join(at, name) for at, name in sorted(found)]


class _Files(Dataset):
    samples: list[Any]

    def __init__(
        self,
        root: Any,
        loader: Any = None,
        extensions: Any = None,
        transform: Any = None,
        is_valid_file: Callable[[str], bool] | None = None,
    ) -> None:
        self.root, self.loader, self.transform = os.path.expanduser(root), loader or default_loader, transform
        self.extensions = (extensions,) if isinstance(extensions, str) else tuple(extensions or IMG_EXTENSIONS)
        accepts = is_valid_file or (lambda path: path.lower().endswith(self.extensions))

        self._find(lambda folder: list(filter(accepts, _files_under(folder))))
        if not self.samples:
            raise RuntimeError(f"{self.root} has no fitting files; images end in {', '.join(self.extensions)}")

    def _find(self, files: Callable[[str], list[str]]) -> None:
        raise NotImplementedError

    def _load(self, path: str) -> Any:
        return self.loader(path) if self.transform is None else self.transform(self.loader(path))

    def __len__(self) -> int:
        return len(self.samples)


class DatasetFolder(_Files):
    """Pairs of an image and its class. Each folder in `root` is a class, numbered in the order of the names."""

    def _find(self, files: Callable[[str], list[str]]) -> None:
        self.classes = sorted(
            each.name for each in os.scandir(self.root) if each.is_dir() and not is_side_file(each.name)
        )
        self.class_to_idx = {name: number for number, name in enumerate(self.classes)}
        self.samples = [
            (path, n) for n, name in enumerate(self.classes) for path in files(os.path.join(self.root, name))
        ]
        self.targets = [number for _, number in self.samples]

    def __getitem__(self, index: int) -> tuple[Any, int]:
        path, number = self.samples[index]
        return self._load(path), number


class ImageFolder(_Files):
    """All images under `root`, each in a list of its own."""

    def _find(self, files: Callable[[str], list[str]]) -> None:
        self.samples = files(self.root)

    def __getitem__(self, index: int) -> list[Any]:
        return [self._load(self.samples[index])]
