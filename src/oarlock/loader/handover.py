"""Takes a loader's job to a worker that is not forked.

Where forking is not the default, PaddlePaddle has no workers, so its programs have lambdas, local classes and no
`__main__` guard. There the main module is not run again: what it defines travels by value.
"""

from __future__ import annotations

import contextlib
import io
import pickle
import sys
import types
from collections import ChainMap
from collections.abc import Iterator
from multiprocessing.reduction import ForkingPickler
from typing import Any

BY_VALUE = sys.platform != "linux"


class Unsendable(Exception):
    """A job can't be pickled by value. Its cause says why."""


class Handover:
    """An argument of the worker's process. A fork keeps its job; otherwise the job follows as the first message.

    Pickling has to happen while the process starts, when shared values and locks can be passed. Sending can't:
    multiprocessing waits for ever on a large argument if the new interpreter dies before reading it.
    """

    def __init__(self, job: Any) -> None:
        self.job, self.message = job, b""
        self.error: Exception | None = None
        self._main = sys.modules["__main__"]

    @contextlib.contextmanager
    def starting(self, method: str) -> Iterator[None]:
        """Multiprocessing notes which main module to run again before it pickles the arguments. It finds none."""
        if BY_VALUE and method != "fork":
            sys.modules["__main__"] = types.ModuleType("__main__")
        try:
            yield
        finally:
            sys.modules["__main__"] = self._main

    def __reduce__(self) -> tuple[type[Handover], tuple[None]]:
        sys.modules["__main__"] = self._main
        if not BY_VALUE:
            self.message = bytes(ForkingPickler.dumps((self.job, [])))
        else:
            try:
                self.message = _by_value(self.job)
            except Exception as error:  # on Windows the process exists by now, so it is left to start and end
                self.error = error
        return Handover, (None,)


def _by_value(job: Any) -> bytes:
    import cloudpickle

    met: list[tuple[Any, str]] = []

    class Pickler(cloudpickle.Pickler):
        dispatch_table = ChainMap(ForkingPickler(io.BytesIO()).dispatch_table, cloudpickle.Pickler.dispatch_table)

        def reducer_override(self, thing: Any) -> Any:
            reduced = super().reducer_override(thing)
            if reduced is not NotImplemented and isinstance(thing, type | types.FunctionType):
                met.append((thing, thing.__qualname__))
            return reduced

    Pickler(file := io.BytesIO()).dump((job, met))  # the list is complete when its turn comes
    return file.getvalue()


def unpacked(message: bytearray) -> Any:
    """The job. Its classes get their names back, so that batches and errors refer to the parent's own."""
    job, met = pickle.loads(message)
    for thing, name in met:
        if thing.__qualname__ != name:
            thing.__qualname__ = name
        if thing.__module__ == "__main__" and name.isidentifier():
            setattr(sys.modules["__main__"], name, thing)
    return job
