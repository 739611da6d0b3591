"""Keeps a model's graphs and templates in the cache, so that the next start need not read, fold and lower it again.

An entry is a pickle. Like the machine code beside it, it is trusted, and it holds nothing that a model's file could
make into code. It refers to the weights by their place in their own file, and holds only those that folding changed.
"""

from __future__ import annotations

import ctypes
import hashlib
import importlib
import io
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

import oarlock
from oarlock.backends import cpu
from oarlock.backends.cpu import isa
from oarlock.backends.cpu.codegen import jit
from oarlock.compiler import cache
from oarlock.core import dims, dtypes
from oarlock.core.primitive import PRIMITIVES, Primitive
from oarlock.formats.atomic import current, open_current
from oarlock.formats.tensor_records import Place, places_in
from oarlock.installation import frozen_build
from oarlock.ir.graph import Node, Value
from oarlock.runtime.pausing import collector_paused
from oarlock.runtime.runner import Runner

MAX_WEIGHT_BYTES = 128 << 20  # hashing more takes longer than the work that an entry spares
_ALIGNMENT = 16


def takes(weights_path: str) -> bool:
    return os.path.isfile(path := current(weights_path)) and os.path.getsize(path) <= MAX_WEIGHT_BYTES


def _files_in(folder: str) -> Iterator[tuple[str, os.stat_result]]:
    """On Windows a listing brings each file's status along, and asking for it apart is slow."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if not entry.is_dir():
            yield entry.path, entry.stat()
        elif entry.name != "__pycache__":
            yield from _files_in(entry.path)


def _installation() -> list[Any] | None:
    """Tells this copy of Oarlock from any other. None if a file has changed since the process began."""
    if build := frozen_build():
        return [oarlock.__version__, build]
    files = list(_files_in(os.path.dirname(oarlock.__file__)))
    if any(cpu.LOADED_AT <= status.st_mtime <= cpu.LOADED_AT + 1e6 for _, status in files):
        return None
    # Archives, such as a container's layers, keep whole seconds.
    return [oarlock.__version__, *[(path, status.st_size, int(status.st_mtime)) for path, status in files]]


class Entry:
    """The cache's entry for a model's contents, on this processor and with this software.

    It is a digest of the processor, the length of its arrays' bytes, those bytes, and then the pickles. `weights` are
    views of their file's bytes.
    """

    def __init__(self, program: bytes, weights_path: str, switches: Mapping[str, object]) -> None:
        """`switches` are all the settings that change the model's graphs."""
        installation = _installation()
        self._payload: np.ndarray | None = None
        self._places: list[Place] = []
        self.weights: list[np.ndarray] = []
        with open_current(weights_path) as file:
            self._data = np.fromfile(file, np.uint8)

        def look_up() -> None:
            digest = hashlib.sha256(hashlib.sha256(program).digest())
            digest.update(self._data.data)
            self._key = repr((digest.hexdigest(), switches, installation, sys.version, np.__version__, isa.caches()))
            self._payload = cache.read(self._key, cache.MODEL)

        # Hashing needs no interpreter lock, so it goes on while LLVM is imported to name the processor.
        self._key, thread = "", threading.Thread(target=look_up if installation else None)
        thread.start()
        self._target = hashlib.sha256(repr((isa.current(), jit.target())).encode()).digest()
        thread.join()

    def parse_weights(self, check: Callable[[bytes], object]) -> None:
        """For when nothing could be read. `check` raises unless the file's bytes are the model's weights."""
        check(data := self._data.tobytes())
        self._use(places_in(data))

    def _use(self, places: list[Place]) -> None:
        self._places, self.weights = places, [place.aligned(self._data) for place in places]

    def read(self) -> Any:
        """What was written, or None."""
        payload, self._payload = self._payload, None
        if payload is None or payload[: len(self._target)].tobytes() != self._target:
            return None
        payload = payload[len(self._target) :]
        end = _ALIGNMENT + int.from_bytes(payload[:_ALIGNMENT].tobytes(), "little")
        unpickler = pickle.Unpickler(io.BytesIO(payload[end:].data), buffers=[self._data, payload[_ALIGNMENT:end]])
        with collector_paused():
            _, places, content = unpickler.load()
            for value, producer in unpickler.load():
                value.producer = producer
        self._use(places)
        return content

    def write(self, content: Any) -> None:
        if not self._key:
            return
        pickler = _Pickler(pickles := io.BytesIO(), self._data)
        try:
            with collector_paused():
                pickler.dump((pickler.buffers, self._places, content))
                pickler.dump([(value, value.producer) for value in pickler.values if value.producer in pickler.nodes])
        except (pickle.PicklingError, RuntimeError, AttributeError, TypeError):  # it only costs the next start time
            return
        length = len(pickler.elements).to_bytes(_ALIGNMENT, "little")
        cache.write(self._key, b"".join([self._target, length, pickler.elements, pickles.getbuffer()]), cache.MODEL)


