"""Well-known datasets, in the files in which they are published. A file that is not given is downloaded."""

from __future__ import annotations

import gzip
import io
import math
import os
import tarfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import paddle
from paddle.io import Dataset
from paddle.vision.image import checked_backend

_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, tarfile.TarError)


def _read_idx(path: str, rank: int) -> np.ndarray:
    content = Path(path).read_bytes()
    try:
        content = gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content
    except _DAMAGE as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    start = 4 + 4 * rank
    if content[:4] == bytes([0, 0, 8, rank]) and len(content) >= start:
        sizes = np.frombuffer(content, ">u4", rank, 4).tolist()
        if len(content) == start + math.prod(sizes):
            return np.frombuffer(content, np.uint8, offset=start).reshape(sizes)
    raise ValueError(f"{path} is not a whole IDX file of bytes with {rank} axes")


def _read_members(path: str, wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """Kept in memory, so that worker processes need no file of their own."""
    try:
        with tarfile.open(path) as tar:
            return {m.name: tar.extractfile(m).read() for m in tar if m.isfile() and wanted(m.name)}  # type: ignore[union-attr]
    except _DAMAGE as error:
        raise ValueError(f"{path} is not a whole tar archive: {error}") from None


class _Published(Dataset):
    NAME: str
    labels: Any

    def _begin(self, mode: str, modes: Any, transform: Any, download: bool, backend: str | None) -> None:
        if mode.lower() not in modes:
            raise AssertionError(f"mode is one of {', '.join(modes)}, not {mode!r}")
        self.mode, self.transform, self._may_download = mode.lower(), transform, download
        self.backend, self.dtype = checked_backend(backend, ("pil", "cv2")), paddle.get_default_dtype()

    def _file(self, given: Any, argument: str, url: str, md5: str) -> str:
        from paddle.utils.download import dataset_file  # slow to import

        return dataset_file(given, argument, self._may_download, self.NAME, url, md5)

    def _prepared(self, image: Image.Image) -> Any:
        given: Any = image if self.backend == "pil" else np.array(image)
        given = given if self.transform is None else self.transform(given)
        return given if self.backend == "pil" else given.astype(self.dtype)

    def __len__(self) -> int:
        return len(self.labels)


class MNIST(_Published):
    """Handwritten digits of 28 by 28, from IDX files that may be compressed."""

    NAME = "mnist"
    URL_PREFIX = "https://dataset.bj.bcebos.com/mnist/"
    _MD5 = {
        "train": ("f68b3c2dcbeaaa9fbdd348bbdeb94873", "d53e105ee54ea40749a09fcbcd1e9432"),
        "test": ("9fb629c4189551a2d022fa330f9573f3", "ec29112dd5afa0611ce80d1b7f02629c"),
    }

    def __init__(
        self,
        image_path: Any = None,
        label_path: Any = None,
        mode: str = "train",
        transform: Any = None,
        download: bool = True,
        backend: str | None = None,
    ) -> None:
        self._begin(mode, self._MD5, transform, download, backend)
        stem, sums = self.URL_PREFIX + ("train" if self.mode == "train" else "t10k"), self._MD5[self.mode]
        self.image_path = self._file(image_path, "image_path", f"{stem}-images-idx3-ubyte.gz", sums[0])
        self.label_path = self._file(label_path, "label_path", f"{stem}-labels-idx1-ubyte.gz", sums[1])
        self.images = _read_idx(self.image_path, 3)
        self.labels = _read_idx(self.label_path, 1).astype(np.int64)[:, None]
        if len(self.images) != len(self.labels):
            raise ValueError(f"{self.image_path} has {len(self.images)} images for {len(self.labels)} labels")

    def __getitem__(self, idx: int) -> tuple[Any, np.ndarray]:
        image = self.images[idx] if self.backend == "pil" else self.images[idx].astype(np.float32)
        return self._prepared(Image.fromarray(image)), self.labels[idx].copy()


class FashionMNIST(MNIST):
    """Clothes, in MNIST's format."""

    NAME = "fashion-mnist"
    URL_PREFIX = "https://dataset.bj.bcebos.com/fashion_mnist/"
    _MD5 = {
        "train": ("8d4fb7e6c68d591d4c3dfef9ec88bf0d", "25c81989df183df01b3e8a0aad5dffbe"),
        "test": ("bef4ecab320f06d8554ea6380940ec79", "bb300cfdad3c16e7a12a480ee83cd310"),
    }


class Cifar10(_Published):
    """Photographs of 32 by 32 in ten classes. The archive's pickles can't run code."""

    NAME = "cifar"
    _SOURCE = ("https://dataset.bj.bcebos.com/cifar/cifar-10-python.tar.gz", "c58f30108f718f92721af3b95e74349a")
    _MEMBERS, _LABELS = {"train": "data_batch", "test": "test_batch"}, "labels"

    def __init__(
        self,
        data_file: Any = None,
        mode: str = "train",
        transform: Any = None,
        download: bool = True,
        backend: str | None = None,
    ) -> None:
        self._begin(mode, self._MEMBERS, transform, download, backend)
        self.data_file = self._file(data_file, "data_file", *self._SOURCE)
        members = _read_members(
            self.data_file, lambda name: os.path.basename(name).startswith(self._MEMBERS[self.mode])
        )
        if not members:
            raise ValueError(f"{self.data_file} has no member named {self._MEMBERS[self.mode]}")
        loaded = [paddle.load(io.BytesIO(members[name]), return_numpy=True) for name in sorted(members)]
        batches = [{key.decode() if isinstance(key, bytes) else key: each[key] for key in each} for each in loaded]
        self.images = np.concatenate([batch["data"] for batch in batches]).reshape(-1, 3, 32, 32)
        self.labels = np.concatenate([batch[self._LABELS] for batch in batches]).astype(np.int64)

    def __getitem__(self, idx: int) -> tuple[Any, np.ndarray]:
        return self._prepared(Image.fromarray(self.images[idx].transpose(1, 2, 0))), np.array(self.labels[idx])


class Cifar100(Cifar10):
    """Photographs of 32 by 32 in a hundred classes."""

    _SOURCE = ("https://dataset.bj.bcebos.com/cifar/cifar-100-python.tar.gz", "eb9058c3a382ffc7106e4002c42a8d85")
    _MEMBERS, _LABELS = {"train": "train", "test": "test"}, "fine_labels"


class Flowers(_Published):
    """Oxford's 102 flowers, with labels from 1. As in Paddle, "train" is the larger split. Needs SciPy."""

    NAME = "flowers"
    URL_PREFIX = "http://paddlemodels.bj.bcebos.com/flowers/"
    _SPLITS = {"train": "tstid", "test": "trnid", "valid": "valid"}

    def __init__(
        self,
        data_file: Any = None,
        label_file: Any = None,
        setid_file: Any = None,
        mode: str = "train",
        transform: Any = None,
        download: bool = True,
        backend: str | None = None,
    ) -> None:
        self._begin(mode, self._SPLITS, transform, download, backend)
        read, at = paddle.utils.try_import("scipy.io").loadmat, self.URL_PREFIX
        data_file = self._file(data_file, "data_file", f"{at}102flowers.tgz", "52808999861908f626f3c1f4e79d11fa")
        label_file = self._file(label_file, "label_file", f"{at}imagelabels.mat", "e0620be6f572b9609742df49c70aed4d")
        setid_file = self._file(setid_file, "setid_file", f"{at}setid.mat", "a5357ecc9cb78c4bef273ce3793fc85c")
        self.indexes = read(setid_file)[self._SPLITS[self.mode]][0].astype(np.int64)
        self.labels = read(label_file)["labels"][0][self.indexes - 1].astype(np.int64)[:, None]
        self._names = [f"jpg/image_{index:05d}.jpg" for index in self.indexes]
        self._members = _read_members(data_file, set(self._names).__contains__)

    def __getitem__(self, idx: int) -> tuple[Any, np.ndarray]:
        return self._prepared(Image.open(io.BytesIO(self._members[self._names[idx]]))), self.labels[idx].copy()


class VOC2012(_Published):
    """Pascal VOC's photographs, each with an image of its pixels' classes."""

    NAME = "voc2012"
    _SOURCE = ("https://dataset.bj.bcebos.com/voc/VOCtrainval_11-May-2012.tar", "6cd6e144f989b92b3379bac3b3de84fd")
    _SPLITS = {"train": "trainval", "test": "train", "valid": "val"}

    def __init__(
        self,
        data_file: Any = None,
        mode: str = "train",
        transform: Any = None,
        download: bool = True,
        backend: str | None = None,
    ) -> None:
        self._begin(mode, self._SPLITS, transform, download, backend)
        self.data_file, root = self._file(data_file, "data_file", *self._SOURCE), "VOCdevkit/VOC2012"
        listing = f"{root}/ImageSets/Segmentation/{self._SPLITS[self.mode]}.txt"
        found = _read_members(self.data_file, listing.__eq__)
        if not found:
            raise ValueError(f"{self.data_file} has no member named {listing}")
        names = found[listing].decode("utf-8-sig").split()
        self.data = [f"{root}/JPEGImages/{name}.jpg" for name in names]
        self.labels = [f"{root}/SegmentationClass/{name}.png" for name in names]
        self._members = _read_members(self.data_file, {*self.data, *self.labels}.__contains__)

    def __getitem__(self, idx: int) -> tuple[Any, Any]:
        image, label = (Image.open(io.BytesIO(self._members[names[idx]])) for names in (self.data, self.labels))
        return self._prepared(image), label if self.backend == "pil" else np.array(label).astype(self.dtype)
