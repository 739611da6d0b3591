"""The float model's files, and the quantised model's."""

from __future__ import annotations

import contextlib
import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from oarlock.formats.export import Port, export, unused_name, write_files
from oarlock.formats.frozen import FrozenModel
from oarlock.formats.model_files import ExportFiles
from oarlock.formats.side_files import is_side_file
from oarlock.formats.signature import Signature
from oarlock.formats.tensor_records import write_record
from oarlock.ir.graph import Graph

_SETTINGS = (".yml", ".yaml", ".txt")  # toolkits keep their preprocessing and labels in these, beside the model


class Contents(NamedTuple):
    """Of a model's two files."""

    program: bytes
    weights: bytes

    @classmethod
    def of(cls, graph: Graph, signature: Signature, output_names: Sequence[str] | None = None) -> Contents:
        inputs = [variable.name for variable in signature.inputs]
        names = output_names or [unused_name(f"probe{at}", inputs) for at in range(len(graph.outputs))]
        exported, weights = export(graph, list(map(Port, inputs)), names), io.BytesIO()
        for array in exported.weights.values():
            write_record(weights, array)
        return cls(exported.program, weights.getvalue())

    def opened(self) -> FrozenModel:
        return FrozenModel.from_memory(*self)


def size_of(files: ExportFiles) -> int:
    weights = Path(files.weights)
    paths = {Path(files.program), *(weights.iterdir() if weights.is_dir() else [weights])}
    return sum(path.stat().st_size for path in paths if path.is_file())


class Destination:
    """The folder for the quantised model. It is checked before the work begins."""

    def __init__(self, folder: Path, source: ExportFiles) -> None:
        program = Path(source.program)
        stem = program.stem if program.suffix else "inference"
        self.folder, self.files = folder, [folder / f"{stem}.json", folder / f"{stem}.pdiparams"]
        self.settings = [path for path in program.parent.iterdir() if path.suffix in _SETTINGS and path.is_file()]
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir():
            raise NotADirectoryError(f"Can't write the model to {folder}: {nearest} is not a folder")
        if not os.access(nearest, os.W_OK):
            raise PermissionError(f"Can't write the model to {folder}: {nearest} is read-only")
        present = [path for path in folder.iterdir() if not is_side_file(path.name)] if folder.exists() else []
        inputs = [path for path in map(Path, (source.program, source.weights)) if path.is_file()]
        if any(path.exists() and path.samefile(given) for path in present for given in inputs):
            raise ValueError(f"The folder {folder} holds the model itself; name another for the quantised one")
        if others := sorted({path.name for path in present} - {path.name for path in self.files + self.settings}):
            raise ValueError(f"The folder {folder} holds other files, such as {others[0]}; name a new or empty one")

    def write(self, contents: Contents) -> None:
        """Writes all the files or none."""
        is_new = not self.folder.exists()
        copies = {self.folder / path.name: path.read_bytes() for path in self.settings}
        try:
            write_files({str(path): data for path, data in (dict(zip(self.files, contents)) | copies).items()})
        except BaseException:
            with contextlib.suppress(OSError):
                if is_new:
                    self.folder.rmdir()
            raise
