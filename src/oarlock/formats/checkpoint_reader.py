"""Read whatever `paddle.save` writes: pickles, binary tensor records and safetensors."""

from __future__ import annotations

import pickle
from collections.abc import Collection, Mapping
from typing import IO, Any

import numpy as np

from oarlock.core.tensor import Tensor
from oarlock.formats.checkpoint_arrays import as_stored, as_tensor
from oarlock.formats.checkpoint_nests import rebuild, walk
from oarlock.formats.checkpoint_safetensors import read_safetensors
from oarlock.formats.checkpoint_types import Pending, Recipe
from oarlock.formats.checkpoint_unpickler import Refused, unpickle
from oarlock.formats.checkpoint_writer import NAME_TABLE, SLICE_TABLE
from oarlock.formats.tensor_records import read_records

_FOREIGN = {
    b"version https://git-lfs": "it is a Git LFS pointer; fetch the real file with `git lfs pull`",
    b"PK\x03\x04": "it is a zip archive, such as PyTorch and numpy.savez write",
    b"\x1f\x8b": "it is compressed with gzip; unpack it first",
    b"\x93NUMPY": "it is a NumPy array file; open it with numpy.load",
    b"<": "it is HTML or XML, perhaps the error page of a download",
    b"{": "it is JSON; an exported model opens with paddle.jit.load",
}


def read_checkpoint(
    file: IO[bytes],
    label: str,
    *,
    as_arrays: bool = False,
    keep_names: bool = False,
    allow: Collection[Any] = (),
    recipes: Mapping[str, Recipe] | None = None,
) -> Any:
    """Read the next object from `file`. Whatever is wrong with it is a ValueError that names `label`."""
    try:
        return _read(file, _Converter(as_arrays), keep_names, allow, recipes)
    except OSError:
        raise
    except Refused as error:
        raise ValueError(f"can't load {label}: {error}") from None
    except Exception as error:  # damaged bytes can bring out an exception of any type
        raise ValueError(f"can't load {label}: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    if isinstance(error, _NotACheckpoint):
        return str(error)
    if isinstance(error, EOFError) or (isinstance(error, pickle.UnpicklingError) and "truncated" in str(error)):
        return "it is cut short; the save or the download did not finish"
    if isinstance(error, RecursionError):
        return "it is nested more deeply than Python's recursion limit allows"
    if isinstance(error, MemoryError):
        return "it needs more memory than there is, or is damaged"
    if isinstance(error, ImportError):
        return f"a module that it needs is missing ({error})"
    return f"it is damaged ({type(error).__name__}: {error})"


class _NotACheckpoint(ValueError):
    pass


def _read(
    file: IO[bytes],
    converter: _Converter,
    keep_names: bool,
    allow: Collection[Any],
    recipes: Mapping[str, Recipe] | None,
) -> Any:
    position = file.tell()
    start = file.read(32)
    file.seek(position)
    if not start:
        raise _NotACheckpoint("nothing is left to read" if position else "it is empty")
    if start[:4] == bytes(4):
        arrays = read_records(file.read())
        if len(arrays) > 1:
            raise _NotACheckpoint(
                f"it holds {len(arrays)} tensors without names, as an export's weights do; give the export's path "
                "without the suffix"
            )
        return converter.convert(as_stored(arrays[0]))
    if start[4:9] == b"\0\0\0\0{":
        return {key: converter.convert(as_stored(array)) for key, array in read_safetensors(file).items()}
    if start[0] not in b"\x80(}]":
        causes = (cause for magic, cause in _FOREIGN.items() if start.startswith(magic))
        raise _NotACheckpoint(next(causes, f"it is not a checkpoint; it begins with {start[:16]!r}"))
    return _restore(unpickle(file, allow, recipes), converter, keep_names)


def _restore(content: Any, converter: _Converter, keep_names: bool) -> Any:
    has_pairs = False
    for item in walk(content):
        if type(item) is Pending:
            raise ValueError("an array or a dtype has no data")
        has_pairs = has_pairs or _is_pair(item)
    if isinstance(content, dict):
        for key, entry in content.pop(SLICE_TABLE, {}).items():
            content[key] = _join([content.pop(part) for part in entry["slices"]]).reshape(entry["OriginShape"])
        if NAME_TABLE in content and not any(map(_is_pair, content.values())):
            for key, name in (content[NAME_TABLE] if keep_names else content.pop(NAME_TABLE)).items():
                if isinstance(content.get(key), np.ndarray):
                    content[key] = converter.convert(content[key], name)
            return content
    return rebuild(content, converter.convert_pair if has_pairs else converter.convert, everywhere=has_pairs)


def _join(slices: list[np.ndarray]) -> np.ndarray:
    """Concatenate, letting go of each slice once it is copied."""
    whole = np.empty(sum(part.size for part in slices), slices[0].dtype)
    stop = whole.size
    while slices:
        start = stop - slices[-1].size
        whole[start:stop], stop = slices.pop(), start
    return whole


def _is_pair(item: Any) -> bool:
    return type(item) is tuple and len(item) == 2 and isinstance(item[0], str) and isinstance(item[1], np.ndarray)


class _Converter:
    """Turns loaded arrays into what the caller asked for."""

    def __init__(self, as_arrays: bool) -> None:
        self.as_arrays = as_arrays
        self.taken: set[int] = set()  # addresses; an array that the file holds twice gives two separate tensors

    def convert(self, item: Any, name: str | None = None) -> Any:
        if not isinstance(item, np.ndarray):
            return item
        if self.as_arrays:
            return item
        if item.ctypes.data in self.taken:
            item = item.copy()
        self.taken.add(item.ctypes.data)
        tensor = as_tensor(item)
        if not isinstance(tensor, Tensor):
            return item if name is None else (name, item)
        if name:
            tensor.name = name
        return tensor

    def convert_pair(self, item: Any) -> Any:
        return self.convert(item[1], item[0]) if _is_pair(item) else item
