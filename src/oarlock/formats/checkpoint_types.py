"""The types that a checkpoint may hold by default, and how each is built. None of them can run code of the file's."""

from __future__ import annotations

import importlib
import math
import pathlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from oarlock.core import dtypes
from oarlock.formats.checkpoint_arrays import MARK


class Pending:
    """Stands in for an object until its pickled state arrives. `finish` checks that state and builds the object."""

    def __init__(self, finish: Callable[[Any], Any]) -> None:
        self.finish = finish
        self.built: Any = self


class Recipe(NamedTuple):
    """How to treat a name in a pickle."""

    takes: tuple[type, ...] = ()  # the types of the arguments that it may be called with
    build: Callable[..., Any] | None = None  # called in its place
    value: Any = None  # what the name stands for, where that is not the object of that name
    has_attributes: bool = False  # its pickled state is a dict of attributes
    has_setstate: bool = False  # its own `__setstate__` is safe with any state


class Forbidden(Exception):
    """A stand-in was asked for more than it stands in for. The argument is the name that would do it."""


def _dtype(code: Any, *_flags: object) -> Pending:
    if not isinstance(code, (str, type)):
        raise ValueError("a dtype is damaged")
    return Pending(lambda state: _finished_dtype(np.dtype(code), state))


def _finished_dtype(dtype: np.dtype, state: tuple[Any, ...]) -> np.dtype:
    """NumPy's own `__setstate__` would let a file pass numbers off as pointers."""
    _, byte_order, subarray, names, fields, *_ = state
    extra = state[8] if len(state) > 8 else None
    if subarray is not None:
        return np.dtype((subarray[0], subarray[1]))
    if names is not None:
        formats, offsets = [fields[name][0] for name in names], [fields[name][1] for name in names]
        return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": state[5]})
    if dtype.kind in "mM" and extra is not None:
        unit, count = extra[1][:2]
        return np.dtype(f"{byte_order}{dtype.kind}8[{int(count)}{unit.decode()}]")
    if isinstance(extra, dict) and MARK in extra:
        return np.dtype(dtype, metadata={MARK: str(extra[MARK])})
    return dtype if dtype.newbyteorder(byte_order).isnative else dtype.newbyteorder(byte_order)


def _array(kind: type[np.ndarray], *_placeholders: object) -> Any:
    if kind is not np.ndarray:  # a subclass that the user has allowed
        return np.ndarray.__new__(kind, (0,), "b")
    return Pending(_finished_array)


def _finished_array(state: tuple[Any, ...]) -> np.ndarray:
    shape, dtype, fortran, data = state[-4:]
    if dtype.hasobject and (type(data) is not list or len(data) != math.prod(shape)):
        raise ValueError("an array of objects is damaged")
    array = np.empty(0)
    array.__setstate__((1, shape, dtype, fortran, data))  # it keeps large data without a copy
    return array


def _scalar(dtype: np.dtype, data: bytes | str) -> np.generic:
    if not data:
        return dtype.type()
    return np.frombuffer(data.encode("latin1") if isinstance(data, str) else data, dtype)[0]


def _from_buffer(data: bytes, dtype: np.dtype, shape: Any, order: Any, axes: Any = None) -> np.ndarray:
    flat = np.frombuffer(data, dtype)
    array = flat.reshape(shape, order=order) if axes is None else flat.reshape(shape).transpose(axes)
    return array if array.flags.writeable else array.copy()


def _latin1(text: str, encoding: str) -> bytes:
    if encoding != "latin1":
        raise Forbidden("_codecs.encode")
    return text.encode("latin1")


def _dense_tensor(*arguments: Any) -> np.ndarray:
    match arguments:
        case ("data", {"data": np.ndarray() as array}):
            return array
    raise Forbidden("builtins.eval")


def _windows_path(*parts: str) -> pathlib.PurePath:
    return _path(pathlib.PureWindowsPath(*parts))


def _posix_path(*parts: str) -> pathlib.PurePath:
    return _path(pathlib.PurePosixPath(*parts))


def _path(pure: pathlib.PurePath) -> pathlib.PurePath:
    """A path from another kind of system stays pure."""
    return pathlib.Path(pure) if type(pure) is type(pathlib.PurePath()) else pure


