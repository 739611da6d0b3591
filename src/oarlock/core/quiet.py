"""Runs NumPy without warnings: overflow and NaN are results."""

from __future__ import annotations

import contextvars
from collections.abc import Callable
from typing import Any

import numpy as np


class _ErrorState:
    def run(self, function: Callable[..., Any], *arrays: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(*arrays)


# NumPy 2 keeps that setting in a context variable, and entering a prepared context costs a tenth of `errstate`.
_prepared = contextvars.Context()
quiet: Callable[[], Any] = _ErrorState  # use it as `quiet().run(function, *arrays)`
if np.__version__ >= "2":
    _prepared.run(np.seterr, all="ignore")
    quiet = _prepared.copy
