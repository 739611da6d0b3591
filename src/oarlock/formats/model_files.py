"""Opens an exported model: a program in either format and the weights that belong to it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from oarlock.formats.program import ModelFileError, Program, Variable
from oarlock.formats.tensor_records import read_records

_BOMS_AND_SPACE = b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n"
_RECORD_START = bytes(16)


@dataclass(frozen=True)
class Source:
    """The bytes of a file, and what to call it in messages."""

    name: str
    data: bytes

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Source:
        return cls(os.fspath(path), Path(path).read_bytes())


def read_program(source: Source) -> Program:
    """Parse a program; its contents, not its name, tell the format."""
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
        if not program.output_names:
            raise ValueError("it has no outputs, so it is cut short or was not exported for inference")
        if len({variable.name for variable in program.inputs}) != len(program.inputs):
            raise ValueError("two of its inputs have the same name")
    except ValueError as error:
        raise ModelFileError(f"Can't read the program {source.name}: {error}") from None
    return program


def read_weights(source: Source, program: Program, program_name: str) -> dict[str, np.ndarray]:
    """Return the weights of `program` by key, after checking that they are the ones it declares."""
    try:
        if program.weights:
            _refuse_impostors(source.data)
        arrays = read_records(source.data)
        if len(arrays) != len(program.weights):
            raise ValueError(
                f"it holds {len(arrays)} tensors and {program_name} needs {len(program.weights)}; "
                "it is cut short or belongs to another model"
            )
        for key, array in zip(program.weights, arrays):
            _check_weight(program.variables[key], array, program_name)
    except ValueError as error:
        raise ModelFileError(f"Can't read the weights {source.name}: {error}") from None
    return dict(zip(program.weights, arrays))


def read_weight_folder(folder: str | os.PathLike[str], program: Program, program_name: str) -> dict[str, np.ndarray]:
    """Return the weights of an old export, which keeps each in a file named after it."""
    files = {entry.name: entry for entry in Path(folder).iterdir()}  # a name from the model is never made a path
    weights = {}
    for key in program.weights:
        name = program.variables[key].name
        if name not in files:
            raise ModelFileError(f"Can't read the weights in {os.fspath(folder)}: there is no file for {name!r}")
        alone = Program(program.body, program.variables, program.output_names, [key], program.legacy)
        weights |= read_weights(Source.read(files[name]), alone, program_name)
    return weights


def _check_weight(declared: Variable, array: np.ndarray, program_name: str) -> None:
    same_rank = len(declared.shape) == array.ndim
    same_shape = same_rank and all(want in (-1, got) for want, got in zip(declared.shape, array.shape))
    one_number = array.size == 1 and set(declared.shape) <= {1}  # old exporters mix up () and (1,)
    if not (same_shape or one_number) or declared.dtype != array.dtype:
        raise ValueError(
            f"it belongs to another model: {program_name} declares {declared.name!r} as {declared.dtype} "
            f"{list(declared.shape)}, and the file has {array.dtype} {list(array.shape)}"
        )


def _is_json(data: bytes) -> bool:
    # A `.pdmodel` starts with a newline and its first block's length, which may happen to be the code of a brace.
    text = data[:4096].translate(None, _BOMS_AND_SPACE)
    return text[:2] in (b'{"', b"{}", b"{")


def _refuse_impostors(data: bytes) -> None:
    """Name what failed downloads leave in place of a model."""
    start = data[:256].lstrip(_BOMS_AND_SPACE).lower()
    if not data:
        raise ValueError("it is empty")
    if start.startswith(b"version https://git-lfs"):
        raise ValueError("it is a Git LFS pointer; fetch the real file with `git lfs pull`")
    if start.startswith((b"<!doctype", b"<html", b"<?xml", b"<head")):
        raise ValueError("it is a web page; download the file itself")
    if data.startswith((b"PK\x03\x04", b"\x1f\x8b")) or data[257:262] == b"ustar":
        raise ValueError("it is an archive; unpack it first")
    if data.startswith((b"\x80\x02", b"\x80\x03", b"\x80\x04")):
        raise ValueError("it is a training checkpoint, which `paddle.load` reads; export the model with `jit.save`")
