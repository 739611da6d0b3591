"""Carry an exception from a worker to the loop, with its type and traceback, even if it can't be pickled."""

from __future__ import annotations

import contextlib
import pickle
import traceback
from typing import Any


class Failure:
    """An exception as plain data."""

    def __init__(self, error: BaseException, where: str) -> None:
        self.note = f"Raised in {where}:\n" + "".join(traceback.format_exception(error)).rstrip()
        self.message = _message(error)
        self.whole = _pickled(error)
        self.lineage = [(kind.__module__, kind.__qualname__, id(kind)) for kind in type(error).__mro__]
        self.attributes = {name: _pickled(value) for name, value in vars(error).items()}

    def exception(self) -> BaseException:
        """Rebuild the exception, as faithfully as this process can."""
        error = _unpickled(self.whole)
        # Pickle calls the class with the arguments that it gave to its base, which often garbles the message.
        if not isinstance(error, BaseException) or _message(error) != self.message:
            error = self._from_parts()
        error.add_note(self.note)
        return error

    def _from_parts(self) -> BaseException:
        known = _exception_classes()
        for module, name, identity in self.lineage:
            namesakes = [kind for kind in known if (kind.__module__, kind.__qualname__) == (module, name)]
            for kind in sorted(namesakes, key=lambda kind: id(kind) != identity):  # a fork keeps identities
                with contextlib.suppress(Exception):
                    error = kind.__new__(kind)
                    error.args = (self.message,)
                    vars(error).update({key: _unpickled(data) for key, data in self.attributes.items() if data})
                    return error
        return RuntimeError(self.message)


def _exception_classes() -> list[type[BaseException]]:
    classes = [BaseException]
    for kind in classes:
        classes.extend(kind.__subclasses__())
    return classes


def _message(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return type(error).__name__


def _pickled(value: object) -> bytes:
    try:
        return pickle.dumps(value)
    except Exception:
        return b""


def _unpickled(data: bytes) -> Any:
    try:
        return pickle.loads(data)
    except Exception:
        return None
