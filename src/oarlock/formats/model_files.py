"""Opens an exported model: a program in either format and the weights that belong to it."""

from __future__ import annotations

import glob
import io
import json
import math
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from oarlock.formats.atomic import current, open_current
from oarlock.formats.program import ModelFileError, StoredProgram, Variable
from oarlock.formats.side_files import is_side_file
from oarlock.formats.tensor_records import read_records

_RECORD_START = bytes(16)
_PROGRAM_SUFFIXES = (".json", ".pdmodel")
_OLD_NAMES = (("__model__", "__params__"), ("__model__.json", "__params__"), ("model", "params"))


class MissingModelError(FileNotFoundError, ValueError, RuntimeError):
    """A model's file is not there. Paddle raises one of the last two, depending on the function."""


@dataclass(frozen=True)
class Source:
    """The bytes of a file, and what to call it in messages."""

    name: str
    data: bytes

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Source:
        with _opened(name := os.fspath(path)) as file:
            return cls(name, file.read())


def _opened(name: str) -> BinaryIO:
    if not os.path.isfile(current(name)):
        raise MissingModelError(f"The model file {name} {'is a folder' if os.path.isdir(name) else 'does not exist'}")
    return open_current(name)


@dataclass(frozen=True)
class ExportFiles:
    """The paths of a program and its weights. The oldest exports have a folder with a file for each weight."""

    program: str
    weights: str

    @classmethod
    def with_prefix(cls, prefix: str) -> ExportFiles:
        for suffix in _PROGRAM_SUFFIXES:
            if os.path.isfile(prefix + suffix):
                return cls(prefix + suffix, prefix + ".pdiparams")
        raise MissingModelError(f"There is no model at {prefix}: neither {prefix}.json nor {prefix}.pdmodel exists")

    @classmethod
    def find(cls, place: str) -> ExportFiles:
        """The model whose files start with `place`, or else the one in that folder."""
        if not os.path.isdir(place) or any(os.path.isfile(place + suffix) for suffix in _PROGRAM_SUFFIXES):
            return cls.with_prefix(place)
        names = sorted(name for name in os.listdir(place) if not is_side_file(name))
        stems = [name.removesuffix(".pdiparams") for name in names if name.endswith(".pdiparams")]
        stems = stems or [name.removesuffix(".pdmodel") for name in names if name.endswith(".pdmodel")]
        stems = [stem for stem in stems if stem.rpartition(".")[0] not in stems]  # but for a layer's other methods
        if len(stems) == 1:
            return cls.with_prefix(os.path.join(place, stems[0]))
        for program, weights in _OLD_NAMES:
            if program in names:
                return cls(os.path.join(place, program), os.path.join(place, weights if weights in names else ""))
        found = f"several models ({', '.join(stems)}); name one" if stems else "no exported model"
        raise MissingModelError(f"The folder {place} holds {found}")

    @classmethod
    def at(cls, path: str) -> ExportFiles:
        """The model that a user names by one of its files, by their path without a suffix, or by their folder."""
        stem, suffix = os.path.splitext(path)
        if suffix in _PROGRAM_SUFFIXES:
            return cls(path, stem + ".pdiparams")
        return cls.find(stem if suffix == ".pdiparams" else path)

    @classmethod
    def named(cls, place: str, program: str | None, weights: str | None) -> ExportFiles:
        """The files of those names in the folder `place`, or with no names what `find` finds."""
        if not program and not weights:
            return cls.find(place)
        return cls(os.path.join(place, program or "__model__"), os.path.join(place, weights or ""))

    def methods(self) -> dict[str, ExportFiles]:
        """A layer's other methods: `PREFIX.NAME.json`, each with its own weights, if it has any."""
        prefix, suffix = os.path.splitext(self.program)
        found = {}
        for path in sorted(glob.glob(f"{glob.escape(prefix)}.*{glob.escape(suffix)}")) if suffix else ():
            name = path[len(prefix) + 1 : -len(suffix)]
            own = f"{prefix}.{name}.pdiparams"
            if name.isidentifier() and (os.path.isfile(own) or _starts_as_program(path)):
                found[name] = ExportFiles(path, own)
        return found

    def read_weights(self, program: StoredProgram) -> dict[str, np.ndarray]:
        if not program.weights and not os.path.isfile(self.weights):
            return {}
        if not self.weights:
            raise MissingModelError(f"{self.program} has weights, and no file for them is named")
        if not os.path.isdir(self.weights):
            return self._read(self.weights, program)
        files = {path.name: path for path in Path(self.weights).iterdir()}  # a name in a model is never made a path
        weights: dict[str, np.ndarray] = {}
        for key in program.weights:
            name = program.variables[key].name
            if name not in files:
                raise MissingModelError(f"The folder {self.weights} has no file for the weight {name!r}")
            weights |= self._read(str(files[name]), replace(program, weights=[key]))
        return weights

    def _read(self, path: str, program: StoredProgram) -> dict[str, np.ndarray]:
        with _opened(path) as file:
            return _weights_in(file, path, program, self.program)


