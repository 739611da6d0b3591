# Written by scripts/stubs.py.
# mypy: ignore-errors
from paddle.vision.datasets import archives as archives
from paddle.vision.datasets import folder as folder
import builtins as _b
import collections.abc as _abc
import numpy as _np
import paddle.io as _paddle_io
import paddle.vision.datasets as _paddle_vision_datasets
import typing as _t

class Cifar10(_paddle_io.Dataset):
    """Photographs of 32 by 32 in ten classes. The archive's pickles can't run code."""
    def __len__(self) -> _b.int: ...
    NAME: _t.Any
    def __init__(self, data_file: _t.Any = None, mode: _b.str = 'train', transform: _t.Any = None, download: _b.bool = True, backend: _b.str | None = None) -> None: ...
    def __getitem__(self, idx: _b.int) -> _b.tuple[_t.Any, _np.ndarray]: ...
    backend: _t.Any
    data_file: _t.Any
    dtype: _t.Any
    images: _t.Any
    labels: _t.Any
    mode: _t.Any
    transform: _t.Any
class Cifar100(_paddle_vision_datasets.Cifar10):
    """Photographs of 32 by 32 in a hundred classes."""
class DatasetFolder(_paddle_io.Dataset):
    """Pairs of an image and its class. Each folder in `root` is a class, numbered in the order of the names."""
    def __init__(self, root: _t.Any, loader: _t.Any = None, extensions: _t.Any = None, transform: _t.Any = None, is_valid_file: _abc.Callable[[_b.str], _b.bool] | None = None) -> None: ...
    def __len__(self) -> _b.int: ...
    def __getitem__(self, index: _b.int) -> _b.tuple[_t.Any, _b.int]: ...
    class_to_idx: _t.Any
    classes: _t.Any
    extensions: _t.Any
    loader: _t.Any
    root: _t.Any
    samples: _t.Any
    targets: _t.Any
    transform: _t.Any
class FashionMNIST(_paddle_vision_datasets.MNIST):
    """Clothes, in MNIST's format."""
    NAME: _t.Any
    URL_PREFIX: _t.Any
class Flowers(_paddle_io.Dataset):
    """Oxford's 102 flowers, with labels from 1. As in Paddle, "train" is the larger split. Needs SciPy."""
    def __len__(self) -> _b.int: ...
    NAME: _t.Any
    URL_PREFIX: _t.Any
    def __init__(self, data_file: _t.Any = None, label_file: _t.Any = None, setid_file: _t.Any = None, mode: _b.str = 'train', transform: _t.Any = None, download: _b.bool = True, backend: _b.str | None = None) -> None: ...
    def __getitem__(self, idx: _b.int) -> _b.tuple[_t.Any, _np.ndarray]: ...
    backend: _t.Any
    dtype: _t.Any
    indexes: _t.Any
    labels: _t.Any
    mode: _t.Any
    transform: _t.Any
class ImageFolder(_paddle_io.Dataset):
    """All images under `root`, each in a list of its own."""
    def __init__(self, root: _t.Any, loader: _t.Any = None, extensions: _t.Any = None, transform: _t.Any = None, is_valid_file: _abc.Callable[[_b.str], _b.bool] | None = None) -> None: ...
    def __len__(self) -> _b.int: ...
    def __getitem__(self, index: _b.int) -> _b.list[_t.Any]: ...
    extensions: _t.Any
    loader: _t.Any
    root: _t.Any
    samples: _t.Any
    transform: _t.Any
class MNIST(_paddle_io.Dataset):
    """Handwritten digits of 28 by 28, from IDX files that may be compressed."""
    def __len__(self) -> _b.int: ...
    NAME: _t.Any
    URL_PREFIX: _t.Any
    def __init__(self, image_path: _t.Any = None, label_path: _t.Any = None, mode: _b.str = 'train', transform: _t.Any = None, download: _b.bool = True, backend: _b.str | None = None) -> None: ...
    def __getitem__(self, idx: _b.int) -> _b.tuple[_t.Any, _np.ndarray]: ...
    backend: _t.Any
    dtype: _t.Any
    image_path: _t.Any
    images: _t.Any
    label_path: _t.Any
    labels: _t.Any
    mode: _t.Any
    transform: _t.Any
class VOC2012(_paddle_io.Dataset):
    """Pascal VOC's photographs, each with an image of its pixels' classes."""
    def __len__(self) -> _b.int: ...
    NAME: _t.Any
    def __init__(self, data_file: _t.Any = None, mode: _b.str = 'train', transform: _t.Any = None, download: _b.bool = True, backend: _b.str | None = None) -> None: ...
    def __getitem__(self, idx: _b.int) -> _b.tuple[_t.Any, _t.Any]: ...
    backend: _t.Any
    data: _t.Any
    data_file: _t.Any
    dtype: _t.Any
    labels: _t.Any
    mode: _t.Any
    transform: _t.Any
