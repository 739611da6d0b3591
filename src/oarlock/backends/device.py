"""The base of every backend whose memory the host cannot address."""

from __future__ import annotations

import functools
import gc
import math
import weakref
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from oarlock.backends import device_plan
from oarlock.compiler.inlining import inline
from oarlock.core.arrays import DeviceArray, Ints, memory_order
from oarlock.core.backend import Launcher, MemoryUse, Properties
from oarlock.core.devices import OutOfDeviceMemoryError
from oarlock.core.strides import dense_strides
from oarlock.ir.builder import decomposition
from oarlock.ir.graph import Graph, Node, aliases_input
from oarlock.ir.planning import GraphBackend

_MAX_NUMBERS = 1024


class DeviceBackend(GraphBackend):
    """The base class of a plug-in.

    A subclass gives memory and copies, and kernels for whichever primitives it likes.

    Views need no kernel. A primitive without one runs its decomposition, and failing that its reference on the host.
    """

    dlpack_kind: int | None = None  # DLPack's number for the device, if `address` is one that other libraries can use

    def __init__(self, kind: str, index: int) -> None:
        self.kind, self.index = kind, index
        members = {"__slots__": (), "backend": self}
        self.array: type[DeviceArray] = type("DeviceArray", (DeviceArray,), members)
        self.loose_array: type[DeviceArray] = type("LooseDeviceArray", (DeviceArray,), members | {"is_loose": True})
        self.peak = MemoryUse(0, 0)
        self._constants: dict[int, DeviceArray] = {}
        self._number = functools.lru_cache(_MAX_NUMBERS)(self._upload_number)

    @classmethod
    @abstractmethod
    def count(cls) -> int:
        """How many devices of this kind there are."""

    @abstractmethod
    def properties(self) -> Properties: ...

    @abstractmethod
    def allocate(self, size: int) -> Any:
        """An object that stands for `size` bytes, and frees them when it is dropped. Raises `MemoryError`."""

    @abstractmethod
    def memory_use(self) -> MemoryUse: ...

    @abstractmethod
    def write(self, memory: Any, offset: int, data: np.ndarray) -> None:
        """Copies bytes to the device. The caller may change `data` as soon as this returns."""

    @abstractmethod
    def read(self, memory: Any, offset: int, out: np.ndarray) -> None:
        """Fills `out` with bytes from the device, as they are after all earlier work."""

    @abstractmethod
    def copy_into(self, target: DeviceArray, source: DeviceArray) -> None:
        """Copies between two arrays of this device that have one shape and type, and any strides."""

    def kernel(self, node: Node) -> Launcher | None:
        """What runs a node, on inputs of any strides, and gives new arrays; or None if there is no kernel for it."""
        return None

    def has_kernel(self, node: Node) -> bool:
        """Override this where making a kernel is costly."""
        return self.kernel(node) is not None

    def writes_in_place(self, node: Node) -> bool:
        """Whether the node's kernel takes `into`, a dict of outputs' arrays, which may be among its inputs."""
        return False

    def address(self, array: DeviceArray) -> int:
        """A number for an array's first element, which no other live element has."""
        return (id(array.memory) << 40) + array.offset

    def pinned(self, size: int) -> Any:
        """A buffer of host memory that this device reads fastest."""
        return bytearray(size)

    def release_memory(self) -> None:
        self._number.cache_clear()

    def empty(self, shape: Ints, dtype: np.dtype, order: Sequence[int] | None = None) -> DeviceArray:
        """A new array. `order` lists its axes from the outermost in memory to the innermost."""
        strides = dense_strides(shape, order, dtype.itemsize)
        return self.array(self.new_memory(math.prod(shape) * dtype.itemsize), 0, shape, strides, dtype)

    def new_memory(self, size: int) -> Any:
        try:
            memory = self.allocate(size)
        except MemoryError:
            gc.collect()
            self.release_memory()
            try:
                memory = self.allocate(size)
            except MemoryError:
                used, total = self.memory_use().allocated, self.properties().total_memory
                raise OutOfDeviceMemoryError(
                    f"{self.name} is out of memory: {size:,} bytes were asked for, and {used:,} of {total:,} are in use"
                ) from None
        self.peak = MemoryUse(*map(max, self.peak, self.memory_use()))
        return memory

    def copy(self, array: DeviceArray, order: Sequence[int] | None = None) -> DeviceArray:
        out = self.empty(array.shape, array.dtype, memory_order(array) if order is None else order)
        self.copy_into(out, array)
        return out

    def upload(self, array: np.ndarray) -> DeviceArray:
        """A copy of a host array. Elements that broadcasting repeats are sent once, and stay repeated."""
        if array.size > 1 and any(size > 1 and not stride for size, stride in zip(array.shape, array.strides)):
            distinct = array[tuple([slice(None if stride else 1) for stride in array.strides])]
            return self.upload(distinct).broadcast(array.shape)
        order = memory_order(array)
        out = self.empty(array.shape, array.dtype, order)
        if array.size:
            self.write(out.memory, 0, np.ascontiguousarray(array.transpose(order)).reshape(-1).view(np.uint8))
        return out

    def download(self, array: DeviceArray) -> np.ndarray:
        if not array.size:
            return np.empty(array.shape, array.dtype)
        low, high = array.span()
        if high - low > array.nbytes:
            return self.download(self.copy(array))
        data = np.empty(high - low, np.uint8)
        self.read(array.memory, low, data)
        host = np.ndarray(array.shape, array.dtype, data, array.offset - low, array.strides)
        return host if high - low == array.nbytes else host.copy()

    def take(self, array: Any) -> DeviceArray:
        if array.__class__ is self.array:
            return array  # type: ignore[no-any-return]
        return array.recast(self.array) if array.__class__ is self.loose_array else self.upload(np.asarray(array))

    def take_number(self, array: Any) -> DeviceArray:
        """`take` for a 0-d array that is only read. Numbers that come again are not sent again."""
        return self._number(array.tobytes(), array.dtype) if isinstance(array, np.ndarray) else self.take(array)

    def _upload_number(self, data: bytes, dtype: np.dtype) -> DeviceArray:
        return self.upload(np.frombuffer(data, dtype).reshape(()))

    def constant(self, array: np.ndarray) -> DeviceArray:
        """A graph's constant, which all plans share for as long as it lives."""
        if not array.ndim:
            return self.take_number(array)
        if id(array) not in self._constants:
            self._constants[id(array)] = self.upload(np.asarray(array))
            weakref.finalize(array, self._constants.pop, id(array), None)
        return self._constants[id(array)]

    def expansion(self, node: Node) -> Graph | None:
        """What to run in the place of a node, or None to keep it."""
        if aliases_input(node) or node.primitive.decompose is None or self.has_kernel(node):
            return None
        return decomposition(node)

    def optimize(self, graph: Graph) -> Graph:
        return inline(graph, self.expansion)

    def plan(self, graph: Graph, arrays: Sequence[Any]) -> Launcher:
        return device_plan.DevicePlan(self, graph)
