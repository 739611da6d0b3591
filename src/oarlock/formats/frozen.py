"""A model whose weights never change, as a predictor runs it. It starts from the cache if it was opened before."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from oarlock.backends.cpu.backend import CpuPlanner
from oarlock.core import devices
from oarlock.core.caches import BoundedCache
from oarlock.core.tensor import Tensor
from oarlock.formats import start_cache
from oarlock.formats.model_files import ExportFiles, Source, read_weights
from oarlock.formats.program import StoredProgram
from oarlock.formats.signature import Freed, Signature, freed_sizes
from oarlock.runtime.runner import Runner

if TYPE_CHECKING:
    from oarlock.formats.model import Model

_MAX_GRAPHS = 4  # for inputs that differ from the declared shapes
_MAX_WRITES = 8  # of its cache entry by one process; the first few templates are those that nearly all calls use


def _parsed(source: Source) -> StoredProgram:
    from oarlock.formats.model import supported_program  # slow to import, and a start from the cache needs none of it

    return supported_program(source)


class FrozenModel:
    """Several threads may call it at once."""

    signature: Signature

    def __init__(
        self, source: Source, weights: list[np.ndarray], bfloat16: bool, entry: start_cache.Entry | None = None
    ) -> None:
        self.program, self._bfloat16 = source.data, bfloat16
        self._source, self._weights, self._entry = source, weights, entry
        self._graphs: BoundedCache[Freed, tuple[Runner, list[int]] | None] = BoundedCache(_MAX_GRAPHS)
        self._model: Model | None = None
        self._locks: dict[int, threading.Lock] = {}  # by process, since a fork may copy one that is held
        self._writes = 0

    @classmethod
    def from_memory(cls, program: bytes, weights: bytes, bfloat16: bool = False) -> FrozenModel:
        """Nothing of it is written to disk: its owner may have decrypted it."""
        parsed = _parsed(source := Source("in memory", program))
        arrays = read_weights(Source("in memory", weights), parsed, "the program")
        return cls(Source("the model in memory", source.data), list(arrays.values()), bfloat16)._opened(parsed)

    @classmethod
    def from_files(cls, files: ExportFiles, bfloat16: bool = False) -> FrozenModel:
        source = Source.read(files.program)
        if devices.opened or not start_cache.takes(files.weights):
            program = _parsed(source)
            return cls(source, list(files.read_weights(program).values()), bfloat16)._opened(program)
        entry = start_cache.Entry(source.data, files.weights, {"bfloat16": bfloat16})
        if (kept := entry.read()) is not None:
            model = cls(source, entry.weights, bfloat16, entry)
            model.signature = kept[0]._replace(name=source.name)
            model._graphs.update(kept[1])
            return model
        program = _parsed(source)
        entry.parse_weights(lambda data: read_weights(Source(files.weights, data), program, source.name))
        return cls(source, entry.weights, bfloat16, entry)._opened(program)

    def _opened(self, program: StoredProgram) -> FrozenModel:
        from oarlock.formats.model import Model

        weights = {key: Tensor.wrap(devices.loose(array)) for key, array in zip(program.weights, self._weights)}
        self._model = Model(self._source.name, program, weights, frozen=True, bfloat16=self._bfloat16)
        self.signature = self._model.signature
        return self

    @property
    def model(self) -> Model:
        """What the files say. After a start from the cache, they are parsed only for a call that it can't serve."""
        if self._model is None:
            with self._locks.setdefault(os.getpid(), threading.Lock()):
                if self._model is None:
                    self._opened(_parsed(self._source))
        return self._model  # type: ignore[return-value]

    def __call__(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        """Takes a tensor for each input, with gradients off."""
        inputs, made = self.signature.checked(inputs), CpuPlanner.graph_templates
        freed = freed_sizes(self.signature.inputs, inputs)
        with self.signature.naming(inputs):
            graph = self._graphs.get(freed) or self._graphs.put(freed, self.model.whole_graph(inputs))
            results = graph[0](inputs) if graph else []
        if graph is None:
            return self.model(inputs)
        if CpuPlanner.graph_templates != made and self._entry and self._writes < _MAX_WRITES and not devices.opened:
            self._writes += 1
            self._entry.write((self.signature._replace(name=""), dict(self._graphs)))
        return [results[at] for at in graph[1]]

    def forget_plans(self) -> None:
        """Lets go of what was compiled and packed for the input shapes seen so far."""
        self._entry = None  # it holds more than the next template would
        for runner, _ in filter(None, list(self._graphs.values())):
            runner.forget()
        if self._model is not None:
            self._model.forget_plans()
