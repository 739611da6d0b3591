"""Reads and checks the inputs that a model is calibrated on."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from oarlock.core.tensor import Tensor
from oarlock.formats.recorded_inputs import model_tag
from oarlock.formats.signature import Signature


def _files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix.lower() in (".npy", ".npz") and path.name[0] != ".")


def sample_files(folder: Path, program: bytes) -> list[Path]:
    """Those in `folder`, or in the folder within it where a predictor recorded this model's."""
    if not folder.is_dir():
        raise FileNotFoundError(f"The calibration folder {folder} does not exist")
    files = _files_in(folder) or [
        x for inner in sorted(folder.glob(f"*-{model_tag(program)}/")) for x in _files_in(inner)
    ]
    if not files:
        raise ValueError(f"The calibration folder {folder} holds no .npy or .npz file, and no recording of this model")
    if len(files) < 2:
        raise ValueError(f"The calibration folder {folder} holds one input; at least one more is needed, to hold back")
    return files


def spread(files: Sequence[Path], count: int) -> list[Path]:
    """At most `count` of them, evenly spaced."""
    count = min(count, len(files))
    return [files[number * len(files) // count] for number in range(count)]


def _arrays(path: Path, names: Sequence[str]) -> list[np.ndarray]:
    try:
        with open(path, "rb") as file:
            stored = np.load(file, allow_pickle=False)
            arrays = stored if isinstance(stored, np.ndarray) else dict(stored)
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError("it is damaged, or holds something other than NumPy's arrays of numbers") from error
    if isinstance(arrays, np.ndarray):
        if len(names) != 1:
            raise ValueError(f"it holds one array, and the model needs an .npz file with the inputs {list(names)}")
        return [arrays]
    if set(arrays) != set(names):
        raise ValueError(f"it holds the arrays {list(arrays)}, and the model's inputs are {list(names)}")
    return [np.asarray(arrays[name]) for name in names]


def read_sample(path: Path, signature: Signature) -> list[Tensor]:
    """The inputs of one run."""
    names = [variable.name for variable in signature.inputs]
    try:
        arrays = _arrays(path, names)
        inputs = signature.checked([Tensor.wrap(np.asarray(x, x.dtype.newbyteorder("="), order="C")) for x in arrays])
        for name, array in zip(names, arrays):
            if np.isnan(array).any():
                raise ValueError(f"the input {name!r} holds NaN")
            if not array.size:
                raise ValueError(f"the input {name!r} is empty")
    except (ValueError, TypeError) as error:
        raise ValueError(f"Can't calibrate on {path}: {error}") from error
    return inputs
