"""The table of house prices that first tutorials fit a line to."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

import paddle
from paddle.io import Dataset
from paddle.utils.download import dataset_file

_URL, _MD5 = "https://paddlemodels.bj.bcebos.com/uci_housing/housing.data", "d4accdce7a25600298819f8e28e8d593"
_COLUMNS = 14


class UCIHousing(Dataset):
    """13 features, centred and divided by their range, and a price. The first 80% of the rows are for training."""

    def __init__(self, data_file: Any = None, mode: str = "train", download: bool = True) -> None:
        if mode.lower() not in ("train", "test"):
            raise AssertionError(f"mode is train or test, not {mode!r}")
        self.mode, self.dtype = mode.lower(), paddle.get_default_dtype()
        self.data_file = dataset_file(data_file, "data_file", download, "uci_housing", _URL, _MD5)
        numbers = np.array(Path(self.data_file).read_text("utf-8-sig").split(), np.float64)
        if not numbers.size or numbers.size % _COLUMNS:
            raise ValueError(f"{self.data_file} must hold rows of {_COLUMNS} numbers, and has {numbers.size} in all")
        table = numbers.reshape(-1, _COLUMNS)
        features = table[:, :-1]
        features[:] = (features - features.mean(0)) / np.ptp(features, 0)
        self.data = np.split(table, [len(table) * 4 // 5])[self.mode == "test"]

    def __getitem__(self, idx: int) -> tuple[np.ndarray, np.ndarray]:
        return self.data[idx, :-1].astype(self.dtype), self.data[idx, -1:].astype(self.dtype)

    def __len__(self) -> int:
        return len(self.data)
