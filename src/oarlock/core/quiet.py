"""Runs NumPy without warnings: overflow and NaN are results."""

from __future__ import annotations

import contextvars
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np


class _ErrorObject:
    """NumPy 1 keeps that setting in a list for each thread, and swapping the list costs a tenth of `errstate`."""

    def __init__(self) -> None:
        self.get, self.set = np.geterrobj, np.seterrobj  # type: ignore[attr-defined]
        self.ignoring = [np.getbufsize(), 0, None]

    def run(self, function: Callable[..., Any], *arrays: Any) -> Any:
        before, swap = self.get(), self.set
        try:
            swap(self.ignoring.copy())  # `errstate` inside the call changes the list in place
            return function(*arrays)
        finally:
            swap(before)


quiet: Callable[[], Any]  # use it as `quiet().run(function, *arrays)`
if np.__version__ >= "2":  # which keeps it in a context variable, so a call enters a prepared context
    _prepared = contextvars.Context()
    _prepared.run(np.seterr, all="ignore")
    quiet = _prepared.copy
else:
    quiet = itertools.repeat(_ErrorObject()).__next__
