"""Tensors as the plain NumPy arrays that checkpoints and datasets hold, and back."""

from __future__ import annotations

import numpy as np

from oarlock.core import dtypes
from oarlock.core.tensor import Tensor
from oarlock.ops.transfer import settle_on

# Gives the usual dtype object for one that is only equal to it, such as `longlong` or a dtype from a pickle.
_TENSOR_DTYPES = {dtype.numpy: dtype.numpy for dtype in dtypes.BY_LABEL.values()}

# Paddle stores bfloat16 as uint16 and both 8-bit floats as int8, so three dtypes can't be told from their stored form.
# It ignores the metadata of a NumPy dtype, which is therefore where we name them.
MARK = "holds"
_STORED_AS: dict[np.dtype, np.dtype] = {
    dtypes.bfloat16.numpy: np.dtype(np.uint16),
    dtypes.uint16.numpy: np.dtype(np.uint16, metadata={MARK: "uint16"}),
    dtypes.float8_e4m3fn.numpy: np.dtype(np.int8, metadata={MARK: "float8_e4m3fn"}),
    dtypes.float8_e5m2.numpy: np.dtype(np.int8, metadata={MARK: "float8_e5m2"}),
}


def as_stored(data: np.ndarray) -> np.ndarray:
    """View a tensor's data in the form that `as_tensor` reads: dtypes that NumPy lacks become their bit patterns."""
    stored = _STORED_AS.get(data.dtype)
    return data if stored is None else data.view(stored)


def plain_array(value: np.ndarray | Tensor) -> np.ndarray:
    """The stored form of a tensor or of an array, where an array of uint16 already stands for bfloat16."""
    if isinstance(value, Tensor):
        return as_stored(value.array())
    return value if value.dtype == np.uint16 else as_stored(value)


def as_tensor(array: np.ndarray) -> Tensor | np.ndarray:
    """Hand over `array` to a new tensor, reading uint16 as bfloat16. An array that no tensor can hold is returned."""
    dtype = array.dtype if array.dtype.isnative else array.dtype.newbyteorder("=")
    if dtype not in _TENSOR_DTYPES:
        return array
    if dtype.metadata and MARK in dtype.metadata:
        meant = dtypes.named(dtype.metadata[MARK]).numpy
    else:
        meant = dtypes.bfloat16.numpy if dtype == np.uint16 else _TENSOR_DTYPES[dtype]
    if not (array.flags.carray and array.dtype.isnative and type(array) is np.ndarray):
        array = np.array(array, dtype, order="C")
    return settle_on(Tensor.wrap(array.view(meant)), None)