def _primitive(name: str, modules: Sequence[str]) -> Primitive:
    for module in modules if name not in PRIMITIVES else ():
        importlib.import_module(module)
    return PRIMITIVES[name]


def _symbol() -> dims.Symbol | None:
    return dims.as_symbol(dims.unknown())


def _call(function: str, arguments: Sequence[dims.Dim]) -> Any:
    (((atom, _),),) = dims.call(function, *arguments).terms
    return atom


class _Bytes:
    """Stands for an array of bytes that reading will supply. Unlike a `PickleBuffer`, it is pickled only once."""

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (pickle.PickleBuffer(bytearray()),)


class _Pickler(pickle.Pickler):
    """Arrays become views of the weights' bytes or of `elements`, with their own strides, which templates hold too."""

    def __init__(self, file: io.BytesIO, weights: np.ndarray) -> None:
        super().__init__(file, protocol=5, buffer_callback=lambda _: False)
        self.weights, self.elements, self.buffers = weights, bytearray(), (_Bytes(), _Bytes())
        self.starts: dict[tuple[int, int], int] = {}  # in `elements`, of each range of addresses that was copied there
        self.values: list[Value] = []
        self.nodes: set[Node] = set()

    def reducer_override(self, thing: Any) -> Any:
        kind = type(thing)
        if kind is Value:  # without its producer, so that the depth of a graph is no depth of recursion
            self.values.append(thing)
            return Value, (thing.spec, None, thing.constant, thing.known, thing.detached)
        if kind is Node:
            self.nodes.add(thing)
            return Node, (thing.primitive, thing.inputs, thing.attrs, thing.outputs, thing.binds)
        if kind is np.ndarray and not thing.dtype.hasobject:
            return self._array(thing) if thing.size else (np.empty, (thing.shape, thing.dtype))
        if isinstance(thing, Primitive):
            modules = {getattr(rule, "__module__", None) or "" for rule in vars(thing).values()}
            return _primitive, (thing.name, sorted(name for name in modules if name.startswith("oarlock.")))
        if kind is Runner:
            return Runner.__new__, (Runner,), thing.essentials()
        if kind is dtypes.DType:  # by itself it is pickled as a name in `paddle`
            return dtypes.named, (thing.label,)
        if kind is dims.Symbol:  # its serial number means something else in another process
            return _symbol, ()
        if kind is dims.Call:
            return _call, (thing.function, thing.arguments)
        return (dims.Expr, (thing.terms,)) if kind is dims.Expr else NotImplemented

    def _array(self, array: np.ndarray) -> Any:
        reaches = [(size - 1) * stride for size, stride in zip(array.shape, array.strides)]
        below, length = -sum(min(reach, 0) for reach in reaches), sum(map(abs, reaches)) + array.itemsize
        buffer, start = self.buffers[0], array.ctypes.data - self.weights.ctypes.data
        if not 0 <= start < self.weights.size:
            if (span := (array.ctypes.data - below, length)) not in self.starts:
                self.starts[span] = len(self.elements)
                self.elements += ctypes.string_at(*span) + bytes(-length % _ALIGNMENT)
            buffer, start = self.buffers[1], self.starts[span] + below
        return np.ndarray, (array.shape, array.dtype, buffer, start, array.strides)
