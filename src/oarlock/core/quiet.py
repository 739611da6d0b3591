"""Runs NumPy without warnings: overflow and NaN are results."""

from __future__ import annotations

import contextvars
from collections.abc import Callable
from typing import Any

import numpy as np


class _ErrorObject:
    """NumPy 1 keeps that setting in a list for each thread, and swapping the list costs a tenth of `errstate`."""

    def run(self, function: Callable[..., Any], *arrays: Any) -> Any:
        before = np.geterrobj()  # type: ignore[attr-defined]
        try:
            np.seterrobj([before[0], 0, None])  # type: ignore[attr-defined]
            return function(*arrays)
        finally:
            np.seterrobj(before)  # type: ignore[attr-defined]


# NumPy 2 keeps it in a context variable, so a call enters a prepared context.
_prepared = contextvars.Context()
quiet: Callable[[], Any] = _ErrorObject  # use it as `quiet().run(function, *arrays)`
if np.__version__ >= "2":
    _prepared.run(np.seterr, all="ignore")
    quiet = _prepared.copy
