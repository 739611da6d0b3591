"""Inputs of a model as `.npz` files: a predictor records them, and the quantiser calibrates on them."""

from __future__ import annotations

import hashlib
import os
import threading
import time
import warnings
import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from oarlock.formats.atomic import replacing

MAX_RUNS, MAX_BYTES = 200, 1 << 30  # in one model's folder


def model_tag(program: bytes) -> str:
    """What the name of a model's folder ends with."""
    return hashlib.sha256(program).hexdigest()[:8]


class InputRecorder:
    """Writes a file for each run into a folder of the model's own, until that is full."""

    def __init__(self, root: str | os.PathLike[str], program_path: str, program: bytes) -> None:
        name = Path(program_path).absolute().parent.name if os.path.isfile(program_path) else "model"
        self.folder = Path(root).expanduser().absolute() / f"{name}-{model_tag(program)}"
        self.folder.mkdir(parents=True, exist_ok=True)
        self._is_full = False

    def record(self, inputs: Mapping[str, np.ndarray]) -> None:
        """A disk that fails ends the recording, and the application goes on."""
        if self._is_full:
            return
        try:
            sizes = [path.stat().st_size for path in self.folder.glob("*.npz")]
            self._is_full = len(sizes) >= MAX_RUNS or sum(sizes) >= MAX_BYTES
            if not self._is_full:
                self._write(self.folder / f"{time.time_ns()}-{os.getpid()}-{threading.get_native_id()}.npz", inputs)
        except OSError as error:
            self._is_full = True
            warnings.warn(f"no more inputs are recorded in {self.folder}: {error}", stacklevel=3)

    def _write(self, path: Path, inputs: Mapping[str, np.ndarray]) -> None:
        # `np.savez` takes the names as keywords, and has some of its own.
        with replacing(path, sync=False) as file, zipfile.ZipFile(file, "w") as archive:
            for name, array in inputs.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)