def _time_zone(key: str, _from_cache: object = True) -> Any:
    return importlib.import_module("zoneinfo").ZoneInfo(key)


def stand_in(build: Callable[..., Any]) -> Recipe:
    """The recipe for a name that is never looked up: `build` takes its place, and checks its own arguments."""
    return Recipe((object,), value=build)


_NONE = type(None)
_COLLECTION = (list, tuple, dict)
_SCALAR_TYPES = {np.dtype(code).type for code in np.typecodes["All"]} | {d.numpy.type for d in dtypes.BY_LABEL.values()}

RECIPES: dict[str, Recipe] = {
    **{f"builtins.{name}": Recipe(_COLLECTION) for name in ("tuple", "list", "dict", "set", "frozenset")},
    **{f"builtins.{name}": Recipe() for name in ("bool", "int", "float", "str", "bytes", "Ellipsis")},
    "builtins.bytearray": Recipe((bytes, str)),
    "builtins.complex": Recipe((float,)),
    "builtins.range": Recipe((int,)),
    "builtins.slice": Recipe((object,)),
    "builtins.eval": stand_in(_dense_tensor),
    "_codecs.encode": stand_in(_latin1),
    "argparse.Namespace": Recipe(has_attributes=True),
    "types.SimpleNamespace": Recipe(has_attributes=True),
    "array.array": Recipe((str, list)),
    "array._array_reconstructor": Recipe((type, str, int, bytes)),
    "collections.OrderedDict": Recipe(_COLLECTION, has_attributes=True),
    "collections.Counter": Recipe((dict,)),
    "collections.defaultdict": Recipe((object,)),
    "collections.deque": Recipe((list, tuple, int, _NONE)),
    **{f"datetime.{name}": Recipe((object,)) for name in ("date", "time", "datetime", "timedelta", "timezone")},
    "time.struct_time": Recipe((tuple, dict)),
    "zoneinfo.ZoneInfo": Recipe((str,)),
    "zoneinfo.ZoneInfo._unpickle": stand_in(_time_zone),
    "decimal.Decimal": Recipe((str,)),
    "fractions.Fraction": Recipe((int,)),
    "random.Random": Recipe(has_setstate=True),
    "uuid.UUID": Recipe(has_setstate=True),
    "pathlib.PurePosixPath": Recipe((str,)),
    "pathlib.PureWindowsPath": Recipe((str,)),
    "pathlib.PosixPath": Recipe((str,), _posix_path),
    "pathlib.WindowsPath": Recipe((str,), _windows_path),
    **{f"{kind.__module__}.{kind.__name__}": Recipe(value=kind) for kind in _SCALAR_TYPES},
    **dict.fromkeys(("numpy.bool", "numpy.bool_"), Recipe(value=np.bool_)),
    "numpy.ndarray": Recipe(),
    "numpy.dtype": Recipe((object,), _dtype),
    "numpy.core.multiarray._reconstruct": stand_in(_array),
    "numpy.core.multiarray.scalar": stand_in(_scalar),
    "numpy.core.numeric._frombuffer": stand_in(_from_buffer),  # protocol 5, from other programs
    **{f"paddle.{label}": Recipe(value=dtype) for label, dtype in dtypes.BY_LABEL.items()},
    "oarlock.dtypes.named": stand_in(dtypes.named),  # in the files of Oarlock 0.1
}

# Names that differ with the version of Python, NumPy, Paddle or the protocol.
_OTHER_SPELLINGS = (
    ("__builtin__.xrange", "builtins.range"),
    ("__builtin__.long", "builtins.int"),
    ("__builtin__.unicode", "builtins.str"),
    ("__builtin__.", "builtins."),
    ("numpy._core.", "numpy.core."),
    ("pathlib._local.", "pathlib."),
    ("paddle.fluid.libpaddle.", "paddle.base.libpaddle."),
)


def usual_name(name: str) -> str:
    """The spelling of a dotted name that `RECIPES` uses."""
    return next((usual + name[len(other) :] for other, usual in _OTHER_SPELLINGS if name.startswith(other)), name)
