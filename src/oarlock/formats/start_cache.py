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
from collections.abc import Sequence
from typing import Any

import numpy as np

import oarlock
from oarlock.backends import cpu
from oarlock.backends.cpu import isa
from oarlock.backends.cpu.codegen import jit
from oarlock.compiler import cache
from oarlock.core import dims
from oarlock.core.primitive import PRIMITIVES, Primitive
from oarlock.formats.tensor_records import Place, places_in
from oarlock.ir.graph import Node, Value
from oarlock.runtime.pausing import collector_paused

MAX_WEIGHT_BYTES = 128 << 20  # hashing more takes longer than the work that an entry spares


def takes(weights_path: str) -> bool:
    return os.path.isfile(weights_path) and os.path.getsize(weights_path) <= MAX_WEIGHT_BYTES


def _installation() -> list[Any] | None:
    """Tells this copy of Oarlock from any other. None if a file has changed since the process began."""
    files = [(sys.executable, os.stat(sys.executable))] if getattr(sys, "frozen", False) else []
    for folder, others, names in os.walk(os.path.dirname(oarlock.__file__)):
        others[:] = sorted(set(others) - {"__pycache__"})
        files += [(path := os.path.join(folder, name), os.stat(path)) for name in sorted(names)]
    if any(cpu.LOADED_AT <= status.st_mtime <= cpu.LOADED_AT + 1e6 for _, status in files):
        return None
    # Archives, such as a container's layers, keep whole seconds.
    return [oarlock.__version__, *[(path, status.st_size, int(status.st_mtime)) for path, status in files]]


class Entry:
    """The cache's entry for a model's contents, on this processor and with this software."""

    def __init__(self, program: bytes, weights: bytes) -> None:
        contents, installation = [hashlib.sha256(data).hexdigest() for data in (program, weights)], _installation()
        self._key = installation and repr(
            (contents, installation, sys.version, np.__version__, isa.current(), jit.target())
        )
        self.weights: list[np.ndarray] = []
        self._places: list[Place] = []

    def use(self, data: bytes, weights: list[np.ndarray]) -> None:
        """Gives it the weights that were read from `data`, for what it will be asked to write."""
        self.weights, self._places = weights, places_in(data)

    def read(self, data: bytes) -> Any:
        """What was written, or None. It fills `weights` from their file's `data`."""
        payload = cache.read(self._key, cache.MODEL) if self._key else None
        if payload is None:
            return None
        unpickler = _Unpickler(io.BytesIO(payload))
        with collector_paused():
            self._places = unpickler.load()
            self.weights = unpickler.weights = [place.read(data) for place in self._places]
            content = unpickler.load()
            for value, producer in unpickler.load():
                value.producer = producer
        return content

    def write(self, content: Any) -> None:
        if not self._key:
            return
        pickler = _Pickler(file := io.BytesIO(), self.weights)
        try:
            with collector_paused():
                pickler.dump(self._places)
                pickler.dump(content)
                pickler.dump([(value, value.producer) for value in pickler.values if value.producer in pickler.nodes])
        except (pickle.PicklingError, RuntimeError, AttributeError, TypeError):  # it only costs the next start time
            return
        cache.write(self._key, file.getvalue(), cache.MODEL)


def _owner(array: np.ndarray) -> np.ndarray:
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array


def _view(owner: np.ndarray, start: int, shape: Sequence[int], strides: Sequence[int], dtype: np.dtype) -> np.ndarray:
    return np.ndarray(shape, dtype, owner.ravel("K").view(np.uint8), start, strides)


def _weight(number: int) -> np.ndarray:
    """Stands for `_Unpickler.weight`."""
    raise pickle.UnpicklingError("an entry can be read only with its model's weights")


def _primitive(name: str, modules: Sequence[str]) -> Primitive:
    for module in modules if name not in PRIMITIVES else ():
        importlib.import_module(module)
    return PRIMITIVES[name]


def _symbol() -> dims.Symbol | None:
    return dims.as_symbol(dims.unknown())


def _call(function: str, arguments: Sequence[dims.Dim]) -> Any:
    (((atom, _),),) = dims.call(function, *arguments).terms
    return atom


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, weights: Sequence[np.ndarray]) -> None:
        super().__init__(file, protocol=5)
        self.numbers = {id(_owner(weight)): number for number, weight in enumerate(weights)}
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
        if kind is np.ndarray and not thing.dtype.hasobject and thing.size:
            return self._array(thing)
        if isinstance(thing, Primitive):
            modules = {getattr(rule, "__module__", None) or "" for rule in vars(thing).values()}
            return _primitive, (thing.name, sorted(name for name in modules if name.startswith("oarlock.")))
        if kind is dims.Symbol:  # its serial number means something else in another process
            return _symbol, ()
        if kind is dims.Call:
            return _call, (thing.function, thing.arguments)
        return (dims.Expr, (thing.terms,)) if kind is dims.Expr else NotImplemented

    def _array(self, array: np.ndarray) -> Any:
        """Templates hold the strides of their constants, so a view is stored as one."""
        owner = _owner(array)
        if not (owner.flags.c_contiguous or owner.flags.f_contiguous):
            return _strided(array)
        if array is not owner:
            return _view, (owner, array.ctypes.data - owner.ctypes.data, array.shape, array.strides, array.dtype)
        if id(array) in self.numbers:
            return _weight, (self.numbers[id(array)],)
        return _strided(array)


def _strided(array: np.ndarray) -> Any:
    """The reduction of an array to a copy of the bytes from its lowest element to its highest."""
    reaches = [(size - 1) * stride for size, stride in zip(array.shape, array.strides)]
    start, length = -sum(min(reach, 0) for reach in reaches), sum(map(abs, reaches)) + array.itemsize
    data = bytearray(ctypes.string_at(array.ctypes.data - start, length))
    return np.ndarray, (array.shape, array.dtype, data, start, array.strides)


class _Unpickler(pickle.Unpickler):
    weights: Sequence[np.ndarray] = ()

    def weight(self, number: int) -> np.ndarray:
        return _owner(self.weights[number])

    def find_class(self, module: str, name: str) -> Any:
        return self.weight if (module, name) == (__name__, _weight.__name__) else super().find_class(module, name)
