"""Unpickle data without running code that the file names."""

from __future__ import annotations

import collections
import math
import os
import pickle
from collections.abc import Collection
from typing import IO, Any

import numpy as np

from oarlock import dtypes, system
from oarlock.formats.checkpoint_arrays import MARK

ALLOW_VARIABLE = "OARLOCK_LOAD_ALLOW"


class Refused(pickle.UnpicklingError):
    """The file asks for something that isn't allowed."""


class PendingDtype:
    """Stands in for `numpy.dtype`, whose pickled state could pass numbers off as pointers."""

    def __init__(self, code: str, *_flags: object) -> None:
        if not isinstance(code, str):
            raise ValueError("a dtype is damaged")
        self.dtype = np.dtype(code)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, byte_order, subarray, names, fields, *_ = state
        extra = state[8] if len(state) > 8 else None
        if subarray is not None:
            self.dtype = np.dtype((subarray[0].dtype, subarray[1]))
        elif names is not None:
            formats, offsets = [fields[name][0].dtype for name in names], [fields[name][1] for name in names]
            self.dtype = np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": state[5]})
        elif self.dtype.kind in "mM" and extra is not None:
            unit, count = extra[1][:2]
            self.dtype = np.dtype(f"{byte_order}{self.dtype.kind}8[{int(count)}{unit.decode()}]")
        elif isinstance(extra, dict) and MARK in extra:
            self.dtype = np.dtype(self.dtype, metadata={MARK: str(extra[MARK])})
        elif not self.dtype.newbyteorder(byte_order).isnative:
            self.dtype = self.dtype.newbyteorder(byte_order)


class PendingArray:
    """Stands in for an array while its parts arrive, and checks them."""

    def __init__(self, *_arguments: object) -> None:
        self.array: np.ndarray | None = None

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        shape, pending, fortran, data = state[-4:]
        if pending.dtype.hasobject and (type(data) is not list or len(data) != math.prod(shape)):
            raise ValueError("an array of objects is damaged")
        array = np.empty(0)
        array.__setstate__((1, shape, pending.dtype, fortran, data))  # it keeps large data without a copy
        self.array = array


def _scalar(pending: PendingDtype, data: bytes | str) -> np.generic:
    if not data:
        return pending.dtype.type()
    return np.frombuffer(data.encode("latin1") if isinstance(data, str) else data, pending.dtype)[0]


def _from_buffer(data: bytes, pending: PendingDtype, shape: Any, order: Any, axes: Any = None) -> np.ndarray:
    flat = np.frombuffer(data, pending.dtype)
    array = flat.reshape(shape, order=order) if axes is None else flat.reshape(shape).transpose(axes)
    return array if array.flags.writeable else array.copy()


def _latin1(text: str, encoding: str) -> bytes:
    if encoding != "latin1":
        raise _refusal("_codecs.encode")
    return text.encode("latin1")


def _dense_tensor(*arguments: Any) -> Any:
    match arguments:
        case ("data", {"data": PendingArray() | np.ndarray() as array}):
            return array
    raise _refusal("builtins.eval")


def _refusal(name: str) -> Refused:
    return Refused(
        f"it asks for {name}, and a checkpoint may not run code. If you trust the file, "
        f"pass allow=[{name!r}] to paddle.load, or set {ALLOW_VARIABLE}={name}"
    )


_PLAIN: dict[str, Any] = {
    "collections.OrderedDict": collections.OrderedDict,
    "builtins.tuple": tuple,
    "builtins.list": list,
    "builtins.set": set,
    "builtins.complex": complex,
    "builtins.bytes": lambda: b"",
    "builtins.eval": _dense_tensor,
    "_codecs.encode": _latin1,
    "oarlock.dtypes.named": dtypes.named,
}
_NUMPY: dict[str, Any] = {
    "numpy.ndarray": PendingArray,
    "numpy.dtype": PendingDtype,
    "numpy.core.multiarray._reconstruct": PendingArray,
    "numpy.core.multiarray.scalar": _scalar,
    "numpy.core.numeric._frombuffer": _from_buffer,  # protocol 5, from other programs
}


class _IntoHugePages:
    """The unpickler reads a large array into the memory that it will keep; small pages would double the time."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.read, self.readline = file, file.read, file.readline
        if hasattr(file, "peek"):  # lets it read ahead
            self.peek = file.peek

    def readinto(self, memory: memoryview) -> int:
        system.prefer_huge_pages(memory)
        return self.file.readinto(memory)  # type: ignore[attr-defined]


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes], allowed: dict[str, Any]) -> None:
        super().__init__(_IntoHugePages(file), encoding="latin1")
        self.allowed = allowed

    def find_class(self, module: str, name: str) -> Any:
        full_name = f"{'builtins' if module == '__builtin__' else module}.{name}"
        numpy_name = full_name.replace("numpy._core.", "numpy.core.")
        if full_name in self.allowed:
            return self.allowed[full_name] or super().find_class(module, name)
        if numpy_name in _NUMPY and self.allowed:  # the user's classes need real arrays as they are built
            return super().find_class(module, name)
        function = _NUMPY.get(numpy_name) or _PLAIN.get(full_name)
        if function is None:
            raise _refusal(full_name)
        return lambda *arguments: function(*arguments)  # a file can set attributes on what it is given


def unpickle(file: IO[bytes], allow: Collection[Any] = ()) -> Any:
    """Read one pickle, in which arrays and dtypes may be left pending.

    `allow` holds more classes and functions that it may call, or their dotted names.
    """
    allowed: dict[str, Any] = {}
    for item in [*os.environ.get(ALLOW_VARIABLE, "").replace(",", " ").split(), *allow]:
        if isinstance(item, str):
            allowed[item] = None
        else:
            allowed[f"{item.__module__}.{item.__qualname__}"] = item
    return _Unpickler(file, allowed).load()
