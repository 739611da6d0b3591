"""Well-known sets of labelled sounds. One whose folder is not in `DATA_HOME` is downloaded."""

from __future__ import annotations

import csv
import os
from pathlib import Path
from typing import Any

from oarlock.core.tensor import Tensor
from paddle._arguments import checked_choice
from paddle.audio import features
from paddle.audio.backends import load
from paddle.io import Dataset
from paddle.nn import Layer

__all__ = ["ESC50", "TESS"]

DATA_HOME = os.path.expanduser("~/.cache/paddle/dataset")

_FEATURES = {
    "spectrogram": lambda sr, **options: features.Spectrogram(**options),
    "melspectrogram": features.MelSpectrogram,
    "logmelspectrogram": features.LogMelSpectrogram,
    "mfcc": features.MFCC,
}


class AudioClassificationDataset(Dataset):
    """Pairs of a file's samples, or of their features, and its label. Further keywords go to the features' layer."""

    def __init__(
        self, files: list[str], labels: list[int], feat_type: str = "raw", sample_rate: int | None = None, **kwargs: Any
    ) -> None:
        self.feat_type = checked_choice(type(self).__name__, "feat_type", feat_type, ("raw", *_FEATURES))
        self.files, self.labels, self.sample_rate, self.feat_config = files, labels, sample_rate, kwargs
        self._layers: dict[int, Layer] = {}  # by sample rate

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        samples, rate = load(self.files[index])
        if self.sample_rate not in (None, rate):
            raise ValueError(f"{self.files[index]} has a rate of {rate} Hz, and not {self.sample_rate}")
        if self.feat_type != "raw":
            if rate not in self._layers:
                self._layers[rate] = _FEATURES[self.feat_type](sr=rate, **self.feat_config)  # type: ignore[operator]
            samples = self._layers[rate](samples)
        return samples.squeeze(0), self.labels[index]


def _folder(path: str, archive: dict[str, str]) -> Path:
    from paddle.utils.download import get_path_from_url

    if not Path(DATA_HOME, path).is_dir():
        get_path_from_url(archive["url"], DATA_HOME, archive["md5"])
    return Path(DATA_HOME, path)


def _is_training(dataset: str, mode: str, split: int, folds: int) -> bool:
    checked_choice(dataset, "split", split, range(1, folds + 1))
    return checked_choice(dataset, "mode", mode, ("train", "dev", "test")) == "train"


class ESC50(AudioClassificationDataset):
    """2,000 everyday sounds of 50 classes. Of the five folds, "dev" is the fold `split`, and "train" the others."""

    archive = {
        "url": "https://paddleaudio.bj.bcebos.com/datasets/ESC-50-master.zip",
        "md5": "7771e4b9d86d0945acce719c7a59305a",
    }
    audio_path, meta = "ESC-50-master/audio", "ESC-50-master/meta/esc50.csv"
    label_list = (  # noqa: SIM905
        "Dog|Rooster|Pig|Cow|Frog|Cat|Hen|Insects (flying)|Sheep|Crow|Rain|Sea waves|Crackling fire|Crickets|"
        "Chirping birds|Water drops|Wind|Pouring water|Toilet flush|Thunderstorm|Crying baby|Sneezing|Clapping|"
        "Breathing|Coughing|Footsteps|Laughing|Brushing teeth|Snoring|Drinking, sipping|Door knock|Mouse click|"
        "Keyboard typing|Door, wood creaks|Can opening|Washing machine|Vacuum cleaner|Clock alarm|Clock tick|"
        "Glass breaking|Helicopter|Chainsaw|Siren|Car horn|Engine|Train|Church bells|Airplane|Fireworks|Hand saw"
    ).split("|")

    def __init__(
        self, mode: str = "train", split: int = 1, feat_type: str = "raw", archive: Any = None, **kwargs: Any
    ) -> None:
        is_training, folder = _is_training("ESC50", mode, split, 5), _folder(self.audio_path, archive or self.archive)
        with open(Path(DATA_HOME, self.meta), encoding="utf-8-sig", newline="") as file:
            rows = [row for row in csv.DictReader(file) if (int(row["fold"]) != split) == is_training]
        files, labels = [str(folder / row["filename"]) for row in rows], [int(row["target"]) for row in rows]
        super().__init__(files, labels, feat_type, **kwargs)


class TESS(AudioClassificationDataset):
    """2,800 words spoken with seven emotions. The files, in the order of their paths, are dealt into `n_folds`."""

    archive = {
        "url": "https://bj.bcebos.com/paddleaudio/datasets/TESS_Toronto_emotional_speech_set.zip",
        "md5": "1465311b24d1de704c4c63e4ccc470c7",
    }
    audio_path = "TESS_Toronto_emotional_speech_set"
    label_list = ["angry", "disgust", "fear", "happy", "neutral", "ps", "sad"]

    def __init__(
        self,
        mode: str = "train",
        n_folds: int = 5,
        split: int = 1,
        feat_type: str = "raw",
        archive: Any = None,
        **kwargs: Any,
    ) -> None:
        is_training = _is_training("TESS", mode, split, n_folds)
        paths = sorted(_folder(self.audio_path, archive or self.archive).rglob("[!.]*.wav"))
        paths = [path for at, path in enumerate(paths) if (at % n_folds + 1 != split) == is_training]
        labels = [self.label_list.index(path.stem.rpartition("_")[2]) for path in paths]
        super().__init__(list(map(str, paths)), labels, feat_type, **kwargs)
