"""Datasets of the image files under a folder."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image

from paddle.io import Dataset
from paddle.vision.image import get_image_backend

IMG_EXTENSIONS = (".jpg", ".jpeg", ".png", ".ppm", ".bmp", ".pgm", ".tif", ".tiff", ".webp")


def default_loader(path: str) -> Any:
    """An RGB image, or an array of one if the image backend is "cv2"."""
    with Image.open(path) as image:
        return np.array(image.convert("RGB")) if get_image_backend() == "cv2" else image.convert("RGB")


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

        def files(folder: str) -> list[str]:
            walk = sorted(os.walk(folder, followlinks=True))
            return [path for at, _, names in walk for name in sorted(names) if accepts(path := os.path.join(at, name))]

        self._find(files)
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
        self.classes = sorted(entry.name for entry in os.scandir(self.root) if entry.is_dir())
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
