"""Reads the objects of PaddlePaddle's own that its checkpoints hold: dtypes and random states."""

from __future__ import annotations

import warnings
import zlib
from typing import Any

from oarlock.core import dtypes
from oarlock.formats.checkpoint_types import Pending, Recipe, stand_in
from oarlock.formats.tensor_records import DTYPE_OF_CODE

# Paddle has two enumerations of dtypes. `paddle.dtype` is the first in version 2 and the second in version 3.
_VAR_TYPES = {code: dtype.name for code, dtype in DTYPE_OF_CODE.items()} | {36: "uint16"}
_DATA_TYPES = {
    **dict(enumerate(("bool", "uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64"), 1)),
    **{10: "float32", 11: "float64", 12: "complex64", 13: "complex128", 15: "float16", 16: "bfloat16"},
    **{17: "float8_e4m3fn", 18: "float8_e5m2"},
}
_ENUMERATIONS = {2: _VAR_TYPES, 3: _DATA_TYPES}
_LIBRARY = "paddle.base.libpaddle"


class PaddleTypes:
    """The recipes for one reading of one file, which also gather signs of the version that wrote it."""

    def __init__(self, version: int | None = None) -> None:
        self.version = version
        self.guesses: dict[int, int] = {}  # for a code that both enumerations have, the version that was assumed
        self.recipes: dict[str, Recipe] = {
            "paddle.dtype": stand_in(lambda: Pending(self._either_type)),
            f"{_LIBRARY}.DataType": stand_in(lambda: Pending(lambda code: self._named_type(_DATA_TYPES, code, 2))),
            f"{_LIBRARY}.VarDesc": stand_in(lambda: None),
            f"{_LIBRARY}.VarDesc.VarType": stand_in(lambda: Pending(lambda code: self._named_type(_VAR_TYPES, code))),
            f"{_LIBRARY}.GeneratorState": stand_in(lambda: Pending(self._random_state)),
        }

    def guessed_wrongly(self) -> bool:
        """Whether a later part of the file has shown that an earlier dtype was misread."""
        return self.version is not None and any(guess != self.version for guess in self.guesses.values())

    def warn_of_guesses(self) -> None:
        for code, guess in self.guesses.items() if self.version is None else ():
            warnings.warn(
                f"the checkpoint holds a dtype object that means {_VAR_TYPES[code]} to PaddlePaddle 2 and "
                f"{_DATA_TYPES[code]} to PaddlePaddle 3, and does not say which wrote it; it is read as "
                f"{_ENUMERATIONS[guess][code]}. Its tensors are not affected",
                stacklevel=2,
            )

    def _named_type(self, labels: dict[int, str], code: int, version: int | None = None) -> dtypes.DType:
        self.version = self.version or version
        if code not in labels:
            raise ValueError(f"the dtype numbered {code} is unknown")
        return dtypes.named(labels[code])

    def _either_type(self, code: int) -> dtypes.DType:
        versions = [version for version, labels in _ENUMERATIONS.items() if code in labels]
        if len(versions) < 2:
            version = versions[0] if versions else 3
            return self._named_type(_ENUMERATIONS[version], code, version)
        if self.version is None:
            self.guesses[code] = 3 if _DATA_TYPES[code] == "bool" else 2  # whichever gives the commoner type
        return self._named_type(_ENUMERATIONS[self.version or self.guesses[code]], code)

    def _random_state(self, state: tuple[Any, ...]) -> tuple[int, int]:
        """A state of our generator with the same seed, at a position that follows from Paddle's."""
        _device, seed, offset, *engine = state
        if not engine:
            self.version = self.version or 2
            return int(seed), int(offset)
        self.version = self.version or 3
        return int(seed), int(offset) + zlib.crc32(bytes(engine[0][:]))
