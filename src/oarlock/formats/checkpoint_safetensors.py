"""Flat dicts of tensors in the safetensors format."""

from __future__ import annotations

from typing import IO, Any

import ml_dtypes
import numpy as np

from oarlock.core.tensor import Tensor

_DTYPES: dict[str, Any] = {
    "BOOL": np.bool_,
    "BF16": ml_dtypes.bfloat16,
    "F8_E4M3": ml_dtypes.float8_e4m3fn,
    "F8_E5M2": ml_dtypes.float8_e5m2,
    "C64": np.complex64,
    **{f"F{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"I{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"U{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}


def write_safetensors(file: IO[bytes], state: Any) -> None:
    """Write a dict from strings to tensors or arrays."""
    if not isinstance(state, dict):
        raise ValueError(f"safetensors holds a dict of tensors, not a {type(state).__name__}")
    arrays = {}
    for key, value in state.items():
        array = value.array() if isinstance(value, Tensor) else value
        if not isinstance(key, str) or not isinstance(array, np.ndarray):
            raise ValueError(f"safetensors holds only tensors named by strings; {key!r} is a {type(value).__name__}")
        if array.dtype not in _DTYPES.values():
            raise ValueError(f"safetensors can't hold {key!r}, whose dtype is {array.dtype}")
        arrays[key] = np.asarray(array, order="C")
    import safetensors.numpy

    file.write(safetensors.numpy.save(arrays))


def read_safetensors(file: IO[bytes]) -> dict[str, np.ndarray]:
    """Read the rest of `file`, and return its arrays sorted by name."""
    import safetensors

    return {
        key: np.frombuffer(entry["data"], _DTYPES[entry["dtype"]]).reshape(entry["shape"])
        for key, entry in sorted(safetensors.deserialize(file.read()), key=lambda pair: pair[0])
    }