def _starts_as_program(path: str) -> bool:
    with open(path, "rb") as file:
        return b'"base_code"' in file.read(64)


def read_program(source: Source, is_export: bool = True) -> StoredProgram:
    """Parse a program; its contents, not its name, tell the format. Only an export must have outputs."""
    try:
        _refuse_impostors(source.data)
        if source.data.startswith(_RECORD_START):
            raise ValueError("it holds weights; the program comes first and the weights second")
        if _is_json(source.data):
            from oarlock.formats.pir_reader import read_pir

            program = read_pir(source.data)
        else:
            from oarlock.formats.pdmodel_reader import read_pdmodel

            program = read_pdmodel(source.data)
        if is_export and not program.output_names:
            raise ValueError("it has no outputs, so it is cut short or was not exported for inference")
        if len({variable.name for variable in program.inputs}) != len(program.inputs):
            raise ValueError("two of its inputs have the same name")
    except ValueError as error:
        raise ModelFileError(f"Can't read the program {source.name}: {error}") from None
    return program


def read_weights(source: Source, program: StoredProgram, program_name: str) -> dict[str, np.ndarray]:
    """Return the weights of `program` by key, after checking that they are the ones it declares."""
    return _weights_in(io.BytesIO(source.data), source.name, program, program_name)


def _weights_in(file: BinaryIO, name: str, program: StoredProgram, program_name: str) -> dict[str, np.ndarray]:
    try:
        if program.weights:
            _refuse_impostors(file.read(4096))
            file.seek(0)
        arrays = read_records(file)
        if len(arrays) != len(program.weights):
            raise ValueError(
                f"it holds {len(arrays)} tensors and {program_name} needs {len(program.weights)}; "
                "it is cut short or belongs to another model"
            )
        for key, array in zip(program.weights, arrays):
            declared = program.variables[key]
            if (array.dtype, array.shape) == (declared.dtype, declared.shape) or not _is_of_quantizer(
                program, key, array
            ):
                _check_weight(declared, array, program_name)
    except ValueError as error:
        raise ModelFileError(f"Can't read the weights {name}: {error}") from None
    return dict(zip(program.weights, arrays))


def _is_of_quantizer(program: StoredProgram, key: str, array: np.ndarray) -> bool:
    """PaddleSlim declares int8 weights as floats, and stores scales and zero points in other shapes and types."""
    readers = {operator.kind for operator in program.body.walk() if key in operator.reads()}
    is_whole = array.size == math.prod(program.variables[key].shape)
    return is_whole and bool(readers) and readers <= {"quantize_linear", "dequantize_linear"}


def _check_weight(declared: Variable, array: np.ndarray, program_name: str) -> None:
    same_rank = len(declared.shape) == array.ndim
    same_shape = same_rank and all(want in (-1, got) for want, got in zip(declared.shape, array.shape))
    one_number = array.size == 1 and set(declared.shape) <= {1}  # old exporters mix up () and (1,)
    if not (same_shape or one_number) or declared.dtype != array.dtype:
        raise ValueError(
            f"it belongs to another model: {program_name} declares {declared.name!r} as {declared.dtype} "
            f"{list(declared.shape)}, and the file has {array.dtype} {list(array.shape)}"
        )


def _opening_text(data: bytes) -> str:
    """The start of a file as text, without its BOM or leading space."""
    return data[:4096].decode(json.detect_encoding(data), "replace").lstrip(" \t\r\n")


def _is_json(data: bytes) -> bool:
    # A `.pdmodel` starts with a newline and its first block's length, which may happen to be the code of a brace.
    text = _opening_text(data)
    return text[:1] == "{" and text[1:].lstrip(" \t\r\n")[:1] in ('"', "}", "")


def _refuse_impostors(data: bytes) -> None:
    """Name what failed downloads leave in place of a model."""
    start = _opening_text(data).lower()
    if not data:
        raise ValueError("it is empty")
    if start.startswith("version https://git-lfs"):
        raise ValueError("it is a Git LFS pointer; fetch the real file with `git lfs pull`")
    if start.startswith(("<!doctype", "<html", "<?xml", "<head")):
        raise ValueError("it is a web page; download the file itself")
    if data.startswith((b"PK\x03\x04", b"\x1f\x8b")) or data[257:262] == b"ustar":
        raise ValueError("it is an archive; unpack it first")
    if data.startswith((b"\x80\x02", b"\x80\x03", b"\x80\x04")):
        raise ValueError("it is a training checkpoint, which `paddle.load` reads; export the model with `jit.save`")
