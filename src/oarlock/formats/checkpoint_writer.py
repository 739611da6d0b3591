"""Write checkpoints as the pickles that PaddlePaddle writes, straight from the tensors' memory."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from typing import IO, Any, cast

import numpy as np

from oarlock.core.tensor import Tensor
from oarlock.formats.checkpoint_arrays import plain_array
from oarlock.formats.checkpoint_nests import walk

NAME_TABLE = "StructuredToParameterName@@"
SLICE_TABLE = "UnpackBigParamInfor@@"
SLICE_BYTES = 2**30 - 1  # the most that one array of a state dict takes under protocols 2 and 3

Reducer = Callable[[Any], Any]

_RECONSTRUCT = np.empty(0).__reduce__()[:2]


def write_checkpoint(file: IO[bytes], content: Any, protocol: int, reduce: Reducer) -> None:
    """Pickle `content` with protocol 2, 3 or 4. `reduce` is the `reducer_override` for all but arrays."""
    _refuse_tensor_keys(content)
    if _is_state_dict(content):
        content = _flat_form(content, sliced=protocol < 4)
    if protocol < 4:
        _Pickler(file, protocol, reduce).dump(content)
    else:
        _Pickler(_AsProtocol4(file), 5, reduce).dump(content)


def _refuse_tensor_keys(content: Any) -> None:
    """A tensor is stored as an array, which has no hash, so such a file would never open."""
    for item in walk(content):
        if isinstance(item, (dict, set, frozenset)) and _holds_tensor(list(item)):
            raise ValueError("a tensor can't be saved as a dict's key or in a set: use its name, or a list")


def _is_state_dict(content: Any) -> bool:
    return isinstance(content, dict) and all(
        isinstance(value, Tensor) or (isinstance(value, dict) and not _holds_tensor(value))
        for value in content.values()
    )


def _holds_tensor(root: Any) -> bool:
    return any(isinstance(item, Tensor) for item in walk(root))


def _array_of(tensor: Tensor) -> np.ndarray:
    return plain_array(tensor).view()  # an object of its own, so that tied weights are each stored


def _flat_form(state: dict[Any, Any], sliced: bool) -> dict[Any, Any]:
    flat = {key: _array_of(value) if isinstance(value, Tensor) else value for key, value in state.items()}
    flat[NAME_TABLE] = {key: value.name for key, value in state.items() if isinstance(value, Tensor)}
    table = {}
    for key, array in list(flat.items()) if sliced else ():
        if isinstance(array, np.ndarray) and array.size > (step := SLICE_BYTES // array.itemsize):
            elements = flat.pop(key).reshape(-1)
            slices = {
                f"{key}@@.{start // step}": elements[start : start + step] for start in range(0, array.size, step)
            }
            table[key] = {"OriginShape": array.shape, "slices": list(slices)}
            flat.update(slices)
    return flat | {SLICE_TABLE: table} if table else flat


class _AsProtocol4:
    """Relabels a protocol 5 pickle.

    Only protocol 5 writes from an array's own memory; under 4 the pickler copies every array and holds all the copies
    to the end. A read-only buffer is written exactly as protocol 4 writes bytes, so the header is all that differs.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.started = False

    def write(self, data: Any) -> None:
        if not self.started:
            self.started = True
            data = b"\x80\x04" + data[2:]
        self.file.write(data)


class _Pickler(pickle.Pickler):
    def __init__(self, file: Any, protocol: int, reduce: Reducer) -> None:
        super().__init__(file, protocol)
        self.lends_buffers, self.reduce = protocol == 5, reduce

    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, Tensor):
            return tuple, ((item.name, _array_of(item)),)
        if type(item) is not np.ndarray:
            return self.reduce(item)
        array = plain_array(item)
        if not self.lends_buffers or array.dtype.kind not in "biufc" or array.size == 0:
            return array.__reduce__()
        # Not a memoryview: the interpreter crashes when it collects one that is lent out, as after a failed save.
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        data.flags.writeable = False
        return *_RECONSTRUCT, (1, array.shape, array.dtype, False, pickle.PickleBuffer(cast(Any, data)))
